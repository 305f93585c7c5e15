"""Parquet: only the columns that are needed are read."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from howdah.arrays import Array
from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import choose_layout
from howdah.documents.batch import BATCH_BYTES, BATCH_ROWS
from howdah.documents.corpus import Stream


def read(source: Source) -> Stream:
    with _opened(source) as file:
        names = file.schema_arrow.names
        layout = choose_layout(names, source)
        yield layout.tally
        indices = range(len(names)) if source.request.other_columns else layout.used
        for number in range(source.span.start, source.span.end) if source.span else range(file.num_row_groups):
            group = file.metadata.row_group(number)
            rows = min(max(BATCH_BYTES * group.num_rows // (group.total_byte_size + 1), 1), BATCH_ROWS)
            for table in file.iter_batches(rows, [number], [names[index] for index in indices], use_threads=False):
                table.validate(full=True)
                yield from layout.batches(names, {index: table[names[index]] for index in indices}, source)


def group_sizes(source: Source) -> Array:
    """About how many of the file's bytes each row group takes."""
    with _opened(source) as file:
        sizes = np.array([file.metadata.row_group(number).total_byte_size + 1 for number in range(file.num_row_groups)])
    shares: Array = np.ceil(sizes / max(sizes.sum(), 1) * (source.file.size or 0)).astype(np.int64)
    return shares


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.seekable() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False)
        except (pa.ArrowException, KeyError) as error:
            raise source.error(f"this is not a whole, sound Parquet file: {error}") from None
