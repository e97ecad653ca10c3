/* Which plan wins where, as one or two parameters of a query vary: the plan diagram of Reddy and
 * Haritsa. */
#ifndef PLANLAB_LAB_SWEEP_H
#define PLANLAB_LAB_SWEEP_H

#include "base/map.h"
#include "render/dot.h"
#include "render/output.h"

/* A `:name` in the query, or a setting. */
typedef struct Axis {
    const char *name;
    StringList values; /* as SQL, or as the setting takes them */
    bool is_logarithmic;
} Axis;

/* From NAME=A,B,C or NAME=FROM..TO[:STEPS][:log], over numbers or dates. */
Axis axis_parse(Context *cx, const char *text);

/* Plans count as one if they use the same algorithms in the same order, whatever their constants.
 */
typedef struct Winner {
    const char *label; /* "A" */
    uint64_t shape;
    const char *outline; /* those algorithms, as an indented tree */
    const char *dot;     /* the plan where it first won */
    size_t points;
} Winner;

typedef struct Point {
    size_t winner;
    double cost, rows;
    int64_t nanoseconds; /* of a run, if there was one */
    Map costs;           /* by shape: the winner's, and those of plans that are one decision away */
} Point;

typedef struct Sweep {
    const char *sql;
    Axis x, y; /* with one parameter, `y` has no name and one value */
    bool runs;
    DiagramStyle style;

    ARRAY(Winner) winners;
    Point *points; /* row after row */
    const char *cost_unit;
    const char *filled; /* the SQL of the point that is being planned */
} Sweep;

/* Plans the query at each point, and fills in the second half. */
void sweep_explore(Context *cx, Sweep *sweep);

/* A map of letters with the plans' outlines, or a row for each point. */
void sweep_report(Context *cx, const Sweep *sweep, const Output *output);

/* The map, the cost curves and the outlines in one picture, as the text of a dot file. */
const char *sweep_picture(Context *cx, const Sweep *sweep);

#endif
