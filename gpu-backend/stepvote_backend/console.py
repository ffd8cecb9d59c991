"""Messages for people go to stderr; stdout carries one line, for the program that started us."""

import json
import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    # It may quote a file, whose escape codes a terminal would obey.
    shown = _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", message)
    print(shown, file=sys.stderr, flush=True)


def announce_ready(host: str, port: int, name: str, device: str) -> None:
    """Prints the one line of JSON that tells the parent process where the server listens."""
    address = f"[{host}]" if ":" in host else host
    ready = {"url": f"http://{address}:{port}", "name": name, "device": device}
    print(json.dumps(ready), flush=True)
