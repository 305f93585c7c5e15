"""Finds features among a model's sorted hashes."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t

from howdah.kernels.machine cimport bit_length, chosen, prefetch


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
            features[i] = chosen(known[place] == hashes[i], place, -1)
            prefetch(weights + place * has_weights)
