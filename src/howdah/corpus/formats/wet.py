"""Common Crawl's WET files: WARC records that each hold the plain text of a page."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from howdah import arrow
from howdah.corpus.io.source import Source
from howdah.corpus.layout.choosing import choose_layout
from howdah.documents.batch import BATCH_BYTES
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, skipped
from howdah.errors import quoted
from howdah.extras import require
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import in_groups

SIGNATURE = rb"WARC/\d\.\d+\r?\n"
RECORD_END = b"\r\n\r\n"
# The columns beside the text, and the headers that they come from.
HEADERS = {
    "id": "WARC-Record-ID",
    "url": "WARC-Target-URI",
    "date": "WARC-Date",
    "language": "WARC-Identified-Content-Language",
}


class _Record(NamedTuple):
    kind: str | None
    cells: list[str | None]
    content: bytes
    original: bytes = b""


def read(source: Source) -> Stream:
    layout = choose_layout(["text", *HEADERS], source)
    yield replace(layout.tally, choices=frozenset())  # the names are Howdah's own, so there was no choice to tell of
    for group in in_groups(_pages(source), _size, BATCH_BYTES):
        if pages := [item for item in group if isinstance(item, _Record)]:
            texts = arrow.array([page.content for page in pages], pa.large_binary()).view(pa.large_string())
            cells = (text_array(list(column)) for column in zip(*(page.cells for page in pages), strict=True))
            originals = arrow.array([page.original for page in pages], pa.large_binary())
            yield from layout.batches(dict(enumerate([texts, *cells])), source, originals=originals)
        yield from (item for item in group if isinstance(item, Tally))


def _size(item: _Record | Tally) -> int:
    # A tally ends its group, so that the rows after it keep their numbers.
    return len(item.original) if isinstance(item, _Record) else BATCH_BYTES


def _pages(source: Source) -> Iterator[_Record | Tally]:
    for number, record in enumerate(_records(source), 1):
        if record.kind == "warcinfo" and number == 1:
            source.form = replace(source.form, preamble=record.original)
        elif record.kind == "warcinfo":  # of files that were joined
            yield skipped("further warcinfo record")
        elif record.kind != "conversion":
            raise source.error(
                f"record {number:,} is of the type {quoted(record.kind)}, so this is a WARC file of pages as they "
                "were fetched. Howdah reads their plain text, which Common Crawl has in its WET files."
            )
        elif _is_utf8(record.content):
            yield record
        else:
            yield source.broken(f"the text of record {number:,} is not UTF-8.")


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _records(source: Source) -> Iterator[_Record]:
    """Each waits for the next, since the parser only says where a record starts."""
    tape = _Tape(source)
    last = None
    parser = require("fastwarc.warc", "wet").ArchiveIterator(tape, parse_http=False, stream_detect=False)
    for found in chain(parser, [None]):
        if last is not None:
            original = tape.cut(None if found is None else found.stream_pos)
            if not original.endswith(RECORD_END):
                raise EOFError("a record has no end")
            yield last._replace(original=original)
        if found is not None:
            if found.content_length > MAX_DOCUMENT_BYTES:
                raise source.error(f"a record is past the limit of {MAX_DOCUMENT_BYTES:,} bytes a document.")
            headers = found.headers
            content = found.reader.read()
            if len(content) < found.content_length or "Content-Length" not in headers:
                raise EOFError("a record is shorter than it says, or does not say how long it is")
            last = _Record(headers.get("WARC-Type"), list(map(headers.get, HEADERS.values())), content)


class _Tape:
    """A stream that keeps what was read from it, until that is cut off."""

    def __init__(self, source: Source) -> None:
        self._chunks = source.chunks()
        self._kept = bytearray()
        self._start = 0  # of what is kept
        self._position = 0

    def read(self, size: int) -> bytes:
        at = self._position - self._start
        if at == len(self._kept):
            self._kept += next(self._chunks, b"")
        data = bytes(self._kept[at : at + size])
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def cut(self, end: int | None) -> bytes:
        size = len(self._kept) if end is None else end - self._start
        data = bytes(self._kept[:size])
        del self._kept[:size]
        self._start += size
        return data
