/* An exponential without branches or tables, which the compiler turns into vector instructions. */
#include "machine.h"

typedef union {
    double value;
    uint64_t bits;
} Double;

/* For x from -700 to 0. It writes x as k ln 2 + r, where r is at most 0.35 in size, and sums the series of e^r. */
static inline double exp_one(double x) {
    const double rounder = 0x1.8p52;
    Double k = {x * 1.4426950408889634 + rounder}, power = {.bits = (k.bits + 1023) << 52};
    double r = (x - (k.value - rounder) * 0x1.62e42feep-1) - (k.value - rounder) * 0x1.a39ef35793c76p-33;
    double r2 = r * r, r4 = r2 * r2;
    double low = (1 + r) + (1. / 2 + 1. / 6 * r) * r2, middle = (1. / 24 + 1. / 120 * r) + (1. / 720 + 1. / 5040 * r) * r2;
    double high = (1. / 40320 + 1. / 362880 * r) + (1. / 3628800 + 1. / 39916800 * r) * r2 + 1. / 479001600 * r4;
    return (low + (middle + high * r4) * r4) * power.value;
}

/* Writes e^(sharpness * (value - top)) for each value, and returns their sum. Below `knee`, the slope is times `tail`.
   Exponents below -FAR are squeezed into the next ten, so that probabilities near 0 and 1 still differ. */
#define FAR 20
static inline double powers_anywhere(
    const double *restrict values, double *restrict powers, int64_t size, double top, double sharpness,
    double knee, double tail) {
    for (int64_t i = 0; i < size; i++) {
        double x = sharpness * (values[i] - top);
        x += (x < knee ? x - knee : 0) * (tail - 1);
        double beyond = x < -FAR ? -FAR - x : 0;
        powers[i] = (x < -FAR ? -FAR : x) - 10 * beyond / (beyond + 100);
    }
    for (int64_t i = 0; i < size; i++)
        powers[i] = exp_one(powers[i]);
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= size; i += 4)
        for (int j = 0; j < 4; j++)
            sums[j] += powers[i + j];
    for (; i < size; i++)
        sums[0] += powers[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}
WITH_WIDEST_VECTORS(double, powers_of, powers_anywhere,
                    (const double *values, double *powers, int64_t size, double top, double sharpness,
                     double knee, double tail),
                    (values, powers, size, top, sharpness, knee, tail))
