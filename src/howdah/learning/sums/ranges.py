"""Cuts a table of sums into ranges of hashes, for disk or a cluster, and lays them end to end again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.learning.sums import disk
from howdah.learning.sums.counts import Counts

_BY_FEATURE_OR_CELL = (
    *("hashes", "term_starts", "term_bytes", "row_starts"),
    *("cell_labels", "cell_sums", "cell_documents", "cell_occurrences"),
)


def hash_range(counts: Counts, number: int, ranges: int) -> Counts:
    """One of some equal ranges of the hashes. It has all the labels, with all their documents.

    The dense sums go with the first range.
    """
    start, end = (
        int(counts.hashes.searchsorted(np.uint64(edge * 2**64 // ranges))) if edge < ranges else len(counts.hashes)
        for edge in (number, number + 1)
    )
    fields = counts.fields and hash_range(counts.fields, number, ranges)
    return replace(counts[start:end], dense={} if number else counts.dense, fields=fields)


def concatenate(parts: Iterable[Counts], on_disk: bool = False) -> Counts:
    """Puts all the ranges together again."""
    parts = iter(parts)
    first = next(parts)
    fields = []

    def columns() -> Iterator[list[Array]]:
        ends: dict[int, int] = {}  # by column, where the last part's starts ended
        for part in chain([first], parts):
            fields.extend([part.fields] if part.fields else [])
            tables = [part, part.total] if part.total else [part]
            named = [(name, getattr(table, name)) for table in tables for name in _BY_FEATURE_OR_CELL]
            arrays = []
            for column, (name, array) in enumerate(named):
                if name.endswith("_starts"):
                    array = array[1:] + ends[column] if column in ends else array
                    ends[column] = array[-1] if len(array) else ends[column]
                arrays.append(array)
            yield arrays

    arrays: Iterator[Any] = iter(disk.joined(columns(), on_disk))
    whole = replace(first, **{name: next(arrays) for name in _BY_FEATURE_OR_CELL}, on_disk=on_disk)
    total = first.total and replace(first.total, **{name: next(arrays) for name in _BY_FEATURE_OR_CELL})
    return replace(whole, total=total, fields=concatenate(fields) if fields else None)
