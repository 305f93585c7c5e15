"""Follows a model file as it is replaced."""

import fcntl
import os
import sys
import threading
from pathlib import Path

from howdah.encoder.running import encoder_of
from howdah.errors import HowdahError
from howdah.model.file import load
from howdah.model.model import Model, state_of
from howdah.operations.store import save_to_map
from howdah.output import PathLike, printable


class WatchedModel:
    def __init__(self, path: PathLike, shared: Path | None = None) -> None:
        """Processes that are given one `shared` folder map one copy of the model there."""
        self.path, self.shared = Path(path), shared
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
        model = load(self.path) if self.shared is None else self._shared_copy(self.shared)
        if encoder := state_of(model).encoder:
            encoder_of(encoder)  # now, and not during a request
        return model

    def _shared_copy(self, folder: Path) -> Model:
        copy = folder / f"{'-'.join(map(str, self._seen))}.howdah"
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not copy.exists():
                older = list(folder.glob("*.howdah"))
                save_to_map(state_of(load(self.path)), copy)
                for path in older:  # whoever has mapped one can go on with it
                    path.unlink()
            return load(copy, mapped=True)

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = os.stat(self.path)
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
