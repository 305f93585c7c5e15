"""One CSV file or one sheet, which is read and then written back with other labels."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import IO

import pyarrow as pa

from howdah.corpus.editing.editor import Editor
from howdah.corpus.editing.values import ValuesEditor
from howdah.corpus.editing.xlsx.editor import WorkbookEditor
from howdah.corpus.formats.package import Package
from howdah.corpus.io.files import Content, File
from howdah.corpus.io.source import Source
from howdah.corpus.layout.label_lists import ListStyle, list_style
from howdah.corpus.originals import Originals, originals_of
from howdah.corpus.read import Files
from howdah.corpus.writers.tables import checked_suffix
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.documents.tally import Tally, chosen
from howdah.errors import HowdahError
from howdah.output import PathLike, replacing

SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv")


@dataclass
class Table:
    """The labels of its batches are as they were typed, and null where they are Howdah's own."""

    batches: Iterator[Batch]
    editor: Editor
    list_style: ListStyle


@contextmanager
def edited_table(
    corpus: Corpus, request: Request, path: PathLike, command: str, exact_cells: bool = False
) -> Iterator[Table]:
    """`path` is written once the block has passed each batch to the editor.

    `--fill` adds Howdah's own columns. Where labels are optional, a table gets a column for them if it has none.
    """
    if not isinstance(corpus, Files) or not corpus.is_one_table:
        raise HowdahError(f"{command} takes one CSV file, or one sheet of a workbook.")
    if corpus.options.skip_bad:
        raise HowdahError(f"{command} gives the whole table back. Leave out --skip-bad.")
    suffix = checked_suffix(path, SUFFIXES)
    fills = command == "--fill"
    if not str(path).lower().endswith(suffix):
        raise HowdahError(f"{command} writes a file for a spreadsheet, which cannot open {path}. Do not compress it.")
    corpus.check_output(path)
    corpus.tally = Tally()
    with ExitStack() as stack:
        file = stack.enter_context(_rereadable(corpus.files[0]))
        package = stack.enter_context(_package_of(file, corpus))
        is_whole = package is not None and package.suffix == suffix
        if suffix == ".xlsm" and not is_whole:
            raise HowdahError(f"{corpus.name} is no workbook with macros. End the output's name with .xlsx.")
        request = replace(request, labelled=True, row_ids=False, every_row=True, row_numbers=True)
        style = _list_style(file, corpus, request, command)
        table = stack.enter_context(_opened(file, corpus, replace(request, originals=not is_whole), command))
        output = stack.enter_context(replacing(path))
        if package and is_whole:
            editor: Editor = WorkbookEditor(package, output, table.form, fills, request.threads)
        else:
            editor = ValuesEditor(output, table.form, _separator(suffix, table), exact_cells, fills)
        with editor:
            yield Table(table.batches, editor, style)
            editor.finish()
    del table.tally.skipped["row above the header"]  # those are written too
    corpus.tally += table.tally + editor.tally
    if table.format == "excel" and not is_whole:
        del corpus.tally.skipped["hidden sheet"]
        own = package.suffix if package and package.suffix else None
        cure = (
            f"To keep all, end its name with {own}."
            if own
            else "To keep all, save the input as .xlsx first, and write .xlsx."
        )
        corpus.tally += chosen(f"{path} has only the values of one sheet, without formulas or formats. {cure}")
    elif is_whole:
        corpus.tally.skipped.clear()  # the other sheets are kept


@contextmanager
def _opened(file: File, corpus: Files, request: Request, command: str) -> Iterator[Originals]:
    refusal = f"{command} takes CSV, TSV or a workbook." + " For others, give --keep-columns in its place." * (
        command == "--fill"
    )
    with originals_of(file, corpus.options, request, ("csv", "tsv", "excel"), refusal) as table:
        if len(table.form.label_columns) > 1 or not table.form.text_columns:
            raise HowdahError(f"{command} needs a table with one column of labels, unlike {corpus.name}.")
        table.batches = map(_with_labels, table.batches)
        yield table


def _with_labels(batch: Batch) -> Batch:
    return batch if batch.labels is not None else replace(batch, labels=pa.nulls(len(batch), pa.large_string()))


def _list_style(file: File, corpus: Files, request: Request, command: str) -> ListStyle:
    separator, known = corpus.options.label_separator, request.known_labels
    if not request.multi_label:
        return list_style([], separator, known)
    with _opened(file, corpus, request, command) as table:
        cells = (cell for batch in table.batches for cell in batch.labels.drop_null().unique().to_pylist())
        return list_style(cells, separator, known)


def _separator(suffix: str, table: Originals) -> str | None:
    if suffix == ".xlsx":
        return None
    own = table.form.separator if table.form.separator != "\t" or table.name.lower().endswith(".csv") else None
    return "\t" if suffix == ".tsv" else own or ","


@contextmanager
def _package_of(file: File, corpus: Files) -> Iterator[Package | None]:
    with ExitStack() as stack:
        with file.being_read():
            raw = stack.enter_context(file.open_raw())
            stream = stack.enter_context(Source(file, Content(file, raw), corpus.options, Request()).seekable())
        yield Package.of(stream, str(file))


@dataclass(frozen=True)
class _Copy(File):
    copy: str = ""

    def open_raw(self) -> IO[bytes]:
        return open(self.copy, "rb", buffering=0)


@contextmanager
def _rereadable(file: File) -> Iterator[File]:
    if file.size is not None:
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        with file.open_raw() as pipe, open(path := os.path.join(folder, "table"), "wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield _Copy(file.path, file.name, os.path.getsize(path), copy=path)
