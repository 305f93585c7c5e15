/* A logarithm and an exponential without branches or tables, which the compiler turns into vector instructions. */
#include "machine.h"

typedef union {
    double value;
    uint64_t bits;
} Double;

/* Writes 1 + x as 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
   Then ln(1 + f) = 2 (s + s^3/3 + s^5/5 + ...), where s = f / (2 + f) is at most 0.172. */
static inline double log1p_one(double x) {
    const Double one = {1}, root_of_half = {0.7071067811865476}, large = {0x1p52};
    Double sum = {1 + x};
    uint64_t exponent = (sum.bits + one.bits - root_of_half.bits) >> 52; /* k + 1023 */
    Double scale = {.bits = (2046 - exponent) << 52}, large_plus_exponent = {.bits = large.bits | exponent};
    double k = large_plus_exponent.value - (large.value + 1023), rounded_off = x - (sum.value - 1);
    double f = (sum.value * scale.value - 1) + rounded_off * scale.value, s = f / (2 + f);
    double s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = (2. / 3 + 2. / 5 * s2) + (2. / 7 + 2. / 9 * s2) * s4;
    double high = (2. / 11 + 2. / 13 * s2) + (2. / 15 + 2. / 17 * s2) * s4 + 2. / 19 * s8;
    return k * 0.6931471805599453 + (f - s * (f - s2 * (low + high * s8))); /* as 2s = f - sf */
}

static inline void log1p_anywhere(const double *restrict values, double *restrict results, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        results[i] = log1p_one(values[i]);
}
WITH_WIDEST_VECTORS(void, log1p_all, log1p_anywhere,
                    (const double *values, double *results, int64_t size), (values, results, size))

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
