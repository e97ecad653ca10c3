/* Columns and batches: the form in which rows move through the engine. */
#ifndef PLANLAB_VECTOR_VECTOR_H
#define PLANLAB_VECTOR_VECTOR_H

#include "types/value.h"

enum { BATCH_ROWS = 2048 };

typedef uint16_t RowIndex;

/* The live rows of a batch, in rising order. Vectors hold nothing defined at other positions. */
typedef struct Selection {
    const RowIndex *rows; /* NULL: all rows below `count` */
    size_t count;
} Selection;

static inline size_t selected_row(Selection selection, size_t i) {
    return selection.rows ? selection.rows[i] : i;
}

/* One past the last selected row. */
static inline size_t selection_end(Selection selection) {
    return selection.count == 0 ? 0 : selected_row(selection, selection.count - 1) + 1;
}

/* Tells the compiler that no row of a loop reads what another writes. */
#if defined(__clang__)
#define INDEPENDENT_ROWS
#else
#define INDEPENDENT_ROWS _Pragma("GCC ivdep")
#endif

/* Runs the statement with `row` at each selected row. With no list of rows, the loop is a plain one
 * that the compiler can vectorize, so the statement must not read memory that it wrote for another
 * row. */
#define FOR_SELECTED(row, selection, ...)                                                          \
    do {                                                                                           \
        const RowIndex *listed_rows = (selection).rows;                                            \
        size_t row_count = (selection).count;                                                      \
        if (listed_rows) {                                                                         \
            for (size_t nth_row = 0; nth_row < row_count; nth_row++) {                             \
                size_t row = listed_rows[nth_row];                                                 \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        } else {                                                                                   \
            INDEPENDENT_ROWS                                                                       \
            for (size_t row = 0; (row) < row_count; (row)++) {                                     \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        }                                                                                          \
    } while (0)

typedef enum Encoding {
    ENCODING_FLAT,       /* row r is values[r] */
    ENCODING_CONSTANT,   /* each row is values[0], with nulls[0] */
    ENCODING_DICTIONARY, /* row r is values[codes[r]], with nulls[r] */
} Encoding;

/* A view of one column of a batch; it owns nothing. Whoever hands out a vector keeps what it points
 * to, string bytes included, until it is asked for the next batch; whoever keeps values longer
 * copies them, unless they are `stable`. Under a NULL lies some harmless value: a readable string,
 * a valid code. */
typedef struct Vector {
    Type type;
    uint8_t layout;   /* type_layout(type), but a wide decimal whose values fit may be INT64 */
    uint8_t encoding; /* an Encoding */
    bool stable;      /* the bytes of strings and items of arrays last as long as the query */
    void *values;
    uint8_t *nulls; /* a byte a row, 1 for NULL; the pointer is NULL when no row is */

    const uint32_t *codes;
    uint32_t dictionary_size;
    /* Within a query, vectors with the same nonzero id have the same dictionary, so work done on
     * its entries can be kept from batch to batch. */
    uint64_t dictionary_id;
} Vector;

typedef struct Batch {
    Vector *columns;
    size_t column_count;
    Selection selection;
} Batch;

/* A flat vector with room for BATCH_ROWS values in `cx->arena`, and no `nulls`. */
Vector vector_create(Context *cx, Type type);
Vector vector_constant(Context *cx, Type type, Value value);

/* Where a row's value lies in `values`. */
static inline size_t vector_position(const Vector *vector, size_t row) {
    if (vector->encoding == ENCODING_FLAT) {
        return row;
    }
    return vector->encoding == ENCODING_CONSTANT ? 0 : vector->codes[row];
}

static inline bool vector_is_null(const Vector *vector, size_t row) {
    return vector->nulls && vector->nulls[vector->encoding == ENCODING_CONSTANT ? 0 : row];
}

/* One value at a time, for code that need not be fast. */
static inline void vector_load(const Vector *vector, size_t row, Value *value) {
    value->is_null = vector_is_null(vector, row);
    const void *values = vector->values;
    size_t at = value->is_null ? 0 : vector_position(vector, row);
    switch (value->is_null ? LAYOUT_INT8 : vector->layout) {
    case LAYOUT_INT8: /* the low half of `decimal` is `integer` */
        value->decimal = value->is_null ? 0 : ((const int8_t *)values)[at];
        break;
    case LAYOUT_INT16:
        value->decimal = ((const int16_t *)values)[at];
        break;
    case LAYOUT_INT32:
        value->decimal = ((const int32_t *)values)[at];
        break;
    case LAYOUT_INT64:
        value->decimal = ((const int64_t *)values)[at];
        break;
    case LAYOUT_FLOAT:
    case LAYOUT_DOUBLE:
        value->decimal = 0;
        value->real = vector->layout == LAYOUT_FLOAT ? ((const float *)values)[at]
                                                     : ((const double *)values)[at];
        break;
    default: /* any value of 16 bytes */
        value->string = ((const String *)values)[at];
    }
}

static inline Value vector_get(const Vector *vector, size_t row) {
    Value value;
    vector_load(vector, row, &value);
    return value;
}

/* Needs a flat vector, with `nulls` if the value is NULL. */
static inline void vector_set(Vector *vector, size_t row, Value value) {
    if (vector->nulls) {
        vector->nulls[row] = value.is_null;
    }
    value.decimal = value.is_null ? 0 : value.decimal;
    void *values = vector->values;
    switch (vector->layout) {
    case LAYOUT_INT8:
        ((int8_t *)values)[row] = (int8_t)value.integer;
        break;
    case LAYOUT_INT16:
        ((int16_t *)values)[row] = (int16_t)value.integer;
        break;
    case LAYOUT_INT32:
        ((int32_t *)values)[row] = (int32_t)value.integer;
        break;
    case LAYOUT_INT64:
        ((int64_t *)values)[row] = value.integer;
        break;
    case LAYOUT_FLOAT:
        ((float *)values)[row] = (float)value.real;
        break;
    case LAYOUT_DOUBLE:
        ((double *)values)[row] = value.real;
        break;
    default:
        ((String *)values)[row] = value.string;
    }
}

/* The same for listed rows of a flat vector. Values are written `stride` apart. The second needs
 * `nulls`, and tells whether it set any. */
void vector_get_rows(const Vector *vector, const RowIndex *rows, size_t count, Value *values,
                     size_t stride);
bool vector_set_rows(Vector *vector, const RowIndex *rows, size_t count, const Value *values);

/* Each writes the selected positions of `to`, an array of values of `size` bytes. */
void values_fill(void *to, const void *value, size_t size, Selection selection);
void values_copy(void *to, const void *from, size_t size, Selection selection);
void values_decode(void *to, const void *entries, const uint32_t *codes, size_t size,
                   Selection selection);

/* The same from a vector of any encoding, ignoring its `nulls`. `layout` is the vector's own, or
 * INT128 for INT64. */
void vector_copy_values(void *to, Layout layout, const Vector *vector, Selection selection);

/* From INT64 to INT128, in a flat vector that has the room. */
void vector_widen_in_place(Vector *vector, size_t count);

/* Where the next two functions write. Zeroed, it allocates from `cx->arena` on first use. */
typedef struct VectorBuffer {
    void *values;
    uint8_t *nulls;
    uint32_t *codes;
} VectorBuffer;

/* The selected rows at their own positions, flat and in `type_layout(type)`: the one form that
 * code must handle. Free when the vector is so already. */
Vector vector_flatten(Context *cx, const Vector *vector, Selection selection, VectorBuffer *buffer);

/* Row i of the result is row `rows[i]` of `vector`, in any order and with repeats. It keeps the
 * encoding and the layout. */
Vector vector_gather(Context *cx, const Vector *vector, const RowIndex *rows, size_t count,
                     VectorBuffer *buffer);

#endif
