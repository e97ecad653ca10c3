/* Finding and replacing the references to a CTE. */
#include "optimize/optimize.h"

static bool refers_to(const Node *node, int64_t id) {
    return node->kind == NODE_CTE_REFERENCE && node->cte_reference.id == id;
}

/* Only through a subquery can an expression hold a reference. */
static Node *map_toward_references(Context *cx, Node *node, NodeFunction *function, void *search) {
    if (!node_contains_kind(node, NODE_CTE_REFERENCE)) {
        return node;
    }
    return (node_contains_subquery(node) ? node_map : node_map_inputs)(cx, node, function, search);
}

typedef struct Search {
    int64_t id;
    NodeFunction *function;
    void *argument;
    NodeBuilder found;
} Search;

static Node *find_uses(Context *cx, Node *node, void *argument) {
    Search *search = argument;
    if (refers_to(node->kind == NODE_FILTER ? node->filter.input : node, search->id)) {
        PUSH(cx, search->found, node);
        return node_map_expressions(cx, node, find_uses, search);
    }
    return map_toward_references(cx, node, find_uses, search);
}

NodeList cte_uses(Context *cx, int64_t id, Node *plan) {
    Search search = {.id = id};
    find_uses(cx, plan, &search);
    return node_list(search.found);
}

static Node *map_references(Context *cx, Node *node, void *argument) {
    Search *search = argument;
    if (refers_to(node, search->id)) {
        return search->function(cx, node, search->argument);
    }
    return map_toward_references(cx, node, map_references, search);
}

Node *cte_map_references(Context *cx, int64_t id, Node *plan, NodeFunction *function,
                         void *argument) {
    return map_references(cx, plan,
                          &(Search){.id = id, .function = function, .argument = argument});
}

typedef struct Inlining {
    Node *definition;
    bool used; /* once it is, each further reference gets a copy */
} Inlining;

static Node *inline_reference(Context *cx, Node *reference, void *argument) {
    Inlining *inlining = argument;
    Node *plan = inlining->used ? plan_copy(cx, inlining->definition) : inlining->definition;
    inlining->used = true;
    if (reference->hint.kind != HINT_NONE) {
        plan = node_with_hinted_leaves(cx, plan, reference->hint);
    }
    NodeList columns = reference->cte_reference.columns;
    return make_project(cx, projection_define(cx, columns, plan_output(cx, plan)), plan);
}

Node *cte_inline(Context *cx, int64_t id, Node *definition, Node *plan) {
    return cte_map_references(cx, id, plan, inline_reference, &(Inlining){definition, false});
}
