"""Tokenises a question or a step in one format, keeping the caller's text as plain text."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from transformers import PreTrainedTokenizerFast

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import NUMBER, TEXT, Format
from stepvote_backend.inputs.text_tokenizer import TextTokenizer

BETWEEN_TURNS = "\n\n"

_PLACE_FOR_TEXT = re.compile(re.escape(TEXT))
_LOOKS_SPECIAL = re.compile(r"<[|\w]+>")

# Part of an input: a run of text, or a token's id.
_Part = str | int


class Step(NamedTuple):
    text: str
    number: int
    """Counts from 1."""
    first: bool
    """Whether it comes straight after the prompt."""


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
        self._text_tokenizer = TextTokenizer(tokenizer)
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
        self._separator, anchor, *labels = self._encode(
            [format.separator, format.anchor, *format.label_chars]
        )
        self._anchor_length = len(anchor)
        self.label_ids = [label[-1] for label in labels]

    def interruptible(self, check: Callable[[], None]) -> "Encoder":
        """A copy that calls `check` before each use of the tokenizer. It may raise to stop."""
        encoder = copy.copy(self)
        encoder._check = check
        return encoder

    def count_tokens(self, text: str) -> int:
        """The length of `text` alone, outside any template."""
        return len(self._encode([text])[0])

    def prompt(self, question: str, history: Sequence[str] = ()) -> list[int]:
        """`history` is the earlier turns, oldest first, each as `Speaker: text`."""
        if label := self.format.question_label:
            question = label + question.strip().removeprefix(label)
        if self._takes_turns:
            turns = _alternating_turns(history, question)
        else:
            turns = [BETWEEN_TURNS.join([*history, question])]
        texts = map(self._clean, turns)
        parts = [
            part if isinstance(part, int) else _PLACE_FOR_TEXT.sub(lambda _: next(texts), part)
            for part in self._prompt_template(len(turns) // 2)
        ]
        return self._tokens_of([parts])[0]

    def steps(self, steps: Sequence[Step]) -> list[EncodedStep]:
        """Encodes the steps with one use of the tokenizer."""
        score_positions = self.format.score_rule.score_positions
        return [
            EncodedStep(tokens, score_positions(tokens, self.label_ids))
            for tokens in self._tokens_of(list(map(self._parts_of, steps)), self._anchor_length)
        ]

    def step(self, step: str, number: int, first: bool) -> EncodedStep:
        return self.steps([Step(step, number, first)])[0]

    def score(self, encoded: EncodedStep, logits: list[list[float]]) -> float:
        """The score of a step, from the head's logits at each of its score positions."""
        return self.format.score_rule.score(logits, encoded.tokens, self.label_ids)

    def _clean(self, text: str) -> str:
        text = text.strip()
        return re.sub(self.format.remove, "", text) if self.format.remove else text

    def _parts_of(self, step: Step) -> list[_Part]:
        text, number, anchor = self._clean(step.text), str(step.number), self.format.anchor
        parts: list[_Part] = []
        for line in text.split("\n") if self.format.by_line else [text]:
            for part in self._first_step if step.first else self._step:
                if isinstance(part, str):
                    part = anchor + part.replace(NUMBER, number).replace(TEXT, line)
                parts.append(part)
            parts += self._separator
        return parts

    def _tokens_of(self, inputs: list[list[_Part]], skip: int = 0) -> list[list[int]]:
        """The tokens of each input, without the first `skip` of each run of text in it."""
        texts = [part for parts in inputs for part in parts if isinstance(part, str)]
        encoded = iter(self._encode(texts))
        outputs: list[list[int]] = [[] for _ in inputs]
        for parts, tokens in zip(inputs, outputs, strict=True):
            for part in parts:
                tokens += [part] if isinstance(part, int) else next(encoded)[skip:]
        return outputs

    def _encode(self, texts: list[str]) -> list[list[int]]:
        self._check()
        return self._text_tokenizer.encode(texts)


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


def _parse(template: str, special: dict[str, int]) -> list[_Part]:
    """Splits a template into runs of text and the ids of the special tokens between them."""
    for token in _LOOKS_SPECIAL.findall(template):
        if token not in special:
            raise StartError(
                f"This format needs the token {token}, which the model lacks. Check --format."
            )
    any_special = "|".join(map(re.escape, sorted(special, key=len, reverse=True)))
    parts = re.split(f"({any_special})", template) if special else [template]
    return [special.get(part, part) for part in parts if part]
