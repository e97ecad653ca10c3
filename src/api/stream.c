/* Results as an Arrow C stream. The engine pushes rows and a stream's reader pulls them, so the
 * statement runs on a thread of its own, a few arrays ahead of the reader. */
#include "api/arrow.h"
#include "api/handles.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARRAY_ROWS = 32 * BATCH_ROWS, ARRAY_BYTES = 16 << 20, ARRAYS_AHEAD = 4 };

typedef struct Parcel {
    struct Parcel *next;
    struct ArrowArray rows;
    size_t bytes;
} Parcel;

typedef struct Stream {
    RowSink sink;
    planlab_frame *frame; /* held until the session has joined the thread */
    pthread_t thread;
    ArrowField *fields;
    size_t field_count;
    Parcel *filling;
    int64_t wanted_rows; /* of that parcel: the first ones are small, so that they come soon */

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t changed;
    Parcel *first, **last;
    size_t queued, queued_bytes;
    int holders; /* the reader and the session */
    bool has_begun, has_ended, has_failed;
    bool is_abandoned, is_awaited; /* by the reader, and by another call on the session */
    char error[sizeof(Error)];
} Stream;

static void lock(Stream *stream) { pthread_mutex_lock(&stream->lock); }
static void await_change(Stream *stream) { pthread_cond_wait(&stream->changed, &stream->lock); }

static void unlock(Stream *stream) {
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
}

static void free_parcels(Parcel *parcel) {
    while (parcel) {
        Parcel *next = parcel->next;
        if (parcel->rows.release) {
            parcel->rows.release(&parcel->rows);
        }
        free(parcel);
        parcel = next;
    }
}

static void let_go(Stream *stream) {
    lock(stream);
    bool is_last = --stream->holders == 0;
    unlock(stream);
    if (is_last) {
        free_parcels(stream->first);
        for (size_t i = 0; i < stream->field_count; i++) {
            free(stream->fields[i].name);
        }
        free(stream->fields);
        pthread_cond_destroy(&stream->changed);
        pthread_mutex_destroy(&stream->lock);
        free(stream);
    }
}

/* ---- The statement's side ---- */

[[noreturn]] static void raise_no_room(Context *cx) {
    raise_error(cx, "OUT_OF_MEMORY", "There is no room for a stream of rows.");
}

static void begin_rows(Context *cx, RowSink *sink, NodeList columns) {
    Stream *stream = (Stream *)sink;
    stream->fields = calloc(columns.count + 1, sizeof *stream->fields);
    if (!stream->fields) {
        raise_no_room(cx);
    }
    FOR_EACH(column, columns) {
        char *name = strdup(column->column.name);
        if (!name) {
            raise_no_room(cx);
        }
        stream->fields[stream->field_count++] = (ArrowField){name, column->type};
    }
    lock(stream);
    stream->has_begun = true;
    unlock(stream);
}

/* While another call awaits the statement, no reader takes parcels, and they pile up. */
static void send_parcel(Context *cx, Stream *stream) {
    lock(stream);
    *stream->last = stream->filling;
    stream->last = &stream->filling->next;
    stream->queued_bytes += stream->filling->bytes;
    stream->filling = nullptr;
    stream->queued++;
    pthread_cond_broadcast(&stream->changed);
    while (stream->queued >= ARRAYS_AHEAD && !stream->is_abandoned && !stream->is_awaited) {
        await_change(stream);
    }
    bool is_too_much = stream->queued > ARRAYS_AHEAD &&
                       stream->queued_bytes + memory_in_use(cx->memory) > memory_limit(cx->memory);
    unlock(stream);
    if (is_too_much) {
        raise_error(cx, "OUT_OF_MEMORY",
                    "The session was used before this result was read, and the rest of its rows "
                    "don't fit in the memory limit.");
    }
}

static bool add_rows(Context *cx, void *sink, const Batch *batch) {
    Stream *stream = sink;
    check_cancelled(cx);
    if (!stream->filling) {
        stream->filling = calloc(1, sizeof *stream->filling);
        if (!stream->filling) {
            raise_no_room(cx);
        }
        arrow_begin(cx, &stream->filling->rows, stream->fields, stream->field_count);
    }
    Parcel *parcel = stream->filling;
    parcel->bytes = arrow_append(cx, &parcel->rows, batch);
    if (parcel->bytes >= ARRAY_BYTES || parcel->rows.length >= stream->wanted_rows) {
        stream->wanted_rows = MIN(4 * stream->wanted_rows, ARRAY_ROWS);
        send_parcel(cx, stream);
    }
    return true;
}

