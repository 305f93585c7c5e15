from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from libc.string cimport memchr

from howdah.kernels.fold cimport Tables
from howdah.kernels.machine cimport Buffer

cdef enum:
    # The low bits of a feature's hash hold its number of tokens, less one. Its group in a blend is for `Features` to say.
    LENGTH_BITS = 3
    LENGTH_MASK = 7
    MARK_BYTES = 3  # of the mark before each of a document's fields: see documents/with_fields.py


cdef inline int64_t size_before_mark(const uint8_t* text, int64_t size) noexcept nogil:
    cdef const uint8_t* found = text
    while size - (found - text) >= MARK_BYTES:
        found = <const uint8_t*>memchr(found, 0xEF, size - (found - text) - MARK_BYTES + 1)
        if found == NULL:
            break
        if found[1] == 0xB7 and found[2] == 0x91:
            return found - text
        found += 1
    return size


cdef class Texts:
    cdef const uint8_t[::1] data
    cdef const int64_t[::1] offsets
    cdef readonly int64_t size, nbytes


cdef class Vocabulary:
    cdef const uint64_t[::1] hashes
    cdef const uint32_t[::1] directory
    cdef const float[::1] weights
    cdef int shift
    cdef uint64_t mask

    cdef void find(self, uint64_t* hashes, int64_t size, int64_t* features) noexcept nogil


cdef class Bag:
    cdef Tables tables  # None under the whitespace tokenizer
    cdef bint damped, has_fields
    cdef int ngrams, unspaced_ngrams, length
    cdef Vocabulary vocabulary
    cdef Buffer folded, edge_buffer, token_buffer, entry_buffer, slot_buffer

    # The document that was read last: its folded text, and where each token starts and ends in it.
    cdef int64_t text_size, tokens
    cdef uint32_t* edges
    cdef const uint8_t* fields  # what follows its text, if it may have fields
    cdef int64_t fields_size
    cdef bint has_unspaced  # False if no token is a letter of an alphabet without spaces
    # Its distinct features, in order of appearance. The first `words_size` are single tokens.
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
    cdef uint64_t* cut(self, Texts texts, int64_t document) except NULL nogil
    cdef uint64_t* cut_bytes(self, const uint8_t* source, int64_t size, int64_t readable) except NULL nogil
    cdef void write_identity(self, uint64_t* column, int64_t stride) noexcept nogil
    cdef bint is_unspaced(self, int64_t first, int64_t tokens) noexcept nogil
    cdef int collect(self, uint64_t* tokens) except -1 nogil
    cdef int keep_distinct(self, uint64_t* features, int64_t count, uint64_t extra) except -1 nogil
    cdef uint32_t* slots_for(self, size_t slots, int64_t count) except NULL nogil
    cdef int make_room(self, int64_t features) except -1 nogil
    cdef void scale(self) noexcept nogil
