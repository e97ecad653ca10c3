/* CREATE and DROP. */
#include "session/statements.h"

#include "base/map.h"
#include "storage/index.h"
#include "tree/properties.h"

static IfExists if_exists_of(const Statement *statement) {
    return statement->replace         ? IF_EXISTS_REPLACE
           : statement->if_not_exists ? IF_EXISTS_KEEP
                                      : IF_EXISTS_FAIL;
}

static Placement placement_of(Context *cx, const Statement *statement) {
    if (statement->global) {
        raise_error(cx, "UNSUPPORTED_FEATURE",
                    "Sessions share no views, so there are no GLOBAL ones. Leave that word out.");
    }
    return (Placement){statement->name, statement->temporary, if_exists_of(statement)};
}

static void check_names_differ(Context *cx, ColumnDefinitions columns) {
    Map seen = {};
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i].name;
        const char *earlier = map_get(&seen, name_hash(name));
        if (earlier && names_equal(earlier, name)) {
            raise_error(cx, "COLUMN_ALREADY_EXISTS",
                        "The column `%s` already exists. Give one of the two another name.", name);
        }
        map_put(cx, &seen, name_hash(name), (void *)name);
    }
}

/* As in Spark, the columns of PARTITIONED BY come last. Returns their old positions, in that order.
 */
static const size_t *move_partitions_last(Context *cx, const Statement *statement,
                                          ColumnDefinitions *columns) {
    StringList names = statement->partitioned_by;
    size_t count = columns->count;
    bool *is_partition = NEW_ARRAY(cx, bool, count);
    size_t *positions = NEW_ARRAY(cx, size_t, count);
    for (size_t i = names.count, end = count; i-- > 0 && count;) {
        size_t at = 0;
        while (at < count &&
               (is_partition[at] || !names_equal(columns->items[at].name, names.items[i]))) {
            at++;
        }
        if (at == count) {
            raise_error(cx, "COLUMN_NOT_DEFINED_IN_TABLE",
                        "PARTITIONED BY names `%s` twice, or the table has no such column.",
                        names.items[i]);
        }
        is_partition[at] = true;
        positions[--end] = at;
    }
    for (size_t at = 0, next = 0; at < count; at++) {
        if (!is_partition[at]) {
            positions[next++] = at;
        }
    }
    ColumnDefinitions moved = {};
    for (size_t i = 0; i < count; i++) {
        PUSH(cx, moved, columns->items[positions[i]]);
    }
    *columns = moved;
    return positions;
}

TableColumn *columns_of_files(Context *cx, ColumnDefinitions declared) {
    TableColumn *columns = NEW_ARRAY(cx, TableColumn, declared.count);
    for (size_t i = 0; i < declared.count; i++) {
        const ColumnDefinition *column = &declared.items[i];
        columns[i] = (TableColumn){.name = column->name, .type = column->type, .nullable = true};
    }
    return columns;
}

static FileDefinition files_of(Context *cx, const Statement *statement,
                               ColumnDefinitions declared) {
    size_t count = statement->options.count;
    Options options = {.keys = NEW_ARRAY(cx, const char *, count),
                       .values = NEW_ARRAY(cx, const char *, count),
                       .count = count};
    for (size_t i = 0; i < count; i++) {
        options.keys[i] = statement->options.items[i].key;
        options.values[i] = statement->options.items[i].value;
    }
    return (FileDefinition){option_get(options, "path"), statement->format, options,
                            columns_of_files(cx, declared), declared.count};
}

/* The columns of the statement's query, under the names that the statement gives them. */
static ColumnDefinitions named_columns(Context *cx, const Statement *statement, Journey *query) {
    ColumnDefinitions columns = columns_of_query(cx, query);
    StringList names = statement->column_names;
    cx->span = statement->name_span;
    if (names.count && names.count != columns.count) {
        bool is_view = statement->kind == STATEMENT_CREATE_VIEW;
        raise_error(cx, is_view ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH" : "ASSIGNMENT_ARITY_MISMATCH",
                    "`%s` names %zu columns, but its query has %zu.", last_part(statement->name),
                    names.count, columns.count);
    }
    for (size_t i = 0; i < names.count; i++) {
        columns.items[i].name = names.items[i];
    }
    check_names_differ(cx, columns);
    return columns;
}

void create_view(Context *cx, const Statement *statement) {
    if (!statement->query) {
        create_table(cx, statement);
        return;
    }
    Journey query = statement_journey(cx, statement);
    named_columns(cx, statement, &query);
    CatalogEntry entry;
    if (!statement->if_not_exists || !catalog_peek(cx, statement->name, &entry) ||
        statement->temporary != !entry.database) {
        catalog_add_view(cx, placement_of(cx, statement),
                         view_text(cx, statement, statement->temporary), statement->column_names);
    }
}

