"""An open input file, as the format readers see it."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import Array
from howdah.corpus.io import spans
from howdah.corpus.io.compression import compression_of
from howdah.corpus.io.files import Content, File
from howdah.corpus.io.spans import Span
from howdah.corpus.options import ReadOptions
from howdah.documents.batch import BATCH_BYTES
from howdah.documents.corpus import Request
from howdah.documents.tally import BROKEN, Tally, skipped
from howdah.errors import HowdahError
from howdah.kernels.lines import line_starts
from howdah.limits import MAX_DOCUMENT_BYTES

HEAD_BYTES = 1 << 16
UNDECODABLE = "\ufdd0\uffff"  # two code points that Unicode keeps for a program's own use
codecs.register_error("howdah.mark", lambda error: (UNDECODABLE, error.end))


@dataclass(frozen=True)
class Lines:
    """Whole lines, in UTF-8."""

    data: bytes
    first_line: int
    original: bytes | None = None  # where lines end in a bare CR, which `data` has as LF
    line_starts: Array = field(init=False)  # and then where the last line ends

    def __post_init__(self) -> None:
        object.__setattr__(self, "line_starts", line_starts(self.data))

    def line_at(self, offset: int) -> int:
        """The number, in the file, of the line that holds a byte of `data`."""
        return self.first_line + self.data.count(b"\n", 0, offset)

    def lines(self) -> pa.Array:
        return pc.ascii_rtrim(self.whole_lines(), "\r\n")

    def whole_lines(self) -> pa.Array:
        """With their line ends."""
        buffers = [None, pa.py_buffer(self.line_starts), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), self.count, buffers)

    @property
    def count(self) -> int:
        return len(self.line_starts) - 1


@dataclass(frozen=True)
class Form:
    """What it takes to write a file's rows back. The originals of a table are a table, and any others are bytes."""

    above: Sequence[Sequence[Any]] = ()  # the rows above the data, of which the last is the header
    names: Sequence[str] = ()  # of the columns
    text_columns: tuple[int, ...] = ()
    label_columns: tuple[int, ...] = ()
    separator: str | None = None
    sheet: str | None = None
    header_row: int = 0  # its number in that sheet
    codec: str | None = None  # Parquet's
    schema: Any = None  # the same
    preamble: bytes = b""  # the record that describes a WET file


