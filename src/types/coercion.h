/* Which types convert to which, under Spark's ANSI rules, and what a conversion preserves. */
#ifndef PLANLAB_TYPES_COERCION_H
#define PLANLAB_TYPES_COERCION_H

#include "types/value.h"

bool cast_allowed(Type from, Type to);            /* by CAST */
bool cast_allowed_on_store(Type from, Type to);   /* by INSERT */
bool cast_allowed_implicitly(Type from, Type to); /* for an argument that must be a `to` */

/* Whether some value raises an error. */
bool cast_can_fail(Type from, Type to);

/* Whether some value becomes NULL, as NaN and the infinities do when cast to a decimal. */
static inline bool cast_can_give_null(Type from, Type to) {
    return type_is_floating(from) && to.kind == TYPE_DECIMAL;
}

/* Whether every value converts, and any two compare afterwards as they did before. */
bool cast_is_lossless(Type from, Type to);

/* The type that holds values of both, for UNION, CASE, IN and comparisons; TYPE_UNKNOWN if there is
 * none. A string yields to the other type, widened to bigint or double if that is a number. */
Type type_wider(Type a, Type b);
Type type_widest(const Type *types, size_t count); /* void for none */

/* The same, but a string goes only with a string: for VALUES, greatest, least and arrays. */
Type type_wider_strictly(Type a, Type b);

/* The decimal that holds an integral or decimal type. Given an integer constant, the smallest one
 * that holds that value, which is how a literal meets a decimal. `constant` may be NULL. */
Type type_as_decimal(Type type, const Value *constant);

typedef enum ArithmeticOperator {
    ARITHMETIC_ADD,
    ARITHMETIC_SUBTRACT,
    ARITHMETIC_MULTIPLY,
    ARITHMETIC_DIVIDE,
    ARITHMETIC_INTEGRAL_DIVIDE,
    ARITHMETIC_REMAINDER,
    ARITHMETIC_PMOD,
} ArithmeticOperator;

/* Turns the operands' types into those that the operator takes; false if they aren't numbers and
 * can't become numbers. `constants` holds each operand's value or NULL. */
bool arithmetic_coerce(ArithmeticOperator operation, Type types[2],
                       const Value *const constants[2]);

/* TYPE_UNKNOWN unless the operator takes these types as they are. */
Type arithmetic_type(ArithmeticOperator operation, Type left, Type right);

/* On these types, which the operator takes. `constant` is the right operand's value or NULL. */
bool arithmetic_can_fail(ArithmeticOperator operation, Type left, Type right,
                         const Value *constant);

#endif
