/* Who is at work on each thread: for EXPLAIN ANALYZE, and to name the operator that fails. */
#include "exec/operator.h"

#include "base/system.h"

Measure *measure_of(Context *cx, Execution *execution, Node *node) {
    Measure *measure = map_get(&execution->measures, (uintptr_t)node);
    if (!measure) {
        measure = NEW(cx, Measure);
        measure->node = node;
        map_put(cx, &execution->measures, (uintptr_t)node, measure);
    }
    return measure;
}

Measure *measure_switch(const Execution *execution, Thread *thread, Measure *measure) {
    Measure *before = thread->measure;
    if (execution->measured) {
        int64_t now = clock_nanoseconds();
        if (before) {
            before->nanoseconds += now - thread->since;
        }
        thread->since = now;
    }
    thread->measure = measure;
    return before;
}

typedef struct Meter {
    Operator base;
    Measure *below, *above;
} Meter;

static void push_metered(Context *cx, Operator *self, void *, const Batch *batch) {
    const Meter *meter = (const Meter *)self;
    Thread *thread = this_thread(cx, self);
    if (self->execution->measured) {
        meter->below->rows += (int64_t)batch->selection.count;
    }
    measure_switch(self->execution, thread, meter->above);
    push(cx, self->consumer, batch);
    measure_switch(self->execution, thread, meter->below);
}

Operator *meter_create(Context *cx, Execution *execution, Measure *below, Measure *above,
                       Operator *consumer) {
    static const OperatorType type = {.push = push_metered};
    Meter *meter = operator_create(cx, execution, &type, sizeof *meter, consumer);
    meter->below = below;
    meter->above = above;
    return &meter->base;
}

const OperatorMeasure *execution_measure(Context *, const Execution *execution, const Node *node) {
    Measure *measure =
        execution->measured ? map_get(&execution->measures, (uintptr_t)node) : nullptr;
    if (!measure || measure->fused) {
        return nullptr;
    }
    measure->totals.rows = measure->rows;
    measure->totals.nanoseconds = measure->nanoseconds;
    return &measure->totals;
}
