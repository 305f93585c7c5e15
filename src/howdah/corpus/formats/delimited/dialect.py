"""Finds the separator: the one under which the first rows have a header, or else are most nearly rectangular."""

import re
from dataclasses import dataclass

from howdah.corpus.formats.delimited.grammar import LINE, Grammar
from howdah.corpus.io.source import Source
from howdah.corpus.layout.header import Header, Row, find_header

SEPARATORS = "\t,;|"
HEAD_ROWS = 60
_SEPARATOR_LINE = re.compile(rb'(?i)"?sep=([\t !#-\[\]-~])"?[,;\t]*(?:\r\n?|\n)')  # as Excel reads it


@dataclass(frozen=True)
class Dialect:
    """The start of a file, read with one separator."""

    grammar: Grammar
    rows: list[Row]  # those that are not blank
    spans: list[tuple[int, int]]  # where each stands in the first block
    header: Header | None

    @property
    def evenness(self) -> float:
        """The share of the rows, from any header on, that have the commonest width. One column has none."""
        widths = [len(row) for row in self.rows[self.header.place if self.header else 0 :]]
        return max((widths.count(width) for width in set(widths) - {1}), default=0) / max(len(widths), 1)

    @property
    def merit(self) -> tuple[int, int, float]:
        return (
            (self.header.known_names, len(self.rows[self.header.place]), self.evenness)
            if self.header
            else (0, 0, self.evenness)
        )


def dialects(source: Source) -> list[Dialect]:
    """One for each separator that the file may have, the likeliest first."""
    block, options = source.first_block, source.options
    data = (block.original or block.data) if block else b""
    declared = _SEPARATOR_LINE.match(data)
    given = options.separator or (declared and declared[1].decode()) or ("\t" if options.format == "tsv" else "")
    separators = given or [separator for separator in SEPARATORS if separator.encode() in data] or ","
    tried = (_read(data, declared.end() if declared else 0, Grammar(x, options.quotes), source) for x in separators)
    return sorted(tried, key=lambda dialect: dialect.merit, reverse=True)


def _read(data: bytes, at: int, grammar: Grammar, source: Source) -> Dialect:
    """Misplaced quotes are taken as text here. The reader stops at them once it knows the separator."""
    records: list[bytes] = []
    spans = []
    while len(records) < HEAD_ROWS and (line := LINE.match(data, at)):
        found = grammar.record.match(data, at)
        if not found and records and source.has_more_than_a_head and grammar.unfinished.match(data, at):
            break  # the block ends inside a quoted cell
        record = grammar.unpadded(found[0]) if found else grammar.as_plain(line[1])
        start = at
        at = (found or line).end()
        if record.strip(b' \t\r\n"' + grammar.separator.encode()):
            records.append(record.removesuffix(b"\n").removesuffix(b"\r"))
            spans.append((start, at))
    if not records:
        return Dialect(grammar, [], [], None)
    widths = list(map(grammar.width, records))
    fill = grammar.separator.encode()  # Arrow parses only rows of one width
    even = b"".join(
        record + fill * (max(widths) - width) + b"\n" for record, width in zip(records, widths, strict=True)
    )
    cells = zip(*(column.to_pylist() for column in grammar.parse(even, max(widths))[0]), strict=True)
    rows = [list(row[:width]) for row, width in zip(cells, widths, strict=False)]
    return Dialect(grammar, rows, spans, find_header(rows, source))
