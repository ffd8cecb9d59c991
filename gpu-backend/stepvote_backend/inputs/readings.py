"""Where in a step the model's logits are read, and how they become the step's score."""

import math
from typing import Protocol


class Reading(Protocol):
    def offsets(self, tokens: list[int], labels: list[int]) -> list[int]:
        """The places to read in a step's tokens; -1 is the token before the step."""

    def score(self, logits: list[list[float]], tokens: list[int], labels: list[int]) -> float:
        """The step's score, given the head's logits at each of those places."""


class StepEnd:
    """A PRM's verdict at the step's last token: the logits of (bad, good), or of good alone."""

    def offsets(self, tokens: list[int], labels: list[int]) -> list[int]:
        return [len(tokens) - 1]

    def score(self, logits: list[list[float]], tokens: list[int], labels: list[int]) -> float:
        *bad, good = logits[0]
        return _sigmoid(good - sum(bad))


class NumberSurprise:
    """The starter: how far the model would rather have written other digits than the step's."""

    # A logistic fit on ProcessBench.
    INTERCEPT = 2.50
    SLOPE = -0.857

    def offsets(self, tokens: list[int], labels: list[int]) -> list[int]:
        return [offset - 1 for offset, token in enumerate(tokens) if token in labels]

    def score(self, logits: list[list[float]], tokens: list[int], labels: list[int]) -> float:
        written = [labels.index(token) for token in tokens if token in labels]
        surprise = sum(max(row) - row[digit] for row, digit in zip(logits, written, strict=True))
        return _sigmoid(self.INTERCEPT + self.SLOPE * math.log1p(surprise))


def _sigmoid(logit: float) -> float:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return (1 + math.tanh(logit / 2)) / 2
