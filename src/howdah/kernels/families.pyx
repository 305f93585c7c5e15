"""Finds near-copies by the features with the lowest hashes, which texts share about as much as all their features."""

import numpy as np

from libc.stdint cimport UINT32_MAX, UINT64_MAX, int64_t, uint32_t, uint64_t

from howdah.kernels.bag cimport Bag
from howdah.kernels.machine cimport bit_length, prefetch
from howdah.kernels.texts cimport Texts

cdef enum:
    SKETCH = 24  # hashes kept of each text
    RAREST = 4  # of those, how many lead to other texts that are compared with it
    NEIGHBOURS = 2  # among the texts with one hash, how many on each side
    MOST_OTHERS = RAREST * (2 * NEIGHBOURS + 1)
    LOOK_AHEAD = 16

SKETCH_SIZE = SKETCH
cdef uint64_t NUMBER = 0x9E3779B97F4A7C15  # any hash will do


def sketches(Bag bag, Texts texts):
    """(texts, SKETCH) the lowest hashes of each text's features, rising. The highest number fills what is left."""
    result = np.full((texts.size, SKETCH), UINT64_MAX, np.uint64)
    cdef uint64_t[:, ::1] rows = result
    cdef uint64_t* lowest
    cdef uint64_t* tokens
    cdef uint64_t hash
    cdef int64_t text, i, place
    with nogil:
        for text in range(texts.size):
            tokens = bag.cut(texts, text)
            make_numbers_alike(bag, tokens)
            bag.collect(tokens)
            lowest = &rows[text, 0]
            for i in range(bag.size):
                hash = bag.hashes[i]
                place = min(i, SKETCH - 1)
                if hash < lowest[place]:
                    while place and lowest[place - 1] > hash:
                        lowest[place] = lowest[place - 1]
                        place -= 1
                    lowest[place] = hash
    return result


cdef void make_numbers_alike(Bag bag, uint64_t* tokens) noexcept nogil:
    """Gives one hash to all tokens that start with a digit, unless the text has no others."""
    cdef const char* text = <const char*>bag.folded.data
    cdef int64_t i, numbers = 0
    for i in range(bag.tokens):
        numbers += c"0" <= text[bag.edges[2 * i]] <= c"9"
    if 0 < numbers < bag.tokens:
        for i in range(bag.tokens):
            if c"0" <= text[bag.edges[2 * i]] <= c"9":
                tokens[i] = NUMBER


cdef struct Held:  # one hash of one text
    uint32_t run, run_size, place  # that place is in `keys`


