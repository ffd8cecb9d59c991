"""Fits a call into the model's context without dropping any of a candidate."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import EncodedStep, Encoder

# Prose has about four bytes a token. Text far past that is refused without tokenising it.
MAX_BYTES_PER_TOKEN = 16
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
    def encode(dropped: int) -> list[int] | None:
        text = "\n\n".join([*history[dropped:], question])
        too_long = len(text.encode()) > context * MAX_BYTES_PER_TOKEN
        return None if too_long else encoder.prompt(text)

    def fits(dropped: int) -> bool:
        limit = context - MIN_WINDOW_SIZE
        if dropped < len(history):
            limit = min(limit, int(context * CONVERSATION_SHARE))
        tokens = encode(dropped)
        return tokens is not None and len(tokens) <= limit

    if not fits(len(history)):
        raise CallError(
            "context", f"the question leaves no room for steps in a context of {context} tokens"
        )
    dropped = 0 if fits(0) else bisect.bisect_left(range(len(history)), True, key=fits)
    return encode(dropped) or [], dropped


class Windower:
    """Cuts the candidates of one call into windows of at most `window_size` tokens."""

    def __init__(self, encoder: Encoder, window_size: int) -> None:
        self._encode = cache(encoder.step)
        self._window_size = window_size

    def windows(self, steps: list[str]) -> list[Window]:
        whole = Window()
        for index, step in enumerate(steps):
            whole.add(index, self._encode(step, index + 1, index == 0))
            if len(whole.tokens) > self._window_size:
                return self._sliding_windows(steps)
        return [whole]

    def _sliding_windows(self, steps: list[str]) -> list[Window]:
        parts = [(i, part) for i, step in enumerate(steps) for part in self._split(step, i + 1)]
        windows: list[Window] = []
        for part_index, (index, text) in enumerate(parts):
            encoded = self._encode(text, index + 1, False)
            if not windows or len(windows[-1].tokens) + len(encoded.tokens) > self._window_size:
                spare = self._window_size - len(encoded.tokens)
                limit = min(self._window_size * OVERLAP_SHARE, spare)
                windows.append(Window(tokens=self._overlap(parts, part_index, limit)))
                if not windows[-1].tokens:
                    encoded = self._encode(text, index + 1, True)
            windows[-1].add(index, encoded)
        return windows

    def _overlap(self, parts: list[tuple[int, str]], end: int, limit: float) -> list[int]:
        """The tokens of as many parts before `end` as fit in `limit`: seen, but not scored."""
        overlap: list[int] = []
        later: list[int] = []
        for part_index in reversed(range(end)):
            index, text = parts[part_index]
            longer = self._encode(text, index + 1, True).tokens + later
            if len(longer) > limit:
                break
            overlap = longer
            later = self._encode(text, index + 1, False).tokens + later
        return overlap

    def _split(self, text: str, number: int) -> Iterator[str]:
        """The step, or equal parts of it where it is too long for any window."""
        length = max(len(self._encode(text, number, first).tokens) for first in (True, False))
        if length <= self._window_size:
            yield text
            return
        size = math.ceil(len(text) / (length // self._window_size + 1))
        for start in range(0, len(text), size):
            yield from self._split(text[start : start + size], number)
