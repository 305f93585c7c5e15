"""Scores documents against a sparse linear model. learning/scorer.py gives the formula."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from howdah.kernels.machine cimport add_multiple, prefetch
from howdah.kernels.tokenize cimport ORDER_BITS, Bag, Texts, Vocabulary

cdef enum:
    LOOK_AHEAD = 16


cdef class Weights:
    """The arrays of a scorer. They may come from a file, so no index in them is trusted."""

    cdef Vocabulary vocabulary
    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef const float[::1] cell_terms, feature_terms
    cdef const double[:, ::1] label_terms
    cdef const double[::1] label_scales, biases
    cdef bint scores_unknown

    def __init__(
        self, Vocabulary vocabulary not None, row_starts, cell_labels, cell_terms, feature_terms,
        label_terms, label_scales, biases, scores_unknown,
    ):
        self.vocabulary, self.row_starts, self.cell_labels = vocabulary, row_starts, cell_labels
        self.cell_terms, self.feature_terms, self.label_terms = cell_terms, feature_terms, label_terms
        self.label_scales, self.biases, self.scores_unknown = label_scales, biases, scores_unknown
        features = vocabulary.hashes.shape[0]
        if not (
            len(row_starts) == features + 1
            and len(cell_labels) == len(cell_terms)
            and len(feature_terms) in (0, features)
            and self.label_terms.shape[1] == len(label_scales) == len(biases) > 0
        ):
            raise ValueError("The scorer's arrays do not fit together.")

    def score(self, Bag bag not None, Texts texts not None):
        """The scores, and for each document the number, sum and L2 length of its known features' values."""
        if bag.vocabulary is not self.vocabulary or bag.ngrams != self.label_terms.shape[0]:
            raise ValueError("The bag does not fit the scorer.")
        score_array, evidence_array = np.empty((texts.size, self.biases.shape[0])), np.empty((texts.size, 3))
        cdef double[:, ::1] scores = score_array, evidence = evidence_array
        cdef int64_t document
        with nogil:
            for document in range(texts.size):
                bag.read(texts, document)
                self.score_bag(bag, &scores[document, 0], &evidence[document, 0])
        return score_array, evidence_array

    cdef void score_bag(self, Bag bag, double* scores, double* evidence) noexcept nogil:
        cdef const int64_t* row_starts = &self.row_starts[0]
        cdef int64_t* features = bag.features
        cdef double* values = bag.values
        cdef int64_t labels = self.biases.shape[0], known = 0, i, label
        cdef double[ORDER_BITS + 1] masses
        cdef double total = 0, squares = 0, shared = 0
        cdef bint counts
        memset(masses, 0, sizeof(masses))
        for i in range(bag.size):  # drops the unknown features from the bag
            counts = (features[i] >= 0) | self.scores_unknown
            masses[bag.hashes[i] & ORDER_BITS] += values[i] * counts
            prefetch(row_starts + features[i])
            features[known], values[known] = features[i], values[i]
            known += features[known] >= 0
        for i in range(known):
            total += values[i]
            squares += values[i] * values[i]
        if self.feature_terms.shape[0]:
            for i in range(known):
                shared += values[i] * self.feature_terms[features[i]]
        evidence[0], evidence[1], evidence[2] = known, total, sqrt(squares)

        for label in range(labels):
            scores[label] = shared
        for i in range(bag.ngrams):
            for label in range(labels):
                scores[label] += masses[i] * self.label_terms[i, label]
        self.add_cells(features, values, known, scores)
        for label in range(labels):
            scores[label] = scores[label] * self.label_scales[label] + self.biases[label]

    cdef void add_cells(self, const int64_t* features, const double* values, int64_t size, double* scores) noexcept nogil:
        cdef const int64_t* row_starts = &self.row_starts[0]
        cdef const uint32_t* cell_labels = &self.cell_labels[0]
        cdef const float* cell_terms = &self.cell_terms[0]
        cdef uint64_t labels = self.biases.shape[0], cells = self.cell_terms.shape[0], start, end, cell
        cdef int64_t i
        cdef double value
        for i in range(size):
            if i + LOOK_AHEAD < size:  # both ends, as a row may lie across two cache lines
                start = min(<uint64_t>row_starts[features[i + LOOK_AHEAD]], cells)
                end = min(<uint64_t>row_starts[features[i + LOOK_AHEAD] + 1], cells)
                prefetch(cell_labels + start)
                prefetch(cell_terms + start)
                prefetch(cell_labels + end)
                prefetch(cell_terms + end)
            end = min(<uint64_t>row_starts[features[i] + 1], cells)
            start = min(<uint64_t>row_starts[features[i]], end)
            value = values[i]
            if end - start == labels:
                add_multiple(scores, cell_terms + start, value, labels)
                continue
            for cell in range(start, end):
                if cell_labels[cell] < labels:
                    scores[cell_labels[cell]] += value * cell_terms[cell]
