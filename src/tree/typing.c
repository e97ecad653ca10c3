/* The SQL type and the effects of each kind of expression. */
#include "tree/typing.h"

#include "tree/properties.h"

#define UNKNOWN type_of(TYPE_UNKNOWN)
#define BOOLEAN type_of(TYPE_BOOLEAN)

ArithmeticOperator arithmetic_operator(const Node *node) {
    switch (node->kind) {
    case NODE_ADD:
        return ARITHMETIC_ADD;
    case NODE_SUBTRACT:
        return ARITHMETIC_SUBTRACT;
    case NODE_MULTIPLY:
        return ARITHMETIC_MULTIPLY;
    case NODE_DIVIDE:
        return ARITHMETIC_DIVIDE;
    case NODE_INTEGRAL_DIVIDE:
        return ARITHMETIC_INTEGRAL_DIVIDE;
    default:
        return ARITHMETIC_REMAINDER;
    }
}

const Function *call_function(const Node *call) {
    if (call->kind == NODE_CALL) {
        return call->call.function;
    }
    return call->kind == NODE_AGGREGATE_CALL ? call->aggregate_call.function
                                             : call->window_call.function;
}

NodeList call_arguments(const Node *call) {
    if (call->kind == NODE_CALL) {
        return call->call.args;
    }
    return call->kind == NODE_AGGREGATE_CALL ? call->aggregate_call.args : call->window_call.args;
}

const Value *literal_value(const Node *node) {
    return node->kind == NODE_LITERAL ? &node->literal.value : nullptr;
}

Signature signature_of(Context *cx, NodeList arguments) {
    Type *given = NEW_UNINITIALIZED(cx, Type, arguments.count);
    const Value **constants = NEW_UNINITIALIZED(cx, const Value *, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        given[i] = arguments.items[i]->type;
        constants[i] = literal_value(arguments.items[i]);
    }
    return (Signature){.count = arguments.count, .given = given, .constants = constants};
}

/* ---- Types ---- */

static bool is_known(const Node *node) { return node->type.kind != TYPE_UNKNOWN; }
static bool is_condition(const Node *node) { return node->type.kind == TYPE_BOOLEAN; }
static Type provided(bool condition, Type type) { return condition ? type : UNKNOWN; }

static bool all_of_type(NodeList nodes, Type type) {
    FOR_EACH(node, nodes) {
        if (!type_equal(node->type, type)) {
            return false;
        }
    }
    return type.kind != TYPE_UNKNOWN;
}

static Type call_type(Context *cx, const Node *call) {
    NodeList arguments = call_arguments(call);
    FOR_EACH(argument, arguments) {
        if (!is_known(argument)) {
            return UNKNOWN;
        }
    }
    Signature signature = signature_of(cx, arguments);
    if (!function_resolve(cx, call_function(call), &signature)) {
        return UNKNOWN;
    }
    for (size_t i = 0; i < signature.count; i++) {
        if (!type_equal(signature.given[i], signature.wanted[i]) ||
            (signature_needs_constant(&signature, i) && !signature.constants[i])) {
            return UNKNOWN;
        }
    }
    return signature.result;
}

static Type cast_type(const Node *child, Type type) {
    return provided(is_known(child) && cast_allowed(child->type, type), type);
}

static Type scalar_subquery_type(Context *cx, Node *query) {
    NodeList columns = node_resolved(query) ? plan_output(cx, query) : NO_NODES;
    return columns.count == 1 ? columns.items[0]->type : UNKNOWN;
}

static Type in_subquery_type(Context *cx, NodeList values, Node *query) {
    NodeList columns = node_resolved(query) ? plan_output(cx, query) : NO_NODES;
    bool matches = columns.count == values.count;
    for (size_t i = 0; matches && i < values.count; i++) {
        matches = type_equal(values.items[i]->type, columns.items[i]->type);
    }
    return provided(matches, BOOLEAN);
}

/* A node with a field of type Type has that type. A mere part, such as a Frame, is void. */
static Type declared_type(const Node *node) {
    const NodeSchema *schema = &node_schemas[node->kind];
    if (schema->is_unresolved || !is_expr(node)) {
        return UNKNOWN;
    }
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].kind == FIELD_TYPE && !schema->fields[i].is_list) {
            return *(const Type *)node_field(node, &schema->fields[i]);
        }
    }
    return type_of(TYPE_VOID);
}

