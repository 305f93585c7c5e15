"""Finds where JSON values start and end, so that they can be passed on as they were written. It checks no grammar."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free

from howdah.kernels.machine cimport Buffer, reserve


cdef inline int64_t end_of_value(const uint8_t* text, int64_t at, int64_t size) noexcept nogil:
    """The first comma, colon or closing bracket that is outside all strings and brackets; or else `size`."""
    cdef int64_t depth = 0
    cdef uint8_t byte
    while at < size:
        byte = text[at]
        if byte == b'"':
            at += 1
            while at < size and text[at] != b'"':
                at += 1 + (text[at] == b"\\")
        elif byte == b"{" or byte == b"[":
            depth += 1
        elif byte == b"}" or byte == b"]":
            if depth == 0:
                return at
            depth -= 1
        elif depth == 0 and (byte == b"," or byte == b":"):
            return at
        at += 1
    return size


cdef struct Member:
    int64_t object
    int64_t key  # it ends at the colon before `value`
    int64_t value
    int64_t end


def members(const uint8_t[::1] text):
    """A row for each member of each object in `text`: the fields of `Member`."""
    cdef int64_t size = text.shape[0], at = 0, objects = 0, count = 0
    cdef Buffer found = Buffer(NULL, 0)
    cdef Member member
    try:
        with nogil:
            while at < size:
                at += 1
                if text[at - 1] != b"{":
                    continue
                while at < size:
                    member.object, member.key = objects, at
                    at = end_of_value(&text[0], at, size)
                    if at < size and text[at] == b":":
                        member.value = at + 1
                        at = member.end = end_of_value(&text[0], at + 1, size)
                        (<Member*>reserve(&found, (count + 1) * sizeof(Member)))[count] = member
                        count += 1
                    at += 1
                    if at > size or text[at - 1] != b",":
                        break
                objects += 1
        return np.frombuffer((<char*>found.data)[:count * sizeof(Member)] if count else b"", np.int64).reshape(-1, 4)
    finally:
        free(found.data)


def items_as_lines(const uint8_t[::1] text):
    """Takes the inside of an array, from the start of an item. Gives each whole item a line, in as many bytes.

    Returns those lines. They stop after the first item that is followed by anything but a comma.
    """
    cdef int64_t size = text.shape[0], at = 0, end, i
    lines = np.empty(size, np.uint8)
    cdef uint8_t[::1] out = lines
    with nogil:
        while at < size:
            end = end_of_value(&text[0], at, size)
            if end == size:
                break
            for i in range(at, end):
                out[i] = 32 if (text[i] == 10) | (text[i] == 13) else text[i]
            out[end], at = 10, end + 1
            if text[end] != b",":
                break
    return lines[:at].tobytes()
