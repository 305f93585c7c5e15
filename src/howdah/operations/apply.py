"""`apply`: carries labels back into a table, from the sheets that `audit` and `suggest` wrote."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howdah import arrow
from howdah.corpus.editing.editor import LOCKED, Edits
from howdah.corpus.editing.table import edited_table
from howdah.corpus.layout.columns import NO, YES
from howdah.corpus.layout.label_lists import ListStyle, is_bracketed, parse_list
from howdah.corpus.layout.suggestions import COLUMNS
from howdah.corpus.read import read
from howdah.corpus.writers import cells
from howdah.documents.batch import RAW_JSON, Batch, has_mark
from howdah.documents.corpus import Corpus, Request
from howdah.documents.tally import chosen, noted
from howdah.documents.usual_names import simplified
from howdah.documents.with_fields import text_of
from howdah.errors import HowdahError, listed, quoted
from howdah.fields import Fields, fields_named
from howdah.kernels.written import as_written
from howdah.output import PathLike

NEEDED = ("row", "accept", "label", "suggested")  # of the columns that `audit` writes


class Correction(NamedTuple):
    """Several labels are a list in JSON."""

    text: str  # its start
    old: str
    new: str

    def fits(self, text: str, label: str) -> bool:
        """The audit has cleaned the labels, and may have sorted them."""
        has_label = _words(label) == _words(self.old)
        return has_label and as_written(text_of(text)).startswith(as_written(text_of(self.text)))

    def cell(self, style: ListStyle) -> str:
        labels = parse_list(self.new) if is_bracketed(self.old) and is_bracketed(self.new) else None
        return self.new if labels is None else style.cell(labels) or "[]"


def _words(labels: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", labels).casefold()))


@dataclass
class Labels:
    """What people have decided."""

    by_row: dict[int, Correction]
    by_text: dict[str, str]  # as written. They are for the rows that have no label, or only Howdah's.

    def for_rows(self, batch: Batch, style: ListStyle, name: str) -> Iterator[str | None]:
        """Takes out the corrections that it gives."""
        for row, text, label in zip(*(own.to_pylist() for own in (batch.rows, batch.texts, batch.labels)), strict=True):
            if correction := self.by_row.pop(row, None):
                if not correction.fits(text, label or ""):
                    raise _changed_since(name, row)
                yield correction.cell(style)
            else:
                yield None if not self.by_text or (label or "").strip() else self.by_text.get(as_written(text))


def apply(
    table: Corpus | PathLike, sheets: PathLike | Iterable[PathLike], path: PathLike, *, exact_cells: bool = False
) -> int:
    """Writes a table back with the labels from some sheets, and returns how many labels it set.

    Args:
        table: A CSV file or a workbook: its path, or what `howdah.read` gave.
        sheets: Those that `audit` or `suggest` wrote for it, and that someone has filled in since.
        path: Its ending sets the format: .xlsx, .xlsm, .csv or .tsv.
        exact_cells: In CSV and TSV, put no apostrophe before what a spreadsheet would run as a formula.
    """
    corpus = table if isinstance(table, Corpus) else read(table)
    labels = Labels({}, {})
    changed = 0
    sheets = [sheets] if isinstance(sheets, str | os.PathLike) else list(sheets)
    fields = _shared_fields(corpus, sheets)
    for sheet in sheets:
        _read_sheet(sheet, path, labels, fields)
    has_lists = any(is_bracketed(own.old) for own in labels.by_row.values())
    locked = 0
    old_labels, new_labels = set[str](), set[str]()
    with edited_table(
        corpus, Request(multi_label=has_lists, labels_optional=True, fields=fields), path, "apply", exact_cells
    ) as opened:
        for batch in opened.batches:
            new = arrow.array(list(labels.for_rows(batch, opened.list_style, corpus.name)), cells.TEXT)
            written = new.take(arrow.array(np.arange(len(batch)), mask=opened.editor.is_locked(batch)))
            opened.editor.edit(batch, Edits.by_hand(batch, written))
            old_labels |= {label.strip() for label in batch.labels.drop_null().unique().to_pylist()}
            new_labels |= set(written.drop_null().to_pylist())
            changed += len(batch) - written.null_count
            locked += written.null_count - new.null_count
        if labels.by_row:
            raise _changed_since(corpus.name, min(labels.by_row))
    corpus.tally += noted(LOCKED, locked)
    if old_labels - {""} and not has_lists and (unknown := sorted(new_labels - old_labels)):
        corpus.tally += chosen(f"Some labels are new to the table: {listed(unknown, 8)}.")
    return changed


def _shared_fields(table: Corpus, sheets: list[PathLike]) -> Fields:
    """The columns that `suggest --field` has copied to its sheets. One text may have other labels with other fields."""

    def names(corpus: Corpus) -> set[str]:
        first = next(corpus.batches(Request(labelled=False, other_columns=True)), None)
        return set() if first is None else set(map(simplified, first.others.column_names))

    shared = set.intersection(*(names(read(sheet)) for sheet in sheets)) - {*COLUMNS, *NEEDED, "label probability"}
    return fields_named(sorted(shared & names(table))) if shared and table.rereadable else ()


def _read_sheet(sheet: PathLike, output: PathLike, labels: Labels, fields: Fields) -> None:
    corpus = read(sheet, label_column="label", label_separator="none", similar_labels="keep")
    found = 0
    corpus.check_output(output)
    for batch in corpus.batches(Request(labels_optional=True, other_columns=True, row_ids=False, fields=fields)):
        if batch.suggested is not None:
            given = batch.filter(batch.labels.is_valid())
            labels.by_text |= zip(map(as_written, given.texts.to_pylist()), given.labels.to_pylist(), strict=True)
            found += len(given)
        else:
            accepted = dict(_accepted(batch, corpus.name))
            labels.by_row |= accepted
            found += len(accepted)
    if not found:
        raise HowdahError(
            f"There is nothing to apply in {corpus.name}. Put an x under 'accept' for each suggestion of `audit` that "
            "is right, or fill in the labels on a sheet of `suggest`."
        )


def _accepted(batch: Batch, name: str) -> Iterator[tuple[int, Correction]]:
    columns = {}
    for own, column in zip(batch.others.schema, batch.others.columns, strict=True):
        plain = (cells.json_as_plain if has_mark(own, RAW_JSON) else cells.as_plain)(column.combine_chunks())
        columns[simplified(own.name)] = [(cell or "").strip() for cell in plain.to_pylist()]
    if not columns.keys() >= set(NEEDED):
        raise HowdahError(f"{name} is no sheet that `audit` or `suggest` wrote for one table.")
    for row, accept, old, new, text in zip(*map(columns.__getitem__, NEEDED), batch.texts.to_pylist(), strict=True):
        if accept.lower() in ("", *NO):
            continue
        if accept.lower() not in YES or not (row.isdecimal() and new):
            raise HowdahError(
                f"{name}: cannot tell what is meant for the table's row {quoted(row)}. Put an x under 'accept', "
                "and the right label under 'suggested'."
            )
        yield int(row), Correction(text, old, new)


def _changed_since(name: str, row: int) -> HowdahError:
    return HowdahError(f"Row {row:,} of {name} is not as it was in the audit. Run `howdah audit` on it again.")
