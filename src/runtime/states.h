/* The states that take a row in with a few instructions. The accumulators and generated code
 * (codegen/aggregates.c) update the same states, in turns. A count is an int64_t. */
#ifndef PLANLAB_RUNTIME_STATES_H
#define PLANLAB_RUNTIME_STATES_H

#include "base/cpu.h"
#include "types/function.h"

/* The sum is `high` * 2^64 + `low`, both signed, so most additions touch `low` alone. Whether it
 * fits its type is asked once, at the end, and so doesn't depend on the order of the rows. */
typedef struct ExactSum {
    int64_t low, count, high;
} ExactSum;

/* `high` stays at this once it has overflowed. No sum of 38 digits comes near it. */
#define OVERFLOWED INT64_MAX

static inline void add_high(ExactSum *sum, int64_t high) {
    if (sum->high == OVERFLOWED || high == OVERFLOWED || ckd_add(&sum->high, sum->high, high)) {
        sum->high = OVERFLOWED;
    }
}

ALWAYS_INLINE void add_narrow(ExactSum *sum, int64_t value) {
    int64_t low = 0;
    if (UNLIKELY(ckd_add(&low, sum->low, value))) {
        add_high(sum, value < 0 ? -1 : 1);
    }
    sum->low = low;
}

static inline void add_wide(ExactSum *sum, Int128 value) {
    add_narrow(sum, (int64_t)value);
    add_high(sum, (int64_t)((value - (int64_t)value) >> 64));
}

typedef struct RealSum {
    double sum;
    int64_t count;
} RealSum;

typedef struct Moments {
    double count, mean, squares; /* of the distances from the mean */
} Moments;

/* Returns the value's distance from the old mean. */
static inline double add_value(Moments *moments, double value) {
    double distance = value - moments->mean;
    double step = distance / ++moments->count;
    moments->mean += step;
    moments->squares += distance * (distance - step);
    return distance;
}

typedef struct Folded {
    int64_t word;
    bool seen;
} Folded;

ALWAYS_INLINE int64_t fold(FunctionId id, int64_t a, int64_t b) {
    switch (id) {
    case AGGREGATE_MIN:
        return MIN(a, b);
    case AGGREGATE_MAX:
        return MAX(a, b);
    case AGGREGATE_BOOL_AND:
    case AGGREGATE_BIT_AND:
        return a & b;
    case AGGREGATE_BIT_XOR:
        return a ^ b;
    default:
        return a | b;
    }
}

ALWAYS_INLINE void fold_into(FunctionId id, Folded *state, int64_t word) {
    int64_t unseen = (int64_t)state->seen - 1;
    state->word = (fold(id, state->word, word) & ~unseen) | (word & unseen);
    state->seen = true;
}

#endif
