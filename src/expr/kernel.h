/* Kernels: loops that compute a function for a batch. A kernel is only a shortcut. Whatever it
 * declines, such as rare types or a row that may fail, goes to the scalar function row by row,
 * which minds NULLs and raises the error. */
#ifndef PLANLAB_EXPR_KERNEL_H
#define PLANLAB_EXPR_KERNEL_H

#include "base/cpu.h"
#include "types/function.h"
#include "vector/selection.h"

/* A kernel writes the selected rows of `result`, or returns false to decline. If the function
 * propagates NULL, it may ignore `nulls`: what it computes under a NULL is never seen. */
struct KernelCall {
    Invocation call;
    const Vector *operands; /* flat or constant, and not all constant */
    Selection selection;
    Vector result;       /* flat, with room for the values of its type; `layout` may be narrowed */
    bool dead_rows_hurt; /* see `kernel_try` */
};

/* The rows to loop over when dead rows are harmless, and vector instructions compute them. */
static inline Selection kernel_rows(const KernelCall *kernel) {
    return selection_hull(kernel->selection, 4);
}

/* Runs a loop that reports overflow. Garbage in dead rows can set that off; if so, it runs again on
 * the live rows, and only on those from then on. */
static inline bool kernel_try(KernelCall *kernel,
                              bool (*loop)(KernelCall *kernel, Selection rows)) {
    Selection rows = kernel->dead_rows_hurt ? kernel->selection : kernel_rows(kernel);
    if (loop(kernel, rows)) {
        return true;
    }
    if (rows.count == kernel->selection.count || !loop(kernel, kernel->selection)) {
        return false;
    }
    kernel->dead_rows_hurt = true;
    return true;
}

/* `row & mask` is where a row's value lies, in a flat vector or a constant. */
static inline size_t position_mask(const Vector *vector) {
    return vector->encoding == ENCODING_CONSTANT ? 0 : SIZE_MAX;
}

static inline const String *string_at(const Vector *vector, size_t row) {
    return (const String *)vector->values + (row & position_mask(vector));
}

static inline int64_t integer_at(const Vector *vector, size_t row) {
    row &= position_mask(vector);
    switch (vector->layout) {
    case LAYOUT_INT8:
        return ((const int8_t *)vector->values)[row];
    case LAYOUT_INT16:
        return ((const int16_t *)vector->values)[row];
    case LAYOUT_INT32:
        return ((const int32_t *)vector->values)[row];
    default:
        return ((const int64_t *)vector->values)[row];
    }
}

/* Of a decimal or an integer. */
static inline Int128 digits_at(const Vector *vector, size_t row) {
    return vector->layout == LAYOUT_INT128
               ? ((const Int128 *)vector->values)[row & position_mask(vector)]
               : integer_at(vector, row);
}

/* Sets rows of a decimal result in rising order, in 64 bits until one needs more. */
static inline void vector_set_digits(Vector *result, size_t row, Int128 digits) {
    if (UNLIKELY(result->layout == LAYOUT_INT64 && digits != (int64_t)digits)) {
        vector_widen_in_place(result, row);
    }
    if (result->layout == LAYOUT_INT64) {
        ((int64_t *)result->values)[row] = (int64_t)digits;
    } else {
        ((Int128 *)result->values)[row] = digits;
    }
}

/* The bits in which a number differs from its sign. */
static inline uint64_t magnitude_bits(int64_t number) {
    return (uint64_t)(number ^ -(int64_t)((uint64_t)number >> 63));
}

// NOLINTBEGIN(bugprone-macro-parentheses)

/* Runs the statement for each `row`, with the value `a` of a flat vector. */
#define FOR_VALUES(T, vector, selection, ...)                                                      \
    do {                                                                                           \
        const T *values = (vector)->values;                                                        \
        FOR_SELECTED(row, selection, T a = values[row]; __VA_ARGS__);                              \
    } while (0)

#define FOR_ALL_PAIRS(T, count, left, right, ...)                                                  \
    INDEPENDENT_ROWS                                                                               \
    for (size_t row = 0; row < (count); row++) {                                                   \
        T a = left;                                                                                \
        T b = right;                                                                               \
        __VA_ARGS__;                                                                               \
    }

/* The same with the values `a` and `b` of two vectors, of which one may be constant. */
#define FOR_PAIRS(T, left, right, selection, ...)                                                  \
    do {                                                                                           \
        const T *lefts = (left)->values;                                                           \
        const T *rights = (right)->values;                                                         \
        size_t left_mask = position_mask(left);                                                    \
        size_t right_mask = position_mask(right);                                                  \
        Selection pairs = (selection);                                                             \
        if (pairs.rows) {                                                                          \
            for (size_t nth = 0; nth < pairs.count; nth++) {                                       \
                size_t row = pairs.rows[nth];                                                      \
                T a = lefts[row & left_mask];                                                      \
                T b = rights[row & right_mask];                                                    \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        } else if (!right_mask) {                                                                  \
            T constant = rights[0];                                                                \
            FOR_ALL_PAIRS(T, pairs.count, lefts[row], constant, __VA_ARGS__)                       \
        } else if (!left_mask) {                                                                   \
            T constant = lefts[0];                                                                 \
            FOR_ALL_PAIRS(T, pairs.count, constant, rights[row], __VA_ARGS__)                      \
        } else {                                                                                   \
            FOR_ALL_PAIRS(T, pairs.count, lefts[row], rights[row], __VA_ARGS__)                    \
        }                                                                                          \
    } while (0)

// NOLINTEND(bugprone-macro-parentheses)

/* Kernels that both an operator and a named function use. */
bool arithmetic_kernel(KernelCall *kernel); /* the variant is an ArithmeticOperator */
bool negate_kernel(KernelCall *kernel);
bool cast_kernel(KernelCall *kernel);

#endif
