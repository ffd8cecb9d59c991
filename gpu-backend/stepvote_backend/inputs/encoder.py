"""Tokenises a question or a step in one format, keeping the caller's text as plain text."""

import copy
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import NUMBER, TEXT, Format

BETWEEN_TURNS = "\n\n"

_PLACE_FOR_TEXT = re.compile(re.escape(TEXT))
_LOOKS_SPECIAL = re.compile(r"<[|\w]+>")


@dataclass(frozen=True)
class EncodedStep:
    """A step's tokens, and the indices among them whose logits give its score."""

    tokens: list[int]
    score_positions: list[int]


class Encoder:
    """A candidate's input is `prompt(question)` followed by `step(…).tokens` for each step."""

    def __init__(self, format: Format, tokenizer: PreTrainedTokenizerFast) -> None:
        self.format = format
        self._check: Callable[[], None] = lambda: None
        self._text_tokenizer = _without_special_tokens(tokenizer)
        special = tokenizer.get_added_vocab()
        templates = format.templates(tokenizer)
        exchange = templates.exchange or ""
        self._takes_turns = bool(exchange)
        self._prompt_template = lru_cache(maxsize=32)(
            lambda earlier: _parse(
                templates.prompt.replace(TEXT, exchange * earlier + TEXT), special
            )
        )
        # Refuses now a template whose special tokens the model lacks.
        self._prompt_template(1)
        self._step = _parse(templates.step, special)
        self._first_step = _parse(templates.first_step or templates.step, special)
        self._separator = self._encode(format.separator)
        self._anchor_length = len(self._encode(format.anchor))
        self.label_ids = [self._encode(label)[-1] for label in format.label_chars]

    def interruptible(self, check: Callable[[], None]) -> "Encoder":
        """A copy that calls `check` before each use of the tokenizer. It may raise to stop."""
        encoder = copy.copy(self)
        encoder._check = check
        return encoder

    def count_tokens(self, text: str) -> int:
        """The length of `text` alone, outside any template."""
        return len(self._encode(text))

    def prompt(self, question: str, history: Sequence[str] = ()) -> list[int]:
        """`history` is the earlier turns, oldest first, each as `Speaker: text`."""
        if label := self.format.question_label:
            question = label + question.strip().removeprefix(label)
        if self._takes_turns:
            turns = _alternating_turns(history, question)
        else:
            turns = [BETWEEN_TURNS.join([*history, question])]
        texts = map(self._clean, turns)
        tokens: list[int] = []
        for part in self._prompt_template(len(turns) // 2):
            if isinstance(part, int):
                tokens.append(part)
            else:
                tokens += self._encode(_PLACE_FOR_TEXT.sub(lambda _: next(texts), part))
        return tokens

    def step(self, step: str, number: int, first: bool) -> EncodedStep:
        """Encodes step `number` (from 1), which is `first` when it follows the prompt."""
        text = self._clean(step)
        tokens: list[int] = []
        for line in text.split("\n") if self.format.by_line else [text]:
            for part in self._first_step if first else self._step:
                if isinstance(part, int):
                    tokens.append(part)
                else:
                    filled = part.replace(NUMBER, str(number)).replace(TEXT, line)
                    tokens += self._encode(self.format.anchor + filled)[self._anchor_length :]
            tokens += self._separator
        return EncodedStep(tokens, self.format.score_rule.score_positions(tokens, self.label_ids))

    def score(self, encoded: EncodedStep, logits: list[list[float]]) -> float:
        """The score of a step, from the head's logits at each of its score positions."""
        return self.format.score_rule.score(logits, encoded.tokens, self.label_ids)

    def _clean(self, text: str) -> str:
        text = text.strip()
        return re.sub(self.format.remove, "", text) if self.format.remove else text

    def _encode(self, text: str) -> list[int]:
        self._check()
        # Only the batch call releases the interpreter lock, which the engine's thread needs.
        [encoding] = self._text_tokenizer.encode_batch_fast([text], add_special_tokens=False)
        return list(encoding.ids)


def _alternating_turns(history: Sequence[str], question: str) -> list[str]:
    """The user's and the assistant's texts in turn, from the user's first to the question.

    Reward models are trained on those two roles, so a system's or a tool's turn joins the user's.
    """
    turns: list[tuple[bool, str]] = []
    for turn in history:
        is_reply = bool(turns) and turn.startswith("Assistant: ")
        turns.append((is_reply, turn.removeprefix("Assistant: " if is_reply else "User: ")))
    runs = groupby([*turns, (False, question)], key=lambda turn: turn[0])
    return [BETWEEN_TURNS.join(text for _, text in run) for _, run in runs]


def _without_special_tokens(tokenizer: PreTrainedTokenizerFast) -> Tokenizer:
    """A copy of the tokenizer that never emits a special token and never truncates."""
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    spec.update(added_tokens=[], truncation=None, padding=None)
    return Tokenizer.from_str(json.dumps(spec))


def _parse(template: str, special: dict[str, int]) -> list[str | int]:
    """Splits a template into runs of text and the ids of the special tokens between them."""
    for token in _LOOKS_SPECIAL.findall(template):
        if token not in special:
            raise StartError(
                f"This format needs the token {token}, which the model lacks. Check --format."
            )
    any_special = "|".join(map(re.escape, sorted(special, key=len, reverse=True)))
    parts = re.split(f"({any_special})", template) if special else [template]
    return [special.get(part, part) for part in parts if part]
