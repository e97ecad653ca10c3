/* Setting a join up: its sides, what it asks of each, and the runtime filters that pass through. */
#include "exec/join.h"

#include "base/settings.h"
#include "storage/statistics.h"

/* What the nodes of all joins say, in one form. */
typedef struct JoinForm {
    JoinKind kind;
    BuildSide build;
    NodeList conditions, residual;
    Node *left, *right;
    const Method *method;
} JoinForm;

static JoinForm form_of(Node *node) {
#define FORM(fields, build, conditions, method)                                                    \
    (JoinForm) {                                                                                   \
        node->fields.kind, build, conditions, node->fields.residual, node->fields.left,            \
            node->fields.right, method                                                             \
    }
    switch (node->kind) {
    case NODE_SORT_MERGE_JOIN:
        return FORM(sort_merge_join, BUILD_SIDE_BUILD_RIGHT, node->sort_merge_join.keys,
                    &merge_method);
    case NODE_BROADCAST_NESTED_LOOP_JOIN:
        return FORM(broadcast_nested_loop_join, node->broadcast_nested_loop_join.build, NO_NODES,
                    &loop_method);
    case NODE_BROADCAST_RANGE_JOIN:
        return FORM(broadcast_range_join, node->broadcast_range_join.build,
                    node->broadcast_range_join.bounds, &range_method);
    case NODE_INDEX_JOIN:
        return (JoinForm){node->index_join.kind,  BUILD_SIDE_BUILD_RIGHT,
                          node->index_join.keys,  node->index_join.residual,
                          node->index_join.input, nullptr,
                          &index_method};
    case NODE_BROADCAST_MARK_JOIN:
        return (JoinForm){JOIN_KIND_LEFT_SEMI,
                          node->broadcast_mark_join.build,
                          node->broadcast_mark_join.keys,
                          node->broadcast_mark_join.residual,
                          node->broadcast_mark_join.left,
                          node->broadcast_mark_join.right,
                          &hash_method};
    default:
        return FORM(hash_join, node->hash_join.build, node->hash_join.keys, &hash_method);
    }
#undef FORM
}

static const struct {
    Fate left, right;
    bool yields_pairs;
} meanings[] = {
    [JOIN_KIND_INNER] = {FATE_NONE, FATE_NONE, true},
    [JOIN_KIND_LEFT_OUTER] = {FATE_UNMATCHED, FATE_NONE, true},
    [JOIN_KIND_RIGHT_OUTER] = {FATE_NONE, FATE_UNMATCHED, true},
    [JOIN_KIND_FULL_OUTER] = {FATE_UNMATCHED, FATE_UNMATCHED, true},
    [JOIN_KIND_LEFT_SEMI] = {FATE_MATCHED, FATE_NONE, false},
    [JOIN_KIND_LEFT_ANTI] = {FATE_UNMATCHED, FATE_NONE, false},
    [JOIN_KIND_LEFT_SINGLE] = {FATE_UNMATCHED, FATE_NONE, true},
};

static void describe_mark(Context *cx, Join *join) {
    NodeList aware = join->node->broadcast_mark_join.aware;
    NodeList test = join->node->broadcast_mark_join.test;
    if (aware.count > MOST_AWARE_KEYS) {
        test = aware;
    } else {
        join->conditions = nodes_concat(cx, join->conditions, aware);
        join->aware_count = aware.count;
    }
    join->test = test.count ? nodes_conjunction(cx, test) : nullptr;
}

static void describe(Context *cx, Join *join, Node *node) {
    JoinForm form = form_of(node);
    JoinSide left = {form.left, plan_output(cx, form.left), .fate = meanings[form.kind].left};
    JoinSide right = {form.right,
                      form.right ? plan_output(cx, form.right) : node->index_join.columns,
                      left.columns.count, .fate = meanings[form.kind].right};
    join->node = node;
    join->conditions = form.conditions;
    join->residual = form.residual;
    join->yields_pairs = meanings[form.kind].yields_pairs;
    join->single = form.kind == JOIN_KIND_LEFT_SINGLE;
    join->pair_columns = nodes_concat(cx, left.columns, right.columns);
    join->output_count = plan_output(cx, node).count;
    if (node->kind == NODE_BROADCAST_MARK_JOIN) {
        left.fate = FATE_MARKED;
        describe_mark(cx, join);
    }
    join->method = join->conditions.count ? form.method : &loop_method;
    bool builds_left = form.build == BUILD_SIDE_BUILD_LEFT;
    bool swapped = join->method == &range_method && !builds_left;
    if (join->method == &range_method && bounds_differ(join->conditions)) {
        /* The search only narrows the candidates for the second bound. */
        join->residual = nodes_concat(cx, nodes_slice(join->conditions, 1, 2), join->residual);
    }
    NodeBuilder left_keys = {};
    NodeBuilder right_keys = {};
    bool *null_safe = NEW_ARRAY(cx, bool, join->conditions.count);
    FOR_EACH(condition, join->conditions) {
        null_safe[left_keys.count] = condition->kind == NODE_EQUAL_NULL_SAFE;
        PUSH(cx, left_keys, swapped ? condition->comparison.right : condition->comparison.left);
        PUSH(cx, right_keys, swapped ? condition->comparison.left : condition->comparison.right);
    }
    left.keys = node_list(left_keys);
    right.keys = node_list(right_keys);
    join->null_safe = null_safe;
    join->build_side = builds_left ? left : right;
    join->probe_side = builds_left ? right : left;
}

