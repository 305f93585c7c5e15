"""What a document's family says about its label.

A model without the family knows only how common each label is in general. Within a family, its members' labels
are a far better prior. So a label that they all share stands, unless the text clearly belongs elsewhere.
"""

import numpy as np

from howdah.arrays import Array
from howdah.core.state import State

GENERAL_SHARE = 0.2  # of a family's prior: how often all its members may be wrong together


def label_priors(state: State) -> Array:
    """(labels,) what the model's probabilities start from."""
    if state.given.balance:
        return np.full(len(state.labels), 1 / len(state.labels))
    priors: Array = state.counts.label_documents / state.counts.documents
    return priors


def family_factors(votes: Array, priors: Array) -> Array:
    """What the family's prior multiplies a probability by. `votes` is the share of its members with the label."""
    factors: Array = (1 - GENERAL_SHARE) * votes / np.maximum(priors, 1e-9) + GENERAL_SHARE
    return factors


def with_votes(probabilities: Array, votes: Array, priors: Array, independent: bool) -> Array:
    """All but `priors` are (documents, labels)."""
    for_it = probabilities * family_factors(votes, priors)
    if independent:
        return np.asarray(for_it / (for_it + (1 - probabilities) * family_factors(1 - votes, 1 - priors)))
    return np.asarray(for_it / for_it.sum(axis=1, keepdims=True))
