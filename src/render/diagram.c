/* Figures in Graphviz's language. */
#include "render/diagram.h"

#include "render/fit.h"
#include "render/label.h"

typedef struct Painter {
    Context *cx;
    const DiagramStyle *style;
    const Theme *theme;
    size_t line_width;
    Text boxes, edges; /* edges come last, as naming a box would pull it into the open cluster */
    size_t cluster_count;
    size_t offset; /* added to the numbers of the figure being drawn */
    Boxes cuts;    /* the tops of its pieces, in the order of their letters */
} Painter;

/* ---- Boxes ---- */

static void add_line(Text *dot, LabelLine line) {
    text_add(dot, line.is_stressed ? "<U>" : "");
    dot_add_text(dot, line.text);
    text_add(dot, line.is_stressed ? "</U>" : "");
}

/* Cells keep the words of a heading on one baseline, which changes of font within a line don't. */
static void add_label(Text *dot, const Label *label) {
    const char *table = "<TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"0\">";
    text_format(dot, "label=<%s<TR>", table);
    bool has_both = *label->title && *label->beside.text;
    if (*label->title) {
        text_format(dot, "<TD%s>%s", has_both ? " ALIGN=\"RIGHT\"" : "",
                    label->is_symbol ? "<FONT POINT-SIZE=\"22\">" : "<B>");
        dot_add_text(dot, label->title);
        text_add(dot, label->is_symbol ? "</FONT></TD>" : "</B></TD>");
    }
    if (*label->beside.text || !*label->title) {
        /* A browser would drop plain spaces there. */
        text_add(dot, has_both ? "<TD ALIGN=\"LEFT\">&#160;&#160;" : "<TD>");
        add_line(dot, label->beside);
        text_add(dot, "</TD>");
    }
    text_add(dot, "</TR>");
    for (size_t i = 0; i < label->lines.count; i++) {
        text_add(dot, has_both ? "<TR><TD COLSPAN=\"2\">" : "<TR><TD>");
        add_line(dot, label->lines.items[i]);
        text_add(dot, "</TD></TR>");
    }
    text_add(dot, "</TABLE>>");
}

static void add_box(Painter *painter, const Box *box) {
    const Theme *theme = painter->theme;
    Category category = box->caption.category;
    const char *outline = box->form == BOX_FOLDED         ? ",dotted"
                          : category == CATEGORY_EXCHANGE ? ",dashed"
                          : category == CATEGORY_SCAN     ? ""
                                                          : ",rounded";
    const char *border = box->mark == MARK_ADDED     ? theme->added
                         : box->mark == MARK_MATCHED ? theme->matched
                                                     : theme->categories[category].border;
    bool is_expression = box->form == BOX_EXPRESSION;
    text_format(&painter->boxes,
                "  n%zu [style=\"filled%s\", fillcolor=\"%s\", color=\"%s\", penwidth=%g, %s",
                painter->offset + box->number, outline,
                is_expression ? theme->background : theme->categories[category].fill, border,
                box->mark                   ? 4
                : category == CATEGORY_JOIN ? 1.8
                                            : 1,
                is_expression ? "fontsize=13, margin=\"0.07,0.02\", " : "");
    Label label = label_of(painter->cx, painter->style, box, painter->line_width);
    add_label(&painter->boxes, &label);
    text_add(&painter->boxes, "];\n");
}

/* ---- Edges and pieces ---- */

static void add_connector(Painter *painter, char end, const Box *top) {
    size_t piece = 1;
    while (painter->cuts.items[piece] != top) {
        piece++;
    }
    text_format(&painter->boxes,
                "  %c%zu [shape=circle, margin=0, style=filled, color=\"%s\", fontcolor=\"%s\", "
                "fixedsize=true, label=<<B>%c</B>>];\n",
                end, painter->offset + top->number, painter->theme->faint,
                painter->theme->background, (int)('A' + piece - 1));
}

