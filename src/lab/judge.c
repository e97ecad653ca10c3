/* Decides whether one firing keeps what SQL promises, and nothing that it leaves open. */
#include "lab/judge.h"

#include "cost/estimation.h"
#include "lab/sites.h"
#include "rewrite/rewriter.h"
#include "rewrite/validate.h"
#include "session/session.h"
#include "storage/writer.h"
#include "tree/properties.h"
#include "tree/typing.h"

#include <math.h>

static const char *error_text(Context *cx) {
    return string_format(cx, "[%s] %s", cx->error.class_name, cx->error.message);
}

/* ---- Tables ---- */

static const Table *table_of(Context *cx, const Node *local, size_t number) {
    NodeList columns = local->local_relation.columns;
    TableColumn *declared = NEW_ARRAY(cx, TableColumn, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        declared[i] =
            (TableColumn){.name = columns.items[i]->column.name, .type = columns.items[i]->type};
    }
    const Table *empty =
        table_create(cx, nullptr, string_format(cx, "t%zu", number), declared, columns.count);
    TableWriter *writer = writer_begin(cx, empty);
    FOR_EACH(row, local->local_relation.rows) {
        Batch batch = {NEW_ARRAY(cx, Vector, columns.count), columns.count, {nullptr, 1}};
        for (size_t i = 0; i < columns.count; i++) {
            batch.columns[i] =
                vector_constant(cx, declared[i].type, row->row.values.items[i]->literal.value);
        }
        writer_add(cx, writer, 0, &batch);
    }
    return writer_finish(cx, writer);
}

typedef struct Tables {
    NodeBuilder locals;
    ARRAY(const Table *) made;
} Tables;

static Node *to_relation(Context *cx, Node *node, void *argument) {
    Tables *tables = argument;
    if (node->kind != NODE_LOCAL_RELATION || !node->local_relation.columns.count) {
        return nullptr;
    }
    NodeList rows = node->local_relation.rows;
    size_t at = 0;
    while (at < tables->locals.count &&
           !(rows.count && nodes_equal(tables->locals.items[at]->local_relation.rows, rows))) {
        at++;
    }
    if (at == tables->locals.count) {
        PUSH(cx, tables->locals, node);
        PUSH(cx, tables->made, table_of(cx, node, at + 1));
    }
    return make_relation(cx, tables->made.items[at], node->local_relation.columns);
}

/* ---- Firing ---- */

typedef struct Firing {
    const Rule *rule;
    Trial trial;
    const Site *site;
    Node *result;
} Firing;

typedef struct Guesser {
    Estimator estimator; /* first, so that `guess_rows` finds the rest from it */
    uint64_t seed;
} Guesser;

/* By the kind of operator alone, so that a guess outlasts the shrinking of its plan. */
static double guess_rows(Context *cx, Node *logical) {
    static const double guesses[] = {0, 1, 50, 1e3, 1e6, 1e6, 1e9, 1e9};
    const Guesser *guesser = (const Guesser *)cx->estimation->estimator;
    return guesses[hash_mix(hash_mix(guesser->seed, logical->kind), 0) % COUNT_OF(guesses)];
}

static void fire(Context *cx, void *argument) {
    Firing *firing = argument;
    Node *plan = firing->trial.plan;
    plan = firing->trial.uses_tables ? node_transform(cx, plan, to_relation, &(Tables){}) : plan;
    Sites sites = sites_of(cx, plan);
    cx->planner = planner_create(cx, &cx->session->plugins, nullptr);
    if (firing->trial.estimates) {
        Guesser *guesser = NEW(cx, Guesser);
        *guesser = (Guesser){{"guess", guess_rows}, firing->trial.estimates};
        cx->estimation->estimator = &guesser->estimator;
    }
    for (size_t i = 0; !firing->result && i < (firing->rule->pass ? 1 : sites.count); i++) {
        firing->site = sites.items[i];
        firing->result = rule_apply(cx, firing->rule, firing->site->node,
                                    site_holder(firing->site)->node, nullptr);
    }
}

static const Site *runnable_around(Context *cx, const Site *site) {
    while (site->parent && (is_expr(site->node) || plan_free_columns(cx, site->node).count ||
                            node_contains_kind(site->node, NODE_CTE_REFERENCE))) {
        site = site->parent;
    }
    return site;
}

/* ---- Running ---- */

