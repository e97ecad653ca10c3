/* What the public handles are made of. Private to this folder. */
#ifndef PLANLAB_API_HANDLES_H
#define PLANLAB_API_HANDLES_H

#include "planlab.h"

#include "render/draw.h"
#include "render/journey.h"
#include "render/output.h"
#include "session/phases.h"
#include "session/session.h"
#include "storage/catalog.h"

struct planlab_session {
    Session session;
    planlab_error error;
    bool line_is_open; /* the failed statement's JSON rows had begun */
    size_t frames_made;
    size_t table_changes;       /* a frame's cached rows are stale once this has grown */
    ARRAY(CatalogEntry) hidden; /* the tables and SQL views whose names views of frames took */
    struct Stream *stream;      /* whose statement may still be running, or NULL */
};

typedef struct Builder Builder;

/* How to make a frame's parsed plan. Trees cache what they derive in the arena of one call, so each
 * call builds its own. The function says what the other fields mean. */
typedef struct Recipe {
    Node *(*build)(Builder *builder, const planlab_frame *frame);
    planlab_frame *input, *other;
    const char *text, *detail, *format;
    StringList list, second_list;
    int64_t number;
} Recipe;

/* A view of a frame, as it was when a query that names it was prepared. */
typedef struct PinnedView {
    const char *name;
    planlab_frame *frame;
    size_t mentions;
} PinnedView;

struct planlab_frame {
    planlab_session *session;
    Arena arena;
    size_t holders;  /* the user, frames built on this one, views and a stream */
    const char *sql; /* "" unless it came from `planlab_sql` */
    const char *name, *qualifier;
    Recipe recipe;
    ARRAY(PinnedView) views;
    bool is_prepared;
    size_t hidden_before; /* how many entries the session had hidden by then */

    Arena rows_arena;
    const struct Table *rows; /* NULL if none are kept */
    bool is_only_rows;        /* they aren't a cache: the recipe no longer counts */
    size_t cached_at;         /* the session's `table_changes` */
};

typedef void CallBody(Context *cx, void *argument);

/* `session_call`, and the public form of its error. */
bool api_call(planlab_session *session, const char *source, CallBody *body, void *argument);

/* The same for the thread of a stream, which must not wait for that stream. */
bool api_call_at_once(planlab_session *handle, const char *source, CallBody *body, void *argument);

/* Waits until the statement of the session's stream has ended, if there is one (stream.c). */
void stream_finish(planlab_session *session);

/* ---- Frames (frame.c) ---- */

/* Copies the recipe and holds its inputs. `check` may be NULL; it gets the new frame. */
planlab_frame *frame_create(planlab_session *session, Recipe recipe, CallBody *check);
void frame_hold(void *frame);
void frame_release(void *frame);

const char *frame_source(const planlab_frame *frame); /* that its errors point into, or NULL */
Statement *frame_statement(Context *cx, const planlab_frame *frame);
void frame_run(Context *cx, const planlab_frame *frame, RowSink *sink);
void frame_keep_rows(Context *cx, planlab_frame *frame, bool is_only_rows);

/* Gives the frame the rows that `send` yields, in place of a recipe. */
typedef void RowSource(Context *cx, const void *source, RowSink *sink);
void frame_fill(Context *cx, planlab_frame *frame, RowSource *send, const void *source);

Node *frame_plan(Context *cx, const planlab_frame *frame); /* parsed (builder.c) */

/* ---- Frames of SQL text (names.c) ---- */

Node *build_sql(Builder *builder, const planlab_frame *frame);
void frame_pin_views(Context *cx, planlab_frame *frame, Node *query);

/* Its parsed `query`, with what its names meant when it was prepared. `builder` may be NULL if it
 * has pinned no view. */
Node *frame_query(Context *cx, Builder *builder, const planlab_frame *frame, Node *query);

/* What a view of a frame would hide under this name, held as long as the session; may be NULL. */
const CatalogEntry *entry_to_hide(Context *cx, StringList name);

/* Calls `body` with the start of the frame's journey, which is traced if `traced` (actions.c). */
typedef void JourneyBody(Context *cx, Journey *journey, const Output *output, const void *argument);
bool api_journey(planlab_frame *frame, bool traced, const planlab_output *output, JourneyBody *body,
                 const void *argument);

/* `drawing` may be NULL (draw.c). */
Drawing drawing_of(Context *cx, const planlab_drawing *drawing);

static inline Output output_of(const planlab_output *output) {
    return (Output){output->write, output->state, (OutputFormat)output->format, output->color};
}

#endif
