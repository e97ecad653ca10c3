/* Resolving a plan: the choice by its kind, and the operators that need only a few lines. */
#include "analyze/resolver.h"
#include "expr/evaluate.h"

static Resolved resolve_one_row(Resolver *resolver, Node *parsed) {
    return (Resolved){parsed, NEW(resolver->cx, Scope)};
}

static Resolved resolve_alias(Resolver *resolver, Node *parsed) {
    StringList name = parsed->subquery_alias.name;
    Resolved input = resolve_query(resolver, parsed->subquery_alias.input);
    scope_qualify(input.scope, name);
    return (Resolved){make_subquery_alias(resolver->cx, name, input.plan), input.scope};
}

Resolved with_column_names(Context *cx, Resolved input, StringList names) {
    NodeList columns = scope_columns(cx, input.scope);
    if (names.count != columns.count) {
        raise_error(cx, "ASSIGNMENT_ARITY_MISMATCH",
                    "The number of column names, %zu, differs from the number of columns, %zu.",
                    names.count, columns.count);
    }
    for (size_t i = 0; i < columns.count; i++) {
        columns.items[i] = make_alias(cx, columns.items[i], names.items[i], fresh_id(cx));
    }
    return (Resolved){make_project(cx, columns, input.plan),
                      scope_of(cx, columns_of(cx, columns), NO_QUALIFIER)};
}

static Resolved resolve_column_aliases(Resolver *resolver, Node *parsed) {
    Resolved input = resolve_relation(resolver, parsed->column_aliases.input);
    return with_column_names(resolver->cx, input, parsed->column_aliases.names);
}

static Resolved resolve_filter(Resolver *resolver, Node *parsed) {
    if (filters_select_list(parsed)) {
        return resolve_select(resolver, parsed);
    }
    Resolved input = resolve_relation(resolver, parsed->filter.input);
    Level level = level_make(resolver, CLAUSE_WHERE, input.scope);
    Context *cx = resolver->cx;
    Node *narrow = input.plan;
    NodeList conds = recover_columns(cx, &input, input.scope, parsed->filter.conds);
    conds = resolve_conditions(&level, conds);
    Node *plan = make_filter(cx, conds, input.plan);
    return (Resolved){input.plan == narrow ? plan : make_project(cx, plan_output(cx, narrow), plan),
                      input.scope};
}

static int64_t row_count(Resolver *resolver, Scope *scope, Node *parsed, const char *clause) {
    Context *cx = resolver->cx;
    Level level = level_make(resolver, CLAUSE_LIMIT, scope);
    Node *count = resolve_expression(&level, parsed);
    const char *fault = nullptr;
    Value value = value_null();
    if (!foldable(count)) {
        fault = "IS_UNFOLDABLE";
    } else if (count->type.kind != TYPE_INT) {
        fault = "DATA_TYPE";
    } else {
        value = evaluate_constant(cx, count);
        fault = value.is_null ? "IS_NULL" : value.integer < 0 ? "IS_NEGATIVE" : nullptr;
    }
    if (fault) {
        raise_error_at(cx, parsed->span,
                       string_format(cx, "INVALID_LIMIT_LIKE_EXPRESSION.%s", fault),
                       "%s takes a constant INT that is neither NULL nor negative, but got \"%s\".",
                       clause, expression_name(cx, parsed));
    }
    return value.integer;
}

static Resolved resolve_limit(Resolver *resolver, Node *parsed) {
    Resolved input = resolve_query(resolver, parsed->unresolved_limit.input);
    int64_t count = row_count(resolver, input.scope, parsed->unresolved_limit.count, "LIMIT");
    return (Resolved){make_limit(resolver->cx, count, input.plan), input.scope};
}

static Resolved resolve_offset(Resolver *resolver, Node *parsed) {
    Resolved input = resolve_query(resolver, parsed->unresolved_offset.input);
    int64_t count = row_count(resolver, input.scope, parsed->unresolved_offset.count, "OFFSET");
    return (Resolved){make_offset(resolver->cx, count, input.plan), input.scope};
}

