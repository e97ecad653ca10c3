/* The search over strategies. Each logical operator has a group, which holds what the strategies
 * propose for it and remembers the best plan for each need of an operator above. A proposal is
 * built into a whole plan only if a lower bound of its cost leaves it a chance. */
#include "planner/state.h"

#include "planner/strategy.h"
#include "rewrite/rewriter.h"
#include "sql/notation.h"
#include "tree/properties.h"

#include <math.h>
#include <stdlib.h>

/* An operator of a proposal, costed; or the place for the best plan of a group. */
typedef struct Step {
    Node *node;
    PlanSize size;
    double cost; /* its own */
    struct Group *group;
    struct Step *inputs;
    size_t input_count;
    Node *need; /* that `group` was last asked to meet */
} Step;

typedef struct Proposal {
    const Rule *strategy;
    Step top;
    Rank rank;
    double least_cost; /* with the best plans of its inputs, and no exchange or sort */
    bool hinted;
} Proposal;

typedef struct Choice {
    Node *need;
    Proposal *proposal;
    Planned *plan;
    Planned *met; /* the plan under what it lacks of the need */
    struct Choice *next;
} Choice;

typedef struct Group {
    Node *logical, *placeholder;
    PlanSize size;
    bool sized, explored;
    ARRAY(Proposal) proposals;
    ARRAY(Candidate) refusals;
    Choice *choices;
} Group;

static const Choice *choose(Context *cx, Group *group, Node *need);

static Group *group_of(Context *cx, Node *logical) {
    Planner *planner = cx->planner;
    Group *group = map_get(&planner->groups, (uintptr_t)logical);
    if (!group) {
        group = NEW(cx, Group);
        group->logical = logical;
        group->placeholder = make_plan_later(cx, (int64_t)planner->groups.count, logical);
        map_put(cx, &planner->groups, (uintptr_t)logical, group);
    }
    return group;
}

static PlanSize group_size(Context *cx, Group *group) {
    if (!group->sized) {
        group->size.rows = estimate_rows(cx, group->logical);
        group->size.bytes = estimate_bytes(cx, group->logical);
        group->sized = true;
    }
    return group->size;
}

void search_set_size(Context *cx, Node *logical, PlanSize size) {
    PlanProfile *profile = plan_profile(cx, logical);
    profile->rows = size.rows;
    profile->bytes = size.bytes;
}

Node *strategy_plan(Context *cx, Node *plan) {
    return is_physical(plan) ? plan : group_of(cx, plan)->placeholder;
}

/* ---- Costing proposals ---- */

static PlanSize with_rows(PlanSize size, double rows) {
    return (PlanSize){rows, size.bytes * rows / fmax(size.rows, 1)};
}

/* The rows that an index finds, before any other condition. */
static double index_rows(Context *cx, Group *group, Node *scan) {
    Node *relation = group->logical;
    for (NodeList inputs; (inputs = node_inputs(cx, relation)).count;) {
        relation = inputs.items[0];
    }
    return estimate_rows(cx, make_filter(cx, scan->index_scan.bounds, relation));
}

/* The estimator knows only the result of a proposal. This is the size of a step on the way. */
static PlanSize inner_size(Context *cx, Group *group, const Step *step) {
    PlanSize result = group_size(cx, group);
    PlanSize input = step->input_count ? step->inputs[0].size : result;
    Node *node = step->node;
    if (is_exchange(node) || node->kind == NODE_SORT_EXEC || node->kind == NODE_PROJECT_EXEC) {
        return input;
    }
    if (node->kind == NODE_EXPAND_EXEC) {
        return with_rows(input, input.rows * (double)node->expand_exec.projections.count);
    }
    if (node->kind == NODE_INDEX_SCAN) {
        return with_rows(result, index_rows(cx, group, node));
    }
    return result;
}

