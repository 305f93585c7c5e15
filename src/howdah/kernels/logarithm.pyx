"""ln(1 + x), where weighing spends most of its time. NumPy uses vector instructions for it only under AVX-512."""

import numpy as np

from libc.stdint cimport int64_t

cdef extern from "elementary.h" nogil:
    void log1p_all(const double* values, double* results, int64_t size)


def log1p(const double[::1] values):
    """For finite values above -1. Each result is right but for its last two bits."""
    result = np.empty(values.shape[0])
    cdef double[::1] results = result
    with nogil:
        log1p_all(&values[0], &results[0], values.shape[0])
    return result
