"""To Arrow and back, for plain values.

Arrow's own `array`, `scalar` and `to_numpy` import pandas wherever it is installed, which takes longer than most
training. So does any of its functions that is given a NumPy array or a Python value.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.kernels.strings import end_to_end

_STRINGS = {None: pa.large_string(), pa.string(): pa.large_string(), pa.large_string(): pa.large_string()}
_STRINGS[pa.large_binary()] = pa.large_binary()
_NUMBERS = {int: np.int64, float: np.float64, bool: np.bool_}


def array(values: Any, kind: pa.DataType = None, mask: Array | None = None, from_pandas: bool = False) -> pa.Array:
    """What `pyarrow.array` gives."""
    plain = _plain(values, kind, mask, from_pandas)
    return pa.array(values, kind, mask, from_pandas=from_pandas) if plain is None else plain


@lru_cache(256, typed=True)
def scalar(value: str | float | None, kind: pa.DataType = None) -> pa.Scalar:
    return array([value], kind)[0]


def to_numpy(values: pa.Array) -> Array:
    """What its `to_numpy` gives, with a copy where one is needed."""
    kind = values.type
    if isinstance(values, pa.Array) and pa.types.is_primitive(kind) and not values.null_count and kind != pa.null():
        content = values.buffers()[1] or b""
        start = values.offset
        end = values.offset + len(values)
        if pa.types.is_boolean(kind):
            return np.unpackbits(np.frombuffer(content, np.uint8), count=end, bitorder="little")[start:].view(bool)
        if pa.types.is_integer(kind) or pa.types.is_floating(kind):
            letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
            return np.frombuffer(memoryview(content).toreadonly(), f"{letter}{kind.byte_width}", end)[start:]
    return np.asarray(values.to_numpy(zero_copy_only=False))


def _plain(values: Any, kind: pa.DataType, mask: Array | None, from_pandas: bool) -> pa.Array | None:
    if isinstance(values, list) and mask is None:
        if all(value is None for value in values):
            return pa.nulls(len(values), kind)
        if kind in _STRINGS and (found := end_to_end(values, bytes if kind == pa.large_binary() else str)):
            offsets, content, is_none = found
            buffers = [_validity(is_none), pa.py_buffer(offsets), pa.py_buffer(content)]
            texts = pa.Array.from_buffers(_STRINGS[kind], len(values), buffers)
            return texts if texts.type == kind else texts.cast(pa.string())
        kinds = set(map(type, values))
        if len(kinds) == 1 and (dtype := _NUMBERS.get(kinds.pop())):
            with suppress(OverflowError):
                values = np.array(values, dtype)
    if (
        type(values) is not np.ndarray
        or values.ndim != 1
        or values.dtype.kind not in "biuf"
        or not values.dtype.isnative
    ):
        return None
    own = pa.from_numpy_dtype(values.dtype)
    if kind not in (None, own) or (from_pandas and values.dtype.kind == "f" and np.isnan(values).any()):
        return None
    content = np.packbits(values, bitorder="little") if own == pa.bool_() else np.ascontiguousarray(values)
    return pa.Array.from_buffers(own, len(values), [_validity(mask), pa.py_buffer(content)])


def _validity(is_missing: Array | None) -> pa.Buffer | None:
    if is_missing is None or not is_missing.any():
        return None
    return pa.py_buffer(np.packbits(~is_missing, bitorder="little"))
