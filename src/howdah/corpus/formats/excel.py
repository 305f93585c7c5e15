"""Workbooks: xlsx, xls and ods."""

import zipfile
from collections.abc import Iterator
from itertools import chain, dropwhile, filterfalse, islice
from typing import Any

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.corpus.formats import grid
from howdah.corpus.io.files import check_expansion
from howdah.corpus.io.source import Form, Source
from howdah.corpus.layout.header import find_header, read_heading
from howdah.documents.batch import BATCH_BYTES, RAW_JSON, marked
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, skipped
from howdah.errors import listed, quoted
from howdah.extras import require
from howdah.output import json_line
from howdah.parallel import in_groups

HEAD_ROWS = 200
ALL_SHEETS = "*"  # no sheet can have this in its name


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
                yield from _read_sheet(_rows(book, name), name, source)
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise source.error(f"this workbook cannot be read: {error}. Save it again, or as CSV.") from None


def _read_sheet(rows: Iterator[list[Any]], sheet: str, source: Source) -> Stream:
    head = list(islice(rows, HEAD_ROWS))
    filled = [place for place, row in enumerate(head) if not _is_blank(row)]
    if not filled:
        return
    heading = read_heading([list(map(_text, head[place])) for place in filled], source)
    yield heading.tally
    start = filled[heading.rows - 1] + 1 if heading.rows else filled[0]
    source.form = Form(
        [list(map(_value, row)) for row in head[:start]] * bool(heading.rows), heading.layout.labels, sheet=sheet
    )
    for group in in_groups(chain(head[start:], rows), lambda row: sum(map(len, map(str, row))), BATCH_BYTES):
        columns, others = list(zip(*group, strict=True)), None
        if source.request.other_columns:
            values = [
                arrow.array([json_line(_value(cell)) for cell in column], pa.large_string()) for column in columns
            ]
            fields = [
                marked(name, column, RAW_JSON) for name, column in zip(heading.layout.names, values, strict=False)
            ]
            others = pa.table(values, schema=pa.schema(fields))
        originals = np.array([list(map(_value, row)) for row in group], object) if source.request.originals else None
        texts = [text_array(list(map(_text, column))) for column in columns]
        yield from grid.batches(texts, heading, source, others, originals=originals)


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
    heads = {
        name: [list(map(_text, row)) for row in islice(filterfalse(_is_blank, _rows(book, name)), HEAD_ROWS)]
        for name in visible
    }
    filled = [name for name, head in heads.items() if head]
    likely = [name for name in filled if find_header(heads[name], source)] or filled
    # A sheet with a header may be only the legend of a longer one.
    if len(likely) > 1 or any(len(heads[name]) > len(heads[likely[0]]) for name in filled):
        every = "" if source.request.every_row else ", or all with --inside '*'"
        raise source.error(f"several sheets hold data: {listed(filled)}. Choose one with --inside NAME{every}.")
    return likely, sum(
        (skipped(f"the sheet {quoted(name)}, with no header") for name in filled if name not in likely), hidden
    )


def _rows(book: Any, name: str) -> Iterator[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if not sheet.height:
        return iter(())
    margin = [""] * sheet.start[1]  # calamine leaves out the empty columns on the left
    return dropwhile(_is_blank, ([*margin, *row[-sheet.width :]] for row in sheet.iter_rows()))


def _is_blank(row: list[Any]) -> bool:
    return not "".join(map(str, row)).strip()


def _value(cell: object) -> object:
    """As the sheet shows it: 7, not 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell == "" else cell


def _text(cell: object) -> str:
    return str(cell).lower() if isinstance(cell, bool) else "" if cell == "" else str(_value(cell))
