/* The files that pass between us and spark_driver.py.
 *
 * Rows go both ways as JSON arrays, one a line. A value is its text as CAST spells it, hexadecimal
 * for binary, a list for an array, or null. The reply's first line holds the time or the error. */
#include "base/system.h"
#include "lab/spark.h"
#include "storage/plain_csv.h"
#include "storage/scan.h"
#include "types/cast.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- The request ---- */

static void add_string(Text *text, const char *string) {
    text_add_json(text, string, strlen(string));
}

static void add_value(Text *text, Type type, Value value, Text *scratch) {
    if (value.is_null) {
        text_add(text, "null");
        return;
    }
    if (type.kind == TYPE_ARRAY) {
        text_add_char(text, '[');
        for (size_t i = 0; i < value.array.count; i++) {
            text_add(text, i ? "," : "");
            add_value(text, type_element(type), value.array.items[i], scratch);
        }
        text_add_char(text, ']');
        return;
    }
    scratch->length = 0;
    for (size_t i = 0; type.kind == TYPE_BINARY && i < value.string.length; i++) {
        text_format(scratch, "%02X", (uint8_t)string_data(&value.string)[i]);
    }
    if (type.kind != TYPE_BINARY) {
        value_format(scratch, type, value);
    }
    text_add_json(text, text_string(scratch), scratch->length);
}

static void write_rows(Context *cx, const Table *table, IntList ordinals, const char *path) {
    Text rows = text_make(cx);
    Text scratch = text_make(cx);
    Scan *scan = scan_columns(cx, table, ordinals);
    ScanCursor *cursor = scan_cursor_create(cx, scan);
    for (size_t morsel = 0; morsel < scan_morsel_count(scan); morsel++) {
        scan_seek(cx, cursor, morsel);
        for (const Batch *batch = nullptr; (batch = scan_next(cx, cursor));) {
            for (size_t nth = 0; nth < batch->selection.count; nth++) {
                text_add_char(&rows, '[');
                for (size_t i = 0; i < ordinals.count; i++) {
                    const Vector *column = &batch->columns[i];
                    text_add(&rows, i ? "," : "");
                    add_value(&rows, column->type,
                              vector_get(column, selected_row(batch->selection, nth)), &scratch);
                }
                text_add(&rows, "]\n");
            }
        }
    }
    file_replace(cx, path, text_string(&rows), rows.length);
}

static const char *absolute(Context *cx, const char *path) {
    char folder[4096];
    return *path == '/' || !getcwd(folder, sizeof folder)
               ? path
               : string_format(cx, "%s/%s", folder, path);
}

static void add_csv_options(Text *text, PlainCsv csv) {
    text_format(text, ",\"options\":{\"header\":%s,\"mode\":\"FAILFAST\",\"sep\":",
                csv.has_header ? "true" : "false");
    text_add_json(text, &csv.separator, 1);
    text_add(text, ",\"quote\":");
    text_add_json(text, &csv.quote, 1);
    text_add(text, ",\"escape\":");
    text_add_json(text, &csv.escape, 1);
    text_add_char(text, '}');
}

/* Spark reads Parquet and plain CSV itself. It would misread an untidy file, so that gets the same
 * treatment as a table in memory. */
static void add_source(Text *text, const Table *table, IntList ordinals, const char *rows_path) {
    Context *cx = text->cx;
    PlainCsv csv = {};
    bool is_csv = !table->in_memory && table_is_plain_csv(cx, table, &csv);
    bool is_parquet = !table->in_memory && strcmp(table->format, "parquet") == 0;
    text_format(text,
                ",\"format\":\"%s\",\"path\":", is_csv || is_parquet ? table->format : "rows");
    add_string(text, is_csv || is_parquet ? absolute(cx, table->location) : rows_path);
    if (is_csv) {
        add_csv_options(text, csv);
    } else if (!is_parquet) {
        write_rows(cx, table, ordinals, rows_path);
    }
    if (!is_csv && !is_parquet && !table->in_memory) {
        warn(cx, "Spark would read %s differently, so its rows are sent through the driver.",
             table->location);
    }
}

