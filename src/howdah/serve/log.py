"""The server's log, which never makes a request wait."""

import logging
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

LOG = logging.getLogger("howdah.serve")
MOST_WAITING_LINES = 10_000
PAUSE_SECONDS = 0.1  # between writes. To wake the thread for each line would slow every request.
LAST_LINES_SECONDS = 1  # how long the server waits at its end for them to be written
STANDARD_ERROR = 2


class DroppingHandler(logging.Handler):
    """Writes on a thread of its own. Where nobody reads, the oldest lines are dropped."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        self._lines = deque[str](maxlen=MOST_WAITING_LINES)
        self._is_ending = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(f"{self.format(record)}\n")

    def finish(self) -> None:
        self._is_ending.set()
        self._writer.join(LAST_LINES_SECONDS)

    def _keep_writing(self) -> None:
        while not self._is_ending.wait(PAUSE_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        text = "".join(self._lines.popleft() for _ in range(len(self._lines)))
        # Not through sys.stderr, whose lock a blocked write would hold when Python flushes it at exit.
        with suppress(OSError), open(STANDARD_ERROR, "wb", closefd=False) as stream:  # its reader may have gone
            stream.write(text.encode(errors="backslashreplace"))


@contextmanager
def logging_to_standard_error() -> Iterator[None]:
    """For Uvicorn's warnings too. A program that has set up its own logging keeps that."""
    if LOG.hasHandlers():
        yield
        return
    logging.root.addHandler(handler := DroppingHandler())
    LOG.setLevel(logging.INFO)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.finish()
