/* One form for all the ways to write an expression, so that `b < a` is found as the key `a > b`. */
#include "analyze/block.h"

#include <stdlib.h>

enum { LARGEST_CANONICAL = 64 }; /* in nodes, since each part of an item is compared in turn */

static bool is_symmetric(const Node *expr) {
    static const char *const functions[] = {"bitwise_and", "bitwise_or", "bitwise_xor", "greatest",
                                            "least"};
    for (size_t i = 0; expr->kind == NODE_CALL && i < COUNT_OF(functions); i++) {
        if (strcmp(expr->call.function->name, functions[i]) == 0) {
            return true;
        }
    }
    return node_schemas[expr->kind].is_commutative;
}

static const char *operation_name(const Node *expr) {
    return expr->kind == NODE_CALL ? expr->call.function->name : node_name(expr);
}

/* The operands of a symmetric operation, and of those like it below if it is associative too. */
static void add_operands(Context *cx, NodeBuilder *operands, Node *expr) {
    FOR_EACH(child, node_children(cx, expr)) {
        if (!is_comparison(expr) && strcmp(operation_name(child), operation_name(expr)) == 0) {
            add_operands(cx, operands, child);
        } else {
            PUSH(cx, *operands, child);
        }
    }
}

static int by_hash(const void *a, const void *b) {
    uint64_t first = node_hash(*(Node *const *)a);
    uint64_t second = node_hash(*(Node *const *)b);
    return (first > second) - (first < second);
}

static NodeList in_fixed_order(Context *cx, NodeList exprs) {
    NodeList sorted = nodes_copy(cx, exprs.items, exprs.count);
    for (size_t i = 0; i < sorted.count; i++) {
        sorted.items[i] = canonical_form(cx, sorted.items[i]);
    }
    qsort(sorted.items, sorted.count, sizeof(Node *), by_hash);
    return sorted;
}

/* Each inequality becomes `<` or its negation. */
static Node *canonical_inequality(Context *cx, const Node *expr) {
    Node *a = canonical_form(cx, expr->comparison.left);
    Node *b = canonical_form(cx, expr->comparison.right);
    bool is_swapped = expr->kind == NODE_GREATER_THAN || expr->kind == NODE_LESS_THAN_OR_EQUAL;
    bool is_strict = expr->kind == NODE_GREATER_THAN || expr->kind == NODE_LESS_THAN;
    Node *less = is_swapped ? make_less_than(cx, b, a) : make_less_than(cx, a, b);
    return is_strict ? less : make_not(cx, less);
}

static Node *canonical_child(Context *cx, Node *child, void *) { return canonical_form(cx, child); }

bool has_canonical_form(const Node *expr) {
    return !is_plan(expr) && expr->size > 1 && expr->size <= LARGEST_CANONICAL;
}

Node *canonical_form(Context *cx, Node *expr) {
    if (!has_canonical_form(expr)) {
        return expr;
    }
    if (is_symmetric(expr)) {
        NodeBuilder operands = {};
        add_operands(cx, &operands, expr);
        return make_unresolved_function(cx, operation_name(expr),
                                        in_fixed_order(cx, node_list(operands)));
    }
    if (is_comparison(expr)) {
        return canonical_inequality(cx, expr);
    }
    if (expr->kind == NODE_IN) {
        return make_in(cx, canonical_form(cx, expr->in.child), in_fixed_order(cx, expr->in.exprs));
    }
    if (expr->kind == NODE_NOT) {
        Node *test = canonical_form(cx, node_children(cx, expr).items[0]);
        return test->kind == NODE_NOT ? node_children(cx, test).items[0] : make_not(cx, test);
    }
    return node_map(cx, expr, canonical_child, nullptr);
}