typedef struct Running {
    Node *plan;
    Coins coins;
    ReferenceResult result;
} Running;

static void run_plan(Context *cx, void *argument) {
    Running *running = argument;
    running->result = reference_run_with(cx, running->plan, &running->coins);
}

static bool runs(Context *cx, Node *plan, ReferenceResult *result) {
    Running running = {.plan = plan};
    bool succeeded = try_to(cx, run_plan, &running);
    *result = running.result;
    return succeeded;
}

/* Whether a NULL operand hides an error in its sibling is left open. In this form none does. */
static Node *evaluating_all_operands(Context *cx, Node *node, void *argument) {
    node = node_map(cx, node, evaluating_all_operands, argument);
    if (!is_comparison(node) && !is_arithmetic(node) && node->kind != NODE_CALL &&
        node->kind != NODE_IN) {
        return node;
    }
    Node *test = make_literal(cx, value_integer(1), type_of(TYPE_BOOLEAN));
    FOR_EACH(operand, node_children(cx, node)) {
        test = can_fail(operand) ? make_equal_null_safe(cx, test, make_is_null(cx, operand)) : test;
    }
    return test->kind == NODE_LITERAL ? node : make_if(cx, test, node, node);
}

static Node *below_filters(Node *plan) {
    while (plan->kind == NODE_FILTER) {
        plan = plan->filter.input;
    }
    return plan;
}

/* A condition may move to another input, and fail on rows that it would not have seen. But a
 * rewrite that leaves the inputs alone may not add an error. */
static bool may_add_errors(Context *cx, Node *matched, Node *result) {
    if (is_expr(matched)) {
        return false;
    }
    matched = below_filters(matched);
    result = below_filters(result);
    return !node_equal(matched, result) &&
           !(matched->kind == result->kind &&
             nodes_equal(node_inputs(cx, matched), node_inputs(cx, result)));
}

/* ---- Comparing ---- */

typedef struct Reals {
    bool are_summed, are_huge, has_negative_zero, are_grouped;
} Reals;

static Reals reals_in(Context *cx, Node *plan) {
    Reals reals = {};
    Sites sites = sites_of(cx, plan);
    for (size_t i = 0; i < sites.count; i++) {
        Node *node = sites.items[i]->node;
        bool is_call = node->kind == NODE_AGGREGATE_CALL || node->kind == NODE_WINDOW_CALL;
        reals.are_grouped |= is_call || node->kind == NODE_AGGREGATE ||
                             node->kind == NODE_DISTINCT || node->kind == NODE_GROUPING_SETS ||
                             is_set_operation(node);
        ReferenceResult values = {};
        if (is_call && type_is_floating(node->type)) {
            FunctionId id = call_function(node)->id;
            reals.are_summed |= id != AGGREGATE_MIN && id != AGGREGATE_MAX;
        }
        if (is_expr(node) || !runs(cx, node, &values)) {
            continue;
        }
        for (size_t cell = 0; cell < values.rows.count * values.columns.count; cell++) {
            Value value =
                values.rows.items[cell / values.columns.count].values[cell % values.columns.count];
            Type type = values.columns.items[cell % values.columns.count]->type;
            double real = value.is_null            ? 1
                          : type_is_floating(type) ? value.real
                          : type_is_integral(type) ? (double)value.integer
                                                   : 1;
            reals.are_huge |= isfinite(real) && fabs(real) > 1e12;
            reals.has_negative_zero |= real == 0 && signbit(real);
        }
    }
    return reals;
}

static bool rows_agree(NodeList columns, ReferenceRow a, ReferenceRow b, double tolerance) {
    for (size_t i = 0; i < columns.count; i++) {
        Type type = columns.items[i]->type;
        Value x = a.values[i];
        Value y = b.values[i];
        bool is_near = type_is_floating(type) && !x.is_null && !y.is_null &&
                       fabs(x.real - y.real) < tolerance * (1 + fabs(x.real));
        if (!is_near && value_compare(type, x, y) != 0) {
            return false;
        }
    }
    return true;
}