/* A cut edge comes from one connector, `f`, and goes on to its twin, `t`. */
static void add_edge(Painter *painter, const Box *box) {
    Text *dot = &painter->edges;
    size_t number = painter->offset + box->number;
    const char *look = box->form == BOX_EXPRESSION ? "dir=none, penwidth=0.7"
                       : box->is_subquery
                           ? "style=dashed"
                           : string_format(painter->cx, "penwidth=%.1f", box->edge_width);
    if (box->is_cut) {
        text_format(dot, "  t%zu -> n%zu [%s];\n", number, number, look);
    }
    text_format(dot, "  n%zu -> %c%zu [%s", painter->offset + box->parent->number,
                box->is_cut ? 'f' : 'n', number, look);
    if (box->actual_rows) {
        text_format(dot, ", label=<  <B>%s</B>  %s >", box->actual_rows, box->edge_text);
    } else if (box->edge_text) {
        text_format(dot, ", label=<  %s >", box->edge_text);
    }
    text_add(dot, "];\n");
}

static const Box *top_of_piece(const Box *box) {
    while (box->parent && !box->is_cut) {
        box = box->parent;
    }
    return box;
}

/* Between pieces, the name that both captions bear is the link. */
static void add_link(Painter *painter, const Box *box) {
    if (box->source && top_of_piece(box) == top_of_piece(box->source)) {
        text_format(&painter->edges,
                    "  n%zu -> n%zu [style=dashed, constraint=false, color=\"%s\"];\n",
                    painter->offset + box->number, painter->offset + box->source->number,
                    painter->theme->categories[CATEGORY_AGGREGATE].border);
    }
}

static void open_cluster(Painter *painter, bool is_panel, const char *title) {
    text_format(
        &painter->boxes,
        "  subgraph cluster_%zu { style=\"%s\"; color=\"%s\"; margin=7; labelloc=t; labeljust=%s; "
        "fontsize=%d; label=<",
        ++painter->cluster_count, is_panel ? "rounded" : "dotted,rounded", painter->theme->faint,
        is_panel ? "c" : "l", is_panel ? 18 : 13);
    dot_add_text(&painter->boxes, title);
    text_add(&painter->boxes, ">;\n");
}

/* Draws the boxes of one region, as far as the piece goes. Those of other regions go to `rest`. */
static void add_region(Painter *painter, Box *box, Boxes *rest) {
    add_box(painter, box);
    add_link(painter, box);
    for (size_t i = 0; i < box->below.count; i++) {
        Box *below = box->below.items[i];
        add_edge(painter, below);
        if (below->is_cut) {
            add_connector(painter, 'f', below);
        } else if (below->region == box->region) {
            add_region(painter, below, rest);
        } else {
            PUSH(painter->cx, *rest, below);
        }
    }
}

static void add_piece(Painter *painter, Box *top) {
    Boxes pending = {};
    PUSH(painter->cx, pending, top);
    for (size_t i = 0; i < pending.count; i++) {
        Box *box = pending.items[i];
        if (box->region) {
            open_cluster(painter, false, box->region->title);
        }
        add_region(painter, box, &pending);
        text_add(&painter->boxes, box->region ? "  }\n" : "");
    }
}

static void add_figure(Painter *painter, Boxes figure, const char *title) {
    if (title) {
        open_cluster(painter, true, title);
    }
    painter->cuts = (Boxes){};
    for (size_t i = 0; i < figure.count; i++) {
        if (i == 0 || figure.items[i]->is_cut) {
            PUSH(painter->cx, painter->cuts, figure.items[i]);
        }
    }
    /* Sideways, Graphviz stacks the pieces from the bottom up. */
    for (size_t i = 0; i < painter->cuts.count; i++) {
        Box *top =
            painter->cuts.items[runs_sideways(painter->style) ? painter->cuts.count - 1 - i : i];
        if (top->is_cut) {
            add_connector(painter, 't', top);
        }
        add_piece(painter, top);
    }
    text_add(&painter->boxes, title ? "  }\n" : "");
    painter->offset += figure.count;
}

/* ---- Whole pictures ---- */

typedef struct Arrangement {
    DiagramStyle style;
    const Panel *panels;
    Boxes *figures;
    size_t count;
    Fit fit;
} Arrangement;

