/* The select list, and what a name means in each clause of a SELECT. */
#include "analyze/block.h"

enum { LARGEST_EXPANSION = 1000000 }; /* in nodes; each item of a chain may double it */

Block *block_make(Resolver *resolver, Scope *input) {
    Block *block = NEW(resolver->cx, Block);
    block->cx = resolver->cx;
    block->level = level_make(resolver, CLAUSE_SELECT, input);
    block->level.block = block;
    return block;
}

/* ---- Calls that are taken out ---- */

void raise_misplaced(const Level *level, Node *parsed) {
    static const char *const clauses[] = {
        [CLAUSE_FROM] = "FROM",
        [CLAUSE_ON] = "ON",
        [CLAUSE_WHERE] = "WHERE",
        [CLAUSE_GROUP_BY] = "GROUP BY",
        [CLAUSE_HAVING] = "HAVING",
        [CLAUSE_SELECT] = "SELECT",
        [CLAUSE_ORDER_BY] = "the ORDER BY of a query that isn't grouped",
        [CLAUSE_LIMIT] = "LIMIT",
    };
    Context *cx = level->resolver->cx;
    bool is_window = parsed->kind == NODE_UNRESOLVED_WINDOW_CALL;
    const char *class_name = "UNSUPPORTED_EXPR_FOR_OPERATOR";
    if (level->clause == CLAUSE_WHERE) {
        class_name = "INVALID_WHERE_CONDITION";
    } else if (level->clause == CLAUSE_GROUP_BY && !is_window) {
        class_name = "GROUP_BY_AGGREGATE";
    }
    raise_error_at(cx, parsed->span, class_name, "The %s \"%s\" can't stand in %s.",
                   is_window ? "window function" : "aggregate", expression_name(cx, parsed),
                   clauses[level->clause]);
}

Node *block_take_out(Block *block, ComputedList *list, Node *parsed, Computed computed) {
    Context *cx = block->cx;
    uint64_t hash = node_hash(computed.expr);
    FOR_EACH(key, nodes_concat(cx, computed.partition, computed.order)) {
        hash = hash_mix(hash, node_hash(key));
    }
    const Computed *same = map_get(&block->computed_by_hash, hash);
    if (same && deterministic(computed.expr) && node_equal(same->expr, computed.expr) &&
        nodes_equal(same->partition, computed.partition) &&
        nodes_equal(same->order, computed.order)) {
        return same->column;
    }
    const char *name = parsed == block->named_call ? block->call_name : expression_name(cx, parsed);
    Computed *added = NEW(cx, Computed);
    *added = computed;
    added->column = make_column(cx, fresh_id(cx), name, computed.expr->type);
    map_put(cx, &block->computed_by_hash, hash, added);
    map_put(cx, &block->computed_by_id, added->column->column.id, added);
    PUSH(cx, *list, added);
    return added->column;
}

NodeList block_add_generator(Block *block, Node *parsed, StringList names) {
    Context *cx = block->cx;
    size_t window_uses = block->window_uses;
    bool in_window = block->level.in_window;
    block->level.in_window = true;
    Computed *generator = NEW(cx, Computed);
    generator->expr = resolve_generator(&block->level, parsed->unresolved_function.name,
                                        parsed->unresolved_function.args, false, names);
    block->level.in_window = in_window;
    generator->follows_windows = block->window_uses++ != window_uses;
    PUSH(cx, block->generators, generator);
    FOR_EACH(column, generator->expr->explode.columns) {
        map_put(cx, &block->computed_by_id, column->column.id, generator);
    }
    return generator->expr->explode.columns;
}

/* ---- Items ---- */

static Node *expand_items(Context *cx, Node *node, void *argument) {
    Block *block = argument;
    Item *item = node->kind == NODE_COLUMN ? map_get(&block->item_by_id, node->column.id) : nullptr;
    return item && item->expr->kind != NODE_COLUMN
               ? expression_again(cx, item_expanded(block, item))
               : nullptr;
}

Node *item_expanded(Block *block, Item *item) {
    if (!item->expanded) {
        item->expanded =
            item->layer ? node_transform(block->cx, item->expr, expand_items, block) : item->expr;
    }
    if (item->expanded->size > LARGEST_EXPANSION) {
        raise_error(
            block->cx, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS",
            "`%s` is too large with the earlier items written out in it. Compute it in a subquery.",
            item->column->column.name);
    }
    return item->expanded;
}

