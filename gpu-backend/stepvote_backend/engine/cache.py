"""Maps cached token prefixes to their slots in the KV cache, whose tensors `Decoder` holds."""

from collections import OrderedDict
from collections.abc import Hashable
from itertools import islice

# (parent, token). The parent is the previous token's slot, or the scope for a first token.
Edge = tuple[Hashable, int]


class PrefixCache:
    """A trie with one node and one slot per token, and LRU eviction at `capacity` tokens.

    A prefix is always marked as used from its last token to its first. A parent is therefore
    more recent than its children, so the least recently used node is a leaf and safe to evict.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.logits: dict[int, list[float]] = {}
        """The head's logits by slot, for the cached tokens that have been a score position.

        A row is empty from when its pass is planned until that pass is finished.
        """
        self._slots: OrderedDict[Edge, int] = OrderedDict()

    def match_prefix(self, scope: bytes, tokens: list[int]) -> list[int]:
        """Returns the slots of the longest prefix of `tokens` cached in `scope`. Read-only."""
        slots: list[int] = []
        parent: Hashable = scope
        for token in tokens:
            slot = self._slots.get((parent, token))
            if slot is None:
                break
            slots.append(slot)
            parent = slot
        return slots

    def insert(self, scope: bytes, tokens: list[int], slots: list[int]) -> None:
        """Caches `tokens` as the most recently used prefix, evicting others when full.

        `slots` comes from `match_prefix`, and grows in place to one slot per token. `tokens` must
        fit in `capacity`. The caller must write the new slots' keys and values, or call `clear`.
        """
        self._mark_used(scope, tokens, slots)
        if len(slots) < len(tokens):
            for token in islice(tokens, len(slots), None):
                slot = len(self._slots) if len(self._slots) < self.capacity else self._evict()
                self._slots[slots[-1] if slots else scope, token] = slot
                slots.append(slot)
            self._mark_used(scope, tokens, slots)

    def clear(self) -> None:
        """Evicts every prefix in every scope, with its logits."""
        self._slots.clear()
        self.logits.clear()

    def _mark_used(self, scope: bytes, tokens: list[int], slots: list[int]) -> None:
        parents: list[Hashable] = [scope, *slots]
        for i in reversed(range(len(slots))):
            self._slots.move_to_end((parents[i], tokens[i]))

    def _evict(self) -> int:
        """Removes the least recently used token, and returns its slot for reuse."""
        _, slot = self._slots.popitem(last=False)
        self.logits.pop(slot, None)
        return slot
