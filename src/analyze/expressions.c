/* Binding the names within an expression: columns, stars, subqueries, and the calls that a SELECT
 * takes out. Scalar functions and casts are left to the rules. */
#include "analyze/block.h"
#include "expr/builtins.h"
#include "expr/registry.h"

static Node *bind(Context *cx, Node *parsed, void *argument);

/* ---- Columns ---- */

/* What a name means when no column has it. */
static Node *bind_bare_function(Level *level, const char *name) {
    Context *cx = level->resolver->cx;
    static const char *const functions[] = {"current_date", "current_timestamp"};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (names_equal(name, functions[i])) {
            return make_unresolved_function(cx, functions[i], NO_NODES);
        }
    }
    return names_equal(name, "grouping__id")
               ? bind_grouping(level, make_unresolved_function(cx, "grouping_id", NO_NODES))
               : nullptr;
}

static Node *bind_attribute(Level *level, const Node *parsed) {
    Resolver *resolver = level->resolver;
    StringList name = parsed->unresolved_attribute.parts;
    for (Level *at = level; at; at = at->outer) {
        Node *found = level_find(at, level, name);
        if (found) {
            at->last_use = ++resolver->clock;
            return found;
        }
    }
    Node *function = name.count == 1 ? bind_bare_function(level, name.items[0]) : nullptr;
    if (function) {
        return function;
    }
    bool sees_only_output = level->block && level->block->is_grouped && !level->in_aggregate &&
                            (level->clause == CLAUSE_HAVING || level->clause == CLAUSE_ORDER_BY);
    raise_unresolved(resolver->cx, sees_only_output ? &level->block->output : level->scope, name);
}

/* Only a qualified star may stand for the columns of an enclosing query. */
NodeList expand_star(Level *level, Node *star) {
    Context *cx = level->resolver->cx;
    for (Level *at = level; at; at = at->outer) {
        NodeList columns = scope_expand(cx, at->scope, star);
        if (columns.count || !star->star.qualifier.count) {
            at->last_use = ++level->resolver->clock;
            return columns;
        }
    }
    raise_error_at(cx, star->span, "CANNOT_RESOLVE_STAR_EXPAND",
                   "Cannot resolve %s.*: no table in FROM has that name.",
                   quoted_name(cx, star->star.qualifier));
}

static NodeList map_expanding_stars(Level *level, NodeList parsed, bool resolve) {
    Context *cx = level->resolver->cx;
    NodeBuilder results = {NEW_UNINITIALIZED(cx, Node *, parsed.count), 0, parsed.count};
    FOR_EACH(expr, parsed) {
        if (expr->kind == NODE_STAR) {
            FOR_EACH(column, expand_star(level, expr)) { PUSH(cx, results, column); }
        } else {
            PUSH(cx, results, resolve ? resolve_expression(level, expr) : bind(cx, expr, level));
        }
    }
    return node_list(results);
}

/* ---- Subqueries ---- */

static Resolved resolve_subquery(Level *level, Node *parsed) {
    Resolver *resolver = level->resolver;
    Span span = resolver->cx->span;
    resolver->outer = level;
    Resolved query = resolve_query(resolver, parsed);
    resolver->outer = level->outer;
    resolver->cx->span = span;
    return query;
}

static Node *bind_scalar_subquery(Level *level, const Node *parsed) {
    Context *cx = level->resolver->cx;
    Resolved query = resolve_subquery(level, parsed->scalar_subquery.query);
    if (query.scope->entries.count != 1) {
        raise_error(
            cx, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
            "A scalar subquery must return one column, but this one returns %zu.",
            query.scope->entries.count);
    }
    return make_scalar_subquery(cx, query.plan);
}

