/* All that depends on the processor or the system: vector instructions, wide multiplication, prefetching and huge pages.
   It needs GCC or Clang. Each function has a portable form, and all forms give the same result. */
#ifndef HOWDAH_MACHINE_H
#define HOWDAH_MACHINE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif
/* HOWDAH_PORTABLE builds the forms that other processors get. */
#if defined(__x86_64__) && !defined(HOWDAH_PORTABLE)
#define WITH_SSE2
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(HOWDAH_PORTABLE)
#define WITH_NEON
#include <arm_neon.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Feature hashes and model files are little-endian."
#endif

#define prefetch(address) __builtin_prefetch(address)
#define prefetch_later(address) __builtin_prefetch(address, 0, 2) /* not yet into the nearest cache */
#define prefetch_to_write(address) __builtin_prefetch(address, 1)
#define prefetch_row(first, size) (prefetch(first), prefetch((first) + (size) - 1)) /* both ends */
#define lowest_bit(word) __builtin_ctzll(word)
#define bit_length(word) (64 - __builtin_clzll((word) | 1))

/* Defines `name`, which runs `body` with the widest vectors that the processor has. No build is tied to a processor.
   The first processors with AVX-512 slow down for it, and they lack VBMI2. */
#ifdef WITH_SSE2
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#ifdef HOWDAH_NO_AVX512 /* so that the forms for AVX2 can be tested on any machine */
#define has_avx512() 0
#else
#define has_avx512() __builtin_cpu_supports("avx512vbmi2")
#endif
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt"), flatten))
#define FOR_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,avx512vbmi2,bmi,bmi2,popcnt"), flatten))
#define WITH_WIDEST_VECTORS(type, name, body, parameters, arguments) \
    FOR_AVX2 static inline type name##_avx2 parameters { return body arguments; } \
    FOR_AVX512 static inline type name##_avx512 parameters { return body arguments; } \
    static inline type name parameters { \
        return has_avx512() ? name##_avx512 arguments : has_avx2() ? name##_avx2 arguments : body arguments; \
    }
#else
#define WITH_WIDEST_VECTORS(type, name, body, parameters, arguments) \
    static inline type name parameters { return body arguments; }
#endif

/* The same for a loop in Cython: `name(job)` runs the kernel's own function `name_anywhere`. */
#define WIDENED(name) \
    static void name##_anywhere(void *job); \
    WITH_WIDEST_VECTORS(void, name, name##_anywhere, (void *job), (job))

static inline uint64_t load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    return word;
}

/* A choice that must not become a branch. */
static inline const void *unforeseen(int condition, const void *if_so, const void *if_not) {
    return __builtin_expect_with_probability(condition, 1, 0.5) ? if_so : if_not;
}

/* Both halves of the 128-bit product, so that every input bit reaches every output bit. */
static inline uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The compiler makes this a register of whatever vector instructions there are. */
typedef uint8_t Bytes __attribute__((vector_size(16)));

#define BIT_OF_EACH_BYTE ((Bytes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128})

/* A bit for each of 16 bytes that are 0 or 255. */
static inline uint32_t bits_of(Bytes flags) {
#ifdef WITH_SSE2
    return _mm_movemask_epi8((__m128i)flags);
#elif defined(WITH_NEON)
    uint8x16_t bits = flags & BIT_OF_EACH_BYTE;
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
#else
    uint64_t halves[2];
    flags &= BIT_OF_EACH_BYTE;
    memcpy(halves, &flags, 16);
    return halves[0] * 0x0101010101010101 >> 56 | halves[1] * 0x0101010101010101 >> 56 << 8;
#endif
}

/* Writes 16 bytes, letters in lower case, digits as they are and the rest as spaces.
   Returns how many of them come before the first byte that is not ASCII. */
static inline int fold_ascii(const uint8_t *text, uint8_t *folded) {
#ifdef WITH_SSE2
    __m128i bytes = _mm_loadu_si128((const __m128i *)text), space = _mm_set1_epi8(' ');
    __m128i lower = _mm_or_si128(bytes, space);
    __m128i letter = _mm_cmplt_epi8(_mm_add_epi8(lower, _mm_set1_epi8(128 - 'a')), _mm_set1_epi8(-128 + 26));
    __m128i digit = _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(128 - '0')), _mm_set1_epi8(-128 + 10));
    _mm_storeu_si128((__m128i *)folded, _mm_or_si128(_mm_and_si128(_mm_or_si128(letter, digit), bytes), space));
    return __builtin_ctz(_mm_movemask_epi8(bytes) | 1 << 16);
