"""Where quotes may stand in a record, and Arrow's reading of the records that keep to that."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.csv

from howdah.corpus.options import Quotes

NO_SEPARATOR = "\x1f"  # for a table of one column, in which a spreadsheet leaves commas bare
LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n)")


class Grammar:
    """A quoted cell starts and ends with a quote. In any other cell, a quote is text, as in `5" disk`."""

    def __init__(self, separator: str, quotes: Quotes | None) -> None:
        self.separator, self.quotes = separator, quotes
        mark = re.escape(separator)
        padding = "" if separator == " " else " *+"
        inside = r'(?:[^"\\]++|\\.|"")*+' if quotes == "backslash" else r'(?:[^"]++|"")*+'
        # Unless the user has spoken, a backslash before a quote is unclear.
        bare = rf'(?:[^{mark}\r\n"]++|(?<!\\)")*+' if quotes is None else rf"[^{mark}\r\n]*+"
        tight, padded = (f'(?:{pad}"{inside}"{pad}|(?!{padding}"){bare})' for pad in ("", padding))
        if quotes == "plain":
            tight = padded = bare
        end, unquoted_lines = r"(?:\r\n?|\n)", r'[^"]*[\r\n]'

        def compiled(pattern: str) -> re.Pattern[bytes]:
            return re.compile(pattern.encode(), re.DOTALL)

        self.sound_records = compiled(f"(?:{unquoted_lines}|{tight}(?:{mark}{tight})*+{end})*+")
        self.record = compiled(f"{padded}(?:{mark}{padded})*+{end}")  # with any spaces around quoted cells
        self.unfinished = compiled(rf'(?:{padded}{mark})*+{padding}"{inside}\Z')
        self._backslashes = compiled(rf'(?<![^{mark}\r\n])"{inside}"|\\(?!")')
        self._quoted_cell = compiled(rf'(?<![^{mark}]){padding}("{inside}"){padding}')

    def width(self, record: bytes) -> int:
        outside = record if self.quotes == "plain" or b'"' not in record else self._quoted_cell.sub(b"", record)
        return outside.count(self.separator.encode()) + 1

    def unpadded(self, record: bytes) -> bytes:
        return record if self.quotes == "plain" or b'"' not in record else self._quoted_cell.sub(rb"\1", record)

    def as_plain(self, line: bytes) -> bytes:
        """A sound record whose cells hold the line's quotes as text."""
        cells = line.replace(b'"', b'""').split(self.separator.encode())
        return self.separator.encode().join(b'"%b"' % cell for cell in cells) + b"\n"

    def _literal_backslashes_doubled(self, found: re.Match[bytes]) -> bytes:
        """Spark escapes only inside quotes, and Arrow would take every backslash for an escape."""
        return b"\\\\" if found[0] == b"\\" else re.sub(rb'(\\[\\"])|(\\)', rb"\1\2\2", found[0])

    def parse(self, records: bytes, width: int) -> tuple[list[pa.Array], list[Any]]:
        """The columns of sound records, and Arrow's account of those that have another width."""
        misfits: list[Any] = []
        if self.quotes == "backslash" and b"\\" in records:
            records = self._backslashes.sub(self._literal_backslashes_doubled, records)

        def note(row: Any) -> str:
            misfits.append(row)
            return "skip"

        names = list(map(str, range(width)))
        table = pyarrow.csv.read_csv(
            pa.BufferReader(records),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(records) + 2, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quotes != "plain" and '"',
                escape_char=self.quotes == "backslash" and "\\",
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
        )
        return [column.combine_chunks() for column in table.columns], misfits
