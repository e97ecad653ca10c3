/* PIVOT turns the values of a column into columns. It becomes an Aggregate that groups by all the
 * columns that it doesn't name, and computes each aggregate once for each value, under a FILTER. */
#include "analyze/block.h"
#include "expr/evaluate.h"
#include "expr/registry.h"

/* One of the values after IN. */
typedef struct Heading {
    const char *name;
    NodeList tests; /* true of the rows that have it */
} Heading;

typedef struct Pivot {
    Context *cx;
    Block *measures;      /* the aggregates as they are written, resolved like a select list */
    bool skips_empty;     /* a cell with no rows is NULL, even if it is a count */
    NodeBuilder computed; /* by the Aggregate */
} Pivot;

/* ---- Headings ---- */

[[noreturn]] static void raise_value_mismatch(Context *cx, Node *value) {
    raise_error_at(cx, value->span, "PIVOT_VALUE_DATA_TYPE_MISMATCH",
                   "The value \"%s\" doesn't fit the columns after FOR.",
                   expression_name(cx, value));
}

/* Adds the value's text to `name`, and returns the test for it. */
static Node *value_test(Level *level, Node *column, Node *parsed, Text *name) {
    Context *cx = name->cx;
    Node *value = resolve_expression(level, parsed);
    if (!foldable(value)) {
        raise_error_at(cx, parsed->span, "NON_LITERAL_PIVOT_VALUES",
                       "The values of PIVOT must be constants, but got \"%s\".",
                       expression_name(cx, parsed));
    }
    Node *cast = make_cast(cx, value, column->type);
    if (!node_resolved(cast)) {
        raise_value_mismatch(cx, parsed);
    }
    Value written = evaluate_constant(cx, value);
    if (written.is_null) {
        text_add(name, "null");
    } else {
        value_format(name, value->type, written);
    }
    Value wanted = evaluate_constant(cx, coerced(level->resolver, cast));
    return wanted.is_null ? make_is_null(cx, column)
                          : make_equal_to(cx, column, make_literal(cx, wanted, column->type));
}

static Heading resolve_heading(Level *level, NodeList columns, Node *parsed) {
    Context *cx = level->resolver->cx;
    bool is_named = parsed->kind == NODE_NAMED_EXPRESSION;
    Node *value = is_named ? parsed->named_expression.child : parsed;
    NodeList parts = tuple_parts(cx, value);
    if (parts.count != columns.count) {
        raise_value_mismatch(cx, value);
    }
    NodeBuilder tests = {};
    Text name = text_make(cx);
    text_repeat(&name, '{', parts.count > 1);
    for (size_t i = 0; i < parts.count; i++) {
        text_add(&name, i ? ", " : "");
        PUSH(cx, tests, value_test(level, columns.items[i], parts.items[i], &name));
    }
    text_repeat(&name, '}', parts.count > 1);
    return (Heading){is_named ? parsed->named_expression.names.items[0] : text_string(&name),
                     node_list(tests)};
}

/* ---- Cells ---- */

static Pivot resolve_measures(Resolver *resolver, Scope *input, NodeList parsed) {
    Context *cx = resolver->cx;
    Block *block = block_make(resolver, input);
    block_add_items(block, parsed);
    Pivot pivot = {.cx = cx, .measures = block, .skips_empty = true};
    ColumnSet columns = {};
    for (size_t i = 0; i < input->entries.count; i++) {
        column_set_add(cx, &columns, input->entries.items[i].column->column.id);
    }
    block->is_grouped = true;
    for (size_t i = 0; i < block->items.count; i++) {
        Item *item = block->items.items[i];
        if (item->has_window || expr_refs_overlap(cx, item->expr, columns)) {
            raise_error_at(cx, item->parsed->span, "MISSING_AGGREGATION",
                           "PIVOT computes only aggregates, and \"%s\" is none.",
                           expression_name(cx, item->parsed));
        }
        over_groups(block, CLAUSE_SELECT, item->expr); /* refuses grouping() */
        /* Spark has two ways to pivot, chosen by these types, and they differ on empty cells. */
        Type type = item->expr->type;
        pivot.skips_empty &= type_is_numeric(type) || type.kind == TYPE_BOOLEAN;
    }
    return pivot;
}

