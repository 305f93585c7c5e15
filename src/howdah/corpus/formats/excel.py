"""Workbooks: xlsx, xls and ods."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.corpus.formats import grid
from howdah.corpus.formats.merges import sheet_with_merges, with_merges_repeated
from howdah.corpus.formats.package import Package
from howdah.corpus.io.blocks import Block
from howdah.corpus.io.cell_values import LARGEST_EXACT, cell_text
from howdah.corpus.io.files import check_expansion
from howdah.corpus.io.source import Form, Source
from howdah.corpus.layout.header import find_header, read_heading
from howdah.corpus.options import ALL_SHEETS
from howdah.documents.batch import BATCH_BYTES, RAW_JSON, marked
from howdah.documents.cells.cleaning import as_cell
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, skipped
from howdah.errors import listed, quoted
from howdah.extras import require
from howdah.output import json_line
from howdah.parallel import in_groups

HEAD_ROWS = 200
CELL_BYTES = 16  # roughly


def read(source: Source) -> Stream:
    calamine = require("python_calamine", "excel")
    with source.seekable() as stream:
        try:
            if zipfile.is_zipfile(stream):
                size = sum(item.file_size for item in zipfile.ZipFile(stream).infolist())
                check_expansion(source.file, size, source.stream.packed_size)
            stream.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(stream)
            visible = [x.name for x in book.sheets_metadata if x.visible == calamine.SheetVisibleEnum.Visible]
            names, tally = _choose_sheets(book, visible, source)
            yield tally
            for name in names:
                sheet, merges = (
                    sheet_with_merges(book, name, stream) if source.request.labelled else (_sheet(book, name), [])
                )
                yield from _read_sheet(sheet, merges, _totals(stream, name, source), source)
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise source.error(f"this workbook cannot be read: {error}. Save it again, or as CSV.") from None


def _read_sheet(sheet: Any, merges: list[Block], totals: list[Block], source: Source) -> Stream:
    first_row, rows = _rows(sheet)
    head = list(islice(rows, HEAD_ROWS))
    filled = [place for place, row in enumerate(head) if not _is_blank(row)]
    if not filled:
        return
    heading = read_heading([list(map(_text, head[place])) for place in filled], source)
    yield heading.tally
    layout, request = heading.layout, source.request
    start = filled[heading.rows - 1] + 1 if heading.rows else filled[0]
    above = [list(map(_value, row)) for row in head[:start]] * bool(heading.rows)
    number = first_row + start
    source.form = Form(above, layout.names, layout.texts, layout.labels, sheet=sheet.name, header_row=number - 1)
    # A heading that is merged across a row is no label.
    merges = [own for own in merges if own.top >= number and not any(map(own.has_column, layout.texts))]
    rows = with_merges_repeated(chain(head[start:], rows), number, merges, layout.labels)
    if totals := [own for own in totals if own.has_column(layout.texts[0])]:
        rows = _without_rows(rows, number, {own.top for own in totals})
    needs_every_text = request.originals or request.other_columns
    for group in _groups(rows, layout.texts[0]):
        columns = list(zip(*group, strict=True))
        others = None
        originals = None
        if request.other_columns:
            values = [
                arrow.array([json_line(_value(cell)) for cell in column], pa.large_string()) for column in columns
            ]
            fields = [marked(name, column, RAW_JSON) for name, column in zip(layout.names, values, strict=False)]
            others = pa.table(values, schema=pa.schema(fields))
        if request.originals:
            originals = np.array([list(map(_value, row)) for row in group], object)
        texts = [
            _texts(column) if needs_every_text or place in layout.used else _rough_texts(column)
            for place, column in enumerate(columns)
        ]
        for place in set(layout.fields) - set(layout.texts):
            if place < len(columns):  # a number that has its type is never taken for thousands
                texts[place] = _texts([as_cell(cell) if isinstance(cell, float) else cell for cell in columns[place]])
        numbers = np.arange(number, number := number + len(group))
        yield from grid.batches(texts, heading, source, numbers, others, originals=originals)


def _totals(stream: IO[bytes], sheet: str, source: Source) -> list[Block]:
    """The rows of totals below the sheet's tables, which would pass for labelled texts."""
    package = Package.of(stream, str(source.file)) if source.request.labelled and not source.request.every_row else None
    if not (package and package.suffix and any("table" in part.lower() for part in package.archive.namelist())):
        return []
    return [table.totals for table in package.tables(package.sheet(sheet)[1]) if table.totals]


