"""Picks the documents of a large corpus that an audit should look at closely."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from howdah import arrow
from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.sparse import row_of_cells
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.sums.arithmetic import positions
from howdah.operations.audit.census import Census
from howdah.operations.audit.votes import family_factors, label_priors
from howdah.operations.folds import Batches, trained_like

AMPLE_CELLS = 16_000_000  # of the table, for leaving texts out
CANDIDATES_FOR_A_SUSPECT = 10


def chosen_rows(batches: Batches, chosen: Array) -> Iterator[Batch]:
    """`chosen` has a truth value for each document."""
    first = 0
    for batch in batches():
        if len(kept := batch.filter(arrow.array(chosen[first : first + len(batch)]))):
            yield kept
        first += len(batch)


def candidates(state: State, census: Census, top: int, threads: int, memory: int) -> Array:
    """The documents that are most doubtful to a model of the other half of the families."""
    documents = len(census.text_of)
    # Each further channel costs about four times what the words do.
    cells = state.table(threads).cells_in_a_pass * (4 * len(state.scorer.channels) - 3)
    wanted = max(int(documents * AMPLE_CELLS / cells), CANDIDATES_FOR_A_SUSPECT * top)
    if 2 * wanted >= documents:
        return np.arange(documents)
    chances = np.zeros(documents)
    priors = np.ones(documents)
    is_odd = census.families[census.text_of] % 2 == 1
    for half in (is_odd, ~is_odd):
        if half.any() and (judge := trained_like(state, partial(chosen_rows, census.batches, ~half), threads, memory)):
            parts = _own_chances(judge, state, chosen_rows(census.batches, half), threads)
            chances[half], priors[half] = np.hstack(list(parts))
    agreements = census.agreements()
    chances *= np.where(np.isnan(agreements), 1, family_factors(agreements, priors))
    return np.argsort(chances, kind="stable")[:wanted]


def _own_chances(judge: State, whole: State, batches: Iterator[Batch], threads: int) -> Iterator[Array]:
    """(2, documents): the probability that its least likely label is right, and that label's prior.

    Both are 1 where the judge cannot tell.
    """
    columns = positions(whole.labels, judge.labels)
    codes = LabelCodes(whole.labels)
    priors = label_priors(judge)

    def chances(batch: Batch, answers: Predictions) -> Array:
        starts, labels = codes.encode(batch.labels)
        own = columns[labels]
        if not answers.is_multi_label:
            found = answers.probabilities_of(np.maximum(own, 0)[:, None]).ravel()
            return np.where(answers.known & (own >= 0), [found, priors[own]], 1)
        has_label = np.zeros(answers.scores.shape, bool)
        has_label[row_of_cells(starts)[own >= 0], own[own >= 0]] = True
        rights = np.where(has_label, answers.probabilities, 1 - answers.probabilities)
        least = np.arange(len(batch)), rights.argmin(axis=1)
        return np.where(answers.known, [rights[least], np.where(has_label, priors, 1 - priors)[least]], 1)

    return map_answers(judge, chances, batches, threads)
