/* Adds multiples of rows to a sum for each label, which is most of the arithmetic of scoring. */
#include "machine.h"

static inline void add_multiple_anywhere(double *restrict sums, const float *restrict row, double by, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        sums[i] += by * row[i];
}
WITH_WIDEST_VECTORS(void, add_multiple, add_multiple_anywhere,
                    (double *sums, const float *row, double by, int64_t size), (sums, row, by, size))

typedef struct {
    const float *row;
    double by;
} Multiple;

/* With a constant `size`, the sums stay in registers. */
static inline __attribute__((always_inline)) void add_columns(
    double *restrict sums, const Multiple *rows, int64_t count, int64_t first, const int size) {
    Doubles held[40 / DOUBLES];
    memcpy(held, sums + first, size * sizeof(double));
    for (int64_t i = 0; i < count; i++) {
        const float *row = rows[i].row + first;
        _Pragma("GCC unroll 20") for (int j = 0; j < size / DOUBLES; j++)
            held[j] += rows[i].by * doubles_at(row + DOUBLES * j);
    }
    memcpy(sums + first, held, size * sizeof(double));
}

/* `width` is a multiple of 4. */
static inline void add_multiples_anywhere(double *sums, const Multiple *rows, int64_t count, int64_t width) {
    int64_t done = 0;
    for (; done + 40 <= width; done += 40)
        add_columns(sums, rows, count, done, 40);
    for (; done + 20 <= width; done += 20)
        add_columns(sums, rows, count, done, 20);
    for (; done + 8 <= width; done += 8)
        add_columns(sums, rows, count, done, 8);
    if (done < width)
        add_columns(sums, rows, count, done, 4);
}
WITH_WIDEST_VECTORS(void, add_multiples, add_multiples_anywhere,
                    (double *sums, const Multiple *rows, int64_t count, int64_t width), (sums, rows, count, width))

/* The last step of scoring. `sums` has one more for all labels, and is left empty. */
static inline void add_label_terms_anywhere(
    double *restrict scores, double *restrict sums, int64_t labels, const double *masses, const double *terms,
    int64_t groups, double factor, const double *scales, const double *biases) {
    for (int64_t group = 0; group < groups; group++)
        for (int64_t i = 0; i < labels; i++)
            sums[i] += masses[group] * terms[group * labels + i];
    for (int64_t i = 0; i < labels; i++)
        scores[i] = (sums[i] + sums[labels]) * factor * scales[i] + biases[i];
    memset(sums, 0, (labels + 4) * sizeof(double));
}
WITH_WIDEST_VECTORS(void, add_label_terms, add_label_terms_anywhere,
                    (double *scores, double *sums, int64_t labels, const double *masses, const double *terms,
                     int64_t groups, double factor, const double *scales, const double *biases),
                    (scores, sums, labels, masses, terms, groups, factor, scales, biases))
