/* Which columns a plan produces, and which an expression or a plan uses. */
#include "base/cpu.h"
#include "base/map.h"
#include "tree/property_cache.h"
#include "tree/typing.h"

Node *plan_row_source(const Node *plan) {
    switch (plan->kind) {
    case NODE_FILTER:
        return plan->filter.input;
    case NODE_SUBQUERY_ALIAS:
        return plan->subquery_alias.input;
    case NODE_SORT:
        return plan->sort.input;
    case NODE_LIMIT:
        return plan->limit.input;
    case NODE_OFFSET:
        return plan->offset.input;
    case NODE_DISTINCT:
        return plan->distinct.input;
    case NODE_REPARTITION:
        return plan->repartition.input;
    case NODE_WINDOW:
        return plan->window.input;
    case NODE_EXPLODE:
        return plan->explode.input;
    case NODE_MARK_JOIN:
        return plan->mark_join.left;
    case NODE_INTERSECT:
    case NODE_EXCEPT:
        return plan->set_operation.left;
    case NODE_WITH_CTE:
        return plan->with_cte.body;
    default:
        return nullptr;
    }
}

NodeList plan_output(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_OUTPUT, output, derive_output(cx, plan));
}

/* Joins and filters are rebuilt often, so their sets come from their inputs' and not from a list.
 */
static ColumnSet derive_output_set(Context *cx, Node *plan) {
    if (plan->kind == NODE_FILTER) {
        return plan_output_set(cx, plan->filter.input);
    }
    if (is_any_join(plan)) {
        ColumnSet left = plan_output_set(cx, plan->join.left);
        if (plan->join.kind == JOIN_KIND_LEFT_SEMI || plan->join.kind == JOIN_KIND_LEFT_ANTI) {
            return left;
        }
        return column_set_union(cx, left, plan_output_set(cx, plan->join.right));
    }
    return column_set_of(cx,
                         plan->kind == NODE_PROJECT ? plan->project.exprs : plan_output(cx, plan));
}

ColumnSet plan_output_set(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_OUTPUT_SET, output_set, derive_output_set(cx, plan));
}

static const char *name_of(const Node *named) {
    return named->kind == NODE_ALIAS ? named->alias.name : named->column.name;
}

bool all_columns(NodeList exprs) {
    FOR_EACH(expr, exprs) {
        if (expr->kind != NODE_COLUMN) {
            return false;
        }
    }
    return true;
}

bool all_deterministic(NodeList exprs) {
    FOR_EACH(expr, exprs) {
        if (!deterministic(expr)) {
            return false;
        }
    }
    return true;
}

Node *column_of(Context *cx, Node *named) {
    if (named->kind != NODE_ALIAS) {
        return named;
    }
    return make_column(cx, named->alias.id, named->alias.name, named->type);
}

NodeList columns_of(Context *cx, NodeList exprs) {
    NodeList columns = exprs;
    for (size_t i = 0; i < exprs.count; i++) {
        if (exprs.items[i]->kind == NODE_ALIAS) {
            if (columns.items == exprs.items) {
                columns = nodes_copy(cx, exprs.items, exprs.count);
            }
            columns.items[i] = column_of(cx, exprs.items[i]);
        }
    }
    return columns;
}

ColumnSet column_set_of(Context *cx, NodeList named) {
    ColumnSet set = {};
    FOR_EACH(item, named) {
        if (is_named(item)) {
            column_set_add(cx, &set, column_id(item));
        }
    }
    return set;
}

NodeList columns_within(Context *cx, NodeList named, ColumnSet set) {
    NodeList kept = {NEW_UNINITIALIZED(cx, Node *, named.count), 0};
    FOR_EACH(item, named) {
        if (is_named(item) && column_set_has(set, column_id(item))) {
            kept.items[kept.count++] = item;
        }
    }
    return kept.count == named.count ? named : kept;
}

int64_t column_position(NodeList named, int64_t id) {
    for (size_t i = 0; i < named.count; i++) {
        if (is_named(named.items[i]) && column_id(named.items[i]) == id) {
            return (int64_t)i;
        }
    }
    return -1;
}

int64_t fresh_column_id(Context *cx) { return fresh_id(cx); }

/* A name that hints at what the expression is. */
static const char *suggested_name(const Node *expr) {
    switch (expr->kind) {
    case NODE_COLUMN:
    case NODE_ALIAS:
        return name_of(expr);
    case NODE_CALL:
        return expr->call.function->name;
    case NODE_AGGREGATE_CALL:
        return expr->aggregate_call.function->name;
    case NODE_WINDOW_CALL:
        return expr->window_call.function->name;
    default:
        return "value";
    }
}

Node *fresh_alias(Context *cx, Node *expr) {
    return make_alias(cx, definition_of(expr), suggested_name(expr), fresh_id(cx));
}

Node *fresh_column(Context *cx, Node *named) {
    return make_column(cx, fresh_id(cx), suggested_name(named), named->type);
}

