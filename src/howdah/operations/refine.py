"""`train --refine`: adds an SVM's correction to a Bayes model, if documents that neither has learned show a gain.

The families of the sample are dealt into *piles*. For each of the first few piles (the *folds*), a Bayes model and an
SVM are trained on all other documents. They score that pile's texts as new ones, and the next pile's as repeats. Those
trials decide how much to add of one more SVM, trained on all.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.core.kinds import Kind
from howdah.core.state import State
from howdah.documents.batch import Batch
from howdah.kernels.texts import Texts
from howdah.learning.channels.channel import Scored, Term
from howdah.learning.channels.words.scoring import WordWeights
from howdah.learning.fit.blend import Blend, regression_of
from howdah.learning.fit.calibration import Guess
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.fitting import calibrated
from howdah.learning.fit.newton import Prior, fit_regression
from howdah.learning.fit.tuning import Tuned
from howdah.learning.holdout.sample import Sample
from howdah.learning.overlap import Overlap
from howdah.learning.refine.shuffling import shuffled
from howdah.learning.refine.svm import corrected, train_svm
from howdah.learning.sums.arithmetic import positions
from howdah.learning.trials.picking import Picks, TrialTexts
from howdah.learning.trials.running import trials_of
from howdah.learning.trials.trials import Trials
from howdah.operations.folds import Batches, trained_like
from howdah.parallel import map_in_threads

FOLDS = 5
FOLD_CELLS = 60_000_000  # more than one fold is tried only while a pass over all of them reads fewer cells
MOST_SCORES = 4_000_000  # held-back texts times labels: enough to fit a few numbers
FEWEST_HELD_BACK = 50  # with fewer, a gain could be chance
NONE_HELD_BACK = np.empty(0, np.uint64)

# The coefficient of Bayes stays positive, to divide by. The last term shifts all labels alike.
PRIOR = Prior([Term("bayes", 0.5, 1, 0.01), Term("svm", 1, 3, 0), Term("shift", 0, 3, -np.inf)], offset_deviation=0.3)


class Fold(NamedTuple):
    picks: Picks
    held_back: Array  # token hashes


class Tried(NamedTuple):
    picks: Picks
    terms: Array  # (trials, 3, labels) as in `PRIOR`
    overlap: Overlap
    is_lonely: Array


def refine(state: State, texts: TrialTexts, batches: Iterable[Batch], threads: int, memory: int) -> State:
    """`batches` are the documents that `state` was trained on, and `texts` those that it was tuned on."""
    with shuffled(batches, state.features, state.labels[0], threads) as corpus:

        def on_all() -> WordWeights:
            return _svm(state, partial(corpus.ranges, NONE_HELD_BACK))

        def bayes_without(fold: Fold) -> State | None:
            return trained_like(state, partial(corpus.ranges, fold.held_back), max(threads // len(folds), 1), memory)

        # An SVM runs on one thread, so the Bayes models come first, and have them all.
        folds = [fold for fold in _folds(state, texts, threads) if len(fold.picks.texts)]
        tasks: list[Callable[[], Any]] = [on_all]
        for fold, bayes in zip(folds, map_in_threads(bayes_without, folds, threads), strict=True):
            if bayes:
                tasks.append(
                    partial(_try, state, bayes, partial(corpus.ranges, fold.held_back), texts.labelled, fold.picks)
                )
        svm, *tried = map_in_threads(lambda task: task(), tasks, threads)
    if not tried:
        return state
    each_picks, terms, overlaps, lonely = zip(*tried, strict=True)
    picks = Picks(*map(np.concatenate, zip(*each_picks, strict=True)))
    scored = Scored(np.concatenate(terms), Overlap.joined(overlaps), 0)
    balance = state.counts.label_documents if state.given.balance else None
    trials = trials_of(state.counts, texts.labelled, picks, scored, np.concatenate(lonely), balance, texts.repeat_share)
    return _with_svm(state, svm, trials, threads)


def without_refinement(state: State, threads: int) -> State:
    if state.unrefined is None:
        return state
    state.counts.check()
    bayes = replace(state, given=replace(state.given, refine=False))
    return State.of(Tuned(state.unrefined, bayes.channels(threads)), state.ledger, state.remembered)


def _folds(state: State, texts: TrialTexts, threads: int) -> Iterator[Fold]:
    """No pile has more than a fifth of the documents."""
    counts, sample, families = state.counts, texts.labelled, texts.families
    piles = max(math.ceil(FOLDS * min(sample.documents.sum() / counts.documents, 1)), 2)
    folds = int(np.clip(FOLD_CELLS // state.table(threads).cells_in_a_pass, 1, piles))
    is_used = families < (MOST_SCORES // len(counts.labels) + 1) * piles // folds
    pile_of = np.where(is_used, (sample.token_hashes[families] % np.uint64(piles)).astype(np.int64), -1)

    picks = texts.picks(by_label=False)
    picks = picks.take(families[picks.texts] == picks.texts)
    # Copies can only be held back all together. Where a family has nothing else, its repeat is scored with them all in.
    has_near_copies = np.bincount(families, sample.token_hashes != sample.token_hashes[families])[families] > 0
    for fold in range(folds):
        own = picks.take(pile_of[picks.texts] == (fold + picks.is_repeat) % piles)
        is_held_back = pile_of == fold
        is_held_back[own.texts[own.is_repeat & has_near_copies[own.texts]]] = True
        yield Fold(own, sample.token_hashes[is_held_back])


def _svm(bayes: State, batches: Batches) -> WordWeights:
    return train_svm(batches, bayes.table(), bayes.given, bayes.scorer.words, bayes.tuning.calibration.usual_sharpness)


def _try(state: State, bayes: State, rest: Batches, sample: Sample, picks: Picks) -> Tried:
    """Scores the picked texts by a Bayes model of the rest, and by an SVM of the rest."""
    given = sample[picks.texts]
    texts = Texts.from_arrow(given.strings)
    reading = bayes.reading._replace(is_for_one_batch=True)
    bayes_scores, overlap = bayes.scorer.scoring(reading).score(texts)
    svm_scores, _ = _svm(bayes, rest).scoring(reading, None).score(texts)

    columns = positions(bayes.labels, state.labels)
    terms = np.ones((texts.size, len(PRIOR.terms), len(state.labels)), np.float32)
    for term, scores in enumerate([bayes_scores * state.tuning.calibration.usual_sharpness, svm_scores]):
        scores = scores if state.given.multi_label else scores - scores.mean(axis=1, keepdims=True)
        terms[:, term] = scores.min(axis=1, keepdims=True)  # for a label that the rest lacks
        terms[:, term, columns] = scores
    has_label = given.by_label(given.copies, len(state.labels)) > 0
    return Tried(picks, terms, overlap, np.asarray(has_label.any(axis=1) & ~has_label[:, columns].any(axis=1)))


def _with_svm(state: State, svm: WordWeights, trials: Trials, threads: int) -> State:
    """Fits logits = (a * calibrated Bayes + b * SVM + offsets) / length, and divides that by what multiplies Bayes."""
    if (trials.is_scored & ~trials.is_repeat).sum() < FEWEST_HELD_BACK:
        return state
    fit = fit_regression(regression_of(trials, PRIOR), PRIOR, threads)
    bayes_coefficient, svm_coefficient, shift = fit.coefficients.tolist()
    tuning = state.tuning
    sharpness = bayes_coefficient * tuning.calibration.usual_sharpness
    svm_coefficient /= sharpness
    offsets = (fit.offsets + shift) / sharpness

    def right(scores: Array) -> float:
        return float((trials.rights(scores) * trials.weights)[~trials.is_repeat].sum())

    bayes_scores = trials.terms[:, 0].astype(np.float64) / tuning.calibration.usual_sharpness
    scores = bayes_scores + svm_coefficient * trials.terms[:, 1] + offsets
    # The offsets alone may gain, and that is not the SVM's doing.
    if right(scores) <= max(right(bayes_scores + offsets), right(bayes_scores)):
        return state
    blend = Blend(tuning.coefficients, tuning.offsets, scores, Guess(sharpness, 0.5), Evidence.none(len(state.labels)))
    return replace(
        state,
        kind=Kind.REFINED,
        given=replace(state.given, refine=True),
        tuning=calibrated(trials, blend, state.counts.documents, threads),
        scorer=state.scorer.with_words(corrected(state.scorer.words, svm, svm_coefficient, offsets)),
        unrefined=tuning,
    )
