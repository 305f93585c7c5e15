"""Scores documents against a sparse linear model. learning/channels/sparse/weights.py gives the formula."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from howdah.kernels.bag cimport Bag
from howdah.kernels.machine cimport Buffer, prefetch_later, prefetch_row, reserve
from howdah.kernels.multiples cimport Multiple, add_label_terms, add_multiple, add_multiples
from howdah.kernels.slots cimport (
    CELLS, DENSE, FAR_AHEAD, LONE, ROW_UNIT, SPARSE, UNKNOWN, Bucket, Cells, Slot, Slots, are_last, from_index, label_of,
)
from howdah.kernels.spell cimport MOST_NGRAMS, spell_word
from howdah.kernels.texts cimport Texts
from howdah.kernels.tokenize cimport LENGTH_MASK

cdef enum:
    REMEMBERED_BYTES = 1 << 25
    MOST_REMEMBERED = 1 << 16  # words
    PLACES = 2 * MOST_REMEMBERED
    WAITING = 64
    LARGEST_KEPT = 1 << 18  # bytes of a text. The buffers of a longer one are given back.

# A *likeness* is the share of some n-grams of four letters that are known. That is how familiar a new word is. From this
# one on, a text with no known word gets an answer.
cdef double least_likeness = 0.2
LEAST_LIKENESS = least_likeness


cdef struct Overlap:  # as in learning/channels/overlap.py
    double features, total, length, familiarity, known_phrases


cdef struct Kind:  # what to do with a slot, as numbers: a compiler would make branches of conditions
    uint32_t row_unit  # 0 where it has no row
    uint32_t fetched  # floats of its row
    uint32_t dense_step, sparse_step  # bytes by which each list grows
    double is_unknown
    int64_t is_known


cdef Bucket[2] ZEROS


cdef inline const float* row_of(const uint8_t* rows, const Slot* slot, const Kind* kind) noexcept nogil:
    """A slot without a row gets the first, which is never read for it."""
    return <const float*>(rows + slot.value.content.row * <uint64_t>kind.row_unit)


cdef inline Multiple* appended(Multiple* end, Multiple row, uint32_t step) noexcept nogil:
    """A list's new end. With a step of 0, the next row is written over this one."""
    end[0] = row
    return <Multiple*>(<char*>end + step)


cdef class Linear:
    """One channel's weights."""

    cdef Slots slots
    cdef const double[:, ::1] label_terms
    cdef const double[::1] label_scales, biases
    cdef bint has_unit_length, scores_unknown
    cdef double unknown_idf

    def __init__(self, weights, Slots slots not None, has_unit_length, scores_unknown, unknown_idf):
        self.slots = slots
        self.label_terms, self.label_scales, self.biases = weights.label_terms, weights.label_scales, weights.biases
        self.has_unit_length, self.scores_unknown, self.unknown_idf = has_unit_length, scores_unknown, unknown_idf
        if not self.label_terms.shape[1] == self.label_scales.shape[0] == self.biases.shape[0] == slots.labels > 0:
            raise ValueError("The weights do not fit together.")