/* ---- The columns that are used ---- */

/* A walk over the uses of columns. */
typedef struct Uses {
    enum { FIND_INSIDE, FIND_OUTSIDE, ADD_TO_SET, ADD_TO_SET_AND_LIST } aim;
    ColumnSet set;
    NodeBuilder list;
    Map walked; /* the large subtrees, which may be shared */
} Uses;

/* Each of these returns true once a column is found, which ends the walk. */
static bool visit_below(Context *cx, Uses *uses, Node *node);

static void add_column(Context *cx, Uses *uses, Node *column) {
    column_set_add(cx, &uses->set, column->column.id);
    if (uses->aim == ADD_TO_SET_AND_LIST) {
        PUSH(cx, uses->list, column);
    }
}

ALWAYS_INLINE bool visit(Context *cx, Uses *uses, NodeList nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        if (node->kind != NODE_COLUMN) {
            if (node_contains_kind(node, NODE_COLUMN) && visit_below(cx, uses, node)) {
                return true;
            }
        } else if (column_set_has(uses->set, node->column.id)) {
            if (uses->aim == FIND_INSIDE) {
                return true;
            }
        } else if (uses->aim == FIND_OUTSIDE) {
            return true;
        } else if (uses->aim != FIND_INSIDE) {
            add_column(cx, uses, node);
        }
    }
    return false;
}

static bool visit_fields(Context *cx, Uses *uses, Node *node, uint32_t fields) {
    FOR_EACH_FIELD_IN(field, node, fields) {
        if (visit(cx, uses, node_field_nodes(node, field))) {
            return true;
        }
    }
    return false;
}

static bool visit_any_below(Context *cx, Uses *uses, Node *node) {
    check_stack(cx);
    if (is_plan(node)) {
        return visit(cx, uses, plan_free_columns(cx, node));
    }
    if (node->size >= NODE_SHARED_SIZE) {
        if (map_get(&uses->walked, (uintptr_t)node)) {
            return false;
        }
        map_put(cx, &uses->walked, (uintptr_t)node, node);
    }
    return visit_fields(cx, uses, node, child_fields(node, CHILD_ANY));
}

/* Most conditions compare two leaves. */
static bool visit_below(Context *cx, Uses *uses, Node *node) {
    return is_comparison(node) && node->depth == 2
               ? visit(cx, uses, (NodeList){&node->comparison.left, 2})
               : visit_any_below(cx, uses, node);
}

NodeList expr_refs(Context *cx, NodeList exprs) {
    Uses uses = {.aim = ADD_TO_SET_AND_LIST};
    visit(cx, &uses, exprs);
    return node_list(uses.list);
}

void expr_refs_add(Context *cx, ColumnSet *set, Node *expr) {
    Uses uses = {.aim = ADD_TO_SET, .set = *set};
    visit(cx, &uses, (NodeList){&expr, 1});
    *set = uses.set;
}

ColumnSet expr_refs_set(Context *cx, NodeList exprs) {
    Uses uses = {.aim = ADD_TO_SET};
    visit(cx, &uses, exprs);
    return uses.set;
}

bool expr_refs_within(Context *cx, Node *expr, ColumnSet set) {
    return !visit(cx, &(Uses){.aim = FIND_OUTSIDE, .set = set}, (NodeList){&expr, 1});
}

bool expr_refs_overlap(Context *cx, Node *expr, ColumnSet set) {
    return visit(cx, &(Uses){.aim = FIND_INSIDE, .set = set}, (NodeList){&expr, 1});
}

bool expr_bound_by(Context *cx, NodeList exprs, Node *plan) {
    return !visit(cx, &(Uses){.aim = FIND_OUTSIDE, .set = plan_output_set(cx, plan)}, exprs);
}

bool expr_uses(Context *cx, NodeList exprs, Node *plan) {
    return visit(cx, &(Uses){.aim = FIND_INSIDE, .set = plan_output_set(cx, plan)}, exprs);
}

/* The inputs' columns are in the set from the start, so only the others are listed. */
static NodeList derive_free_columns(Context *cx, Node *plan) {
    Uses uses = {.aim = ADD_TO_SET_AND_LIST};
    FOR_EACH(input, node_inputs(cx, plan)) {
        column_set_add_all(cx, &uses.set, plan_output_set(cx, input));
    }
    bool reads_table =
        is_table_scan(plan) || plan->kind == NODE_INDEX_SCAN || plan->kind == NODE_INDEX_JOIN;
    if (reads_table) { /* it tests the columns that it defines */
        FOR_EACH_FIELD_IN(field, plan, node_schemas[plan->kind].column_fields) {
            column_set_add_all(cx, &uses.set, column_set_of(cx, node_field_nodes(plan, field)));
        }
    }
    visit_fields(cx, &uses, plan, using_fields(plan, CHILD_ANY));
    return node_list(uses.list);
}

NodeList plan_free_columns(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_FREE, free, derive_free_columns(cx, plan));
}
