/* Functions over any type, random numbers, and errors on demand. */
#include "base/map.h"
#include "base/system.h"
#include "expr/functions/library.h"

#include <math.h>

/* The variant is the sign of a comparison that wins. NULLs are left out. */
Value extreme_value(Invocation *call, const Value *arguments) {
    Value best = arguments[0];
    for (size_t i = 1; i < call->count; i++) {
        if (!arguments[i].is_null &&
            (best.is_null ||
             value_compare(call->result, arguments[i], best) * variant_of(call) > 0)) {
            best = arguments[i];
        }
    }
    return best;
}

#define KEEP_EXTREME(T, is_less)                                                                   \
    FOR_PAIRS(T, &best, &kernel->operands[i], rows,                                                \
              ((T *)out)[row] = (greatest ? is_less(a, b) : is_less(b, a)) ? b : a)
#define INTEGER_LESS(a, b) ((a) < (b))

/* Of numbers without NULLs. Each operand in turn meets the best so far. */
VECTORIZED static bool extreme_kernel(KernelCall *kernel) {
    bool greatest = variant_of(&kernel->call) > 0;
    void *out = kernel->result.values;
    Selection rows = kernel_rows(kernel);
    Vector best = kernel->operands[0];
    for (size_t i = 1; i < kernel->call.count; i++) {
        const Vector *next = &kernel->operands[i];
        if (best.nulls || next->nulls || best.layout != next->layout ||
            !(position_mask(&best) | position_mask(next))) {
            return false;
        }
        if (best.layout == LAYOUT_INT32) {
            KEEP_EXTREME(int32_t, INTEGER_LESS);
        } else if (best.layout == LAYOUT_INT64) {
            KEEP_EXTREME(int64_t, INTEGER_LESS);
        } else if (best.layout == LAYOUT_DOUBLE) {
            KEEP_EXTREME(double, real_less);
        } else {
            return false;
        }
        best = (Vector){.layout = best.layout, .values = out};
    }
    kernel->result.layout = best.layout;
    return true;
}

/* Analysis mostly spells out BETWEEN and nullif; these serve an operand that must run once. */
SCALAR(between) {
    Value value = arguments[0];
    bool below = !arguments[1].is_null && value_compare(call->types[0], value, arguments[1]) < 0;
    bool above = !arguments[2].is_null && value_compare(call->types[0], value, arguments[2]) > 0;
    bool unknown =
        value.is_null || (!below && !above && (arguments[1].is_null || arguments[2].is_null));
    return unknown ? value_null() : value_integer(!below && !above);
}

REFINE(refine_between) {
    bool widened = widen_arguments(cx, function, signature);
    signature->result = type_of(TYPE_BOOLEAN);
    return widened;
}

SCALAR(null_if) {
    return value_compare(call->result, arguments[0], arguments[1]) == 0 ? value_null()
                                                                        : arguments[0];
}

SCALAR(nanvl) { return arguments[!arguments[0].is_null && isnan(arguments[0].real)]; }
SCALAR(is_nan) { return value_integer(!arguments[0].is_null && isnan(arguments[0].real)); }

SCALAR(type_of_argument) {
    const char *name = type_name(call->cx, call->types[0]);
    return value_string(string_view(name, strlen(name)));
}

/* ---- Random numbers ---- */

/* Spark's generator, so that a seed gives its numbers: a 64-bit xorshift, started from two rounds
 * of MurmurHash3 over the seed's bytes. */
static uint32_t rotate(uint32_t bits, int count) { return bits << count | bits >> (32 - count); }

static uint32_t murmur3(uint64_t bytes, uint32_t hash) {
    for (int i = 0; i < 2; i++, bytes >>= 32) {
        hash ^= rotate((uint32_t)bytes * 0xCC9E2D51U, 15) * 0x1B873593U;
        hash = rotate(hash, 13) * 5 + 0xE6546B64U;
    }
    hash ^= sizeof bytes;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return hash ^ hash >> 16;
}