static void end_rows(Context *cx, RowSink *sink) {
    Stream *stream = (Stream *)sink;
    if (stream->filling) {
        send_parcel(cx, stream);
    }
}

static void run(Context *cx, void *argument) {
    Stream *stream = argument;
    frame_run(cx, stream->frame, &stream->sink);
}

static void *produce(void *argument) {
    Stream *stream = argument;
    planlab_session *session = stream->frame->session;
    bool succeeded = api_call_at_once(session, frame_source(stream->frame), run, stream);
    free_parcels(stream->filling);
    lock(stream);
    if (!succeeded) {
        snprintf(stream->error, sizeof stream->error, "[%s] %s", session->error.class_name,
                 session->error.message);
    }
    stream->has_failed = !succeeded;
    stream->has_ended = true;
    unlock(stream);
    return nullptr;
}

void stream_finish(planlab_session *session) {
    Stream *stream = session->stream;
    if (stream) {
        lock(stream);
        stream->is_awaited = true;
        unlock(stream);
        pthread_join(stream->thread, nullptr);
        session->stream = nullptr;
        frame_release(stream->frame);
        let_go(stream);
    }
}

/* ---- The reader's side ---- */

static int get_schema(struct ArrowArrayStream *handle, struct ArrowSchema *schema) {
    const Stream *stream = handle->private_data;
    return arrow_schema(schema, stream->fields, stream->field_count) ? 0 : ENOMEM;
}

static int get_next(struct ArrowArrayStream *handle, struct ArrowArray *rows) {
    Stream *stream = handle->private_data;
    lock(stream);
    while (!stream->first && !stream->has_ended) {
        await_change(stream);
    }
    Parcel *parcel = stream->first;
    if (parcel) {
        stream->first = parcel->next;
        stream->last = stream->first ? stream->last : &stream->first;
        stream->queued--;
        stream->queued_bytes -= parcel->bytes;
    }
    int status = !parcel && stream->has_failed ? EIO : 0;
    unlock(stream);
    *rows = parcel ? parcel->rows : (struct ArrowArray){};
    free(parcel);
    return status;
}

static const char *get_last_error(struct ArrowArrayStream *handle) {
    Stream *stream = handle->private_data;
    lock(stream);
    const char *error = stream->has_failed ? stream->error : nullptr;
    unlock(stream);
    return error;
}

/* Until the statement has ended, its frame and session are there and no other call has begun. */
static void release(struct ArrowArrayStream *handle) {
    Stream *stream = handle->private_data;
    lock(stream);
    stream->is_abandoned = true;
    if (!stream->has_ended) {
        planlab_cancel(stream->frame->session);
    }
    free_parcels(stream->first);
    stream->first = nullptr;
    stream->last = &stream->first;
    unlock(stream);
    let_go(stream);
    handle->release = nullptr;
}

static void refuse(Context *cx, void *) { raise_no_room(cx); }

bool planlab_stream(planlab_frame *frame, struct ArrowArrayStream *stream) {
    planlab_session *session = frame->session;
    stream_finish(session);
    Stream *made = malloc(sizeof *made);
    if (made) {
        *made = (Stream){.sink = {begin_rows, add_rows, end_rows, nullptr},
                         .frame = frame,
                         .wanted_rows = BATCH_ROWS,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .last = &made->first,
                         .holders = 2};
    }
    frame_hold(frame);
    if (!made || pthread_create(&made->thread, nullptr, produce, made) != 0) {
        frame_release(frame);
        free(made);
        return api_call(session, nullptr, refuse, nullptr);
    }
    session->stream = made;
    lock(made);
    while (!made->has_begun && !made->has_ended) {
        await_change(made);
    }
    bool has_begun = made->has_begun;
    unlock(made);
    if (!has_begun) {
        let_go(made);
        return false;
    }
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, made};
    return true;
}
