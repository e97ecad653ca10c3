/* The cost models for one machine: `local`, which predicts this engine's time, and `cout`. */
#include "cost/estimation.h"

#include "base/settings.h"
#include "storage/statistics.h"
#include "tree/properties.h"

#include <math.h>

/* Nanoseconds of one core for a row, or for a value where the name says so. */
static const double SCAN_VALUE = 0.2, PARQUET_BYTE = 4, CSV_BYTE = 1.2;
static const double EXPRESSION = 0.4, COPY_BYTE = 0.25;
static const double BUILD = 6, PROBE = 1.5, MATCH = 2.5, CACHE_MISS = 8;
static const double GROUP = 3, NEW_GROUP = 30, UPDATE = 1.2;
static const double SORT_LEVEL = 1.2, SORT_KEY = 10, MERGE = 6, PARTITION = 6;
static const double PAIR = 3, SEARCH_LEVEL = 12, FETCH_VALUE = 20, WINDOW_VALUE = 5;

/* About how many entries of a hash table stay in the processor's caches. */
static const double CACHED_ENTRIES = 200000;

static double levels(double rows) { return log2(rows + 2); }

/* What an access to a hash table of this size adds. */
static double miss(double entries) { return CACHE_MISS * entries / (entries + CACHED_ENTRIES); }

static double scan_cost(Context *cx, Node *scan) {
    const Table *table = scan->table_scan.table;
    double columns = (double)scan->table_scan.columns.count;
    if (table->in_memory) {
        double filters = (double)scan->table_scan.data_filters.count;
        return table_rows(cx, table) * (columns * SCAN_VALUE + filters * EXPRESSION);
    }
    double bytes = (double)table->size_in_bytes;
    if (scan->table_scan.partition_filters.count) {
        TableSlice slice = {table, scan->table_scan.columns, scan->table_scan.ordinals.items,
                            scan->table_scan.partition_filters};
        bytes = (double)slice_size(cx, &slice).bytes;
    }
    double share = columns / (double)MAX(table->column_count, 1);
    return bytes *
           (strcmp(table->format, "csv") == 0 ? CSV_BYTE * (0.5 + share) : PARQUET_BYTE * share);
}

static double hash_join_cost(const Operation *join) {
    PlanSize built = join->inputs[join->build];
    double probes = join->inputs[1 - join->build].rows;
    double missed = miss(built.rows);
    return built.rows * (BUILD + missed) + built.bytes * COPY_BYTE + probes * (PROBE + missed / 2) +
           join->output.rows * (MATCH + missed / 2);
}

static double nested_loop_cost(const Operation *join) {
    return join->inputs[join->build].bytes * COPY_BYTE +
           join->inputs[0].rows * join->inputs[1].rows * PAIR + join->output.rows * MATCH;
}

static double range_join_cost(const Operation *join) {
    double built = join->inputs[join->build].rows;
    double probes = join->inputs[1 - join->build].rows;
    /* The pairs that are tried: two bounds on one expression leave far fewer than one does. */
    NodeList bounds = join->node->broadcast_range_join.bounds;
    double pairs = built * probes * (bounds.count == 1 ? 0.4 : bounds_differ(bounds) ? 0.2 : 0.02);
    return (built * SORT_LEVEL + probes * SORT_LEVEL) * levels(built) + pairs * PAIR +
           join->inputs[join->build].bytes * COPY_BYTE + join->output.rows * MATCH;
}

static double index_cost(Context *cx, const Table *table, double searches, double rows,
                         NodeList columns) {
    return searches * levels(table_rows(cx, table)) * SEARCH_LEVEL +
           rows * (double)MAX(columns.count, 1) * FETCH_VALUE;
}

static double aggregate_cost(const Operation *operation) {
    const Node *node = operation->node;
    double rows = operation->inputs[0].rows;
    double groups = operation->output.rows;
    double updates = rows * (double)node->aggregate_exec.aggs.count * UPDATE;
    double keys = (double)node->aggregate_exec.keys.count;
    /* Sorted groups miss no cache, but all go through one thread. */
    double access = operation->kind == NODE_SORT_AGGREGATE ? CACHE_MISS + 2 * MERGE : miss(groups);
    return updates + (keys ? rows * (keys * GROUP + access) + groups * NEW_GROUP : 0);
}

