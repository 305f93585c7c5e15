"""One process, or several that listen on one socket and map one copy of the model."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import uvicorn

from howdah.errors import HowdahError
from howdah.output import PathLike, printable
from howdah.serve.app import app_of
from howdah.serve.monitoring import LOG, SHARED_METRICS
from howdah.serve.watching import WatchedModel
from howdah.sizes import parse_size

MOST_WORKERS = 256
SHORTEST_LIFE = 5  # seconds; a worker that ends sooner would do so again


def serve(
    path: PathLike, *, host: str = "127.0.0.1", port: int = 8000, max_request: int | str = "10MB", workers: int = 1
) -> None:
    """Answers until it is stopped."""
    limit = parse_size(max_request, "--max-request")
    if not 1 <= workers <= MOST_WORKERS:
        raise HowdahError(f"--workers must be from 1 to {MOST_WORKERS}, not {workers}.")
    if workers == 1:
        watched = WatchedModel(path)
        _answer(watched, _listen(path, host, port), limit)
        return
    with tempfile.TemporaryDirectory() as folder:
        WatchedModel(path, Path(folder))  # so that a bad model stops it here
        os.environ[SHARED_METRICS] = folder  # the library reads it when a worker imports it
        try:
            _supervise(workers, (path, Path(folder), _listen(path, host, port), limit))
        finally:
            del os.environ[SHARED_METRICS]


def _listen(path: PathLike, host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise HowdahError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits for an acknowledgement
    print(f"Serving {printable(path)} at http://{host}:{listener.getsockname()[1]}/docs", file=sys.stderr)
    return listener


def _answer(watched: WatchedModel, listener: socket.socket, limit: int) -> None:
    if not LOG.hasHandlers():
        LOG.addHandler(handler := logging.StreamHandler())
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        LOG.setLevel(logging.INFO)
    uvicorn.Server(uvicorn.Config(app_of(watched, limit), log_level="warning")).run([listener])


def _work(path: PathLike, folder: Path, listener: socket.socket, limit: int) -> None:
    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    _answer(WatchedModel(path, folder), listener, limit)


def _supervise(workers: int, arguments: tuple[Any, ...]) -> None:
    running: dict[int, tuple[Any, float]] = {}  # each process and its start, by its sentinel
    try:
        while True:
            while len(running) < workers:
                (process := multiprocessing.get_context("spawn").Process(target=_work, args=arguments)).start()
                running[process.sentinel] = process, time.monotonic()
            for ended in set(running) & set(wait(list(running))):
                process, start = running.pop(ended)
                process.join()
                if time.monotonic() - start < SHORTEST_LIFE and process.exitcode > 0:
                    raise HowdahError("A worker could not start. Its error is above.")
    finally:
        for process, _ in running.values():
            process.terminate()
        for process, _ in running.values():
            process.join()