#else
    Bytes bytes;
    memcpy(&bytes, text, 16);
    bytes = (bytes & (Bytes)(((Bytes)((bytes | ' ') - 'a') < 26) | ((Bytes)(bytes - '0') < 10))) | ' ';
    memcpy(folded, &bytes, 16);
    uint64_t first = load64(text) & 0x8080808080808080, second = load64(text + 8) & 0x8080808080808080;
    return first ? lowest_bit(first) / 8 : second ? 8 + lowest_bit(second) / 8 : 16;
#endif
}

/* Writes 16 bytes, with a space for each that Python takes for whitespace: 9 to 13, and 28 to 32.
   Returns a bit for each of those, and above them a bit for each byte that is not ASCII. */
static inline uint32_t with_plain_spaces(const uint8_t *text, uint8_t *copy) {
    Bytes bytes;
    memcpy(&bytes, text, 16);
    Bytes is_space = (Bytes)(((Bytes)(bytes - 9) < 5) | ((Bytes)(bytes - 28) < 5));
    uint32_t bits = bits_of(is_space) | bits_of((Bytes)(bytes > 127)) << 16;
    bytes = (bytes & ~is_space) | (is_space & ' ');
    memcpy(copy, &bytes, 16);
    return bits;
}

/* Writes 8 of 16 bytes, in the order that the bytes of `places` give. */
static inline void pick_bytes(const uint8_t *from, uint64_t places, uint8_t *to) {
    Bytes bytes;
    memcpy(&bytes, from, 16);
#ifdef WITH_NEON
    vst1_u8(to, vqtbl1_u8(bytes, vcreate_u8(places & 0x0F0F0F0F0F0F0F0F)));
#elif defined(__clang__)
    for (int i = 0; i < 8; i++)
        to[i] = bytes[places >> 8 * i & 15];
#else
    typedef uint64_t Two __attribute__((vector_size(16)));
    bytes = __builtin_shuffle(bytes, (Bytes)(Two){places, 0});
    memcpy(to, &bytes, 8);
#endif
}

/* A bit for each of 64 bytes, set where the byte is a space. */
static inline uint64_t space_bits(const uint8_t *text) {
    uint64_t bits = 0;
#ifdef WITH_SSE2
    for (int i = 0; i < 64; i += 16) {
        __m128i spaces = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(text + i)), _mm_set1_epi8(' '));
        bits |= (uint64_t)_mm_movemask_epi8(spaces) << i;
    }
#elif defined(WITH_NEON)
    /* Each round of adding neighbours halves the bytes, until each has the bits of eight. */
    uint8x16_t flags[4];
    for (int i = 0; i < 4; i++)
        flags[i] = vceqq_u8(vld1q_u8(text + 16 * i), vdupq_n_u8(' ')) & BIT_OF_EACH_BYTE;
    uint8x16_t of_four = vpaddq_u8(vpaddq_u8(flags[0], flags[1]), vpaddq_u8(flags[2], flags[3]));
    bits = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(of_four, of_four)), 0);
#else
    for (int i = 0; i < 64; i += 16) {
        Bytes bytes;
        memcpy(&bytes, text + i, 16);
        bits |= (uint64_t)bits_of((Bytes)(bytes == ' ')) << i;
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
WITH_WIDEST_VECTORS(int64_t, list_edges_by_bits, list_edges_anywhere,
                    (const uint8_t *text, int64_t size, uint32_t *edges), (text, size, edges))

#ifdef WITH_SSE2
/* AVX-512 has an instruction for just this. */
FOR_AVX512 static inline int64_t list_edges_at_once(const uint8_t *text, int64_t size, uint32_t *edges) {
    uint32_t *next = edges;
    uint64_t after_space = 1;
    __m512i places = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    for (int64_t start = 0; start <= size; start += 64) {
        uint64_t spaces = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(text + start), _mm512_set1_epi8(' '));
        uint64_t bits = spaces ^ (spaces << 1 | after_space);
        for (int i = 0; i < 64; i += 16) {
            _mm512_storeu_si512(next, _mm512_maskz_compress_epi32(bits >> i, places));
            next += __builtin_popcount((uint16_t)(bits >> i));
            places = _mm512_add_epi32(places, _mm512_set1_epi32(16));
        }
        after_space = spaces >> 63;
    }
    return next - edges;
}
#define list_edges(...) (has_avx512() ? list_edges_at_once : list_edges_by_bits)(__VA_ARGS__)
#else
#define list_edges list_edges_by_bits
#endif

