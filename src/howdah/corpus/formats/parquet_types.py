"""What Arrow would lose of a Parquet file's types."""

from collections.abc import Iterator
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from howdah.corpus.io.arrow_types import leaf_values, leaves
from howdah.corpus.io.source import Source
from howdah.documents.batch import INT96, INTEGER_DECIMALS, has_mark

MOST_MICROSECONDS = 2**63 // 1000  # of a time that fits in 64 bits of nanoseconds: from the year 1678 to 2262


def marked_schema(file: pq.ParquetFile) -> pa.Schema:
    """With a mark on each column that is stored in a way that Arrow's type does not show."""
    columns = iter(file.schema)  # one for each plain type, in order
    fields = []
    for field in file.schema_arrow:
        own = list(islice(columns, len(list(leaves(field.type)))))
        marks = {}
        if any(column.physical_type == "INT96" for column in own):
            marks[INT96] = b""
        if any(column.logical_type.type == "DECIMAL" and column.physical_type.startswith("INT") for column in own):
            marks[INTEGER_DECIMALS] = b""
        fields.append(field.with_metadata((field.metadata or {}) | marks) if marks else field)
    return pa.schema(fields, file.schema_arrow.metadata)


def int96_unit(stream: IO[bytes], source: Source) -> str:
    """INT96 holds any date to the nanosecond, and Arrow only one or the other. This is the unit that loses nothing."""
    names = [field.name for field in marked_schema(pq.ParquetFile(stream)) if has_mark(field, INT96)]

    def times(unit: str) -> Iterator[pa.Array]:
        file = pq.ParquetFile(stream, coerce_int96_timestamp_unit=unit)
        for rows in file.iter_batches(columns=names, use_threads=False) if names else ():
            for column in rows.columns:
                yield from (own.view(pa.int64()) for own in leaf_values(column) if pa.types.is_timestamp(own.type))

    has_far_dates = has_nanoseconds = False
    for coarse, fine in zip(times("us"), times("ns"), strict=True):
        is_far = pc.greater_equal(pc.abs(coarse), MOST_MICROSECONDS)
        # Only an INT96 column differs between the two readings.
        is_finer = pc.and_(pc.not_equal(fine, pc.multiply(coarse, 1000)), pc.not_equal(fine, coarse))
        has_far_dates |= bool(pc.any(pc.and_(is_far, pc.not_equal(fine, coarse))).as_py())
        has_nanoseconds |= bool(pc.any(pc.and_not(is_finer, is_far)).as_py())
    if has_far_dates and has_nanoseconds:
        raise source.error(
            "its timestamps have both nanoseconds and dates outside 1678 to 2262, which cannot be written back "
            "unchanged. Save them in microseconds."
        )
    return "ns" if has_nanoseconds else "us"
