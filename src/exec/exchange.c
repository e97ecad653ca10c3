/* Rows that are computed once and kept: exchanges, the stages that they end, and CTEs.
 *
 * An exchange lays its partitions out one after another. All threads share that memory, so no
 * operator above depends on where one ends. */
#include "exec/operator.h"

typedef struct KeptStage {
    Stage stage;
    Rows rows;
    int64_t plan; /* the count of the plan that made it */
} KeptStage;

void register_shared_plans(Context *cx, Execution *execution, Node *plan) {
    check_stack(cx);
    if (plan->kind == NODE_WITH_CTE_EXEC) {
        map_put(cx, &execution->cte_definitions, (uint64_t)plan->with_cte_exec.id,
                plan->with_cte_exec.definition);
    }
    if (is_exchange(plan) && plan->exchange.id) {
        map_put(cx, &execution->exchanges_by_id, (uint64_t)plan->exchange.id, plan);
    }
    FOR_EACH(input, node_inputs(cx, plan)) { register_shared_plans(cx, execution, input); }
}

static Rows collect_whole(Context *cx, Execution *execution, Node *node) {
    Demand all = demand_all(cx, plan_output(cx, node).count);
    return collect(cx, execution, node, &all);
}

static Node *shared_plan(Context *cx, const Map *plans, int64_t id, const Node *reader) {
    Node *plan = map_get(plans, (uint64_t)id);
    if (!plan) {
        raise_error(cx, "INTERNAL_ERROR", "A %s reads a plan that the query doesn't hold.",
                    node_name(reader));
    }
    return plan;
}

/* A CTE is computed when it is first read, which an empty join can spare it. */
Rows collect_cte(Context *cx, Execution *execution, Node *node, const Demand *) {
    int64_t id = node->cte_scan.id;
    Rows *rows = map_get(&execution->cte_rows, (uint64_t)id);
    if (!rows) {
        rows = NEW(cx, Rows);
        *rows =
            collect_whole(cx, execution, shared_plan(cx, &execution->cte_definitions, id, node));
        rows->exclusive = false;
        map_put(cx, &execution->cte_rows, (uint64_t)id, rows);
    }
    return *rows;
}

Rows collect_reused_exchange(Context *cx, Execution *execution, Node *node, const Demand *) {
    return collect_whole(
        cx, execution,
        shared_plan(cx, &execution->exchanges_by_id, node->reused_exchange.id, node));
}

/* ---- Partitioning ---- */

typedef struct Partitioning {
    const Rows *keys; /* with no columns for round robin */
    size_t count;
    int32_t *partitions;
} Partitioning;

/* By the low half of the hash, since tables order their slots by the high one. */
static void assign_block(Context *cx, void *argument, size_t start, size_t end) {
    const Partitioning *work = argument;
    Batch keys = {.columns = NEW_ARRAY(cx, Vector, work->keys->column_count)};
    uint64_t hashes[BATCH_ROWS];
    for (; start < end; start += BATCH_ROWS) {
        rows_view(work->keys, start, end, &keys);
        keys_hash(keys.columns, work->keys->column_count, keys.selection, hashes);
        for (size_t i = 0; i < keys.selection.count; i++) {
            work->partitions[start + i] =
                (int32_t)(work->keys->column_count ? (uint32_t)hashes[i] * work->count >> 32
                                                   : (start + i) % work->count);
        }
    }
}

static RowId *order_by_hash(Context *cx, const Rows *keys, size_t count, int64_t *sizes) {
    Vector partitions = rows_column(cx, type_of(TYPE_INT), keys->count, false);
    run_in_blocks(cx, keys->count, assign_block, &(Partitioning){keys, count, partitions.values});
    for (size_t row = 0; row < keys->count; row++) {
        sizes[((const int32_t *)partitions.values)[row]]++;
    }
    RowId *order = sort_rows(cx, &(SortKey){.column = &partitions}, 1, keys->count, keys->count);
    rows_release(cx, &(Rows){&partitions, 1, keys->count, true});
    return order;
}

/* Ranges of equal size, but that equal keys stay together. */
static RowId *order_by_range(Context *cx, NodeList order, const Rows *keys, size_t count,
                             int64_t *sizes) {
    size_t rows = keys->count;
    RowId *sorted = sort_rows(cx, sort_keys(cx, order, keys->columns), order.count, rows, rows);
    for (size_t partition = 0, start = 0; start < rows; partition++) {
        size_t end = start + (rows - start + count - partition - 1) / (count - partition);
        while (end < rows && keys_equal(keys->columns, sorted[end - 1], keys->columns, sorted[end],
                                        order.count)) {
            end++;
        }
        sizes[partition] = (int64_t)(end - start);
        start = end;
    }
    return sorted;
}

static void partition_rows(Context *cx, Node *node, KeptStage *kept) {
    enum { MOST_PARTITIONS = 1 << 20 };
    Rows rows = kept->rows;
    bool whole = node->kind == NODE_SINGLE_EXCHANGE || node->kind == NODE_BROADCAST_EXCHANGE;
    size_t count = whole ? 1 : (size_t)MIN(MAX(node->exchange.count, 1), MOST_PARTITIONS);
    int64_t *sizes = NEW_ARRAY(cx, int64_t, count);
    if (count == 1) {
        sizes[0] = (int64_t)rows.count;
    } else {
        NodeList exprs = node->exchange.keys;
        Rows keys = {evaluate_over(cx, &rows, plan_output(cx, node), exprs), exprs.count,
                     .count = rows.count};
        RowId *order = node->kind == NODE_RANGE_EXCHANGE
                           ? order_by_range(cx, exprs, &keys, count, sizes)
                           : order_by_hash(cx, &keys, count, sizes);
        kept->rows = rows_reorder(cx, &rows, order, rows.count, nullptr);
        arena_release(cx->arena, order, (rows.count + 1) * sizeof *order);
        rows_release(cx, &rows);
    }
    kept->rows.exclusive = false;
    kept->stage.rows = (int64_t)rows.count;
    kept->stage.bytes = (int64_t)rows_bytes(&kept->rows);
    int64_t width = kept->stage.bytes / MAX(kept->stage.rows, 1);
    for (size_t partition = 0; partition < count; partition++) {
        sizes[partition] *= width;
    }
    kept->stage.partition_count = count;
    kept->stage.partition_bytes = sizes;
}

/* ---- Stages ---- */

Rows collect_exchange(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    KeptStage *kept = map_get(&execution->stages, (uintptr_t)node);
    /* A node that stands twice in one plan may be filtered differently in each place. */
    if (kept && !(kept->stage.filtered && kept->plan == execution->plan_count)) {
        kept->plan = execution->plan_count;
        return kept->rows;
    }
    Demand below = demand_all(cx, plan_output(cx, node).count);
    if (!node->exchange.id) {
        below.filters = demand->filters;
    }
    kept = NEW(cx, KeptStage);
    kept->rows = collect(cx, execution, node->exchange.input, &below);
    kept->plan = execution->plan_count;
    kept->stage = (Stage){
        .id = execution->stage_count++, .exchange = node, .filtered = below.filters.count > 0};
    partition_rows(cx, node, kept);
    map_put(cx, &execution->stages, (uintptr_t)node, kept);
    if (execution->watch && !execution->has_output &&
        !execution->watch(cx, execution->watch_argument, &kept->stage)) {
        execution->given_up = true;
        raise_error(cx, "PLAN_GIVEN_UP", "Another plan takes this one's place.");
    }
    return kept->rows;
}
