/* A plan unfolds breadth first until the picture is full. Around a focus, a large one unfolds only
 * what changed and its neighbours. */
#include "render/outline.h"

enum { ABOVE_FOCUS = 1, MOST_ABREAST = 6 };

NodeList plans_below(Context *cx, Node *plan) {
    NodeBuilder plans = {};
    FOR_EACH(input, node_inputs(cx, plan)) { PUSH(cx, plans, input); }
    if (node_contains_subquery(plan)) {
        FOR_EACH(expr, nodes_descendants(cx, node_expressions(cx, plan))) {
            FOR_EACH(query, node_inputs(cx, expr)) { PUSH(cx, plans, query); }
        }
    }
    return node_list(plans);
}

NodeList all_operators(Context *cx, Node *plan) {
    NodeBuilder operators = {};
    PUSH(cx, operators, plan);
    for (size_t i = 0; i < operators.count; i++) {
        check_cancelled(cx);
        FOR_EACH(below, plans_below(cx, operators.items[i])) { PUSH(cx, operators, below); }
    }
    return node_list(operators);
}

static bool find_path(Context *cx, NodeBuilder *path, Node *plan, Node *target) {
    check_stack(cx);
    PUSH(cx, *path, plan);
    if (plan == target) {
        return true;
    }
    FOR_EACH(below, plans_below(cx, plan)) {
        if (below->depth >= target->depth && find_path(cx, path, below, target)) {
            return true;
        }
    }
    path->count--;
    return false;
}

NodeList path_to(Context *cx, Node *root, Node *target) {
    NodeBuilder path = {};
    find_path(cx, &path, root, target);
    return node_list(path);
}

static void unfold(Context *cx, Outline *outline, NodeList plans, size_t most) {
    FOR_EACH(plan, plans) {
        if (outline->unfolded.count < most) {
            map_put(cx, &outline->unfolded, (uintptr_t)plan, plan);
        }
    }
}

/* In a plan that must fold, a few of an operator's many branches say more than the tops of all. */
static void unfold_from_root(Context *cx, Outline *outline, Node *root, size_t most) {
    size_t abreast = all_operators(cx, root).count > most ? MOST_ABREAST : SIZE_MAX;
    NodeBuilder plans = {};
    PUSH(cx, plans, root);
    for (size_t i = 0; i < plans.count && plans.count < most; i++) {
        NodeList below = plans_below(cx, plans.items[i]);
        FOR_EACH(plan, nodes_slice(below, 0, MIN(below.count, abreast))) { PUSH(cx, plans, plan); }
    }
    unfold(cx, outline, node_list(plans), most);
}

Outline outline_of(Context *cx, Node *root, Node *focus, NodeList changed, size_t most) {
    Outline outline = {.top = root};
    NodeList path =
        focus && all_operators(cx, root).count > most ? path_to(cx, root, focus) : NO_NODES;
    if (path.count) {
        outline.above = path.count - 1 - MIN(path.count - 1, (size_t)ABOVE_FOCUS);
        outline.above -= outline.above == 1; /* a box that says so saves nothing */
        outline.top = path.items[outline.above];
        unfold(cx, &outline, nodes_slice(path, outline.above, path.count), SIZE_MAX);
        unfold(cx, &outline, changed, most);
        FOR_EACH(plan, nodes_slice(changed, 0, MIN(changed.count, most))) {
            unfold(cx, &outline, plans_below(cx, plan), most);
        }
    } else {
        unfold_from_root(cx, &outline, root, most);
    }
    return outline;
}
