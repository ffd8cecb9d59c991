import copy
import json
import shutil
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import torch
from huggingface_hub import constants
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoModelForTokenClassification

from stepvote_backend.app import load
from stepvote_backend.errors import StartError
from stepvote_backend.models.checkpoint import resolve_checkpoint
from stepvote_backend.models.device import GB
from stepvote_backend.models.hub import Source
from stepvote_backend.models.memory import cache_capacity, default_model
from stepvote_backend.models.weights import load_model
from stepvote_backend.settings import Settings
from stepvote_backend.wire import Call
from tests import references
from tests.support import (
    CANDIDATES,
    CPU,
    QUESTION,
    close_to,
    load_folder,
    score,
    tiny_config,
    tiny_model,
)

GPU = replace(CPU, type="cuda", dtype=torch.bfloat16, working_bytes=2 * GB)


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "copy")


def test_a_loaded_model_takes_no_kernels_from_the_hub(tiny_folder):
    assert load_model(resolve_checkpoint(str(tiny_folder), None), CPU).use_kernels is False


def test_merged_weights_score_as_their_adapter_does(adapted, tokenizer, tmp_path, capsys):
    model, _ = adapted
    copy.deepcopy(model).merge_and_unload().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    steps = CANDIDATES[0]
    expected = references.versaprm(model, tokenizer, QUESTION, steps)
    with model.disable_adapter():
        without_adapter = references.versaprm(model, tokenizer, QUESTION, steps)

    scores = score(load_folder(tmp_path).scorer, candidates=[steps]).scores

    assert scores == close_to([expected], 1e-3)
    assert scores != close_to([without_adapter], 1e-2)
    assert "read as VersaPRM's" in capsys.readouterr().err


def test_an_adapter_may_bring_the_head_that_its_base_lacks(tiny_folder, tokenizer, tmp_path):
    base = AutoModelForTokenClassification.from_pretrained(tiny_folder)
    lora = LoraConfig(task_type="TOKEN_CLS", init_lora_weights=False)
    model = get_peft_model(base, lora).eval()
    model.save_pretrained(tmp_path)
    expected = [references.trl(model, tokenizer, QUESTION, steps) for steps in CANDIDATES]
    assert score(load_folder(tmp_path, "trl").scorer).scores == close_to(expected)


def test_an_adapter_that_does_not_match_its_base_is_refused(tiny_folder, tmp_path):
    base = AutoModelForCausalLM.from_pretrained(tiny_folder)
    get_peft_model(base, LoraConfig()).save_pretrained(tmp_path)
    file = tmp_path / "adapter_model.safetensors"
    save_file({f"other.{name}": weight.clone() for name, weight in load_file(file).items()}, file)
    with pytest.raises(StartError, match="missing adapter keys"):
        load_folder(tmp_path)


def test_a_token_classifier_of_unknown_separator_needs_a_format(folder):
    tiny_model(auto=AutoModelForTokenClassification).save_pretrained(folder)
    with pytest.raises(StartError, match=r"Pass --format with one of: .*trl"):
        load_folder(folder)


@pytest.mark.parametrize(
    ("name", "is_local", "format"),
    [
        ("versaprm", False, "versaprm-mmlu"),
        ("UW-Madison-Lee-Lab/VersaPRM-Base-8B", False, "versaprm-mmlu"),
        ("UW-Madison-Lee-Lab/Qwen-PRM800K", False, "versaprm"),
        ("someone/VersaPRM", False, "versaprm"),
        ("VersaPRM", True, "versaprm-mmlu"),
        ("models--UW-Madison-Lee-Lab--VersaPRM-Base-3B/snapshots/0a1b", True, "versaprm-mmlu"),
        ("my-versaprm", True, "versaprm"),
        ("VersaPRM/my-run", True, "versaprm"),
    ],
)
def test_only_versaprms_own_checkpoints_get_its_question_label(
    tmp_path, monkeypatch, name, is_local, format
):
    tiny_config().save_pretrained(tmp_path / name)
    monkeypatch.setattr(Source, "find", lambda found: Source(found, tmp_path / name, is_local))
    assert resolve_checkpoint(name, None).format == format
    assert resolve_checkpoint(name, "versaprm").format == format


@pytest.mark.parametrize("stored", [torch.float32, torch.bfloat16])
def test_an_adapter_is_merged_in_float32_and_rounded_once(tmp_path, stored):
    tiny_model().to(stored).save_pretrained(tmp_path / "base")
    base = AutoModelForCausalLM.from_pretrained(tmp_path / "base", dtype=torch.float32)
    adapted = get_peft_model(base, LoraConfig(target_modules="all-linear", init_lora_weights=False))
    adapted.save_pretrained(tmp_path / "adapter")
    exact = adapted.merge_and_unload()

    checkpoint = resolve_checkpoint(str(tmp_path / "adapter"), "versaprm")
    model = load_model(checkpoint, replace(CPU, dtype=torch.bfloat16))

    rounded = {name: weight.bfloat16() for name, weight in exact.state_dict().items()}
    torch.testing.assert_close(dict(model.state_dict()), rounded, rtol=0, atol=0)
    assert torch.equal(model.model.rotary_emb.inv_freq, exact.model.rotary_emb.inv_freq)


