/* Spark's ANSI rules for converting between types and for the types of arithmetic. */
#include "types/coercion.h"

#include "types/decimal.h"

static bool both_arrays(Type a, Type b) { return a.kind == TYPE_ARRAY && b.kind == TYPE_ARRAY; }
static bool is_exact(Type type) { return type_is_integral(type) || type.kind == TYPE_DECIMAL; }
static bool is_atomic(Type type) { return type.kind > TYPE_VOID && type.kind < TYPE_ARRAY; }

bool cast_allowed_on_store(Type from, Type to) {
    if (both_arrays(from, to)) {
        return cast_allowed_on_store(type_element(from), type_element(to));
    }
    return from.kind == to.kind || from.kind == TYPE_VOID ||
           (type_is_numeric(from) && type_is_numeric(to)) ||
           (type_is_datetime(from) && type_is_datetime(to)) ||
           (is_atomic(from) && to.kind == TYPE_STRING);
}

bool cast_allowed_implicitly(Type from, Type to) {
    return cast_allowed_on_store(from, to) || (from.kind == TYPE_STRING && is_atomic(to));
}

static bool converts_with_number(Type number, Type other) {
    return (type_is_numeric(number) &&
            (other.kind == TYPE_BOOLEAN || other.kind == TYPE_TIMESTAMP)) ||
           (is_exact(number) && type_is_interval(other));
}

bool cast_allowed(Type from, Type to) {
    if (both_arrays(from, to)) {
        return cast_allowed(type_element(from), type_element(to));
    }
    return cast_allowed_implicitly(from, to) ||
           (from.kind == TYPE_ARRAY && to.kind == TYPE_STRING) || converts_with_number(from, to) ||
           converts_with_number(to, from);
}

Type type_as_decimal(Type type, const Value *constant) {
    static const uint8_t digits[TYPE_BIGINT + 1] = {[TYPE_BOOLEAN] = 1,
                                                    [TYPE_TINYINT] = 3,
                                                    [TYPE_SMALLINT] = 5,
                                                    [TYPE_INT] = 10,
                                                    [TYPE_BIGINT] = 20};
    if (type.kind < TYPE_BOOLEAN || type.kind > TYPE_BIGINT) {
        return type;
    }
    bool by_value = constant && !constant->is_null && type.kind > TYPE_TINYINT;
    return type_decimal(by_value ? decimal_digit_count(constant->integer) : digits[type.kind], 0);
}

/* The most digits before the point in a value of an exact type. */
static int whole_digits(Type type) {
    if (type.kind == TYPE_DECIMAL) {
        return type.precision - type.scale;
    }
    return type.kind == TYPE_BOOLEAN ? 1 : decimal_digit_count(type_largest(type));
}

static bool exact_cast_can_fail(Type from, Type to) {
    if (to.kind == TYPE_DECIMAL) {
        bool may_round_up = from.kind == TYPE_DECIMAL && from.scale > to.scale;
        return whole_digits(from) + may_round_up > whole_digits(to);
    }
    return from.kind == TYPE_DECIMAL ? whole_digits(from) >= whole_digits(to) : from.kind > to.kind;
}

bool cast_can_fail(Type from, Type to) {
    if (both_arrays(from, to)) {
        return cast_can_fail(type_element(from), type_element(to));
    }
    if (type_equal(from, to) || from.kind == TYPE_VOID || type_is_bytes(to)) {
        return false;
    }
    if (from.kind == TYPE_STRING) {
        return true;
    }
    if ((is_exact(from) || from.kind == TYPE_BOOLEAN) && is_exact(to)) {
        return exact_cast_can_fail(from, to);
    }
    /* A date can lie beyond the range of timestamps. */
    bool safe = to.kind == TYPE_BOOLEAN || type_is_floating(to) ||
                (type_is_interval(from) && type_is_interval(to)) ||
                (type_is_timestamp(from) && (type_is_datetime(to) || to.kind == TYPE_BIGINT));
    return !safe;
}

bool cast_is_lossless(Type from, Type to) {
    if (both_arrays(from, to)) {
        return cast_is_lossless(type_element(from), type_element(to));
    }
    if (type_equal(from, to) || from.kind == TYPE_VOID) {
        return true;
    }
    if ((is_exact(from) || from.kind == TYPE_BOOLEAN) && is_exact(to)) {
        return !exact_cast_can_fail(from, to) && from.scale <= to.scale;
    }
    if (is_exact(from) && type_is_floating(to)) {
        return whole_digits(from) + from.scale <= (to.kind == TYPE_FLOAT ? 6 : 15);
    }
    if (type_is_interval(from)) {
        return from.kind == to.kind && from.scale <= to.scale;
    }
    return (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE) ||
           (type_is_bytes(from) && type_is_bytes(to)) ||
           (type_is_timestamp(from) && type_is_timestamp(to));
}

/* Past 38 digits, those before the point go first. */
static Type wider_decimal(Type a, Type b) {
    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), DECIMAL_MAX_PRECISION - whole);
    return type_decimal(whole + scale, scale);
}

static Type wider_number(Type a, Type b) {
    if (type_is_floating(a) || type_is_floating(b)) {
        return type_of(TYPE_DOUBLE);
    }
    if (a.kind == TYPE_DECIMAL || b.kind == TYPE_DECIMAL) {
        return wider_decimal(type_as_decimal(a, nullptr), type_as_decimal(b, nullptr));
    }
    return a.kind > b.kind ? a : b;
}

static Type wider_than_string(Type other) {
    if (type_is_numeric(other)) {
        return type_of(type_is_integral(other) ? TYPE_BIGINT : TYPE_DOUBLE);
    }
    return is_atomic(other) && !type_is_interval(other) ? other : type_of(TYPE_UNKNOWN);
}

