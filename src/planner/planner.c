/* Sets the planner up from the settings, and takes a plan through the physical phase. */
#include "planner/state.h"

#include "base/settings.h"
#include "cost/injected.h"
#include "planner/enumerator.h"
#include "rewrite/rewriter.h"
#include "types/table.h"

static const void *const cost_models[] = {&local_cost_model, &spark_cost_model, &cout_cost_model};
static const void *const estimators[] = {&default_estimator, &textbook_estimator, &true_estimator};
static const void *const enumerators[] = {&dphyp_enumerator, &left_deep_enumerator,
                                          &bounded_enumerator, &greedy_enumerator,
                                          &as_written_enumerator};

/* Cost models, estimators and enumerators all start with their name. */
static const char *name_of(const void *part) { return *(const char *const *)part; }

/* The latest plug-in of that name, or else the built-in one. */
static const void *find_part(Context *cx, const char *what, const char *name, PluginParts loaded,
                             const void *const *built_in, size_t built_in_count) {
    for (size_t i = loaded.count + built_in_count; i-- > 0;) {
        const void *part = i < built_in_count ? built_in[i] : loaded.items[i - built_in_count];
        if (names_equal(name_of(part), name)) {
            return part;
        }
    }
    Text known = text_make(cx);
    for (size_t i = 0; i < loaded.count + built_in_count; i++) {
        const void *part = i < built_in_count ? built_in[i] : loaded.items[i - built_in_count];
        text_format(&known, "%s%s", i ? ", " : "", name_of(part));
    }
    raise_error_at(cx, (Span){}, "INVALID_CONF_VALUE", "There is no %s `%s`. Choose from: %s.",
                   what, name, text_string(&known));
}

Planner *planner_create(Context *cx, const Plugins *plugins, RowCounter *count_rows) {
    const Settings *settings = cx->settings;
    Planner *planner = NEW(cx, Planner);
    planner->count_rows = count_rows;
    planner->model = find_part(cx, "cost model", settings->cost_model, plugins->cost_models,
                               cost_models, COUNT_OF(cost_models));
    const char *order = *settings->join_order ? settings->join_order : planner->model->join_order;
    planner->enumerator = find_part(cx, "join order", order ? order : dphyp_enumerator.name,
                                    plugins->enumerators, enumerators, COUNT_OF(enumerators));
    const Estimator *estimator = find_part(cx, "estimator", settings->estimator,
                                           plugins->estimators, estimators, COUNT_OF(estimators));
    cx->estimation = estimation_create(cx, estimator, planner->model);
    if (*settings->cardinalities) {
        cx->estimation->injected = cardinalities_read(cx, settings->cardinalities);
    }
    planner->record.cost_model = planner->model->name;
    planner->record.cost_unit = planner->model->unit ? planner->model->unit : "";
    planner->record.estimator = estimator->name;
    return planner;
}

void planner_survey(Context *cx, Node *root) {
    estimation_add_ctes(cx, root);
    cx->planner->has_hints = node_contains_kind(root, NODE_JOIN) && plan_has_hints(cx, root);
    if (cx->estimation->injected) {
        cardinalities_bind(cx, cx->estimation->injected, root);
    }
}

static bool has_exchange(const Node *plan) {
    static const NodeKind exchanges[] = {NODE_HASH_EXCHANGE, NODE_RANGE_EXCHANGE,
                                         NODE_SINGLE_EXCHANGE, NODE_ROUND_ROBIN_EXCHANGE,
                                         NODE_BROADCAST_EXCHANGE};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
        found |= node_contains_kind(plan, exchanges[i]);
    }
    return found;
}

/* A rule may put one subplan in two places. Execution knows an exchange by its address, and thins
 * its rows for the place that it stands in, so each place gets its own. */
static Node *unshare_exchanges(Context *cx, Node *plan, void *seen) {
    if (!has_exchange(plan)) {
        return plan;
    }
    Node *result = node_map_inputs(cx, plan, unshare_exchanges, seen);
    if (is_exchange(plan) && map_get(seen, (uintptr_t)plan)) {
        return node_finish(cx, node_draft(cx, result));
    }
    if (is_exchange(plan)) {
        map_put(cx, seen, (uintptr_t)plan, plan);
    }
    return result;
}

static bool reads_index(Context *cx, Node *plan) {
    check_stack(cx);
    FOR_EACH(input, node_inputs(cx, plan)) {
        if (reads_index(cx, input)) {
            return true;
        }
    }
    return plan->kind == NODE_RELATION && plan->relation.table->index_count;
}

/* With no join and no index, the built-in strategies and `local` choose alike on any estimates. */
static bool estimates_matter(Context *cx, Node *plan) {
    return cx->trace || node_contains_kind(plan, NODE_JOIN) ||
           node_contains_kind(plan, NODE_MARK_JOIN) || cx->planner->model != &local_cost_model ||
           rewriter_has_users_rules(cx) || reads_index(cx, plan);
}

/* For such a plan it opens no file and takes no sample. */
static double rough_rows(Context *cx, Node *plan) {
    if (plan->kind == NODE_RELATION) {
        return (double)plan->relation.table->size_in_bytes / row_width(plan->relation.columns);
    }
    bool needs_statistics = plan->kind == NODE_FILTER || plan->kind == NODE_AGGREGATE ||
                            plan->kind == NODE_GROUPING_SETS;
    return needs_statistics ? estimate_rows(cx, node_inputs(cx, plan).items[0]) : -1;
}

static const Estimator rough_estimator = {"rough", rough_rows};

Node *plan_physical(Context *cx, Node *optimized) {
    Planner *planner = cx->planner;
    if (node_contains_subquery(optimized)) {
        raise_error_at(cx, (Span){}, "NO_STRATEGY",
                       "No strategy plans a subquery. A rule that makes one must run no later than "
                       "the batch Unnesting, which turns it into a join.");
    }
    if (!estimates_matter(cx, optimized)) {
        planner->postponed.logical = optimized;
        planner->postponed.estimation = cx->estimation;
        cx->estimation = estimation_create(cx, &rough_estimator, planner->model);
    }
    planner_survey(cx, optimized);
    Node *chosen = search_best(cx, optimized)->node;
    if (cx->trace) {
        search_record(cx, optimized);
    }
    Node *physical = rewrite_phase(cx, PHASE_PHYSICAL, unshare_exchanges(cx, chosen, &(Map){}));
    planned_carry_over(cx, chosen, physical);
    planner->postponed.physical = physical;
    /* Only at an exchange can a plan change. */
    bool adaptive = cx->settings->adaptive && has_exchange(physical);
    return adaptive ? make_adaptive_spark_plan(cx, false, physical) : physical;
}

Estimate plan_estimate(Context *cx, Node *plan) {
    Planner *planner = cx->planner;
    Node *postponed = planner->postponed.logical;
    if (postponed) {
        planner->postponed.logical = nullptr;
        planner->groups = planner->planned = (Map){};
        cx->estimation = planner->postponed.estimation;
        planner_survey(cx, postponed);
        planned_carry_over(cx, search_best(cx, postponed)->node, planner->postponed.physical);
    }
    if (is_physical(plan)) {
        const Planned *planned = planned_of(cx, plan);
        return (Estimate){planned->size.rows, planned->size.bytes, planned->cost};
    }
    return (Estimate){estimate_rows(cx, plan), estimate_bytes(cx, plan), 0};
}

const PlanningRecord *planning_record(Context *cx) { return &cx->planner->record; }
