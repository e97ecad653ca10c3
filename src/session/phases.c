/* The phases in order: parse, analyze, optimize, plan, run. */
#include "session/phases.h"

#include "analyze/analyze.h"
#include "base/system.h"
#include "codegen/compiler.h"
#include "exec/compiled.h"
#include "render/explain.h"
#include "rewrite/rewriter.h"
#include "rewrite/trace.h"
#include "session/adaptive.h"
#include "session/session.h"
#include "tree/properties.h"

Statement *phase_parse(Context *cx, const char *sql) {
    cx->session->activity = ACTIVITY_PARSING;
    Statement *statement = parse_statement(cx, sql);
    cx->session->activity = ACTIVITY_ANALYZING;
    cx->span = (Span){};
    return statement;
}

static int64_t count_rows(Context *cx, Node *physical) {
    return execute_count(cx, execution_create(cx, false), physical);
}

void journey_advance(Context *cx, Journey *journey, Phase phase) {
    int64_t start = clock_nanoseconds();
    if (!journey->analyzed && phase >= PHASE_ANALYZED) {
        cx->session->activity = ACTIVITY_ANALYZING;
        journey->analyzed = analyze(cx, journey->parsed);
    }
    if (!journey->optimized && phase >= PHASE_OPTIMIZED) {
        cx->session->activity = ACTIVITY_RUNNING;
        cx->planner = planner_create(cx, &cx->session->plugins, count_rows);
        journey->optimized = rewrite_phase(cx, PHASE_OPTIMIZED, journey->analyzed);
    }
    if (!journey->physical && phase >= PHASE_PHYSICAL) {
        journey->physical = plan_physical(cx, journey->optimized);
    }
    journey->planning_nanoseconds += clock_nanoseconds() - start;
    cx->span = (Span){};
}

void journey_run(Context *cx, Journey *journey, RowSink *sink) {
    journey_advance(cx, journey, PHASE_PHYSICAL);
    int64_t start = clock_nanoseconds();
    journey->execution = execution_create(cx, !sink);
    Session *session = cx->session;
    session->compiler =
        session->compiler ? session->compiler : stage_compiler_create(cx, &session->arena);
    execution_use_compiler(cx, journey->execution, session->compiler);
    sink = sink ? sink : sink_dropping_rows(cx);
    sink->begin(cx, sink, plan_output(cx, journey->analyzed));
    run_adaptively(cx, journey, sink->add, sink);
    sink->end(cx, sink);
    journey->running_nanoseconds = clock_nanoseconds() - start;
}

const char *journey_explain(Context *cx, Journey *journey, const char *mode_name) {
    const ExplainMode *mode = explain_mode_named(cx, mode_name);
    if (mode->needs_trace && !cx->trace) {
        cx->trace = NEW(cx, Trace);
    }
    journey_advance(cx, journey, PHASE_PHYSICAL);
    if (mode->needs_run) {
        journey_run(cx, journey, nullptr);
    }
    Text text = text_make(cx);
    mode->add(&text, journey);
    return text_string(&text);
}
