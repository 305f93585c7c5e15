"""Python's strings, laid end to end as Arrow has them."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy


def end_to_end(list values, type kind):
    """Their offsets, their bytes, and which are None. Or None, unless all others are of the `kind` str or bytes."""
    results = [np.zeros(len(values) + 1, np.int64), np.zeros(len(values), bool)]
    cdef int64_t[::1] offsets = results[0]
    cdef uint8_t[::1] is_none = results[1].view(np.uint8), content
    cdef Py_ssize_t size, i
    for i in range(len(values)):
        size = 0
        if values[i] is None:
            is_none[i] = True
        elif isinstance(values[i], kind):
            bytes_of(values[i], &size)
        else:
            return None
        offsets[i + 1] = offsets[i] + size
    content = np.empty(offsets[len(values)], np.uint8)
    for i in range(len(values)):
        if offsets[i + 1] > offsets[i]:
            memcpy(&content[offsets[i]], bytes_of(values[i], &size), offsets[i + 1] - offsets[i])
    return results[0], content.base, results[1]


cdef const char* bytes_of(value, Py_ssize_t* size) except NULL:
    if isinstance(value, str):
        return PyUnicode_AsUTF8AndSize(value, size)
    size[0] = len(<bytes>value)
    return <bytes>value
