"""The loss of a softmax or logistic regression, with its gradient and curvature. learning/fit/newton.py minimises it."""

import numpy as np

cimport cython
from libc.math cimport log, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from howdah.kernels.lanes cimport (
    LANES, Lanes, add_lanes, every_lane, exp_lanes, lanes_at, larger_lanes, log1p_ratio, set_lanes, sum_of_lanes,
)

cdef extern from * nogil:
    "WIDENED(run_pass)"
    void run_pass(void* job)

cdef enum:
    WAITING = 64  # texts, or rows of spreads, that are added up in single precision
    SHORT = -10000  # the logit of a lane past the last label

# For the curvature, the many labels that are less probable than this take turns: each time that their probabilities have
# added up to it, one stands for them all.
cdef double STANDS_ALONE = 0.02


def log_loss(terms, used, targets, weights, scales, coefficients, offsets, bint independent):
    """`terms` is (texts, terms, labels), and `used` gives each coefficient's term. The logit of text t and label l is

        scales[t] * (sum over c of coefficients[c] * terms[t, used[c], l] + offsets[l])

    Returns, as weighted sums over the texts: the loss; its gradient by the coefficients, and by the offsets; and its
    second derivatives among the coefficients, by each offset and the coefficients, and by each offset twice.
    """
    texts, all_terms, labels = terms.shape
    count = len(used)
    if not (
        targets.shape == (texts, labels) and len(weights) == len(scales) == texts and len(offsets) == labels
        and len(coefficients) == count > 0 and 0 <= used.min() <= used.max() < all_terms
    ):
        raise ValueError("The arrays do not fit together.")
    cdef Pass job = Pass(terms, used, targets, weights, scales, coefficients, offsets, independent)
    with nogil:
        run_pass(<void*>job)
    return (
        job.loss, np.asarray(job.gradient)[:count], np.asarray(job.offset_gradient)[:labels],
        np.asarray(job.curvature)[:count, :count], np.asarray(job.coupling)[:, :count], np.asarray(job.offset_curvature),
    )


