/* Where NULL can occur, and what it does to a condition. Every rule that minds NULL asks here. */
#include "tree/property_cache.h"
#include "types/coercion.h"
#include "types/function.h"
#include "types/table.h"

static bool is_null_literal(const Node *expr) {
    return expr->kind == NODE_LITERAL && expr->literal.value.is_null;
}

/* The operands that make the expression NULL whenever one of them is. */
static NodeList strict_operands(Node *expr) {
    if (is_comparison(expr) && expr->kind != NODE_EQUAL_NULL_SAFE) {
        return (NodeList){&expr->comparison.left, 2};
    }
    if (is_arithmetic(expr)) {
        return (NodeList){&expr->arithmetic.left, 2};
    }
    switch (expr->kind) {
    case NODE_ALIAS:
    case NODE_NOT:
    case NODE_UNARY_MINUS:
    case NODE_CAST:
    case NODE_TRY_CAST:
    case NODE_IN:
    case NODE_IN_SET:
    case NODE_SORT_ORDER:
        return node_field_nodes(expr, &node_schemas[expr->kind].fields[0]);
    case NODE_CALL:
        return function_has(expr->call.function, TRAIT_PROPAGATES_NULL) ? expr->call.args
                                                                        : NO_NODES;
    default:
        return NO_NODES;
    }
}

/* The operands of which a conditional yields one. */
static NodeList alternatives(Context *cx, Node *expr) {
    switch (expr->kind) {
    case NODE_IF:
        return (NodeList){&expr->if_.yes, 2};
    case NODE_CASE_WHEN:
        return nodes_append(cx, expr->case_when.branches, expr->case_when.otherwise);
    case NODE_WHEN:
        return (NodeList){&expr->when.value, 1};
    case NODE_COALESCE:
        return expr->coalesce.exprs;
    default:
        return NO_NODES;
    }
}

/* ---- Nullability ---- */

static bool nullable(Context *cx, Node *expr, ColumnSet not_null);

static bool any_nullable(Context *cx, NodeList exprs, ColumnSet not_null) {
    FOR_EACH(expr, exprs) {
        if (nullable(cx, expr, not_null)) {
            return true;
        }
    }
    return false;
}

static bool nullable(Context *cx, Node *expr, ColumnSet not_null) {
    check_stack(cx);
    switch (expr->kind) {
    case NODE_COLUMN:
        return !column_set_has(not_null, expr->column.id);
    case NODE_LITERAL:
        return expr->literal.value.is_null;
    case NODE_IS_NULL:
    case NODE_IS_NOT_NULL:
    case NODE_EQUAL_NULL_SAFE:
    case NODE_EXISTS:
        return false;
    case NODE_CAST:
        return cast_can_give_null(expr->cast.child->type, expr->type) ||
               nullable(cx, expr->cast.child, not_null);
    case NODE_TRY_CAST:
        return true;
    case NODE_AND:
    case NODE_OR:
    case NODE_IN:
    case NODE_IN_SET:
        return any_nullable(cx, node_children(cx, expr), not_null);
    case NODE_IF:
    case NODE_CASE_WHEN:
    case NODE_WHEN:
        return any_nullable(cx, alternatives(cx, expr), not_null);
    case NODE_COALESCE:
        FOR_EACH(operand, expr->coalesce.exprs) {
            if (!nullable(cx, operand, not_null)) {
                return false;
            }
        }
        return true;
    case NODE_CALL:
        return !function_has(expr->call.function, TRAIT_NEVER_NULL) &&
               (!function_has(expr->call.function, TRAIT_ADDS_NO_NULL) ||
                any_nullable(cx, expr->call.args, not_null));
    case NODE_AGGREGATE_CALL:
        return !function_has(expr->aggregate_call.function, TRAIT_NEVER_NULL);
    case NODE_WINDOW_CALL: {
        const Function *function = expr->window_call.function;
        bool ranks = function->id >= WINDOW_ROW_NUMBER && function->id <= WINDOW_NTILE;
        return !ranks && !function_has(function, TRAIT_NEVER_NULL);
    }
    default: {
        NodeList operands = strict_operands(expr);
        return operands.count == 0 || any_nullable(cx, operands, not_null);
    }
    }
}

bool expr_nullable_over(Context *cx, Node *expr, Node *plan) {
    return nullable(cx, expr, plan_not_null(cx, plan));
}

bool expr_nullable_in(Context *cx, Node *expr, Node *holder) {
    ColumnSet not_null = {};
    if (node_contains_kind(expr, NODE_COLUMN)) {
        FOR_EACH(input, node_inputs(cx, holder)) {
            column_set_add_all(cx, &not_null, plan_not_null(cx, input));
        }
    }
    return nullable(cx, expr, not_null);
}

/* ---- What NULL columns do to an expression ---- */

