/* What Cython cannot say: vector instructions chosen at run time, wide multiplication, prefetching and huge pages. */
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
#define prefetch_row(first, size) (prefetch(first), prefetch((first) + (size) - 1)) /* both ends */
#define lowest_bit(word) __builtin_ctzll(word)
#define bit_length(word) (64 - __builtin_clzll((word) | 1))
#define add_overflows(a, b, sum) __builtin_add_overflow(a, b, sum)

/* Defines `name`, which runs `body` with AVX2 where the processor has it. No build is tied to a processor. */
#ifdef __x86_64__
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
#define FOR_AVX2 __attribute__((target("avx2,bmi,popcnt"), flatten))
#define WITH_WIDEST_VECTORS(type, name, body, parameters, arguments) \
    FOR_AVX2 static inline type name##_avx2 parameters { return body arguments; } \
    static inline type name parameters { return has_avx2() ? name##_avx2 arguments : body arguments; }
#else
#define WITH_WIDEST_VECTORS(type, name, body, parameters, arguments) \
    static inline type name parameters { return body arguments; }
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

/* Lists where tokens start and end in a text that 64 spaces follow, and returns how many places that is.
   It writes up to 16 spare values: working in whole rounds spares branches that cannot be predicted. */
static inline int64_t list_edges_anywhere(const uint8_t *text, int64_t size, uint32_t *edges) {
    uint32_t *next = edges;
    uint64_t after_space = 1;
    for (int64_t start = 0; start <= size; start += 64) {
        uint64_t spaces = space_bits(text + start), bits = spaces ^ (spaces << 1 | after_space);
        uint32_t *end = next + __builtin_popcountll(bits);
        for (; next < end; next += 16)
            for (int i = 0; i < 16; i++) {
                next[i] = start + (bits ? lowest_bit(bits) : 64);
                __asm__("" : "+r"(bits), "+m"(next[i])); /* gathering these into a vector would be slower */
                bits &= bits - 1;
            }
        next = end;
        after_space = spaces >> 63;
    }
    return next - edges;
}
WITH_WIDEST_VECTORS(int64_t, list_edges, list_edges_anywhere,
                    (const uint8_t *text, int64_t size, uint32_t *edges), (text, size, edges))

static inline void add_multiple_anywhere(double *restrict sums, const float *restrict row, double by, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        sums[i] += by * row[i];
}
WITH_WIDEST_VECTORS(void, add_multiple, add_multiple_anywhere,
                    (double *sums, const float *row, double by, int64_t size), (sums, row, by, size))

/* How much more than it needs a growing buffer takes. AddressSanitizer should see the exact end. */
#ifdef __SANITIZE_ADDRESS__
#define spare_room(size) ((size) == 0)
#else
#define spare_room(size) ((size) / 2 + 64)
#endif

#define BUCKET_SLOTS 16

/* A bit for each slot of a bucket, set where the bits of `mask` equal `wanted`. */
static inline uint32_t matching_slots(const uint32_t *slots, uint32_t mask, uint32_t wanted) {
#ifdef __SSE2__
    __m128i same[4];
    for (int i = 0; i < 4; i++) {
        __m128i masked = _mm_and_si128(_mm_loadu_si128((const __m128i *)slots + i), _mm_set1_epi32(mask));
        same[i] = _mm_cmpeq_epi32(masked, _mm_set1_epi32(wanted));
    }
    return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(same[0], same[1]), _mm_packs_epi32(same[2], same[3])));
#else
    uint32_t bits = 0;
    for (int i = 0; i < BUCKET_SLOTS; i++)
        bits |= (uint32_t)((slots[i] & mask) == wanted) << i;
    return bits;
#endif
}

/* Memory for a large table. It grows without being copied, is taken only as it is touched, goes back to the
   system when freed, and lies on huge pages. Outside Linux, and for AddressSanitizer, it is ordinary memory. */
typedef struct {
    uint8_t *data;
    size_t capacity;
} Pages;

#if defined(MREMAP_MAYMOVE) && defined(MADV_HUGEPAGE) && !defined(__SANITIZE_ADDRESS__)
static inline void free_pages(Pages *pages) {
    if (pages->data)
        munmap(pages->data, pages->capacity);
    *pages = (Pages){NULL, 0};
}

__attribute__((unused)) static int grow_pages(Pages *pages, size_t size) {
    size = (size_t)1 << bit_length((size - 1) | 0xFFFF);
    void *data = pages->data ? mremap(pages->data, pages->capacity, size, MREMAP_MAYMOVE)
                             : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return 0;
    madvise(data, size, MADV_HUGEPAGE);
    *pages = (Pages){data, size};
    return 1;
}
#else
static inline void free_pages(Pages *pages) {
    free(pages->data);
    *pages = (Pages){NULL, 0};
}

__attribute__((unused)) static int grow_pages(Pages *pages, size_t size) {
    Pages larger = {realloc(pages->data, size + spare_room(size)), size + spare_room(size)};
    if (larger.data)
        *pages = larger;
    return larger.data != NULL;
}
#endif

#endif
