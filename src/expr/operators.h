/* The nodes that need all their operands, such as Add, Cast and Call, seen alike: as a function
 * applied to operands. Both evaluators go through here, so each operation has one meaning. */
#ifndef PLANLAB_EXPR_OPERATORS_H
#define PLANLAB_EXPR_OPERATORS_H

#include "expr/kernel.h"
#include "tree/node.h"

const Function *operator_function(NodeKind kind); /* NULL if that is no operator */

/* Of an operator or a Call, whose operands are its children. Raises an error for any other node. */
const Function *node_function(Context *cx, const Node *node);

static inline bool is_null_test(const Node *node) {
    return node->kind == NODE_IS_NULL || node->kind == NODE_IS_NOT_NULL;
}

/* Of an If or a CaseWhen: tests and values in turn, then the value for the other rows. */
NodeList case_operands(Context *cx, Node *node);

Invocation invocation_of(Context *cx, const Function *function, const Node *node, const Type *types,
                         size_t count);

/* Calls the scalar function, unless a NULL argument settles the result. */
static inline Value invoke(Invocation *call, const Value *arguments) {
    if (function_has(call->function, TRAIT_PROPAGATES_NULL)) {
        for (size_t i = 0; i < call->count; i++) {
            if (arguments[i].is_null) {
                return value_null();
            }
        }
    }
    return call->function->scalar(call, arguments);
}

/* The `variant` of a comparison: every one is = or <, perhaps swapped and negated. */
typedef enum ComparisonForm {
    COMPARE_EQUAL = 0,
    COMPARE_LESS = 1,
    COMPARE_SWAPPED = 2,
    COMPARE_NEGATED = 4,
} ComparisonForm;

bool comparison_kernel(KernelCall *kernel);
bool null_safe_equal_kernel(KernelCall *kernel);

/* `operand IN (literals)`. The call's `state` is what `value_set_create` made of them. */
extern const Function in_set_function;
void *value_set_create(Context *cx, Type type, NodeList literals);

#endif
