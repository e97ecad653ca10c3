/* The table of SQL's operators. */
#include "expr/operators.h"

#include "types/arithmetic.h"
#include "types/cast.h"

static Value scalar_compare(Invocation *call, const Value *arguments) {
    int form = call->function->variant;
    int order = value_compare(call->types[0], arguments[0], arguments[1]);
    order = form & COMPARE_SWAPPED ? -order : order;
    bool holds = form & COMPARE_LESS ? order < 0 : order == 0;
    return value_integer(holds != ((form & COMPARE_NEGATED) != 0));
}

static Value scalar_not(Invocation *, const Value *arguments) {
    return value_integer(!arguments[0].integer);
}

VECTORIZED static bool not_kernel(KernelCall *kernel) {
    uint8_t *out = kernel->result.values;
    Selection rows = selection_hull(kernel->selection, 32);
    FOR_VALUES(uint8_t, kernel->operands, rows, out[row] = ~a & 1);
    return true;
}

/* The variant is the result for a value that isn't NULL. */
static Value scalar_null_test(Invocation *call, const Value *arguments) {
    return value_integer(arguments[0].is_null != call->function->variant);
}

VECTORIZED static bool null_test_kernel(KernelCall *kernel) {
    uint8_t *out = kernel->result.values;
    const uint8_t *nulls = kernel->operands[0].nulls;
    uint8_t present = (uint8_t)kernel->call.function->variant;
    if (nulls) {
        Selection rows = selection_hull(kernel->selection, 32);
        FOR_SELECTED(row, rows, out[row] = nulls[row] ^ present);
    } else {
        out[0] = present;
        kernel->result.encoding = ENCODING_CONSTANT;
    }
    return true;
}

#define OPERATOR(scalar_function, kernel_function, its_traits, its_variant)                        \
    {.scalar = (scalar_function),                                                                  \
     .kernel = (kernel_function),                                                                  \
     .traits = (its_traits),                                                                       \
     .variant = (its_variant)}
#define STRICT TRAIT_PROPAGATES_NULL
#define COMPARISON(form) OPERATOR(scalar_compare, comparison_kernel, STRICT, form)
#define ARITHMETIC(name) OPERATOR(scalar_arithmetic, arithmetic_kernel, STRICT, ARITHMETIC_##name)

static const Function operators[] = {
    [NODE_NOT] = OPERATOR(scalar_not, not_kernel, STRICT, 0),
    [NODE_EQUAL_TO] = COMPARISON(COMPARE_EQUAL),
    [NODE_EQUAL_NULL_SAFE] = OPERATOR(scalar_compare, null_safe_equal_kernel, 0, COMPARE_EQUAL),
    [NODE_LESS_THAN] = COMPARISON(COMPARE_LESS),
    [NODE_LESS_THAN_OR_EQUAL] = COMPARISON(COMPARE_LESS | COMPARE_SWAPPED | COMPARE_NEGATED),
    [NODE_GREATER_THAN] = COMPARISON(COMPARE_LESS | COMPARE_SWAPPED),
    [NODE_GREATER_THAN_OR_EQUAL] = COMPARISON(COMPARE_LESS | COMPARE_NEGATED),
    [NODE_ADD] = ARITHMETIC(ADD),
    [NODE_SUBTRACT] = ARITHMETIC(SUBTRACT),
    [NODE_MULTIPLY] = ARITHMETIC(MULTIPLY),
    [NODE_DIVIDE] = ARITHMETIC(DIVIDE),
    [NODE_INTEGRAL_DIVIDE] = ARITHMETIC(INTEGRAL_DIVIDE),
    [NODE_REMAINDER] = ARITHMETIC(REMAINDER),
    [NODE_UNARY_MINUS] = OPERATOR(scalar_negate, negate_kernel, STRICT, 0),
    [NODE_IS_NULL] = OPERATOR(scalar_null_test, null_test_kernel, 0, false),
    [NODE_IS_NOT_NULL] = OPERATOR(scalar_null_test, null_test_kernel, 0, true),
    [NODE_CAST] = OPERATOR(scalar_cast, cast_kernel, STRICT, 0),
    [NODE_TRY_CAST] = OPERATOR(scalar_cast, cast_kernel, STRICT | TRAIT_TRYING, 0),
};

const Function *operator_function(NodeKind kind) {
    return kind < COUNT_OF(operators) && operators[kind].scalar ? &operators[kind] : nullptr;
}

const Function *node_function(Context *cx, const Node *node) {
    const Function *function =
        node->kind == NODE_CALL ? node->call.function : operator_function(node->kind);
    if (!function) {
        raise_error_at(cx, node->span, "INTERNAL_ERROR", "%s is no scalar expression.",
                       node_name(node));
    }
    return function;
}

NodeList case_operands(Context *cx, Node *node) {
    if (node->kind == NODE_IF) {
        return node_children(cx, node);
    }
    NodeBuilder operands = {};
    FOR_EACH(branch, node->case_when.branches) {
        PUSH(cx, operands, branch->when.test);
        PUSH(cx, operands, branch->when.value);
    }
    PUSH(cx, operands, node->case_when.otherwise);
    return node_list(operands);
}

Invocation invocation_of(Context *cx, const Function *function, const Node *node, const Type *types,
                         size_t count) {
    return (Invocation){.cx = cx,
                        .function = function,
                        .count = count,
                        .types = types,
                        .result = node->type,
                        .span = node->span,
                        .trying = function_has(function, TRAIT_TRYING),
                        .lasting = cx->arena};
}
