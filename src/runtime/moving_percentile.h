/* A percentile of a frame that moves forward over a column, in logarithmic time a row. */
#ifndef PLANLAB_RUNTIME_MOVING_PERCENTILE_H
#define PLANLAB_RUNTIME_MOVING_PERCENTILE_H

#include "runtime/rows.h"

typedef struct MovingPercentile MovingPercentile;

/* `column` is a long one, of doubles. */
MovingPercentile *moving_percentile_create(Context *cx, Vector column, size_t count);

/* Of the rows from `start` up to `end`, neither of which may be less than in the last call. */
Value moving_percentile_of(MovingPercentile *moving, size_t start, size_t end, double fraction);

#endif
