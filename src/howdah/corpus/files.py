"""Finds the files that an input names, and opens them."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from howdah.corpus.batch import Tally
from howdah.corpus.compression import DAMAGE, SUFFIXES, decompressed
from howdah.errors import HowdahError
from howdah.output import PathLike

STANDARD_INPUT = "-"
SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "_success", "_logs", "_temporary", "_metadata"}


@dataclass(frozen=True)
class File:
    path: str
    name: str  # the path below the input folder
    size: int | None  # None for a pipe

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else self.path

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    def is_at(self, path: PathLike) -> bool:
        own = os.fstat(sys.stdin.fileno()) if self.path == STANDARD_INPUT else os.stat(self.path)
        return os.path.samestat(own, os.stat(path))

    def open_raw(self) -> IO[bytes]:
        if self.path == STANDARD_INPUT:
            return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
        return open(self.path, "rb", buffering=0)

    @contextmanager
    def open(self, tally: Tally) -> Iterator[IO[bytes]]:
        """The file's content, decompressed."""
        try:
            with self.open_raw() as raw:
                yield decompressed(io.BufferedReader(_Metered(raw, tally)))
        except DAMAGE as error:
            if getattr(error, "errno", None):
                raise HowdahError(f"Cannot read {self}: {getattr(error, 'strerror', error)}.") from error
            raise HowdahError(f"{self} is damaged or cut off: {error}. Get a whole copy of it.") from error


class _Metered(io.RawIOBase):
    """Counts the bytes that are read, for the progress bar."""

    def __init__(self, raw: Any, tally: Tally) -> None:
        self.raw, self.tally = raw, tally

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.raw.readinto(buffer)
        self.tally.bytes_read += size
        return size


def suffix_of(path: str) -> str:
    """The ending that names the format: `.csv` for `A.CSV.gz`."""
    name = PurePosixPath(path.lower())
    return name.with_suffix("").suffix if name.suffix in SUFFIXES else name.suffix


def is_hidden(name: str) -> bool:
    """What systems and tools leave beside documents, Howdah's own models included."""
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_FILES or name.endswith(".howdah")


def find(path: str) -> File | list[File]:
    """A file, or all the files below a folder."""
    if path == STANDARD_INPUT:
        return File(path, path, None)
    if os.path.isdir(path):
        return list(_walk(path, "", frozenset()))
    if not os.path.exists(path):
        raise HowdahError(f"There is no file or folder {path}. Check the path.")
    return File(path, path, os.path.getsize(path) if os.path.isfile(path) else None)


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up the tree
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if not is_hidden(entry.name)), key=lambda e: e.name)
        for entry in entries:
            if entry.is_dir():
                yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
            elif entry.is_file() or entry.is_symlink():
                yield File(entry.path, prefix + entry.name, entry.stat().st_size)
    except OSError as error:
        raise HowdahError(f"Cannot read {error.filename}: {error.strerror}.") from error