/* The column of an aggregate call over just the rows of a heading. */
static Node *computed_for(Pivot *pivot, Heading heading, Node *call, const char *name) {
    Context *cx = pivot->cx;
    call = expression_again(cx, call);
    const Function *function = call->aggregate_call.function;
    NodeList args = call->aggregate_call.args;
    if (!pivot->skips_empty && has_null_flag(function)) {
        args =
            NODES(cx, args.items[0], make_literal(cx, value_integer(true), type_of(TYPE_BOOLEAN)));
    }
    call = make_aggregate_call(cx, function, args, call->aggregate_call.distinct,
                               nodes_concat(cx, heading.tests, call->aggregate_call.filter));
    Node *alias = make_alias(cx, call, name, fresh_id(cx));
    PUSH(cx, pivot->computed, alias);
    return column_of(cx, alias);
}

static Node *has_rows(Pivot *pivot, Heading heading) {
    Context *cx = pivot->cx;
    Node *one = make_literal(cx, value_integer(1), type_of(TYPE_INT));
    Node *count =
        make_aggregate_call(cx, function_named(cx, "count"), NODES(cx, one), false, NO_NODES);
    return make_greater_than(cx, computed_for(pivot, heading, count, "rows"),
                             make_literal(cx, value_integer(0), count->type));
}

static bool is_null_over_no_rows(const Block *block, const Node *expr) {
    const Computed *call =
        expr->kind == NODE_COLUMN ? map_get(&block->computed_by_id, expr->column.id) : nullptr;
    return call && !function_has(call->expr->aggregate_call.function, TRAIT_NEVER_NULL);
}

static Node *cell(Pivot *pivot, Heading heading, Item *measure) {
    Context *cx = pivot->cx;
    Block *block = pivot->measures;
    const char *name = block->items.count == 1
                           ? heading.name
                           : string_format(cx, "%s_%s", heading.name, measure->column->column.name);
    Node *expr = expression_again(cx, item_expanded(block, measure));
    NodeBuilder from = {};
    NodeBuilder to = {};
    FOR_EACH(column, expr_refs(cx, NODES(cx, expr))) {
        const Computed *call = map_get(&block->computed_by_id, column->column.id);
        if (call) {
            PUSH(cx, from, column);
            PUSH(cx, to, computed_for(pivot, heading, call->expr, name));
        }
    }
    Node *value = tree_substitute(cx, expr, node_list(from), node_list(to));
    if (pivot->skips_empty && !is_null_over_no_rows(block, expr)) {
        value = make_if(cx, has_rows(pivot, heading), value,
                        make_literal(cx, value_null(), value->type));
    }
    return from.count && value->kind == NODE_COLUMN ? value
                                                    : make_alias(cx, value, name, fresh_id(cx));
}

Resolved resolve_pivot(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    Resolved input = resolve_relation(resolver, parsed->pivot.input);
    Pivot pivot = resolve_measures(resolver, input.scope, parsed->pivot.aggregates);
    Level level = level_make(resolver, CLAUSE_FROM, input.scope);
    NodeList columns = resolve_expressions(&level, parsed->pivot.columns);

    NodeBuilder cells = {};
    FOR_EACH(value, parsed->pivot.values) {
        check_cancelled(cx);
        Heading heading = resolve_heading(&level, columns, value);
        for (size_t i = 0; i < pivot.measures->items.count; i++) {
            PUSH(cx, cells, cell(&pivot, heading, pivot.measures->items.items[i]));
        }
    }
    ColumnSet used = expr_refs_set(cx, nodes_concat(cx, columns, node_list(pivot.computed)));
    Scope *scope = scope_without(cx, input.scope, used);
    NodeList keys = scope_columns(cx, scope);
    scope_append(cx, scope, scope_of(cx, columns_of(cx, node_list(cells)), NO_QUALIFIER));
    Node *plan = make_aggregate(cx, keys, node_list(pivot.computed), input.plan);
    return (Resolved){make_project(cx, nodes_concat(cx, keys, node_list(cells)), plan), scope};
}
