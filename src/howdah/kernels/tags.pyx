"""Parts lines in fastText's format into their labels and the rest."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memchr, memcmp, memcpy

cdef const char* PREFIX = "__label__"

cdef enum:
    PREFIX_SIZE = 9


cdef inline bint is_space(const uint8_t* at) noexcept nogil:
    """Whether white space starts here, as Unicode has it. The text is UTF-8."""
    if at[0] < 0xC2:
        return at[0] == 32 or 9 <= at[0] <= 13
    if at[0] == 0xC2:
        return at[1] == 0x85 or at[1] == 0xA0
    if not 0xE1 <= at[0] <= 0xE3:
        return False
    cdef int code = (at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63
    return 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


cdef inline bint starts_word(const uint8_t* line, const uint8_t* at) noexcept nogil:
    if at == line:
        return True
    at -= 1
    while at > line and at[0] >> 6 == 2:
        at -= 1
    return is_space(at)


def split_tags(const uint8_t[::1] data, int64_t lines):
    """`data` is whole lines. Gives the texts' starts and bytes, the labels' too, and where each line's labels start."""
    cdef int64_t size = data.shape[0], line, text_size = 0, label_size = 0, count = 0
    arrays = (
        np.zeros(lines + 1, np.int64), np.empty(size + 1, np.uint8),
        np.zeros(size // PREFIX_SIZE + 1, np.int64), np.empty(size + 1, np.uint8), np.zeros(lines + 1, np.int32),
    )
    cdef int64_t[::1] text_starts = arrays[0], label_starts = arrays[2]
    cdef uint8_t[::1] texts = arrays[1], labels = arrays[3]
    cdef int32_t[::1] list_starts = arrays[4]
    cdef const uint8_t* start = &data[0]
    cdef const uint8_t* end
    cdef const uint8_t* copied
    cdef const uint8_t* at
    with nogil:
        for line in range(lines):
            end = <const uint8_t*>memchr(start, 10, &data[0] + size - start)
            at = copied = start
            while (at := <const uint8_t*>memchr(at, b"_", end - at)) != NULL:
                if end - at < PREFIX_SIZE or memcmp(at, PREFIX, PREFIX_SIZE) or not starts_word(start, at):
                    at += 1
                    continue
                memcpy(&texts[text_size], copied, at - copied)
                text_size += at - copied
                at = at + PREFIX_SIZE
                while not is_space(at):
                    labels[label_size], label_size, at = at[0], label_size + 1, at + 1
                copied = at
                count += 1
                label_starts[count] = label_size
            memcpy(&texts[text_size], copied, end - copied)
            text_size += end - copied
            start = end + 1
            text_starts[line + 1], list_starts[line + 1] = text_size, count
    return arrays[0], arrays[1], arrays[2][:count + 1], arrays[3], arrays[4]
