/* What strategies ask of estimates and tables. */
#include "planner/strategy.h"

#include "planner/state.h"
#include "rewrite/rewriter.h"
#include "tree/properties.h"

static Estimate estimate_of(Context *cx, Node *plan) {
    if (!cx->planner || !node_resolved(plan)) {
        rewrite_decline(cx);
        return (Estimate){};
    }
    return plan_estimate(cx, plan->kind == NODE_PLAN_LATER ? plan->plan_later.logical : plan);
}

double strategy_rows(Context *cx, Node *plan) { return estimate_of(cx, plan).rows; }
double strategy_size(Context *cx, Node *plan) { return estimate_of(cx, plan).bytes; }

bool strategy_one_machine(Context *cx) { return !cx->planner || !cx->planner->model->cluster; }

static bool users_plan(Context *cx, NodeKind kind) {
    RuleList strategies = strategies_for(cx, kind);
    return strategies.count && strategies.items[0]->is_users;
}

bool strategy_users_plan_scans(Context *cx) {
    return users_plan(cx, NODE_RELATION) || users_plan(cx, NODE_FILTER);
}

bool strategy_in_memory(Context *, const Table *table) { return table->in_memory; }

NodeList strategy_partition_columns(Context *, Node *relation) {
    NodeList columns = relation->relation.columns;
    size_t first = columns.count;
    while (first > 0 && relation->relation.table->columns[first - 1].is_partition) {
        first--;
    }
    return nodes_slice(columns, first, columns.count);
}

NodeList strategy_columns_read(Context *cx, Node *relation, NodeList exprs) {
    return columns_within(cx, relation->relation.columns, expr_refs_set(cx, exprs));
}

IntList strategy_ordinals_in(Context *cx, Node *relation, NodeList columns) {
    NodeList all = relation->relation.columns;
    IntList ordinals = {NEW_UNINITIALIZED(cx, int64_t, columns.count), 0};
    size_t at = 0;
    FOR_EACH(column, columns) {
        /* The search goes on from the last find, so columns in the table's order take one pass. */
        size_t tried = 0;
        for (; tried < all.count && all.items[at]->column.id != column->column.id; tried++) {
            at = at + 1 < all.count ? at + 1 : 0;
        }
        if (tried == all.count) {
            rewrite_decline(cx);
        }
        ordinals.items[ordinals.count++] = (int64_t)at;
    }
    return ordinals;
}

StringList strategy_indexes(Context *cx, const Table *table) {
    StringList names = {NEW_UNINITIALIZED(cx, const char *, table->index_count),
                        table->index_count};
    for (size_t i = 0; i < names.count; i++) {
        names.items[i] = table->indexes[i].name;
    }
    return names;
}

NodeList strategy_index_columns(Context *cx, Node *relation, const char *index) {
    const Table *table = relation->relation.table;
    NodeBuilder columns = {};
    for (size_t i = 0; i < table->index_count; i++) {
        const TableIndex *found = &table->indexes[i];
        for (size_t c = 0; names_equal(found->name, index) && c < found->column_count; c++) {
            PUSH(cx, columns, relation->relation.columns.items[found->columns[c]]);
        }
    }
    return node_list(columns);
}
