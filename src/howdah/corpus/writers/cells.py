"""A column as the text of its cells: plain, quoted for CSV, or JSON."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import starts_of
from howdah.documents.memory import text_array
from howdah.output import json_line, printable

TEXT = pa.large_string()
EMPTY = arrow.scalar("", TEXT)
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x{9f}\x{2028}-\x{202e}\x{2066}-\x{2069}]"  # as in output.py


def joined(*parts: pa.Array | str, between: str = "", skip_nulls: bool = False) -> pa.Array:
    """Each row's parts end to end. A null part makes the row null, unless nulls are skipped."""
    values = [arrow.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*values, null_handling="skip" if skip_nulls else "emit_null")


def content_of(texts: pa.Array) -> pa.Buffer:
    """The bytes of all texts, end to end."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1] if len(texts) else (0, 0)
    return (data or pa.py_buffer(b""))[edges[0] : edges[-1]]


def for_each_value(column: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """A dictionary's few values are converted once each."""
    return convert(column.dictionary).take(column.indices) if pa.types.is_dictionary(column.type) else convert(column)


def as_plain(column: pa.Array) -> pa.Array:
    """Text as it is, numbers and times as Arrow spells them, bytes in base64, and anything nested as JSON."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return for_each_value(column, as_plain)
    if pa.types.is_nested(kind):
        return pc.if_else(column.is_valid(), as_json(column), None)
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind):
        return arrow.array([cell and base64.b64encode(cell).decode() for cell in column.to_pylist()], TEXT)
    try:
        texts = column.cast(TEXT)
    except pa.ArrowException:
        return arrow.array([None if cell is None else str(cell) for cell in column.to_pylist()], TEXT)
    if pa.types.is_floating(kind):  # Arrow writes 1.0 as 1, which would be read back as an integer
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.is_finite(column))
        if is_whole.true_count:
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
    return texts


def as_json(column: pa.Array) -> pa.Array:
    """With no nulls: a missing value is the text `null`."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        texts = for_each_value(column, as_json)
    elif pa.types.is_struct(kind):
        texts = json_objects([own.name for own in kind], list(map(as_json, column.flatten())), len(column))
    elif pa.types.is_map(kind):
        return as_json(column.view(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    elif pa.types.is_nested(kind):
        starts = starts_of(arrow.to_numpy(pc.list_value_length(column).fill_null(0)))
        items = pa.LargeListArray.from_arrays(starts, as_json(column.flatten()))
        texts = joined("[", pc.binary_join(items, arrow.scalar(", ", TEXT)), "]")
    elif pa.types.is_floating(kind):
        texts = as_plain(column)
        if not pc.all(pc.is_finite(column)).as_py():  # JSON has no such numbers
            texts = pc.if_else(pc.is_finite(column), texts, None)
    elif pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_decimal(kind):
        texts = as_plain(column)
    else:
        texts = _json_strings(as_plain(column))
    texts = pc.if_else(column.is_valid(), texts, None) if column.null_count else texts
    return texts.fill_null("null") if texts.null_count else texts


def json_objects(keys: list[str], values: list[pa.Array], rows: int, end: str = "") -> pa.Array:
    """`values` are JSON already. A row leaves out the keys whose values are null."""
    if not keys:
        return pa.repeat(arrow.scalar("{}" + end, TEXT), rows)
    parts: list[pa.Array | str] = []
    for place, (key, column) in enumerate(zip(keys, values, strict=True)):
        start = f"{', ' if place else '{'}{json_line(key)}: "
        parts += [joined(start, column)] if column.null_count else [start, column]
    return joined(*parts, "}" + end, skip_nulls=True)


def _json_strings(texts: pa.Array) -> pa.Array:
    content = content_of(texts).to_pybytes()
    escaped = texts
    for character, escape in _ESCAPES.items():
        if character.encode() in content:
            escaped = pc.replace_substring(escaped, character, escape)
    strings = joined('"', escaped, '"')
    if (rare := pc.match_substring_regex(escaped, _UNPRINTABLE).fill_null(arrow.scalar(False))).true_count:
        strings = pc.replace_with_mask(strings, rare, arrow.array(map(json_line, texts.filter(rare).to_pylist()), TEXT))
    return strings


def as_printable(column: pa.Array) -> pa.Array:
    """With nothing that could act on a terminal."""
    texts = as_plain(column)
    if pa.types.is_integer(column.type) or not (rare := pc.match_substring_regex(texts, _UNPRINTABLE)).true_count:
        return texts
    return pc.replace_with_mask(texts, rare, arrow.array(map(printable, texts.filter(rare).to_pylist()), TEXT))


def json_as_plain(values: pa.Array) -> pa.Array:
    """JSON as a cell shows it: a string without its quotes, null as nothing, and all else as it was written."""
    is_string = pc.starts_with(values, '"').fill_null(arrow.scalar(False))
    strings = values.filter(is_string)
    if b"\\" in content_of(strings).to_pybytes():
        strings = text_array(json.loads(b"[%b0]" % content_of(joined(strings, ",")).to_pybytes())[:-1])
    else:
        strings = pc.binary_slice(strings.view(pa.large_binary()), 1, -1).view(TEXT)
    return pc.replace_with_mask(pc.if_else(pc.equal(values, "null"), None, values), is_string, strings)


def json_as_typed(values: pa.Array) -> pa.Array:
    """In the one Arrow type that holds every value unchanged; or else as `json_as_plain` gives it."""
    values = pc.if_else(pc.equal(values, "null"), None, values)
    if values.null_count == len(values):
        return pa.nulls(len(values))
    if not pc.starts_with(values, '"').true_count:
        objects = json.loads(b"[%b0]" % content_of(joined(values.fill_null("null"), ",")).to_pybytes())[:-1]
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            typed = arrow.array(objects)
            kinds = set(map(type, objects)) - {type(None)}
            is_same = typed.to_pylist() == objects and (bool not in kinds or kinds == {bool})  # True equals 1
            if is_same and "struct<>" not in str(typed.type):  # Parquet has no empty struct
                return typed
    return json_as_plain(values)


def csv_cells(texts: pa.Array, separator: str) -> pa.Array:
    """Quoted where they must be."""
    content = content_of(texts).to_pybytes()
    if any(mark.encode() in content for mark in ('"', separator, "\n", "\r")):
        needs_quotes = pc.match_substring_regex(texts, f'["{separator}\\r\\n]')
        texts = pc.if_else(needs_quotes, quoted_cells(texts), texts)
    return texts


def quoted_cells(texts: pa.Array) -> pa.Array:
    return joined('"', pc.replace_substring(texts, '"', '""'), '"')
