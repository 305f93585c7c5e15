"""Writes Parquet, with the physical types that its columns came in."""

import io
from types import TracebackType
from typing import IO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from howdah.corpus.io.arrow_types import leaves, with_leaves, without_views
from howdah.documents.batch import INT96, INTEGER_DECIMALS, STORAGE_MARKS, has_mark

GROUP_BYTES = 32 << 20  # in memory. Readers are slow on many small row groups.
CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # Arrow reads these names, and writes others
SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


class ParquetOutput:
    def __init__(self, file: IO[bytes], schema: pa.Schema, codec: str | None = None) -> None:
        # Arrow writes INT96 for all timestamps or for none.
        times = [field for field in schema if any(map(pa.types.is_timestamp, leaves(field.type)))]
        as_int96 = all(has_mark(field, INT96) for field in times)
        self._schema = pa.schema([_written(field, as_int96) for field in schema], schema.metadata)
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0
        self._writer = pq.ParquetWriter(
            _LeftOpen(file),
            self._schema,
            compression=CODECS.get(codec or "", codec or "SNAPPY"),
            use_deprecated_int96_timestamps=as_int96,
            store_decimal_as_integer=any(has_mark(field, INTEGER_DECIMALS) for field in schema),
        )

    def write(self, table: pa.Table) -> None:
        self._waiting.append(table.cast(self._schema))
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        if tables := [table for table in self._waiting if len(table)]:
            self._writer.write_table(pa.concat_tables(tables))
        self._waiting, self._waiting_bytes = [], 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._writer:
            if error is None:
                self._write_group()


def with_column(schema: pa.Schema, field: pa.Field) -> pa.Schema:
    """Spark would go by its own list of the columns, and miss the new one."""
    metadata = {key: value for key, value in (schema.metadata or {}).items() if key != SPARK_SCHEMA}
    return pa.schema([*schema, field], metadata)


def _written(field: pa.Field, as_int96: bool) -> pa.Field:
    def as_instant(kind: pa.DataType) -> pa.DataType:
        return pa.timestamp(kind.unit, kind.tz or "UTC") if pa.types.is_timestamp(kind) else kind

    if has_mark(field, INT96) and not as_int96:  # which is how Spark reads INT96
        field = field.with_type(with_leaves(field.type, as_instant))
    if pa.types.is_nested(field.type):  # Arrow cannot always write views there. In Parquet, they are plain strings.
        field = without_views(field)
    metadata = {key: value for key, value in (field.metadata or {}).items() if key not in STORAGE_MARKS}
    return pa.field(field.name, field.type, field.nullable, metadata or None)


class _LeftOpen(io.RawIOBase):
    """Arrow closes the stream that it writes to, and this file is not done yet."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write  # type: ignore[method-assign]

    def writable(self) -> bool:
        return True
