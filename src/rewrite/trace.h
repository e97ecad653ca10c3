/* The record of how a query changed, which every view reads. It is kept only on request: set
 * `cx->trace = NEW(cx, Trace)` before the first phase. */
#ifndef PLANLAB_REWRITE_TRACE_H
#define PLANLAB_REWRITE_TRACE_H

#include "base/map.h"
#include "rewrite/rule.h"

/* How many nodes of `root` the event of a firing may hold. Rebuilding a very large plan for each
 * firing would take the square of its size, so there an event holds only the change's surroundings.
 */
static inline uint32_t trace_reach(const Node *root) {
    enum { LARGEST_WHOLE = 5000, SURROUNDINGS = 100 };
    return root->size <= LARGEST_WHOLE ? UINT32_MAX : SURROUNDINGS;
}

/* One firing. `before` holds `matched` itself. Among whole plans, it equals the `after` of the
 * firing before it. */
typedef struct TraceEvent {
    const Rule *rule;
    const RuleBatch *batch;
    Phase phase;
    Node *matched, *replacement; /* for a rule in C, the smallest subplan that holds the change */
    Node *holder;                /* the operator in `before` that is or holds `matched` */
    Node *before, *after;        /* the whole plan */
    BindingList bindings;
    bool is_partial; /* those two are only a part of it, which may be an expression */
} TraceEvent;

/* One run of a batch, whether or not a rule fired. */
typedef struct TraceBatch {
    const RuleBatch *batch;
    Node *before, *after;
    size_t first_event, event_count;
} TraceBatch;

/* A try of the watched rule that didn't fire. */
typedef struct TraceMiss {
    Node *node, *holder;
    Attempt attempt;
} TraceMiss;

typedef struct RuleTime {
    const Rule *rule;
    int64_t tries, firings, nanoseconds;
} RuleTime;

typedef struct Trace {
    ARRAY(TraceEvent) events;
    ARRAY(TraceBatch) batches;

    /* Set `watched` to learn of each try of that rule or strategy. */
    const Rule *watched;
    ARRAY(TraceMiss) misses;
    ARRAY(TraceEvent) proposals; /* of a watched strategy; they have no `before` and `after` */

    /* Set `timed` to measure each rule that is tried. */
    bool timed;
    ARRAY(RuleTime) times;
    Map time_numbers; /* from a rule to its place in `times`, counted from 1 */

    struct PlannerTrace *planner;     /* candidates and costs */
    struct ExecutionTrace *execution; /* rows and times */
} Trace;

#endif
