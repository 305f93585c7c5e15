"""Arithmetic on sparse rows that NumPy does slowly, or only while holding the GIL.

Row r holds the cells from `starts[r]` up to `starts[r + 1]`. Callers check indices that come from a file.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t


def row_of_cells(const int64_t[::1] starts):
    cdef int64_t cells = starts[starts.shape[0] - 1], i
    result = np.zeros(cells + 1, np.int64)
    cdef int64_t[::1] rows = result
    with nogil:
        for i in range(1, starts.shape[0]):
            rows[starts[i]] += 1
        for i in range(1, cells):
            rows[i] += rows[i - 1]
    return result[:cells]


ctypedef fused Index:
    int64_t
    uint32_t


def group_sums(const Index[::1] groups, const double[::1] values, int64_t size):
    """Adds each value to the total of its group, in order."""
    result = np.zeros(size)
    cdef double[::1] totals = result
    cdef int64_t i
    with nogil:
        for i in range(values.shape[0]):
            totals[groups[i]] += values[i]
    return result
