/* Comparing and hashing trees up to a renaming of their ids. */
#include "base/map.h"
#include "tree/fields.h"

/* Ids are numbered in the order they first occur, so renamed trees get the same numbers. */
static uintptr_t number_of(Context *cx, Map *numbers, const Node *node, const FieldSchema *field) {
    uint64_t id = *(const uint64_t *)node_field(node, field);
    uintptr_t number = (uintptr_t)map_get(numbers, id);
    if (!number) {
        number = numbers->count + 1;
        map_put(cx, numbers, id, (void *)number);
    }
    return number;
}

typedef struct Walk {
    Map numbers[2];
    Map done; /* large subtrees, with their hash or their counterpart */
} Walk;

static uint64_t hash_renamed(Context *cx, Walk *walk, Node *node) {
    check_stack(cx);
    bool is_large = node->size >= NODE_SHARED_SIZE;
    uint64_t hash = is_large ? (uintptr_t)map_get(&walk->done, (uintptr_t)node) : 0;
    if (hash) {
        return hash;
    }
    hash = node->kind;
    FOR_EACH_FIELD(field, node) {
        if (field_holds_children(field)) {
            NodeList children = node_field_nodes(node, field);
            hash += children.count;
            FOR_EACH(child, children) { hash = hash_mix(hash, hash_renamed(cx, walk, child)); }
        } else if (field->is_id) {
            hash = hash_mix(hash, number_of(cx, walk->numbers, node, field));
        } else if (!field->is_label) {
            hash = field_hash(hash, node, field);
        }
    }
    hash |= 1;
    if (is_large) {
        map_put(cx, &walk->done, (uintptr_t)node, (void *)(uintptr_t)hash);
    }
    return hash;
}

uint64_t node_hash_renamed(Context *cx, Node *node) { return hash_renamed(cx, &(Walk){}, node); }

static bool equal_renamed(Context *cx, Walk *walk, Node *a, Node *b);

static bool fields_equal_renamed(Context *cx, Walk *walk, Node *a, Node *b,
                                 const FieldSchema *field) {
    if (field->is_id) {
        return number_of(cx, &walk->numbers[0], a, field) ==
               number_of(cx, &walk->numbers[1], b, field);
    }
    if (!field_holds_children(field)) {
        return field->is_label || fields_equal(a, b, field);
    }
    NodeList left = node_field_nodes(a, field);
    NodeList right = node_field_nodes(b, field);
    bool equal = left.count == right.count;
    for (size_t i = 0; equal && i < left.count; i++) {
        equal = equal_renamed(cx, walk, left.items[i], right.items[i]);
    }
    return equal;
}

static bool equal_renamed(Context *cx, Walk *walk, Node *a, Node *b) {
    check_stack(cx);
    if (a->kind != b->kind || a->size != b->size || !type_equal(a->type, b->type)) {
        return false;
    }
    bool is_large = a->size >= NODE_SHARED_SIZE;
    if (is_large && map_get(&walk->done, (uintptr_t)a) == b) {
        return true;
    }
    FOR_EACH_FIELD(field, a) {
        if (!fields_equal_renamed(cx, walk, a, b, field)) {
            return false;
        }
    }
    if (is_large) {
        map_put(cx, &walk->done, (uintptr_t)a, b);
    }
    return true;
}

bool node_equal_renamed(Context *cx, Node *a, Node *b) {
    return equal_renamed(cx, &(Walk){}, a, b);
}
