"""Scores documents against a sparse linear model. learning/score/scorer.py gives the formula."""

import numpy as np

from libc.math cimport M_LN2, log1p, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from howdah.kernels.machine cimport Buffer, add_multiple, prefetch_row, reserve
from howdah.kernels.spell cimport MOST_RUNS, spell_word
from howdah.kernels.tokenize cimport LENGTH_MASK, Bag, Texts, Vocabulary

cdef enum:
    LOOK_AHEAD = 24
    REMEMBERED_BYTES = 1 << 22

# A *likeness* is the share of some runs of four letters that are known. That is how familiar a new word is. From this
# one on, a text with no known word gets an answer.
cdef double least_likeness = 0.2
LEAST_LIKENESS = least_likeness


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
    cdef Weights letters

    def __init__(self, scorer, Vocabulary vocabulary not None, scores_unknown, unknown_idf, Weights letters):
        self.vocabulary, self.row_starts, self.cell_labels = vocabulary, scorer.row_starts, scorer.cell_labels
        self.cell_terms, self.feature_terms = scorer.cell_terms, scorer.feature_terms
        self.label_terms, self.label_scales, self.biases = scorer.label_terms, scorer.label_scales, scorer.biases
        self.scores_unknown, self.unknown_idf, self.letters = scores_unknown, unknown_idf, letters
        features, labels = vocabulary.hashes.shape[0], self.biases.shape[0]
        if not (
            self.row_starts.shape[0] == features + 1
            and self.cell_labels.shape[0] == self.cell_terms.shape[0]
            and self.feature_terms.shape[0] in (0, features)
            and self.label_terms.shape[1] == self.label_scales.shape[0] == labels > 0
            and (letters is None or (letters.label_terms.shape[0], letters.label_terms.shape[1]) == (2, labels))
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
        cdef Speller speller = None if self.letters is None else Speller(self.letters, texts.size)
        try:
            with nogil:
                for document in range(texts.size):
                    bag.read(texts, document)
                    fingerprints[document] = bag.fingerprint
                    reserve(&rows, (bag.size + 1) * 2 * sizeof(Row))
                    if speller is not None:  # first, because `score_bag` drops the unknown words
                        speller.read(bag, speller.sums, 0)
                    self.score_bag(bag, <Row*>rows.data, &scores[document, 0], <Evidence*>&evidence[document, 0])
                    if speller is not None:
                        speller.add_to(&scores[document, 0], <Evidence*>&evidence[document, 0])
        finally:
            free(rows.data)
        return score_array, evidence_array.T, fingerprint_array

    def from_letters(self, Bag bag not None, Texts text not None):
        bag.read(text, 0)
        result = np.zeros((bag.words_size, self.biases.shape[0]))
        if self.letters is None or not bag.words_size:
            return result
        cdef double[:, ::1] rows = result
        cdef Speller speller = Speller(self.letters, 1)
        speller.read(bag, &rows[0, 0], rows.shape[1])
        return result * speller.factor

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
        cdef uint64_t order, last_order = bag.ngrams - 1
        cdef double known_words = 0
        for feature in range(bag.words_size):
            known_words += values[feature] * (features[feature] >= 0)
        cdef double familiarity = known_words / (known_words + bag.unknown_words * self.unknown_idf + 1e-300)
        for order in range(<uint64_t>bag.ngrams):  # drops the unknown features from the bag, which is sorted by order
            mass = 0
            while i < size and min(hashes[i] & LENGTH_MASK, last_order) == order:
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


cdef struct Spelt:  # one word. Its scores follow it.
    uint64_t hash
    double squares  # of its runs' idf
    int long_runs, known_long_runs


cdef class Speller:
    """Scores words by their letters, for one thread. Most words come again, so it remembers them in slots."""

    cdef Weights weights
    cdef Bag runs
    cdef int64_t labels, slot_bytes, slots
    cdef char* memory
    cdef double* sums
    cdef double* scratch
    cdef Row[2 * (MOST_RUNS + 1)] rows
    # Of the text that was read last. `factor` brings its query to length 1.
    cdef double factor, breadth, likeness, familiar_share

    def __init__(self, Weights weights, texts):
        self.weights, self.labels = weights, weights.biases.shape[0]
        self.runs = Bag(None, 2, vocabulary=weights.vocabulary)
        self.runs.make_room(MOST_RUNS)
        self.slot_bytes = sizeof(Spelt) + (self.labels + 1) // 2 * 2 * sizeof(float)
        self.slots = min(REMEMBERED_BYTES // self.slot_bytes + 1, max(8 * texts - 7, 1))
        self.memory = <char*>calloc(self.slots, self.slot_bytes)
        self.sums = <double*>calloc(2 * self.labels, sizeof(double))
        if not (self.memory and self.sums):
            raise MemoryError
        self.scratch = self.sums + self.labels

    def __dealloc__(self):
        free(self.memory)
        free(self.sums)

    cdef Spelt* spelt(self, Bag bag, int64_t word) noexcept nogil:
        cdef uint64_t hash = (<uint64_t*>bag.token_buffer.data)[bag.first_tokens[word]]
        cdef Spelt* slot = <Spelt*>(self.memory + ((hash >> 32) * self.slots >> 32) * self.slot_bytes)
        if slot.hash == hash:
            return slot
        cdef int64_t i, short_runs
        cdef Evidence evidence
        self.runs.size = spell_word(bag, word, self.runs.hashes, &short_runs)
        self.weights.vocabulary.find(self.runs.hashes, self.runs.size, self.runs.features)
        slot.hash, slot.long_runs, slot.known_long_runs = hash, self.runs.size - short_runs, 0
        for i in range(self.runs.size):
            self.runs.counts[i] = 1
            slot.known_long_runs += (i >= short_runs) & (self.runs.features[i] >= 0)
        self.runs.scale()
        self.weights.score_bag(self.runs, self.rows, self.scratch, &evidence)
        slot.squares = evidence.length * evidence.length
        for i in range(self.labels):
            (<float*>(slot + 1))[i] = self.scratch[i]
        return slot

    cdef void read(self, Bag bag, double* sums, int64_t stride) noexcept nogil:
        """Adds each word's scores to `sums`, and moves on by `stride`."""
        cdef double value, total = 0, squares = 0, run_squares = 0, new = 0, familiar = 0
        cdef int64_t word, long_runs = 0, known_long_runs = 0
        cdef Spelt* spelt
        for word in range(bag.words_size):
            spelt, value = self.spelt(bag, word), M_LN2 if bag.counts[word] == 1 else log1p(bag.counts[word])
            long_runs, known_long_runs = long_runs + spelt.long_runs, known_long_runs + spelt.known_long_runs
            new += value * (bag.features[word] < 0)
            if spelt.known_long_runs:
                add_multiple(sums + word * stride, <float*>(spelt + 1), value, self.labels)
                total, squares = total + value, squares + value * value
                run_squares += value * value * spelt.squares
                if bag.features[word] < 0:
                    familiar += value * spelt.known_long_runs / spelt.long_runs
        self.factor = 1 / sqrt(run_squares) if run_squares > 0 else 0
        self.breadth = total / sqrt(squares) if squares > 0 else 0
        self.likeness = <double>known_long_runs / max(long_runs, 1)
        self.familiar_share = familiar / new if new > 0 else 0

    cdef void add_to(self, double* scores, Evidence* evidence) noexcept nogil:
        """Joins what `read` found to what the words gave, and leaves `sums` empty."""
        cdef int64_t label
        evidence.features += self.likeness >= least_likeness
        cdef bint is_known = evidence.features > 0
        for label in range(self.labels):
            scores[label] += self.sums[label] * self.factor * is_known
            self.sums[label] = 0
        evidence.total, evidence.length = max(evidence.total, self.breadth) * is_known, is_known
        evidence.familiarity += (1 - evidence.familiarity) * self.familiar_share
