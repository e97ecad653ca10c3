/* Printing rows as they arrive. */
#include "render/results.h"

#include "render/cell.h"
#include "render/grid.h"

enum {
    HELD_BACK = 1 << 20,
    STRIP_ROWS = 32, /* fetched a column at a time, which keeps the branches predictable */
};

typedef struct Writer {
    RowSink sink;
    Output output;
    Text text; /* in an arena of its own, as any thread may add to it */
    Grid grid;
    size_t column_count;
    Value *strip; /* row after row */
    size_t rows;
    bool is_midway;
} Writer;

static void begin_json(Context *cx, Text *text, NodeList columns) {
    text_add(text, "{\"columns\":[");
    for (size_t i = 0; i < columns.count; i++) {
        text_add(text, i ? ",{" : "{");
        add_json_string(text, "name", columns.items[i]->column.name);
        add_json_string(text, "type", type_name(cx, columns.items[i]->type));
        text_add_char(text, '}');
    }
    text_add(text, "],\"rows\":[");
    text_reserve(text, sizeof "]}\n");
}

static void begin(Context *cx, RowSink *sink, NodeList columns) {
    Writer *writer = (Writer *)sink;
    writer->column_count = columns.count;
    writer->strip = NEW_UNINITIALIZED(cx, Value, STRIP_ROWS * columns.count);
    writer->grid = grid_make(cx, columns.count);
    writer->grid.cells.arena = writer->text.arena;
    if (writer->output.format == FORMAT_JSON) {
        begin_json(cx, &writer->text, columns);
        return;
    }
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i]->column.name;
        if (writer->output.format == FORMAT_CSV) {
            Value value = value_string(string_view(name, strlen(name)));
            cell_add_csv(&writer->text, type_of(TYPE_STRING), value);
            text_add_char(&writer->text, i + 1 < columns.count ? ',' : '\n');
        } else {
            writer->grid.right_aligned[i] = type_is_numeric(columns.items[i]->type);
            grid_add_cell(&writer->grid, name);
        }
    }
}

static void add_row(Writer *writer, const Batch *batch, const Value *values) {
    Text *text = &writer->text;
    OutputFormat format = writer->output.format;
    if (format == FORMAT_JSON) {
        text_repeat(text, ',', writer->rows > 0);
        text_add_char(text, '[');
    }
    for (size_t i = 0; i < writer->column_count; i++) {
        const Vector *column = &batch->columns[i];
        Value value = values[i];
        if (format == FORMAT_TABLE) {
            cell_add_shown(&writer->grid.cells, column->type, value);
            grid_end_cell(&writer->grid);
            continue;
        }
        if (i > 0) {
            text_add_char(text, ',');
        }
        (format == FORMAT_JSON ? cell_add_json : cell_add_csv)(text, column->type, value);
    }
    if (format != FORMAT_TABLE) {
        text_add_char(text, format == FORMAT_JSON ? ']' : '\n');
    }
    writer->rows++;
}

static bool add(Context *cx, void *sink, const Batch *batch) {
    Writer *writer = sink;
    writer->text.cx = writer->grid.cells.cx = cx;
    size_t width = writer->column_count;
    for (size_t start = 0; start < batch->selection.count; start += STRIP_ROWS) {
        size_t count = MIN(batch->selection.count - start, (size_t)STRIP_ROWS);
        for (size_t column = 0; column < width; column++) {
            for (size_t i = 0; i < count; i++) {
                vector_load(&batch->columns[column], selected_row(batch->selection, start + i),
                            &writer->strip[i * width + column]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            add_row(writer, batch, &writer->strip[i * width]);
        }
    }
    if (writer->grid.cells.length > HELD_BACK) {
        grid_print(&writer->grid, &writer->text, false);
    }
    if (writer->text.length > HELD_BACK) {
        writer->is_midway = writer->output.format == FORMAT_JSON;
        output_flush(&writer->output, &writer->text);
    }
    return true;
}

static void end(Context *cx, RowSink *sink) {
    Writer *writer = (Writer *)sink;
    writer->text.cx = writer->grid.cells.cx = cx;
    if (writer->output.format == FORMAT_JSON) {
        text_add(&writer->text, "]}\n");
    } else if (writer->output.format == FORMAT_TABLE && writer->column_count) {
        grid_print(&writer->grid, &writer->text, true);
    }
    writer->is_midway = false;
    output_flush(&writer->output, &writer->text);
}

static void add_text(Context *cx, RowSink *sink, const char *text) {
    Text whole = {.cx = cx, .data = (char *)text, .length = strlen(text)};
    output_flush(&((Writer *)sink)->output, &whole);
}

RowSink *result_writer_create(Context *cx, const Output *output) {
    Writer *writer = NEW(cx, Writer);
    writer->sink = (RowSink){begin, add, end, output->format == FORMAT_TABLE ? add_text : nullptr};
    writer->output = *output;
    writer->text = (Text){.cx = cx, .arena = arena_child(cx, cx->arena)};
    return &writer->sink;
}

bool result_writer_is_midway(const RowSink *writer) { return ((const Writer *)writer)->is_midway; }

static void ignore_columns(Context *, RowSink *, NodeList) {}

static bool ignore_rows(Context *, void *, const Batch *) { return true; }

static void ignore_end(Context *, RowSink *) {}

RowSink sink_of_batches(bool (*add)(Context *cx, void *sink, const Batch *batch)) {
    return (RowSink){ignore_columns, add, ignore_end, nullptr};
}

RowSink *sink_dropping_rows(Context *cx) {
    RowSink *sink = NEW(cx, RowSink);
    *sink = sink_of_batches(ignore_rows);
    return sink;
}

void sink_send_values(Context *cx, RowSink *sink, NodeList columns, const Value *cells,
                      size_t count) {
    sink->begin(cx, sink, columns);
    Batch row = {NEW_ARRAY(cx, Vector, columns.count), columns.count, {nullptr, 1}};
    for (size_t at = 0; at < count; at += columns.count) {
        for (size_t i = 0; i < columns.count; i++) {
            row.columns[i] = vector_constant(cx, columns.items[i]->type, cells[at + i]);
        }
        if (!sink->add(cx, sink, &row)) {
            break;
        }
    }
    sink->end(cx, sink);
}

void sink_send_strings(Context *cx, RowSink *sink, StringList names, const char *const *cells,
                       size_t count) {
    NodeBuilder columns = {};
    for (size_t i = 0; i < names.count; i++) {
        PUSH(cx, columns, make_column(cx, fresh_id(cx), names.items[i], type_of(TYPE_STRING)));
    }
    Value *values = NEW_ARRAY(cx, Value, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = cells[i] ? value_string(string_view(cells[i], strlen(cells[i]))) : value_null();
    }
    sink_send_values(cx, sink, node_list(columns), values, count);
}

void sink_send_text(Context *cx, RowSink *sink, const char *column, const char *text) {
    if (sink->add_text) {
        sink->add_text(cx, sink, text);
    } else {
        sink_send_strings(cx, sink, (StringList){&column, 1}, &text, 1);
    }
}
