/* Why an expression is still unresolved after the rules: its operands' types don't fit. */
#include "analyze/resolver.h"

/* The first unresolved node whose children are all resolved. */
static Node *culprit(Context *cx, Node *node) {
    check_stack(cx);
    FOR_EACH(child, node_children(cx, node)) {
        if (!node_resolved(child)) {
            return culprit(cx, child);
        }
    }
    return node;
}

static const char *types_of(Context *cx, NodeList exprs) {
    Text text = text_make(cx);
    for (size_t i = 0; i < exprs.count && text.length < 200; i++) {
        text_format(&text, "%s\"%s\"", i ? ", " : "", type_sql_name(cx, exprs.items[i]->type));
    }
    return text_string(&text);
}

[[noreturn]] static void reject(Context *cx, Node *expr, const char *fault, const char *demand,
                                NodeList operands) {
    raise_error(cx, string_format(cx, "DATATYPE_MISMATCH.%s", fault),
                "Cannot resolve \"%.300s\" due to data type mismatch: %s, but got %s.",
                expression_name(cx, expr), demand, types_of(cx, operands));
}

void raise_mismatch(Context *cx, Node *expression) {
    Node *expr = culprit(cx, expression);
    NodeList operands = node_expressions(cx, expr);
    cx->span = expr->span;
    if (expr->kind == NODE_TUPLE) {
        raise_error(cx, "UNSUPPORTED_DATATYPE",
                    "\"%s\" is a struct. One can stand only in comparisons with another of its "
                    "length, and in IN, count, VALUES and lists of keys.",
                    expression_name(cx, expr));
    }
    if (node_schemas[expr->kind].is_unresolved) {
        raise_error(cx, "UNSUPPORTED_EXPR_FOR_OPERATOR", "\"%s\" can't stand here.",
                    expression_name(cx, expr));
    }
    if (expr->kind == NODE_CAST || expr->kind == NODE_TRY_CAST) {
        const char *demand = string_format(cx, "it needs a type that casts to \"%s\"",
                                           type_sql_name(cx, cast_target(expr)));
        reject(cx, expr, "CAST_WITHOUT_SUGGESTION", demand, operands);
    }
    if (is_comparison(expr) || is_arithmetic(expr) || is_connective(expr)) {
        bool differ = !type_equal(operands.items[0]->type, operands.items[1]->type);
        reject(cx, expr, differ ? "BINARY_OP_DIFF_TYPES" : "BINARY_OP_WRONG_TYPE",
               is_comparison(expr)   ? "its operands need a common type"
               : is_arithmetic(expr) ? "it takes numbers"
                                     : "it takes booleans",
               operands);
    }
    if (expr->kind == NODE_UNARY_MINUS) {
        reject(cx, expr, "UNEXPECTED_INPUT_TYPE", "it takes a number or an interval", operands);
    }
    bool has_test = expr->kind == NODE_NOT || expr->kind == NODE_WHEN || expr->kind == NODE_IF;
    if (has_test && operands.items[0]->type.kind != TYPE_BOOLEAN) {
        reject(cx, expr, "UNEXPECTED_INPUT_TYPE", "it tests a boolean",
               nodes_slice(operands, 0, 1));
    }
    reject(cx, expr, "DATA_DIFF_TYPES", "its values need a common type",
           nodes_slice(operands, has_test, operands.count));
}
