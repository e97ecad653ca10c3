/* Operators that Spark SQL has no syntax for, in terms of those that it has. The printer gives each
 * part new aliases whenever it meets it, so here a subtree may stand twice with the same ids. */
#include "sql/printing.h"
#include "tree/properties.h"
#include "tree/typing.h"

enum { LARGEST_REPEATED = 50 }; /* in nodes */

static Node *boolean(Context *cx, Value value) {
    return make_literal(cx, value, type_of(TYPE_BOOLEAN));
}

static Node *defined_as(Context *cx, const Node *column, Node *expr) {
    return make_alias(cx, expr, column->column.name, column->column.id);
}

/* With a CTE for the last input, which the operator's SQL repeats, if a second copy might have
 * other rows, or if it is large, since nesting would double the text at each level. Otherwise NULL.
 */
static Node *with_shared_input(Context *cx, Node *plan) {
    NodeList inputs = node_inputs(cx, plan);
    Node *input = inputs.items[inputs.count - 1];
    bool may_repeat = input->size <= LARGEST_REPEATED && deterministic(input);
    if (may_repeat || input->kind == NODE_CTE_REFERENCE || plan_free_columns(cx, input).count) {
        return nullptr;
    }
    int64_t id = fresh_id(cx);
    Node *reference = make_cte_reference(cx, id, "shared", plan_output(cx, input));
    inputs = nodes_append(cx, nodes_slice(inputs, 0, inputs.count - 1), reference);
    return make_with_cte(cx, id, "shared", input, node_with_inputs(cx, plan, inputs));
}

/* ---- Joins ---- */

static Node *any_row(Context *cx, NodeList conds, Node *input) {
    return make_exists(cx, make_project(cx, NO_NODES, make_filter(cx, conds, input)));
}

/* A scalar subquery for each column fails on a second match, as the join does. */
static Node *single_join(Context *cx, Node *join) {
    Node *left = join->join.left; /* a DependentJoin has the same fields */
    Node *right = join->join.right;
    Node *shared = plan_output(cx, right).count > 1 ? with_shared_input(cx, join) : nullptr;
    if (shared) {
        return shared;
    }
    NodeBuilder exprs = {};
    FOR_EACH(column, plan_output(cx, left)) { PUSH(cx, exprs, column); }
    FOR_EACH(column, plan_output(cx, right)) {
        Node *match = make_project(cx, NODES(cx, column), make_filter(cx, join->join.on, right));
        PUSH(cx, exprs, defined_as(cx, column, make_scalar_subquery(cx, match)));
    }
    return make_project(cx, node_list(exprs), left);
}

/* NOT IN as a whole condition. Spark runs `a = b OR isnull(a = b)` as a null-aware hash join. */
static Node *null_aware_anti_join(Context *cx, const Node *filter) {
    const Node *join = filter->filter.input;
    if (join->kind != NODE_MARK_JOIN || !join->mark_join.test.count) {
        return nullptr;
    }
    Node *mark = join->mark_join.mark;
    NodeList others = nodes_remove(cx, filter->filter.conds, NODES(cx, make_not(cx, mark)));
    if (others.count == filter->filter.conds.count) {
        return nullptr;
    }
    Node *test = nodes_conjunction(cx, join->mark_join.test);
    NodeList on = nodes_append(cx, join->mark_join.on, make_or(cx, test, make_is_null(cx, test)));
    Node *anti =
        make_join(cx, JOIN_KIND_LEFT_ANTI, on, join->mark_join.left, join->mark_join.right);
    Node *unmarked = defined_as(cx, mark, boolean(cx, value_integer(false)));
    return make_filter(cx, others,
                       make_project(cx, nodes_append(cx, plan_output(cx, anti), unmarked), anti));
}

