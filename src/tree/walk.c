/* Reading and replacing the children of any node. */
#include "base/cpu.h"
#include "base/map.h"
#include "tree/fields.h"

static NodeList concatenated(Context *cx, Node *node, uint32_t fields) {
    NodeList all = NO_NODES;
    FOR_EACH_FIELD_IN(field, node, fields) {
        all = nodes_concat(cx, all, node_field_nodes(node, field));
    }
    return all;
}

static inline NodeList gather(Context *cx, Node *node, ChildGroup group) {
    ChildFields children = node_schemas[node->kind].children[group];
    if (children.count || !children.fields) {
        return (NodeList){(Node **)((char *)node + children.offset), children.count};
    }
    return concatenated(cx, node, children.fields);
}

NodeList node_children(Context *cx, Node *node) { return gather(cx, node, CHILD_ANY); }
NodeList node_inputs(Context *cx, Node *node) { return gather(cx, node, CHILD_INPUTS); }
NodeList node_expressions(Context *cx, Node *node) { return gather(cx, node, CHILD_EXPRESSIONS); }

ALWAYS_INLINE Node *map(Context *cx, Node *node, ChildGroup group, NodeFunction *function,
                        void *argument) {
    check_stack(cx);
    Node *draft = node;
    FOR_EACH_FIELD_IN(field, node, child_fields(node, group)) {
        NodeList children = node_field_nodes(node, field);
        for (size_t i = 0; i < children.count; i++) {
            Node *child = function(cx, children.items[i], argument);
            if (child != children.items[i]) {
                draft = node_set_child(cx, node, draft, field, i, child);
            }
        }
    }
    return draft == node ? node : node_finish(cx, draft);
}

Node *node_map(Context *cx, Node *node, NodeFunction *function, void *argument) {
    return node->depth == 1 ? node : map(cx, node, CHILD_ANY, function, argument);
}

Node *node_map_inputs(Context *cx, Node *node, NodeFunction *function, void *argument) {
    return map(cx, node, CHILD_INPUTS, function, argument);
}

Node *node_map_expressions(Context *cx, Node *node, NodeFunction *function, void *argument) {
    return map(cx, node, CHILD_EXPRESSIONS, function, argument);
}

typedef struct Supply {
    const Node *parent;
    NodeList nodes;
    size_t taken;
} Supply;

static inline Node *take_next(Context *cx, Node *child, void *argument) {
    Supply *supply = argument;
    Node *next = supply->taken < supply->nodes.count ? supply->nodes.items[supply->taken] : child;
    supply->taken++;
    if (is_plan(next) != is_plan(child)) {
        raise_error(cx, "INVALID_RULE_RESULT",
                    "A plan and an expression can't change places in a %s.",
                    node_name(supply->parent));
    }
    return next;
}

static Node *with(Context *cx, Node *node, ChildGroup group, NodeList children) {
    Supply supply = {.parent = node, .nodes = children};
    Node *result = map(cx, node, group, take_next, &supply);
    if (supply.taken != children.count) {
        raise_error(cx, "INVALID_RULE_RESULT", "This %s has %zu children to replace, but got %zu.",
                    node_name(node), supply.taken, children.count);
    }
    return result;
}

Node *node_with_children(Context *cx, Node *node, NodeList children) {
    return with(cx, node, CHILD_ANY, children);
}

Node *node_with_inputs(Context *cx, Node *node, NodeList inputs) {
    return with(cx, node, CHILD_INPUTS, inputs);
}

Node *node_with_expressions(Context *cx, Node *node, NodeList expressions) {
    return with(cx, node, CHILD_EXPRESSIONS, expressions);
}

typedef struct Transform {
    NodeFunction *function;
    void *argument;
    Map done;
} Transform;

static Node *transform(Context *cx, Node *node, void *argument) {
    Transform *walk = argument;
    bool is_large = node->size >= NODE_SHARED_SIZE;
    Node *result = is_large ? map_get(&walk->done, (uintptr_t)node) : nullptr;
    if (result) {
        return result;
    }
    result = walk->function(cx, node, walk->argument);
    if (!result) {
        result = node_map(cx, node, transform, walk);
    }
    if (is_large) {
        map_put(cx, &walk->done, (uintptr_t)node, result);
    }
    return result;
}

Node *node_transform(Context *cx, Node *node, NodeFunction *function, void *argument) {
    return transform(cx, node, &(Transform){.function = function, .argument = argument});
}

Node *node_transform_expressions(Context *cx, Node *node, NodeFunction *function, void *argument) {
    return node_map_expressions(cx, node, transform,
                                &(Transform){.function = function, .argument = argument});
}

static Node *replace_one(Context *, Node *node, void *argument) {
    Node **pair = argument;
    if (node->depth < pair[0]->depth || !node_contains_kind(node, pair[0]->kind)) {
        return node;
    }
    return node_equal(node, pair[0]) ? pair[1] : nullptr;
}

Node *node_replace(Context *cx, Node *tree, Node *old, Node *replacement) {
    if (is_plan(old) != is_plan(replacement)) {
        raise_error(cx, "INVALID_RULE_RESULT", "A %s can't take the place of a %s.",
                    node_name(replacement), node_name(old));
    }
    return node_transform(cx, tree, replace_one, (Node *[]){old, replacement});
}

static Node *collect(Context *cx, Node *node, void *argument) {
    NodeBuilder *found = argument;
    PUSH(cx, *found, node);
    if (!is_subquery(node)) {
        return nullptr;
    }
    FOR_EACH(operand, node_expressions(cx, node)) { node_transform(cx, operand, collect, found); }
    return node;
}

NodeList nodes_descendants(Context *cx, NodeList roots) {
    NodeBuilder found = {};
    FOR_EACH(root, roots) { node_transform(cx, root, collect, &found); }
    return node_list(found);
}

static Node *hint_leaves(Context *cx, Node *plan, void *hint) {
    if (node_inputs(cx, plan).count) {
        return node_map_inputs(cx, plan, hint_leaves, hint);
    }
    return plan->hint.kind == HINT_NONE ? node_with_hint(cx, plan, *(Hint *)hint) : plan;
}

Node *node_with_hinted_leaves(Context *cx, Node *plan, Hint hint) {
    return hint_leaves(cx, plan, &hint);
}