static void choose_columns(Context *cx, Join *join, const Demand *demand) {
    static const Int128 zero = 0;
    static const uint8_t null = 1;
    size_t count = join->pair_columns.count;
    size_t left_count = MAX(join->probe_side.start, join->build_side.start);
    join->yielded = NEW_ARRAY(cx, bool, count);
    memcpy(join->yielded, demand->needed, join->yields_pairs ? count : left_count);
    Demand tested = demand_none(cx, count);
    demand_refs(cx, &tested, join->pair_columns,
                join->test ? nodes_append(cx, join->residual, join->test) : join->residual);
    join->tested = tested.needed;
    join->padding = NEW_UNINITIALIZED(cx, Vector, count);
    for (size_t c = 0; c < count; c++) {
        Type type = join->pair_columns.items[c]->type;
        join->padding[c] = (Vector){.type = type,
                                    .layout = type_layout(type),
                                    .encoding = ENCODING_CONSTANT,
                                    .stable = true,
                                    .values = (void *)&zero,
                                    .nulls = (uint8_t *)&null};
    }
}

/* ---- Runtime filters ---- */

static bool keeps_unmatched(const JoinSide *side) {
    return side->fate == FATE_UNMATCHED || side->fate == FATE_MARKED;
}

/* The keys that matching rows agree on. */
static size_t equal_key_count(const Join *join) {
    return join->method == &range_method ? 0 : join->conditions.count - join->aware_count;
}

/* A filter from above reaches the side that has its column, and through a key, the other too. */
static Demand side_demand(Context *cx, const Join *join, const JoinSide *side,
                          const JoinSide *other, const Demand *demand) {
    Demand below = demand_none(cx, side->columns.count);
    for (size_t c = 0; c < side->columns.count; c++) {
        below.needed[c] = join->yielded[side->start + c] || join->tested[side->start + c];
    }
    demand_refs(cx, &below, side->columns, side->keys);
    for (size_t f = 0; f < demand->filters.count; f++) {
        PushedFilter filter = demand->filters.items[f];
        if (filter.column >= join->pair_columns.count || !join->yielded[filter.column]) {
            continue; /* it is on the mark */
        }
        Node *column = join->pair_columns.items[filter.column];
        demand_filter(cx, &below, side->columns, column, filter.keys);
        for (size_t k = 0; k < equal_key_count(join); k++) {
            if (node_equal(other->keys.items[k], column)) {
                demand_filter(cx, &below, side->columns, side->keys.items[k], filter.keys);
            }
        }
    }
    return below;
}

/* The table whose rows, or some of them, a plan yields; or NULL. */
static const Table *table_below(Context *cx, Node *plan) {
    while (is_exchange(plan) || is_query_stage(plan) || plan->kind == NODE_PROJECT_EXEC ||
           plan->kind == NODE_FILTER_EXEC || plan->kind == NODE_SORT_EXEC) {
        plan = node_inputs(cx, plan).items[0];
    }
    return is_table_scan(plan) ? plan->table_scan.table : nullptr;
}

/* The keys of a whole large table seldom rule a row out, and take time to gather. */
static bool is_whole_table(Context *cx, Node *plan, size_t rows) {
    const Table *table = rows < BLOCK_ROWS ? nullptr : table_below(cx, plan);
    return table && table->in_memory &&
           slice_rows(cx, &(TableSlice){.table = table}) == (int64_t)rows;
}

static void add_own_filters(Context *cx, const Join *join, Demand *below) {
    const JoinSide *probe = &join->probe_side;
    size_t rows = join->build.rows.count;
    if (!cx->settings->runtime_filters || keeps_unmatched(probe) || !join->build_side.plan ||
        is_whole_table(cx, join->build_side.plan, rows)) {
        return;
    }
    for (size_t k = 0; k < equal_key_count(join); k++) {
        if (!join->null_safe[k]) {
            BuildKeys *keys = NEW(cx, BuildKeys);
            *keys = (BuildKeys){.column = &join->build.keys[k], .count = rows};
            keys->filter = join->build.table ? join_table_filter(cx, join->build.table) : nullptr;
            demand_filter(cx, below, probe->columns, probe->keys.items[k], keys);
        }
    }
}

