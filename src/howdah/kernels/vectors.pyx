"""Vectors of `DIMENSIONS` floats: a text's, from those of its features; and the products that learn those.

Sums are taken in a fixed order, so every processor and any number of threads give the same bits.
"""

import numpy as np

from libc.math cimport log1p, sqrt
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from howdah.kernels.bag cimport Bag
from howdah.kernels.machine cimport Buffer, prefetch, reserve
from howdah.kernels.spell cimport MOST_NGRAMS, spell_word
from howdah.kernels.texts cimport Texts

cdef extern from * nogil:
    "WIDENED(run_rows) WIDENED(run_codes) WIDENED(run_tile)"
    void run_rows(void* job)
    void run_codes(void* job)
    void run_tile(void* job)

cdef enum:
    WIDTH = 128
    LOOK_AHEAD = 4
    TEXTS = 4  # scored at once, against so many columns
    COLUMNS = 8

DIMENSIONS = WIDTH
TILE_COLUMNS = COLUMNS


cdef struct Sum:  # of some rows of a table, each times a factor
    const void* table
    const int32_t* rows
    const float* factors
    int64_t size
    float* result


cdef void run_rows_anywhere "run_rows_anywhere"(void* job) noexcept nogil:
    cdef Sum own = (<Sum*>job)[0]
    cdef float[WIDTH] sums
    cdef const float* row
    cdef int64_t i, place
    for place in range(WIDTH):
        sums[place] = 0
    for i in range(own.size):
        row = <const float*>own.table + <int64_t>own.rows[i] * WIDTH
        for place in range(WIDTH):
            sums[place] += own.factors[i] * row[place]
    memcpy(own.result, sums, sizeof(sums))


cdef void run_codes_anywhere "run_codes_anywhere"(void* job) noexcept nogil:
    cdef Sum own = (<Sum*>job)[0]
    cdef float[WIDTH] sums
    cdef const int8_t* row
    cdef int64_t i, place
    for place in range(WIDTH):
        sums[place] = 0
    for i in range(own.size):
        row = <const int8_t*>own.table + <int64_t>own.rows[min(i + LOOK_AHEAD, own.size - 1)] * WIDTH
        prefetch(row)
        prefetch(row + WIDTH - 1)
        row = <const int8_t*>own.table + <int64_t>own.rows[i] * WIDTH
        for place in range(WIDTH):
            sums[place] += own.factors[i] * row[place]
    memcpy(own.result, sums, sizeof(sums))


def sparse_product(
    const int64_t[::1] starts, const int32_t[::1] columns, const float[::1] values, const float[:, ::1] table,
    float[:, ::1] result,
):
    """Writes a sparse matrix times `table` into `result`. Both of those have `DIMENSIONS` columns."""
    cdef Sum job
    cdef int64_t row, first
    with nogil:
        for row in range(result.shape[0]):
            first = starts[row]
            job = Sum(&table[0, 0], &columns[0] + first, &values[0] + first, starts[row + 1] - first, &result[row, 0])
            run_rows(&job)


cdef struct Tile:  # a few texts against a few columns
    const double* vectors  # (dimensions, TEXTS)
    const double* table  # (dimensions, COLUMNS)
    int64_t dimensions
    double* result  # (TEXTS, COLUMNS)


cdef void run_tile_anywhere "run_tile_anywhere"(void* job) noexcept nogil:
    cdef Tile own = (<Tile*>job)[0]
    cdef double[COLUMNS] first, second, third, fourth
    cdef const double* row
    cdef const double* factors
    cdef int64_t dimension, column
    for column in range(COLUMNS):
        first[column] = second[column] = third[column] = fourth[column] = 0
    for dimension in range(own.dimensions):
        row, factors = own.table + dimension * COLUMNS, own.vectors + dimension * TEXTS
        for column in range(COLUMNS):
            first[column] += factors[0] * row[column]
            second[column] += factors[1] * row[column]
            third[column] += factors[2] * row[column]
            fourth[column] += factors[3] * row[column]
    memcpy(own.result, first, sizeof(first))
    memcpy(own.result + COLUMNS, second, sizeof(first))
    memcpy(own.result + 2 * COLUMNS, third, sizeof(first))
    memcpy(own.result + 3 * COLUMNS, fourth, sizeof(first))


