from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from howdah.kernels.fold cimport Tables
from howdah.kernels.machine cimport Buffer, mix
from howdah.kernels.texts cimport Texts

cdef enum:
    # The low bits of a feature's hash hold its number of tokens, less one. Its group in a blend is for `Features` to say.
    LENGTH_BITS = 3
    LENGTH_MASK = 7

cdef extern from *:
    """
    /* The fractional bits of the square roots of 2, 3, 5 and 7. They are part of the model format. */
    #define SEED_A 0x6A09E667F3BCC909ULL
    #define SEED_B 0xBB67AE8584CAA73BULL
    #define SEED_C 0x3C6EF372FE94F82BULL
    #define SEED_D 0xA54FF53A5F1D36F1ULL
    """
    const uint64_t SEED_A, SEED_B, SEED_C, SEED_D


cdef inline uint64_t extend_hash(uint64_t ngram, uint64_t token) noexcept nogil:
    return mix(ngram ^ SEED_A, token ^ SEED_B)


cdef inline uint64_t with_length(uint64_t ngram, uint64_t extra_tokens) noexcept nogil:
    return ngram & ~<uint64_t>LENGTH_MASK | extra_tokens


cdef class Tokenizer:
    cdef Tables tables  # None under the whitespace tokenizer
    cdef bint has_fields
    cdef Buffer folded, edge_buffer, token_buffer

    # The document that was read last: its folded text, and where each token starts and ends in it.
    cdef int64_t text_size, tokens
    cdef uint32_t* edges
    cdef const uint8_t* fields  # what follows its text, if it may have fields
    cdef int64_t fields_size
    cdef bint has_unspaced  # False if no token is a letter of an alphabet without spaces

    cdef uint64_t* cut(self, Texts texts, int64_t document) except NULL nogil
    cdef uint64_t* cut_bytes(self, const uint8_t* source, int64_t size, int64_t readable) except NULL nogil
    cdef void write_identity(self, uint64_t* column, int64_t stride) noexcept nogil
    cdef bint is_unspaced(self, int64_t first, int64_t tokens) noexcept nogil
