/* What a name in FROM means: a CTE, a view or a table. Each use gets columns with new ids. */
#include "analyze/analyze.h"
#include "analyze/resolver.h"
#include "storage/catalog.h"

/* In nodes. Where each definition uses the last one twice, copies would double at each step. */
enum { LARGEST_COPIED_VIEW = 1000, LARGEST_COPIED_CTE = 200000 };

typedef struct Cte {
    struct Cte *outer;
    StringList name; /* of one part, unless it stands for a view */
    uint64_t hash;
    int64_t id;
    Node *definition; /* NULL while that of a recursive one is resolved */
    NodeList columns;
    Level *correlated_with; /* the nearest enclosing query whose columns it uses, or NULL */
    bool is_used;
} Cte;

typedef struct OpenView {
    struct OpenView *outer;
    const View *view;
} OpenView;

/* ---- CTEs ---- */

static void define_cte(Resolver *resolver, Node *parsed, bool recursive) {
    Context *cx = resolver->cx;
    Cte *cte = NEW(cx, Cte);
    *cte = (Cte){.outer = resolver->ctes, .name = parsed->subquery_alias.name, .id = fresh_id(cx)};
    cte->hash = name_hash(cte->name.items[0]);
    resolver->ctes = recursive ? cte : cte->outer;

    uint64_t started = resolver->clock;
    Resolved definition = resolve_query(resolver, parsed);
    cte->definition = definition.plan;
    cte->columns = scope_columns(cx, definition.scope);
    cte->correlated_with = level_used_since(resolver->outer, started);
    resolver->ctes = cte;
    PUSH(cx, resolver->finished_ctes, cte);
}

static void check_cte_names(Context *cx, NodeList definitions) {
    Scope names = {};
    FOR_EACH(definition, definitions) {
        StringList name = definition->subquery_alias.name;
        if (scope_find(cx, &names, name).entry) {
            raise_error_at(cx, definition->span, "DUPLICATED_CTE_NAMES",
                           "CTE definition can't have duplicate names: %s.", quoted_name(cx, name));
        }
        Node *named = make_column(cx, 0, name.items[0], type_of(TYPE_VOID));
        PUSH(cx, names.entries, scope_entry(named, NO_QUALIFIER));
    }
}

Node *with_finished_ctes(Resolver *resolver, Node *root) {
    while (resolver->finished_ctes.count) {
        const Cte *cte = resolver->finished_ctes.items[--resolver->finished_ctes.count];
        if (cte->is_used) {
            root =
                make_with_cte(resolver->cx, cte->id, last_part(cte->name), cte->definition, root);
        }
    }
    return root;
}

Resolved resolve_with(Resolver *resolver, Node *parsed) {
    Cte *outer = resolver->ctes;
    check_cte_names(resolver->cx, parsed->unresolved_with.definitions);
    FOR_EACH(definition, parsed->unresolved_with.definitions) {
        define_cte(resolver, definition, parsed->unresolved_with.recursive);
    }
    Resolved body = resolve_query(resolver, parsed->unresolved_with.body);
    body.scope->below = nullptr; /* as in Spark, nothing is recovered through WITH */
    resolver->ctes = outer;
    if (resolver->focus->outer->parsed == parsed) { /* it is the root */
        body.plan = with_finished_ctes(resolver, body.plan);
    }
    return body;
}

/* A correlated CTE has other rows for each outer row, so it can't be computed once: it is copied.
 */
static Resolved refer_to_cte(Resolver *resolver, Cte *cte) {
    Context *cx = resolver->cx;
    if (!cte->definition) {
        raise_error(cx, "UNSUPPORTED_FEATURE.RECURSIVE_CTE", "Recursive CTEs are not supported.");
    }
    if (cte->correlated_with) {
        if (cte->definition->size > LARGEST_COPIED_CTE) {
            raise_error(cx, "TOO_DEEPLY_NESTED",
                        "The CTE %s uses columns of an enclosing query, so each use is a copy, and "
                        "it is too large for that.",
                        quoted_name(cx, cte->name));
        }
        cte->correlated_with->last_use = ++resolver->clock;
        Node *copy = plan_copy(cx, cte->definition);
        return (Resolved){copy, scope_of(cx, plan_output(cx, copy), cte->name)};
    }
    cte->is_used = true;
    NodeList columns = nodes_copy(cx, cte->columns.items, cte->columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        columns.items[i] = fresh_column(cx, columns.items[i]);
    }
    Node *reference = make_cte_reference(cx, cte->id, last_part(cte->name), columns);
    return (Resolved){make_subquery_alias(cx, cte->name, reference),
                      scope_of(cx, columns, cte->name)};
}

