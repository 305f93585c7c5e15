"""`predict --fill`: the user's own table, with its empty label cells filled, and Howdah's earlier answers refreshed."""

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
from howdah.corpus.layout.label_lists import ListStyle
from howdah.corpus.writers.cells import EMPTY, TEXT, joined
from howdah.corpus.writers.tables import Writing
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.documents.labels import as_text
from howdah.documents.review import Verdict
from howdah.documents.tally import Tally, noted
from howdah.errors import HowdahError
from howdah.output import PathLike


def fill_in(state: State, corpus: Corpus, path: PathLike, wanted: Wanted, writing: Writing, threads: int) -> int:
    """Returns how many cells were filled."""
    if wanted.top or wanted.scores or writing.keep_columns:
        raise HowdahError("--fill gives the whole table back. Leave out --top, --scores and --keep-columns.")
    if wanted.label is not None and not wanted.is_for_one_label:
        raise HowdahError("With --fill, --label only says whose --precision is meant. Give both, or neither.")
    request, watch = state.request(threads, labelled=True, row_ids=False), Watch(state)
    filled, tally = 0, Tally()
    with edited_table(corpus, request, path, "--fill", writing.exact_cells) as table:
        for batch, answers in answer_batches(state, table.batches, threads):
            is_open = arrow.to_numpy(pc.equal(pc.utf8_trim_whitespace(batch.labels.fill_null(EMPTY)), EMPTY))
            is_locked, has_text = table.editor.is_locked(batch), batch.sizes > 0
            edits = _edits(batch, answers, _labels(answers, wanted, table.list_style), is_open & ~is_locked)
            table.editor.edit(batch, edits)
            filled += int(edits.is_tinted.sum())
            tally += noted(LOCKED, int((is_open & is_locked & has_text).sum())) + watch.of(batch, answers, is_open)
    corpus.tally += tally
    return filled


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
