/* From the calls in a plan to the runtime's aggregates. */
#ifndef PLANLAB_EXEC_CALLS_H
#define PLANLAB_EXEC_CALLS_H

#include "exec/operator.h"
#include "runtime/aggregate.h"

/* For an AggregateCall or a WindowCall. Only the first `argument_count` arguments vary. */
Aggregate aggregate_of_call(Context *cx, const Node *call);

/* ---- For generated code, which updates the states of an aggregate with no DISTINCT itself ---- */

/* Where the state of each of its `aggs` lies, or SIZE_MAX if nobody needs that one. */
size_t aggregator_state_offset(const Operator *aggregator, size_t position);

/* Finds or adds this thread's group for each selected row r, as `(*groups)[r]`. With no keys there
 * is only the first group. */
States aggregator_find_groups(Context *cx, Operator *aggregator, const Vector *keys,
                              Selection selection, const GroupId **groups);

#endif
