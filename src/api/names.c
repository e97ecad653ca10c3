/* What the names in a frame's SQL mean. Once it is prepared they keep that meaning against later
 * views of frames, so that `t = filter(table("t"))` can become the view `t`. */
#include "api/builder.h"

#include "analyze/analyze.h"

typedef struct Mentions {
    NodeBuilder relations;
    Map ctes; /* by the hash of the name */
} Mentions;

static Node *find_mentions(Context *cx, Node *node, void *argument) {
    Mentions *mentions = argument;
    if (node->kind == NODE_UNRESOLVED_RELATION && node->unresolved_relation.name.count == 1) {
        PUSH(cx, mentions->relations, node);
    } else if (node->kind == NODE_UNRESOLVED_WITH) {
        FOR_EACH(cte, node->unresolved_with.definitions) {
            map_put(cx, &mentions->ctes, name_hash(cte->subquery_alias.name.items[0]), cte);
        }
    }
    return nullptr;
}

/* ---- What a view of a frame hides ---- */

typedef struct Lookup {
    StringList name;
    CatalogEntry entry;
} Lookup;

/* A database's table is looked up at each use, so it needs no opening now. */
static void hold_entry(Context *cx, void *argument) {
    Lookup *lookup = argument;
    Arena *outer = use_arena(cx, &cx->session->arena);
    (lookup->entry.database ? catalog_peek : catalog_find)(cx, lookup->name, &lookup->entry);
    cx->arena = outer;
}

/* Files that can't be read serve no frame, and so don't stand in the view's way. */
const CatalogEntry *entry_to_hide(Context *cx, StringList name) {
    Lookup *lookup = NEW(cx, Lookup);
    lookup->name = name;
    const CatalogEntry *entry = &lookup->entry;
    bool hides = catalog_peek(cx, name, &lookup->entry) && (!entry->is_view || entry->view->sql);
    return hides && try_to(cx, hold_entry, lookup) ? entry : nullptr;
}

/* What the name meant when the frame was prepared, if that has been hidden; else NULL. */
static const CatalogEntry *hidden_since(const planlab_frame *frame, StringList name) {
    const planlab_session *session = frame->session;
    for (size_t i = frame->hidden_before; frame->is_prepared && i < session->hidden.count; i++) {
        if (name.count == 1 && names_equal(session->hidden.items[i].name, name.items[0])) {
            return &session->hidden.items[i];
        }
    }
    return nullptr;
}

static Node *plan_of_hidden(Context *cx, const CatalogEntry *hidden, const Node *relation) {
    if (hidden->database) {
        StringList qualified = {NEW_ARRAY(cx, const char *, 2), 2};
        qualified.items[0] = hidden->database;
        qualified.items[1] = hidden->name;
        return make_unresolved_relation(cx, qualified);
    }
    Node *plan = hidden->table ? make_unresolved_source(cx, hidden->table)
                               : view_query(cx, hidden->view, relation->span);
    if (!hidden->table && hidden->view->columns.count) {
        plan = make_column_aliases(cx, hidden->view->columns, plan);
    }
    return make_subquery_alias(cx, relation->unresolved_relation.name, plan);
}

/* ---- Views of frames, which a frame pins ---- */

static PinnedView *pinned_view(const planlab_frame *frame, const Node *relation) {
    StringList name = relation->unresolved_relation.name;
    for (size_t i = 0; i < frame->views.count && name.count == 1; i++) {
        if (names_equal(frame->views.items[i].name, name.items[0])) {
            return &frame->views.items[i];
        }
    }
    return nullptr;
}

/* Whether a CTE around a view would capture a name within it. The catalog expands such a view. */
static bool is_captured(Context *cx, const planlab_frame *frame, const Mentions *around) {
    Mentions within = {};
    node_transform(cx, frame_plan(cx, frame), find_mentions, &within);
    FOR_EACH(relation, node_list(within.relations)) {
        if (map_get(&around->ctes, name_hash(relation->unresolved_relation.name.items[0]))) {
            return true;
        }
    }
    return false;
}

void frame_pin_views(Context *cx, planlab_frame *frame, Node *query) {
    if (!frame->is_prepared) {
        frame->is_prepared = true;
        frame->hidden_before = frame->session->hidden.count;
    }
    Mentions mentions = {};
    node_transform(cx, query, find_mentions, &mentions);
    FOR_EACH(relation, node_list(mentions.relations)) {
        StringList name = relation->unresolved_relation.name;
        PinnedView *pinned = pinned_view(frame, relation);
        if (pinned) {
            pinned->mentions++;
            continue;
        }
        CatalogEntry entry;
        if (map_get(&mentions.ctes, name_hash(name.items[0])) || hidden_since(frame, name) ||
            !catalog_peek(cx, name, &entry) || !entry.is_view || entry.view->sql ||
            entry.is_cached) {
            continue;
        }
        planlab_frame *viewed = entry.view->frame.recipe;
        if (viewed == frame || (mentions.ctes.count && is_captured(cx, viewed, &mentions))) {
            continue;
        }
        Arena *outer = use_arena(cx, &frame->arena);
        frame_hold(viewed);
        arena_defer(cx, cx->arena, frame_release, viewed);
        PUSH(cx, frame->views, (PinnedView){string_copy(cx, name.items[0]), viewed, 1});
        cx->arena = outer;
    }
}

/* ---- The plan ---- */

typedef struct Expansion {
    Builder *builder;
    const planlab_frame *frame;
    Mentions mentions;
} Expansion;

static Node *expand_name(Context *cx, Node *node, void *argument) {
    const Expansion *expansion = argument;
    if (node->kind != NODE_UNRESOLVED_RELATION) {
        return nullptr;
    }
    StringList name = node->unresolved_relation.name;
    const PinnedView *view = pinned_view(expansion->frame, node);
    if (view) {
        return make_subquery_alias(cx, name, builder_view(expansion->builder, view->frame));
    }
    const CatalogEntry *hidden = hidden_since(expansion->frame, name);
    bool is_cte = map_get(&expansion->mentions.ctes, name_hash(name.items[0]));
    return hidden && !is_cte ? plan_of_hidden(cx, hidden, node) : nullptr;
}

Node *frame_query(Context *cx, Builder *builder, const planlab_frame *frame, Node *query) {
    if (!frame->views.count && frame->hidden_before == frame->session->hidden.count) {
        return query;
    }
    Expansion expansion = {.builder = builder, .frame = frame};
    node_transform(cx, query, find_mentions, &expansion.mentions);
    return node_transform(cx, query, expand_name, &expansion);
}

Node *build_sql(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    const Statement *statement = phase_parse(cx, frame->sql);
    if (statement->kind != STATEMENT_QUERY) {
        raise_error(cx, "NOT_A_QUERY",
                    "This statement is no query, so prepare it to get its rows.");
    }
    return frame_query(cx, builder, frame, statement->query);
}
