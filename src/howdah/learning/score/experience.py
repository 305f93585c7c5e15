"""What left-out texts have shown, in sums over all of them. So it adds up, fades, and holds no text of its own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howdah.arrays import Array

FEWEST_TEXTS, MOST_LONELY = 20, 0.2  # for an estimate. A lonely text cannot come out right, as a new one could.

NOTHING: Any = np.float64(0)


@dataclass(frozen=True, eq=False)
class Experience:
    """A field that nothing has been added to is a plain 0. A *lesson* is as in tune/softmax_fit.py."""

    texts: Array = NOTHING  # how many were tried
    right: Array = NOTHING  # how many of those came out right
    lonely: Array = NOTHING  # how many had a label that no other text has
    familiarities: Array = NOTHING  # a histogram
    candidate_right: Array = NOTHING  # (candidates,) the same for each formula, where one is to be chosen
    blend: Array = NOTHING  # the lesson on the shares and pulls
    blend_loss: Array = NOTHING  # in nats, where it was fitted
    calibration: Array = NOTHING  # the lesson on the slope, the base and the shift
    breadths: Array = NOTHING  # a histogram
    slopes: Array = NOTHING  # the lesson on the slopes of independent labels
    balance: Array = NOTHING  # their common shift times the texts that it was found on, and those texts
    answers: Array = NOTHING  # (2, thresholds) as in precision.py
    # The last axis of these is the labels.
    label_texts: Array = NOTHING  # the texts tried that have each label
    label_fair_texts: Array = NOTHING  # those that did not come sorted by label, split as the model's were then
    label_recent: Array = NOTHING  # the labels of the last documents that were learned
    label_found: Array = NOTHING  # how many of those got it
    label_answers: Array = NOTHING  # (2, thresholds, labels) the same as `answers`
    label_offsets: Array = NOTHING  # (2, labels) the curvature and the pull of the lesson on each offset
    label_thresholds: Array = NOTHING  # (2, labels) thresholds times the texts behind them, and those texts

    def __add__(self, other: "Experience") -> "Experience":
        return Experience(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    def __mul__(self, factor: float) -> "Experience":
        return Experience(**{name: value * factor for name, value in vars(self).items()})

    def why_no_estimate(self) -> str | None:
        if self.lonely > self.texts * MOST_LONELY:
            return "too many labels have only one text"
        if self.texts < FEWEST_TEXTS:
            return "there are too few different texts"
        if self.label_fair_texts.sum() <= self.label_texts.sum() / 2:
            return "the documents came sorted by label, or the labels have changed since"
        return None

    def relabelled(self, places: Array, labels: int) -> "Experience":
        """`places` says which of the new labels each old one becomes, or -1 for none."""

        def moved(values: Array) -> Array:
            new = np.zeros((*values.shape[:-1], labels + 1))
            np.add.at(new.T, places, values.T)
            return new[..., :labels]

        return replace(self, **{x: moved(own) for x, own in vars(self).items() if x.startswith("label_") and own.ndim})
