"""Follows a model file as it is replaced."""

import os
import sys
import threading
from pathlib import Path

from howdah.errors import HowdahError
from howdah.model.file import load
from howdah.model.model import Model
from howdah.output import PathLike, printable


class WatchedModel:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.problem: str | None = None
        self._lock = threading.Lock()
        self._seen = self._stamp()
        self.model = self._read()

    @property
    def is_stale(self) -> bool:
        return not self._lock.locked() and self._stamp() != self._seen

    def refresh(self) -> None:
        """Takes up the new file if it is sound. Meanwhile, other threads go on with the old model."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._seen = self._stamp()
            self.model, self.problem = self._read(), None
        except (HowdahError, OSError) as error:
            self.problem = "The model file is missing or damaged, so the one before it is in use."
            print(printable(f"howdah: {error} The model before it stays in use."), file=sys.stderr)
        finally:
            self._lock.release()

    def _read(self) -> Model:
        return load(self.path)

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = os.stat(self.path)
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
