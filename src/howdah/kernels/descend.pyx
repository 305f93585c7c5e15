"""Stochastic gradient descent on the squared hinge loss, each label against the rest, over the cells that exist."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t

from howdah.kernels.machine cimport add_multiple, prefetch

cdef enum:
    LOOK_AHEAD = 8


cdef class Descent:
    """Moves `cells`, `features` and `biases` in place, each at its own rate. `features` may be empty.

    A label's margin is its bias plus the sum of value * (cell + feature), all over the values' L2 length.
    """

    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef const float[::1] cell_rates
    cdef float[::1] cells, features
    cdef double[::1] biases, steps
    cdef double feature_rate, bias_rate

    def __init__(self, row_starts, cell_labels, cells, cell_rates, features, feature_rate, biases, bias_rate):
        self.row_starts, self.cell_labels, self.cells, self.cell_rates = row_starts, cell_labels, cells, cell_rates
        self.features, self.feature_rate, self.biases, self.bias_rate = features, feature_rate, biases, bias_rate
        self.steps = np.empty(len(biases))

    def run(
        self, const int64_t[::1] starts, const int64_t[::1] features, const double[::1] values,
        const int64_t[::1] label_starts, const uint32_t[::1] labels, const int64_t[::1] order,
        double first_rate, double last_rate,
    ):
        """One step for each document in `order`, at a rate that falls evenly."""
        cdef int64_t done, document, start, size
        with nogil:
            for done in range(order.shape[0]):
                document = order[done]
                start, size = starts[document], starts[document + 1] - starts[document]
                if size:
                    self.step(
                        &features[start], &values[start], size,
                        &labels[label_starts[document]], label_starts[document + 1] - label_starts[document],
                        first_rate + (last_rate - first_rate) * done / order.shape[0],
                    )

    cdef void step(
        self, const int64_t* features, const double* values, int64_t size,
        const uint32_t* own_labels, int64_t own_count, double rate,
    ) noexcept nogil:
        cdef const int64_t* row_starts = &self.row_starts[0]
        cdef const uint32_t* cell_labels = &self.cell_labels[0]
        cdef const float* cell_rates = &self.cell_rates[0]
        cdef float* cells = &self.cells[0]
        cdef double* steps = &self.steps[0]
        cdef int64_t labels = self.biases.shape[0], i, label, cell, start, end, own = 0
        cdef double squares = 0, shared = 0, total = 0, largest = 0, scale, margin
        for i in range(size):
            prefetch(row_starts + features[i])
            squares += values[i] * values[i]
        if self.features.shape[0]:
            for i in range(size):
                shared += values[i] * self.features[features[i]]
        for label in range(labels):
            steps[label] = self.biases[label] + shared
        for i in range(size):
            if i + LOOK_AHEAD < size:
                start = row_starts[features[i + LOOK_AHEAD]]
                prefetch(cells + start)
                prefetch(cell_labels + start)
                prefetch(cell_rates + start)
            start, end = row_starts[features[i]], row_starts[features[i] + 1]
            if end - start == labels:
                add_multiple(steps, cells + start, values[i], labels)
            else:
                for cell in range(start, end):
                    steps[cell_labels[cell]] += values[i] * cells[cell]

        scale = 1 / sqrt(squares)
        for label in range(labels):  # the document's own labels come in order
            margin = steps[label] * scale
            if own < own_count and own_labels[own] == label:
                steps[label] = min(max(1 - margin, 0.0), 2.0) * rate * scale
                own += 1
            else:
                steps[label] = -min(max(1 + margin, 0.0), 2.0) * rate * scale
            total += steps[label]
            largest = max(largest, steps[label] * steps[label])
            self.biases[label] += steps[label] * self.bias_rate
        if largest == 0:
            return
        for i in range(size):
            for cell in range(row_starts[features[i]], row_starts[features[i] + 1]):
                cells[cell] += values[i] * steps[cell_labels[cell]] * cell_rates[cell]
        if self.features.shape[0]:
            for i in range(size):
                self.features[features[i]] += values[i] * total * self.feature_rate
