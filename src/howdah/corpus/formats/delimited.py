"""CSV and TSV, with commas, semicolons, tabs or bars between the cells.

Arrow parses the blocks whose quotes are all in order. It would swallow rows after a stray quote, so from the first
such block on, Python's slower reader takes over, which can tell and name the line.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from statistics import mode
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv

from howdah.corpus.formats import grid, tabbed
from howdah.corpus.io.source import Lines, Source, count_lines
from howdah.corpus.layout.header import Heading, Row, certainty, find_header, find_lone_header, read_heading
from howdah.documents.corpus import Stream
from howdah.errors import HowdahError
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import map_in_threads

SEPARATORS = "\t,;|"
HEAD_ROWS = 200
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))


@dataclass(frozen=True)
class Record:
    cells: Row
    line: int
    next_line: int


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool  # tab-separated files often take quotes as plain text
    head: list[Record]

    @property
    def rows(self) -> list[Row]:
        return [record.cells for record in self.head]

    @cached_property
    def usual_width(self) -> int:
        return mode(len(row) for row in reversed(self.rows))


def read(source: Source) -> Stream:
    dialect = _dialect(source)
    if not dialect.head:
        return
    heading = (
        Heading(["1", "2"], tabbed.LAYOUT, 0)
        if _is_label_and_text(dialect, source)
        else read_heading(dialect.rows, source)
    )
    yield heading.tally
    first_line = dialect.head[heading.rows - 1].next_line if heading.rows else dialect.head[0].line
    for columns in _columns(_from_line(source.blocks(), first_line), dialect, heading, source):
        yield from grid.batches(columns, heading, source)


def has_plain_header(source: Source) -> bool:
    """Whether a file whose name says nothing has a header, and not just a line such as `message, please`."""
    rows = _dialect(source).rows
    place = find_header(rows, source)
    if place is None or source.options.header is False:
        return False
    is_even = {len(row) for row in rows[place:]} == {len(rows[place])} != {1}
    is_certain = certainty(rows, place, source) == 2
    return (is_certain and (is_even or source.request.labelled)) or (is_even and len(rows) > place + 2)


def is_tabbed(source: Source) -> bool:
    """Whether the file is just label TAB text lines, in which quotes mean nothing."""
    dialect = _dialect(source)
    if not dialect.head or not _is_label_and_text(dialect, source):
        return False
    uses_quotes = source.head[0].startswith('"') or any(row.next_line > row.line + 1 for row in dialect.head)
    return not (dialect.quoted and uses_quotes)


def _is_label_and_text(dialect: Dialect, source: Source) -> bool:
    options, widths = source.options, {len(row) for row in dialect.rows}
    places = find_header(dialect.rows, source), find_lone_header(dialect.rows, source)
    has_header = options.header or (options.header is None and places != (None, None))
    # A text may hold a tab, but a third cell in every row is a third column.
    has_two_columns = len(dialect.rows) < 3 or min(widths) <= 2
    return dialect.separator == "\t" and has_two_columns and not (has_header or options.columns)


def _dialect(source: Source) -> Dialect:
    block = source.first_block or Lines(b"", 1)
    declared = _SEPARATOR_LINE.match(block.data[:40].decode(errors="ignore"))
    (block,) = _from_line([block], 2 if declared else 1)
    tabs_only = source.options.format == "tsv"
    dialects = [
        _try(block, separator, source) for separator in (declared[1] if declared else "\t" if tabs_only else SEPARATORS)
    ]

    def merit(dialect: Dialect) -> tuple[int, float]:
        rows, place = dialect.rows, find_header(dialect.rows, source)
        widths = [len(row) for row in rows if len(row) > 1]
        usual = len(widths) if dialect.separator == "\t" else max(map(widths.count, set(widths)), default=0)
        if place is None or (len(rows[place]) == 1 and dialect.separator != ","):
            return 0, usual / max(len(rows), 1)
        return certainty(rows, place, source), len(rows[place])

    return max(dialects, key=merit)


def _try(block: Lines, separator: str, source: Source) -> Dialect:
    lines = list(islice(_lines([block]), 20 * HEAD_ROWS))
    quoted = separator != "\t" or _tabs_are_quoted([line for _, line in lines])
    head: list[Record] = []
    with suppress(HowdahError):  # the block may end inside quotes
        records = _records(iter(lines), Dialect(separator, quoted, []), source)
        head.extend(islice((record for record in records if not grid.is_blank(record.cells)), HEAD_ROWS))
    return Dialect(separator, quoted, head)


def _tabs_are_quoted(lines: list[str]) -> bool:
    """False where a quote stands as no CSV writer would put it."""
    rest = re.sub(r'(?<![^\t\n])"(?:[^"]|"")*+(?:"(?=[\t\r\n])|\Z)', "", "".join(lines))
    return '"' not in rest


def _from_line(blocks: Iterable[Lines], first_line: int) -> Iterator[Lines]:
    for block in blocks:
        if block.first_line < first_line:
            block = Lines(block.data.split(b"\n", first_line - block.first_line)[-1], first_line)
        yield block


def _columns(blocks: Iterator[Lines], dialect: Dialect, heading: Heading, source: Source) -> Iterator[list[pa.Array]]:
    width, rest = len(heading.names), Lines(b"", 0)

    def whole_records() -> Iterator[Lines]:
        nonlocal rest
        for block in blocks:
            rest = Lines(rest.data + block.data, rest.first_line) if rest.data else block
            if not (end := _end_of_whole_records(rest.data, dialect)):
                return
            whole = Lines(rest.data[:end], rest.first_line)
            rest = Lines(rest.data[end:], rest.first_line + count_lines(whole.data))
            yield whole

    def parse(block: Lines) -> list[list[pa.Array]]:
        columns = _parse(block.data, dialect, width)
        return [columns] if columns is not None else list(_parse_slowly([block], dialect, heading, source))

    for parsed in map_in_threads(parse, whole_records(), source.request.threads):
        yield from parsed
    yield from _parse_slowly(chain([rest], blocks), dialect, heading, source)


def _parse_slowly(
    blocks: Iterable[Lines], dialect: Dialect, heading: Heading, source: Source
) -> Iterator[list[pa.Array]]:
    records = _records(_lines(blocks), dialect, source)
    return grid.columns_of(
        (_fitted(r, dialect, heading, source) for r in records if r.cells or len(heading.names) == 1),
        len(heading.names),
    )


def _end_of_whole_records(data: bytes, dialect: Dialect) -> int:
    """0 if a quote is out of place, or if there is a lone carriage return, which Arrow takes for a line's end."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"')) if dialect.quoted else np.empty(0, np.int64)
    returns = np.flatnonzero(codes == ord("\r"))
    if (np.searchsorted(quotes, returns[codes[returns + 1] != ord("\n")]) % 2 == 0).any():
        return 0
    if dialect.separator == "\t" and (np.searchsorted(quotes, np.flatnonzero(codes == ord("\n"))) % 2).any():
        return 0  # a cell of several lines may be rows between two stray quotes
    neighbours = np.concatenate([codes[quotes[0::2] - 1], codes[quotes[1::2] + 1]])
    if not np.isin(neighbours, list(f'\r\n"{dialect.separator}'.encode())).all():
        return 0
    end = len(data)
    while (before := np.searchsorted(quotes, end)) % 2:  # back to a line's end before the quote that is open
        end = data.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end