typedef struct Generator {
    uint64_t state;
    double spare_normal; /* NaN if there is none */
} Generator;

static Generator *generator_of(Invocation *call, const Value *arguments) {
    if (!call->state) {
        Generator *generator = call->state =
            arena_allocate(call->cx, call->lasting, sizeof *generator);
        uint64_t seed = call->count == 0       ? hash_mix(clock_nanoseconds(), (uintptr_t)generator)
                        : arguments[0].is_null ? 0
                                               : (uint64_t)arguments[0].integer;
        uint64_t bytes = __builtin_bswap64(seed + call->cx->worker);
        uint32_t low = murmur3(bytes, 0x3C074A61);
        *generator = (Generator){(uint64_t)murmur3(bytes, low) << 32 | low, NAN};
    }
    return call->state;
}

static uint64_t next_bits(Generator *generator, int count) {
    generator->state ^= generator->state << 21;
    generator->state ^= generator->state >> 35;
    generator->state ^= generator->state << 4;
    return generator->state & ((UINT64_C(1) << count) - 1);
}

static double next_fraction(Generator *generator) {
    uint64_t high = next_bits(generator, 26);
    return (double)((high << 27) + next_bits(generator, 27)) * 0x1p-53;
}

SCALAR(uniform) { return value_real(next_fraction(generator_of(call, arguments))); }

/* Marsaglia's polar method, which yields two numbers at a time. */
SCALAR(normal) {
    Generator *generator = generator_of(call, arguments);
    double result = generator->spare_normal;
    generator->spare_normal = NAN;
    while (isnan(result)) {
        double x = 2 * next_fraction(generator) - 1;
        double y = 2 * next_fraction(generator) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1) {
            double factor = sqrt(-2 * log(square) / square);
            result = x * factor;
            generator->spare_normal = y * factor;
        }
    }
    return value_real(result);
}

/* ---- Errors ---- */

static Value fail_with(Invocation *call, const Value *message) {
    Text text = text_make(call->cx);
    if (message && !message->is_null) {
        text_add_printable(&text, string_data(&message->string), message->string.length);
    } else {
        text_add(&text, "The condition is not true.");
    }
    return invocation_fail(call, "USER_RAISED_EXCEPTION", "%s", text_string(&text));
}

SCALAR(user_error) { return fail_with(call, arguments); }

SCALAR(assert_true) {
    bool holds = !arguments[0].is_null && arguments[0].integer;
    return holds ? value_null() : fail_with(call, call->count > 1 ? &arguments[1] : nullptr);
}

enum { RANDOM = TRAIT_NEVER_NULL | TRAIT_NONDETERMINISTIC };
#define SEED_FORMS "=int!? -> double; bigint! -> double"

// clang-format off
const Function general_functions[] = {
    FUNCTION("greatest", "T, T, T* -> T", extreme_value, TRAIT_ADDS_NO_NULL, .variant = 1,
             .kernel = extreme_kernel),
    FUNCTION("least", "T, T, T* -> T", extreme_value, TRAIT_ADDS_NO_NULL, .variant = -1,
             .kernel = extreme_kernel),
    FUNCTION("between", "any, any, any -> _", between, TRAIT_ADDS_NO_NULL, .refine = refine_between),
    FUNCTION("null_if", "any, any -> _", null_if, 0, .refine = widen_arguments),
    FUNCTION("nanvl", "=float, =float -> float; double, double -> double", nanvl, TRAIT_ADDS_NO_NULL),
    FUNCTION("isnan", "=float -> boolean; double -> boolean", is_nan, TRAIT_NEVER_NULL),
    FUNCTION("typeof", "any -> string", type_of_argument, TRAIT_NEVER_NULL),
    FUNCTION("rand", SEED_FORMS, uniform, RANDOM, .aliases = "random"),
    FUNCTION("randn", SEED_FORMS, normal, RANDOM),
    FUNCTION("raise_error", "string -> any", user_error, FAILS),
    FUNCTION("assert_true", "boolean, string? -> any", assert_true, FAILS),
    {},
};
// clang-format on