/* It avoids IN, which in a select list Spark makes false where it should be NULL. */
static Node *mark_join(Context *cx, Node *join) {
    NodeList on = join->mark_join.on;
    NodeList test = join->mark_join.test;
    Node *shared = test.count ? with_shared_input(cx, join) : nullptr;
    if (shared) {
        return shared;
    }
    Node *mark = any_row(cx, nodes_concat(cx, on, test), join->mark_join.right);
    if (test.count) {
        Node *unknown =
            any_row(cx, nodes_append(cx, on, make_is_null(cx, nodes_conjunction(cx, test))),
                    join->mark_join.right);
        NodeList branches = NODES(cx, make_when(cx, mark, boolean(cx, value_integer(true))),
                                  make_when(cx, unknown, boolean(cx, value_null())));
        mark = make_case_when(cx, branches, boolean(cx, value_integer(false)));
    }
    Node *left = join->mark_join.left;
    return make_project(
        cx, nodes_append(cx, plan_output(cx, left), defined_as(cx, join->mark_join.mark, mark)),
        left);
}

/* LATERAL goes only with inner and left outer joins. */
static Node *dependent_join(Context *cx, Node *join) {
    JoinKind kind = join->dependent_join.kind;
    NodeList on = join->dependent_join.on;
    if (kind == JOIN_KIND_LEFT_SINGLE) {
        return single_join(cx, join);
    }
    if (kind != JOIN_KIND_LEFT_SEMI && kind != JOIN_KIND_LEFT_ANTI) {
        return nullptr;
    }
    Node *exists = any_row(cx, on, join->dependent_join.right);
    return make_filter(cx, NODES(cx, kind == JOIN_KIND_LEFT_SEMI ? exists : make_not(cx, exists)),
                       join->dependent_join.left);
}

/* ---- Grouping sets ---- */

static NodeList keys_of_set(Context *cx, const Node *set) {
    NodeBuilder keys = {};
    FOR_EACH(value, set->grouping_set.values) {
        if (value->kind != NODE_LITERAL) {
            PUSH(cx, keys, value);
        }
    }
    return nodes_distinct(cx, node_list(keys));
}

NodeList grouping_keys(Context *cx, const Node *grouping_sets) {
    NodeList keys = NO_NODES;
    FOR_EACH(set, grouping_sets->grouping_sets.sets) {
        keys = nodes_distinct(cx, nodes_concat(cx, keys, keys_of_set(cx, set)));
    }
    return keys;
}

uint64_t grouping_id_of(NodeList keys, const Node *set) {
    uint64_t id = 0;
    FOR_EACH(key, keys) { id = id << 1 | !nodes_contain(set->grouping_set.values, key); }
    return id;
}

/* Whether grouping_id() tells the sets apart, and the one with no keys is the total. */
static bool has_syntax(Context *cx, const Node *plan) {
    NodeList keys = grouping_keys(cx, plan);
    bool fits = keys.count > 0 && keys.count < 64;
    FOR_EACH(key, keys) { fits &= key->kind == NODE_COLUMN; }
    Map seen = {};
    FOR_EACH(set, plan->grouping_sets.sets) {
        fits &= set->grouping_set.total == (keys_of_set(cx, set).count == 0);
        map_put(cx, &seen, grouping_id_of(keys, set), set);
    }
    return fits && seen.count == plan->grouping_sets.sets.count;
}

static Node *aggregate_of_set(Context *cx, const Node *plan, const Node *set) {
    NodeBuilder values = {};
    NodeBuilder keys = {};
    FOR_EACH(value, set->grouping_set.values) {
        Node *named = fresh_alias(cx, value);
        if (!set->grouping_set.total) {
            PUSH(cx, keys, named);
        }
        PUSH(cx, values, set->grouping_set.total ? named : column_of(cx, named));
    }
    NodeList aggs = plan->grouping_sets.aggs;
    return make_project(cx, nodes_concat(cx, node_list(values), columns_of(cx, aggs)),
                        make_aggregate(cx, node_list(keys), aggs, plan->grouping_sets.input));
}

