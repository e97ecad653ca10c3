/* What a consumer tells its input: the columns that it reads, and the rows that it would drop. */
#include "exec/operator.h"

#include "storage/condition.h"

Demand demand_none(Context *cx, size_t column_count) {
    return (Demand){.needed = NEW_ARRAY(cx, bool, column_count)};
}

Demand demand_all(Context *cx, size_t column_count) {
    Demand demand = demand_none(cx, column_count);
    memset(demand.needed, true, column_count);
    return demand;
}

Demand demand_part(Context *cx, const Demand *demand, size_t start, size_t count) {
    Demand part = demand_none(cx, count);
    part.serial = demand->serial;
    memcpy(part.needed, demand->needed + start, count);
    for (size_t f = 0; f < demand->filters.count; f++) {
        PushedFilter filter = demand->filters.items[f];
        if (filter.column - start < count) {
            PUSH(cx, part.filters, (PushedFilter){filter.column - start, filter.keys});
        }
    }
    return part;
}

void demand_refs(Context *cx, Demand *demand, NodeList columns, NodeList exprs) {
    ColumnSet used = expr_refs_set(cx, exprs);
    for (size_t c = 0; exprs.count && c < columns.count; c++) {
        demand->needed[c] |= column_set_has(used, column_id(columns.items[c]));
    }
}

Node *bare_expr(Node *expr) {
    if (expr->kind == NODE_ALIAS) {
        return expr->alias.child;
    }
    return expr->kind == NODE_SORT_ORDER ? expr->sort_order.child : expr;
}

Type *expr_types(Context *cx, NodeList exprs) {
    Type *types = NEW_ARRAY(cx, Type, exprs.count);
    for (size_t e = 0; e < exprs.count; e++) {
        types[e] = exprs.items[e]->type;
    }
    return types;
}

void demand_filter(Context *cx, Demand *demand, NodeList columns, Node *expr, BuildKeys *keys) {
    expr = without_widening(bare_expr(expr)); /* filters take integers of any width */
    int64_t position = expr->kind == NODE_COLUMN ? column_position(columns, expr->column.id) : -1;
    for (size_t f = 0; position >= 0 && f < demand->filters.count; f++) {
        PushedFilter known = demand->filters.items[f];
        if (known.keys == keys && known.column == (size_t)position) {
            return;
        }
    }
    if (position >= 0) {
        demand->needed[position] = true;
        PUSH(cx, demand->filters, (PushedFilter){(size_t)position, keys});
    }
}

void demand_threshold(Demand *demand, NodeList columns, Node *expr, Threshold threshold) {
    expr = bare_expr(expr);
    if (expr->kind == NODE_COLUMN) {
        demand->threshold = threshold;
        demand->threshold.column = (size_t)column_position(columns, expr->column.id);
    }
}

const KeyFilter *build_keys_filter(Context *cx, BuildKeys *keys) {
    if (!keys->filter) {
        keys->filter = key_filter_create(cx, keys->column, keys->count);
    }
    return keys->filter;
}
