"""The formats that have a document on each line, or in each record."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.writers import cells
from howdah.corpus.writers.writer import Encoded, TextWriter
from howdah.documents.batch import RAW_JSON, has_mark
from howdah.errors import HowdahError, quoted
from howdah.output import json_line


class JsonLinesWriter(TextWriter):
    def encode(self, table: pa.Table) -> Encoded:
        return Encoded(table, self._packed(json_lines(table)))


def json_lines(table: pa.Table) -> pa.Buffer:
    columns = [column.combine_chunks() for column in table.columns]
    values = [x if has_mark(own, RAW_JSON) else cells.as_json(x) for own, x in zip(table.schema, columns, strict=True)]
    return cells.content_of(cells.json_objects(table.column_names, values, len(table), end="\n"))


class TabbedWriter(TextWriter):
    def encode(self, table: pa.Table) -> Encoded:
        labels = cells.as_plain(table["label"].combine_chunks())
        for label in labels.filter(pc.match_substring_regex(labels, r"[\t\r\n]"))[:1].to_pylist():
            raise HowdahError(
                f"The label {quoted(label)} does not fit on a line before a tab. Write JSON Lines instead."
            )
        texts = pc.replace_substring_regex(cells.as_plain(table["text"].combine_chunks()), r"[\t\r\n]", " ")
        return Encoded(table, self._packed(cells.content_of(cells.joined(labels, "\t", texts, "\n"))))


class OriginalsWriter(TextWriter):
    """A table's first column is lines as they were read. Any other becomes the last key of a line's JSON object."""

    def encode(self, table: pa.Table) -> Encoded:
        lines, *others = (column.combine_chunks() for column in table.columns)
        for key, values in zip(table.column_names[1:], others, strict=True):
            lines = _with_member(lines, key, values)
        return Encoded(table, self._packed(cells.content_of(lines)))


def _with_member(lines: pa.Array, key: str, values: pa.Array) -> pa.Array:
    opened = pc.binary_slice(pc.ascii_rtrim_whitespace(lines).view(pa.large_binary()), 0, -1).view(cells.TEXT)
    commas = pc.if_else(pc.ends_with(pc.ascii_rtrim_whitespace(opened), "{"), "", ", ").cast(cells.TEXT)
    return cells.joined(opened, commas, f"{json_line(key)}: ", cells.as_json(values), "}\n")


class WetWriter(TextWriter):
    """A table's one column is records as they were read. Readers of WARC want each one compressed alone."""

    def __init__(self, file: IO[bytes], compression: str | None, preamble: bytes) -> None:
        super().__init__(file, compression)
        self._put(self._packed(preamble))

    def encode(self, table: pa.Table) -> Encoded:
        return Encoded(table, b"".join(map(self._packed, table.column(0).to_pylist())))
