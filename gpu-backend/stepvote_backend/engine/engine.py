"""Packs the sequences of waiting jobs into forward passes of bounded size: chunked prefill."""

import bisect
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from torch import Tensor

from stepvote_backend.engine.batch import Batch, ints
from stepvote_backend.engine.cache import PrefixCache, common_prefix_length


class Model(Protocol):
    def forward(self, batch: Batch) -> Tensor:
        """Writes the batch's keys and values, and returns the logits at its `logit_indices`.

        Every slot in `kv_slots` must have been written by an earlier pass, or be in this one.
        On a GPU this returns once the work is queued, and reading the result waits for it.
        """


class Sequence:
    """Tokens that follow a job's prompt."""

    def __init__(self, tokens: list[int], score_positions: list[int]) -> None:
        self.tokens = ints(tokens)
        self.score_positions = score_positions
        """Ascending indices in `tokens` where logits are wanted. -1 is the prompt's last token."""
        self.logits: list[list[float]] | None = None
        """A row for each score position. The engine has filled them in once the job is done."""


class Job:
    """Sequences with one prompt. Only jobs of the same `scope` share cached prefixes."""

    def __init__(self, prompt: list[int], scope: bytes) -> None:
        self.prompt = ints(prompt)
        self.scope = scope
        self.computed_tokens = 0
        self.distinct_tokens = len(prompt)
        # Sorting puts sequences with a shared prefix together, so it is not evicted between them.
        self.pending: deque[Sequence] = deque()
        """The sequences that no pass has yet been planned to complete."""
        self.unfinished = 0

    @property
    def done(self) -> bool:
        return self.unfinished == 0

    def add(self, sequence: Sequence) -> None:
        """Adds a sequence, before the job runs, and counts the tokens that no other shares."""
        index = bisect.bisect(self.pending, sequence.tokens, key=lambda other: other.tokens)
        neighbours = (self.pending[i] for i in (index - 1, index) if 0 <= i < len(self.pending))
        shared = (common_prefix_length(other.tokens, sequence.tokens) for other in neighbours)
        self.distinct_tokens += len(sequence.tokens) - max(shared, default=0)
        self.pending.insert(index, sequence)
        self.unfinished += 1


@dataclass
class Pass:
    """One forward pass, from when it is planned until its logits are read."""

    batch: Batch = field(default_factory=Batch)
    tokens: Counter[Job] = field(default_factory=Counter)
    """How many new tokens each job has in the batch."""
    completed: Counter[Job] = field(default_factory=Counter)
    """How many of each job's sequences it completes."""
    rows: list[list[float]] = field(default_factory=list)
    """Where the logits go, in the order of the batch's `logit_indices`."""
    output: Tensor | None = None

    @property
    def jobs(self) -> set[Job]:
        return {*self.tokens, *self.completed}


class Engine:
    """Computes at most `max_batch_tokens` new tokens per forward pass. Not thread-safe.

    Each pass is planned, started and finished, and passes keep their order. The next may be
    planned before this one is finished, which is how planning overlaps a GPU's work. If any of
    these raises, the cache is cleared, and no job of an unfinished pass can be continued.
    """

    def __init__(self, decoder: Model, cache: PrefixCache, max_batch_tokens: int) -> None:
        self.cache = cache
        self._decoder = decoder
        self._max_batch_tokens = max_batch_tokens

    def plan(self, jobs: Iterable[Job]) -> Pass:
        """Fills a pass from `jobs` in order, and allocates its slots in the cache."""
        planner = _Planner(self.cache, self._max_batch_tokens)
        with self._clearing_cache_on_failure():
            for job in jobs:
                while job.pending and planner.add_next_sequence(job):
                    job.pending.popleft()
                if job.pending:
                    break
        return planner.planned

    def start(self, planned: Pass) -> None:
        """Hands the pass to the device. On return a CPU has done the work, and a GPU has not."""
        if planned.batch.tokens:
            with self._clearing_cache_on_failure():
                planned.output = self._decoder.forward(planned.batch)

    def finish(self, started: Pass) -> None:
        """Waits for the device, and gives the sequences their logits."""
        if started.output is not None:
            with self._clearing_cache_on_failure():
                for row, logits in zip(started.rows, started.output.tolist(), strict=True):
                    row += logits
        for job, count in started.completed.items():
            job.unfinished -= count

    def run(self, jobs: Collection[Job]) -> None:
        """Runs `jobs` until they are done, with nothing else sharing the engine."""
        running = Pass()
        while not all(job.done for job in jobs):
            planned = self.plan(jobs)
            self.finish(running)
            self.start(running := planned)

    @contextmanager
    def _clearing_cache_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # The cache already lists tokens whose keys and values were never written.
            self.cache.clear()
            raise


class _Planner:
    """Fills one pass."""

    def __init__(self, cache: PrefixCache, max_batch_tokens: int) -> None:
        self.planned = Pass()
        self._cache = cache
        self._tokens_left = max_batch_tokens
        # Sequences that together fit in the cache cannot evict one another.
        self._slots_left = cache.capacity

    def add_next_sequence(self, job: Job) -> bool:
        """Adds as much of the job's next sequence as fits. Returns whether that was all of it."""
        sequence = job.pending[0]
        positions = [len(job.prompt) + position for position in sequence.score_positions]
        tokens = (job.prompt + sequence.tokens)[: max(positions, default=-1) + 1]
        if len(tokens) > self._slots_left or self.planned.batch.is_full:
            return False

        slots, logits = self._cache.match_prefix(job.scope, tokens), self._cache.logits
        # A cached token is computed again if its logits are wanted now and were not before.
        start = next(
            (p for p in positions if p < len(slots) and slots[p] not in logits), len(slots)
        )
        end = min(len(tokens), start + self._tokens_left)
        complete = end == len(tokens)
        del tokens[end:]
        slots = self._cache.insert(job.scope, tokens)
        self._slots_left -= end
        if start < end:
            wanted = sorted({p for p in positions if start <= p < end and slots[p] not in logits})
            self.planned.batch.add_chunk(tokens, slots, start, wanted)
            self.planned.rows += [logits.setdefault(slots[p], []) for p in wanted]
            self.planned.tokens[job] += end - start
            self._tokens_left -= end - start
            job.computed_tokens += end - start
        if complete:
            sequence.logits = [logits[slots[p]] for p in positions]
            self.planned.completed[job] += 1
        return complete
