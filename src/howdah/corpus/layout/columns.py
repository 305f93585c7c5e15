"""Finds the text, the label and the id among the columns of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import cut_runs, starts_of
from howdah.corpus.io.source import Source
from howdah.corpus.layout.remembered import recall, remember
from howdah.corpus.layout.usual_names import ID_NAMES, LABEL_NAMES, TEXT_NAMES, find_named, simplified
from howdah.corpus.options import ColumnName
from howdah.documents.batch import BATCH_BYTES, IN_USE, Batch
from howdah.documents.tally import Tally, chosen
from howdah.errors import listed, quoted

JSON_SHAPE = 'JSON must have an object for each document, as pandas writes with orient="records".'


@dataclass(frozen=True)
class Layout:
    """The positions of the columns that Howdah reads."""

    texts: tuple[int, ...]
    label: int | None
    id: int | None
    tally: Tally = Tally()  # what the user is told of the choice, and what a model remembers of it

    @property
    def used(self) -> list[int]:
        return sorted({index for index in (*self.texts, self.label, self.id) if index is not None})

    def batches(self, names: Sequence[str], columns: dict[int, pa.Array], source: Source) -> Iterator[Batch]:
        parts = [_as_text(columns[index], "text", source) for index in self.texts]
        space = pa.scalar(" ", pa.large_string())
        texts = parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, space, null_handling="replace")
        labels = None if self.label is None else _as_labels(columns[self.label], source)
        ids = None if self.id is None else _as_id(columns[self.id], source)
        batch = Batch(texts, labels, ids, self._others(names, columns) if source.request.other_columns else None)
        return (batch[rows] for rows in cut_runs(starts_of(batch.sizes + 1), 2 * BATCH_BYTES))

    def _others(self, names: Sequence[str], columns: dict[int, pa.Array]) -> pa.Table:
        kept = {index: column for index, column in columns.items() if index != self.id}
        fields = [
            pa.field(
                names[index] or f"column_{index + 1}", column.type, metadata=IN_USE if index in self.used else None
            )
            for index, column in kept.items()
        ]
        return pa.table(list(kept.values()), schema=pa.schema(fields))


def choose_layout(names: Sequence[str], source: Source) -> Layout:
    options = source.options
    texts = [_given(column, names, "--text-column", source) for column in options.text_columns]
    labels = [] if options.label_column is None else [_given(options.label_column, names, "--label-column", source)]
    ids = [] if options.id_column is None else [_given(options.id_column, names, "--id-column", source)]
    if source.request.labelled and set(texts) & set(labels):
        raise source.error("--text-column and --label-column name the same column.")
    free = [index for index in range(len(names)) if index not in (*texts, *labels, *ids)]
    texts, labels = texts or recall("text", names, free, source), labels or recall("label", names, free, source)
    free = [index for index in free if index not in (*texts, *labels)]
    may_be_joined = bool(texts)
    texts = texts or find_named(TEXT_NAMES, names, free)
    labels = labels or find_named(LABEL_NAMES, names, free)
    ids = ids or find_named(ID_NAMES, names, free)[:1]
    rest = [index for index in free if index not in (*texts, *labels, *ids) and names[index]]
    if len(rest) == 1 and not texts and (labels or not source.request.labelled):
        texts = rest
    elif len(rest) == 1 and texts and not labels and len(names) == 2:
        labels = rest

    unclear = {}
    if not may_be_joined and len(texts) != 1:
        unclear["text"] = "--text-column NAME (repeat it to join several)"
    if source.request.labelled and len(labels) != 1:
        unclear["label"] = "--label-column NAME"
    elif source.request.labelled and options.label_column is None:
        _check_not_predictions(labels[0], names, source)
    if unclear:
        raise source.error(
            f"cannot tell which column holds the {' and which the '.join(unclear)}. "
            f"The columns are {listed(names)}. Choose with {' and '.join(unclear.values())}."
        )
    layout = Layout(tuple(texts), labels[0] if source.request.labelled else None, ids[0] if ids else None)
    unread = [name for index, name in enumerate(names) if name and index not in (*texts, *labels, *ids)]
    if (unread or rest) and not (options.text_columns and (options.label_column or layout.label is None)):
        layout = replace(layout, tally=chosen(" ".join(_describe_choice(layout, unread, names, source))))
    if layout.label is not None:
        layout = replace(layout, tally=layout.tally + remember(texts, layout.label, names))
    return layout


def _describe_choice(layout: Layout, unread: list[str], names: Sequence[str], source: Source) -> Iterator[str]:
    texts = listed(names[index] for index in layout.texts)
    label = "" if layout.label is None else f", and the label from {quoted(names[layout.label])}"
    yield f"Took the text from {texts}{label}."
    if unread:
        yield f"Not read: {listed(unread, 8)}."
    more = find_named(TEXT_NAMES, unread, range(len(unread)))
    if more and label and not (source.options.text_columns or source.request.known_labels):
        yield f"To learn from {quoted(unread[more[0]])} too, give --text-column for it and for {texts}."


def _check_not_predictions(label: int, names: Sequence[str], source: Source) -> None:
    if list(names[label : label + 2]) == ["label", "probability"]:
        raise source.error(
            "the column 'label' looks like a model's answers. Name the column of the true labels with --label-column."
        )


def _given(column: ColumnName, names: Sequence[str], flag: str, source: Source) -> int:
    matches = [index for index, name in enumerate(names) if name == column] or [
        index for index, name in enumerate(names) if simplified(name) == simplified(str(column))
    ]
    if len(matches) == 1 and isinstance(column, str):
        return matches[0]
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    problem = "fits several columns" if len(matches) > 1 else "is not a column"
    raise source.error(
        f"{flag} {quoted(column)} {problem}. Give a number from 1 to {len(names)}, or one of {listed(names)}."
    )


def _as_text(column: pa.Array, role: str, source: Source) -> pa.Array:
    if pa.types.is_nested(column.type):
        raise source.error(
            f"the {role} column holds lists or objects. Choose another with --{role}-column. {JSON_SHAPE}"
        )
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.large_string())
    except pa.ArrowException as error:
        raise source.error(f"the {role} column is not text: {error}.") from None


def _as_labels(column: pa.Array, source: Source) -> pa.Array:
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        starts = starts_of(pc.list_value_length(column).fill_null(0).to_numpy()).astype("int32")
        return pa.ListArray.from_arrays(starts, _as_text(column.flatten(), "label", source))
    return _as_text(column, "label", source)


def _as_id(column: pa.Array, source: Source) -> pa.Array:
    return column if pa.types.is_integer(column.type) else _as_text(column, "id", source)
