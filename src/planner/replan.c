/* Puts measured sizes into a running plan, and lets the strategies compete again for the join that
 * reads the latest stage. */
#include "planner/replan.h"

#include "base/settings.h"
#include "planner/state.h"

#include <math.h>

/* On one machine a new plan starts the unfinished work afresh, so it takes a large misestimate. */
static const double SURPRISE = 4, FEW_ROWS = 50000;

static Planned *revise(Context *cx, Node *plan, Revision *revision);

static Planned *as_stage(Context *cx, const FinishedStage *stage) {
    Node *node = stage->exchange->kind == NODE_BROADCAST_EXCHANGE
                     ? make_broadcast_query_stage(cx, stage->id, stage->exchange)
                     : make_shuffle_query_stage(cx, stage->id, stage->exchange);
    PlanSize size = {(double)stage->rows, (double)stage->bytes};
    return planned_add(cx, node, size, planned_of(cx, stage->exchange)->cost);
}

/* An input without the sort and the exchange that are yet to run for this need alone. */
static Node *without_need(Node *input, const Node *need) {
    if (need && need->need.order.count && input->kind == NODE_SORT_EXEC) {
        input = input->sort_exec.input;
    }
    bool inserted = need && is_exchange(input) && !input->exchange.requested && !input->exchange.id;
    return inserted ? input->exchange.input : input;
}

static Node *as_running(Context *cx, Node *physical) {
    Node *logical = make_running_plan(cx, fresh_id(cx), physical);
    search_set_size(cx, logical, planned_of(cx, physical)->size);
    return logical;
}

/* The logical join that a physical one runs, over these inputs; NULL for any other operator. */
static Node *logical_join(Context *cx, Node *join, NodeList inputs) {
    if (!is_hash_join(join) && join->kind != NODE_SORT_MERGE_JOIN) {
        return nullptr;
    }
    JoinKind kind = is_hash_join(join) ? join->hash_join.kind : join->sort_merge_join.kind;
    return make_join(cx, kind, node_expressions(cx, join), as_running(cx, inputs.items[0]),
                     as_running(cx, inputs.items[1]));
}

static const char *join_title(Context *cx, const Node *join) {
    if (!is_hash_join(join)) {
        return node_name(join);
    }
    return string_format(cx, "%s %s", node_name(join),
                         join->hash_join.build == BUILD_SIDE_BUILD_LEFT ? "BuildLeft"
                                                                        : "BuildRight");
}

/* Whether the latest stage, one of the inputs, is a ground to choose the join again. */
static bool calls_for_choice(Context *cx, NodeList inputs, const FinishedStage *latest) {
    for (size_t i = 0; inputs.count == 2 && i < 2; i++) {
        Node *input = inputs.items[i];
        if (is_query_stage(input) && input->query_stage.input == latest->exchange) {
            double other = planned_of(cx, inputs.items[1 - i])->size.rows;
            return input->kind == NODE_SHUFFLE_QUERY_STAGE ||
                   (!cx->planner->model->cluster && (double)latest->rows > 2 * other);
        }
    }
    return false;
}

/* NULL if the join stays as it is. */
static Planned *choose_again(Context *cx, Node *join, NodeList inputs, PlanSize size,
                             Revision *revision) {
    const FinishedStage *latest = revision->latest;
    bool open = !planned_of(cx, join)->hinted && calls_for_choice(cx, inputs, latest);
    Node *logical = open ? logical_join(cx, join, inputs) : nullptr;
    if (!logical) {
        return nullptr;
    }
    search_set_size(cx, logical, size);
    const Settings *settings = cx->settings;
    Settings *measured = NEW(cx, Settings);
    *measured = *settings;
    if (settings->is_set.adaptive_broadcast_threshold) {
        measured->broadcast_threshold = settings->adaptive_broadcast_threshold;
        measured->is_set.broadcast_threshold = true;
    }
    cx->settings = measured;
    Planned *chosen = search_best(cx, logical);
    cx->settings = settings;

    const char *before = join_title(cx, join);
    const char *after = join_title(cx, chosen->node);
    if (strcmp(before, after) == 0) {
        return nullptr;
    }
    PlanSize expected = planned_of(cx, latest->exchange)->size;
    PUSH(cx, revision->changes,
         string_format(
             cx,
             "%s became %s: stage %lld has %lld rows in %lld bytes, against an estimate of "
             "%.0f rows in %.0f bytes.",
             before, after, (long long)latest->id, (long long)latest->rows,
             (long long)latest->bytes, expected.rows, expected.bytes));
    return chosen;
}

