/* What the picture of one plan holds: a tree of boxes, with no layout. Graphviz files and the trace
 * page are both written from it. */
#ifndef PLANLAB_RENDER_FIGURE_H
#define PLANLAB_RENDER_FIGURE_H

#include "render/caption.h"
#include "render/timeline.h"

/* What the pictures of one query share, so that a column has one name in all of them. */
typedef struct Diagrams {
    DiagramStyle style;
    const Journey *journey;
    ColumnNames *names;
} Diagrams;

Diagrams diagrams_of(Context *cx, const Journey *journey, const DiagramStyle *style);

Notation diagram_notation(const Diagrams *diagrams);

/* One plan within a picture. */
typedef struct Panel {
    Node *plan;                  /* or the expression of a partial step */
    const char *title;           /* may be NULL */
    bool estimated;              /* edges show estimated rows */
    bool measured;               /* and actual ones, from the journey's execution */
    Focus focus;                 /* its operators are marked, and folding spares them */
    const CodegenStages *stages; /* if set, these are framed in place of the stages of shuffles */
} Panel;

/* The plan before a step and after it; a step that changes nothing has one. Returns how many. */
size_t panels_of_step(Context *cx, const Step *step, Panel panels[2]);

typedef enum BoxForm { BOX_OPERATOR, BOX_FOLDED, BOX_EXPRESSION } BoxForm;
typedef enum BoxMark { MARK_NONE, MARK_MATCHED, MARK_ADDED } BoxMark;

/* A frame around connected boxes. */
typedef struct Region {
    const char *title;
} Region;

typedef struct Box Box;
typedef ARRAY(Box *) Boxes;

struct Box {
    size_t number; /* from 1, parents first */
    BoxForm form;
    BoxMark mark;
    Caption caption;
    const char *stressed;    /* the part of the caption that stands out; may be NULL */
    Node *plan;              /* NULL for an expression, and for what is left out above */
    const Node *query_stage; /* that an exchange ran as; may be NULL */
    Region *region;          /* may be NULL */
    Box *parent;             /* may be NULL */
    Boxes below;
    Box *source; /* the shared plan that it reads; may be NULL */

    /* Of the edge to its parent. */
    bool is_subquery;
    const char *edge_text, *actual_rows; /* either may be NULL */
    double edge_width;

    bool is_cut; /* it starts a piece of its own; see fit.h */
};

/* All boxes, in the order of their numbers. */
Boxes figure_of(Context *cx, const Diagrams *diagrams, const Panel *panel);

#endif
