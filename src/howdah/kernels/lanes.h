/* Eight floats side by side. All of this works lane by lane, or in a fixed order, so every processor gives the same bits. */
#include "machine.h"

#define LANES 8
typedef float Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t LaneBits __attribute__((vector_size(4 * LANES)));
typedef double HalfOfLanes __attribute__((vector_size(4 * LANES), aligned(8), may_alias));

#define lanes_at(address) (*(const Lanes *)(address))
#define set_lanes(address, lanes) (*(Lanes *)(address) = (lanes))
#define every_lane(value) ((float)(value) - (Lanes){0})
#define larger_lanes(a, b) larger_floats(a, b)

static inline float sum_of_lanes(Lanes x) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

static inline void add_lanes(double *sums, Lanes x) {
    ((HalfOfLanes *)sums)[0] += (HalfOfLanes){x[0], x[1], x[2], x[3]};
    ((HalfOfLanes *)sums)[1] += (HalfOfLanes){x[4], x[5], x[6], x[7]};
}

/* ln(1 + a / b), for a >= 0 and b > 0, right but for its last bits. It has one division, and no branch or table.

   The difference of two floats' bits is close to the base-2 logarithm of their ratio. That gives a k for which
   (a + b) / (2^k b) is near 1. Its logarithm is 2 (s + s^3/3 + s^5/5 + ...), where s is at most 0.21 in size. */
static inline Lanes log1p_ratio(Lanes a, Lanes b) {
    const int mantissa_bits = 23;
    LaneBits k = ((LaneBits)(a + b) - (LaneBits)b + (1 << (mantissa_bits - 1))) >> mantissa_bits;
    Lanes scaled = (Lanes)((LaneBits)b + (k << mantissa_bits));
    Lanes s = (a + (b - scaled)) / (a + (b + scaled)), s2 = s * s;
    Lanes series = (2.f / 3 + 2.f / 5 * s2) + (2.f / 7 + 2.f / 9 * s2) * (s2 * s2);
    return __builtin_convertvector(k, Lanes) * 0.69314718f + (s + s + s * s2 * series);
}

/* For x up to 0. It writes x as k ln 2 + r, where r is at most 0.35 in size, and sums the series of e^r. It goes no lower
   than e^-40, since arithmetic on the very smallest floats is slow. */
static inline Lanes exp_lanes(Lanes x) {
    const float rounder = 0x1.8p23f;
    x = larger_lanes(x, every_lane(-40));
    Lanes k = x * 1.44269504f + rounder, power = (Lanes)(((LaneBits)k + 127) << 23);
    Lanes r = (x - (k - rounder) * 0.693359375f) + (k - rounder) * 2.12194440e-4f, r2 = r * r;
    Lanes high = (1.f / 24 + 1.f / 120 * r) + 1.f / 720 * r2;
    return ((1 + r) + r2 * ((1.f / 2 + 1.f / 6 * r) + r2 * high)) * power;
}
