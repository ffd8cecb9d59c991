"""A thread for each busy caller, for the work before and after the model."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock, Thread


@dataclass(order=True)
class _Task:
    virtual_finish: int
    size: int = field(compare=False)
    run: Callable[[], None] = field(compare=False)


@dataclass
class _Backlog:
    tasks: list[_Task] = field(default_factory=list)
    """A heap."""
    served: int = 0


class CallerThreads:
    """Runs each caller's tasks one at a time. In a shared pool, one caller could fill it."""

    def __init__(self) -> None:
        self._backlogs: dict[str, _Backlog] = {}
        self._lock = Lock()

    def submit(self, caller: str, size: int, task: Callable[[], None]) -> None:
        """Queues `task`, which must not raise. It overtakes larger ones, but cannot starve them."""
        with self._lock:
            if caller not in self._backlogs:
                Thread(target=self._work, args=[caller], name="caller", daemon=True).start()
            backlog = self._backlogs.setdefault(caller, _Backlog())
            heapq.heappush(backlog.tasks, _Task(backlog.served + size, size, task))

    def _work(self, caller: str) -> None:
        while task := self._next_task(caller):
            task.run()

    def _next_task(self, caller: str) -> _Task | None:
        with self._lock:
            backlog = self._backlogs[caller]
            if not backlog.tasks:
                del self._backlogs[caller]
                return None
            task = heapq.heappop(backlog.tasks)
            backlog.served += task.size
            return task
