"""Packs the sequences of waiting jobs into forward passes of bounded size."""

from collections.abc import Iterable
from dataclasses import dataclass

from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.cache import PrefixCache
from stepvote_backend.engine.decoder import Decoder


@dataclass
class Sequence:
    """Tokens that follow a job's prompt, and the offsets among them at which to read the head."""

    tokens: list[int]
    reads: list[int]
    logits: list[list[float]] | None = None


class Job:
    """Sequences with one prompt. Only jobs of the same `scope` share cached prefixes."""

    def __init__(self, prompt: list[int], sequences: list[Sequence], scope: bytes) -> None:
        self.prompt = prompt
        self.scope = scope
        self.computed_tokens = 0
        # Sorted, sequences that share a prefix come together, and it is still cached when needed.
        self.pending = sorted(sequences, key=lambda sequence: sequence.tokens, reverse=True)
        self.distinct_tokens = len(prompt)
        previous: list[int] = []
        for sequence in self.pending:
            self.distinct_tokens += len(sequence.tokens) - _shared(previous, sequence.tokens)
            previous = sequence.tokens


class Engine:
    """Computes at most `budget` tokens a pass. Not safe to call from two threads."""

    def __init__(self, decoder: Decoder, cache: PrefixCache, budget: int) -> None:
        self.cache = cache
        self._decoder = decoder
        self._budget = budget

    def advance(self, jobs: Iterable[Job]) -> int:
        """Runs one forward pass, filled from `jobs` in their order, and returns its size."""
        plan = _Plan(self.cache, self._budget)
        for job in jobs:
            while job.pending and plan.take(job):
                job.pending.pop()
            if job.pending:
                break
        try:
            if plan.batch.tokens:
                logits = self._decoder(plan.batch)
                self.cache.logits.update(zip(plan.batch.reads, logits, strict=True))
        except BaseException:
            # The cache already lists tokens whose keys and values were never written.
            self.cache.clear()
            raise
        for sequence, slots in plan.finished:
            sequence.logits = [self.cache.logits[slot] for slot in slots]
        return len(plan.batch.tokens)


class _Plan:
    """A batch while it is being filled."""

    def __init__(self, cache: PrefixCache, budget: int) -> None:
        self.batch = Batch()
        self.finished: list[tuple[Sequence, list[int]]] = []
        self._cache = cache
        self._token_room = budget
        # Paths that together fit in the cache cannot evict one another.
        self._path_room = cache.capacity

    def take(self, job: Job) -> bool:
        """Adds as much of the job's next sequence as fits, and says whether that was all of it."""
        sequence = job.pending[-1]
        reads = [len(job.prompt) + offset for offset in sequence.reads]
        tokens = (job.prompt + sequence.tokens)[: max(reads, default=-1) + 1]
        if len(tokens) > self._path_room:
            return False

        path = self._cache.match(job.scope, tokens)
        start = next((at for at in reads if at < len(path) and self._unread(path[at])), len(path))
        end = min(len(tokens), start + self._token_room)
        complete = end == len(tokens)
        del tokens[end:], path[end:]
        self._cache.extend(job.scope, tokens, path)
        self._path_room -= end
        if start < end:
            self.batch.add(tokens, path, start, [at for at in reads if start <= at < end])
            self._token_room -= end - start
            job.computed_tokens += end - start
        if complete:
            self.finished.append((sequence, [path[at] for at in reads]))
        return complete

    def _unread(self, slot: int) -> bool:
        return slot not in self._cache.logits and slot not in self.batch.reads


def _shared(a: list[int], b: list[int]) -> int:
    """The length of the common prefix."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))
