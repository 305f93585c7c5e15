"""Arithmetic on sparse rows that NumPy does slowly, or only while holding the GIL.

Row r holds the cells from `starts[r]` up to `starts[r + 1]`. Callers check indices that come from a file.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t

from howdah.kernels.machine cimport prefetch, prefetch_row

cdef enum:
    LOOK_AHEAD = 32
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


def add_rows(
    const int64_t[::1] starts, const uint32_t[::1] labels, const double[::1] cells,
    const double[::1] factors, const int64_t[::1] groups, shape,
):
    """Adds each row, times its factor, to its group. The result is by group and label."""
    result = np.zeros(shape)
    cdef double[:, ::1] totals = result
    cdef double* total
    cdef double factor
    cdef int64_t row, cell
    with nogil:
        for row in range(groups.shape[0]):
            total, factor = &totals[groups[row], 0], factors[row]
            for cell in range(starts[row], starts[row + 1]):
                total[labels[cell]] += factor * cells[cell]
    return result


def rows_without(
    counts, double unit, const int64_t[::1] features, const int64_t[::1] texts, const int64_t[::1] own_sums,
    const int64_t[:, ::1] copies, const double[:, ::1] weights,
):
    """The table's rows for `features`, before and after a text is taken out of each.

    Row i loses the text `texts[i]`, which had added `own_sums[i]` times its weight under each label.
    Returns the starts, the labels, the sums and the documents. The last two have a line for before and one for after.
    """
    cdef const int64_t[::1] row_starts = counts.row_starts, cell_sums = counts.cell_sums
    cdef const uint32_t[::1] cell_labels = counts.cell_labels, cell_documents = counts.cell_documents
    cdef int64_t rows = features.shape[0], row, cell, ahead, size, place
    start_array = np.zeros(rows + 1, np.int64)
    cdef int64_t[::1] starts = start_array, firsts = np.empty(rows, np.int64)
    with nogil:
        for row in range(rows):
            prefetch(&row_starts[features[min(row + LOOK_AHEAD, rows - 1)]])
            firsts[row] = row_starts[features[row]]
            starts[row + 1] = starts[row] + row_starts[features[row] + 1] - firsts[row]
    label_array, figures = np.empty(starts[rows], np.uint32), np.empty((4, starts[rows]))
    cdef uint32_t[::1] labels = label_array
    cdef double[:, ::1] out = figures
    cdef double per_unit = 1 / unit, documents, rest
    with nogil:
        for row in range(rows):
            ahead = min(row + LOOK_AHEAD, rows - 1)
            cell, size = firsts[ahead], starts[ahead + 1] - starts[ahead]
            prefetch_row(&cell_labels[cell], size)
            prefetch_row(&cell_documents[cell], size)
            prefetch_row(&cell_sums[cell], size)
            prefetch(&cell_sums[cell + size // 2])
            for place in range(starts[row], starts[row + 1]):
                cell = firsts[row] + place - starts[row]
                labels[place] = cell_labels[cell]
                documents = cell_documents[cell] - copies[texts[row], labels[place]]
                rest = cell_sums[cell] - weights[texts[row], labels[place]] * own_sums[row]
                out[0, place], out[1, place] = cell_sums[cell] * per_unit, max(rest, 0.0) * (documents > 0) * per_unit
                out[2, place], out[3, place] = cell_documents[cell], documents
    return start_array, label_array, figures[:2], figures[2:]


def take_from_cells(
    const int64_t[::1] starts, const uint32_t[::1] labels, double[::1] sums, double[::1] documents, taken
):
    """Subtracts the sums and the documents that `taken` gives for some rows and labels. Those cells must exist."""
    cdef const int64_t[::1] rows = taken.rows, taken_labels = taken.labels.astype(np.int64)
    cdef const double[::1] taken_sums = taken.sums, taken_documents = taken.documents.astype(np.float64)
    cdef int64_t i, cell, span
    with nogil:
        for i in range(rows.shape[0]):
            cell, span = starts[rows[i]], starts[rows[i] + 1] - starts[rows[i]]
            while span > 1:
                cell += span // 2 * (labels[cell + span // 2] <= taken_labels[i])
                span -= span // 2
            documents[cell] -= taken_documents[i]
            sums[cell] = max(sums[cell] - taken_sums[i], 0.0) * (documents[cell] > 0)
