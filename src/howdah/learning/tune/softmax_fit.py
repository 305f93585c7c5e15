"""Fits a few coefficients so that the softmax of their weighted scores predicts the labels.

It is Newton's method with lower bounds. The result does not depend on the number of threads: blocks are added up in
order, and large products go through `einsum`, which uses no threaded BLAS.

A fit also gives its *lesson*: the quadratic x H x / 2 - h x that stands in for the loss of its texts, as the array
[H | h]. Lessons add up, so a later fit can weigh earlier texts that are long gone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.kernels.sparse import group_sums
from howdah.learning.tune.terms import Terms
from howdah.parallel import map_in_threads

BLOCK_SCORES = 1 << 16  # texts times labels; a block stays in cache
MOST_STEPS = 30
TOLERANCE = 0.02  # in nats, over all texts
NEGLIGIBLE = 1e-4  # a label less probable than this is left out of the curvature


@dataclass(frozen=True)
class Prior:
    """What is believed of the coefficients before any evidence."""

    means: Array
    deviations: Array
    lowest: Array
    offset_deviation: float = 0  # of an offset for each label; 0 fits none
    lesson: Array | float = 0.0  # (coefficients, coefficients + 1), of earlier texts
    offset_lesson: Array | float = 0.0  # (2, labels): each offset's own H and h


class Fit(NamedTuple):
    coefficients: Array
    offsets: Array
    lesson: Array  # of these texts alone
    offset_lesson: Array
    loss: Array  # in nats


class _Surface(NamedTuple):
    """The loss at a point, with its slopes and curvature. Each is a sum over texts."""

    loss: Array
    gradient: Array
    curvature: Array  # among the coefficients
    coupling: Array  # between them and the offsets
    diagonal: Array  # of each offset


def blocks_of(scores: Array | Terms) -> list[slice]:
    _, texts, labels = scores.shape
    size = max(BLOCK_SCORES // labels, 1)
    return [slice(first, first + size) for first in range(0, texts, size)]


def fit_softmax(
    scores: Array | Terms,
    targets: Array,
    prior: Prior,
    offset_factors: Array | None = None,
    independent: bool = False,
    threads: int = 1,
    start: Fit | None = None,
    weights: Array | None = None,
) -> Fit:
    """`scores` is (coefficients, texts, labels), and `targets` is (texts, labels). `weights` are those of the texts.

    A text's logits are its weighted scores plus its offset factor times the offsets.
    If the labels are `independent`, each has a sigmoid of its own, and a text may have several.
    `start` is a fit to nearly the same texts, which saves steps.
    """
    count, texts, labels = scores.shape
    factors = np.zeros(texts) if offset_factors is None else offset_factors
    counted = np.ones(texts) if weights is None else weights
    blocks, belief = blocks_of(scores), _Belief(prior, labels)

    def survey(point: Array) -> tuple[_Surface, _Surface]:
        """That of the texts, and that of the texts and the prior together."""
        own = _Surface(
            np.zeros(()),
            np.zeros(count + labels),
            np.zeros((count, count)),
            np.zeros((count, labels)),
            np.zeros(labels),
        )

        def of_block(some: slice) -> _Surface:
            return _surface(scores[:, some], targets[some], factors[some], counted[some], point, independent)

        for part in map_in_threads(of_block, blocks, threads):
            own = _Surface(*map(np.add, own, part))
        return own, _Surface(*map(np.add, own, belief.at(point)))

    # From a timid start, every text has curvature and Newton's steps are sound.
    timid = np.where(np.isfinite(prior.lowest) & bool(texts), prior.lowest, prior.means)
    point = np.concatenate(start[:2] if start else [timid, np.zeros(labels)])
    own, here = survey(point)
    for _ in range(MOST_STEPS):
        step = _newton_step(here, prior.lowest - point[:count])
        for shrink in 0.5 ** np.arange(20):
            own_there, there = survey(point + shrink * step)
            if there.loss <= here.loss:
                point, gain, own, here = point + shrink * step, here.loss - there.loss, own_there, there
                break
        else:
            break
        if gain < TOLERANCE + texts * 1e-5:
            break
    coefficients, offsets = np.split(point, [count])
    pull = np.einsum("cd,d->c", own.curvature, coefficients) - own.gradient[:count]
    diagonal = own.diagonal / (1 if independent else 2)
    offset_lesson = np.stack([diagonal, diagonal * offsets - own.gradient[count:]])
    return Fit(coefficients, offsets, np.column_stack([own.curvature, pull]), offset_lesson, own.loss)


class _Belief:
    """The prior and the earlier lessons, as one quadratic around the prior's means."""

    def __init__(self, prior: Prior, labels: int) -> None:
        count = len(prior.means)
        lesson, offset_lesson = np.zeros((count, count + 1)) + prior.lesson, np.zeros((2, labels)) + prior.offset_lesson
        self.means = np.concatenate([prior.means, np.zeros(labels)])
        self.curvature = np.diag(prior.deviations**-2.0) + lesson[:, :-1]
        self.diagonal = (prior.offset_deviation or 1) ** -2.0 + offset_lesson[0]
        self.slopes = np.concatenate(
            [np.einsum("cd,d->c", lesson[:, :-1], prior.means) - lesson[:, -1], -offset_lesson[1]]
        )

    def at(self, point: Array) -> _Surface:
        count, away = len(self.curvature), point - self.means
        rise = np.concatenate([np.einsum("cd,d->c", self.curvature, away[:count]), self.diagonal * away[count:]])
        loss = ((self.slopes + rise / 2) * away).sum()
        return _Surface(loss, self.slopes + rise, self.curvature, np.zeros((count, len(self.diagonal))), self.diagonal)


