/* Rounding, powers, logarithms and trigonometry. */
#include "expr/functions/library.h"
#include "types/arithmetic.h"

#include <math.h>

static int sign_of(Type type, Value value) {
    if (type_is_floating(type)) {
        return (value.real > 0) - (value.real < 0);
    }
    Int128 digits = decimal_of_value(type, value).digits;
    return (digits > 0) - (digits < 0);
}

SCALAR(absolute) {
    if (type_is_floating(call->result)) {
        return value_real(fabs(arguments[0].real));
    }
    return sign_of(call->result, arguments[0]) < 0 ? scalar_negate(call, arguments) : arguments[0];
}

CAN_FAIL(integers_can_fail) {
    return signature->given[0].kind != TYPE_DECIMAL && !type_is_floating(signature->given[0]);
}

SCALAR(signum) {
    int sign = sign_of(call->types[0], arguments[0]);
    return sign == 0 && type_is_floating(call->types[0]) ? arguments[0] : value_real(sign);
}

/* ---- Rounding: the variant is a Rounding ---- */

/* Rounding can carry into one more digit. */
static Type rounded_type(Type type, int64_t scale) {
    int64_t whole = type.precision - type.scale + 1;
    if (scale < 0) {
        return decimal_bounded((int)MIN(MAX(whole, 1 - scale), DECIMAL_MAX_PRECISION), 0);
    }
    int kept = (int)MIN(scale, type.scale);
    return decimal_bounded((int)whole + kept, kept);
}

REFINE(refine_round) {
    const Value *scale = signature_constant(signature, 1);
    if (signature->wanted[0].kind == TYPE_DECIMAL) {
        signature->result = rounded_type(signature->wanted[0], scale ? scale->integer : 0);
    }
    return true;
}

/* With a scale, ceil and floor work on decimals only. */
REFINE(refine_directed) {
    Type *type = &signature->wanted[0];
    if (signature->count == 2 && type_is_floating(*type)) {
        *type = type->kind == TYPE_FLOAT ? type_decimal(14, 7) : type_decimal(30, 15);
    } else if (signature->count == 2) {
        *type = type_as_decimal(*type, nullptr);
    } else if (type->kind == TYPE_DECIMAL && type->scale == 0) {
        signature->result = *type;
        return true;
    }
    return refine_round(cx, function, signature);
}

CAN_FAIL(round_can_fail) {
    const Value *scale = signature_constant(signature, 1);
    return scale && scale->integer < 0 && !type_is_floating(signature->given[0]);
}

/* To `scale` digits after the point. */
static Decimal round_digits(Decimal number, int64_t scale, Rounding rounding) {
    if (scale >= number.scale) {
        return number;
    }
    return (Decimal){decimal_drop_digits(number.digits, number.scale - scale, rounding),
                     (int)MAX(scale, -1000)};
}

/* A double rounds as the digits that spell it do. */
static inline double round_real(double real, int64_t scale, Rounding rounding) {
    double nearest = 0;
    if (round_plainly(real, scale, &nearest)) {
        return nearest / exact_powers[scale];
    }
    return isfinite(real)
               ? decimal_to_double(round_digits(decimal_shortest(real, false), scale, rounding))
               : real;
}

SCALAR(rounded) {
    Type type = call->types[0];
    Rounding rounding = variant_of(call);
    int64_t scale = integer_or(call, arguments, 1, 0);
    if (type_is_floating(type) && call->result.kind == TYPE_BIGINT) {
        return value_integer(
            saturated((rounding == ROUND_FLOOR ? floor : ceil)(arguments[0].real)));
    }
    if (type_is_floating(type)) {
        double real = round_real(arguments[0].real, scale, rounding);
        return value_real(type.kind == TYPE_FLOAT ? (float)real : real);
    }
    bool decimal = type.kind == TYPE_DECIMAL;
    Decimal number = decimal_of_value(type, arguments[0]);
    Type room = decimal ? call->result : type_decimal(DECIMAL_MAX_PRECISION, 0);
    Int128 digits = 0;
    if (decimal_rescale(round_digits(number, scale, rounding), room, &digits) &&
        (decimal || type_holds(type, digits))) {
        return value_decimal(digits);
    }
    return invocation_fail(
        call, decimal ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "ARITHMETIC_OVERFLOW",
        "Rounding %s overflows the type \"%s\".", value_for_message(call->cx, type, arguments[0]),
        type_sql_name(call->cx, call->result));
}

