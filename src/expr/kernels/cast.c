/* Casts of whole vectors, for the pairs of types that queries meet most. */
#include "expr/kernel.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/format.h"
#include "types/parse.h"

// NOLINTBEGIN(bugprone-macro-parentheses)

/* Runs the statement with `a` as each integer of the operand, whatever its width. */
#define FOR_INTEGERS(kernel, rows, ...)                                                            \
    switch ((kernel)->operands->layout) {                                                          \
    case LAYOUT_INT8:                                                                              \
        FOR_VALUES(int8_t, (kernel)->operands, rows, __VA_ARGS__);                                 \
        break;                                                                                     \
    case LAYOUT_INT16:                                                                             \
        FOR_VALUES(int16_t, (kernel)->operands, rows, __VA_ARGS__);                                \
        break;                                                                                     \
    case LAYOUT_INT32:                                                                             \
        FOR_VALUES(int32_t, (kernel)->operands, rows, __VA_ARGS__);                                \
        break;                                                                                     \
    default:                                                                                       \
        FOR_VALUES(int64_t, (kernel)->operands, rows, __VA_ARGS__);                                \
    }

#define DEFINE_NARROWING(name, T, largest)                                                         \
    VECTORIZED static bool name(KernelCall *kernel, Selection rows) {                              \
        T *out = kernel->result.values;                                                            \
        uint64_t bits = 0;                                                                         \
        FOR_INTEGERS(kernel, rows, out[row] = (T)a;                                                \
                     bits |= sizeof a > sizeof(T) ? magnitude_bits(a) : 0)                         \
        return bits <= (largest);                                                                  \
    }

DEFINE_NARROWING(to_int8, int8_t, INT8_MAX)
DEFINE_NARROWING(to_int16, int16_t, INT16_MAX)
DEFINE_NARROWING(to_int32, int32_t, INT32_MAX)

// NOLINTEND(bugprone-macro-parentheses)

/* What each digit string is multiplied by: microseconds in a day, or a power of ten. */
static int64_t factor_of(const KernelCall *kernel) {
    Type from = kernel->operands->type;
    return from.kind == TYPE_DATE ? MICROS_PER_DAY
                                  : (int64_t)decimal_powers[kernel->result.type.scale - from.scale];
}

VECTORIZED static bool to_int64(KernelCall *kernel, Selection rows) {
    int64_t *out = kernel->result.values;
    Type to = kernel->result.type;
    uint64_t factor = factor_of(kernel);
    int64_t largest = to.kind == TYPE_DECIMAL
                          ? (int64_t)MIN(decimal_powers[to.precision] - 1, INT64_MAX)
                          : INT64_MAX;
    uint64_t limit = largest / factor;
    uint64_t outside = 0;
    if (factor == 1 && largest >= INT32_MAX && kernel->operands->layout <= LAYOUT_INT32) {
        FOR_INTEGERS(kernel, rows, out[row] = (int64_t)a)
    } else {
        FOR_INTEGERS(kernel, rows, out[row] = (int64_t)((uint64_t)a * factor);
                     outside |= (uint64_t)a + limit > 2 * limit)
    }
    return outside == 0;
}

/* Adding an integer to the bits of this double adds it to the value too, which converts with
 * instructions that every vector unit has. It holds for integers of up to 51 bits. */
static inline double small_to_double(int64_t integer) {
    union {
        double real;
        uint64_t bits;
    } number = {0x1.8p52};
    number.bits += (uint64_t)integer;
    return number.real - 0x1.8p52;
}

VECTORIZED static bool to_double(KernelCall *kernel, Selection rows) {
    double *out = kernel->result.values;
    int scale = kernel->operands->type.scale;
    double divisor = exact_powers[scale];
    uint64_t bits = 0;
    if (scale == 0) {
        FOR_INTEGERS(kernel, rows, out[row] = small_to_double(a); bits |= magnitude_bits(a))
    } else {
        FOR_VALUES(int64_t, kernel->operands, rows, out[row] = small_to_double(a) / divisor;
                   bits |= magnitude_bits(a));
    }
    return bits >> 51 == 0;
}

static bool drop_fractions(KernelCall *kernel) {
    Type to = kernel->result.type;
    int scale = kernel->operands->type.scale;
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    int64_t unit = (int64_t)decimal_powers[MIN(scale, DECIMAL_NARROW_PRECISION)];
    uint64_t bits = 0;
    FOR_VALUES(int64_t, kernel->operands, kernel->selection, int64_t whole = a / unit;
               vector_set(&result, row, value_integer(whole)); bits |= magnitude_bits(whole));
    return scale <= DECIMAL_NARROW_PRECISION && bits <= (uint64_t)type_largest(to);
}

static bool exact_to_real(KernelCall *kernel) {
    const Vector *operand = kernel->operands;
    int scale = operand->type.scale;
    if (kernel->result.type.kind == TYPE_FLOAT) {
        float *out = kernel->result.values;
        FOR_SELECTED(row, kernel->selection,
                     out[row] = decimal_to_float((Decimal){digits_at(operand, row), scale}));
    } else if (operand->layout > LAYOUT_INT64 || scale >= EXACT_POWER_COUNT ||
               !kernel_try(kernel, to_double)) {
        double *out = kernel->result.values;
        FOR_SELECTED(row, kernel->selection,
                     out[row] = decimal_to_double((Decimal){digits_at(operand, row), scale}));
    }
    return true;
}

static bool exact_to_integer(KernelCall *kernel) {
    static bool (*const loops[])(KernelCall *, Selection) = {[LAYOUT_INT8] = to_int8,
                                                             [LAYOUT_INT16] = to_int16,
                                                             [LAYOUT_INT32] = to_int32,
                                                             [LAYOUT_INT64] = to_int64};
    if (kernel->operands->layout > LAYOUT_INT64) {
        return false;
    }
    return kernel->operands->type.scale > 0 ? drop_fractions(kernel)
                                            : kernel_try(kernel, loops[kernel->result.layout]);
}

