/* Lists of nodes, also as sets. */
#include "base/map.h"
#include "tree/node.h"

NodeList nodes_copy(Context *cx, Node *const *items, size_t count) {
    NodeList list = {NEW_UNINITIALIZED(cx, Node *, count), count};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = items[i];
    }
    return list;
}

static NodeList joined(Context *cx, NodeList first, NodeList second) {
    NodeList list = {NEW_UNINITIALIZED(cx, Node *, first.count + second.count), 0};
    FOR_EACH(node, first) { list.items[list.count++] = node; }
    FOR_EACH(node, second) { list.items[list.count++] = node; }
    return list;
}

NodeList nodes_concat(Context *cx, NodeList first, NodeList second) {
    return !first.count ? second : !second.count ? first : joined(cx, first, second);
}

NodeList nodes_append(Context *cx, NodeList list, Node *last) {
    return joined(cx, list, (NodeList){&last, 1});
}

NodeList nodes_slice(NodeList list, size_t start, size_t end) {
    return start < end ? (NodeList){list.items + start, end - start} : NO_NODES;
}

static inline bool same_node(const Node *a, const Node *b) {
    return a == b || (a->hash == b->hash && node_equal(a, b));
}

bool nodes_equal(NodeList a, NodeList b) {
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count && a.items != b.items; i++) {
        if (!same_node(a.items[i], b.items[i])) {
            return false;
        }
    }
    return true;
}

ptrdiff_t nodes_find(NodeList list, const Node *node) {
    for (size_t i = 0; i < list.count; i++) {
        if (same_node(list.items[i], node)) {
            return (ptrdiff_t)i;
        }
    }
    return -1;
}

bool nodes_contain(NodeList list, const Node *node) { return nodes_find(list, node) >= 0; }

/* A set that is searched as a list while that is cheaper than a hash table. */
typedef struct NodeSet {
    NodeList list;
    Node **slots;
    size_t mask;
} NodeSet;

static Node **slot_of(const NodeSet *set, const Node *node) {
    size_t at = node->hash & set->mask;
    while (set->slots[at] && !same_node(set->slots[at], node)) {
        at = (at + 1) & set->mask;
    }
    return &set->slots[at];
}

static NodeSet set_make(Context *cx, NodeList members, size_t capacity, size_t searches) {
    NodeSet set = {.list = members};
    if (capacity > 16 && searches > 6) {
        set.mask = ((size_t)4 << (63 - __builtin_clzll(capacity))) - 1;
        set.slots = NEW_ARRAY(cx, Node *, set.mask + 1);
        FOR_EACH(node, members) { *slot_of(&set, node) = node; }
    }
    return set;
}

static bool set_has(const NodeSet *set, const Node *node) {
    return set->slots ? *slot_of(set, node) != nullptr : nodes_contain(set->list, node);
}

bool nodes_subset(Context *cx, NodeList some, NodeList all) {
    if (some.items == all.items && some.count <= all.count) {
        return true;
    }
    NodeSet set = set_make(cx, all, all.count, some.count);
    FOR_EACH(node, some) {
        if (!set_has(&set, node)) {
            return false;
        }
    }
    return true;
}

static NodeList filtered(Context *cx, NodeList list, NodeList others, bool keep_members) {
    NodeSet set = set_make(cx, others, others.count, list.count);
    NodeList kept = {NEW_UNINITIALIZED(cx, Node *, list.count), 0};
    FOR_EACH(node, list) {
        if (set_has(&set, node) == keep_members) {
            kept.items[kept.count++] = node;
        }
    }
    return kept.count == list.count ? list : kept;
}

NodeList nodes_remove(Context *cx, NodeList list, NodeList unwanted) {
    return unwanted.count ? filtered(cx, list, unwanted, false) : list;
}

NodeList nodes_intersect(Context *cx, NodeList list, NodeList wanted) {
    return filtered(cx, list, wanted, true);
}

NodeList nodes_distinct(Context *cx, NodeList list) {
    if (list.count < 2) {
        return list;
    }
    NodeList kept = {NEW_UNINITIALIZED(cx, Node *, list.count), 0};
    NodeSet set = set_make(cx, kept, list.count, list.count);
    FOR_EACH(node, list) {
        if (!set_has(&set, node)) {
            set.list.items[set.list.count++] = node;
            if (set.slots) {
                *slot_of(&set, node) = node;
            }
        }
    }
    return set.list.count == list.count ? list : set.list;
}

/* An And that is shared within a large condition is added once, as the repeats add nothing. */
static void add_conjuncts(Context *cx, NodeBuilder *conjuncts, Map *seen, Node *condition) {
    if (condition->kind != NODE_AND) {
        PUSH(cx, *conjuncts, condition);
        return;
    }
    check_stack(cx);
    if (condition->size >= NODE_SHARED_SIZE) {
        if (map_get(seen, (uintptr_t)condition)) {
            return;
        }
        map_put(cx, seen, (uintptr_t)condition, condition);
    }
    add_conjuncts(cx, conjuncts, seen, condition->connective.left);
    add_conjuncts(cx, conjuncts, seen, condition->connective.right);
}

NodeList nodes_conjuncts(Context *cx, NodeList conditions) {
    size_t plain = 0;
    while (plain < conditions.count && conditions.items[plain]->kind != NODE_AND) {
        plain++;
    }
    if (plain == conditions.count) {
        return conditions;
    }
    NodeBuilder conjuncts = {};
    Map seen = {};
    FOR_EACH(condition, conditions) { add_conjuncts(cx, &conjuncts, &seen, condition); }
    return node_list(conjuncts);
}

/* A long list makes a balanced tree, so that its depth stays small. */
static Node *connect(Context *cx, NodeKind kind, NodeList conds) {
    if (conds.count == 0) {
        return make_literal(cx, value_integer(kind == NODE_AND), type_of(TYPE_BOOLEAN));
    }
    if (conds.count == 1) {
        return conds.items[0];
    }
    size_t split = conds.count > 16 ? conds.count / 2 : conds.count - 1;
    Node *left = connect(cx, kind, nodes_slice(conds, 0, split));
    Node *right = connect(cx, kind, nodes_slice(conds, split, conds.count));
    return kind == NODE_AND ? make_and(cx, left, right) : make_or(cx, left, right);
}

Node *nodes_conjunction(Context *cx, NodeList conds) { return connect(cx, NODE_AND, conds); }
Node *nodes_disjunction(Context *cx, NodeList conds) { return connect(cx, NODE_OR, conds); }
