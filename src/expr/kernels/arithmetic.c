/* Arithmetic on vectors. A loop only notes an overflow; the scalar function finds the row. */
#include "types/arithmetic.h"
#include "expr/operators.h"
#include "types/decimal.h"

#include <math.h>

// NOLINTBEGIN(bugprone-macro-parentheses)

#define LEFT (&kernel->operands[0])
#define RIGHT (&kernel->operands[1])

static ArithmeticOperator operation_of(const KernelCall *kernel) {
    return kernel->call.function->variant;
}

/* ---- Integers ---- */

/* A sum overflows if its sign differs from that of both addends. */
#define DEFINE_ADDITIVE(name, T, Unsigned)                                                         \
    VECTORIZED static bool name(KernelCall *kernel, Selection rows) {                              \
        T *out = kernel->result.values;                                                            \
        T signs = 0;                                                                               \
        if (operation_of(kernel) == ARITHMETIC_ADD) {                                              \
            FOR_PAIRS(T, LEFT, RIGHT, rows, T sum = (T)((Unsigned)a + (Unsigned)b);                \
                      out[row] = sum; signs |= (a ^ sum) & (b ^ sum));                             \
        } else {                                                                                   \
            FOR_PAIRS(T, LEFT, RIGHT, rows, T rest = (T)((Unsigned)a - (Unsigned)b);               \
                      out[row] = rest; signs |= (a ^ b) & (a ^ rest));                             \
        }                                                                                          \
        return signs >= 0;                                                                         \
    }

DEFINE_ADDITIVE(add_int32, int32_t, uint32_t)
DEFINE_ADDITIVE(add_int64, int64_t, uint64_t)

/* Nonzero unless the number fits 32 bits. */
static inline uint64_t past_32_bits(int64_t number) {
    return ((uint64_t)number + (1U << 31)) >> 32;
}

VECTORIZED static bool multiply_int32(KernelCall *kernel, Selection rows) {
    int32_t *out = kernel->result.values;
    uint64_t excess = 0;
    FOR_PAIRS(int32_t, LEFT, RIGHT, rows, int64_t product = (int64_t)a * b;
              out[row] = (int32_t)product; excess |= past_32_bits(product));
    return excess == 0;
}

VECTORIZED static bool multiply_int64(KernelCall *kernel, Selection rows) {
    int64_t *out = kernel->result.values;
    bool overflow = false;
    FOR_PAIRS(int64_t, LEFT, RIGHT, rows, overflow |= ckd_mul(&out[row], a, b));
    return !overflow;
}

/* Doubles divide integers of 32 bits exactly, and have vector instructions for it. */
static inline int32_t small_quotient(int32_t a, int32_t b, uint32_t *declined) {
    uint32_t may_fail = (uint32_t)b + 1 <= 1;
    *declined |= may_fail;
    return (int32_t)((double)a / (double)(b + 2 * (int32_t)may_fail));
}

#define DEFINE_DIVISION(name, T)                                                                   \
    VECTORIZED static bool name(KernelCall *kernel, Selection rows) {                              \
        T *out = kernel->result.values;                                                            \
        int32_t divides = operation_of(kernel) == ARITHMETIC_INTEGRAL_DIVIDE ? -1 : 0;             \
        int32_t wraps = operation_of(kernel) == ARITHMETIC_PMOD ? -1 : 0;                          \
        uint32_t declined = 0;                                                                     \
        uint64_t excess = 0;                                                                       \
        FOR_PAIRS(T, LEFT, RIGHT, rows,                                                            \
                  int32_t quotient = small_quotient((int32_t)a, (int32_t)b, &declined);            \
                  int32_t rest = (int32_t)((uint32_t)a - (uint32_t)quotient * (uint32_t)b);        \
                  rest += wraps & rest >> 31 & MAX((int32_t)b, 0);                                 \
                  out[row] = (quotient & divides) | (rest & ~divides);                             \
                  excess |= sizeof a > 4 ? past_32_bits(a) | past_32_bits(b) : 0);                 \
        return (declined | excess) == 0;                                                           \
    }

DEFINE_DIVISION(divide_int32, int32_t)
DEFINE_DIVISION(divide_int64, int64_t)

/* Any operator at any width, a row at a time. */
static bool any_integers(KernelCall *kernel) {
    ArithmeticOperator operation = operation_of(kernel);
    Vector left = *LEFT;
    Vector right = *RIGHT;
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    int64_t largest = type_largest(kernel->result.type);
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        int64_t b = integer_at(&right, row);
        int64_t value = 0;
        if ((b == 0 && operation >= ARITHMETIC_DIVIDE) ||
            !integer_arithmetic(operation, integer_at(&left, row), b, &value) || value > largest ||
            value < -largest - 1) {
            return false;
        }
        vector_set(&result, row, value_integer(value));
    }
    return true;
}

