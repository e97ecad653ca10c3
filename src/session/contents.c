/* The statements that fill, empty or measure a table. */
#include "session/statements.h"

#include "analyze/analyze.h"
#include "storage/index.h"
#include "storage/statistics.h"
#include "storage/writer.h"
#include "tree/properties.h"

ColumnDefinitions columns_of_query(Context *cx, Journey *query) {
    journey_advance(cx, query, PHASE_ANALYZED);
    ColumnDefinitions columns = {};
    FOR_EACH(column, plan_output(cx, query->analyzed)) {
        PUSH(cx, columns, (ColumnDefinition){column->column.name, column->type, false});
    }
    return columns;
}

ColumnDefinitions columns_of_table(Context *cx, const Table *table) {
    ColumnDefinitions columns = {};
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        PUSH(cx, columns, (ColumnDefinition){column->name, column->type, column->required});
    }
    return columns;
}

const Table *table_of_columns(Context *cx, StringList name, ColumnDefinitions columns) {
    TableColumn *made = NEW_ARRAY(cx, TableColumn, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const ColumnDefinition *column = &columns.items[i];
        made[i] =
            (TableColumn){.name = column->name, .type = column->type, .required = column->not_null};
    }
    return table_create(cx, database_of(cx, name), last_part(name), made, columns.count);
}

/* ---- From a query into a table ---- */

typedef struct TableSink {
    RowSink sink;
    const Table *table;
    TableWriter *writer;
    size_t batches;
} TableSink;

static void begin_rows(Context *cx, RowSink *sink, NodeList) {
    TableSink *self = (TableSink *)sink;
    self->writer = writer_begin(cx, self->table);
}

static bool add_rows(Context *cx, void *sink, const Batch *batch) {
    TableSink *self = sink;
    writer_add(cx, self->writer, self->batches++, batch);
    return true;
}

static void end_rows(Context *cx, RowSink *sink) {
    TableSink *self = (TableSink *)sink;
    self->table = writer_finish(cx, self->writer);
}

const Table *table_with_rows(Context *cx, const Table *table, Journey *rows) {
    TableSink sink = {.sink = {begin_rows, add_rows, end_rows, nullptr}, .table = table};
    journey_run(cx, rows, &sink.sink);
    return sink.table;
}

static const Table *writable_table(Context *cx, const Statement *statement) {
    CatalogEntry entry = entry_named(cx, statement);
    if (entry.is_view) {
        raise_error(cx, "EXPECT_TABLE_NOT_VIEW", "`%s` is a view, which can't be written to.",
                    entry.name);
    }
    if (entry.is_cached || !entry.table->in_memory) {
        raise_error(cx, "UNSUPPORTED_INSERT",
                    "`%s` reads files, and planlab writes none. Copy it into memory with CREATE "
                    "TABLE ... AS SELECT.",
                    entry.name);
    }
    return entry.table;
}

static const Table *emptied(Context *cx, const Table *table) {
    const Table *empty =
        table_create(cx, table->database, table->name, table->columns, table->column_count);
    for (size_t i = 0; i < table->index_count; i++) {
        const TableIndex *index = &table->indexes[i];
        StringList names = {NEW_ARRAY(cx, const char *, index->column_count), index->column_count};
        for (size_t j = 0; j < names.count; j++) {
            names.items[j] = table->columns[index->columns[j]].name;
        }
        empty = table_with_index(cx, empty, index->name, names);
    }
    return empty;
}

Node *analyze_rows_for(Context *cx, const Statement *insert) {
    return analyze_insert(cx, insert, columns_of_table(cx, writable_table(cx, insert)));
}

void insert_rows(Context *cx, const Statement *statement) {
    if (statement->overwrite && statement->partition.count) {
        raise_error(cx, "UNSUPPORTED_FEATURE",
                    "A table in memory has no partitions, so OVERWRITE can't replace just one.");
    }
    const Table *table = writable_table(cx, statement);
    Journey rows = statement_journey(cx, statement);
    catalog_update(cx, statement->name,
                   table_with_rows(cx, statement->overwrite ? emptied(cx, table) : table, &rows));
}

void truncate_table(Context *cx, const Statement *statement) {
    catalog_update(cx, statement->name, emptied(cx, writable_table(cx, statement)));
}

/* ---- Caching and statistics ---- */

static const Table *rows_in_memory(Context *cx, StringList name, Journey *rows) {
    return table_with_rows(cx, table_of_columns(cx, name, columns_of_query(cx, rows)), rows);
}

void cache_table(Context *cx, const Statement *statement) {
    const Table *rows = nullptr;
    if (statement->query) {
        Journey query = statement_journey(cx, statement);
        rows = rows_in_memory(cx, statement->name, &query);
        const char *text = view_text(cx, statement, true);
        cx->span = statement->name_span;
        catalog_add_view(cx, (Placement){statement->name, true, IF_EXISTS_FAIL}, text,
                         (StringList){});
    } else if (entry_named(cx, statement).is_view) {
        Journey query = view_journey(cx, statement->name);
        rows = rows_in_memory(cx, statement->name, &query);
    }
    catalog_cache(cx, statement->name, rows);
}

void uncache_table(Context *cx, const Statement *statement) {
    CatalogEntry entry;
    if (!statement->name.count) {
        catalog_uncache_all(cx);
    } else if (catalog_peek(cx, statement->name, &entry)) {
        catalog_uncache(cx, statement->name);
    } else if (!statement->if_exists) {
        raise_no_table(cx, statement->name);
    }
}

/* Looking a table up reads its files anew if they changed, but not the rows that are cached. */
void refresh_table(Context *cx, const Statement *statement) {
    CatalogEntry entry = entry_named(cx, statement);
    if (entry.is_view && entry.is_cached) {
        catalog_uncache(cx, statement->name);
    }
    if (!entry.is_view) {
        catalog_uncache_views(cx);
    }
    if (entry.is_cached) {
        cache_table(cx, statement);
    }
}

void analyze_table(Context *cx, const Statement *statement) {
    CatalogEntry entry = entry_named(cx, statement);
    if (!entry.table) {
        raise_error(cx, "UNSUPPORTED_FEATURE.ANALYZE_VIEW",
                    "`%s` is a view. Analyze the tables that it reads, or CACHE it first.",
                    entry.name);
    }
    table_analyze(cx, entry.table, statement->column_names);
}
