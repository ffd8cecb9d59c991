"""The order in which jobs get the engine: fair queueing between callers, and within each."""

from collections import Counter
from dataclasses import dataclass, field

from stepvote_backend.engine.engine import Job


@dataclass
class _Share:
    served: float
    """The caller's virtual time: the queue's when it joined, plus its tokens since."""
    jobs: dict[Job, float] = field(default_factory=dict)
    """Each job's virtual finish time among this caller's jobs."""


class FairQueue:
    """Busy callers get equal numbers of tokens, however many jobs each has. Not thread-safe.

    A small job overtakes a large one, but not for ever. Large jobs run one after another: if they
    took turns by the pass, each could evict the others' unfinished prefixes from the cache.
    """

    def __init__(self) -> None:
        self._shares: dict[str, _Share] = {}
        self._virtual_time = 0.0

    def add(self, caller: str, job: Job) -> None:
        share = self._shares.setdefault(caller, _Share(served=self._virtual_time))
        share.jobs[job] = share.served + job.distinct_tokens

    def remove(self, caller: str, job: Job) -> None:
        del self._shares[caller].jobs[job]
        if not self._shares[caller].jobs:
            del self._shares[caller]

    def in_order(self) -> list[Job]:
        """The jobs, by when each would finish if the callers were served side by side."""
        finish: dict[Job, float] = {}
        for share in self._shares.values():
            time = share.served
            for job in sorted(share.jobs, key=share.jobs.__getitem__):
                time += job.distinct_tokens - job.computed_tokens
                finish[job] = time
        return sorted(finish, key=finish.__getitem__)

    def charge(self, tokens: Counter[Job]) -> None:
        """Records how many tokens of each job a forward pass computes."""
        shares = self._shares.values()
        for share in shares:
            share.served += sum(tokens[job] for job in share.jobs)
        if shares:
            even_share = sum(tokens.values()) / len(shares)
            # A newcomer that started behind everyone would be owed tokens from before it came.
            least_served = min(share.served for share in shares)
            self._virtual_time = max(self._virtual_time + even_share, least_served)
