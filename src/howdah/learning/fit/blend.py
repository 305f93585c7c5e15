"""Fits the coefficient of each term, or chooses one term, so that the trials' scores predict their labels.

    logit[t,l] = ( sum over terms c of  coefficient[c] * term[t,c,l]  +  offset[l] ) / length[t]

That is a softmax regression, and all of it folds into one linear scorer.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import log10
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.learning.channels.channel import Channel, Term
from howdah.learning.channels.fields.channel import Fields
from howdah.learning.channels.sparse.formulas import formula_in
from howdah.learning.fit.calibration import Guess
from howdah.learning.fit.defaults import terms_of
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.newton import Fit, Prior, Regression, fit_regression
from howdah.learning.fit.quadratic import Quadratic
from howdah.learning.trials.trials import Trials

OFFSET_DEVIATION = 1.0
REPEAT_SHARPNESS = 6.0  # calibration will make repeats surer, so the blend need only put their labels first
FEW_TEXTS = 500  # a blend flatters itself on fewer, so each is then scored by a blend that was fitted without it
FOLDS = 5
USUAL_ALPHA = 0.3
ALONE_SHARE = 0.1  # of the weight of all trials goes to some that are tried again without their fields
MOST_ALONE = 1_000


class Blend(NamedTuple):
    coefficients: dict[str, float]
    offsets: Array
    scores: Array  # (trials, labels)
    guess: Guess  # at how sharp the probabilities should be
    evidence: Evidence  # the past's, with what these trials add on the blend
    fit: Fit | None = None  # None for a choice
    alone: Array | None = None  # the scores without the fields, if there are any


def fit_blend(trials: Trials, terms: Sequence[Term], past: Evidence, threads: int) -> Blend:
    prior = Prior(terms, past.loss, OFFSET_DEVIATION, past.label_offsets)
    regression, owners = _with_texts_alone(regression_of(trials, prior), prior)
    whole = fit_regression(regression, prior, threads)
    scores = _scores(trials.terms, whole)
    if trials.fit_weights[~trials.is_repeat].sum() + past.new_texts < FEW_TEXTS:
        for fold in range(min(FOLDS, len(trials))):
            is_held_back = np.arange(len(trials)) % FOLDS == fold
            others = replace(regression, weights=regression.weights * ~is_held_back[owners])
            scores[is_held_back] = _scores(trials.terms[is_held_back], fit_regression(others, prior, start=whole))
    coefficients = dict(zip(whole.quadratic.names, whole.coefficients.tolist(), strict=True))
    evidence = replace(
        past,
        loss=past.loss + whole.quadratic,
        blend_texts=past.blend_texts + trials.new_texts,
        label_offsets=past.label_offsets + whole.offset_quadratics,
    )
    is_of_fields = _are_of_fields(terms)
    alone = None
    if is_of_fields.any():
        alone = _scores(trials.terms, whole._replace(coefficients=whole.coefficients * ~is_of_fields))
    return Blend(coefficients, whole.offsets, scores, Guess(slope=1.0, uncertainty=0.5), evidence, whole, alone)


def _are_of_fields(terms: Sequence[Term]) -> Array:
    return np.array([term.name.startswith(f"{Fields.name}/") for term in terms])


def _with_texts_alone(regression: Regression, prior: Prior) -> tuple[Regression, Array]:
    """A field that tells nearly all would leave the words no share. Also gives the trial that each row stands for."""
    owners = np.arange(len(regression.weights))
    is_of_fields = _are_of_fields(prior.terms)
    if not is_of_fields.any() or not regression.weights.any():
        return regression, owners
    again = np.flatnonzero(regression.weights)[:MOST_ALONE]
    used = np.arange(len(is_of_fields)) if regression.used is None else regression.used
    rows = np.append(owners, again)
    terms, weights = regression.terms[rows], regression.weights[rows]
    terms[len(owners) :, used[is_of_fields]] = 0
    weights[len(owners) :] *= ALONE_SHARE * regression.weights.sum() / regression.weights[again].sum()
    return replace(
        regression, terms=terms, targets=regression.targets[rows], weights=weights, scales=regression.scales[rows]
    ), rows


def loss_without(trials: Trials, channels: Sequence[Channel], dropped: Channel, whole: Fit) -> float:
    """That of a blend of the other channels, on the same trials."""
    used = np.flatnonzero([channel is not dropped for channel in channels for _ in channel.terms])
    prior = Prior(terms_of([x for x in channels if x is not dropped]), offset_deviation=OFFSET_DEVIATION)
    lowest = [term.lowest for term in prior.terms]
    start = whole._replace(coefficients=np.maximum(whole.coefficients[used], lowest))
    regression, _ = _with_texts_alone(regression_of(trials, prior, used), prior)
    return fit_regression(regression, prior, channels[0].table.threads, start).loss


def choose_formula(trials: Trials, terms: Sequence[Term], past: Evidence) -> Blend:
    """Where each term is a whole formula: the one that gets most texts right."""
    names = tuple(term.name for term in terms)
    right = np.array([(trials.rights(trials.terms[:, x]) * trials.weights).sum() for x in range(len(terms))])
    # The texts that a formula gets right are a loss too: one with no curvature, which falls with its coefficient.
    loss = past.loss + Quadratic(names, np.zeros((len(names), len(names))), right)
    # An unusual alpha must get more texts right, not just as many.
    oddities = [2 * abs(log10(formula.alpha / USUAL_ALPHA)) for formula in map(formula_in, names) if formula]
    best = int(np.argmax(loss.on(names).pull - oddities))
    return Blend(
        coefficients={names[best]: 1.0},
        offsets=np.zeros(len(trials.counts.labels)),
        scores=trials.terms[:, best].astype(np.float64),
        guess=Guess(slope=terms[best].default, uncertainty=3.0),
        evidence=replace(past, loss=loss, blend_texts=past.blend_texts + trials.new_texts),
    )


def regression_of(trials: Trials, prior: Prior, used: Array | None = None) -> Regression:
    """New texts decide the blend. Repeats only keep it from losing those that the default blend gets right.

    A repeat that the defaults get wrong mostly has relatives under another label, and no blend can help that.
    """
    terms = trials.terms[trials.is_repeat][:, slice(None) if used is None else used]
    by_default = np.einsum("tcl,c->tl", terms, np.array([term.default for term in prior.terms], np.float32))
    default_labels = by_default.argmax(axis=1)
    default_is_right = trials.targets[np.flatnonzero(trials.is_repeat), default_labels] == 1
    weights = trials.fit_weights.copy()
    weights[trials.is_repeat] *= default_is_right
    scales = trials.overlap.inverse_length * np.where(trials.is_repeat, REPEAT_SHARPNESS, 1)
    return Regression(trials.terms, trials.targets, weights, scales, trials.multi_label, used)


def _scores(terms: Array, fit: Fit) -> Array:
    scores: Array = np.einsum("tcl,c->tl", terms, fit.coefficients.astype(np.float32)) + fit.offsets
    return scores
