"""Merged cells. A label that is merged over several rows belongs to each, though only the first has the value."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from xml.etree import ElementTree

from howdah.corpus.io.blocks import Block

ODS_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def sheet_with_merges(book: Any, name: str, stream: IO[bytes]) -> tuple[Any, list[Block]]:
    """Calamine reads the merges of all formats but OpenDocument."""
    if zipfile.is_zipfile(stream) and ODS_CONTENT in (package := zipfile.ZipFile(stream)).namelist():
        content = package.read(ODS_CONTENT)
        merges = list(_merges_in_ods(package.open(ODS_CONTENT), name)) if b"covered-table-cell" in content else []
        return book.get_sheet_by_name(name, load_merged_cells=False), merges
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    return sheet, [Block(top + 1, left, bottom + 1, right) for (top, left), (bottom, right) in sheet.merged_cell_ranges]


def with_merges_repeated(
    rows: Iterator[list[Any]], first_row: int, merges: Iterable[Block], columns: Sequence[int]
) -> Iterator[list[Any]]:
    """Each row of a merged block that starts in one of `columns` gets its value."""
    bottoms = {(own.top, own.left): own.bottom for own in merges if own.left in columns and own.bottom > own.top}

    def repeated() -> Iterator[list[Any]]:
        running = dict.fromkeys(columns, (0, None))  # each column's last merged row so far, and the value
        for number, row in enumerate(rows, first_row):
            for column, (bottom, value) in running.items():
                if number <= bottom:
                    row[column] = value
                elif (number, column) in bottoms:
                    running[column] = bottoms[number, column], row[column]
            yield row

    return repeated() if bottoms else rows


def _merges_in_ods(content: IO[bytes], sheet: str) -> Iterator[Block]:
    def number(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{_TABLE}number-{name}", 1))

    row, is_wanted = 1, False
    for event, element in ElementTree.iterparse(content, ("start", "end")):
        if (event, element.tag) == ("start", f"{_TABLE}table"):
            row = 1
            is_wanted = element.get(f"{_TABLE}name") == sheet
        elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
            column = 0
            for cell in element if is_wanted else ():
                if (height := number(cell, "rows-spanned")) > 1:
                    yield Block(row, column, row + height - 1, column + number(cell, "columns-spanned") - 1)
                column += number(cell, "columns-repeated")
            row += number(element, "rows-repeated")
            element.clear()
