/* A small search over line widths, grids and cuts, on estimates of what Graphviz will lay out.
 * Sizes are in points. "Along" is from the root to the leaves, and "across" is the other way. */
#include "render/fit.h"

#include "render/label.h"
#include "render/wrap.h"

#include <math.h>

enum {
    SLIDE_WIDTH = 960,
    SLIDE_HEIGHT = 540,
    LINE_HEIGHT = 16,
    GAP = 18,
    CONNECTOR = 24,
    FRAME = 30, /* a region's title and margins */
    MOST_CUTS = 5,
};

static const double character_width = 6.8;
static const double large_enough = 0.85; /* a plainer picture is worth more than larger text */
static const double cut_toll = 0.93, narrowing_toll = 0.95;

typedef struct Extent {
    double along, across;
} Extent;

typedef struct Measured {
    Boxes boxes;
    Extent *extents; /* by a box's number, with the edge above it */
} Measured;

static Measured measure(Context *cx, const DiagramStyle *style, Boxes boxes, size_t line_width) {
    Measured measured = {boxes, NEW_ARRAY(cx, Extent, boxes.count + 1)};
    for (size_t i = 0; i < boxes.count; i++) {
        const Box *box = boxes.items[i];
        Label label = label_of(cx, style, box, line_width);
        double columns = 1.15 * (double)width_of(label.title) + (double)width_of(label.beside.text);
        for (size_t line = 0; line < label.lines.count; line++) {
            columns = fmax(columns, (double)width_of(label.lines.items[line].text));
        }
        double frame =
            box->region && (!box->parent || box->parent->region != box->region) ? FRAME : 0;
        double width = columns * character_width + 2 * GAP;
        double height = (double)(label.lines.count + 1) * LINE_HEIGHT + 6 + GAP + frame;
        double edge =
            box->edge_text ? (double)width_of(box->edge_text) * (box->actual_rows ? 2 : 1) : 0;
        measured.extents[box->number] =
            runs_sideways(style) ? (Extent){width + edge * character_width, height}
                                 : (Extent){height + (edge ? LINE_HEIGHT - 4 : 0), width};
    }
    return measured;
}

/* Adds the piece's boxes to their ranks. Returns its breadth if no subtree could tuck under
 * another. */
static double add_to_ranks(const Measured *measured, const Box *box, Extent *rank) {
    Extent own = measured->extents[box->number];
    rank->along = fmax(rank->along, own.along);
    rank->across += own.across;
    double below = 0;
    for (size_t i = 0; i < box->below.count; i++) {
        if (box->below.items[i]->is_cut) {
            rank[1].along = fmax(rank[1].along, CONNECTOR + GAP);
            rank[1].across += CONNECTOR + GAP;
        } else {
            below += add_to_ranks(measured, box->below.items[i], rank + 1);
        }
    }
    return fmax(own.across, below);
}

/* Pieces that stand abreast, so that a rank is as deep as its deepest box in any of them. */
typedef struct Row {
    Extent *ranks;
    size_t rank_count;
    double across;
} Row;

static Row row_make(Context *cx, size_t most_boxes) {
    return (Row){NEW_ARRAY(cx, Extent, most_boxes + 2), most_boxes + 2, 0};
}

static void row_add(Row *row, const Measured *measured, const Box *top) {
    double loose = add_to_ranks(measured, top, row->ranks + top->is_cut);
    double tight = 0;
    for (size_t i = 0; i < row->rank_count; i++) {
        tight = fmax(tight, row->ranks[i].across);
        row->ranks[i].across = 0;
    }
    row->across += tight + 0.25 * (loose - tight); /* Graphviz ends up between the two */
}

static Extent row_extent(const Row *row) {
    Extent extent = {0, row->across};
    for (size_t i = 0; i < row->rank_count; i++) {
        extent.along += row->ranks[i].along;
    }
    return extent;
}

/* Cuts from the leaves up, so that no piece below is a stub. Returns the depth that is left. */
static double cut_deeper_than(const Measured *measured, Box *box, double limit) {
    double own = measured->extents[box->number].along;
    double deepest = 0;
    for (size_t i = 0; i < box->below.count; i++) {
        Box *below = box->below.items[i];
        double depth = cut_deeper_than(measured, below, limit);
        below->is_cut = own + depth > limit && below->below.count && below->form == BOX_OPERATOR;
        deepest = fmax(deepest, below->is_cut ? CONNECTOR : depth);
    }
    return own + deepest;
}

