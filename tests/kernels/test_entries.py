from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from howdah.kernels.entries import ENTRY, summed


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 7, 2**40, 2**63, 2**64 - 1]) | st.integers(0, 2**64 - 1),
            st.integers(0, 3),
            st.integers(0, 2),
        )
    )
)
def test_entries_are_sorted_and_added_up(rows):
    totals = Counter()
    for text, labels, copies in rows:
        totals[text, labels] += copies
    assert summed(np.array(rows, ENTRY)).tolist() == sorted((*key, copies) for key, copies in totals.items() if copies)
