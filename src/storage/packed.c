/* Filters on packed integers. They take 64 rows at a time, and skip any 64 that are all out. */
#include "storage/packed.h"

#include "base/cpu.h"
#include "storage/bits.h"

/* The items of the rows of word `w`. Those of a last word that is part full are copied to `spare`,
 * so that all 64 can be read. */
static inline const char *word_items(const RowMask *mask, size_t w, const void *items, size_t width,
                                     char *spare) {
    const char *start = (const char *)items + w * 64 * width;
    if (LIKELY(w < mask->rows / 64)) {
        return start;
    }
    return memcpy(memset(spare, 0, 64 * width), start, mask->rows % 64 * width);
}

static void drop_nulls(RowMask *mask, const uint8_t *nulls) {
    char spare[64];
    for (size_t w = 0; nulls && w < row_mask_words(mask); w++) {
        mask->words[w] &= bytes_equal_to(word_items(mask, w, nulls, 1, spare), 0);
    }
}

/* ---- Ranges ---- */

#define FIND_OUTSIDE(Item)                                                                         \
    for (size_t i = 0; i < count; i++) {                                                           \
        outside[i] = (Item)(((const Item *)items)[i] - (Item)start) > (Item)span;                  \
    }

/* In unsigned arithmetic, one comparison tests both limits. */
VECTORIZED static void find_outside(const void *restrict items, size_t width, size_t count,
                                    uint64_t start, uint64_t span, uint8_t *restrict outside) {
    if (width == 1) {
        FIND_OUTSIDE(uint8_t)
    } else if (width == 2) {
        FIND_OUTSIDE(uint16_t)
    } else if (width == 4) {
        FIND_OUTSIDE(uint32_t)
    } else {
        FIND_OUTSIDE(uint64_t)
    }
}

void mask_by_range(RowMask *mask, const PackedIntegers *column, int64_t low, int64_t high) {
    low = MAX(low, column->min);
    high = MIN(high, column->max);
    if (low > high) {
        memset(mask->words, 0, sizeof mask->words);
        return;
    }
    uint8_t outside[BATCH_ROWS];

    find_outside(column->items, column->width, mask->rows, (uint64_t)low - (uint64_t)column->base,
                 (uint64_t)high - (uint64_t)low, outside);
    drop_nulls(mask, outside);
    drop_nulls(mask, column->nulls);
}

/* ---- Keys ---- */

#ifdef __x86_64__
WIDE_VECTORS static inline __m256i load_eight(const char *items, size_t width) {
    if (width == 1) {
        return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)items));
    }
    return width == 2 ? _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)items))
                      : _mm256_loadu_si256((const __m256i *)items);
}

/* An item plus `shift` is its place in the bitmap. A place past `last` reads that one, and is then
 * discarded. */
WIDE_VECTORS static inline __attribute__((always_inline)) void
look_up(RowMask *mask, const char *items, size_t width, const uint64_t *bitmap, uint32_t shift,
        uint32_t last) {
    const __m256i shifts = _mm256_set1_epi32((int)shift);
    const __m256i lasts = _mm256_set1_epi32((int)last);
    const __m256i low_bits = _mm256_set1_epi32(31);
    for (size_t w = 0; w < row_mask_words(mask); w++) {
        uint64_t found = 0;
        if (!mask->words[w]) {
            continue;
        }
        char spare[64 * sizeof(uint32_t)];
        const char *some = word_items(mask, w, items, width, spare);
        __builtin_prefetch(some + width * 64 * 8);
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += 8) {
            __m256i places = _mm256_add_epi32(load_eight(some + i * width, width), shifts);
            __m256i safe = _mm256_min_epu32(places, lasts);
            __m256i words =
                _mm256_i32gather_epi32((const int *)bitmap, _mm256_srli_epi32(safe, 5), 4);
            __m256i signs = _mm256_sllv_epi32(words, _mm256_andnot_si256(safe, low_bits));
            signs = _mm256_and_si256(signs, _mm256_cmpeq_epi32(safe, places));
            found |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs)) << i;
        }
        mask->words[w] &= found;
    }
}

WIDE_VECTORS void mask_by_keys(RowMask *mask, const PackedIntegers *column, const KeyFilter *keys) {
    uint32_t shift = (uint32_t)((uint64_t)column->base - (uint64_t)keys->min);
    uint32_t last = (uint32_t)(keys->max - keys->min);
    if (column->width == 1) {
        look_up(mask, column->items, 1, keys->bitmap, shift, last);
    } else if (column->width == 2) {
        look_up(mask, column->items, 2, keys->bitmap, shift, last);
    } else {
        look_up(mask, column->items, 4, keys->bitmap, shift, last);
    }
    drop_nulls(mask, column->nulls);
}
#else
void mask_by_keys(RowMask *, const PackedIntegers *, const KeyFilter *) {}
#endif

/* The look-up works in 32 bits, so no two values may agree in those. An item of one or two bytes
 * must be a distance, since it is widened without its sign. */
bool can_mask_by_keys(const PackedIntegers *column, const KeyFilter *keys) {
    uint64_t span = (uint64_t)MAX(column->max, keys->max) - (uint64_t)MIN(column->min, keys->min);
    return has_wide_vectors() && keys->bitmap && column->width <= 4 && span <= UINT32_MAX &&
           (column->width == 4 || column->min >= column->base);
}
