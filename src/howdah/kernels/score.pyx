"""Scores documents against a sparse linear model. learning/channels/sparse/weights.py gives the formula."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free

from howdah.kernels.machine cimport Buffer, Multiple, add_label_terms, add_multiple, add_multiples, prefetch_row, reserve
from howdah.kernels.slots cimport DENSE, KIND_MASK, LAST_CELLS, ROW_UNIT, SPARSE, UNKNOWN, Cells, Content, Slot, Slots
from howdah.kernels.spell cimport MOST_NGRAMS, spell_word
from howdah.kernels.tokenize cimport LENGTH_MASK, Bag, Texts

cdef enum:
    REMEMBERED_BYTES = 1 << 25
    MOST_REMEMBERED = 1 << 16  # words

# A *likeness* is the share of some n-grams of four letters that are known. That is how familiar a new word is. From this
# one on, a text with no known word gets an answer.
cdef double least_likeness = 0.2
LEAST_LIKENESS = least_likeness


cdef struct Overlap:  # as in learning/channels/overlap.py
    double features, total, length, familiarity, known_phrases


cdef class Kernel:
    cdef Slots slots
    cdef const double[:, ::1] label_terms
    cdef const double[::1] label_scales, biases
    cdef bint has_unit_length, scores_unknown
    cdef double unknown_idf
    cdef Kernel letters
    cdef list spellers  # those that no thread is using

    def __init__(self, weights, Slots slots not None, has_unit_length, scores_unknown, unknown_idf, Kernel letters):
        self.slots, self.letters, self.spellers = slots, letters, []
        self.label_terms, self.label_scales, self.biases = weights.label_terms, weights.label_scales, weights.biases
        self.has_unit_length, self.scores_unknown, self.unknown_idf = has_unit_length, scores_unknown, unknown_idf
        if not (
            self.label_terms.shape[1] == self.label_scales.shape[0] == self.biases.shape[0] == slots.labels > 0
            and (letters is None or (letters.label_terms.shape[0], letters.slots.labels) == (2, slots.labels))
        ):
            raise ValueError("The weights do not fit together.")

    def score(self, Bag bag not None, Texts texts not None):
        """The scores (texts, labels), and a row for each field of `Overlap`."""
        score_array = np.empty((texts.size, self.slots.labels))
        overlap_array = np.empty((sizeof(Overlap) // sizeof(double), texts.size))
        cdef double[:, ::1] scores = score_array, fields = overlap_array
        cdef int64_t text, field
        cdef Overlap overlap
        cdef Adder words = Adder(self, bag)
        cdef Speller speller = None
        if self.letters is not None:
            speller = self.spellers.pop() if self.spellers else Speller(self.letters)
        with nogil:
            for text in range(texts.size):
                bag.read(texts, text)
                words.score(&scores[text, 0], &overlap)
                if speller is not None:
                    speller.read(bag, words.found, speller.sums, 0)
                    speller.add_to(&scores[text, 0], &overlap)
                for field in range(<int64_t>(sizeof(Overlap) // sizeof(double))):
                    fields[field, text] = (<double*>&overlap)[field]
        if speller is not None:
            self.spellers.append(speller)
        return score_array, overlap_array

    def from_letters(self, Bag bag not None, Texts text not None):
        bag.read(text, 0)
        result = np.zeros((bag.words_size, self.slots.labels))
        if self.letters is None or not bag.words_size:
            return result
        cdef double[:, ::1] rows = result
        cdef Adder words = Adder(self, bag)
        cdef Speller speller = Speller(self.letters)
        words.look_up()
        speller.read(bag, words.found, &rows[0, 0], rows.shape[1])
        return result * speller.factor


cdef class Adder:
    """Scores what a bag holds, for one thread. The bag's values are still without idf and length."""

    cdef Kernel kernel
    cdef Bag bag
    cdef Buffer lists, rows
    cdef Slot* found  # for each feature of the bag
    cdef double* sums  # for each label, for all of them, and for none

    def __init__(self, Kernel kernel, Bag bag):
        if bag.ngrams != kernel.label_terms.shape[0]:
            raise ValueError("The bag does not fit the weights.")
        self.kernel, self.bag, self.sums = kernel, bag, <double*>calloc(kernel.slots.labels + 4, sizeof(double))
        if not self.sums:
            raise MemoryError

    def __dealloc__(self):
        free(self.lists.data)
        free(self.rows.data)
        free(self.sums)

    cdef const uint8_t* look_up(self) except NULL nogil:
        self.found = <Slot*>reserve(&self.lists, (self.bag.size + 1) * (sizeof(Slot) + 2 * sizeof(Multiple)))
        return self.kernel.slots.look_up(self.bag.hashes, self.bag.size, self.found, self.bag.features, &self.rows)

    cdef int score(self, double* scores, Overlap* overlap) except -1 nogil:
        cdef const uint8_t* rows = self.look_up()
        cdef const Slot* found = self.found
        cdef const uint64_t* hashes = self.bag.hashes
        cdef const double* values = self.bag.values
        cdef double* sums = self.sums
        cdef int64_t size = self.bag.size, labels = self.kernel.slots.labels, width = self.kernel.slots.width
        cdef Multiple* dense = <Multiple*>(found + size + 1)
        cdef Multiple* sparse = dense + size + 1
        cdef int64_t dense_rows = 0, sparse_rows = 0, known = 0, i = 0, label, kind, is_lone
        cdef uint64_t order, last_order = self.bag.ngrams - 1
        cdef double[LENGTH_MASK + 1] masses
        cdef double value, mass, unknown, total = 0, squares = 0, familiarity = 0
        cdef double known_phrases = 0, all_phrases = 0
        cdef Multiple row
        cdef Content content

        # No branch could predict a feature's kind, so each is added to the sums and to both lists, and mostly in vain.
        for order in range(last_order + 1):  # the bag is sorted by order
            mass = unknown = 0
            while i < size and min(hashes[i] & LENGTH_MASK, last_order) == order:
                kind, value = found[i].key & KIND_MASK, values[i] * found[i].idf
                is_lone = -<int64_t>(kind < UNKNOWN)
                content.row = found[i].content.row & is_lone
                sums[kind & is_lone | labels + 1 & ~is_lone] += value * content.term
                row = Multiple(<const float*>(rows + <int64_t>(found[i].content.row & ~is_lone) * ROW_UNIT), value)
                prefetch_row(row.row, min(width, 20))
                dense[dense_rows] = sparse[sparse_rows] = row
                dense_rows, sparse_rows = dense_rows + (kind == DENSE), sparse_rows + (kind == SPARSE)
                mass, squares, known = mass + value, squares + value * value, known + (kind != UNKNOWN)
                unknown += values[i] * IS_ONE[kind == UNKNOWN]
                i += 1
            masses[order], total = mass + unknown * self.kernel.scores_unknown, total + mass
            if order == 0:
                familiarity = mass / (mass + unknown * self.kernel.unknown_idf + 1e-300)
            else:
                known_phrases += mass
                all_phrases += mass + unknown * self.kernel.unknown_idf
        add_sparse(sums, sparse, sparse_rows)
        add_multiples(sums, dense, dense_rows, width)

        cdef double factor = 1 / sqrt(squares) if self.kernel.has_unit_length and squares > 0 else 1
        known_phrases = known_phrases / all_phrases if all_phrases > 0 else familiarity
        overlap[0] = Overlap(known, total * factor, sqrt(squares) * factor, familiarity, known_phrases)
        add_label_terms(
            scores, sums, labels, masses, &self.kernel.label_terms[0, 0], last_order + 1, factor,
            &self.kernel.label_scales[0], &self.kernel.biases[0],
        )
        return 0


