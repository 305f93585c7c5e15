"""What JSON Lines and JSON arrays share: objects, turned into columns."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.documents.batch import Batch
from howdah.documents.memory import text_array

Record = dict[str, Any]

# NaN, which Python and pandas write for a missing value, is read as one.
DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def names_in(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def batches(records: list[Record], names: list[str], layout: Layout, source: Source) -> Iterator[Batch]:
    if source.request.other_columns:
        names = names_in([dict.fromkeys(names), *records])
    columns = {
        index: (_column if index in layout.used else _other_column)([record.get(name) for record in records])
        for index, name in enumerate(names)
        if index in layout.used or source.request.other_columns
    }
    return layout.batches(names, columns, source)


def _column(values: list[Any]) -> pa.Array:
    if any(isinstance(value, dict) for value in values):
        return pa.nulls(len(values), pa.struct([]))
    if any(isinstance(value, list) for value in values):
        lists = (value if isinstance(value, list) else [value] for value in values)
        return pa.array([list(map(_text, items)) for items in lists], pa.list_(pa.large_string()))
    if {type(value) for value in values if value is not None} == {int}:
        return _other_column(values)
    return text_array(list(map(_text, values)))


def _other_column(values: list[Any]) -> pa.Array:
    """In its own type, where it has just one."""
    try:
        if any(value is not None for value in values):
            return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return text_array(list(map(_text, values)))


def _text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text and text.encode(errors="replace").decode()
