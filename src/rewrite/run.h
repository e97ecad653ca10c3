/* One run of a batch, as the driver, its tracing and its guard against loops share it. */
#ifndef PLANLAB_REWRITE_RUN_H
#define PLANLAB_REWRITE_RUN_H

#include "base/map.h"
#include "rewrite/schedule.h"
#include "rewrite/trace.h"

/* Where the walk is: the child at `index` of this field of `parent`. */
typedef struct Path {
    const struct Path *up;
    Node *parent; /* with the children done so far; it may be a draft */
    const FieldSchema *field;
    size_t index;
} Path;

/* The firings that have grown the tree by a quarter or more, on the way down to a node. */
typedef struct Growth {
    unsigned count;
    uint64_t since;
} Growth;

typedef enum Runaway {
    RUNAWAY_NONE,
    RUNAWAY_CYCLE,
    RUNAWAY_GROWTH,
    RUNAWAY_SWELLING,
    RUNAWAY_ENDLESS
} Runaway;

typedef struct Run {
    const ActiveBatch *batch;
    const Step *step;
    uint64_t mark; /* on the nodes that are normal for the step */
    bool validates_all;

    const Path *path;
    Node *holder;
    Map rewritten;           /* the holder's large expressions, which may be shared */
    const Rule *unvalidated; /* the latest checked rule to change one of the holder's expressions */
    const Rule *cte_changer; /* the latest checked rule whose result holds a reference to a CTE */

    size_t depth, most_depth;
    uint64_t halfway_down; /* when the walk last came to half of `most_depth` */
    uint64_t most_size;
    Growth growth;
    Runaway runaway;
    uint64_t runaway_since; /* by the rewriter's count of firings */
} Run;

/* ---- attempt.c ---- */

/* An error that comes of a mistake in the rule names it. */
Node *match_users_rule(Context *cx, const Rule *rule, Node *node, Attempt *attempt);

static inline Node *match_rule(Context *cx, const Rule *rule, Node *node, Attempt *attempt) {
    return rule->is_users ? match_users_rule(cx, rule, node, attempt)
                          : rule->match(cx, node, attempt);
}

/* ---- loops.c ---- */

/* Watches the successive trees at one place. */
typedef struct LoopWatch {
    size_t rounds, most_rounds;
    Node *seen; /* at the latest round that is a power of two */
    uint64_t seen_at;
} LoopWatch;

void set_growth_limits(Run *run, const Node *root);

/* These set `run->runaway` when they find one. */
void watch_round(Context *cx, Run *run, LoopWatch *watch, Node *node);
void watch_depth(Context *cx, Run *run); /* from half of `most_depth` on */
void watch_growth(Context *cx, Run *run, const Rule *rule, const Node *matched, const Node *result);

/* Warns of the runaway, and returns the batch without the rules to blame. */
const ActiveBatch *without_culprits(Context *cx, const Run *run);

/* ---- trace.c ---- */

/* Calls the rule, and tells the trace of its time and, if it is watched, of a miss. */
Node *trace_try(Context *cx, const Rule *rule, Node *node, Attempt *attempt);

void trace_firing(Context *cx, const Run *run, const Rule *rule, Node *matched, Node *result,
                  BindingList bindings);
void trace_pass(Context *cx, const Run *run, const Rule *rule, Node *before, Node *after);

#endif
