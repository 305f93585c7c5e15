"""The unit in which documents flow through Howdah."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array

Label = str | int | float | bool

# Large enough to make Python's share of the work small, and small enough to stay near the processor.
BATCH_BYTES = 1 << 21
BATCH_ROWS = 16_384

# Marks in the metadata of a batch's other columns.
IN_USE = b"howdah: in use"  # its text or label came from this one
RAW_JSON = b"howdah: JSON"  # each value is JSON as it was written, and null where the row lacks the key
# How Parquet stored it, where Arrow's type does not say. Spark writes both.
INT96 = b"howdah: timestamps as INT96"
INTEGER_DECIMALS = b"howdah: decimals as integers"
STORAGE_MARKS = (INT96, INTEGER_DECIMALS)


@dataclass(frozen=True)
class Batch:
    texts: pa.Array
    labels: pa.Array = None
    ids: pa.Array = None
    others: pa.Table = None  # the input's columns as they were, where the caller asked for them
    weights: pa.Array = None  # how many times each row counts
    gaps: pa.Array = None  # the broken rows before each, of those that the next tally counts
    originals: Any = None  # the rows as the file has them, in the way that `Source.form` says
    suggested: pa.Array = None  # where the rows come from a sheet that `suggest` wrote: true for each
    filled: pa.Array = None  # where they come from a table that `--fill` wrote: a verdict, an answer and a probability
    rows: pa.Array = None  # their numbers as a spreadsheet shows them, where the caller asked and the file is a sheet

    def __post_init__(self) -> None:
        if self.texts.null_count:
            object.__setattr__(self, "texts", self.texts.fill_null(arrow.scalar("", self.texts.type)))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch(*(None if column is None else column[rows] for column in vars(self).values()))

    @property
    def each_label(self) -> pa.Array:
        """All labels of all rows, end to end."""
        return self.labels.flatten() if pa.types.is_list(self.labels.type) else self.labels

    @property
    def sizes(self) -> Array:
        """The bytes in each text."""
        sizes: Array = arrow.to_numpy(pc.binary_length(self.texts))
        return sizes

    @property
    def verdicts(self) -> Array:
        """See review.py."""
        return np.zeros(len(self), np.int8) if self.filled is None else arrow.to_numpy(self.filled.field("verdict"))

    def with_each_label(self, labels: pa.Array) -> "Batch":
        if pa.types.is_list(self.labels.type):
            labels = pa.ListArray.from_arrays(pc.subtract(self.labels.offsets, self.labels.offsets[0]), labels)
        return replace(self, labels=labels)

    def filter(self, keep: pa.Array) -> "Batch":
        return Batch(*(None if column is None else _filtered(column, keep) for column in vars(self).values()))

    def pieces(self, rows: int) -> Iterator["Batch"]:
        return (self[start : start + rows] for start in range(0, len(self), rows))


def _filtered(rows: Any, keep: pa.Array) -> Any:
    if isinstance(rows, pa.Table) and not rows.num_columns:  # Arrow forgets how many rows such a table has
        return pa.table([keep], [""]).filter(keep).select([])
    return rows.filter(keep)


def gaps_before(kept: Array | list[int], broken: Array | list[int]) -> pa.Array:
    """Both are rising places among some rows."""
    return arrow.array(np.searchsorted(broken, kept))


def marked(name: str, column: pa.Array, *marks: bytes) -> pa.Field:
    return pa.field(name, column.type, metadata=dict.fromkeys(marks, b""))


def has_mark(field: pa.Field, mark: bytes) -> bool:
    return mark in (field.metadata or ())


def text_table(texts: pa.Array) -> pa.Table:
    """The other columns of an input that has only its text."""
    return pa.table([texts], schema=pa.schema([marked("text", texts, IN_USE)]))
