/* The rows are few, so all are kept until their columns' widths are known. */
#include "render/show.h"

#include "render/cell.h"
#include "render/wrap.h"

enum { LEAST_WIDTH = 3 };

typedef struct Sheet {
    RowSink sink;
    Output output;
    ShowStyle style;

    Arena *arena;
    size_t column_count, row_count;
    ARRAY(const char *) cells; /* the heading, and then the rows */
} Sheet;

static void add_cell(Context *cx, Sheet *sheet, Type type, Value value, size_t most) {
    Text text = text_make(cx);
    cell_add_shown(&text, type, value);
    size_t kept = most > LEAST_WIDTH ? most - LEAST_WIDTH : most;
    size_t characters = 0;
    size_t cut = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_continuation_byte(text.data[i]) && characters++ == kept) {
            cut = i;
        }
    }
    if (most && characters > most) {
        text.length = cut;
        text_add(&text, most > LEAST_WIDTH ? "..." : "");
    }
    PUSH(cx, sheet->cells, text_string(&text));
}

static void begin_sheet(Context *cx, RowSink *sink, NodeList columns) {
    Sheet *sheet = (Sheet *)sink;
    sheet->column_count = columns.count;
    FOR_EACH(column, columns) {
        const char *name = column->column.name;
        add_cell(cx, sheet, type_of(TYPE_STRING), value_string(string_view(name, strlen(name))), 0);
    }
}

static bool add_rows(Context *cx, void *sink, const Batch *batch) {
    Sheet *sheet = sink;
    Arena *outer = use_arena(cx, sheet->arena);
    for (size_t i = 0; i < batch->selection.count && sheet->row_count++ < sheet->style.most_rows;
         i++) {
        for (size_t j = 0; j < sheet->column_count; j++) {
            const Vector *column = &batch->columns[j];
            add_cell(cx, sheet, column->type, vector_get(column, selected_row(batch->selection, i)),
                     sheet->style.most_characters);
        }
    }
    cx->arena = outer;
    return true;
}

static void add_padded(Text *text, const char *cell, size_t width, bool to_the_right) {
    size_t padding = width - width_of(cell);
    text_repeat(text, ' ', to_the_right ? padding : 0);
    text_add(text, cell);
    text_repeat(text, ' ', to_the_right ? 0 : padding);
}

static void add_rule(Text *text, const size_t *widths, size_t count) {
    text_add_char(text, '+');
    for (size_t i = 0; i < count; i++) {
        text_repeat(text, '+', i > 0);
        text_repeat(text, '-', widths[i]);
    }
    text_add(text, "+\n");
}

static void add_table(Text *text, const Sheet *sheet, size_t rows) {
    size_t count = sheet->column_count;
    size_t *widths = NEW_ARRAY(text->cx, size_t, count);
    for (size_t i = 0; i < sheet->cells.count; i++) {
        size_t width = MAX(width_of(sheet->cells.items[i]), LEAST_WIDTH);
        widths[i % count] = MAX(widths[i % count], width);
    }
    add_rule(text, widths, count);
    for (size_t row = 0; row <= rows; row++) {
        text_add_char(text, '|');
        for (size_t i = 0; i < count; i++) {
            text_repeat(text, '|', i > 0);
            add_padded(text, sheet->cells.items[row * count + i], widths[i],
                       sheet->style.most_characters);
        }
        text_add(text, "|\n");
        if (row == 0) {
            add_rule(text, widths, count);
        }
    }
    add_rule(text, widths, count);
}

static void add_records(Text *text, const Sheet *sheet, size_t rows) {
    size_t count = sheet->column_count;
    size_t widths[2] = {LEAST_WIDTH, LEAST_WIDTH}; /* of the names, and of the values */
    for (size_t i = 0; i < sheet->cells.count; i++) {
        widths[i >= count] = MAX(widths[i >= count], width_of(sheet->cells.items[i]));
    }
    for (size_t row = 0; row < rows; row++) {
        const char *title = string_format(text->cx, "-RECORD %zu", row);
        size_t width = widths[0] + widths[1] + strlen("  |  ");
        text_add(text, title);
        text_repeat(text, '-', width - MIN(width, strlen(title)));
        text_add_char(text, '\n');
        for (size_t i = 0; i < count; i++) {
            text_add_char(text, ' ');
            add_padded(text, sheet->cells.items[i], widths[0], false);
            text_add(text, " | ");
            add_padded(text, sheet->cells.items[(row + 1) * count + i], widths[1], false);
            text_add(text, " \n");
        }
    }
    text_add(text, rows ? "" : "(0 rows)");
}

static void end_sheet(Context *cx, RowSink *sink) {
    const Sheet *sheet = (Sheet *)sink;
    size_t rows = MIN(sheet->row_count, sheet->style.most_rows);
    Text text = text_make(cx);
    (sheet->style.vertical ? add_records : add_table)(&text, sheet, rows);
    if (sheet->row_count > rows) {
        text_format(&text, "only showing top %zu row%s", rows, rows == 1 ? "" : "s");
    }
    text_add_char(&text, '\n');
    output_flush(&sheet->output, &text);
}

RowSink *show_writer_create(Context *cx, ShowStyle style, const Output *output) {
    Sheet *sheet = NEW(cx, Sheet);
    *sheet = (Sheet){{begin_sheet, add_rows, end_sheet, nullptr},
                     *output,
                     style,
                     .arena = arena_child(cx, cx->arena)};
    return &sheet->sink;
}
