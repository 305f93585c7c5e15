"""The nearest rows of a sparse matrix, by way of its columns."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def transposed(const int64_t[::1] starts, const int32_t[::1] columns, const float[::1] values, int64_t width):
    """The starts, columns and values of the transpose. Each of its rows is in order."""
    arrays = np.zeros(width + 2, np.int64), np.empty_like(columns), np.empty_like(values)
    cdef int64_t[::1] new_starts = arrays[0]
    cdef int32_t[::1] new_columns = arrays[1]
    cdef float[::1] new_values = arrays[2]
    cdef int64_t row, cell, place
    with nogil:
        for cell in range(columns.shape[0]):
            new_starts[columns[cell] + 2] += 1
        for place in range(2, width + 2):
            new_starts[place] += new_starts[place - 1]
        for row in range(starts.shape[0] - 1):
            for cell in range(starts[row], starts[row + 1]):
                place = new_starts[columns[cell] + 1]
                new_starts[columns[cell] + 1] += 1
                new_columns[place] = row
                new_values[place] = values[cell]
    return arrays[0][:width + 1], arrays[1], arrays[2]


def nearest(matrix, transpose, int64_t first, int64_t end, int64_t count, int64_t budget):
    """For the rows from `first` to `end`: the `count` others with the largest dot products, and those products.

    A row's columns are taken in order, until they have led to `budget` cells. Values are positive. Where too few rows
    are met, the rest have a product of 0.
    """
    cdef const int64_t[::1] starts = matrix.starts, column_starts = transpose.starts
    cdef const int32_t[::1] columns = matrix.columns, holders = transpose.columns
    cdef const float[::1] values = matrix.values, held_values = transpose.values
    results = np.zeros((end - first, count), np.int32), np.zeros((end - first, count), np.float32)
    cdef int32_t[:, ::1] best_rows = results[0]
    cdef float[:, ::1] best = results[1]
    cdef float[::1] products = np.zeros(starts.shape[0], np.float32)
    cdef int32_t[::1] met = np.empty(starts.shape[0], np.int32)
    cdef int64_t row, cell, held, left, met_count, i, place, other
    cdef float product, value
    with nogil:
        for row in range(first, end):
            left = budget
            met_count = 0
            for cell in range(starts[row], starts[row + 1]):
                value = values[cell]
                for held in range(column_starts[columns[cell]], column_starts[columns[cell] + 1]):
                    other = holders[held]
                    product = products[other]
                    met[met_count] = other
                    met_count += product == 0
                    products[other] = product + value * held_values[held]
                left -= column_starts[columns[cell] + 1] - column_starts[columns[cell]]
                if left < 0:
                    break
            products[row] = 0
            for i in range(met_count):
                product = products[met[i]]
                products[met[i]] = 0
                place = count - 1
                if product <= best[row - first, place]:
                    continue
                while place and best[row - first, place - 1] < product:
                    best[row - first, place] = best[row - first, place - 1]
                    best_rows[row - first, place] = best_rows[row - first, place - 1]
                    place -= 1
                best[row - first, place] = product
                best_rows[row - first, place] = met[i]
    return results
