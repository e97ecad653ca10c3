/* A sweep as text. */
#include "lab/sweep.h"

#include "render/cell.h"

#include <math.h>

static void add_words(Text *text, const char *words) {
    text_add_printable(text, words, strlen(words));
}

/* Each stretch of the one parameter over which a plan wins. */
static void add_stretches(Text *text, const Sweep *sweep) {
    StringList values = sweep->x.values;
    for (size_t start = 0, end = 0; start < values.count; start = end) {
        while (end < values.count && sweep->points[end].winner == sweep->points[start].winner) {
            end++;
        }
        add_words(text,
                  string_format(text->cx, "%s wins at %s = %s%s%s",
                                sweep->winners.items[sweep->points[start].winner].label,
                                sweep->x.name, values.items[start], end - start > 1 ? " to " : "",
                                end - start > 1 ? values.items[end - 1] : ""));
        text_add_char(text, '\n');
    }
}

static void add_map(Text *text, const Sweep *sweep) {
    StringList rows = sweep->y.values;
    StringList columns = sweep->x.values;
    int width = 0;
    for (size_t row = 0; row < rows.count; row++) {
        width = MAX(width, (int)strlen(rows.items[row]));
    }
    add_words(text, sweep->y.name);
    for (size_t row = rows.count; row-- > 0;) {
        text_add_char(text, '\n');
        add_words(text, string_format(text->cx, "%*s |", width, rows.items[row]));
        for (size_t column = 0; column < columns.count; column++) {
            const Winner *winner =
                &sweep->winners.items[sweep->points[row * columns.count + column].winner];
            text_format(text, " %-*s", sweep->winners.count > 26 ? 2 : 1, winner->label);
        }
    }
    text_format(text, "\n%*s   ", width, "");
    add_words(text, string_format(text->cx, "%s from %s to %s", sweep->x.name, columns.items[0],
                                  columns.items[columns.count - 1]));
    text_add_char(text, '\n');
}

static void add_for_people(Text *text, const Sweep *sweep, size_t count) {
    (sweep->y.name ? add_map : add_stretches)(text, sweep);
    for (size_t i = 0; i < sweep->winners.count; i++) {
        const Winner *winner = &sweep->winners.items[i];
        text_format(text, "\nPlan %s, at %zu of %zu points:\n%s", winner->label, winner->points,
                    count, winner->outline);
    }
}

/* A point's values, or with no point the header. */
static void add_record(Text *text, const Sweep *sweep, const Point *point, OutputFormat format) {
    Point shown = point ? *point : (Point){};
    size_t index = point ? (size_t)(point - sweep->points) : 0;
    const struct {
        const char *name, *words;
        double number;
    } cells[] = {
        {sweep->x.name, sweep->x.values.items[index % sweep->x.values.count], 0},
        {sweep->y.name, sweep->y.values.items[index / sweep->x.values.count], 0},
        {"plan", sweep->winners.items[shown.winner].label, 0},
        {"cost", nullptr, shown.cost},
        {"rows", nullptr, round(shown.rows)},
        {sweep->runs ? "milliseconds" : nullptr, nullptr, (double)shown.nanoseconds / 1e6},
    };
    text_repeat(text, '{', format == FORMAT_JSON);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const char *words = point ? cells[i].words : cells[i].name;
        if (cells[i].name) {
            format == FORMAT_JSON ? add_json_key(text, cells[i].name)
                                  : text_repeat(text, ',', i > 0);
            (format == FORMAT_JSON ? cell_add_json : cell_add_csv)(
                text, type_of(words ? TYPE_STRING : TYPE_DOUBLE),
                words ? value_string(string_view(words, strlen(words)))
                      : value_real(cells[i].number));
        }
    }
    text_add(text, format == FORMAT_JSON ? "}\n" : "\n");
}

void sweep_report(Context *cx, const Sweep *sweep, const Output *output) {
    Text text = text_make(cx);
    size_t count = sweep->x.values.count * sweep->y.values.count;
    if (output->format == FORMAT_TABLE) {
        add_for_people(&text, sweep, count);
    } else if (output->format == FORMAT_CSV) {
        add_record(&text, sweep, nullptr, FORMAT_CSV);
    }
    for (size_t i = 0; output->format != FORMAT_TABLE && i < count; i++) {
        add_record(&text, sweep, &sweep->points[i], output->format);
    }
    output_flush(output, &text);
}
