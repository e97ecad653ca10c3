/* Calls of aggregate functions, and the query that each belongs to. */
#include "analyze/block.h"

ParsedCall parsed_call(const Node *parsed) {
    if (parsed->kind == NODE_UNRESOLVED_FUNCTION) {
        return (ParsedCall){.name = parsed->unresolved_function.name,
                            .args = parsed->unresolved_function.args};
    }
    return (ParsedCall){
        parsed->unresolved_aggregate_call.name, parsed->unresolved_aggregate_call.args,
        parsed->unresolved_aggregate_call.filter, parsed->unresolved_aggregate_call.distinct,
        parsed->unresolved_aggregate_call.ignore_nulls};
}

bool has_null_flag(const Function *function) {
    FunctionId id = function->id;
    return id == AGGREGATE_FIRST || id == AGGREGATE_LAST || id == AGGREGATE_ANY_VALUE;
}

/* A tuple is never NULL, whatever its values. So `count` gets each value as two that aren't NULL
 * either, and that tell the same tuples apart. */
static NodeList counted_tuple(Level *level, const Node *tuple) {
    Context *cx = level->resolver->cx;
    NodeBuilder args = {};
    FOR_EACH(value, resolve_expressions(level, tuple->tuple.values)) {
        PUSH(cx, args, make_is_null(cx, value));
        if (value->type.kind != TYPE_VOID) {
            Node *zero = make_literal(cx, value_decimal(0), value->type);
            PUSH(cx, args, make_coalesce(cx, NODES(cx, expression_again(cx, value), zero)));
        }
    }
    return node_list(args);
}

NodeList resolve_call_arguments(Level *level, const Function *function, ParsedCall call) {
    Context *cx = level->resolver->cx;
    FunctionId id = function->id;
    bool has_flag = has_null_flag(function);
    if (call.ignore_nulls && !has_flag && id != WINDOW_LAG && id != WINDOW_LEAD &&
        id != WINDOW_NTH_VALUE) {
        raise_error(cx, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                    "The function `%s` does not support IGNORE NULLS.", call.name);
    }
    const Node *counted =
        id == AGGREGATE_COUNT && call.args.count == 1 ? call.args.items[0] : nullptr;
    if (counted && counted->kind == NODE_TUPLE) {
        return counted_tuple(level, counted);
    }
    if (counted && counted->kind == NODE_STAR && counted->star.qualifier.count && !call.distinct) {
        raise_error(
            cx, "INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
            "count(%s.*) is unclear. Write count(*), or list the columns that must not be NULL.",
            quoted_name(cx, counted->star.qualifier));
    }
    NodeList args = resolve_expressions(level, call.args);
    if (id == WINDOW_RANK || id == WINDOW_DENSE_RANK || id == WINDOW_PERCENT_RANK) {
        return NO_NODES; /* as in Spark, the window's order takes the place of any arguments */
    }
    if (call.ignore_nulls && has_flag && (args.count == 1 || args.count == 2)) {
        return NODES(cx, args.items[0],
                     make_literal(cx, value_integer(true), type_of(TYPE_BOOLEAN)));
    }
    return args;
}

/* The uses of aggregates and windows in all blocks in sight. */
static size_t calls_used(const Level *level) {
    size_t uses = 0;
    for (; level; level = level->outer) {
        uses += level->block ? level->block->aggregate_uses + level->block->window_uses : 0;
    }
    return uses;
}

static Block *block_for_aggregate(const Level *level, Node *parsed) {
    bool fits = level->clause == CLAUSE_SELECT || level->clause == CLAUSE_HAVING ||
                (level->clause == CLAUSE_ORDER_BY && level->block->is_grouped);
    if (!fits) {
        raise_misplaced(level, parsed);
    }
    level->block->is_grouped = true;
    level->block->aggregate_uses++;
    return level->block;
}

/* An aggregate belongs to the nearest query whose columns it uses, which may be an enclosing one.
 */
Node *bind_aggregate(Level *level, const Function *function, Node *parsed) {
    Resolver *resolver = level->resolver;
    Context *cx = resolver->cx;
    ParsedCall call = parsed_call(parsed);
    Focus focus;
    focus_enter(resolver, &focus, parsed);

    uint64_t started = resolver->clock;
    size_t uses = calls_used(level);
    bool in_aggregate = level->in_aggregate;
    level->in_aggregate = true;
    NodeList args = resolve_call_arguments(level, function, call);
    NodeList filter = resolve_conditions(level, call.filter);
    level->in_aggregate = in_aggregate;
    if (calls_used(level) != uses) {
        raise_error(cx, "NESTED_AGGREGATE_FUNCTION",
                    "The aggregate \"%s\" can't hold another aggregate or a window function. Put "
                    "the inner one in a subquery.",
                    expression_name(cx, parsed));
    }
    Node *aggregate = make_aggregate_call(cx, function, args, call.distinct, filter);
    aggregate =
        focus_coerce(resolver, focus_step(resolver, "ResolveAggregateFunctions", aggregate));

    Level *owner = level_used_since(level, started);
    Block *block = block_for_aggregate(owner ? owner : level, parsed);
    Node *column = block_take_out(block, &block->aggregates, parsed, (Computed){.expr = aggregate});
    focus_leave(resolver, aggregate);
    return column;
}

/* Its value comes from the grouping id, which can't be read until the keys are known. */
Node *bind_grouping(Level *level, Node *parsed) {
    Context *cx = level->resolver->cx;
    ParsedCall call = parsed_call(parsed);
    bool is_id = strcmp(call.name, "grouping_id") == 0;
    if (!level->block || level->clause == CLAUSE_GROUP_BY ||
        (level->clause == CLAUSE_ORDER_BY && !level->block->is_grouped)) {
        raise_without_grouping_sets(cx);
    }
    bool in_aggregate = level->in_aggregate;
    level->in_aggregate = true;
    NodeList args = resolve_expressions(level, call.args);
    level->in_aggregate = in_aggregate;
    if (!is_id && args.count != 1) {
        raise_error(cx, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                    "`grouping` takes 1 argument, but got %zu.", args.count);
    }

    Block *block = block_for_aggregate(level, parsed);
    Computed *grouping = NEW(cx, Computed);
    cx->span = parsed->span;
    grouping->parsed = parsed;
    grouping->expr = make_unresolved_function(cx, call.name, args);
    grouping->column = make_column(cx, fresh_id(cx), expression_name(cx, parsed),
                                   type_of(is_id ? TYPE_BIGINT : TYPE_TINYINT));
    map_put(cx, &block->grouping_call_by_id, grouping->column->column.id, grouping);
    return grouping->column;
}
