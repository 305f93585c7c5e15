"""Finds the text, the label and the id among the columns of a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from howdah.arrays import cut_runs, starts_of
from howdah.corpus.batch import BATCH_BYTES, IN_USE, Batch, ColumnNames
from howdah.corpus.options import ColumnName
from howdah.corpus.source import Source
from howdah.errors import listed, quoted

# The second set of names counts only where a table has none of the first.
TEXT_NAMES = (
    {"text", "body", "message", "content", "document", "sentence", "tweet", "utterance", "review"},
    {"comment", "description", "title", "subject", "headline", "question", "query", "abstract", "article"}
    | {"texts", "sms", "post", "summary", "review text", "comment text", "message body"},
)
LABEL_NAMES = (
    {"label", "labels", "category", "class", "target", "intent", "sentiment"},
    {"topic", "topics", "tag", "tags", "type", "queue", "categories", "classes", "classification"},
)
JSON_SHAPE = 'JSON must have an object for each document, as pandas writes with orient="records".'
ID_NAMES = ({"id"},)


@dataclass(frozen=True)
class Layout:
    """The positions of the columns that Howdah reads."""

    texts: tuple[int, ...]
    label: int | None
    id: int | None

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


def simplified(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def choose_layout(names: Sequence[str], source: Source) -> Layout:
    options = source.options
    texts = [_given(column, names, "--text-column", source) for column in options.text_columns]
    labels = [] if options.label_column is None else [_given(options.label_column, names, "--label-column", source)]
    ids = [] if options.id_column is None else [_given(options.id_column, names, "--id-column", source)]
    if source.request.labelled and set(texts) & set(labels):
        raise source.error("--text-column and --label-column name the same column.")
    free = [index for index in range(len(names)) if index not in (*texts, *labels, *ids)]
    if known := source.request.known_columns:
        texts = texts or _all_of(known.texts, names, free)
        labels = labels or _all_of([known.label], names, free)
        free = [index for index in free if index not in (*texts, *labels)]
        _check_found(known, bool(texts), bool(labels) or not source.request.labelled, names, source)
    may_be_joined = bool(texts)
    texts = texts or _usual(TEXT_NAMES, names, free)
    labels = labels or _usual(LABEL_NAMES, names, free)
    ids = ids or _usual(ID_NAMES, names, free)[:1]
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
        label = "" if layout.label is None else f", and the label from {quoted(names[layout.label])}"
        others = f" Not read: {listed(unread, 8)}." if unread else ""
        if not may_be_joined and not source.request.known_labels and layout.label is not None:
            others += _advice_to_join(texts[0], unread, names)
        source.tally.choices.add(f"Took the text from {listed(names[index] for index in texts)}{label}.{others}")
    if source.request.labelled and _is_unusual(texts, labels, names):
        source.tally.columns.add(ColumnNames(tuple(simplified(names[i]) for i in texts), simplified(names[labels[0]])))
    return layout


def _check_found(known: ColumnNames, has_text: bool, has_label: bool, names: Sequence[str], source: Source) -> None:
    """Only a plain table, such as `convert` writes, may do without a model's columns."""
    if (has_text and has_label) or {simplified(name) for name in names} <= {"", "id", "text", "label"}:
        return
    role, wanted = ("label", [known.label]) if has_text else ("text", list(known.texts))
    raise source.error(
        f"the model takes its {role} from {listed(wanted)}, and the columns here are {listed(names)}. "
        f"Choose with --{role}-column."
    )


def _check_not_predictions(label: int, names: Sequence[str], source: Source) -> None:
    if list(names[label : label + 2]) == ["label", "probability"]:
        raise source.error(
            "the column 'label' looks like a model's answers. Name the column of the true labels with --label-column."
        )


def _advice_to_join(text: int, unread: list[str], names: Sequence[str]) -> str:
    more = [name for name in unread if any(simplified(name) in tier for tier in TEXT_NAMES)]
    return (
        f" To learn from {quoted(more[0])} too, give --text-column for it and for {quoted(names[text])}."
        if more
        else ""
    )


def _is_unusual(texts: list[int], labels: list[int], names: Sequence[str]) -> bool:
    """Whether named columns were joined, or took the place of one that would be read without a flag."""
    if any(not names[index] or names[index].isdecimal() for index in (*texts, *labels)):
        return False
    usual = (_usual(tiers, names, list(range(len(names)))) for tiers in (TEXT_NAMES, LABEL_NAMES))
    return len(texts) > 1 or any(len(a) == 1 and a != b for a, b in zip(usual, (texts, labels), strict=True))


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


def _all_of(wanted: Sequence[str], names: Sequence[str], free: list[int]) -> list[int]:
    found = [_usual([{name}], names, free) for name in wanted]
    return [places[0] for places in found] if all(len(places) == 1 for places in found) else []


def _usual(tiers: Sequence[set[str]], names: Sequence[str], free: list[int]) -> list[int]:
    found = ([index for index in free if simplified(names[index]) in tier] for tier in tiers)
    return next(filter(None, found), [])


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
