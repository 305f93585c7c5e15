"""`predict --fill`: the user's own table, with its empty label cells filled, and Howdah's earlier answers refreshed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.core.drift import Watch
from howdah.core.predictions import Predictions
from howdah.core.scoring import answer_batches
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.editing.editor import LOCKED, Edits
from howdah.corpus.editing.table import edited_table
from howdah.corpus.layout.filled import own_columns, own_names
from howdah.corpus.layout.label_lists import ListStyle, list_style
from howdah.corpus.writers.cells import EMPTY, TEXT, joined
from howdah.corpus.writers.tables import CORPUS_SUFFIXES, Writing, table_writer
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request
from howdah.documents.labels import as_text
from howdah.documents.review import Verdict
from howdah.documents.tally import Tally, noted
from howdah.documents.with_fields import texts_of
from howdah.errors import HowdahError
from howdah.operations.convert import corpus_table
from howdah.output import PathLike

UNSURE = "rows that it is unsure of, and left their labels empty"
# The labels that a person has given to some rows of a batch, as they are to stand in the cells.
Given = Callable[[Batch, ListStyle], pa.Array]


def fill_in(
    state: State,
    corpus: Corpus,
    path: PathLike,
    wanted: Wanted,
    writing: Writing,
    threads: int,
    given: Given | None = None,
    multi_label: bool = False,
) -> int:
    """Returns how many cells the model has filled. Where labels are `given`, the table need have no column for them."""
    if wanted.top or wanted.scores or writing.keep_columns:
        raise HowdahError("--fill gives the whole table back. Leave out --top, --scores and --keep-columns.")
    if wanted.label is not None and not wanted.is_for_one_label:
        raise HowdahError("With --fill, --label only says whose --precision is meant. Give both, or neither.")
    watch = Watch(state)
    filled = 0
    tally = Tally()
    with edited_table(
        corpus, _request(state, threads, given, multi_label), path, "--fill", writing.exact_cells
    ) as table:
        for batch, answers in answer_batches(state, table.batches, threads):
            is_locked = table.editor.is_locked(batch)
            edits = _all_edits(batch, answers, wanted, table.list_style, given, is_locked)
            table.editor.edit(batch, edits)
            filled += int(edits.is_tinted.sum())
            is_open = _is_open(batch) & (batch.sizes > 0)
            tally += noted(LOCKED, int((is_open & is_locked).sum()))
            tally += noted(
                UNSURE, int((is_open & arrow.to_numpy(edits.probabilities.is_valid()) & ~edits.is_tinted).sum())
            )
            # Rows from earlier weeks would hide a change in the new ones.
            tally += watch.of(batch, answers, is_open & (batch.verdicts == Verdict.NOT_ANSWERED))
    corpus.tally += tally
    return filled


def fill_copy(state: State, corpus: Corpus, path: PathLike, threads: int, given: Given, multi_label: bool) -> None:
    """For an input that is no sheet. It becomes a table like those of `convert --keep-columns`."""
    request = replace(_request(state, threads, given, multi_label), other_columns=True, row_ids=True, known_labels=())
    style = list_style([], None, state.labels)
    with table_writer(path, Writing(keep_columns=True, for_excel=True), CORPUS_SUFFIXES) as writer:
        for batch, answers in answer_batches(state, corpus.batches(request), threads):
            cells = [None] * len(batch) if batch.labels is None else batch.labels.to_pylist()
            cells = [style.cell(cell) or "[]" if isinstance(cell, list) else cell for cell in cells]
            batch = replace(batch, labels=arrow.array(cells, TEXT))
            edits = _all_edits(batch, answers, Wanted(), style, given, np.zeros(len(batch), bool))
            table = corpus_table(
                replace(batch, texts=texts_of(batch.texts), labels=pc.coalesce(edits.labels, batch.labels))
            )
            label = table.column_names.index("label")
            stale = set(own_columns(table.column_names, label))
            table = table.select([place for place in range(table.num_columns) if place not in stale])
            probability, answer = own_names(table.column_names, label)
            probabilities = pc.if_else(pc.equal(edits.probabilities, EMPTY), None, edits.probabilities)
            table = table.append_column(probability, probabilities.cast(pa.float64()))
            writer.write(table.append_column(answer, edits.answers))


def _request(state: State, threads: int, given: Given | None, multi_label: bool) -> Request:
    request = state.request(threads, labelled=True, row_ids=False)
    return replace(request, labels_optional=given is not None, multi_label=request.multi_label or multi_label)


def _is_open(batch: Batch) -> Array:
    """Whether each row has no label, or only Howdah's."""
    return arrow.to_numpy(pc.equal(pc.utf8_trim_whitespace(batch.labels.fill_null(EMPTY)), EMPTY))


def _all_edits(
    batch: Batch, answers: Predictions, wanted: Wanted, style: ListStyle, given: Given | None, is_locked: Array
) -> Edits:
    labels = _labels(answers, wanted, style)
    is_open = _is_open(batch) & ~is_locked
    if given is None:
        return _edits(batch, answers, labels, is_open)
    by_hand = Edits.by_hand(batch, given(batch, style).take(arrow.array(np.arange(len(batch)), mask=is_locked)))
    *columns, is_tinted = _edits(batch, answers, labels, is_open & arrow.to_numpy(by_hand.labels.is_null()))
    return Edits._make([*map(pc.coalesce, by_hand[:3], columns), is_tinted])


def _labels(answers: Predictions, wanted: Wanted, style: ListStyle) -> pa.Array:
    """As they stand in a cell, which is empty for none."""
    if answers.is_multi_label:
        return arrow.array(list(map(style.cell, answers.label_lists(wanted.threshold))), TEXT)
    names = arrow.array([*map(as_text, answers.names[:-1]), ""], TEXT)
    return names.take(arrow.array(answers.winners(wanted.threshold) % len(names)))


def _edits(batch: Batch, answers: Predictions, labels: pa.Array, is_open: Array) -> Edits:
    was_answered = batch.verdicts != Verdict.NOT_ANSWERED
    is_filled = is_open & (arrow.to_numpy(pc.binary_length(labels)) > 0)
    # Where a comma is the decimal mark, Excel would take three places for thousands.
    digits = arrow.array(np.minimum(np.rint(answers.confidences * 10_000), 9_999).astype(np.int64)).cast(TEXT)
    probabilities = pc.if_else(arrow.array(answers.known), joined("0.", pc.ascii_lpad(digits, 4, "0")), EMPTY)

    def where(is_wanted: Array, cells: pa.Array) -> pa.Array:
        """An earlier answer goes, even if there is none now."""
        return cells.take(arrow.array(np.arange(len(batch)), mask=~(is_open & (is_wanted | was_answered))))

    return Edits(where(is_filled, labels), where(answers.known, probabilities), where(is_filled, labels), is_filled)
