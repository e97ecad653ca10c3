/* Operators on the bits of integers. */
#include "expr/functions/library.h"

typedef enum BitOperator {
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_UNSIGNED
} BitOperator;

static int width_of(Type type) { return 8 * (int)layout_size(type_layout(type)); }

/* A shift counts modulo the width, which is 32 or 64. */
static inline int64_t combine_bits(BitOperator operation, int width, int64_t a, int64_t b) {
    int count = (int)(b & (width - 1));
    int spare = 64 - width;
    switch (operation) {
    case BIT_AND:
        return a & b;
    case BIT_OR:
        return a | b;
    case BIT_XOR:
        return a ^ b;
    case SHIFT_LEFT:
        return (int64_t)((uint64_t)a << count << spare) >> spare;
    case SHIFT_RIGHT:
        return a >> count;
    default:
        return (int64_t)((uint64_t)a << spare >> count) >> spare;
    }
}

SCALAR(bits) {
    return value_integer(combine_bits(variant_of(call), width_of(call->result),
                                      arguments[0].integer, arguments[1].integer));
}

/* One loop for all three: a | b is (a & b) ^ (a ^ b). */
#define COMBINE_ALL(T)                                                                             \
    FOR_PAIRS(T, &left, &right, kernel_rows(kernel),                                               \
              ((T *)result.values)[row] = (a & b & (T)with_and) ^ ((a ^ b) & (T)with_xor))

VECTORIZED static bool bits_kernel(KernelCall *kernel) {
    BitOperator operation = variant_of(&kernel->call);
    int width = width_of(kernel->result.type);
    int with_and = -(operation != BIT_XOR);
    int with_xor = -(operation != BIT_AND);
    Vector left = kernel->operands[0];
    Vector right = kernel->operands[1];
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    if (operation <= BIT_XOR && width == 32) {
        COMBINE_ALL(int32_t);
    } else if (operation <= BIT_XOR && width == 64) {
        COMBINE_ALL(int64_t);
    } else {
        FOR_SELECTED(row, kernel->selection,
                     vector_set(&result, row,
                                value_integer(combine_bits(operation, width, integer_at(&left, row),
                                                           integer_at(&right, row)))));
    }
    return true;
}

REFINE(refine_bitwise) {
    Type type = type_wider(signature->given[0], signature->given[1]);
    type = type.kind == TYPE_VOID ? type_of(TYPE_INT) : type;
    signature->result = signature->wanted[0] = signature->wanted[1] = type;
    return type_is_integral(type) ||
           signature_reject(cx, signature, "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE",
                            "The operator %s takes integers, not (%s).", function->operator,
                            signature_types(cx, signature));
}

SCALAR(complement) { return value_integer(~arguments[0].integer); }

/* Of the value as a bigint, whatever its type. */
SCALAR(bit_count) { return value_integer(__builtin_popcountll((uint64_t)arguments[0].integer)); }

SCALAR(bit_get) {
    int64_t position = arguments[1].integer;
    if (position < 0 || position >= width_of(call->types[0])) {
        return invocation_fail(call, "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
                               "The position %lld is not from 0 to %d.", (long long)position,
                               width_of(call->types[0]) - 1);
    }
    return value_integer(arguments[0].integer >> position & 1);
}

#define BITWISE(name, symbol, which)                                                               \
    FUNCTION(name, "any, any -> _", bits, STRICT, .operator = (symbol), .variant = (which),        \
             .refine = refine_bitwise, .kernel = bits_kernel)
#define SHIFT(name, which)                                                                         \
    FUNCTION(name, "=bigint, int -> bigint; int, int -> int", bits, STRICT, .variant = (which),    \
             .kernel = bits_kernel)

const Function bit_functions[] = {
    BITWISE("bitwise_and", "&", BIT_AND),
    BITWISE("bitwise_or", "|", BIT_OR),
    BITWISE("bitwise_xor", "^", BIT_XOR),
    FUNCTION("bitwise_not", "integral -> same", complement, STRICT, .operator = "~"),
    SHIFT("shiftleft", SHIFT_LEFT),
    SHIFT("shiftright", SHIFT_RIGHT),
    SHIFT("shiftrightunsigned", SHIFT_RIGHT_UNSIGNED),
    FUNCTION("bit_count", "integral -> int; =boolean -> int", bit_count, STRICT),
    FUNCTION("bit_get", "integral, int -> tinyint", bit_get, STRICT | FAILS, .aliases = "getbit"),
    {},
};