static double grid_scale(Context *cx, const DiagramStyle *style, const Extent *cells, size_t count,
                         size_t columns) {
    double *widths = NEW_ARRAY(cx, double, columns);
    double *heights = NEW_ARRAY(cx, double, count);
    bool sideways = runs_sideways(style);
    for (size_t i = 0; i < count; i++) {
        widths[i % columns] =
            fmax(widths[i % columns], sideways ? cells[i].along : cells[i].across);
        heights[i / columns] =
            fmax(heights[i / columns], sideways ? cells[i].across : cells[i].along);
    }
    double width = 0;
    double height = 0;
    for (size_t i = 0; i < count; i++) {
        width += i < columns ? widths[i] : 0;
        height += heights[i];
    }
    return fmin(SLIDE_WIDTH / width, SLIDE_HEIGHT / height);
}

typedef struct Search {
    Context *cx;
    const DiagramStyle *style;
    Fit best;
    double worth, limit;
} Search;

static void consider(Search *search, Fit fit, double toll, double limit) {
    double worth = fmin(fit.scale, large_enough) * toll;
    if (worth > search->worth) {
        search->best = fit;
        search->worth = worth;
        search->limit = limit;
    }
}

static void try_cuts(Search *search, Boxes boxes, size_t line_width, double toll) {
    Context *cx = search->cx;
    Measured measured = measure(cx, search->style, boxes, line_width);
    double whole = cut_deeper_than(&measured, boxes.items[0], INFINITY);
    for (int percent = 100; percent >= 20; percent -= 4) {
        double limit = percent == 100 ? INFINITY : whole * percent / 100;
        cut_deeper_than(&measured, boxes.items[0], limit);
        Row row = row_make(cx, boxes.count);
        int cuts = -1;
        for (size_t i = 0; i < boxes.count && cuts <= MOST_CUTS; i++) {
            if (i == 0 || boxes.items[i]->is_cut) {
                row_add(&row, &measured, boxes.items[i]);
                cuts++;
            }
        }
        if (cuts <= MOST_CUTS) {
            Extent extent = row_extent(&row);
            consider(search, (Fit){line_width, 0, grid_scale(cx, search->style, &extent, 1, 1)},
                     toll * pow(cut_toll, cuts), limit);
        }
    }
}

/* Graphviz drops the labels of edges in a grid, so figures that have some stand abreast. */
static void try_grids(Search *search, const Boxes *figures, size_t count, size_t line_width,
                      double toll) {
    Context *cx = search->cx;
    Extent *cells = NEW_ARRAY(cx, Extent, count);
    Extent abreast = {};
    bool has_labels = false;
    for (size_t i = 0; i < count; i++) {
        Measured measured = measure(cx, search->style, figures[i], line_width);
        Row row = row_make(cx, figures[i].count);
        row_add(&row, &measured, figures[i].items[0]);
        cells[i] = row_extent(&row);
        cells[i].along += FRAME;
        abreast = (Extent){fmax(abreast.along, cells[i].along), abreast.across + cells[i].across};
        has_labels |= figures[i].items[figures[i].count - 1]->edge_text != nullptr;
    }
    if (has_labels) {
        consider(search, (Fit){line_width, 0, grid_scale(cx, search->style, &abreast, 1, 1)}, toll,
                 0);
    }
    for (size_t rows = 1; rows <= count && !has_labels; rows++) {
        size_t columns = (count + rows - 1) / rows;
        Fit fit = {line_width, columns, grid_scale(cx, search->style, cells, count, columns)};
        consider(search, fit, rows > 1 && !runs_sideways(search->style) ? toll * cut_toll : toll,
                 0);
    }
}

Fit fit_figures(Context *cx, const DiagramStyle *style, const Boxes *figures, size_t count) {
    static const size_t line_widths[] = {40, 30, 22};
    Search search = {cx, style, .best = {line_widths[0], 0, 0}, .limit = INFINITY};
    for (size_t i = 0; i < COUNT_OF(line_widths); i++) {
        double toll = pow(narrowing_toll, (double)(i * i));
        if (count == 1) {
            try_cuts(&search, figures[0], line_widths[i], toll);
        } else {
            try_grids(&search, figures, count, line_widths[i], toll);
        }
    }
    if (count == 1) {
        Measured measured = measure(cx, style, figures[0], search.best.line_width);
        cut_deeper_than(&measured, figures[0].items[0], search.limit);
    }
    return search.best;
}
