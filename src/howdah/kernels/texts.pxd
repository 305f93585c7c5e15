from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr

cdef enum:
    MARK_BYTES = 3  # of the mark before each of a document's fields: see documents/with_fields.py


cdef inline int64_t size_before_mark(const uint8_t* text, int64_t size) noexcept nogil:
    cdef const uint8_t* found = text
    while size - (found - text) >= MARK_BYTES:
        found = <const uint8_t*>memchr(found, 0xEF, size - (found - text) - MARK_BYTES + 1)
        if found == NULL:
            break
        if found[1] == 0xB7 and found[2] == 0x91:
            return found - text
        found += 1
    return size


cdef class Texts:
    cdef const uint8_t[::1] data
    cdef const int64_t[::1] offsets
    cdef readonly int64_t size, nbytes
