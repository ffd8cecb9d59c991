"""Remembers which token prefixes the model has read, and where their keys and values are."""

from collections import OrderedDict
from collections.abc import Hashable
from itertools import islice

Edge = tuple[Hashable, int]


class PrefixCache:
    """A bounded trie with one node, and so one slot of the key-value store, per token.

    A path is always refreshed from its tip to its root. A parent is therefore more recent than
    its children, and the least recently used node is a leaf that can go.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.logits: dict[int, list[float]] = {}
        """The head's output, by slot, at the tokens where it has been read."""
        self._slots: OrderedDict[Edge, int] = OrderedDict()

    def match(self, scope: bytes, tokens: list[int]) -> list[int]:
        """The slots of the longest known prefix of `tokens`."""
        path: list[int] = []
        parent: Hashable = scope
        for token in tokens:
            slot = self._slots.get((parent, token))
            if slot is None:
                break
            path.append(slot)
            parent = slot
        return path

    def extend(self, scope: bytes, tokens: list[int], path: list[int]) -> None:
        """Grows a matched `path` to cover `tokens`, and makes it the most recently used."""
        self._refresh(scope, tokens, path)
        if len(path) < len(tokens):
            for token in islice(tokens, len(path), None):
                slot = self._take_slot()
                self._slots[path[-1] if path else scope, token] = slot
                path.append(slot)
            self._refresh(scope, tokens, path)

    def clear(self) -> None:
        self._slots.clear()
        self.logits.clear()

    def _refresh(self, scope: bytes, tokens: list[int], path: list[int]) -> None:
        parents: list[Hashable] = [scope, *path]
        for at in reversed(range(len(path))):
            self._slots.move_to_end((parents[at], tokens[at]))

    def _take_slot(self) -> int:
        if len(self._slots) < self.capacity:
            return len(self._slots)
        _, slot = self._slots.popitem(last=False)
        self.logits.pop(slot, None)
        return slot
