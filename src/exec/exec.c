/* The table of operators, and the entry points that run a plan. */
#include "exec/operator.h"

#include "base/pool.h"

#include <stdio.h>

typedef struct Implementation {
    Producer *produce;
    Collector *collect;
} Implementation;

/* A node that only marks its last input. Morsels are cut by size and not by partition, so each
 * read of a shuffle merges its small partitions and splits its large ones. */
static Node *marked_input(Context *cx, Node *node) {
    NodeList inputs = node_inputs(cx, node);
    return inputs.items[inputs.count - 1];
}

static void produce_marked(Context *cx, Execution *execution, Node *node, const Demand *demand,
                           Operator *consumer) {
    produce(cx, execution, marked_input(cx, node), demand, consumer);
}

static Rows collect_marked(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    return collect(cx, execution, marked_input(cx, node), demand);
}

static const Implementation implementations[NODE_KIND_COUNT] = {
    [NODE_FILE_SCAN] = {.produce = produce_scan},
    [NODE_IN_MEMORY_TABLE_SCAN] = {.produce = produce_scan},
    [NODE_INDEX_SCAN] = {.produce = produce_index_scan},
    [NODE_LOCAL_TABLE_SCAN] = {.collect = collect_literals},
    [NODE_METADATA_SCAN] = {.collect = collect_literals},
    [NODE_RANGE_EXEC] = {.produce = produce_range},
    [NODE_CTE_SCAN] = {.collect = collect_cte},
    [NODE_FILTER_EXEC] = {.produce = produce_filter},
    [NODE_PROJECT_EXEC] = {.produce = produce_project},
    [NODE_EXPAND_EXEC] = {.produce = produce_expand},
    [NODE_GENERATE_EXEC] = {.produce = produce_generate},
    [NODE_UNION_EXEC] = {.produce = produce_union},
    [NODE_SORT_EXEC] = {.collect = collect_sort},
    [NODE_COLLECT_LIMIT] = {.collect = collect_limit},
    [NODE_TAKE_ORDERED_AND_PROJECT] = {.collect = collect_top},
    [NODE_WINDOW_GROUP_LIMIT] = {.produce = produce_group_limit},
    [NODE_WINDOW_EXEC] = {.collect = collect_window},
    [NODE_HASH_AGGREGATE] = {.produce = produce_aggregate},
    [NODE_SORT_AGGREGATE] = {.produce = produce_aggregate},
    [NODE_BROADCAST_HASH_JOIN] = {.produce = produce_join},
    [NODE_SHUFFLED_HASH_JOIN] = {.produce = produce_join},
    [NODE_SORT_MERGE_JOIN] = {.produce = produce_join},
    [NODE_BROADCAST_NESTED_LOOP_JOIN] = {.produce = produce_join},
    [NODE_BROADCAST_RANGE_JOIN] = {.produce = produce_join},
    [NODE_INDEX_JOIN] = {.produce = produce_join},
    [NODE_BROADCAST_MARK_JOIN] = {.produce = produce_join},
    [NODE_HASH_EXCHANGE] = {.collect = collect_exchange},
    [NODE_RANGE_EXCHANGE] = {.collect = collect_exchange},
    [NODE_SINGLE_EXCHANGE] = {.collect = collect_exchange},
    [NODE_ROUND_ROBIN_EXCHANGE] = {.collect = collect_exchange},
    [NODE_BROADCAST_EXCHANGE] = {.collect = collect_exchange},
    [NODE_REUSED_EXCHANGE] = {.collect = collect_reused_exchange},
    [NODE_WITH_CTE_EXEC] = {produce_marked, collect_marked},
    [NODE_ADAPTIVE_SPARK_PLAN] = {produce_marked, collect_marked},
    [NODE_SHUFFLE_QUERY_STAGE] = {produce_marked, collect_marked},
    [NODE_BROADCAST_QUERY_STAGE] = {produce_marked, collect_marked},
    [NODE_AQE_SHUFFLE_READ] = {produce_marked, collect_marked},
};

/* Returns the measure of the node above. */
static Measure *enter(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    check_stack(cx);
    check_cancelled(cx);
    if (!implementations[node->kind].produce && !implementations[node->kind].collect) {
        raise_error(cx, "INTERNAL_ERROR", "%s is no operator that can run.", node_name(node));
    }
    Measure *measure = measure_of(cx, execution, node);
    measure->rows = 0;
    measure->totals.filtered = demand->filters.count > 0;
    return measure_switch(execution, execution->threads, measure);
}

/* Rows that others read too were kept unfiltered, so each reader filters them for itself. */
static bool reads_shared_rows(const Node *node) {
    return node->kind == NODE_CTE_SCAN || node->kind == NODE_REUSED_EXCHANGE ||
           (is_exchange(node) && node->exchange.id != 0);
}

