"""How much each trial counts."""

import numpy as np

from howdah.arrays import Array, ratios
from howdah.learning.holdout.sample import Sample
from howdah.learning.trials.picking import Picks

MOST_WEIGHT = 10  # times that of a usual text of its label, so that one much copied text does not decide a fit


def weigh_trials(sample: Sample, tried: Picks, balance: Array | None) -> tuple[Array, Array]:
    """`Trials.weights` and `Trials.frequencies`. `balance` has the labels' sizes, if they are to count as equal."""
    labels = sample.first_labels[tried.texts]
    is_new = ~tried.is_repeat
    documents = tried.documents.astype(np.float64)
    documents[is_new] = _capped(documents[is_new], labels[is_new])
    weights = np.ones(len(labels))
    weights[is_new] = _as_texts(documents[is_new])
    if balance is not None:
        # The labels took turns, so a trial of a common one stands for more documents.
        in_sample = np.bincount(sample.first_labels, minlength=len(balance))
        stands_for = ratios(in_sample, np.bincount(sample.first_labels[np.unique(tried.texts)], minlength=len(balance)))
        rarities = ratios(balance > 0, balance)
        documents *= stands_for[labels]
        weights *= (stands_for * rarities * np.count_nonzero(balance) / rarities.sum())[labels]
    frequencies = np.empty(len(labels))
    frequencies[is_new] = _as_texts(documents[is_new])
    # A repeat is judged against the labels of all its copies, so each of those counts as a text that was tried.
    copies = sample.documents[tried.texts[~is_new]].sum()
    frequencies[~is_new] = documents[~is_new] * ratios(copies, documents[~is_new].sum())
    return weights, frequencies


def _capped(weights: Array, labels: Array) -> Array:
    usual = np.exp(ratios(np.bincount(labels, np.log(weights)), np.bincount(labels)))
    capped: Array = np.minimum(weights, MOST_WEIGHT * usual[labels])
    return capped


def _as_texts(weights: Array) -> Array:
    """Scaled to add up to as many equal texts as they are worth: Kish's effective sample size."""
    scaled: Array = weights * ratios(weights.sum(), (weights**2).sum())
    return scaled
