"""Messages for people go to stderr; stdout carries one line, for the program that started us."""

import json
import sys


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def announce_ready(host: str, port: int, name: str, device: str) -> None:
    """Prints the one line of JSON that tells the parent process where the server listens."""
    address = f"[{host}]" if ":" in host else host
    ready = {"url": f"http://{address}:{port}", "name": name, "device": device}
    print(json.dumps(ready), flush=True)
