from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Pages

cdef enum:
    MOST_SHARD_BITS = 8  # of a hash's top bits, which choose its shard


cdef struct Cell:
    uint64_t hash
    int64_t sum  # negative in an addition that is too large
    uint32_t label
    uint32_t documents
    uint32_t occurrences  # stops at its largest value
    uint32_t term  # where the feature starts: in the shard's terms, or for an addition in the text that comes with it


cdef struct Shard:
    PyThread_type_lock lock
    Pages cells  # with one more at the end, whose `term` is where the last term ends
    Pages terms, index
    int64_t size
    size_t terms_size
    int bits  # the index has 2 ** bits slots
    uint8_t[64] padding  # keeps neighbours off one cache line


cdef int add_cells(Shard* shard, const Cell* additions, int64_t size, const uint8_t* text) except -1 nogil
cdef void free_shard(Shard* shard) noexcept nogil
