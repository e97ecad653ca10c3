/* From a bit for each row to a list of rows. */
#include "vector/row_mask.h"

#include "base/cpu.h"

void row_mask_fill(RowMask *mask, size_t rows) {
    mask->rows = rows;
    memset(mask->words, 0xFF, sizeof mask->words);
    mask->words[row_mask_words(mask) - 1] >>= -rows % 64;
}

VECTORIZED size_t row_mask_count(const RowMask *mask) {
    size_t count = 0;
    for (size_t w = 0; w < row_mask_words(mask); w++) {
        count += (size_t)__builtin_popcountll(mask->words[w]);
    }
    return count;
}

/* For each set of four rows, their numbers in a word. */
static const uint64_t rows_of_four[16] = {
    0, 0,       1,       0x10000,     2,       0x20000,     0x20001,     0x200010000,
    3, 0x30000, 0x30001, 0x300010000, 0x30002, 0x300020000, 0x300020001, 0x3000200010000};

/* Both ways write more rows than there are, which spares a branch for each. */
VECTORIZED static size_t list_rows(const RowMask *mask, bool is_sparse, RowIndex *rows) {
    const uint64_t each = 0x0001000100010001;
    RowIndex *out = rows;
    for (size_t w = 0; w < row_mask_words(mask); w++) {
        uint64_t bits = mask->words[w];
        if (is_sparse) {
            RowIndex *next = out;
            out += __builtin_popcountll(bits);
            do {
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++, bits &= bits - 1) {
                    *next++ =
                        (RowIndex)(w * 64 + (size_t)__builtin_ctzll(bits | UINT64_C(1) << 63));
                }
            } while (bits);
            continue;
        }
        uint64_t base = w * 64 * each;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++, bits >>= 4, base += 4 * each) {
            uint64_t four = rows_of_four[bits & 15] + base;
            memcpy(out, &four, sizeof four);
            out += __builtin_popcountll(bits & 15);
        }
    }
    return (size_t)(out - rows);
}

Selection row_mask_selection(const RowMask *mask, RowIndex *rows) {
    size_t count = row_mask_count(mask);
    if (count == mask->rows || count == 0) {
        return (Selection){nullptr, count};
    }
    return (Selection){rows, list_rows(mask, count * 10 < mask->rows, rows)};
}
