"""Which of a step's positions need logits, and how those logits become the step's score."""

import math
from typing import Protocol


class ScoreRule(Protocol):
    def score_positions(self, tokens: list[int], label_ids: list[int]) -> list[int]:
        """Ascending indices in the step's `tokens`; -1 is the token before the step."""

    def score(self, logits: list[list[float]], tokens: list[int], label_ids: list[int]) -> float:
        """The step's score, given the head's logits at each of those positions."""


class StepEnd:
    """P(good) at the step's last token, from the logits of (bad, good) or from a single logit."""

    def score_positions(self, tokens: list[int], label_ids: list[int]) -> list[int]:
        return [len(tokens) - 1]

    def score(self, logits: list[list[float]], tokens: list[int], label_ids: list[int]) -> float:
        *bad, good = logits[0]
        return _sigmoid(good - sum(bad))


class NumberSurprise:
    """The starter's rule: the score falls as the step's digits trail the model's top digits."""

    # A logistic fit on ProcessBench.
    INTERCEPT = 2.50
    SLOPE = -0.857

    def score_positions(self, tokens: list[int], label_ids: list[int]) -> list[int]:
        return [i - 1 for i, token in enumerate(tokens) if token in label_ids]

    def score(self, logits: list[list[float]], tokens: list[int], label_ids: list[int]) -> float:
        written = [label_ids.index(token) for token in tokens if token in label_ids]
        surprise = sum(max(row) - row[digit] for row, digit in zip(logits, written, strict=True))
        return _sigmoid(self.INTERCEPT + self.SLOPE * math.log1p(surprise))


def _sigmoid(logit: float) -> float:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return (1 + math.tanh(logit / 2)) / 2
