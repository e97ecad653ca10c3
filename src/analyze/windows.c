/* Window functions: their frames, and the Window operators that compute them. */
#include "analyze/block.h"
#include "expr/builtins.h"
#include "expr/evaluate.h"
#include "expr/registry.h"

[[noreturn]] static void reject_frame(Context *cx, const char *fault, const char *reason) {
    raise_error(cx, string_format(cx, "DATATYPE_MISMATCH.%s", fault),
                "The window frame is invalid: %s.", reason);
}

/* ---- Frames ---- */

/* For a key that is no number. */
static bool takes_offset(Type key, Type offset) {
    if (key.kind == TYPE_DATE) {
        return offset.kind == TYPE_INT || offset.kind == TYPE_YEAR_MONTH ||
               type_equal(offset, type_interval(UNIT_DAY, UNIT_DAY));
    }
    return type_is_interval(offset) && (type_is_timestamp(key) || key.kind == offset.kind);
}

/* A bound's distance from the current row, as a literal of the type that the frame counts in. */
static Node *offset_literal(Resolver *resolver, Node *parsed, FrameUnit unit, NodeList order) {
    Context *cx = resolver->cx;
    Node *offset = resolve_constant(resolver, parsed);
    if (!foldable(offset)) {
        reject_frame(cx, "SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE",
                     "its offsets must be constants");
    }
    Type given = offset->type;
    Type type = given;
    if (unit == FRAME_UNIT_ROWS) {
        if (given.kind != TYPE_INT) {
            reject_frame(cx, "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                         "an offset of ROWS must be an INT");
        }
        type = type_of(TYPE_BIGINT);
    } else if (order.count != 1) {
        reject_frame(cx, "RANGE_FRAME_MULTI_ORDER",
                     "an offset of RANGE needs exactly one ORDER BY key");
    } else {
        Type key = order.items[0]->sort_order.child->type;
        if (type_is_numeric(key) && (type_is_numeric(given) || given.kind == TYPE_STRING)) {
            /* Narrow integers widen, so that a bound past their range is no error. */
            type = type_is_integral(key) ? type_of(TYPE_BIGINT) : key;
        } else if (!takes_offset(key, given)) {
            reject_frame(
                cx, "RANGE_FRAME_INVALID_TYPE",
                string_format(cx, "a key of the type \"%s\" takes no offset of the type \"%s\"",
                              type_sql_name(cx, key), type_sql_name(cx, given)));
        }
    }
    Value value = evaluate_constant(cx, expr_cast_to(cx, offset, type));
    if (value.is_null) {
        reject_frame(cx, "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "an offset can't be NULL");
    }
    return make_literal(cx, value, type);
}

/* The offset as a literal that is negative before the current row; NULL if the bound has none. */
static Node *signed_offset(Resolver *resolver, const Node *bound, FrameUnit unit, NodeList order) {
    Context *cx = resolver->cx;
    if (!bound->bound.offset.count) {
        return nullptr;
    }
    Node *offset = offset_literal(resolver, bound->bound.offset.items[0], unit, order);
    return bound->bound.kind == BOUND_KIND_FOLLOWING
               ? offset
               : expr_eval(cx, coerced(resolver, make_unary_minus(cx, offset)));
}

static Node *resolve_bound(Resolver *resolver, Node *bound, Node *offset, FrameUnit unit,
                           NodeList order) {
    Context *cx = resolver->cx;
    if (!offset) {
        return bound;
    }
    int sign = value_compare(offset->type, offset->literal.value, value_decimal(0));
    BoundKind kind = sign < 0   ? BOUND_KIND_PRECEDING
                     : sign > 0 ? BOUND_KIND_FOLLOWING
                                : bound->bound.kind;
    Node *distance =
        sign < 0 ? expr_eval(cx, coerced(resolver, make_unary_minus(cx, offset))) : offset;
    if (unit == FRAME_UNIT_PEERS) {
        const Node *by = order.items[0];
        Node *key = expression_again(cx, by->sort_order.child);
        bool subtracts = (kind == BOUND_KIND_PRECEDING) == by->sort_order.ascending;
        distance = coerced(resolver, (subtracts ? make_subtract : make_add)(cx, key, distance));
    }
    return make_bound(cx, kind, NODES(cx, distance));
}

static Node *resolve_frame(Resolver *resolver, const Node *parsed, NodeList order) {
    Context *cx = resolver->cx;
    FrameUnit unit = parsed->frame.unit;
    Node *start = parsed->frame.start;
    Node *end = parsed->frame.end;
    if (start->bound.kind == BOUND_KIND_UNBOUNDED_FOLLOWING ||
        end->bound.kind == BOUND_KIND_UNBOUNDED_PRECEDING) {
        reject_frame(cx, "SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "it ends before it starts");
    }
    if (unit == FRAME_UNIT_PEERS && !order.count &&
        (start->bound.kind != BOUND_KIND_UNBOUNDED_PRECEDING ||
         end->bound.kind != BOUND_KIND_UNBOUNDED_FOLLOWING)) {
        reject_frame(cx, "RANGE_FRAME_WITHOUT_ORDER", "RANGE needs an ORDER BY");
    }
    Node *from = signed_offset(resolver, start, unit, order);
    Node *to = signed_offset(resolver, end, unit, order);
    if (from && to && from->type.kind != to->type.kind) {
        reject_frame(cx, "SPECIFIED_WINDOW_FRAME_DIFF_TYPES", "its offsets have different types");
    }
    if (from && to && value_compare(from->type, from->literal.value, to->literal.value) > 0) {
        reject_frame(cx, "SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "it ends before it starts");
    }
    return make_frame(cx, unit, resolve_bound(resolver, start, from, unit, order),
                      resolve_bound(resolver, end, to, unit, order));
}

/* ---- Calls ---- */

static const Node *window_spec(const Block *block, const Node *window) {
    NodeList definitions = block->window_definitions;
    for (size_t hops = 0; window->kind == NODE_WINDOW_REFERENCE; hops++) {
        const char *name = window->window_reference.name;
        const Node *found = nullptr;
        FOR_EACH(definition, definitions) {
            if (names_equal(definition->named_expression.names.items[0], name)) {
                if (found) {
                    raise_error_at(block->cx, definition->span,
                                   "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                                   "The window `%s` is defined twice.", name);
                }
                found = definition->named_expression.child;
            }
        }
        if (!found || hops > definitions.count) {
            raise_error_at(block->cx, window->span, "MISSING_WINDOW_SPECIFICATION",
                           "The window `%s` is not defined in the WINDOW clause.", name);
        }
        window = found;
    }
    return window;
}

static const Function *window_function(Context *cx, ParsedCall call, const Node *spec) {
    const Function *function = function_find(call.name);
    if (!function || function_class(function) == FUNCTION_SCALAR) {
        raise_error(cx, "UNSUPPORTED_EXPR_FOR_WINDOW",
                    "`%s` is neither an aggregate nor a window function, so it takes no OVER.",
                    call.name);
    }
    if (call.distinct) {
        raise_error(cx, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED",
                    "A window function takes no DISTINCT.");
    }
    if (call.filter.count && !function_has(function, TRAIT_SKIPS_NULLS)) {
        raise_error(cx, "UNSUPPORTED_FEATURE.WINDOW_FILTER", "`%s` takes no FILTER before OVER.",
                    call.name);
    }
    if (function_class(function) == FUNCTION_WINDOW && !spec->window_spec.order.count) {
        raise_error(cx, "WINDOW_FUNCTION_WITHOUT_ORDER", "The window of `%s` needs an ORDER BY.",
                    call.name);
    }
    return function;
}

static bool ignores_nulls(const Node *call) {
    NodeList args = call->window_call.args;
    bool has_flag = has_null_flag(call->window_call.function);
    return has_flag && args.count == 2 ? args.items[1]->literal.value.integer
                                       : call->window_call.ignore_nulls;
}

Node *bind_window(Level *level, Node *parsed) {
    Resolver *resolver = level->resolver;
    Context *cx = resolver->cx;
    Block *block = level->block;
    if (level->clause != CLAUSE_SELECT && level->clause != CLAUSE_ORDER_BY) {
        raise_misplaced(level, parsed);
    }
    ParsedCall call = parsed_call(parsed->unresolved_window_call.call);
    const Node *spec = window_spec(block, parsed->unresolved_window_call.window);
    const Function *function = window_function(cx, call, spec);

    size_t window_uses = block->window_uses;
    bool in_window = level->in_window;
    level->in_window = true;
    Computed window = {.partition = resolve_expressions(level, spec->window_spec.partition),
                       .order = resolve_expressions(level, spec->window_spec.order)};
    NodeList args = resolve_call_arguments(level, function, call);
    FOR_EACH(cond, args.count ? resolve_conditions(level, call.filter) : NO_NODES) {
        Node *skipped = make_literal(cx, value_null(), args.items[0]->type);
        args.items[0] = make_if(cx, cond, args.items[0], skipped);
    }
    level->in_window = in_window;
    window.follows_windows = block->window_uses++ != window_uses;

    cx->span = parsed->span;
    Node *frame = spec->window_spec.frame.count
                      ? resolve_frame(resolver, spec->window_spec.frame.items[0], window.order)
                      : default_frame(cx, function, window.order.count > 0);
    cx->span = parsed->span;
    Node *typed = coerced(resolver, make_window_call(cx, function, args, call.ignore_nulls, frame));
    window.expr =
        make_window_call(cx, function, typed->window_call.args, ignores_nulls(typed), frame);
    return block_take_out(block, &block->windows, parsed, window);
}

Node *default_frame(Context *cx, const Function *function, bool is_ordered) {
    bool by_peers =
        is_ordered && (!function || function_class(function) == FUNCTION_AGGREGATE ||
                       function->id == WINDOW_CUME_DIST || function->id == WINDOW_NTH_VALUE);
    return make_frame(
        cx, by_peers ? FRAME_UNIT_PEERS : FRAME_UNIT_ROWS,
        make_bound(cx, BOUND_KIND_UNBOUNDED_PRECEDING, NO_NODES),
        make_bound(cx, is_ordered ? BOUND_KIND_CURRENT_ROW : BOUND_KIND_UNBOUNDED_FOLLOWING,
                   NO_NODES));
}

/* ---- Operators ---- */

typedef struct WindowGroup {
    NodeList partition, order;
    NodeBuilder funcs;
} WindowGroup;

/* Calls with the same partition and order share an operator, unless one may need another's result.
 */
Node *block_windows(Block *block, Node *input) {
    Context *cx = block->cx;
    ARRAY(WindowGroup) groups = {};
    for (size_t i = 0; i < block->windows.count; i++) {
        const Computed *window = block->windows.items[i];
        size_t at = window->follows_windows ? groups.count : 0;
        while (at < groups.count && !(nodes_equal(groups.items[at].partition, window->partition) &&
                                      nodes_equal(groups.items[at].order, window->order))) {
            at++;
        }
        if (at == groups.count) {
            PUSH(cx, groups, (WindowGroup){.partition = window->partition, .order = window->order});
        }
        cx->span = window->expr->span;
        Node *call = over_groups(block, CLAUSE_SELECT, window->expr);
        PUSH(cx, groups.items[at].funcs,
             make_alias(cx, call, window->column->column.name, window->column->column.id));
    }
    for (size_t i = 0; i < groups.count; i++) {
        const WindowGroup *group = &groups.items[i];
        input = make_window(cx, node_list(group->funcs),
                            all_over_groups(block, CLAUSE_SELECT, group->partition),
                            all_over_groups(block, CLAUSE_SELECT, group->order), input);
    }
    return input;
}
