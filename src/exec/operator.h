/* What the operators of this folder share.
 *
 * A plan runs from the top: `produce` asks a node to push its rows into a consumer. A streaming
 * node puts an Operator of its own in front of that consumer and asks its input in turn; a node
 * that needs all its input first runs that to its end; and a source cuts its rows into morsels,
 * which the threads push through the chain. What is known on the way down travels as a Demand. */
#ifndef PLANLAB_EXEC_OPERATOR_H
#define PLANLAB_EXEC_OPERATOR_H

#include "base/map.h"
#include "exec/exec.h"
#include "expr/evaluate.h"
#include "runtime/key_filter.h"
#include "runtime/sort.h"
#include "tree/properties.h"

/* ---- Demands (demand.c) ---- */

/* The keys of a join's build side. The filter is made when something first applies it. */
typedef struct BuildKeys {
    const Vector *column;
    size_t count;
    const KeyFilter *filter;
} BuildKeys;

/* A row whose value in this column is NULL, or none of the keys, is of no use above. */
typedef struct PushedFilter {
    size_t column;
    BuildKeys *keys;
} PushedFilter;

typedef struct Operator Operator;
typedef struct Measure Measure;

/* The first key of an ORDER BY with a LIMIT, which rules ever more rows out as the query runs. */
typedef struct Threshold {
    Operator *top; /* NULL if there is none */
    size_t column;
    bool descending;
} Threshold;

/* Those of the selected rows that may still be among the first. (sort.c) */
Selection threshold_apply(Context *cx, const Threshold *threshold, const Vector *key,
                          Selection selection, RowIndex *out);

/* Columns are known by their position in the node's output. */
typedef struct Demand {
    bool *needed; /* the other columns of a batch may hold anything */
    ARRAY(PushedFilter) filters;
    bool serial; /* one thread is to push all rows, in their order */

    Threshold threshold; /* it passes only filters, projections and unions */
} Demand;

Demand demand_all(Context *cx, size_t column_count);
Demand demand_none(Context *cx, size_t column_count);

/* A demand on an input whose `count` columns stand in the output from `start` on. */
Demand demand_part(Context *cx, const Demand *demand, size_t start, size_t count);

/* Adds those of `columns` that the expressions use. */
void demand_refs(Context *cx, Demand *demand, NodeList columns, NodeList exprs);

/* Passes a threshold on to `expr`, if that is one of `columns`. */
void demand_threshold(Demand *demand, NodeList columns, Node *expr, Threshold threshold);

/* Adds a filter on `expr`, if that merely stands for one of `columns`. */
void demand_filter(Context *cx, Demand *demand, NodeList columns, Node *expr, BuildKeys *keys);

const KeyFilter *build_keys_filter(Context *cx, BuildKeys *keys);

/* What an Alias or a SortOrder wraps; any other node is returned as it is. */
Node *bare_expr(Node *expr);

Type *expr_types(Context *cx, NodeList exprs);

/* ---- Pipelines (pipeline.c) ---- */

/* Each thread has a `local` of this size, zeroed up to `zeroed_size` if that is set, and opened
 * before its first batch. Within these functions `cx->arena` is one that lasts as long as it. */
typedef struct OperatorType {
    size_t local_size, zeroed_size;
    void (*open)(Context *cx, Operator *self, void *local);
    void (*push)(Context *cx, Operator *self, void *local, const Batch *batch);
    void (*run_morsel)(Context *cx, Operator *self, void *local, size_t morsel); /* of a source */

    /* Of the last operator of a chain, if it cares for the order of morsels. */
    void (*begin_run)(Operator *self);
    void (*end_morsel)(Context *cx, Operator *self, size_t morsel);
    void (*wake)(Operator *self); /* `stop_from` has changed */
} OperatorType;

typedef struct OperatorThread {
    alignas(16) Arena arena;
    void *local;
} OperatorThread;

/* The first member of each operator's own struct. */
struct Operator {
    const OperatorType *type;
    Execution *execution;
    Operator *consumer; /* NULL at the end of a chain */
    Operator *sink;     /* that end */
    Measure *owner;     /* of the node that made it */
    OperatorThread *threads;
    atomic_size_t stop_from; /* of a sink: it wants no morsel from this one on */
};

/* A zeroed struct of `size` bytes that starts with an Operator. */
void *operator_create(Context *cx, Execution *execution, const OperatorType *type, size_t size,
                      Operator *consumer);
void *operator_local(Context *cx, Operator *self);
void operator_close(Operator *self); /* frees what its threads hold */
size_t operator_bytes(const Operator *self);

/* Hands a batch to an operator, unless it has no live row. */
void push(Context *cx, Operator *consumer, const Batch *batch);

/* Runs the morsels of a source, and then closes it. */
void run_morsels(Context *cx, Operator *source, size_t count, bool serial);