Type derive_type(Context *cx, Node *node) {
    if (is_comparison(node)) {
        Node *left = node->comparison.left;
        return provided(is_known(left) && type_equal(left->type, node->comparison.right->type),
                        BOOLEAN);
    }
    if (is_arithmetic(node)) {
        return arithmetic_type(arithmetic_operator(node), node->arithmetic.left->type,
                               node->arithmetic.right->type);
    }
    switch (node->kind) {
    case NODE_LITERAL:
        return node->literal.type;
    case NODE_COLUMN:
        return node->column.type;
    case NODE_ALIAS:
        return node->alias.child->type;
    case NODE_SORT_ORDER:
        return node->sort_order.child->type;
    case NODE_AND:
    case NODE_OR:
        return provided(is_condition(node->connective.left) && is_condition(node->connective.right),
                        BOOLEAN);
    case NODE_NOT:
        return provided(is_condition(node->not.child), BOOLEAN);
    case NODE_UNARY_MINUS:
        return provided(type_is_numeric(node->unary_minus.child->type),
                        node->unary_minus.child->type);
    case NODE_IS_NULL:
        return provided(is_known(node->is_null.child), BOOLEAN);
    case NODE_IS_NOT_NULL:
        return provided(is_known(node->is_not_null.child), BOOLEAN);
    case NODE_CAST:
        return cast_type(node->cast.child, node->cast.type);
    case NODE_TRY_CAST:
        return cast_type(node->try_cast.child, node->try_cast.type);
    case NODE_IF:
        return provided(is_condition(node->if_.test) &&
                            type_equal(node->if_.yes->type, node->if_.no->type),
                        node->if_.yes->type);
    case NODE_WHEN:
        return provided(is_condition(node->when.test), node->when.value->type);
    case NODE_CASE_WHEN: {
        Type type = node->case_when.otherwise->type;
        return provided(all_of_type(node->case_when.branches, type), type);
    }
    case NODE_COALESCE: {
        Type type = node->coalesce.exprs.count ? node->coalesce.exprs.items[0]->type : UNKNOWN;
        return provided(all_of_type(node->coalesce.exprs, type), type);
    }
    case NODE_IN:
        return provided(all_of_type(node->in.exprs, node->in.child->type), BOOLEAN);
    case NODE_IN_SET:
        return provided(all_of_type(node->in_set.values, node->in_set.child->type), BOOLEAN);
    case NODE_CALL:
    case NODE_AGGREGATE_CALL:
    case NODE_WINDOW_CALL:
        return call_type(cx, node);
    case NODE_EXISTS:
        return provided(node_resolved(node->exists.query), BOOLEAN);
    case NODE_SCALAR_SUBQUERY:
        return scalar_subquery_type(cx, node->scalar_subquery.query);
    case NODE_IN_SUBQUERY:
        return in_subquery_type(cx, node->in_subquery.values, node->in_subquery.query);
    default:
        return declared_type(node);
    }
}

/* ---- Effects ---- */

static uint8_t failing_if(bool condition) { return condition ? EFFECT_CAN_FAIL : 0; }

static uint8_t call_effects(Context *cx, const Node *call) {
    const Function *function = call_function(call);
    bool fails = function_has(function, TRAIT_CAN_FAIL);
    if (fails && function->can_fail && is_known(call)) {
        Signature signature = signature_of(cx, call_arguments(call));
        signature.result = call->type;
        fails = function->can_fail(cx, function, &signature);
    }
    return failing_if(fails) | (call->kind == NODE_CALL ? 0 : EFFECT_READS_ROWS) |
           (function_has(function, TRAIT_NONDETERMINISTIC) ? EFFECT_NONDETERMINISTIC : 0);
}

uint8_t derive_effects(Context *cx, Node *node) {
    if (is_arithmetic(node)) {
        const Node *right = node->arithmetic.right;
        return failing_if(!is_known(node) ||
                          arithmetic_can_fail(arithmetic_operator(node),
                                              node->arithmetic.left->type, right->type,
                                              literal_value(right)));
    }
    switch (node->kind) {
    case NODE_COLUMN:
    case NODE_EXISTS:
    case NODE_IN_SUBQUERY:
    case NODE_PARTIAL_CALL:
    case NODE_MERGE_CALL:
        return EFFECT_READS_ROWS;
    case NODE_SCALAR_SUBQUERY:
        return EFFECT_READS_ROWS | EFFECT_CAN_FAIL; /* on a second row */
    case NODE_JOIN:
        return failing_if(node->join.kind == JOIN_KIND_LEFT_SINGLE);
    case NODE_DEPENDENT_JOIN:
        return failing_if(node->dependent_join.kind == JOIN_KIND_LEFT_SINGLE);
    case NODE_UNARY_MINUS:
        return failing_if(type_is_integral(node->type));
    case NODE_CAST:
        return failing_if(!is_known(node) || cast_can_fail(node->cast.child->type, node->type));
    case NODE_CALL:
    case NODE_AGGREGATE_CALL:
    case NODE_WINDOW_CALL:
        return call_effects(cx, node);
    default:
        return 0;
    }
}

bool foldable(const Node *node) {
    switch (node->kind) {
    case NODE_ALIAS:
    case NODE_SORT_ORDER:
    case NODE_WHEN:
    case NODE_FRAME:
    case NODE_BOUND:
    case NODE_ROW:
    case NODE_GROUPING_SET:
    case NODE_NEED:
        return false;
    default:
        return is_expr(node) && node_resolved(node) &&
               !(node->effects & (EFFECT_READS_ROWS | EFFECT_NONDETERMINISTIC));
    }
}
