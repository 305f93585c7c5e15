"""For several labels a document: the probability from which each label is given.

For calibrated probabilities, the threshold with the best F1 is half of the F1 that it reaches (Lipton, Elkan and
Naryanaswamy, 2014). That is right / (given + true): the texts that rightly get the label, over those that get it plus
those that have it. The evidence is those two sums for each label, so batches of any size add up.
"""

import numpy as np

from howdah.arrays import Array
from howdah.learning.trials.trials import Trials

PRIOR_TEXTS = 60  # a label with few texts is drawn toward the threshold of all labels, which counts for so many
ROUNDS = 4  # the sums depend on the thresholds, and settle quickly


def fit_thresholds(trials: Trials, probabilities: Array, past: Array) -> tuple[Array, Array]:
    """The thresholds, and the past evidence with what the trials add."""
    weights = trials.fit_weights * ~trials.is_repeat
    true = np.einsum("tl,t->l", trials.targets, weights)
    evidence = past
    for _ in range(ROUNDS):
        texts, labels = np.nonzero(probabilities >= _thresholds_from(evidence))
        given = np.bincount(labels, weights[texts], len(true))
        right = np.bincount(labels, weights[texts] * trials.targets[texts, labels], len(true))
        evidence = past + np.column_stack([given + true, right])
    return _thresholds_from(evidence), evidence


def _thresholds_from(evidence: Array) -> Array:
    """With no evidence, even odds."""
    texts, right = evidence.T
    overall = (right.sum() + PRIOR_TEXTS / 2) / (texts.sum() + PRIOR_TEXTS)
    thresholds: Array = (right + PRIOR_TEXTS * overall) / (texts + PRIOR_TEXTS)
    return thresholds
