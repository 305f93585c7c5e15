from libc.stdint cimport int64_t

cdef extern from "multiples.h" nogil:
    void add_multiple(double* totals, const float* row, double factor, int64_t size)
    ctypedef struct Multiple:
        const float* row
        double by
    void add_multiples(double* totals, const Multiple* rows, int64_t count, int64_t width)
    void add_label_terms(
        double* scores, double* sums, int64_t labels, const double* masses, const double* terms,
        int64_t groups, double factor, const double* scales, const double* biases,
    )