static void add_table(Text *text, const Table *table, const char *name, const char *folder) {
    Context *cx = text->cx;
    IntList ordinals = {NEW_ARRAY(cx, int64_t, table->column_count), 0};
    text_format(text, "{\"name\":\"%s\",\"columns\":[", name);
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (column->type.kind != TYPE_UNSUPPORTED) {
            text_add(text, ordinals.count ? ",[" : "[");
            add_string(text, column->name);
            text_format(text, ",\"%s\"]", type_name(cx, column->type));
            ordinals.items[ordinals.count++] = (int64_t)i;
        }
    }
    text_add_char(text, ']');
    add_source(text, table, ordinals, string_format(cx, "%s/%s.jsonl", folder, name));
    text_add_char(text, '}');
}

void spark_write_request(Context *cx, const char *folder, SqlRequest request) {
    Text text = text_make(cx);
    TableList tables = tables_of(cx, request.plan);
    text_add(&text, "{\"tables\":[");
    for (size_t i = 0; i < tables.count; i++) {
        char *name = string_format(cx, "planlab_table_%zu", i + 1);
        map_put(cx, &request.table_names, (uintptr_t)tables.items[i], name);
        text_add(&text, i ? "," : "");
        add_table(&text, tables.items[i], name, folder);
    }
    text_add(&text, "],\"sql\":");
    add_string(&text, print_sql(cx, &request));
    text_add(&text, "}\n");
    file_replace(cx, string_format(cx, "%s/request.json", folder), text_string(&text), text.length);
}

/* ---- The reply ---- */

static void release_json(void *json) { json_decref(json); }

/* It lasts as long as `cx->arena`. */
static json_t *next_line(Context *cx, const char **at) {
    size_t length = strcspn(*at, "\n");
    json_error_t error;
    json_t *json = json_loadb(*at, length, JSON_ALLOW_NUL, &error);
    if (!json) {
        raise_error(cx, "SPARK_FAILED", "Spark's reply can't be read: %s.", error.text);
    }
    arena_defer(cx, cx->arena, release_json, json);
    *at += length + ((*at)[length] != 0);
    return json;
}

static Value value_of(Context *cx, Type type, const json_t *json) {
    if (json_is_array(json) && type.kind == TYPE_ARRAY) {
        Value *items = NEW_ARRAY(cx, Value, json_array_size(json));
        for (size_t i = 0; i < json_array_size(json); i++) {
            items[i] = value_of(cx, type_element(type), json_array_get(json, i));
        }
        return (Value){.array = {items, json_array_size(json)}};
    }
    if (!json_is_string(json)) {
        return value_null();
    }
    const char *text = json_string_value(json);
    size_t length = json_string_length(json);
    if (type.kind != TYPE_BINARY) {
        return cast_value(cx, type_of(TYPE_STRING), type, value_string(string_view(text, length)));
    }
    char *bytes = allocate(cx, length / 2);
    for (size_t i = 0; i < length / 2; i++) {
        bytes[i] = (char)strtol((char[]){text[2 * i], text[2 * i + 1], 0}, nullptr, 16);
    }
    return value_string(string_view(bytes, length / 2));
}

static Batch read_batch(Context *cx, const char **at, NodeList columns) {
    Batch batch = {NEW_ARRAY(cx, Vector, columns.count), columns.count, {nullptr, 0}};
    for (size_t i = 0; i < columns.count; i++) {
        batch.columns[i] = vector_create(cx, columns.items[i]->type);
        batch.columns[i].nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
    }
    for (; **at && batch.selection.count < BATCH_ROWS; batch.selection.count++) {
        const json_t *row = next_line(cx, at);
        for (size_t i = 0; i < columns.count; i++) {
            vector_set(&batch.columns[i], batch.selection.count,
                       value_of(cx, columns.items[i]->type, json_array_get(row, i)));
        }
    }
    return batch;
}

void spark_read_reply(Context *cx, Text reply, NodeList columns, RowSink *sink) {
    const char *at = text_string(&reply);
    const json_t *outcome = next_line(cx, &at);
    const char *class_name = json_string_value(json_object_get(outcome, "class"));
    const char *message = json_string_value(json_object_get(outcome, "message"));
    if (class_name && message) {
        raise_error(cx, class_name, "On Spark: %s", message);
    }
    warn(cx, "Spark ran the query in %.2f s.",
         json_number_value(json_object_get(outcome, "seconds")));
    sink->begin(cx, sink, columns);
    Arena *lasting = cx->arena;
    Arena *scratch = arena_child(cx, lasting);
    for (bool wanted = true; wanted && *at; arena_reset(scratch)) {
        cx->arena = scratch;
        Batch batch = read_batch(cx, &at, columns);
        cx->arena = lasting;
        wanted = sink->add(cx, sink, &batch);
    }
    sink->end(cx, sink);
}