static bool exact_to_decimal(KernelCall *kernel) {
    const Vector *operand = kernel->operands;
    Type to = kernel->result.type;
    int more_digits = to.scale - operand->type.scale;
    kernel->result.layout = LAYOUT_INT64;
    if (operand->layout <= LAYOUT_INT64 && more_digits >= 0 &&
        more_digits <= DECIMAL_NARROW_PRECISION && kernel_try(kernel, to_int64)) {
        return true;
    }
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Int128 digits = digits_at(operand, row);
        if (more_digits < 0) {
            digits = divide_half_up(digits, decimal_powers[-more_digits]);
        } else if (ckd_mul(&digits, digits, decimal_powers[more_digits])) {
            return false;
        }
        if (!decimal_fits(digits, to.precision)) {
            return false;
        }
        vector_set_digits(&kernel->result, row, digits);
    }
    return true;
}

static bool cast_exact_numbers(KernelCall *kernel) {
    Type to = kernel->result.type;
    if (to.kind == TYPE_BOOLEAN) {
        uint8_t *out = kernel->result.values;
        Vector operand = kernel->operands[0];
        FOR_SELECTED(row, kernel->selection, out[row] = digits_at(&operand, row) != 0);
        return true;
    }
    return type_is_floating(to)   ? exact_to_real(kernel)
           : type_is_integral(to) ? exact_to_integer(kernel)
                                  : to.kind == TYPE_DECIMAL && exact_to_decimal(kernel);
}

static bool doubles_to_decimal(KernelCall *kernel) {
    const double *reals = kernel->operands->values;
    Type to = kernel->result.type;
    kernel->result.layout = LAYOUT_INT64;
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Int128 digits = 0;
        if (!__builtin_isfinite(reals[row]) || !decimal_from_double(reals[row], to, &digits)) {
            return false;
        }
        vector_set_digits(&kernel->result, row, digits);
    }
    return true;
}

static bool doubles_to_integer(KernelCall *kernel) {
    const double *reals = kernel->operands->values;
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    double limit = (double)type_largest(kernel->result.type);
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        if (!(reals[row] > -limit && reals[row] < limit)) {
            return false;
        }
        vector_set(&result, row, value_integer((int64_t)reals[row]));
    }
    return true;
}

static bool cast_doubles(KernelCall *kernel) {
    Type to = kernel->result.type;
    if (to.kind == TYPE_FLOAT) {
        float *out = kernel->result.values;
        FOR_VALUES(double, kernel->operands, kernel->selection, out[row] = (float)a);
        return true;
    }
    return to.kind == TYPE_DECIMAL ? doubles_to_decimal(kernel)
                                   : type_is_integral(to) && doubles_to_integer(kernel);
}

static bool cast_from_strings(KernelCall *kernel) {
    const String *strings = kernel->operands->values;
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Value value;
        if (parse_value(string_data(&strings[row]), strings[row].length, kernel->result.type,
                        &value) != PARSED) {
            return false;
        }
        vector_set(&result, row, value);
    }
    return true;
}

/* In passes over a few rows, so that none reads what was stored a moment before. */
static bool cast_to_strings(KernelCall *kernel) {
    enum { GROUP = 64 };
    String *out = kernel->result.values;
    Selection selection = kernel->selection;
    Vector operand = kernel->operands[0];
    char *space = allocate(kernel->call.cx, selection.count * FORMATTED_SIZE);
    for (size_t first = 0; first < selection.count; first += GROUP) {
        size_t count = MIN(selection.count - first, GROUP);
        Value values[GROUP];
        uint8_t lengths[GROUP];
        for (size_t i = 0; i < count; i++) {
            vector_load(&operand, selected_row(selection, first + i), &values[i]);
        }
        format_scalars(space, operand.type, values, count, lengths);
        for (size_t i = 0; i < count; space += lengths[i++]) {
            out[selected_row(selection, first + i)] = string_view(space, lengths[i]);
        }
    }
    return true;
}

bool cast_kernel(KernelCall *kernel) {
    const Vector *operand = kernel->operands;
    Type from = operand->type;
    Type to = kernel->result.type;
    if (from.kind == TYPE_VOID || from.kind == TYPE_ARRAY) {
        return false;
    }
    bool same_digits = from.kind == TYPE_DECIMAL && to.kind == TYPE_DECIMAL &&
                       from.scale == to.scale && from.precision <= to.precision;
    if (same_digits || (type_is_bytes(from) && type_is_bytes(to)) ||
        (type_is_timestamp(from) && type_is_timestamp(to))) {
        kernel->result = *operand;
        kernel->result.type = to;
        return true;
    }
    if (from.kind == TYPE_STRING || to.kind == TYPE_STRING) {
        return from.kind == TYPE_STRING ? cast_from_strings(kernel) : cast_to_strings(kernel);
    }
    if (from.kind <= TYPE_DECIMAL) {
        return cast_exact_numbers(kernel);
    }
    if (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE) {
        double *out = kernel->result.values;
        FOR_VALUES(float, operand, kernel->selection, out[row] = a);
        return true;
    }
    if (type_is_timestamp(from) && to.kind == TYPE_DATE) {
        int32_t *out = kernel->result.values;
        FOR_VALUES(int64_t, operand, kernel->selection, out[row] = timestamp_date(a));
        return true;
    }
    if (from.kind == TYPE_DATE && type_is_timestamp(to)) {
        return kernel_try(kernel, to_int64);
    }
    return from.kind == TYPE_DOUBLE && cast_doubles(kernel);
}
