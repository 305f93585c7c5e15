"""Fits a `Calibration`, so that probabilities come true as often as they say."""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.probabilities import KNEES, Calibration, given_any, odds_of, pieces
from howdah.learning.tune.softmax_fit import Prior, fit_softmax

BREADTH_QUANTILES = (0.05, 0.99)  # outside these, too few texts were seen to trust the fit
BALANCING_TEXTS = 500  # enough to fit one number
SHIFT_DEVIATION = 5  # wide, because the odds of a label among hundreds are far from even


def calibrate(
    scores: Array, evidence: Evidence, targets: Array, slope: float, uncertainty: float, independent: bool
) -> Calibration:
    """Fits to texts that were left out. `scores` and `targets` are (texts, labels).

    The logits are linear in the calibration's slope and base, so this is a softmax regression on two terms. Both are
    fitted as multiples of the guess `slope`, with a prior of 1 and 0 and the deviation `uncertainty`.
    """
    narrowest, widest = np.quantile(evidence.breadth, BREADTH_QUANTILES).tolist() if len(scores) else (1.0, 1.0)
    # Laplace's rule of succession: n texts cannot show that mistakes are rarer than about one in n.
    shape = Calibration(slope, 0.0, max(narrowest, 1.0), max(widest, 2.0), doubt=1 / (len(scores) + 10))
    scaled = slope * (scores if independent else scores - scores.max(axis=1, keepdims=True))
    slope_term, base_term = (scaled * factor[:, None] for factor in shape.factors(evidence))
    shift_term = np.full_like(scaled, independent)  # a softmax ignores a shift
    prior = Prior(
        means=np.array([1.0, 0, 0]),
        deviations=np.array([uncertainty, uncertainty, SHIFT_DEVIATION]),
        lowest=np.array([1e-3, 0, -np.inf]),  # a higher score must stay more probable
    )
    fitted, _ = fit_softmax(np.stack([slope_term, base_term, shift_term]), targets, prior, independent=independent)
    per_slope, per_base, shift = fitted.tolist()
    calibration = replace(shape, slope=per_slope * slope, base=per_base * slope)
    if not independent:
        return calibration
    logits = per_slope * slope_term + per_base * base_term + shift
    return replace(calibration, shift=shift, slopes=_fit_slopes(logits, targets))


def _fit_slopes(logits: Array, targets: Array) -> tuple[float, ...]:
    """A slope for each piece of an independent label's logit. At 1, they would change nothing."""
    terms = np.stack(pieces(logits))  # (pieces, texts, labels)
    prior = Prior(means=np.ones(len(terms)), deviations=np.ones(len(terms)), lowest=np.full(len(terms), 0.05))
    slopes, _ = fit_softmax(terms, targets, prior, independent=True)
    odds = odds_of(np.einsum("p,ptl->tl", slopes, terms[:, :BALANCING_TEXTS]))
    slopes[0] += _balancing_shift(odds) / KNEES[0]  # the first piece is the constant KNEES[0]
    return tuple(slopes.tolist())


def _balancing_shift(odds: Array) -> float:
    """What to add to the logits so that `given_any` expects no more labels in all than the plain sigmoids do."""
    expected = (odds / (1 + odds)).sum()
    low, high = -3.0, 0.0
    for _ in range(8):  # bisects to about a hundredth
        middle = (low + high) / 2
        low, high = (low, middle) if given_any(odds * np.exp(middle)).sum() > expected else (middle, high)
    return high
