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
        return _sigmoid(_log_odds(logits[0]))


class Reward(StepEnd):
    """An outcome model's reward as a score: its sigmoid, with the tails compressed.

    Rewards reach 20 to 50, where a plain sigmoid would give every good answer a score of 1.
    """

    KNEE = 4.0

    def score(self, logits: list[list[float]], tokens: list[int], label_ids: list[int]) -> float:
        reward = _log_odds(logits[0])
        if (excess := abs(reward) - self.KNEE) > 0:
            reward = math.copysign(self.KNEE + math.log1p(excess), reward)
        return _sigmoid(reward)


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


def _log_odds(row: list[float]) -> float:
    *bad, good = row
    return good - sum(bad)


def _sigmoid(logit: float) -> float:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return (1 + math.tanh(logit / 2)) / 2
