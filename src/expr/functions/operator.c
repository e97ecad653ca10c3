/* Arithmetic that is a call: on dates, timestamps and intervals, the try_ family, and pmod. The
 * variant is an ArithmeticOperator. */
#include "expr/functions/library.h"
#include "types/arithmetic.h"
#include "types/calendar.h"
#include "types/cast.h"

#include <math.h>

static bool is_temporal(Type type) { return type_is_datetime(type) || type_is_interval(type); }

static Type full_interval(TypeKind kind) {
    return kind == TYPE_YEAR_MONTH ? type_interval(UNIT_YEAR, UNIT_MONTH)
                                   : type_interval(UNIT_DAY, UNIT_SECOND);
}

/* ---- Types: each function turns the given into the wanted, and returns the result's ---- */

/* A point in time moved by `amount`. */
static Type shifted_type(Type *point, Type *amount) {
    if (amount->kind == TYPE_VOID && type_is_datetime(*point)) {
        *amount = full_interval(TYPE_DAY_TIME);
    }
    if (point->kind == TYPE_DATE && type_is_integral(*amount) && amount->kind != TYPE_BIGINT) {
        *amount = type_of(TYPE_INT);
        return *point;
    }
    if (point->kind == TYPE_DATE && amount->kind == TYPE_DAY_TIME && amount->scale != UNIT_DAY) {
        *point = type_of(TYPE_TIMESTAMP);
    }
    bool fits = type_is_datetime(*point)
                    ? type_is_interval(*amount)
                    : point->kind == TYPE_STRING && amount->kind == TYPE_DAY_TIME;
    return fits ? *point : type_of(TYPE_UNKNOWN);
}

static Type additive_type(ArithmeticOperator operation, Type types[2]) {
    Type common = type_wider(types[0], types[1]);
    if (type_is_interval(common)) {
        return types[0] = types[1] = common;
    }
    if (operation == ARITHMETIC_SUBTRACT && type_is_datetime(common)) {
        types[0] = types[1] = common;
        return type_interval(UNIT_DAY, common.kind == TYPE_DATE ? UNIT_DAY : UNIT_SECOND);
    }
    bool swapped =
        operation == ARITHMETIC_ADD && (type_is_datetime(types[1]) || types[1].kind == TYPE_STRING);
    return shifted_type(&types[swapped], &types[!swapped]);
}

static Type scaled_type(Type interval, Type *factor) {
    if (factor->kind == TYPE_VOID || factor->kind == TYPE_STRING) {
        *factor = type_of(TYPE_DOUBLE);
    }
    return type_is_interval(interval) && type_is_numeric(*factor) ? full_interval(interval.kind)
                                                                  : type_of(TYPE_UNKNOWN);
}

static Type temporal_type(ArithmeticOperator operation, Type types[2]) {
    bool swapped = operation == ARITHMETIC_MULTIPLY && type_is_interval(types[1]);
    switch (operation) {
    case ARITHMETIC_ADD:
    case ARITHMETIC_SUBTRACT:
        return additive_type(operation, types);
    case ARITHMETIC_MULTIPLY:
    case ARITHMETIC_DIVIDE:
        return scaled_type(types[swapped], &types[!swapped]);
    default:
        types[0] = types[1] = type_wider(types[0], types[1]);
        return type_of(operation == ARITHMETIC_INTEGRAL_DIVIDE && type_is_interval(types[0])
                           ? TYPE_BIGINT
                           : TYPE_UNKNOWN);
    }
}

REFINE(refine_arithmetic) {
    Type *types = signature->wanted;
    if (is_temporal(types[0]) || is_temporal(types[1])) {
        signature->result = temporal_type(function->variant, types);
    } else if (arithmetic_coerce(function->variant, types, signature->constants)) {
        signature->result = arithmetic_type(function->variant, types[0], types[1]);
    } else {
        signature->result = type_of(TYPE_UNKNOWN);
    }
    return signature->result.kind != TYPE_UNKNOWN ||
           signature_reject(cx, signature, "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
                            "`%s` can't take (%s).",
                            function->operator ? function->operator : function->name,
                            signature_types(cx, signature));
}

