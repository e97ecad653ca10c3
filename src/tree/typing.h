/* What a constructor derives for a new node: its SQL type, and what running it may do. */
#ifndef PLANLAB_TREE_TYPING_H
#define PLANLAB_TREE_TYPING_H

#include "tree/node.h"
#include "types/coercion.h"
#include "types/function.h"

/* TYPE_UNKNOWN until the operands have the types that the node takes. */
Type derive_type(Context *cx, Node *node);

/* A node's `effects` are its own and those of all nodes below it. */
typedef enum Effect {
    EFFECT_CAN_FAIL = 1 << 0,
    EFFECT_NONDETERMINISTIC = 1 << 1,
    EFFECT_READS_ROWS = 1 << 2, /* a column, an aggregate, a window function or a subquery */
} Effect;

/* The node's own, once it has its type. */
uint8_t derive_effects(Context *cx, Node *node);

static inline bool can_fail(const Node *node) { return node->effects & EFFECT_CAN_FAIL; }
static inline bool deterministic(const Node *node) {
    return !(node->effects & EFFECT_NONDETERMINISTIC);
}

/* Whether it is an expression with one value for the whole query. A literal is; an Alias isn't. */
bool foldable(const Node *node);

/* Of a node of the family Arithmetic. */
ArithmeticOperator arithmetic_operator(const Node *node);

/* Of a Call, an AggregateCall or a WindowCall. */
const Function *call_function(const Node *call);
NodeList call_arguments(const Node *call);

const Value *literal_value(const Node *node); /* NULL for any other node */

/* The first group of a signature, with the literals as its constants. */
Signature signature_of(Context *cx, NodeList arguments);

#endif
