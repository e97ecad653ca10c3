/* The life of a frame: making it, the rows that it keeps, and its use as a view. */
#include "api/handles.h"

#include "analyze/scope.h"
#include "session/statements.h"
#include "storage/writer.h"

/* ---- Making and freeing ---- */

typedef struct NewFrame {
    planlab_session *session;
    Recipe recipe;
    CallBody *check;
    planlab_frame *made;
} NewFrame;

static const char *copy_of(Context *cx, const char *text) {
    return text ? string_copy(cx, text) : nullptr;
}

static StringList copies_of(Context *cx, StringList list) {
    StringList copies = {NEW_ARRAY(cx, const char *, list.count), list.count};
    for (size_t i = 0; i < list.count; i++) {
        copies.items[i] = string_copy(cx, list.items[i]);
    }
    return copies;
}

/* A frame lives in its own arena, which it takes over from the call once it is whole. */
static void new_frame(Context *cx, void *argument) {
    NewFrame *request = argument;
    Recipe recipe = request->recipe;
    if (recipe.other && recipe.other->session != request->session) {
        raise_error(cx, "SESSION_NOT_SAME", "The two frames belong to different sessions.");
    }
    Arena *outer = cx->arena;
    Arena *arena = cx->arena = arena_child(cx, outer);
    recipe.text = copy_of(cx, recipe.text);
    recipe.detail = copy_of(cx, recipe.detail);
    recipe.format = copy_of(cx, recipe.format);
    recipe.list = copies_of(cx, recipe.list);
    recipe.second_list = copies_of(cx, recipe.second_list);
    planlab_frame *frame = NEW(cx, planlab_frame);
    *frame = (planlab_frame){
        .session = request->session,
        .holders = 1,
        .sql = recipe.build == build_sql ? recipe.text : "",
        .name = string_format(cx, FRAME_PREFIX "%zu", ++request->session->frames_made),
        .recipe = recipe};
    frame->qualifier = string_format(cx, "`%s`", frame->name);
    cx->arena = outer;
    arena_adopt(&frame->arena, arena);
    frame_hold(recipe.input);
    frame_hold(recipe.other);
    request->made = frame;
    if (request->check) {
        request->check(cx, frame);
    }
}

planlab_frame *frame_create(planlab_session *session, Recipe recipe, CallBody *check) {
    NewFrame request = {session, recipe, check, nullptr};
    if (api_call(session, nullptr, new_frame, &request)) {
        return request.made;
    }
    frame_release(request.made);
    return nullptr;
}

void frame_hold(void *frame) {
    if (frame) {
        ((planlab_frame *)frame)->holders++;
    }
}

/* A chain of frames may be longer than the stack is deep. */
void frame_release(void *frame) {
    for (planlab_frame *at = frame; at && --at->holders == 0;) {
        Recipe recipe = at->recipe;
        Arena arena = at->arena;
        arena_free(&at->rows_arena);
        arena_free(&arena);
        frame_release(recipe.other);
        at = recipe.input;
    }
}

planlab_frame *planlab_sql(planlab_session *session, const char *statement) {
    return frame_create(session, (Recipe){.build = build_sql, .text = statement}, nullptr);
}

void planlab_frame_free(planlab_frame *frame) { frame_release(frame); }
const char *planlab_qualifier(const planlab_frame *frame) { return frame->qualifier; }

/* ---- Its statement ---- */

const char *frame_source(const planlab_frame *frame) {
    bool is_plain = frame->recipe.build == build_sql && !frame->rows && !frame->views.count;
    return is_plain ? frame->sql : nullptr;
}

Statement *frame_statement(Context *cx, const planlab_frame *frame) {
    if (frame_source(frame)) {
        Statement *statement = phase_parse(cx, frame->sql);
        if (statement->kind == STATEMENT_QUERY) {
            statement->query = frame_query(cx, nullptr, frame, statement->query);
        }
        return statement;
    }
    cx->session->activity = ACTIVITY_ANALYZING;
    Statement *statement = NEW(cx, Statement);
    *statement = (Statement){.kind = STATEMENT_QUERY, .query = frame_plan(cx, frame)};
    return statement;
}

static bool outdates_caches(const Statement *statement) {
    StatementKind kind = statement->kind;
    return kind == STATEMENT_INSERT || kind == STATEMENT_TRUNCATE || kind == STATEMENT_REFRESH ||
           kind == STATEMENT_DROP_TABLE || kind == STATEMENT_DROP_DATABASE ||
           (kind == STATEMENT_CREATE_TABLE && statement->replace) ||
           (kind == STATEMENT_UNCACHE && !statement->name.count);
}

