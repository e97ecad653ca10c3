/* Building runtime filters, and testing batches against them. */
#include "runtime/key_filter.h"

#include "base/map.h"
#include "runtime/rows.h"

enum {
    SMALL_BITMAP = 1 << 23, /* bits; one of this size is worth having for a few thousand keys */
    BITMAP_BITS_A_KEY = 128,
    BLOOM_BITS_A_KEY = 12,
};

static inline uint64_t bloom_bits(uint64_t hash) {
    return 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63) | 1ULL << (hash >> 12 & 63);
}

/* The rows that aren't NULL in the batch of keys from `start` on. */
static Selection present_keys(const KeyFilter *filter, const Vector *part, size_t start,
                              RowIndex *out) {
    return key_drop_nulls(part, first_rows(MIN(filter->count - start, BATCH_ROWS)), out);
}

static void fill_bitmap(Context *cx, KeyFilter *filter, const Vector *keys, uint64_t width) {
    uint64_t *bitmap = NEW_ARRAY(cx, uint64_t, width / 64 + 1);
    int64_t space[BATCH_ROWS];
    RowIndex live[BATCH_ROWS];
    for (size_t start = 0; start < filter->count; start += BATCH_ROWS) {
        check_cancelled(cx);
        Vector part = vector_from(keys, start);
        Selection rows = present_keys(filter, &part, start, live);
        const int64_t *words = key_words(&part, rows, space);
        for (size_t i = 0; i < rows.count; i++) {
            uint64_t bit = (uint64_t)words[i] - (uint64_t)filter->min;
            bitmap[bit / 64] |= 1ULL << (bit % 64);
        }
    }
    size_t full = 0;
    while (full < width / 64 && bitmap[full] == UINT64_MAX) {
        full++;
    }
    bool gapless = full == width / 64 && bitmap[full] == UINT64_MAX >> (63 - width % 64);
    filter->bitmap = gapless ? nullptr : bitmap;
}

static void fill_bloom(Context *cx, KeyFilter *filter, const Vector *keys) {
    int bits = 64 - __builtin_clzll(filter->count * BLOOM_BITS_A_KEY / 64 | 15);
    uint64_t *bloom = NEW_ARRAY(cx, uint64_t, (size_t)1 << bits);
    uint64_t hashes[BATCH_ROWS];
    RowIndex live[BATCH_ROWS];
    for (size_t start = 0; start < filter->count; start += BATCH_ROWS) {
        check_cancelled(cx);
        Vector part = vector_from(keys, start);
        Selection rows = present_keys(filter, &part, start, live);
        keys_hash(&part, 1, rows, hashes);
        for (size_t i = 0; i < rows.count; i++) {
            bloom[hashes[i] >> (64 - bits)] |= bloom_bits(hashes[i]);
        }
    }
    filter->bloom = bloom;
    filter->bloom_shift = 64 - bits;
}

KeyFilter *key_filter_create(Context *cx, const Vector *keys, size_t count) {
    KeyFilter *filter = NEW(cx, KeyFilter);
    *filter = (KeyFilter){.type = keys->type, .count = count};
    if (type_layout(keys->type) <= LAYOUT_INT64) {
        WordRange range = column_range(cx, keys, count);
        filter->bounded = true;
        filter->min = range.min;
        filter->max = range.max;
        if (range.min > range.max) {
            return filter;
        }
        uint64_t width = range_width(range);
        if (width / BITMAP_BITS_A_KEY < count || width < MIN(SMALL_BITMAP, (count + 1) << 18)) {
            fill_bitmap(cx, filter, keys, width);
            return filter;
        }
    }
    fill_bloom(cx, filter, keys);
    return filter;
}