/* The doubles of one register, and as many floats turned into them. A wider vector would be kept in memory. */
#ifdef WITH_NEON
#define DOUBLES 2
typedef float64x2_t Doubles;
#define doubles_at(floats) vcvt_f64_f32(vld1_f32(floats))
#else
#define DOUBLES 4
typedef double Doubles __attribute__((vector_size(32)));
#define doubles_at(floats) ((Doubles){(floats)[0], (floats)[1], (floats)[2], (floats)[3]})
#endif

typedef float EightFloats __attribute__((vector_size(32)));

/* Lane by lane. For two registers side by side, GCC would compare one float at a time. */
static inline EightFloats larger_floats(EightFloats a, EightFloats b) {
#ifdef WITH_NEON
    union {
        EightFloats whole;
        float32x4_t halves[2];
    } x = {a}, y = {b};
    for (int i = 0; i < 2; i++)
        x.halves[i] = vbslq_f32(vcgtq_f32(x.halves[i], y.halves[i]), x.halves[i], y.halves[i]);
    return x.whole;
#else
    typedef int32_t Bits __attribute__((vector_size(32)));
    Bits is_a = a > b;
    return (EightFloats)(((Bits)a & is_a) | ((Bits)b & ~is_a));
#endif
}

/* How much more than it needs a growing buffer takes. AddressSanitizer should see the exact end. */
#ifdef __SANITIZE_ADDRESS__
#define spare_room(size) ((size) == 0)
#else
#define spare_room(size) ((size) / 2 + 64)
#endif

#define BUCKET_SLOTS 16

/* A bit for each slot of a bucket, set where the bits of `mask` equal `wanted`. */
#ifdef WITH_SSE2
FOR_AVX512 static inline uint32_t matching_slots_at_once(const uint32_t *slots, uint32_t mask, uint32_t wanted) {
    return _mm512_cmpeq_epi32_mask(_mm512_loadu_si512(slots) & _mm512_set1_epi32(mask), _mm512_set1_epi32(wanted));
}
#endif

static inline uint32_t matching_slots(const uint32_t *slots, uint32_t mask, uint32_t wanted) {
#ifdef WITH_SSE2
    if (has_avx512())
        return matching_slots_at_once(slots, mask, wanted);
    __m128i same[4];
    for (int i = 0; i < 4; i++) {
        __m128i masked = _mm_and_si128(_mm_loadu_si128((const __m128i *)slots + i), _mm_set1_epi32(mask));
        same[i] = _mm_cmpeq_epi32(masked, _mm_set1_epi32(wanted));
    }
    return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(same[0], same[1]), _mm_packs_epi32(same[2], same[3])));
#elif defined(WITH_NEON)
    uint16x8_t same[4];
    for (int i = 0; i < 4; i++)
        same[i] = vreinterpretq_u16_u32(vceqq_u32(vld1q_u32(slots + 4 * i) & mask, vdupq_n_u32(wanted)));
    uint16x8_t first = vuzp1q_u16(same[0], same[1]), second = vuzp1q_u16(same[2], same[3]);
    return bits_of(vuzp1q_u8(vreinterpretq_u8_u16(first), vreinterpretq_u8_u16(second)));
#else
    typedef uint32_t Sixteen __attribute__((vector_size(64)));
    Sixteen all;
    memcpy(&all, slots, 64);
    return bits_of(__builtin_convertvector((all & mask) == wanted, Bytes));
#endif
}

/* A bit for each of four keys that is `wanted`. Their low halves come first, and then their high ones, of which only the
   bits of `mask` count. */
static inline uint32_t matching_keys(const uint32_t *halves, uint32_t mask, uint64_t wanted) {
#ifdef WITH_SSE2
    __m128i both = _mm_set_epi64x(0, wanted), highs = _mm_and_si128(((const __m128i *)halves)[1], _mm_set1_epi32(mask));
    __m128i same = _mm_cmpeq_epi32(((const __m128i *)halves)[0], _mm_shuffle_epi32(both, 0));
    return _mm_movemask_ps(_mm_castsi128_ps(_mm_and_si128(same, _mm_cmpeq_epi32(highs, _mm_shuffle_epi32(both, 0x55)))));
#elif defined(WITH_NEON)
    uint32x4_t same_low = vceqq_u32(vld1q_u32(halves), vdupq_n_u32(wanted));
    uint32x4_t same_high = vceqq_u32(vld1q_u32(halves + 4) & mask, vdupq_n_u32(wanted >> 32));
    return vaddvq_u32(same_low & same_high & (uint32x4_t){1, 2, 4, 8});
#else
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits |= (uint32_t)((halves[i] | (uint64_t)(halves[4 + i] & mask) << 32) == wanted) << i;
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
