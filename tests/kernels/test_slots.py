import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howdah
from howdah.kernels.ranking import highest, softmax_of
from howdah.kernels.texts import Texts
from howdah.learning.channels.words import scoring
from howdah.model.model import state_of
from tests.samples import random_corpus


@pytest.mark.parametrize("labels", [2, 7, 90])
@pytest.mark.parametrize("kind", ["blend", "cbayes", "compact"])
def test_the_index_changes_no_score(monkeypatch, labels, kind):
    settings = {"algorithm": "cbayes", "alpha": 1} if kind == "cbayes" else {"letters": "on"}
    model = howdah.train(*random_corpus(600, labels), **settings)
    state = state_of(model.compact("60KB") if kind == "compact" else model)
    texts, results = Texts.from_strings(random_corpus(400, labels, words=4000, seed=1)[0]), []
    for bytes_before in (0, 10**9):
        monkeypatch.setattr(scoring, "BYTES_BEFORE_INDEX", bytes_before)
        fresh = state.scorer.scoring(state.reading)
        scores, overlap = fresh.score(texts)
        assert [slots.has_index for slots in fresh.slots] == [bytes_before == 0] * len(state.scorer.channels)
        results.append(np.column_stack([scores, *overlap]))
    assert np.array_equal(*results)


@given(st.integers(1, 40), st.sampled_from([0.0, 0.01, 1.0, 500.0]), st.integers(0, 99))
def test_rows_of_scores_against_numpy(labels, sharpness, seed):
    scores, count = np.random.default_rng(seed).normal(size=(5, labels)).round(1), min(3, labels)
    assert np.array_equal(highest(scores, count), np.argsort(-scores, axis=1, kind="stable")[:, :count])
    powers = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    found = softmax_of(scores, scores.argmax(axis=1), np.full(5, sharpness), np.ones(5), np.ones(5), -3, 1)
    assert found == pytest.approx(
        powers / powers.sum(axis=1, keepdims=True),
        rel=1e-13 if sharpness < 2 else 1e-7,
        abs=1e-300 if sharpness < 2 else 3e-9,
    )


def test_a_tail_and_a_ceiling_by_hand():
    scores, best, ones = np.array([[0.0, -1, -5]]), np.zeros(1, np.int64), np.ones(1)
    powers = np.exp([0, -1, -3 - 2 * 0.5])
    assert softmax_of(scores, best, ones, ones, ones, -3, 0.5)[0] == pytest.approx(powers / powers.sum())
    held_down = softmax_of(scores, best, ones, ones, 0.5 * ones, -3, 0.5)[0]
    assert (held_down[0], held_down.sum(), held_down.argsort().tolist()) == (
        pytest.approx(0.5),
        pytest.approx(1),
        [2, 1, 0],
    )