/* How each kind of parsed plan is resolved, and the rule under which the trace shows that. */
static const struct {
    Resolved (*resolve)(Resolver *resolver, Node *parsed);
    const char *rule;
} resolutions[NODE_KIND_COUNT] = {
    [NODE_ONE_ROW] = {resolve_one_row, "ResolveRelations"},
    [NODE_UNRESOLVED_RELATION] = {resolve_table, "ResolveRelations"},
    [NODE_UNRESOLVED_SOURCE] = {resolve_source, "ResolveRelations"},
    [NODE_CACHED_FRAME] = {resolve_cached_frame, "ResolveRelations"},
    [NODE_NAMED_FRAME] = {resolve_named_frame, "ResolveAliases"},
    [NODE_UNRESOLVED_WITH] = {resolve_with, "ResolveCtes"},
    [NODE_UNRESOLVED_INLINE_TABLE] = {resolve_inline_table, "ResolveInlineTables"},
    [NODE_UNRESOLVED_TABLE_FUNCTION] = {resolve_table_function, "ResolveGenerators"},
    [NODE_LATERAL_VIEW] = {resolve_lateral_view, "ResolveGenerators"},
    [NODE_PIVOT] = {resolve_pivot, "ResolvePivots"},
    [NODE_UNPIVOT] = {resolve_unpivot, "ResolvePivots"},
    [NODE_SUBQUERY_ALIAS] = {resolve_alias, "ResolveAliases"},
    [NODE_COLUMN_ALIASES] = {resolve_column_aliases, "ResolveAliases"},
    [NODE_FILTER] = {resolve_filter, "ResolveReferences"},
    [NODE_JOIN] = {resolve_join, "ResolveJoins"},
    [NODE_DEPENDENT_JOIN] = {resolve_join, "ResolveJoins"},
    [NODE_USING_JOIN] = {resolve_using_join, "ResolveJoins"},
    [NODE_UNRESOLVED_UNION] = {resolve_set_operation, "ResolveSetOperations"},
    [NODE_INTERSECT] = {resolve_set_operation, "ResolveSetOperations"},
    [NODE_EXCEPT] = {resolve_set_operation, "ResolveSetOperations"},
    [NODE_PROJECT] = {resolve_select, "ResolveSelect"},
    [NODE_UNRESOLVED_AGGREGATE] = {resolve_select, "ResolveSelect"},
    [NODE_UNRESOLVED_HAVING] = {resolve_select, "ResolveSelect"},
    [NODE_DISTINCT] = {resolve_select, "ResolveSelect"},
    [NODE_WITH_WINDOWS] = {resolve_select, "ResolveSelect"},
    [NODE_UNRESOLVED_HINT] = {resolve_select, "ResolveSelect"},
    [NODE_SORT] = {resolve_select, "ResolveSelect"},
    [NODE_UNRESOLVED_LIMIT] = {resolve_limit, "ResolveLimits"},
    [NODE_UNRESOLVED_OFFSET] = {resolve_offset, "ResolveLimits"},
};

static Resolved without_hidden(Context *cx, Resolved relation) {
    Scope *visible = scope_without(cx, relation.scope, (ColumnSet){});
    return (Resolved){make_project(cx, scope_columns(cx, visible), relation.plan), visible};
}

static Resolved resolve(Resolver *resolver, Node *parsed, bool is_query) {
    Context *cx = resolver->cx;
    check_cancelled(cx);
    Focus focus;
    focus_enter(resolver, &focus, parsed);
    if (!resolutions[parsed->kind].resolve) {
        raise_error(cx, "INTERNAL_ERROR", "A parsed plan can't hold the operator %s.",
                    node_name(parsed));
    }
    Resolved result = resolutions[parsed->kind].resolve(resolver, parsed);
    if (is_query && result.scope->has_hidden) {
        result = without_hidden(cx, result);
    }
    focus_leave(resolver, focus_step(resolver, resolutions[parsed->kind].rule, result.plan));
    return result;
}

Resolved resolve_relation(Resolver *resolver, Node *parsed) {
    return resolve(resolver, parsed, false);
}

Resolved resolve_query(Resolver *resolver, Node *parsed) { return resolve(resolver, parsed, true); }
