"""What the writers of all formats have in common."""

import io
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import pyarrow as pa

from howdah.corpus.io.compression import COMPRESSORS, packed
from howdah.documents.tally import Tally


class Encoded(NamedTuple):
    table: pa.Table
    content: Any = None  # its bytes, in a format that is text
    tally: Tally = Tally()


class Writer(ExitStack, ABC):
    """Call `write` with each table in order, and then `finish`. The file stays open."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__()
        self.file = file
        self.rows = 0
        self.tally = Tally()

    def encode(self, table: pa.Table) -> Encoded:
        """The part of `write` that any thread can do ahead."""
        return Encoded(table)

    def write(self, item: pa.Table | Encoded) -> None:
        encoded = item if isinstance(item, Encoded) else self.encode(item)
        self._append(encoded)
        self.rows += len(encoded.table)
        self.tally += encoded.tally

    @abstractmethod
    def _append(self, encoded: Encoded) -> None: ...

    def finish(self) -> None:
        """After this, a full disk has shown."""
        self.close()
        self.file.flush()


class BinaryWriter(Writer):
    """A library writes the format to `stream`."""

    def __init__(self, file: IO[bytes], compression: str | None) -> None:
        super().__init__(file)
        self.stream: Any = WriteOnly(self.enter_context(COMPRESSORS[compression](file))) if compression else file


class WriteOnly(io.RawIOBase):
    """A file that a library can neither close nor go back in."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write  # type: ignore[method-assign]

    def writable(self) -> bool:
        return True


class TextWriter(Writer):
    """Each table is compressed as a stream of its own, so that any thread can do it."""

    def __init__(self, file: IO[bytes], compression: str | None) -> None:
        super().__init__(file)
        self.compression = compression
        self._is_empty = True

    def _packed(self, content: Any) -> Any:
        return packed(content, self.compression) if self.compression and len(content) else content

    def _append(self, encoded: Encoded) -> None:
        self._put(encoded.content)

    def _put(self, content: Any) -> None:
        self.file.write(content)
        self._is_empty &= not len(content)

    def finish(self) -> None:
        if self.compression and self._is_empty:  # an empty file would be no sound compressed one
            self._put(packed(b"", self.compression))
        super().finish()
