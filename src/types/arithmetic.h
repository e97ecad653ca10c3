/* + - * / div % and pmod on two numbers, and negation, with Spark's errors. Generated code
 * includes this, and would take a quarter longer to compile with <math.h>. */
#ifndef PLANLAB_TYPES_ARITHMETIC_H
#define PLANLAB_TYPES_ARITHMETIC_H

#include "types/coercion.h"
#include "types/decimal.h"
#include "types/function.h"

/* The `variant` of the call's function is its ArithmeticOperator. */
Value scalar_arithmetic(Invocation *call, const Value *arguments);

/* Of a number or an interval. */
Value scalar_negate(Invocation *call, const Value *arguments);

/* A divisor isn't zero. The first two return false on overflow. */
bool decimal_arithmetic(ArithmeticOperator operation, Decimal a, Decimal b, Type type,
                        Int128 *result);

static inline bool integer_arithmetic(ArithmeticOperator operation, int64_t a, int64_t b,
                                      int64_t *result) {
    switch (operation) {
    case ARITHMETIC_ADD:
        return !ckd_add(result, a, b);
    case ARITHMETIC_SUBTRACT:
        return !ckd_sub(result, a, b);
    case ARITHMETIC_MULTIPLY:
        return !ckd_mul(result, a, b);
    case ARITHMETIC_REMAINDER:
    case ARITHMETIC_PMOD:
        *result = b == -1 ? 0 : a % b;
        *result += operation == ARITHMETIC_PMOD && *result < 0 && b > 0 ? b : 0;
        return true;
    default:
        if (b == -1) {
            return !ckd_sub(result, 0, a);
        }
        *result = a / b;
        return true;
    }
}

/* `fmod`, which takes a step for each bit of the quotient. A fused multiply-add gives the same
 * exactly, unless the division has rounded up to a whole number. */
static inline double real_remainder(double a, double b) {
    double quotient = __builtin_trunc(a / b);
    double rest = __builtin_fma(-quotient, b, a);
    bool is_exact = __builtin_fabs(quotient) < 0x1p53 && __builtin_fabs(rest) < __builtin_fabs(b) &&
                    (rest == 0 || (rest < 0) == (a < 0));
    return is_exact ? __builtin_copysign(rest, a) : __builtin_fmod(a, b);
}

static inline double real_arithmetic(ArithmeticOperator operation, double a, double b) {
    switch (operation) {
    case ARITHMETIC_ADD:
        return a + b;
    case ARITHMETIC_SUBTRACT:
        return a - b;
    case ARITHMETIC_MULTIPLY:
        return a * b;
    case ARITHMETIC_REMAINDER:
        return real_remainder(a, b);
    case ARITHMETIC_PMOD: {
        double rest = real_remainder(a, b);
        return rest < 0 ? real_remainder(rest + b, b) : rest;
    }
    default:
        return a / b;
    }
}

#endif
