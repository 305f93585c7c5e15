import numpy as np
import pytest

from howdah.kernels.terms import MOST_PARTS, blended_terms
from howdah.learning.weigh.algorithms import Formula, in_lanes

LAST_BIT = np.finfo(np.float32).eps


def terms(formula, weights, totals, idf):
    """Each cell has a row of its own."""
    rows, first_lane = len(weights), np.eye(1, MOST_PARTS, dtype=np.float32)
    by_row = totals, np.full(rows, idf), np.zeros(rows, np.int64)
    return blended_terms(np.arange(rows + 1), weights, *by_row, in_lanes([formula]), first_lane)


@pytest.mark.parametrize("alpha", [1e-10, 0.003, 1.0, 1e6])
def test_they_agree_with_the_c_library_at_every_scale(alpha):
    chance = np.random.default_rng(0)
    seams = alpha * (np.outer(2.0 ** np.arange(40), np.linspace(1, 2, 99)).ravel() - 1)
    weights = np.concatenate([seams, 10 ** chance.uniform(-10, 12, 99_999)])
    complements = weights * chance.choice([0, 1e-3, 1, 1e3], len(weights))
    of_complement = np.log1p(weights / (complements + alpha))
    expected = {"bayes": np.log1p(weights / alpha), "cbayes": of_complement, "decisive": of_complement**3 / 2}
    for algorithm, values in expected.items():
        found, power = (
            terms(Formula(algorithm, alpha), weights, weights + complements, 2.0),
            1 + 2 * (algorithm == "decisive"),
        )
        assert np.allclose(found, values, rtol=3 * power * LAST_BIT, atol=1e-30)


def test_zero_stays_zero_and_nothing_stays_nothing():
    assert terms(Formula("bayes", 1.0), np.zeros(9), np.zeros(9), 1.0).tolist() == [0] * 9
    assert terms(Formula("bayes", 1.0), np.empty(0), np.empty(0), 1.0).size == 0
