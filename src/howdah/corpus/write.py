"""Writes tables as CSV, TSV, JSON Lines, Parquet or label TAB text lines, whole or not at all."""

import bz2
import csv
import gzip
import io
import lzma
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from howdah.corpus.io.compression import SUFFIXES
from howdah.corpus.io.files import suffix_of
from howdah.corpus.io.formulas import guarded
from howdah.errors import HowdahError, listed, quoted
from howdah.output import PathLike, json_line, replacing

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
CORPUS_SUFFIXES = (*TABLE_SUFFIXES, ".txt")
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    "bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    "xz": lambda file: lzma.open(file, "wb"),  # noqa: SIM115
    "zstd": lambda file: pa.CompressedOutputStream(_LeftOpen(file), "zstd"),
}


class _LeftOpen(io.RawIOBase):
    """Arrow closes the stream that it writes to, and this file is not done yet."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write  # type: ignore[method-assign]

    def writable(self) -> bool:
        return True


def checked_suffix(path: PathLike, allowed: tuple[str, ...]) -> str:
    suffix = suffix_of(os.fspath(path))
    if suffix not in allowed:
        raise HowdahError(f"Cannot write {path}: its ending must be one of {', '.join(allowed)}.")
    return suffix


@contextmanager
def table_writer(path: PathLike, allowed: tuple[str, ...] = TABLE_SUFFIXES) -> Iterator["TableWriter"]:
    suffix = checked_suffix(path, allowed)
    with replacing(path) as file, compressing(file, path) as stream, TableWriter(stream, suffix) as writer:
        yield writer


@contextmanager
def compressing(file: IO[bytes], path: PathLike) -> Iterator[IO[bytes]]:
    compression = SUFFIXES.get(os.path.splitext(path)[1].lower())
    with ExitStack() as stack:
        yield stack.enter_context(_COMPRESSORS[compression](file)) if compression else file


class TableWriter(ExitStack):
    """The first table sets the columns. JSON Lines alone can take others later."""

    def __init__(self, file: IO[bytes], suffix: str) -> None:
        super().__init__()
        self.file, self.suffix, self.rows = file, suffix, 0
        self._schema: pa.Schema | None = None

    def write(self, table: pa.Table) -> None:
        if self.suffix == ".jsonl":
            self.write_records(table.to_pylist(), None)
            return
        self.rows += len(table)
        if self.suffix == ".txt":
            self._write_text(_tabbed(table))
        elif self.suffix == ".parquet":
            table = self._aligned(table)
            self._parquet.write_table(table)
        else:
            table = self._aligned(table)
            self._write_rows(zip(*map(_cells, table.columns), strict=True))

    def write_records(self, records: list[dict[str, Any]], others: pa.Table | None) -> None:
        """Writes JSON Lines that no table could hold."""
        if others is not None and others.num_columns:
            names = _free_names(list(records[0]), others)
            for record, row in zip(records, others.rename_columns(names).to_pylist(), strict=True):
                record.update(row)
        self.rows += len(records)
        self._write_text("".join(json_line(record) + "\n" for record in records))

    def _aligned(self, table: pa.Table) -> pa.Table:
        if self._schema is None:
            self._start(table.schema)
            return table
        names = self._schema.names
        try:
            if new := [name for name in table.column_names if name not in names]:
                raise pa.ArrowInvalid(f"{listed(new)} came late")
            columns = [table[name] if name in table.column_names else pa.nulls(len(table)) for name in names]
            return (
                pa.table(columns, names).cast(self._schema) if self.suffix == ".parquet" else pa.table(columns, names)
            )
        except pa.ArrowException as error:
            raise HowdahError(f"The input's columns change on the way ({error}). Write JSON Lines instead.") from None

    def _start(self, schema: pa.Schema) -> None:
        self._schema = schema
        if self.suffix == ".parquet":
            import pyarrow.parquet as pq

            self._parquet = self.enter_context(pq.ParquetWriter(_LeftOpen(self.file), schema))
        else:
            self._write_rows([guarded(pa.array(schema.names)).to_pylist()])

    def _write_rows(self, rows: Any) -> None:
        text = io.StringIO()
        plain, quoting = (
            csv.writer(text, delimiter="\t" if self.suffix == ".tsv" else ",", quoting=how)
            for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        )
        for row in rows:  # in a tab file, a cell with line breaks and tabs could pass for several rows
            (
                quoting if any(isinstance(cell, str) and "\n" in cell and "\t" in cell for cell in row) else plain
            ).writerow(row)
        self._write_text(text.getvalue())

    def _write_text(self, text: str) -> None:
        self.file.write(text.encode())


def _cells(column: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        numbers: list[Any] = column.to_pylist()
        return numbers
    if column.type not in (pa.string(), pa.large_string()):
        as_text = json_line if pa.types.is_nested(column.type) or column.type == pa.bool_() else str
        column = pa.array([None if cell is None else as_text(cell) for cell in column.to_pylist()], pa.large_string())
    cells: list[Any] = guarded(column).to_pylist()
    return cells


def _tabbed(table: pa.Table) -> str:
    labels = [json_line(label) if isinstance(label, list) else str(label) for label in table["label"].to_pylist()]
    for label in set(labels):
        if "\t" in label or "\n" in label:
            raise HowdahError(
                f"The label {quoted(label)} does not fit on a line before a tab. Write JSON Lines instead."
            )
    texts = pc.replace_substring_regex(table["text"], r"[\t\r\n]", " ").to_pylist()
    return "".join(f"{label}\t{text}\n" for label, text in zip(labels, texts, strict=True))


def with_others(table: pa.Table, others: pa.Table | None) -> pa.Table:
    if others is None:
        return table
    return pa.table(table.columns + others.columns, table.column_names + _free_names(table.column_names, others))


def _free_names(taken: list[str], others: pa.Table) -> list[str]:
    """The names of the input's columns. One that is taken gets `input_` in front."""
    names = list(taken)
    for name in others.column_names:
        while name.casefold() in map(str.casefold, names):
            name = f"input_{name}"
        names.append(name)
    return names[len(taken) :]
