"""The cell terms of several formulas at once, which is most of the arithmetic of training.

Each formula is made of *parts*, and each part has a lane of a vector. A cell with the weight W, whose feature has the
weight Sj in all, has for each part

    term = ln(1 + W / (alpha + uses_complement * (Sj - W)))       or if it is cubed:  term^3 / idf

`parts` is (3, LANES): the alphas, and whether each uses the complement, and is cubed.
"""

from collections import namedtuple

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint32_t

from howdah.kernels.lanes cimport (
    LANES, Lanes, add_lanes, every_lane, lanes_at, larger_lanes, log1p_ratio, set_lanes, sum_of_lanes,
)
from howdah.kernels.machine cimport prefetch, prefetch_row

cdef extern from * nogil:
    "WIDENED(run_blend) WIDENED(run_trial)"
    void run_blend(void* job)
    void run_trial(void* job)

cdef enum:
    LOOK_AHEAD = 16

MOST_PARTS = LANES


cdef inline Lanes logarithms(const float* parts, double weight, double feature_total) noexcept nogil:
    cdef Lanes complement = every_lane(feature_total - weight)
    complement = larger_lanes(complement, every_lane(0))
    return log1p_ratio(every_lane(weight), lanes_at(parts) + lanes_at(parts + LANES) * complement)


cdef inline Lanes terms_of(const float* parts, Lanes logarithms, Lanes factors, double idf) noexcept nogil:
    """Times the factors."""
    cdef Lanes for_cubes = factors * lanes_at(parts + 2 * LANES)
    return logarithms * (factors - for_cubes + for_cubes * every_lane(1 / idf) * (logarithms * logarithms))


def blended_terms(starts, weights, feature_totals, idf, groups, parts, coefficients):
    """(cells,) the sum of all parts' terms, each times its coefficient for the row's group: (groups, LANES)."""
    cdef Blend job = Blend()
    job.starts, job.weights, job.feature_totals, job.idf = starts, weights, feature_totals, idf
    job.groups, job.parts, job.coefficients = groups, parts, coefficients
    job.result = result = np.empty(len(weights), np.float32)
    with nogil:
        run_blend(<void*>job)
    return result


@cython.final
@cython.internal
cdef class Blend:
    cdef const int64_t[::1] starts, groups
    cdef const double[::1] weights, feature_totals, idf
    cdef const float[:, ::1] parts, coefficients
    cdef float[::1] result

    cdef inline void run(self) noexcept nogil:
        cdef int64_t row = 0, cell
        cdef const float* parts = &self.parts[0, 0]
        cdef Lanes terms
        for cell in range(self.weights.shape[0]):
            row += self.starts[row + 1] <= cell  # no branch could predict where a row ends
            while self.starts[row + 1] <= cell:
                row += 1
            terms = logarithms(parts, self.weights[cell], self.feature_totals[row])
            terms = terms_of(parts, terms, lanes_at(&self.coefficients[self.groups[row], 0]), self.idf[row])
            self.result[cell] = sum_of_lanes(terms)


cdef void run_blend_anywhere "run_blend_anywhere"(void* job) noexcept nogil:
    (<Blend>job).run()


# `starts` are where each row's changed cells start, and `places` where those are in the table.
# The last two are of the whole rows: the documents in each, and the cells in all.
Changes = namedtuple(
    "Changes", "starts places labels lost_sums lost_documents sums_before documents_before row_documents row_cells"
)


