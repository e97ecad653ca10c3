/* The first rows of a result, exactly as Spark's `show` prints them. */
#ifndef PLANLAB_RENDER_SHOW_H
#define PLANLAB_RENDER_SHOW_H

#include "render/results.h"

typedef struct ShowStyle {
    size_t most_rows;
    size_t most_characters; /* of a cell; 0 for no limit */
    bool vertical;
} ShowStyle;

/* A row past `most_rows` tells it that some are left out. */
RowSink *show_writer_create(Context *cx, ShowStyle style, const Output *output);

#endif
