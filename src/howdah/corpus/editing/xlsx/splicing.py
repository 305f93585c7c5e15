"""Puts the edits into a sheet's rows."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array
from howdah.corpus.editing.editor import Edits
from howdah.corpus.editing.placing import Places
from howdah.corpus.editing.xlsx.cells import Rows, Splices, as_digits, new_cells, spliced
from howdah.corpus.editing.xlsx.styles import Styles
from howdah.corpus.editing.xlsx.survey import Survey
from howdah.corpus.writers.cells import TEXT
from howdah.kernels.sheet_cells import END_OF_ROW


class Splicer:
    def __init__(self, places: Places, header_row: int, text: int) -> None:
        """New names get the format of the one over the column `text`."""
        self._label, self._own, self._new_names = places
        self._header_row, self._text = header_row, text
        self._parts: list[tuple[Array, Edits]] = []

    def add(self, rows: Array, edits: Edits) -> None:
        self._parts.append((rows, edits))

    def prepared(self, styles: Styles, survey: Survey, prefix: bytes) -> Callable[[Rows], bytes]:
        """Adds the formats that it needs to `styles`. What it returns can run on any thread."""
        none = arrow.array([], TEXT)
        numbers, edits = zip(
            (np.empty(0, np.int64), Edits(none, none, none, np.empty(0, bool))), *self._parts, strict=True
        )
        *columns, tints = zip(*edits, strict=True)
        self._rows, self._is_tinted = np.concatenate(numbers), np.concatenate(tints)
        self._values = list(map(pa.chunked_array, columns))
        self._old_styles, self._column_style, self._prefix = survey.label_styles, survey.column_style, prefix
        wanted = (False, bool(self._is_tinted.any()))
        self._new_styles = np.array([[styles.with_tint(old, own) for own in wanted] for old in survey.label_styles])
        return self._spliced

    def _spliced(self, rows: Rows) -> bytes:
        start, end = np.searchsorted(self._rows, rows.cells["row"][[0, -1]] + [0, 1])
        # A row that is not in the XML is blank, and has no edits.
        is_there = np.isin(self._rows[start:end], rows.cells["row"])
        numbers, is_tinted = self._rows[start:end][is_there], self._is_tinted[start:end][is_there]
        labels, probabilities, answers = (
            own[start:end].combine_chunks().filter(arrow.array(is_there)) for own in self._values
        )
        by_column = {self._label: [*self._labels(rows, numbers, labels, is_tinted), *self._name(rows, self._label)]}
        for column, values in zip(self._own, (probabilities, answers), strict=True):
            if column is not None:
                cells, is_found = rows.at(numbers, column)
                # On a protected sheet, an answer can be cleared where its label can be changed.
                usual = self._label_styles(rows, numbers)[1] if column == self._own.answer else 0
                styles = np.where(is_found & (column not in self._new_names), cells["style"], usual)
                by_column[column] = [self._cells(rows, numbers, column, values, styles), *self._name(rows, column)]
        xml = spliced(rows.xml, [own for column in sorted(by_column) for own in by_column[column]])
        return _without_spans(xml, self._prefix) if self._new_names else xml

    def _labels(self, rows: Rows, numbers: Array, labels: pa.Array, is_tinted: Array) -> Iterator[Splices]:
        old, plain, tinted = self._label_styles(rows, numbers)
        new = np.where(is_tinted, tinted, plain)
        yield self._cells(rows, numbers, self._label, labels, new)
        # These have become the user's since they were tinted.
        cells, is_found = rows.at(numbers, self._label)
        is_faded = is_found & (new != old) & ~is_tinted & arrow.to_numpy(labels.is_null())
        yield Splices(cells["style_start"][is_faded], cells["style_end"][is_faded], as_digits(new[is_faded]))

    def _label_styles(self, rows: Rows, numbers: Array) -> tuple[Array, ...]:
        """Each row's as it is, without the tint, and with it."""
        cells, is_found = rows.at(numbers, self._label)
        row_styles = rows.at(numbers, END_OF_ROW)[0]["style"]
        old = np.where(is_found, cells["style"], np.where(row_styles < 0, self._column_style, row_styles))
        old *= self._label not in self._new_names
        return old, *self._new_styles[np.searchsorted(self._old_styles, old)].T

    def _name(self, rows: Rows, column: int) -> Iterator[Splices]:
        header = np.array([self._header_row])
        if column in self._new_names and self._header_row in rows.cells["row"]:
            text, is_found = rows.at(header, self._text)
            name = arrow.array([self._new_names[column]], TEXT)
            yield self._cells(rows, header, column, name, text["style"] * is_found, is_name=True)

    def _cells(
        self, rows: Rows, numbers: Array, column: int, values: pa.Array, styles: Array, is_name: bool = False
    ) -> Splices:
        is_edited = arrow.to_numpy(values.is_valid())
        cells, is_found = rows.at(numbers[is_edited], column)
        are_numbers = column == self._own.probability and not is_name
        texts = new_cells(numbers[is_edited], column, values.drop_null(), styles[is_edited], self._prefix, are_numbers)
        return Splices(cells["start"], np.where(is_found, cells["end"], cells["start"]), texts)


def _without_spans(xml: bytes, prefix: bytes) -> bytes:
    """A row may say which columns it has, as a hint that would now be wrong."""
    return b"".join(re.split(rb'(<%brow [^>]*?) spans="[^"]*"' % re.escape(prefix), xml))
