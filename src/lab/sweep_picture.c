/* A sweep as one slide. Graphviz only draws here, at places given in points, which gets it the same
 * image formats as every other picture. */
#include "lab/sweep.h"

#include <math.h>

enum {
    WIDTH = 460, /* of the map and of the curves below it */
    CURVES_HEIGHT = 190,
    MAP_BOTTOM = 270,
    MOST_TICKS = 6,
    LEGEND_LEFT = WIDTH + 40,
    LEGEND_LINES = 30, /* in a column */
    MOST_IN_LEGEND = 8,
    LINE_HEIGHT = 15,
};

/* After Okabe and Ito's, which stay apart for the colour-blind. Letters do that in grey print. */
static const char *const colors[] = {"#56b4e9", "#e69f00", "#2fbf94", "#cc79a7",
                                     "#e3d43a", "#ee7733", "#8f9fe8", "#aaaaaa"};

typedef struct Canvas {
    Text dot;
    const Sweep *sweep;
    const Theme *theme;
    size_t count; /* of nodes */
} Canvas;

static const char *color_of(size_t winner) { return colors[winner % COUNT_OF(colors)]; }

/* The caller adds attributes and closes the list. */
static void begin_node(Canvas *canvas, double x, double y) {
    text_format(&canvas->dot, "  n%zu [pos=\"%.1f,%.1f\"", ++canvas->count, x, y);
}

/* `anchor` is where `x` lies in the text: 0 at its start, 1 at its end. */
static void add_words(Canvas *canvas, double x, double y, double anchor, int size,
                      const char *words) {
    double width = 0.6 * size * (double)string_width(words, strlen(words)) + 4;
    begin_node(canvas, x + (0.5 - anchor) * width, y);
    text_format(&canvas->dot,
                ", shape=plain, fontsize=%d, label=<<TABLE BORDER=\"0\" CELLSPACING=\"0\" "
                "CELLPADDING=\"0\"><TR><TD WIDTH=\"%.0f\" ALIGN=\"%s\">",
                size, width,
                anchor == 0   ? "LEFT"
                : anchor == 1 ? "RIGHT"
                              : "CENTER");
    dot_add_text(&canvas->dot, words);
    text_add(&canvas->dot, "</TD></TR></TABLE>>];\n");
}

static void add_tile(Canvas *canvas, double x, double y, double width, double height, size_t winner,
                     bool is_lettered) {
    begin_node(canvas, x, y);
    text_format(
        &canvas->dot,
        ", fixedsize=true, width=%.3f, height=%.3f, style=filled, penwidth=%g, color=\"%s\", "
        "fillcolor=\"%s\", fontcolor=black, fontsize=11, label=\"%s\"];\n",
        width / 72, height / 72, is_lettered ? 0.5 : 0, canvas->theme->background, color_of(winner),
        is_lettered ? canvas->sweep->winners.items[winner].label : "");
}

static void add_line(Canvas *canvas, const double from[2], const double to[2], const char *color,
                     double width, const char *style) {
    for (int end = 0; end < 2; end++) {
        begin_node(canvas, (end ? to : from)[0], (end ? to : from)[1]);
        text_add(&canvas->dot, ", shape=point, width=0, height=0, style=invis];\n");
    }
    text_format(&canvas->dot,
                "  n%zu -> n%zu [dir=none, headclip=false, tailclip=false, color=\"%s\", "
                "penwidth=%g, style=%s];\n",
                canvas->count - 1, canvas->count, color, width, style);
}

static double column_middle(const Sweep *sweep, size_t column) {
    return ((double)column + 0.5) * WIDTH / (double)sweep->x.values.count;
}

static const char *tick_text(Context *cx, const char *value) {
    return strncmp(value, "DATE '", 6) == 0 ? string_copy_bytes(cx, value + 6, strlen(value) - 7)
                                            : value;
}

static bool has_tick(size_t index, size_t count) {
    size_t gap = (count + MOST_TICKS - 2) / (MOST_TICKS - 1);
    return count <= MOST_TICKS || index + 1 == count ||
           (index % gap == 0 && count - 1 - index > gap / 2);
}

static const char *axis_title(Context *cx, const Axis *axis) {
    return string_format(cx, "%s%s", axis->name, axis->is_logarithmic ? " (logarithmic)" : "");
}

static void add_x_axis(Canvas *canvas, double y) {
    const Axis *axis = &canvas->sweep->x;
    for (size_t i = 0; i < axis->values.count; i++) {
        if (has_tick(i, axis->values.count)) {
            add_words(canvas, column_middle(canvas->sweep, i), y - 11, 0.5, 12,
                      tick_text(canvas->dot.cx, axis->values.items[i]));
        }
    }
}

/* Returns its top. */
static double add_map(Canvas *canvas) {
    const Sweep *sweep = canvas->sweep;
    Context *cx = canvas->dot.cx;
    size_t columns = sweep->x.values.count;
    size_t rows = sweep->y.values.count;
    double width = (double)WIDTH / (double)columns;
    double height = fmin(40, 280 / (double)rows);
    for (size_t row = 0; row < rows; row++) {
        double y = MAP_BOTTOM + ((double)row + 0.5) * height;
        for (size_t column = 0; column < columns; column++) {
            add_tile(canvas, column_middle(sweep, column), y, width, height,
                     sweep->points[row * columns + column].winner, fmin(width, height) >= 13);
        }
        if (sweep->y.name && has_tick(row, rows)) {
            add_words(canvas, -6, y, 1, 12, tick_text(cx, sweep->y.values.items[row]));
        }
    }
    add_x_axis(canvas, MAP_BOTTOM);
    double top = MAP_BOTTOM + height * (double)rows + 16;
    add_words(canvas, 0, top, 0, 15,
              sweep->y.name
                  ? string_format(cx, "The winner, with %s upward", axis_title(cx, &sweep->y))
                  : "The winner");
    return top;
}

