import numpy as np

from howdah.kernels.logarithm import log1p


def test_it_agrees_with_the_c_library_at_every_scale():
    chance = np.random.default_rng(0)
    seams = np.outer(2.0 ** np.arange(40), [1, 2**0.5]).ravel() - 1
    near_seams = [np.nextafter(seams, towards) for towards in (-1, np.inf)]
    values = np.concatenate([seams, *near_seams, 10 ** chance.uniform(-300, 300, 9999), chance.uniform(-1, 9, 99_999)])
    expected = np.log1p(values)
    assert (abs(log1p(values) - expected) <= 3 * np.spacing(abs(expected))).all()


def test_zero_stays_zero_and_nothing_stays_nothing():
    assert log1p(np.zeros(9)).tolist() == [0] * 9
    assert log1p(np.empty(0)).size == 0
