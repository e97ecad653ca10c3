/* Replacing columns: by their definitions, by other columns, or by fresh ones. */
#include "base/map.h"
#include "tree/property_cache.h"

/* ---- Substitution ---- */

/* Short lists are scanned, which is quicker than building a map. */
enum { LONGEST_SCAN = 24 };

typedef struct Substitution {
    NodeList from;
    NodeList to; /* none if `from` holds the definitions, as Aliases */
    Map by_id;   /* of the items of `from`, if there are many */
} Substitution;

static Node *replacement(const Substitution *substitution, size_t position) {
    if (substitution->to.count > 0) {
        return substitution->to.items[position];
    }
    return definition_of(substitution->from.items[position]);
}

static Node *substitute(Context *, Node *node, void *argument) {
    const Substitution *substitution = argument;
    if (node->kind != NODE_COLUMN) {
        return node_contains_kind(node, NODE_COLUMN) ? nullptr : node;
    }
    if (substitution->by_id.count > 0) {
        Node *found = map_get(&substitution->by_id, (uint64_t)node->column.id);
        return found ? found : node;
    }
    int64_t position = column_position(substitution->from, node->column.id);
    return position < 0 ? node : replacement(substitution, (size_t)position);
}

NodeList trees_substitute(Context *cx, NodeList trees, NodeList from, NodeList to) {
    if (to.count > 0) {
        from.count = MIN(from.count, to.count);
    }
    if (to.count == 0 && all_columns(from)) {
        return trees;
    }
    Substitution substitution = {.from = from, .to = to};
    if (from.count > LONGEST_SCAN && trees.count > LONGEST_SCAN) {
        for (size_t i = from.count; i-- > 0;) {
            if (from.items[i]->kind == NODE_COLUMN || from.items[i]->kind == NODE_ALIAS) {
                map_put(cx, &substitution.by_id, (uint64_t)column_id(from.items[i]),
                        replacement(&substitution, i));
            }
        }
    }
    NodeList result = {NEW_UNINITIALIZED(cx, Node *, trees.count), trees.count};
    for (size_t i = 0; i < trees.count; i++) {
        result.items[i] = node_transform(cx, trees.items[i], substitute, &substitution);
    }
    return result;
}

Node *tree_substitute(Context *cx, Node *tree, NodeList from, NodeList to) {
    return trees_substitute(cx, (NodeList){&tree, 1}, from, to).items[0];
}

NodeList trees_inline(Context *cx, NodeList trees, NodeList exprs) {
    return trees_substitute(cx, trees, exprs, NO_NODES);
}

Node *tree_inline(Context *cx, Node *tree, NodeList exprs) {
    return tree_substitute(cx, tree, exprs, NO_NODES);
}

/* ---- Copies ---- */

/* Adds the ids of the columns and CTEs that the tree defines. */
static void add_definitions(Context *cx, ColumnSet *ids, Node *node) {
    check_stack(cx);
    if (node->kind == NODE_ALIAS) {
        column_set_add(cx, ids, node->alias.id);
    } else if (node->kind == NODE_WITH_CTE) {
        column_set_add(cx, ids, node->with_cte.id);
    }
    FOR_EACH_CHILD_FIELD(field, node) {
        FOR_EACH(child, node_field_nodes(node, field)) {
            if (is_plan(node) && field_defines_columns(field)) {
                column_set_add(cx, ids, child->column.id);
            } else if (child->kind != NODE_COLUMN && child->kind != NODE_LITERAL) {
                add_definitions(cx, ids, child);
            }
        }
    }
}

/* The defined ids move, in their order, to a run of fresh ones. */
typedef struct Renumbering {
    ColumnSet defined;
    int64_t *first_of_word; /* the new id of the least id in each word */
} Renumbering;

static int64_t renumbered(const Renumbering *renumbering, int64_t id) {
    if (!column_set_has(renumbering->defined, id)) {
        return id;
    }
    ColumnWord own = column_word_of(id);
    const ColumnWord *word = column_set_nearest(renumbering->defined, own.index);
    return renumbering->first_of_word[word - renumbering->defined.words] +
           __builtin_popcountll(word->bits & (own.bits - 1));
}

static int64_t *id_field(Node *node) {
    FOR_EACH_FIELD(field, node) {
        if (field->is_id) {
            return node_field(node, field);
        }
    }
    return nullptr;
}

static Node *renumber(Context *cx, Node *node, void *renumbering) {
    if (node->kind != NODE_COLUMN) {
        node = node_map(cx, node, renumber, renumbering);
    }
    const int64_t *id = id_field(node);
    if (!id || renumbered(renumbering, *id) == *id) {
        return node;
    }
    Node *copy = node_draft(cx, node);
    *id_field(copy) = renumbered(renumbering, *id);
    return node_finish(cx, copy);
}

Node *plan_copy(Context *cx, Node *plan) {
    Renumbering renumbering = {};
    add_definitions(cx, &renumbering.defined, plan);
    renumbering.first_of_word = NEW_UNINITIALIZED(cx, int64_t, renumbering.defined.count);
    for (uint32_t i = 0; i < renumbering.defined.count; i++) {
        renumbering.first_of_word[i] = cx->last_id + 1;
        cx->last_id += __builtin_popcountll(renumbering.defined.words[i].bits);
    }
    return renumber(cx, plan, &renumbering);
}

/* ---- Equivalence ---- */

/* Of two trees of one shape: whether they agree on each id that `a` doesn't define. */
static bool same_outside_ids(Context *cx, Node *a, Node *b, ColumnSet defined) {
    check_stack(cx);
    const int64_t *id = id_field(a);
    if (id && !column_set_has(defined, *id) && *id != *id_field(b)) {
        return false;
    }
    NodeList left = node_children(cx, a);
    NodeList right = node_children(cx, b);
    for (size_t i = 0; i < left.count; i++) {
        if (!same_outside_ids(cx, left.items[i], right.items[i], defined)) {
            return false;
        }
    }
    return true;
}

bool plans_equivalent(Context *cx, Node *a, Node *b) {
    if (!node_equal_renamed(cx, a, b)) {
        return false;
    }
    ColumnSet defined = {};
    add_definitions(cx, &defined, a);
    return same_outside_ids(cx, a, b, defined);
}