void frame_run(Context *cx, const planlab_frame *frame, RowSink *sink) {
    const Statement *statement = frame_statement(cx, frame);
    frame->session->table_changes += outdates_caches(statement);
    statement_run(cx, statement, sink);
}

/* ---- Rows that it keeps ---- */

typedef struct Keeper {
    RowSink sink;
    Arena *arena; /* holds the table, and nothing else of the query */
    const Table *table;
    TableWriter *writer;
    size_t batches;
} Keeper;

static void begin_keeping(Context *cx, RowSink *sink, NodeList columns) {
    Keeper *keeper = (Keeper *)sink;
    TableColumn *made = NEW_ARRAY(cx, TableColumn, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        made[i] =
            (TableColumn){.name = columns.items[i]->column.name, .type = columns.items[i]->type};
    }
    Arena *outer = use_arena(cx, keeper->arena);
    keeper->table = table_create(cx, nullptr, "rows", made, columns.count);
    cx->arena = outer;
    keeper->writer = writer_begin(cx, keeper->table);
}

static bool keep_batch(Context *cx, void *sink, const Batch *batch) {
    Keeper *keeper = sink;
    writer_add(cx, keeper->writer, keeper->batches++, batch);
    return true;
}

static void end_keeping(Context *cx, RowSink *sink) {
    Keeper *keeper = (Keeper *)sink;
    Arena *outer = use_arena(cx, keeper->arena);
    keeper->table = writer_finish(cx, keeper->writer);
    cx->arena = outer;
}

static void keep(Context *cx, planlab_frame *frame, RowSource *send, const void *source) {
    Keeper keeper = {.sink = {begin_keeping, keep_batch, end_keeping, nullptr},
                     .arena = arena_child(cx, cx->arena)};
    send(cx, source, &keeper.sink);
    arena_free(&frame->rows_arena);
    arena_adopt(&frame->rows_arena, keeper.arena);
    frame->rows = keeper.table;
    frame->cached_at = frame->session->table_changes;
}

static void send_own_rows(Context *cx, const void *frame, RowSink *sink) {
    frame_run(cx, frame, sink);
}

void frame_keep_rows(Context *cx, planlab_frame *frame, bool is_only_rows) {
    keep(cx, frame, send_own_rows, frame);
    frame->is_only_rows = is_only_rows;
}

void frame_fill(Context *cx, planlab_frame *frame, RowSource *send, const void *source) {
    keep(cx, frame, send, source);
    frame->is_only_rows = true;
}

static void cache(Context *cx, void *argument) {
    planlab_frame *frame = argument;
    if (!frame->is_only_rows &&
        (!frame->rows || frame->cached_at != frame->session->table_changes)) {
        frame_keep_rows(cx, frame, frame_statement(cx, frame)->kind != STATEMENT_QUERY);
    }
}

bool planlab_cache(planlab_frame *frame) {
    return api_call(frame->session, frame_source(frame), cache, frame);
}

void planlab_uncache(planlab_frame *frame) {
    stream_finish(frame->session);
    if (!frame->is_only_rows) {
        arena_free(&frame->rows_arena);
        frame->rows = nullptr;
    }
}

static void prepare(Context *cx, void *argument) {
    planlab_frame *frame = argument;
    const Statement *statement = frame_statement(cx, frame);
    if (statement->kind != STATEMENT_QUERY) {
        frame_keep_rows(cx, frame, true);
        return;
    }
    journey_advance(cx, &(Journey){.parsed = statement->query}, PHASE_ANALYZED);
    if (frame_source(frame)) {
        frame_pin_views(cx, frame, statement->query);
    }
}

bool planlab_prepare(planlab_frame *frame) {
    return api_call(frame->session, frame_source(frame), prepare, frame);
}

/* ---- As a view ---- */

typedef struct NewView {
    planlab_frame *frame;
    Placement place;
} NewView;

static Node *view_plan(Context *cx, void *frame) { return frame_plan(cx, frame); }

static void add_view(Context *cx, void *argument) {
    const NewView *view = argument;
    prepare(cx, view->frame);
    const CatalogEntry *hidden = entry_to_hide(cx, view->place.name);
    catalog_add_frame(cx, view->place,
                      (FrameDefinition){view_plan, frame_hold, frame_release, view->frame});
    if (hidden) {
        Arena *outer = use_arena(cx, &cx->session->arena);
        PUSH(cx, view->frame->session->hidden, *hidden);
        cx->arena = outer;
    }
}

bool planlab_create_view(planlab_frame *frame, const char *name, bool replace) {
    Placement place = {{&name, 1}, true, replace ? IF_EXISTS_REPLACE : IF_EXISTS_FAIL};
    return api_call(frame->session, frame_source(frame), add_view, &(NewView){frame, place});
}
