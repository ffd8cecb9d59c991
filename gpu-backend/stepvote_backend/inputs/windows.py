"""Fits a call into the model's context without dropping any of a candidate."""

import bisect
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import BETWEEN_TURNS, EncodedStep, Encoder, Step

# Prose has about four bytes a token. Text far past that is taken not to fit, untokenised.
MAX_BYTES_PER_TOKEN = 16
USUAL_CHARACTERS_PER_TOKEN = 4
# Most calls are one batch for the tokenizer. A larger one can be stopped between batches.
BATCH_CHARACTERS = 32_768
BATCH_STEPS = 1024
MIN_WINDOW_SIZE = 64
# Fixed, so that a candidate's scores do not depend on the lengths of those sent with it.
CONVERSATION_SHARE = 3 / 4
OVERLAP_SHARE = 1 / 4


@dataclass
class Window:
    """Consecutive steps of one candidate that fit in the context after the prompt."""

    tokens: list[int] = field(default_factory=list)
    score_positions: list[int] = field(default_factory=list)
    """Indices in `tokens`: those of each entry of `scored`, in order."""
    scored: list[tuple[int, EncodedStep]] = field(default_factory=list)
    """The steps, or parts of steps, that this window scores, each with its step's index."""

    def add(self, step: int, encoded: EncodedStep) -> None:
        self.score_positions += [len(self.tokens) + offset for offset in encoded.score_positions]
        self.scored.append((step, encoded))
        self.tokens += encoded.tokens


def fit_prompt(
    encoder: Encoder, question: str, history: list[str], context: int
) -> tuple[list[int], int]:
    """Returns the prompt's tokens, and how many of the oldest turns were dropped to fit."""

    @cache
    def encode(dropped: int) -> list[int]:
        return encoder.prompt(question, history[dropped:])

    alone = len(history)
    if _fewest_tokens(question) > context or len(encode(alone)) > context - MIN_WINDOW_SIZE:
        raise CallError(
            "context", f"the question leaves no room for steps in a context of {context} tokens"
        )
    limit = min(context - MIN_WINDOW_SIZE, int(context * CONVERSATION_SHARE))

    def fits(dropped: int) -> bool:
        return len(encode(dropped)) <= limit

    # Most conversations fit whole, and are then tokenised once.
    characters = sum(map(len, history)) + len(BETWEEN_TURNS) * len(history)
    if characters <= limit * USUAL_CHARACTERS_PER_TOKEN and fits(0):
        return encode(0), 0

    dropped = alone - _count_turns_that_fit(encoder, history, room=limit - len(encode(alone)))
    # Joined, the turns can come to a few more tokens than they did apart.
    if not fits(dropped):
        dropped = bisect.bisect_left(range(alone), True, lo=dropped, key=fits)
    return encode(dropped), dropped


def _count_turns_that_fit(encoder: Encoder, history: list[str], room: int) -> int:
    """Counts back from the newest, so that the cost is set by `room` and not by the history."""
    for kept, turn in enumerate(reversed(history)):
        if _fewest_tokens(turn) > room:
            return kept
        room -= encoder.count_tokens(BETWEEN_TURNS + turn)
        if room < 0:
            return kept
    return len(history)


def _fewest_tokens(text: str) -> int:
    return len(text.encode()) // MAX_BYTES_PER_TOKEN


class Windower:
    """Cuts the candidates of one call into windows of at most `window_size` tokens."""

    def __init__(self, encoder: Encoder, window_size: int, ahead: Iterable[list[str]] = ()) -> None:
        """`ahead` is the candidates in the order they will come, to be tokenised in batches."""
        self._encoder = encoder
        self._window_size = window_size
        self._encoded: dict[Step, EncodedStep] = {}
        self._ahead = (step for steps in ahead for step in self._steps_that_may_fit(steps))

    def windows(self, steps: list[str]) -> Iterator[Window]:
        """Tokenises as it goes, so whoever stops early does not pay for the later windows."""
        if whole := self._whole(steps):
            yield whole
        else:
            yield from self._sliding_windows(steps)

    def _whole(self, steps: list[str]) -> Window | None:
        window = Window()
        for step in self._steps_that_may_fit(steps):
            if step not in self._encoded:
                self._encode_next_batch()
            window.add(step.number - 1, self._encode(*step))
            if len(window.tokens) > self._window_size:
                return None
        return window if len(window.scored) == len(steps) else None

    def _steps_that_may_fit(self, steps: list[str]) -> Iterator[Step]:
        """The first steps of a candidate, until they are too long for a window by bytes alone."""
        room = self._window_size
        for index, text in enumerate(steps):
            if (room := room - _fewest_tokens(text)) < 0:
                return
            yield Step(text, index + 1, index == 0)

    def _encode_next_batch(self) -> None:
        batch: dict[Step, None] = {}
        characters = 0
        for step in self._ahead:
            if step not in self._encoded and step not in batch:
                batch[step] = None
                characters += len(step.text)
            if characters >= BATCH_CHARACTERS or len(batch) == BATCH_STEPS:
                break
        self._encoded.update(zip(batch, self._encoder.steps(list(batch)), strict=True))

    def _encode(self, text: str, number: int, first: bool) -> EncodedStep:
        step = Step(text, number, first)
        if step not in self._encoded:
            self._encoded[step] = self._encoder.step(*step)
        return self._encoded[step]

    def _sliding_windows(self, steps: list[str]) -> Iterator[Window]:
        parts = ((i, part) for i, step in enumerate(steps) for part in self._split(step, i + 1))
        earlier: list[tuple[int, str]] = []
        window = Window()
        for index, text in parts:
            encoded = self._encode(text, index + 1, False)
            spare = self._window_size - len(encoded.tokens)
            if window.scored and len(window.tokens) > spare:
                yield window
                limit = min(self._window_size * OVERLAP_SHARE, spare)
                window = Window(tokens=self._overlap(earlier, limit))
            if not window.tokens:
                encoded = self._encode(text, index + 1, True)
            window.add(index, encoded)
            earlier.append((index, text))
        yield window

    def _overlap(self, parts: list[tuple[int, str]], limit: float) -> list[int]:
        """The tokens of as many of the last parts as fit in `limit`: seen, but not scored."""
        overlap: list[int] = []
        later: list[int] = []
        for index, text in reversed(parts):
            longer = self._encode(text, index + 1, True).tokens + later
            if len(longer) > limit:
                break
            overlap = longer
            later = self._encode(text, index + 1, False).tokens + later
        return overlap

    def _split(self, text: str, number: int) -> Iterator[str]:
        """The step, or equal parts of it where it is too long for any window."""
        length = self._length(text, number)
        if length <= self._window_size:
            yield text
            return
        size = math.ceil(len(text) / (length // self._window_size + 1))
        for start in range(0, len(text), size):
            yield from self._split(text[start : start + size], number)

    def _length(self, text: str, number: int) -> int:
        """The most tokens that the step can take, or a lower bound once that is past a window."""
        length = _fewest_tokens(text)
        for first in (False, True):
            if length <= self._window_size:
                length = max(length, len(self._encode(text, number, first).tokens))
        return length
