/* The look of all pictures, and writing Graphviz's language safely. */
#ifndef PLANLAB_RENDER_DOT_H
#define PLANLAB_RENDER_DOT_H

#include "base/text.h"

typedef enum Detail {
    DETAIL_NORMAL,
    DETAIL_FULL,
    DETAIL_COMPACT, /* without what only renames, narrows, marks or drops NULLs */
    DETAIL_BRIEF,   /* nor with estimates, stages or long captions */
} Detail;

/* From the root to the leaves. */
typedef enum Direction { DIRECTION_DOWN, DIRECTION_UP, DIRECTION_RIGHT, DIRECTION_LEFT } Direction;

/* Zeroed, it is the default. */
typedef struct DiagramStyle {
    bool textbook;    /* σ π ⋈ γ */
    bool expressions; /* drawn as trees beside their operators */
    bool dark;
    Direction direction;
    Detail detail;
    bool keeps_detail;     /* however small that makes the text */
    size_t most_operators; /* a larger plan folds; 0 for the default */
} DiagramStyle;

typedef enum Category {
    CATEGORY_OTHER,
    CATEGORY_SCAN,
    CATEGORY_FILTER,
    CATEGORY_PROJECT,
    CATEGORY_JOIN,
    CATEGORY_AGGREGATE,
    CATEGORY_ORDER,
    CATEGORY_EXCHANGE,
    CATEGORY_COUNT,
} Category;

typedef struct Theme {
    const char *background, *ink, *faint, *matched, *added;
    struct {
        const char *fill, *border;
    } categories[CATEGORY_COUNT];
} Theme;

const Theme *theme_of(const DiagramStyle *style);

static inline bool runs_sideways(const DiagramStyle *style) {
    return style->direction >= DIRECTION_RIGHT;
}

/* Opens a digraph, with a heading unless `title` is NULL. The caller adds the closing brace. */
void dot_begin(Text *dot, const DiagramStyle *style, const char *title);

/* Lays out each connected part by itself, and sets them in rows of `columns`. */
void dot_add_grid(Text *dot, size_t columns);

/* A user's text within an HTML-like label. */
void dot_add_text(Text *dot, const char *string);

/* The same in lines of about `width` columns, each ended by `line_end`, and at most `most` of them.
 */
void dot_add_wrapped(Text *dot, const char *string, size_t width, size_t most,
                     const char *line_end);

/* Runs `dot` for the picture in the format "svg", "png" or "pdf". */
Text dot_render(Context *cx, const char *source, const char *format);

#endif
