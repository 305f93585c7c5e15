from libc.stdint cimport int64_t, uint64_t

from howdah.kernels.bag cimport Bag

cdef enum:
    MOST_LETTERS = 40  # of a word; the rest are not spelt
    MOST_NGRAMS = 2 * MOST_LETTERS


cdef int64_t spell_word(Bag bag, int64_t word, uint64_t* ngrams, int64_t* short_ngrams) noexcept nogil