Item *item_at(Block *block, const Node *ordinal, const char *clause) {
    Context *cx = block->cx;
    int64_t position = ordinal->ordinal.position;
    if (position < 1 || position > (int64_t)block->items.count) {
        raise_error_at(cx, ordinal->span, string_format(cx, "%s_BY_POS_OUT_OF_RANGE", clause),
                       "%s BY position %d is not in the select list (valid range is [1, %zu]).",
                       clause, (int)position, block->items.count);
    }
    return block->items.items[position - 1];
}

static Node *labelled(Context *cx, Node *column, const char *name) {
    return strcmp(column->column.name, name) == 0
               ? column
               : make_column(cx, column->column.id, name, column->type);
}

/* An item outputs an existing column where it can: one of the input under its own name, or one
 * that the block computes. Each id is output only once. */
static void add_item(Block *block, Item item, const char *name) {
    Context *cx = block->cx;
    Node *expr = item.expr;
    bool is_column = expr->kind == NODE_COLUMN;
    bool is_free = is_column && !map_get(&block->item_by_id, expr->column.id);
    const ScopeEntry *input = is_column && !item.is_named && names_equal(name, expr->column.name)
                                  ? scope_find_column(cx, block->level.scope, expr)
                                  : nullptr;
    Computed *computed = is_free ? map_get(&block->computed_by_id, expr->column.id) : nullptr;
    if (computed && !computed->column && strcmp(name, expr->column.name) != 0) {
        computed = nullptr; /* a generator's columns keep their names */
    }
    item.column = is_free && (input || computed) ? labelled(cx, expr, name)
                                                 : make_column(cx, fresh_id(cx), name, expr->type);
    if (computed && computed->column) {
        computed->column = item.column;
    }
    ScopeEntry entry = input ? *input : scope_entry(item.column, NO_QUALIFIER);
    entry.column = item.column;
    entry.hidden = false;
    PUSH(cx, block->output.entries, entry);

    Item *added = NEW(cx, Item);
    *added = item;
    PUSH(cx, block->items, added);
    map_put(cx, &block->item_by_id, item.column->column.id, added);
}

static void add_columns(Block *block, Item item, NodeList columns) {
    FOR_EACH(column, columns) {
        item.expr = column;
        add_item(block, item, column->column.name);
    }
}

static void add_expression(Block *block, Node *parsed, StringList names) {
    Context *cx = block->cx;
    size_t aggregate_uses = block->aggregate_uses;
    size_t window_uses = block->window_uses;
    Item item = {.parsed = parsed, .is_named = names.count > 0};
    if (parsed->kind == NODE_UNRESOLVED_FUNCTION &&
        is_generator(parsed->unresolved_function.name)) {
        NodeList columns = block_add_generator(block, parsed, names);
        item.has_aggregate = block->aggregate_uses != aggregate_uses;
        item.has_window = true;
        add_columns(block, item, columns);
        return;
    }
    if (names.count > 1) {
        raise_error(cx, "MULTI_ALIAS_WITHOUT_GENERATOR",
                    "Only a generator can have several names.");
    }
    const char *name = names.count ? names.items[0] : item_name(cx, parsed);
    block->named_call = parsed;
    block->call_name = name;
    block->layer = 0;
    item.expr = resolve_expression(&block->level, parsed);
    item.layer = block->layer;
    item.has_aggregate = block->aggregate_uses != aggregate_uses;
    item.has_window = block->window_uses != window_uses;
    add_item(block, item, name);
}

void block_add_items(Block *block, NodeList parsed) {
    block->level.clause = CLAUSE_SELECT;
    FOR_EACH(item, parsed) {
        block->cx->span = item->span;
        if (item->kind == NODE_STAR) {
            add_columns(block, (Item){.parsed = item}, expand_star(&block->level, item));
        } else if (item->kind == NODE_EDITED_STAR) {
            block_add_items(block, expand_edited_star(block->cx, block->level.scope, item));
        } else if (item->kind == NODE_NAMED_EXPRESSION) {
            add_expression(block, item->named_expression.child, item->named_expression.names);
        } else {
            add_expression(
                block, item->kind == NODE_UNRESOLVED_ALIAS ? item->unresolved_alias.child : item,
                NO_QUALIFIER);
        }
    }
}

/* ---- Names ---- */

Item *item_of(const Block *block, Match in_output) {
    return in_output.entry ? block->items.items[in_output.entry - block->output.entries.items]
                           : nullptr;
}