/* Each row found must be an expected one; with `ordered`, one that may stand at its position. */
static bool results_agree(Context *cx, const Judgement *judgement, bool ordered, double tolerance) {
    ReferenceRows expected = judgement->expected.rows;
    ReferenceRows found = judgement->found.rows;
    bool *is_taken = NEW_ARRAY(cx, bool, expected.count);
    for (size_t i = 0; i < found.count && expected.count == found.count; i++) {
        size_t at = 0;
        while (at < expected.count &&
               (is_taken[at] || (ordered && expected.items[at].rank != expected.items[i].rank) ||
                !rows_agree(judgement->expected.columns, expected.items[at], found.items[i],
                            tolerance))) {
            at++;
        }
        if (at == expected.count) {
            return false;
        }
        is_taken[at] = true;
    }
    return expected.count == found.count;
}

/* Whether the plan yields one number of rows, whichever rows its limits keep. */
static bool has_fixed_count(Context *cx, Node *plan) {
    static const NodeKind counting[] = {NODE_PROJECT, NODE_SORT,   NODE_LIMIT,
                                        NODE_OFFSET,  NODE_WINDOW, NODE_UNION};
    bool only_counts = false;
    for (size_t i = 0; i < COUNT_OF(counting); i++) {
        only_counts |= plan->kind == counting[i];
    }
    ReferenceResult result;
    if (!only_counts) {
        return runs(cx, plan, &result) && !result.is_arbitrary;
    }
    FOR_EACH(input, node_inputs(cx, plan)) { only_counts &= has_fixed_count(cx, input); }
    return only_counts;
}

static bool leaves_reals_open(Reals reals) {
    return (reals.are_summed && reals.are_huge) || (reals.are_grouped && reals.has_negative_zero);
}

/* An order that holds only by the evaluator's habits is not kept, so ties are turned around. */
static void reverse_ties(ReferenceRows rows) {
    for (size_t start = 0, end = 0; start < rows.count; start = end) {
        while (end < rows.count && rows.items[end].rank == rows.items[start].rank) {
            end++;
        }
        for (size_t low = start, high = end - 1; low < high; low++, high--) {
            ReferenceRow row = rows.items[low];
            rows.items[low] = rows.items[high];
            rows.items[high] = row;
        }
    }
}

static Ruling compare_results(Context *cx, const Judgement *judgement) {
    if (judgement->expected.is_arbitrary) {
        bool differ = judgement->expected.rows.count != judgement->found.rows.count;
        return !has_fixed_count(cx, judgement->before) ? RULING_OPEN
               : differ                                ? RULING_ROWS
                                                       : RULING_AGREES;
    }
    ReferenceRows expected = judgement->expected.rows;
    bool is_ordered =
        expected.count && expected.items[0].rank != expected.items[expected.count - 1].rank;
    if (is_ordered && results_agree(cx, judgement, true, 0)) {
        reverse_ties(judgement->found.rows);
    }
    if (results_agree(cx, judgement, true, 0)) {
        return RULING_AGREES;
    }
    Reals reals = reals_in(cx, judgement->before);
    double tolerance = reals.are_summed ? 1e-9 : 0;
    if (results_agree(cx, judgement, true, tolerance)) {
        return RULING_AGREES;
    }
    if (leaves_reals_open(reals)) {
        return RULING_OPEN;
    }
    return results_agree(cx, judgement, false, tolerance) ? RULING_ORDER : RULING_ROWS;
}

/* ---- Chance ---- */

enum { MOST_TOSSES = 6, ALL_WAYS = 1 << MOST_TOSSES };

typedef struct Possibility {
    ReferenceResult result;
    size_t ways[2]; /* out of ALL_WAYS, before and after */
} Possibility;

typedef ARRAY(Possibility) Possibilities;

static Possibility *possibility_of(Context *cx, Possibilities *known, ReferenceResult result) {
    for (size_t i = 0; i < known->count; i++) {
        Judgement pair = {.expected = known->items[i].result, .found = result};
        if (results_agree(cx, &pair, false, 0)) {
            return &known->items[i];
        }
    }
    PUSH(cx, *known, (Possibility){.result = result});
    return &known->items[known->count - 1];
}

