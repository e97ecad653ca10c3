/* UNION, INTERSECT and EXCEPT: their inputs are cast to common types. */
#include "analyze/resolver.h"

Resolved with_column_types(Context *cx, Resolved input, const Type *types) {
    NodeList exprs = scope_columns(cx, input.scope);
    bool has_cast = false;
    for (size_t i = 0; i < exprs.count; i++) {
        Node *column = exprs.items[i];
        if (!type_equal(column->type, types[i])) {
            exprs.items[i] =
                make_alias(cx, make_cast(cx, column, types[i]), column->column.name, fresh_id(cx));
            input.scope->entries.items[i].column = column_of(cx, exprs.items[i]);
            has_cast = true;
        }
    }
    return (Resolved){has_cast ? make_project(cx, exprs, input.plan) : input.plan, input.scope};
}

static const char *operator_name(const Node *parsed) {
    return parsed->kind == NODE_INTERSECT ? "INTERSECT"
           : parsed->kind == NODE_EXCEPT  ? "EXCEPT"
                                          : "UNION";
}

static const Type *common_types(Context *cx, const Node *parsed, const Resolved *inputs,
                                size_t count) {
    size_t width = inputs[0].scope->entries.count;
    Type *types = NEW_ARRAY(cx, Type, width);
    for (size_t input = 0; input < count; input++) {
        const Scope *scope = inputs[input].scope;
        Span span = inputs[input].plan->span;
        if (scope->entries.count != width) {
            raise_error_at(cx, span, "NUM_COLUMNS_MISMATCH",
                           "%s needs inputs with the same number of columns, but the first has %zu "
                           "and input %zu has %zu.",
                           operator_name(parsed), width, input + 1, scope->entries.count);
        }
        for (size_t i = 0; i < width; i++) {
            Type type = scope->entries.items[i].column->type;
            Type wider = input ? type_wider(types[i], type) : type;
            if (wider.kind == TYPE_UNKNOWN) {
                raise_error_at(cx, span, "INCOMPATIBLE_COLUMN_TYPE",
                               "%s needs compatible columns, but column %zu of input %zu is \"%s\" "
                               "where those before it are \"%s\".",
                               operator_name(parsed), i + 1, input + 1, type_sql_name(cx, type),
                               type_sql_name(cx, types[i]));
            }
            types[i] = wider;
        }
    }
    return types;
}

/* The result's columns are named as the first input's. */
Resolved resolve_set_operation(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    NodeList written = node_inputs(cx, parsed);
    Resolved *inputs = NEW_ARRAY(cx, Resolved, written.count);
    for (size_t i = 0; i < written.count; i++) {
        inputs[i] = resolve_query(resolver, written.items[i]);
    }
    const Type *types = common_types(cx, parsed, inputs, written.count);
    NodeBuilder plans = {};
    for (size_t i = 0; i < written.count; i++) {
        PUSH(cx, plans, with_column_types(cx, inputs[i], types).plan);
    }
    Scope *scope = inputs[0].scope;
    if (parsed->kind != NODE_UNRESOLVED_UNION) {
        return (Resolved){node_with_inputs(cx, parsed, node_list(plans)), scope};
    }
    for (size_t i = 0; i < scope->entries.count; i++) {
        ScopeEntry *entry = &scope->entries.items[i];
        entry->column = fresh_column(cx, entry->column);
        entry->origin = entry->column->column.id;
    }
    return (Resolved){make_union(cx, scope_columns(cx, scope), node_list(plans)), scope};
}
