"""Fits a few coefficients so that their weighted terms predict the labels: Newton's method with lower bounds.

The result does not depend on the number of threads: blocks are added up in order, and large products go through
`einsum`, which uses no threaded BLAS.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.bounded import bounded_minimum
from howdah.kernels.log_loss import log_loss
from howdah.learning.channels.channel import Term
from howdah.learning.fit.quadratic import Quadratic
from howdah.parallel import map_in_threads

BLOCK_SCORES = 1 << 16  # texts times labels, for one thread
FRACTIONS = [0.5**halvings for halvings in range(20)]  # of a step, which are tried in turn
TOLERANCE = 0.02  # in nats, over all texts


@dataclass(frozen=True, eq=False)
class Regression:
    """logit[t,l] = scales[t] * (sum over c of coefficients[c] * terms[t,c,l] + offsets[l])"""

    terms: Array  # (texts, terms, labels) in single precision
    targets: Array  # (texts, labels) likewise
    weights: Array  # (texts,)
    scales: Array  # (texts,)
    independent: bool  # whether each label has a sigmoid of its own. If not, they share a softmax.
    used: Array | None = None  # the places of the terms that have a coefficient, if not all


@dataclass(frozen=True, eq=False)
class Prior:
    """What is believed before these texts: a normal distribution for each number, and what earlier texts showed."""

    terms: Sequence[Term]
    past: Quadratic = field(default_factory=Quadratic)
    offset_deviation: float | None = None  # None fits no offsets
    past_offsets: Array | None = None  # (labels, 2) the curvature and the pull of a quadratic in each offset alone


class Fit(NamedTuple):
    coefficients: Array
    offsets: Array
    # The rest is of the regression's own texts, without the prior.
    loss: float  # in nats
    quadratic: Quadratic
    offset_quadratics: Array  # (labels, 2)


class _Surface(NamedTuple):
    """A loss at one point, with its derivatives. The offsets' curvature is taken to be diagonal."""

    loss: float
    gradient: Array  # (coefficients,)
    offset_gradient: Array  # (labels,)
    curvature: Array  # (coefficients, coefficients)
    coupling: Array  # (labels, coefficients)
    offset_curvature: Array  # (labels,)

    def plus(self, other: "_Surface") -> "_Surface":
        return _Surface(*map(operator.add, self, other))


def fit_regression(regression: Regression, prior: Prior, threads: int = 1, start: Fit | None = None) -> Fit:
    """`start` is a fit to nearly the same texts, which saves steps."""
    belief = _Belief(prior, regression.terms.shape[2])
    if start:
        coefficients, offsets = start.coefficients, start.offsets
    else:  # from a timid start, every text has curvature, and Newton's steps are sound
        coefficients = np.maximum(belief.defaults / 2, belief.lowest) if len(regression.weights) else belief.defaults
        offsets = np.zeros(regression.terms.shape[2])
    own = _surface(regression, coefficients, offsets, threads)
    here = own.plus(belief.surface(coefficients, offsets))
    tolerance = TOLERANCE + len(regression.weights) * 1e-5
    while True:
        step, offset_step = _newton_step(here, belief.lowest - coefficients, prior)
        foreseen_gain = -((here.gradient * step).sum() + (here.offset_gradient * offset_step).sum()) / 2
        if not foreseen_gain > tolerance:
            break
        for fraction in FRACTIONS:
            point = coefficients + fraction * step, offsets + fraction * offset_step
            own_there = _surface(regression, *point, threads)
            there = own_there.plus(belief.surface(*point))
            if there.loss <= here.loss:
                break
        else:
            break
        gain = here.loss - there.loss
        (coefficients, offsets), own, here = point, own_there, there
        if not gain > tolerance:
            break
    pull = np.einsum("cd,d->c", own.curvature, coefficients) - own.gradient
    offset_curvature = own.offset_curvature / _caution(regression)
    offset_pull = offset_curvature * offsets - own.offset_gradient
    quadratic = Quadratic(belief.past.names, own.curvature, pull)
    return Fit(coefficients, offsets, own.loss, quadratic, np.column_stack([offset_curvature, offset_pull]))


def _surface(regression: Regression, coefficients: Array, offsets: Array, threads: int) -> _Surface:
    texts, terms, labels = regression.terms.shape
    used = np.arange(terms) if regression.used is None else regression.used
    size = max(BLOCK_SCORES // labels, 1)

    def of_block(first: int) -> _Surface:
        some = slice(first, first + size)
        by_text = regression.targets[some], regression.weights[some], regression.scales[some]
        return _Surface(
            *log_loss(regression.terms[some], used, *by_text, coefficients, offsets, regression.independent)
        )

    blocks = map_in_threads(of_block, range(0, max(texts, 1), size), threads)
    total = next(blocks)
    for block in blocks:
        total = total.plus(block)
    return total._replace(offset_curvature=total.offset_curvature * _caution(regression))


def _caution(regression: Regression) -> int:
    """Under a softmax, twice the diagonal bounds the offsets' curvature, which spares a labels x labels matrix."""
    return 1 if regression.independent else 2


class _Belief:
    """The prior as a loss."""

    def __init__(self, prior: Prior, labels: int) -> None:
        names, defaults, deviations, lowest = zip(*prior.terms, strict=True)
        self.defaults = np.array(defaults, np.float64)
        self.lowest = np.array(lowest, np.float64)
        self.past = prior.past.on(names)
        precisions = np.array(deviations, np.float64) ** -2
        self.curvature = np.diag(precisions) + self.past.curvature
        self.pull = precisions * self.defaults + self.past.pull
        past_offsets = np.zeros((labels, 2)) if prior.past_offsets is None else prior.past_offsets
        self.offset_curvature = (prior.offset_deviation or 1) ** -2 + past_offsets[:, 0]
        self.offset_pull = past_offsets[:, 1]

    def surface(self, coefficients: Array, offsets: Array) -> _Surface:
        gradient = np.einsum("cd,d->c", self.curvature, coefficients) - self.pull
        offset_gradient = self.offset_curvature * offsets - self.offset_pull
        loss = ((gradient - self.pull) * coefficients).sum() + ((offset_gradient - self.offset_pull) * offsets).sum()
        coupling = np.zeros((len(offsets), len(coefficients)))
        return _Surface(loss / 2, gradient, offset_gradient, self.curvature, coupling, self.offset_curvature)


def _newton_step(surface: _Surface, least_step: Array, prior: Prior) -> tuple[Array, Array]:
    """That of the coefficients, and that of the offsets."""
    _, gradient, offset_gradient, curvature, coupling, diagonal = surface
    if prior.offset_deviation is None:
        return bounded_minimum(curvature, gradient, least_step), np.zeros(len(diagonal))
    # The offsets are solved for, and put back in (a Schur complement).
    step = bounded_minimum(
        curvature - np.einsum("lc,ld->cd", coupling / diagonal[:, None], coupling),
        gradient - np.einsum("lc,l->c", coupling, offset_gradient / diagonal),
        least_step,
    )
    return step, -(offset_gradient + np.einsum("c,lc->l", step, coupling)) / diagonal
