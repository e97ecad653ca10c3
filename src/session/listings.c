/* SHOW, DESCRIBE, and SET with no value. */
#include "session/statements.h"

#include "analyze/analyze.h"
#include "base/settings.h"
#include "expr/registry.h"

#include <fnmatch.h>
#include <stdlib.h>

typedef ARRAY(const char *) Cells;

#define NAMES(...)                                                                                 \
    ((StringList){(const char *[]){__VA_ARGS__},                                                   \
                  sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

static void add_cells(Context *cx, Cells *cells, StringList row) {
    for (size_t i = 0; i < row.count; i++) {
        PUSH(cx, *cells, row.items[i]);
    }
}

/* A pattern is globs apart by bars. */
static bool is_wanted(Context *cx, const Statement *statement, const char *name) {
    if (!statement->pattern) {
        return true;
    }
    for (char *rest = string_copy(cx, statement->pattern); rest;) {
        if (fnmatch(strsep(&rest, "|"), name, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

static void send_names(Context *cx, const Statement *statement, RowSink *sink, const char *heading,
                       StringList names) {
    Cells cells = {};
    for (size_t i = 0; i < names.count; i++) {
        if (is_wanted(cx, statement, names.items[i])) {
            PUSH(cx, cells, names.items[i]);
        }
    }
    sink_send_strings(cx, sink, NAMES(heading), cells.items, cells.count);
}

void show_settings(Context *cx, const Statement *statement, RowSink *sink) {
    const Setting *only = statement->key ? setting_named(cx, statement->key) : nullptr;
    StringList heading = NAMES("key", "value", "meaning");
    heading.count -= only != nullptr;
    Cells cells = {};
    for (const Setting *setting = all_settings; setting < all_settings + setting_count; setting++) {
        if (!only || setting == only) {
            const char *row[] = {setting->key, setting_show(cx, cx->settings, setting),
                                 setting->meaning};
            add_cells(cx, &cells, (StringList){row, heading.count});
        }
    }
    sink_send_strings(cx, sink, heading, cells.items, cells.count);
}

static Node *string_literal(Context *cx, const char *string) {
    return make_literal(cx, value_string(string_view(string, strlen(string))),
                        type_of(TYPE_STRING));
}

void show_relations(Context *cx, const Statement *statement, RowSink *sink) {
    bool only_views = statement->kind == STATEMENT_SHOW_VIEWS;
    CatalogListing listing = catalog_list(cx, database_named(cx, statement));
    Type boolean = type_of(TYPE_BOOLEAN);
    NodeBuilder rows = {};
    for (const CatalogEntry *entry = listing.items; entry != listing.items + listing.count;
         entry++) {
        if ((!only_views || entry->is_view || !entry->database) &&
            is_wanted(cx, statement, entry->name)) {
            PUSH(cx, rows,
                 make_row(cx, NODES(cx, string_literal(cx, entry->database ? entry->database : ""),
                                    string_literal(cx, entry->name),
                                    make_literal(cx, value_integer(!entry->database), boolean))));
        }
    }
    Type string = type_of(TYPE_STRING);
    NodeList columns =
        NODES(cx, make_column(cx, fresh_id(cx), "namespace", string),
              make_column(cx, fresh_id(cx), only_views ? "viewName" : "tableName", string),
              make_column(cx, fresh_id(cx), "isTemporary", boolean));
    journey_run(cx, &(Journey){.analyzed = make_local_relation(cx, columns, node_list(rows))},
                sink);
}

void show_databases(Context *cx, const Statement *statement, RowSink *sink) {
    send_names(cx, statement, sink, "namespace", catalog_databases(cx));
}

void show_functions(Context *cx, const Statement *statement, RowSink *sink) {
    Cells names = {};
    add_cells(cx, &names, function_names(cx));
    add_cells(cx, &names, syntax_function_names());
    qsort(names.items, names.count, sizeof *names.items, string_order);
    send_names(cx, statement, sink, "function", (StringList){names.items, names.count});
}

/* A table's own list also has the columns that no query may read. */
static ColumnDefinitions described_columns(Context *cx, const Statement *statement) {
    const Table *table = statement->query ? nullptr : entry_named(cx, statement).table;
    if (table) {
        return columns_of_table(cx, table);
    }
    Journey query =
        statement->query ? statement_journey(cx, statement) : view_journey(cx, statement->name);
    return columns_of_query(cx, &query);
}

void show_columns(Context *cx, const Statement *statement, RowSink *sink) {
    ColumnDefinitions columns = described_columns(cx, statement);
    Cells names = {};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(cx, names, columns.items[i].name);
    }
    send_names(cx, statement, sink, "col_name", (StringList){names.items, names.count});
}

static void add_partitions(Context *cx, Cells *cells, const Table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (column->is_partition && (i == 0 || !column[-1].is_partition)) {
            add_cells(
                cx, cells,
                NAMES("# Partition Information", "", "", "# col_name", "data_type", "comment"));
        }
        if (column->is_partition) {
            add_cells(cx, cells, NAMES(column->name, type_name(cx, column->type), nullptr));
        }
    }
}

static void add_details(Context *cx, Cells *cells, const CatalogEntry *entry) {
    const Table *table = entry->table;
    add_cells(cx, cells, NAMES("", "", "", "# Detailed Table Information", "", ""));
    if (entry->is_view) {
        add_cells(cx, cells, NAMES("View Text", entry->view->sql, ""));
    }
    if (table) {
        const char *size = string_format(cx, "%lld bytes", (long long)table->size_in_bytes);
        add_cells(cx, cells, NAMES("Provider", table->format, "", "Statistics", size, ""));
    }
    if (table && table->location) {
        add_cells(cx, cells, NAMES("Location", table->location, ""));
    }
    for (size_t i = 0; table && i < table->index_count; i++) {
        add_cells(cx, cells, NAMES("Index", table->indexes[i].name, ""));
    }
}

void describe(Context *cx, const Statement *statement, RowSink *sink) {
    ColumnDefinitions columns = described_columns(cx, statement);
    Cells cells = {};
    for (size_t i = 0; i < columns.count; i++) {
        add_cells(cx, &cells,
                  NAMES(columns.items[i].name, type_name(cx, columns.items[i].type), nullptr));
    }
    CatalogEntry entry = statement->query ? (CatalogEntry){} : entry_named(cx, statement);
    if (entry.table) {
        add_partitions(cx, &cells, entry.table);
    }
    if (statement->extended && !statement->query) {
        add_details(cx, &cells, &entry);
    }
    sink_send_strings(cx, sink, NAMES("col_name", "data_type", "comment"), cells.items,
                      cells.count);
}
