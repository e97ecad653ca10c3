/* Lists the places in a plan, and rebuilds the plan around one. */
#include "lab/sites.h"

#include "rewrite/validate.h"
#include "tree/fields.h"
#include "tree/properties.h"

static bool holds_sites(const FieldSchema *field) {
    return field_holds_children(field) &&
           !(field->first == field->last &&
             (field->first == NODE_COLUMN || field->first == NODE_ROW));
}

static bool fixes_child(const Node *node, const FieldSchema *field, size_t index) {
    bool is_parameter = node->kind == NODE_AGGREGATE_CALL && !field->is_conjuncts && index > 0;
    return is_parameter || node->kind == NODE_WINDOW_CALL || node->kind == NODE_GROUPING_SET ||
           (node->kind == NODE_WINDOW && field->first == NODE_SORT_ORDER);
}

static void add_sites(Context *cx, Sites *sites, Site place) {
    check_stack(cx);
    Site *site = NEW(cx, Site);
    *site = place;
    PUSH(cx, *sites, site);
    FOR_EACH_FIELD(field, site->node) {
        NodeList children = holds_sites(field) ? node_field_nodes(site->node, field) : NO_NODES;
        for (size_t i = 0; i < children.count; i++) {
            bool is_fixed = site->is_fixed || fixes_child(site->node, field, i);
            add_sites(cx, sites, (Site){children.items[i], site, field, i, is_fixed});
        }
    }
}

Sites sites_of(Context *cx, Node *plan) {
    Sites sites = {};
    add_sites(cx, &sites, (Site){.node = plan});
    return sites;
}

const Site *site_holder(const Site *site) {
    while (is_expr(site->node)) {
        site = site->parent;
    }
    return site;
}

NodeList site_scope(Context *cx, const Site *site) {
    NodeList columns = NO_NODES;
    FOR_EACH(input, node_inputs(cx, site_holder(site)->node)) {
        columns = nodes_concat(cx, columns, plan_output(cx, input));
    }
    return columns;
}

Node *site_replace(Context *cx, const Site *site, Node *node, const Site *top) {
    for (; site != top && site->parent; site = site->parent) {
        if (!type_equal(node->type, site->node->type)) {
            return nullptr;
        }
        Node *parent = site->parent->node;
        node = node_finish(cx, node_set_child(cx, parent, parent, site->field, site->index, node));
    }
    return node;
}

Node *deep_copy(Context *cx, Node *tree) {
    check_stack(cx);
    Node *copy = node_draft(cx, tree);
    FOR_EACH_FIELD(field, tree) {
        size_t size = field_item_size(field->kind);
        AnyList items = field_items(copy, field);
        if (field->is_list && items.count) {
            items.items = memcpy(allocate(cx, items.count * size), items.items, items.count * size);
            *(AnyList *)node_field(copy, field) = items;
        }
        for (size_t i = 0; i < items.count; i++) {
            void *item = (char *)items.items + i * size;
            if (field->kind <= FIELD_PLAN && *(Node **)item) {
                *(Node **)item = deep_copy(cx, *(Node **)item);
            } else if (field->kind == FIELD_STRING && *(const char **)item) {
                *(const char **)item = string_copy(cx, *(const char **)item);
            } else if (field->kind == FIELD_VALUE) {
                *(Value *)item = value_copy(cx, cx->arena, tree->type, *(Value *)item);
            }
        }
    }
    return node_finish(cx, copy);
}

Node *draft_without(Context *cx, const Node *node, const FieldSchema *field, size_t index) {
    NodeList items = node_field_nodes(node, field);
    Node *draft = node_draft(cx, node);
    *(NodeList *)node_field(draft, field) =
        nodes_concat(cx, nodes_slice(items, 0, index), nodes_slice(items, index + 1, items.count));
    return draft;
}

static bool reads_its_definition(Context *cx, const Site *reference) {
    const Site *with = reference;
    while (with && !(with->node->kind == NODE_WITH_CTE &&
                     with->node->with_cte.id == reference->node->cte_reference.id)) {
        with = with->parent;
    }
    NodeList columns = reference->node->cte_reference.columns;
    NodeList defined = with ? plan_output(cx, with->node->with_cte.definition) : NO_NODES;
    bool lines_up = with && defined.count == columns.count;
    for (size_t i = 0; lines_up && i < columns.count; i++) {
        lines_up = type_equal(columns.items[i]->type, defined.items[i]->type);
    }
    return lines_up;
}

static bool ctes_line_up(Context *cx, Node *plan) {
    Sites sites = node_contains_kind(plan, NODE_CTE_REFERENCE) ? sites_of(cx, plan) : (Sites){};
    for (size_t i = 0; i < sites.count; i++) {
        if (sites.items[i]->node->kind == NODE_CTE_REFERENCE &&
            !reads_its_definition(cx, sites.items[i])) {
            return false;
        }
    }
    return true;
}

bool is_runnable(Context *cx, Node *plan) {
    return plan && node_resolved(plan) && !tree_fault(cx, plan) &&
           !plan_free_columns(cx, plan).count && ctes_line_up(cx, plan);
}
