"""The n-grams of two and of four letters in a word, whose start and end each count as a letter."""

import numpy as np

from libc.stdint cimport INT64_MAX, UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, qsort

from howdah.kernels.bag cimport Bag
from howdah.kernels.machine cimport Buffer, mix, reserve
from howdah.kernels.texts cimport Texts
from howdah.kernels.tokenize cimport LENGTH_MASK

# The fractional bits of the square roots of 11 and 13. They are part of the model format.
cdef uint64_t SEED_E = 0x510E527FADE682D1, SEED_F = 0x9B05688C2B3E6C1F

cdef enum:
    EDGE = 32


cdef inline uint64_t hash_ngram(uint64_t first, uint64_t second, uint64_t group) noexcept nogil:
    return mix(mix(first ^ SEED_E, second ^ SEED_F), SEED_E) & ~<uint64_t>LENGTH_MASK | group


cdef int64_t spell_word(Bag bag, int64_t word, uint64_t* ngrams, int64_t* short_ngrams) noexcept nogil:
    """Writes the hashes of the n-grams in one of a bag's words, the short ones first. Returns how many there are in all."""
    cdef const uint32_t* edges = bag.edges + 2 * bag.first_tokens[word]
    cdef const uint8_t* text = bag.folded.data
    cdef uint64_t[MOST_LETTERS + 2] letters  # each is its UTF-8 bytes
    cdef int64_t size = 0, at, i
    letters[0] = EDGE
    for at in range(edges[0], min(edges[1], edges[0] + 4 * MOST_LETTERS)):
        if text[at] >> 6 == 2:
            letters[size] = <uint32_t>(letters[size] << 8 | text[at])
        elif size == MOST_LETTERS:
            break
        else:
            size += 1
            letters[size] = text[at]
    short_ngrams[0] = 0
    if size < 2:  # the word says as much by itself
        return 0
    letters[size + 1], short_ngrams[0] = EDGE, size + 1
    for i in range(size + 1):
        letters[i] = letters[i] << 32 | letters[i + 1]  # now a pair
        ngrams[i] = hash_ngram(letters[i], 0, 0)
    for i in range(size - 1):
        ngrams[size + 1 + i] = hash_ngram(letters[i], letters[i + 2], 1)
    return 2 * size


def spell(Bag bag, Texts texts):
    """The n-grams' hashes in all distinct words of each text; and for each word, where its n-grams end, its text, its
    count, and its place in the bag's vocabulary."""
    cdef Buffer ngram_buffer = Buffer(NULL, 0), word_buffer = Buffer(NULL, 0)
    cdef int64_t text, word, ngrams = 0, words = 0, short_ngrams
    cdef int64_t* row
    try:
        with nogil:
            for text in range(texts.size):
                bag.read(texts, text)
                for word in range(bag.words_size):
                    reserve(&ngram_buffer, (ngrams + MOST_NGRAMS) * 8)
                    ngrams += spell_word(bag, word, <uint64_t*>ngram_buffer.data + ngrams, &short_ngrams)
                    row = <int64_t*>reserve(&word_buffer, (words + 1) * 4 * 8) + words * 4
                    row[0], row[1], row[2] = ngrams, text, bag.counts[word]
                    row[3] = -1 if bag.vocabulary is None else bag.features[word]
                    words += 1
        by_word = np.frombuffer((<char*>word_buffer.data)[:words * 4 * 8] if words else b"", np.int64).reshape(-1, 4)
        return np.frombuffer((<char*>ngram_buffer.data)[:ngrams * 8] if ngrams else b"", np.uint64), *by_word.T.copy()
    finally:
        free(ngram_buffer.data)
        free(word_buffer.data)


def distinct_ngrams(const int64_t[::1] features, const int64_t[::1] ends, const int64_t[::1] texts, int64_t all_features):
    """Takes what `spell` gave, with features or -1 in place of hashes. Makes a *row* of each distinct known n-gram in each text.

    Returns where each word's known n-grams start, and the row of each; and each row's text, and its feature.
    """
    cdef int64_t size = features.shape[0], word, ngram, known = 0, rows = 0, first_row = 0, row, feature
    results = np.zeros(ends.shape[0] + 1, np.int64), *np.empty((3, size + 1), np.int64)
    cdef int64_t[::1] starts = results[0], ngram_rows = results[1], row_texts = results[2], row_features = results[3]
    cdef uint32_t[::1] last_rows = np.zeros(all_features, np.uint32)  # of each feature, plus 1
    with nogil:
        for word in range(ends.shape[0]):
            if word and texts[word] != texts[word - 1]:
                first_row = rows
            for ngram in range(ends[word - 1] if word else 0, ends[word]):
                feature = features[ngram]
                if feature < 0:
                    continue
                row_texts[rows], row_features[rows] = texts[word], feature
                row = <int64_t>last_rows[feature] - 1
                row = rows if row < first_row else row
                rows += row == rows
                last_rows[feature] = row + 1
                ngram_rows[known] = row
                known += 1
            starts[word + 1] = known
    return results[0], results[1][:known], results[2][:rows], results[3][:rows]


def add_words(counts, const int64_t[::1] starts, const int64_t[::1] words):
    """A new row for each group of `words`, with their rows added up: its starts, labels, sums and documents."""
    cdef const int64_t[::1] row_starts = counts.row_starts, cell_sums = counts.cell_sums
    cdef const uint32_t[::1] cell_labels = counts.cell_labels, cell_documents = counts.cell_documents
    cdef int64_t labels = len(counts.labels), rows = starts.shape[0] - 1, row, i, cell, label, size = 0
    sizes = np.add.reduceat(np.diff(row_starts)[words], np.asarray(starts)[:rows])
    most = np.minimum(sizes, labels).sum() + 1
    arrays = np.zeros(rows + 1, np.int64), np.empty(most, np.uint32), np.empty(most, np.int64), np.empty(most, np.uint32)
    cdef int64_t[::1] new_starts = arrays[0], new_sums = arrays[2]
    cdef uint32_t[::1] new_labels = arrays[1], new_documents = arrays[3]
    cdef uint64_t[::1] sums = np.zeros(labels, np.uint64), documents = np.zeros(labels, np.uint64)
    with nogil:
        for row in range(rows):
            for i in range(starts[row], starts[row + 1]):
                for cell in range(row_starts[words[i]], row_starts[words[i] + 1]):
                    label = cell_labels[cell]
                    new_labels[size] = label
                    size += documents[label] == 0
                    sums[label] = min(sums[label] + cell_sums[cell], <uint64_t>INT64_MAX)
                    documents[label] += max(cell_documents[cell], 1)
            qsort(&new_labels[new_starts[row]], size - new_starts[row], sizeof(uint32_t), compare_labels)
            for cell in range(new_starts[row], size):
                label = new_labels[cell]
                new_sums[cell], new_documents[cell] = sums[label], min(documents[label], <uint64_t>UINT32_MAX)
                sums[label] = documents[label] = 0
            new_starts[row + 1] = size
    return arrays[0], arrays[1][:size].copy(), arrays[2][:size].copy(), arrays[3][:size].copy()


cdef int compare_labels(const void* one, const void* other) noexcept nogil:
    return <int>(<const uint32_t*>one)[0] - <int>(<const uint32_t*>other)[0]
