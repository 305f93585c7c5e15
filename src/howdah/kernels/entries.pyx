"""Sorts and adds up the entries of a ledger. Hashes are spread evenly, which beats a sort by comparison."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memmove

from howdah.kernels.machine cimport bit_length, prefetch_to_write

cdef enum:
    LOOK_AHEAD = 16

ENTRY = np.dtype([("text", "<u8"), ("labels", "<u4"), ("copies", "<u4")])


cdef struct Entry:
    uint64_t text
    uint32_t labels
    uint32_t copies  # they wrap around, so that adding a negated number takes copies away


def summed(const Entry[::1] entries):
    """In order of text and labels, with equal ones added up, and without those that come to 0."""
    cdef int64_t size = entries.shape[0], i, pile, start = 0, first, end = 0, place
    cdef uint64_t highest = 0
    for i in range(size):
        highest |= entries[i].text
    cdef int bits = bit_length(size >> 3), shift = max(bit_length(highest) - bits, 0)
    result = np.empty(size, ENTRY)
    cdef Entry[::1] out = result
    cdef int64_t[::1] ends = np.zeros(1LL << bits, np.int64)
    cdef Entry entry
    with nogil:
        for i in range(size):
            ends[entries[i].text >> shift] += 1
        for pile in range(ends.shape[0]):
            start, ends[pile] = start + ends[pile], start
        for i in range(size):  # deals them into piles of about eight
            prefetch_to_write(&out[0] + ends[entries[min(i + LOOK_AHEAD, size - 1)].text >> shift])
            pile = entries[i].text >> shift
            out[ends[pile]] = entries[i]
            ends[pile] += 1
        start = 0
        for pile in range(ends.shape[0]):  # sorts each by insertion, to the end of what is done
            first = end
            for i in range(start, ends[pile]):
                entry = out[i]
                place = find(&out[0], first, end, entry)
                if place < end and out[place].text == entry.text and out[place].labels == entry.labels:
                    out[place].copies += entry.copies
                else:
                    memmove(&out[place] + 1, &out[place], (end - place) * sizeof(Entry))
                    out[place] = entry
                    end += 1
            start = ends[pile]
        size, end = end, 0
        for i in range(size):
            out[end] = out[i]
            end += out[i].copies != 0
    return result[:end] if 2 * end > len(result) else result[:end].copy()


cdef inline int64_t find(const Entry* entries, int64_t low, int64_t high, Entry entry) noexcept nogil:
    """The first place whose entry does not come before this one."""
    cdef int64_t middle
    cdef bint is_before
    while low < high:
        middle = (low + high) >> 1
        is_before = (entries[middle].text < entry.text) | (
            (entries[middle].text == entry.text) & (entries[middle].labels < entry.labels)
        )
        low = middle + 1 if is_before else low
        high = high if is_before else middle
    return low