static bool always_null(Context *cx, Node *expr, ColumnSet nulls) {
    if (expr->kind == NODE_COLUMN) {
        return column_set_has(nulls, expr->column.id);
    }
    check_stack(cx);
    FOR_EACH(operand, strict_operands(expr)) {
        if (always_null(cx, operand, nulls)) {
            return true;
        }
    }
    NodeList each =
        is_connective(expr) ? (NodeList){&expr->connective.left, 2} : alternatives(cx, expr);
    FOR_EACH(operand, each) {
        if (!always_null(cx, operand, nulls)) {
            return false;
        }
    }
    return each.count > 0 || is_null_literal(expr);
}

/* Whether `cond` never has the value `truth` when the columns `nulls` are NULL. */
static bool never(Context *cx, Node *cond, bool truth, ColumnSet nulls) {
    check_stack(cx);
    switch (cond->kind) {
    case NODE_LITERAL:
        return cond->literal.value.is_null || (cond->literal.value.integer != 0) != truth;
    case NODE_NOT:
        return never(cx, cond->not.child, !truth, nulls);
    case NODE_AND:
    case NODE_OR: {
        bool left = never(cx, cond->connective.left, truth, nulls);
        bool needs_both = (cond->kind == NODE_AND) == truth;
        return left == needs_both ? left : never(cx, cond->connective.right, truth, nulls);
    }
    case NODE_IS_NULL:
        return !truth && always_null(cx, cond->is_null.child, nulls);
    case NODE_IS_NOT_NULL:
        return truth && always_null(cx, cond->is_not_null.child, nulls);
    case NODE_EQUAL_NULL_SAFE:
        return truth && always_null(cx, cond->comparison.left, nulls) &&
               !nullable(cx, cond->comparison.right, (ColumnSet){});
    case NODE_IF:
        return never(cx, cond->if_.no, truth, nulls) &&
               (never(cx, cond->if_.test, true, nulls) || never(cx, cond->if_.yes, truth, nulls));
    case NODE_WHEN:
        return never(cx, cond->when.test, true, nulls) || never(cx, cond->when.value, truth, nulls);
    case NODE_CASE_WHEN:
    case NODE_COALESCE:
        FOR_EACH(operand, alternatives(cx, cond)) {
            if (!never(cx, operand, truth, nulls)) {
                return false;
            }
        }
        return true;
    default:
        return always_null(cx, cond, nulls);
    }
}

bool expr_rejects_null_set(Context *cx, Node *cond, ColumnSet columns) {
    return never(cx, cond, true, columns);
}

bool expr_rejects_null(Context *cx, Node *cond, NodeList columns) {
    return never(cx, cond, true, column_set_of(cx, columns));
}

bool expr_null_with(Context *cx, Node *expr, NodeList columns) {
    return always_null(cx, expr, column_set_of(cx, columns));
}

/* Adds the columns that can't be NULL where `expr` isn't. */
static void add_strict_columns(Context *cx, ColumnSet *set, Node *expr) {
    if (expr->kind == NODE_COLUMN) {
        column_set_add(cx, set, expr->column.id);
        return;
    }
    check_stack(cx);
    FOR_EACH(operand, strict_operands(expr)) { add_strict_columns(cx, set, operand); }
}

/* Adds the columns that can't be NULL where `cond` has the value `truth`. */
static void add_needed_columns(Context *cx, ColumnSet *set, Node *cond, bool truth) {
    check_stack(cx);
    if (cond->kind == NODE_NOT) {
        add_needed_columns(cx, set, cond->not.child, !truth);
    } else if (cond->kind == (truth ? NODE_IS_NOT_NULL : NODE_IS_NULL)) {
        add_strict_columns(cx, set, truth ? cond->is_not_null.child : cond->is_null.child);
    } else if (cond->kind == (truth ? NODE_AND : NODE_OR)) {
        add_needed_columns(cx, set, cond->connective.left, truth);
        add_needed_columns(cx, set, cond->connective.right, truth);
    } else if (is_connective(cond)) {
        ColumnSet left = {};
        ColumnSet right = {};
        add_needed_columns(cx, &left, cond->connective.left, truth);
        add_needed_columns(cx, &right, cond->connective.right, truth);
        column_set_add_all(cx, set, column_set_intersection(cx, left, right));
    } else {
        add_strict_columns(cx, set, cond);
    }
}

static void add_not_null_given(Context *cx, ColumnSet *set, NodeList conds) {
    FOR_EACH(cond, conds) { add_needed_columns(cx, set, cond, true); }
}

NodeList conds_not_null(Context *cx, NodeList conds) {
    ColumnSet set = {};
    add_not_null_given(cx, &set, conds);
    return columns_within(cx, expr_refs(cx, conds), set);
}

/* ---- The columns of a plan that are never NULL ---- */

