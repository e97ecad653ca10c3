/* One SELECT with its GROUP BY, HAVING and ORDER BY, while it is resolved. Private to this folder.
 *
 * These clauses can all use aggregates and the select list's names, so they are resolved together.
 * Each aggregate, window function and generator is taken out of its expression as soon as it is
 * met, and leaves a Column there. The operators that compute those columns are built at the end. */
#ifndef PLANLAB_ANALYZE_BLOCK_H
#define PLANLAB_ANALYZE_BLOCK_H

#include "analyze/resolver.h"

/* An item of the select list. */
typedef struct Item {
    Node *parsed;   /* without its alias */
    Node *expr;     /* it may use the columns of earlier items */
    Node *expanded; /* the same with their definitions instead; filled on demand */
    Node *column;   /* what the block outputs */
    size_t layer;   /* how many Projects must run before its own, to compute those earlier items */
    struct Computed *key; /* the key of GROUP BY that is this very item, or NULL */
    bool is_named;
    bool has_aggregate;
    bool has_window; /* or a generator: these are computed after HAVING */
} Item;

/* A call that was taken out of an expression, or a key of the aggregation. */
typedef struct Computed {
    Node *expr;
    Node *column;
    Node *parsed;     /* of a key, or of grouping() */
    int64_t position; /* of a key */
    bool is_alias; /* of grouping sets: it stands for one item, and for no other that equals it */
    NodeList partition, order; /* of a window function */
    bool follows_windows;      /* it uses the result of a window function or a generator */
} Computed;

typedef ARRAY(Computed *) ComputedList;

/* Each set has the bit `1 << position` for each of its keys. */
typedef ARRAY(uint64_t) KeySets;

typedef struct Block {
    Context *cx;
    Level level; /* its scope is the input's */
    NodeList window_definitions;

    ARRAY(Item *) items;
    Scope output; /* an entry for each item */
    Map item_by_id, item_by_text;

    ComputedList aggregates, windows, generators, keys;
    Map computed_by_hash, computed_by_id, key_by_hash, key_by_text, grouping_call_by_id;
    Map key_by_canonical_form, subquery_by_text;
    ColumnSet used_by_keys;

    bool is_grouped, groups_by_all, has_subquery_key, has_grouping_sets;
    KeySets grouping_sets;
    Node *grouping_id;

    /* Of the expression being resolved. */
    Node *named_call; /* a call that is a whole item, so its column takes that item's name */
    const char *call_name;
    /* The counts of uses only grow: compare them before and after. */
    size_t aggregate_uses, window_uses, item_uses;
    size_t layer;
    bool needs_output; /* in HAVING: it uses an item that can't be computed twice */
} Block;

/* ---- Names and items (items.c) ---- */

Block *block_make(Resolver *resolver, Scope *input);

/* What a name that stands at `from` means at that level or an outer one; NULL if nothing. */
Node *level_find(Level *level, const Level *from, StringList name);

void block_add_items(Block *block, NodeList parsed);
NodeList block_add_generator(Block *block, Node *parsed, StringList names); /* its columns */
Node *item_expanded(Block *block, Item *item);
Item *item_at(Block *block, const Node *ordinal, const char *clause);
Item *item_of(const Block *block, Match in_output); /* NULL for no match */

/* Whether a key is the word ALL, and no column has that name. */
bool means_all(Block *block, const Node *parsed);

/* The Column for a call that is taken out. Equal calls share one. */
Node *block_take_out(Block *block, ComputedList *list, Node *parsed, Computed computed);

/* Raises the error for a call in a clause that can't hold it. */
[[noreturn]] void raise_misplaced(const Level *level, Node *parsed);

/* ---- Calls (aggregates.c, windows.c) ---- */

/* Either kind of parsed call. */
typedef struct ParsedCall {
    const char *name;
    NodeList args, filter;
    bool distinct, ignore_nulls;
} ParsedCall;

ParsedCall parsed_call(const Node *parsed);
bool has_null_flag(const Function *function); /* a second argument that means IGNORE NULLS */
NodeList resolve_call_arguments(Level *level, const Function *function, ParsedCall call);

Node *bind_aggregate(Level *level, const Function *function, Node *parsed);
Node *bind_grouping(Level *level, Node *parsed); /* grouping() or grouping_id() */
Node *bind_window(Level *level, Node *parsed);

/* The frame of a window that names none. `function` may be NULL. */
Node *default_frame(Context *cx, const Function *function, bool is_ordered);

/* The Window operators over `input`. */
Node *block_windows(Block *block, Node *input);

/* ---- Grouping (grouping.c, aggregation.c) ---- */

void block_add_keys(Block *block, NodeList parsed);

/* The key that is written just like this, or NULL. */
Computed *key_written_as(const Block *block, const Node *parsed);
Computed *key_equal_to(const Block *block, Node *expr);
Computed *key_named(Block *block, Node *parsed); /* that of the item with this name, or NULL */

/* A tree that is only for comparing. A leaf or a large expression has none, and stays
 * (canonical.c). */
bool has_canonical_form(const Node *expr);
Node *canonical_form(Context *cx, Node *expr);

[[noreturn]] void raise_without_grouping_sets(Context *cx);

/* The Aggregate or GroupingSets over `input`. */
Node *block_aggregate(Block *block, Node *input);

/* An expression of that clause in terms of the aggregation's columns; the same if there is none. */
Node *over_groups(Block *block, Clause clause, Node *expr);
NodeList all_over_groups(Block *block, Clause clause, NodeList exprs);

#endif
