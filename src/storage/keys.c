/* Turns a key filter on a vector into look-ups in a bitmap: of its keys, or of the entries of a
 * dictionary that pass. */
#include "storage/keys.h"

#include "base/cpu.h"
#include "storage/packed.h"

static bool has_bit(const uint64_t *bitmap, size_t bit) { return bitmap[bit / 64] >> bit % 64 & 1; }

static void fill_memo(Context *cx, const KeyFilter *keys, KeyMemo *memo, const Vector *vector) {
    size_t words = vector->dictionary_size / 64 + 1;
    if (words > memo->capacity) {
        memo->capacity = 2 * words;
        memo->passing = NEW_UNINITIALIZED(cx, uint64_t, memo->capacity);
    }
    memset(memo->passing, 0, words * sizeof(uint64_t));
    for (size_t first = 0; first < vector->dictionary_size; first += BATCH_ROWS) {
        RowIndex rows[BATCH_ROWS];
        Vector entries = {.type = vector->type,
                          .layout = vector->layout,
                          .values = (char *)vector->values + first * layout_size(vector->layout)};
        Selection all = {nullptr, MIN(vector->dictionary_size - first, (size_t)BATCH_ROWS)};
        Selection passed = key_filter_apply(keys, &entries, all, rows);
        for (size_t i = 0; i < passed.count; i++) {
            size_t code = first + selected_row(passed, i);
            memo->passing[code / 64] |= UINT64_C(1) << code % 64;
        }
    }
    memo->is_filled = true;
}

/* Trying each entry pays once the rows are a good part of their number. */
static bool memo_applies(Context *cx, const KeyFilter *keys, KeyMemo *memo, const Vector *vector,
                         size_t rows) {
    if (vector->encoding != ENCODING_DICTIONARY || !vector->dictionary_id ||
        !vector->dictionary_size) {
        return false;
    }
    if (memo->dictionary_id != vector->dictionary_id) {
        *memo =
            (KeyMemo){vector->dictionary_id, .passing = memo->passing, .capacity = memo->capacity};
    }
    memo->rows_seen += rows;
    if (!memo->is_filled && memo->rows_seen * 8 >= vector->dictionary_size) {
        fill_memo(cx, keys, memo, vector);
    }
    return memo->is_filled;
}

/* With `codes`, a row's bit is that of its code. */
static inline Selection keep_by_bits(const uint64_t *bitmap, const uint32_t *codes,
                                     const uint8_t *nulls, Selection rows, RowIndex *out) {
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = selected_row(rows, i);
        out[kept] = (RowIndex)row;
        kept += has_bit(bitmap, codes ? codes[row] : row) & !(nulls && nulls[row]);
    }
    return (Selection){out, kept};
}

/* Each value's distance from `min`, or the largest of all if it is further than that. */
VECTORIZED static void narrow(const uint64_t *restrict values, size_t count, uint64_t min,
                              uint32_t *restrict places) {
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = values[i] - min;
        places[i] = (uint32_t)distance | ((uint32_t)(distance >> 32) ? UINT32_MAX : 0);
    }
}

Selection keep_keys(Context *cx, const KeyFilter *keys, KeyMemo *memo, const Vector *vector,
                    Selection rows, RowIndex *out) {
    size_t end = selection_end(rows);
    bool is_dense = rows.count * 3 > end;
    bool by_codes = memo_applies(cx, keys, memo, vector, rows.count);
    uint32_t places[BATCH_ROWS];
    PackedIntegers column = {vector->values, vector->nulls, sizeof(uint32_t), 0,
                             INT32_MIN,      INT32_MAX};
    KeyFilter bits = *keys;
    if (by_codes) {
        column.items = vector->codes;
        bits = (KeyFilter){.max = vector->dictionary_size - 1, .bitmap = memo->passing};
    } else if (!is_dense || !keys->bitmap || vector->encoding != ENCODING_FLAT) {
        is_dense = false;
    } else if (vector->layout == LAYOUT_INT64) {
        narrow(vector->values, end, (uint64_t)keys->min, places);
        column.items = places;
        bits = (KeyFilter){.max = keys->max - keys->min, .bitmap = keys->bitmap};
    } else {
        is_dense = vector->layout == LAYOUT_INT32;
    }
    if (!is_dense || !can_mask_by_keys(&column, &bits)) {
        return by_codes ? keep_by_bits(memo->passing, vector->codes, vector->nulls, rows, out)
                        : key_filter_apply(keys, vector, rows, out);
    }
    RowMask mask;
    row_mask_fill(&mask, end);
    mask_by_keys(&mask, &column, &bits);
    return rows.rows ? keep_by_bits(mask.words, nullptr, nullptr, rows, out)
                     : row_mask_selection(&mask, out);
}
