/* count, min and max from what a table's files record about themselves. */
#include "optimize/optimize.h"
#include "storage/statistics.h"

static bool keeps_whole_files(Context *cx, NodeList conds, const Node *relation) {
    FOR_EACH(column, expr_refs(cx, conds)) {
        int64_t ordinal = column_position(relation->relation.columns, column->column.id);
        if (ordinal < 0 || !relation->relation.table->columns[ordinal].is_partition) {
            return false;
        }
    }
    return all_deterministic(conds);
}

static bool counts_rows(const Node *call) {
    const Node *argument = call->aggregate_call.args.items[0];
    return call->aggregate_call.function->id == AGGREGATE_COUNT && argument->kind == NODE_LITERAL &&
           !argument->literal.value.is_null;
}

/* It is asked first, so that no file is opened in vain. */
static bool may_be_recorded(const Node *call) {
    FunctionId id = call->aggregate_call.function->id;
    return (id == AGGREGATE_COUNT || id == AGGREGATE_MIN || id == AGGREGATE_MAX) &&
           !call->aggregate_call.distinct && call->aggregate_call.filter.count == 0 &&
           call->aggregate_call.args.count == 1 &&
           (counts_rows(call) || call->aggregate_call.args.items[0]->kind == NODE_COLUMN);
}

/* NULL if the metadata doesn't have it exactly. */
static Node *recorded(Context *cx, const TableSlice *slice, const Node *call) {
    if (counts_rows(call)) {
        return make_literal(cx, value_integer(slice_rows(cx, slice)), call->type);
    }
    int64_t ordinal =
        column_position(slice->columns, call->aggregate_call.args.items[0]->column.id);
    if (ordinal < 0) {
        return nullptr;
    }
    Extremes extremes = slice_extremes(cx, slice, (size_t)ordinal);
    FunctionId id = call->aggregate_call.function->id;
    if (id == AGGREGATE_COUNT) {
        Value count = value_integer(extremes.rows - extremes.nulls);
        return extremes.nulls < 0 ? nullptr : make_literal(cx, count, call->type);
    }
    Value value = id == AGGREGATE_MIN ? extremes.min : extremes.max;
    return extremes.exact ? make_literal(cx, value, call->type) : nullptr;
}

NodeList metadata_answers(Context *cx, NodeList aggs, NodeList conds, Node *relation) {
    const Table *table = relation->relation.table;
    if (strcmp(table->format, "parquet") != 0 || !keeps_whole_files(cx, conds, relation)) {
        return NO_NODES;
    }
    FOR_EACH(alias, aggs) {
        if (!may_be_recorded(alias->alias.child)) {
            return NO_NODES;
        }
    }
    TableSlice slice = {table, relation->relation.columns, nullptr, conds};
    NodeBuilder values = {};
    FOR_EACH(alias, aggs) {
        Node *value = recorded(cx, &slice, alias->alias.child);
        if (!value) {
            return NO_NODES;
        }
        PUSH(cx, values, value);
    }
    return NODES(cx, make_row(cx, node_list(values)));
}
