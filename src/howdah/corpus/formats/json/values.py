"""JSON values as Arrow columns."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.documents.batch import RAW_JSON, marked
from howdah.documents.labels import as_text
from howdah.documents.memory import text_array
from howdah.kernels.json_spans import members

Record = dict[str, Any]

_TYPES = {int: pa.int64(), bool: pa.bool_(), list: pa.list_(pa.large_string())}


def keys_in(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def arrow_type(values: list[Any]) -> pa.DataType:
    """What to ask Arrow's parser for, going by the last value that is not null."""
    last = next((value for value in reversed(values) if value is not None), "")
    return (
        pa.list_(pa.int64())
        if last and isinstance(last, list) and type(last[0]) is int
        else _TYPES.get(type(last), pa.large_string())
    )


def struct_of(leaves: list[tuple[list[str], pa.DataType]]) -> pa.DataType:
    """The nested type that has each of these types at its keys."""
    branches = defaultdict(list)
    for (key, *rest), kind in leaves:
        branches[key].append((rest, kind))
    if any(len(below) > 1 and not all(rest for rest, _ in below) for below in branches.values()):
        raise TypeError("One key is both a value and an object.")
    return pa.struct({key: struct_of(below) if below[0][0] else below[0][1] for key, below in branches.items()})


def column(values: list[Any]) -> pa.Array:
    """A text, label or id column: whole numbers, texts, or lists of texts. Any other shape is refused further on."""
    # Label Studio writes several labels as {"choices": [...]}.
    values = [value.get("choices", value) if isinstance(value, dict) else value for value in values]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    if any(isinstance(item, dict) for item in items):
        return pa.nulls(len(values), pa.struct([]))
    if any(isinstance(item, list) for item in items):
        return pa.nulls(len(values), pa.list_(pa.list_(pa.null())))
    if any(isinstance(value, list) for value in values):
        lists = (
            list(map(_text, value)) if isinstance(value, list) else _text(value) and [_text(value)] for value in values
        )
        return arrow.array([None if labels == "" else labels for labels in lists], pa.list_(pa.large_string()))
    if {type(value) for value in values if value is not None} == {int}:
        with suppress(OverflowError):
            return arrow.array(values, pa.int64())
    return text_array(list(map(_text, values)))


def _text(value: object) -> str | None:
    if value is None or value != value:  # Python and pandas write NaN for a missing value
        return None
    return as_text(value).encode(errors="replace").decode()  # type: ignore[arg-type]


def raw_columns(data: bytes, rows: int) -> pa.Table:
    """A column for each key of some sound objects, with its values as they were written."""
    objects, pieces, keys = _members(data)
    codes = arrow.to_numpy(keys.indices)
    places: dict[str, Array] = defaultdict(lambda: np.full(rows, -1))
    for code, key in enumerate(keys.dictionary.to_pylist()):
        own = np.flatnonzero(codes == code)
        places[_text(json.loads(key)) or ""][objects[own]] = 4 * own + 2
    columns = [pc.ascii_trim_whitespace(pieces.take(arrow.array(own, mask=own < 0))) for own in places.values()]
    if not columns:
        return pa.table({"": pa.nulls(rows)}).select([])
    return pa.table(columns, schema=pa.schema(marked(key, columns[0], RAW_JSON) for key in places))


def has_only_keys(data: bytes, keys: list[str]) -> bool:
    """Whether some objects have no others, and these are written in the usual way."""
    usual = {json.dumps(key, ensure_ascii=False) for key in keys}
    return usual.issuperset(_members(data)[2].dictionary.to_pylist())


def _members(data: bytes) -> tuple[Array, pa.Array, pa.DictionaryArray]:
    """Each member's object; its four pieces: the key, the colon, the value, and all up to the next key; and its key."""
    objects, key_starts, value_starts, ends = members(data).T
    edges = np.append(np.column_stack([key_starts, value_starts - 1, value_starts, ends]), len(data))
    pieces = pa.Array.from_buffers(pa.large_string(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(data)])
    return objects, pieces, pc.ascii_trim_whitespace(pieces.take(np.arange(0, len(pieces), 4))).dictionary_encode()
