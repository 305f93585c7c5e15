"""What an output folder remembers of the run that writes it, so that another can take it up."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from howdah.corpus.io.files import File
from howdah.errors import HowdahError
from howdah.operations.filter.shard import Shard
from howdah.output import replacing

NAME = ".howdah-filter.json"
RECORDS = ".howdah-filter"  # a folder, with a file for each shard that was done since the journal was saved


def stamp_of(file: File) -> list[int | None]:
    return [file.size, None if file.system else os.stat(os.path.join(file.base, file.path)).st_mtime_ns]


@dataclass(frozen=True)
class Recorder:
    """Any process that sees the folder can note a shard."""

    folder: Path

    def name_of(self, shard: Shard) -> str:
        return os.path.relpath(shard.output, self.folder)

    def note(self, shard: Shard, read: int, kept: int) -> None:
        name = self.name_of(shard)
        with replacing(self.folder / RECORDS / xxhash.xxh3_64_hexdigest(os.fsencode(name))) as file:
            file.write(json.dumps({name: {"input": stamp_of(shard.file), "read": read, "kept": kept}}).encode())


class Journal:
    def __init__(self, folder: Path, run: dict[str, Any], resume: bool) -> None:
        """`run` has all that decides the output."""
        self.folder, self.recorder, run = folder, Recorder(folder), json.loads(json.dumps(run))
        self.content: dict[str, Any] = {"run": run, "cut": None, "shards": {}}
        if folder.exists() and not (folder.is_dir() and (not any(folder.iterdir()) or (folder / NAME).exists())):
            raise HowdahError(f"{folder} exists, and is not a folder that filter wrote. Choose another name.")
        if all(path.name.startswith(".howdah-") for path in folder.rglob("*") if path.is_file()):  # nothing was done
            return
        if not resume:
            raise HowdahError(f"{folder} holds an earlier run. Give --resume, remove it, or choose another name.")
        try:
            self.content = json.loads((folder / NAME).read_bytes())
            differing = [name for name in run if self.content["run"][name] != run[name]]
        except (ValueError, LookupError, TypeError):
            raise HowdahError(f"{folder / NAME} is damaged, so the run cannot be resumed. Remove {folder}.") from None
        if differing:
            raise HowdahError(f"Cannot resume: the run in {folder} had another {differing[0]}. Choose another folder.")

    def is_done(self, shard: Shard) -> bool:
        record = self.content["shards"].get(self.recorder.name_of(shard))
        return bool(record) and record["input"] == stamp_of(shard.file) and os.path.isfile(shard.output)

    def total(self, shards: list[Shard], what: str) -> int:
        return sum(self.content["shards"][self.recorder.name_of(shard)][what] for shard in shards)

    def save(self) -> None:
        """Takes in the records, and clears away what a killed run left."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for draft in list(self.folder.rglob(".howdah-*.tmp")):
            draft.unlink()
        for record in (self.folder / RECORDS).glob("*"):
            self.content["shards"] |= json.loads(record.read_bytes())
        with replacing(self.folder / NAME) as file:
            file.write(json.dumps(self.content, sort_keys=True).encode())
        shutil.rmtree(self.folder / RECORDS, ignore_errors=True)

    def prepare(self, shards: list[Shard]) -> None:
        """An output whose input has changed goes first, so that no new record can stand for it."""
        (self.folder / RECORDS).mkdir()
        for output in (Path(shard.output) for shard in shards):
            output.unlink(missing_ok=True)
            output.parent.mkdir(parents=True, exist_ok=True)
