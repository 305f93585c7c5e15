"""Fits a `Calibration`, so that probabilities come true as often as they say."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array, histogram, quantiles
from howdah.learning.score.experience import NOTHING, Experience
from howdah.learning.score.precision import EDGES, MOST_LABELS, answer_record
from howdah.learning.score.probabilities import KNEES, Calibration, given_any, odds_of, pieces
from howdah.learning.score.recipe import Part, Recipe
from howdah.learning.tune.judged import Judged
from howdah.learning.tune.softmax_fit import Prior, fit_softmax
from howdah.learning.tune.thresholds import threshold_evidence, thresholds_from

BREADTH_QUANTILES = (0.05, 0.99)  # outside these, too few texts were seen to trust the fit
BREADTH_EDGES = 2 ** (np.arange(65) / 8)  # up to a text of some 65,000 different words
FAMILIARITY_EDGES = np.arange(101) / 100
TIMID_SHARES = (0.045, 0.11)  # of the training texts, for a large model and for a small one
TIMID_RANKS = (0.1, 0.85, 1.0)  # within that share, for each of the ceilings
ALWAYS_FAMILIAR = (0.6, 0.78, 0.84)  # where nearly all words are known, one new name or number is still no alarm
UNFAMILIAR_BY_DEFAULT = (0.05, 0.15, 0.2)
BALANCING_TEXTS = 500  # enough to fit one number
SHIFT_DEVIATION = 5  # wide, because the odds of a label among hundreds are far from even


class Guess(NamedTuple):
    """The slope that is expected with no evidence, and by what share of itself it may be off."""

    slope: float
    uncertainty: float


def calibrated(
    parts: tuple[Part, ...], offsets: Array, scores: Array, judged: Judged, guess: Guess, past: Experience
) -> Recipe:
    """The recipe of a scorer that gave some texts these (texts, labels) `scores`. What they show is added to `past`."""
    calibration, experience = _calibrate(scores, judged, guess, past)
    chosen = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
    thresholds, right = np.empty(0), judged.right(scores)
    if judged.independent:
        probabilities = calibration.probabilities(scores, judged.evidence)
        experience += Experience(label_thresholds=threshold_evidence(probabilities, judged))
        thresholds = thresholds_from(experience.label_thresholds)
        chosen = (probabilities >= thresholds) | (chosen & (not judged.may_be_none))
        right = judged.right(scores, chosen.any(axis=1))
        texts, labels = np.nonzero(probabilities >= EDGES[1])
        chances = probabilities[texts, labels]
    else:
        texts, labels = np.arange(len(scores)), scores.argmax(axis=1)
        chances = calibration.probabilities(scores, judged.evidence, labels[:, None], labels).ravel()
    record = answer_record(chances, labels, judged.targets[texts, labels], judged.weights[texts], scores.shape[1])
    experience += Experience(
        answers=record.sum(axis=2),
        label_answers=record if scores.shape[1] <= MOST_LABELS else NOTHING,
        texts=judged.all_weights.sum(),
        label_fair_texts=judged.by_label().sum() * judged.is_fair * judged.label_shares,
        right=np.array(right),
        lonely=judged.all_weights[judged.is_lonely].sum(),
        label_texts=judged.by_label(),
        label_found=judged.by_label(chosen),
    )
    accuracy = None if experience.why_no_estimate() else float(experience.right / experience.texts)
    return Recipe(parts, offsets, calibration, thresholds, accuracy, round(float(experience.texts)), experience)


def _calibrate(scores: Array, judged: Judged, guess: Guess, past: Experience) -> tuple[Calibration, Experience]:
    """The logits are linear in the calibration's slope and base, so this is a softmax regression on two terms.

    Both are fitted as multiples of the guessed slope, with a prior of 1 and 0.
    """
    independent, weights = judged.independent, judged.weights
    breadths = past.breadths + histogram(judged.evidence.breadth, BREADTH_EDGES, weights)
    narrowest, widest = quantiles(breadths, BREADTH_EDGES, BREADTH_QUANTILES) if breadths.any() else (1.0, 1.0)
    # Laplace's rule of succession: n texts cannot show that mistakes are rarer than about one in n.
    shape = Calibration(guess.slope, 0.0, narrowest, max(widest, 2.0), doubt=1 / float(breadths.sum() + 10))
    scaled = guess.slope * (scores if independent else scores - scores.max(axis=1, keepdims=True))
    slope_term, base_term = ((scaled * factor[:, None]).astype(np.float32) for factor in shape.factors(judged.evidence))
    shift_term = np.full_like(slope_term, independent)  # a softmax ignores a shift
    prior = Prior(
        means=np.array([1.0, 0, 0]),
        deviations=np.array([guess.uncertainty, guess.uncertainty, SHIFT_DEVIATION]),
        lowest=np.array([1e-3, 0, -np.inf]),  # a higher score must stay more probable
        lesson=past.calibration,
    )
    terms = np.stack([slope_term, base_term, shift_term])
    slope_term, base_term, _ = terms
    del scaled, shift_term
    fit = fit_softmax(terms, judged.targets, prior, independent=independent, weights=weights)
    per_slope, per_base, shift = fit.coefficients.tolist()
    familiarities = past.familiarities + histogram(judged.evidence.familiarity, FAMILIARITY_EDGES, weights)
    calibration = replace(
        shape, slope=per_slope * guess.slope, base=per_base * guess.slope, unfamiliar=_unfamiliar(familiarities)
    )
    experience = replace(
        past, familiarities=familiarities, breadths=breadths, calibration=past.calibration + fit.lesson
    )
    if not independent:
        return calibration, experience
    logits = per_slope * slope_term + per_base * base_term + shift
    del terms, slope_term, base_term
    slopes, experience = _fit_slopes(logits, judged, experience)
    return replace(calibration, shift=shift, slopes=slopes, may_be_none=judged.may_be_none), experience


def _unfamiliar(familiarities: Array) -> tuple[float, ...]:
    """The familiarities at which probabilities are held down: those of the least familiar training texts.

    They make those texts timid too. A small model knows other text nearly as well as its own, and must pay more.
    """
    if not (texts := familiarities.sum()):
        return UNFAMILIAR_BY_DEFAULT
    share = np.clip(2.2 / np.sqrt(texts), *TIMID_SHARES)
    found = quantiles(familiarities, FAMILIARITY_EDGES, tuple(share * rank for rank in TIMID_RANKS))
    return tuple(np.minimum(found, ALWAYS_FAMILIAR).tolist())


def _fit_slopes(logits: Array, judged: Judged, past: Experience) -> tuple[tuple[float, ...], Experience]:
    """A slope for each piece of an independent label's logit. At 1, they would change nothing."""
    terms = np.stack(list(pieces(logits)))  # (pieces, texts, labels)
    ones = np.ones(len(terms))
    prior = Prior(means=ones, deviations=ones, lowest=0.05 * ones, lesson=past.slopes)
    slopes, _, lesson, *_ = fit_softmax(terms, judged.targets, prior, independent=True, weights=judged.weights)
    odds = odds_of(np.einsum("p,ptl->tl", slopes, terms[:, :BALANCING_TEXTS]))
    experience = past + Experience(slopes=lesson, balance=judged.weights.sum() * np.array([_balancing_shift(odds), 1]))
    shifts, texts = experience.balance
    if not judged.may_be_none:
        slopes[0] += shifts / (texts or 1) / KNEES[0]  # the first piece is the constant KNEES[0]
    return tuple(slopes.tolist()), experience


def _balancing_shift(odds: Array) -> float:
    """What to add to the logits so that `given_any` expects no more labels in all than the plain sigmoids do."""
    expected = (odds / (1 + odds)).sum()
    low, high = -3.0, 0.0
    for _ in range(8):  # bisects to about a hundredth
        middle = (low + high) / 2
        low, high = (low, middle) if given_any(odds * np.exp(middle)).sum() > expected else (middle, high)
    return high
