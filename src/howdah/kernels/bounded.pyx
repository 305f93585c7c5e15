"""The minimum of a small quadratic, with a lower bound for each coordinate."""

import numpy as np

from libc.stdint cimport int64_t


def bounded_minimum(const double[:, :] curvature, const double[:] gradient, const double[:] lowest):
    """Walks from 0 toward the minimum, and pins each coordinate that meets its bound on the way."""
    cdef int64_t size = gradient.shape[0], count = 0, i, j, pinned
    if not curvature.shape[0] == curvature.shape[1] == lowest.shape[0] == size:
        raise ValueError("The arrays do not fit together.")
    result = np.zeros(size)
    cdef double[::1] step = result
    cdef int64_t[::1] free = np.empty(size, np.int64)
    cdef double[:, ::1] equations = np.empty((size, size + 1))
    cdef double share, move
    for i in range(size):
        if lowest[i] < 0 or gradient[i] < 0:
            free[count] = i
            count += 1
    while count:
        for i in range(count):
            equations[i, count] = -gradient[free[i]]
            for j in range(size):
                equations[i, count] -= curvature[free[i], j] * step[j]
            for j in range(count):
                equations[i, j] = curvature[free[i], free[j]]
        solve(equations, count)
        share, pinned = 1, -1
        for i in range(count):
            move = equations[i, count]
            if move < 0 and (lowest[free[i]] - step[free[i]]) / move < share:
                share = (lowest[free[i]] - step[free[i]]) / move
                pinned = i
        for i in range(count):
            step[free[i]] += share * equations[i, count]
        if pinned < 0:
            break
        count -= 1
        free[pinned] = free[count]
    for i in range(size):
        step[i] = max(step[i], lowest[i])
    return result


cdef void solve(double[:, ::1] equations, int64_t size) noexcept:
    """Gauss's elimination, which needs no pivots for a curvature. The solution takes the place of column `size`."""
    cdef int64_t pivot, row, column
    cdef double factor
    for pivot in range(size):
        for row in range(pivot + 1, size):
            factor = equations[row, pivot] / equations[pivot, pivot]
            for column in range(pivot + 1, size + 1):
                equations[row, column] -= factor * equations[pivot, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            equations[row, size] -= equations[row, column] * equations[column, size]
        equations[row, size] /= equations[row, row]