def _parse(data: bytes, dialect: Dialect, width: int) -> list[pa.Array] | None:
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if dialect.quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=width > 1,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
        )
    except (pa.ArrowInvalid, ValueError):  # a row of another width
        return None
    return [column.combine_chunks() for column in table.columns]


def _lines(blocks: Iterable[Lines]) -> Iterator[tuple[int, str]]:
    for block in blocks:
        for number, line in enumerate(block.data.decode().split("\n")[:-1], block.first_line):
            yield number, line + "\n"


def _records(lines: Iterator[tuple[int, str]], dialect: Dialect, source: Source) -> Iterator[Record]:
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1].rstrip("\r\n").replace("\r", " ") + "\n"

    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
    reader = csv.reader(feed(), delimiter=dialect.separator, quoting=quoting, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) == 1 and "expected after" in str(error):
                # As in `"Hello," she said`: within one line, no row can be lost.
                cells = next(csv.reader([taken[0][1].replace("\r", " ").strip("\n")], reader.dialect, strict=False))
            elif not _are_rows(taken, dialect):
                raise source.error("a quote opens here and is never closed properly. Mend it.", taken[0][0]) from None
        if _are_rows(taken, dialect):
            yield from (Record(line.rstrip("\r\n").split("\t"), number, number + 1) for number, line in taken)
        else:
            yield Record(cells, taken[0][0], taken[-1][0] + 1)


def _are_rows(lines: list[tuple[int, str]], dialect: Dialect) -> bool:
    """Whether what looks like one quoted cell is whole rows of a tab file, after a quote that was just text."""
    if dialect.separator != "\t" or len(lines) < 2 or '"\t"' in lines[0][1]:
        return False
    tabs = {line.count("\t") for _, line in lines}
    return len(tabs) == 1 and tabs != {0}


def _fitted(record: Record, dialect: Dialect, heading: Heading, source: Source) -> Row:
    cells, width, last_text = record.cells, len(heading.names), max(heading.layout.texts)
    if len(cells) > width and (width == 1 or (dialect.separator == "\t" and last_text == width - 1)):
        return [*cells[: width - 1], dialect.separator.join(cells[width - 1 :])]
    # An empty cell too many is harmless only where rows end that way by habit.
    is_too_wide = len(cells) > width and not grid.is_blank(
        cells if len(cells) != dialect.usual_width else cells[width:]
    )
    if is_too_wide or (len(cells) <= min(heading.layout.texts) and not grid.is_blank(cells)):
        cure = f"A cell that holds {dialect.separator!r} or a line break needs quotes around it."
        raise source.error(f"this row has {len(cells)} cells, where {width} are expected. {cure}", record.line)
    return cells
