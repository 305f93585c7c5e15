"""Turns scores into probabilities that come true as often as they say."""

from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array, softmax
from howdah.learning.tune.softmax_fit import Prior, fit_softmax

KNEES = (-3.0, 0.0)
BALANCING_TEXTS = 500


@dataclass(frozen=True)
class Calibration:
    """The probabilities are softmax(sharpness * scores), mixed with a little doubt.

    A text's *breadth* is the sum of its known values over their L2 length: the square root of its number of words,
    where all weigh the same. Repeating a text does not widen it.

        sharpness = (slope + base / breadth) / L2 length

    Below the breadths seen in training, confidence falls with the evidence. Above them, it stops growing.
    """

    slope: float
    base: float
    narrowest: float
    widest: float
    doubt: float
    # Where labels are independent, each has a sigmoid of its own. Its logit is piecewise linear in sharpness * score,
    # because the many absent labels and the few likely ones need different slopes.
    shift: float | None = None
    slopes: tuple[float, ...] = ()

    def probabilities(self, scores: Array, evidence: Array) -> Array:
        per_slope, per_base = self._factors(evidence)
        sharpness = self.slope * per_slope + self.base * per_base
        logits = scores * sharpness[:, None]
        if self.shift is None:
            shares = softmax(logits)
        else:
            logits = np.einsum("p,ptl->tl", self.slopes, _pieces(logits + self.shift))
            shares = (evidence[:, :1] > 0) * _given_any(_odds(logits))
        probabilities: Array = (1 - self.doubt) * shares + self.doubt / scores.shape[1]
        return probabilities

    def _factors(self, evidence: Array) -> tuple[Array, Array]:
        known = evidence[:, 0] > 0
        breadths = np.maximum(_breadths(evidence), 1)
        per_slope = known * np.minimum(self.widest / breadths, 1) / np.where(known, evidence[:, 2], 1)
        return per_slope, per_slope / np.clip(breadths, self.narrowest, self.widest)


def calibrate(
    scores: Array, evidence: Array, targets: Array, slope: float, uncertainty: float, independent: bool
) -> Calibration:
    """Fits to scores of texts that were left out. The fewer they are, the nearer the slope stays to `slope`."""
    narrowest, widest = np.quantile(_breadths(evidence), [0.05, 0.99]).tolist() if len(scores) else (1.0, 1.0)
    # Laplace's rule of succession: n texts cannot show that mistakes are rarer than about one in n.
    shape = Calibration(slope, 0.0, max(narrowest, 1.0), max(widest, 2.0), doubt=1 / (len(scores) + 10))
    scaled = (scores if independent else scores - scores.max(axis=1, keepdims=True)) * slope
    terms = np.stack(
        [*(scaled * factor[:, None] for factor in shape._factors(evidence)), np.ones_like(scaled) * independent]
    )
    prior = Prior(np.array([1.0, 0, 0]), np.array([uncertainty, uncertainty, 5]), np.array([1e-3, 0, -np.inf]))
    per_slope, per_base, shift = fit_softmax(terms, targets, prior, independent=independent)[0].tolist()
    fitted = replace(shape, slope=per_slope * slope, base=per_base * slope)
    if not independent:
        return fitted
    pieces = np.stack(_pieces(per_slope * terms[0] + per_base * terms[1] + shift))
    prior = Prior(np.ones(len(pieces)), np.ones(len(pieces)), np.full(len(pieces), 0.05))
    slopes = fit_softmax(pieces, targets, prior, independent=True)[0]
    slopes[0] += _balancing_shift(_odds(np.einsum("p,ptl->tl", slopes, pieces[:, :BALANCING_TEXTS]))) / KNEES[0]
    return replace(fitted, shift=shift, slopes=tuple(slopes.tolist()))


def _odds(logits: Array) -> Array:
    odds: Array = np.exp(np.clip(logits, -50, 50))
    return odds


def _given_any(odds: Array) -> Array:
    """The chance of each independent label, given that at least one applies, as it does to every training document."""
    chances: Array = odds / (1 + odds) / -np.expm1(-np.log1p(odds).sum(axis=1, keepdims=True))
    return np.minimum(chances, 1)


def _balancing_shift(odds: Array) -> float:
    """What to add to the logits so that `_given_any` expects no more labels in all than the plain sigmoids do."""
    expected, low, high = (odds / (1 + odds)).sum(), -3.0, 0.0
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (low, middle) if _given_any(odds * np.exp(middle)).sum() > expected else (middle, high)
    return high


def _pieces(logits: Array) -> list[Array]:
    """A constant, and the parts below, between and above the knees. They add up to the logits."""
    low, high = KNEES
    return [
        np.full_like(logits, low),
        np.minimum(logits - low, 0),
        np.clip(logits - low, 0, high - low),
        np.maximum(logits - high, 0),
    ]


def _breadths(evidence: Array) -> Array:
    breadths: Array = evidence[:, 1] / np.maximum(evidence[:, 2], 1e-300)
    return breadths