cdef class Matcher:
    """All hashes of all sketches are sorted, so that the texts with one hash make a *run*. A run is named by its start."""

    cdef uint64_t[::1] keys  # a hash in the top bits, and its text in the rest
    cdef uint64_t text_mask
    cdef object memory
    cdef Held* held  # (texts, SKETCH)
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
        self.sizes = np.zeros(texts, np.int64)
        self.memory = np.empty(texts * SKETCH * sizeof(Held) + 1, np.uint8)
        self.held = <Held*><size_t>self.memory.ctypes.data
        cdef int64_t last = self.keys.shape[0] - 1
        self.parents = np.arange(texts)
        self.members = np.ones(texts, np.int64)
        with nogil:
            while start < self.keys.shape[0]:
                end = start
                while end < self.keys.shape[0] and self.keys[end] ^ self.keys[start] <= self.text_mask:
                    end += 1
                for i in range(start, end):
                    prefetch(&self.sizes[self.keys[min(i + 2 * LOOK_AHEAD, last)] & self.text_mask])
                    text = self.keys[min(i + LOOK_AHEAD, last)] & self.text_mask
                    prefetch(self.held + text * SKETCH + self.sizes[text])
                    text = self.keys[i] & self.text_mask
                    self.held[text * SKETCH + self.sizes[text]] = Held(start, end - start, i)
                    self.sizes[text] += 1
                start = end

    def near_pairs(self, int64_t first, int64_t end):
        """(pairs, 2) these texts with the others that they are near. Threads may ask while earlier pairs are joined.

        A pair that is in one family already may be left out, since to join it would change nothing.
        """
        result = np.empty(((end - first) * MOST_OTHERS, 2), np.int64)
        cdef int64_t[:, ::1] pairs = result
        cdef int64_t[MOST_OTHERS] others
        cdef int64_t text, i, count = 0
        with nogil:
            for text in range(first, end):
                for i in range(self.find_others(text, others)):
                    if self.parents[text] != self.parents[others[i]] and self.are_near(text, others[i]):
                        pairs[count, 0], pairs[count, 1] = text, others[i]
                        count += 1
        return result[:count]

    def join(self, const int64_t[:, ::1] pairs):
        cdef int64_t i, one, other, first, second
        with nogil:
            for i in range(pairs.shape[0]):
                one = self.root(pairs[i, 0])
                other = self.root(pairs[i, 1])
                first = min(one, other)
                second = max(one, other)
                if first != second and self.members[first] + self.members[second] <= self.most:
                    self.parents[second] = first
                    self.members[first] += self.members[second]

    def families(self):
        """For each text, the first text of its family."""
        cdef int64_t text
        with nogil:
            for text in range(self.sizes.shape[0]):
                self.parents[text] = self.root(text)
        return np.asarray(self.parents)

    cdef int64_t find_others(self, int64_t text, int64_t* others) noexcept nogil:
        """Lists the texts to compare this one with, and returns their number."""
        cdef const Held* held = self.held + text * SKETCH
        cdef uint64_t last = 2 * SKETCH - 1, rank, best
        cdef int64_t i, place, count = 0
        cdef Held chosen
        for _ in range(RAREST):
            best = UINT64_MAX
            for i in range(self.sizes[text]):  # the next by size of run
                rank = <uint64_t>held[i].run_size * SKETCH + i
                best = min(best, rank if rank > last else UINT64_MAX)
            if best // SKETCH > <uint64_t>self.most:
                break
            last = best
            chosen = held[best % SKETCH]
            place = chosen.place
            for i in range(max(place - NEIGHBOURS, chosen.run), min(place + NEIGHBOURS + 1, chosen.run + chosen.run_size)):
                others[count] = self.keys[i] & self.text_mask
                count += others[count] != text
        for i in range(count):  # all are fetched at once
            prefetch(&self.parents[others[i]])
            prefetch(&self.sizes[others[i]])
            for place in range(0, SKETCH, 5):
                prefetch(self.held + others[i] * SKETCH + place)
        return count

    cdef int64_t root(self, int64_t text) noexcept nogil:
        while self.parents[text] != text:
            self.parents[text] = self.parents[self.parents[text]]
            text = self.parents[text]
        return text

    cdef bint are_near(self, int64_t one, int64_t other) noexcept nogil:
        # Past the end of a full sketch, nothing is known of its text.
        cdef uint32_t known = min(self.last_known(one), self.last_known(other)), a, b, run, size
        cdef const Held* ones = self.held + one * SKETCH
        cdef const Held* others = self.held + other * SKETCH
        cdef int64_t i = 0, j = 0, in_one = 0, in_other = 0, shared = 0, only_one = 0, only_other = 0
        cdef int64_t spare = <int64_t>self.spare
        cdef int64_t most_unshared = <int64_t>(SKETCH / self.least_share) - SKETCH  # more rule out that share
        cdef bint is_rare
        while True:
            a = ones[i].run if i < self.sizes[one] else UINT32_MAX
            b = others[j].run if j < self.sizes[other] else UINT32_MAX
            run = min(a, b)
            if run > known:
                break
            size = ones[i].run_size if a == run else others[j].run_size
            is_rare = size <= self.most
            in_one += is_rare & (a == run)
            in_other += is_rare & (b == run)
            shared += is_rare & (a == b)
            only_one, only_other = only_one + ((a == run) & (size == 1)), only_other + ((b == run) & (size == 1))
            i, j = i + (a == run), j + (b == run)
            if min(in_one - min(only_one, spare), in_other - min(only_other, spare)) - shared > most_unshared:
                return False
        return shared >= max(
            self.least_shared,
            self.least_share * min(in_one - min(only_one, self.spare), in_other - min(only_other, self.spare)),
            self.least_of_longer * max(in_one, in_other),
        )

    cdef uint32_t last_known(self, int64_t text) noexcept nogil:
        return self.held[text * SKETCH + SKETCH - 1].run if self.sizes[text] == SKETCH else UINT32_MAX - 1