/* ---- Values ---- */

static Value shift(Invocation *call, Type type, int64_t point, Type unit, Int128 amount) {
    bool is_date = type.kind == TYPE_DATE;
    if (unit.kind == TYPE_YEAR_MONTH) {
        int32_t date = is_date ? (int32_t)point : timestamp_date(point);
        bool valid = date_add_months(date, (int64_t)amount, &date);
        return valid ? checked_time(call,
                                    is_date ? date
                                            : (Int128)date * MICROS_PER_DAY + timestamp_time(point))
                     : time_overflows(call);
    }
    return checked_time(
        call, point + (is_date && unit.kind == TYPE_DAY_TIME ? amount / MICROS_PER_DAY : amount));
}

/* A string is read as a timestamp and written back. */
static Value shift_string(Invocation *call, Value text, Type unit, Int128 amount) {
    Type string = call->result;
    Invocation inner = *call;
    inner.types = &string;
    inner.result = type_of(TYPE_TIMESTAMP);
    Value point = scalar_cast(&inner, &text);
    call->zones = inner.zones;
    point = point.is_null ? point : shift(&inner, inner.result, point.integer, unit, amount);
    return cast_value(call->cx, inner.result, string, point);
}

static Value add_temporal(Invocation *call, const Value *arguments) {
    const Type *types = call->types;
    int sign = variant_of(call) == ARITHMETIC_ADD ? 1 : -1;
    if (type_is_interval(call->result)) {
        Int128 sum = arguments[0].integer + (Int128)sign * arguments[1].integer;
        return checked_time(call, types[0].kind == TYPE_DATE ? sum * MICROS_PER_DAY : sum);
    }
    size_t point = type_equal(types[0], call->result) ? 0 : 1;
    Int128 amount = (Int128)sign * arguments[!point].integer;
    return call->result.kind == TYPE_STRING
               ? shift_string(call, arguments[point], types[!point], amount)
               : shift(call, call->result, arguments[point].integer, types[!point], amount);
}

static Value scale_interval(Invocation *call, int64_t interval, Type type, Value factor) {
    ArithmeticOperator operation = variant_of(call);
    if (operation != ARITHMETIC_MULTIPLY && number_is_zero(type, factor)) {
        return invocation_fail(
            call, type_is_interval(type) ? "DIVIDE_BY_ZERO" : "INTERVAL_DIVIDED_BY_ZERO",
            "Division by zero. Use `try_divide` to get NULL instead.");
    }
    if (type_is_floating(type)) {
        double real = round(real_arithmetic(operation, (double)interval, factor.real));
        bool valid = fabs(real) <= 0x1p63;
        return valid ? checked_time(call, (Int128)real) : time_overflows(call);
    }
    Int128 result = 0;
    bool valid =
        decimal_arithmetic(operation, (Decimal){interval, 0}, decimal_of_value(type, factor),
                           type_decimal(DECIMAL_MAX_PRECISION, 0), &result);
    return valid ? checked_time(call, result) : time_overflows(call);
}

SCALAR(arithmetic) {
    if (!is_temporal(call->types[0]) && !is_temporal(call->types[1])) {
        return scalar_arithmetic(call, arguments);
    }
    if (variant_of(call) <= ARITHMETIC_SUBTRACT) {
        return add_temporal(call, arguments);
    }
    size_t interval = type_is_interval(call->types[0]) ? 0 : 1;
    return scale_interval(call, arguments[interval].integer, call->types[!interval],
                          arguments[!interval]);
}

/* A date moved by a constant number of days. */
VECTORIZED static bool shift_dates(KernelCall *kernel, Selection rows) {
    int32_t *out = kernel->result.values;
    int64_t days = integer_at(&kernel->operands[1], 0) / MICROS_PER_DAY;
    uint32_t step = (uint32_t)(variant_of(&kernel->call) == ARITHMETIC_ADD ? days : -days);
    int32_t signs = 0;
    FOR_VALUES(int32_t, kernel->operands, rows, int32_t date = (int32_t)((uint32_t)a + step);
               out[row] = date; signs |= (a ^ date) & ((int32_t)step ^ date));
    return signs >= 0;
}

