"""Fits a `Calibration`, so that probabilities come true as often as they say."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, histogram, quantiles
from howdah.fields import MAIL_FIELDS
from howdah.learning.channels.channel import Term
from howdah.learning.fit.evidence import BREADTH_EDGES, FAMILIARITY_EDGES, Evidence
from howdah.learning.fit.newton import Fit, Prior, Regression, fit_regression
from howdah.learning.fit.quadratic import Quadratic
from howdah.learning.probabilities import KNEES, KNOTS, Calibration, given_any, odds_of, pieces
from howdah.learning.trials.trials import Trials

BREADTH_QUANTILES = (0.05, 0.99)  # outside these, too few texts were seen to trust the fit
TIMID_TEXTS = 2.2  # times the square root of the new texts: how many of them are held down
TIMID_RANKS = (0.1, 0.85, 1.0)  # within that share, for each of the ceilings
ALWAYS_FAMILIAR = (0.65, 0.83, 0.88)  # times the median: a text that is nearly as familiar as most is no alarm
UNFAMILIAR_BY_DEFAULT = (0.05, 0.15, 0.2)


class Guess(NamedTuple):
    """The slope that is expected with no evidence, and by what share of itself it may be off."""

    slope: float
    uncertainty: float


def fit_calibration(
    trials: Trials, scores: Array, guess: Guess, past: Evidence, threads: int
) -> tuple[Calibration, Evidence]:
    """`scores` are (trials, labels). Returns the past evidence with what the trials add."""
    new_weights = trials.fit_weights * ~trials.is_repeat
    evidence = replace(
        past,
        breadths=past.breadths + histogram(trials.overlap.breadth, BREADTH_EDGES, trials.fit_weights),
        familiarities=past.familiarities + histogram(trials.overlap.familiarity, FAMILIARITY_EDGES, new_weights),
    )
    shape = _shape(evidence)
    if trials.counts.features.fields == MAIL_FIELDS and len(trials.counts.labels) == 2:
        shape = replace(shape, unfamiliar=())  # a filter has no off-topic mail, and much spam is in a foreign language

    def with_sharpness(numbers: Array) -> Calibration:
        """The slope, the base and the steps, as multiples of the guess. So they carry over to another formula."""
        slope, base, *steps = (guess.slope * numbers).tolist()
        return replace(shape, slope=slope, base=base, steps=tuple(steps))

    # The sharpness is linear in its numbers, so this is a regression with a term for each. None may fall below 0.
    priors = [Term("calibration/slope", 1, guess.uncertainty, 1e-3), Term("calibration/base", 0, guess.uncertainty, 0)]
    priors += [Term(f"calibration/step {step}", 0, 2 * guess.uncertainty, 0) for step in range(1, len(KNOTS))]
    factors = np.column_stack([with_sharpness(one).sharpness(trials.overlap) for one in np.eye(len(priors))])
    centred = scores if trials.multi_label else scores - scores.max(axis=1, keepdims=True)
    terms = np.ones((len(trials), len(priors) + trials.multi_label, scores.shape[1]), np.float32)
    np.multiply(factors[:, :, None], centred[:, None], out=terms[:, : len(priors)], casting="same_kind")
    if trials.multi_label:  # wide, because the odds of a label among hundreds are far from even
        priors.append(Term("calibration/shift", 0, 5, -np.inf))
    fit = _fit(trials, terms, Prior(priors, past.loss), threads)
    del terms

    calibration = with_sharpness(fit.coefficients[: factors.shape[1]])
    evidence = replace(evidence, loss=evidence.loss + fit.quadratic)
    if trials.multi_label:
        calibration = replace(
            calibration, shift=float(fit.coefficients[-1]), may_be_none=trials.counts.bare_documents > 0
        )
    return _with_slopes(calibration, trials, scores, evidence, threads)


def with_texts_alone(
    calibration: Calibration, trials: Trials, scores: Array, past: Evidence, threads: int
) -> tuple[Calibration, Evidence]:
    """Fits how sure to be of a text that comes without its fields. `scores` are those of the trials' texts alone."""
    logits = calibration.logits(scores, trials.overlap) - (calibration.shift or 0)
    terms = np.stack(
        [logits * calibration.piece_slopes[2], np.full_like(logits, calibration.shift or 0)], 1, dtype=np.float32
    )
    priors = [Term("calibration/alone", 1, 1, 0.01), Term("calibration/alone shift", 1, 1e-3, 0)]  # the shift is held
    fit = _fit(trials, terms, Prior(priors, past.loss), threads)
    return replace(calibration, alone=float(fit.coefficients[0])), replace(past, loss=past.loss + fit.quadratic)