static void add_rank(Context *cx, Proposal *proposal, const Operation *operation,
                     const HintKind hints[2]) {
    const CostModel *model = cx->planner->model;
    Rank rank = model->rank ? model->rank(cx, operation) : (Rank){0, nullptr};
    Rank hinted = hints[0] || hints[1] ? hint_rank(hints, operation) : (Rank){0, nullptr};
    if (hinted.rank < 0 && rank.rank <= RANK_BARRED) {
        rank = hinted;
        proposal->hinted = true;
    } else if (loops_over_equality(operation->node)) {
        /* That is ruinous if an estimate is too low. */
        rank = (Rank){rank.rank + RANK_BARRED + 1, "it makes no use of the equality"};
    }
    proposal->rank.rank += rank.rank;
    proposal->rank.reason = rank.reason ? rank.reason : proposal->rank.reason;
}

static void cost_step(Context *cx, Group *group, Proposal *proposal, Step *step, Node *node,
                      const HintKind hints[2]) {
    *step = (Step){.node = node};
    if (node->kind == NODE_PLAN_LATER) {
        step->group = group_of(cx, node->plan_later.logical);
        step->size = group_size(cx, step->group);
        if (step->group->explored && !step->group->choices) {
            raise_error(cx, "INVALID_STRATEGY", "The strategy %s plans an operator by itself.",
                        proposal->strategy->name);
        }
        proposal->least_cost += choose(cx, step->group, nullptr)->plan->cost;
        return;
    }
    if (!is_physical(node) || node->kind == NODE_ANY_OF) {
        raise_error(cx, "INVALID_STRATEGY",
                    "The strategy %s leaves %s in its result. Write plan(...) around each input.",
                    proposal->strategy->name, node_name(node));
    }
    if (group->logical->kind == NODE_RUNNING_PLAN) {
        step->size = group_size(cx, group);
        return;
    }
    NodeList inputs = node_inputs(cx, node);
    PlanSize sizes[2] = {{0, 0}, {0, 0}};
    step->input_count = inputs.count;
    step->inputs = NEW_UNINITIALIZED(cx, Step, inputs.count);
    for (size_t i = 0; i < inputs.count; i++) {
        cost_step(cx, group, proposal, &step->inputs[i], inputs.items[i], hints);
        sizes[i > 0].rows += step->inputs[i].size.rows;
        sizes[i > 0].bytes += step->inputs[i].size.bytes;
    }
    step->size = step == &proposal->top ? group_size(cx, group) : inner_size(cx, group, step);
    Operation operation = operation_of(node, step->size, sizes, 2);
    step->cost = operation_cost(cx, &operation);
    proposal->least_cost += step->cost;
    add_rank(cx, proposal, &operation, hints);
}

static void add_proposal(Context *cx, Group *group, const Rule *strategy, Node *plan,
                         const HintKind hints[2]) {
    Proposal proposal = {.strategy = strategy};
    cost_step(cx, group, &proposal, &proposal.top, plan, hints);
    if (strategy->is_users && cx->planner->model->cluster && !proposal.hinted) {
        proposal.rank = (Rank){-1, "a user's strategy goes first, as in Spark"};
    }
    PUSH(cx, group->proposals, proposal);
}

/* The test that stopped a strategy, on one line. */
static const char *refusal_reason(Context *cx, const Rule *strategy, const RuleTest *failed) {
    Text text = text_make(cx);
    text_add(&text, failed->kind == TEST_GUARD ? "it needs " : "it doesn't match ");
    for (uint32_t i = failed->span.start; i < failed->span.end; i++) {
        char character = strategy->source[i] == '\n' ? ' ' : strategy->source[i];
        if (character != ' ' || text.data[text.length - 1] != ' ') {
            text_add_char(&text, character);
        }
    }
    return text_string(&text);
}

