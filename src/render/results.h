/* Where a statement's rows go, and the writers that print them as a table, CSV or JSON. */
#ifndef PLANLAB_RENDER_RESULTS_H
#define PLANLAB_RENDER_RESULTS_H

#include "render/output.h"
#include "tree/node.h"
#include "vector/vector.h"

/* A statement calls `begin` once, with no columns if it yields no rows; then `add` for each batch,
 * as a BatchReceiver; then `end`. After an error it calls none of them. */
typedef struct RowSink RowSink;
struct RowSink {
    void (*begin)(Context *cx, RowSink *sink, NodeList columns);
    bool (*add)(Context *cx, void *sink, const Batch *batch);
    void (*end)(Context *cx, RowSink *sink);
    /* May be NULL. Takes the place of all three for a result that is one piece of text. */
    void (*add_text)(Context *cx, RowSink *sink, const char *text);
};

RowSink *sink_dropping_rows(Context *cx);
RowSink sink_of_batches(bool (*add)(Context *cx, void *sink, const Batch *batch));
RowSink *result_writer_create(Context *cx, const Output *output);

/* Rows are held back up to a megabyte, so a failed statement seldom prints any. Returns whether
 * this one's JSON line has begun and needs ending. */
bool result_writer_is_midway(const RowSink *writer);

/* Sends a whole result: `count` cells, row after row. */
void sink_send_values(Context *cx, RowSink *sink, NodeList columns, const Value *cells,
                      size_t count);

/* The same for strings, where a NULL cell is NULL. */
void sink_send_strings(Context *cx, RowSink *sink, StringList names, const char *const *cells,
                       size_t count);
void sink_send_text(Context *cx, RowSink *sink, const char *column, const char *text);

#endif
