/* One value of a result, as each output format spells it. */
#ifndef PLANLAB_RENDER_CELL_H
#define PLANLAB_RENDER_CELL_H

#include "types/value.h"

typedef void CellWriter(Text *text, Type type, Value value);

void cell_add_json(Text *text, Type type, Value value);

/* NULL is empty, and an empty string or binary value is "". Binary values are in hex. */
void cell_add_csv(Text *text, Type type, Value value);

/* As Spark's `show`, and safe for a terminal. */
void cell_add_shown(Text *text, Type type, Value value);

#endif
