"""The formulas that tuning blends, or chooses from."""

from collections import defaultdict

from howdah.learning.channels.channel import Coefficients
from howdah.learning.weigh.algorithms import Formula
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.settings import Settings

ALPHAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)  # to choose one from
BLEND_ALPHAS = {"bayes": (0.003, 0.1, 3.0), "cbayes": (0.03, 3.0), "decisive": (1.0,)}


def blends(settings: Settings) -> bool:
    """Whether the model is a blend of formulas. If not, it has just one."""
    return settings.algorithm == "auto" and WEIGHTINGS[settings.weighting].blends


def formulas_of(settings: Settings) -> list[Formula]:
    """Those that the settings leave open."""
    if blends(settings) and settings.alpha is None:
        return [Formula(algorithm, alpha) for algorithm, alphas in BLEND_ALPHAS.items() for alpha in alphas]
    algorithms = WEIGHTINGS[settings.weighting].algorithms if settings.algorithm == "auto" else (settings.formula,)
    alphas = ALPHAS if settings.alpha is None else (settings.alpha,)
    return [Formula(algorithm, alpha) for algorithm in algorithms for alpha in alphas]


def formula_in(term: str) -> Formula | None:
    """A term's name is like `words/2/bayes 0.1`: its channel, its group of features, and its formula if it has one."""
    return Formula.named(term.rpartition("/")[2])


def by_formula(coefficients: Coefficients) -> dict[Formula, list[float]]:
    """Each formula's coefficients, one for each group of features."""
    found = defaultdict(list)
    for term, coefficient in coefficients.items():
        if formula := formula_in(term):
            found[formula].append(coefficient)
    return found
