/* The values in a node's fields, for code that treats all kinds of nodes alike. */
#ifndef PLANLAB_TREE_FIELDS_H
#define PLANLAB_TREE_FIELDS_H

#include "tree/node.h"

/* All lists have this layout. */
typedef struct AnyList {
    void *items;
    size_t count;
} AnyList;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_FIELD(field, node)                                                                \
    for (const FieldSchema *field = node_schemas[(node)->kind].fields,                             \
                           *field##_end = field ? field + node_schemas[(node)->kind].field_count   \
                                                : nullptr;                                         \
         field != field##_end; field++)

/* The same for the fields that have a bit in `mask`. `break` doesn't leave it. */
#define FOR_EACH_FIELD_IN(field, node, mask)                                                       \
    for (uint32_t field##_rest = (mask); field##_rest; field##_rest &= field##_rest - 1)           \
        for (const FieldSchema *                                                                   \
                 field = node_schemas[(node)->kind].fields + __builtin_ctz(field##_rest),          \
                *field##_once = (const FieldSchema *)node_schemas;                                 \
             field##_once; field##_once = nullptr)

#define FOR_EACH_CHILD_FIELD(field, node)                                                          \
    FOR_EACH_FIELD_IN(field, node, child_fields(node, CHILD_ANY))
// NOLINTEND(bugprone-macro-parentheses)

static inline uint32_t child_fields(const Node *node, ChildGroup group) {
    return node_schemas[node->kind].children[group].fields;
}

/* Those that hold uses of columns, and not the columns that the node defines. */
static inline uint32_t using_fields(const Node *node, ChildGroup group) {
    return child_fields(node, group) & ~node_schemas[node->kind].column_fields;
}

/* A field's items: one, unless it is a list. */
static inline AnyList field_items(const Node *node, const FieldSchema *field) {
    void *value = node_field(node, field);
    return field->is_list ? *(AnyList *)value : (AnyList){value, 1};
}

/* Puts a child into a draft of `node`, and returns the draft. `draft` is `node` itself at first,
 * and then what the last call returned. */
static inline Node *node_set_child(Context *cx, const Node *node, Node *draft,
                                   const FieldSchema *field, size_t index, Node *child) {
    if (draft == node) {
        draft = node_draft(cx, node);
    }
    NodeList *list = node_field(draft, field);
    if (field->is_list && list->items == node_field_nodes(node, field).items) {
        *list = nodes_copy(cx, list->items, list->count);
    }
    node_field_nodes(draft, field).items[index] = child;
    return draft;
}

size_t field_item_size(FieldKind kind);

/* `type` is that of a FIELD_VALUE. */
bool field_items_equal(FieldKind kind, const void *a, const void *b, Type type);

/* Of one field in two nodes of the same kind. */
bool fields_equal(const Node *a, const Node *b, const FieldSchema *field);

static inline uint64_t type_bits(Type type) {
    uint64_t bits = 0;
    memcpy(&bits, &type, sizeof type);
    return bits;
}

/* Folds in a field that holds no nodes. */
uint64_t field_hash(uint64_t hash, const Node *node, const FieldSchema *field);

#endif
