/* The operator that groups a SELECT's rows, and the expressions above it, which may use only its
 * keys and aggregates. */
#include "analyze/block.h"

/* Where equal subqueries were resolved as one, each place gets its own copy. */
static Node *unshared(const Block *block, Node *expr) {
    return block->has_subquery_key ? expression_again(block->cx, expr) : expr;
}

static Node *defining(const Block *block, const Computed *computed) {
    const Node *column = computed->column;
    return node_equal(computed->expr, column)
               ? computed->column
               : make_alias(block->cx, unshared(block, computed->expr), column->column.name,
                            column->column.id);
}

static NodeList all_defining(const Block *block, ComputedList list) {
    NodeList named = {NEW_UNINITIALIZED(block->cx, Node *, list.count), list.count};
    for (size_t i = 0; i < list.count; i++) {
        named.items[i] = defining(block, list.items[i]);
    }
    return named;
}

static Node *bigint_literal(Context *cx, uint64_t number) {
    return make_literal(cx, value_integer((int64_t)number), type_of(TYPE_BIGINT));
}

/* ---- Grouping sets ---- */

/* The grouping id has a bit for each key, the first key's highest, set if the key is left out. */
static uint64_t id_of_set(const Block *block, uint64_t set) {
    uint64_t id = 0;
    for (size_t position = 0; position < block->keys.count; position++) {
        id = id << 1 | !(set >> position & 1);
    }
    return id;
}

static bool repeats_a_set(Block *block) {
    Map seen = {};
    for (size_t i = 0; i < block->grouping_sets.count; i++) {
        map_put(block->cx, &seen, block->grouping_sets.items[i], block);
    }
    return seen.count < block->grouping_sets.count;
}

/* Keys that aren't plain columns are computed once, in a Project below. */
static NodeList key_sources(Block *block, Node **input) {
    Context *cx = block->cx;
    NodeBuilder sources = {};
    NodeBuilder computed = {};
    for (size_t i = 0; i < block->keys.count; i++) {
        const Computed *key = block->keys.items[i];
        Node *source = key->expr;
        if (source->kind != NODE_COLUMN) {
            source =
                make_alias(cx, unshared(block, source), key->column->column.name, fresh_id(cx));
            PUSH(cx, computed, source);
        }
        PUSH(cx, sources, column_of(cx, source));
    }
    if (computed.count) {
        *input = make_project(cx, nodes_concat(cx, plan_output(cx, *input), node_list(computed)),
                              *input);
    }
    return node_list(sources);
}

static Node *grouping_sets(Block *block, Node *input) {
    Context *cx = block->cx;
    NodeList sources = key_sources(block, &input);
    bool needs_position = repeats_a_set(block);
    NodeBuilder sets = {};
    for (size_t i = 0; i < block->grouping_sets.count; i++) {
        uint64_t set = block->grouping_sets.items[i];
        NodeBuilder values = {};
        FOR_EACH(source, sources) {
            bool is_left_out = !(set >> values.count & 1);
            PUSH(cx, values, is_left_out ? make_literal(cx, value_null(), source->type) : source);
        }
        PUSH(cx, values, bigint_literal(cx, id_of_set(block, set)));
        if (needs_position) {
            PUSH(cx, values, bigint_literal(cx, i));
        }
        PUSH(cx, sets, make_grouping_set(cx, node_list(values), set == 0));
    }
    NodeBuilder columns = {};
    for (size_t i = 0; i < block->keys.count; i++) {
        PUSH(cx, columns, block->keys.items[i]->column);
    }
    PUSH(cx, columns, block->grouping_id);
    if (needs_position) {
        PUSH(cx, columns, make_column(cx, fresh_id(cx), "_gen_grouping_pos", type_of(TYPE_BIGINT)));
    }
    return make_grouping_sets(cx, node_list(columns), node_list(sets),
                              all_defining(block, block->aggregates), input);
}

Node *block_aggregate(Block *block, Node *input) {
    Context *cx = block->cx;
    if (block->has_grouping_sets) {
        return grouping_sets(block, input);
    }
    return make_aggregate(cx, all_defining(block, block->keys),
                          all_defining(block, block->aggregates), input);
}

/* ---- grouping() and grouping_id() ---- */

void raise_without_grouping_sets(Context *cx) {
    raise_error(
        cx, "UNSUPPORTED_GROUPING_EXPRESSION",
        "grouping() and grouping_id() can only be used with GROUPING SETS, CUBE or ROLLUP.");
}

