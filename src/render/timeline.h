/* A query's trace as one row of steps, which the listing, the stepper, the pictures and the trace
 * page all number alike. */
#ifndef PLANLAB_RENDER_TIMELINE_H
#define PLANLAB_RENDER_TIMELINE_H

#include "codegen/stage.h"
#include "planner/planner.h"
#include "render/journey.h"
#include "rewrite/trace.h"

typedef enum StepKind {
    STEP_PLAN,   /* what a phase ends in */
    STEP_FIRING, /* of a rule */
    STEP_CHOICE, /* of a strategy for one logical operator */
    STEP_RUN,
    STEP_ERROR,
} StepKind;

typedef struct Step {
    StepKind kind;
    Phase phase;
    const char *title, *reason;
    /* Whole plans, but for a choice, where they start at its operator. `before` is NULL unless the
     * step changes something. */
    Node *before, *after;
    bool is_partial; /* as in a TraceEvent: they may be expressions */

    /* Of firings and choices. */
    size_t number;
    const char *batch;
    const Rule *rule; /* NULL for a choice that no strategy made */
    Node *matched, *replacement, *holder;
    BindingList bindings;

    const CodegenStages *stages; /* of the codegen phase's plan alone */

    /* Of choices. */
    const Decision *decision;
    const Map *decided; /* by address: the operators, logical and chosen, of all decisions */
} Step;

typedef ARRAY(Step) Timeline;

/* As far as the journey has come. Take it before a run, which may plan again. */
Timeline timeline_of(Context *cx, const Journey *journey);

void timeline_add_run(Context *cx, Timeline *timeline, const Journey *journey);
void timeline_add_error(Context *cx, Timeline *timeline, const Error *error);

/* Where a step acts in the plan before it, or in the plan after it. */
typedef struct Focus {
    Node *top;          /* NULL for none */
    NodeList operators; /* those that matched, or that are new */
    Node *expression;   /* the same, if the rule rewrote an expression */
    bool is_after;
} Focus;

void step_focus(Context *cx, const Step *step, Focus sides[2]);

/* For any candidate of a choice that has a plan. */
Focus candidate_focus(Context *cx, const Step *step, const Candidate *candidate);

/* "JoinByBroadcastHash, BuildLeft": one strategy may propose several plans. */
const char *candidate_name(Context *cx, const Decision *decision, const Candidate *candidate);
const char *candidate_cost(Context *cx, const Candidate *candidate); /* "–" if it has none */

/* The length of its bar, from 0 to 1. One far dearer than the chosen one is over 1, so that it
 * doesn't dwarf the near misses. 0 if it has no cost. */
double candidate_share(const Decision *decision, const Candidate *candidate);

#endif
