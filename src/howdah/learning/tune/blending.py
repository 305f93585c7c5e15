"""`auto`: one scorer blended from several algorithms and alphas."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.tune.recipe import WORD_SHARE, Part, Recipe, share_unit
from howdah.learning.tune.softmax_fit import Prior, fit_softmax
from howdah.learning.tune.trials import Candidate, Trials
from howdah.learning.weigh.weighted import WeightedTable

PHRASE_SHARE = WORD_SHARE / 2
SHARE_DEVIATION, SIZE_DEVIATION, OFFSET_DEVIATION = 1.5, 0.1, 1.0

# A blend flatters itself on few texts, so each is then judged by a blend fitted without it.
FEW_TEXTS, FOLDS = 1_500, 5


def blend(trials: Trials, table: WeightedTable, candidates: list[Candidate]) -> Recipe:
    """Fits a share for each candidate and length of feature, a pull toward large or small labels, and offsets."""
    _, ngrams, texts, labels = trials.sums.shape
    independent, sizes = trials.independent, np.log(table.counts.label_documents)
    # Against the rest, all labels also need one pull, toward how rare a label is.
    patterns = np.stack([sizes - sizes.mean(), np.ones(labels)] if independent else [sizes - sizes.mean()])
    pulls = np.einsum("pl,tn->pntl", patterns, np.column_stack([np.ones(texts), trials.masses]))
    pulls = pulls.reshape(len(patterns) * (1 + ngrams), texts, labels)
    terms = np.concatenate([trials.sums.reshape(len(candidates) * ngrams, texts, labels), pulls], dtype=np.float32)
    if not independent:
        terms -= terms.mean(axis=2, keepdims=True)
    factors, targets = 1 / trials.evidence[:, 2], trials.targets
    terms *= factors[:, None].astype(np.float32)

    units = np.repeat([share_unit(alpha) for _, alpha in candidates], ngrams)
    usual = units * np.tile([WORD_SHARE] + [PHRASE_SHARE] * (ngrams - 1), len(candidates)) / len(candidates)
    prior = Prior(
        means=np.concatenate([usual, np.zeros(len(pulls))]),
        deviations=np.concatenate([units * SHARE_DEVIATION, np.full(len(pulls), 2 if independent else SIZE_DEVIATION)]),
        # Every share stays positive, so that misleading evidence cannot turn the scores around.
        lowest=np.concatenate([usual / 20, np.full(len(pulls), -np.inf)]),
        offset_deviation=OFFSET_DEVIATION,
    )

    def fit(chosen: Array | slice, start: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
        some = np.ascontiguousarray(terms[:, chosen])
        return fit_softmax(some, targets[chosen], prior, factors[chosen], independent, table.threads, start)

    def score(chosen: Array | slice, shares: Array, offsets: Array) -> Array:
        scores: Array = np.einsum("ctl,c->tl", terms[:, chosen], shares) / factors[chosen, None] + offsets
        return scores

    shares, offsets = fit(slice(None))
    scores = score(slice(None), shares, offsets)
    if texts < FEW_TEXTS:
        for fold in range(min(FOLDS, texts)):
            held_back = np.arange(texts) % FOLDS == fold
            scores[held_back] = score(held_back, *fit(~held_back, (shares, offsets)))

    by_part = shares[: len(units)].reshape(len(candidates), ngrams).tolist()
    all_offsets = np.einsum("pn,pl->nl", shares[len(units) :].reshape(len(patterns), -1), patterns)
    all_offsets[0] += offsets
    parts = tuple(Part(*candidate, tuple(own)) for candidate, own in zip(candidates, by_part, strict=True))
    return trials.calibrated(parts, all_offsets, scores, slope=1.0, uncertainty=0.5)