def changed_cells(counts, const int64_t[::1] features, taken):
    """Finds the cells that `taken` names by row and label, and adds up what goes from each. Others are passed over."""
    cdef const int64_t[::1] row_starts = counts.row_starts, cell_sums = counts.cell_sums, rows = taken.rows
    cdef const uint32_t[::1] cell_labels = counts.cell_labels, cell_documents = counts.cell_documents
    cdef const int64_t[::1] labels = taken.labels.astype(np.int64, copy=False)
    cdef const int64_t[::1] documents = taken.documents.astype(np.int64, copy=False)
    cdef const double[::1] sums = taken.sums
    cdef int64_t count = rows.shape[0], size = 0, row_cells = 0, row, i, first, cell, span, place, total
    cdef int64_t[::1] starts = np.zeros(features.shape[0] + 1, np.int64), cells = np.empty(count, np.int64)
    cdef int64_t[::1] own_labels = np.empty(count, np.int64), lost_documents = np.empty(count, np.int64)
    cdef int64_t[::1] sums_before = np.empty(count, np.int64), documents_before = np.empty(count, np.int64)
    cdef double[::1] lost_sums = np.empty(count), row_documents = np.empty(features.shape[0])
    # Each row's list of what is taken from it, as links.
    cdef int64_t[::1] firsts = np.full(features.shape[0], -1), nexts = np.empty(count, np.int64)
    with nogil:
        for i in range(count - 1, -1, -1):
            nexts[i] = firsts[rows[i]]
            firsts[rows[i]] = i
        for row in range(features.shape[0]):
            prefetch(&row_starts[features[min(row + 2 * LOOK_AHEAD, features.shape[0] - 1)]])
            first = row_starts[features[min(row + LOOK_AHEAD, features.shape[0] - 1)]]
            prefetch(&cell_labels[first])
            prefetch(&cell_documents[first])
            prefetch(&cell_sums[first])
            first = row_starts[features[row]]
            total = 0
            for cell in range(first, row_starts[features[row] + 1]):
                total += cell_documents[cell]
            row_documents[row] = total
            row_cells += row_starts[features[row] + 1] - first
            i = firsts[row]
            while i >= 0:
                cell = first
                span = row_starts[features[row] + 1] - first
                while span > 1:
                    cell += span // 2 * (cell_labels[cell + span // 2] <= labels[i])
                    span -= span // 2
                if span and cell_labels[cell] == labels[i]:
                    place = size
                    while place > starts[row] and cells[place - 1] != cell:
                        place -= 1
                    if place == starts[row]:
                        cells[size], lost_sums[size], lost_documents[size] = cell, 0, 0
                        own_labels[size] = labels[i]
                        sums_before[size], documents_before[size] = cell_sums[cell], cell_documents[cell]
                        size += 1
                        place = size
                    lost_sums[place - 1] += sums[i]
                    lost_documents[place - 1] += documents[i]
                i = nexts[i]
            starts[row + 1] = size
    by_cell = cells.base, own_labels.base, lost_sums.base, lost_documents.base, sums_before.base, documents_before.base
    return Changes(starts.base, *[values[:size] for values in by_cell], row_documents.base, row_cells)


def sums_without(removal, query, groups, shape, parts):
    """Scores some texts against rows that they have been taken out of. learning/holdout/removal.py has the fields.

    `shape` is (texts, parts, groups, columns). A column after the labels' gets the terms of a cell with all of Sj.
    Returns query times term in that shape, and the weight that each text took from each label.
    """
    cdef Trial job = Trial(removal)
    job.query, job.groups, job.parts = query, groups, parts
    job.sums = sums = np.zeros(shape)
    job.lost = lost = np.zeros((shape[0], len(removal.label_factors)))
    job.own_sums = np.zeros((shape[2], shape[3], LANES))
    with nogil:
        run_trial(<void*>job)
    return sums, lost


