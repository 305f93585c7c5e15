"""One process, or several that listen on one socket and map one copy of the model."""

import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import uvicorn

from howdah.errors import HowdahError
from howdah.output import PathLike, printable
from howdah.serve.app import app_of
from howdah.serve.listening import listen
from howdah.serve.log import logging_to_standard_error
from howdah.serve.monitoring import SHARED_METRICS
from howdah.serve.watching import WatchedModel
from howdah.sizes import parse_size

MOST_WORKERS = 256
START_SECONDS = 5  # a worker that fails this soon after the server's start would do so again
RETRY_SECONDS = 1
GRACE_SECONDS = 5  # for the requests that are under way when the server is told to stop
STOP_SECONDS = 8  # and then a worker is killed


def serve(
    path: PathLike, *, host: str = "127.0.0.1", port: int = 8000, max_request: int | str = "10MB", workers: int = 1
) -> None:
    """Answers until it is stopped."""
    limit = parse_size(max_request, "--max-request")
    if not 1 <= workers <= MOST_WORKERS:
        raise HowdahError(f"--workers must be from 1 to {MOST_WORKERS}, not {workers}.")
    if workers == 1:
        watched = WatchedModel(path)
        with logging_to_standard_error():
            _answer(watched, _listen(path, host, port), limit)
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        WatchedModel(path, Path(folder))  # so that a bad model stops it here
        os.environ[SHARED_METRICS] = folder  # the library reads it when a worker imports it
        try:
            _supervise(workers, (path, Path(folder), _listen(path, host, port), limit, workers))
        finally:
            del os.environ[SHARED_METRICS]


def _listen(path: PathLike, host: str, port: int) -> socket.socket:
    listener = listen(host, port, "--port or --host")
    print(f"Serving {printable(path)} at http://{host}:{listener.getsockname()[1]}/docs", file=sys.stderr)
    return listener


def _answer(watched: WatchedModel, listener: socket.socket, limit: int, workers: int = 1) -> None:
    config = uvicorn.Config(
        app_of(watched, limit),
        log_config=None,
        log_level="warning",
        timeout_graceful_shutdown=GRACE_SECONDS,
        workers=workers,  # on Windows, it then chooses an event loop that can share a socket
    )
    uvicorn.Server(config).run([listener])


def _work(path: PathLike, folder: Path, listener: socket.socket, limit: int, workers: int) -> None:
    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    with logging_to_standard_error():
        _answer(WatchedModel(path, folder), listener, limit, workers)


def _supervise(workers: int, arguments: tuple[Any, ...]) -> None:
    def started() -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=_work, args=arguments)
        process.start()
        return process

    running: list[BaseProcess] = []
    first_start = time.monotonic()
    try:
        while True:
            while len(running) < workers:
                running.append(started())
            sentinels = wait([process.sentinel for process in running])
            for process in [process for process in running if process.sentinel in sentinels]:
                process.join()
                running.remove(process)
                if (process.exitcode or 0) > 0:  # an error of its own, and not a signal
                    if time.monotonic() - first_start < START_SECONDS:
                        raise HowdahError("A worker could not start. Its error is above.")
                    time.sleep(RETRY_SECONDS)
    finally:
        _stop(running)


def _stop(running: list[BaseProcess]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for process in running:
        process.terminate()
    for process in running:
        process.join(max(deadline - time.monotonic(), 0))
        process.kill()
        process.join()
