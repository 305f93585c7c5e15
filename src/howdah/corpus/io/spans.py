"""Reads a range of a file's bytes so that neighbouring ranges give each record exactly once."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from howdah.corpus.io.files import Content, File
from howdah.documents.batch import BATCH_BYTES

_BZIP2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
LONGEST_STREAM = 16 << 20


@dataclass(frozen=True)
class Span:
    """Bytes, or the row groups of a Parquet file."""

    start: int
    end: int


def next_stream(raw: IO[bytes], offset: int) -> int | None:
    """Where the first bzip2 stream at or soon after `offset` starts."""
    for start in range(offset, offset + LONGEST_STREAM, BATCH_BYTES):
        raw.seek(start)
        if found := _BZIP2_STREAM.search(raw.read(BATCH_BYTES + 9)):
            return start + found.start()
    return None


def records(file: File, span: Span, mark: bytes, head: bytes = b"", tail: bytes = b"") -> Iterator[bytes]:
    """From the first `mark` in the span to the first after it, between `head` and `tail` where that cuts the file."""

    def content() -> Iterator[bytes]:
        yield from _chunks(file, span)
        yield from until(_chunks(file, Span(span.end, file.size or 0)), mark, tail)

    return _from_mark(content(), mark, head) if span.start else content()


def until(chunks: Iterable[bytes], mark: bytes, in_its_place: bytes = b"") -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        before, found, _ = (held + chunk).partition(mark)
        if found:
            yield before + in_its_place
            return
        cut = max(len(before) - len(mark), 0)
        yield before[:cut]
        held = before[cut:]
    yield held


def _from_mark(chunks: Iterator[bytes], mark: bytes, in_its_place: bytes) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        _, found, after = (held + chunk).partition(mark)
        if found:
            yield in_its_place + after
            yield from chunks
        held = (held + chunk)[-len(mark) :]


def _chunks(file: File, span: Span) -> Iterator[bytes]:
    with file.open_raw() as raw:
        raw.seek(span.start)
        content = Content(file, _Limited(raw, span.end - span.start))
        yield from iter(lambda: content.read(BATCH_BYTES), b"")


class _Limited(io.RawIOBase):
    def __init__(self, raw: Any, size: int) -> None:
        self.raw, self.left = raw, size

    def readinto(self, buffer: Any) -> int:
        size: int = self.raw.readinto(memoryview(buffer)[: self.left])
        self.left -= size
        return size