VECTORIZED static bool round_kernel(KernelCall *kernel) {
    const Vector *numbers = kernel->operands;
    Rounding rounding = variant_of(&kernel->call);
    int64_t scale = kernel->call.count > 1 ? integer_at(&kernel->operands[1], 0) : 0;
    if (kernel->result.type.kind == TYPE_DOUBLE) {
        double *out = kernel->result.values;
        FOR_VALUES(double, numbers, kernel->selection, out[row] = round_real(a, scale, rounding));
        return true;
    }
    if (numbers->type.kind == TYPE_DOUBLE) {
        int64_t *out = kernel->result.values;
        FOR_VALUES(double, numbers, kernel->selection,
                   out[row] = saturated(rounding == ROUND_FLOOR ? floor(a) : ceil(a)));
        return true;
    }
    if (numbers->type.kind != TYPE_DECIMAL || scale < 0) {
        return false;
    }
    int dropped = numbers->type.scale - kernel->result.type.scale;
    kernel->result.layout = LAYOUT_INT64;
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Int128 digits = digits_at(numbers, row);
        vector_set_digits(&kernel->result, row,
                          rounding == ROUND_HALF_UP
                              ? divide_half_up(digits, decimal_powers[dropped])
                              : decimal_drop_digits(digits, dropped, rounding));
    }
    return true;
}

/* ---- Functions of doubles ---- */

static double cube_root(double x) { return (double)cbrtl(x); } /* cbrt misses 3 for 27 */
static double cotangent(double x) { return 1 / tan(x); }
static double secant(double x) { return 1 / cos(x); }
static double cosecant(double x) { return 1 / sin(x); }
static double degrees(double x) { return x * (180 / M_PI); }
static double radians(double x) { return x * (M_PI / 180); }

/* X(name, C function) */
// clang-format off
#define REAL_FUNCTIONS(X) \
    X(sqrt, sqrt) X(cbrt, cube_root) X(exp, exp) X(expm1, expm1) X(rint, rint) X(sin, sin) \
    X(cos, cos) X(tan, tan) X(cot, cotangent) X(sec, secant) X(csc, cosecant) X(asin, asin) \
    X(acos, acos) X(atan, atan) X(sinh, sinh) X(cosh, cosh) X(tanh, tanh) X(asinh, asinh) \
    X(acosh, acosh) X(atanh, atanh) X(degrees, degrees) X(radians, radians)
// clang-format on
#define LOGARITHMS(X) X(ln, log) X(log2, log2) X(log10, log10) X(log1p, log1p)

#define X(name, function) REAL_##name,
enum { REAL_FUNCTIONS(X) LOGARITHMS(X) };
#undef X

#define X(name, function) function,
static double (*const real_functions[])(double) = {REAL_FUNCTIONS(X) LOGARITHMS(X)};
#undef X

/* A logarithm is NULL at and below this. */
static double lower_bound(int variant) {
    return variant < REAL_ln ? NAN : variant == REAL_log1p ? -1 : 0;
}

SCALAR(real_function) {
    double x = arguments[0].real;
    return x <= lower_bound(variant_of(call)) ? value_null()
                                              : value_real(real_functions[variant_of(call)](x));
}

VECTORIZED static bool real_kernel(KernelCall *kernel) {
    int variant = variant_of(&kernel->call);
    double *out = kernel->result.values;
    double bound = lower_bound(variant);
    bool any_null = false;
    if (variant == REAL_sqrt) {
        Selection rows = selection_hull(kernel->selection, 2);
        FOR_VALUES(double, kernel->operands, rows, out[row] = sqrt(a));
    } else {
        FOR_VALUES(double, kernel->operands, kernel->selection,
                   out[row] = real_functions[variant](a);
                   any_null |= a <= bound);
    }
    return !any_null;
}

SCALAR(logarithm) {
    double base = arguments[0].real;
    double x = arguments[call->count - 1].real;
    if (base <= 0 || x <= 0) {
        return value_null();
    }
    return value_real(call->count == 1 ? log(x) : log(x) / log(base));
}

