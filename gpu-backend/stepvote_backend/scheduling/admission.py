"""Bounds the calls in flight, at the expense of the caller that has the most."""

from collections import Counter
from concurrent.futures import Future
from threading import Lock

from stepvote_backend.wire import Reply


class Admission:
    """Any caller may use every free place. A call keeps its place until its future is done."""

    def __init__(self, max_calls: int) -> None:
        self._max_calls = max_calls
        self._callers: dict[Future[Reply], str] = {}
        """The caller of each call in flight, oldest call first."""
        self._lock = Lock()

    def admit(self, caller: str, call: Future[Reply]) -> Future[Reply] | None:
        """Takes the call in. If that is one too many, returns the call that must be refused."""
        with self._lock:
            self._callers[call] = caller
            refused = self._newest_of_busiest() if len(self._callers) > self._max_calls else None
            if refused:
                del self._callers[refused]
        call.add_done_callback(self._release)
        return refused

    def _newest_of_busiest(self) -> Future[Reply]:
        counts = Counter(self._callers.values())
        return max(reversed(self._callers), key=lambda call: counts[self._callers[call]])

    def _release(self, call: Future[Reply]) -> None:
        with self._lock:
            self._callers.pop(call, None)