static Node *bind_in_subquery(Level *level, const Node *parsed) {
    Context *cx = level->resolver->cx;
    NodeList values = resolve_expressions(level, parsed->in_subquery.values);
    cx->span = parsed->span;
    Resolved query = resolve_subquery(level, parsed->in_subquery.query);
    if (values.count != query.scope->entries.count) {
        raise_error(cx, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
                    "IN has %zu values on its left, but its subquery returns %zu columns.",
                    values.count, query.scope->entries.count);
    }
    Type *types = NEW_ARRAY(cx, Type, values.count);
    for (size_t i = 0; i < values.count; i++) {
        Node *value = values.items[i];
        Type listed = query.scope->entries.items[i].column->type;
        types[i] = type_wider(value->type, listed);
        if (types[i].kind == TYPE_UNKNOWN) {
            raise_error(cx, "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
                        "\"%s\" has the type \"%s\", but the subquery of IN returns \"%s\" for it.",
                        expression_name(cx, value), type_sql_name(cx, value->type),
                        type_sql_name(cx, listed));
        }
        values.items[i] = expr_cast_to(cx, value, types[i]);
    }
    return make_in_subquery(cx, values, with_column_types(cx, query, types).plan);
}

static Node *bind_subquery(Level *level, const Node *parsed) {
    if (parsed->kind == NODE_EXISTS) {
        return make_exists(level->resolver->cx, resolve_subquery(level, parsed->exists.query).plan);
    }
    return parsed->kind == NODE_IN_SUBQUERY ? bind_in_subquery(level, parsed)
                                            : bind_scalar_subquery(level, parsed);
}

/* A subquery gets new ids each time it is resolved, so it would never equal the key that has the
 * same text. Under GROUP BY it is resolved once, and `over_groups` copies what isn't a key. */
static Node *bind_subquery_once(Level *level, Node *parsed) {
    Block *block = level->block;
    if (!block || !block->has_subquery_key || level->in_aggregate) {
        return bind_subquery(level, parsed);
    }
    Computed *known = map_get(&block->subquery_by_text, node_hash(parsed));
    if (known && node_equal(known->parsed, parsed)) {
        return known->expr;
    }
    size_t uses = block->aggregate_uses + block->item_uses;
    Node *bound = bind_subquery(level, parsed);
    if (block->aggregate_uses + block->item_uses == uses) {
        known = NEW(block->cx, Computed);
        *known = (Computed){.parsed = parsed, .expr = bound};
        map_put(block->cx, &block->subquery_by_text, node_hash(parsed), known);
    }
    return bound;
}

static Node *copy_plans(Context *cx, Node *node, void *) {
    return is_plan(node) ? plan_copy(cx, node) : node_contains_subquery(node) ? nullptr : node;
}

Node *expression_again(Context *cx, Node *expression) {
    return node_contains_subquery(expression) ? node_transform(cx, expression, copy_plans, nullptr)
                                              : expression;
}

/* ---- Calls ---- */

static Node *bind_generator(Level *level, Node *parsed) {
    Context *cx = level->resolver->cx;
    if (level->clause != CLAUSE_SELECT || level->in_aggregate) {
        raise_error(cx, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
                    "\"%s\" makes rows, so it can stand only in a select list or in FROM.",
                    expression_name(cx, parsed));
    }
    NodeList columns = block_add_generator(level->block, parsed, NO_QUALIFIER);
    if (columns.count != 1) {
        raise_error(cx, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                    "\"%s\" has two columns, so it can't stand within an expression.",
                    expression_name(cx, parsed));
    }
    return columns.items[0];
}

static Node *bind_call(Level *level, Node *parsed) {
    Context *cx = level->resolver->cx;
    ParsedCall call = parsed_call(parsed);
    const Function *function = function_find(call.name);
    FunctionClass class = function ? function_class(function) : FUNCTION_SCALAR;
    if (class == FUNCTION_AGGREGATE) {
        return bind_aggregate(level, function, parsed);
    }
    if (class == FUNCTION_WINDOW) {
        raise_error(cx, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE",
                    "The window function `%s` needs an OVER clause.", call.name);
    }
    if (parsed->kind != NODE_UNRESOLVED_FUNCTION) {
        raise_error(cx, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                    "`%s` is no aggregate, so it takes no DISTINCT, FILTER or IGNORE NULLS.",
                    call.name);
    }
    if (!function && is_generator(call.name)) {
        return bind_generator(level, parsed);
    }
    if (!function &&
        (strcmp(call.name, "grouping") == 0 || strcmp(call.name, "grouping_id") == 0)) {
        return bind_grouping(level, parsed);
    }
    NodeList args = map_expanding_stars(level, call.args, false);
    cx->span = parsed->span;
    return make_unresolved_function(cx, call.name, args);
}

/* ---- Any expression ---- */

