"""Brings a field's column into plain form, so that the same row is the same document in any file and in Python.

A cell such as 1,234 or 3/4/2026 can be read in two ways. The other cells of its batch decide, or else the user does.
"""

import math
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.documents.cells import dates, numbers
from howdah.errors import HowdahError, quoted
from howdah.fields import Field

TEXT = pa.large_string()
MISSING = ("", "-", "--", "n/a", "na", "#n/a", "nan", "null", "none", "nat")  # in a column of numbers or dates
LONGEST_VALUE = 50  # bytes in a number or a date
MEANT = {"number": ".", "number-comma": ",", "date-dmy": "dmy", "date-mdy": "mdy"}
_BOOLEANS = {"true": "1", "True": "1", "TRUE": "1", "false": "0", "False": "0", "FALSE": "0"}
_CURES = {".": ("number", "number-comma"), "dmy": ("date-dmy", "date-mdy")}
_ODD_SPACING = r"^ | $|  |[^\S ]|[^\P{Z} ]"
_WHOLE_NUMBER = r"^([0-9]+|-[1-9][0-9]*)$"  # it stays as it is, with any zeros in front
_PLAIN_FRACTION = r"^-?(0|[1-9][0-9]*)\.([0-9]{1,2}|[0-9]{4,})$"
_ISO_TIME = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2})(:[0-9.]+)?(Z|[-+][0-9:]+)?$"
_PLAIN_DATE = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2})?$"
# By the kind that the user gave.
_PLAIN: dict[str | None, str] = {"number": f"{_WHOLE_NUMBER}|{_PLAIN_FRACTION}", "date": _PLAIN_DATE}
_PLAIN[None] = "|".join(_PLAIN.values())
_READINGS: dict[str | None, Callable[[str], dict[str, str]]] = {
    "number": numbers.readings,
    "date": dates.readings,
    None: lambda cell: numbers.readings(cell) or dates.readings(cell),
}


def cleaned(column: pa.Array, field: Field) -> pa.Array:
    """Text with no nulls."""
    cells = _as_text(column, field).fill_null(arrow.scalar("", TEXT))
    if pc.string_is_ascii(cells).false_count:  # as for digits of full width, or an accent in two pieces
        encoded = cells.dictionary_encode()
        composed = [unicodedata.normalize("NFKC", cell) for cell in encoded.dictionary.to_pylist()]
        cells = arrow.array(composed, TEXT).take(encoded.indices)
    if pc.match_substring_regex(cells, _ODD_SPACING).true_count:
        cells = pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(cells)), arrow.scalar(" ", TEXT))
    if (places := pc.index_in(cells, arrow.array(list(_BOOLEANS), TEXT))).null_count < len(cells):
        cells = pc.coalesce(arrow.array(list(_BOOLEANS.values()), TEXT).take(places), cells)
    if field.kind in ("category", "text", "list"):
        return pc.replace_substring_regex(cells, r"^(-?[0-9]+)\.0+$", r"\1")  # pandas writes 1.0 in a column with gaps
    return _with_plain_values(cells, field)


def as_cell(value: object) -> str | None:
    """A value from Python or from a workbook. A number that has its type is never taken for thousands."""
    if isinstance(value, float | Decimal):
        return numbers.plain(Decimal(str(value))) if math.isfinite(value) else None
    if isinstance(value, list | tuple | set | np.ndarray):
        return ", ".join(filter(None, map(as_cell, value)))
    if isinstance(value, np.generic):
        return as_cell(float(str(value)) if isinstance(value, np.floating) else value.item())
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas has its own
    return None if is_missing else str(value)


def _as_text(column: pa.Array, field: Field) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _as_text(column.dictionary, field).take(column.indices)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), column, arrow.scalar(None, column.type))
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return pc.replace_substring_regex(column.cast(TEXT), numbers.LOOKS_GROUPED, r"\10")
    if pa.types.is_nested(column.type) and not pa.types.is_struct(column.type) and not pa.types.is_map(column.type):
        return arrow.array(list(map(as_cell, column.to_pylist())), TEXT)
    try:
        return column.cast(TEXT)
    except pa.ArrowException:
        raise HowdahError(f"The field {quoted(field.name)} holds neither text, numbers nor dates.") from None


def _with_plain_values(cells: pa.Array, field: Field) -> pa.Array:
    encoded = cells.dictionary_encode()
    is_short = pc.less_equal(pc.binary_length(encoded.dictionary), arrow.scalar(LONGEST_VALUE, pa.int64()))
    may_be_value = pc.and_(is_short, pc.match_substring_regex(encoded.dictionary, "[0-9]"))
    if not may_be_value.true_count and not field.kind:
        return cells
    distinct = pc.replace_substring_regex(encoded.dictionary, _ISO_TIME, r"\1 \2")
    distinct = pc.replace_substring_regex(distinct, r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00$", r"\1")
    # The usual forms are left to Arrow, and only the others go through Python.
    is_fraction = pc.match_substring_regex(distinct, _PLAIN_FRACTION)
    is_plain = pc.match_substring_regex(distinct, _PLAIN[field.kind])
    if is_fraction.true_count:
        short = pc.utf8_rtrim(pc.utf8_rtrim(distinct, "0"), ".")
        short = pc.replace_substring_regex(
            pc.replace_substring_regex(short, "^-0$", "0"), numbers.LOOKS_GROUPED, r"\10"
        )
        distinct = pc.if_else(is_fraction, short, distinct)
    is_odd = pc.and_not(may_be_value, is_plain)
    odd = distinct.filter(is_odd).to_pylist()
    found = list(map(_READINGS[field.kind], odd))
    others = [cell for cell, readings in zip(odd, found, strict=True) if not readings]
    is_missing = pc.is_in(pc.utf8_lower(distinct), arrow.array(list(MISSING), TEXT))
    words = distinct.filter(pc.invert(pc.or_(pc.or_(is_plain, is_odd), is_missing)))
    if field.kind and (others or len(words)):
        raise HowdahError(
            f"{quoted(others[0] if others else words[0].as_py())} in the field {quoted(field.name)} is not a "
            f"{field.kind}. Mend it, or leave out the :{field.given_kind}."
        )
    has_values = is_plain.true_count + len(odd) - len(others) > len(others) + len(words)
    plain = _chosen(odd, found, {"."} if is_fraction.true_count else set(), field, must_be_clear=has_values)
    distinct = pc.replace_with_mask(distinct, is_odd, arrow.array(plain, TEXT)) if odd else distinct
    return (pc.if_else(is_missing, arrow.scalar("", TEXT), distinct) if field.kind else distinct).take(encoded.indices)


def _chosen(
    cells: Sequence[str], found: Sequence[dict[str, str]], shown: set[str], field: Field, must_be_clear: bool
) -> list[str]:
    """`shown` are the decimal marks and the orders that some cell leaves no doubt of."""
    shown = shown | {way for readings in found if len(readings) == 1 for way in readings}
    plain = []
    for cell, readings in zip(cells, found, strict=True):
        values = set(readings.values())
        if len(values) > 1:
            ways = shown & readings.keys()
            ways = ways if len(ways) == 1 else {MEANT.get(field.given_kind or "", "")} & readings.keys()
            if not ways and must_be_clear:
                first, second = _CURES[next(iter(readings))]
                raise HowdahError(
                    f"{quoted(cell)} in the field {quoted(field.name)} may be {' or '.join(readings.values())}. Train "
                    f"with --field {quoted(f'{field.name}:{first}')} for the first, or :{second} for the second."
                )
            values = {readings[way] for way in ways}
        plain.append(values.pop() if values else cell)
    return plain
