/* The conditions that are known to hold of a plan's rows. */
#include "tree/property_cache.h"
#include "tree/typing.h"

/* Each operator copies its input's list, so a list stops growing here. */
enum { MOST_CONSTRAINTS = 128 };

static void add_all(Context *cx, NodeBuilder *facts, NodeList more) {
    for (size_t i = 0; i < more.count && facts->count < MOST_CONSTRAINTS; i++) {
        PUSH(cx, *facts, more.items[i]);
    }
}

static void add_conditions(Context *cx, NodeBuilder *facts, NodeList conds, Node *plan) {
    FOR_EACH(cond, conds) {
        bool usable = facts->count < MOST_CONSTRAINTS && cond->kind != NODE_IS_NOT_NULL &&
                      node_contains_kind(cond, NODE_COLUMN) && deterministic(cond) &&
                      !can_fail(cond) && !node_contains_subquery(cond) &&
                      expr_refs_within(cx, cond, plan_output_set(cx, plan));
        if (usable) {
            PUSH(cx, *facts, cond);
        }
    }
}

/* What holds of `input`, under the names that `named` gives its columns; and the constants. */
static void add_projected(Context *cx, NodeBuilder *facts, NodeList named, Node *input) {
    ColumnSet kept = column_set_of(cx, named);
    ColumnSet visible = column_set_copy(cx, kept);
    NodeBuilder from = {};
    NodeBuilder to = {};
    FOR_EACH(item, named) {
        Node *source = definition_of(item);
        if (source->kind == NODE_COLUMN && !column_set_has(visible, source->column.id)) {
            column_set_add(cx, &visible, source->column.id);
            PUSH(cx, from, source);
            PUSH(cx, to, item);
        } else if (source->kind == NODE_LITERAL && !source->literal.value.is_null &&
                   source->type.kind != TYPE_ARRAY && facts->count < MOST_CONSTRAINTS) {
            PUSH(cx, *facts, make_equal_to(cx, column_of(cx, item), source));
        }
    }
    NodeBuilder renamed = {};
    FOR_EACH(fact, plan_constraints(cx, input)) {
        if (expr_refs_within(cx, fact, kept)) {
            add_all(cx, facts, (NodeList){&fact, 1});
        } else if (expr_refs_within(cx, fact, visible)) {
            PUSH(cx, renamed, fact);
        }
    }
    if (renamed.count > 0) {
        add_all(cx, facts,
                trees_substitute(cx, node_list(renamed), node_list(from),
                                 columns_of(cx, node_list(to))));
    }
}

static NodeList derive_constraints(Context *cx, Node *plan) {
    NodeBuilder facts = {};
    if (!node_resolved(plan)) {
        return NO_NODES;
    }
    if (plan->kind == NODE_FILTER) {
        add_conditions(cx, &facts, plan->filter.conds, plan);
        add_all(cx, &facts, plan_constraints(cx, plan->filter.input));
    } else if (plan->kind == NODE_PROJECT) {
        add_projected(cx, &facts, plan->project.exprs, plan->project.input);
    } else if (plan->kind == NODE_AGGREGATE) {
        add_projected(cx, &facts, plan->aggregate.keys, plan->aggregate.input);
    } else if (is_any_join(plan)) {
        if (!join_pads_left(plan->join.kind)) {
            add_all(cx, &facts, plan_constraints(cx, plan->join.left));
        }
        if (join_holds_right(plan->join.kind)) {
            add_all(cx, &facts, plan_constraints(cx, plan->join.right));
        }
        if (join_filters(plan->join.kind)) {
            add_conditions(cx, &facts, plan->join.on, plan);
        }
    } else if (plan_row_source(plan)) {
        return plan_constraints(cx, plan_row_source(plan));
    }
    return node_list(facts);
}

NodeList plan_constraints(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_CONSTRAINTS, constraints, derive_constraints(cx, plan));
}