static double cost_at(const Sweep *sweep, const Point *point, size_t winner) {
    const double *cost = map_get(&point->costs, sweep->winners.items[winner].shape);
    return cost && *cost > 0 ? *cost : NAN;
}

/* The row of the map that the most plans win on. */
static size_t busiest_row(const Sweep *sweep) {
    size_t best = 0;
    size_t most = 0;
    for (size_t row = 0; row < sweep->y.values.count; row++) {
        const Point *points = &sweep->points[row * sweep->x.values.count];
        size_t changes = 0;
        for (size_t column = 1; column < sweep->x.values.count; column++) {
            changes += points[column].winner != points[column - 1].winner;
        }
        best = changes > most ? row : best;
        most = MAX(most, changes);
    }
    return best;
}

static void add_curve(Canvas *canvas, const Point *points, size_t winner, double least,
                      double range) {
    const Sweep *sweep = canvas->sweep;
    double last[2] = {0, NAN};
    bool is_named = false;
    for (size_t column = 0; column < sweep->x.values.count; column++) {
        double here[2] = {column_middle(sweep, column),
                          CURVES_HEIGHT * log(cost_at(sweep, &points[column], winner) / least) /
                              range};
        bool wins = points[column].winner == winner;
        if (!isnan(last[1]) && !isnan(here[1])) {
            bool is_solid = wins || points[column - 1].winner == winner;
            add_line(canvas, last, here, color_of(winner), is_solid ? 3 : 1.5,
                     is_solid ? "solid" : "dashed");
        }
        if (wins && !isnan(here[1])) {
            add_tile(canvas, here[0], here[1], is_named ? 4 : 15, is_named ? 4 : 15, winner,
                     !is_named);
            is_named = true;
        }
        memcpy(last, here, sizeof last);
    }
}

static void add_curves(Canvas *canvas) {
    const Sweep *sweep = canvas->sweep;
    Context *cx = canvas->dot.cx;
    size_t row = busiest_row(sweep);
    const Point *points = &sweep->points[row * sweep->x.values.count];
    double least = INFINITY;
    double most = 0;
    for (size_t column = 0; column < sweep->x.values.count; column++) {
        for (size_t winner = 0; winner < sweep->winners.count; winner++) {
            least = fmin(least, cost_at(sweep, &points[column], winner));
            most = fmax(most, cost_at(sweep, &points[column], winner));
        }
    }
    least = (most > 0 ? least : 1) / 1.03;
    double range = log((most > 0 ? most : 1) * 1.03 / least);
    for (int tick = 0; tick <= 4; tick++) {
        double y = CURVES_HEIGHT * tick / 4.0;
        add_line(canvas, (double[]){0, y}, (double[]){WIDTH, y}, canvas->theme->faint, 0.4,
                 tick ? "dotted" : "solid");
        add_words(canvas, -6, y, 1, 12, string_format(cx, "%.3g", least * exp(range * tick / 4)));
    }
    for (size_t winner = 0; winner < sweep->winners.count; winner++) {
        add_curve(canvas, points, winner, least, range);
    }
    add_x_axis(canvas, 0);
    add_words(canvas, WIDTH / 2.0, -32, 0.5, 14, axis_title(cx, &sweep->x));
    const char *place = sweep->y.name ? string_format(cx, ", at %s = %s", sweep->y.name,
                                                      tick_text(cx, sweep->y.values.items[row]))
                                      : "";
    add_words(canvas, 0, CURVES_HEIGHT + 18, 0, 15,
              string_format(cx, "Cost in %s%s; dashed where it loses", sweep->cost_unit, place));
}

static void add_legend(Canvas *canvas, double top) {
    const Sweep *sweep = canvas->sweep;
    Context *cx = canvas->dot.cx;
    double x = LEGEND_LEFT;
    double y = top;
    size_t widest = 0;
    for (size_t i = 0; i < MIN(sweep->winners.count, (size_t)MOST_IN_LEGEND); i++) {
        if (y < 3 * LINE_HEIGHT) {
            x += 50 + 7.2 * (double)widest;
            y = top;
        }
        add_tile(canvas, x, y, 20, 20, i, true);
        char *rest = string_copy(cx, sweep->winners.items[i].outline);
        for (int line = 1; *rest && line <= LEGEND_LINES; line++, y -= LINE_HEIGHT) {
            const char *text = strsep(&rest, "\n");
            size_t indent = strspn(text, " ");
            widest = MAX(widest, strlen(text));
            add_words(canvas, x + 16 + 6 * (double)indent, y, 0, 12,
                      line == LEGEND_LINES ? "…" : text + indent);
        }
        y -= LINE_HEIGHT;
    }
    if (sweep->winners.count > MOST_IN_LEGEND) {
        add_words(canvas, x - 10, y, 0, 12,
                  string_format(cx, "and %zu more plans", sweep->winners.count - MOST_IN_LEGEND));
    }
}

const char *sweep_picture(Context *cx, const Sweep *sweep) {
    Canvas canvas = {text_make(cx), sweep, theme_of(&sweep->style), 0};
    dot_begin(&canvas.dot, &sweep->style, nullptr);
    text_add(&canvas.dot, "  graph [layout=nop, splines=line, outputorder=edgesfirst];\n  node "
                          "[width=0, height=0, margin=0];\n");
    add_legend(&canvas, add_map(&canvas));
    add_curves(&canvas);
    text_add(&canvas.dot, "}\n");
    return text_string(&canvas.dot);
}
