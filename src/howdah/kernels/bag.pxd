from libc.stdint cimport int64_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Buffer
from howdah.kernels.texts cimport Texts
from howdah.kernels.tokenize cimport LENGTH_MASK, Tokenizer
from howdah.kernels.vocabulary cimport Vocabulary


cdef class Bag(Tokenizer):
    cdef bint damped
    cdef int ngrams, unspaced_ngrams, length
    cdef Vocabulary vocabulary
    cdef Buffer entry_buffer, slot_buffer

    # The last document's distinct features, in order of appearance. The first `words_size` are single tokens.
    cdef int64_t size, words_size
    cdef int64_t[LENGTH_MASK + 1] ends  # of each length of n-gram. The last of `ngrams` has any longer ones too.
    cdef uint64_t* hashes
    cdef uint32_t* counts
    cdef uint32_t* first_tokens  # where one of its occurrences starts
    cdef int64_t* features  # places in the vocabulary; -1 for unknown
    cdef double* values
    cdef uint32_t* totals
    cdef int64_t places_used

    cdef int read(self, Texts texts, int64_t document) except -1 nogil
    cdef int collect(self, uint64_t* tokens) except -1 nogil
    cdef int keep_distinct(self, uint64_t* features, int64_t count, uint64_t extra) except -1 nogil
    cdef uint32_t* slots_for(self, size_t slots, int64_t count) except NULL nogil
    cdef int make_room(self, int64_t features) except -1 nogil
    cdef void scale(self) noexcept nogil