def _fit(trials: Trials, terms: Array, prior: Prior, threads: int) -> Fit:
    by_trial = trials.targets, trials.fit_weights, np.ones(len(trials))
    return fit_regression(Regression(terms, *by_trial, trials.multi_label), prior, threads)


def _shape(evidence: Evidence) -> Calibration:
    """All that follows from the histograms."""
    texts = float(evidence.breadths.sum())
    narrowest, widest = (
        quantiles(evidence.breadths, BREADTH_EDGES, BREADTH_QUANTILES) if texts else BREADTH_EDGES[[0, -1]].tolist()
    )
    doubt = 1 / (texts + 10)  # as in Laplace's rule: n texts cannot show that mistakes are rarer than about one in n
    return Calibration(0.0, 0.0, (), narrowest, max(widest, 2.0), doubt, unfamiliar=_unfamiliar(evidence.familiarities))


def _unfamiliar(familiarities: Array) -> tuple[float, ...]:
    """The familiarities at which probabilities are held down: those of the least familiar new texts.

    The price is that some texts on the model's own topics are held down too. A small model knows off-topic text
    nearly as well as its own, so it holds down a larger share.
    """
    if not (texts := familiarities.sum()):
        return UNFAMILIAR_BY_DEFAULT
    share = TIMID_TEXTS / np.sqrt(max(texts, 400))
    *found, median = quantiles(familiarities, FAMILIARITY_EDGES, (*(share * rank for rank in TIMID_RANKS), 0.5))
    return tuple(np.minimum(found, np.multiply(ALWAYS_FAMILIAR, median)).tolist())


def _with_slopes(
    calibration: Calibration, trials: Trials, scores: Array, past: Evidence, threads: int
) -> tuple[Calibration, Evidence]:
    """Fits a slope for each piece of the logits. At 1, they would change nothing."""
    terms = np.stack(list(pieces(calibration.logits(scores, trials.overlap))), axis=1, dtype=np.float32)
    priors = [Term(f"calibration/piece {piece}", 1, 1, 0.05) for piece in range(terms.shape[1])]
    fit = _fit(trials, terms, Prior(priors, past.loss), threads)
    if not trials.multi_label:
        evidence = replace(past, loss=past.loss + fit.quadratic)
        return replace(calibration, piece_slopes=tuple(fit.coefficients.tolist())), evidence

    # The mean of the balancing shifts so far is the minimum of a quadratic too.
    texts = trials.fit_weights.sum()
    some = np.flatnonzero(trials.is_scored)[:500]  # enough for one number
    shift = _balancing_shift(odds_of(np.einsum("tpl,p->tl", terms[some], fit.coefficients)))
    balance = Quadratic(("calibration/balance",), np.array([[texts]]), np.array([texts * shift]))
    loss = past.loss + fit.quadratic + balance
    slopes = fit.coefficients.copy()
    if not calibration.may_be_none:
        balance = loss.on(balance.names)
        slopes[0] += balance.pull[0] / (balance.curvature[0, 0] or 1) / KNEES[0]  # the first piece is that constant
    return replace(calibration, piece_slopes=tuple(slopes.tolist())), replace(past, loss=loss)


def _balancing_shift(odds: Array) -> float:
    """What to add to the logits so that `given_any` expects no more labels in all than the plain sigmoids do."""
    expected = (odds / (1 + odds)).sum()
    low, high = -3.0, 0.0
    for _ in range(8):  # bisects to about a hundredth
        middle = (low + high) / 2
        low, high = (low, middle) if given_any(odds * np.exp(middle)).sum() > expected else (middle, high)
    return high
