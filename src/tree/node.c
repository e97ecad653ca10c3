/* Making nodes and comparing them. All of it follows the schema's tables. */
#include "tree/node.h"

#include "tree/summary.h"

#include <xxhash.h>

size_t field_item_size(FieldKind kind) {
    static const uint8_t sizes[] = {
        [FIELD_EXPR] = sizeof(Node *),  [FIELD_PLAN] = sizeof(Node *),
        [FIELD_BOOL] = sizeof(bool),    [FIELD_INT] = sizeof(int64_t),
        [FIELD_FLOAT] = sizeof(double), [FIELD_STRING] = sizeof(char *),
        [FIELD_TYPE] = sizeof(Type),    [FIELD_ENUM] = sizeof(int),
        [FIELD_VALUE] = sizeof(Value),  [FIELD_OPAQUE] = sizeof(void *),
    };
    return sizes[kind];
}

static uint64_t hash_string(const char *string) {
    return string ? XXH3_64bits(string, strlen(string)) : 0;
}

static inline uint64_t hash_item(uint64_t hash, FieldKind kind, const void *item, Type type) {
    uint64_t word = 0;
    switch (kind) {
    case FIELD_STRING:
        word = hash_string(*(const char *const *)item);
        break;
    case FIELD_VALUE:
        word = value_hash(type, *(const Value *)item);
        break;
    case FIELD_TYPE:
        word = type_bits(*(const Type *)item);
        break;
    case FIELD_BOOL:
        word = *(const bool *)item;
        break;
    case FIELD_ENUM:
        word = *(const unsigned *)item;
        break;
    default:
        memcpy(&word, item, sizeof word);
    }
    return hash_mix(hash, word);
}

bool field_items_equal(FieldKind kind, const void *a, const void *b, Type type) {
    switch (kind) {
    case FIELD_EXPR:
    case FIELD_PLAN:
        return node_equal(*(Node *const *)a, *(Node *const *)b);
    case FIELD_STRING: {
        const char *left = *(const char *const *)a;
        const char *right = *(const char *const *)b;
        return left == right || (left && right && strcmp(left, right) == 0);
    }
    case FIELD_VALUE:
        return value_identical(type, *(const Value *)a, *(const Value *)b);
    default:
        return memcmp(a, b, field_item_size(kind)) == 0;
    }
}

uint64_t field_hash(uint64_t hash, const Node *node, const FieldSchema *field) {
    if (!field->is_list) {
        return hash_item(hash, field->kind, node_field(node, field), node->type);
    }
    AnyList list = field_items(node, field);
    for (size_t i = 0; i < list.count; i++) {
        hash = hash_item(hash, field->kind, (char *)list.items + i * field_item_size(field->kind),
                         node->type);
    }
    return hash;
}

bool fields_equal(const Node *a, const Node *b, const FieldSchema *field) {
    AnyList left = field_items(a, field);
    AnyList right = field_items(b, field);
    if (left.count != right.count) {
        return false;
    }
    size_t size = field_item_size(field->kind);
    for (size_t i = 0; i < left.count; i++) {
        if (!field_items_equal(field->kind, (char *)left.items + i * size,
                               (char *)right.items + i * size, a->type)) {
            return false;
        }
    }
    return true;
}

/* Remembering a large equal tree keeps the comparison of two shared trees linear. The twin may be
 * gone, but another tree at its address would also need the same hash to be taken for it. */
bool node_equal(const Node *a, const Node *b) {
    if (a == b) {
        return true;
    }
    if (a->hash != b->hash || a->kind != b->kind || !type_equal(a->type, b->type)) {
        return false;
    }
    bool is_large = a->size >= NODE_SHARED_SIZE;
    if (is_large && __atomic_load_n(&a->twin, __ATOMIC_RELAXED) == b) {
        return true;
    }
    FOR_EACH_FIELD(field, a) {
        if (!field->is_label && !fields_equal(a, b, field)) {
            return false;
        }
    }
    if (is_large) {
        __atomic_store_n(&((Node *)a)->twin, b, __ATOMIC_RELAXED);
    }
    return true;
}

Node *node_draft(Context *cx, const Node *node) {
    size_t size = node_schemas[node->kind].size;
    return memcpy(allocate(cx, size), node, size);
}

Node *node_finish(Context *cx, Node *node) { return node_schemas[node->kind].finish(cx, node); }

void node_derive_own(Context *cx, Node *node) {
    if (node->depth > NODE_MAX_DEPTH) {
        raise_error(cx, "TOO_DEEPLY_NESTED", "The query is more than %d levels deep.",
                    NODE_MAX_DEPTH);
    }
    kinds_add(&node->kinds, node->kind);
    node->normal_in = 0;
    node->is_valid = false;
    node->twin = nullptr;
    node->properties = nullptr;
    node->type = type_of(TYPE_UNKNOWN);
    if (node_schemas[node->kind].is_unresolved) {
        node->resolved = false;
        return;
    }
    if (is_expr(node)) {
        node->type = derive_type(cx, node);
        node->resolved &= node->type.kind != TYPE_UNKNOWN;
    }
    node->effects |= derive_effects(cx, node);
}

Node *node_with_hint(Context *cx, Node *node, Hint hint) {
    Node *copy = node_draft(cx, node);
    copy->hint = hint;
    return node_finish(cx, copy);
}

Node *node_with_span(Context *cx, Node *node, Span span) {
    Node *copy = node_draft(cx, node);
    copy->span = span;
    return copy;
}

const FieldSchema *node_field_named(NodeKind kind, const char *name) {
    const NodeSchema *schema = &node_schemas[kind];
    for (size_t i = 0; i < schema->field_count; i++) {
        if (strcmp(schema->fields[i].name, name) == 0) {
            return &schema->fields[i];
        }
    }
    return nullptr;
}
