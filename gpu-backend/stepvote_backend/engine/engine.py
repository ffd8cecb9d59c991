"""Packs the sequences of waiting jobs into forward passes of bounded size: chunked prefill."""

import bisect
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.cache import PrefixCache
from stepvote_backend.engine.decoder import Decoder


@dataclass
class Sequence:
    """Tokens that follow a job's prompt."""

    tokens: list[int]
    score_positions: list[int]
    """Ascending indices in `tokens` where logits are wanted. -1 is the prompt's last token."""
    logits: list[list[float]] | None = None
    """A row for each score position, set by the engine when the sequence is finished."""


class Job:
    """Sequences with one prompt. Only jobs of the same `scope` share cached prefixes."""

    def __init__(self, prompt: list[int], scope: bytes) -> None:
        self.prompt = prompt
        self.scope = scope
        self.computed_tokens = 0
        self.distinct_tokens = len(prompt)
        # Sorting puts sequences with a shared prefix together, so it is not evicted between them.
        self.pending: deque[Sequence] = deque()

    def add(self, sequence: Sequence) -> None:
        """Adds a sequence, before the job runs, and counts the tokens that no other shares."""
        index = bisect.bisect(self.pending, sequence.tokens, key=lambda other: other.tokens)
        neighbours = (self.pending[i] for i in (index - 1, index) if 0 <= i < len(self.pending))
        shared = (_common_prefix_length(other.tokens, sequence.tokens) for other in neighbours)
        self.distinct_tokens += len(sequence.tokens) - max(shared, default=0)
        self.pending.insert(index, sequence)


class Engine:
    """Computes at most `max_batch_tokens` new tokens per forward pass. Not thread-safe."""

    def __init__(self, decoder: Decoder, cache: PrefixCache, max_batch_tokens: int) -> None:
        self.cache = cache
        self._decoder = decoder
        self._max_batch_tokens = max_batch_tokens

    def run_batch(self, jobs: Iterable[Job]) -> int:
        """Runs at most one forward pass, filled from `jobs` in order, and returns its token count.

        Each sequence that finishes gets its `logits` and leaves its job's `pending`, so call this
        until `pending` is empty. If the pass raises, the cache is cleared and the jobs that were
        in the batch cannot be continued.
        """
        builder = _BatchBuilder(self.cache, self._max_batch_tokens)
        for job in jobs:
            while job.pending and builder.add_next_sequence(job):
                job.pending.popleft()
            if job.pending:
                break
        batch = builder.batch
        try:
            if batch.tokens:
                logits = self._decoder.forward(batch)
                self.cache.logits.update(zip(batch.logit_indices, logits, strict=True))
        except BaseException:
            # The cache already lists tokens whose keys and values were never written.
            self.cache.clear()
            raise
        for sequence, slots in builder.finished:
            sequence.logits = [self.cache.logits[slot] for slot in slots]
        return len(batch.tokens)


class _BatchBuilder:
    """Fills one batch, and allocates its slots in the cache."""

    def __init__(self, cache: PrefixCache, max_batch_tokens: int) -> None:
        self.batch = Batch()
        self.finished: list[tuple[Sequence, list[int]]] = []
        """The sequences that this batch completes, each with the slots of its score positions."""
        self._cache = cache
        self._tokens_left = max_batch_tokens
        # Sequences that together fit in the cache cannot evict one another.
        self._slots_left = cache.capacity

    def add_next_sequence(self, job: Job) -> bool:
        """Adds as much of the job's next sequence as fits. Returns whether that was all of it."""
        sequence = job.pending[0]
        positions = [len(job.prompt) + position for position in sequence.score_positions]
        tokens = (job.prompt + sequence.tokens)[: max(positions, default=-1) + 1]
        if len(tokens) > self._slots_left:
            return False

        slots = self._cache.match_prefix(job.scope, tokens)
        # A cached token is computed again if its logits are wanted now and were not before.
        missing = (p for p in positions if p < len(slots) and self._lacks_logits(slots[p]))
        start = next(missing, len(slots))
        end = min(len(tokens), start + self._tokens_left)
        complete = end == len(tokens)
        del tokens[end:], slots[end:]
        self._cache.insert(job.scope, tokens, slots)
        self._slots_left -= end
        if start < end:
            self.batch.add_chunk(tokens, slots, start, [p for p in positions if start <= p < end])
            self._tokens_left -= end - start
            job.computed_tokens += end - start
        if complete:
            self.finished.append((sequence, [slots[p] for p in positions]))
        return complete

    def _lacks_logits(self, slot: int) -> bool:
        return slot not in self._cache.logits and slot not in self.batch.logit_indices


def _common_prefix_length(a: list[int], b: list[int]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((i for i, (x, y) in pairs if x != y), min(len(a), len(b)))