def test_an_unknown_hub_model_needs_a_format(tiny_folder, monkeypatch):
    monkeypatch.setattr(Source, "find", lambda name: Source(name, tiny_folder, is_local=False))
    with pytest.raises(StartError, match="Pass --format"):
        resolve_checkpoint("someone/some-prm", None)


@pytest.mark.parametrize(
    ("format", "message"),
    [("skywork", "no weights for v_head"), ("trl", "no weights for score"), ("qwen", "<extra_0>")],
)
def test_a_format_that_does_not_suit_the_model_is_refused(tiny_folder, format, message):
    with pytest.raises(StartError, match=message):
        load_folder(tiny_folder, format)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "holds no weights"),
        ("model.safetensors", "cut off", "Check that its files are complete"),
        ("tokenizer.json", None, "has no tokenizer"),
        ("config.json", "{", "is not a JSON object"),
        ("config.json", '{"model_type": "gpt2"}', "is a gpt2 model, and the engine runs"),
        ("adapter_config.json", '{"base_model_name_or_path": "/gone/a/b"}', "adapter_config.json"),
    ],
)
def test_a_damaged_folder_gets_a_message_that_names_the_cause(folder, file, content, message):
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text(content)
    with pytest.raises(StartError, match=message):
        load_folder(folder)


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (403, "GatedRepo", "is gated. Accept its terms"),
        (404, "RepoNotFound", "the Hub has no such model"),
        (403, "", "Cannot download .*403"),
    ],
)
def test_a_refused_download_names_the_cause_and_the_way_out(
    monkeypatch, tmp_path, status, code, message
):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        with pytest.raises(StartError, match=f"(?s){message}.*HF_TOKEN.*--model starter"):
            load(Settings(), replace(GPU, free_bytes=80 * GB))
        hub.shutdown()


def test_weights_are_fetched_though_the_cache_already_holds_the_config(
    tiny_folder, tmp_path, monkeypatch
):
    shutil.copy(tiny_folder / "config.json", tmp_path)
    downloads = []

    def snapshot_download(name, local_files_only, **patterns):
        if not local_files_only:
            downloads.append(shutil.copy(tiny_folder / "model.safetensors", tmp_path))
        return tmp_path

    monkeypatch.setattr("stepvote_backend.models.hub.snapshot_download", snapshot_download)
    for _ in range(2):
        assert Source.find("owner/model").weight_files() == [tmp_path / "model.safetensors"]
    assert len(downloads) == 1


def test_the_version_goes_by_weights_format_and_precision_and_not_by_folder(tiny_folder, folder):
    def version(path, **settings):
        call = Call(question="1?", candidates=[["1"]])
        return load(Settings(str(path), **settings), CPU).scorer.score(call).version

    original = version(tiny_folder)
    assert version(folder) == original
    others = [version(folder, precision="fp8"), version(folder, format="versaprm-mmlu")]
    weights = load_file(folder / "model.safetensors")
    weights["model.norm.weight"][0] += 0.01
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert len({original, *others, version(folder)}) == 4


def test_a_model_that_does_not_fit_is_refused_before_its_weights_are_fetched(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"vocab_size": 10**8}))
    (folder / "model.safetensors").unlink()
    with pytest.raises(StartError, match=r"needs 51\.2 GB of memory, and 8\.0 GB is free"):
        load_folder(folder)


@pytest.fixture
def llama_8b():
    return tiny_config(
        vocab_size=128_256,
        hidden_size=4096,
        intermediate_size=14_336,
        num_hidden_layers=32,
        num_attention_heads=32,
        num_key_value_heads=8,
        head_dim=128,
        max_position_embeddings=131_072,
    )


def test_the_cache_takes_most_of_a_gpus_spare_memory(llama_8b):
    h100 = replace(GPU, free_bytes=84 * GB, max_cache_bytes=84 * GB)
    cache_bytes = cache_capacity("versaprm", llama_8b, h100) * 32 * 2 * 8 * 128 * 2
    assert 55 * GB < cache_bytes < (84 - 16 - 2 - 5) * GB


def test_an_operator_can_cap_the_cache(tiny_folder):
    roomy = replace(CPU, max_cache_bytes=GB // 100)
    capacities = [
        load(Settings(str(tiny_folder), cache_gb=cap), roomy).scorer.engine.cache.capacity
        for cap in (0, 1, None)
    ]
    assert 1024 == capacities[0] < capacities[1] == capacities[2]


def test_versaprm_is_the_default_exactly_where_it_fits(llama_8b):
    enough, short = replace(GPU, free_bytes=21 * GB), replace(GPU, free_bytes=20 * GB)
    assert default_model(enough) == "versaprm"
    assert cache_capacity("versaprm", llama_8b, enough) >= 16_384
    assert default_model(short) == "starter"
    with pytest.raises(StartError, match="does not fit"):
        cache_capacity("versaprm", llama_8b, short)


@pytest.mark.parametrize("name", ["skywork-prm", "VersaPRM"])
def test_a_trained_folder_is_read_as_it_was_trained_whatever_its_name(tmp_path, name):
    folder = tmp_path / name
    tiny_config("llama").save_pretrained(folder)
    record = folder / "stepvote-training.json"
    record.write_text(json.dumps({"settings": {"stage": "prm"}}))
    assert resolve_checkpoint(str(folder), None).format == "versaprm"
    record.write_text(json.dumps({"settings": {"stage": "dpo"}}))
    with pytest.raises(StartError, match="generative scorer"):
        resolve_checkpoint(str(folder), None)
