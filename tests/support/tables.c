/* Reading tables in a test, with no SQL in between. */
#include "support/tables.h"

#include "base/pool.h"

const Table *table_at(Context *cx, const char *path, const char *options) {
    enum { MOST_OPTIONS = 8 };
    const char *keys[MOST_OPTIONS];
    const char *values[MOST_OPTIONS];
    FileDefinition files = {.path = path, .options = {.keys = keys, .values = values}};
    for (char *rest = options ? string_copy(cx, options) : nullptr; rest; files.options.count++) {
        keys[files.options.count] = strsep(&rest, "=");
        values[files.options.count] = strsep(&rest, "&");
    }
    cx->catalog = cx->catalog ? cx->catalog : catalog_create(cx);
    return catalog_open_files(cx, &files);
}

ScanRequest request_for(Context *cx, const Table *table) {
    NodeBuilder columns = {};
    int64_t *ordinals = NEW_ARRAY(cx, int64_t, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        PUSH(cx, columns,
             make_column(cx, fresh_id(cx), table->columns[i].name, table->columns[i].type));
        ordinals[i] = (int64_t)i;
    }
    return (ScanRequest){table, node_list(columns), .ordinals = ordinals};
}

const char *columns_text(Context *cx, const Table *table) {
    Text text = text_make(cx);
    for (size_t i = 0; i < table->column_count; i++) {
        text_format(&text, "%s%s:%s", i ? " " : "", table->columns[i].name,
                    type_name(cx, table->columns[i].type));
    }
    return text_string(&text);
}

typedef struct Printing {
    Scan *scan;
    const char **morsels;
} Printing;

static void print_morsel(Context *cx, void *argument, size_t morsel) {
    const Printing *printing = argument;
    Text text = text_make(cx);
    ScanCursor *cursor = scan_seek_own(cx, printing->scan, morsel);
    for (const Batch *batch = nullptr; (batch = scan_next(cx, cursor));) {
        for (size_t i = 0; i < batch->selection.count; i++) {
            for (size_t c = 0; c < batch->column_count; c++) {
                const Vector *column = &batch->columns[c];
                value_format(&text, column->type,
                             vector_get(column, selected_row(batch->selection, i)));
                text_add_char(&text, c + 1 < batch->column_count ? '|' : '\n');
            }
        }
    }
    printing->morsels[morsel] = text_string(&text);
}

const char *scan_text(Context *cx, Scan *scan) {
    Printing printing = {scan, NEW_ARRAY(cx, const char *, scan_morsel_count(scan))};
    pool_run(cx, scan_morsel_count(scan), print_morsel, &printing);
    Text text = text_make(cx);
    for (size_t i = 0; i < scan_morsel_count(scan); i++) {
        text_add(&text, printing.morsels[i]);
    }
    return text_string(&text);
}

const char *rows_text(Context *cx, const Table *table) {
    ScanRequest request = request_for(cx, table);
    return scan_text(cx, scan_begin(cx, &request));
}