/* Unlike C, Java has no answer for 1 to the power of NaN or infinity. */
SCALAR(power) {
    double base = arguments[0].real;
    double exponent = arguments[1].real;
    if (exponent == 2) {
        return value_real(base * base);
    }
    return value_real(fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent));
}

SCALAR(angle) { return value_real(atan2(arguments[0].real + 0.0, arguments[1].real + 0.0)); }
SCALAR(hypotenuse) { return value_real(hypot(arguments[0].real, arguments[1].real)); }
SCALAR(pi) { return value_real(M_PI); }
SCALAR(euler) { return value_real(M_E); }

SCALAR(factorial) {
    int64_t product = 1;
    if (arguments[0].integer < 0 || arguments[0].integer > 20) {
        return value_null();
    }
    for (int64_t factor = 2; factor <= arguments[0].integer; factor++) {
        product *= factor;
    }
    return value_integer(product);
}

static double as_real(Type type, Value value) {
    return type_is_interval(type) ? (double)value.integer : value.real;
}

SCALAR(width_bucket) {
    double value = as_real(call->types[0], arguments[0]);
    double first = as_real(call->types[1], arguments[1]);
    double last = as_real(call->types[2], arguments[2]);
    int64_t count = arguments[3].integer;
    if (count <= 0 || count == INT64_MAX || isnan(value) || first == last || !isfinite(first) ||
        !isfinite(last)) {
        return value_null();
    }
    bool rising = first < last;
    if (rising ? value < first : value > first) {
        return value_integer(0);
    }
    bool past = rising ? value >= last : value <= last;
    return value_integer(
        MIN(past ? count : saturated((double)count * (value - first) / (last - first)), count) + 1);
}

#define BUCKET_FORM(type) type ", " type ", " type ", bigint -> bigint"
#define ROUND_FORMS "numeric, int!? -> same"
#define DIRECTED_FORMS "=decimal -> _; =bigint -> bigint; double -> bigint; numeric, =int! -> _"
#define ROUNDING(name, forms, how, refinement, ...)                                                \
    FUNCTION(name, forms, rounded, STRICT | FAILS, .variant = (how), .refine = (refinement),       \
             .can_fail = round_can_fail, .kernel = round_kernel, __VA_ARGS__)
#define REAL_ROW(name, traits)                                                                     \
    FUNCTION(#name, "double -> double", real_function, traits, .variant = REAL_##name,             \
             .kernel = real_kernel),
#define TOTAL_ROW(name, function) REAL_ROW(name, STRICT)
#define LOGARITHM_ROW(name, function) REAL_ROW(name, PARTIAL)

// clang-format off
const Function math_functions[] = {
    FUNCTION("abs", "numeric -> same; interval -> same", absolute, STRICT | FAILS,
             .variant = true, .kernel = negate_kernel, .can_fail = integers_can_fail),
    FUNCTION("sign", "=interval -> double; double -> double", signum, STRICT, .aliases = "signum"),
    ROUNDING("round", ROUND_FORMS, ROUND_HALF_UP, refine_round),
    ROUNDING("bround", ROUND_FORMS, ROUND_HALF_EVEN, refine_round),
    ROUNDING("floor", DIRECTED_FORMS, ROUND_FLOOR, refine_directed),
    ROUNDING("ceil", DIRECTED_FORMS, ROUND_CEILING, refine_directed, .aliases = "ceiling"),
    REAL_FUNCTIONS(TOTAL_ROW)
    LOGARITHMS(LOGARITHM_ROW)
    FUNCTION("log", "double, double? -> double", logarithm, PARTIAL),
    FUNCTION("power", "double, double -> double", power, STRICT, .aliases = "pow"),
    FUNCTION("atan2", "double, double -> double", angle, STRICT),
    FUNCTION("hypot", "double, double -> double", hypotenuse, STRICT),
    FUNCTION("pi", "-> double", pi, TRAIT_NEVER_NULL),
    FUNCTION("e", "-> double", euler, TRAIT_NEVER_NULL),
    FUNCTION("factorial", "int -> bigint", factorial, PARTIAL),
    FUNCTION("width_bucket", BUCKET_FORM("double") "; " BUCKET_FORM("year_month") "; " BUCKET_FORM("day_time"),
             width_bucket, PARTIAL),
    {},
};
// clang-format on
