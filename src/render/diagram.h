/* Plans as Graphviz graphs. */
#ifndef PLANLAB_RENDER_DIAGRAM_H
#define PLANLAB_RENDER_DIAGRAM_H

#include "render/figure.h"

/* The panels side by side or in a grid, as the text of a dot file. `title` may be NULL. */
const char *diagram_of_panels(Context *cx, const Diagrams *diagrams, const char *title,
                              const Panel *panels, size_t count);

/* One plan. If its text would be too small for a slide it is compact, and says so, unless the style
 * keeps its detail. */
const char *diagram_of_plan(Context *cx, const Diagrams *diagrams, const char *title,
                            const Panel *panel);

/* Several panels, with less detail and more folding until the text can be read on a slide, unless
 * the style says how much of either. */
const char *diagram_of_overview(Context *cx, const Diagrams *diagrams, const Panel *panels,
                                size_t count);

/* The planner's decisions among several candidates, and the graphs of the joins that it ordered.
 * NULL if there are none. */
const char *diagram_of_choices(Context *cx, const Diagrams *diagrams);
const char *diagram_of_join_graphs(Context *cx, const Diagrams *diagrams);

#endif
