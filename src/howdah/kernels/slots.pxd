from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Buffer
from howdah.kernels.tokenize cimport Vocabulary

cdef enum:
    # A slot's kind, in the low bits of its key. Any lower number is the label of the feature's only cell.
    KIND_MASK = 0xFFFF
    UNKNOWN = 0xFFFD
    SPARSE = 0xFFFE  # its row is one or more of `Cells`
    DENSE = 0xFFFF  # its row is a float for each label, and one for all of them
    ROW_UNIT = 16  # bytes
    LAST_CELLS = 0x40000000  # a bit in the fourth label


cdef union Content:
    float term
    uint32_t row  # where it starts, in units


cdef struct Slot:
    uint64_t key  # 47 bits of the feature's hash, a bit that is set in a bucket that has overflowed, and the kind
    float idf  # 0 for an unknown feature
    Content content


cdef struct Cells:
    uint32_t[4] labels  # the number of labels stands for all of them, and the next for none
    float[4] terms


cdef class Slots:
    cdef Vocabulary vocabulary
    cdef const int64_t[::1] row_starts
    cdef const uint32_t[::1] cell_labels
    cdef const float[::1] cell_terms, feature_terms
    cdef int64_t labels, width  # the floats in a dense row
    cdef object index
    cdef const Slot* buckets  # NULL until the index is whole
    cdef const uint8_t* rows
    cdef uint64_t bucket_count

    cdef const uint8_t* look_up(
        self, uint64_t* hashes, int64_t size, Slot* found, int64_t* room, Buffer* rows
    ) except NULL nogil
    cdef int64_t row_units(self, int64_t feature) noexcept nogil
    cdef Slot slot_of(self, int64_t feature, int64_t units, uint8_t* rows, int64_t row) noexcept nogil
