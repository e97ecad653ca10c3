/* The estimator `textbook`: the formulas of System R. They know the rows of each table, and the
 * distinct values and range of each column, and take all else to be uniform and independent. */
#include "cost/columns.h"

#include "tree/properties.h"

#include <math.h>

/* The statistics of the table's column that an expression is, or NULL. */
static const ColumnStatistics *statistics_of(Context *cx, Node *plan, Node *expr) {
    check_stack(cx);
    if (expr->kind != NODE_COLUMN) {
        return nullptr;
    }
    if (plan->kind == NODE_RELATION) {
        int64_t ordinal = column_position(plan->relation.columns, expr->column.id);
        return ordinal < 0 ? nullptr : column_statistics(cx, plan->relation.table, (size_t)ordinal);
    }
    FOR_EACH(input, node_inputs(cx, plan)) {
        if (column_set_has(plan_output_set(cx, input), expr->column.id)) {
            return statistics_of(cx, input, expr);
        }
    }
    return nullptr;
}

static double distinct_values(Context *cx, Node *plan, Node *expr) {
    const ColumnStatistics *statistics = statistics_of(cx, plan, expr);
    return statistics ? fmax(1, statistics->distinct) : 0;
}

static double equality(Context *cx, Node *plan, Node *a, Node *b) {
    double values = fmax(distinct_values(cx, plan, a), distinct_values(cx, plan, b));
    return values ? 1 / values : 0.1;
}

static double inequality(Context *cx, Node *plan, Node *cond) {
    const ColumnStatistics *statistics = statistics_of(cx, plan, cond->comparison.left);
    const Node *literal = cond->comparison.right;
    double low = 0;
    double high = 0;
    double limit = 0;
    if (!statistics || literal->kind != NODE_LITERAL ||
        !value_position(literal->type, literal->literal.value, &limit) ||
        !value_position(literal->type, statistics->min, &low) ||
        !value_position(literal->type, statistics->max, &high) || high <= low) {
        return 1.0 / 3;
    }
    double below = fmin(1, fmax(0, (limit - low) / (high - low)));
    return cond->kind == NODE_LESS_THAN || cond->kind == NODE_LESS_THAN_OR_EQUAL ? below
                                                                                 : 1 - below;
}

static double selectivity(Context *cx, Node *plan, Node *cond) {
    check_stack(cx);
    switch (cond->kind) {
    case NODE_EQUAL_TO:
    case NODE_EQUAL_NULL_SAFE:
        return equality(cx, plan, cond->comparison.left, cond->comparison.right);
    case NODE_AND:
    case NODE_OR: {
        double left = selectivity(cx, plan, cond->connective.left);
        double right = selectivity(cx, plan, cond->connective.right);
        return cond->kind == NODE_AND ? left * right : left + right - left * right;
    }
    case NODE_NOT:
        return 1 - selectivity(cx, plan, cond->not.child);
    case NODE_IN:
    case NODE_IN_SET: {
        NodeList operands = node_children(cx, cond);
        Node *tested = operands.items[0];
        return fmin(0.5, (double)(operands.count - 1) * equality(cx, plan, tested, tested));
    }
    case NODE_IS_NOT_NULL:
        return 1;
    default:
        return is_comparison(cond) ? inequality(cx, plan, cond) : 0.1;
    }
}

static double all_of(Context *cx, Node *plan, NodeList conds) {
    double share = 1;
    FOR_EACH(cond, conds) { share *= selectivity(cx, plan, cond); }
    return share;
}

static double textbook_rows(Context *cx, Node *plan) {
    if (plan->kind == NODE_FILTER) {
        return fmax(1,
                    estimate_rows(cx, plan->filter.input) * all_of(cx, plan, plan->filter.conds));
    }
    if (plan->kind == NODE_JOIN) {
        double left = estimate_rows(cx, plan->join.left);
        double right = estimate_rows(cx, plan->join.right);
        double matches = right * all_of(cx, plan, plan->join.on);
        return fmax(1,
                    join_kind_rows(plan->join.kind, left, right, left * matches, fmin(1, matches)));
    }
    if (plan->kind == NODE_AGGREGATE && plan->aggregate.keys.count) {
        double rows = estimate_rows(cx, plan->aggregate.input);
        double groups = 1;
        FOR_EACH(key, plan->aggregate.keys) {
            groups = fmin(rows, groups / equality(cx, plan, key, key));
        }
        return groups;
    }
    return -1;
}

const Estimator textbook_estimator = {"textbook", textbook_rows};
