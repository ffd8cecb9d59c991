"""Turns a call into a job for the engine, and the finished job into a reply."""

import hashlib
import math
from dataclasses import dataclass

from stepvote_backend.engine.engine import Engine, Job, Sequence
from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.windows import MAX_BYTES_PER_TOKEN, Window, Windower, fit_prompt
from stepvote_backend.wire import Call, Reply


@dataclass(frozen=True)
class Task:
    """A tokenised call."""

    job: Job
    candidates: list[list[tuple[Window, Sequence]]]
    dropped_turns: int


@dataclass(frozen=True)
class Scorer:
    encoder: Encoder
    engine: Engine
    context: int
    max_tokens: int

    def score(self, call: Call) -> Reply:
        """Scores one call on this thread. Servers go through `Scheduler` instead."""
        task = self.prepare(call)
        while task.job.pending:
            self.engine.advance([task.job])
        return self.reply(task)

    def prepare(self, call: Call) -> Task:
        prompt, dropped_turns = fit_prompt(self.encoder, call.question, call.history, self.context)
        distinct_steps = {step for steps in call.candidates for step in enumerate(steps)}
        size = sum(len(text.encode()) for _, text in distinct_steps)
        if size > self.max_tokens * MAX_BYTES_PER_TOKEN:
            raise self._over_cap(f"{size} bytes of steps")

        windower = Windower(self.encoder, room=self.context - len(prompt))
        candidates = [
            [(window, Sequence(window.tokens, window.reads)) for window in windower.windows(steps)]
            for steps in call.candidates
        ]
        sequences = [sequence for windows in candidates for _, sequence in windows]
        job = Job(prompt, sequences, _scope(call))
        if job.distinct_tokens > self.max_tokens:
            raise self._over_cap(f"{job.distinct_tokens} distinct tokens")
        return Task(job, candidates, dropped_turns)

    def reply(self, task: Task) -> Reply:
        return Reply(
            scores=[self._step_scores(windows) for windows in task.candidates],
            tokens=task.job.computed_tokens,
            windowed=[i for i, windows in enumerate(task.candidates) if _was_cut(windows)],
            dropped_turns=task.dropped_turns,
        )

    def _step_scores(self, windows: list[tuple[Window, Sequence]]) -> list[float]:
        scores: dict[int, float] = {}
        for window, sequence in windows:
            logits = iter(sequence.logits or [])
            for step, piece in window.scored:
                score = self.encoder.score(piece, [next(logits) for _ in piece.reads])
                if math.isnan(score):
                    raise CallError("internal", "the model's output is not a number")
                # A step that had to be split is as good as its worst part.
                scores[step] = min(score, scores.get(step, 1.0))
        return list(scores.values())

    def _over_cap(self, size: str) -> CallError:
        return CallError(
            "token_cap", f"the call has {size}, and the cap is {self.max_tokens} tokens"
        )


def _was_cut(windows: list[tuple[Window, Sequence]]) -> bool:
    (first, _), *others = windows
    return bool(others) or len(first.scored) > len(dict(first.scored))


def _scope(call: Call) -> bytes:
    """`Reply.tokens` shows how much was cached, so strangers must not share a cache."""
    scope = ["question", call.question] if call.cache_scope is None else ["named", call.cache_scope]
    return hashlib.sha256(":".join(scope).encode()).digest()
