"""The work of one forward pass."""

from dataclasses import dataclass, field


@dataclass
class Batch:
    """Segments of different sequences laid end to end, with no padding.

    A segment's tokens attend to its path: the slots of every token from the start of its
    sequence to the end of the segment.
    """

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    paths: list[int] = field(default_factory=list)
    token_bounds: list[int] = field(default_factory=lambda: [0])
    path_bounds: list[int] = field(default_factory=lambda: [0])
    reads: dict[int, int] = field(default_factory=dict)
    """The index in `tokens` of each slot whose logits are wanted."""

    def add(self, tokens: list[int], path: list[int], start: int, reads: list[int]) -> None:
        """Adds the segment `tokens[start:]`, to be read at the positions `reads`."""
        for position in reads:
            self.reads[path[position]] = len(self.tokens) + position - start
        self.tokens += tokens[start:]
        self.positions += range(start, len(tokens))
        self.slots += path[start:]
        self.paths += path
        self.token_bounds.append(len(self.tokens))
        self.path_bounds.append(len(self.paths))
