"""Reads the rows of a CSV or TSV file. Each must have as many cells as the header, or as the first row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice

import numpy as np
import pyarrow.compute as pc

from howdah import arrow
from howdah.corpus.formats import grid
from howdah.corpus.formats.delimited.dialect import dialects
from howdah.corpus.formats.delimited.grammar import LINE, NO_SEPARATOR, Grammar
from howdah.corpus.io.source import Form, Lines, Source, count_lines
from howdah.corpus.layout.header import Heading, Row, read_heading
from howdah.documents.batch import Batch, gaps_before
from howdah.documents.corpus import Stream
from howdah.documents.tally import Tally, skipped
from howdah.errors import listed, quoted
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.parallel import map_in_threads

LONGEST_BROKEN_RECORD = 50  # lines


def read(source: Source) -> Stream:
    best, *others = dialects(source)
    if not best.rows or source.first_block is None:
        return
    is_tabbed = best.grammar.separator == "\t"
    heading = read_heading(best.rows, source, label_and_text=is_tabbed)
    width = _width_of_data(best.rows, heading)
    if width < heading.width:
        best = replace(best, rows=[row[:width] for row in best.rows])
        heading = read_heading(best.rows, source, label_and_text=is_tabbed)
    if others and not is_tabbed and best.merit == others[0].merit == (0, 0, 1):
        marks = listed(dialect.grammar.separator for dialect in (best, others[0]))
        raise source.error(f"both {marks} part every row alike. Name the right one with --separator.")
    yield heading.tally
    start = best.spans[heading.rows - 1][1] if heading.rows else best.spans[0][0]
    is_one_column = width == 1 and (heading.rows or not best.evenness)
    grammar = Grammar(NO_SEPARATOR, source.options.quotes) if is_one_column else best.grammar
    above = best.rows[: min(heading.rows, 1)]
    for (_, end), (start_of_next, _), row in zip(best.spans, best.spans[1:], best.rows[1 : heading.rows], strict=False):
        above += [*[[""]] * count_lines(source.first_block.data[end:start_of_next]), row]
    source.form = Form(above, heading.layout.names, heading.layout.texts, heading.layout.labels, best.grammar.separator)

    def parse(item: Lines | Tally) -> tuple[int, list[Batch | Tally]]:
        if isinstance(item, Tally):
            return 1, [item]
        return _parsed(item, grammar, heading, width, source) if item.data else (0, [])

    blank_lines = source.first_block.data[: best.spans[0][0]].splitlines()
    number = 1 + sum(b"sep=" not in line.lower() for line in blank_lines) + len(above)
    for records, items in map_in_threads(parse, _sound_records(start, grammar, source), source.request.threads):
        for item in items:
            if isinstance(item, Batch) and item.rows is not None:
                item = replace(item, rows=pc.add(item.rows, arrow.scalar(number)))
            yield item
        number += records


def _width_of_data(rows: list[Row], heading: Heading) -> int:
    """That of the header, unless a program has put a separator at the end of every row, or of the header alone."""
    data = rows[heading.rows :]
    widths = set(map(len, data))
    if not heading.rows or len(widths) != 1 or min(width := widths.pop(), heading.width) == 1:
        return heading.width
    surplus = (cell for row in rows[heading.rows - 1 :] for cell in row[min(width, heading.width) :])
    return heading.width if any(map(str.strip, surplus)) else width


def _sound_records(start: int, grammar: Grammar, source: Source) -> Iterator[Lines | Tally]:
    """Whole records from a byte of the first block on, with their quotes where Arrow reads them rightly."""
    data, line = b"", 0
    for block in chain(source.blocks(), [None]):
        if block is not None:
            line = line or 1 + count_lines(block.data[:start])
            data = data + (block.original or block.data)[start:]
            start = 0
        parts, at = [], 0
        while at < len(data):
            sound = grammar.sound_records.match(data, at)
            if sound and sound[0]:
                parts.append(sound[0])
                at = sound.end()
            elif padded := grammar.record.match(data, at):
                parts.append(grammar.unpadded(padded[0]))
                at = padded.end()
            elif block and len(data) - at <= MAX_DOCUMENT_BYTES and grammar.unfinished.match(data, at):
                break  # the next block may close the quote
            elif odd := LINE.match(data, at):
                if not (fault := _quote_fault(data, at, grammar)):
                    parts.append(grammar.as_plain(odd[1]))
                    at = odd.end()
                    continue
                yield (before := Lines(b"".join(parts), line))
                line = line + _line_count(before.data)
                parts = []
                lines = _broken_record(data, at)
                yield source.broken(fault, line) + skipped("further line of a broken row", len(lines) - 1)
                line = line + len(lines)
                at = lines[-1].end()
        yield (whole := Lines(b"".join(parts), line))
        data = data[at:]
        line = line + _line_count(whole.data)


def _broken_record(data: bytes, at: int) -> list[re.Match[bytes]]:
    """One line; or, if that leaves a quote open, all up to a near one that closes it. Those would pass for rows."""
    lines = list(islice(LINE.finditer(data, at), LONGEST_BROKEN_RECORD))
    odd = [place for place, line in enumerate(lines) if line[1].count(b'"') % 2]
    return lines[: odd[1] + 1] if len(odd) > 1 and odd[0] == 0 else lines[:1]


def _line_count(data: bytes) -> int:
    return count_lines(data) or data.count(b"\r")


def _quote_fault(data: bytes, at: int, grammar: Grammar) -> str | None:
    """None in a tab file, where quotes that no writer would put so are text."""
    escaped = grammar.quotes is None and _with_backslashes(grammar.separator).record.match(data, at)
    if escaped and b'\\"' in escaped[0]:
        other = "plain" if grammar.separator == "\t" else "csv"
        return (
            "a backslash stands before a quote. Give --quotes backslash if it escapes the quote, as in Spark's files, "
            f"or --quotes {other} if it is text."
        )
    if grammar.separator == "\t" and grammar.quotes is None:
        return None
    return "a quote opens a cell here, and none ends it. Mend it, or give --quotes plain if all quotes are just text."


@cache
def _with_backslashes(separator: str) -> Grammar:
    return Grammar(separator, "backslash")


def _parsed(
    block: Lines, grammar: Grammar, heading: Heading, width: int, source: Source
) -> tuple[int, list[Batch | Tally]]:
    """The number of its records, and what they give. Its rows are numbered from 0."""
    columns, misfits = grammar.parse(block.data, width)
    if (
        grammar.separator == "\t"
        and grammar.quotes is None
        and len(columns[0]) + len(misfits) < count_lines(block.data)
    ):
        _check_no_rows_are_joined(block, grammar, width, source)
    wrong = [row for row in misfits if row.text.strip(f' \t"{grammar.separator}')]
    blank = skipped("blank row", len(misfits) - len(wrong))
    broken = Tally()
    if wrong:
        records = islice(grammar.record.finditer(block.data), wrong[0].number - 1, None)
        line = block.first_line + _line_count(block.data[: next(records).start()])
        cure = f"A cell that holds {grammar.separator!r} or a line break needs quotes around it."
        if grammar.separator == "\t" and heading.width == 2 and not heading.rows and wrong[0].actual_columns > 2:
            cure += " If all after the first tab is text, give --format tabbed."
        broken = source.broken(
            f"this row has {wrong[0].actual_columns} cells, where {width} are expected. {cure}", line, len(wrong)
        )
    # Arrow numbers the records from 1, and leaves the misfits out.
    kept = np.delete(np.arange(len(columns[0]) + len(misfits)), [row.number - 1 for row in misfits])
    gaps = gaps_before(kept, [row.number - 1 for row in wrong]) if wrong else None
    if beyond := [cell for column in columns[heading.width :] for cell in column.unique().to_pylist() if cell.strip()]:
        raise source.error(
            f"{quoted(beyond[0])} stands beyond the last column. Put quotes around the cell that it is from."
        )
    batches = grid.batches(columns[: heading.width], heading, source, kept, gaps=gaps)
    return len(kept) + len(misfits), [blank, *batches, broken]


def _check_no_rows_are_joined(block: Lines, grammar: Grammar, width: int, source: Source) -> None:
    """In a tab file, what looks like a quoted cell of several lines may be whole rows between two stray quotes."""
    for record in grammar.record.finditer(block.data):
        first, *rest = record[0].splitlines()
        if (
            rest
            and b'"\t"' not in first
            and all(line.count(b"\t") == width - 1 for line in (first, *filter(None, rest)))
        ):
            raise source.error(
                f"quotes here enclose {1 + len(rest):,} lines that are each a whole row. Give --quotes plain if they "
                "are rows, or --quotes csv if they are one cell.",
                block.first_line + count_lines(block.data[: record.start()]),
            )