static const Table *table_of_query(Context *cx, const Statement *statement) {
    Journey rows = statement_journey(cx, statement);
    ColumnDefinitions columns = named_columns(cx, statement, &rows);
    const size_t *positions = move_partitions_last(cx, statement, &columns);
    NodeBuilder moved = {};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(cx, moved, plan_output(cx, rows.analyzed).items[positions[i]]);
    }
    rows.analyzed = make_project(cx, node_list(moved), rows.analyzed);
    const Table *table = table_with_rows(cx, table_of_columns(cx, statement->name, columns), &rows);
    cx->span = statement->name_span;
    return table;
}

void create_table(Context *cx, const Statement *statement) {
    CatalogEntry entry;
    if (statement->if_not_exists && catalog_peek(cx, statement->name, &entry) && entry.database) {
        return;
    }
    Placement place = placement_of(cx, statement);
    ColumnDefinitions declared = statement->columns;
    check_names_differ(cx, declared);
    move_partitions_last(cx, statement, &declared);
    FileDefinition files = files_of(cx, statement, declared);
    if (files.path && statement->query) {
        raise_error(cx, "UNSUPPORTED_FEATURE",
                    "planlab writes no files. With no path, the table is kept in memory.");
    }
    if (files.path) {
        catalog_open_files(cx, &files); /* so that a wrong path or option is reported here */
        catalog_add_files(cx, place, &files);
        return;
    }
    const Table *table = statement->query ? table_of_query(cx, statement)
                                          : table_of_columns(cx, statement->name, declared);
    if (!table->column_count) {
        raise_error(cx, "UNABLE_TO_INFER_SCHEMA",
                    "Give columns, a query, or files with OPTIONS (path '...').");
    }
    catalog_add_table(cx, place, table);
}

void drop_relation(Context *cx, const Statement *statement) {
    CatalogEntry entry;
    bool wants_view = statement->kind == STATEMENT_DROP_VIEW;
    if (catalog_peek(cx, statement->name, &entry) && entry.database &&
        entry.is_view != wants_view) {
        raise_error(cx, "WRONG_COMMAND_FOR_OBJECT_TYPE", "`%s` is a %s. Use DROP %s.", entry.name,
                    entry.is_view ? "view" : "table", entry.is_view ? "VIEW" : "TABLE");
    }
    if (!catalog_drop(cx, statement->name) && !statement->if_exists) {
        raise_no_table(cx, statement->name);
    }
}

void create_database(Context *cx, const Statement *statement) {
    catalog_add_database(cx, database_named(cx, statement), if_exists_of(statement));
}

void drop_database(Context *cx, const Statement *statement) {
    catalog_drop_database(cx, database_named(cx, statement), statement->if_exists,
                          statement->cascade);
}

void use_database(Context *cx, const Statement *statement) {
    catalog_use(cx, database_named(cx, statement));
}

static bool has_index(const Table *table, const char *name) {
    for (size_t i = 0; table && i < table->index_count; i++) {
        if (names_equal(table->indexes[i].name, name)) {
            return true;
        }
    }
    return false;
}

void create_index(Context *cx, const Statement *statement) {
    CatalogEntry entry = entry_named(cx, statement);
    if (!entry.table || !entry.table->in_memory) {
        raise_error(cx, "UNSUPPORTED_FEATURE",
                    "Only a table in memory can have an index. CACHE TABLE `%s` first.",
                    entry.name);
    }
    if (!statement->if_not_exists || !has_index(entry.table, statement->index)) {
        catalog_update(
            cx, statement->name,
            table_with_index(cx, entry.table, statement->index, statement->column_names));
    }
}

static bool drop_index_of(Context *cx, StringList name, const char *index) {
    CatalogEntry entry;
    bool found = catalog_find(cx, name, &entry) && has_index(entry.table, index);
    if (found) {
        catalog_update(cx, name, table_without_index(cx, entry.table, index));
    }
    return found;
}

void drop_index(Context *cx, const Statement *statement) {
    bool dropped = statement->name.count && drop_index_of(cx, statement->name, statement->index);
    CatalogListing listing = statement->name.count ? (CatalogListing){} : catalog_list(cx, nullptr);
    for (size_t i = 0; i < listing.count && !dropped; i++) {
        CatalogEntry *entry = &listing.items[i];
        dropped = (entry->database || entry->is_cached) &&
                  drop_index_of(cx, (StringList){&entry->name, 1}, statement->index);
    }
    if (!dropped && !statement->if_exists) {
        raise_error(cx, "INDEX_NOT_FOUND", "There is no index `%s`.", statement->index);
    }
}
