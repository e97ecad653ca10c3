/* Which code carries out which statement. */
#include "session/statements.h"

#include "session/session.h"

CatalogEntry entry_named(Context *cx, const Statement *statement) {
    CatalogEntry entry;
    if (!catalog_find(cx, statement->name, &entry)) {
        raise_no_table(cx, statement->name);
    }
    return entry;
}

const char *database_named(Context *cx, const Statement *statement) {
    StringList name = statement->name;
    if (name.count > 2 || (name.count == 2 && !names_equal(name.items[0], "spark_catalog"))) {
        raise_error(cx, "SCHEMA_NOT_FOUND", "Databases don't nest, so `%s` holds none.",
                    name.items[name.count - 2]);
    }
    return name.count ? last_part(name) : nullptr;
}

const char *database_of(Context *cx, StringList table_name) {
    return table_name.count > 1 ? table_name.items[table_name.count - 2]
                                : catalog_current_database(cx);
}

Journey view_journey(Context *cx, StringList name) {
    return (Journey){.parsed = make_unresolved_relation(cx, name)};
}

Journey statement_journey(Context *cx, const Statement *statement) {
    if (statement->kind == STATEMENT_EXPLAIN) {
        return statement_journey(cx, statement->explained);
    }
    if (!statement->query) {
        raise_error(cx, "NOT_A_QUERY", "This statement holds no query, so it has no plan to show.");
    }
    Journey journey = {.sql = statement->query_text, .parsed = statement->query};
    if (statement->kind == STATEMENT_INSERT) {
        journey.analyzed = analyze_rows_for(cx, statement);
    }
    return journey;
}

static void run_query(Context *cx, const Statement *statement, RowSink *sink) {
    Journey journey = statement_journey(cx, statement);
    journey_run(cx, &journey, sink);
}

static void explain(Context *cx, const Statement *statement, RowSink *sink) {
    Journey journey = statement_journey(cx, statement);
    sink_send_text(cx, sink, "plan", journey_explain(cx, &journey, statement->mode));
}

static void set(Context *cx, const Statement *statement, RowSink *sink) {
    if (!statement->value) {
        show_settings(cx, statement, sink);
        return;
    }
    sink->begin(cx, sink, NO_NODES);
    session_set(cx, statement->key, statement->value);
    sink->end(cx, sink);
}

static void reset(Context *cx, const Statement *statement) {
    for (size_t i = 0; i < (statement->key ? 1 : setting_count); i++) {
        session_set(cx, statement->key ? statement->key : all_settings[i].key, nullptr);
    }
}

static const struct {
    Listing *with_rows;
    Command *without;
} handlers[] = {
    [STATEMENT_QUERY] = {.with_rows = run_query},
    [STATEMENT_EXPLAIN] = {.with_rows = explain},
    [STATEMENT_SET] = {.with_rows = set},
    [STATEMENT_RESET] = {.without = reset},
    [STATEMENT_CREATE_VIEW] = {.without = create_view},
    [STATEMENT_CREATE_TABLE] = {.without = create_table},
    [STATEMENT_INSERT] = {.without = insert_rows},
    [STATEMENT_DROP_TABLE] = {.without = drop_relation},
    [STATEMENT_DROP_VIEW] = {.without = drop_relation},
    [STATEMENT_TRUNCATE] = {.without = truncate_table},
    [STATEMENT_CREATE_DATABASE] = {.without = create_database},
    [STATEMENT_DROP_DATABASE] = {.without = drop_database},
    [STATEMENT_USE] = {.without = use_database},
    [STATEMENT_CACHE] = {.without = cache_table},
    [STATEMENT_UNCACHE] = {.without = uncache_table},
    [STATEMENT_REFRESH] = {.without = refresh_table},
    [STATEMENT_SHOW_TABLES] = {.with_rows = show_relations},
    [STATEMENT_SHOW_VIEWS] = {.with_rows = show_relations},
    [STATEMENT_SHOW_DATABASES] = {.with_rows = show_databases},
    [STATEMENT_SHOW_FUNCTIONS] = {.with_rows = show_functions},
    [STATEMENT_SHOW_COLUMNS] = {.with_rows = show_columns},
    [STATEMENT_DESCRIBE_TABLE] = {.with_rows = describe},
    [STATEMENT_DESCRIBE_QUERY] = {.with_rows = describe},
    [STATEMENT_ANALYZE] = {.without = analyze_table},
    [STATEMENT_CREATE_INDEX] = {.without = create_index},
    [STATEMENT_DROP_INDEX] = {.without = drop_index},
};

void statement_run(Context *cx, const Statement *statement, RowSink *sink) {
    cx->span = statement->name_span;
    if (handlers[statement->kind].with_rows) {
        handlers[statement->kind].with_rows(cx, statement, sink);
        return;
    }
    sink->begin(cx, sink, NO_NODES); /* first, so that no allocation can fail after the change */
    if (handlers[statement->kind].without) {
        handlers[statement->kind].without(cx, statement);
    }
    sink->end(cx, sink);
}

const Statement *statements_run_to_last(Context *cx, const char *script, size_t *start) {
    const Statement *held = nullptr;
    for (size_t at = 0, left = strlen(script); left > 0;) {
        ScriptScanner scanner = {};
        size_t length = script_find_end(&scanner, script + at, left, true) ? scanner.offset : left;
        if (scanner.has_words) {
            if (held) {
                statement_run(cx, held, sink_dropping_rows(cx));
            }
            *start = at;
            held = phase_parse(cx, string_copy_bytes(cx, script + at, length));
        }
        at += length;
        left -= length;
    }
    return held ? held : phase_parse(cx, "");
}
