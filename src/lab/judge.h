/* One trial of a rule: apply it once to a plan, and run the plan before and after. */
#ifndef PLANLAB_LAB_JUDGE_H
#define PLANLAB_LAB_JUDGE_H

#include "reference/reference.h"
#include "rewrite/rule.h"

typedef struct Trial {
    Node *plan;
    /* Each LocalRelation becomes a table in memory, with the facts that one has. */
    bool uses_tables;
    /* Unless 0, the seed of made-up estimates: a rule must be right however wrong they are. */
    uint64_t estimates;
} Trial;

typedef enum Ruling {
    RULING_NO_MATCH,
    RULING_OPEN, /* it fired, but the original fails or SQL doesn't say what it gives */
    RULING_AGREES,
    RULING_INVALID, /* from here on they are counterexamples */
    RULING_ERROR,
    RULING_ROWS,
    RULING_ORDER,
    RULING_CHANCE, /* `expected` is a result that has become more or less likely */
} Ruling;

typedef struct Judgement {
    Ruling ruling;
    Node *before, *after; /* the smallest plan around the firing that can run on its own */
    ReferenceResult expected, found;
    const char *fault; /* of RULING_INVALID, RULING_ERROR and RULING_CHANCE */
    bool had_wrong_estimates;
} Judgement;

static inline bool is_counterexample(const Judgement *judgement) {
    return judgement->ruling >= RULING_INVALID;
}

Judgement judge(Context *cx, const Rule *rule, Trial trial);

/* A counterexample from which nothing more can be taken. */
Trial shrink(Context *cx, const Rule *rule, Trial counterexample);

#endif