@cython.final
@cython.internal
cdef class Pass:
    """Labels are filled up to whole lanes, `span`, and so are the coefficients, `width`."""

    cdef const float[:, :, ::1] terms
    cdef const float[:, ::1] targets
    cdef const double[::1] weights, scales
    cdef const int64_t[::1] rows  # where each coefficient's term starts among those of a text
    cdef bint independent
    cdef int64_t labels, count, span, width, waiting
    cdef double loss, carried
    cdef double[::1] gradient, offset_gradient, offset_curvature, masses
    cdef double[:, ::1] curvature, coupling
    cdef float[::1] coefficients, offsets, logits, chances, errors, means, last_terms
    cdef float[:, ::1] recent_gradient, spreads
    cdef int64_t[::1] chosen

    def __init__(self, terms, used, targets, weights, scales, coefficients, offsets, independent):
        self.terms, self.targets, self.weights, self.scales = terms, targets, weights, scales
        self.independent = independent
        self.labels = labels = len(offsets)
        self.count = len(used)
        self.rows = used * labels
        self.span = (self.labels + LANES - 1) // LANES * LANES
        self.width = (self.count + LANES - 1) // LANES * LANES
        self.carried = STANDS_ALONE / 2
        self.coefficients = coefficients.astype(np.float32)
        by_label = np.zeros((4, self.span), np.float32)
        by_label[0, :labels] = offsets
        self.offsets, self.logits, self.chances, self.errors = by_label
        self.gradient, self.offset_gradient = np.zeros(self.width), np.zeros(self.span)
        self.offset_curvature, self.masses = np.zeros((2, labels))
        self.curvature, self.coupling = np.zeros((self.width, self.width)), np.zeros((labels, self.width))
        self.recent_gradient = np.zeros((self.count, LANES), np.float32)
        self.spreads = np.zeros((WAITING + labels, self.width), np.float32)
        self.means = np.zeros(self.width, np.float32)
        self.last_terms = np.zeros(terms.shape[1] * labels + LANES, np.float32)
        self.chosen = np.empty(labels, np.int64)

    cdef inline void run(self) noexcept nogil:
        cdef int64_t texts = self.terms.shape[0], size = self.terms.shape[1] * self.labels, text, term, other
        cdef const float* terms
        for text in range(texts):
            terms = &self.terms[text, 0, 0]
            if (texts - text - 1) * size < LANES:  # whole lanes would reach past the array
                terms = <float*>memcpy(&self.last_terms[0], terms, size * sizeof(float))
            if self.weights[text]:
                self.find_logits(terms, self.scales[text])
                self.loss += self.weights[text] * (self.sigmoids() if self.independent else self.softmax())
                self.add_gradient(terms, text)
                self.add_spreads(terms, self.weights[text] * self.scales[text] * self.scales[text])
            if self.waiting >= WAITING or text + 1 == texts:
                self.add_outer_products()
            if (text + 1) % WAITING == 0 or text + 1 == texts:
                for term in range(self.count):
                    self.gradient[term] += sum_of_lanes(lanes_at(&self.recent_gradient[term, 0]))
                    set_lanes(&self.recent_gradient[term, 0], every_lane(0))
        for term in range(self.count):
            for other in range(term):
                self.curvature[other, term] = self.curvature[term, other]

    cdef inline void find_logits(self, const float* terms, double scale) noexcept nogil:
        cdef const float* coefficients = &self.coefficients[0]
        cdef const int64_t* rows = &self.rows[0]
        cdef int64_t count = self.count, first, term
        cdef Lanes even, odd  # two sums, so that neither waits for the other
        for first from 0 <= first < self.span by LANES:
            even = lanes_at(&self.offsets[first])
            odd = every_lane(coefficients[count - 1] * (count % 2)) * lanes_at(terms + rows[count - 1] + first)
            for term in range(0, count - 1, 2):
                even += every_lane(coefficients[term]) * lanes_at(terms + rows[term] + first)
                odd += every_lane(coefficients[term + 1]) * lanes_at(terms + rows[term + 1] + first)
            set_lanes(&self.logits[first], (even + odd) * every_lane(scale))
        for first in range(self.labels, self.span):
            self.logits[first] = SHORT

    cdef inline double softmax(self) noexcept nogil:
        """Writes the probabilities, and returns the logarithm of the sum of the logits' exponentials."""
        cdef Lanes tops = lanes_at(&self.logits[0]), totals = every_lane(0), powers
        cdef int64_t first
        for first from LANES <= first < self.span by LANES:
            tops = larger_lanes(tops, lanes_at(&self.logits[first]))
        set_lanes(&self.chances[0], tops)
        cdef float top = self.chances[0]
        for first in range(1, LANES):
            top = max(top, self.chances[first])
        for first from 0 <= first < self.span by LANES:
            powers = exp_lanes(lanes_at(&self.logits[first]) - every_lane(top))
            set_lanes(&self.chances[first], powers)
            totals += powers
        cdef double total = sum_of_lanes(totals)
        for first from 0 <= first < self.span by LANES:
            set_lanes(&self.chances[first], lanes_at(&self.chances[first]) * every_lane(1 / total))
        return top + log(total)

    cdef inline double sigmoids(self) noexcept nogil:
        """Writes the probabilities, and returns the sum of ln(1 + e^logit). No power is above 1, so none overflows."""
        cdef Lanes zero = every_lane(0), totals = zero, logits, top, for_it, against
        cdef int64_t first
        for first from 0 <= first < self.span by LANES:
            logits = lanes_at(&self.logits[first])
            top = larger_lanes(logits, zero)
            for_it, against = exp_lanes(logits - top), exp_lanes(zero - top)
            set_lanes(&self.chances[first], for_it / (for_it + against))
            totals += top + log1p_ratio(for_it * against, every_lane(1))
        return sum_of_lanes(totals)

    cdef inline void add_gradient(self, const float* terms, int64_t text) noexcept nogil:
        """Also takes the true labels' logits off the loss."""
        cdef const float* targets = &self.targets[text, 0]
        cdef float* errors = &self.errors[0]
        cdef float factor = self.weights[text] * self.scales[text]
        cdef int64_t first, term
        cdef Lanes total = every_lane(0)
        set_lanes(errors + self.span - LANES, total)
        memcpy(errors, targets, self.labels * sizeof(float))
        for first from 0 <= first < self.span by LANES:
            total += lanes_at(errors + first) * lanes_at(&self.logits[first])
        self.loss -= self.weights[text] * sum_of_lanes(total)
        for first from 0 <= first < self.span by LANES:
            set_lanes(errors + first, every_lane(factor) * (lanes_at(&self.chances[first]) - lanes_at(errors + first)))
            add_lanes(&self.offset_gradient[first], lanes_at(errors + first))
        for term in range(self.count):
            total = lanes_at(&self.recent_gradient[term, 0])
            for first from 0 <= first < self.span by LANES:
                total += lanes_at(errors + first) * lanes_at(terms + self.rows[term] + first)
            set_lanes(&self.recent_gradient[term, 0], total)

    cdef inline void add_spreads(self, const float* terms, double weight) noexcept nogil:
        """The curvature is the covariance of the terms under the probabilities. This adds a row for each chosen label."""
        cdef int64_t size = self.choose_labels(), i, label, term, first
        cdef double mass, all_masses = 0
        cdef float* spread
        cdef float* means = &self.means[0]
        cdef Lanes centred
        memset(means, 0, self.width * sizeof(float))
        for i in range(size):
            spread = &self.spreads[self.waiting + i, 0]
            for term in range(self.count):
                spread[term] = terms[self.rows[term] + self.chosen[i]]
            all_masses += self.masses[i]
        for i in range(0 if self.independent else size):
            for first from 0 <= first < self.width by LANES:
                centred = every_lane(self.masses[i] / all_masses) * lanes_at(&self.spreads[self.waiting + i, first])
                set_lanes(means + first, lanes_at(means + first) + centred)
        for i in range(size):
            label, mass, spread = self.chosen[i], weight * self.masses[i], &self.spreads[self.waiting + i, 0]
            self.offset_curvature[label] += mass if self.independent else mass * (1 - self.masses[i] / all_masses)
            for first from 0 <= first < self.width by LANES:
                centred = lanes_at(spread + first) - lanes_at(means + first)
                add_lanes(&self.coupling[label, first], every_lane(mass) * centred)
                set_lanes(spread + first, every_lane(sqrt(mass)) * centred)
        self.waiting += size

    cdef inline int64_t choose_labels(self) noexcept nogil:
        """Lists them with their masses. A softmax with only one has no curvature."""
        cdef double carried = self.carried, mass
        cdef int64_t size = 0, first, label
        for first from 0 <= first < self.span by LANES:
            mass = sum_of_lanes(lanes_at(&self.chances[first]))
            if carried + mass < STANDS_ALONE:  # as for most
                carried += mass
                continue
            for label in range(first, min(first + LANES, self.labels)):
                mass = self.chances[label]
                if self.independent:
                    mass *= 1 - mass
                if mass < STANDS_ALONE:
                    carried += mass
                    if carried < STANDS_ALONE:
                        continue
                    carried -= STANDS_ALONE
                    mass = STANDS_ALONE
                self.chosen[size], self.masses[size] = label, mass
                size += 1
        self.carried = carried
        return size if self.independent or size > 1 else 0

    cdef inline void add_outer_products(self) noexcept nogil:
        """Each waiting row's product with itself goes to the lower half of the curvature, a square at a time."""
        cdef Lanes[LANES] square
        cdef const float* spread
        cdef int64_t top, left, row, i
        for top from 0 <= top < self.width by LANES:
            for left from 0 <= left < top + 1 by LANES:
                for i in range(LANES):
                    square[i] = every_lane(0)
                for row in range(self.waiting):
                    spread = &self.spreads[row, 0]
                    for i in range(LANES):
                        square[i] += every_lane(spread[top + i]) * lanes_at(spread + left)
                for i in range(LANES):
                    add_lanes(&self.curvature[top + i, left], square[i])
        self.waiting = 0


cdef void run_pass_anywhere "run_pass_anywhere"(void* job) noexcept nogil:
    (<Pass>job).run()