static Type wider(Type a, Type b, bool strings_yield) {
    if (type_equal(a, b) || b.kind == TYPE_VOID) {
        return a;
    }
    if (a.kind == TYPE_VOID) {
        return b;
    }
    if (both_arrays(a, b)) {
        Type element = wider(type_element(a), type_element(b), strings_yield);
        return element.kind == TYPE_UNKNOWN ? element : type_array_of(element);
    }
    if (type_is_numeric(a) && type_is_numeric(b)) {
        return wider_number(a, b);
    }
    if (type_is_datetime(a) && type_is_datetime(b)) {
        bool zoned = a.kind == TYPE_TIMESTAMP || b.kind == TYPE_TIMESTAMP;
        return type_of(zoned ? TYPE_TIMESTAMP : TYPE_TIMESTAMP_NTZ);
    }
    if (type_is_interval(a) && a.kind == b.kind) {
        return type_interval(MIN(a.precision, b.precision), MAX(a.scale, b.scale));
    }
    if (strings_yield && (a.kind == TYPE_STRING || b.kind == TYPE_STRING)) {
        return wider_than_string(a.kind == TYPE_STRING ? b : a);
    }
    return type_of(TYPE_UNKNOWN);
}

Type type_wider(Type a, Type b) { return wider(a, b, true); }
Type type_wider_strictly(Type a, Type b) { return wider(a, b, false); }

Type type_widest(const Type *types, size_t count) {
    Type widest = type_of(TYPE_VOID);
    for (size_t i = 0; i < count; i++) {
        widest = type_wider(widest, types[i]);
    }
    return widest;
}

bool arithmetic_coerce(ArithmeticOperator operation, Type types[2],
                       const Value *const constants[2]) {
    if (is_exact(types[0]) && is_exact(types[1]) &&
        (types[0].kind == TYPE_DECIMAL || types[1].kind == TYPE_DECIMAL)) {
        types[0] = type_as_decimal(types[0], constants[0]);
        types[1] = type_as_decimal(types[1], constants[1]);
        return true;
    }
    Type common = type_wider(types[0], types[1]);
    if (common.kind != TYPE_VOID && !type_is_numeric(common)) {
        return false;
    }
    if (operation == ARITHMETIC_INTEGRAL_DIVIDE) {
        if (type_is_floating(common)) {
            return false;
        }
        common = common.kind == TYPE_DECIMAL ? common : type_of(TYPE_BIGINT);
    } else if (common.kind == TYPE_VOID ||
               (operation == ARITHMETIC_DIVIDE &&
                (common.kind != TYPE_DECIMAL || types[0].kind == TYPE_VOID))) {
        common = type_of(TYPE_DOUBLE);
    }
    types[0] = types[1] = common;
    return true;
}

static Type decimal_arithmetic_type(ArithmeticOperator operation, Type a, Type b) {
    int scale = MAX(a.scale, b.scale);
    switch (operation) {
    case ARITHMETIC_ADD:
    case ARITHMETIC_SUBTRACT:
        return decimal_adjusted(MAX(whole_digits(a), whole_digits(b)) + scale + 1, scale);
    case ARITHMETIC_MULTIPLY:
        return decimal_adjusted(a.precision + b.precision + 1, a.scale + b.scale);
    case ARITHMETIC_DIVIDE:
        scale = MAX(6, a.scale + b.precision + 1);
        return decimal_adjusted(whole_digits(a) + b.scale + scale, scale);
    case ARITHMETIC_INTEGRAL_DIVIDE:
        return type_of(TYPE_BIGINT);
    default:
        return decimal_adjusted(MIN(whole_digits(a), whole_digits(b)) + scale, scale);
    }
}

Type arithmetic_type(ArithmeticOperator operation, Type left, Type right) {
    if (left.kind != right.kind || !type_is_numeric(left)) {
        return type_of(TYPE_UNKNOWN);
    }
    if (left.kind == TYPE_DECIMAL) {
        return decimal_arithmetic_type(operation, left, right);
    }
    bool refused = (operation == ARITHMETIC_DIVIDE && left.kind != TYPE_DOUBLE) ||
                   (operation == ARITHMETIC_INTEGRAL_DIVIDE && left.kind != TYPE_BIGINT);
    return refused ? type_of(TYPE_UNKNOWN) : left;
}

bool arithmetic_can_fail(ArithmeticOperator operation, Type left, Type right,
                         const Value *constant) {
    if (constant && constant->is_null) {
        return false;
    }
    if (operation >= ARITHMETIC_DIVIDE && (!constant || number_is_zero(right, *constant))) {
        return true;
    }
    if (type_is_floating(left) || operation == ARITHMETIC_REMAINDER) {
        return false;
    }
    if (left.kind != TYPE_DECIMAL) {
        return operation < ARITHMETIC_DIVIDE ||
               (operation == ARITHMETIC_INTEGRAL_DIVIDE && constant->integer == -1);
    }
    int room = whole_digits(arithmetic_type(operation, left, right));
    switch (operation) {
    case ARITHMETIC_MULTIPLY:
        return whole_digits(left) + whole_digits(right) >= room;
    case ARITHMETIC_DIVIDE:
        return whole_digits(left) + right.scale - decimal_digit_count(constant->decimal) + 1 > room;
    case ARITHMETIC_INTEGRAL_DIVIDE:
        return whole_digits(left) + right.scale >= room;
    case ARITHMETIC_PMOD:
        return whole_digits(right) > room;
    default:
        return MAX(whole_digits(left), whole_digits(right)) >= room;
    }
}