VECTORIZED static bool subtract_dates(KernelCall *kernel, Selection rows) {
    int64_t *out = kernel->result.values;
    uint64_t bits = 0;
    FOR_PAIRS(int32_t, &kernel->operands[0], &kernel->operands[1], rows,
              int64_t days = (int64_t)a - b;
              out[row] = (int64_t)((uint64_t)days * MICROS_PER_DAY); bits |= magnitude_bits(days));
    return bits < INT64_MAX / MICROS_PER_DAY;
}

static bool operator_kernel(KernelCall *kernel) {
    const Vector *operands = kernel->operands;
    if (!is_temporal(operands[0].type) && !is_temporal(operands[1].type)) {
        return arithmetic_kernel(kernel);
    }
    if (operands[1].type.kind == TYPE_DAY_TIME && operands[0].type.kind == TYPE_DATE) {
        return operands[1].encoding == ENCODING_CONSTANT && kernel_try(kernel, shift_dates);
    }
    if (operands[0].type.kind == TYPE_DATE && operands[1].type.kind == TYPE_DATE) {
        return kernel_try(kernel, subtract_dates);
    }
    bool plain_sum = operands[0].layout == LAYOUT_INT64 && operands[1].layout == LAYOUT_INT64 &&
                     variant_of(&kernel->call) <= ARITHMETIC_SUBTRACT;
    return plain_sum && arithmetic_kernel(kernel);
}

CAN_FAIL(pmod_can_fail) {
    return arithmetic_can_fail(ARITHMETIC_PMOD, signature->given[0], signature->given[1],
                               signature->constants[1]);
}

SCALAR(unchanged) { return arguments[0]; }

/* ---- Intervals from their fields. The variant is the first unit. ---- */

SCALAR(make_interval) {
    Int128 total = 0;
    for (size_t i = 0; i < call->count; i++) {
        IntervalUnit unit = variant_of(call) + i;
        total += unit == UNIT_SECOND ? arguments[i].decimal
                                     : (Int128)arguments[i].integer * interval_unit_size(unit);
    }
    return checked_time(call, total);
}

#define OPERATOR(name, which, traits, ...)                                                         \
    FUNCTION(name, "any, any -> _", arithmetic, traits, .variant = ARITHMETIC_##which,             \
             .refine = refine_arithmetic, .kernel = operator_kernel, __VA_ARGS__)

// clang-format off
const Function operator_functions[] = {
    OPERATOR("temporal_add", ADD, STRICT | FAILS, .operator = "+"),
    OPERATOR("temporal_subtract", SUBTRACT, STRICT | FAILS, .operator = "-"),
    OPERATOR("temporal_multiply", MULTIPLY, STRICT | FAILS, .operator = "*"),
    OPERATOR("temporal_divide", DIVIDE, STRICT | FAILS, .operator = "/"),
    OPERATOR("temporal_div", INTEGRAL_DIVIDE, STRICT | FAILS, .operator = "div"),
    FUNCTION("temporal_negate", "interval -> same", scalar_negate, STRICT | FAILS, .operator = "-"),
    OPERATOR("try_add", ADD, TRYING | TRAIT_TRIES_CASTS),
    OPERATOR("try_subtract", SUBTRACT, TRYING | TRAIT_TRIES_CASTS),
    OPERATOR("try_multiply", MULTIPLY, TRYING | TRAIT_TRIES_CASTS),
    OPERATOR("try_divide", DIVIDE, TRYING | TRAIT_TRIES_CASTS),
    OPERATOR("try_mod", REMAINDER, TRYING | TRAIT_TRIES_CASTS),
    OPERATOR("pmod", PMOD, STRICT | FAILS, .can_fail = pmod_can_fail),
    FUNCTION("positive", "numeric -> same; interval -> same", unchanged, STRICT),
    FUNCTION("make_ym_interval", "int?, int? -> year_month", make_interval, STRICT | FAILS, .variant = UNIT_YEAR),
    FUNCTION("make_dt_interval", "int?, int?, int?, seconds? -> day_time", make_interval, STRICT | FAILS,
             .variant = UNIT_DAY),
    {},
};
// clang-format on
