"""Follows a model file as it is replaced."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from howdah.encoder.finding import encoder_of
from howdah.errors import HowdahError
from howdah.machine import trying_lock
from howdah.model.file import load
from howdah.model.model import Model, state_of
from howdah.operations.store import save_to_map
from howdah.output import PathLike, printable
from howdah.serve.log import LOG

UNUSABLE = (HowdahError, OSError)


class WatchedModel:
    def __init__(self, path: PathLike, shared: Path | None = None) -> None:
        """Processes that are given one `shared` folder map one copy of the model there."""
        self.path = Path(path)
        self.shared = shared
        self.problem: str | None = None
        self._lock = threading.Lock()
        self._seen = self._stamp()
        try:
            self.model = self._read()
        except UNUSABLE as error:
            if shared is None or not (last := self._last_shared_copy(shared)):
                raise
            self.model = _ready(last)  # a worker that takes the place of a dead one
            self._note(error)

    @property
    def is_stale(self) -> bool:
        return not self._lock.locked() and self._stamp() != self._seen

    def refresh(self) -> None:
        """Takes up the new file if it is sound. Meanwhile, other threads go on with the old model."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._seen = self._stamp()
            self.model = self._read()
            self.problem = None
        except UNUSABLE as error:
            self._note(error)
        finally:
            self._lock.release()

    def _note(self, error: Exception) -> None:
        self.problem = "The model file is missing or damaged, so the one before it is in use."
        LOG.warning("%s The model before it stays in use.", printable(error))

    def _read(self) -> Model:
        return _ready(load(self.path) if self.shared is None else self._shared_copy(self.shared))

    def _last_shared_copy(self, folder: Path) -> Model | None:
        with _locked(folder):
            copies = list(folder.glob("*.howdah"))
            return load(max(copies, key=os.path.getmtime), mapped=True) if copies else None

    def _shared_copy(self, folder: Path) -> Model:
        copy = folder / f"{'-'.join(map(str, self._seen))}.howdah"
        with _locked(folder):
            if not copy.exists():
                older = list(folder.glob("*.howdah"))
                save_to_map(state_of(_ready(load(self.path))), copy)
                for path in older:  # whoever has mapped one can go on with it
                    with suppress(PermissionError):  # on Windows it then stays, until the next change
                        path.unlink()
            return load(copy, mapped=True)

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = os.stat(self.path)
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _ready(model: Model) -> Model:
    if encoder := state_of(model).encoder:
        encoder_of(encoder)  # now, and not during a request
    return model


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    while True:
        with trying_lock(folder / "lock") as is_ours:
            if is_ours:
                yield
                return
        time.sleep(0.02)