static void explore(Context *cx, Group *group) {
    check_stack(cx);
    check_cancelled(cx);
    group->explored = true;
    Node *logical = group->logical;
    HintKind hints[2] = {HINT_NONE, HINT_NONE};
    if (logical->kind == NODE_JOIN) {
        hints[0] = side_hint(cx, logical->join.left, logical->join.right);
        hints[1] = side_hint(cx, logical->join.right, logical->join.left);
    }
    RuleList strategies = strategies_for(cx, logical->kind);
    for (size_t i = 0; i < strategies.count; i++) {
        const Rule *strategy = strategies.items[i];
        Attempt *attempt = cx->trace ? NEW(cx, Attempt) : nullptr;
        Node *plan = rule_apply(cx, strategy, logical, nullptr, attempt);
        if (plan) {
            NodeList plans =
                plan->kind == NODE_ANY_OF ? plan->any_of.candidates : (NodeList){&plan, 1};
            FOR_EACH(one, plans) { add_proposal(cx, group, strategy, one, hints); }
        } else if (attempt && attempt->failed && !strategy->is_required) {
            PUSH(cx, group->refusals,
                 (Candidate){.strategy = strategy->name,
                             .outcome = OUTCOME_NOT_APPLICABLE,
                             .reason = refusal_reason(cx, strategy, attempt->failed)});
        }
    }
    if (group->proposals.count == 0) {
        raise_error(cx, "NO_STRATEGY", "No strategy plans %s.", node_text(cx, logical));
    }
}

/* ---- Choosing ---- */

/* Builds the plan of a step. `wish` is a need of the operator above, which a group may find cheap
 * to meet by itself; a filter or a projection passes it on. */
static Planned *build(Context *cx, Step *step, Node *wish) {
    if (step->group) {
        step->need = wish;
        return choose(cx, step->group, wish)->plan;
    }
    Node *node = step->node;
    if (step->input_count == 0) {
        Planned *running = map_get(&cx->planner->planned, (uintptr_t)node);
        return running ? running : planned_add(cx, node, step->size, step->cost);
    }
    bool passes_on = node->kind == NODE_FILTER_EXEC || node->kind == NODE_PROJECT_EXEC;
    NodeList needs = operator_needs(cx, node);
    NodeList inputs = {NEW_UNINITIALIZED(cx, Node *, step->input_count), step->input_count};
    double cost = step->cost;
    for (size_t i = 0; i < inputs.count; i++) {
        Step *input = &step->inputs[i];
        Node *need = i < needs.count ? needs.items[i] : nullptr;
        Node *asked = passes_on ? wish : need;
        if (asked && (asked->need.spread == SPREAD_BROADCAST ||
                      (passes_on && !expr_bound_by(cx, node_children(cx, asked), input->node)))) {
            asked = nullptr;
        }
        const Planned *plan = meet_need(cx, build(cx, input, asked), need);
        inputs.items[i] = plan->node;
        cost += plan->cost;
    }
    return planned_add(cx, node_with_inputs(cx, node, inputs), step->size, cost);
}

static bool is_better(const Proposal *a, double a_cost, const Proposal *b, double b_cost) {
    if (a->rank.rank != b->rank.rank) {
        return a->rank.rank < b->rank.rank;
    }
    return a_cost < b_cost || (a_cost == b_cost && a < b);
}

static void try_proposal(Context *cx, Choice *choice, Proposal *proposal) {
    Planned *plan = build(cx, &proposal->top, choice->need);
    Planned *met = meet_need(cx, plan, choice->need);
    plan->hinted |= proposal->hinted;
    if (!choice->plan || is_better(proposal, met->cost, choice->proposal, choice->met->cost)) {
        choice->proposal = proposal;
        choice->plan = plan;
        choice->met = met;
    }
}

/* A bound and the cost of a plan add up the same numbers in another order. */
static const double ROUNDING = 1 + 1e-12;

