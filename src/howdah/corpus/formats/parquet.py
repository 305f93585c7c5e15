"""Parquet: only the columns that are needed are read."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from howdah.corpus.batch import BATCH_BYTES, BATCH_ROWS, Batch
from howdah.corpus.columns import choose_layout
from howdah.corpus.source import Source


def read(source: Source) -> Iterator[Batch]:
    with source.seekable() as stream:
        try:
            file = pq.ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False)
            names = file.schema_arrow.names
            layout = choose_layout(names, source)
            indices = range(len(names)) if source.request.other_columns else layout.used
            wanted = [names[index] for index in indices]
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                rows = min(max(BATCH_BYTES * group.num_rows // (group.total_byte_size + 1), 1), BATCH_ROWS)
                for table in file.iter_batches(rows, [number], wanted, use_threads=False):
                    table.validate(full=True)
                    yield from layout.batches(names, {index: table[names[index]] for index in indices}, source)
        except pa.ArrowException as error:
            raise source.error(f"this is not a whole Parquet file: {error}") from None
