/* The rule ReuseExchanges: equal exchanges run once. */
#include "planner/state.h"

#include "base/settings.h"
#include "tree/properties.h"
#include "tree/typing.h"

Node *reuse_exchanges(Context *cx, Node *root);

typedef struct Seen {
    Node *exchange;
    int64_t id; /* 0 until another reads it */
    bool hashed;
} Seen;

typedef struct Reuse {
    Map by_size, by_shape;
    Map roles; /* each exchange's Seen, by its address */
    int64_t last_id;
} Reuse;

/* On one machine each copy of a broadcast is thinned by the runtime filters of its own place, which
 * a shared one can't be. That outweighs reading a table twice, but not repeating an aggregate. */
static bool is_worth_sharing(Context *cx, const Node *exchange) {
    return cx->planner->model->cluster || exchange->kind != NODE_BROADCAST_EXCHANGE ||
           node_contains_kind(exchange, NODE_HASH_AGGREGATE);
}

static Seen *first_of(Context *cx, Map *map, uint64_t key, Seen *seen) {
    Seen *first = map_get(map, key);
    if (!first) {
        map_put(cx, map, key, seen);
    }
    return first ? first : seen;
}

/* The first exchange with the shape of this one. Sizes cost nothing to compare, so a shape is
 * hashed only once two exchanges have the same size. */
static Seen *first_alike(Context *cx, Reuse *reuse, Node *exchange) {
    Seen *seen = NEW(cx, Seen);
    seen->exchange = exchange;
    Seen *first = first_of(cx, &reuse->by_size, hash_mix(exchange->size, exchange->depth), seen);
    if (first == seen) {
        return seen;
    }
    if (!first->hashed) {
        first->hashed = true;
        first_of(cx, &reuse->by_shape, node_hash_renamed(cx, first->exchange), first);
    }
    return first_of(cx, &reuse->by_shape, node_hash_renamed(cx, exchange), seen);
}

static void find_repeats(Context *cx, Reuse *reuse, Node *plan) {
    check_stack(cx);
    if (is_exchange(plan) && is_worth_sharing(cx, plan)) {
        Seen *seen = first_alike(cx, reuse, plan);
        if (seen->exchange != plan && plans_equivalent(cx, seen->exchange, plan) &&
            deterministic(plan)) {
            seen->id = seen->id ? seen->id : ++reuse->last_id;
            map_put(cx, &reuse->roles, (uintptr_t)seen->exchange, seen);
            map_put(cx, &reuse->roles, (uintptr_t)plan, seen);
            return;
        }
    }
    FOR_EACH(input, node_inputs(cx, plan)) { find_repeats(cx, reuse, input); }
}

static Node *share(Context *cx, Node *plan, void *argument) {
    const Reuse *reuse = argument;
    const Seen *seen = map_get(&reuse->roles, (uintptr_t)plan);
    if (seen && seen->exchange != plan) {
        return make_reused_exchange(cx, seen->id, plan_output(cx, plan), derive_spreads(cx, plan));
    }
    Node *result = node_map_inputs(cx, plan, share, argument);
    if (seen) {
        result = node_draft(cx, result);
        result->exchange.id = seen->id;
        result = node_finish(cx, result);
    }
    return result;
}

Node *reuse_exchanges(Context *cx, Node *root) {
    Reuse reuse = {};
    if (cx->settings->exchange_reuse && cx->planner &&
        (cx->planner->model->cluster || node_contains_kind(root, NODE_HASH_AGGREGATE) ||
         node_contains_kind(root, NODE_HASH_EXCHANGE))) {
        find_repeats(cx, &reuse, root);
    }
    return reuse.last_id ? share(cx, root, &reuse) : root;
}
