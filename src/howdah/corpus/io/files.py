"""An input file, local or remote, and its decompressed content."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import IO, Any
from urllib.parse import unquote

from howdah.corpus.io.compression import DAMAGE, SUFFIXES, compression_named, decompressed
from howdah.errors import HowdahError
from howdah.limits import MAX_EXPANSION, MAX_EXPANSION_FROM_BYTES

STANDARD_INPUT = "-"
_SYSTEM_FILE = re.compile(
    r"(?is)\..*|~\$.*|.*\.howdah|thumbs\.db|desktop\.ini|__macosx"
    r"|_(success|logs|temporary|metadata|common_metadata|(committed|started)_\w+)"  # of Hadoop, Parquet and Databricks
)


@dataclass(frozen=True)
class File:
    path: str
    name: str  # the path below the input folder
    size: int | None  # None for a pipe
    system: Any = None  # an Arrow file system, for a remote file
    base: str = ""  # where a relative path starts, for a process that works in another folder
    is_known_by_path: bool = False  # among several folders, the name alone may not be unique
    label: str | None = None  # that of all its documents, as --from gives it
    is_mail: bool = False  # whether its place says so, as in a Maildir

    @property
    def id(self) -> str:
        return self.path if self.is_known_by_path else self.name

    @property
    def key(self) -> str:
        """The same however its path was written."""
        return self.path if self.system else os.path.realpath(os.path.join(self.base, self.path))

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else self.path

    @cached_property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def is_packed(self) -> bool:
        return compression_named(self.path) is not None

    @property
    def partitions(self) -> dict[str, str | None]:
        """The columns that Hive's layout keeps in the names of the folders just above it, such as `label=spam/`."""
        found: dict[str, str | None] = {}
        for folder in reversed(PurePath(os.path.normpath(self.path)).parts[:-1]):
            key, is_pair, value = folder.partition("=")
            if not (key and is_pair):
                break
            found[unquote(key)] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        return dict(reversed(found.items()))

    @property
    def local(self) -> str | int | None:
        """Its path, or the number of standard input. None if it is on another machine."""
        if self.system is not None and self.system.type_name != "local":
            return None
        return sys.stdin.fileno() if self.path == STANDARD_INPUT else self.path

    def open_raw(self) -> IO[bytes]:
        if self.system is not None:
            remote: IO[bytes] = self.system.open_input_file(self.path)
            return remote
        if self.path == STANDARD_INPUT:
            return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
        return open(os.path.join(self.base, self.path), "rb", buffering=0)

    @contextmanager
    def open(self, threads: int = 1) -> Iterator["Content"]:
        with self.being_read(), self.open_raw() as raw:
            yield Content(self, raw, threads)

    @contextmanager
    def being_read(self) -> Iterator[None]:
        """Puts the blame for an error of the system, or of unpacking, on this file."""
        try:
            yield
        except BrokenPipeError:  # of an output
            raise
        except DAMAGE as error:
            if getattr(error, "errno", None):
                raise HowdahError(f"Cannot read {self}: {getattr(error, 'strerror', error)}.") from error
            raise HowdahError(f"{self} is damaged or cut off: {error}. Get a whole copy of it.") from error


class Content:
    """A file's bytes, decompressed."""

    def __init__(self, file: File, raw: Any, threads: int = 1) -> None:
        self.file = file
        self.size = 0
        self._raw = _Metered(raw)
        # Each read of a remote file is a request, so those are large.
        self._stream = decompressed(io.BufferedReader(self._raw, 8192 if file.system is None else 8 << 20), threads)

    @property
    def packed_size(self) -> int:
        return self.file.size or self._raw.size

    @property
    def bytes_read(self) -> int:
        return self._raw.size

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self.size += len(data)
        check_expansion(self.file, self.size, self._raw.size)
        return data


class _Metered(io.RawIOBase):
    """Counts the bytes that are read, for the progress bar."""

    def __init__(self, raw: Any) -> None:
        self.raw, self.size = raw, 0
        self._has_ended = False  # a terminal that is asked again waits for another Ctrl-D

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = 0 if self._has_ended else self.raw.readinto(buffer)
        self._has_ended = not size
        self.size += size
        return size


def check_expansion(file: File, size: int, packed_size: int) -> None:
    if size > max(MAX_EXPANSION_FROM_BYTES, MAX_EXPANSION * packed_size):
        raise HowdahError(
            f"{file} unpacks to more than {MAX_EXPANSION} times its size, which real text does not. "
            "If it is sound, unpack it first."
        )


def suffix_of(path: str) -> str:
    """The ending that names the format: `.csv` for `A.CSV.gz`."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if suffix in SUFFIXES else suffix


def is_hidden(name: str) -> bool:
    """What systems and tools leave beside documents, Howdah's own models included."""
    return bool(_SYSTEM_FILE.fullmatch(name))
