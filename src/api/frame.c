/* The life of a frame, and what can be done with one. Each call builds and plans it anew, in an
 * arena of its own. */
#include "api/handles.h"

#include "analyze/scope.h"
#include "rewrite/trace.h"
#include "session/statements.h"
#include "storage/writer.h"
#include "tree/properties.h"

/* ---- Making and freeing ---- */

typedef struct NewFrame {
    planlab_session *session;
    Recipe recipe;
    CallBody *check;
    planlab_frame *made;
} NewFrame;

static const char *copy_of(Context *cx, const char *text) {
    return text ? string_copy(cx, text) : NULL;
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
    NewFrame request = {session, recipe, check, NULL};
    if (api_call(session, NULL, new_frame, &request)) {
        return request.made;
    }
    frame_release(request.made);
    return NULL;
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
    return frame_create(session, (Recipe){.build = build_sql, .text = statement}, NULL);
}

void planlab_frame_free(planlab_frame *frame) { frame_release(frame); }
const char *planlab_qualifier(const planlab_frame *frame) { return frame->qualifier; }

/* ---- Its statement ---- */

const char *frame_source(const planlab_frame *frame) {
    bool is_plain = frame->recipe.build == build_sql && !frame->rows && !frame->views.count;
    return is_plain ? frame->sql : NULL;
}

Statement *frame_statement(Context *cx, const planlab_frame *frame) {
    if (frame_source(frame)) {
        return phase_parse(cx, frame->sql);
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
    Arena *outer = cx->arena;
    cx->arena = keeper->arena;
    keeper->table = table_create(cx, NULL, "rows", made, columns.count);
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
    Arena *outer = cx->arena;
    cx->arena = keeper->arena;
    keeper->table = writer_finish(cx, keeper->writer);
    cx->arena = outer;
}

void frame_keep_rows(Context *cx, planlab_frame *frame, bool is_only_rows) {
    Keeper keeper = {.sink = {begin_keeping, keep_batch, end_keeping, NULL},
                     .arena = arena_child(cx, cx->arena)};
    frame_run(cx, frame, &keeper.sink);
    arena_free(&frame->rows_arena);
    arena_adopt(&frame->rows_arena, keeper.arena);
    frame->rows = keeper.table;
    frame->is_only_rows = is_only_rows;
    frame->cached_at = frame->session->table_changes;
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
        frame->rows = NULL;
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
    catalog_add_frame(cx, view->place,
                      (FrameDefinition){view_plan, frame_hold, frame_release, view->frame});
}

bool planlab_create_view(planlab_frame *frame, const char *name, bool replace) {
    Placement place = {{&name, 1}, true, replace ? IF_EXISTS_REPLACE : IF_EXISTS_FAIL};
    return api_call(frame->session, frame_source(frame), add_view, &(NewView){frame, place});
}

/* ---- Running and explaining ---- */

typedef struct FrameCall {
    planlab_frame *frame;
    Output output;
    bool traced;
    JourneyBody *body;
    const void *argument;
} FrameCall;

typedef struct Run {
    const planlab_frame *frame;
    RowSink *writer;
} Run;

static void run_statement(Context *cx, void *argument) {
    const Run *run = argument;
    frame_run(cx, run->frame, run->writer);
}

static void run(Context *cx, void *argument) {
    const FrameCall *call = argument;
    Run request = {call->frame, result_writer_create(cx, &call->output)};
    if (!protect(cx, run_statement, &request)) {
        call->frame->session->line_is_open = result_writer_is_midway(request.writer);
        raise_again(cx);
    }
}

bool planlab_run(planlab_frame *frame, const planlab_output *output) {
    frame->session->line_is_open = false;
    return api_call(frame->session, frame_source(frame), run,
                    &(FrameCall){.frame = frame, .output = output_of(output)});
}

static void start_journey(Context *cx, void *argument) {
    const FrameCall *call = argument;
    cx->trace = call->traced ? NEW(cx, Trace) : NULL;
    Journey journey = statement_journey(cx, frame_statement(cx, call->frame));
    journey.sql = frame_source(call->frame);
    call->body(cx, &journey, &call->output, call->argument);
}

bool api_journey(planlab_frame *frame, bool traced, const planlab_output *output, JourneyBody *body,
                 const void *argument) {
    return api_call(frame->session, frame_source(frame), start_journey,
                    &(FrameCall){frame, output_of(output), traced, body, argument});
}

static void explain(Context *cx, Journey *journey, const Output *output, const void *mode) {
    sink_send_text(cx, result_writer_create(cx, output), "plan",
                   journey_explain(cx, journey, mode));
}

bool planlab_explain(planlab_frame *frame, const char *mode, const planlab_output *output) {
    return api_journey(frame, false, output, explain, mode ? mode : "simple");
}

static void write_schema(Context *cx, Journey *journey, const Output *output, const void *unused) {
    (void)unused;
    journey_advance(cx, journey, PHASE_ANALYZED);
    ColumnSet not_null = plan_not_null(cx, journey->analyzed);
    Text text = text_make(cx);
    text_add_char(&text, '[');
    FOR_EACH(column, plan_output(cx, journey->analyzed)) {
        text_add(&text, text.length > 1 ? ",{" : "{");
        add_json_string(&text, "name", column->column.name);
        add_json_string(&text, "type", type_name(cx, column->type));
        add_json_key(&text, "nullable");
        text_add(&text, column_set_has(not_null, column->column.id) ? "false}" : "true}");
    }
    text_add(&text, "]\n");
    output_flush(output, &text);
}

bool planlab_schema(planlab_frame *frame, const planlab_output *output) {
    return api_journey(frame, false, output, write_schema, NULL);
}

typedef struct Counter {
    RowSink sink;
    const planlab_frame *frame;
    long long rows;
} Counter;

static bool take_count(Context *cx, void *sink, const Batch *batch) {
    (void)cx;
    ((Counter *)sink)->rows = vector_get(batch->columns, selected_row(batch->selection, 0)).integer;
    return true;
}

static void count(Context *cx, void *argument) {
    Counter *counter = argument;
    counter->sink = *sink_dropping_rows(cx);
    counter->sink.add = take_count;
    cx->session->activity = ACTIVITY_ANALYZING;
    NodeList items = NODES(cx, parse_expression(cx, "count(1) AS count"));
    Node *plan = make_unresolved_aggregate(cx, NO_NODES, items, frame_plan(cx, counter->frame));
    journey_run(cx, &(Journey){.parsed = plan}, &counter->sink);
}

bool planlab_count(planlab_frame *frame, long long *rows) {
    Counter counter = {.frame = frame};
    bool succeeded = api_call(frame->session, NULL, count, &counter);
    *rows = counter.rows;
    return succeeded;
}
