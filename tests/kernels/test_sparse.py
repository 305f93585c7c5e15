import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from howdah.kernels import sparse

LABELS = 40


@given(st.lists(st.integers(0, LABELS), min_size=1, max_size=12), st.integers(0, 999))
def test_row_operations_agree_with_a_dense_matrix(sizes, seed):
    chance = np.random.default_rng(seed)
    starts, rows = np.cumsum([0, *sizes]), len(sizes)
    labels = np.concatenate([np.sort(chance.permutation(LABELS)[:size]) for size in sizes]).astype(np.uint32)
    cells, factors = chance.normal(size=len(labels)), chance.normal(size=rows)
    dense = csr_array((cells, labels, starts), (rows, LABELS)).toarray()

    assert np.array_equal(sparse.row_of_cells(starts), np.repeat(np.arange(rows), sizes))
    assert np.array_equal(sparse.spread(starts, factors), np.repeat(factors, sizes))
    assert np.allclose(sparse.row_sums(starts, cells), dense.sum(axis=1))
    assert np.allclose(sparse.group_sums(labels, cells, LABELS), dense.sum(axis=0))


@given(st.lists(st.integers(0, 20), min_size=1, max_size=8), st.data())
def test_chosen_rows_are_laid_end_to_end(sizes, data):
    starts = np.cumsum([0, *sizes])
    chosen = data.draw(st.lists(st.integers(0, len(sizes) - 1), max_size=12))
    new_starts, places = sparse.chosen_rows(starts, np.array(chosen, np.int64))
    assert new_starts.tolist() == np.cumsum([0, *(sizes[row] for row in chosen)]).tolist()
    assert places.tolist() == [place for row in chosen for place in range(starts[row], starts[row + 1])]


@pytest.mark.parametrize(
    ("starts", "chosen"), [([0, 2], [1]), ([0, 2], [-1]), ([0, 3, 2], [1]), ([-1, 2], [0]), ([0, 2**62], [0, 0])]
)
def test_rows_that_cannot_exist_are_not_chosen(starts, chosen):
    with pytest.raises(ValueError, match="row"):
        sparse.chosen_rows(np.array(starts), np.array(chosen))