static Node *union_of_sets(Context *cx, Node *plan) {
    Node *shared = with_shared_input(cx, plan);
    if (shared) {
        return shared;
    }
    NodeBuilder inputs = {};
    FOR_EACH(set, plan->grouping_sets.sets) { PUSH(cx, inputs, aggregate_of_set(cx, plan, set)); }
    return make_union(cx, plan_output(cx, plan), node_list(inputs));
}

/* ---- Any operator ---- */

/* A key's text stands in the select list too, where rand() would be drawn again. */
static Node *with_keys_below(Context *cx, const Node *aggregate) {
    NodeList keys = aggregate->aggregate.keys;
    Node *input = aggregate->aggregate.input;
    NodeList exprs = nodes_distinct(cx, nodes_concat(cx, plan_output(cx, input), keys));
    return make_aggregate(cx, columns_of(cx, keys), aggregate->aggregate.aggs,
                          make_project(cx, exprs, input));
}

static Node *take_out_draws(Context *cx, Node *expr, void *argument) {
    NodeBuilder *draws = argument;
    if (deterministic(expr)) {
        return expr;
    }
    if (!is_subquery(expr) && !all_deterministic(node_children(cx, expr))) {
        return node_map(cx, expr, take_out_draws, draws);
    }
    Node *draw = make_alias(cx, expr, "drawn", fresh_id(cx));
    PUSH(cx, *draws, draw);
    return column_of(cx, draw);
}

/* Spark refuses rand() within an aggregate. The operator's keys are deterministic. */
static Node *with_draws_below(Context *cx, Node *plan) {
    NodeBuilder draws = {};
    plan = node_map_expressions(cx, plan, take_out_draws, &draws);
    if (!draws.count) {
        return nullptr;
    }
    Node *input = node_inputs(cx, plan).items[0];
    NodeList exprs = nodes_concat(cx, plan_output(cx, input), node_list(draws));
    return node_with_inputs(cx, plan, NODES(cx, make_project(cx, exprs, input)));
}

static Node *no_rows(Context *cx, NodeList columns) {
    NodeBuilder nulls = {};
    FOR_EACH(column, columns) {
        PUSH(cx, nulls, defined_as(cx, column, make_literal(cx, value_null(), column->type)));
    }
    Node *nothing = make_filter(cx, NODES(cx, boolean(cx, value_integer(false))), make_one_row(cx));
    return make_project(cx, node_list(nulls), nothing);
}

static Node *local_relation(Context *cx, const Node *plan) {
    NodeList columns = plan->local_relation.columns;
    size_t count = plan->local_relation.rows.count;
    if (count == 0) {
        return no_rows(cx, columns);
    }
    Node *id = make_column(cx, fresh_id(cx), "id", type_of(TYPE_BIGINT));
    return columns.count ? nullptr
                         : make_project(cx, NO_NODES, make_range(cx, id, 0, (int64_t)count, 1));
}

Node *lowered_for_sql(Context *cx, Node *plan) {
    switch (plan->kind) {
    case NODE_SUBQUERY_ALIAS:
        return plan->subquery_alias.input;
    case NODE_EMPTY:
        return no_rows(cx, plan->empty.columns);
    case NODE_LOCAL_RELATION:
        return local_relation(cx, plan);
    case NODE_METADATA_RELATION:
        return make_local_relation(cx, plan->metadata_relation.columns,
                                   plan->metadata_relation.rows);
    case NODE_JOIN:
        return plan->join.kind == JOIN_KIND_LEFT_SINGLE ? single_join(cx, plan) : nullptr;
    case NODE_DEPENDENT_JOIN:
        return dependent_join(cx, plan);
    case NODE_FILTER:
        return null_aware_anti_join(cx, plan);
    case NODE_MARK_JOIN:
        return mark_join(cx, plan);
    case NODE_AGGREGATE:
        return all_deterministic(plan->aggregate.keys) ? with_draws_below(cx, plan)
                                                       : with_keys_below(cx, plan);
    case NODE_GROUPING_SETS:
        return has_syntax(cx, plan) ? with_draws_below(cx, plan) : union_of_sets(cx, plan);
    default:
        return nullptr;
    }
}
