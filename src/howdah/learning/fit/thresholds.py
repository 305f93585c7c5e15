"""For several labels a document: the probability from which each label is given."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.fit.evidence import FEWEST_TEXTS
from howdah.learning.trials.trials import Trials

PRIOR_TEXTS = 10  # a label with few texts is drawn toward the F1 of all labels, which counts for so many


def threshold_evidence(trials: Trials, probabilities: Array) -> Array:
    """(labels, 2): the new texts, and those times the threshold with the best F1 for each label.

    For calibrated probabilities, that threshold is half of the F1 that it reaches (Lipton, Elkan and
    Naryanaswamy, 2014). The F1 is far steadier to estimate than the place of its peak.
    """
    is_used = trials.is_scored & ~trials.is_repeat
    targets, probabilities = trials.targets[is_used], probabilities[is_used]
    if len(targets) < FEWEST_TEXTS or not targets.any():
        return np.zeros((targets.shape[1], 2))
    plausible = (probabilities > 0.01) | (targets > 0)
    overall = _best_f1(probabilities[plausible][:, None], targets[plausible][:, None])
    texts = targets.sum(axis=0)
    thresholds = (texts * _best_f1(probabilities, targets) + PRIOR_TEXTS * overall) / (texts + PRIOR_TEXTS) / 2
    evidence: Array = trials.weights[is_used].sum() * np.column_stack([np.ones(len(thresholds)), thresholds])
    return evidence


def thresholds_from(evidence: Array) -> Array:
    """A label without evidence gets the median of the others, or else even odds."""
    texts, sums = evidence.T
    usual = np.median(sums[texts > 0] / texts[texts > 0]) if texts.any() else 0.5
    thresholds: Array = np.divide(sums, texts, out=np.full(len(sums), usual), where=texts > 0)
    return thresholds


def _best_f1(probabilities: Array, targets: Array) -> Array:
    right = np.take_along_axis(targets, np.argsort(-probabilities, axis=0, kind="stable"), axis=0).cumsum(axis=0)
    best: Array = (2 * right / (np.arange(1, len(right) + 1)[:, None] + right[-1])).max(axis=0)
    return best
