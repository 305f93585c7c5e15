from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from howdah.kernels.machine cimport Buffer


cdef class Tables:
    cdef const uint16_t[::1] blocks
    cdef const uint32_t[::1] entries, details, expansions, composites
    cdef const uint64_t[::1] pairs


cdef int64_t fold_unicode(
    Tables tables, const uint8_t* text, int64_t size, int64_t readable, Buffer* folded
) except -1 nogil
cdef int64_t fold_whitespace(const uint8_t* text, int64_t size, Buffer* folded) except -1 nogil


cdef inline uint32_t decode_three(const uint8_t* at) noexcept nogil:
    return (at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63


cdef inline uint32_t decode(const uint8_t* text, int64_t size, int64_t* position) noexcept nogil:
    """Reads one character. Bytes that are not UTF-8 give some character, and never a read out of bounds."""
    cdef const uint8_t* at = text + position[0]
    cdef int64_t left = size - position[0]
    cdef uint32_t lead = at[0]
    if 0xC0 <= lead < 0xE0 and left >= 2:
        position[0] += 2
        return (lead & 31) << 6 | at[1] & 63
    if 0xE0 <= lead < 0xF0 and left >= 3:
        position[0] += 3
        return decode_three(at)
    if lead >= 0xF0 and left >= 4:
        position[0] += 4
        return min((lead & 7) << 18 | (at[1] & 63) << 12 | (at[2] & 63) << 6 | at[3] & 63, <uint32_t>0x10FFFF)
    position[0] += 1
    return lead if lead < 128 else 32
