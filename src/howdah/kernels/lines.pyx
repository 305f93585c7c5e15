"""Finds where lines start."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr

from howdah.kernels.machine cimport Buffer, reserve


def line_starts(const uint8_t[::1] text):
    """0, and the place after each line feed."""
    cdef Buffer found = Buffer(NULL, 0)
    cdef const uint8_t* start = &text[0]
    cdef const uint8_t* at = start
    cdef int64_t count = 0
    try:
        with nogil:
            while True:
                (<int64_t*>reserve(&found, (count + 1) * sizeof(int64_t)))[count] = at - start
                count += 1
                at = <const uint8_t*>memchr(at, c"\n", text.shape[0] - (at - start))
                if at == NULL:
                    break
                at += 1
        return np.frombuffer((<char*>found.data)[:count * sizeof(int64_t)], np.int64)
    finally:
        free(found.data)
