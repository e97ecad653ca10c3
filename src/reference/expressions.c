/* Columns and subqueries. All other expressions mean what src/expr says they do. */
#include "expr/evaluate.h"
#include "reference/evaluation.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/function.h"

static Value column_value(Context *cx, const Node *column, const Scope *scope) {
    for (; scope; scope = scope->outer) {
        int64_t position = column_position(scope->columns, column->column.id);
        if (position >= 0) {
            return scope->values[position];
        }
    }
    raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                "The plan takes the column %s#%lld from an enclosing query.", column->column.name,
                (long long)column->column.id);
}

void raise_too_many_rows(Context *cx, Node *subquery) {
    raise_error_at(cx, subquery->span, "SCALAR_SUBQUERY_TOO_MANY_ROWS",
                   "A subquery that is used as a value gave more than one row.");
}

/* The OR, over the rows, of the AND of the equalities. */
static Value membership(Context *cx, Node *in, const Scope *scope) {
    NodeList wanted = in->in_subquery.values;
    Row values = reference_values(cx, wanted, scope);
    Rows rows = reference_subquery_rows(cx, in->in_subquery.query, scope);
    Truth any = TRUTH_FALSE;
    for (size_t row = 0; row < rows.count; row++) {
        Truth all = TRUTH_TRUE;
        for (size_t i = 0; i < wanted.count; i++) {
            Value a = values.values[i];
            Value b = rows.items[row].values[i];
            Truth equal = a.is_null || b.is_null                            ? TRUTH_UNKNOWN
                          : value_compare(wanted.items[i]->type, a, b) == 0 ? TRUTH_TRUE
                                                                            : TRUTH_FALSE;
            all = MIN(all, equal);
        }
        any = MAX(any, all);
    }
    return value_of_truth(any);
}

static Value read_leaf(Context *cx, void *scope, Node *node) {
    if (node->kind == NODE_COLUMN) {
        return column_value(cx, node, scope);
    }
    if (node->kind == NODE_IN_SUBQUERY) {
        return membership(cx, node, scope);
    }
    if (node->kind == NODE_EXISTS) {
        return value_integer(reference_subquery_rows(cx, node->exists.query, scope).count > 0);
    }
    Rows rows = reference_subquery_rows(cx, node->scalar_subquery.query, scope);
    if (rows.count > 1) {
        raise_too_many_rows(cx, node);
    }
    return rows.count ? rows.items[0].values[0] : value_null();
}

static Node *toss(Context *cx, Node *node, void *argument) {
    Coins *coins = argument;
    if (deterministic(node) || is_plan(node)) {
        return node;
    }
    if (node->kind != NODE_CALL || !function_has(node->call.function, TRAIT_NONDETERMINISTIC) ||
        !type_is_floating(node->type)) {
        return nullptr;
    }
    bool is_heads = coins->tossed < 64 && (coins->heads >> coins->tossed & 1);
    coins->tossed++;
    return make_literal(cx, value_real(is_heads ? 0.75 : 0.25), node->type);
}

Value reference_value(Context *cx, Node *expression, const Scope *scope) {
    check_cancelled(cx);
    if (expression->kind == NODE_ALIAS || expression->kind == NODE_SORT_ORDER) {
        expression = node_children(cx, expression).items[0];
    }
    if (scope->evaluation->coins && !deterministic(expression)) {
        expression = node_transform(cx, expression, toss, scope->evaluation->coins);
    }
    scope->evaluation->is_arbitrary |= !deterministic(expression);
    return evaluate_row(cx, expression, read_leaf, (void *)scope);
}

Row reference_values(Context *cx, NodeList expressions, const Scope *scope) {
    Row row = {NEW_UNINITIALIZED(cx, Value, expressions.count), 0};
    for (size_t i = 0; i < expressions.count; i++) {
        row.values[i] = reference_value(cx, expressions.items[i], scope);
    }
    return row;
}

bool reference_holds(Context *cx, NodeList conjuncts, const Scope *scope) {
    FOR_EACH(conjunct, conjuncts) {
        if (truth_of(reference_value(cx, conjunct, scope)) != TRUTH_TRUE) {
            return false;
        }
    }
    return true;
}

Rows reference_project(Context *cx, NodeList expressions, Node *input, Rows rows,
                       const Scope *scope) {
    Rows result = {};
    for (size_t i = 0; i < rows.count; i++) {
        Scope row = scope_within(scope, plan_output(cx, input), rows.items[i]);
        PUSH(cx, result, (Row){reference_values(cx, expressions, &row).values, rows.items[i].rank});
    }
    return result;
}
