from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Buffer


cdef class Tables:
    cdef const uint16_t[::1] blocks
    cdef const uint32_t[::1] entries, details, expansions, composites
    cdef const uint64_t[::1] pairs


cdef int64_t fold_unicode(Tables tables, const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil
cdef int64_t fold_whitespace(const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil
