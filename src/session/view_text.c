/* A view is kept as text, and its names are looked up at each use. So before it is defined, they
 * are checked not to lead back to it, and each table of a database gets that database's name, which
 * no later temporary view can hide. */
#include "session/statements.h"

#include "analyze/analyze.h"
#include "base/map.h"
#include "sql/printer.h"

typedef struct CteName {
    const struct CteName *outer;
    const char *name;
} CteName;

typedef struct Definition {
    const char *database; /* NULL if the view is temporary */
    const char *name;
    Map visited;   /* views, by address */
    Map qualified; /* the database to write, by the offset of a name in the statement */
} Definition;

typedef struct Walk {
    Definition *definition;
    const CteName *ctes;
    bool is_own_text; /* and not that of a view that it reads */
} Walk;

static Node *visit(Context *cx, Node *node, void *argument);

static bool is_cte(const CteName *ctes, StringList name) {
    while (ctes && !(name.count == 1 && names_equal(ctes->name, name.items[0]))) {
        ctes = ctes->outer;
    }
    return ctes != nullptr;
}

/* Whether the name of this entry will mean the new view. */
static bool leads_back(const Definition *definition, const CatalogEntry *entry) {
    if (!names_equal(entry->name, definition->name)) {
        return false;
    }
    return entry->database
               ? definition->database && names_equal(entry->database, definition->database)
               : !definition->database;
}

static void visit_relation(Context *cx, const Walk *walk, const Node *relation) {
    Definition *definition = walk->definition;
    StringList name = relation->unresolved_relation.name;
    CatalogEntry entry;
    if (is_cte(walk->ctes, name) || !catalog_peek(cx, name, &entry)) {
        return;
    }
    if (leads_back(definition, &entry)) {
        raise_error_at(cx, relation->span, "RECURSIVE_VIEW",
                       "The view `%s` would read itself. Give it another name.", definition->name);
    }
    if (walk->is_own_text && name.count == 1 && entry.database) {
        map_put(cx, &definition->qualified, relation->span.start,
                (char *)sql_name(cx, entry.database));
    }
    const View *view = entry.view;
    if (view && !map_get(&definition->visited, (uintptr_t)view)) {
        map_put(cx, &definition->visited, (uintptr_t)view, definition);
        visit(cx, view_query(cx, view, relation->span), &(Walk){.definition = definition});
    }
}

static void visit_with(Context *cx, Walk walk, const Node *with) {
    FOR_EACH(definition, with->unresolved_with.definitions) {
        visit(cx, definition, &walk);
        CteName *cte = NEW(cx, CteName);
        *cte = (CteName){walk.ctes, definition->subquery_alias.name.items[0]};
        walk.ctes = cte;
    }
    visit(cx, with->unresolved_with.body, &walk);
}

static Node *visit(Context *cx, Node *node, void *argument) {
    const Walk *walk = argument;
    check_stack(cx);
    if (node->kind == NODE_UNRESOLVED_RELATION) {
        visit_relation(cx, walk, node);
    } else if (node->kind == NODE_UNRESOLVED_WITH) {
        visit_with(cx, *walk, node);
    } else if (node_contains_kind(node, NODE_UNRESOLVED_RELATION)) {
        node_map(cx, node, visit, argument);
    }
    return node;
}

const char *view_text(Context *cx, const Statement *statement, bool is_temporary) {
    Definition definition = {.database = is_temporary ? nullptr : database_of(cx, statement->name),
                             .name = last_part(statement->name)};
    visit(cx, statement->query, &(Walk){.definition = &definition, .is_own_text = true});

    Text text = text_make(cx);
    for (size_t i = 0; statement->query_text[i]; i++) {
        const char *database = map_get(&definition.qualified, statement->query_span.start + i);
        if (database) {
            bool follows_word = i > 0 && statement->query_text[i - 1] != ' '; /* FROM`t` */
            text_format(&text, "%s%s.", follows_word ? " " : "", database);
        }
        text_add_char(&text, statement->query_text[i]);
    }
    return text_string(&text);
}
