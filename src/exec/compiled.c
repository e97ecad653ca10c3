/* The switch at the start of a stage, which sends each batch to the vectorized operators or to the
 * generated function. Both work on the same tables and states, so it can change at any batch.
 *
 * Under `auto` each thread decides by the clock: it runs the two in turns, and keeps the faster. */
#include "exec/compiled.h"

#include "base/settings.h"
#include "base/system.h"
#include "codegen/stage.h"
#include "exec/fused.h"
#include "tree/properties.h"

enum {
    WARM_NANOSECONDS = 500 * 1000, /* a stage that is done by then costs no thought of compiling */
    WINS_TO_KEEP = 5,
    LOSSES_TO_DROP = 3, /* among the pairs of batches of a trial */
    FIRST_TERM = 1024,  /* batches until the next trial, since the data may change */
    MOST_VERSIONS = 4,  /* of the function, for batches of ever wider forms */
};

/* The share of the vectorized time that the function has to stay under. */
static const double MARGIN = 0.95;

typedef struct Compiling {
    StageCompiler *compiler;
    bool always;
} Compiling;

/* What one thread knows. */
typedef struct Lane {
    Fused *fused;
    CompiledStage *stage;
    int versions;
    bool has_given_up;
    int64_t warmth; /* nanoseconds so far */

    int wins, losses;      /* of the trial */
    double row_time;       /* of the vectorized half of a pair; 0 between pairs */
    int64_t batches, term; /* since the trial, and up to the next; each term is twice the last */
    char padding[64];      /* keeps threads off each other's cache lines */
} Lane;

typedef struct Switch {
    Operator base;
    Link *below; /* a join that may be part of a function which starts further down, or NULL */
    Link *first;
    const bool *defined; /* the columns of its batches that hold values */
    Lane *lanes;
} Switch;

/* ---- The two ways ---- */

static void write_function(Context *cx, const Switch *self, Lane *lane, const Batch *batch) {
    const Compiling *compiling = self->base.execution->compiling;
    Fused *fused =
        fused_create(cx, self->first, self->defined, batch, lane->fused, !compiling->always);
    lane->stage = fused ? compiled_stage_for(compiling->compiler, fused_source(fused)) : nullptr;
    lane->fused = fused;
    lane->has_given_up = !lane->stage;
    lane->versions++;
    lane->wins = lane->losses = 0;
    lane->term = FIRST_TERM;
}

/* NULL if there is none yet, or none for this batch. */
static StageFunction *function_for(Context *cx, const Switch *self, Lane *lane,
                                   const Batch *batch) {
    if (!lane->fused || !fused_accepts(lane->fused, batch)) {
        if (lane->versions == MOST_VERSIONS) {
            return nullptr;
        }
        write_function(cx, self, lane, batch);
    }
    if (lane->has_given_up) {
        return nullptr;
    }
    if (self->base.execution->compiling->always) {
        compiled_stage_await(cx, lane->stage);
    }
    if (compiled_stage_failure(lane->stage)) {
        self->first->failure = compiled_stage_failure(lane->stage);
        lane->has_given_up = true;
    }
    return compiled_stage_function(lane->stage);
}

/* With no function, vectorized. Returns false if the function declined some rows. */
static bool push_by(Context *cx, const Switch *self, const Lane *lane, StageFunction *function,
                    const Batch *batch) {
    Batch rest = *batch;
    if (function) {
        rest.selection = fused_push(cx, lane->fused, function, batch);
        self->first->taken += (int64_t)(batch->selection.count - rest.selection.count);
        self->first->declined += (int64_t)rest.selection.count;
    }
    push(cx, self->base.consumer, &rest);
    return !function || !rest.selection.count;
}

static int64_t push_timed(Context *cx, const Switch *self, const Lane *lane,
                          StageFunction *function, const Batch *batch) {
    int64_t start = clock_nanoseconds();
    push_by(cx, self, lane, function, batch);
    return clock_nanoseconds() - start;
}

/* ---- Choosing ---- */

