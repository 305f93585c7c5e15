"""Scores documents against a sparse linear model. learning/score/scorer.py gives the formula."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from howdah.kernels.machine cimport Buffer, add_multiple, prefetch_row, reserve
from howdah.kernels.tokenize cimport LENGTH_MASK, Bag, Texts, Vocabulary

cdef enum:
    LOOK_AHEAD = 24


cdef struct Evidence:  # as in learning/score/evidence.py
    double features, total, length, familiarity


cdef struct Row:
    uint64_t start, end
    double value


cdef class Weights:
    """The arrays of a scorer. They may come from a file, so no index in them is trusted."""

    cdef Vocabulary vocabulary
    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef const float[::1] cell_terms, feature_terms
    cdef const double[:, ::1] label_terms
    cdef const double[::1] label_scales, biases
    cdef bint scores_unknown
    cdef double unknown_idf

    def __init__(
        self, Vocabulary vocabulary not None, row_starts, cell_labels, cell_terms, feature_terms,
        label_terms, label_scales, biases, scores_unknown, unknown_idf,
    ):
        self.unknown_idf = unknown_idf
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
        """The scores (texts, labels), a row for each field of `Evidence`, and the fingerprints."""
        if bag.vocabulary is not self.vocabulary or bag.ngrams != self.label_terms.shape[0]:
            raise ValueError("The bag does not fit the scorer.")
        score_array = np.empty((texts.size, self.biases.shape[0]))
        evidence_array = np.empty((texts.size, sizeof(Evidence) // sizeof(double)))
        cdef double[:, ::1] scores = score_array, evidence = evidence_array
        fingerprint_array = np.empty(texts.size, np.uint64)
        cdef uint64_t[::1] fingerprints = fingerprint_array
        cdef int64_t document
        cdef Buffer rows = Buffer(NULL, 0)
        try:
            with nogil:
                for document in range(texts.size):
                    bag.read(texts, document)
                    fingerprints[document] = bag.fingerprint
                    reserve(&rows, (bag.size + 1) * 2 * sizeof(Row))
                    self.score_bag(bag, <Row*>rows.data, &scores[document, 0], <Evidence*>&evidence[document, 0])
        finally:
            free(rows.data)
        return score_array, evidence_array.T, fingerprint_array

    cdef void score_bag(self, Bag bag, Row* room, double* scores, Evidence* evidence) noexcept nogil:
        """`room` is for two lists, each of one row more than the bag has features."""
        cdef const int64_t* row_starts = &self.row_starts[0]
        cdef const uint64_t* hashes = bag.hashes
        cdef int64_t* features = bag.features
        cdef double* values = bag.values
        cdef int64_t labels = self.biases.shape[0], size = bag.size, known = 0, i = 0, label, feature
        cdef double[LENGTH_MASK + 1] masses
        cdef double mass, total = 0, squares = 0, shared = 0
        cdef bint scores_unknown = self.scores_unknown
        cdef uint64_t order
        cdef double known_words = 0
        for feature in range(bag.words_size):
            known_words += values[feature] * (features[feature] >= 0)
        cdef double familiarity = known_words / (known_words + bag.unknown_words * self.unknown_idf + 1e-300)
        for order in range(<uint64_t>bag.ngrams):  # drops the unknown features from the bag, which is sorted by order
            mass = 0
            while i < size and hashes[i] & LENGTH_MASK == order:
                feature = features[i]
                prefetch_row(row_starts + feature, 2)
                mass += values[i] * ((feature >= 0) | scores_unknown)
                features[known], values[known] = feature, values[i]
                known, i = known + (feature >= 0), i + 1
            masses[order] = mass
        for i in range(known):
            total += values[i]
            squares += values[i] * values[i]
        if self.feature_terms.shape[0]:
            for i in range(known):
                shared += values[i] * self.feature_terms[features[i]]
        evidence[0] = Evidence(features=known, total=total, length=sqrt(squares), familiarity=familiarity)

        for label in range(labels):
            scores[label] = shared
        for i in range(bag.ngrams):
            for label in range(labels):
                scores[label] += masses[i] * self.label_terms[i, label]
        self.add_cell_terms(features, values, known, room, room + known + 1, scores)
        for label in range(labels):
            scores[label] = scores[label] * self.label_scales[label] + self.biases[label]

    cdef void add_cell_terms(
        self, const int64_t* features, const double* values, int64_t size, Row* full, Row* sparse, double* scores
    ) noexcept nogil:
        """A row that has every label is added with vector instructions, and its labels are not read."""
        cdef const int64_t* row_starts = &self.row_starts[0]
        cdef const uint32_t* cell_labels = &self.cell_labels[0]
        cdef const float* cell_terms = &self.cell_terms[0]
        cdef uint64_t labels = self.biases.shape[0], cells = self.cell_terms.shape[0], cell
        cdef int64_t full_rows = 0, sparse_rows = 0, i
        cdef Row row
        for i in range(size):
            row.end = min(<uint64_t>row_starts[features[i] + 1], cells)
            row.start, row.value = min(<uint64_t>row_starts[features[i]], row.end), values[i]
            full[full_rows] = sparse[sparse_rows] = row
            full_rows += row.end - row.start == labels
            sparse_rows = i + 1 - full_rows
        for i in range(-LOOK_AHEAD, full_rows):
            if i + LOOK_AHEAD < full_rows:
                prefetch_row(cell_terms + full[i + LOOK_AHEAD].start, labels)
            if i >= 0:
                add_multiple(scores, cell_terms + full[i].start, full[i].value, labels)
        for i in range(-LOOK_AHEAD, sparse_rows):
            if i + LOOK_AHEAD < sparse_rows:
                row = sparse[i + LOOK_AHEAD]
                prefetch_row(cell_terms + row.start, row.end - row.start)
                prefetch_row(cell_labels + row.start, row.end - row.start)
            if i >= 0:
                row = sparse[i]
                for cell in range(row.start, row.end):
                    if cell_labels[cell] < labels:
                        scores[cell_labels[cell]] += row.value * cell_terms[cell]
