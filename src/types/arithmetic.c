/* Arithmetic on one pair of values. */
#include "types/arithmetic.h"

bool decimal_arithmetic(ArithmeticOperator operation, Decimal a, Decimal b, Type type,
                        Int128 *result) {
    switch (operation) {
    case ARITHMETIC_ADD:
        return decimal_add(a, b, type, result);
    case ARITHMETIC_SUBTRACT:
        return decimal_add(a, (Decimal){-b.digits, b.scale}, type, result);
    case ARITHMETIC_MULTIPLY:
        return decimal_multiply(a, b, type, result);
    case ARITHMETIC_DIVIDE:
        return decimal_divide(a, b, type, ROUND_HALF_UP, result);
    case ARITHMETIC_INTEGRAL_DIVIDE:
        return decimal_divide(a, b, type_decimal(DECIMAL_MAX_PRECISION, 0), ROUND_DOWN, result) &&
               *result == (int64_t)*result;
    default:
        if (!decimal_remainder(a, b, type, result)) {
            return false;
        }
        bool wraps = operation == ARITHMETIC_PMOD && *result < 0 && b.digits > 0;
        return !wraps || decimal_add((Decimal){*result, type.scale}, b, type, result);
    }
}

static Value overflows(Invocation *call, const Value *arguments) {
    static const char *const symbols[] = {"+", "-", "*", "/", "div", "%", "pmod"};
    if (call->trying) {
        return value_null();
    }
    Context *cx = call->cx;
    TypeKind kind = call->result.kind;
    const char *error_class = kind == TYPE_DECIMAL ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
                              : kind < TYPE_INT    ? "BINARY_ARITHMETIC_OVERFLOW"
                                                   : "ARITHMETIC_OVERFLOW";
    return invocation_fail(
        call, error_class, "%s %s %s overflows the type \"%s\".",
        value_for_message(cx, call->types[0], arguments[0]), symbols[call->function->variant],
        value_for_message(cx, call->types[1], arguments[1]), type_sql_name(cx, call->result));
}

Value scalar_arithmetic(Invocation *call, const Value *arguments) {
    ArithmeticOperator operation = call->function->variant;
    Value a = arguments[0];
    Value b = arguments[1];
    if (operation >= ARITHMETIC_DIVIDE && number_is_zero(call->types[1], b)) {
        bool remainder = operation >= ARITHMETIC_REMAINDER;
        return invocation_fail(call, remainder ? "REMAINDER_BY_ZERO" : "DIVIDE_BY_ZERO",
                               "Division by zero. Use `%s` to get NULL instead.",
                               remainder ? "try_mod" : "try_divide");
    }
    if (type_is_floating(call->result)) {
        double real = real_arithmetic(operation, a.real, b.real);
        return value_real(call->result.kind == TYPE_FLOAT ? (float)real : real);
    }
    Value result = value_decimal(0);
    bool fits = call->types[0].kind == TYPE_DECIMAL
                    ? decimal_arithmetic(operation, (Decimal){a.decimal, call->types[0].scale},
                                         (Decimal){b.decimal, call->types[1].scale}, call->result,
                                         &result.decimal)
                    : integer_arithmetic(operation, a.integer, b.integer, &result.integer) &&
                          type_holds(call->result, result.integer);
    return fits ? result : overflows(call, arguments);
}

Value scalar_negate(Invocation *call, const Value *arguments) {
    Type type = call->result;
    if (type_is_floating(type)) {
        return value_real(-arguments[0].real);
    }
    if (type.kind == TYPE_DECIMAL) {
        return value_decimal(-arguments[0].decimal);
    }
    if (arguments[0].integer == type_smallest(type)) {
        return invocation_fail(
            call,
            type_is_interval(type) ? "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"
                                   : "ARITHMETIC_OVERFLOW",
            "Negating %s overflows the type \"%s\".",
            value_for_message(call->cx, type, arguments[0]), type_sql_name(call->cx, type));
    }
    return value_integer(-arguments[0].integer);
}
