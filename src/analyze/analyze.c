/* The entry points of analysis. */
#include "analyze/analyze.h"
#include "analyze/resolver.h"
#include "expr/builtins.h"
#include "rewrite/rewriter.h"

Node *analyze(Context *cx, Node *parsed) {
    Node *plan = rewrite_phase(cx, PHASE_ANALYZED, parsed);
    if (!node_resolved(plan)) {
        raise_mismatch(cx, plan); /* only a user's rule can leave it so */
    }
    return plan;
}

/* The rules of rules/analysis/names.rules. The first to run does the work of all. */
Node *resolve_names(Context *cx, Node *root) {
    if (node_resolved(root)) {
        return root;
    }
    Resolver resolver = {.cx = cx};
    Focus focus;
    focus_enter(&resolver, &focus, root);
    Node *plan = resolve_query(&resolver, root).plan;
    return focus_step(&resolver, "ResolveCtes", with_finished_ctes(&resolver, plan));
}

/* ---- INSERT ---- */

typedef struct Insertion {
    Context *cx;
    Scope *target; /* the table's columns */
    Node **values; /* for each of them, once known */
} Insertion;

static size_t unfilled_position(const Insertion *insertion, const char *name) {
    Context *cx = insertion->cx;
    Match match = scope_find(cx, insertion->target, (StringList){&name, 1});
    if (!match.entry) {
        raise_unresolved(cx, insertion->target, (StringList){&name, 1});
    }
    size_t position = match.entry - insertion->target->entries.items;
    if (insertion->values[position]) {
        raise_error(cx, "COLUMN_ALREADY_EXISTS", "The column `%s` is given twice.", name);
    }
    return position;
}

static void fill_partition(const Insertion *insertion, NodeList partition) {
    Resolver resolver = {.cx = insertion->cx};
    FOR_EACH(named, partition) {
        size_t position = unfilled_position(insertion, named->named_expression.names.items[0]);
        Type type = insertion->target->entries.items[position].column->type;
        Node *cast = make_cast(insertion->cx, named->named_expression.child, type);
        insertion->values[position] = resolve_constant(&resolver, cast);
    }
}

/* The names of the table's columns that the query fills, in the query's order. */
static StringList filled_names(const Insertion *insertion, const Statement *insert,
                               NodeList given) {
    if (insert->column_names.count) {
        return insert->column_names;
    }
    NodeList columns = insert->by_name ? given : scope_columns(insertion->cx, insertion->target);
    StringList names = {NEW_ARRAY(insertion->cx, const char *, columns.count), 0};
    for (size_t i = 0; i < columns.count; i++) {
        if (insert->by_name || !insertion->values[i]) {
            names.items[names.count++] = columns.items[i]->column.name;
        }
    }
    return names;
}

static Node *stored_as(Context *cx, Node *value, ColumnDefinition column) {
    if (!value) {
        value = make_literal(cx, value_null(), column.type);
    }
    if (!cast_allowed_on_store(value->type, column.type)) {
        raise_error(cx, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                    "Cannot safely cast `%s` from \"%s\" to \"%s\".", column.name,
                    type_sql_name(cx, value->type), type_sql_name(cx, column.type));
    }
    return make_alias(cx, expr_cast_to(cx, value, column.type), column.name, fresh_id(cx));
}

/* No column has a default of its own, so DEFAULT among the VALUES is NULL. */
static Node *replace_defaults(Context *cx, Node *node, void *unused) {
    if (node->kind == NODE_UNRESOLVED_INLINE_TABLE || node->kind == NODE_ROW) {
        return node_map(cx, node, replace_defaults, unused);
    }
    bool is_default = node->kind == NODE_UNRESOLVED_ATTRIBUTE &&
                      node->unresolved_attribute.parts.count == 1 &&
                      names_equal(node->unresolved_attribute.parts.items[0], "default");
    return is_default ? make_literal(cx, value_null(), type_of(TYPE_VOID)) : node;
}

Node *analyze_insert(Context *cx, const Statement *insert, ColumnDefinitions columns) {
    Node *query = analyze(cx, replace_defaults(cx, insert->query, nullptr));
    NodeList given = plan_output(cx, query);
    cx->span = insert->name_span;

    NodeBuilder target = {};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(cx, target,
             make_column(cx, fresh_id(cx), columns.items[i].name, columns.items[i].type));
    }
    Insertion insertion = {cx, scope_of(cx, node_list(target), NO_QUALIFIER),
                           NEW_ARRAY(cx, Node *, columns.count)};
    fill_partition(&insertion, insert->partition);

    StringList names = filled_names(&insertion, insert, given);
    if (names.count != given.count) {
        raise_error(cx,
                    given.count > names.count
                        ? "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
                        : "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
                    "Cannot write to %s: it takes %zu columns, and the data has %zu.",
                    quoted_name(cx, insert->name), names.count, given.count);
    }
    for (size_t i = 0; i < names.count; i++) {
        insertion.values[unfilled_position(&insertion, names.items[i])] = given.items[i];
    }
    for (size_t i = 0; i < columns.count; i++) {
        insertion.values[i] = stored_as(cx, insertion.values[i], columns.items[i]);
    }
    return make_project(cx, (NodeList){insertion.values, columns.count}, query);
}
