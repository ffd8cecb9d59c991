"""The failures that an operator or a caller is told about."""

from typing import Literal

Reason = Literal[
    "bad_request", "judges", "token_cap", "context", "deadline", "queue_full", "internal"
]

_STATUS: dict[Reason, int] = {
    "bad_request": 400,
    "judges": 400,
    "token_cap": 400,
    "context": 400,
    "deadline": 503,
    "queue_full": 503,
    "internal": 500,
}


class StartError(Exception):
    """The server cannot start. The message names the cause and the fix."""


class CallError(Exception):
    """One call cannot be scored. The message goes to the caller and holds none of their text."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason = reason
        self.status = _STATUS[reason]
