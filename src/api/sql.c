/* The public functions that print a frame as Spark SQL, and run it on Spark. */
#include "api/handles.h"
#include "lab/spark.h"
#include "session/statements.h"

/* SQL text can name neither a frame's own rows nor the options that it reads a CSV file with. */
static Node *refuse_nameless(Context *cx, Node *node, void *) {
    if (node->kind == NODE_CACHED_FRAME ||
        (node->kind == NODE_UNRESOLVED_SOURCE &&
         strcmp(node->unresolved_source.table->format, "parquet") != 0)) {
        raise_error(cx, "UNSUPPORTED_FEATURE",
                    "This frame reads CSV files or rows in memory that have no name in SQL. Define "
                    "a table for them with CREATE TABLE, and build the frame on that.");
    }
    return nullptr;
}

static const char *sql_of_phase(Context *cx, Journey *journey, const char *name) {
    if (strcmp(name, phase_name(PHASE_PARSED)) == 0) {
        if (!journey->sql) {
            raise_error(cx, "INVALID_PARAMETER_VALUE",
                        "This frame has no SQL text. Ask for its analyzed or optimized plan.");
        }
        return journey->sql;
    }
    for (Phase phase = PHASE_ANALYZED; phase <= PHASE_OPTIMIZED; phase++) {
        if (strcmp(name, phase_name(phase)) == 0) {
            node_transform(cx, journey->parsed, refuse_nameless, nullptr);
            SqlRequest request = spark_sql_of(cx, journey, phase);
            return print_sql(cx, &request);
        }
    }
    raise_error(cx, "INVALID_PARAMETER_VALUE",
                "The logical phases are parsed, analyzed and optimized, not '%s'.", name);
}

static void write_sql(Context *cx, Journey *journey, const Output *output, const void *phase) {
    const char *sql = string_format(cx, "%s\n", sql_of_phase(cx, journey, phase));
    sink_send_text(cx, result_writer_create(cx, output), "sql", sql);
}

bool planlab_to_sql(planlab_frame *frame, const char *phase, const planlab_output *output) {
    return api_journey(frame, false, output, write_sql, phase ? phase : "optimized");
}

typedef struct SparkCall {
    const planlab_frame *frame;
    const char *master;
    Output output;
} SparkCall;

static void run_on_spark(Context *cx, void *argument) {
    const SparkCall *call = argument;
    const Statement *statement = frame_statement(cx, call->frame);
    RowSink *writer = result_writer_create(cx, &call->output);
    if (statement->kind == STATEMENT_QUERY) {
        Journey journey = statement_journey(cx, statement);
        node_transform(cx, journey.parsed, refuse_nameless, nullptr);
        spark_run(cx, &journey, call->master, writer);
    } else {
        frame_run(cx, call->frame, writer);
    }
}

bool planlab_run_on_spark(planlab_frame *frame, const char *master, const planlab_output *output) {
    return api_call(frame->session, frame_source(frame), run_on_spark,
                    &(SparkCall){frame, master, output_of(output)});
}
