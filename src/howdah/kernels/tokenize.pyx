"""Turns a document into a bag of hashed n-grams with their values. Training and scoring share it."""

import numpy as np

from libc.math cimport log1p, sqrt
from libc.stdint cimport UINT32_MAX, UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from howdah.kernels.fold cimport fold_unicode, fold_whitespace
from howdah.kernels.machine cimport Buffer, bit_length, list_edges, load64, mix, prefetch, reserve

from howdah.errors import HowdahError
from howdah.kernels.fold import tables_of
from howdah.limits import MAX_DOCUMENT_BYTES, MAX_NGRAMS

# The fractional bits of the square roots of 2, 3, 5 and 7. They are part of the model format.
cdef uint64_t SEED_A = 0x6A09E667F3BCC909, SEED_B = 0xBB67AE8584CAA73B
cdef uint64_t SEED_C = 0x3C6EF372FE94F82B, SEED_D = 0xA54FF53A5F1D36F1

cdef enum:
    NO_LENGTH, VALUE_LENGTH, COUNT_LENGTH, ROOT_MEAN_SQUARE

cdef enum:
    PHRASE_TOKENS = 4
    SPARE_ENTRIES = 64  # that loops without branches may write, or read ahead
    SPARE_EDGES = 16  # that `list_edges` may write past the end

LENGTHS = {"none": NO_LENGTH, "values": VALUE_LENGTH, "counts": COUNT_LENGTH, "rms": ROOT_MEAN_SQUARE}

cdef double[256] DAMPED = [log1p(count) for count in range(256)]
cdef uint8_t[32] KEEP_BYTES = [255] * 16 + [0] * 16


cdef class Texts:
    """UTF-8 documents that lie end to end, as in an Arrow array. The bytes are not copied."""

    def __init__(self, data, offsets):
        self.data = data
        self.offsets = offsets
        self.size = self.offsets.shape[0] - 1
        cdef int64_t i, shortest = 0, longest = 0
        for i in range(self.size):
            shortest = min(shortest, self.offsets[i + 1] - self.offsets[i])
            longest = max(longest, self.offsets[i + 1] - self.offsets[i])
        if self.size < 0 or shortest < 0 or self.offsets[0] < 0 or self.offsets[self.size] > self.data.shape[0]:
            raise ValueError("The offsets do not fit the data.")
        self.nbytes = self.offsets[self.size] - self.offsets[0]
        if longest > MAX_DOCUMENT_BYTES:
            raise HowdahError(
                f"A document has {longest:,} bytes, and the limit is {MAX_DOCUMENT_BYTES:,}. Cut it into parts."
            )

    def string(self, int64_t place):
        if not 0 <= place < self.size:
            raise IndexError(place)
        return (<const char*>&self.data[0])[self.offsets[place]:self.offsets[place + 1]].decode("utf-8", "replace")

    def contents(self):
        """Each one's bytes."""
        return [(<const char*>&self.data[0])[self.offsets[i]:self.offsets[i + 1]] for i in range(self.size)]

    def strings(self):
        return [self.string(place) for place in range(self.size)]

    @staticmethod
    def from_arrow(array):
        """Takes a string or large string array without nulls."""
        if len(array) == 0:
            return Texts.from_strings([])
        _, offsets, data = array.buffers()
        width = np.int64 if str(array.type) == "large_string" else np.int32
        offsets = np.frombuffer(offsets, width, array.offset + len(array) + 1)[array.offset:]
        return Texts(np.frombuffer(data or b"", np.uint8), offsets.astype(np.int64, copy=False))

    @staticmethod
    def from_strings(strings):
        cdef list encoded = [string.encode("utf-8", "replace") for string in strings]
        cdef bytearray starts = bytearray(8 * (len(encoded) + 1))
        cdef int64_t* offsets = <int64_t*><char*>starts
        cdef int64_t i
        for i in range(len(encoded)):
            offsets[i + 1] = offsets[i] + len(<bytes>encoded[i])
        return Texts(b"".join(encoded), memoryview(starts).cast("q"))


def directory_of(const uint64_t[::1] hashes):
    """Where the sorted hashes with each value of their top bits begin, so that a look-up reads one or two."""
    cdef int bits = bit_length(hashes.shape[0])
    directory = np.zeros((1LL << bits) + 1, np.uint32)
    cdef uint32_t[::1] starts = directory
    cdef int64_t i
    with nogil:
        for i in range(hashes.shape[0]):
            starts[(hashes[i] >> 64 - bits) + 1] += 1
        for i in range(1, starts.shape[0]):
            starts[i] += starts[i - 1]
    return directory


