/* Sends the reference evaluator's rows to the writers that the engine's go to. */
#include "support/reference.h"

#include "api/handles.h"
#include "reference/reference.h"
#include "session/statements.h"

typedef struct Request {
    const char *sql;
    Phase phase;
    Output output;
} Request;

static void run(Context *cx, void *argument) {
    const Request *request = argument;
    const Statement *statement = phase_parse(cx, request->sql);
    RowSink *sink = result_writer_create(cx, &request->output);
    if (statement->kind != STATEMENT_QUERY) {
        statement_run(cx, statement, sink);
        return;
    }
    Journey journey = statement_journey(cx, statement);
    journey_advance(cx, &journey, request->phase);
    ReferenceResult result =
        reference_run(cx, request->phase == PHASE_ANALYZED ? journey.analyzed : journey.optimized);

    sink->begin(cx, sink, result.columns);
    Batch batch = {NEW_ARRAY(cx, Vector, result.columns.count), result.columns.count, {nullptr, 1}};
    for (size_t row = 0; row < result.rows.count; row++) {
        for (size_t i = 0; i < result.columns.count; i++) {
            batch.columns[i] = vector_constant(cx, result.columns.items[i]->type,
                                               result.rows.items[row].values[i]);
        }
        sink->add(cx, sink, &batch);
    }
    sink->end(cx, sink);
}

bool run_on_reference(planlab_session *session, const char *sql, Phase phase,
                      const planlab_output *output) {
    return api_call(session, sql, run, &(Request){sql, phase, output_of(output)});
}
