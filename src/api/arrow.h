/* Rows in the layout of Arrow's C data interface. Arrow's consumers release what they get at any
 * time and on any thread, so all of it comes from malloc and none from an arena. */
#ifndef PLANLAB_API_ARROW_H
#define PLANLAB_API_ARROW_H

#include "render/results.h"
#include "sql/parser.h"

/* The interface fixes these three structs, and the names of their guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* By the kind of a type. A decimal's has its precision and scale, and so is not here. */
extern const char *const arrow_formats[TYPE_UNSUPPORTED + 1];

typedef struct ArrowField {
    char *name;
    Type type;
} ArrowField;

/* The struct type of a row. False if memory runs out. */
bool arrow_schema(struct ArrowSchema *schema, const ArrowField *fields, size_t count);

/* Starts an empty array of rows in a zeroed struct. If this or the next function raises, the array
 * is good only for releasing. */
void arrow_begin(Context *cx, struct ArrowArray *rows, const ArrowField *fields, size_t count);

/* Returns how many bytes the array has by now. */
size_t arrow_append(Context *cx, struct ArrowArray *rows, const Batch *batch);

/* ---- The other way (arrow_import.c) ---- */

typedef struct ArrowRows {
    const struct ArrowSchema *types;
    const struct ArrowArray *batches;
    size_t count;
    ColumnDefinitions wanted; /* none for Arrow's own names and types */
} ArrowRows;

void arrow_send(Context *cx, const ArrowRows *rows, RowSink *sink);

#endif
