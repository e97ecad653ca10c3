/* Aggregate functions, as operations on states. A zeroed state has seen no row. States are aligned
 * to 8 bytes, can be copied as bytes, and point only to memory that lasts as long as the query. */
#ifndef PLANLAB_RUNTIME_AGGREGATE_H
#define PLANLAB_RUNTIME_AGGREGATE_H

#include "runtime/group_cache.h"
#include "types/function.h"

typedef struct Accumulator Accumulator;

/* One call of a function. */
typedef struct Aggregate {
    FunctionId id;
    Type types[2]; /* of the first arguments */
    Type result;
    size_t argument_count; /* of those that vary from row to row */
    size_t strict_count;   /* a row is left out if one of the last so many is NULL */
    double fraction;       /* of a percentile */
    Span span;
    const Accumulator *accumulator;
} Aggregate;

/* The states of many groups: that of group g is `stride * g` bytes past the first. */
typedef struct States {
    char *first;
    size_t stride;
} States;

enum { LARGEST_STATE = 128 };

/* Calls that have the same accumulator and the same rows, as sum and avg do, can share a state. */
struct Accumulator {
    size_t size; /* of a state, at most LARGEST_STATE */

    /* Adds each selected row r to the state of `groups[r]`, or with no `groups`, to the first. The
     * arguments come from `aggregate_prepare`. */
    void (*update)(Context *cx, const Aggregate *call, States states, const GroupId *groups,
                   const Vector *arguments, Selection selection);

    /* Adds the rows of `from` after those of `into`. It never changes `from`. */
    void (*combine)(Context *cx, const Aggregate *call, void *into, const void *from);

    /* Sets each selected row r of a flat vector with `nulls` from the state of group r. */
    void (*finish)(Context *cx, const Aggregate *call, States states, Selection selection,
                   Vector *result);

    bool skips_nulls; /* of its one argument, by itself */
};

/* `option` is the literal second argument of a function that takes one, else NULL. */
Aggregate aggregate_make(FunctionId id, const Type *types, size_t count, const Value *option,
                         Type result);

/* Makes the arguments flat, in place, and returns the rows that count. There is a buffer for each
 * argument, and `out` may be `selection.rows`. */
Selection aggregate_prepare(Context *cx, const Aggregate *call, Vector *arguments,
                            Selection selection, VectorBuffer *buffers, RowIndex *out);

/* Adds the rows of a state that a Partial aggregate has yielded as bytes. */
static inline void aggregate_merge(Context *cx, const Aggregate *call, void *state,
                                   const String *partial) {
    uint64_t aligned[LARGEST_STATE / sizeof(uint64_t)];
    memcpy(aligned, string_data(partial), call->accumulator->size);
    call->accumulator->combine(cx, call, state, aligned);
}

/* The results of at most BATCH_ROWS states. */
Vector aggregate_results(Context *cx, const Aggregate *call, States states, Selection selection,
                         VectorBuffer *buffer);

/* The percentile at a position in the sorted values, given the two that it lies between. */
double percentile_between(double below, double above, double position);

/* ---- For the files that define accumulators ---- */

static inline void *state_of(States states, const GroupId *groups, size_t row) {
    return states.first + (groups ? groups[row] * states.stride : 0);
}

/* The same for the ith selected row. It prefetches, for loops whose branches stall on a miss. */
static inline void *fetch_state(States states, const GroupId *groups, Selection selection,
                                size_t i) {
    enum { AHEAD = 16 };
    char *later =
        state_of(states, groups, selected_row(selection, MIN(i + AHEAD, selection.count - 1)));
    __builtin_prefetch(later);
    __builtin_prefetch(later + 63);
    return state_of(states, groups, selected_row(selection, i));
}

/* A Value's payload, with a state's alignment. */
typedef struct Cell {
    uint64_t words[2];
} Cell;

static inline Cell cell_of(Value value) {
    Cell cell;
    memcpy(&cell, &value, sizeof cell);
    return cell;
}

static inline Value cell_value(const Cell *cell, bool is_null) {
    Value value = {.is_null = is_null};
    memcpy(&value, cell, sizeof *cell);
    return value;
}

/* Defines `name`, an Accumulator's `finish`, from a function that gives one state's Value. */
#define FINISH_EACH(name, result_of)                                                               \
    static void name(Context *cx, const Aggregate *call, States states, Selection selection,       \
                     Vector *result) {                                                             \
        for (size_t i = 0; i < selection.count; i++) {                                             \
            size_t row = selected_row(selection, i);                                               \
            const void *state = states.first + row * states.stride;                                \
            vector_set(result, row, result_of(cx, call, state));                                   \
        }                                                                                          \
    }

extern const Accumulator count_accumulator, exact_sum_accumulator, real_sum_accumulator,
    moments_accumulator, comoments_accumulator, word_accumulator, wide_accumulator,
    choice_accumulator, keyed_choice_accumulator, list_accumulator, set_accumulator;

#endif