/* ---- The join ---- */

/* Each column that has codes of its own costs a probe a look-up, which misses the cache if the side
 * is long. Flat columns share the row's number as their code. */
static void decode_columns(Context *cx, Rows *rows) {
    size_t coded = 0;
    for (size_t c = 0; c < rows->column_count; c++) {
        coded += rows->columns[c].encoding == ENCODING_DICTIONARY;
    }
    if (coded < 2 || rows->count < BLOCK_ROWS || rows->count > 16 * BLOCK_ROWS) {
        return;
    }
    const Vector *columns = rows->columns;
    rows->columns = NEW_ARRAY(cx, Vector, rows->column_count);
    for (size_t c = 0; c < rows->column_count; c++) {
        rows->columns[c] = columns[c].encoding == ENCODING_DICTIONARY
                               ? rows_decode(cx, &columns[c], rows->count)
                               : columns[c];
    }
}

static void build(Context *cx, Execution *execution, Join *join, const Demand *demand) {
    const JoinSide *side = &join->build_side;
    if (side->plan) {
        Demand below = side_demand(cx, join, side, &join->probe_side, demand);
        join->build.rows = collect(cx, execution, side->plan, &below);
        join->build.keys = evaluate_over(cx, &join->build.rows, side->columns, side->keys);
        if (join->yields_pairs) {
            decode_columns(cx, &join->build.rows);
        }
    }
    join->table_arena = arena_child(cx, cx->arena);
    size_t before = cx->arena->size;
    join->method->prepare(cx, join);
    if (side->fate != FATE_NONE) {
        join->build_matches = NEW_ARRAY(cx, atomic_uchar, join->build.rows.count);
    }
    if (side->fate != FATE_NONE && !join->yields_pairs && join->build.chains) {
        join->open_chains = (_Atomic RowId *)join->build.chains;
    } else if (join->build.chains) {
        join->listing = NEW(cx, Listing);
    }
    if (join->aware_count) {
        join_prepare_nulls(cx, join);
    }
    current_measure(execution)->bytes +=
        (int64_t)(MAX(cx->arena->size, before) - before + join->table_arena->size);
}

/* A small table is one morsel, though a nested loop may have much to do for each of its rows. */
static void probe_with(Context *cx, Join *join, const Demand *below) {
    enum { SMALL_TABLE_BYTES = 8 << 20, MORSEL_PAIRS = 1 << 19 };
    Execution *execution = join->base.execution;
    Node *plan = join->probe_side.plan;
    size_t build_rows = join->build.rows.count;
    const Table *table = join->method == &loop_method && build_rows > MORSEL_PAIRS / BATCH_ROWS
                             ? table_below(cx, plan)
                             : nullptr;
    if (table && table->size_in_bytes < SMALL_TABLE_BYTES) {
        Rows rows = collect(cx, execution, plan, below);
        feed_morsels(cx, execution, &rows, MORSEL_PAIRS / build_rows + 1, below, &join->base);
    } else {
        produce(cx, execution, plan, below, &join->base);
    }
}

void produce_join(Context *cx, Execution *execution, Node *node, const Demand *demand,
                  Operator *consumer) {
    Join *join = operator_create(cx, execution, &join_type, sizeof *join, consumer);
    const JoinSide *probe = &join->probe_side;
    describe(cx, join, node);
    choose_columns(cx, join, demand);
    /* Filtering one side can leave rows of the other unmatched that would not have been. The same
     * filters drop those, before an expression can see them. */
    if (keeps_unmatched(probe) || keeps_unmatched(&join->build_side)) {
        join->base.consumer = key_filters_create(cx, execution, demand, consumer);
    }
    build(cx, execution, join, demand);
    if (join->build_side.plan && !join->build.rows.count && !keeps_unmatched(probe)) {
        return;
    }
    Demand below = side_demand(cx, join, probe, &join->build_side, demand);
    below.serial = demand->serial;
    add_own_filters(cx, join, &below);
    size_t without_lists = join->table_arena->size;
    probe_with(cx, join, &below);
    current_measure(execution)->bytes += (int64_t)(join->table_arena->size - without_lists);
    if (join->build_matches) {
        join_finish(cx, join, demand->serial);
    }
    operator_close(&join->base);
    arena_free(join->table_arena);
}
