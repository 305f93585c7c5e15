"""Picks the documents of a large corpus that an audit should look at closely."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.sparse import row_sums
from howdah.learning.count.labelling import LabelCodes
from howdah.operations.folds import Batches, trained_like

AMPLE_CELLS = 16_000_000  # of the table, for leaving texts out
CANDIDATES_FOR_A_SUSPECT = 10


def chosen_rows(batches: Batches, chosen: Array) -> Iterator[Batch]:
    """`chosen` has a truth value for each document."""
    first = 0
    for batch in batches():
        if len(kept := batch.filter(pa.array(chosen[first : first + len(batch)]))):
            yield kept
        first += len(batch)


def candidates(state: State, batches: Batches, families: Array, top: int, threads: int, memory: int) -> Array:
    """(documents,) whether each is among the most doubtful to a model of the other half of the `families`."""
    counts = state.counts
    # Leaving a text out reads the whole row of each of its features. Those of its letters are about four times as much.
    cells = (np.diff(counts.row_starts) * row_sums(counts.row_starts, counts.cell_documents.astype(np.float64))).sum()
    cells *= 5 if state.recipe.has_letters else 1
    wanted = max(int(len(families) * AMPLE_CELLS / cells), CANDIDATES_FOR_A_SUSPECT * top)
    if 2 * wanted >= len(families):
        return np.ones(len(families), bool)
    chances, is_odd = np.zeros(len(families)), families % 2 == 1
    for half in (is_odd, ~is_odd):
        if half.any() and (judge := trained_like(state, partial(chosen_rows, batches, ~half), threads, memory)):
            chances[half] = np.concatenate(list(_own_chances(judge, state, chosen_rows(batches, half), threads)))
    chosen = np.zeros(len(families), bool)
    chosen[np.argsort(chances, kind="stable")[:wanted]] = True
    return chosen


def _own_chances(judge: State, whole: State, batches: Iterator[Batch], threads: int) -> Iterator[Array]:
    """The probability of each document's own label, or 1 where the judge cannot tell."""
    places = {label: place for place, label in enumerate(judge.labels)}
    columns, codes = np.array([places.get(label, -1) for label in whole.labels]), LabelCodes(whole.labels)

    def chances(batch: Batch, answers: Predictions) -> Array:
        own = columns[codes.encode(batch.labels)[1]]
        found = answers.probabilities_of(np.maximum(own, 0)[:, None]).ravel()
        return np.where(answers.known & (own >= 0), found, 1)

    return map_answers(judge, chances, batches, threads)
