/* Running and explaining a frame. Each call builds and plans it anew, in an arena of its own. */
#include "api/handles.h"

#include "render/show.h"
#include "rewrite/trace.h"
#include "session/statements.h"
#include "tree/properties.h"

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
    cx->trace = call->traced ? NEW(cx, Trace) : nullptr;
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

static void write_schema(Context *cx, Journey *journey, const Output *output, const void *) {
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
    return api_journey(frame, false, output, write_schema, nullptr);
}

typedef struct Counter {
    RowSink sink;
    const planlab_frame *frame;
    long long rows;
} Counter;

static bool take_count(Context *, void *sink, const Batch *batch) {
    ((Counter *)sink)->rows = vector_get(batch->columns, selected_row(batch->selection, 0)).integer;
    return true;
}

static void count(Context *cx, void *argument) {
    Counter *counter = argument;
    cx->session->activity = ACTIVITY_ANALYZING;
    NodeList items = NODES(cx, parse_expression(cx, "count(1) AS count"));
    Node *plan = make_unresolved_aggregate(cx, NO_NODES, items, frame_plan(cx, counter->frame));
    journey_run(cx, &(Journey){.parsed = plan}, &counter->sink);
}

bool planlab_count(planlab_frame *frame, long long *rows) {
    Counter counter = {sink_of_batches(take_count), frame, 0};
    bool succeeded = api_call(frame->session, nullptr, count, &counter);
    *rows = counter.rows;
    return succeeded;
}

typedef struct Show {
    const planlab_frame *frame;
    ShowStyle style;
    Output output;
} Show;

static void show(Context *cx, void *argument) {
    const Show *request = argument;
    cx->session->activity = ACTIVITY_ANALYZING;
    Value most = value_integer((int64_t)MIN(request->style.most_rows + 1, INT32_MAX));
    Node *plan = make_unresolved_limit(cx, make_literal(cx, most, type_of(TYPE_INT)),
                                       frame_plan(cx, request->frame));
    journey_run(cx, &(Journey){.parsed = plan},
                show_writer_create(cx, request->style, &request->output));
}

bool planlab_show(planlab_frame *frame, int rows, int width, bool vertical,
                  const planlab_output *output) {
    Show request = {frame, {MAX(rows, 0), MAX(width, 0), vertical}, output_of(output)};
    return api_call(frame->session, frame_source(frame), show, &request);
}
