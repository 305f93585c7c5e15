"""`predict --fill`: the user's own table, with its empty label cells filled and a column of probabilities."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.core.answer_columns import answer_columns
from howdah.core.predictions import Predictions
from howdah.core.scoring import answer_batches
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.io.formulas import unguarded
from howdah.corpus.io.source import Form
from howdah.corpus.originals import originals_of
from howdah.corpus.read import Files
from howdah.corpus.writers.delimited import CsvWriter
from howdah.corpus.writers.tables import Writing, checked_suffix
from howdah.corpus.writers.workbook import WorkbookWriter
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.documents.labels import as_text
from howdah.documents.tally import Tally
from howdah.errors import HowdahError
from howdah.output import PathLike, replacing


def fill_in(state: State, corpus: Corpus, path: PathLike, wanted: Wanted, writing: Writing, threads: int) -> int:
    """Returns how many cells were filled."""
    if not isinstance(corpus, Files) or len(corpus.files) != 1 or corpus.options.inside == "*":
        raise HowdahError("--fill takes one CSV file, or one sheet of a workbook.")
    if wanted.top or wanted.scores or writing.keep_columns or corpus.options.skip_bad:
        raise HowdahError(
            "--fill gives the whole table back. Leave out --top, --scores, --keep-columns and --skip-bad."
        )
    if wanted.label is not None and not wanted.is_for_one_label:
        raise HowdahError("With --fill, --label only says whose --precision is meant. Give both, or neither.")
    suffix = checked_suffix(path, (".xlsx", ".csv", ".tsv"))
    if not str(path).lower().endswith(suffix):
        raise HowdahError(f"--fill writes a file for a spreadsheet, which cannot open {path}. Do not compress it.")
    corpus.check_output(path)
    corpus.tally = Tally()
    request = replace(state.request(threads, labelled=True, row_ids=False), every_row=True)
    refusal, filled = "--fill takes CSV, TSV or a workbook. For others, give --keep-columns in its place.", 0
    with originals_of(corpus.files[0], corpus.options, request, ("csv", "tsv", "excel"), refusal) as table:
        form = table.form
        if len(form.label_columns) != 1:
            raise HowdahError(f"--fill needs a table with one column of labels, unlike {corpus.name}.")
        with replacing(path) as file, _writer(file, suffix, form, writing, corpus) as writer:
            for batch, answers in answer_batches(state, table.batches, threads):
                rows, size = _filled(batch, answers, wanted, form.label_columns[0], is_typed=suffix == ".xlsx")
                writer.write_cells(rows)
                filled += size
            writer.finish()
    del table.tally.skipped["row above the header"]  # those are written too
    corpus.tally += table.tally + writer.tally
    return filled


def _above(form: Form) -> list[Sequence[Any]]:
    if not form.above:
        return []
    *titles, header = form.above
    taken = {str(name).strip().casefold() for name in header}
    names = (f"probability {number}" if number > 1 else "probability" for number in count(1))
    return [*titles, [*header, next(name for name in names if name not in taken)]]


def _filled(batch: Batch, answers: Predictions, wanted: Wanted, label_column: int, is_typed: bool) -> tuple[Array, int]:
    rows = batch.originals
    if isinstance(rows, pa.Table):
        rows = np.column_stack([arrow.to_numpy(unguarded(column.combine_chunks())) for column in rows.columns])
    is_empty = arrow.to_numpy(pc.equal(pc.utf8_trim_whitespace(batch.labels), ""))
    columns = answer_columns(answers, wanted, nested=False)
    labels = np.array(columns["label"].objects(), object)
    if "labels" in columns:
        labels = np.array(["|".join(map(as_text, own)) or None for own in columns["labels"].objects()], object)
    if not isinstance(batch.originals, pa.Table):  # a workbook's own numbers were read as text
        labels = np.array([int(x) if re.fullmatch(r"0|-?[1-9]\d{0,14}", str(x)) else x for x in labels], object)
    to_fill, chances = is_empty & (labels != None), np.full(len(rows), None)  # noqa: E711
    rows[to_fill, label_column] = labels[to_fill]
    for row, probability in enumerate(columns["probability"].objects()):
        if probability is None or not is_empty[row]:
            continue
        # Where a comma is the decimal mark, Excel would take three places for thousands.
        chance = f"{min(probability, 0.9999):.4f}"
        chances[row] = float(chance) if is_typed else chance
    return np.column_stack([rows, chances]), int(to_fill.sum())


def _writer(file: IO[bytes], suffix: str, form: Form, writing: Writing, corpus: Corpus) -> CsvWriter | WorkbookWriter:
    if suffix == ".xlsx":
        return WorkbookWriter(file, None, form.sheet, _above(form))
    own = form.separator if form.separator != "\t" or corpus.name.lower().endswith(".csv") else None
    separator = "\t" if suffix == ".tsv" else own or ","
    return CsvWriter(file, None, separator, writing.exact_cells, with_byte_order_mark=True, above=_above(form))
