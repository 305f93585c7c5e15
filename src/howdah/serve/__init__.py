"""A model behind HTTP: FastAPI on Uvicorn."""

import socket
import sys

from howdah.errors import HowdahError
from howdah.extras import require
from howdah.output import PathLike, printable

require("fastapi", "serve")

from howdah.serve.app import create_app  # noqa: E402

__all__ = ["create_app", "serve"]


def serve(path: PathLike, *, host: str = "127.0.0.1", port: int = 8000, max_request: int | str = "10MB") -> None:
    """Answers until it is stopped."""
    uvicorn, app = require("uvicorn", "serve"), create_app(path, max_request=max_request)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise HowdahError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits for an acknowledgement
    print(f"Serving {printable(path)} at http://{host}:{listener.getsockname()[1]}/docs", file=sys.stderr)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
