/* All that a generated function includes: the scalar operations and aggregate states that the
 * vectorized operators use too, and one batch as the engine hands it over. */
#ifndef PLANLAB_CODEGEN_RUN_H
#define PLANLAB_CODEGEN_RUN_H

#include "runtime/keys.h"
#include "runtime/states.h"
#include "types/arithmetic.h"
#include "types/calendar.h"

/* One hash join of the stage, whose table is built. */
typedef struct StageJoin {
    const Vector *columns; /* of the build side */
    uint32_t *matches;     /* for each row that the probe kept, its build row */
    uint8_t *padded;       /* of an outer join: the rows that have none, and point to row 0 */
} StageJoin;

typedef struct StageRun StageRun;

/* A row keeps its position in the batch all through a stage. */
struct StageRun {
    Selection rows;       /* the live ones: of the input at first, and of the output in the end */
    const Vector *batch;  /* the input columns as they came */
    const Vector *inputs; /* those that the loops read, in the form that they were written for */
    const Value *literals;
    const StageJoin *joins;
    RowIndex *kept;  /* room for a selection */
    Vector *results; /* room for what the loops compute */
    Vector *outputs;

    /* Set by `find_groups`. The states of row r start at `states + groups[r] * stride`. */
    char *states;
    const uint32_t *groups;
    size_t stride;

    /* The rows before this one are in the states, whatever happens next. */
    size_t resume;

    /* The engine's tables take a batch at a time, so that their cache misses overlap. */
    Selection (*probe)(StageRun *run, size_t join, const Vector *keys, Selection rows);
    Vector (*build_column)(StageRun *run, size_t join, size_t column, Selection rows);
    void (*find_groups)(StageRun *run, const Vector *keys, Selection rows);

    /* The scalar function of an operation that is not written out. */
    Value (*call)(StageRun *run, size_t call, const Value *arguments);
    /* Adds a partial aggregate's state to that of one of the final aggregate's calls. */
    void (*merge)(StageRun *run, size_t call, void *state, const String *partial);
};

/* Like a kernel, it is only a shortcut. At anything rare, such as an overflow or a division by
 * zero, it returns false, and the vectorized operators take the rows from `resume` on. */
typedef bool StageFunction(StageRun *run);

/* The first `count` of `kept`, which were among `rows`. */
static inline Selection rows_kept(Selection rows, const RowIndex *kept, size_t count) {
    return count == rows.count ? rows : (Selection){kept, count};
}

#endif