static bool integer_kernel(KernelCall *kernel) {
    ArithmeticOperator operation = operation_of(kernel);
    bool is_int = kernel->result.layout == LAYOUT_INT32;
    if (kernel->result.layout < LAYOUT_INT32) {
        return any_integers(kernel);
    }
    if (operation >= ARITHMETIC_DIVIDE) {
        return kernel_try(kernel, is_int ? divide_int32 : divide_int64) || any_integers(kernel);
    }
    if (operation == ARITHMETIC_MULTIPLY) {
        return kernel_try(kernel, is_int ? multiply_int32 : multiply_int64);
    }
    return kernel_try(kernel, is_int ? add_int32 : add_int64);
}

/* ---- Floating point ---- */

#define DEFINE_REAL(name, T)                                                                       \
    VECTORIZED static bool name(KernelCall *kernel, Selection rows) {                              \
        T *out = kernel->result.values;                                                            \
        switch (operation_of(kernel)) {                                                            \
        case ARITHMETIC_ADD:                                                                       \
            FOR_PAIRS(T, LEFT, RIGHT, rows, out[row] = a + b);                                     \
            return true;                                                                           \
        case ARITHMETIC_SUBTRACT:                                                                  \
            FOR_PAIRS(T, LEFT, RIGHT, rows, out[row] = a - b);                                     \
            return true;                                                                           \
        case ARITHMETIC_MULTIPLY:                                                                  \
            FOR_PAIRS(T, LEFT, RIGHT, rows, out[row] = a * b);                                     \
            return true;                                                                           \
        default:                                                                                   \
            return false;                                                                          \
        }                                                                                          \
    }

DEFINE_REAL(compute_floats, float)
DEFINE_REAL(compute_doubles, double)

VECTORIZED static bool divide_doubles(KernelCall *kernel, Selection rows) {
    double *out = kernel->result.values;
    int64_t by_zero = 0;
    FOR_PAIRS(double, LEFT, RIGHT, rows, out[row] = a / b; by_zero |= b == 0 ? 1 : 0);
    return by_zero == 0;
}

/* ---- Decimals ---- */

/* Operands of different scales, with a result that keeps the larger. */
VECTORIZED static bool add_rescaling(KernelCall *kernel, Selection rows) {
    int64_t *out = kernel->result.values;
    int scale = kernel->result.type.scale;
    int64_t left_factor = (int64_t)decimal_powers[scale - LEFT->type.scale];
    int64_t right_factor = (int64_t)decimal_powers[scale - RIGHT->type.scale];
    uint64_t signed_factor = operation_of(kernel) == ARITHMETIC_ADD ? right_factor : -right_factor;
    uint64_t left_bits = 0;
    uint64_t right_bits = 0;
    FOR_PAIRS(int64_t, LEFT, RIGHT, rows,
              out[row] = (int64_t)((uint64_t)a * left_factor + (uint64_t)b * signed_factor);
              left_bits |= magnitude_bits(a); right_bits |= magnitude_bits(b));
    return ((Int128)left_bits + 1) * left_factor + ((Int128)right_bits + 1) * right_factor <=
           INT64_MAX;
}

/* In 64 bits, where nothing is rounded. A result that fits them also fits its type. */
static bool narrow_decimal_kernel(KernelCall *kernel) {
    ArithmeticOperator operation = operation_of(kernel);
    int left = LEFT->type.scale;
    int right = RIGHT->type.scale;
    int scale = kernel->result.type.scale;
    if (LEFT->layout != LAYOUT_INT64 || RIGHT->layout != LAYOUT_INT64) {
        return false;
    }
    if (operation == ARITHMETIC_MULTIPLY) {
        return scale == left + right && kernel_try(kernel, multiply_int64);
    }
    return operation <= ARITHMETIC_SUBTRACT && scale == MAX(left, right) &&
           scale - MIN(left, right) <= DECIMAL_NARROW_PRECISION &&
           kernel_try(kernel, left == right ? add_int64 : add_rescaling);
}

/* The usual cases within 128 bits, with no call. `factors` scale the two operands and then divide
 * the result; the last is 1 unless digits are rounded off. */
static inline bool try_in_128_bits(ArithmeticOperator operation, Int128 a, Int128 b,
                                   const int64_t factors[3], Int128 *result) {
    if (operation == ARITHMETIC_DIVIDE) {
        if (a != (int64_t)a || b == 0) {
            return false;
        }
        *result = divide_half_up((Int128)(int64_t)a * factors[0], b);
        return true;
    }
    if (operation == ARITHMETIC_REMAINDER) {
        int64_t dividend = 0;
        int64_t divisor = 0;
        bool fits =
            !ckd_mul(&dividend, a, factors[0]) && !ckd_mul(&divisor, b, factors[1]) && divisor > 0;
        *result = fits ? dividend % divisor : 0;
        return fits;
    }
    bool overflow = false;
    if (operation == ARITHMETIC_MULTIPLY) {
        overflow = ckd_mul(result, a, b);
    } else {
        overflow = ckd_mul(&a, a, factors[0]);
        overflow |= ckd_mul(&b, b, factors[1]);
        overflow |= ckd_add(result, a, b);
    }
    *result = factors[2] == 1 ? *result : divide_half_up(*result, factors[2]);
    return !overflow;
}

