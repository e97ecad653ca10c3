/* Looking at many bytes at once. */
#ifndef PLANLAB_STORAGE_BITS_H
#define PLANLAB_STORAGE_BITS_H

#include "base/cpu.h"
#include "types/value.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

ALWAYS_INLINE uint64_t word_at(const void *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* As `string_view`, but with no branch on the length, which varies too much to predict. It reads 12
 * bytes whatever the length. */
ALWAYS_INLINE String string_at(const void *start, size_t length) {
    static const char ones_then_zeros[2 * STRING_INLINE] =
        "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    const char *bytes = start;
    const char *mask = ones_then_zeros + STRING_INLINE - MIN(length, (size_t)STRING_INLINE);
    uint64_t is_long = 0 - (uint64_t)(length > STRING_INLINE);
    uint64_t in_place = word_at(bytes + 4) & word_at(mask + 4);
    return (String){.head = length | (word_at(bytes) & word_at(mask)) << 32,
                    .tail = ((uintptr_t)bytes & is_long) | (in_place & ~is_long)};
}

/* Bit i says whether `bytes[i]` is `wanted`. */
static inline uint64_t bytes_equal_to(const char *bytes, char wanted) {
    uint64_t bits = 0;
#ifdef __SSE2__
    __m128i pattern = _mm_set1_epi8(wanted);
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
        __m128i some = _mm_loadu_si128((const __m128i *)(bytes + i));
        bits |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, pattern)) << i;
    }
#else
    for (int i = 0; i < 64; i++) {
        bits |= (uint64_t)(bytes[i] == wanted) << i;
    }
#endif
    return bits;
}

typedef uint64_t ByteMatcher(const char *bytes, char wanted);

/* The same with AVX2, which VECTORIZED can't reach for code that names its instructions. Only a
 * WIDE_VECTORS function may use it, and only where `has_wide_vectors`. */
#ifdef __x86_64__
#define WIDE_VECTORS __attribute__((target("avx2,bmi,popcnt")))

static inline bool has_wide_vectors(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

WIDE_VECTORS static inline uint64_t bytes_equal_to_widely(const char *bytes, char wanted) {
    __m256i pattern = _mm256_set1_epi8(wanted);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)bytes), pattern);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(bytes + 32)), pattern);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}
#else
#define WIDE_VECTORS
#define has_wide_vectors() false
#define bytes_equal_to_widely bytes_equal_to
#endif

#endif
