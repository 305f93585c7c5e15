/* What Cython cannot say: vector instructions, wide multiplication, prefetching and huge pages. */
#ifndef HOWDAH_MACHINE_H
#define HOWDAH_MACHINE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Feature hashes and model files are little-endian."
#endif

#define prefetch(address) __builtin_prefetch(address)
#define prefetch_to_write(address) __builtin_prefetch(address, 1)
#define lowest_bit(word) __builtin_ctzll(word)
#define bit_length(word) (64 - __builtin_clzll((word) | 1))
#define add_overflows(a, b, sum) __builtin_add_overflow(a, b, sum)

/* Compiles a function for AVX2 as well, and picks the version when the library is loaded. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

static inline uint64_t load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    return word;
}

/* Both halves of the 128-bit product, so that every input bit reaches every output bit. */
static inline uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Writes 16 bytes, letters in lower case, digits as they are and the rest as spaces.
   Returns how many of them come before the first byte that is not ASCII. */
static inline int fold_ascii(const uint8_t *text, uint8_t *folded) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)text), space = _mm_set1_epi8(' ');
    __m128i lower = _mm_or_si128(bytes, space);
    __m128i letter = _mm_cmplt_epi8(_mm_add_epi8(lower, _mm_set1_epi8(128 - 'a')), _mm_set1_epi8(-128 + 26));
    __m128i digit = _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(128 - '0')), _mm_set1_epi8(-128 + 10));
    _mm_storeu_si128((__m128i *)folded, _mm_or_si128(_mm_and_si128(_mm_or_si128(letter, digit), bytes), space));
    return __builtin_ctz(_mm_movemask_epi8(bytes) | 1 << 16);
#else
    for (int i = 0; i < 16; i++) {
        uint8_t lower = text[i] | ' ';
        folded[i] = (uint8_t)(lower - 'a') < 26 || (uint8_t)(text[i] - '0') < 10 ? lower : ' ';
    }
    uint64_t first = load64(text) & 0x8080808080808080, second = load64(text + 8) & 0x8080808080808080;
    return first ? lowest_bit(first) / 8 : second ? 8 + lowest_bit(second) / 8 : 16;
#endif
}

/* A bit for each of 64 bytes, set where the byte is a space. */
static inline uint64_t space_bits(const uint8_t *text) {
    uint64_t bits = 0;
#ifdef __SSE2__
    for (int i = 0; i < 64; i += 16) {
        __m128i spaces = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(text + i)), _mm_set1_epi8(' '));
        bits |= (uint64_t)_mm_movemask_epi8(spaces) << i;
    }
#else
    for (int i = 0; i < 64; i += 8) {
        uint64_t other = load64(text + i) ^ 0x2020202020202020, low = 0x7f7f7f7f7f7f7f7f;
        uint64_t spaces = ~(((other & low) + low) | other | low);
        bits |= (spaces >> 7) * 0x0102040810204080 >> 56 << i;
    }
#endif
    return bits;
}

/* Writes `base` plus the position of each set bit, and up to 7 spare values: working in eights
   spares the processor a branch that it cannot predict. Returns the number of set bits. */
WIDEST_VECTORS __attribute__((unused))
static int list_bits(uint64_t bits, uint32_t base, uint32_t *positions) {
    int count = __builtin_popcountll(bits);
    for (int done = 0; done < count; done += 8)
        for (int i = 0; i < 8; i++) {
            positions[done + i] = base + lowest_bit(bits | 1ULL << 63);
            bits &= bits - 1;
        }
    return count;
}

WIDEST_VECTORS __attribute__((unused))
static void add_multiple(double *restrict totals, const float *restrict row, double factor, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        totals[i] += factor * row[i];
}

/* How much more than it needs a growing buffer takes. AddressSanitizer should see the exact end. */
#ifdef __SANITIZE_ADDRESS__
#define spare_room(size) ((size) == 0)
#else
#define spare_room(size) ((size) / 2 + 64)
#endif

#define HUGE_PAGE ((size_t)2 << 20)

/* Zeroed memory that goes back to the system when freed. Huge pages spare random access most TLB misses.
   `size` is a power of two, and at least a page. The pages of `old`, which is half that size or NULL, are moved
   into it where the system can do that, because fresh pages cost far more than clearing used ones. */
static inline void *double_pages(void *old, size_t size) {
    size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *start = mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (slack) {
        size_t before = -(uintptr_t)start & (HUGE_PAGE - 1);
        if (before)
            munmap(start, before);
        start += before;
        munmap(start + size, slack - before);
    }
#ifdef MREMAP_FIXED
    if (old && size != HUGE_PAGE && mremap(old, size / 2, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED)
        old = NULL;
#endif
    if (old)
        munmap(old, size / 2);
#ifdef MADV_HUGEPAGE
    if (slack)
        madvise(start, size, MADV_HUGEPAGE);
#endif
    /* Reading an untouched page first would map it twice, and interrupt the other cores each time. */
    return memset(start, 0, size);
}

#define free_pages(start, size) munmap(start, size)

#endif
