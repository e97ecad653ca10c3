/* A query's pictures, and writing pictures into a folder. */
#ifndef PLANLAB_RENDER_DRAW_H
#define PLANLAB_RENDER_DRAW_H

#include "render/dot.h"
#include "render/output.h"
#include "render/timeline.h"

typedef struct Drawing {
    const char *image; /* "svg", "png" or "pdf"; NULL for dot files alone */
    bool runs, steps;
    DiagramStyle style;
} Drawing;

typedef struct Picture {
    const char *name; /* of its files, with no suffix */
    const char *dot;
} Picture;

typedef ARRAY(Picture) Pictures;

Pictures pictures_of_journey(Context *cx, const Journey *journey, Timeline timeline,
                             const Drawing *drawing);

/* Writes a dot file and an image of each into the folder, and their paths to `listing` unless that
 * is NULL. */
void pictures_write(Context *cx, Pictures pictures, const char *folder, const char *image,
                    const Output *listing);

#endif
