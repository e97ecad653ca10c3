/* GROUP BY: its keys and grouping sets. */
#include "analyze/block.h"

enum { MOST_GROUPING_SETS = 4096, MOST_GROUPING_KEYS = 64 };

/* ---- Keys ---- */

/* Where `key_by_hash` has the key with this expression, or has room for it. */
static uint64_t place_of(const Block *block, const Node *expr) {
    uint64_t hash = node_hash(expr);
    const Computed *key = map_get(&block->key_by_hash, hash);
    while (key && !node_equal(key->expr, expr)) {
        key = map_get(&block->key_by_hash, ++hash);
    }
    return hash;
}

/* `b + a` is the key `a + b`. */
Computed *key_equal_to(const Block *block, Node *expr) {
    Computed *key = map_get(&block->key_by_hash, place_of(block, expr));
    if (key || !block->key_by_canonical_form.count || !has_canonical_form(expr)) {
        return key;
    }
    Node *form = canonical_form(block->cx, expr);
    key = map_get(&block->key_by_canonical_form, node_hash(form));
    bool is_same = key && type_equal(key->expr->type, expr->type) &&
                   node_equal(canonical_form(block->cx, key->expr), form);
    return is_same ? key : nullptr;
}

Computed *key_written_as(const Block *block, const Node *parsed) {
    Computed *key = map_get(&block->key_by_text, node_hash(parsed));
    return key && node_equal(key->parsed, parsed) ? key : nullptr;
}

static Computed *new_key(Block *block, Node *parsed, Node *expr, Node *column) {
    Computed *key = NEW(block->cx, Computed);
    *key = (Computed){
        .expr = expr, .parsed = parsed, .column = column, .position = (int64_t)block->keys.count};
    expr_refs_add(block->cx, &block->used_by_keys, expr);
    PUSH(block->cx, block->keys, key);
    return key;
}

static void make_findable(Block *block, Computed *key) {
    Context *cx = block->cx;
    map_put(cx, &block->key_by_hash, place_of(block, key->expr), key);
    map_put(cx, &block->key_by_text, node_hash(key->parsed), key);
    if (has_canonical_form(key->expr)) {
        map_put(cx, &block->key_by_canonical_form, node_hash(canonical_form(cx, key->expr)), key);
    }
}

static bool is_input_column(const Block *block, const Node *expr) {
    return expr->kind == NODE_COLUMN && scope_find_column(block->cx, block->level.scope, expr);
}

/* A key that is an item takes that item's column, so that no Project need rename it. But a grouping
 * set may put NULL in a key, and then it can't keep the id of the input's column. */
static int64_t add_key(Block *block, Node *parsed, Node *expr, Item *item) {
    Context *cx = block->cx;
    Computed *key = key_equal_to(block, expr);
    if (key && !key->is_alias) {
        return key->position;
    }
    if (is_input_column(block, expr)) {
        key =
            new_key(block, parsed, expr, block->has_grouping_sets ? fresh_column(cx, expr) : expr);
    } else if (item && !item->key) {
        key = item->key = new_key(block, parsed, expr, item->column);
    } else {
        key = new_key(block, parsed, expr,
                      make_column(cx, fresh_id(cx), expression_name(cx, parsed), expr->type));
    }
    make_findable(block, key);
    return key->position;
}

/* Under CUBE(x, y), x may be NULL where y isn't, even if the two items are equal. */
static int64_t add_alias_key(Block *block, Item *item) {
    if (!item->key) {
        Node *expr = item_expanded(block, item);
        Node *column = is_input_column(block, expr) ? fresh_column(block->cx, expr) : item->column;
        item->key = new_key(block, item->parsed, expr, column);
        item->key->is_alias = true;
        if (!key_equal_to(block, expr)) {
            make_findable(block, item->key);
        }
    }
    return item->key->position;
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
    bool is_alias = (written->kind == NODE_ORDINAL || written->kind == NODE_UNRESOLVED_ATTRIBUTE) &&
                    (item->is_named || item->expr->kind != NODE_COLUMN);
    return block->has_grouping_sets && is_alias
               ? add_alias_key(block, item)
               : add_key(block, item->parsed, item_expanded(block, item), item);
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
        return is_input ? nullptr : item_of(block, scope_find(cx, &block->output, name));
    }
    if (!block->item_by_text.count) {
        for (size_t i = block->items.count; i-- > 0;) {
            Item *item = block->items.items[i];
            map_put(cx, &block->item_by_text, node_hash(item->parsed), item);
        }
    }
    Item *item = map_get(&block->item_by_text, node_hash(parsed));
    return item && node_equal(item->parsed, parsed) ? item : nullptr;
}

Computed *key_named(Block *block, Node *parsed) {
    const Item *item =
        parsed->kind == NODE_UNRESOLVED_ATTRIBUTE ? item_written_as(block, parsed) : nullptr;
    return item ? item->key : nullptr;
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
    return add_key(block, parsed, expr, nullptr);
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

static uint64_t resolve_set(Block *block, Node *parsed) {
    uint64_t set = 0;
    FOR_EACH(key, tuple_parts(block->cx, parsed)) {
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
    KeySets sets = {};
    for (size_t i = 0; i < first.count; i++) {
        for (size_t j = 0; j < second.count; j++) {
            add_set(cx, &sets, first.items[i] | second.items[j]);
        }
    }
    return sets;
}

static KeySets one_set(Context *cx, uint64_t set) {
    KeySets sets = {};
    add_set(cx, &sets, set);
    return sets;
}

static KeySets resolve_rollup(Block *block, NodeList parts) {
    Context *cx = block->cx;
    uint64_t *prefixes = NEW_ARRAY(cx, uint64_t, parts.count + 1);
    for (size_t i = 0; i < parts.count; i++) {
        prefixes[i + 1] = prefixes[i] | resolve_set(block, parts.items[i]);
    }
    KeySets sets = {};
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
    KeySets sets = {};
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
            FOR_EACH(key, tuple_parts(block->cx, part)) { resolve_key(block, key); }
        }
    }
}
