"""Turns a document into a bag of hashed n-grams with their values. Training and scoring share it."""

import numpy as np

from libc.math cimport log1p, sqrt
from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from howdah.kernels.machine cimport bit_length, chosen, reserve
from howdah.kernels.texts cimport Texts
from howdah.kernels.tokenize cimport LENGTH_BITS, Tokenizer, extend_hash, with_length
from howdah.kernels.vocabulary cimport Vocabulary

from howdah.limits import MAX_NGRAMS

cdef enum:
    NO_LENGTH, VALUE_LENGTH, COUNT_LENGTH, ROOT_MEAN_SQUARE

cdef enum:
    SPARE_ENTRIES = 64  # that loops without branches may write, or read ahead

LENGTHS = {"none": NO_LENGTH, "values": VALUE_LENGTH, "counts": COUNT_LENGTH, "rms": ROOT_MEAN_SQUARE}

cdef double[256] DAMPED = [log1p(count) for count in range(256)]


cdef inline double damped(uint32_t count) noexcept nogil:
    return DAMPED[count] if count < 256 else log1p(count)


cdef class Bag(Tokenizer):
    """A feature's value is its count, or ln(1 + count) if `damped`, times its weight in the vocabulary,
    divided by the document's `length`.
    """

    def __init__(
        self, tables, ngrams, unspaced_ngrams=0, damped=False, length="none", Vocabulary vocabulary=None,
        has_fields=False,
    ):
        if ngrams < 1 or max(ngrams, unspaced_ngrams) > MAX_NGRAMS:
            raise ValueError("The n-gram order does not fit into a hash.")
        Tokenizer.__init__(self, tables, has_fields)
        self.ngrams = ngrams
        self.unspaced_ngrams = max(unspaced_ngrams, ngrams)
        self.damped = damped
        self.length = LENGTHS[length]
        self.vocabulary = vocabulary

    def __dealloc__(self):
        free(self.entry_buffer.data)
        free(self.slot_buffer.data)

    cdef int read(self, Texts texts, int64_t document) except -1 nogil:
        self.collect(self.cut(texts, document))
        if self.vocabulary is not None:
            self.vocabulary.find(self.hashes, self.size, self.features)
        self.scale()
        return 0

    cdef int collect(self, uint64_t* tokens) except -1 nogil:
        """Finds the distinct n-grams and their counts, one length after another."""
        cdef uint64_t longest = self.unspaced_ngrams if self.has_unspaced else self.ngrams, extra
        self.make_room(self.tokens * longest)
        cdef int64_t count, i
        cdef uint64_t* ngrams = tokens + self.tokens  # at i, the hash of the n-gram that starts at token i
        cdef uint64_t* features = ngrams + self.tokens + 1
        self.size = 0
        for extra in range(longest):  # the tokens after the first
            count = max(self.tokens - <int64_t>extra, 0)
            for i in range(count):
                ngrams[i] = extend_hash(ngrams[i], tokens[i + extra]) if extra else tokens[i]
                features[i] = with_length(ngrams[i], extra)
            self.keep_distinct(features, count, extra)
            self.ends[extra] = self.size
            if not extra:
                self.words_size = self.size
        self.ends[self.ngrams - 1] = self.size
        return 0

    cdef int keep_distinct(self, uint64_t* features, int64_t count, uint64_t extra) except -1 nogil:
        """Adds these to the bag, in order of appearance. There is room for one more before them.

        A small hash table, which stays in cache, has where each was first seen. No branch could predict whether a
        feature is new, so place 0 is made to match whatever is looked up: the search then stops at an empty slot just
        as it does at the feature's own.
        """
        # Few collisions make the search predictable, but a large table would leave the cache.
        cdef uint64_t slot_mask = (1ULL << bit_length(max(count * 2, min(count * 12, 4095), 1023))) - 1, slot, feature
        cdef uint32_t* slots = self.slots_for(slot_mask + 1, count)
        cdef uint32_t* totals = self.totals  # of each feature, at the place where it was first seen
        cdef uint64_t* seen = features - 1
        cdef int64_t i, size = self.size
        cdef uint32_t first, earlier = self.places_used
        for i in range(count):
            seen[0] = feature = features[i]
            slot = (feature >> LENGTH_BITS) & slot_mask
            while True:
                first = max(slots[slot], earlier) - earlier
                if seen[first] == feature:
                    break
                slot = (slot + 1) & slot_mask
            first |= <uint32_t>chosen(first == 0, i + 1, 0)
            slots[slot] = earlier + first
            totals[i + 1] = 0
            totals[first] += 1
        self.places_used += count
        if extra >= <uint64_t>self.ngrams:
            for i in range(count):
                totals[i + 1] *= self.is_unspaced(i, extra + 1)
        cdef uint64_t* hashes = self.hashes
        cdef uint32_t* counts = self.counts
        cdef uint32_t* first_tokens = self.first_tokens
        for i in range(count):
            hashes[size], counts[size], first_tokens[size] = features[i], totals[i + 1], i
            size += totals[i + 1] != 0
        self.size = size
        return 0

    cdef uint32_t* slots_for(self, size_t slots, int64_t count) except NULL nogil:
        """Places are counted on from one text to the next, so that a slot with an earlier one is as good as empty."""
        if slots * sizeof(uint32_t) > self.slot_buffer.capacity or self.places_used + count > UINT32_MAX:
            reserve(&self.slot_buffer, slots * sizeof(uint32_t))
            memset(self.slot_buffer.data, 0, self.slot_buffer.capacity)
            self.places_used = 0
        return <uint32_t*>self.slot_buffer.data

    cdef int make_room(self, int64_t features) except -1 nogil:
        """Lays the bag's arrays out in one buffer."""
        cdef int64_t entries = features + SPARE_ENTRIES
        cdef uint64_t* wide = <uint64_t*>reserve(&self.entry_buffer, entries * (3 * 8 + 3 * 4))
        self.hashes = wide
        self.features = <int64_t*>(wide + entries)
        self.values = <double*>(wide + 2 * entries)
        self.first_tokens = <uint32_t*>(wide + 3 * entries)
        self.counts = self.first_tokens + entries
        self.totals = self.counts + entries
        return 0

    cdef void scale(self) noexcept nogil:
        cdef double* values = self.values
        cdef const uint32_t* counts = self.counts
        cdef const int64_t* features = self.features
        cdef const float* weights
        cdef int64_t size = self.size, i, is_known
        cdef double squares = 0, factor
        if self.damped:
            for i in range(size):
                values[i] = damped(counts[i])
        else:
            for i in range(size):
                values[i] = counts[i]
        if self.vocabulary is not None and self.vocabulary.weights.shape[0]:
            weights = &self.vocabulary.weights[0]
            for i in range(size):  # no branch could predict which features are known
                is_known = features[i] >= 0
                values[i] *= <double>weights[chosen(is_known, features[i], 0)] * is_known
        if self.length == VALUE_LENGTH:
            for i in range(size):
                squares += values[i] * values[i]
        elif self.length != NO_LENGTH:
            for i in range(size):
                squares += <double>counts[i] * counts[i]
        if squares > 0:
            factor = 1 / sqrt(squares / size if self.length == ROOT_MEAN_SQUARE else squares)
            for i in range(size):
                values[i] *= factor

    def vectors(self, Texts texts, damp_plain_values=None):
        """The known features of the documents as a sparse matrix: row starts, features and values.

        Unless the option is None, it also gives their *plain* values, without weights or a length; and
        (documents, 3): the plain values of the unknown words, those of the unknown phrases, and the number of both.
        """
        if self.vocabulary is None:
            raise ValueError("Vectors need a vocabulary.")
        row_starts = np.zeros(texts.size + 1, np.int64)
        unknown_array = np.zeros((texts.size, 3))
        cdef int64_t[::1] starts = row_starts, features = np.empty(texts.nbytes // 3, np.int64)
        cdef double[:, ::1] unknown = unknown_array
        cdef double[::1] values = np.empty(features.shape[0]), plain = np.empty(features.shape[0])
        cdef int64_t document, i, size = 0
        cdef bint wants_plain = damp_plain_values is not None, is_damped = bool(damp_plain_values)
        with nogil:
            for document in range(texts.size):
                self.read(texts, document)
                if size + self.size > features.shape[0]:
                    with gil:
                        arrays = features.base, values.base, plain.base
                        features, values, plain = [np.resize(array, 2 * (size + self.size)) for array in arrays]
                for i in range(self.size):
                    features[size], values[size] = self.features[i], self.values[i]
                    if wants_plain:
                        plain[size] = damped(self.counts[i]) if is_damped else self.counts[i]
                        if self.features[i] < 0:
                            unknown[document, <int>(i >= self.words_size)] += plain[size]
                            unknown[document, 2] += 1
                    size += self.features[i] >= 0
                starts[document + 1] = size
        return row_starts, *[x[:size] for x in (features.base, values.base, plain.base)], unknown_array
