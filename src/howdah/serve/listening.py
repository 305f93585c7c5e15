"""Opens the socket before any slow work, so that a port that is taken shows at once."""

import socket

from howdah.errors import HowdahError


def listen(host: str, port: int, flags: str) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise HowdahError(f"Cannot listen on {host}:{port} ({error}). Choose another {flags}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits for an acknowledgement
    return listener
