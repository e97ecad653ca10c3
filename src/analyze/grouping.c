/* GROUP BY: its keys and grouping sets. */
#include "analyze/block.h"

#include <stdlib.h>

enum { MOST_GROUPING_SETS = 4096, MOST_GROUPING_KEYS = 64, LARGEST_REORDERED = 64 };

/* ---- Keys ---- */

static Computed *key_identical_to(const Block *block, const Node *expr) {
    uint64_t hash = node_hash(expr);
    Computed *key = map_get(&block->key_by_hash, hash);
    while (key && !node_equal(key->expr, expr)) {
        key = map_get(&block->key_by_hash, ++hash);
    }
    return key;
}

/* The operands of a commutative operator, and of those like it below if it is associative too. */
static void add_operands(Context *cx, NodeBuilder *operands, Node *expr) {
    FOR_EACH(child, node_children(cx, expr)) {
        if (child->kind == expr->kind && !is_comparison(expr)) {
            add_operands(cx, operands, child);
        } else {
            PUSH(cx, *operands, child);
        }
    }
}

static int by_hash(const void *a, const void *b) {
    uint64_t first = node_hash(*(Node *const *)a);
    uint64_t second = node_hash(*(Node *const *)b);
    return (first > second) - (first < second);
}

static bool can_be_reordered(const Node *expr) {
    return node_schemas[expr->kind].is_commutative && expr->size <= LARGEST_REORDERED;
}

/* The same tree for all orders of such operands. It is only for comparing. */
static Node *in_fixed_order(Context *cx, Node *expr) {
    if (!can_be_reordered(expr)) {
        return expr;
    }
    NodeBuilder operands = {0};
    add_operands(cx, &operands, expr);
    for (size_t i = 0; i < operands.count; i++) {
        operands.items[i] = in_fixed_order(cx, operands.items[i]);
    }
    qsort(operands.items, operands.count, sizeof(Node *), by_hash);
    return make_unresolved_function(cx, node_name(expr), node_list(operands));
}

/* `b + a` is the key `a + b`. */
Computed *key_equal_to(const Block *block, Node *expr) {
    Computed *key = key_identical_to(block, expr);
    if (key || !block->key_by_fixed_order.count || !can_be_reordered(expr)) {
        return key;
    }
    Node *fixed = in_fixed_order(block->cx, expr);
    key = map_get(&block->key_by_fixed_order, node_hash(fixed));
    bool is_same = key && type_equal(key->expr->type, expr->type) &&
                   node_equal(in_fixed_order(block->cx, key->expr), fixed);
    return is_same ? key : NULL;
}

Computed *key_written_as(const Block *block, const Node *parsed) {
    Computed *key = map_get(&block->key_by_text, node_hash(parsed));
    return key && node_equal(key->parsed, parsed) ? key : NULL;
}

/* A key that is an item takes that item's column, so that no Project need rename it. But a grouping
 * set may put NULL in a key, and then it can't keep the id of the input's column. */
static Node *key_column(Block *block, Node *parsed, Node *expr, Item *item) {
    Context *cx = block->cx;
    bool is_input = expr->kind == NODE_COLUMN && scope_find_column(cx, block->level.scope, expr);
    if (is_input) {
        return block->has_grouping_sets ? fresh_column(cx, expr) : expr;
    }
    if (item) {
        item->is_key = true;
        return item->column;
    }
    return make_column(cx, fresh_id(cx), expression_name(cx, parsed), expr->type);
}

static int64_t add_key(Block *block, Node *parsed, Node *expr, Item *item) {
    Context *cx = block->cx;
    Computed *key = key_equal_to(block, expr);
    if (key) {
        return key->position;
    }
    key = NEW(cx, Computed);
    *key = (Computed){.expr = expr,
                      .parsed = parsed,
                      .column = key_column(block, parsed, expr, item),
                      .position = (int64_t)block->keys.count};
    uint64_t hash = node_hash(expr);
    while (map_get(&block->key_by_hash, hash)) {
        hash++;
    }
    map_put(cx, &block->key_by_hash, hash, key);
    map_put(cx, &block->key_by_text, node_hash(parsed), key);
    if (can_be_reordered(expr)) {
        map_put(cx, &block->key_by_fixed_order, node_hash(in_fixed_order(cx, expr)), key);
    }
    expr_refs_add(cx, &block->used_by_keys, expr);
    PUSH(cx, block->keys, key);
    return key->position;
}

static int64_t add_item_as_key(Block *block, Item *item, const Node *written) {
    Context *cx = block->cx;
    if (item->has_aggregate || item->has_window) {
        const char *class_name = !item->has_aggregate            ? "UNSUPPORTED_EXPR_FOR_OPERATOR"
                                 : written->kind == NODE_ORDINAL ? "GROUP_BY_POS_AGGREGATE"
                                                                 : "GROUP_BY_AGGREGATE";
        raise_error_at(cx, written->span, class_name,
                       "GROUP BY refers to \"%s\", which is computed after the grouping.",
                       expression_name(cx, item->parsed));
    }
    return add_key(block, item->parsed, item_expanded(block, item), item);
}

/* The item that a key stands for: by position, by name, or by having the same text. */
static Item *item_written_as(Block *block, Node *parsed) {
    Context *cx = block->cx;
    if (parsed->kind == NODE_ORDINAL) {
        return item_at(block, parsed, "GROUP");
    }
    if (parsed->kind == NODE_UNRESOLVED_ATTRIBUTE) {
        StringList name = parsed->unresolved_attribute.parts;
        bool is_input = scope_find(cx, block->level.scope, name).entry;
        return is_input ? NULL : item_of(block, scope_find(cx, &block->output, name));
    }
    if (!block->item_by_text.count) {
        for (size_t i = block->items.count; i-- > 0;) {
            Item *item = block->items.items[i];
            map_put(cx, &block->item_by_text, node_hash(item->parsed), item);
        }
    }
    Item *item = map_get(&block->item_by_text, node_hash(parsed));
    return item && node_equal(item->parsed, parsed) ? item : NULL;
}