def _surface(
    scores: Array, targets: Array, factors: Array, weights: Array, point: Array, independent: bool
) -> _Surface:
    count, _, labels = scores.shape
    logits = np.einsum("ctl,c->tl", scores, point[:count].astype(scores.dtype)) + factors[:, None] * point[count:]
    logits = np.clip(logits, -50, 50) if independent else logits - logits.max(axis=1, keepdims=True)
    powers = np.exp(logits)
    totals = 1 + powers if independent else np.einsum("tl->t", powers)[:, None]
    probabilities = powers / totals
    errors = (probabilities - targets) * weights[:, None]
    slopes = np.einsum("ctl,tl->c", scores, errors.astype(scores.dtype)), np.einsum("t,tl->l", factors, errors)

    # The curvature is the covariance of the terms under the probabilities. Only the probable (text, label) pairs add
    # to it, so `spreads` holds each term's distance from its mean at just those `places`: (coefficients, places).
    places = np.flatnonzero(probabilities > min(NEGLIGIBLE, 0.5 / labels))
    texts = places // labels
    columns, chances, own_factors = places - texts * labels, probabilities.take(places), factors.take(texts)
    spreads = np.stack([row.take(places) for row in scores], dtype=np.float64)
    if not independent:
        spreads -= np.einsum("ctl,tl->ct", scores, probabilities.astype(scores.dtype)).take(texts, axis=1)
    masses = chances * weights.take(texts)
    weighted = spreads * (masses * (1 - chances) if independent else masses)
    return _Surface(
        loss=np.einsum("t,t->", weights, np.einsum("tl->t", np.log(totals)) - np.einsum("tl,tl->t", targets, logits)),
        gradient=np.concatenate(slopes),
        curvature=np.einsum("cp,dp->cd", weighted, spreads),
        coupling=np.stack([group_sums(columns, row * own_factors, labels) for row in weighted]),
        # Under a softmax, twice the diagonal bounds the offsets' curvature, which spares a labels x labels matrix.
        diagonal=group_sums(columns, masses * (1 - chances) * own_factors**2, labels) * (1 if independent else 2),
    )


def _newton_step(surface: _Surface, lowest: Array) -> Array:
    _, gradient, curvature, coupling, diagonal = surface
    count = len(curvature)
    # The offsets' curvature is diagonal, so they are solved for and put back in (a Schur complement).
    step = _bounded_minimum(
        curvature - np.einsum("cl,dl->cd", coupling / diagonal, coupling),
        gradient[:count] - np.einsum("cl,l->c", coupling, gradient[count:] / diagonal),
        lowest,
    )
    return np.concatenate([step, -(gradient[count:] + np.einsum("c,cl->l", step, coupling)) / diagonal])


def _bounded_minimum(curvature: Array, gradient: Array, lowest: Array) -> Array:
    """Walks toward the minimum of a quadratic, and pins each coordinate that meets its bound on the way."""
    step = np.zeros(len(gradient))
    free = (lowest < 0) | (gradient < 0)
    while free.any():
        move = np.zeros(len(step))
        move[free] = -np.linalg.solve(curvature[np.ix_(free, free)], (gradient + (curvature * step).sum(axis=1))[free])
        room = np.divide(lowest - step, move, out=np.full(len(step), np.inf), where=move < 0)
        step += min(room.min(), 1) * move
        if room.min() >= 1:
            break
        free[room.argmin()] = False
    return np.maximum(step, lowest)