@cython.final
@cython.internal
cdef class Trial:
    cdef const int64_t[::1] row_starts, cell_sums, texts, features, groups, change_starts, changed
    cdef const uint32_t[::1] cell_labels
    cdef const double[::1] label_factors, cell_factors, factors_before, factors_after
    cdef const double[::1] changed_weights, given_totals, idf, query
    cdef const float[:, ::1] parts
    cdef double[:, :, :, ::1] sums
    cdef double[:, ::1] lost
    cdef double[:, :, ::1] own_sums  # of one text, with the parts side by side
    cdef double[::1] weights  # of one row
    cdef float[:, ::1] logarithms  # likewise

    def __init__(self, removal):
        for_table = removal.counts.row_starts, removal.counts.cell_sums, removal.counts.cell_labels
        self.row_starts, self.cell_sums, self.cell_labels = for_table
        self.texts, self.features, self.idf = removal.texts, removal.features, removal.after.smoothed_idf
        self.change_starts, self.changed = removal.change_starts, removal.changed
        self.changed_weights, self.given_totals = removal.changed_weights, removal.given_totals
        self.label_factors, self.cell_factors = removal.label_factors, removal.cell_factors
        self.factors_before, self.factors_after = removal.factors_before, removal.factors_after
        self.weights = np.empty(len(removal.label_factors))
        self.logarithms = np.empty((len(removal.label_factors), LANES), np.float32)

    cdef inline void run(self) noexcept nogil:
        cdef int64_t rows = self.features.shape[0], row, feature, first
        for row in range(rows):
            prefetch(&self.row_starts[self.features[min(row + 2 * LOOK_AHEAD, rows - 1)]])
            feature = self.features[min(row + LOOK_AHEAD, rows - 1)]
            first = self.row_starts[feature]
            prefetch_row(&self.cell_sums[first], self.row_starts[feature + 1] - first)
            prefetch(&self.cell_labels[first])
            self.add_row(row)
            if row + 1 == rows or self.texts[row + 1] != self.texts[row]:
                self.finish_text(self.texts[row])

    cdef inline void add_row(self, int64_t row) noexcept nogil:
        cdef int64_t labels = self.weights.shape[0], first = self.row_starts[self.features[row]], i, place
        cdef int64_t size = min(self.row_starts[self.features[row] + 1] - first, labels)
        cdef const uint32_t* own_labels = &self.cell_labels[first]
        cdef double* weights = &self.weights[0]
        cdef double* lost = &self.lost[self.texts[row], 0]
        cdef double after = self.factors_after[row], gone = self.factors_before[row] - after, total = 0, weight
        for i in range(size):
            weight = self.cell_sums[first + i] * self.label_factors[own_labels[i]]
            if self.cell_factors is not None:
                weight *= self.cell_factors[first + i]
            lost[own_labels[i]] += weight * gone
            weights[i] = weight * after
            total += weights[i]
        for i in range(self.change_starts[row], self.change_starts[row + 1]):
            place = self.changed[i] - first
            weight = self.changed_weights[i] * after
            lost[own_labels[place]] += weights[place] - weight
            total -= weights[place] - weight
            weights[place] = weight
        if self.query[row] == 0:
            return
        total = max(total, 0.0) if self.given_totals is None else self.given_totals[row]

        cdef const float* parts = &self.parts[0, 0]
        cdef double* sums = &self.own_sums[self.groups[row], 0, 0]
        cdef float* found = &self.logarithms[0, 0]
        cdef double idf = self.idf[row]
        cdef Lanes query = every_lane(self.query[row])
        for i in range(size):  # in two loops, because the processor overlaps short steps better
            set_lanes(found + i * LANES, logarithms(parts, weights[i], total))
        for i in range(size):
            add_lanes(sums + own_labels[i] * LANES, terms_of(parts, lanes_at(found + i * LANES), query, idf))
        if self.own_sums.shape[1] > labels:
            add_lanes(sums + labels * LANES, query * logarithms(parts, total, total))

    cdef inline void finish_text(self, int64_t text) noexcept nogil:
        cdef int64_t part, group, column
        for group in range(self.own_sums.shape[0]):
            for column in range(self.own_sums.shape[1]):
                for part in range(self.sums.shape[1]):
                    self.sums[text, part, group, column] = self.own_sums[group, column, part]
                for part in range(LANES):
                    self.own_sums[group, column, part] = 0


cdef void run_trial_anywhere "run_trial_anywhere"(void* job) noexcept nogil:
    (<Trial>job).run()
