"""Cuts a document into tokens, and hashes them."""

import numpy as np

from libc.stdint cimport UINT32_MAX, UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from howdah.kernels.fold cimport fold_unicode, fold_whitespace
from howdah.kernels.machine cimport list_edges, load64, mix, reserve
from howdah.kernels.texts cimport Texts, size_before_mark

from howdah.kernels.fold import tables_of

cdef enum:
    PHRASE_TOKENS = 4
    SPARE_EDGES = 16  # that `list_edges` may write past the end

cdef uint8_t[32] KEEP_BYTES = [255] * 16 + [0] * 16


cdef inline uint64_t hash_token(const uint8_t* token, int64_t size) noexcept nogil:
    """Reads up to 15 bytes past the token, and masks them out."""
    cdef uint64_t state = 0
    cdef int64_t left = size
    while left > 16:
        state = mix(state ^ mix(load64(token) ^ SEED_A, load64(token + 8) ^ SEED_B), SEED_C)
        token += 16
        left -= 16
    cdef const uint8_t* keep = &KEEP_BYTES[16 - left]
    state ^= mix(load64(token) & load64(keep) ^ SEED_A, load64(token + 8) & load64(keep + 8) ^ SEED_B)
    return mix(state ^ SEED_C, SEED_D ^ <uint64_t>size << 1)


cdef class Tokenizer:
    """Reads one document at a time into buffers that it reuses. Each thread needs its own."""

    def __init__(self, tables, has_fields=False):
        """`tables` is the version of the Unicode tables, or None to cut at whitespace. Fields give no tokens."""
        self.tables = None if tables is None else tables_of(tables)
        self.has_fields = has_fields

    def __dealloc__(self):
        free(self.folded.data)
        free(self.edge_buffer.data)
        free(self.token_buffer.data)

    cdef uint64_t* cut(self, Texts texts, int64_t document) except NULL nogil:
        """Finds the tokens, and returns their hashes."""
        cdef const uint8_t* source = &texts.data[0] + texts.offsets[document]
        cdef int64_t size = texts.offsets[document + 1] - texts.offsets[document]
        cdef int64_t text_size = size_before_mark(source, size) if self.has_fields else size
        self.fields = source + text_size
        self.fields_size = size - text_size
        return self.cut_bytes(source, text_size, texts.data.shape[0] - texts.offsets[document])

    cdef uint64_t* cut_bytes(self, const uint8_t* source, int64_t size, int64_t readable) except NULL nogil:
        if self.tables is None:
            size = fold_whitespace(source, size, &self.folded)
        else:
            size = fold_unicode(self.tables, source, size, readable, &self.folded)
        cdef uint8_t* text = reserve(&self.folded, size + 64)
        memset(text + size, 32, 64)  # `list_edges` reads 64 bytes at a time

        cdef uint32_t* edges = <uint32_t*>reserve(&self.edge_buffer, (size + 2 + SPARE_EDGES) * sizeof(uint32_t))
        cdef int64_t found = list_edges(text, size, edges), i

        # After the tokens, there is room for twice as many n-grams.
        cdef uint64_t* tokens = <uint64_t*>reserve(&self.token_buffer, (found // 2 * 3 + 1) * sizeof(uint64_t))
        cdef uint8_t first_bytes = 0
        for i in range(found // 2):
            first_bytes |= text[edges[2 * i]]
            tokens[i] = hash_token(text + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
        self.text_size = size
        self.tokens = found // 2
        self.edges = edges
        self.has_unspaced = False
        for i in range(self.tokens if first_bytes >= 0xE0 else 0):
            self.has_unspaced |= self.is_unspaced(i, 1)
        return tokens

    cdef bint is_unspaced(self, int64_t first, int64_t tokens) noexcept nogil:
        """Whether these tokens are all Thai, Lao, Myanmar or Khmer, which their first two bytes tell."""
        cdef const uint8_t* token
        cdef int64_t i
        cdef int lead
        for i in range(first, first + tokens):
            token = self.folded.data + self.edges[2 * i]
            lead = token[0] << 8 | token[1]
            if not (0xE0B8 <= lead <= 0xE0BB or 0xE180 <= lead <= 0xE182 or 0xE19E <= lead <= 0xE19F):
                return False
        return True

    def words(self, Texts texts):
        """The tokens of each document."""
        documents = []
        cdef int64_t document, i
        for document in range(texts.size):
            self.cut(texts, document)
            documents.append([
                self.folded.data[self.edges[2 * i]:self.edges[2 * i + 1]].decode("utf-8", "replace")
                for i in range(self.tokens)
            ])
        return documents

    def identify(self, Texts texts):
        """(3, documents): a hash of each one's tokens, their number, and its min-hash."""
        result = np.empty((3, texts.size), np.uint64)
        cdef uint64_t[:, ::1] found = result
        cdef int64_t document
        with nogil:
            for document in range(texts.size):
                self.cut(texts, document)
                self.write_identity(&found[0, document], texts.size)
        return result

    cdef void write_identity(self, uint64_t* column, int64_t stride) noexcept nogil:
        """The min-hash is 32 bits that look random, and that near-copies mostly share.

        It is the least hash of any four tokens in a row, times the number of those so that length is no advantage.
        """
        cdef const uint64_t* tokens = <uint64_t*>self.token_buffer.data
        cdef uint64_t all_tokens = 0, phrase = 0, least_phrase = UINT64_MAX
        cdef uint64_t phrases = max(self.tokens - PHRASE_TOKENS + 1, 1)
        cdef int64_t i
        for i in range(self.tokens):
            all_tokens = (all_tokens << 23 | all_tokens >> 41) * SEED_D + tokens[i]
            phrase = (phrase << 64 // PHRASE_TOKENS) + tokens[i]  # earlier tokens are shifted out
            least_phrase = min(least_phrase, phrase) if i >= PHRASE_TOKENS else phrase
        for i in range(self.fields_size):  # one text with other fields is another document
            all_tokens = (all_tokens << 23 | all_tokens >> 41) * SEED_C + self.fields[i]
        column[0] = mix(all_tokens ^ SEED_A, SEED_B)
        column[stride] = self.tokens + (self.fields_size + 7) // 8  # about as many as the fields have
        column[2 * stride] = min((least_phrase >> 32) * phrases >> 4, <uint64_t>UINT32_MAX)
        if self.fields_size and self.tokens < 2 * PHRASE_TOKENS:  # or a sample would have only a few of the texts
            column[2 * stride] = column[0] >> 36

    def any_unspaced(self, Texts texts):
        cdef int64_t document
        for document in range(texts.size):
            self.cut(texts, document)
            if self.has_unspaced:
                return True
        return False

    def feature_hashes(self, Texts terms):
        """The hash of each text, taken as one n-gram."""
        result = np.zeros(terms.size, np.uint64)
        cdef uint64_t[::1] hashes = result
        cdef uint64_t* tokens
        cdef int64_t term, i
        for term in range(terms.size):
            tokens = self.cut(terms, term)
            for i in range(self.tokens):
                tokens[0] = extend_hash(tokens[0], tokens[i]) if i else tokens[0]
                hashes[term] = with_length(tokens[0], i & LENGTH_MASK)
        return result