static int64_t resolve_key(Block *block, Node *parsed) {
    Item *item = item_written_as(block, parsed);
    if (item) {
        return add_item_as_key(block, item, parsed);
    }
    size_t uses = block->aggregate_uses + block->window_uses;
    Node *expr = resolve_expression(&block->level, parsed);
    if (block->aggregate_uses + block->window_uses != uses) {
        raise_misplaced(&block->level, parsed);
    }
    return add_key(block, parsed, expr, NULL);
}

/* ---- Grouping sets ---- */

static bool is_call_of(const Node *parsed, const char *name) {
    return parsed->kind == NODE_UNRESOLVED_FUNCTION &&
           strcmp(parsed->unresolved_function.name, name) == 0;
}

static bool makes_sets(const Node *parsed) {
    return parsed->kind == NODE_GROUPING_SET_LIST || is_call_of(parsed, "rollup") ||
           is_call_of(parsed, "cube");
}

/* The keys of `a` or `(a, b)`. */
static NodeList keys_of(Context *cx, Node *parsed) {
    return parsed->kind == NODE_TUPLE ? parsed->tuple.values : NODES(cx, parsed);
}

static uint64_t resolve_set(Block *block, Node *parsed) {
    uint64_t set = 0;
    FOR_EACH(key, keys_of(block->cx, parsed)) {
        int64_t position = resolve_key(block, key);
        if (position >= MOST_GROUPING_KEYS) {
            raise_error(block->cx, "GROUPING_SIZE_LIMIT_EXCEEDED",
                        "Grouping sets can have at most %d keys.", MOST_GROUPING_KEYS);
        }
        set |= (uint64_t)1 << position;
    }
    return set;
}

static void add_set(Context *cx, KeySets *sets, uint64_t set) {
    if (sets->count == MOST_GROUPING_SETS) {
        raise_error(cx, "GROUPING_SIZE_LIMIT_EXCEEDED",
                    "GROUP BY makes more than %d grouping sets.", MOST_GROUPING_SETS);
    }
    PUSH(cx, *sets, set);
}

static KeySets product(Context *cx, KeySets first, KeySets second) {
    KeySets sets = {0};
    for (size_t i = 0; i < first.count; i++) {
        for (size_t j = 0; j < second.count; j++) {
            add_set(cx, &sets, first.items[i] | second.items[j]);
        }
    }
    return sets;
}

static KeySets one_set(Context *cx, uint64_t set) {
    KeySets sets = {0};
    add_set(cx, &sets, set);
    return sets;
}

static KeySets resolve_rollup(Block *block, NodeList parts) {
    Context *cx = block->cx;
    uint64_t *prefixes = NEW_ARRAY(cx, uint64_t, parts.count + 1);
    for (size_t i = 0; i < parts.count; i++) {
        prefixes[i + 1] = prefixes[i] | resolve_set(block, parts.items[i]);
    }
    KeySets sets = {0};
    for (size_t i = parts.count + 1; i-- > 0;) {
        add_set(cx, &sets, prefixes[i]);
    }
    return sets;
}

static KeySets resolve_sets(Block *block, Node *parsed) {
    Context *cx = block->cx;
    check_stack(cx);
    if (is_call_of(parsed, "rollup")) {
        return resolve_rollup(block, parsed->unresolved_function.args);
    }
    if (is_call_of(parsed, "cube")) {
        KeySets sets = one_set(cx, 0);
        FOR_EACH(part, parsed->unresolved_function.args) {
            KeySets with_and_without = one_set(cx, resolve_set(block, part));
            add_set(cx, &with_and_without, 0);
            sets = product(cx, sets, with_and_without);
        }
        return sets;
    }
    if (parsed->kind != NODE_GROUPING_SET_LIST) {
        return one_set(cx, resolve_set(block, parsed));
    }
    FOR_EACH(column, parsed->grouping_set_list.columns) { resolve_set(block, column); }
    KeySets sets = {0};
    FOR_EACH(part, parsed->grouping_set_list.sets) {
        KeySets more = resolve_sets(block, part);
        for (size_t i = 0; i < more.count; i++) {
            add_set(cx, &sets, more.items[i]);
        }
    }
    return sets;
}

static void add_grouping_sets(Block *block, NodeList parsed) {
    Context *cx = block->cx;
    KeySets sets = one_set(cx, 0);
    FOR_EACH(part, parsed) { sets = product(cx, sets, resolve_sets(block, part)); }
    block->grouping_sets = sets;
    block->grouping_id = make_column(cx, fresh_id(cx), "spark_grouping_id", type_of(TYPE_BIGINT));
}

void block_add_keys(Block *block, NodeList parsed) {
    block->level.clause = CLAUSE_GROUP_BY;
    block->is_grouped = true;
    FOR_EACH(part, parsed) { block->has_grouping_sets |= makes_sets(part); }
    if (block->has_grouping_sets) {
        add_grouping_sets(block, parsed);
    } else if (parsed.count == 1 && means_all(block, parsed.items[0])) {
        block->groups_by_all = true;
        for (size_t i = 0; i < block->items.count; i++) {
            Item *item = block->items.items[i];
            if (!item->has_aggregate && !item->has_window) {
                add_item_as_key(block, item, parsed.items[0]);
            }
        }
    } else {
        FOR_EACH(part, parsed) {
            FOR_EACH(key, keys_of(block->cx, part)) { resolve_key(block, key); }
        }
    }
}
