"""Inputs on the real Llama 3 and Qwen vocabularies, from their makers' own packages."""

import random
from functools import cache
from importlib.metadata import distribution

import pytest
from transformers import PreTrainedTokenizerFast
from transformers.convert_slow_tokenizer import TikTokenConverter

from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.inputs.text_tokenizer import TextTokenizer

QUESTION = "Which organ makes insulin?\nA. Liver\nB. Pancreas"
STEPS = ["Beta cells make it.", "They lie in islets (1,000,000 or so)", "The answer is (B)."]
QUESTION_LABEL, COLON = 14924, 25
BOS = "<|begin_of_text|>"


@cache
def llama_3():
    file = distribution("llama-models").locate_file("llama_models/llama3/tokenizer.model")
    converted = TikTokenConverter(str(file), extra_special_tokens=[BOS]).converted()
    return PreTrainedTokenizerFast(tokenizer_object=converted, bos_token=BOS)


@cache
def qwen():
    file = distribution("qwen-agent").locate_file("qwen_agent/utils/qwen.tiktoken")
    converter = TikTokenConverter(str(file))
    # Its one difference from Llama 3's pattern: digits stand alone.
    converter.pattern = converter.pattern.replace(r"\p{N}{1,3}", r"\p{N}")
    return PreTrainedTokenizerFast(tokenizer_object=converter.converted())


@pytest.mark.parametrize(
    ("build", "opening", "marker"),
    [(llama_3, [128_000, QUESTION_LABEL, COLON], 23_535), (qwen, [14_582, COLON], 22_701)],
)
def test_versaprm_gets_the_tokens_that_its_authors_evaluate_on(build, opening, marker):
    tokenizer = build()
    encoder = Encoder(FORMATS["versaprm-mmlu"], tokenizer)
    tokens, scored_at = encoder.prompt(QUESTION), []
    for number, step in enumerate(STEPS, 1):
        encoded = encoder.step(step, number, first=number == 1)
        scored_at += [len(tokens) + position for position in encoded.score_positions]
        tokens += encoded.tokens

    joined = f"Question: {QUESTION} \n\n" + "".join(f"{step} \n\n\n\n" for step in STEPS)
    assert tokens == tokenizer.encode((tokenizer.bos_token or "") + joined)
    assert tokens[: len(opening)] == opening
    assert scored_at == [at for at, token in enumerate(tokens) if token == marker]
    assert encoder.label_ids == [12, 10]


@pytest.mark.parametrize("build", [llama_3, qwen, None], ids=["Llama 3", "Qwen", "SmolLM2"])
def test_the_fast_library_gives_hugging_faces_tokens(build, tokenizer):
    tokenizer = build() if build else tokenizer
    rng = random.Random(0)
    pieces = [*" \n\t\r'.-_aSé1²٣中🙂\u0301\xa0\u2028\x85\0", "'ll", "the", "\\frac", "2024", "  "]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 30))) for _ in range(3000)]
    # SmolLM2 has no token for the last, which the fast library refuses.
    batches = [texts, [" " * 5000 + "a" * 5000], ["a b", "a\x13b"]]
    fast = TextTokenizer(tokenizer)
    assert fast._fast.encode_batch(texts)
    for batch in batches:
        assert fast.encode(batch) == tokenizer(batch, add_special_tokens=False).input_ids
