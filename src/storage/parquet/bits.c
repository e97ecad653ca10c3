/* Loops over packed bits: a portable form of each, and one in AVX2 where that pays. */
#include "storage/parquet/bits.h"

/* Byte k of the result is bit k of `eight`: a copy keeps that bit alone, and the sum carries it to
 * the top of the byte. */
#define AS_BYTES(eight)                                                                            \
    ((((eight) * EACH_BYTE(1) & 0x8040201008040201) + EACH_BYTE(0x7F)) >> 7 & EACH_BYTE(1))

#if defined(__x86_64__)
enum { WIDEST_IN_A_LANE = 25 }; /* a number starts up to 7 bits into a lane of 32 */

/* Eight numbers fill `width` bytes, so the same shuffle and shifts fit each group of eight. A
 * shuffle stays within its half of the register, so each half is loaded on its own. */
WIDE_VECTORS static void unpack_avx2(const uint8_t *bits, size_t at, unsigned width, size_t count,
                                     uint32_t *into) {
    __m256i starts = _mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                        _mm256_set1_epi32((int)width));
    __m256i phases = _mm256_setr_m128i(_mm_set1_epi32((int)(at % 8)),
                                       _mm_set1_epi32((int)(at % 8 + 4 * (width % 2))));
    starts = _mm256_add_epi32(starts, phases);
    __m256i shifts = _mm256_and_si256(starts, _mm256_set1_epi32(7));
    __m256i shuffle = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(starts, 3), _mm256_set1_epi32(0x01010101)),
        _mm256_set1_epi32(0x03020100));
    __m256i mask = _mm256_set1_epi32((int)((1U << width) - 1));
    const uint8_t *group = bits + at / 8;
    for (size_t i = 0; i < count; i += 8, group += width) {
        __m256i bytes =
            _mm256_loadu2_m128i((const __m128i_u *)(group + width / 2), (const __m128i_u *)group);
        __m256i numbers = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
        _mm256_storeu_si256((__m256i_u *)(into + i), _mm256_and_si256(numbers, mask));
    }
}

/* The initializers of a table: `entry(at)`, `entry(at + 1)` and so on. */
#define TABLE_4(entry, at) entry(at), entry((at) + 1), entry((at) + 2), entry((at) + 3)
#define TABLE_16(entry, at)                                                                        \
    TABLE_4(entry, at), TABLE_4(entry, (at) + 4), TABLE_4(entry, (at) + 8),                        \
        TABLE_4(entry, (at) + 12)
#define TABLE_64(entry, at)                                                                        \
    TABLE_16(entry, at), TABLE_16(entry, (at) + 16), TABLE_16(entry, (at) + 32),                   \
        TABLE_16(entry, (at) + 48)
#define TABLE_256(entry)                                                                           \
    TABLE_64(entry, 0), TABLE_64(entry, 64), TABLE_64(entry, 128), TABLE_64(entry, 192)

/* For each set of eight lanes that get a value, a byte a lane: the place of its value, which the
 * product finds by summing the bytes before it; or a negative number if it gets none. */
#define PLACES(eight) (AS_BYTES(eight) * (EACH_BYTE(1) << 8) | AS_BYTES(255 - (eight)) << 7)
#define PAIRED_PLACES(four)                                                                        \
    PLACES(((four) % 2 + (four) / 2 % 2 * 4 + (four) / 4 % 2 * 16 + (four) / 8 * 64) * 3)

static const uint64_t places[] = {TABLE_256(PLACES)};
static const uint64_t paired_places[] = {TABLE_16(PAIRED_PLACES, 0)}; /* two lanes a value */

WIDE_VECTORS ALWAYS_INLINE void spread_lanes(const uint64_t *entry, const char *dense, char *into) {
    __m256i order = _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i_u *)entry));
    __m256i lanes =
        _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i_u *)dense), order);
    _mm256_storeu_si256((__m256i_u *)into,
                        _mm256_andnot_si256(_mm256_srai_epi32(order, 31), lanes));
}