/* In HAVING, `a + 1` means the key that is written so, even where `a` is also an item's name. */
static Node *bind_as_key(const Level *level, const Node *parsed) {
    bool may_be_key = level->clause == CLAUSE_HAVING && !level->in_aggregate;
    const Computed *key = may_be_key ? key_written_as(level->block, parsed) : nullptr;
    return key ? key->column : nullptr;
}

/* Where an item and an input column share a name, `name[0]` means the one that is an array. */
static Node *bind_subscript(Level *level, Node *parsed) {
    Context *cx = level->resolver->cx;
    NodeList args = parsed->call.args;
    level->wants_array = args.items[0]->kind == NODE_UNRESOLVED_ATTRIBUTE;
    Node *array = bind(cx, args.items[0], level);
    level->wants_array = false;
    return node_with_children(cx, parsed, NODES(cx, array, bind(cx, args.items[1], level)));
}

static Node *bind_in(Level *level, const Node *parsed) {
    Context *cx = level->resolver->cx;
    Node *child = bind(cx, parsed->in.child, level);
    NodeList exprs = map_expanding_stars(level, parsed->in.exprs, false);
    cx->span = parsed->span;
    return make_in(cx, child, exprs);
}

static Node *bind(Context *cx, Node *parsed, void *argument) {
    Level *level = argument;
    if (node_resolved(parsed)) {
        return parsed;
    }
    check_stack(cx);
    check_cancelled(cx);
    cx->span = parsed->span;
    if (parsed->kind == NODE_UNRESOLVED_ATTRIBUTE) {
        return bind_attribute(level, parsed);
    }
    Node *key = bind_as_key(level, parsed);
    if (key) {
        return key;
    }
    switch (parsed->kind) {
    case NODE_UNRESOLVED_FUNCTION:
    case NODE_UNRESOLVED_AGGREGATE_CALL:
        return bind_call(level, parsed);
    case NODE_UNRESOLVED_WINDOW_CALL:
        return bind_window(level, parsed);
    case NODE_IN:
        return bind_in(level, parsed);
    case NODE_EXISTS:
    case NODE_SCALAR_SUBQUERY:
    case NODE_IN_SUBQUERY:
        return bind_subquery_once(level, parsed);
    case NODE_CALL:
        return strcmp(parsed->call.function->name, "subscript") == 0
                   ? bind_subscript(level, parsed)
                   : node_map(cx, parsed, bind, level);
    default:
        return node_map(cx, parsed, bind, level);
    }
}

Node *resolve_expression(Level *level, Node *parsed) {
    if (node_resolved(parsed)) {
        return parsed;
    }
    Resolver *resolver = level->resolver;
    Focus focus;
    focus_enter(resolver, &focus, parsed);
    Node *bound = focus_step(resolver, "ResolveReferences", bind(resolver->cx, parsed, level));
    return focus_leave(resolver, focus_coerce(resolver, bound));
}

NodeList resolve_expressions(Level *level, NodeList parsed) {
    return map_expanding_stars(level, parsed, true);
}

Node *resolve_constant(Resolver *resolver, Node *parsed) {
    Level level = level_make(resolver, CLAUSE_FROM, NEW(resolver->cx, Scope));
    return resolve_expression(&level, parsed);
}

/* NULL counts as a boolean, and so does a string as an operand of AND. */
NodeList resolve_conditions(Level *level, NodeList parsed) {
    Context *cx = level->resolver->cx;
    NodeList conds = resolve_expressions(level, parsed);
    for (size_t i = 0; i < conds.count; i++) {
        Node *cond = conds.items[i];
        TypeKind kind = cond->type.kind;
        if (kind == TYPE_VOID || (kind == TYPE_STRING && conds.count > 1)) {
            conds.items[i] = make_cast(cx, cond, type_of(TYPE_BOOLEAN));
        } else if (kind != TYPE_BOOLEAN) {
            const char *class_name = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN";
            if (conds.count == 1 && (level->clause == CLAUSE_ON || level->in_aggregate)) {
                class_name = level->clause == CLAUSE_ON ? "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE"
                                                        : "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN";
            }
            raise_error_at(cx, parsed.items[i]->span, class_name,
                           "The condition \"%s\" has the type \"%s\", not \"BOOLEAN\".",
                           expression_name(cx, cond), type_sql_name(cx, cond->type));
        }
    }
    return conds;
}