static double nanoseconds(Context *cx, const Operation *operation) {
    Node *node = operation->node;
    PlanSize input = operation->inputs[0];
    double rows = operation->output.rows;
    switch (operation->kind) {
    case NODE_BROADCAST_HASH_JOIN:
    case NODE_SHUFFLED_HASH_JOIN:
        return hash_join_cost(operation);
    case NODE_BROADCAST_NESTED_LOOP_JOIN:
        return nested_loop_cost(operation);
    case NODE_BROADCAST_MARK_JOIN:
        return node->broadcast_mark_join.keys.count + node->broadcast_mark_join.aware.count
                   ? hash_join_cost(operation)
                   : nested_loop_cost(operation);
    case NODE_BROADCAST_RANGE_JOIN:
        return range_join_cost(operation);
    case NODE_SORT_MERGE_JOIN:
        return (input.rows + operation->inputs[1].rows) * MERGE + hash_join_cost(operation);
    case NODE_FILE_SCAN:
    case NODE_IN_MEMORY_TABLE_SCAN:
        return scan_cost(cx, node);
    case NODE_INDEX_SCAN:
        return index_cost(cx, node->index_scan.table, 1, rows, node->index_scan.columns);
    case NODE_INDEX_JOIN:
        return index_cost(cx, node->index_join.table, input.rows, fmax(rows, input.rows),
                          node->index_join.columns);
    case NODE_FILTER_EXEC:
        return is_table_scan(node->filter_exec.input)
                   ? 0
                   : input.rows * (double)node->filter_exec.conds.count * EXPRESSION;
    case NODE_PROJECT_EXEC: {
        size_t computed = 0;
        FOR_EACH(expr, node->project_exec.exprs) { computed += expr->size - 1; }
        return rows * (double)computed * EXPRESSION / 2;
    }
    case NODE_HASH_AGGREGATE:
    case NODE_SORT_AGGREGATE:
        return aggregate_cost(operation);
    case NODE_SORT_EXEC:
        return rows * (levels(rows) * SORT_LEVEL + (double)node->sort_exec.order.count * SORT_KEY) +
               input.bytes * 2 * COPY_BYTE;
    case NODE_TAKE_ORDERED_AND_PROJECT:
        return fmax(0, input.rows - rows) * PROBE + rows * levels(rows) * SORT_LEVEL;
    case NODE_WINDOW_EXEC:
        return rows * (double)node->window_exec.funcs.count * WINDOW_VALUE;
    case NODE_WITH_CTE_EXEC:
        return input.bytes * COPY_BYTE;
    case NODE_BROADCAST_EXCHANGE: /* the join counts its table */
    case NODE_UNION_EXEC:
        return 0;
    default:
        return is_exchange(node) ? rows * PARTITION + input.bytes * 2 * COPY_BYTE
                                 : rows * EXPRESSION;
    }
}

double local_cost(Context *cx, const Operation *operation) {
    return nanoseconds(cx, operation) * 1e-6;
}

/* Spark's threshold binds one machine only when the user has set it. */
static Rank local_rank(Context *cx, const Operation *operation) {
    if (operation->kind == NODE_BROADCAST_HASH_JOIN && cx->settings->is_set.broadcast_threshold &&
        operation->inputs[operation->build].bytes > (double)cx->settings->broadcast_threshold) {
        return (Rank){RANK_BARRED, "the build side is over spark.sql.autoBroadcastJoinThreshold"};
    }
    return (Rank){0, nullptr};
}

const CostModel local_cost_model = {
    .name = "local", .unit = "ms", .cost = local_cost, .join_order = "bounded", .rank = local_rank};

/* All ways to run an operator yield the same rows, so time breaks the ties, at a weight too small
 * to outweigh a row. */
static double cout_cost(Context *cx, const Operation *operation) {
    const Node *node = operation->node;
    bool counts = !node || is_aggregate_exec(node) || operation->kind == NODE_INDEX_JOIN ||
                  (operation->kind != NODE_WITH_CTE_EXEC && operation->inputs[1].bytes > 0);
    return (counts ? operation->output.rows : 0) + local_cost(cx, operation) * 1e-4;
}

const CostModel cout_cost_model = {
    .name = "cout", .unit = "rows", .cost = cout_cost, .rank = local_rank};
