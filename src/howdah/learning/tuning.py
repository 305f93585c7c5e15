"""Chooses what the user left open, from the scores that training texts get when they are left out."""

from dataclasses import replace
from math import log10
from typing import Any

import numpy as np

from howdah.arrays import Array
from howdah.learning.calibration import calibrate
from howdah.learning.recipe import Part, Recipe, share_unit
from howdah.learning.sample import Sample
from howdah.learning.softmax_fit import Prior, fit_softmax
from howdah.learning.thresholds import choose_thresholds
from howdah.learning.trials import Candidate, Trials, run_trials
from howdah.learning.weighted import WeightedTable
from howdah.settings import Settings

ALPHAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
USUAL_ALPHA = 0.3
BLEND_ALPHAS = {"bayes": (0.003, 0.1, 3.0), "cbayes": (0.03, 3.0)}

# How many cells of the table tuning may read. Calibration alone fits two numbers, and needs fewer.
TUNING_CELLS = 8_000_000
CALIBRATION_CELLS = 2_000_000

# With no evidence, the shares add up to these, in units of `share_unit(alpha)`.
WORD_SHARE, PHRASE_SHARE = 1.2, 0.6
SHARE_DEVIATION, SIZE_DEVIATION, OFFSET_DEVIATION = 1.5, 0.1, 1.0

# A blend flatters itself on few texts, so each is then judged by a blend fitted without it.
FEW_TEXTS, FOLDS = 1_500, 5
FEWEST_TO_FIT = 20  # with fewer texts to judge, the defaults stand


def tune(sample: Sample, table: WeightedTable, settings: Settings) -> tuple[Settings, Recipe]:
    """The recipe, and the settings with the algorithm and alpha filled in where one of each was chosen."""
    algorithms = table.weighting.algorithms if settings.algorithm == "auto" else (settings.formula,)
    blends = settings.algorithm == "auto" and table.weighting.blends
    alphas = ALPHAS if settings.alpha is None else (settings.alpha,)
    candidates = [(algorithm, alpha) for algorithm in algorithms for alpha in alphas]
    if blends and settings.alpha is None:
        candidates = [(algorithm, alpha) for algorithm, own in BLEND_ALPHAS.items() for alpha in own]
    cells = TUNING_CELLS if len(candidates) > 1 else CALIBRATION_CELLS
    trials = run_trials(sample, table, settings, candidates, cells)
    fit = _blend if blends else _choose
    recipe = fit(trials, table, candidates)
    if len(trials.evidence) < FEWEST_TO_FIT:
        defaults = fit(trials.without_texts(), table, candidates)
        recipe = replace(defaults, estimated_accuracy=recipe.estimated_accuracy, texts_left_out=recipe.texts_left_out)
    chosen: dict[str, Any] = {} if blends else {"alpha": recipe.parts[0].alpha}
    if not blends and not settings.multi_label:
        chosen["algorithm"] = recipe.parts[0].algorithm
    return replace(settings, **chosen), recipe


def untuned(table: WeightedTable, settings: Settings) -> Recipe:
    """For a named algorithm and alpha, where there are no texts to leave out."""
    labels, candidate = len(table.counts.labels), (settings.algorithm, settings.alpha or USUAL_ALPHA)
    none = np.empty((1, settings.ngrams, 0, labels)), np.empty((0, settings.ngrams)), np.empty((0, 3))
    return _choose(
        Trials(*none, copies=np.empty((0, labels)), targets=np.empty((0, labels)), independent=False, tried=0),
        table,
        [candidate],
    )


def _choose(trials: Trials, table: WeightedTable, candidates: list[Candidate]) -> Recipe:
    def attempt(candidate: Candidate, sums: Array) -> tuple[float, Candidate, Array, float]:
        scales = table.weighting.label_scales(*candidate, table)
        biases = table.weighting.biases(candidate[0], table.counts.label_documents - trials.copies)
        scores = sums.sum(axis=0, dtype=np.float64) * scales + biases
        # An unusual alpha must get more texts right, not just as many.
        merit = trials.right(scores) - 2 * abs(log10(candidate[1] / USUAL_ALPHA))
        return merit, candidate, scores, float(scales.mean())

    _, (algorithm, alpha), scores, scale = max(map(attempt, candidates, trials.sums), key=lambda result: result[0])
    ngrams, _, labels = trials.sums.shape[1:]
    parts, slope = (Part(algorithm, alpha, (1.0,) * ngrams),), WORD_SHARE * share_unit(alpha) / scale
    return _calibrated(parts, np.zeros((1 + ngrams, labels)), scores, trials, slope, uncertainty=3.0)


def _calibrated(
    parts: tuple[Part, ...], offsets: Array, scores: Array, trials: Trials, slope: float, uncertainty: float
) -> Recipe:
    independent = trials.independent
    calibration = calibrate(scores, trials.evidence, trials.targets, slope, uncertainty, independent)
    thresholds = choose_thresholds(calibration, scores, trials.evidence, trials.targets)
    return Recipe(parts, offsets, calibration, thresholds, trials.accuracy(scores), trials.tried)


def _blend(trials: Trials, table: WeightedTable, candidates: list[Candidate]) -> Recipe:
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
        # No share may be negative, and words always count, so a word never speaks against its own label.
        lowest=np.concatenate([usual / 20, np.full(len(pulls), -np.inf)]),
        offset_deviation=OFFSET_DEVIATION,
    )

    def fit(chosen: Array | slice) -> tuple[Array, Array]:
        return fit_softmax(np.ascontiguousarray(terms[:, chosen]), targets[chosen], prior, factors[chosen], independent)

    def score(chosen: Array | slice, shares: Array, offsets: Array) -> Array:
        scores: Array = np.einsum("ctl,c->tl", terms[:, chosen], shares) / factors[chosen, None] + offsets
        return scores

    shares, offsets = fit(slice(None))
    scores = score(slice(None), shares, offsets)
    if texts < FEW_TEXTS:
        for fold in range(min(FOLDS, texts)):
            held_back = np.arange(texts) % FOLDS == fold
            scores[held_back] = score(held_back, *fit(~held_back))

    by_part = shares[: len(units)].reshape(len(candidates), ngrams).tolist()
    all_offsets = np.einsum("pn,pl->nl", shares[len(units) :].reshape(len(patterns), -1), patterns)
    all_offsets[0] += offsets
    parts = tuple(Part(*candidate, tuple(own)) for candidate, own in zip(candidates, by_part, strict=True))
    return _calibrated(parts, all_offsets, scores, trials, slope=1.0, uncertainty=0.5)
