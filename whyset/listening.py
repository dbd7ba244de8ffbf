"""Opens the port of a server."""

import socket

from whyset.errors import WhysetError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise WhysetError(f"Can't listen on {host}:{port}: {cause}. Choose another --host or --port.") from None
    # Connections inherit this. Without it a reply's second packet waits 40 ms for the first one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def as_url_host(host: str) -> str:
    return f"[{host.strip('[]')}]" if ":" in host else host
