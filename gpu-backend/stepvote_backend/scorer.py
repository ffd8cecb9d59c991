"""Turns a call into a job for the engine, and the finished job into a reply."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass

from stepvote_backend.engine.engine import Engine, Job, Sequence
from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.windows import MAX_BYTES_PER_TOKEN, Window, Windower, fit_prompt
from stepvote_backend.wire import Call, Reply


@dataclass(frozen=True)
class PreparedCall:
    """A tokenised call: its job for the engine, and each candidate's windows in that job."""

    job: Job
    candidates: list[list[tuple[Window, Sequence]]]
    dropped_turns: int


@dataclass(frozen=True)
class Scorer:
    encoder: Encoder
    engine: Engine
    context: int
    max_tokens: int
    version: str = ""

    def score(self, call: Call) -> Reply:
        """Scores one call on this thread. Servers go through `Scheduler` instead."""
        prepared = self.prepare(call)
        self.engine.run([prepared.job])
        return self.reply(prepared)

    def prepare(self, call: Call, check: Callable[[], None] = lambda: None) -> PreparedCall:
        """Tokenises a call without running the model. Raises `CallError` once it is too large.

        `check` is called between pieces of the work, and stops it by raising.
        """
        check()
        chains = self._chains_of(call)
        distinct_steps = {step for steps in chains for step in enumerate(steps)}
        size = sum(len(text.encode()) for _, text in distinct_steps)
        if size > self.max_tokens * MAX_BYTES_PER_TOKEN:
            raise self._over_cap(f"{size} bytes of steps")

        encoder = self.encoder.interruptible(check)
        prompt, dropped_turns = fit_prompt(encoder, call.question, call.history, self.context)
        windower = Windower(encoder, window_size=self.context - len(prompt), ahead=chains)
        job = Job(prompt, _scope(call))

        def add(window: Window) -> tuple[Window, Sequence]:
            check()
            sequence = Sequence(window.tokens, window.score_positions)
            job.add(sequence)
            if job.distinct_tokens > self.max_tokens:
                raise self._over_cap(f"at least {job.distinct_tokens} distinct tokens")
            return window, sequence

        candidates = [list(map(add, windower.windows(steps))) for steps in chains]
        return PreparedCall(job, candidates, dropped_turns)

    def reply(self, prepared: PreparedCall) -> Reply:
        """Builds the reply, once the call's job is done."""
        return Reply(
            scores=[self._step_scores(windows) for windows in prepared.candidates],
            tokens=prepared.job.computed_tokens,
            windowed=[i for i, windows in enumerate(prepared.candidates) if _is_windowed(windows)],
            dropped_turns=prepared.dropped_turns,
            version=self.version,
        )

    def _chains_of(self, call: Call) -> list[list[str]]:
        judges = self.encoder.format.judges
        if call.judges not in (None, judges):
            raise CallError("judges", f"this model judges {judges}")
        if judges == "answers":
            return [["\n\n".join(steps)] for steps in call.candidates]
        return call.candidates

    def _step_scores(self, windows: list[tuple[Window, Sequence]]) -> list[float]:
        scores: dict[int, float] = {}
        for window, sequence in windows:
            logits = iter(sequence.logits or [])
            for step, encoded in window.scored:
                score = self.encoder.score(encoded, [next(logits) for _ in encoded.score_positions])
                if math.isnan(score):
                    raise CallError("internal", "the model's output is not a number")
                # A step that had to be split takes the lowest score of its parts.
                scores[step] = min(score, scores.get(step, 1.0))
        return list(scores.values())

    def _over_cap(self, size: str) -> CallError:
        return CallError(
            "token_cap", f"the call has {size}, and the cap is {self.max_tokens} tokens"
        )


def _is_windowed(windows: list[tuple[Window, Sequence]]) -> bool:
    (first, _), *others = windows
    return bool(others) or len(first.scored) > len(dict(first.scored))


def _scope(call: Call) -> bytes:
    """`Reply.tokens` shows how much was cached, so callers must not share cached prefixes."""
    scope = ["question", call.question] if call.cache_scope is None else ["named", call.cache_scope]
    return hashlib.sha256(":".join(scope).encode()).digest()
