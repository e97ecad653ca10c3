/* What a running rule can ask of the rewriter, and the checks on the kinds of its nodes. */
#include "rewrite/support.h"

#include "rewrite/rewriter.h"
#include "types/table.h"

void rewrite_decline(Context *cx) {
    if (cx->rewriter) {
        rule_state(cx)->is_declined = true;
    }
}

Node *rewrite_holder(Context *cx) {
    if (!cx->rewriter) {
        return nullptr;
    }
    rule_state(cx)->has_used_holder = true;
    return rule_state(cx)->holder;
}

NodeList rule_holder(Context *cx) {
    Node *holder = rewrite_holder(cx);
    return holder ? rule_one_node(cx, holder) : NO_NODES;
}

bool rule_resolved(Context *, Node *node) { return node_resolved(node); }

int64_t rule_tree_size(Context *, Node *node) { return node->size; }

TypeList rule_column_types(Context *cx, const Table *table) {
    TypeList types = {NEW_UNINITIALIZED(cx, Type, table->column_count), table->column_count};
    for (size_t i = 0; i < types.count; i++) {
        types.items[i] = table->columns[i].type;
    }
    return types;
}

bool rule_is_partition(Context *, const Table *table, int64_t ordinal) {
    return table_is_partition(table, ordinal);
}

Node *rule_error(Context *cx, const char *class_name, const char *message, Node *place) {
    bool has_span = place && place->span.end > place->span.start;
    raise_error_at(cx, has_span ? place->span : cx->span, class_name, "%s", message);
}

Node *rule_as(Context *cx, Node *node, int first, int last, const char *name) {
    if ((int)node->kind < first || (int)node->kind > last) {
        raise_error(cx, "INVALID_RULE_RESULT", "A rule has a node of kind %s where %s is needed.",
                    node_name(node), name);
    }
    return node;
}

Node *rule_narrow(Context *cx, Node *node, int first, int last, const char *name) {
    bool stands_in = node_schemas[node->kind].is_unresolved &&
                     is_plan(node) == is_plan(&(Node){.kind = (NodeKind)first});
    return stands_in ? node : rule_as(cx, node, first, last, name);
}

NodeList rule_narrow_all(Context *cx, NodeList nodes, int first, int last, const char *name) {
    FOR_EACH(node, nodes) { rule_narrow(cx, node, first, last, name); }
    return nodes;
}

bool rule_any_contains(NodeList trees, int first, int last) {
    FOR_EACH(tree, trees) {
        if (rule_contains(tree, first, last)) {
            return true;
        }
    }
    return false;
}
