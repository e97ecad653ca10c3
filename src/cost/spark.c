/* The cost model `spark`, which decides as Spark does by default: from sizes in bytes alone, and by
 * a fixed order of preference. Its costs, the bytes that exchanges move, only break ties. */
#include "cost/estimation.h"

#include "base/settings.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/table.h"

#include <math.h>

/* ---- Sizes ---- */

static double width_of(Context *cx, Node *plan) { return row_width(plan_output(cx, plan)); }

/* An operator is taken to keep all its input's rows, so only their width changes. */
static double resized(Context *cx, Node *plan, Node *input) {
    return fmax(1, floor(estimate_bytes(cx, input) * width_of(cx, plan) / width_of(cx, input)));
}

static double spark_bytes(Context *cx, Node *plan) {
    NodeList inputs = node_inputs(cx, plan);
    switch (plan->kind) {
    case NODE_RELATION:
        return (double)plan->relation.table->size_in_bytes;
    case NODE_JOIN:
        if (plan->join.kind == JOIN_KIND_LEFT_SEMI || plan->join.kind == JOIN_KIND_LEFT_ANTI) {
            return estimate_bytes(cx, plan->join.left);
        }
        if (plan->join.kind == JOIN_KIND_LEFT_SINGLE || plan_max_rows(cx, plan->join.right) <= 1) {
            return resized(cx, plan, plan->join.left); /* a scalar subquery is no join to Spark */
        }
        return estimate_bytes(cx, plan->join.left) * estimate_bytes(cx, plan->join.right);
    case NODE_UNION: {
        double bytes = 0;
        FOR_EACH(input, inputs) { bytes += estimate_bytes(cx, input); }
        return bytes;
    }
    case NODE_LIMIT:
        return (double)plan->limit.count * width_of(cx, plan);
    case NODE_WITH_CTE:
        return estimate_bytes(cx, plan->with_cte.body);
    case NODE_CTE_REFERENCE: {
        Node *definition = cte_definition(cx, plan->cte_reference.id);
        return definition ? estimate_bytes(cx, definition) : MOST_ROWS;
    }
    default:
        if (inputs.count == 0 || (plan->kind == NODE_AGGREGATE && !plan->aggregate.keys.count)) {
            return estimate_rows(cx, plan) * width_of(cx, plan);
        }
        return resized(cx, plan, inputs.items[0]);
    }
}

/* ---- Preferences ---- */

/* A join's rank is one worse if it builds the larger side. */
enum {
    BROADCAST_HASH = 0,
    SHUFFLED_HASH = 2,
    SORT_MERGE = 4,
    UNWANTED_SHUFFLED_HASH = 6,
    NESTED_LOOP = 8,
    ONE_MACHINE_ONLY = RANK_BARRED + 10,
};

/* No partition sees all matches of a broadcast row, so none could tell that it has no match. */
static bool can_broadcast(JoinKind kind, int build) {
    return kind == JOIN_KIND_INNER ||
           (kind != JOIN_KIND_FULL_OUTER && (kind == JOIN_KIND_RIGHT_OUTER) == (build == 0));
}

static Rank sided(const Operation *join, int rank, const char *reason) {
    double built = join->inputs[join->build].bytes;
    double other = join->inputs[1 - join->build].bytes;
    return built > other ? (Rank){rank + 1, "it builds the larger side"} : (Rank){rank, reason};
}

static Rank rank_broadcast_hash(Context *cx, const Operation *join) {
    if (!can_broadcast(join->node->hash_join.kind, join->build)) {
        return (Rank){ONE_MACHINE_ONLY, "this kind of join can't broadcast that side"};
    }
    if (join->inputs[join->build].bytes > (double)cx->settings->broadcast_threshold) {
        return (Rank){RANK_BARRED, "the build side is over spark.sql.autoBroadcastJoinThreshold"};
    }
    return sided(join, BROADCAST_HASH, "Spark broadcasts a side that is within the threshold");
}

static Rank rank_shuffled_hash(Context *cx, const Operation *join) {
    const Settings *settings = cx->settings;
    double built = join->inputs[join->build].bytes;
    if (settings->prefer_sort_merge) {
        return sided(join, UNWANTED_SHUFFLED_HASH, "spark.sql.join.preferSortMergeJoin is true");
    }
    if (built >= (double)settings->broadcast_threshold * (double)settings->shuffle_partitions ||
        built * 3 > join->inputs[1 - join->build].bytes) {
        return sided(join, UNWANTED_SHUFFLED_HASH, "the build side is not small enough");
    }
    return (Rank){SHUFFLED_HASH, "Spark hashes a much smaller side when it can't broadcast"};
}

/* Spark's hash table updates states in place, so it holds none whose size varies. */
static bool has_growing_state(NodeList aggs) {
    FOR_EACH(alias, aggs) {
        Node *call = alias->alias.child;
        call = call->kind == NODE_PARTIAL_CALL ? call->partial_call.call : call;
        call = call->kind == NODE_MERGE_CALL ? call->merge_call.call : call;
        if (call->type.kind == TYPE_STRING || call->type.kind == TYPE_BINARY) {
            return true;
        }
    }
    return false;
}

static Rank spark_rank(Context *cx, const Operation *operation) {
    const Node *node = operation->node;
    switch (operation->kind) {
    case NODE_BROADCAST_HASH_JOIN:
        return rank_broadcast_hash(cx, operation);
    case NODE_SHUFFLED_HASH_JOIN:
        return rank_shuffled_hash(cx, operation);
    case NODE_SORT_MERGE_JOIN:
        return (Rank){SORT_MERGE, "Spark sorts and merges only when it can't broadcast"};
    case NODE_BROADCAST_NESTED_LOOP_JOIN:
        if (!can_broadcast(node->broadcast_nested_loop_join.kind, operation->build)) {
            return sided(operation, NESTED_LOOP + 2, "it would scan the other side twice");
        }
        return sided(operation, NESTED_LOOP, "Spark loops only when there is no equality");
    case NODE_BROADCAST_MARK_JOIN:
        return operation->build ? (Rank){0, nullptr}
                                : (Rank){1, "Spark builds the subquery's side"};
    case NODE_BROADCAST_RANGE_JOIN:
    case NODE_INDEX_JOIN:
    case NODE_INDEX_SCAN:
        return (Rank){ONE_MACHINE_ONLY, "Spark has no such operator"};
    case NODE_HASH_AGGREGATE:
        return has_growing_state(node->aggregate_exec.aggs)
                   ? (Rank){2, "Spark hashes only states of a fixed size"}
                   : (Rank){0, nullptr};
    case NODE_SORT_AGGREGATE:
        return (Rank){1, "Spark sorts only for states that it can't hash"};
    case NODE_COLLECT_LIMIT:
        return (Rank){1, nullptr};
    default:
        return (Rank){0, nullptr};
    }
}

static double spark_cost(Context *, const Operation *operation) {
    if (!operation->node) {
        return operation->output.bytes; /* what the next join may have to shuffle */
    }
    return is_exchange(operation->node) ? operation->output.bytes : 0;
}

const CostModel spark_cost_model = {
    .name = "spark",
    .unit = "bytes moved",
    .cost = spark_cost,
    .cluster = true,
    .join_order = "as-written",
    .rank = spark_rank,
    .bytes = spark_bytes,
};
