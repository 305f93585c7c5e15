"""Writes a table anew from the values of its cells, as CSV or as a workbook of one sheet."""

import re
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.editing.editor import WHOLE_NUMBER, Editor, Edits
from howdah.corpus.editing.placing import Places
from howdah.corpus.io.formulas import unguarded
from howdah.corpus.io.source import Form
from howdah.corpus.writers.delimited import CsvWriter
from howdah.corpus.writers.workbook import WorkbookWriter
from howdah.documents.batch import Batch
from howdah.documents.tally import chosen

ERROR = re.compile(r"#[A-Z/0_]+[!?]?")


class ValuesEditor(Editor):
    def __init__(self, file: IO[bytes], form: Form, separator: str | None, exact_cells: bool, fills: bool) -> None:
        """Without a `separator`, it writes a workbook. If it `fills`, it adds Howdah's own columns."""
        super().__init__()
        self._form = form
        self._is_typed = separator is None
        above = [list(row) for row in form.above]
        names = list(form.names)
        if not above and (fills or not form.label_columns):
            names = _names_for(form)
            above = [list(names)]
            self.tally = chosen("The table had no header. It has one now, which names Howdah's own columns.")
        width = len(above[-1]) if above else 0
        self._places = Places.among(names, form.label_columns, fills, lambda count: range(width, width + count))
        if self._places.new_names:
            above[-1] += self._places.new_names.values()
        self._writer = (
            WorkbookWriter(file, None, form.sheet, above)
            if separator is None
            else CsvWriter(file, None, separator, exact_cells, with_byte_order_mark=True, above=above)
        )
        self.enter_context(self._writer)

    def is_locked(self, batch: Batch) -> Array:
        if self._form.sheet is None or not self._form.label_columns:
            return np.zeros(len(batch), bool)
        return np.array([bool(ERROR.fullmatch(str(cell))) for cell in batch.originals[:, self._places.label]], bool)

    def edit(self, batch: Batch, edits: Edits) -> None:
        rows = batch.originals
        if isinstance(rows, pa.Table):
            rows = np.array([unguarded(column.combine_chunks()).to_pylist() for column in rows.columns], object).T
        rows = np.column_stack([rows, np.full((len(batch), len(self._places.new_names)), None)])
        changes: list[tuple[pa.Array, Callable[[str], Any]]] = [
            (edits.labels, self._as_label),
            (edits.probabilities, float if self._is_typed else str),
            (edits.answers, self._as_label),
        ]
        for column, (cells, typed) in zip([self._places.label, *self._places.own], changes, strict=True):
            if column is not None:
                values = [cell and typed(cell) for cell in cells.drop_null().to_pylist()]
                rows[arrow.to_numpy(cells.is_valid()), column] = np.array(values, object)
        self._writer.write_cells(rows)

    def _as_label(self, cell: str) -> str | int:
        return int(cell) if self._form.sheet is not None and re.fullmatch(WHOLE_NUMBER, cell) else cell

    def finish(self) -> None:
        self._writer.finish()
        self.tally += self._writer.tally


def _names_for(form: Form) -> list[str]:
    """Such that the table is then read as it was before: by the usual names, or else by a model's numbers."""
    if len(form.names) != 1 + len(form.label_columns):
        return list(form.names)
    return ["label", "text"] if form.label_columns == (0,) else ["text", "label"][: len(form.names)]
