"""For several labels a document: the probability from which each label is given."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.probabilities import Calibration

EVEN_ODDS = 0.5
PRIOR_TEXTS = 10


def choose_thresholds(calibration: Calibration, scores: Array, evidence: Evidence, targets: Array) -> Array:
    """The threshold with the best F1 for each label, drawn toward the best for all where the label has few texts.

    For calibrated probabilities, that threshold is half of the F1 that it reaches (Lipton, Elkan and
    Naryanaswamy, 2014). The F1 is far steadier to estimate than the place of its peak.
    """
    if calibration.shift is None:  # there is one label a document
        return np.empty(0)
    if not len(targets):
        return np.full(targets.shape[1], EVEN_ODDS)
    probabilities = calibration.probabilities(scores, evidence)
    plausible = (probabilities > 0.01) | (targets > 0)
    overall = _best_f1(probabilities[plausible][:, None], targets[plausible][:, None])
    texts = targets.sum(axis=0)
    thresholds: Array = (texts * _best_f1(probabilities, targets) + PRIOR_TEXTS * overall) / (texts + PRIOR_TEXTS) / 2
    return thresholds


def _best_f1(probabilities: Array, targets: Array) -> Array:
    right = np.take_along_axis(targets, np.argsort(-probabilities, axis=0, kind="stable"), axis=0).cumsum(axis=0)
    best: Array = (2 * right / (np.arange(1, len(right) + 1)[:, None] + right[-1])).max(axis=0)
    return best
