"""Writes one sheet of an Excel workbook. Text stays text, whatever it starts with."""

import base64
import datetime
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

from howdah.corpus.io.blocks import MOST_COLUMNS, MOST_ROWS
from howdah.corpus.io.cell_values import LARGEST_EXACT
from howdah.corpus.writers.writer import BinaryWriter, Encoded
from howdah.errors import HowdahError
from howdah.extras import require
from howdah.output import json_line

MOST_CHARACTERS = 32_767  # in a cell. These limits are Excel's own.
FIRST_YEAR = 1900  # it has no earlier dates
MOST_NAME_CHARACTERS = 31
TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class WorkbookWriter(BinaryWriter):
    def __init__(
        self,
        file: IO[bytes],
        compression: str | None,
        sheet: str | None = None,
        above: Iterable[Sequence[Any]] | None = None,
    ) -> None:
        """`above` are any titles and header. By default, that is the names of the first table's columns."""
        super().__init__(file, compression)
        xlsxwriter = require("xlsxwriter", "excel")
        folder = self.enter_context(tempfile.TemporaryDirectory())
        options = {"constant_memory": True, "tmpdir": folder, "remove_timezone": True, "use_zip64": True}
        book = self.enter_context(xlsxwriter.Workbook(self.stream, options))
        self._sheet = book.add_worksheet(sheet and _allowed_name(sheet))
        self._row = 0
        self._formats = {kind: book.add_format({"num_format": code}) for kind, code in TIME_FORMATS.items()}
        self._needs_header = above is None
        self.write_cells(above or ())

    def _append(self, encoded: Encoded) -> None:
        if self._needs_header:
            self._needs_header = False
            self.write_cells([encoded.table.column_names])
        self.write_cells(zip(*(column.to_pylist() for column in encoded.table.columns), strict=True))

    def write_cells(self, rows: Iterable[Sequence[Any]]) -> None:
        """With values of any type."""
        for row in rows:
            if self._row == MOST_ROWS or len(row) > MOST_COLUMNS:
                raise HowdahError(f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} cells. Write CSV instead.")
            if not self._row:
                self._sheet.set_column(0, max(len(row), 30), 18)  # a date in a narrow column shows as ####
                if "text" in row:
                    self._sheet.set_column(place := row.index("text"), place, 80)
            for column, value in enumerate(row):
                if value is not None and value != "":
                    self._write(column, value)
            self._row += 1

    def _write(self, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._row, column, value)
        elif (isinstance(value, float) and math.isfinite(value)) or (
            isinstance(value, int) and abs(value) < LARGEST_EXACT
        ):
            self._sheet.write_number(self._row, column, value)
        elif type(value) in self._formats and getattr(value, "year", FIRST_YEAR) >= FIRST_YEAR:
            self._sheet.write_datetime(self._row, column, value, self._formats[type(value)])
        else:
            value = base64.b64encode(value).decode() if isinstance(value, bytes) else value
            text = json_line(value) if isinstance(value, list | dict) else str(value)
            if len(text) > MOST_CHARACTERS // 2 and (length := _length(text)) > MOST_CHARACTERS:
                raise HowdahError(
                    f"Row {self._row + 1:,} has a cell of {length:,} characters, and a sheet holds "
                    f"{MOST_CHARACTERS:,}. Write CSV instead."
                )
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
                self._sheet.write_rich_string(self._row, column, text[:1], text[1:2], text[2:])
            else:
                self._sheet.write_string(self._row, column, text)


def _length(text: str) -> int:
    """As Excel counts it, for which an emoji is two characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _allowed_name(sheet: str) -> str:
    """Other programs allow names that Excel does not."""
    start = re.sub(r"[\[\]:*?/\\]", "_", sheet).encode("utf-16-le")[: 2 * MOST_NAME_CHARACTERS]
    return start.decode("utf-16-le", "ignore").strip("'")
