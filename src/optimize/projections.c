/* Lists of named expressions: building and composing them, and finding what they repeat. */
#include "base/map.h"
#include "optimize/optimize.h"

static Node *define(Context *cx, Node *named, Node *value) {
    if (!is_named(named)) {
        raise_error(cx, "INVALID_RULE_RESULT", "`define` needs a Column or an Alias, not a %s.",
                    node_name(named));
    }
    if (value == definition_of(named)) {
        return named;
    }
    if (value->kind == NODE_COLUMN && value->column.id == column_id(named)) {
        return value;
    }
    const char *name = named->kind == NODE_ALIAS ? named->alias.name : named->column.name;
    return make_alias(cx, value, name, column_id(named));
}

NodeList projection_define(Context *cx, NodeList names, NodeList values) {
    size_t count = MIN(names.count, values.count);
    NodeList exprs = {NEW_UNINITIALIZED(cx, Node *, count), count};
    for (size_t i = 0; i < count; i++) {
        exprs.items[i] = define(cx, names.items[i], values.items[i]);
    }
    return exprs;
}

static NodeList aliases_among(Context *cx, NodeList exprs) {
    NodeBuilder aliases = {};
    FOR_EACH(expr, exprs) {
        if (expr->kind == NODE_ALIAS) {
            PUSH(cx, aliases, expr);
        }
    }
    return node_list(aliases);
}

NodeList projection_compose(Context *cx, NodeList upper, NodeList lower) {
    NodeList aliases = aliases_among(cx, lower);
    if (aliases.count == 0) {
        return upper;
    }
    NodeList values = nodes_copy(cx, upper.items, upper.count);
    for (size_t i = 0; i < values.count; i++) {
        values.items[i] = definition_of(values.items[i]);
    }
    return projection_define(cx, upper, trees_inline(cx, values, aliases));
}

/* ---- Inlining ---- */

/* Inlining rebuilds an expression down to each use. Were there no limit, a stack of projections
 * would take quadratic time and memory to collapse. */
enum { DEEPEST_INLINING = 100 };

typedef struct Uses {
    ColumnSet costly, seen;
    bool is_deep, is_free;
} Uses;

static Node *count_use(Context *cx, Node *node, void *argument) {
    Uses *uses = argument;
    if (node->kind != NODE_COLUMN) {
        return uses->is_free ? node_map(cx, node, count_use, uses) : node;
    }
    if (column_set_has(uses->costly, node->column.id)) {
        uses->is_free &= !uses->is_deep && !column_set_has(uses->seen, node->column.id);
        column_set_add(cx, &uses->seen, node->column.id);
    }
    return node;
}

bool projection_inlines_freely(Context *cx, NodeList exprs, NodeList definitions) {
    Uses uses = {.is_free = true};
    FOR_EACH(named, definitions) {
        Node *definition = definition_of(named);
        if (!deterministic(definition)) {
            return false;
        }
        if (definition->kind != NODE_COLUMN && definition->kind != NODE_LITERAL) {
            column_set_add(cx, &uses.costly, column_id(named));
        }
    }
    for (size_t i = 0; i < exprs.count && uses.costly.count > 0 && uses.is_free; i++) {
        uses.is_deep = exprs.items[i]->depth > DEEPEST_INLINING;
        count_use(cx, exprs.items[i], &uses);
    }
    return uses.is_free;
}

/* ---- Repeats ---- */

/* A plain Column keeps its place, since another can't take over its id. */
NodeList projection_repeats(Context *cx, NodeList exprs) {
    Map first = {};
    NodeBuilder repeats = {};
    FOR_EACH(named, exprs) {
        Node *definition = definition_of(named);
        Node *earlier = map_get(&first, node_hash(definition));
        if (!earlier) {
            map_put(cx, &first, node_hash(definition), named);
        } else if (named->kind == NODE_ALIAS && deterministic(definition) &&
                   node_equal(definition_of(earlier), definition)) {
            PUSH(cx, repeats, define(cx, named, column_of(cx, earlier)));
        }
    }
    return node_list(repeats);
}

typedef struct Part {
    Node *expr;
    int occurrences;
    bool always_runs;
} Part;

typedef struct Parts {
    Map by_hash;
    ARRAY(Part *) in_order;
} Parts;

/* How many of a node's first children run whenever it does. */
static size_t eager_children(const Node *node) {
    switch (node->kind) {
    case NODE_AND:
    case NODE_OR:
    case NODE_IF:
    case NODE_CASE_WHEN:
    case NODE_WHEN:
    case NODE_COALESCE:
    case NODE_IN:
        return 1;
    case NODE_AGGREGATE_CALL:
        return node->aggregate_call.filter.count > 0 ? 0 : SIZE_MAX;
    default:
        return SIZE_MAX;
    }
}

/* A comparison of columns and literals is as quick as reading its result would be. */
static bool is_worth_sharing(const Node *node) {
    bool stands_alone =
        node->kind != NODE_ALIAS && node->kind != NODE_WHEN && node->kind != NODE_AGGREGATE_CALL;
    bool is_plain_test =
        node->depth == 2 && node->type.kind == TYPE_BOOLEAN && node->kind != NODE_CALL;
    return stands_alone && !is_plain_test && deterministic(node) && !foldable(node);
}

/* The inside of a part is counted only where it first occurs, so the largest parts win. */
static void count_parts(Context *cx, Parts *parts, Node *node, bool always_runs) {
    if (node->depth == 1 || is_subquery(node)) {
        return;
    }
    check_stack(cx);
    if (is_worth_sharing(node)) {
        Part *part = map_get(&parts->by_hash, node_hash(node));
        if (!part) {
            part = NEW(cx, Part);
            *part = (Part){node, 1, always_runs};
            map_put(cx, &parts->by_hash, node_hash(node), part);
            PUSH(cx, parts->in_order, part);
        } else if (node_equal(part->expr, node)) {
            part->occurrences++;
            part->always_runs = part->always_runs || always_runs;
            return;
        }
    }
    NodeList children = node_children(cx, node);
    for (size_t i = 0; i < children.count; i++) {
        count_parts(cx, parts, children.items[i], always_runs && i < eager_children(node));
    }
}

NodeList projection_repeated_parts(Context *cx, NodeList exprs) {
    Parts parts = {};
    FOR_EACH(expr, exprs) { count_parts(cx, &parts, expr, true); }
    NodeBuilder repeated = {};
    for (size_t i = 0; i < parts.in_order.count; i++) {
        const Part *part = parts.in_order.items[i];
        if (part->occurrences > 1 && (part->always_runs || !can_fail(part->expr))) {
            PUSH(cx, repeated, part->expr);
        }
    }
    return node_list(repeated);
}

static Node *use_definition(Context *cx, Node *node, void *by_hash) {
    Node *alias = map_get(by_hash, node_hash(node));
    if (alias && node_equal(alias->alias.child, node)) {
        return column_of(cx, alias);
    }
    return node_map_expressions(cx, node, use_definition, by_hash);
}

Node *projection_factor(Context *cx, Node *plan, NodeList definitions) {
    Map by_hash = {};
    FOR_EACH(alias, aliases_among(cx, definitions)) {
        map_put(cx, &by_hash, node_hash(alias->alias.child), alias);
    }
    return node_map_expressions(cx, plan, use_definition, &by_hash);
}