WIDE_VECTORS static void spread_avx2(const uint8_t *present, size_t at, size_t count,
                                     const char *dense, size_t size, char *values, uint8_t *nulls) {
    const uint8_t *group = present + at / 8;
    for (size_t i = 0; i < count; i += 8, group++) {
        uint32_t eight = load_32(group) >> at % 8 & 255;
        uint64_t missing = places[eight] >> 7 & EACH_BYTE(1);
        memcpy(nulls + i, &missing, sizeof missing);
        if (size == 4) {
            spread_lanes(&places[eight], dense, values + 4 * i);
            dense += 4 * __builtin_popcount(eight);
        } else {
            spread_lanes(&paired_places[eight & 15], dense, values + 8 * i);
            spread_lanes(&paired_places[eight >> 4], dense + 8 * __builtin_popcount(eight & 15),
                         values + 8 * i + 32);
            dense += 8 * __builtin_popcount(eight);
        }
    }
}
#endif

void bits_unpack(const uint8_t *bits, size_t at, unsigned width, size_t count, uint32_t *into) {
#if defined(__x86_64__)
    if (width <= WIDEST_IN_A_LANE && has_wide_vectors()) {
        unpack_avx2(bits, at, width, count, into);
        return;
    }
#endif
    for (size_t i = 0; i < count; i++) {
        into[i] = (uint32_t)bits_get(bits, at + i * width, MIN(width, 32U));
    }
}

VECTORIZED size_t bits_count(const uint8_t *bits, size_t at, size_t count) {
    size_t set = 0;
    for (; count > 56; at += 56, count -= 56) {
        set += __builtin_popcountll(bits_get(bits, at, 56));
    }
    return set + __builtin_popcountll(bits_get(bits, at, count));
}

void bits_to_bytes(const uint8_t *bits, size_t at, size_t count, bool flip, uint8_t *into) {
    for (size_t i = 0; i < count; i += 8) {
        uint64_t bytes = AS_BYTES(bits_get(bits, at + i, 8)) ^ (EACH_BYTE(flip));
        memcpy(into + i, &bytes, sizeof bytes);
    }
}

void bits_append(uint8_t *bits, size_t at, const uint8_t *from, size_t count) {
    unsigned shift = at % 8;
    uint8_t *into = bits + at / 8;
    uint64_t carry = bits_get(into, 0, shift);
    for (size_t done = 0; done < count + shift; done += 64) {
        uint64_t word = word_at(from + done / 8);
        uint64_t shifted = word << shift | carry;
        memcpy(into + done / 8, &shifted, sizeof shifted);
        carry = word >> 1 >> (63 - shift);
    }
}

void bits_fill(uint8_t *bits, size_t at, bool value, size_t count) {
    unsigned shift = at % 8;
    uint8_t *into = bits + at / 8;
    uint64_t word = value ? UINT64_MAX : 0;
    uint64_t first = word << shift | (into[0] & ((1U << shift) - 1));
    memcpy(into, &first, sizeof first);
    if (count + shift > 64) {
        memset(into + 8, (uint8_t)word, (count + shift - 57) / 8);
    }
}

ALWAYS_INLINE void spread_portably(const uint8_t *nulls, size_t count, const char *dense,
                                   size_t size, char *values) {
    static const char zeros[16] = {};
    for (size_t i = 0; i < count; i++) {
        memcpy(values + i * size, nulls[i] ? zeros : dense, size);
        dense += nulls[i] ? 0 : size;
    }
}

void bits_spread(const uint8_t *present, size_t at, size_t count, const void *dense, size_t size,
                 void *values, uint8_t *nulls) {
#if defined(__x86_64__)
    if ((size == 4 || size == 8) && has_wide_vectors()) {
        spread_avx2(present, at, count, dense, size, values, nulls);
        return;
    }
#endif
    bits_to_bytes(present, at, count, true, nulls);
    switch (size) {
    case 1:
        spread_portably(nulls, count, dense, 1, values);
        break;
    case 2:
        spread_portably(nulls, count, dense, 2, values);
        break;
    case 4:
        spread_portably(nulls, count, dense, 4, values);
        break;
    case 8:
        spread_portably(nulls, count, dense, 8, values);
        break;
    default:
        spread_portably(nulls, count, dense, 16, values);
    }
}
