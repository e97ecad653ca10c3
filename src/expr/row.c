/* Evaluates an expression on one row by walking its tree: the definition of what each kind of
 * expression means, and how constants are folded. */
#include "expr/evaluate.h"

#include "expr/operators.h"

typedef struct Row {
    RowReader *read;
    void *source;
} Row;

static Value evaluate(Context *cx, Node *node, const Row *row);

static bool is_true(Value value) { return !value.is_null && value.integer; }

/* `decisive` is the value that settles the result: true for OR, false for AND. */
static Value evaluate_connective(Context *cx, Node *node, bool decisive, const Row *row) {
    Value left = evaluate(cx, node->connective.left, row);
    if (!left.is_null && left.integer == decisive) {
        return left;
    }
    Value right = evaluate(cx, node->connective.right, row);
    return right.is_null || right.integer == decisive ? right : left;
}

static Value evaluate_in(Context *cx, Node *child, NodeList list, const Row *row) {
    Value value = evaluate(cx, child, row);
    Value result = value_integer(false);
    FOR_EACH(item, list) {
        Value other = evaluate(cx, item, row);
        if (value.is_null || other.is_null) {
            result = value_null();
        } else if (value_compare(child->type, value, other) == 0) {
            return value_integer(true);
        }
    }
    return result;
}

static Value evaluate_function(Context *cx, Node *node, const Row *row) {
    enum { FEW = 3 };
    Value few_values[FEW];
    Type few_types[FEW];
    const Function *function = node_function(cx, node);
    NodeList operands = node->kind == NODE_CALL ? node->call.args : node_children(cx, node);
    bool many = operands.count > FEW;
    Value *values = many ? NEW_UNINITIALIZED(cx, Value, operands.count) : few_values;
    Type *types = many ? NEW_UNINITIALIZED(cx, Type, operands.count) : few_types;
    for (size_t i = 0; i < operands.count; i++) {
        values[i] = evaluate(cx, operands.items[i], row);
        types[i] = operands.items[i]->type;
    }
    Invocation call = invocation_of(cx, function, node, types, operands.count);
    return invoke(&call, values);
}

static Value evaluate(Context *cx, Node *node, const Row *row) {
    check_stack(cx);
    switch (node->kind) {
    case NODE_LITERAL:
        return node->literal.value;
    case NODE_ALIAS:
        return evaluate(cx, node->alias.child, row);
    case NODE_SORT_ORDER:
        return evaluate(cx, node->sort_order.child, row);
    case NODE_AND:
    case NODE_OR:
        return evaluate_connective(cx, node, node->kind == NODE_OR, row);
    case NODE_IF:
        return evaluate(
            cx, is_true(evaluate(cx, node->if_.test, row)) ? node->if_.yes : node->if_.no, row);
    case NODE_CASE_WHEN:
        FOR_EACH(branch, node->case_when.branches) {
            if (is_true(evaluate(cx, branch->when.test, row))) {
                return evaluate(cx, branch->when.value, row);
            }
        }
        return evaluate(cx, node->case_when.otherwise, row);
    case NODE_COALESCE:
        FOR_EACH(item, node->coalesce.exprs) {
            Value value = evaluate(cx, item, row);
            if (!value.is_null) {
                return value;
            }
        }
        return value_null();
    case NODE_IN:
        return evaluate_in(cx, node->in.child, node->in.exprs, row);
    case NODE_IN_SET:
        return evaluate_in(cx, node->in_set.child, node->in_set.values, row);
    default:
        if (row->read && (node->kind == NODE_COLUMN || is_subquery(node))) {
            return row->read(cx, row->source, node);
        }
        return evaluate_function(cx, node, row);
    }
}

Value evaluate_row(Context *cx, Node *expression, RowReader *read, void *row) {
    return evaluate(cx, expression, &(Row){read, row});
}

Value evaluate_constant(Context *cx, Node *expression) {
    return evaluate_row(cx, expression, nullptr, nullptr);
}

typedef struct Attempt {
    Node *expression;
    Value *result;
} Attempt;

static void attempt(Context *cx, void *argument) {
    Attempt *attempt = argument;
    *attempt->result = evaluate_constant(cx, attempt->expression);
}

bool try_evaluate_constant(Context *cx, Node *expression, Value *result) {
    return try_to(cx, attempt, &(Attempt){expression, result});
}
