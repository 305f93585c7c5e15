"""What is done with a row of scores, in one pass while it is in cache."""

import numpy as np

from libc.stdint cimport int64_t

cdef extern from "elementary.h" nogil:
    double powers_of(
        const double* values, double* powers, int64_t size, double top, double sharpness, double knee, double tail
    )


def softmax_of(
    const double[:, ::1] scores, const int64_t[::1] best, const double[::1] sharpness, const double[::1] trust,
    const double[::1] ceilings, double knee, double tail, const int64_t[:, ::1] places=None,
):
    """trust * softmax(sharpness * scores), with the rest spread evenly. `best` is each row's highest.

    Where a logit is more than `knee` below the best, its slope is multiplied by `tail`. `knee` is negative.
    The trust is lowered as far as it takes to keep the best under its ceiling, which must be above an even share.
    With `places`, it gives just those of each row.
    """
    cdef int64_t labels = scores.shape[1], columns = labels if places is None else places.shape[1], row, i
    if not scores.shape[0] == best.shape[0] == sharpness.shape[0] == trust.shape[0] == ceilings.shape[0]:
        raise ValueError("The arrays do not fit together.")  # as a damaged model can make them
    result = np.empty((scores.shape[0], columns))
    cdef double[:, ::1] out = result
    cdef double[::1] powers = np.empty(labels)
    cdef double top, trusted, factor, even
    with nogil:
        for row in range(scores.shape[0]):
            top = 1 / powers_of(&scores[row, 0], &powers[0], labels, scores[row, best[row]], sharpness[row], knee, tail)
            trusted = trust[row]
            if trusted * (top * labels - 1) > ceilings[row] * labels - 1:
                trusted = (ceilings[row] * labels - 1) / (top * labels - 1)
            factor = trusted * top
            even = (1 - trusted) / labels
            if places is None:
                for i in range(labels):
                    out[row, i] = powers[i] * factor + even
            else:
                for i in range(columns):
                    out[row, i] = powers[places[row, i]] * factor + even
    return result


def highest(const double[:, ::1] scores, int64_t count):
    """The places of the `count` highest in each row, in order. It is for a small count. Of equals, the first wins."""
    result = np.zeros((scores.shape[0], count), np.int64)
    cdef int64_t[:, ::1] places = result
    cdef int64_t row, i, place
    cdef double least = 0
    with nogil:
        for row in range(scores.shape[0]):
            for i in range(scores.shape[1]):
                if i < count or scores[row, i] > least:
                    place = min(i, count - 1)
                    while place and scores[row, places[row, place - 1]] < scores[row, i]:
                        places[row, place] = places[row, place - 1]
                        place -= 1
                    places[row, place] = i
                    least = scores[row, places[row, count - 1]]
    return result


def best_of_known(const double[:, ::1] scores, const double[:] known):
    """The place of each row's first highest score, or -1 where `known` is not above 0."""
    result = np.empty(known.shape[0], np.int64)
    cdef int64_t[::1] places = result
    cdef int64_t row
    if scores.shape[0] != known.shape[0] or not scores.shape[1]:
        raise ValueError("The arrays do not fit together.")
    with nogil:
        for row in range(known.shape[0]):
            places[row] = place_of_highest(&scores[row, 0], scores.shape[1]) if known[row] > 0 else -1
    return result


cdef inline int64_t place_of_highest(const double* values, int64_t size) noexcept nogil:
    cdef double[4] tops  # side by side, so that no step waits for the one before
    cdef int64_t first, i
    for i in range(4):
        tops[i] = values[max(size - 1 - i, 0)]
    for first in range(0, size - 3, 4):
        for i in range(4):
            tops[i] = max(tops[i], values[first + i])
    cdef double top = max(max(tops[0], tops[1]), max(tops[2], tops[3]))
    i = 0
    while values[i] < top:
        i += 1
    return i
