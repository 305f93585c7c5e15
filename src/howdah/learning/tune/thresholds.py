"""For several labels a document: the probability from which each label is given."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.tune.judged import Judged

EVEN_ODDS = 0.5
PRIOR_TEXTS = 10
FEWEST_TEXTS = 20  # among fewer, some threshold is nearly always perfect


def threshold_evidence(probabilities: Array, judged: Judged) -> Array:
    """(2, labels): the threshold with the best F1 for each label, times the texts behind it; and those texts.

    For calibrated probabilities, that threshold is half of the F1 that it reaches (Lipton, Elkan and
    Naryanaswamy, 2014). The F1 is far steadier to estimate than the place of its peak. Where a label has few texts, it
    is drawn toward the F1 of all labels.
    """
    targets = judged.targets
    if len(targets) < FEWEST_TEXTS or not targets.any():
        return np.zeros((2, targets.shape[1]))
    plausible = (probabilities > 0.01) | (targets > 0)
    overall = _best_f1(probabilities[plausible][:, None], targets[plausible][:, None])
    texts = targets.sum(axis=0)
    thresholds = (texts * _best_f1(probabilities, targets) + PRIOR_TEXTS * overall) / (texts + PRIOR_TEXTS) / 2
    evidence: Array = judged.weights.sum() * np.stack([thresholds, np.ones(len(thresholds))])
    return evidence


def thresholds_from(evidence: Array) -> Array:
    """A label without evidence gets the median of the others."""
    sums, texts = evidence
    usual = np.median(sums[texts > 0] / texts[texts > 0]) if texts.any() else EVEN_ODDS
    thresholds: Array = np.divide(sums, texts, out=np.full(len(sums), usual), where=texts > 0)
    return thresholds


def _best_f1(probabilities: Array, targets: Array) -> Array:
    right = np.take_along_axis(targets, np.argsort(-probabilities, axis=0, kind="stable"), axis=0).cumsum(axis=0)
    best: Array = (2 * right / (np.arange(1, len(right) + 1)[:, None] + right[-1])).max(axis=0)
    return best