def _without_rows(rows: Iterator[list[Any]], first_row: int, unwanted: set[int]) -> Iterator[list[Any]]:
    """They are left blank, so that the others keep their numbers."""
    return ([""] * len(row) if number in unwanted else row for number, row in enumerate(rows, first_row))


def _groups(rows: Iterator[list[Any]], text_column: int) -> Iterator[list[list[Any]]]:
    return in_groups(rows, lambda row: len(str(row[text_column])) + CELL_BYTES * len(row), BATCH_BYTES)


def _choose_sheets(book: Any, visible: list[str], source: Source) -> tuple[list[str], Tally]:
    """The one that is named, all visible ones, or else the only visible one with data under a header."""
    inside = source.options.inside
    if inside not in (None, ALL_SHEETS):
        named = [name for name in book.sheet_names if name.casefold() == inside.casefold()]
        if not named:
            raise source.error(f"there is no sheet {quoted(inside)}. The sheets are {listed(book.sheet_names)}.")
        return named[:1], Tally()
    hidden = skipped("hidden sheet", len(book.sheet_names) - len(visible))
    if inside == ALL_SHEETS or len(visible) < 2:
        return visible, hidden
    heads = {name: _head(_sheet(book, name)) for name in visible}
    filled = [name for name, head in heads.items() if head]
    with_header = [name for name in filled if find_header(heads[name], source)]
    likely = with_header or filled
    # A sheet with a header may be only the legend of a longer one.
    if len(likely) > 1 or any(len(heads[name]) > len(heads[likely[0]]) for name in filled):
        every = "" if source.request.every_row else ", or all with --inside '*'"
        by_column = "" if with_header else " Or name its column of texts with --text-column NAME."
        raise source.error(
            f"several sheets hold data: {listed(filled)}. Choose one with --inside NAME{every}.{by_column}"
        )
    return likely, sum(
        (skipped(f"the sheet {quoted(name)}, with no header") for name in filled if name not in likely), hidden
    )


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: Any) -> tuple[int, Iterator[list[Any]]]:
    """The number of the first row that is not blank, and all rows from there."""
    if not sheet.height:
        return 1, iter(())
    margin, width = [""] * sheet.start[1], sheet.width  # calamine leaves out the empty columns on the left
    rows = sheet.iter_rows(preserve_errors=True)
    rows = ([*margin, *row[-width:]] for row in rows) if margin else rows
    for number, row in enumerate(rows, 1):
        if not _is_blank(row):
            return number, chain([row], rows)
    return 1, iter(())


def _head(sheet: Any) -> list[list[str]]:
    return [list(map(_text, row)) for row in islice(filterfalse(_is_blank, _rows(sheet)[1]), HEAD_ROWS)]


def _is_blank(row: list[Any]) -> bool:
    return not "".join(map(_text, row)).strip()


def _is_error(cell: object) -> bool:
    return type(cell).__name__ == "CellError"


def _value(cell: Any) -> object:
    """As the sheet shows it: 7, not 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT:
        return int(cell)
    return cell.value if _is_error(cell) else None if cell == "" else cell


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    return "" if _is_error(cell) else cell_text(cell)


def _texts(cells: Sequence[object]) -> pa.Array:
    return text_array(list(cells if set(map(type, cells)) == {str} else map(_text, cells)))


def _rough_texts(cells: Sequence[object]) -> pa.Array:
    """Of a column that is not read. It only has to show blank rows and repeated headers."""
    return text_array([cell if type(cell) is str else "?" for cell in cells])
