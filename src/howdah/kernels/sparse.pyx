"""Arithmetic on sparse rows that NumPy does slowly, or only while holding the GIL.

Row r holds the cells from `starts[r]` up to `starts[r + 1]`. Callers check indices that come from a file.
"""

import numpy as np

from libc.stdint cimport INT64_MAX, int64_t, uint32_t

from howdah.kernels.machine cimport prefetch

cdef enum:
    LOOK_AHEAD = 16
    RUN = 8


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


def chosen_rows(const int64_t[::1] starts, const int64_t[::1] chosen):
    """Lays some rows end to end. Returns their new starts, and the old place of each cell. This one checks them."""
    cdef int64_t[::1] new_starts = np.zeros(chosen.shape[0] + 1, np.int64)
    cdef int64_t row, cell, i, shift
    with nogil:
        for row in range(chosen.shape[0]):
            if not (0 <= chosen[row] < starts.shape[0] - 1 and 0 <= starts[chosen[row]] <= starts[chosen[row] + 1]):
                raise ValueError("There is no such row.")
            if starts[chosen[row] + 1] - starts[chosen[row]] > INT64_MAX - RUN - new_starts[row]:
                raise ValueError("The rows are too long.")
            new_starts[row + 1] = new_starts[row] + starts[chosen[row] + 1] - starts[chosen[row]]
    cdef int64_t size = new_starts[chosen.shape[0]]
    cdef int64_t[::1] places = np.empty(size + RUN, np.int64)
    with nogil:
        for row in range(chosen.shape[0]):
            cell = new_starts[row]
            shift = starts[chosen[row]] - cell
            while cell < new_starts[row + 1]:
                for i in range(RUN):  # the next row overwrites what is too much
                    places[cell + i] = cell + i + shift
                cell += RUN
    return new_starts.base, places.base[:size]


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


def row_sums(const int64_t[::1] starts, const double[::1] cells):
    result = np.empty(starts.shape[0] - 1)
    cdef double[::1] totals = result
    cdef int64_t row, cell
    cdef double total
    with nogil:
        for row in range(totals.shape[0]):
            total = 0
            for cell in range(starts[row], starts[row + 1]):
                total += cells[cell]
            totals[row] = total
    return result


def spread(const int64_t[::1] starts, const double[::1] rows):
    """Each row's value, once for each of its cells."""
    cdef int64_t size = starts[rows.shape[0]], row, cell, i
    result = np.empty(size + RUN)
    cdef double[::1] cells = result
    cdef double value
    with nogil:
        for row in range(rows.shape[0]):
            value, cell = rows[row], starts[row]
            while cell < starts[row + 1]:
                for i in range(RUN):  # the next row overwrites what is too much
                    cells[cell + i] = value
                cell += RUN
    return result[:size]


def cells_between(
    const int64_t[::1] starts, const uint32_t[::1] labels, const int64_t[::1] rows, const int64_t[::1] lowest,
    const int64_t[::1] beyond,
):
    """(2 x rows,) where the cells of each of some rows start and end that have a label from `lowest` up to `beyond`."""
    result = np.empty(2 * rows.shape[0], np.int64)
    cdef int64_t[::1] edges = result
    cdef int64_t last = rows.shape[0] - 1, i, cell, span, end
    with nogil:
        for i in range(rows.shape[0]):
            prefetch(&starts[rows[min(i + 2 * LOOK_AHEAD, last)]])
            prefetch(&labels[starts[rows[min(i + LOOK_AHEAD, last)]]])
            cell = starts[rows[i]]
            end = starts[rows[i] + 1]
            span = end - cell
            while span > 1:
                cell += span // 2 * (labels[cell + span // 2 - 1] < lowest[i])
                span -= span // 2
            if span:
                cell += labels[cell] < lowest[i]
            edges[2 * i] = cell
            while cell < end and labels[cell] < beyond[i]:
                cell += 1
            edges[2 * i + 1] = cell
    return result
