"""A table's columns, turned into batches of texts, labels and ids."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import cut_runs, starts_of
from howdah.corpus.io.source import Source
from howdah.corpus.layout.filled import OwnColumns, own_columns, verdicts_on
from howdah.documents.batch import BATCH_BYTES, IN_USE, RAW_JSON, STORAGE_MARKS, Batch, has_mark, marked
from howdah.documents.cells.cleaning import cleaned
from howdah.documents.review import Verdict
from howdah.documents.tally import Tally
from howdah.documents.with_fields import joined, without_marks
from howdah.errors import HowdahError, listed, quoted

JSON_SHAPE = 'JSON must have an object for each document, as pandas writes with orient="records".'
YES = ("1", "1.0", "true", "yes", "y", "x")
NO = ("0", "0.0", "false", "no", "n")


@dataclass(frozen=True)
class Layout:
    """The columns that Howdah reads, by their places in `names`."""

    names: tuple[str, ...]
    texts: tuple[int, ...]
    labels: tuple[int, ...] = ()  # several each say whether the label that they are named after applies
    id: int | None = None
    constants: dict[str, str | None] = field(default_factory=dict)  # those that the file's path gives
    fields: tuple[int, ...] = ()  # in the order of the request's
    tally: Tally = Tally()  # what the user is told of the choice, and what a model remembers of it

    @cached_property
    def own(self) -> OwnColumns:
        """Those that `--fill` has added for its labels."""
        return own_columns(self.names, self.labels[0]) if len(self.labels) == 1 else OwnColumns()

    @property
    def used(self) -> list[int]:
        """The columns that a reader must give to `batches`."""
        chosen = {*self.texts, *self.labels, self.id, *self.own, *self.fields}
        return sorted(index for index in chosen if index is not None and self.names[index] not in self.constants)

    def batches(
        self,
        columns: dict[int, pa.Array],
        source: Source,
        others: pa.Table | None = None,
        gaps: pa.Array = None,
        originals: Any = None,
        numbers: pa.Array = None,
    ) -> Iterator[Batch]:
        """`others` are all columns as they came. By default, they are `columns`."""
        if others is None and source.request.other_columns:
            others = pa.table(list(columns.values()), [self.names[index] for index in columns])
        rows = len(others if others is not None else next(iter(columns.values())))
        constants = {
            key: pa.repeat(arrow.scalar(value, pa.large_string()), rows) for key, value in self.constants.items()
        }
        columns = columns | {self.names.index(key): column for key, column in constants.items()}

        parts = [self._as_text(index, columns[index], "text", source) for index in self.texts]
        space = arrow.scalar(" ", pa.large_string())
        texts = parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, space, null_handling="replace")
        if self.fields:
            texts = joined(texts, list(self._cells(columns, source)))
        elif source.request.fields:
            texts = without_marks(texts)
        ids = None if self.id is None else columns[self.id]
        if self.id is not None and not pa.types.is_integer(columns[self.id].type):
            ids = self._as_text(self.id, ids, "id", source)
        batch = Batch(
            texts,
            self._labels(columns, source),
            ids,
            None if others is None else self._kept(others, constants),
            gaps=gaps,
            originals=originals,
            rows=numbers,
        )
        if self.own.answer is not None:
            batch = self._without_own_answers(batch, columns, source)
        return (batch[rows] for rows in cut_runs(starts_of(batch.sizes + 1), 2 * BATCH_BYTES))

    def _cells(self, columns: dict[int, pa.Array], source: Source) -> Iterator[pa.Array]:
        try:
            yield from map(cleaned, (columns[index] for index in self.fields), source.request.fields)
        except HowdahError as error:
            raise source.error(str(error)) from None

    def _without_own_answers(self, batch: Batch, columns: dict[int, pa.Array], source: Source) -> Batch:
        probabilities, answers = (
            pa.nulls(len(batch), pa.large_string())
            if index is None
            else self._as_text(index, columns[index], "label", source)
            for index in self.own
        )
        labels = batch.labels
        if is_list(labels.type):  # as `convert` writes them
            labels = pc.binary_join(labels, arrow.scalar("|", pa.large_string()))
        verdicts = verdicts_on(labels, answers, probabilities)
        labels = batch.labels.take(arrow.array(np.arange(len(batch)), mask=verdicts == Verdict.UNCHECKED))
        parts = {"verdict": arrow.array(verdicts), "answer": answers, "probability": probabilities}
        return replace(batch, labels=labels, filled=pa.StructArray.from_arrays(list(parts.values()), list(parts)))

    def _kept(self, others: pa.Table, constants: dict[str, pa.Array]) -> pa.Table:
        """An id column stays under its own name too, unless that is `id`."""
        in_use = {self.names[own[0]] for own in (self.texts, self.labels) if len(own) == 1}
        twin = self.names[self.id] if self.id is not None and self.names[self.id].casefold() == "id" else None
        for key, column in constants.items():
            others = others.append_column(key, column)
        places = [place for place, name in enumerate(others.column_names) if name != twin]
        fields = []
        for place in places:
            old = others.schema.field(place)
            marks = [mark for mark in (RAW_JSON, *STORAGE_MARKS) if has_mark(old, mark)] + [IN_USE] * (
                old.name in in_use
            )
            fields.append(marked(old.name or f"column_{place + 1}", others.column(place), *marks))
        return pa.table(others.select(places).columns, schema=pa.schema(fields))

    def _labels(self, columns: dict[int, pa.Array], source: Source) -> pa.Array | None:
        if len(self.labels) != 1:
            return self._one_hot(columns, source) if self.labels else None
        (index,) = self.labels
        column = columns[index]
        if not is_list(column.type):
            return self._as_text(index, column, "label", source)
        if is_list(column.type.value_type):
            raise source.error(
                f"{quoted(self.names[index])} holds lists of lists, such as spans inside a text. Howdah labels whole "
                "texts, so it needs a label, or a list of labels, for each."
            )
        starts = starts_of(arrow.to_numpy(pc.list_value_length(column).fill_null(0))).astype("int32")
        labels = self._as_text(index, column.flatten(), "label", source)
        return pa.ListArray.from_arrays(starts, labels, mask=column.is_null())

    def _one_hot(self, columns: dict[int, pa.Array], source: Source) -> pa.Array:
        """A row whose cells are all empty has not been labelled yet."""
        applies, is_filled = [], []
        for index in self.labels:
            cells = self._as_text(index, columns[index], "label", source).fill_null("")
            cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
            for odd in sorted(set(cells.unique().to_pylist()) - {*YES, *NO, ""}):
                raise source.error(
                    f"with several --label-column, each column is one label and holds 1 or 0. "
                    f"{quoted(self.names[index])} holds {quoted(odd)}. Name just one column."
                )
            applies.append(arrow.to_numpy(pc.is_in(cells, arrow.array(YES, cells.type))))
            is_filled.append(arrow.to_numpy(pc.not_equal(cells, "")))
        table = np.column_stack(applies)
        names = arrow.array([self.names[index] for index in self.labels], pa.large_string()).take(table.nonzero()[1])
        starts = starts_of(table.sum(axis=1)).astype("int32")
        return pa.ListArray.from_arrays(starts, names, mask=arrow.array(~np.any(is_filled, axis=0)))

    def _as_text(self, index: int, column: pa.Array, role: str, source: Source) -> pa.Array:
        name = self.names[index]
        was_chosen = bool(source.options.text_columns or source.request.remembered.columns)
        if role == "text" and was_chosen and is_list(column.type) and not pa.types.is_nested(column.type.value_type):
            # Paragraphs, or the turns of a chat.
            turns = column.cast(pa.large_list(pa.large_string()))
            return pc.binary_join(turns, arrow.scalar("\n", pa.large_string()))
        if pa.types.is_nested(column.type):
            inner = [path for path in self.names if path.startswith(f"{name}.")]
            cure = (
                f"Name a field in it with --{role}-column: {listed(inner, 8)}."
                if inner
                else f"Choose another with --{role}-column."
            )
            raise source.error(f"the {role} column {quoted(name)} holds lists or objects. {cure} {JSON_SHAPE}")
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
        try:
            return column.cast(pa.large_string())
        except pa.ArrowException as error:
            raise source.error(f"the {role} column is not text: {error}.") from None


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))
