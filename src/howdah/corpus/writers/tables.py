"""Picks the writer for a file's name, and writes the file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

from howdah.corpus.io.compression import compression_named
from howdah.corpus.io.files import suffix_of
from howdah.corpus.writers.delimited import CsvWriter
from howdah.corpus.writers.lines import JsonLinesWriter, TabbedWriter
from howdah.corpus.writers.settling import SettlingWriter
from howdah.corpus.writers.workbook import WorkbookWriter
from howdah.corpus.writers.writer import Writer
from howdah.errors import HowdahError
from howdah.output import PathLike, replacing

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
CORPUS_SUFFIXES = (*TABLE_SUFFIXES, ".txt")
SHEET_SUFFIXES = (*TABLE_SUFFIXES, ".xlsx")
TYPED = (".parquet", ".xlsx")


@dataclass(frozen=True)
class Writing:
    """What a user can say about a table that is written."""

    keep_columns: bool = False
    exact_cells: bool = False
    for_excel: bool = False  # which takes a CSV file for UTF-8 only if it starts with a byte-order mark


def checked_suffix(path: PathLike, allowed: tuple[str, ...]) -> str:
    suffix = suffix_of(os.fspath(path))
    if suffix not in allowed:
        raise HowdahError(f"Cannot write {path}: its ending must be one of {', '.join(allowed)}.")
    return suffix


@contextmanager
def table_writer(path: PathLike, writing: Writing, allowed: tuple[str, ...] = TABLE_SUFFIXES) -> Iterator[Writer]:
    checked_suffix(path, allowed)
    with replacing(path) as file, writer_of(file, os.fspath(path), writing, allowed == CORPUS_SUFFIXES) as writer:
        yield writer
        writer.finish()


def writer_of(file: IO[bytes], name: str, writing: Writing, columns_may_change: bool = False) -> Writer:
    """The end of `name` sets the format and the compression."""
    suffix = suffix_of(name)
    compression = compression_named(name)
    if suffix == ".jsonl":
        return JsonLinesWriter(file, compression)
    if suffix == ".txt":
        return TabbedWriter(file, compression)
    writer: Writer
    if suffix == ".parquet":
        from howdah.corpus.writers.parquet import ParquetWriter

        writer = ParquetWriter(file, compression)
    elif suffix == ".xlsx":
        writer = WorkbookWriter(file, compression)
    else:
        writer = CsvWriter(file, compression, "\t" if suffix == ".tsv" else ",", writing.exact_cells, writing.for_excel)
    return SettlingWriter(writer, typed=suffix in TYPED) if writing.keep_columns or columns_may_change else writer


def with_others(table: pa.Table, others: pa.Table | None) -> pa.Table:
    """Adds the input's columns. One whose name is taken gets `input_` in front."""
    taken = set(map(str.casefold, table.column_names))
    for own, column in zip(others.schema, others.columns, strict=True) if others is not None else ():
        name = own.name
        while name.casefold() in taken or name in table.column_names:
            name = f"input_{name}"
        table = table.append_column(own.with_name(name), column)
    return table
