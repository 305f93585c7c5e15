"""Turns scores into probabilities that come true as often as they say."""

from dataclasses import dataclass, replace

import numpy as np

from howdah.arrays import Array, softmax
from howdah.learning.softmax_fit import Prior, fit_softmax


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

    def probabilities(self, scores: Array, evidence: Array) -> Array:
        per_slope, per_base = self._factors(evidence)
        sharpness = self.slope * per_slope + self.base * per_base
        shares: Array = (1 - self.doubt) * softmax(scores * sharpness[:, None]) + self.doubt / scores.shape[1]
        return shares

    def _factors(self, evidence: Array) -> tuple[Array, Array]:
        known = evidence[:, 0] > 0
        breadths = np.maximum(_breadths(evidence), 1)
        per_slope = known * np.minimum(self.widest / breadths, 1) / np.where(known, evidence[:, 2], 1)
        return per_slope, per_slope / np.clip(breadths, self.narrowest, self.widest)


def calibrate(scores: Array, evidence: Array, targets: Array, slope: float, uncertainty: float) -> Calibration:
    """Fits to scores of texts that were left out. The fewer they are, the nearer the slope stays to `slope`."""
    narrowest, widest = np.quantile(_breadths(evidence), [0.05, 0.99]).tolist() if len(scores) else (1.0, 1.0)
    # Laplace's rule of succession: n texts cannot show that mistakes are rarer than about one in n.
    shape = Calibration(slope, 0.0, max(narrowest, 1.0), max(widest, 2.0), doubt=1 / (len(scores) + 10))
    centred = (scores - scores.max(axis=1, keepdims=True)) * slope
    prior = Prior(np.array([1.0, 0.0]), np.full(2, uncertainty), lowest=np.array([1e-3, 0.0]))
    fitted, _ = fit_softmax(
        np.stack([centred * factor[:, None] for factor in shape._factors(evidence)]), targets, prior
    )
    return replace(shape, slope=float(fitted[0] * slope), base=float(fitted[1] * slope))


def _breadths(evidence: Array) -> Array:
    breadths: Array = evidence[:, 1] / np.maximum(evidence[:, 2], 1e-300)
    return breadths
