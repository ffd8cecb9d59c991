"""Turns plain text into tokens, with the quickest library that can read the model's tokenizer."""

import json
from contextlib import suppress

import fastokens
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast


class TextTokenizer:
    """Never emits a special token and never truncates.

    fastokens gives the tokens that Hugging Face's library does, over ten times as fast. It refuses
    SentencePiece's tokenizers, such as Mistral's, and any byte that a vocabulary has no token for,
    such as some control characters in SmolLM2's. Hugging Face's library takes those.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerFast) -> None:
        spec = json.loads(tokenizer.backend_tokenizer.to_str())
        plain = json.dumps(spec | {"added_tokens": [], "truncation": None, "padding": None})
        self._general = Tokenizer.from_str(plain)
        self._fast: fastokens.Tokenizer | None = None
        with suppress(ValueError):
            self._fast = fastokens.Tokenizer.from_json_str(plain)

    def encode(self, texts: list[str]) -> list[list[int]]:
        """Releases the interpreter lock meanwhile, which the engine's thread needs."""
        if self._fast:
            with suppress(ValueError):
                return [encoding.ids for encoding in self._fast.encode_batch(texts)]
        encodings = self._general.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]