cdef class Kernel:
    cdef Linear words, letters
    cdef int64_t labels
    cdef object new_bag
    cdef list spare  # pairs of an adder and a speller that no thread is using

    def __init__(self, new_bag, Linear words not None, Linear letters=None):
        self.new_bag, self.words, self.letters = new_bag, words, letters
        self.labels = words.slots.labels
        self.spare = []
        if letters is not None and (letters.label_terms.shape[0], letters.slots.labels) != (2, self.labels):
            raise ValueError("The weights do not fit together.")

    def score(self, Texts texts not None):
        """The scores (texts, labels), and a row for each field of `Overlap`."""
        score_array = np.empty((texts.size, self.labels))
        overlap_array = np.empty((sizeof(Overlap) // sizeof(double), texts.size))
        cdef double[:, ::1] scores = score_array, fields = overlap_array
        cdef int64_t text, field
        cdef Overlap overlap
        cdef Adder words
        cdef Speller speller
        words, speller = self.spare.pop() if self.spare else (None, self.letters and Speller(self.letters))
        words = words or Adder(self.words, self.new_bag())
        cdef Bag bag = words.bag
        with nogil:
            for text in range(texts.size):
                bag.read(texts, text)
                words.score(&scores[text, 0], &overlap)
                if speller is not None:
                    speller.read(bag, words.found)
                    speller.add_to(&scores[text, 0], &overlap)
                for field in range(<int64_t>(sizeof(Overlap) // sizeof(double))):
                    fields[field, text] = (<double*>&overlap)[field]
        self.spare.append((words if bag.folded.capacity < LARGEST_KEPT else None, speller))
        return score_array, overlap_array

    def from_letters(self, Texts text not None):
        cdef Bag bag = self.new_bag()
        bag.read(text, 0)
        result = np.zeros((bag.words_size, self.labels))
        if self.letters is None or not bag.words_size:
            return result
        cdef double[:, ::1] rows = result
        cdef Adder words = Adder(self.words, bag)
        cdef Speller speller = Speller(self.letters)
        cdef double[::1] scores = np.empty(self.labels)
        cdef Overlap overlap
        words.score(&scores[0], &overlap)
        speller.read(bag, words.found)
        cdef const Spelt* spelt
        cdef int64_t word
        for word in range(bag.words_size):
            spelt = speller.spelt(bag, word)
            add_multiple(&rows[word, 0], spelt.scores, bag.values[word] * (spelt.known_long_ngrams > 0), rows.shape[1])
        return result * speller.factor


@cython.final
cdef class Adder:
    """Scores what a bag holds, for one thread. The bag's values are still without idf and length."""

    cdef Linear linear
    cdef Bag bag
    cdef Kind[LONE + 1] kinds
    cdef Buffer lists, rows
    cdef Slot* found  # for each feature of the bag
    cdef double* by_kind  # from `LONE` on, a sum for each label, for all of them, and for none

    def __init__(self, Linear linear, Bag bag):
        if bag.ngrams != linear.label_terms.shape[0]:
            raise ValueError("The bag does not fit the weights.")
        self.linear, self.bag = linear, bag
        self.kinds[<int>UNKNOWN] = Kind(0, 1, 0, 0, 1, 0)
        self.kinds[<int>SPARSE] = Kind(ROW_UNIT, 8, 0, sizeof(Multiple), 0, 1)
        self.kinds[<int>DENSE] = Kind(ROW_UNIT, min(linear.slots.width, 20), sizeof(Multiple), 0, 0, 1)
        self.kinds[<int>LONE] = Kind(0, 1, 0, 0, 0, 1)
        self.by_kind = <double*>calloc(LONE + linear.slots.labels + 4, sizeof(double))
        if not self.by_kind:
            raise MemoryError

    def __dealloc__(self):
        free(self.lists.data)
        free(self.rows.data)
        free(self.by_kind)

    cdef int score(self, double* scores, Overlap* overlap) except -1 nogil:
        cdef Slot* found = <Slot*>reserve(&self.lists, (self.bag.size + 1) * (sizeof(Slot) + 2 * sizeof(Multiple)))
        cdef uint64_t* hashes = self.bag.hashes
        cdef const Bucket** homes = NULL
        cdef const uint8_t* rows
        self.found = found
        if self.linear.slots.buckets != NULL:
            homes = self.linear.slots.homes_of(hashes, self.bag.size, self.bag.features)
            rows = self.linear.slots.rows
        else:
            rows = self.linear.slots.look_up(hashes, self.bag.size, found, self.bag.features, &self.rows)
        cdef const double* values = self.bag.values
        cdef double* by_kind = self.by_kind
        cdef double* sums = by_kind + LONE
        cdef int64_t size = self.bag.size, labels = self.linear.slots.labels, width = self.linear.slots.width
        cdef Multiple* first_dense = <Multiple*>(found + size + 1)
        cdef Multiple* first_sparse = first_dense + size + 1
        cdef Multiple* dense = first_dense
        cdef Multiple* sparse = first_sparse
        cdef int64_t known = 0, start = 0, i, kind
        cdef uint64_t order, last_order = self.bag.ngrams - 1
        cdef double[LENGTH_MASK + 1] masses
        cdef double value, mass, unknown, total = 0, squares = 0, familiarity = 0
        cdef double known_phrases = 0, all_phrases = 0
        cdef const Kind* about
        cdef Multiple row

        # No branch could predict a feature's kind, so each is added to the sums and to both lists, and mostly in vain.
        for order in range(last_order + 1):
            mass = unknown = 0
            for i in range(start, self.bag.ends[order]):
                if homes != NULL:  # here, so that the work below is done while later buckets are on their way
                    prefetch_later(homes[i + FAR_AHEAD])
                    found[i] = from_index(homes[i], hashes[i], ZEROS)
                kind = found[i].kind
                value = values[i] * found[i].value.idf
                about = &self.kinds[min(kind, LONE)]
                by_kind[kind] += value * found[i].value.content.term  # only those from `LONE` on are read
                row = Multiple(row_of(rows, &found[i], about), value)
                prefetch_row(row.row, about.fetched)
                dense = appended(dense, row, about.dense_step)
                sparse = appended(sparse, row, about.sparse_step)
                mass += value
                squares += value * value
                unknown += values[i] * about.is_unknown
                known += about.is_known
            start = self.bag.ends[order]
            masses[order] = mass + unknown * self.linear.scores_unknown
            total += mass
            if order == 0:
                familiarity = mass / (mass + unknown * self.linear.unknown_idf + 1e-300)
            else:
                known_phrases += mass
                all_phrases += mass + unknown * self.linear.unknown_idf
        add_sparse(sums, first_sparse, sparse - first_sparse)
        add_multiples(sums, first_dense, dense - first_dense, width)

        cdef double factor = 1 / sqrt(squares) if self.linear.has_unit_length and squares > 0 else 1
        known_phrases = known_phrases / all_phrases if all_phrases > 0 else familiarity
        overlap[0] = Overlap(known, total * factor, sqrt(squares) * factor, familiarity, known_phrases)
        add_label_terms(
            scores, sums, labels, masses, &self.linear.label_terms[0, 0], last_order + 1, factor,
            &self.linear.label_scales[0], &self.linear.biases[0],
        )
        return 0


cdef inline void add_sparse(double* sums, const Multiple* rows, int64_t count) noexcept nogil:
    cdef const Cells* cells
    cdef int64_t i, cell
    for i in range(count):
        cells = <const Cells*>rows[i].row
        while True:
            for cell in range(CELLS):
                sums[label_of(cells, cell)] += rows[i].by * cells.terms[cell]
            if are_last(cells):
                break
            cells += 1


cdef double[2] IS_ONE = [0, 1]  # a compiler would make a branch of the product with a condition


cdef struct Spelt:  # one word
    uint64_t hash
    double squares  # of its n-grams' idf
    int long_ngrams, known_long_ngrams
    const float* scores


@cython.final
cdef class Speller:
    """Scores words by their letters, for one thread. Most words come again, so it keeps them until it is full.

    They lie in order of arrival, so that the frequent ones stay in cache. A hash table has their places, from 1.
    """

    cdef Bag ngrams
    cdef Adder adder
    cdef int64_t labels, width, capacity, size
    cdef uint32_t* places
    cdef Spelt* words
    cdef float* rows
    cdef double* sums
    cdef double* scratch
    cdef Multiple[WAITING] waiting  # rows that are still to be added to `sums`
    cdef int64_t waiting_size
    # Of the text that was read last. `factor` brings its query to length 1.
    cdef double factor, breadth, likeness, familiar_share

    def __init__(self, Linear linear):
        self.ngrams = Bag(None, 2)
        self.labels = linear.slots.labels
        self.adder = Adder(linear, self.ngrams)
        self.ngrams.make_room(MOST_NGRAMS)
        self.width = (self.labels + 3) // 4 * 4
        self.capacity = min(REMEMBERED_BYTES // (self.width * 4) + 1, MOST_REMEMBERED)
        self.places = <uint32_t*>calloc(PLACES, sizeof(uint32_t))
        self.words = <Spelt*>calloc(self.capacity + 1, sizeof(Spelt))
        self.rows = <float*>calloc(self.capacity, self.width * sizeof(float))
        self.sums = <double*>calloc(2 * self.width, sizeof(double))
        if not (self.places and self.words and self.rows and self.sums):
            raise MemoryError
        self.scratch = self.sums + self.width

    def __dealloc__(self):
        free(self.places)
        free(self.words)
        free(self.rows)
        free(self.sums)

    cdef inline const Spelt* spelt(self, Bag bag, int64_t word) except NULL nogil:
        cdef uint64_t hash = (<uint64_t*>bag.token_buffer.data)[bag.first_tokens[word]], slot = hash % PLACES
        while self.places[slot]:
            if self.words[self.places[slot]].hash == hash:
                return self.words + self.places[slot]
            slot = (slot + 1) % PLACES
        if self.size == self.capacity:
            self.add_waiting()
            memset(self.places, 0, PLACES * sizeof(uint32_t))
            self.size = 0
            slot = hash % PLACES
        self.spell(bag, word, hash)
        self.places[slot] = self.size
        return self.words + self.size

    cdef int spell(self, Bag bag, int64_t word, uint64_t hash) except -1 nogil:
        cdef int64_t i, short_ngrams
        cdef Overlap overlap
        cdef int64_t size = spell_word(bag, word, self.ngrams.hashes, &short_ngrams)
        self.ngrams.ends[0], self.ngrams.ends[1], self.ngrams.size = short_ngrams, size, size
        for i in range(size):
            self.ngrams.values[i] = 1
        self.adder.score(self.scratch, &overlap)
        cdef float* row = self.rows + self.size * self.width
        for i in range(self.labels):
            row[i] = self.scratch[i]
        cdef Spelt spelt = Spelt(hash, overlap.length * overlap.length, size - short_ngrams, 0, row)
        for i in range(short_ngrams, size):
            spelt.known_long_ngrams += self.adder.found[i].value.idf != 0
        self.size += 1
        self.words[self.size] = spelt
        return 0

    cdef inline void add_waiting(self) noexcept nogil:
        add_multiples(self.sums, self.waiting, self.waiting_size, self.width)
        self.waiting_size = 0

    cdef int read(self, Bag bag, const Slot* found) except -1 nogil:
        """Adds each word's scores to `sums`."""
        cdef double value, total = 0, squares = 0, ngram_squares = 0, new = 0, familiar = 0
        cdef int64_t word, long_ngrams = 0, known_long_ngrams = 0
        cdef const Spelt* spelt
        cdef bint counts
        for word in range(bag.words_size):
            spelt = self.spelt(bag, word)
            value = bag.values[word]
            long_ngrams += spelt.long_ngrams
            known_long_ngrams += spelt.known_long_ngrams
            counts = spelt.known_long_ngrams > 0
            if found[word].value.idf == 0:
                new += value
                familiar += value * spelt.known_long_ngrams / max(spelt.long_ngrams, 1)
            self.waiting[self.waiting_size] = Multiple(spelt.scores, value)
            self.waiting_size += counts
            if self.waiting_size == WAITING:
                self.add_waiting()
            value *= IS_ONE[counts]
            total += value
            squares += value * value
            ngram_squares += value * value * spelt.squares
        self.add_waiting()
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
        cdef double* sums = self.sums
        cdef double factor = self.factor * is_known
        for label in range(self.labels):
            scores[label] += sums[label] * factor
        memset(sums, 0, self.width * sizeof(double))
        overlap.total = max(overlap.total, self.breadth) * is_known
        overlap.length = is_known
        overlap.familiarity += (1 - overlap.familiarity) * self.familiar_share
