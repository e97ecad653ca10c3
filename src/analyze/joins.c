/* Joins: the scope of their conditions, LATERAL, and the columns that USING merges. */
#include "analyze/resolver.h"

static bool keeps_right(JoinKind kind) {
    return kind != JOIN_KIND_LEFT_SEMI && kind != JOIN_KIND_LEFT_ANTI;
}

/* A lateral join whose right side uses nothing of its left is an ordinary one. */
Resolved resolve_join(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    bool is_lateral = parsed->kind == NODE_DEPENDENT_JOIN;
    JoinKind kind = parsed->join.kind; /* both kinds of node have the same fields */

    Resolved left = resolve_relation(resolver, parsed->join.left);
    Level lateral = level_make(resolver, CLAUSE_FROM, left.scope);
    resolver->outer = is_lateral ? &lateral : lateral.outer;
    Resolved right = resolve_relation(resolver, parsed->join.right);
    resolver->outer = lateral.outer;

    size_t left_count = left.scope->entries.count;
    scope_append(cx, left.scope, right.scope);
    Level level = level_make(resolver, CLAUSE_ON, left.scope);
    NodeList on = resolve_conditions(&level, parsed->join.on);
    if (!keeps_right(kind)) {
        scope_truncate(left.scope, left_count);
    }
    Node *join =
        (lateral.last_use ? make_dependent_join : make_join)(cx, kind, on, left.plan, right.plan);
    return (Resolved){join, left.scope};
}

/* ---- USING and NATURAL ---- */

/* As in Spark, a name that both sides have twice counts twice. */
static StringList common_names(Context *cx, Scope *left, Scope *right) {
    Map unmatched = {}; /* how many columns of the right side have the name of this entry */
    FOR_EACH(column, scope_columns(cx, right)) {
        uintptr_t first =
            (uintptr_t)scope_find(cx, right, (StringList){&column->column.name, 1}).entry;
        if (!map_get(&unmatched, first)) {
            map_put(cx, &unmatched, first, NEW(cx, size_t));
        }
        ++*(size_t *)map_get(&unmatched, first);
    }
    ARRAY(const char *) names = {};
    FOR_EACH(column, scope_columns(cx, left)) {
        const ScopeEntry *first =
            scope_find(cx, right, (StringList){&column->column.name, 1}).entry;
        size_t *count = first ? map_get(&unmatched, (uintptr_t)first) : nullptr;
        if (count && *count) {
            --*count;
            PUSH(cx, names, column->column.name);
        }
    }
    return (StringList){names.items, names.count};
}

/* The front of the join's scope, as its keys are merged one by one. */
typedef struct Merging {
    Resolver *resolver;
    JoinKind kind;
    Scope keys;
    ColumnSet origins;   /* of both sides' keys */
    ColumnSet left_keys; /* by id */
    NodeBuilder on;
    NodeBuilder computed; /* the merged keys that are columns of neither side */
} Merging;

/* Of several columns with the name, Spark takes the first. */
static ScopeEntry find_key(Context *cx, Scope *scope, const char *name, const char *side) {
    const ScopeEntry *entry = scope_find(cx, scope, (StringList){&name, 1}).entry;
    if (!entry) {
        raise_error(cx, "UNRESOLVED_USING_COLUMN_FOR_JOIN",
                    "USING column `%s` cannot be resolved on the %s side of the join.", name, side);
    }
    return *entry;
}

static Node *computed_key(Merging *merging, Node *value, const Node *named) {
    Context *cx = merging->resolver->cx;
    Node *alias = make_alias(cx, value, named->column.name, fresh_id(cx));
    PUSH(cx, merging->computed, alias);
    return column_of(cx, alias);
}

static void add_hidden(Merging *merging, ScopeEntry key) {
    key.hidden = true;
    PUSH(merging->resolver->cx, merging->keys.entries, key);
}

/* The merged key is that of the side that is never padded with NULLs, or in a full join a new
 * column. The other keys stay in the plan, for qualified names. */
static void merge_key(Merging *merging, ScopeEntry left, ScopeEntry right) {
    Resolver *resolver = merging->resolver;
    Context *cx = resolver->cx;
    bool is_repeated = column_set_has(merging->left_keys, left.column->column.id);
    ScopeEntry key = merging->kind == JOIN_KIND_RIGHT_OUTER ? right : left;
    if (merging->kind == JOIN_KIND_FULL_OUTER) {
        Node *either = coerced(resolver, make_coalesce(cx, NODES(cx, left.column, right.column)));
        key = scope_entry(computed_key(merging, either, left.column), NO_QUALIFIER);
    } else if (is_repeated) { /* no plan outputs an id twice */
        key.column = computed_key(merging, key.column, key.column);
    }
    PUSH(cx, merging->keys.entries, key);
    if (is_repeated) {
        return;
    }
    if (key.column != left.column) {
        add_hidden(merging, left);
    }
    if (key.column != right.column && keeps_right(merging->kind)) {
        add_hidden(merging, right);
    }
    PUSH(cx, merging->on, coerced(resolver, make_equal_to(cx, left.column, right.column)));
    column_set_add(cx, &merging->left_keys, left.column->column.id);
    column_set_add(cx, &merging->origins, left.origin);
    column_set_add(cx, &merging->origins, right.origin);
}

/* The merged keys come first, and stand for each copy of both sides' keys. */
Resolved resolve_using_join(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    JoinKind kind = parsed->using_join.kind;
    Resolved left = resolve_relation(resolver, parsed->using_join.left);
    Resolved right = resolve_relation(resolver, parsed->using_join.right);
    StringList names = parsed->using_join.names.count ? parsed->using_join.names
                                                      : common_names(cx, left.scope, right.scope);
    Merging merging = {.resolver = resolver, .kind = kind, .keys.has_hidden = names.count > 0};
    for (size_t i = 0; i < names.count; i++) {
        ScopeEntry left_key = find_key(cx, left.scope, names.items[i], "left");
        merge_key(&merging, left_key, find_key(cx, right.scope, names.items[i], "right"));
    }
    Scope *scope = left.scope;
    if (keeps_right(kind)) {
        scope_append(cx, scope, right.scope);
    }
    scope_remove(scope, merging.origins);
    scope_prepend(cx, scope, &merging.keys);
    scope->below = nullptr;

    Node *join = make_join(cx, kind, node_list(merging.on), left.plan, right.plan);
    if (merging.computed.count) {
        join = make_project(
            cx, nodes_concat(cx, node_list(merging.computed), plan_output(cx, join)), join);
    }
    return (Resolved){join, scope};
}
