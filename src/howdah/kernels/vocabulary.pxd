from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef class Vocabulary:
    cdef const uint64_t[::1] hashes
    cdef const uint32_t[::1] directory
    cdef const float[::1] weights
    cdef int shift
    cdef uint64_t mask

    cdef void find(self, uint64_t* hashes, int64_t size, int64_t* features) noexcept nogil
