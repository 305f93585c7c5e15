"""Turns the shards into the sorted arrays of `Counts`. A shard is a range of hashes, so each is sorted alone."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from howdah.kernels.machine cimport bit_length, prefetch
from howdah.kernels.shard cimport Cell, Shard, free_shard

cdef enum:
    LOOK_AHEAD = 32


cdef struct Key:
    uint64_t hash
    uint32_t label
    uint32_t cell


cdef dict drain_shards(Shard* shards, int shard_bits, new_labels, map_in_threads):
    parts = [Part.of(shards + index, shard_bits) for index in range(1 << shard_bits) if shards[index].size]
    sizes = list(map_in_threads(lambda part: part.sort(new_labels), parts))
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
    features, cells, term_bytes = starts[len(sizes)]
    arrays = {
        "hashes": np.empty(features, np.uint64),
        "row_starts": np.empty(features + 1, np.int64),
        "term_starts": np.empty(features + 1, np.int64),
        "term_bytes": np.empty(term_bytes, np.uint8),
        "cell_labels": np.empty(cells, np.uint32),
        "cell_sums": np.empty(cells, np.int64),
        "cell_documents": np.empty(cells, np.uint32),
        "cell_occurrences": np.empty(cells, np.uint32),
    }
    arrays["row_starts"][features], arrays["term_starts"][features] = cells, term_bytes
    list(map_in_threads(lambda index: parts[index].export(*starts[index], **arrays), range(len(parts))))
    return arrays


@cython.final
@cython.internal
cdef class Part:
    """A shard on its way out. Its index is no longer needed, and holds the order of the cells instead."""

    cdef Shard* shard
    cdef int shard_bits

    @staticmethod
    cdef Part of(Shard* shard, int shard_bits):
        cdef Part part = Part()
        part.shard, part.shard_bits = shard, shard_bits
        return part

    def sort(self, const uint32_t[::1] new_labels):
        """Returns the number of features, of cells, and of bytes in the terms."""
        cdef Cell* cells = <Cell*>self.shard.cells.data
        cdef uint32_t* order = <uint32_t*>self.shard.index.data
        cdef int64_t size = self.shard.size, features = 0, term_bytes = 0, i
        cdef uint8_t[::1] room = np.empty(size * sizeof(Key), np.uint8)
        cdef uint32_t[::1] ends = np.zeros(1LL << bit_length(size), np.uint32)
        cdef Key* keys = <Key*>&room[0]
        cdef bint is_new
        with nogil:
            for i in range(size):
                cells[i].label = new_labels[cells[i].label]
            sort_keys(cells, size, self.shard_bits, keys, &ends[0])
            for i in range(size):
                order[i], is_new = keys[i].cell, i == 0 or keys[i].hash != keys[i - 1].hash
                features += is_new
                term_bytes += term_size(cells + order[i]) * is_new
        return features, size, term_bytes

    def export(
        self, int64_t feature, int64_t place, int64_t term_start,
        uint64_t[::1] hashes, int64_t[::1] row_starts, int64_t[::1] term_starts, uint8_t[::1] term_bytes,
        uint32_t[::1] cell_labels, int64_t[::1] cell_sums, uint32_t[::1] cell_documents,
        uint32_t[::1] cell_occurrences,
    ):
        """Copies the sorted shard to its place in the arrays, and frees it."""
        cdef const Cell* cells = <Cell*>self.shard.cells.data
        cdef const uint32_t* order = <uint32_t*>self.shard.index.data
        cdef const uint8_t* terms = self.shard.terms.data
        cdef const Cell* cell
        cdef int64_t size = self.shard.size, i
        with nogil:
            for i in range(size):
                if i + 2 * LOOK_AHEAD < size:
                    prefetch(cells + order[i + 2 * LOOK_AHEAD])
                    prefetch(cells + order[i + 2 * LOOK_AHEAD] + 1)
                    prefetch(terms + cells[order[i + LOOK_AHEAD]].term)
                cell = cells + order[i]
                if i == 0 or cell.hash != hashes[feature - 1]:
                    hashes[feature], row_starts[feature], term_starts[feature] = cell.hash, place, term_start
                    memcpy(&term_bytes[term_start], terms + cell.term, term_size(cell))
                    term_start += term_size(cell)
                    feature += 1
                cell_labels[place], cell_sums[place] = cell.label, cell.sum
                cell_documents[place], cell_occurrences[place] = cell.documents, cell.occurrences
                place += 1
            free_shard(self.shard)


cdef inline uint32_t term_size(const Cell* cell) noexcept nogil:
    return cell[1].term - cell.term


cdef inline bint precedes(const Key* a, const Key* b) noexcept nogil:
    return (a.hash < b.hash) | (a.hash == b.hash) & (a.label < b.label)


cdef int compare(const void* a, const void* b) noexcept nogil:
    return precedes(<const Key*>b, <const Key*>a) - precedes(<const Key*>a, <const Key*>b)


cdef void sort_keys(const Cell* cells, int64_t size, int shard_bits, Key* keys, uint32_t* ends) noexcept nogil:
    """Deals the keys into one or two piles for each cell, which leaves little for an insertion sort to do."""
    cdef int bits = bit_length(size), shift = 64 - bits
    cdef int64_t i, place
    cdef uint32_t start = 0
    cdef Key key
    for i in range(size):
        ends[cells[i].hash << shard_bits >> shift] += 1
    for i in range(1LL << bits):
        start, ends[i] = start + ends[i], start
    for i in range(size):
        place = cells[i].hash << shard_bits >> shift
        keys[ends[place]] = Key(cells[i].hash, cells[i].label, i)
        ends[place] += 1
    start = 0
    for i in range(1LL << bits):
        if ends[i] - start > 32:  # a word that many labels have
            qsort(keys + start, ends[i] - start, sizeof(Key), compare)
        start = ends[i]
    for i in range(size):
        key = keys[i]
        place = i
        while place and precedes(&key, keys + place - 1):
            keys[place] = keys[place - 1]
            place -= 1
        keys[place] = key