static Arrangement arrange(Context *cx, const Diagrams *diagrams, const Panel *panels,
                           size_t count) {
    Boxes *figures = NEW_ARRAY(cx, Boxes, count);
    for (size_t i = 0; i < count; i++) {
        figures[i] = figure_of(cx, diagrams, &panels[i]);
    }
    Arena *lasting = use_arena(cx, arena_child(cx, cx->arena));
    Fit fit = fit_figures(cx, &diagrams->style, figures, count);
    arena_free(use_arena(cx, lasting));
    return (Arrangement){diagrams->style, panels, figures, count, fit};
}

/* A graph has one label, so any title moves down with it. */
static void add_footnote(Painter *painter, const char *title, const char *note) {
    text_format(&painter->boxes, "  labelloc=b; label=<<FONT POINT-SIZE=\"12\" COLOR=\"%s\">",
                painter->theme->faint);
    dot_add_text(&painter->boxes, title ? string_format(painter->cx, "%s. %s", title, note) : note);
    text_add(&painter->boxes, "</FONT>>;\n");
}

static const char *paint(Context *cx, const Arrangement *arrangement, const char *title) {
    Arena *lasting = use_arena(cx, arena_child(cx, cx->arena));
    Painter painter = {.cx = cx,
                       .style = &arrangement->style,
                       .theme = theme_of(&arrangement->style),
                       .line_width = arrangement->fit.line_width,
                       .boxes = text_make(cx),
                       .edges = text_make(cx)};
    dot_begin(&painter.boxes, painter.style, title);
    if (painter.style->detail >= DETAIL_COMPACT && !painter.style->keeps_detail) {
        add_footnote(&painter, title,
                     "Operators that only narrow, rename, broadcast or drop NULLs are left out.");
    }
    if (arrangement->fit.columns) {
        dot_add_grid(&painter.boxes, arrangement->fit.columns);
    }
    for (size_t i = 0; i < arrangement->count; i++) {
        add_figure(&painter, arrangement->figures[i], arrangement->panels[i].title);
    }
    text_format(&painter.boxes, "%s}\n", text_string(&painter.edges));
    Arena *scratch = use_arena(cx, lasting);
    const char *dot = string_copy(cx, text_string(&painter.boxes));
    arena_free(scratch);
    return dot;
}

const char *diagram_of_panels(Context *cx, const Diagrams *diagrams, const char *title,
                              const Panel *panels, size_t count) {
    Arrangement arrangement = arrange(cx, diagrams, panels, count);
    return paint(cx, &arrangement, title);
}

const char *diagram_of_plan(Context *cx, const Diagrams *diagrams, const char *title,
                            const Panel *panel) {
    const double legible = 0.75;
    const double worthwhile = 1.1;
    Arrangement whole = arrange(cx, diagrams, panel, 1);
    if (diagrams->style.keeps_detail || whole.fit.scale >= legible) {
        return paint(cx, &whole, title);
    }
    Diagrams shorter = *diagrams;
    shorter.style.detail = DETAIL_COMPACT;
    Arrangement compact = arrange(cx, &shorter, panel, 1);
    return paint(cx, compact.fit.scale >= worthwhile * whole.fit.scale ? &compact : &whole, title);
}

const char *diagram_of_overview(Context *cx, const Diagrams *diagrams, const Panel *panels,
                                size_t count) {
    /* Each loses more than the one before, and is taken only below its scale. */
    static const struct {
        double scale;
        size_t most_operators;
    } remedies[] = {{0.6, 0}, {0.46, 32}, {0.46, 24}, {0.46, 16}};
    Arrangement arrangement = arrange(cx, diagrams, panels, count);
    Diagrams shorter = *diagrams;
    bool is_free = !diagrams->style.keeps_detail && !diagrams->style.most_operators;
    for (size_t i = 0;
         i < COUNT_OF(remedies) && is_free && arrangement.fit.scale < remedies[i].scale; i++) {
        shorter.style.detail = DETAIL_BRIEF;
        shorter.style.expressions = false;
        shorter.style.most_operators = remedies[i].most_operators;
        arrangement = arrange(cx, &shorter, panels, count);
    }
    return paint(cx, &arrangement, nullptr);
}
