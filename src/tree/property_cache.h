/* What the sources of properties.h share: the cache on a plan node, and how rows flow. */
#ifndef PLANLAB_TREE_PROPERTY_CACHE_H
#define PLANLAB_TREE_PROPERTY_CACHE_H

#include "base/cpu.h"
#include "tree/fields.h"
#include "tree/properties.h"

typedef enum Property {
    PROPERTY_OUTPUT = 1 << 0,
    PROPERTY_OUTPUT_SET = 1 << 1,
    PROPERTY_FREE = 1 << 2,
    PROPERTY_NOT_NULL = 1 << 3,
    PROPERTY_ROWS = 1 << 4,
    PROPERTY_CONSTRAINTS = 1 << 5,
} Property;

typedef struct RowBounds {
    int64_t min, max;
} RowBounds;

typedef struct Properties {
    unsigned known; /* which of the rest are filled in */
    NodeList output, free, constraints;
    ColumnSet output_set, not_null;
    RowBounds rows;
} Properties;

static inline void properties_prepare(Context *cx, Node *plan) {
    check_stack(cx);
    if (!plan->properties) {
        plan->properties = NEW_UNINITIALIZED(cx, Properties, 1);
        plan->properties->known = 0;
    }
}

/* The body of a function that returns `derivation`, and computes it only once for `plan`. */
#define RETURN_CACHED(cx, plan, property, field, derivation)                                       \
    do {                                                                                           \
        if (UNLIKELY(!(plan)->properties || !((plan)->properties->known & (property)))) {          \
            properties_prepare(cx, plan);                                                          \
            (plan)->properties->field = (derivation);                                              \
            (plan)->properties->known |= (property);                                               \
        }                                                                                          \
        return (plan)->properties->field;                                                          \
    } while (0)

/* The input of which each output row is a row, perhaps repeated or with more columns; else NULL.
 * What is true of that input's rows is true of the output's. */
Node *plan_row_source(const Node *plan);

/* A DependentJoin has the fields of a Join, so `node->join` reads both. */
static inline bool is_any_join(const Node *plan) {
    return plan->kind == NODE_JOIN || plan->kind == NODE_DEPENDENT_JOIN;
}

static inline bool join_pads_left(JoinKind kind) {
    return kind == JOIN_KIND_RIGHT_OUTER || kind == JOIN_KIND_FULL_OUTER;
}

/* Whether each output row holds a real row of the right input. */
static inline bool join_holds_right(JoinKind kind) {
    return kind == JOIN_KIND_INNER || kind == JOIN_KIND_RIGHT_OUTER;
}

/* Whether each output row has met the join's condition. */
static inline bool join_filters(JoinKind kind) {
    return kind == JOIN_KIND_INNER || kind == JOIN_KIND_LEFT_SEMI;
}

/* Whether a field lists columns that its operator defines, as a Relation's or a Union's does. */
static inline bool field_defines_columns(const FieldSchema *field) {
    return field->kind == FIELD_EXPR && field->first == NODE_COLUMN && field->last == NODE_COLUMN;
}

#endif
