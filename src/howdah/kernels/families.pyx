"""Finds near-copies by the features with the lowest hashes, which texts share about as much as all their features."""

import numpy as np

from libc.stdint cimport UINT32_MAX, UINT64_MAX, int64_t, uint32_t, uint64_t

from howdah.kernels.machine cimport bit_length
from howdah.kernels.tokenize cimport Bag, Texts

cdef enum:
    SKETCH = 24  # hashes kept of each text
    RAREST = 4  # of those, how many lead to other texts that are compared with it
    NEIGHBOURS = 2  # among the texts with one hash, how many on each side

SKETCH_SIZE = SKETCH


def sketches(Bag bag, Texts texts):
    """(texts, SKETCH) the lowest hashes of each text's features, rising. The highest number fills what is left."""
    result = np.full((texts.size, SKETCH), UINT64_MAX, np.uint64)
    cdef uint64_t[:, ::1] rows = result
    cdef uint64_t* lowest
    cdef uint64_t hash
    cdef int64_t text, i, place
    with nogil:
        for text in range(texts.size):
            bag.collect(bag.cut(texts, text))
            lowest = &rows[text, 0]
            for i in range(bag.size):
                hash, place = bag.hashes[i], min(i, SKETCH - 1)
                if hash < lowest[place]:
                    while place and lowest[place - 1] > hash:
                        lowest[place] = lowest[place - 1]
                        place -= 1
                    lowest[place] = hash
    return result


cdef class Matcher:
    """All hashes of all sketches are sorted, so that the texts with one hash make a *run*. A run is named by its start."""

    cdef uint64_t[::1] keys  # a hash in the top bits, and its text in the rest
    cdef uint64_t text_mask
    cdef uint32_t[::1] run_sizes  # by name
    cdef uint32_t[:, ::1] runs, places  # for each hash of each text: its run, and its place in `keys`
    cdef int64_t[::1] sizes, parents, members
    cdef int64_t most
    cdef double least_share, least_of_longer, least_shared, spare

    def __init__(self, uint64_t[:, ::1] sketches, most, least_shared, least_share, spare, least_of_longer):
        """Writes over `sketches`. families.py gives the meaning of the numbers."""
        self.most, self.least_shared, self.least_share = most, least_shared, least_share
        self.spare, self.least_of_longer = spare, least_of_longer
        cdef int64_t texts = sketches.shape[0], text, i, start = 0, end
        self.text_mask = (1ULL << bit_length(texts)) - 1
        for text in range(texts):
            for i in range(SKETCH):
                if sketches[text, i] != UINT64_MAX:
                    sketches[text, i] = sketches[text, i] & ~self.text_mask | text
        keys = np.asarray(sketches).ravel()
        keys.sort()
        self.keys = keys[:keys.searchsorted(np.uint64(UINT64_MAX))]
        self.run_sizes, self.sizes = np.empty(self.keys.shape[0], np.uint32), np.zeros(texts, np.int64)
        self.runs, self.places = np.empty((2, texts, SKETCH), np.uint32)
        self.parents, self.members = np.arange(texts), np.ones(texts, np.int64)
        with nogil:
            while start < self.keys.shape[0]:
                end = start
                while end < self.keys.shape[0] and self.keys[end] ^ self.keys[start] <= self.text_mask:
                    text = self.keys[end] & self.text_mask
                    self.runs[text, self.sizes[text]], self.places[text, self.sizes[text]] = start, end
                    self.sizes[text] += 1
                    end += 1
                self.run_sizes[start], start = end - start, end

    def families(self):
        """For each text, the first text of its family."""
        cdef int64_t text
        with nogil:
            for text in range(self.sizes.shape[0]):
                self.meet_others(text)
            for text in range(self.sizes.shape[0]):
                self.parents[text] = self.root(text)
        return np.asarray(self.parents)

    cdef void meet_others(self, int64_t text) noexcept nogil:
        cdef uint64_t last = 0, rank, best
        cdef int64_t i, run, place
        for _ in range(RAREST):
            best = UINT64_MAX
            for i in range(self.sizes[text]):  # the next by size of run
                rank = <uint64_t>self.run_sizes[self.runs[text, i]] * SKETCH + i
                if last < rank < best and 2 <= rank // SKETCH <= <uint64_t>self.most:
                    best = rank
            if best == UINT64_MAX:
                return
            last, run, place = best, self.runs[text, best % SKETCH], self.places[text, best % SKETCH]
            for i in range(max(place - NEIGHBOURS, run), min(place + NEIGHBOURS + 1, run + self.run_sizes[run])):
                self.join_if_near(text, self.keys[i] & self.text_mask)

    cdef void join_if_near(self, int64_t text, int64_t other) noexcept nogil:
        cdef int64_t first = min(self.root(text), self.root(other)), second = max(self.root(text), self.root(other))
        if first != second and self.members[first] + self.members[second] <= self.most and self.are_near(text, other):
            self.parents[second] = first
            self.members[first] += self.members[second]

    cdef int64_t root(self, int64_t text) noexcept nogil:
        while self.parents[text] != text:
            self.parents[text] = self.parents[self.parents[text]]
            text = self.parents[text]
        return text

    cdef bint are_near(self, int64_t one, int64_t other) noexcept nogil:
        # Past the end of a full sketch, nothing is known of its text.
        cdef uint32_t known = min(self.last_known(one), self.last_known(other)), a, b, run
        cdef int64_t i = 0, j = 0, in_one = 0, in_other = 0, shared = 0, only_one = 0, only_other = 0
        cdef bint is_rare
        while True:
            a = self.runs[one, i] if i < self.sizes[one] else UINT32_MAX
            b = self.runs[other, j] if j < self.sizes[other] else UINT32_MAX
            run = min(a, b)
            if run > known:
                break
            is_rare = self.run_sizes[run] <= self.most
            in_one += is_rare & (a == run)
            in_other += is_rare & (b == run)
            shared += is_rare & (a == b)
            if self.run_sizes[run] == 1:
                only_one, only_other = only_one + (a == run), only_other + (b == run)
            i, j = i + (a == run), j + (b == run)
        return shared >= max(
            self.least_shared,
            self.least_share * min(in_one - min(only_one, self.spare), in_other - min(only_other, self.spare)),
            self.least_of_longer * max(in_one, in_other),
        )

    cdef uint32_t last_known(self, int64_t text) noexcept nogil:
        return self.runs[text, SKETCH - 1] if self.sizes[text] == SKETCH else UINT32_MAX - 1
