"""Finds a field that nearly gives the label away. Often it was filled in after the label, and new rows lack it."""

from collections.abc import Iterator

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import row_of_cells
from howdah.learning.channels.fields.kinds import Layout
from howdah.learning.sums.counts import Counts

LEAST_SHARE = 0.95  # of the documents whose label it tells
MOST_ERRORS = 0.25  # beside those of always giving the commonest label
FEWEST_DOCUMENTS = 30
PURE = 0.98


def leaks(counts: Counts, fields: int) -> Iterator[tuple[int, float]]:
    """Each such field's number, and the share of the labels that it tells. `counts` is a table of fields."""
    if counts.total or counts.documents < FEWEST_DOCUMENTS or not len(counts.hashes):
        return
    layout = Layout.of(counts)
    owners = row_of_cells(counts.row_starts)
    commonest = np.maximum.reduceat(counts.cell_documents, counts.row_starts[:-1]).astype(np.int64)
    right = commonest * (2 * commonest - 1 > layout.documents)  # if each document is left out in turn
    sizes = np.diff(counts.term_starts)
    usual = counts.label_documents.max() / counts.documents
    for field in range(fields):
        filled = layout.documents[layout.rows(field, "s")].max(initial=0)
        values, fine = layout.rows(field, "c"), layout.rows(field, "f")
        # Of a number's two fine tokens, the one of two digits.
        fine = fine[counts.term_bytes[counts.term_starts[fine] + sizes[fine] - 2] != ord(":")]
        by_value = [right[rows].sum() for rows in (values, fine) if layout.documents[rows].sum() <= filled]
        # An empty cell may tell a label too, as where only closed tickets have a reason.
        presence = layout.rows(field, "s")[sizes[layout.rows(field, "s")] == 3]
        present = np.bincount(
            counts.cell_labels[is_own := np.isin(owners, presence)], counts.cell_documents[is_own], len(counts.labels)
        )
        told = max([*by_value, _by_words(counts, layout, owners, field)]) + (counts.label_documents - present).max()
        if (share := min(told / counts.documents, 1)) >= LEAST_SHARE and 1 - share <= MOST_ERRORS * (1 - usual):
            yield field, float(share)


def _by_words(counts: Counts, layout: Layout, owners: Array, field: int) -> float:
    """The documents that have the one word which most often tells their label."""
    is_telling = np.isin(owners, layout.rows(field, "w")) & (counts.cell_documents >= PURE * layout.documents[owners])
    best = np.zeros(len(counts.labels))
    np.maximum.at(best, counts.cell_labels[is_telling], counts.cell_documents[is_telling])
    return float(best[best > 1].sum())
