"""Chooses what the user left open, from the scores that training texts get when they are left out."""

from dataclasses import replace
from math import log10

import numpy as np

from howdah.arrays import Array
from howdah.learning.count.sample import Sample
from howdah.learning.score.recipe import WORD_SHARE, Part, Recipe, share_unit
from howdah.learning.tune.blending import blend
from howdah.learning.tune.trials import Candidate, Trials, count_right, run_trials
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

ALPHAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
USUAL_ALPHA = 0.3
BLEND_ALPHAS = {"bayes": (0.003, 0.1, 3.0), "cbayes": (0.03, 3.0)}

# How many cells of the table tuning may read. Calibration alone fits two numbers, and needs fewer.
TUNING_CELLS = 8_000_000
CALIBRATION_CELLS = 2_000_000

FEWEST_TO_FIT = 20  # with fewer texts to judge, the defaults stand


def tune(sample: Sample, table: WeightedTable, settings: Settings) -> Recipe:
    """`settings` are those that the user gave."""
    algorithms = table.weighting.algorithms if settings.algorithm == "auto" else (settings.formula,)
    blends = settings.algorithm == "auto" and table.weighting.blends
    alphas = ALPHAS if settings.alpha is None else (settings.alpha,)
    candidates = [(algorithm, alpha) for algorithm in algorithms for alpha in alphas]
    if blends and settings.alpha is None:
        candidates = [(algorithm, alpha) for algorithm, own in BLEND_ALPHAS.items() for alpha in own]
    cells = TUNING_CELLS if len(candidates) > 1 else CALIBRATION_CELLS
    trials = run_trials(sample, table, settings, candidates, cells)
    fit = blend if blends else _choose
    recipe = fit(trials, table, candidates)
    if len(trials) < FEWEST_TO_FIT:
        defaults = fit(Trials.of_none(table, len(candidates)), table, candidates)
        recipe = replace(defaults, estimated_accuracy=recipe.estimated_accuracy, texts_left_out=recipe.texts_left_out)
    return recipe


def untuned(table: WeightedTable, settings: Settings) -> Recipe:
    """For a named algorithm and alpha, where there are no texts to leave out."""
    return _choose(Trials.of_none(table, 1), table, [(settings.algorithm, settings.alpha or USUAL_ALPHA)])


def _choose(trials: Trials, table: WeightedTable, candidates: list[Candidate]) -> Recipe:
    def attempt(candidate: Candidate, sums: Array) -> tuple[float, Candidate, Array, float]:
        scales = table.weighting.label_scales(*candidate, table)
        biases = table.weighting.biases(candidate[0], table.counts.label_documents - trials.copies)
        scores = sums.sum(axis=0, dtype=np.float64) * scales + biases
        # An unusual alpha must get more texts right, not just as many.
        merit = count_right(scores, trials.targets) - 2 * abs(log10(candidate[1] / USUAL_ALPHA))
        return merit, candidate, scores, float(scales.mean())

    _, (algorithm, alpha), scores, scale = max(map(attempt, candidates, trials.sums), key=lambda result: result[0])
    groups, _, labels = trials.sums.shape[1:]
    parts, slope = (Part(algorithm, alpha, (1.0,) * groups),), WORD_SHARE * share_unit(alpha) / scale
    return trials.calibrated(parts, np.zeros((1 + groups, labels)), scores, slope, uncertainty=3.0)
