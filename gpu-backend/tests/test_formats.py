"""Checkpoints saved as the real ones are, against loops that follow their authors."""

import copy
import io
import json
from functools import partial

import pytest
import sentencepiece
import torch
from tokenizers import Regex, pre_tokenizers
from torch import nn
from transformers import AutoModelForTokenClassification, AutoTokenizer, PreTrainedTokenizerFast

from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from tests import references
from tests.support import CANDIDATES, QUESTION, close_to, load_folder, score, tiny_model

LLAMA_3_WORDS = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+"
LLAMA_3_CHAT = (
    "{{ bos_token }}{% for message in messages %}"
    "<|start_header_id|>{{ message.role }}<|end_header_id|>\n\n{{ message.content }}<|eot_id|>"
    "{% endfor %}{% if add_generation_prompt %}"
    "<|start_header_id|>assistant<|end_header_id|>\n\n{% endif %}"
)


@pytest.fixture(scope="module")
def tokenizer(tokenizer):
    """SmolLM2's, with the special tokens of Qwen and Llama 3."""
    extended = copy.deepcopy(tokenizer)
    extended.add_tokens(["<extra_0>"])
    llama = ["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
    extended.add_tokens(llama, special_tokens=True)
    return extended


def save_with_remote_code(model, folder, architecture):
    model.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    remote = {"AutoConfig": "remote.Config", "AutoModel": f"remote.{architecture}"}
    config |= {"architectures": [architecture], "auto_map": remote}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "remote.py").write_text("raise SystemExit('remote code ran')")


def versaprm(folder, tokenizer):
    model = tiny_model()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def qwen(folder, tokenizer):
    model = tiny_model("qwen2")
    model.score = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2))
    save_with_remote_code(model, folder, "Qwen2ForProcessRewardModel")
    tokenizer.save_pretrained(folder)
    return model


def skywork(folder, tokenizer):
    model = tiny_model("qwen2")
    model.v_head = nn.ModuleDict({"summary": nn.Linear(64, 1)})
    save_with_remote_code(model, folder, "Qwen2ForRewardModel")
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    tokenizer.save_pretrained(folder)
    return model


def math_shepherd(folder, _):
    """With a SentencePiece tokenizer that is set up as Mistral's is."""
    model = tiny_model("mistral", vocab_size=400)
    model.save_pretrained(folder)
    lines = [QUESTION, *(f"Step 1: {step} + ки" for steps in CANDIDATES for step in steps)]
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=trained,
        model_type="bpe",
        vocab_size=400,
        byte_fallback=True,
        split_digits=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(trained.getvalue())
    config = {"tokenizer_class": "LlamaTokenizer", "bos_token": "<s>", "legacy": True}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return model


def rlhflow(folder, tokenizer):
    """With Llama 3's chat template and its rule for where a token may begin."""
    backend = copy.deepcopy(tokenizer.backend_tokenizer)
    split = pre_tokenizers.Split(Regex(LLAMA_3_WORDS), "isolated")
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([split, to_bytes])
    llama = PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token=tokenizer.bos_token, chat_template=LLAMA_3_CHAT
    )
    return versaprm(folder, llama)


def trl(folder, tokenizer):
    model = tiny_model("qwen2", AutoModelForTokenClassification)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    ("name", "flag", "save", "reference"),
    [
        ("VersaPRM-Base-3B", None, versaprm, references.versaprm_mmlu),
        ("Llama-PRM800K", None, versaprm, references.versaprm),
        ("Qwen2.5-Math-PRM-7B", None, qwen, references.qwen),
        ("Skywork-o1-Open-PRM-Qwen-2.5-1.5B", None, skywork, references.skywork),
        ("math-shepherd-mistral-7b-prm", None, math_shepherd, references.math_shepherd),
        ("Llama3.1-8B-PRM-Deepseek-Data", None, rlhflow, references.rlhflow),
        (
            "Qwen2.5-Math-1.5B-Instruct-PRM-0.2",
            None,
            trl,
            partial(references.trl, separator="\n\n"),
        ),
        ("my-classifier", "trl", trl, references.trl),
        ("VersaPRM-in-name-only", "rlhflow", rlhflow, references.rlhflow),
    ],
)
def test_a_model_is_scored_as_its_authors_score_it(
    tmp_path, tokenizer, name, flag, save, reference
):
    folder = tmp_path / name
    model = save(folder, tokenizer)
    saved = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    expected = [reference(model, saved, QUESTION, steps) for steps in CANDIDATES]

    served = load_folder(folder, flag)

    assert served.name == name
    assert score(served.scorer).scores == close_to(expected)


@pytest.mark.parametrize("format", FORMATS)
def test_special_tokens_in_a_callers_text_stay_text(tokenizer, format):
    encoder = Encoder(FORMATS[format], tokenizer)
    special = tokenizer.get_added_vocab()
    text = "a {text} {number} \\1 " + " ".join(special)

    def specials(tokens):
        return [token for token in tokens if token in special.values()]

    for encode in (encoder.prompt, lambda text: encoder.step(text, 2, first=False).tokens):
        assert specials(encode(text)) == specials(encode("a"))
        assert text in tokenizer.decode(encode(text))


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "starter"])
@pytest.mark.parametrize("step", ["", " \n", "a \n\n\n\nb ки\nc<extra_0>\n\nd", "\0 🙂 +"])
def test_any_step_is_scored_exactly_once_at_its_end(tokenizer, format, step):
    encoded = Encoder(FORMATS[format], tokenizer).step(step, 1, first=True)
    assert encoded.tokens
    assert encoded.score_positions == [len(encoded.tokens) - 1]


def test_math_shepherd_does_not_number_a_step_twice(tokenizer):
    encoder = Encoder(FORMATS["math-shepherd"], tokenizer)
    assert encoder.step("Step 2: Add.", 2, first=False) == encoder.step("Add.", 2, first=False)


def test_versaprms_label_goes_once_before_the_question_and_after_earlier_turns(tokenizer):
    encoder = Encoder(FORMATS["versaprm-mmlu"], tokenizer)
    assert encoder.prompt(" Question: Why?") == encoder.prompt("Why?")
    assert tokenizer.decode(encoder.prompt("Why?", ["User: Hi."])[1:]) == (
        "User: Hi.\n\nQuestion: Why? \n\n"
    )
