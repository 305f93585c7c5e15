"""From scores to probabilities. fit/calibration.py fits the numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import numpy as np

from howdah.arrays import Array
from howdah.kernels.ranking import softmax_of
from howdah.learning.overlap import Overlap

# The logits at which the slope may change: odds of 1 to 20, and even odds.
KNEES = (-3.0, 0.0)
# Between each two of these shares of known phrases, the sharpness rises by one step.
KNOTS = np.linspace(0, 1, 6)
# The most that a probability can be at a familiarity of 0, and at each of `Calibration.unfamiliar`.
CEILINGS = (0.1, 0.6, 0.78, 1.0)
LEAST_TRUST = 0.02  # so that the best label stays the most probable


@dataclass(frozen=True)
class Calibration:
    """The probabilities are softmax(sharpness * scores), mixed with a little doubt.

    Scores grow with a text's length, so they are divided by it. What is left is surer for a broader text, and for
    one with more known phrases. That is how one model can be sure of a repeat, and unsure of a new text.

        sharpness = (slope + base / breadth + the steps up to the text's share of known phrases) / length

    Below the breadths seen in training, confidence falls with the breadth. Above them, it stops growing.
    """

    slope: float
    base: float
    steps: tuple[float, ...]
    narrowest: float
    widest: float
    doubt: float  # the share that is spread evenly over the labels
    # A logit is piecewise linear in sharpness * score, with a slope for each of `pieces`. A label that lies far
    # behind is right more often than a straight line would have it.
    piece_slopes: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    shift: float | None = None  # where labels are independent, each has a sigmoid of its own, and this is added
    may_be_none: bool = False  # whether a text can have none of those labels
    # A softmax compares the labels, and never asks whether any fits. These familiarities are low for training texts.
    unfamiliar: tuple[float, ...] = ()
    alone: float = 1.0  # what the sharpness is multiplied by, for a text that comes without its fields
    ceilings_multiply: bool = False  # as in format 2, which lowers even the probabilities that are under their ceiling

    def probabilities(
        self, scores: Array, overlap: Overlap, places: Array | None = None, best: Array | None = None
    ) -> Array:
        """(texts, labels), like `scores`; or just each text's `places`. `best` saves looking for its highest score."""
        labels = scores.shape[1]
        ceilings = self.ceilings(overlap)
        if self.shift is None:
            trust = np.full(len(scores), 1 - self.doubt)
            ceilings = np.maximum(ceilings, (1 + LEAST_TRUST * (labels - 1)) / labels)
            if self.ceilings_multiply:
                trust *= (ceilings * labels - 1) / (labels - 1)
                ceilings = np.ones(len(scores))
            best = scores.argmax(axis=1) if best is None else best
            _, far, near, _ = self.piece_slopes
            sharpness = self.sharpness(overlap) * near
            return softmax_of(scores, best, sharpness, trust, ceilings, KNEES[0] * near, far / near, places)
        odds = odds_of(reduce(np.add, map(np.multiply, self.piece_slopes, pieces(self.logits(scores, overlap)))))
        shares = overlap.known[:, None] * (odds / (1 + odds) if self.may_be_none else given_any(odds))
        probabilities: Array = ceilings[:, None] * ((1 - self.doubt) * shares + self.doubt / labels)
        return probabilities if places is None else np.take_along_axis(probabilities, places, axis=1)

    def minding_texts_alone(self, overlap: Overlap, is_alone: Array) -> Overlap:
        """The scores are divided by the length, and the breadth stays as it is."""
        factors = np.where(is_alone, self.alone, 1.0)
        return overlap._replace(total=overlap.total / factors, length=overlap.length / factors)

    def climbed(self, known_phrases: Array | float) -> Array:
        """The sum of the steps up to there."""
        return np.asarray(np.interp(known_phrases, KNOTS, (0, *accumulate(self.steps))))

    def logits(self, scores: Array, overlap: Overlap) -> Array:
        """Before the slopes of their pieces. Under a softmax, the best label's is 0."""
        if self.shift is None:
            scores = scores - scores.max(axis=1, keepdims=True)
        logits: Array = scores * self.sharpness(overlap)[:, None] + (self.shift or 0)
        return logits

    @property
    def usual_sharpness(self) -> float:
        """Roughly, for a text of length 1."""
        return self.slope + self.base / self.widest + float(self.climbed(0.5))

    def ceilings(self, overlap: Overlap) -> Array:
        """(texts,) the probability that a text would get if its known words left no doubt."""
        if not self.unfamiliar:
            return np.ones(len(overlap.familiarity))
        ceilings: Array = np.interp(overlap.familiarity, (0, *self.unfamiliar), CEILINGS)
        return ceilings

    def sharpness(self, overlap: Overlap) -> Array:
        """(texts,) what the scores are multiplied by. It is 0 for an unknown text."""
        breadths = np.maximum(overlap.breadth, 1)
        held_breadths = np.minimum(np.maximum(breadths, self.narrowest), self.widest)
        scale = overlap.inverse_length * np.minimum(self.widest / breadths, 1)
        sharpness: Array = (self.slope + self.base / held_breadths + self.climbed(overlap.known_phrases)) * scale
        return sharpness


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