/* ---- Views and tables ---- */

Node *view_query(Context *cx, const View *view, Span at) {
    return view->sql ? parse_view(cx, view->sql, at) : view->frame.build(cx, view->frame.recipe);
}

/* A view sees neither the CTEs nor the columns around its use. */
static Resolved expand_view(Resolver *resolver, const View *view, StringList name) {
    Context *cx = resolver->cx;
    for (const OpenView *open = resolver->view; open; open = open->outer) {
        if (open->view == view) {
            raise_error(cx, "RECURSIVE_VIEW", "The view %s refers to itself.",
                        quoted_name(cx, name));
        }
    }
    Node *parsed = view_query(cx, view, cx->span);
    if (view->columns.count) {
        parsed = make_column_aliases(cx, view->columns, parsed);
    }
    parsed = focus_step(resolver, "ResolveRelations", make_subquery_alias(cx, name, parsed));

    Resolver before = *resolver;
    OpenView open = {resolver->view, view};
    resolver->view = &open;
    resolver->outer = nullptr;
    resolver->ctes = nullptr;
    Resolved result = resolve_query(resolver, parsed);
    resolver->view = before.view;
    resolver->outer = before.outer;
    resolver->ctes = before.ctes;
    return result;
}

/* The first use of a large view is a copy, and all later ones share a CTE. */
static Resolved read_view(Resolver *resolver, const View *view, StringList name) {
    Context *cx = resolver->cx;
    Cte *shared = map_get(&resolver->large_views, (uintptr_t)view);
    if (shared && shared->definition) {
        return refer_to_cte(resolver, shared);
    }
    Resolved copy = expand_view(resolver, view, name);
    if (shared) {
        *shared = (Cte){.name = name,
                        .id = fresh_id(cx),
                        .definition = copy.plan,
                        .columns = scope_columns(cx, copy.scope)};
        PUSH(cx, resolver->finished_ctes, shared);
        return refer_to_cte(resolver, shared);
    }
    if (copy.plan->size > LARGEST_COPIED_VIEW && deterministic(copy.plan)) {
        map_put(cx, &resolver->large_views, (uintptr_t)view, NEW(cx, Cte));
    }
    return copy;
}

NodeList fresh_table_columns(Context *cx, const Table *table) {
    NodeList columns = {NEW_UNINITIALIZED(cx, Node *, table->column_count), table->column_count};
    for (size_t i = 0; i < columns.count; i++) {
        columns.items[i] =
            make_column(cx, fresh_id(cx), table->columns[i].name, table->columns[i].type);
    }
    return columns;
}

static Resolved read_table(Context *cx, const Table *table, StringList name) {
    NodeList columns = fresh_table_columns(cx, table);
    return (Resolved){make_subquery_alias(cx, name, make_relation(cx, table, columns)),
                      scope_of(cx, columns, name)};
}

/* Within a view, a bare name belongs to the database in which the view was defined. */
static bool find_entry(Resolver *resolver, StringList name, CatalogEntry *entry) {
    Context *cx = resolver->cx;
    const char *database = resolver->view ? resolver->view->view->database : nullptr;
    if (database && name.count == 1 && !names_equal(database, catalog_current_database(cx)) &&
        (!catalog_peek(cx, name, entry) || entry->database)) {
        const char *parts[] = {database, name.items[0]};
        return catalog_find(cx, (StringList){parts, 2}, entry);
    }
    return catalog_find(cx, name, entry);
}

static StringList full_name(Context *cx, const CatalogEntry *entry) {
    const char **parts = NEW_ARRAY(cx, const char *, 3);
    parts[0] = "spark_catalog";
    parts[1] = entry->database;
    parts[2] = entry->name;
    return entry->database ? (StringList){parts, 3} : (StringList){parts + 2, 1};
}

Resolved resolve_table(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    StringList name = parsed->unresolved_relation.name;
    uint64_t hash = resolver->ctes ? name_hash(name.items[0]) : 0;
    for (Cte *cte = resolver->ctes; cte && name.count == 1; cte = cte->outer) {
        if (cte->hash == hash && names_equal(cte->name.items[0], name.items[0])) {
            return refer_to_cte(resolver, cte);
        }
    }
    CatalogEntry entry;
    if (!find_entry(resolver, name, &entry)) {
        raise_no_table(cx, name);
    }
    return entry.table ? read_table(cx, entry.table, full_name(cx, &entry))
                       : read_view(resolver, entry.view, full_name(cx, &entry));
}
