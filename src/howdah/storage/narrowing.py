"""Whole numbers are saved in as few bytes as they need, and starts as the sizes of their runs."""

import numpy as np

from howdah.arrays import Array
from howdah.storage.schema import SECTIONS, Arrays

STARTS = ("term_starts", "row_starts", "directory")
NARROWED = (*STARTS, "cell_labels", "cell_documents")
LARGEST_BYTES = 256 << 20  # a larger model is saved as it is used, so that it can be mapped


def narrowed(arrays: Arrays) -> Arrays:
    def narrow(name: str, array: Array) -> Array:
        numbers = np.diff(array) if name in STARTS else array
        dtype = np.min_scalar_type(int(numbers.max(initial=0)))
        return numbers.astype(dtype) if dtype.itemsize < array.itemsize else array

    if sum(array.nbytes for array in arrays.values()) > LARGEST_BYTES:
        return arrays
    return {key: narrow(name, x) if (name := _narrowed_name(key)) else x for key, x in arrays.items()}


def widened(arrays: Arrays) -> Arrays:
    def wide(key: str, array: Array) -> Array:
        section, _, name = key.partition(".")
        dtype = np.dtype(SECTIONS[section][name].dtype)
        if array.dtype.kind != "u" or array.itemsize >= dtype.itemsize:
            return array
        if name not in STARTS:
            return array.astype(dtype)
        starts = np.zeros(len(array) + 1, dtype)
        starts[1:] = array
        return np.cumsum(starts, out=starts)

    return {key: wide(key, array) if _narrowed_name(key) else array for key, array in arrays.items()}


def _narrowed_name(key: str) -> str | None:
    section, _, name = key.partition(".")
    return name if name in NARROWED and not section.startswith("packed") else None