static void add_defined(Context *cx, ColumnSet *set, NodeList named, ColumnSet known) {
    FOR_EACH(item, named) {
        if (!nullable(cx, item, known)) {
            column_set_add(cx, set, column_id(item));
        }
    }
}

static void add_aggregated(Context *cx, ColumnSet *set, Node *plan) {
    ColumnSet known = plan_not_null(cx, plan->aggregate.input);
    add_defined(cx, set, plan->aggregate.keys, known);
    add_defined(cx, set, plan->aggregate.aggs, known);
    if (plan->aggregate.keys.count == 0) {
        return; /* the one group may have no rows */
    }
    FOR_EACH(alias, plan->aggregate.aggs) {
        Node *call = alias->alias.child;
        if (function_has(call->aggregate_call.function, TRAIT_ADDS_NO_NULL) &&
            call->aggregate_call.filter.count == 0 &&
            !any_nullable(cx, call->aggregate_call.args, known)) {
            column_set_add(cx, set, alias->alias.id);
        }
    }
}

/* Adds each column that has a value in all the `parts`, which match the columns by position. */
static void add_by_position(Context *cx, ColumnSet *set, NodeList columns, NodeList parts,
                            ColumnSet known) {
    bool *has_null = NEW_ARRAY(cx, bool, columns.count);
    FOR_EACH(part, parts) {
        NodeList values = is_plan(part) ? plan_output(cx, part) : node_children(cx, part);
        known = is_plan(part) ? plan_not_null(cx, part) : known;
        for (size_t i = 0; i < columns.count; i++) {
            has_null[i] = has_null[i] || nullable(cx, values.items[i], known);
        }
    }
    for (size_t i = 0; i < columns.count; i++) {
        if (!has_null[i]) {
            column_set_add(cx, set, columns.items[i]->column.id);
        }
    }
}

static void add_joined(Context *cx, ColumnSet *set, Node *plan) {
    if (!join_pads_left(plan->join.kind)) {
        column_set_add_all(cx, set, plan_not_null(cx, plan->join.left));
    }
    if (join_holds_right(plan->join.kind)) {
        column_set_add_all(cx, set, plan_not_null(cx, plan->join.right));
    }
    if (join_filters(plan->join.kind)) {
        add_not_null_given(cx, set, plan->join.on);
    }
}

static bool mark_nullable(Context *cx, Node *plan) {
    FOR_EACH(test, plan->mark_join.test) {
        if (expr_nullable_in(cx, test, plan)) {
            return true;
        }
    }
    return false;
}

static ColumnSet derive_not_null(Context *cx, Node *plan) {
    ColumnSet set = {};
    if (!node_resolved(plan)) {
        return set;
    }
    if (plan_row_source(plan)) {
        column_set_add_all(cx, &set, plan_not_null(cx, plan_row_source(plan)));
    }
    switch (plan->kind) {
    case NODE_RELATION:
        for (size_t i = 0; i < plan->relation.columns.count; i++) {
            if (!plan->relation.table->columns[i].nullable) {
                column_set_add(cx, &set, plan->relation.columns.items[i]->column.id);
            }
        }
        return set;
    case NODE_RANGE:
        return plan_output_set(cx, plan);
    case NODE_LOCAL_RELATION:
        add_by_position(cx, &set, plan->local_relation.columns, plan->local_relation.rows, set);
        return set;
    case NODE_UNION:
        add_by_position(cx, &set, plan->union_.columns, plan->union_.inputs, set);
        return set;
    case NODE_GROUPING_SETS:
        add_by_position(cx, &set, plan->grouping_sets.columns, plan->grouping_sets.sets,
                        plan_not_null(cx, plan->grouping_sets.input));
        add_defined(cx, &set, plan->grouping_sets.aggs, set);
        return set;
    case NODE_PROJECT:
        add_defined(cx, &set, plan->project.exprs, plan_not_null(cx, plan->project.input));
        return set;
    case NODE_AGGREGATE:
        add_aggregated(cx, &set, plan);
        return set;
    case NODE_WINDOW:
        add_defined(cx, &set, plan->window.funcs, set);
        return set;
    case NODE_MARK_JOIN:
        if (!mark_nullable(cx, plan)) {
            column_set_add(cx, &set, plan->mark_join.mark->column.id);
        }
        return set;
    case NODE_FILTER:
        add_not_null_given(cx, &set, plan->filter.conds);
        break;
    case NODE_JOIN:
    case NODE_DEPENDENT_JOIN:
        add_joined(cx, &set, plan);
        break;
    default:
        return set;
    }
    /* A condition may speak of outer columns, or of those that a semi join drops. */
    return column_set_intersection(cx, set, plan_output_set(cx, plan));
}

ColumnSet plan_not_null(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_NOT_NULL, not_null, derive_not_null(cx, plan));
}
