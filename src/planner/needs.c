/* Inserts the exchanges and sorts that operators need and their inputs don't already provide. */
#include "planner/state.h"

#include "base/pool.h"
#include "base/settings.h"

int64_t planner_partitions(Context *cx) {
    bool chosen = cx->planner->model->cluster || cx->settings->is_set.shuffle_partitions;
    return chosen ? cx->settings->shuffle_partitions : pool_threads(cx);
}

/* Threads that share memory need no rows moved, but for a join that is defined on partitions. */
static bool spread_matters(Context *cx, const Node *need) {
    switch (need->need.spread) {
    case SPREAD_ANYWHERE:
        return false;
    case SPREAD_BROADCAST:
        return true;
    case SPREAD_CO_PARTITIONED:
        return cx->planner->model->cluster || need->need.order.count == 0;
    default:
        return cx->planner->model->cluster;
    }
}

NodeList operator_needs(Context *cx, Node *node) {
    NodeList needs = derive_needs(cx, node);
    if (needs.count == 0) {
        return needs;
    }
    needs = nodes_copy(cx, needs.items, needs.count);
    for (size_t i = 0; i < needs.count; i++) {
        if (!spread_matters(cx, needs.items[i]) && needs.items[i]->need.order.count == 0) {
            needs.items[i] = nullptr;
        }
    }
    return needs;
}

static bool starts_with(NodeList list, NodeList start) {
    return list.count >= start.count && nodes_equal(nodes_slice(list, 0, start.count), start);
}

static bool all_among(NodeList keys, NodeList wanted) {
    FOR_EACH(key, keys) {
        if (!nodes_contain(wanted, key->kind == NODE_SORT_ORDER ? key->sort_order.child : key)) {
            return false;
        }
    }
    return true;
}

static bool spread_serves(const Node *have, const Node *need) {
    Spread spread = have->need.spread;
    switch (need->need.spread) {
    case SPREAD_CLUSTERED:
        return spread != SPREAD_BROADCAST && all_among(have->need.keys, need->need.keys);
    case SPREAD_RANGED:
        return spread == SPREAD_TOGETHER ||
               (spread == SPREAD_RANGED && starts_with(need->need.keys, have->need.keys));
    default:
        return spread == need->need.spread && nodes_equal(have->need.keys, need->need.keys);
    }
}

static bool has_spread(Context *cx, Node *plan, const Node *need) {
    if (need->need.spread == SPREAD_BROADCAST && !is_query_stage(plan) && !is_exchange(plan) &&
        plan->kind != NODE_REUSED_EXCHANGE) {
        return false;
    }
    FOR_EACH(have, derive_spreads(cx, plan)) {
        if (spread_serves(have, need)) {
            return true;
        }
    }
    return false;
}

static Node *exchange_for(Context *cx, const Node *need, Node *input) {
    NodeList keys = need->need.keys;
    switch (need->need.spread) {
    case SPREAD_BROADCAST:
        return make_broadcast_exchange(cx, 0, keys, 1, false, input);
    case SPREAD_TOGETHER:
        return make_single_exchange(cx, 0, NO_NODES, 1, false, input);
    case SPREAD_RANGED:
        return make_range_exchange(cx, 0, keys, planner_partitions(cx), false, input);
    default:
        return make_hash_exchange(cx, 0, keys, planner_partitions(cx), false, input);
    }
}

static Planned *stack(Context *cx, Node *node, const Planned *input) {
    Operation operation = operation_of(node, input->size, &input->size, 1);
    return planned_add(cx, node, input->size, input->cost + operation_cost(cx, &operation));
}

Planned *meet_need(Context *cx, Planned *plan, Node *need) {
    if (!need) {
        return plan;
    }
    if (spread_matters(cx, need) && !has_spread(cx, plan->node, need)) {
        plan = stack(cx, exchange_for(cx, need, plan->node), plan);
    }
    NodeList order = need->need.order;
    if (order.count && !starts_with(derive_ordering(cx, plan->node), order)) {
        plan = stack(cx, make_sort_exec(cx, order, !cx->planner->model->cluster, plan->node), plan);
    }
    return plan;
}