static void push_rows(Context *cx, Execution *execution, Node *node, const Demand *demand,
                      Operator *consumer) {
    const Implementation *implementation = &implementations[node->kind];
    if (implementation->produce) {
        implementation->produce(cx, execution, node, demand, consumer);
        return;
    }
    Rows rows = implementation->collect(cx, execution, node, demand);
    if (reads_shared_rows(node)) {
        consumer = key_filters_create(cx, execution, demand, consumer);
    }
    feed_rows(cx, execution, &rows, demand, consumer);
    rows_release(cx, &rows);
}

void produce(Context *cx, Execution *execution, Node *node, const Demand *demand,
             Operator *consumer) {
    if (consumer->sink->stop_from == 0) {
        return;
    }
    Measure *above = enter(cx, execution, node, demand);
    Operator *meter = meter_create(cx, execution, execution->threads->measure, above, consumer);
    push_rows(cx, execution, node, demand,
              stage_switch_create(cx, node, demand, above, consumer, meter));
    measure_switch(execution, execution->threads, above);
}

Rows collect(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    Demand parallel = *demand;
    parallel.serial = false;
    parallel.threshold.top = nullptr;
    Collector *collector = implementations[node->kind].collect;
    if (!collector || (reads_shared_rows(node) && demand->filters.count)) {
        Operator *keeper = keeper_create(cx, execution, demand->needed);
        produce(cx, execution, node, &parallel, keeper);
        return keeper_finish(cx, keeper, plan_output(cx, node));
    }
    Measure *above = enter(cx, execution, node, demand);
    Rows rows = collector(cx, execution, node, &parallel);
    measure_switch(execution, execution->threads, above)->rows = (int64_t)rows.count;
    return rows;
}

/* ---- Entry points ---- */

static void free_heaps(void *argument) {
    Execution *execution = argument;
    for (size_t t = 0; t < execution->thread_count; t++) {
        arena_free(&execution->threads[t].heap);
    }
}

Execution *execution_create(Context *cx, bool measured) {
    Execution *execution = NEW(cx, Execution);
    execution->measured = measured;
    execution->thread_count = (size_t)pool_threads(cx);
    execution->threads = NEW_ARRAY(cx, Thread, execution->thread_count);
    arena_defer(cx, cx->arena, free_heaps, execution);
    return execution;
}

void execution_watch(Execution *execution, StageWatcher *watch, void *argument) {
    execution->watch = watch;
    execution->watch_argument = argument;
}

typedef struct Query {
    Execution *execution;
    Node *plan;
    bool needs_columns;
    BatchReceiver *receive;
    void *argument;
    int64_t rows;
} Query;

static bool receive_output(Context *cx, void *argument, const Batch *batch) {
    const Query *query = argument;
    query->execution->has_output = true;
    return !query->receive || query->receive(cx, query->argument, batch);
}

/* A limit at the top streams its rows, where any other keeps them. */
static void stream(Context *cx, Query *query, Node *node, const Demand *demand) {
    Execution *execution = query->execution;
    if (node->kind != NODE_ADAPTIVE_SPARK_PLAN && node->kind != NODE_COLLECT_LIMIT) {
        query->rows = receive_in_order(cx, execution, node, demand, 0, -1, receive_output, query);
        return;
    }
    Measure *above = enter(cx, execution, node, demand);
    if (node->kind == NODE_ADAPTIVE_SPARK_PLAN) {
        stream(cx, query, marked_input(cx, node), demand);
    } else {
        query->rows = receive_in_order(cx, execution, node->collect_limit.input, demand,
                                       node->collect_limit.offset, node->collect_limit.count,
                                       receive_output, query);
    }
    measure_switch(execution, execution->threads, above)->rows = query->rows;
}

static void run_query(Context *cx, void *argument) {
    Query *query = argument;
    size_t column_count = plan_output(cx, query->plan).count;
    Demand demand = (query->needs_columns ? demand_all : demand_none)(cx, column_count);
    register_shared_plans(cx, query->execution, query->plan);
    stream(cx, query, query->plan, &demand);
}

static void name_the_operator(Context *cx, const Measure *measure) {
    char name[64]; /* on the stack, since no memory may be left */
    snprintf(name, sizeof name, "%s", measure ? node_name(measure->node) : "The query");
    char *suffix = strstr(name, "Exec");
    if (suffix) {
        *suffix = '\0';
    }
    name_memory_user(cx, name);
}

static bool run_protected(Context *cx, Query *query) {
    Execution *execution = query->execution;
    execution->plan_count++;
    execution->given_up = execution->has_output = false;
    execution->failed = nullptr;
    if (protect(cx, run_query, query)) {
        return true;
    }
    Measure *at_work = measure_switch(execution, execution->threads, nullptr);
    if (execution->given_up) {
        return false;
    }
    name_the_operator(cx, execution->failed ? execution->failed : at_work);
    raise_again(cx);
}

bool execute_plan(Context *cx, Execution *execution, Node *plan, BatchReceiver *receive,
                  void *argument) {
    return run_protected(cx, &(Query){execution, plan, true, receive, argument, 0});
}

int64_t execute_count(Context *cx, Execution *execution, Node *plan) {
    Query query = {.execution = execution, .plan = plan};
    run_protected(cx, &query);
    return query.rows;
}