@dataclass
class Source:
    file: File
    stream: Content
    options: ReadOptions
    request: Request
    span: Span | None = None  # the part to read. The format and the columns are still told from the start.
    folder_may_be_label: bool = False  # it is in one of several folders
    form: Form = Form()  # the reader sets it before its first batch
    is_of_suggestions: bool = False  # likewise: whether it is a sheet that `suggest` wrote
    first_undecodable: tuple[str, int] | None = None  # the message and the line, where --skip-bad went on

    def error(self, message: str, line: int | None = None) -> HowdahError:
        return HowdahError(f"{self.file}{f', line {line:,}' if line else ''}: {message}")

    def broken(self, message: str, line: int | None = None, count: int = 1) -> Tally:
        """Stops at some rows that cannot be read, or counts them under --skip-bad. `message` is about the first."""
        line = None if self.span and self.span.start else line  # a span does not know its line numbers
        if not self.options.skip_bad:
            raise self.error(message + " --skip-bad passes over such rows." * (not self.request.every_row), line)
        return replace(skipped(BROKEN, count), first_broken=str(self.error(message, line)))

    @cached_property
    def first_bytes(self) -> bytes:
        return self.stream.read(HEAD_BYTES)

    @property
    def has_more_than_a_head(self) -> bool:
        return len(self.first_bytes) == HEAD_BYTES

    def chunks(self) -> Iterator[bytes]:
        return chain([self.first_bytes], iter(lambda: self.stream.read(BATCH_BYTES), b""))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content for a format that is read from its end. A pipe or a compressed file is copied first."""
        if self.file.size is not None:
            with self.file.open_raw() as raw:
                if not compression_of(raw.read(10)):
                    raw.seek(0)
                    yield raw
                    return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.chunks())
            copy.seek(0)
            yield copy

    def whole(self) -> bytes:
        """The content as one document."""
        data = self.first_bytes
        if self.has_more_than_a_head:  # asking for the limit at once would allocate it
            data += self.stream.read(MAX_DOCUMENT_BYTES)
        if len(data) > MAX_DOCUMENT_BYTES:
            raise HowdahError(f"{self.file} is past the limit of {MAX_DOCUMENT_BYTES:,} bytes a document. Cut it up.")
        return data

    def text(self) -> str:
        return self._as_text(self.whole())

    def document(self, content: bytes) -> str | Tally:
        """Its text; or under --skip-bad, if it is none, a broken row."""
        try:
            return self._as_text(content)
        except HowdahError:
            if not self.options.skip_bad:
                raise
            return self.broken(not_text(self.options.encoding))

    def _as_text(self, content: bytes) -> str:
        try:
            return codecs.decode(content, self.options.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise wrong_encoding(str(self.file), self.options.encoding, error) from None

    @cached_property
    def _blocks(self) -> tuple[list[Lines], Iterator[Lines]]:
        """The first block, which is kept because a pipe cannot be read twice, and the rest."""
        rest = self._cut_into_blocks(self.chunks())
        first = list(islice(rest, 1))
        if first and not first[0].data.strip():
            first = [Lines(b"".join(block.data for block in [*first, *islice(rest, 1)]), 1)]
        return first, rest

    @property
    def first_block(self) -> Lines | None:
        return next(iter(self._blocks[0]), None)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, from which the format is told."""
        lines = self.first_block.lines().to_pylist() if self.first_block else []
        return [line for line in lines if line.strip()]

    def blocks_from_start(self) -> Iterator[Lines]:
        return chain(*self._blocks)

    def blocks(self) -> Iterator[Lines]:
        if self.span is None:
            return self.blocks_from_start()
        return self._cut_into_blocks(filter(None, spans.records(self.file, self.span, b"\n", tail=b"\n")))

    def decoded(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The chunks in UTF-8, each of whole characters."""
        decoder = codecs.getincrementaldecoder(self.options.encoding)()
        line = 1
        for number, chunk in enumerate(chain(chunks, [b""])):
            state = decoder.getstate()
            try:
                data = decoder.decode(chunk, final=not chunk).encode()
            except UnicodeError as error:
                self._note_undecodable(error, line)
                decoder.setstate(state)
                decoder.errors = "howdah.mark"
                data = decoder.decode(chunk, final=not chunk).encode()
            yield data if number else data.removeprefix(codecs.BOM_UTF8)
            line += count_lines(data)

    def _cut_into_blocks(self, chunks: Iterable[bytes]) -> Iterator[Lines]:
        line = 1
        size = 0
        old_mac = False if self.span else None
        pending: list[bytes] = []
        for data in chunks if self.options.encoding == "utf-8" else self.decoded(chunks):
            if old_mac is None:
                old_mac = b"\r" in data[:-1] and b"\n" not in data
            newline = b"\r" if old_mac else b"\n"
            end = data.rfind(newline) + 1
            if size + (data.find(newline) if end else len(data)) > MAX_DOCUMENT_BYTES:
                raise self.error(f"the line is longer than the limit of {MAX_DOCUMENT_BYTES:,} bytes.", line)
            if end:
                yield (block := self._checked(b"".join([*pending, memoryview(data)[:end]]), line, old_mac))
                line += block.count
                pending, size = [], 0
            pending.append(data[end:])
            size += len(data) - end
        if b"".join(pending).removeprefix(codecs.BOM_UTF8):
            yield self._checked(b"".join([*pending, b"\n"]), line, bool(old_mac))

    def _checked(self, data: bytes, line: int, old_mac: bool) -> Lines:
        """Arrow checks UTF-8 without a copy, and without the GIL. Python can say where the fault is."""
        buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
        try:
            pa.Array.from_buffers(pa.large_binary(), 1, buffers).cast(pa.large_string())
        except pa.ArrowInvalid:
            try:
                data.decode()
            except UnicodeError as error:
                self._note_undecodable(error, line)
                data = data.decode(errors="howdah.mark").encode()
        if b"\xef" in data:  # files that were joined have a byte-order mark at the start of each
            data = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        return Lines(data.replace(b"\r", b"\n"), line, data) if old_mac else Lines(data, line)

    def _note_undecodable(self, error: UnicodeError, line: int) -> None:
        """Stops, unless --skip-bad may pass over a row. Zero bytes show UTF-16, and then all rows are wrong."""
        if self.is_of_suggestions:  # --encoding would then be wrong for the files beside it
            raise self.error(
                "this sheet is no longer in UTF-8. Save it again as CSV UTF-8, or as a workbook."
            ) from None
        if not (self.options.skip_bad and isinstance(error, UnicodeDecodeError)) or (
            self.options.encoding == "utf-8" and b"\0" in error.object
        ):
            raise wrong_encoding(str(self.file), self.options.encoding, error, line) from None
        self.first_undecodable = self.first_undecodable or (not_text(self.options.encoding), _line_of(error, line))


def count_lines(data: bytes) -> int:
    return len(line_starts(data)) - 1


def wrong_encoding(place: str, encoding: str, error: UnicodeError, line: int = 1) -> HowdahError:
    return HowdahError(f"{place}, line {_line_of(error, line):,}: {not_text(encoding)}")


def not_text(encoding: str) -> str:
    return (
        f"these bytes are not {encoding} text. Name the file's encoding with --encoding, such as latin-1, cp1252, "
        "utf-16 or gbk."
    )


def _line_of(error: UnicodeError, first_line: int) -> int:
    return first_line + (error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0)