/* False if one doesn't fit 64 bits, or the operator has no such short path. */
static bool find_factors(const KernelCall *kernel, int64_t factors[3]) {
    ArithmeticOperator operation = operation_of(kernel);
    int left = LEFT->type.scale;
    int right = RIGHT->type.scale;
    int scale = kernel->result.type.scale;
    int common = MAX(left, right);
    int exponents[][3] = {
        [ARITHMETIC_ADD] = {common - left, common - right, common - scale},
        [ARITHMETIC_SUBTRACT] = {common - left, common - right, common - scale},
        [ARITHMETIC_MULTIPLY] = {0, 0, left + right - scale},
        [ARITHMETIC_DIVIDE] = {scale + right - left, 0, 0},
        [ARITHMETIC_INTEGRAL_DIVIDE] = {-1},
        [ARITHMETIC_REMAINDER] = {common - left, common - right, 0},
        [ARITHMETIC_PMOD] = {-1},
    };
    for (int i = 0; i < 3; i++) {
        if ((unsigned)exponents[operation][i] > DECIMAL_NARROW_PRECISION) {
            return false;
        }
        factors[i] = (int64_t)decimal_powers[exponents[operation][i]];
    }
    factors[1] *= operation == ARITHMETIC_SUBTRACT ? -1 : 1;
    return true;
}

/* A row at a time. Results go into 64 bits until one needs more. */
VECTORIZED static bool any_decimals(KernelCall *kernel) {
    ArithmeticOperator operation = operation_of(kernel);
    Vector left = *LEFT;
    Vector right = *RIGHT;
    Vector *result = &kernel->result;
    Selection selection = kernel->selection;
    int64_t factors[3] = {};
    bool has_short_path = find_factors(kernel, factors);
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        Int128 a = digits_at(&left, row);
        Int128 b = digits_at(&right, row);
        Int128 digits = 0;
        if (!has_short_path || !try_in_128_bits(operation, a, b, factors, &digits) ||
            !decimal_fits(digits, result->type.precision)) {
            Int128 exact = 0;
            if ((b == 0 && operation >= ARITHMETIC_DIVIDE) ||
                !decimal_arithmetic(operation, (Decimal){a, left.type.scale},
                                    (Decimal){b, right.type.scale}, result->type, &exact)) {
                return false;
            }
            digits = exact;
        }
        vector_set_digits(result, row, digits);
    }
    return true;
}

bool arithmetic_kernel(KernelCall *kernel) {
    switch (LEFT->type.kind) {
    case TYPE_DECIMAL:
        kernel->result.layout = LAYOUT_INT64;
        return narrow_decimal_kernel(kernel) || any_decimals(kernel);
    case TYPE_FLOAT:
        return compute_floats(kernel, kernel_rows(kernel));
    case TYPE_DOUBLE:
        return operation_of(kernel) == ARITHMETIC_DIVIDE
                   ? kernel_try(kernel, divide_doubles)
                   : compute_doubles(kernel, kernel_rows(kernel));
    default:
        return integer_kernel(kernel);
    }
}

/* ---- Negation. If the variant is true, only of negative numbers: that is abs. ---- */

#define NEGATE_INTEGERS(T, Unsigned)                                                               \
    do {                                                                                           \
        T *out = kernel->result.values;                                                            \
        T signs = 0;                                                                               \
        FOR_VALUES(T, LEFT, rows, T negated = (T)(0 - (Unsigned)a);                                \
                   out[row] = a >= 0 && absolute ? a : negated; signs |= a & negated);             \
        return signs >= 0;                                                                         \
    } while (0)

VECTORIZED static bool negate(KernelCall *kernel, Selection rows) {
    bool absolute = kernel->call.function->variant;
    kernel->result.layout = LEFT->layout;
    switch (LEFT->layout) {
    case LAYOUT_INT32:
        NEGATE_INTEGERS(int32_t, uint32_t);
    case LAYOUT_INT64:
        NEGATE_INTEGERS(int64_t, uint64_t);
    case LAYOUT_DOUBLE: {
        double *out = kernel->result.values;
        FOR_VALUES(double, LEFT, rows, out[row] = absolute ? fabs(a) : -a);
        return true;
    }
    default:
        return false;
    }
}

bool negate_kernel(KernelCall *kernel) { return kernel_try(kernel, negate); }

// NOLINTEND(bugprone-macro-parentheses)
