"""Claims the port before the model loads, so that a clash is reported at once."""

import errno
import socket

from stepvote_backend.errors import StartError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(f"Port {port} is in use. Pass another as --port.") from None
        raise StartError(f"Cannot listen on {host} port {port}: {error.strerror}") from None
