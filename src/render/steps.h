/* The trace as a listing: each firing of a rule, and each choice of a strategy. */
#ifndef PLANLAB_RENDER_STEPS_H
#define PLANLAB_RENDER_STEPS_H

#include "render/output.h"
#include "render/timeline.h"

void steps_write(Context *cx, Timeline timeline, const Output *output);

#endif
