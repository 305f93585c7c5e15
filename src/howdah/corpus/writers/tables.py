"""Writes tables to a file, whole or not at all."""

import codecs
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

import pyarrow as pa

from howdah.corpus.io.compression import COMPRESSORS, SUFFIXES
from howdah.corpus.io.files import suffix_of
from howdah.corpus.writers import encoding
from howdah.corpus.writers.settling import Settling
from howdah.corpus.writers.workbook import Workbook
from howdah.documents.tally import Tally, noted
from howdah.errors import HowdahError
from howdah.output import PathLike, replacing
from howdah.parallel import map_in_threads, thread_count

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
CORPUS_SUFFIXES = (*TABLE_SUFFIXES, ".txt")
TYPED = (".parquet", ".xlsx")
SHEET_SUFFIXES = (*TABLE_SUFFIXES, ".xlsx")
GUARDED = "cells that a spreadsheet would run, and put an apostrophe before each (--exact-cells does not)"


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
def table_writer(
    path: PathLike, writing: Writing, allowed: tuple[str, ...] = TABLE_SUFFIXES
) -> Iterator["TableWriter"]:
    checked_suffix(path, allowed)
    with replacing(path) as file, TableWriter(file, os.fspath(path), writing, allowed == CORPUS_SUFFIXES) as writer:
        yield writer
        writer.finish()


class Encoded(NamedTuple):
    table: pa.Table
    content: pa.Buffer | None = None  # None where the format takes the table itself
    guards: int = 0


class TableWriter(ExitStack):
    """Call `write` with each table in order, and then `finish`."""

    def __init__(self, file: IO[bytes], name: str, writing: Writing, columns_may_change: bool = False) -> None:
        """The end of `name` sets the format and the compression."""
        super().__init__()
        self.suffix, self.writing, self.rows, self.tally = suffix_of(name), writing, 0, Tally()
        self._raw, self._schema = file, None
        compression = SUFFIXES.get(os.path.splitext(name)[1].lower())
        self._file = self.enter_context(COMPRESSORS[compression](file)) if compression else file
        self._workbook = self.enter_context(Workbook(self._file)) if self.suffix == ".xlsx" else None
        if writing.for_excel and self.suffix in (".csv", ".tsv"):
            self._file.write(codecs.BOM_UTF8)
        self._settling = None
        if (writing.keep_columns or columns_may_change) and self.suffix not in (".jsonl", ".txt"):
            waiting = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._settling = Settling(waiting, typed=self.suffix in TYPED)

    def encode(self, table: pa.Table) -> Encoded:
        """The part of `write` that any thread can do ahead."""
        if self._settling is not None or self.suffix in TYPED:
            return Encoded(table)
        if self.suffix in (".jsonl", ".txt"):
            return Encoded(
                table, encoding.json_lines(table) if self.suffix == ".jsonl" else encoding.tabbed_lines(table)
            )
        return Encoded(
            table, *encoding.csv_lines(table, "\t" if self.suffix == ".tsv" else ",", self.writing.exact_cells)
        )

    def write(self, item: pa.Table | Encoded) -> None:
        table, content, guards = item if isinstance(item, Encoded) else self.encode(item)
        self.rows += len(table)
        if self._settling is not None:
            self._settling.add(table)
        elif self._workbook is not None:
            self._workbook.add([table.column_names] * (self._schema is None))
            self._workbook.add(zip(*(column.to_pylist() for column in table.columns), strict=True))
            self._schema = table.schema
        elif content is None:
            self._write_parquet(table)
        else:
            if self._schema is None and self.suffix in (".csv", ".tsv"):
                self._schema = table.schema
                self._file.write(self.encode(pa.table({name: [name] for name in table.column_names})).content or b"")
            self._file.write(content)
            self.tally += noted(GUARDED, guards)

    def finish(self) -> None:
        """After this, a full disk has shown."""
        settling, self._settling = self._settling, None
        if settling is not None:
            self.rows = 0
            for encoded in map_in_threads(self.encode, settling.tables(), thread_count(None)):
                self.write(encoded)
        self.close()
        self._raw.flush()

    def _write_parquet(self, table: pa.Table) -> None:
        if self._schema is None:
            from howdah.corpus.writers.parquet import ParquetOutput

            self._schema = table.schema
            self._parquet = self.enter_context(ParquetOutput(self._file, table.schema))
        try:
            table = table.cast(self._schema)
        except pa.ArrowException:
            raise HowdahError(
                "The ids are numbers at first, and then text. Give --keep-columns, or write CSV or JSON Lines."
            ) from None
        self._parquet.write(table)


def with_others(table: pa.Table, others: pa.Table | None) -> pa.Table:
    """Adds the input's columns. One whose name is taken gets `input_` in front."""
    taken = set(map(str.casefold, table.column_names))
    for own, column in zip(others.schema, others.columns, strict=True) if others is not None else ():
        name = own.name
        while name.casefold() in taken or name in table.column_names:
            name = f"input_{name}"
        table = table.append_column(own.with_name(name), column)
    return table
