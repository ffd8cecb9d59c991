"""The command line: `python -m stepvote_backend serve|triton`."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Callable
from threading import Thread
from typing import get_args

from stepvote_backend.console import say
from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.servers.port import listen, reserve
from stepvote_backend.settings import DEFAULT_MAX_TOKENS, Precision, Settings

TOKEN_VARIABLE = "STEPVOTE_BACKEND_TOKEN"


def main() -> int:
    args = _parser().parse_args()
    settings = Settings(
        args.model, args.format, args.max_tokens, args.precision, args.cache_gb, args.plain
    )
    # The embedded server has nothing to clean up, and need not wait for its threads.
    _stop_on_signal(os._exit if args.server == "serve" else sys.exit)
    if args.exit_with_stdin:
        Thread(target=_stop_when_stdin_closes, daemon=True).start()
    try:
        token = _token()
        listener = listen(args.host, args.port)
        # Imported only now: PyTorch takes seconds, and Triton's parent process needs none of it.
        if args.server == "serve":
            from stepvote_backend.servers import embedded

            embedded.serve(settings, listener, token)
        else:
            from stepvote_backend.servers import triton

            with reserve(listener) as reservation:
                host, port = reservation.getsockname()[:2]
                triton.serve(settings, host, port, token)
    except StartError as error:
        say(str(error))
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m stepvote_backend",
        description=f"Serve a process reward model. {TOKEN_VARIABLE} holds the callers' secret.",
    )
    add = parser.add_argument
    add("server", choices=["serve", "triton"], help="the embedded server, or Triton (Linux only)")
    add(
        "--model",
        help="a Hub name, a folder, versaprm or starter "
        "(default: versaprm on a GPU with room for it, else starter)",
    )
    add("--format", choices=list(FORMATS), help="the model's input format (default: from its name)")
    add("--host", default="127.0.0.1", help="default: %(default)s")
    add("--port", type=_between(0, 65_535), default=8000, help="default: 8000; 0 picks a free one")
    add(
        "--max-tokens",
        type=_between(1, 2**24),
        default=DEFAULT_MAX_TOKENS,
        help="the most distinct tokens in one call (default: %(default)s)",
    )
    add(
        "--precision",
        choices=get_args(Precision),
        default="bf16",
        help="fp8 is faster on a GPU that has it, and moves scores (default: %(default)s)",
    )
    add(
        "--cache-gb",
        type=_between(0, 2**12),
        help="the most memory for cached prefixes (default: most of what a GPU has spare)",
    )
    add("--plain", action="store_true", help="on a GPU, do not compile the fast path")
    add("--exit-with-stdin", action="store_true", help="stop when standard input closes")
    return parser


def _between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return whole_number


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise StartError(
            f"Set {TOKEN_VARIABLE} to the secret that callers must send: ASCII, with no spaces."
        )
    return token


def _stop_on_signal(stop: Callable[[int], object]) -> None:
    signals = (signal.SIGINT, signal.SIGTERM)

    def handle(*_: object) -> None:
        # A second Ctrl-C must not interrupt the clean-up that the first began.
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        stop(0)

    for number in signals:
        signal.signal(number, handle)


def _stop_when_stdin_closes() -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(main())