/* No branch depends on the data: a value out of bounds tests bit 0 and is then discarded. */
ALWAYS_INLINE size_t keep_words(const KeyFilter *filter, const uint64_t *bitmap, const void *values,
                                Layout layout, const RowIndex *from, const RowIndex *rows,
                                size_t count, RowIndex *out) {
    uint64_t min = (uint64_t)filter->min;
    uint64_t width = (uint64_t)filter->max - min;
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = (uint64_t)word_load(values, layout, from ? from[i] : i) - min;
        uint64_t passes = bit <= width;
        if (bitmap) {
            bit &= -passes;
            passes &= bitmap[bit / 64] >> (bit % 64);
        }
        out[kept] = rows ? rows[i] : (RowIndex)i;
        kept += passes;
    }
    return kept;
}

VECTORIZED static size_t keep_exactly(const KeyFilter *filter, const Vector *vector,
                                      Selection selection, RowIndex *out) {
    const uint64_t *bitmap = filter->bitmap;
    const RowIndex *rows = selection.rows;
    const void *values = vector->values;
    size_t count = selection.count;
    if (bitmap && vector->encoding == ENCODING_FLAT && vector->layout == LAYOUT_INT32) {
        return rows
                   ? keep_words(filter, bitmap, values, LAYOUT_INT32, rows, rows, count, out)
                   : keep_words(filter, bitmap, values, LAYOUT_INT32, nullptr, nullptr, count, out);
    }
    int64_t space[BATCH_ROWS];
    values = key_words(vector, selection, space);
    if (!bitmap) {
        return keep_words(filter, nullptr, values, LAYOUT_INT64, nullptr, rows, count, out);
    }
    return rows ? keep_words(filter, bitmap, values, LAYOUT_INT64, nullptr, rows, count, out)
                : keep_words(filter, bitmap, values, LAYOUT_INT64, nullptr, nullptr, count, out);
}

VECTORIZED static size_t keep_probably(const KeyFilter *filter, const Vector *vector,
                                       Selection selection, RowIndex *out) {
    uint64_t hashes[BATCH_ROWS];
    keys_hash(vector, 1, selection, hashes);
    const uint64_t *bloom = filter->bloom;
    int shift = filter->bloom_shift;
    size_t kept = 0;
    for (size_t i = 0; i < selection.count; i++) {
        uint64_t bits = bloom_bits(hashes[i]);
        out[kept] = (RowIndex)selected_row(selection, i);
        kept += (bloom[hashes[i] >> shift] & bits) == bits;
    }
    return kept;
}

Selection key_filter_apply(const KeyFilter *filter, const Vector *vector, Selection selection,
                           RowIndex *out) {
    if (filter->bounded && filter->min > filter->max) {
        return (Selection){out, 0};
    }
    size_t kept = filter->bloom ? keep_probably(filter, vector, selection, out)
                                : keep_exactly(filter, vector, selection, out);
    if (kept < selection.count || selection.rows) {
        selection = (Selection){out, kept};
    }
    return key_drop_nulls(vector, selection, out);
}

static int64_t bound_word(const KeyFilter *filter, Value value) {
    return filter->type.kind == TYPE_DECIMAL ? (int64_t)value.decimal : value.integer;
}

bool key_filter_overlaps(const KeyFilter *filter, Value min, Value max) {
    if (!filter->bounded) {
        return filter->count > 0;
    }
    int64_t low = MAX(bound_word(filter, min), filter->min);
    int64_t high = MIN(bound_word(filter, max), filter->max);
    if (low > high || !filter->bitmap) {
        return low <= high;
    }
    uint64_t first = (uint64_t)low - (uint64_t)filter->min;
    uint64_t last = (uint64_t)high - (uint64_t)filter->min;
    for (uint64_t word = first / 64; word <= last / 64; word++) {
        uint64_t bits = filter->bitmap[word];
        bits &= word == first / 64 ? UINT64_MAX << (first % 64) : UINT64_MAX;
        bits &= word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX;
        if (bits) {
            return true;
        }
    }
    return false;
}

bool key_filter_covers(const KeyFilter *filter, Value min, Value max) {
    return filter->bounded && !filter->bitmap && !filter->bloom &&
           filter->min <= bound_word(filter, min) && bound_word(filter, max) <= filter->max;
}