bool means_all(Block *block, const Node *parsed) {
    if (parsed->kind != NODE_UNRESOLVED_ATTRIBUTE) {
        return false;
    }
    StringList name = parsed->unresolved_attribute.parts;
    return name.count == 1 && names_equal(name.items[0], "all") &&
           !scope_find(block->cx, block->level.scope, name).entry &&
           !scope_find(block->cx, &block->output, name).entry;
}

/* An item's column exists only above the select list, so whatever is computed below gets its
 * definition instead. */
static Node *refer_to_item(Level *level, Item *item, bool in_aggregate) {
    Block *block = level->block;
    block->item_uses++;
    block->aggregate_uses += item->has_aggregate;
    block->window_uses += item->has_window;
    if (item->key && !in_aggregate && level->clause != CLAUSE_GROUP_BY) {
        return item->key->column;
    }
    if (item->expr->kind == NODE_COLUMN && !item->layer && level->clause != CLAUSE_ORDER_BY) {
        return item->expr;
    }
    if (in_aggregate || level->in_window || level->clause == CLAUSE_GROUP_BY ||
        (level->clause == CLAUSE_HAVING && deterministic(item_expanded(block, item)))) {
        return expression_again(block->cx, item_expanded(block, item));
    }
    block->needs_output = true;
    block->layer = MAX(block->layer, item->layer + 1);
    return item->column;
}

static bool is_after_grouping(const Level *level) {
    return level->clause == CLAUSE_HAVING || level->clause == CLAUSE_ORDER_BY;
}

static Node *input_column(const Level *level, Match match, StringList name) {
    if (match.is_ambiguous && is_after_grouping(level)) {
        raise_ambiguous_as_unresolved(level->resolver->cx, level->scope, name);
    }
    if (match.is_ambiguous) {
        raise_ambiguous(level->resolver->cx, level->scope, name);
    }
    return match.entry ? match.entry->column : nullptr;
}

/* After the aggregation, both the items and the keys are in sight. HAVING prefers a key, and
 * ORDER BY an item. */
static Node *find_after_grouping(Level *level, StringList name, Match input) {
    Block *block = level->block;
    Context *cx = block->cx;
    Node *column = input.entry && !input.is_ambiguous ? input.entry->column : nullptr;
    bool is_key = column && key_equal_to(block, column);
    Match output = scope_find(cx, &block->output, name);
    bool prefers_input = level->clause == CLAUSE_HAVING;
    if (prefers_input && output.entry && item_of(block, output)->has_window) {
        output = (Match){}; /* it is computed after HAVING */
    }
    if (level->wants_array && column && output.entry) {
        bool is_array = column->type.kind == TYPE_ARRAY;
        prefers_input =
            is_array == (output.entry->column->type.kind == TYPE_ARRAY) ? prefers_input : is_array;
    }
    if (prefers_input && (is_key || (column && !block->is_grouped))) {
        return column;
    }
    if (output.entry && !output.is_ambiguous) {
        return refer_to_item(level, item_of(block, output), false);
    }
    if (column && (!block->is_grouped || column_set_has(block->used_by_keys, column->column.id))) {
        return column;
    }
    if (output.entry && level->clause == CLAUSE_ORDER_BY) {
        raise_ambiguous_as_unresolved(cx, &block->output, name);
    }
    if (output.entry) {
        raise_ambiguous(cx, &block->output, name);
    }
    return input.is_ambiguous ? input_column(level, input, name) : nullptr;
}

Node *level_find(Level *level, const Level *from, StringList name) {
    bool in_aggregate = level->in_aggregate || from->in_aggregate;
    Context *cx = level->resolver->cx;
    Block *block = level->block;
    Match input = scope_find(cx, level->scope, name);
    if (is_after_grouping(level) && !in_aggregate) {
        return find_after_grouping(level, name, input);
    }
    bool is_settled = input.entry && !(input.is_ambiguous && is_after_grouping(level));
    if (is_settled || !block || name.count > 1 || (from != level && !is_after_grouping(level))) {
        return input_column(level, input, name);
    }
    Match output = scope_find(cx, &block->output, name);
    Item *item = item_of(block, output);
    if (!item ||
        (level->clause == CLAUSE_SELECT && !item->is_named && item->expr->kind == NODE_COLUMN)) {
        return input_column(level, input, name);
    }
    if (output.is_ambiguous && level->clause != CLAUSE_GROUP_BY) {
        raise_error(cx, "AMBIGUOUS_LATERAL_COLUMN_ALIAS", "More than one item is named %s.",
                    quoted_name(cx, name));
    }
    return refer_to_item(level, item, in_aggregate);
}
