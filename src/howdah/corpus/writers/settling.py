"""Tables whose columns come and go, or change their types, made into tables of one schema."""

import tempfile
from collections.abc import Iterator

import pyarrow as pa

from howdah.corpus.writers import cells
from howdah.corpus.writers.writer import Encoded, Writer
from howdah.documents.batch import RAW_JSON, STORAGE_MARKS, has_mark, marked
from howdah.errors import HowdahError, quoted
from howdah.parallel import map_in_threads, thread_count


class SettlingWriter(Writer):
    """Keeps the tables in a temporary file until all columns are known, and then hands them to another writer."""

    def __init__(self, writer: Writer, typed: bool) -> None:
        """Unless the output is `typed`, only the columns' names need to agree."""
        super().__init__(writer.file)
        self.writer = self.enter_context(writer)
        self.waiting = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self.typed = typed
        self.sizes: list[int] = []
        self.types: dict[str, set[pa.DataType]] = {}
        self.marks: dict[str, set[bytes]] = {}

    def _append(self, encoded: Encoded) -> None:
        table = encoded.table
        for own, column in zip(table.schema, table.columns, strict=True):
            kind = _typed(own, column).type if self.typed else pa.null()
            self.types.setdefault(own.name, set()).add(kind)
            self.marks.setdefault(own.name, set()).update(mark for mark in STORAGE_MARKS if has_mark(own, mark))
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as stream:
            stream.write_table(table)
        self.sizes.append(self.waiting.write(sink.getvalue()))

    def finish(self) -> None:
        for encoded in map_in_threads(self.writer.encode, self._tables(), thread_count(None)) if self.sizes else ():
            self.writer.write(encoded)
        self.sizes = []
        self.writer.finish()
        self.tally += self.writer.tally
        super().finish()

    def _tables(self) -> Iterator[pa.Table]:
        types = {name: _common(kinds) for name, kinds in self.types.items()}
        self.waiting.seek(0)
        for size in self.sizes:
            table = pa.ipc.open_stream(self.waiting.read(size)).read_all()
            for name in types.keys() - table.column_names:
                table = table.append_column(name, pa.nulls(len(table)))
            table = table.select(list(types))
            if self.typed:
                columns = {own.name: _as(own, table[own.name], types[own.name]) for own in table.schema}
                fields = [marked(name, column, *self.marks[name]) for name, column in columns.items()]
                table = pa.table(columns, pa.schema(fields))
            yield table


def _typed(own: pa.Field, column: pa.ChunkedArray) -> pa.Array:
    return cells.json_as_typed(column.combine_chunks()) if has_mark(own, RAW_JSON) else column.combine_chunks()


def _common(kinds: set[pa.DataType]) -> pa.DataType | None:
    """The one type that holds them all unchanged, if there is one."""
    filled = kinds - {pa.null()} or kinds
    if len(filled) == 1:
        return filled.pop()
    if all(map(pa.types.is_signed_integer, filled)):
        return pa.int64()
    if all(map(pa.types.is_list, filled)) and (inner := _common({kind.value_type for kind in filled})):
        return pa.list_(inner)
    return pa.float64() if filled == {pa.int64(), pa.float64()} else None


def _as(own: pa.Field, column: pa.ChunkedArray, kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        values = column.combine_chunks()
        return cells.json_as_plain(values) if has_mark(own, RAW_JSON) else cells.as_plain(values)
    try:
        return _typed(own, column).cast(kind)
    except pa.ArrowInvalid as error:
        raise HowdahError(
            f"Parquet cannot hold the column {quoted(own.name)} ({error}). Write JSON Lines instead."
        ) from None