/* Runs the plan for each way that its coins can fall. False if some result isn't known. */
static bool add_possibilities(Context *cx, Possibilities *known, Node *plan, size_t side) {
    for (uint64_t heads = 0;;) {
        Running running = {.plan = plan, .coins = {.heads = heads}};
        if (!try_to(cx, run_plan, &running) || running.result.is_arbitrary ||
            running.coins.tossed > MOST_TOSSES) {
            return false;
        }
        size_t tossed = running.coins.tossed;
        possibility_of(cx, known, running.result)->ways[side] += (size_t)ALL_WAYS >> tossed;
        while (tossed > 0 && (heads >> (tossed - 1) & 1)) {
            heads ^= (uint64_t)1 << --tossed;
        }
        if (tossed == 0) {
            return true;
        }
        heads |= (uint64_t)1 << (tossed - 1);
    }
}

/* How often a subquery runs is left open, also while it is a join that is being unnested. */
static bool tosses_in_subquery(Context *cx, Node *plan) {
    FOR_EACH(node, nodes_descendants(cx, NODES(cx, plan))) {
        if (!deterministic(node) && (is_subquery(node) || node->kind == NODE_DEPENDENT_JOIN ||
                                     node->kind == NODE_MARK_JOIN)) {
            return true;
        }
    }
    return false;
}

/* A plan that calls rand() has no one result, but each must stay as likely as it was. */
static Ruling compare_chances(Context *cx, Judgement *judgement) {
    Possibilities known = {};
    if (tosses_in_subquery(cx, judgement->before) ||
        !add_possibilities(cx, &known, judgement->before, 0) ||
        !add_possibilities(cx, &known, judgement->after, 1)) {
        return RULING_OPEN;
    }
    const Possibility *changed = nullptr;
    for (size_t i = 0; i < known.count; i++) {
        const size_t *ways = known.items[i].ways;
        if (ways[0] != ways[1] && (!changed || !ways[0] || !ways[1])) {
            changed = &known.items[i];
        }
    }
    if (!changed) {
        return RULING_AGREES;
    }
    Reals reals = reals_in(cx, judgement->before);
    if (reals.are_summed || leaves_reals_open(reals)) {
        return RULING_OPEN;
    }
    judgement->expected = changed->result;
    judgement->fault = string_format(cx,
                                     "With rand() as a coin that gives 0.25 or 0.75, the chance of "
                                     "this result goes from %g%% to %g%%.",
                                     100.0 * (double)changed->ways[0] / ALL_WAYS,
                                     100.0 * (double)changed->ways[1] / ALL_WAYS);
    return RULING_CHANCE;
}

Judgement judge(Context *cx, const Rule *rule, Trial trial) {
    Firing firing = {.rule = rule, .trial = trial};
    if (!try_to(cx, fire, &firing)) {
        if (!firing.site || strcmp(cx->error.class_name, "INVALID_RULE_RESULT") != 0) {
            return (Judgement){.ruling = RULING_NO_MATCH};
        }
        return (Judgement){RULING_INVALID, runnable_around(cx, firing.site)->node,
                           .fault = error_text(cx)};
    }
    if (!firing.result) {
        return (Judgement){.ruling = RULING_NO_MATCH};
    }
    Node *matched = firing.site->node;
    const Site *around = runnable_around(cx, firing.site);
    Judgement judgement = {
        .ruling = RULING_OPEN, .before = around->node, .had_wrong_estimates = trial.estimates != 0};
    if (!runs(cx, judgement.before, &judgement.expected)) {
        return judgement;
    }
    judgement.fault =
        firing_fault(cx, PHASE_OPTIMIZED, matched, firing.result, site_holder(firing.site)->node);
    judgement.after =
        judgement.fault ? firing.result : site_replace(cx, firing.site, firing.result, around);
    if (!judgement.fault) {
        judgement.fault = judgement.after ? firing_fault(cx, PHASE_OPTIMIZED, judgement.before,
                                                         judgement.after, nullptr)
                                          : "It changes the type of the expression around it.";
    }
    if (judgement.fault) {
        judgement.ruling = RULING_INVALID;
    } else if (!deterministic(judgement.before)) {
        judgement.ruling = compare_chances(cx, &judgement);
    } else if (runs(cx, judgement.after, &judgement.found)) {
        judgement.ruling = compare_results(cx, &judgement);
    } else if (!may_add_errors(cx, matched, firing.result) && !judgement.expected.is_arbitrary) {
        judgement.fault = error_text(cx);
        bool was_hidden =
            !runs(cx, evaluating_all_operands(cx, judgement.before, nullptr), &(ReferenceResult){});
        judgement.ruling = was_hidden ? RULING_OPEN : RULING_ERROR;
    }
    return judgement;
}
