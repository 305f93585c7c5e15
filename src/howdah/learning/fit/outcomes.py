"""Counts how the trials came out under the finished numbers. The estimates are made of these counts."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array
from howdah.learning.fit.answers import EDGES, Answers
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.tuning import Tuning
from howdah.learning.overlap import Overlap
from howdah.learning.probabilities import Calibration
from howdah.learning.sums.counts import Counts
from howdah.learning.trials.trials import Trials
from howdah.learning.trials.weighing import MOST_WEIGHT


def outcomes(trials: Trials, scores: Array, calibration: Calibration, thresholds: Array) -> Evidence:
    best = scores.argmax(axis=1)
    is_predicted = np.arange(scores.shape[1]) == best[:, None]  # (trials, labels)
    rights = trials.rights(scores)
    if trials.multi_label:
        probabilities = calibration.probabilities(scores, trials.overlap) * trials.is_scored[:, None]
        is_predicted = (probabilities >= thresholds) | (is_predicted & (not calibration.may_be_none))
        # Giving no label is right where none applies.
        rights = np.where(is_predicted.any(axis=1), rights, ~trials.targets.any(axis=1) & trials.is_scored)
        rows, labels = np.nonzero(probabilities >= EDGES[0])
        chances = probabilities[rows, labels]
    else:
        rows = np.arange(len(trials))
        labels = best
        chances = calibration.probabilities(scores, trials.overlap, best[:, None], best).ravel() * trials.is_scored

    new = trials.weights * ~trials.is_repeat
    repeats = trials.frequencies * trials.is_repeat
    return replace(
        Evidence.none(scores.shape[1]),
        new_texts=float(new.sum()),
        new_right=float((new * rights).sum()),
        lonely=float(new[trials.is_lonely].sum()),
        repeats=float(repeats.sum()),
        repeats_right=float((repeats * rights).sum()),
        label_texts=np.einsum("tl,t->l", trials.targets, new),
        label_found=np.einsum("tl,t->l", trials.targets * is_predicted, new * trials.is_scored),
        answers=Answers.of(
            labels, trials.is_repeat[rows], chances, trials.frequencies[rows], trials.targets[rows, labels]
        ),
    )


def expected_outcomes(counts: Counts, scores: Array, overlap: Overlap, copies: Array, tuning: Tuning) -> Evidence:
    """The same for texts without labels, each of which is taken to have a label as often as the model says."""
    weights = np.minimum(copies, MOST_WEIGHT).astype(np.float64)
    never = np.zeros(len(scores), bool)
    unbounded = replace(tuning.calibration, unfamiliar=())  # the ceilings are low on purpose
    trials = replace(
        Trials.none(counts, terms=0),
        overlap=overlap,
        targets=unbounded.probabilities(scores, overlap),
        is_repeat=never,
        is_lonely=never,
        weights=weights,
        frequencies=weights,
    )
    return outcomes(trials, scores, tuning.calibration, tuning.thresholds)
