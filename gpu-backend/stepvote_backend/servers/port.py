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


def reserve(listener: socket.socket) -> socket.socket:
    """Stops listening but keeps the port, so that Linux gives it to nobody while Triton loads.

    Triton can still bind it, as it too sets SO_REUSEADDR.
    """
    address = listener.getsockname()
    listener.close()
    reservation = socket.socket(listener.family)
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(address)
    return reservation
