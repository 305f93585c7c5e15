"""Fits a few coefficients so that the softmax of their weighted scores predicts the labels.

It is Newton's method with lower bounds. Large products go through `einsum`, which uses no threaded BLAS, so that
the result does not depend on the number of threads.
"""

from dataclasses import dataclass

import numpy as np

from howdah.arrays import Array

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


def fit_softmax(
    scores: Array, targets: Array, prior: Prior, offset_factors: Array | None = None, independent: bool = False
) -> tuple[Array, Array]:
    """The coefficients and offsets. `scores` is coefficient x text x label, and each row of `targets` sums to 1.

    A text's logits are its weighted scores plus its offset factor times the offsets.
    If the labels are `independent`, each has a sigmoid of its own, and a text may have several.
    """
    count, texts, labels = scores.shape
    if not texts:
        return prior.means, np.zeros(labels)
    factors = np.zeros(texts) if offset_factors is None else offset_factors
    means = np.concatenate([prior.means, np.zeros(labels)])
    precisions = np.concatenate([prior.deviations, np.full(labels, prior.offset_deviation or 1)]) ** -2.0

    def evaluate(point: Array) -> tuple[float, Array]:
        logits = np.einsum("ctl,c->tl", scores, point[:count].astype(scores.dtype)) + factors[:, None] * point[count:]
        logits = np.clip(logits, -50, 50) if independent else logits - logits.max(axis=1, keepdims=True)
        powers = np.exp(logits)
        totals = 1 + powers if independent else np.einsum("tl->t", powers)[:, None]
        loss = np.log(totals).sum() - np.einsum("tl,tl->", targets, logits)
        return loss + (precisions * (point - means) ** 2).sum() / 2, powers / totals

    # From a timid start, every text has curvature and Newton's steps are sound.
    point = np.concatenate([np.where(np.isfinite(prior.lowest), prior.lowest, prior.means), np.zeros(labels)])
    loss, probabilities = evaluate(point)
    for _ in range(MOST_STEPS):
        errors = probabilities - targets
        slopes = np.einsum("ctl,tl->c", scores, errors.astype(scores.dtype)), np.einsum("t,tl->l", factors, errors)
        gradient = np.concatenate(slopes) + precisions * (point - means)
        step = _newton_step(
            scores, factors, probabilities, gradient, precisions, prior.lowest - point[:count], independent
        )
        for shrink in 0.5 ** np.arange(20):
            new_loss, probabilities = evaluate(point + shrink * step)
            if new_loss <= loss:
                point, gain, loss = point + shrink * step, loss - new_loss, new_loss
                break
        else:
            break
        if gain < TOLERANCE + texts * 1e-5:
            break
    return point[:count], point[count:]


def _newton_step(
    scores: Array,
    factors: Array,
    probabilities: Array,
    gradient: Array,
    precisions: Array,
    lowest: Array,
    independent: bool,
) -> Array:
    count, _, labels = scores.shape
    places = np.flatnonzero(probabilities > min(NEGLIGIBLE, 0.5 / labels))
    texts, columns = np.divmod(places, labels)
    chances = probabilities.take(places)
    spreads = scores.reshape(count, -1).take(places, axis=1).astype(np.float64)
    if not independent:
        spreads -= np.einsum("ctl,tl->ct", scores, probabilities.astype(scores.dtype)).take(texts, axis=1)
    weighted = spreads * (chances * (1 - chances) if independent else chances)
    curvature = np.einsum("cp,dp->cd", weighted, spreads) + np.diag(precisions[:count])
    coupling = np.stack([np.bincount(columns, row, labels) for row in weighted * factors[texts]])
    # Under a softmax, twice the diagonal bounds the offsets' curvature, which spares a labels x labels matrix.
    diagonal = np.bincount(columns, chances * (1 - chances) * factors[texts] ** 2, labels)
    diagonal = diagonal * (1 if independent else 2) + precisions[count:]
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
