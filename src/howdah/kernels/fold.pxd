from libc.stdint cimport int64_t, uint8_t

from howdah.kernels.machine cimport Buffer

cdef int64_t fold_unicode(const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil
cdef int64_t fold_whitespace(const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil
