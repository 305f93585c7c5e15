"""From scores to probabilities. tune/calibration.py fits the numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from howdah.arrays import Array
from howdah.kernels.ranking import softmax_of
from howdah.learning.score.evidence import Evidence

# The logits at which an independent label's slope may change: about 5%, and even odds.
KNEES = (-3.0, 0.0)
# The most that a probability can be at a familiarity of 0, and at each of `Calibration.unfamiliar`.
CEILINGS = (0.1, 0.6, 0.78, 1.0)
LEAST_TRUST = 0.02  # so that the best label stays the most probable


@dataclass(frozen=True)
class Calibration:
    """The probabilities are softmax(sharpness * scores), mixed with a little doubt.

    Scores grow with a text's length, so they are divided by it. What is left is surer for a broader text:

        sharpness = (slope + base / breadth) / length

    Below the breadths seen in training, confidence falls with the evidence. Above them, it stops growing.
    """

    slope: float
    base: float
    narrowest: float
    widest: float
    doubt: float  # the share that is spread evenly over the labels
    # Where labels are independent, each has a sigmoid of its own. Its logit is piecewise linear in sharpness * score,
    # because the many absent labels and the few likely ones need different slopes.
    shift: float | None = None
    slopes: tuple[float, ...] = ()  # one for each of `pieces`
    may_be_none: bool = False  # whether a text can have none of those labels
    # A softmax compares the labels, and never asks whether any fits. These familiarities are low for training texts.
    unfamiliar: tuple[float, ...] = ()

    def probabilities(
        self, scores: Array, evidence: Evidence, places: Array | None = None, best: Array | None = None
    ) -> Array:
        """(texts, labels), like `scores`; or just each text's `places`. `best` saves looking for its highest score."""
        per_slope, per_base = self.factors(evidence)
        sharpness = self.slope * per_slope + self.base * per_base
        labels, ceilings = scores.shape[1], self.ceilings(evidence)
        if self.shift is None:  # what is not trusted is spread evenly, and the best label gets its part of that too
            trust = (1 - self.doubt) * np.maximum((ceilings * labels - 1) / (labels - 1), LEAST_TRUST)
            return softmax_of(scores, scores.argmax(axis=1) if best is None else best, sharpness, trust, places)
        odds = odds_of(reduce(np.add, map(np.multiply, self.slopes, pieces(scores * sharpness[:, None] + self.shift))))
        shares = evidence.known[:, None] * (odds / (1 + odds) if self.may_be_none else given_any(odds))
        probabilities: Array = ceilings[:, None] * ((1 - self.doubt) * shares + self.doubt / labels)
        return probabilities if places is None else np.take_along_axis(probabilities, places, axis=1)

    def ceilings(self, evidence: Evidence) -> Array:
        """(texts,) the probability that a text would get if its known words left no doubt."""
        if not self.unfamiliar:
            return np.ones(len(evidence.familiarity))
        ceilings: Array = np.interp(evidence.familiarity, (0, *self.unfamiliar), CEILINGS)
        return ceilings

    def factors(self, evidence: Evidence) -> tuple[Array, Array]:
        """What `slope` and `base` are multiplied by, each (texts,). Both are 0 for an unknown text."""
        known, breadths = evidence.known, np.maximum(evidence.breadth, 1)
        per_slope = known * np.minimum(self.widest / breadths, 1) / np.where(known, evidence.length, 1)
        return per_slope, per_slope / np.clip(breadths, self.narrowest, self.widest)


def odds_of(logits: Array) -> Array:
    """Far logits are squeezed as in kernels/elementary.h, so that probabilities near 0 and 1 still differ."""
    near = np.clip(logits, -20, 20)
    beyond = logits - near
    odds: Array = np.exp(near + 10 * beyond / (np.abs(beyond) + 100))
    return odds


def given_any(odds: Array) -> Array:
    """The chance of each independent label, given that at least one applies, as it does to every training document."""
    chances: Array = odds / (1 + odds) / -np.expm1(-np.log1p(odds).sum(axis=1, keepdims=True))
    return np.minimum(chances, 1)


def pieces(logits: Array) -> Iterator[Array]:
    """A constant, and the parts below, between and above the knees. They add up to the logits."""
    low, high = KNEES
    yield np.full_like(logits, low)
    yield np.minimum(logits - low, 0)
    yield np.clip(logits - low, 0, high - low)
    yield np.maximum(logits - high, 0)
