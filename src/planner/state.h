/* What the files of the planner share. */
#ifndef PLANLAB_PLANNER_STATE_H
#define PLANLAB_PLANNER_STATE_H

#include "cost/estimation.h"
#include "planner/planner.h"

typedef struct Planner {
    const CostModel *model;
    const struct JoinEnumerator *enumerator;
    RowCounter *count_rows;
    Estimation *counting; /* for the plans that the estimator `true` runs */

    Map groups;  /* the memo of the search, by the address of a logical operator */
    Map planned; /* by the address of a physical operator */
    bool has_hints;

    /* A plan that was chosen without estimates. They are made if someone asks for one. */
    struct {
        Node *logical, *physical;
        Estimation *estimation;
    } postponed;

    PlanningRecord record;
} Planner;

extern const Estimator true_estimator;

/* A physical plan with its estimates. */
typedef struct Planned {
    Node *node;
    PlanSize size;
    double cost; /* with all below it */
    bool hinted; /* a hint chose it, so it stays */
} Planned;

/* Tells the estimator and the search what they need to know of the whole plan. */
void planner_survey(Context *cx, Node *root);

int64_t planner_partitions(Context *cx);

/* ---- Estimates of physical operators (planned.c) ---- */

Operation operation_of(Node *node, PlanSize output, const PlanSize *inputs, size_t input_count);
double operation_cost(Context *cx, const Operation *operation);

/* Notes the estimates of a new operator. */
Planned *planned_add(Context *cx, Node *node, PlanSize size, double cost);

/* Of any physical node. One that a rule made takes after its inputs. */
Planned *planned_of(Context *cx, Node *node);

/* Gives the nodes of `after`, a rewrite of `before`, the estimates of those that they replace. */
void planned_carry_over(Context *cx, Node *before, Node *after);

/* ---- Needs (needs.c) ---- */

/* The operator's need of each input as this cost model sees it, with NULL for none; or no list. */
NodeList operator_needs(Context *cx, Node *node);

/* The plan under the exchange and the sort that it lacks. `need` may be NULL. */
Planned *meet_need(Context *cx, Planned *plan, Node *need);

/* ---- Hints (hints.c) ---- */

bool plan_has_hints(Context *cx, Node *plan);

/* The hint that a join's input bears as a whole, and its other input doesn't. */
HintKind side_hint(Context *cx, Node *side, Node *other);

/* Whether a join compares pairs of rows although it has an equality to go by. */
bool loops_over_equality(const Node *node);

/* Negative if the hints on the inputs of a logical join ask for this operator. */
Rank hint_rank(const HintKind hints[2], const Operation *operation);

/* ---- The search (search.c) ---- */

Planned *search_best(Context *cx, Node *logical);

/* Makes `size` the estimate of a logical leaf, in place of the estimator's. */
void search_set_size(Context *cx, Node *logical, PlanSize size);

/* Adds the decisions behind `search_best(logical)` to the record. */
void search_record(Context *cx, Node *logical);

#endif
