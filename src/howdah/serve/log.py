"""The server's log, which never makes a request wait."""

import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

LOG = logging.getLogger("howdah.serve")
MOST_WAITING_LINES = 10_000
LAST_LINES_SECONDS = 1  # how long the server waits at its end for them to be written
STANDARD_ERROR = 2


class DroppingHandler(logging.Handler):
    """Writes on a thread of its own. Where nobody reads, the queue fills, and further lines are dropped."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        self._lines = queue.Queue[str | None](MOST_WAITING_LINES)
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        self._offer(self.format(record))

    def finish(self) -> None:
        self._offer(None)
        self._writer.join(LAST_LINES_SECONDS)

    def _offer(self, line: str | None) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def _write(self) -> None:
        # Not through sys.stderr, whose lock a blocked write would hold when Python flushes it at exit.
        while (line := self._lines.get()) is not None:
            with suppress(OSError):  # its reader has gone
                os.write(STANDARD_ERROR, f"{line}\n".encode(errors="backslashreplace"))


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
