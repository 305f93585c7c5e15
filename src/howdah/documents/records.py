"""Tables that are already in Python, for a model with fields: a DataFrame, an Arrow table, or a list of dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.documents.batch import BATCH_ROWS
from howdah.documents.cells.cleaning import TEXT, as_cell, cleaned
from howdah.documents.remembered import ColumnNames, Remembered
from howdah.documents.usual_names import TEXT_NAMES, find_named, simplified
from howdah.documents.with_fields import joined
from howdah.errors import HowdahError, listed, quoted
from howdah.fields import KINDS, MAIL_FIELDS, Fields


def is_frame(values: object) -> bool:
    return len(getattr(values, "shape", ())) == 2 and (hasattr(values, "columns") or hasattr(values, "column_names"))


def remembering(text_column: str | Sequence[str]) -> Remembered:
    names = [text_column] if isinstance(text_column, str) else text_column
    return Remembered(ColumnNames(tuple(map(simplified, names)), ()))


def documents_of(records: Any, fields: Fields, remembered: Remembered) -> Iterator[pa.Array]:
    """`records` is a frame, or an iterator of dicts."""
    if is_frame(records):
        names = list(getattr(records, "column_names", records.columns))
        pieces: Iterable[Any] = (records[start : start + BATCH_ROWS] for start in range(0, len(records), BATCH_ROWS))
        for piece in pieces:
            yield _documents({name: piece[name] for name in names}, fields, remembered)
        return
    names = []
    while rows := list(islice(records, BATCH_ROWS)):
        for row in rows:
            if not isinstance(row, Mapping):
                raise HowdahError(f"The list has both records and other things, such as {quoted(row)}.")
        names = list(dict.fromkeys(chain(names, *rows)))
        yield _documents({name: _values(rows, name) for name in names}, fields, remembered)


def _values(rows: Sequence[Mapping[Any, Any]], name: Any) -> Iterator[Any]:
    return (row.get(name) for row in rows)


def _documents(columns: dict[Any, Any], fields: Fields, remembered: Remembered) -> pa.Array:
    names = list(map(str, columns))
    values = list(columns.values())

    def places_of(name: str) -> list[int]:
        return find_named([{simplified(name)}], names, range(len(names)))

    of_fields = [places_of(field.name)[:1] for field in fields]
    for field, places in zip(fields, of_fields, strict=True):
        if not places and fields != MAIL_FIELDS:
            raise HowdahError(lacks_field(field.name, names))
    others = [place for place in range(len(names)) if [place] not in of_fields]
    texts = [
        place for name in (remembered.columns.texts if remembered.columns else ()) for place in places_of(name)[:1]
    ]
    if not remembered.columns or len(texts) < len(remembered.columns.texts):
        may_stand_in = not (remembered.columns and remembered.columns.required)
        texts = find_named(TEXT_NAMES if may_stand_in else [{"text"}], names, others)
        if len(texts) != 1:
            beside = f"Beside the fields, the columns are {listed(names[place] for place in others) or 'none'}."
            if remembered.columns:
                raise HowdahError(f"The text is in {listed(remembered.columns.texts)}, which is missing. {beside}")
            raise HowdahError(f"There is no telling which column has the text. {beside} Call its column 'text'.")
    arrays = {place: _as_array(values[place]) for place in {*texts, *chain(*of_fields)}}
    parts = [arrays[place].cast(TEXT) for place in texts]
    text = pc.binary_join_element_wise(*parts, arrow.scalar(" ", TEXT), null_handling="replace")
    none = pa.nulls(len(text), TEXT)
    return joined(
        text, [cleaned(arrays[own[0]] if own else none, field) for field, own in zip(fields, of_fields, strict=True)]
    )


def lacks_field(name: str, columns: Iterable[str]) -> str:
    lacks = f"The field {quoted(name)} is not among the columns {listed(columns)}."
    kinds = f" After a colon, the kinds are {listed(KINDS, len(KINDS))}." * (":" in name)
    return f"{lacks}{kinds} Check the name, or add the column, with empty cells if need be."


def _as_array(column: Any) -> pa.Array:
    if hasattr(column, "__arrow_c_stream__") and str(getattr(column, "dtype", "")) != "object":
        return pa.chunked_array(column).combine_chunks()
    if isinstance(column, pa.Array):
        return column
    cells = [value if type(value) is str else as_cell(value) for value in column]
    return arrow.array([cell and cell.encode(errors="replace").decode() for cell in cells], TEXT)