def dense_product(const int16_t[:, ::1] vectors, const double[:, :, ::1] tiles):
    """(texts, columns) vectors times a table, which comes as (columns / TILE_COLUMNS, dimensions, TILE_COLUMNS)."""
    if vectors.shape[1] != tiles.shape[1] or tiles.shape[2] != COLUMNS:
        raise ValueError("its weights do not fit its vectors")
    result = np.empty((vectors.shape[0], tiles.shape[0] * COLUMNS))
    cdef double[:, ::1] products = result
    cdef double[:, ::1] some = np.zeros((vectors.shape[1], TEXTS))
    cdef double[TEXTS * COLUMNS] sums
    cdef Tile job
    cdef int64_t group, first, size, text, dimension, tile
    with nogil:
        for group in range((vectors.shape[0] + TEXTS - 1) // TEXTS):
            first = group * TEXTS
            size = min(vectors.shape[0] - first, TEXTS)
            for text in range(size):
                for dimension in range(vectors.shape[1]):
                    some[dimension, text] = vectors[first + text, dimension]
            for tile in range(tiles.shape[0]):
                job = Tile(&some[0, 0], &tiles[tile, 0, 0], vectors.shape[1], &sums[0])
                run_tile(&job)
                for text in range(size):
                    memcpy(&products[first + text, tile * COLUMNS], &sums[text * COLUMNS], COLUMNS * sizeof(double))
    return result


def text_vectors(Bag bag, Texts texts, const int8_t[:, ::1] codes, double length):
    """(texts, DIMENSIONS) whole numbers at that length, or zeros. `codes` has a row for each feature of the bag's vocabulary.

    A word without a row stands for its n-grams of four letters.
    """
    result = np.zeros((texts.size, WIDTH), np.int16)
    cdef int16_t[:, ::1] vectors = result
    cdef Buffer rows = Buffer(NULL, 0), factors = Buffer(NULL, 0)
    cdef float[WIDTH] sums
    cdef Sum job
    cdef int64_t text, size
    try:
        with nogil:
            for text in range(texts.size):
                bag.read(texts, text)
                size = list_features(bag, &rows, &factors)
                job = Sum(&codes[0, 0], <int32_t*>rows.data, <float*>factors.data, size, &sums[0])
                run_codes(&job)
                write_at_length(sums, length, &vectors[text, 0])
    finally:
        free(rows.data)
        free(factors.data)
    return result


cdef int64_t list_features(Bag bag, Buffer* row_buffer, Buffer* factor_buffer) except -1 nogil:
    cdef int32_t* rows = <int32_t*>reserve(row_buffer, (bag.size + 1) * sizeof(int32_t))
    cdef float* factors = <float*>reserve(factor_buffer, (bag.size + 1) * sizeof(float))
    cdef uint64_t[MOST_NGRAMS] ngrams
    cdef int64_t[MOST_NGRAMS] found
    cdef int64_t size = 0, i, word, all_ngrams, short_ngrams
    cdef double value
    for i in range(bag.size):
        rows[size] = bag.features[i]
        factors[size] = bag.values[i]
        size += bag.features[i] >= 0
    for word in range(bag.words_size):
        if bag.features[word] >= 0:
            continue
        all_ngrams = spell_word(bag, word, ngrams, &short_ngrams)
        bag.vocabulary.find(&ngrams[short_ngrams], all_ngrams - short_ngrams, found)
        rows = <int32_t*>reserve(row_buffer, (size + MOST_NGRAMS) * sizeof(int32_t))
        factors = <float*>reserve(factor_buffer, (size + MOST_NGRAMS) * sizeof(float))
        value = log1p(bag.counts[word])
        for i in range(all_ngrams - short_ngrams):
            if found[i] >= 0:
                rows[size] = found[i]
                factors[size] = value * bag.vocabulary.weights[found[i]]
                size += 1
    return size


cdef void write_at_length(const float* sums, double length, int16_t* vector) noexcept nogil:
    cdef double[8] squares = [0, 0, 0, 0, 0, 0, 0, 0]  # several sums, so that none waits for another
    cdef double total = 0
    cdef float factor
    cdef int64_t place, lane
    for place in range(0, WIDTH, 8):
        for lane in range(8):
            squares[lane] += <double>sums[place + lane] * sums[place + lane]
    for lane in range(8):
        total += squares[lane]
    if not 1e-40 < total < 1e40:  # also where a damaged file has no numbers
        return
    factor = length / sqrt(total)
    for place in range(WIDTH):  # all are made positive, so that the cast rounds to the nearest
        vector[place] = <int32_t>(sums[place] * factor + <float>32768.5) - 32768
