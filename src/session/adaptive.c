/* The loop of adaptive execution: run until a stage finishes, ask the planner, and go on with its
 * plan. */
#include "session/adaptive.h"

#include "planner/replan.h"

/* Each revision walks the plan and sets it up again, so a huge one adapts only at first. */
enum { MOST_NODES_REVISED = 200000 };

typedef struct Adaptation {
    Node *plan;
    Node *next; /* what to run if this one is given up */
    Map finished;
    Revision revision;
    int64_t nodes_revised;
} Adaptation;

static bool stage_finished(Context *cx, void *argument, const Stage *stage) {
    Adaptation *adaptation = argument;
    FinishedStage *finished = NEW(cx, FinishedStage);
    *finished = (FinishedStage){stage->id,    stage->exchange,        stage->rows,
                                stage->bytes, stage->partition_count, stage->partition_bytes};
    map_put(cx, &adaptation->finished, (uintptr_t)stage->exchange, finished);
    if (adaptation->nodes_revised >= MOST_NODES_REVISED) {
        return true;
    }
    adaptation->revision = (Revision){.finished = &adaptation->finished, .latest = finished};
    adaptation->next = revise_plan(cx, adaptation->plan, &adaptation->revision);
    adaptation->nodes_revised += adaptation->next ? adaptation->plan->size : 0;
    return !adaptation->next;
}

void run_adaptively(Context *cx, Journey *journey, BatchReceiver *receive, void *argument) {
    if (journey->physical->kind != NODE_ADAPTIVE_SPARK_PLAN) {
        execute_plan(cx, journey->execution, journey->physical, receive, argument);
        journey->executed = journey->physical;
        return;
    }
    Adaptation adaptation = {.plan = journey->physical->adaptive_spark_plan.input};
    ARRAY(const char *) changes = {};
    execution_watch(journey->execution, stage_finished, &adaptation);
    while (!execute_plan(cx, journey->execution, adaptation.plan, receive, argument)) {
        adaptation.plan = adaptation.next;
        for (size_t i = 0; i < adaptation.revision.changes.count; i++) {
            PUSH(cx, changes, adaptation.revision.changes.items[i]);
        }
    }
    execution_watch(journey->execution, nullptr, nullptr);
    journey->executed = make_adaptive_spark_plan(cx, true, adaptation.plan);
    journey->changes = (StringList){changes.items, changes.count};
}
