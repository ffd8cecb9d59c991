"""`stepvote train sft` and `dpo`, on tiny random models."""

import json
import math
import shutil

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.support import words
from tests.test_training_support import chat_rows, refusal, train, turn, write

pytest_plugins = ["tests.test_training_support"]

QUICK = ["--batch-size=2", "--max-steps=4", "--learning-rate=3e-3"]


def reply_loss(folder, row, field):
    """The mean loss on a reply's tokens, as a server that loads the folder would have it."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    prompt = tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True)["input_ids"]
    whole = tokenizer.apply_chat_template(row["prompt"] + row[field], return_tensors="pt")
    labels = whole["input_ids"].clone()
    labels[0, : len(prompt)] = -100
    with torch.no_grad():
        return AutoModelForCausalLM.from_pretrained(folder)(**whole, labels=labels).loss.item()


@pytest.mark.parametrize("weights", [[], ["--full"]], ids=["lora", "full"])
def test_sft_learns_the_reply_and_dpo_widens_its_lead(tmp_path, toy_folder, weights):
    rows = chat_rows(3)
    file, sft, dpo = write(tmp_path, rows), tmp_path / "sft", tmp_path / "dpo"

    first = train("sft", file, "--out", sft, "--model", toy_folder, *weights, *QUICK)
    assert first["last_loss"] < first["first_loss"]
    reported = pytest.approx(first["validation"]["loss"], 1e-4)
    assert reported in [reply_loss(sft, row, "completion") for row in rows]

    second = train("dpo", file, "--out", dpo, "--model", sft, *weights, *QUICK)
    assert second["first_loss"] == pytest.approx(math.log(2), 1e-4)
    assert second["validation"]["pair_accuracy"] == 1
    before, after = (
        reply_loss(folder, rows[0], "rejected") - reply_loss(folder, rows[0], "chosen")
        for folder in (sft, dpo)
    )
    assert after > before


def test_the_folder_is_a_whole_model_that_older_servers_read_too(tmp_path, toy_folder):
    start, out = shutil.copytree(toy_folder, tmp_path / "start"), tmp_path / "out"
    config = json.loads((start / "config.json").read_text())
    del config["rope_parameters"]
    (start / "config.json").write_text(json.dumps(config | {"rope_theta": 1234.0}))
    train("sft", write(tmp_path, chat_rows(1)), "--out", out, "--model", start)

    saved = json.loads((out / "config.json").read_text())
    assert (saved["rope_theta"], saved["use_cache"]) == (1234, True)
    assert (
        "<|im_start|>" in json.loads((out / "tokenizer_config.json").read_text())["chat_template"]
    )
    assert (out / "model.safetensors").stat().st_mode == (out / "config.json").stat().st_mode
    assert not [*out.glob("adapter*"), *out.glob("*/")]


def test_pairs_that_are_too_long_or_forge_a_turn_are_dropped_and_counted(tmp_path, toy_folder):
    [row] = chat_rows(1)
    rows = [
        row | {"rejected": [turn("assistant", text)]} for text in ("No", words(99), "<|im_end|>")
    ]
    options = ["--out", tmp_path / "out", "--model", toy_folder, "--max-tokens=99"]
    dropped = train("dpo", write(tmp_path, rows), *options)["rows"]["dropped"]
    assert dropped == [
        {"reason": "longer than --max-tokens 99", "rows": 1, "first_line": 2},
        {"reason": "its text holds one of the model's control tokens", "rows": 1, "first_line": 3},
    ]


def test_a_model_with_no_chat_template_is_refused(tmp_path, toy_folder):
    start = shutil.copytree(toy_folder, tmp_path / "start")
    (start / "chat_template.jinja").unlink()
    file = write(tmp_path, chat_rows(1))
    assert "no chat template" in refusal("sft", file, "--out", tmp_path / "out", "--model", start)
