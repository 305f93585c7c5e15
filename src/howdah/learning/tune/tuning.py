"""Chooses what the user left open, from the scores that training texts get when they are left out."""

from dataclasses import replace
from math import log10

import numpy as np

from howdah.arrays import Array
from howdah.learning.count.sample import Sample
from howdah.learning.score.experience import Experience
from howdah.learning.score.recipe import WORD_SHARE, Part, Recipe, share_unit
from howdah.learning.sums.letters import are_worth_trying
from howdah.learning.tune.blending import blend
from howdah.learning.tune.calibration import Guess, calibrated
from howdah.learning.tune.trials import Candidate, Trials, run_trials
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.settings import Settings

ALPHAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
USUAL_ALPHA = 0.3
BLEND_ALPHAS = {"bayes": (0.003, 0.1, 3.0), "cbayes": (0.03, 3.0)}

# How many cells of the table tuning may read. Calibration alone fits two numbers, and needs fewer.
TUNING_CELLS = 8_000_000
LETTER_CELLS = 16_000_000
CALIBRATION_CELLS = 2_000_000

FEWEST_TO_FIT = 20  # with fewer texts to judge, the defaults stand
FEWEST_TO_DROP_LETTERS = 500
FEWEST_TO_DROP_MEANING, LEAST_MEANING = 100, 0.01  # the second is the sum of its shares
LEAST_GAIN, CHANCE_GAIN = 0.01, 5  # of letters: as a share of the loss, and in nats


def tune(sample: Sample, table: WeightedTable, settings: Settings) -> Recipe:
    """`settings` are those that the user gave."""
    recipe = _tune_letters(sample, table, settings)
    is_unused = sum(recipe.meaning) < LEAST_MEANING and recipe.texts_left_out >= FEWEST_TO_DROP_MEANING
    if table.gaussian and (table.gaussian.is_flat or is_unused):
        return _tune_letters(sample, table.without_meaning(), settings)
    return recipe


def _tune_letters(sample: Sample, table: WeightedTable, settings: Settings) -> Recipe:
    if can_spell(table, settings):
        trials = try_sample(sample, table, settings, has_letters=True)
        recipe = fit(trials, table, settings, Experience())
        if settings.letters == "on" or _letters_gain(recipe, trials, table, settings):
            return recipe
        del trials
    return fit(try_sample(sample, table, settings, has_letters=False), table, settings, Experience())


def can_spell(table: WeightedTable, settings: Settings) -> bool:
    return settings.may_spell and (settings.letters == "on" or are_worth_trying(table.counts)) and bool(table.letters)


def _letters_gain(recipe: Recipe, trials: Trials, table: WeightedTable, settings: Settings) -> bool:
    if len(trials.judged) < FEWEST_TO_DROP_LETTERS and table.counts.documents < 10 * FEWEST_TO_DROP_LETTERS:
        return True
    plain = fit(trials.without_letters(), table, settings, Experience()).experience.blend_loss
    return bool(plain - recipe.experience.blend_loss > max(LEAST_GAIN * plain, CHANCE_GAIN))


def untuned(table: WeightedTable, settings: Settings) -> Recipe:
    """Where there are no texts to leave out."""
    return fit(Trials.of_none(table, len(candidates_for(settings)), False), table, settings, Experience())


def candidates_for(settings: Settings) -> list[Candidate]:
    if _blends(settings) and settings.alpha is None:
        return [(algorithm, alpha) for algorithm, own in BLEND_ALPHAS.items() for alpha in own]
    algorithms = WEIGHTINGS[settings.weighting].algorithms if settings.algorithm == "auto" else (settings.formula,)
    return [
        (algorithm, alpha)
        for algorithm in algorithms
        for alpha in (ALPHAS if settings.alpha is None else (settings.alpha,))
    ]


def try_sample(sample: Sample, table: WeightedTable, settings: Settings, has_letters: bool) -> Trials:
    candidates = candidates_for(settings)
    most_cells = LETTER_CELLS if has_letters else TUNING_CELLS if len(candidates) > 1 else CALIBRATION_CELLS
    return run_trials(sample, table, settings, candidates, most_cells, has_letters)


def fit(trials: Trials, table: WeightedTable, settings: Settings, past: Experience) -> Recipe:
    """The recipe that these texts and the past ones speak for together."""
    candidates, method = candidates_for(settings), blend if _blends(settings) else _choose
    recipe = method(trials, table, candidates, past)
    if recipe.experience.breadths.sum() >= FEWEST_TO_FIT:  # that histogram counts the texts that could be judged
        return recipe
    defaults = method(Trials.of_none(table, len(candidates), trials.has_letters), table, candidates, Experience())
    return replace(
        defaults,
        estimated_accuracy=recipe.estimated_accuracy,
        texts_left_out=recipe.texts_left_out,
        experience=recipe.experience,
    )


def _blends(settings: Settings) -> bool:
    return settings.algorithm == "auto" and WEIGHTINGS[settings.weighting].blends


def _choose(trials: Trials, table: WeightedTable, candidates: list[Candidate], past: Experience) -> Recipe:
    scales = [table.weighting.label_scales(*candidate, table) for candidate in candidates]

    def scores(place: int) -> Array:
        biases = table.weighting.biases(candidates[place][0], table.counts.label_documents - trials.copies)
        scores: Array = trials.sums[place].sum(axis=0, dtype=np.float64) * scales[place] + biases
        return scores

    past += Experience(candidate_right=np.array([trials.judged.right(scores(x)) for x in range(len(candidates))]))
    # An unusual alpha must get more texts right, not just as many.
    best = int(np.argmax(past.candidate_right - [2 * abs(log10(alpha / USUAL_ALPHA)) for _, alpha in candidates]))
    (algorithm, alpha), (groups, _, labels) = candidates[best], trials.sums.shape[1:]
    guess = Guess(slope=WORD_SHARE * share_unit(alpha) / float(scales[best].mean()), uncertainty=3.0)
    parts = (Part(algorithm, alpha, (1.0,) * groups),)
    return calibrated(parts, np.zeros((1 + groups, labels)), scores(best), trials.judged, guess, past)