/* Pairs of batches vote, so a thread that loses its core for a while doesn't sway the verdict. */
static void push_on_trial(Context *cx, const Switch *self, Lane *lane, StageFunction *function,
                          const Batch *batch) {
    bool is_compiled = lane->row_time > 0;
    double row_time = (double)push_timed(cx, self, lane, is_compiled ? function : nullptr, batch) /
                      (double)batch->selection.count;
    if (is_compiled) {
        ++*(row_time < MARGIN * lane->row_time ? &lane->wins : &lane->losses);
    }
    lane->row_time = is_compiled ? 0 : row_time;
    lane->batches = 0;
}

static void push_by_choice(Context *cx, const Switch *self, Lane *lane, const Batch *batch) {
    if (lane->warmth < WARM_NANOSECONDS) {
        lane->warmth += push_timed(cx, self, lane, nullptr, batch);
        return;
    }
    StageFunction *function = function_for(cx, self, lane, batch);
    if (!function) {
        int64_t nanoseconds = push_timed(cx, self, lane, nullptr, batch);
        if (lane->stage) {
            compiled_stage_missed(lane->stage, nanoseconds);
        }
    } else if (lane->wins < WINS_TO_KEEP && lane->losses < LOSSES_TO_DROP) {
        push_on_trial(cx, self, lane, function, batch);
    } else if (!push_by(cx, self, lane, lane->wins == WINS_TO_KEEP ? function : nullptr, batch) ||
               ++lane->batches == lane->term) {
        lane->term += lane->batches == lane->term ? lane->term : 0;
        lane->wins = lane->losses = 0;
    }
}

static void push_switched(Context *cx, Operator *base, void *, const Batch *batch) {
    const Switch *self = (const Switch *)base;
    Lane *lane = &self->lanes[cx->worker];
    if (lane->has_given_up || (self->below && link_can_fuse(self->below)) ||
        !link_can_fuse(self->first)) {
        push(cx, base->consumer, batch);
    } else if (base->execution->compiling->always) {
        push_by(cx, self, lane, function_for(cx, self, lane, batch), batch);
    } else {
        push_by_choice(cx, self, lane, batch);
    }
}

/* ---- Setting up, from the top of the plan down ---- */

/* Whether a join's keys repeat is known only once it is built. So there is a switch above each join
 * too, which starts a function of its own if the one from below has to end there. */
Operator *stage_switch_create(Context *cx, Node *node, const Demand *demand, Measure *above,
                              Operator *consumer, Operator *meter) {
    static const OperatorType type = {.push = push_switched};
    Execution *execution = meter->execution;
    if (!execution->compiling) {
        return meter;
    }
    /* Workers write the functions, and only this thread may fill a node's cache of properties. */
    plan_output(cx, node);
    FOR_EACH(below, node_inputs(cx, node)) { plan_output(cx, below); }

    Link *next = above && above->link && above->link->input == node ? above->link : nullptr;
    if (next) {
        next->self = consumer;
    }
    Measure *measure = execution->threads->measure;
    Node *input = fused_input(cx, node);
    Link *link = measure->link = input ? NEW(cx, Link) : nullptr;
    bool continues = link && !is_aggregate_exec(node);
    if (link) {
        *link = (Link){measure, input, demand->needed, .output = meter,
                       .above = continues ? next : nullptr};
    }
    if (next && (!continues || is_hash_join(node))) {
        Switch *self = operator_create(cx, execution, &type, sizeof *self, consumer);
        self->below = continues ? link : nullptr;
        self->first = next;
        self->defined = demand->needed;
        self->lanes = NEW_ARRAY(cx, Lane, execution->thread_count);
        meter->consumer = &self->base;
    }
    return meter;
}

/* Under `auto`, a measured run stays vectorized, so each operator has its own rows and time. */
void execution_use_compiler(Context *cx, Execution *execution, StageCompiler *compiler) {
    bool always = strcmp(cx->settings->codegen, "on") == 0;
    if (stages_enabled(cx) && (always || !execution->measured)) {
        stage_compiler_hold(cx, compiler);
        execution->compiling = NEW(cx, Compiling);
        *execution->compiling = (Compiling){compiler, always};
    }
}

CompiledRows execution_compiled_rows(const Execution *execution, const Node *plan) {
    const Measure *measure = map_get(&execution->measures, (uintptr_t)plan);
    const Link *link = measure ? measure->link : nullptr;
    return link ? (CompiledRows){link->taken, link->declined, link->failure} : (CompiledRows){};
}
