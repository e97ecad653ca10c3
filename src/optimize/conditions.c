/* Lists of conjuncts: which may move, and what their equalities carry over. */
#include "base/map.h"
#include "optimize/optimize.h"

NodeList conds_may_run_first(Context *cx, NodeList conds, NodeList candidates) {
    NodeList moved = {NEW_UNINITIALIZED(cx, Node *, candidates.count), 0};
    size_t next = 0;
    for (size_t i = 0; i < conds.count && next < candidates.count; i++) {
        Node *cond = conds.items[i];
        if (cond != candidates.items[next]) {
            continue;
        }
        next++;
        if (deterministic(cond) && (!can_fail(cond) || moved.count == i)) {
            moved.items[moved.count++] = cond;
        }
    }
    return moved;
}

NodeList conds_bound_by(Context *cx, NodeList conds, Node *plan) {
    ColumnSet output = plan_output_set(cx, plan);
    NodeList bound = NO_NODES;
    FOR_EACH(cond, conds) {
        if (expr_refs_within(cx, cond, output)) {
            bound.items = bound.items ? bound.items : NEW_UNINITIALIZED(cx, Node *, conds.count);
            bound.items[bound.count++] = cond;
        }
    }
    return bound;
}

static void add_disjuncts(Context *cx, NodeBuilder *found, Node *cond) {
    check_stack(cx);
    if (cond->kind == NODE_OR) {
        add_disjuncts(cx, found, cond->connective.left);
        add_disjuncts(cx, found, cond->connective.right);
    } else {
        PUSH(cx, *found, cond);
    }
}

NodeList conds_disjuncts(Context *cx, Node *cond) {
    NodeBuilder found = {};
    add_disjuncts(cx, &found, cond);
    return node_list(found);
}

/* ---- Equalities ---- */

/* In nodes. Each join looks at a fact again, once for each table below it. */
enum { LARGEST_CARRIED = 2000 };

static bool equates_columns(const Node *cond) {
    return is_equality(cond) && cond->comparison.left->kind == NODE_COLUMN &&
           cond->comparison.right->kind == NODE_COLUMN;
}

/* `column`, and then each column that a chain of equalities ties to it. */
static NodeList equal_columns(Context *cx, Node *column, NodeList equalities) {
    NodeBuilder found = {};
    PUSH(cx, found, column);
    for (size_t i = 0; i < found.count; i++) {
        FOR_EACH(equality, equalities) {
            Node *left = equality->comparison.left;
            Node *right = equality->comparison.right;
            int64_t id = found.items[i]->column.id;
            Node *other = left->column.id == id ? right : right->column.id == id ? left : nullptr;
            if (other && column_position(node_list(found), other->column.id) < 0) {
                PUSH(cx, found, other);
            }
        }
    }
    return node_list(found);
}

/* Equal floats may differ in the sign of zero, which only a comparison is sure not to see. */
static bool holds_for_equals(const Node *fact, const Node *column) {
    Type type = column->type;
    bool is_exact = !type_is_floating(type) && type.kind != TYPE_ARRAY;
    return is_exact || (is_comparison(fact) && fact->comparison.left->kind == NODE_COLUMN &&
                        fact->comparison.right->kind == NODE_LITERAL);
}

static bool any_implies(Context *cx, NodeList facts, Node *cond) {
    FOR_EACH(fact, facts) {
        if (cond_implies(cx, fact, cond)) {
            return true;
        }
    }
    return false;
}

NodeList conds_carried_over(Context *cx, NodeList facts, Node *side) {
    NodeBuilder equalities = {};
    ColumnSet equated = {};
    FOR_EACH(fact, facts) {
        if (equates_columns(fact)) {
            PUSH(cx, equalities, fact);
            expr_refs_add(cx, &equated, fact);
        }
    }
    NodeBuilder carried = {};
    Map tried = {}; /* what came of one fact can only lead to the same again */
    FOR_EACH(fact, facts) {
        if (equates_columns(fact) || !deterministic(fact) || can_fail(fact) ||
            fact->size > LARGEST_CARRIED || map_get(&tried, node_hash(fact)) ||
            !expr_refs_within(cx, fact, equated)) {
            continue;
        }
        NodeList used = expr_refs(cx, (NodeList){&fact, 1});
        if (used.count != 1 || !holds_for_equals(fact, used.items[0])) {
            continue;
        }
        NodeList equals = equal_columns(cx, used.items[0], node_list(equalities));
        FOR_EACH(other, conds_bound_by(cx, nodes_slice(equals, 1, equals.count), side)) {
            Node *cond = tree_substitute(cx, fact, used, (NodeList){&other, 1});
            map_put(cx, &tried, node_hash(cond), cond);
            if (!any_implies(cx, plan_constraints(cx, side), cond) &&
                !any_implies(cx, node_list(carried), cond)) {
                PUSH(cx, carried, cond);
            }
        }
    }
    return node_list(carried);
}
