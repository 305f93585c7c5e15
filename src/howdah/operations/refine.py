"""`train --refine`: adds an SVM's correction to a Bayes model, if documents that neither has learned show a gain.

The texts of the tuning sample are dealt into *piles*, with near-copies together. For each of the first few piles (the
*folds*), a Bayes model and an SVM are trained on all other documents and score that pile. Those scores decide how much
to add of one more SVM, trained on all.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.core.kinds import Kind
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.sparse import row_of_cells
from howdah.kernels.tokenize import Texts
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.count.sample import Sample, with_families
from howdah.learning.refine.shuffling import shuffled
from howdah.learning.refine.svm import corrected, train_svm
from howdah.learning.score.experience import Experience
from howdah.learning.score.scorer import Scorer
from howdah.learning.sums.arithmetic import positions
from howdah.learning.tune.calibration import Guess, calibrated
from howdah.learning.tune.judged import Judged
from howdah.learning.tune.softmax_fit import Prior, fit_softmax
from howdah.learning.weigh.weighted import WeightedTable
from howdah.operations.folds import Batches, trained_like
from howdah.parallel import map_in_threads

FOLDS = 5
FOLD_CELLS = 60_000_000  # more than one fold is judged only while a pass over all of them reads fewer cells
MOST_SCORES = 4_000_000  # held-back texts times labels: enough to fit a few numbers
FEWEST_HELD_BACK = 50  # with fewer, a gain could be chance

# Of the shares of Bayes and of the SVM, and of a shift of all labels. That of Bayes stays positive, to divide by.
SHARES = Prior(np.array([0.5, 1, 0]), np.array([1, 3, 3]), np.array([0.01, 0, -np.inf]), offset_deviation=0.3)


class HeldBack(NamedTuple):
    judged: Judged
    bayes: Array  # (texts, labels) scores of the texts that can be judged
    svm: Array

    @classmethod
    def joined(cls, folds: list["HeldBack"]) -> "HeldBack":
        judged, bayes, svm = zip(*folds, strict=True)
        return cls(Judged.joined(judged), np.concatenate(bayes), np.concatenate(svm))


def refine(state: State, sample: Sample, batches: Iterable[Batch], threads: int, memory: int) -> State:
    """`batches` are the documents that `state` was trained on."""
    folds = _folds(state, sample, threads)
    with shuffled(batches, state.features, state.labels[0]) as corpus:

        def documents(fold: Array, held_back: bool = False) -> Iterator[Batch]:
            for batch, fingerprints in corpus.ranges():
                is_in_fold = np.isin(fingerprints, fold)
                if len(kept := batch.filter(pa.array(is_in_fold == held_back))):
                    yield kept

        def on_all() -> Scorer:
            return _svm(state, state.table(), lambda: (batch for batch, _ in corpus.ranges() if len(batch)))

        def on_fold(fold: Array) -> HeldBack | None:
            return _judge(state, partial(documents, fold), list(documents(fold, held_back=True)), memory)

        tasks: list[Callable[[], Any]] = [on_all, *(partial(on_fold, fold) for fold in folds)]
        svm, *results = map_in_threads(lambda task: task(), tasks, threads)
    judged = [result for result in results if result is not None]
    if sum(len(fold.bayes) for fold in judged) < FEWEST_HELD_BACK:
        return state
    return _blend(state, svm, HeldBack.joined(judged))


def without_refinement(state: State, threads: int) -> State:
    if state.unrefined is None:
        return state
    state.counts.check()
    return State.of(
        state.table(threads), replace(state.given, refine=False), state.unrefined, state.ledger, state.columns
    )


def _folds(state: State, sample: Sample, threads: int) -> list[Array]:
    """The fingerprints in each fold. No pile has more than a fifth of the documents."""
    counts, row_sizes = state.counts, np.diff(state.counts.row_starts)
    sample, families = with_families(sample, state.features, threads)
    piles = math.ceil(FOLDS * min(sample.documents.sum() / counts.documents, 1))
    # Each document that holds a feature makes a pass read that feature's whole row.
    cells_in_a_pass = (np.repeat(row_sizes, row_sizes) * counts.cell_documents).sum()
    folds = int(np.clip(FOLD_CELLS // cells_in_a_pass, 1, piles))
    is_used = families < (MOST_SCORES // len(counts.labels) + 1) * piles // folds
    pile_of = sample.fingerprints[families] % np.uint64(piles)
    return [sample.fingerprints[is_used & (pile_of == fold)] for fold in range(folds)]


def _svm(bayes: State, table: WeightedTable, batches: Batches) -> Scorer:
    return train_svm(batches, table, bayes.given, bayes.scorer, bayes.recipe.calibration.slope)


def _judge(state: State, rest: Batches, held_back: list[Batch], memory: int) -> HeldBack | None:
    """Scores the held-back documents by a Bayes model and an SVM of the rest. None if either side is too small."""
    if not held_back or not (bayes := trained_like(state, rest, 1, memory)):
        return None
    svm = replace(bayes, scorer=_svm(bayes, bayes.table(), rest))

    texts = Texts.from_arrow(pa.concat_arrays([batch.texts for batch in held_back]))
    starts, codes = LabelCodes(state.labels).encode(pa.concat_arrays([batch.labels for batch in held_back]))
    targets = np.zeros((texts.size, len(state.labels)))
    targets[row_of_cells(starts), codes] = 1
    columns = positions(bayes.labels, state.labels)

    def widened(scores: Array) -> Array:
        """A label that the rest lacks gets the text's lowest score."""
        wide = np.repeat(scores.min(axis=1, keepdims=True), len(state.labels), axis=1)
        wide[:, columns] = scores
        return wide

    (bayes_scores, evidence, _), (svm_scores, *_) = bayes.kernel.score(texts), svm.kernel.score(texts)
    is_lonely = np.asarray(targets.any(axis=1) & ~targets[:, columns].any(axis=1))
    fair = evidence.known & ~is_lonely
    judged = Judged(evidence.take(fair), targets, np.ones(texts.size), fair, is_lonely, state.counts)
    return HeldBack(judged, widened(bayes_scores[fair]), widened(svm_scores[fair]))


def _blend(state: State, svm: Scorer, held: HeldBack) -> State:
    """Fits logits = (a * calibrated Bayes + b * SVM + offsets) / length, and divides that by what multiplies Bayes."""
    judged = held.judged.weighed(held.judged.all_weights, state.given.balance)
    recipe, slope = state.recipe, state.recipe.calibration.slope
    terms = np.stack([held.bayes * slope, held.svm, np.ones_like(held.svm)])
    if not judged.independent:
        terms -= terms.mean(axis=2, keepdims=True)
    factors = 1 / judged.evidence.length
    fit = fit_softmax(
        terms * factors[:, None], judged.targets, SHARES, factors, judged.independent, weights=judged.weights
    )
    bayes_share, svm_share, shift = fit.coefficients
    slope *= bayes_share
    svm_share, offsets = svm_share / slope, (fit.offsets + shift) / slope

    scores = held.bayes + svm_share * held.svm + offsets
    # The offsets alone may gain, and that is not the SVM's doing.
    if judged.right(scores) <= max(judged.right(held.bayes + offsets), judged.right(held.bayes)):
        return state
    refined = calibrated(recipe.parts, recipe.offsets, scores, judged, Guess(slope, uncertainty=0.5), Experience())
    refined = replace(refined, has_letters=recipe.has_letters)
    scorer, given = corrected(state.scorer, svm, svm_share, offsets), replace(state.given, refine=True)
    return replace(state, kind=Kind.REFINED, given=given, recipe=refined, scorer=scorer, unrefined=recipe)
