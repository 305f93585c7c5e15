"""Sparse weights in the form that scoring reads: a slot of 16 bytes for each feature, and a row if it needs one.

Slots are made from their arrays as they are asked for, which reads six cache lines for a feature. An *index*
holds them all ready, in buckets of one cache line. Either way gives the same slots, and so the same scores.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memset

from howdah.kernels.machine cimport Buffer, prefetch, prefetch_later, prefetch_row, reserve
from howdah.kernels.vocabulary cimport Vocabulary

cdef enum:
    LINE = 64

cdef Slot NO_SLOT = Slot(UNKNOWN, Value(0, Content(0)))


cdef inline void set_cell(Cells* row, uint64_t place, uint32_t label, float term) noexcept nogil:
    row[place // CELLS].labels[place % CELLS] = label
    row[place // CELLS].terms[place % CELLS] = term


cdef class Slots:
    """The arrays may come from a file, so no index in them is trusted."""

    def __init__(self, weights, Vocabulary vocabulary not None):
        self.vocabulary, self.row_starts, self.cell_labels = vocabulary, weights.row_starts, weights.cell_labels
        self.cell_terms = weights.cell_terms
        self.feature_terms = weights.feature_terms
        self.labels = len(weights.biases)
        self.width = (self.labels + (self.feature_terms.shape[0] > 0) + 3) // 4 * 4
        features = vocabulary.hashes.shape[0]
        if not (
            self.row_starts.shape[0] == features + 1
            and self.cell_labels.shape[0] == self.cell_terms.shape[0]
            and self.feature_terms.shape[0] in (0, features)
        ):
            raise ValueError("The weights do not fit together.")

    cdef int64_t row_units(self, int64_t feature) noexcept nogil:
        """The size of a feature's row: positive if it is dense, negative if sparse, and 0 if it needs none."""
        cdef uint64_t end = min(<uint64_t>self.row_starts[feature + 1], <uint64_t>self.cell_terms.shape[0])
        cdef uint64_t start = min(<uint64_t>self.row_starts[feature], end)
        cdef int64_t cells = min(<int64_t>(end - start), self.labels) + (self.feature_terms.shape[0] > 0)
        if cells == 1 and not self.feature_terms.shape[0] and self.cell_labels[start] < min(self.labels, KIND_MASK - LONE):
            return 0
        return self.width // 4 if 4 * cells >= self.width else -2 * max((cells + 3) // 4, 1)

    cdef Slot slot_of(self, int64_t feature, int64_t units, uint8_t* rows, int64_t row) noexcept nogil:
        """Writes its row, if it has one, at `row`."""
        cdef uint64_t end = min(<uint64_t>self.row_starts[feature + 1], <uint64_t>self.cell_terms.shape[0])
        cdef uint64_t start = min(<uint64_t>self.row_starts[feature], end), labels = self.labels, cell
        cdef int64_t size = min(end - start, labels), i
        cdef Slot slot
        slot.value.idf = self.vocabulary.weights[feature] if self.vocabulary.weights.shape[0] else 1
        if units == 0:
            slot.kind, slot.value.content.term = LONE + min(self.cell_labels[start], labels - 1), self.cell_terms[start]
            return slot
        slot.kind, slot.value.content.row = DENSE if units > 0 else SPARSE, row
        cdef float* terms = <float*>(rows + row * ROW_UNIT)
        cdef Cells* cells = <Cells*>terms
        if units > 0:
            memset(terms, 0, units * ROW_UNIT)
            for cell in range(start, start + size):
                terms[min(self.cell_labels[cell], labels - 1)] = self.cell_terms[cell]
            if self.feature_terms.shape[0]:
                terms[labels] = self.feature_terms[feature]
            return slot
        cdef int64_t room = -units * ROW_UNIT // sizeof(Cells) * CELLS
        size = min(size, room - (self.feature_terms.shape[0] > 0))  # a mapped file can change at any time
        for i in range(size):
            set_cell(cells, i, min(self.cell_labels[start + i], labels - 1), self.cell_terms[start + i])
        for i in range(size, room):
            set_cell(cells, i, labels + 1, 0)
        if self.feature_terms.shape[0]:
            set_cell(cells, size, labels, self.feature_terms[feature])
        cells[room // CELLS - 1].labels[CELLS - 1] |= LAST_CELLS
        return slot

    @property
    def has_index(self):
        return self.buckets != NULL

    def make_index(self, int64_t most_bytes):
        """Does nothing if it would take more than `most_bytes`. Other threads may score meanwhile."""
        cdef int64_t features = self.vocabulary.hashes.shape[0], feature, units = 0, row = 0
        cdef uint64_t count = features * 2 // 3 + 1, bucket, place = 0
        cdef uint64_t all_buckets = count + features // 32 + 256  # with room for those that overflow past the end
        with nogil:
            for feature in range(features):
                units += llabs(self.row_units(feature))
        cdef int64_t size = all_buckets * sizeof(Bucket) + units * ROW_UNIT + LINE
        if size > most_bytes or units >> 32:
            return
        index = np.zeros(size, np.uint8)  # NumPy asks for huge pages
        cdef uint8_t[::1] aligned = index[-index.ctypes.data % LINE:]
        cdef Bucket* buckets = <Bucket*>&aligned[0]
        cdef uint8_t* rows = <uint8_t*>(buckets + all_buckets)
        cdef bint fits = True
        cdef uint64_t tag
        cdef Slot slot
        with nogil:
            for feature in range(features):  # in order of hash, and so of bucket
                bucket = home_of(self.vocabulary.hashes[feature], count)
                place = max(place, BUCKET * bucket)
                if not (fits := place // BUCKET + 1 < all_buckets):
                    break
                units = self.row_units(feature)
                slot = self.slot_of(feature, units, rows, row)
                tag = tag_of(self.vocabulary.hashes[feature])
                buckets[place // BUCKET].low_tags[place % BUCKET] = tag
                buckets[place // BUCKET].high_tags[place % BUCKET] = tag >> 32 | slot.kind
                buckets[place // BUCKET].values[place % BUCKET] = slot.value
                if bucket < place // BUCKET:  # those between were marked by the features before
                    mark_overflowed(buckets + bucket)
                    mark_overflowed(buckets + place // BUCKET - 1)
                place += 1
                row += llabs(units)
        if fits:
            self.index, self.rows, self.bucket_count = index, rows, count
            self.buckets = buckets

    cdef const Bucket** homes_of(self, uint64_t* hashes, int64_t size, int64_t* room) noexcept nogil:
        """The bucket of the index that each hash belongs in, with the first few on their way. It shortens the hashes."""
        cdef const Bucket** homes = <const Bucket**>room
        cdef const Bucket* buckets = self.buckets
        cdef uint64_t mask = self.vocabulary.mask, count = self.bucket_count
        cdef int64_t i
        for i in range(size):
            hashes[i] &= mask
            homes[i] = buckets + home_of(hashes[i], count)
        for i in range(min(size, FAR_AHEAD)):
            prefetch_later(homes[i])
        return homes

    cdef const uint8_t* look_up(
        self, uint64_t* hashes, int64_t size, Slot* found, int64_t* room, Buffer* rows
    ) except NULL nogil:
        """Without the index: writes each hash's slot, and returns where their rows are. `room` is for `size` numbers."""
        cdef int64_t i, row = 0, units
        self.vocabulary.find(hashes, size, room)
        for i in range(size):
            prefetch_row(&self.row_starts[max(room[i], 0)], 2)
        for i in range(size):
            row = self.row_starts[max(room[i], 0)]
            prefetch(&self.cell_labels[0] + row)
            prefetch(&self.cell_terms[0] + row)
        row = 0
        for i in range(size):
            found[i] = NO_SLOT
            if room[i] >= 0:
                units = self.row_units(room[i])
                found[i] = self.slot_of(room[i], units, reserve(rows, (row + llabs(units)) * ROW_UNIT), row)
                row += llabs(units)
        return reserve(rows, 0)
