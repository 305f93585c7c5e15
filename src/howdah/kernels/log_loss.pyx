"""The loss of a softmax or logistic regression, with its gradient and curvature. learning/fit/newton.py minimises it."""

import numpy as np

from libc.math cimport fabs, log
from libc.stdint cimport int64_t

from howdah.kernels.machine cimport add_multiple

cdef extern from "elementary.h" nogil:
    double powers_of(
        const double* values, double* powers, int64_t size, double top, double sharpness, double knee, double tail
    )
    void log1p_all(const double* values, double* results, int64_t size)

cdef double NEGLIGIBLE = 1e-4  # a label less probable than this is left out of the curvature


def log_loss(
    const float[:, :, ::1] terms, const int64_t[::1] used, const float[:, ::1] targets, const double[::1] weights,
    const double[::1] scales, const double[::1] coefficients, const double[::1] offsets, bint independent,
):
    """`terms` is (texts, terms, labels), and `used` gives each coefficient's term. The logit of text t and label l is

        scales[t] * (sum over c of coefficients[c] * terms[t, used[c], l] + offsets[l])

    Returns, as weighted sums over the texts: the loss; its gradient by the coefficients, and by the offsets; and its
    second derivatives among the coefficients, by each offset and the coefficients, and by each offset twice.
    """
    cdef int64_t texts = terms.shape[0], count = used.shape[0], labels = terms.shape[2]
    if not (
        targets.shape[0] == weights.shape[0] == scales.shape[0] == texts
        and targets.shape[1] == offsets.shape[0] == labels
        and coefficients.shape[0] == count > 0
        and 0 <= np.min(used) <= np.max(used) < terms.shape[1]
    ):
        raise ValueError("The arrays do not fit together.")
    results = np.zeros(count), np.zeros(labels), np.zeros((count, count)), np.zeros((labels, count)), np.zeros(labels)
    cdef double[::1] gradient = results[0], offset_gradient = results[1], offset_curvature = results[4]
    cdef double[:, ::1] curvature = results[2], coupling = results[3]
    cdef double[::1] logits = np.empty(labels), chances = np.empty(labels), errors = np.empty(labels)
    cdef double[::1] means = np.zeros(count), spreads = np.empty(count)
    cdef double loss = 0, least = min(NEGLIGIBLE, 0.5 / labels), weight, scale, chance, variance, mass
    cdef int64_t text, label, term, other
    with nogil:
        for text in range(texts):
            weight = weights[text]
            scale = scales[text]
            if weight == 0:
                continue
            for label in range(labels):
                logits[label] = scale * offsets[label]
            for term in range(count):
                add_multiple(&logits[0], &terms[text, used[term], 0], scale * coefficients[term], labels)
            if independent:
                loss += weight * sigmoids(&logits[0], &chances[0], &errors[0], labels)
            else:
                loss += weight * softmax(&logits[0], &chances[0], labels)
            loss -= weight * dot(&targets[text, 0], &logits[0], labels)

            for label in range(labels):
                errors[label] = weight * scale * (chances[label] - targets[text, label])
                offset_gradient[label] += errors[label]
            for term in range(count):
                gradient[term] += dot(&terms[text, used[term], 0], &errors[0], labels)
                if not independent:
                    means[term] = dot(&terms[text, used[term], 0], &chances[0], labels)

            # The curvature is the covariance of the terms under the probabilities.
            for label in range(labels):
                chance = chances[label]
                if chance < least:
                    continue
                variance = weight * scale * scale * chance * (1 - chance)
                offset_curvature[label] += variance
                mass = variance if independent else weight * scale * scale * chance
                for term in range(count):
                    spreads[term] = terms[text, used[term], label] - means[term]
                    coupling[label, term] += mass * spreads[term]
                for term in range(count):
                    add_scaled(&curvature[term, 0], &spreads[0], mass * spreads[term], term + 1)
        for term in range(count):
            for other in range(term):
                curvature[other, term] = curvature[term, other]
    return loss, *results


cdef double softmax(const double* logits, double* chances, int64_t size) noexcept nogil:
    """Writes the probabilities, and returns the logarithm of the sum of the logits' exponentials."""
    cdef double top = logits[0], total, share
    cdef int64_t i
    for i in range(size):
        top = max(top, logits[i])
    total = powers_of(logits, chances, size, top, 1, 0, 1)
    share = 1 / total
    for i in range(size):
        chances[i] *= share
    return top + log(total)


cdef double sigmoids(const double* logits, double* chances, double* scratch, int64_t size) noexcept nogil:
    """Writes the probabilities, and returns the sum of ln(1 + e^logit). It works with e^-|logit|, which cannot overflow."""
    cdef double total = 0
    cdef int64_t i
    for i in range(size):
        scratch[i] = -fabs(logits[i])
    powers_of(scratch, chances, size, 0, 1, 0, 1)
    log1p_all(chances, scratch, size)
    for i in range(size):
        total += max(logits[i], 0.0) + scratch[i]
        chances[i] = (1 if logits[i] > 0 else chances[i]) / (1 + chances[i])
    return total


cdef inline double dot(const float* one, const double* other, int64_t size) noexcept nogil:
    """Four sums side by side, which the compiler can keep in vectors without changing their order."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef int64_t whole = size - size % 4, i, lane
    for i in range(0, whole, 4):
        for lane in range(4):
            sums[lane] += one[i + lane] * other[i + lane]
    for i in range(whole, size):
        sums[0] += one[i] * other[i]
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


cdef inline void add_scaled(double* sums, const double* values, double factor, int64_t size) noexcept nogil:
    cdef int64_t i
    for i in range(size):
        sums[i] += factor * values[i]