static const Choice *choose(Context *cx, Group *group, Node *need) {
    for (const Choice *choice = group->choices; choice; choice = choice->next) {
        if (choice->need == need || (need && choice->need && node_equal(choice->need, need))) {
            return choice;
        }
    }
    check_stack(cx);
    if (!group->explored) {
        explore(cx, group);
    }
    Proposal *proposals = group->proposals.items;
    Proposal *end = proposals + group->proposals.count;
    Proposal *favourite = proposals;
    for (Proposal *other = proposals + 1; other < end; other++) {
        if (is_better(other, other->least_cost, favourite, favourite->least_cost)) {
            favourite = other;
        }
    }
    Choice *choice = NEW(cx, Choice);
    choice->need = need;
    try_proposal(cx, choice, favourite);
    for (Proposal *other = proposals; other < end; other++) {
        if (other != favourite &&
            is_better(other, other->least_cost * ROUNDING, choice->proposal, choice->met->cost)) {
            try_proposal(cx, choice, other);
        }
    }
    choice->next = group->choices;
    group->choices = choice;
    return choice;
}

Planned *search_best(Context *cx, Node *logical) {
    return choose(cx, group_of(cx, logical), nullptr)->plan;
}

/* ---- The record ---- */

static const char *loss_reason(Context *cx, const Choice *choice, const Proposal *loser,
                               double cost) {
    const Proposal *winner = choice->proposal;
    if (loser->rank.rank != winner->rank.rank) {
        const char *reason = winner->hinted ? "a hint asks for another" : loser->rank.reason;
        return reason ? reason : "the cost model prefers another";
    }
    if (cost <= choice->met->cost) {
        return "it costs the same, and comes later";
    }
    if (choice->met->cost == 0) {
        return "it costs more";
    }
    if (cost >= 2 * choice->met->cost) {
        return string_format(cx, "it costs %.3g times as much", cost / choice->met->cost);
    }
    return string_format(cx, "it costs %.2g%% more", 100 * (cost / choice->met->cost - 1));
}

static int compare_candidates(const void *first, const void *second) {
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->outcome != b->outcome) {
        return (int)a->outcome - (int)b->outcome;
    }
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : strcmp(a->strategy, b->strategy);
}

static Candidate candidate_of(Context *cx, const Group *group, const Choice *choice,
                              Proposal *proposal) {
    Candidate candidate = {.strategy = proposal->strategy->name};
    if (proposal == choice->proposal) {
        const char *why =
            group->proposals.count > 1 ? "it costs least" : "it is the only candidate";
        candidate.plan = choice->plan->node;
        candidate.cost = choice->met->cost;
        bool ranked = proposal->rank.reason && group->proposals.count > 1;
        candidate.reason = ranked ? proposal->rank.reason : why;
        return candidate;
    }
    Planned *plan = build(cx, &proposal->top, choice->need);
    candidate.outcome = OUTCOME_LOST;
    candidate.plan = plan->node;
    candidate.cost = meet_need(cx, plan, choice->need)->cost;
    candidate.reason = loss_reason(cx, choice, proposal, candidate.cost);
    return candidate;
}

static void record_group(Context *cx, Group *group, Node *need);

/* The groups below a step that has just been built, each with what it was asked for. */
static void record_inputs(Context *cx, const Step *step) {
    if (step->group) {
        record_group(cx, step->group, step->need);
    }
    for (size_t i = 0; i < step->input_count; i++) {
        record_inputs(cx, &step->inputs[i]);
    }
}

static void record_group(Context *cx, Group *group, Node *need) {
    check_stack(cx);
    const Choice *choice = choose(cx, group, need);
    size_t count = group->proposals.count;
    Decision decision = {.logical = group->logical, .need = need, .chosen = choice->plan->node};
    decision.candidate_count = count + group->refusals.count;
    decision.candidates = NEW_ARRAY(cx, Candidate, decision.candidate_count);
    for (size_t i = 0; i < decision.candidate_count; i++) {
        decision.candidates[i] = i < count
                                     ? candidate_of(cx, group, choice, &group->proposals.items[i])
                                     : group->refusals.items[i - count];
    }
    qsort(decision.candidates, count, sizeof(Candidate), compare_candidates);
    PUSH(cx, cx->planner->record.decisions, decision);
    build(cx, &choice->proposal->top, need);
    record_inputs(cx, &choice->proposal->top);
}

void search_record(Context *cx, Node *logical) { record_group(cx, group_of(cx, logical), nullptr); }