static const Computed *argument_key(Block *block, const Computed *grouping, size_t position) {
    NodeList written = parsed_call(grouping->parsed).args;
    NodeList args = grouping->expr->unresolved_function.args; /* with stars expanded */
    const Computed *key =
        written.count == args.count ? key_named(block, written.items[position]) : nullptr;
    return key ? key : key_equal_to(block, args.items[position]);
}

static Node *grouping_value(Block *block, const Computed *grouping) {
    Context *cx = block->cx;
    const Node *call = grouping->expr;
    NodeList args = call->unresolved_function.args;
    cx->span = call->span;
    if (!block->has_grouping_sets) {
        raise_without_grouping_sets(cx);
    }
    if (strcmp(call->unresolved_function.name, "grouping_id") == 0) {
        bool matches = !args.count || args.count == block->keys.count;
        for (size_t i = 0; matches && i < args.count; i++) {
            matches = argument_key(block, grouping, i) == block->keys.items[i];
        }
        if (!matches) {
            raise_error(
                cx, "GROUPING_ID_COLUMN_MISMATCH",
                "The arguments of grouping_id() must be all the grouping columns, in order.");
        }
        return block->grouping_id;
    }
    const Computed *key = argument_key(block, grouping, 0);
    if (!key) {
        raise_error(cx, "GROUPING_COLUMN_MISMATCH", "\"%s\" is not among the grouping columns.",
                    expression_name(cx, args.items[0]));
    }
    int64_t shift = (int64_t)block->keys.count - 1 - key->position;
    Node *distance = make_literal(cx, value_integer(shift), type_of(TYPE_INT));
    Node *shifted =
        make_unresolved_function(cx, "shiftright", NODES(cx, block->grouping_id, distance));
    Node *bit =
        make_unresolved_function(cx, "bitwise_and", NODES(cx, shifted, bigint_literal(cx, 1)));
    return coerced(block->level.resolver, make_cast(cx, bit, type_of(TYPE_TINYINT)));
}

/* ---- Expressions above the aggregation ---- */

typedef struct Grouped {
    Block *block;
    Clause clause;
    bool has_constant_keys; /* that matter, since a grouping set may put NULL in them */
} Grouped;

[[noreturn]] static void raise_ungrouped(const Grouped *grouped, Node *column) {
    const Block *block = grouped->block;
    Context *cx = block->cx;
    const char *name = column->column.name;
    if (grouped->clause != CLAUSE_SELECT) {
        raise_unresolved(cx, &block->output, (StringList){&name, 1});
    }
    if (block->groups_by_all && !block->keys.count) {
        raise_error(cx, "UNRESOLVED_ALL_IN_GROUP_BY",
                    "GROUP BY ALL finds no item without an aggregate, yet `%s` stands outside one.",
                    name);
    }
    if (!block->keys.count && !block->has_grouping_sets) {
        raise_error(
            cx, "MISSING_GROUP_BY",
            "`%s` stands outside an aggregate in a query with no GROUP BY. Add GROUP BY, or "
            "turn the aggregates into window functions with OVER.",
            name);
    }
    raise_error(cx, "MISSING_AGGREGATION",
                "`%s` is neither in GROUP BY nor within an aggregate. Add it to GROUP BY, or use "
                "any_value(%s) if any value of the group will do.",
                name, name);
}

static Node *replace_keys(Context *cx, Node *node, void *argument) {
    const Grouped *grouped = argument;
    Block *block = grouped->block;
    if (is_plan(node)) {
        return nullptr;
    }
    if (foldable(node) && !grouped->has_constant_keys) {
        return node;
    }
    const Computed *key = key_equal_to(block, node);
    if (key && key->is_alias && foldable(node)) {
        return node;
    }
    if (key || node->kind != NODE_COLUMN) {
        return key ? key->column : nullptr;
    }
    const Computed *call = map_get(&block->grouping_call_by_id, node->column.id);
    if (call) {
        return grouping_value(block, call);
    }
    if (scope_find_column(cx, block->level.scope, node)) {
        raise_ungrouped(grouped, node);
    }
    return node;
}

Node *over_groups(Block *block, Clause clause, Node *expr) {
    if (!block->is_grouped) {
        return expr;
    }
    /* The offsets of a window function and of its frame must stay constants. */
    Grouped grouped = {block, clause, block->has_grouping_sets && expr->kind != NODE_WINDOW_CALL};
    expr = node_transform(block->cx, expr, replace_keys, &grouped);
    return unshared(block, coerced(block->level.resolver, expr));
}

NodeList all_over_groups(Block *block, Clause clause, NodeList exprs) {
    NodeBuilder results = {};
    FOR_EACH(expr, exprs) { PUSH(block->cx, results, over_groups(block, clause, expr)); }
    return node_list(results);
}
