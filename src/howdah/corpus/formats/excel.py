"""Workbooks: xlsx, xls and ods."""

import zipfile
from collections.abc import Iterator
from itertools import chain, dropwhile, filterfalse, islice
from typing import Any

from howdah.corpus.formats import grid
from howdah.corpus.io.files import check_expansion
from howdah.corpus.io.source import Source
from howdah.corpus.layout.header import Row, find_header, read_heading
from howdah.documents.corpus import Stream
from howdah.documents.tally import chosen
from howdah.errors import listed, quoted
from howdah.extras import require

HEAD_ROWS = 200


def read(source: Source) -> Stream:
    calamine = require("python_calamine", "excel")
    with source.seekable() as stream:
        try:
            if zipfile.is_zipfile(stream):
                size = sum(item.file_size for item in zipfile.ZipFile(stream).infolist())
                check_expansion(source.file, size, source.stream.packed_size)
            stream.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(stream)
            name = _sheet_name(book, source)
            rows = _rows(book, name)
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise source.error(f"this workbook cannot be read: {error}. Save it again, or as CSV.") from None
        head = list(islice(rows, HEAD_ROWS))
        filled = [place for place, row in enumerate(head) if not grid.is_blank(row)]
        if filled:
            heading = read_heading([head[place] for place in filled], source)
            yield heading.tally
            if len(book.sheet_names) > 1 and source.options.inside is None:
                yield chosen(f"Read the sheet {quoted(name)}.")
            start = filled[heading.rows - 1] + 1 if heading.rows else filled[0]
            for columns in grid.columns_of(chain(head[start:], rows), len(heading.names)):
                yield from grid.batches(columns, heading, source)


def _sheet_name(book: Any, source: Source) -> str:
    names: list[str] = book.sheet_names
    if source.options.inside is not None:
        named = [name for name in names if name.casefold() == source.options.inside.casefold()]
        if not named:
            raise source.error(f"there is no sheet {quoted(source.options.inside)}. The sheets are {listed(names)}.")
        return named[0]
    heads = (
        {name: list(islice(filterfalse(grid.is_blank, _rows(book, name)), HEAD_ROWS)) for name in names}
        if len(names) > 1
        else {}
    )
    filled = [name for name, head in heads.items() if head]
    likely = [name for name in filled if find_header(heads[name], source) is not None] or filled or names[:1]
    # A sheet with a header may be only the legend of a longer one.
    if len(likely) > 1 or any(len(heads[name]) > len(heads[likely[0]]) for name in filled):
        rivals = likely if len(likely) > 1 else filled
        raise source.error(f"several sheets hold data: {listed(rivals)}. Choose one with --inside NAME.")
    return likely[0]


def _rows(book: Any, name: str) -> Iterator[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if not sheet.height:
        return iter(())
    margin = [""] * sheet.start[1]  # calamine leaves out the empty columns on the left
    rows = ([*margin, *map(_text, row[-sheet.width :])] for row in sheet.iter_rows())
    return dropwhile(grid.is_blank, rows)


def _text(cell: object) -> str:
    """As the sheet shows it: 7, not 7.0."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
