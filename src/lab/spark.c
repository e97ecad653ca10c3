/* Pinning the planner's joins with hints, and starting Spark. */
#include "lab/spark.h"
#include "base/system.h"
#include "planner/planner.h"
#include "rewrite/trace.h"
#include "session/phases.h"
#include "tree/properties.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { QUOTED_BYTES = 1500 };

/* Spark has no range join and no index join. The first is a nested loop there, and the second is
 * left to its own choice. */
static JoinHint hint_for(const Node *chosen) {
    const FieldSchema *build = node_field_named(chosen->kind, "build");
    bool builds_left =
        build && *(const BuildSide *)node_field(chosen, build) == BUILD_SIDE_BUILD_LEFT;
    HintKind kind = chosen->kind == NODE_SORT_MERGE_JOIN      ? HINT_MERGE
                    : chosen->kind == NODE_SHUFFLED_HASH_JOIN ? HINT_SHUFFLE_HASH
                    : build                                   ? HINT_BROADCAST
                                                              : HINT_NONE;
    return (JoinHint){kind, builds_left};
}

static Map join_hints(Context *cx, Journey *journey) {
    cx->trace =
        cx->trace ? cx->trace : NEW(cx, Trace); /* the planner keeps its decisions only then */
    journey_advance(cx, journey, PHASE_PHYSICAL);
    const PlanningRecord *record = planning_record(cx);
    Map hints = {};
    for (size_t i = 0; i < record->decisions.count; i++) {
        const Decision *decision = &record->decisions.items[i];
        JoinHint *hint = NEW(cx, JoinHint);
        *hint = hint_for(decision->chosen);
        if (decision->logical->kind == NODE_JOIN && hint->kind != HINT_NONE) {
            map_put(cx, &hints, (uintptr_t)decision->logical, hint);
        }
    }
    return hints;
}

SqlRequest spark_sql_of(Context *cx, Journey *journey, Phase phase) {
    journey_advance(cx, journey, phase);
    SqlRequest request = {.plan = journey->analyzed, .columns = plan_output(cx, journey->analyzed)};
    if (phase == PHASE_OPTIMIZED) {
        request.plan = journey->optimized;
        request.join_hints = join_hints(cx, journey);
    }
    return request;
}

/* ---- Running ---- */

static const char *scratch_folder(Context *cx) {
    return folder_create_scratch(cx, string_format(cx, "%s/planlab-spark-", temporary_root()),
                                 "FAILED_CREATE_FOLDER");
}

static const char *last_lines(Text *text) {
    const char *all = text_string(text);
    const char *start =
        text->length > QUOTED_BYTES ? strchr(all + text->length - QUOTED_BYTES, '\n') : nullptr;
    return start ? start + 1 : all;
}

void spark_run(Context *cx, Journey *journey, const char *master, RowSink *sink) {
    SqlRequest request = spark_sql_of(cx, journey, PHASE_OPTIMIZED);
    const char *folder = scratch_folder(cx);
    spark_write_request(cx, folder, request);

    const char *home = getenv("SPARK_HOME");
    const char *program =
        home && *home ? string_format(cx, "%s/bin/spark-submit", home) : "spark-submit";
    const char *driver = installed_path(cx, "share/planlab/spark_driver.py");
    ProgramResult run =
        program_run(cx,
                    master ? (const char *[]){program, "--master", master, driver, folder, nullptr}
                           : (const char *[]){program, driver, folder, nullptr},
                    "", 0);
    check_cancelled(cx);
    if (!run.found) {
        raise_error(
            cx, "SPARK_NOT_FOUND",
            "There is no %s. Install Spark 4 with `pip install pyspark` (it needs Java 17), and "
            "put spark-submit on PATH or set SPARK_HOME.",
            program);
    }
    const char *reply = string_format(cx, "%s/reply.jsonl", folder);
    if (access(reply, F_OK) != 0) {
        raise_error(cx, "SPARK_FAILED", "spark-submit ended with status %d and no result:\n%s%s",
                    run.status, last_lines(&run.errors), last_lines(&run.output));
    }
    spark_read_reply(cx, file_read(cx, reply), request.columns, sink);
}
