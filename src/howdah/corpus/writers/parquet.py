"""Writes Parquet, with the physical types that its columns came in."""

from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from howdah.corpus.io.arrow_types import leaves, with_leaves, without_views
from howdah.corpus.writers.writer import BinaryWriter, Encoded, WriteOnly
from howdah.documents.batch import INT96, INTEGER_DECIMALS, STORAGE_MARKS, has_mark
from howdah.errors import HowdahError

GROUP_BYTES = 32 << 20  # in memory. Readers are slow on many small row groups.
CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # Arrow reads these names, and writes others
SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


class ParquetWriter(BinaryWriter):
    def __init__(
        self, file: IO[bytes], compression: str | None, schema: pa.Schema | None = None, codec: str | None = None
    ) -> None:
        """By default, the schema is that of the first table."""
        super().__init__(file, compression)
        self._codec = CODECS.get(codec or "", codec or "SNAPPY")
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0
        self._writer = None if schema is None else self._started(schema)

    def _started(self, schema: pa.Schema) -> pq.ParquetWriter:
        # Arrow writes INT96 for all timestamps or for none.
        times = [field for field in schema if any(map(pa.types.is_timestamp, leaves(field.type)))]
        as_int96 = all(has_mark(field, INT96) for field in times)
        writer = pq.ParquetWriter(
            WriteOnly(self.stream),
            pa.schema([_written(field, as_int96) for field in schema], schema.metadata),
            compression=self._codec,
            use_deprecated_int96_timestamps=as_int96,
            store_decimal_as_integer=any(has_mark(field, INTEGER_DECIMALS) for field in schema),
        )
        return self.enter_context(writer)

    def _append(self, encoded: Encoded) -> None:
        self._writer = self._writer or self._started(encoded.table.schema)
        try:
            self._waiting.append(encoded.table.cast(self._writer.schema))
        except pa.ArrowException:
            raise HowdahError(
                "The ids are numbers at first, and then text. Give --keep-columns, or write CSV or JSON Lines."
            ) from None
        self._waiting_bytes += encoded.table.nbytes
        if self._waiting_bytes >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        if self._writer and (tables := [table for table in self._waiting if len(table)]):
            self._writer.write_table(pa.concat_tables(tables))
        self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> None:
        self._write_group()
        super().finish()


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