cdef class Vocabulary:
    """Finds features by hash. `weights` multiply their values, and may be empty. `mask` shortens hashes.

    The arrays may come from a file, so no index in them is trusted.
    """

    def __init__(self, hashes, directory, weights, mask=2**64 - 1):
        self.hashes, self.directory, self.weights, self.mask = hashes, directory, weights, mask
        cdef int bits = bit_length(len(hashes))
        self.shift = 64 - bits
        if len(hashes) == 0 or len(directory) != (1LL << bits) + 1 or len(weights) not in (0, len(hashes)):
            raise ValueError("The vocabulary's arrays do not fit together.")

    def __reduce__(self):
        return Vocabulary, (np.asarray(self.hashes), np.asarray(self.directory), np.asarray(self.weights), self.mask)

    def places(self, hashes):
        """That of each hash, or -1."""
        result = np.empty(len(hashes), np.int64)
        cdef int64_t[::1] found = result
        cdef uint64_t[::1] wanted = np.array(hashes)
        cdef int64_t first
        with nogil:
            for first in range(0, found.shape[0], 256):  # few enough that what is fetched stays in cache
                self.find(&wanted[first], min(256, found.shape[0] - first), &found[first])
        return result

    cdef void find(self, uint64_t* hashes, int64_t size, int64_t* features) noexcept nogil:
        # Each loop fetches what the next will read, so that the cache misses overlap.
        cdef const uint64_t* known = &self.hashes[0]
        cdef const uint32_t* directory = &self.directory[0]
        cdef int64_t i, place, last = self.hashes.shape[0] - 1
        cdef const float* weights = &self.weights[0]
        cdef uint64_t mask = self.mask
        cdef int shift = self.shift, has_weights = self.weights.shape[0] > 0
        for i in range(size):
            hashes[i] &= mask
            prefetch(directory + (hashes[i] >> shift))
        for i in range(size):
            features[i] = min(<int64_t>directory[hashes[i] >> shift], last)
            prefetch(known + features[i])
            prefetch(known + features[i] + 2)
        for i in range(size):
            place = features[i]
            place += (known[place] < hashes[i]) & (place < last)
            place += (known[place] < hashes[i]) & (place < last)
            while (known[place] < hashes[i]) & (place < last):
                place += 1
            features[i] = place | -<int64_t>(known[place] != hashes[i])
            prefetch(weights + place * has_weights)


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


cdef inline double damped(uint32_t count) noexcept nogil:
    return DAMPED[count] if count < 256 else log1p(count)


cdef inline uint64_t extend_hash(uint64_t ngram, uint64_t token) noexcept nogil:
    return mix(ngram ^ SEED_A, token ^ SEED_B)


cdef inline uint64_t with_length(uint64_t ngram, uint64_t extra_tokens) noexcept nogil:
    return ngram & ~<uint64_t>LENGTH_MASK | extra_tokens


cdef class Bag:
    """Reads one document at a time into buffers that it reuses. Each thread needs its own.

    A feature's value is its count, or ln(1 + count) if `damped`, times its weight in the vocabulary,
    divided by the document's `length`.
    """

    def __init__(
        self, tables, ngrams, unspaced_ngrams=0, damped=False, length="none", Vocabulary vocabulary=None,
        has_fields=False,
    ):
        """`tables` is the version of the Unicode tables, or None to cut at whitespace. No field is a part of the bag."""
        if ngrams < 1 or max(ngrams, unspaced_ngrams) > MAX_NGRAMS:
            raise ValueError("The n-gram order does not fit into a hash.")
        self.tables = None if tables is None else tables_of(tables)
        self.ngrams, self.unspaced_ngrams = ngrams, max(unspaced_ngrams, ngrams)
        self.damped, self.has_fields = damped, has_fields
        self.length = LENGTHS[length]
        self.vocabulary = vocabulary

    def __dealloc__(self):
        free(self.folded.data)
        free(self.edge_buffer.data)
        free(self.token_buffer.data)
        free(self.entry_buffer.data)
        free(self.slot_buffer.data)

    cdef int read(self, Texts texts, int64_t document) except -1 nogil:
        self.collect(self.cut(texts, document))
        if self.vocabulary is not None:
            self.vocabulary.find(self.hashes, self.size, self.features)
        self.scale()
        return 0

    cdef uint64_t* cut(self, Texts texts, int64_t document) except NULL nogil:
        """Finds the tokens, and returns their hashes."""
        cdef const uint8_t* source = &texts.data[0] + texts.offsets[document]
        cdef int64_t size = texts.offsets[document + 1] - texts.offsets[document]
        cdef int64_t text_size = size_before_mark(source, size) if self.has_fields else size
        self.fields, self.fields_size = source + text_size, size - text_size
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
            first |= (i + 1) & -<uint32_t>(first == 0)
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
                values[i] *= <double>weights[features[i] & -is_known] * is_known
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

    def vectors(self, Texts texts, damp_plain_values=None):
        """The known features of the documents as a sparse matrix: row starts, features and values.

        Unless the option is None, it also gives their *plain* values, without weights or a length; and
        (documents, 3): the plain values of the unknown
        words, those of the unknown phrases, and the number of both.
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
