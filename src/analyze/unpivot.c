/* UNPIVOT turns columns into rows. The columns that give one value become an array, and so do their
 * names. The first array is exploded, and the position picks the items of the others. */
#include "analyze/resolver.h"
#include "expr/builtins.h"

static Node *call_of(Resolver *resolver, const char *function, NodeList args) {
    return coerced(resolver, make_unresolved_function(resolver->cx, function, args));
}

static NodeList source_columns(Level *level, Node *source, size_t width) {
    Context *cx = level->resolver->cx;
    NodeList parsed = tuple_parts(cx, source->named_expression.child);
    if (parsed.count != width) {
        raise_error_at(cx, source->span, "UNPIVOT_VALUE_SIZE_MISMATCH",
                       "UNPIVOT names %zu values before FOR, but here are %zu columns.", width,
                       parsed.count);
    }
    return resolve_expressions(level, parsed);
}

/* The array of each source's column at this position. */
static Node *array_at(Resolver *resolver, const NodeList *sources, size_t count, size_t position) {
    Context *cx = resolver->cx;
    Type type = type_of(TYPE_VOID);
    for (size_t i = 0; i < count; i++) {
        Node *column = sources[i].items[position];
        Type wider = type_wider_strictly(type, column->type);
        if (wider.kind == TYPE_UNKNOWN) {
            raise_error(
                cx, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH",
                "UNPIVOT needs a common type, but `%s` is \"%s\" where those before it are \"%s\".",
                expression_name(cx, column), type_sql_name(cx, column->type),
                type_sql_name(cx, type));
        }
        type = wider;
    }
    NodeBuilder items = {};
    for (size_t i = 0; i < count; i++) {
        PUSH(cx, items, expr_cast_to(cx, sources[i].items[position], type));
    }
    return call_of(resolver, "array", node_list(items));
}

static Node *array_of_names(Resolver *resolver, NodeList sources) {
    Context *cx = resolver->cx;
    NodeBuilder names = {};
    FOR_EACH(source, sources) {
        const char *name = source->named_expression.names.items[0];
        Value text = value_string(string_view(name, strlen(name)));
        PUSH(cx, names, make_literal(cx, text, type_of(TYPE_STRING)));
    }
    return call_of(resolver, "array", node_list(names));
}

static Node *item_of_array(Resolver *resolver, Node *array, Node *position, const char *name) {
    Context *cx = resolver->cx;
    return make_alias(cx, call_of(resolver, "get", NODES(cx, array, position)), name, fresh_id(cx));
}

static Node *has_any_value(Context *cx, NodeList values) {
    Node *test = make_is_not_null(cx, values.items[0]);
    FOR_EACH(value, nodes_slice(values, 1, values.count)) {
        test = make_or(cx, test, make_is_not_null(cx, value));
    }
    return test;
}

Resolved resolve_unpivot(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    StringList names = parsed->unpivot.values;
    NodeList written = parsed->unpivot.sources;
    Resolved input = resolve_relation(resolver, parsed->unpivot.input);
    Level level = level_make(resolver, CLAUSE_FROM, input.scope);
    NodeList *sources = NEW_ARRAY(cx, NodeList, written.count);
    for (size_t i = 0; i < written.count; i++) {
        sources[i] = source_columns(&level, written.items[i], names.count);
    }
    NodeList arrays = {NEW_ARRAY(cx, Node *, names.count), names.count};
    for (size_t i = 0; i < names.count; i++) {
        Node *array = array_at(resolver, sources, written.count, i);
        arrays.items[i] = make_alias(cx, array, names.items[i], fresh_id(cx));
    }
    Scope *scope = scope_without(cx, input.scope, expr_refs_set(cx, arrays));
    NodeList kept = scope_columns(cx, scope);
    Node *plan = make_project(cx, nodes_concat(cx, kept, arrays), input.plan);

    arrays = columns_of(cx, arrays);
    Node *position = make_column(cx, fresh_id(cx), "pos", type_of(TYPE_INT));
    Node *first =
        make_column(cx, fresh_id(cx), names.items[0], type_element(arrays.items[0]->type));
    plan = make_explode(cx, arrays.items[0], false, NODES(cx, position, first), plan);
    NodeBuilder made = {};
    PUSH(
        cx, made,
        item_of_array(resolver, array_of_names(resolver, written), position, parsed->unpivot.name));
    PUSH(cx, made, first);
    for (size_t i = 1; i < names.count; i++) {
        PUSH(cx, made, item_of_array(resolver, arrays.items[i], position, names.items[i]));
    }
    plan = make_project(cx, nodes_concat(cx, kept, node_list(made)), plan);

    NodeList columns = columns_of(cx, node_list(made));
    if (!parsed->unpivot.keeps_nulls) {
        Node *test = has_any_value(cx, nodes_slice(columns, 1, columns.count));
        plan = make_filter(cx, NODES(cx, test), plan);
    }
    scope_append(cx, scope, scope_of(cx, columns, NO_QUALIFIER));
    return (Resolved){plan, scope};
}
