"""Maps cached token prefixes to their slots in the KV cache, whose tensors the layers hold."""

import bisect
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

from stepvote_backend.engine.batch import Ints, ints

# What comes before a run, and its first token. That is the previous token's slot, or the scope.
Edge = tuple[int | bytes, int]


@dataclass(eq=False, slots=True)
class _Run:
    """Consecutive tokens with no branch among them."""

    edge: Edge
    tokens: Ints
    slots: Ints


class PrefixCache:
    """A radix tree of runs of tokens, with one slot per token and LRU eviction at `capacity`.

    A prefix is always marked as used from its last run to its first. A parent is therefore more
    recent than its children, so the least recently used run is a leaf and safe to evict.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.size = 0
        """How many tokens are cached. They hold the slots below this number."""
        self.logits: dict[int, list[float]] = {}
        """The head's logits by slot, for the cached tokens that have been a score position.

        A row is empty from when its pass is planned until that pass is finished.
        """
        self._runs: dict[Edge, _Run] = {}
        self._oldest_first: OrderedDict[_Run, None] = OrderedDict()

    def match_prefix(self, scope: bytes, tokens: Ints) -> Ints:
        """Returns the slots of the longest prefix of `tokens` cached in `scope`. Read-only."""
        slots = ints()
        for run, length in self._walk(scope, tokens):
            slots += run.slots[:length]
        return slots

    def insert(self, scope: bytes, tokens: Ints) -> Ints:
        """Caches `tokens` as the most recently used prefix, and returns a slot for each.

        `tokens` must fit in `capacity`, and other prefixes are evicted to make room. The caller
        must write the new slots' keys and values, or call `clear`.
        """
        path, slots = [], ints()
        for run, length in list(self._walk(scope, tokens)):
            path.append(self._head(run, length))
            slots += path[-1].slots
        self._mark_used(path)
        if new := tokens[len(slots) :]:
            edge = slots[-1] if slots else scope, new[0]
            path.append(self._add(_Run(edge, new, self._allocate(len(new)))))
            slots += path[-1].slots
            self._mark_used(path)
        return slots

    def clear(self) -> None:
        """Evicts every prefix in every scope, with its logits."""
        self.size = 0
        self.logits.clear()
        self._runs.clear()
        self._oldest_first.clear()

    def _walk(self, scope: bytes, tokens: Ints) -> Iterator[tuple[_Run, int]]:
        """The runs along the cached prefix of `tokens`, and how much of each matches."""
        before: int | bytes = scope
        at = 0
        while at < len(tokens) and (run := self._runs.get((before, tokens[at]))):
            length = common_prefix_length(run.tokens, tokens[at : at + len(run.tokens)])
            yield run, length
            if length < len(run.tokens):
                return
            before, at = run.slots[-1], at + length

    def _head(self, run: _Run, length: int) -> _Run:
        """The first `length` tokens as a run. Any others stay in `run`, which keeps its age."""
        if length == len(run.tokens):
            return run
        head = self._add(_Run(run.edge, run.tokens[:length], run.slots[:length]))
        run.edge = head.slots[-1], run.tokens[length]
        run.tokens, run.slots = run.tokens[length:], run.slots[length:]
        self._runs[run.edge] = run
        return head

    def _add(self, run: _Run) -> _Run:
        self._runs[run.edge] = run
        self._oldest_first[run] = None
        return run

    def _mark_used(self, path: list[_Run]) -> None:
        for run in reversed(path):
            self._oldest_first.move_to_end(run)

    def _allocate(self, count: int) -> Ints:
        slots = ints(list(range(self.size, min(self.size + count, self.capacity))))
        self.size += len(slots)
        while len(slots) < count:
            slots += self._evict(count - len(slots))
        return slots

    def _evict(self, most: int) -> Ints:
        """Removes up to `most` tokens from the end of the oldest run, and returns their slots."""
        run = next(iter(self._oldest_first))
        freed = run.slots[-most:]
        del run.tokens[-most:], run.slots[-most:]
        if not run.tokens:
            del self._runs[run.edge], self._oldest_first[run]
        for slot in self.logits.keys() & freed:
            del self.logits[slot]
        return freed


def common_prefix_length(a: Ints, b: Ints) -> int:
    """Compares whole slices, which is far quicker than a loop over their tokens."""
    shorter = min(len(a), len(b))
    if a[:shorter] == b[:shorter]:
        return shorter
    return bisect.bisect(range(1, shorter), False, key=lambda length: a[:length] != b[:length])
