"""What an output folder remembers of the run that writes it, so that another can take it up."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from howdah.corpus.io.files import File
from howdah.errors import HowdahError
from howdah.operations.filter.shard import Shard
from howdah.output import OPEN_TO_WRITERS, move_over, replacing, sole_owner

NAME = ".howdah-filter.json"
LOCK = ".howdah-lock"
WAITING = ".howdah-filter"  # a folder, for what was done since the journal was saved


def stamp_of(file: File) -> list[int | None]:
    if file.system:
        return [file.size, None]
    status = os.stat(os.path.join(file.base, file.path))
    return [status.st_size, status.st_mtime_ns]


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Makes the folder, and locks it."""
    if folder.exists() and not folder.is_dir():
        raise HowdahError(f"{folder} exists, and is not a folder. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    with sole_owner(folder / LOCK, f"Another filter is writing to {folder}. Wait for it, or choose another name."):
        yield


@dataclass(frozen=True)
class Recorder:
    """A shard's outputs, and then its record, wait in a hidden folder. Any process that sees it can put them there."""

    folders: tuple[Path, ...]

    def name_of(self, shard: Shard) -> str:
        return Path(shard.output).relative_to(self.folders[0]).as_posix()

    def record_of(self, name: str) -> Path:
        return self.folders[0] / WAITING / f"{_short(name)}.record"

    def outputs_of(self, name: str) -> list[str]:
        """They keep the ending that sets the compression."""
        return [str(folder / WAITING / f"{_short(name)}-{name[-8:].replace('/', '-')}") for folder in self.folders]

    def note(self, name: str, stamp: list[int | None], read: int, kept: int) -> None:
        """`stamp` is from before the input was read, so that a change while it was read shows too."""
        with replacing(self.record_of(name)) as file:
            file.write(json.dumps({name: {"input": stamp, "read": read, "kept": kept}}).encode())


def _short(name: str) -> str:
    return xxhash.xxh3_64_hexdigest(os.fsencode(name))


class Journal:
    def __init__(self, folder: Path, rejects: Path | None, run: dict[str, Any], resume: bool) -> None:
        """`run` has all that decides the output. The folders exist."""
        self.folder = folder
        self._folders = (folder,) if rejects is None else (folder, rejects)
        self.recorder = Recorder(self._folders)
        run = json.loads(json.dumps(run | {"--rejects": rejects and _way_to(rejects, folder)}))
        self.content: dict[str, Any] = {"run": run, "cut": None, "shards": {}}
        if any(not path.match(".howdah-*") for path in folder.iterdir()) and not (folder / NAME).exists():
            raise HowdahError(f"{folder} exists, and is not a folder that filter wrote. Choose another name.")
        if rejects and _has_outputs(rejects) and not (folder / NAME).exists():
            raise HowdahError(f"{rejects} is not empty. Remove it, or choose another name.")
        if rejects and _has_outputs(rejects) and not resume:
            raise HowdahError(
                f"{rejects} is not empty, and {folder} holds a run. Give --resume, remove both, or choose other names."
            )
        if not any(map(_has_outputs, self._folders)):  # nothing was done
            return
        if not resume:
            raise HowdahError(f"{folder} holds an earlier run. Give --resume, remove it, or choose another name.")
        try:
            self.content = json.loads((folder / NAME).read_bytes())
            differing = [name for name in run if self.content["run"].get(name) != run[name]]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HowdahError(f"{folder / NAME} is damaged, so the run cannot be resumed. Remove {folder}.") from None
        if differing:
            raise HowdahError(f"Cannot resume: the run in {folder} had another {differing[0]}. Choose another folder.")

    def check_no_input_is_gone(self, shards: list[Shard]) -> None:
        """Its output would pass for a part of this run's."""
        for name in sorted(self.content["shards"].keys() - set(map(self.recorder.name_of, shards))):
            for path in (folder / name for folder in self._folders):
                if path.exists():
                    raise HowdahError(f"{path} came from a file that is no longer an input. Move it away, and resume.")

    def is_done(self, shard: Shard) -> bool:
        record = self.content["shards"].get(self.recorder.name_of(shard))
        return bool(record) and record["input"] == stamp_of(shard.file) and all(map(os.path.isfile, shard.outputs))

    def total(self, shards: list[Shard], what: str) -> int:
        return sum(self.content["shards"][self.recorder.name_of(shard)][what] for shard in shards)

    def take(self, record: Path) -> None:
        """Moves a shard's outputs to their places. That can be repeated after a kill."""
        ((name, entry),) = json.loads(record.read_bytes()).items()
        if record != self.recorder.record_of(name) or Path(name).anchor or ".." in Path(name).parts:
            raise HowdahError(f"{record} is damaged, so the run cannot go on. Remove {self.folder}.")
        self.content["shards"][name] = entry
        for waiting, folder in zip(self.recorder.outputs_of(name), self._folders, strict=True):
            if os.path.exists(waiting):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                move_over(waiting, folder / name)

    def save(self) -> None:
        """Takes in all that was done, and clears away the rest."""
        for record in (self.folder / WAITING).glob("*.record"):
            self.take(record)
        with replacing(self.folder / NAME) as file:
            file.write(json.dumps(self.content, sort_keys=True).encode())
        for folder in self._folders:
            shutil.rmtree(folder / WAITING, ignore_errors=True)
        for draft in self.folder.glob(".howdah-*.tmp"):
            draft.unlink()

    def prepare(self, shards: list[Shard], for_other_accounts: bool) -> None:
        """An output whose input has changed goes first, so that it cannot pass for a new one."""
        for output in (Path(path) for shard in shards for path in shard.outputs):
            output.unlink(missing_ok=True)
        for folder in self._folders:
            (folder / WAITING).mkdir()
            if for_other_accounts:
                (folder / WAITING).chmod(OPEN_TO_WRITERS)


def _way_to(rejects: Path, folder: Path) -> str:
    """Both may be moved together, unless they are on two drives."""
    return Path(os.path.relpath(rejects, folder) if rejects.drive == folder.drive else rejects).as_posix()


def _has_outputs(folder: Path) -> bool:
    return any(path.is_file() and not path.name.startswith(".howdah-") for path in folder.rglob("*"))
