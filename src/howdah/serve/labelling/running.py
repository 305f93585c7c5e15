"""Starts the page's server, reads the input meanwhile, and runs until it is stopped."""

import secrets
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import uvicorn
from starlette.types import ASGIApp

from howdah.corpus.read import Files, read
from howdah.errors import HowdahError
from howdah.machine import has_a_screen
from howdah.operations.label.saving import opened_sheet
from howdah.operations.label.session import Session
from howdah.output import PathLike
from howdah.parallel import thread_count
from howdah.serve.labelling.guard import Guard
from howdah.serve.labelling.routes import app_of
from howdah.serve.listening import listen
from howdah.settings import Settings, TokenizerName

HOST = "127.0.0.1"
GRACE_SECONDS = 2


def label(
    texts: Files | PathLike,
    path: PathLike,
    *,
    labels: Sequence[str] = (),
    multi_label: bool = False,
    fields: Sequence[str] = (),
    tokenizer: TokenizerName = "unicode",
    port: int = 0,
    browser: bool = True,
    threads: int | None = None,
) -> None:
    """Serves a page for labelling, until it is interrupted.

    Args:
        texts: A path, or what `howdah.read` gave.
        path: The CSV file in which each answer is saved. If it is there already, the work goes on.
        labels: Some to start with.
        multi_label, fields, tokenizer: As for `howdah.train`.
        port: By default, any that is free.
        browser: Whether to open the page, where there is a browser.
    """
    corpus = texts if isinstance(texts, Files) else read(texts)
    settings = Settings(tokenizer=tokenizer, multi_label=multi_label, fields=fields)
    with serving(corpus, path, labels, settings, port, browser, thread_count(threads)):
        until_interrupted()


def until_interrupted() -> NoReturn:
    while True:
        time.sleep(0.2)  # a signal that reaches another thread would not end a longer wait


@contextmanager
def serving(
    corpus: Files, path: PathLike, labels: Sequence[str], settings: Settings, port: int, browser: bool, threads: int
) -> Iterator[tuple[Session, str]]:
    """Gives the session and the page's address, once the input has been read."""
    if not corpus.rereadable:
        raise HowdahError("The page needs an input that it can read again. Save it as a file, and name that.")
    corpus.check_output(path)
    token = secrets.token_urlsafe(16)
    with opened_sheet(path, settings) as sheet, listen(HOST, port, "--port") as listener:
        session = Session(corpus, sheet, labels, settings, threads)
        # A fault in the columns shows in the first batch, and should not wait behind a page.
        next(corpus.batches(session.request), None)
        address = f"http://{HOST}:{listener.getsockname()[1]}/{token}/"
        with _in_the_background(Guard(app_of(session, token), token), listener):
            print(f"Label at {address}", file=sys.stderr, flush=True)
            if browser and has_a_screen():
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            session.read()
            with session.learning():
                yield session, address


@contextmanager
def _in_the_background(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=GRACE_SECONDS)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