typedef struct Thread {
    alignas(16) Arena heap; /* for what has to last as long as the query */
    size_t morsel;          /* within the present run */
    size_t order;           /* rises with the morsels, from run to run too */
    Measure *measure;       /* of the operator at work */
    int64_t since;
    char padding[64]; /* keeps threads off each other's cache lines */
} Thread;

struct Execution {
    bool measured;
    size_t thread_count;
    Thread *threads;
    size_t morsels_run;
    Map measures; /* by node */
    Measure *failed;
    struct Compiling *compiling; /* NULL unless stages may be compiled */

    StageWatcher *watch;
    void *watch_argument;
    bool has_output, given_up;
    int64_t stage_count, plan_count;
    Map stages;          /* by node */
    Map exchanges_by_id; /* nodes */
    Map cte_definitions; /* nodes, by id */
    Map cte_rows;        /* by id */
};

static inline Thread *this_thread(const Context *cx, const Operator *self) {
    return &self->execution->threads[cx->worker];
}

/* Whether a limit is met or an earlier morsel has failed. Loops that push ask at each turn. */
static inline bool should_stop(Context *cx, const Operator *self) {
    check_cancelled(cx);
    return this_thread(cx, self)->morsel >=
           atomic_load_explicit(&self->sink->stop_from, memory_order_relaxed);
}

/* ---- Measurements (measure.c) ---- */

struct Measure {
    Node *node;
    _Atomic int64_t rows, nanoseconds;
    OperatorMeasure totals;
    struct Link *link; /* its place in a chain that may be compiled */
    atomic_bool fused; /* generated code has taken rows past it uncounted */
};

Measure *measure_of(Context *cx, Execution *execution, Node *node);

/* From now on the thread works for `measure`, which may be NULL. Returns the one before. */
Measure *measure_switch(const Execution *execution, Thread *thread, Measure *measure);

/* Stands between a node and its consumer, to count its rows and keep their times apart. */
Operator *meter_create(Context *cx, Execution *execution, Measure *below, Measure *above,
                       Operator *consumer);

/* Of the node that the statement's thread is working for. */
static inline OperatorMeasure *current_measure(const Execution *execution) {
    return &execution->threads[0].measure->totals;
}

/* ---- Running a node (exec.c) ---- */

typedef void Producer(Context *cx, Execution *execution, Node *node, const Demand *demand,
                      Operator *consumer);

/* All rows in their order, in columns that last as long as the query. */
typedef Rows Collector(Context *cx, Execution *execution, Node *node, const Demand *demand);

/* Any node can do both; it defines the one that suits it. */
Producer produce;
Collector collect;

Producer produce_scan, produce_index_scan, produce_range, produce_filter, produce_project,
    produce_expand, produce_generate, produce_union, produce_group_limit, produce_aggregate,
    produce_join;
Collector collect_literals, collect_sort, collect_top, collect_limit, collect_window,
    collect_exchange, collect_reused_exchange, collect_cte;

/* Notes the exchanges and CTEs that other nodes of the plan name. */
void register_shared_plans(Context *cx, Execution *execution, Node *plan);

/* ---- Kept rows (kept.c) ---- */

/* A consumer that keeps the needed columns, and the rows that it has got in the end. */
Operator *keeper_create(Context *cx, Execution *execution, const bool *needed);
Rows keeper_finish(Context *cx, Operator *keeper, NodeList columns);

/* The pieces end to end; there may be none. */
Rows join_pieces(Context *cx, const Rows *pieces, size_t count, NodeList columns);

/* Start a pipeline from the rows, in morsels of a given size or of one that suits the threads. */
void feed_morsels(Context *cx, Execution *execution, const Rows *rows, size_t morsel_rows,
                  const Demand *demand, Operator *consumer);
void feed_rows(Context *cx, Execution *execution, const Rows *rows, const Demand *demand,
               Operator *consumer);

/* A long column for each expression over the rows, whose columns are `inputs`. */
Vector *evaluate_over(Context *cx, const Rows *rows, NodeList inputs, NodeList exprs);

/* ---- Others ---- */

/* What `node` is to push its rows into: `meter`, or a switch between that and generated code.
 * `above` is the measure of the node that `consumer` works for. (compiled.c) */
Operator *stage_switch_create(Context *cx, Node *node, const Demand *demand, Measure *above,
                              Operator *consumer, Operator *meter);

/* Applies the demand's filters. With none, that is `consumer` itself. (stream.c) */
Operator *key_filters_create(Context *cx, Execution *execution, const Demand *demand,
                             Operator *consumer);

/* Hands `receive` the rows from `offset` on, up to `count` of them or all if that is negative, in
 * their order. Returns how many. (ordered.c) */
int64_t receive_in_order(Context *cx, Execution *execution, Node *node, const Demand *demand,
                         int64_t offset, int64_t count, BatchReceiver *receive, void *argument);

/* For SortOrders whose values are `columns`. (sort.c) */
SortKey *sort_keys(Context *cx, NodeList order, const Vector *columns);

#endif
