"""Fits a call into the model's context without dropping any of a candidate."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import Encoder, Piece

# Prose has about four bytes a token. Text far past that is refused without tokenising it.
MAX_BYTES_PER_TOKEN = 16
MIN_ROOM = 64
# Fixed, so that a candidate's scores do not depend on the lengths of those sent with it.
CONVERSATION_SHARE = 3 / 4
OVERLAP_SHARE = 1 / 4


@dataclass
class Window:
    """Steps that fit after the prompt."""

    tokens: list[int] = field(default_factory=list)
    reads: list[int] = field(default_factory=list)
    """Offsets into `tokens`: those of each scored piece in turn."""
    scored: list[tuple[int, Piece]] = field(default_factory=list)
    """The pieces that this window scores, each with the index of its step."""

    def add(self, step: int, piece: Piece) -> None:
        self.reads += [len(self.tokens) + offset for offset in piece.reads]
        self.scored.append((step, piece))
        self.tokens += piece.tokens


def fit_prompt(
    encoder: Encoder, question: str, history: list[str], context: int
) -> tuple[list[int], int]:
    """The prompt's tokens, and how many of the oldest turns had to go."""

    @cache
    def encode(dropped: int) -> list[int] | None:
        text = "\n\n".join([*history[dropped:], question])
        too_long = len(text.encode()) > context * MAX_BYTES_PER_TOKEN
        return None if too_long else encoder.prompt(text)

    def fits(dropped: int) -> bool:
        limit = context - MIN_ROOM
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
    """Cuts the candidates of one call into windows of at most `room` tokens."""

    def __init__(self, encoder: Encoder, room: int) -> None:
        self._encode = cache(encoder.step)
        self._room = room

    def windows(self, steps: list[str]) -> list[Window]:
        whole = Window()
        for index, step in enumerate(steps):
            whole.add(index, self._encode(step, index + 1, index == 0))
            if len(whole.tokens) > self._room:
                return self._overlapping(steps)
        return [whole]

    def _overlapping(self, steps: list[str]) -> list[Window]:
        parts = [(i, part) for i, step in enumerate(steps) for part in self._split(step, i + 1)]
        windows: list[Window] = []
        for at, (index, text) in enumerate(parts):
            piece = self._encode(text, index + 1, False)
            if not windows or len(windows[-1].tokens) + len(piece.tokens) > self._room:
                limit = min(self._room * OVERLAP_SHARE, self._room - len(piece.tokens))
                windows.append(Window(tokens=self._lead_in(parts, at, limit)))
                if not windows[-1].tokens:
                    piece = self._encode(text, index + 1, True)
            windows[-1].add(index, piece)
        return windows

    def _lead_in(self, parts: list[tuple[int, str]], end: int, limit: float) -> list[int]:
        """As many of the parts before `end` as fit, so that a step is judged after its premises."""
        lead_in: list[int] = []
        later: list[int] = []
        for at in reversed(range(end)):
            index, text = parts[at]
            longer = self._encode(text, index + 1, True).tokens + later
            if len(longer) > limit:
                break
            lead_in = longer
            later = self._encode(text, index + 1, False).tokens + later
        return lead_in

    def _split(self, text: str, number: int) -> Iterator[str]:
        """The step, or equal parts of it where it is too long for any window."""
        length = max(len(self._encode(text, number, first).tokens) for first in (True, False))
        if length <= self._room:
            yield text
            return
        size = math.ceil(len(text) / (length // self._room + 1))
        for start in range(0, len(text), size):
            yield from self._split(text[start : start + size], number)