/* An operator over revised inputs. Its own estimate moves as theirs have. */
static Planned *revise_operator(Context *cx, Node *plan, NodeList revised, Revision *revision) {
    const Planned *old = planned_of(cx, plan);
    NodeList inputs = node_inputs(cx, plan);
    NodeList needs = operator_needs(cx, plan);
    NodeList bare = nodes_copy(cx, revised.items, revised.count);
    double before = 1;
    double after = 1;
    double cost = old->cost;
    for (size_t i = 0; i < inputs.count; i++) {
        before += planned_of(cx, inputs.items[i])->size.rows;
        after += planned_of(cx, revised.items[i])->size.rows;
        cost -= planned_of(cx, inputs.items[i])->cost;
        bare.items[i] = without_need(revised.items[i], i < needs.count ? needs.items[i] : nullptr);
    }
    PlanSize size = old->size;
    if (is_exchange(plan) || plan->kind == NODE_SORT_EXEC) {
        size = planned_of(cx, revised.items[0])->size;
    } else if (size.rows > 1) {
        size = (PlanSize){size.rows * after / before, size.bytes * after / before};
    }
    Planned *chosen = choose_again(cx, plan, bare, size, revision);
    if (chosen) {
        return chosen;
    }
    for (size_t i = 0; i < inputs.count; i++) {
        /* A join below may have changed, and with it the spread and order of its rows. */
        bool same = revised.items[i] == inputs.items[i] || i >= needs.count;
        const Planned *input = same ? planned_of(cx, revised.items[i])
                                    : meet_need(cx, planned_of(cx, bare.items[i]), needs.items[i]);
        bare.items[i] = input->node;
        cost += input->cost;
    }
    Planned *planned = planned_add(cx, node_with_inputs(cx, plan, bare), size, fmax(cost, 0));
    planned->hinted = old->hinted;
    return planned;
}

static Planned *revise(Context *cx, Node *plan, Revision *revision) {
    check_stack(cx);
    const FinishedStage *stage = map_get(revision->finished, (uintptr_t)plan);
    if (stage) {
        return as_stage(cx, stage);
    }
    NodeList inputs = is_query_stage(plan) ? NO_NODES : node_inputs(cx, plan);
    NodeBuilder revised = {};
    bool changed = false;
    FOR_EACH(input, inputs) {
        PUSH(cx, revised, revise(cx, input, revision)->node);
        changed |= revised.items[revised.count - 1] != input;
    }
    return changed ? revise_operator(cx, plan, node_list(revised), revision) : planned_of(cx, plan);
}

Node *revise_plan(Context *cx, Node *plan, Revision *revision) {
    if (cx->planner->model->cluster) {
        return revise_partitions(cx, revise(cx, plan, revision)->node, revision);
    }
    double rows = (double)revision->latest->rows;
    Node *exchange = revision->latest->exchange;
    bool surprising = rows >= FEW_ROWS && rows >= SURPRISE * planned_of(cx, exchange)->size.rows;
    /* A join is shuffled there only because a side seemed too large for the user's threshold. */
    if (!surprising && exchange->kind != NODE_HASH_EXCHANGE) {
        return nullptr;
    }
    Node *revised = revise(cx, plan, revision)->node;
    return revision->changes.count ? revised : nullptr;
}