cdef double[2] IS_ONE = [0, 1]  # a compiler would make a branch of the product with a condition


cdef inline void add_sparse(double* sums, const Multiple* rows, int64_t count) noexcept nogil:
    cdef const Cells* cells
    cdef int64_t i, cell
    for i in range(count):
        cells = <const Cells*>rows[i].row
        while True:
            for cell in range(4):
                sums[cells.labels[cell] & ~LAST_CELLS] += rows[i].by * cells.terms[cell]
            if cells.labels[3] & LAST_CELLS:
                break
            cells += 1


cdef struct Spelt:  # one word. Its scores follow it.
    uint64_t hash
    double squares  # of its n-grams' idf
    int long_ngrams, known_long_ngrams


cdef class Speller:
    """Scores words by their letters, for one thread. Most words come again, so it keeps them in a cache."""

    cdef Bag ngrams
    cdef Adder adder
    cdef int64_t labels, entry_bytes, entries
    cdef char* memory
    cdef double* sums
    cdef double* scratch
    # Of the text that was read last. `factor` brings its query to length 1.
    cdef double factor, breadth, likeness, familiar_share

    def __init__(self, Kernel kernel):
        self.ngrams, self.labels = Bag(None, 2), kernel.slots.labels
        self.adder = Adder(kernel, self.ngrams)
        self.ngrams.make_room(MOST_NGRAMS)
        self.entry_bytes = sizeof(Spelt) + (self.labels + 1) // 2 * 2 * sizeof(float)
        self.entries = min(REMEMBERED_BYTES // self.entry_bytes + 1, MOST_REMEMBERED)
        self.memory = <char*>calloc(self.entries, self.entry_bytes)
        self.sums = <double*>calloc(2 * self.labels, sizeof(double))
        if not (self.memory and self.sums):
            raise MemoryError
        self.scratch = self.sums + self.labels

    def __dealloc__(self):
        free(self.memory)
        free(self.sums)

    cdef Spelt* spelt(self, Bag bag, int64_t word) except NULL nogil:
        cdef uint64_t hash = (<uint64_t*>bag.token_buffer.data)[bag.first_tokens[word]]
        cdef Spelt* entry = <Spelt*>(self.memory + ((hash >> 32) * self.entries >> 32) * self.entry_bytes)
        if entry.hash == hash:
            return entry
        cdef int64_t i, short_ngrams
        cdef Overlap overlap
        self.ngrams.size = spell_word(bag, word, self.ngrams.hashes, &short_ngrams)
        for i in range(self.ngrams.size):
            self.ngrams.values[i] = 1
        self.adder.score(self.scratch, &overlap)
        entry.hash, entry.long_ngrams, entry.known_long_ngrams = hash, self.ngrams.size - short_ngrams, 0
        for i in range(short_ngrams, self.ngrams.size):
            entry.known_long_ngrams += self.adder.found[i].idf != 0
        entry.squares = overlap.length * overlap.length
        for i in range(self.labels):
            (<float*>(entry + 1))[i] = self.scratch[i]
        return entry

    cdef int read(self, Bag bag, const Slot* found, double* sums, int64_t stride) except -1 nogil:
        """Adds each word's scores to `sums`, and moves on by `stride`."""
        cdef double value, total = 0, squares = 0, ngram_squares = 0, new = 0, familiar = 0
        cdef int64_t word, long_ngrams = 0, known_long_ngrams = 0
        cdef Spelt* spelt
        for word in range(bag.words_size):
            spelt, value = self.spelt(bag, word), bag.values[word]
            long_ngrams, known_long_ngrams = long_ngrams + spelt.long_ngrams, known_long_ngrams + spelt.known_long_ngrams
            new += value * (found[word].idf == 0)
            if spelt.known_long_ngrams:
                add_multiple(sums + word * stride, <float*>(spelt + 1), value, self.labels)
                total, squares = total + value, squares + value * value
                ngram_squares += value * value * spelt.squares
                if found[word].idf == 0:
                    familiar += value * spelt.known_long_ngrams / spelt.long_ngrams
        self.factor = 1 / sqrt(ngram_squares) if ngram_squares > 0 else 0
        self.breadth = total / sqrt(squares) if squares > 0 else 0
        self.likeness = <double>known_long_ngrams / max(long_ngrams, 1)
        self.familiar_share = familiar / new if new > 0 else 0
        return 0

    cdef void add_to(self, double* scores, Overlap* overlap) noexcept nogil:
        """Joins what `read` found to what the words gave, and leaves `sums` empty."""
        cdef int64_t label
        overlap.features += self.likeness >= least_likeness
        cdef bint is_known = overlap.features > 0
        for label in range(self.labels):
            scores[label] += self.sums[label] * self.factor * is_known
            self.sums[label] = 0
        overlap.total, overlap.length = max(overlap.total, self.breadth) * is_known, is_known
        overlap.familiarity += (1 - overlap.familiarity) * self.familiar_share
