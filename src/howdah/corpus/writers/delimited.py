"""Writes CSV and TSV."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.corpus.io.cell_values import cell_text
from howdah.corpus.io.formulas import guarded
from howdah.corpus.writers import cells
from howdah.corpus.writers.writer import Encoded, TextWriter
from howdah.documents.batch import RAW_JSON, has_mark
from howdah.documents.tally import noted

GUARDED = "cells that a spreadsheet would run, and put an apostrophe before each (--exact-cells does not)"


class CsvWriter(TextWriter):
    def __init__(
        self,
        file: IO[bytes],
        compression: str | None,
        separator: str,
        exact_cells: bool,
        with_byte_order_mark: bool = False,
        above: Iterable[Sequence[Any]] | None = None,
    ) -> None:
        """`above` are any titles and header. By default, that is the names of the first table's columns."""
        super().__init__(file, compression)
        self._separator = separator
        self._exact_cells = exact_cells
        self._needs_header = above is None
        self._put(self._packed(codecs.BOM_UTF8 * with_byte_order_mark))
        self._put_above(above or ())

    def encode(self, table: pa.Table) -> Encoded:
        lines, guards = csv_lines(table, self._separator, self._exact_cells)
        return Encoded(table, self._packed(cells.content_of(lines)), noted(GUARDED, guards))

    def write_cells(self, rows: Iterable[Sequence[Any]]) -> None:
        """Rows of one width, with values of any type."""
        self.write(_as_text(rows))

    def _append(self, encoded: Encoded) -> None:
        if self._needs_header:
            self._needs_header = False
            self._put_above([encoded.table.column_names])
        super()._append(encoded)

    def _put_above(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:  # titles differ in width
            encoded = self.encode(_as_text([row]))
            self._put(encoded.content)
            self.tally += encoded.tally


def _as_text(rows: Iterable[Sequence[Any]]) -> pa.Table:
    texts = (["" if cell is None else cell_text(cell) for cell in column] for column in zip(*rows, strict=True))
    columns = [arrow.array(column, cells.TEXT) for column in texts]
    return pa.table(columns, [""] * len(columns))


def csv_lines(table: pa.Table, separator: str, exact: bool) -> tuple[pa.Array, int]:
    """Also gives the number of cells that were guarded, which is none if `exact`."""
    plain, guards = [], 0
    for own, chunks in zip(table.schema, table.columns, strict=True):
        column = chunks.combine_chunks()
        indices = column.indices if pa.types.is_dictionary(column.type) else None
        values = column if indices is None else column.dictionary
        texts = cells.json_as_plain(values) if has_mark(own, RAW_JSON) else cells.as_plain(values)
        if not (exact or pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
            texts, which = guarded(texts)
            guards += int((which if indices is None else which[arrow.to_numpy(indices.drop_null())]).sum())
        plain.append((texts, indices))

    def lines(quote: Callable[[pa.Array], pa.Array]) -> pa.Array:
        parts = [
            (quote(texts) if indices is None else quote(texts).take(indices)).fill_null(cells.EMPTY)
            for texts, indices in plain
        ]
        return cells.joined(parts[0], *chain.from_iterable([separator, part] for part in parts[1:]), "\r\n")

    rows = lines(partial(cells.csv_cells, separator=separator))
    if separator == "\t" and b'"' in cells.content_of(rows).to_pybytes():
        # A cell with line breaks and tabs could pass for several rows, unless its neighbours have quotes too.
        unclear = pc.match_substring_regex(rows, r"[\r\n](?s:.*)\t")
        rows = (
            pc.if_else(unclear, lines(lambda texts: cells.quoted_cells(texts.fill_null(""))), rows)
            if unclear.true_count
            else rows
        )
    return rows, guards
