/* Values as keys: integers that stand for them, hashes, equality and order. As everywhere in SQL's
 * grouping and joining, -0.0 equals 0.0 and NaN equals NaN.
 *
 * The functions that take one row work on vectors of any length. */
#ifndef PLANLAB_RUNTIME_KEYS_H
#define PLANLAB_RUNTIME_KEYS_H

#include "base/cpu.h"
#include "base/map.h"
#include "vector/vector.h"

/* Reading a table that is larger than this at random repays prefetching. */
enum { NEAR_CACHE_BYTES = 256 << 10 };

static inline Selection first_rows(size_t count) { return (Selection){nullptr, count}; }

static inline const String *key_string(const Vector *vector, size_t row) {
    return (const String *)vector->values + vector_position(vector, row);
}

/* Runs the statement for each selected `row`, which is the `i`-th. Unlike in FOR_SELECTED, it may
 * read what it wrote for another row. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_NTH_ROW(i, row, selection, ...)                                                        \
    do {                                                                                           \
        const RowIndex *each_row = (selection).rows;                                               \
        size_t each_count = (selection).count;                                                     \
        if (each_row) {                                                                            \
            for (size_t i = 0; i < each_count; i++) {                                              \
                size_t row = each_row[i];                                                          \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        } else {                                                                                   \
            for (size_t i = 0; i < each_count; i++) {                                              \
                size_t row = i;                                                                    \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- Words: 64-bit integers that are equal and ordered as the values are ---- */

static inline bool layout_has_words(Layout layout) {
    return layout <= LAYOUT_INT64 || layout == LAYOUT_FLOAT || layout == LAYOUT_DOUBLE;
}

/* Its own inverse: it makes the bits of negative numbers rise with their value. */
static inline int64_t flip_negative(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

static inline int64_t word_of_real(double real) {
    double plain = real != real ? __builtin_nan("") : real + 0.0;
    int64_t bits = 0;
    memcpy(&bits, &plain, sizeof bits);
    return flip_negative(bits);
}

static inline double real_of_word(int64_t word) {
    int64_t bits = flip_negative(word);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

ALWAYS_INLINE int64_t word_load(const void *values, Layout layout, size_t index) {
    switch (layout) {
    case LAYOUT_INT8:
        return ((const int8_t *)values)[index];
    case LAYOUT_INT16:
        return ((const int16_t *)values)[index];
    case LAYOUT_INT32:
        return ((const int32_t *)values)[index];
    case LAYOUT_FLOAT:
        return word_of_real(((const float *)values)[index]);
    case LAYOUT_DOUBLE:
        return word_of_real(((const double *)values)[index]);
    default:
        return ((const int64_t *)values)[index];
    }
}

ALWAYS_INLINE void word_store(void *values, Layout layout, size_t index, int64_t word) {
    switch (layout) {
    case LAYOUT_INT8:
        ((int8_t *)values)[index] = (int8_t)word;
        break;
    case LAYOUT_INT16:
        ((int16_t *)values)[index] = (int16_t)word;
        break;
    case LAYOUT_INT32:
        ((int32_t *)values)[index] = (int32_t)word;
        break;
    case LAYOUT_FLOAT:
        ((float *)values)[index] = (float)real_of_word(word);
        break;
    case LAYOUT_DOUBLE:
        ((double *)values)[index] = real_of_word(word);
        break;
    default:
        ((int64_t *)values)[index] = word;
    }
}

static inline int64_t key_word(const Vector *vector, size_t row) {
    return word_load(vector->values, vector->layout, vector_position(vector, row));
}

/* An integer or the digits of a decimal, at any width. */
static inline Int128 key_wide(const Vector *vector, size_t row) {
    if (vector->layout == LAYOUT_INT128) {
        return ((const Int128 *)vector->values)[vector_position(vector, row)];
    }
    return key_word(vector, row);
}

/* Item i is the word of the i-th selected row. The result is `space` or the vector's own values. */
const int64_t *key_words(const Vector *vector, Selection selection, int64_t *space);

/* The same for any type, with words that never fall as values rise, but may tie. */
const int64_t *key_rough_words(const Vector *vector, Selection selection, int64_t *space);

/* Empty while `min` is above `max`. */
typedef struct WordRange {
    int64_t min, max;
} WordRange;

#define EMPTY_RANGE ((WordRange){INT64_MAX, INT64_MIN})

/* One less than the number of words in a range that isn't empty. */
static inline uint64_t range_width(WordRange range) {
    return (uint64_t)range.max - (uint64_t)range.min;
}

/* Of the words whose item in `nulls` is 0. `nulls` may be NULL. */
WordRange words_range(const int64_t *words, const uint8_t *nulls, size_t count);

/* ---- Any type ---- */

/* Item i says whether the i-th selected row is NULL. The result is NULL if none is. */
const uint8_t *key_nulls(const Vector *vector, Selection selection, uint8_t *space);

/* The selected rows that aren't NULL. `out` may be `selection.rows`. */
Selection key_drop_nulls(const Vector *vector, Selection selection, RowIndex *out);

/* Item i is the hash of all keys of the i-th selected row, whatever their encoding and width. */
void keys_hash(const Vector *keys, size_t count, Selection selection, uint64_t *hashes);

/* A word that equal strings share. It needs one more `hash_mix` to be a hash. */
static inline uint64_t string_digest(const String *string) {
    return string->length <= STRING_INLINE ? hash_mix(0, string->head) + string->tail
                                           : string_hash(string);
}

static inline bool key_strings_equal(const String *a, const String *b) {
    return a->head == b->head &&
           (a->tail == b->tail ||
            (a->length > STRING_INLINE && memcmp(a->pointer, b->pointer, a->length) == 0));
}

int key_strings_compare(const String *a, const String *b);

/* For two vectors of one type. NULL equals NULL, and is less than any value. */
int key_compare(const Vector *a, size_t a_row, const Vector *b, size_t b_row);
bool keys_equal(const Vector *a, size_t a_row, const Vector *b, size_t b_row, size_t count);

/* A view of a vector of any length from row `start` on. */
Vector vector_from(const Vector *vector, size_t start);

/* A view of one of its rows as a constant. */
Vector vector_of_row(const Vector *vector, size_t row);

/* A flat, stable vector with `nulls` over a buffer, which only ever serves this type. */
Vector vector_in_buffer(Context *cx, Type type, VectorBuffer *buffer);

#endif
