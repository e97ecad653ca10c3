/* Creating vectors, and moving their rows between encodings, layouts and positions. */
#include "vector/vector.h"

#include "base/cpu.h"

Vector vector_create(Context *cx, Type type) {
    Layout layout = type_layout(type);
    return (Vector){
        .type = type, .layout = layout, .values = allocate(cx, BATCH_ROWS * layout_size(layout))};
}

Vector vector_constant(Context *cx, Type type, Value value) {
    struct {
        Int128 value;
        uint8_t is_null;
    } *cell = allocate(cx, sizeof *cell);
    Vector vector = {.type = type,
                     .layout = type_layout(type),
                     .encoding = ENCODING_CONSTANT,
                     .values = &cell->value,
                     .nulls = value.is_null ? &cell->is_null : nullptr};
    vector_set(&vector, 0, value);
    return vector;
}

/* Runs the statement with `known` as a flat copy of the vector whose layout is a constant, so that
 * the compiler can drop the tests of it. */
#define WITH_LAYOUT_KNOWN(vector, ...)                                                             \
    switch ((vector)->layout) {                                                                    \
        LAYOUT_CASE(vector, LAYOUT_INT32, __VA_ARGS__)                                             \
        LAYOUT_CASE(vector, LAYOUT_INT64, __VA_ARGS__)                                             \
        LAYOUT_CASE(vector, LAYOUT_DOUBLE, __VA_ARGS__)                                            \
        LAYOUT_CASE(vector, LAYOUT_STRING, __VA_ARGS__)                                            \
    default: {                                                                                     \
        Vector known = *(vector);                                                                  \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    }
#define LAYOUT_CASE(vector, which, ...)                                                            \
    case which: {                                                                                  \
        Vector known = {.layout = (which), .values = (vector)->values, .nulls = (vector)->nulls};  \
        __VA_ARGS__                                                                                \
        break;                                                                                     \
    }

void vector_get_rows(const Vector *vector, const RowIndex *rows, size_t count, Value *values,
                     size_t stride) {
    WITH_LAYOUT_KNOWN(
        vector,
        for (size_t i = 0; i < count; i++) { vector_load(&known, rows[i], &values[i * stride]); })
}

bool vector_set_rows(Vector *vector, const RowIndex *rows, size_t count, const Value *values) {
    bool any_null = false;
    WITH_LAYOUT_KNOWN(
        vector, for (size_t i = 0; i < count; i++) {
            vector_set(&known, rows[i], values[i]);
            any_null |= values[i].is_null;
        })
    return any_null;
}

#define BUFFER_PART(cx, part, item_size)                                                           \
    ((part) ? (part) : ((part) = allocate(cx, BATCH_ROWS * (size_t)(item_size))))

/* A buffer may serve vectors of different layouts in turn. */
enum { WIDEST_VALUE = sizeof(Int128) };

/* Runs `statement` with T as an unsigned type of `size` bytes. */
#define WITH_WIDTH(size, statement)                                                                \
    switch (size) {                                                                                \
    case 1: {                                                                                      \
        typedef uint8_t T;                                                                         \
        statement;                                                                                 \
        break;                                                                                     \
    }                                                                                              \
    case 2: {                                                                                      \
        typedef uint16_t T;                                                                        \
        statement;                                                                                 \
        break;                                                                                     \
    }                                                                                              \
    case 4: {                                                                                      \
        typedef uint32_t T;                                                                        \
        statement;                                                                                 \
        break;                                                                                     \
    }                                                                                              \
    case 8: {                                                                                      \
        typedef uint64_t T;                                                                        \
        statement;                                                                                 \
        break;                                                                                     \
    }                                                                                              \
    default: {                                                                                     \
        typedef String T;                                                                          \
        statement;                                                                                 \
        break;                                                                                     \
    }                                                                                              \
    }

static void gather(void *restrict to, const void *restrict from, size_t size, const RowIndex *rows,
                   size_t count) {
    WITH_WIDTH(
        size, for (size_t i = 0; i < count; i++) { ((T *)to)[i] = ((const T *)from)[rows[i]]; })
}

VECTORIZED void values_fill(void *restrict to, const void *restrict value, size_t size,
                            Selection selection) {
    WITH_WIDTH(size, T copy = *(const T *)value;
               FOR_SELECTED(row, selection, ((T *)to)[row] = copy))
}

void values_copy(void *restrict to, const void *restrict from, size_t size, Selection selection) {
    if (!selection.rows) {
        memcpy(to, from, selection.count * size);
        return;
    }
    WITH_WIDTH(size, FOR_SELECTED(row, selection, ((T *)to)[row] = ((const T *)from)[row]))
}

void values_decode(void *restrict to, const void *restrict entries, const uint32_t *codes,
                   size_t size, Selection selection) {
    WITH_WIDTH(size,
               FOR_SELECTED(row, selection, ((T *)to)[row] = ((const T *)entries)[codes[row]]))
}

static void widen(Int128 *to, const Vector *vector, Selection selection) {
    const int64_t *from = vector->values;
    if (vector->encoding == ENCODING_FLAT) {
        FOR_SELECTED(row, selection, to[row] = from[row]);
    } else {
        FOR_SELECTED(row, selection, to[row] = from[vector_position(vector, row)]);
    }
}

void vector_widen_in_place(Vector *vector, size_t count) {
    for (size_t row = count; row-- > 0;) {
        ((Int128 *)vector->values)[row] = ((int64_t *)vector->values)[row];
    }
    vector->layout = LAYOUT_INT128;
}

void vector_copy_values(void *to, Layout layout, const Vector *vector, Selection selection) {
    if (layout != vector->layout) {
        widen(to, vector, selection);
    } else if (vector->encoding == ENCODING_FLAT) {
        values_copy(to, vector->values, layout_size(layout), selection);
    } else if (vector->encoding == ENCODING_CONSTANT) {
        values_fill(to, vector->values, layout_size(layout), selection);
    } else {
        values_decode(to, vector->values, vector->codes, layout_size(layout), selection);
    }
}

Vector vector_flatten(Context *cx, const Vector *vector, Selection selection,
                      VectorBuffer *buffer) {
    Layout layout = type_layout(vector->type);
    if (vector->encoding == ENCODING_FLAT && vector->layout == layout) {
        return *vector;
    }
    Vector flat = {.type = vector->type,
                   .layout = layout,
                   .stable = vector->stable,
                   .values = BUFFER_PART(cx, buffer->values, WIDEST_VALUE),
                   .nulls = vector->nulls};
    vector_copy_values(flat.values, layout, vector, selection);
    if (vector->encoding == ENCODING_CONSTANT && vector->nulls) {
        flat.nulls = vector->nulls[0] ? BUFFER_PART(cx, buffer->nulls, 1) : nullptr;
        if (flat.nulls) {
            memset(flat.nulls, 1, selection_end(selection));
        }
    }
    return flat;
}

Vector vector_gather(Context *cx, const Vector *vector, const RowIndex *rows, size_t count,
                     VectorBuffer *buffer) {
    Vector result = *vector;
    if (vector->encoding == ENCODING_CONSTANT) {
        return result;
    }
    if (vector->encoding == ENCODING_DICTIONARY) {
        result.codes = BUFFER_PART(cx, buffer->codes, sizeof(uint32_t));
        gather(buffer->codes, vector->codes, sizeof(uint32_t), rows, count);
    } else {
        result.values = BUFFER_PART(cx, buffer->values, WIDEST_VALUE);
        gather(result.values, vector->values, layout_size(vector->layout), rows, count);
    }
    if (vector->nulls) {
        result.nulls = BUFFER_PART(cx, buffer->nulls, 1);
        gather(result.nulls, vector->nulls, 1, rows, count);
    }
    return result;
}
