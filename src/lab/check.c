/* The hunt for a counterexample. Plans come from the rule's pattern, and from varying those on
 * which it is known to fire or come close: its examples, its nevers, and earlier trials. */
#include "lab/check.h"

#include "base/map.h"
#include "lab/examples.h"
#include "lab/generate.h"
#include "lab/sites.h"
#include "rewrite/trace.h"
#include "session/session.h"
#include "tree/properties.h"
#include "tree/typing.h"

enum {
    ATTEMPTS_PER_TRIAL = 10,
    LEAST_ATTEMPTS = 3000,
    MOST_KEPT = 200,
    MOST_SEEDS_PER_QUERY = 6,
    LARGEST_PLAN = 600
};

typedef struct Hunt {
    const Rule *rule;
    uint64_t seed;
    IntList numbers;
    bool tosses_coins;  /* only late, as a counterexample without them is plainer */
    NodeBuilder seeds;  /* from its queries */
    NodeBuilder kept;   /* from the trials in which it fired */
    Settings *settings; /* of its first example that fires, if it has one */
    size_t attempt;
    Trial trial;
} Hunt;

static Settings *settings_for_trials(Context *cx) {
    Settings *settings = NEW(cx, Settings);
    *settings = *cx->settings;
    settings->estimator = default_settings.estimator; /* a trial's plans are never executed */
    return settings;
}

/* ---- Seeds ---- */

/* In a filter, NULL and false look the same, so an expression is also tried as a column. */
static void add_seed(Context *cx, Hunt *hunt, Node *node, Node *holder, Node *whole) {
    NodeList inputs = holder ? node_inputs(cx, holder) : NO_NODES;
    Node *candidates[] = {is_runnable(cx, holder) ? holder : whole, nullptr};
    if (is_expr(node) && inputs.count == 1) {
        candidates[1] =
            make_project(cx, NODES(cx, make_alias(cx, node, "v", fresh_id(cx))), inputs.items[0]);
    }
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        Node *plan = candidates[i];
        if (is_runnable(cx, plan) && plan->size <= LARGEST_PLAN &&
            !nodes_contain(node_list(hunt->seeds), plan)) {
            PUSH(cx, hunt->seeds, plan);
        }
    }
}

static void add_seeds_of_script(Context *cx, const Journey *journey, void *argument) {
    Hunt *hunt = argument;
    const Trace *trace = cx->trace;
    size_t most = hunt->seeds.count + MOST_SEEDS_PER_QUERY;
    for (size_t i = 0; i < trace->events.count && hunt->seeds.count < most; i++) {
        const TraceEvent *event = &trace->events.items[i];
        if (event->rule == hunt->rule && !event->is_partial) {
            hunt->settings = hunt->settings ? hunt->settings : settings_for_trials(cx);
            add_seed(cx, hunt, event->matched, hunt->rule->pass ? nullptr : event->holder,
                     event->before);
        }
    }
    for (size_t i = 0; i < trace->misses.count && hunt->seeds.count < most; i++) {
        const TraceMiss *miss = &trace->misses.items[i];
        if (miss->attempt.failed->kind != TEST_PATTERN) {
            add_seed(cx, hunt, miss->node, miss->holder, journey->analyzed);
        }
    }
}

/* Ids go on from one query to the next, so that a trial's new ones differ from all the seeds'. */
static void add_seeds(Context *cx, Hunt *hunt, StringList scripts) {
    for (size_t i = 0; i < scripts.count; i++) {
        example_try(cx, hunt->rule, scripts.items[i], add_seeds_of_script, hunt);
    }
}

/* ---- Trials ---- */

static Node *varied(Generator *generator, NodeList plans) {
    Node *plan = deep_copy(generator->cx, plans.items[below(generator, plans.count)]);
    for (size_t changes = below(generator, 3); plan && changes > 0; changes--) {
        plan = mutated(generator, plan);
    }
    return plan;
}

static void make_trial(Context *cx, void *argument) {
    Hunt *hunt = argument;
    if (hunt->attempt < hunt->seeds.count) { /* as it is, on its own tables */
        hunt->trial.plan = deep_copy(cx, hunt->seeds.items[hunt->attempt]);
        return;
    }
    Generator generator = generator_make(cx, &hunt->seed, hunt->numbers);
    generator.coins = hunt->tosses_coins && percent(&generator, 25);
    Node *plan =
        hunt->seeds.count && percent(&generator, 35)  ? varied(&generator, node_list(hunt->seeds))
        : hunt->kept.count && percent(&generator, 40) ? varied(&generator, node_list(hunt->kept))
                                                      : random_plan_for(&generator, hunt->rule);
    if (is_runnable(cx, plan) && plan->size <= LARGEST_PLAN) {
        hunt->trial.uses_tables = percent(&generator, 12);
        hunt->trial.estimates = percent(&generator, 40) ? *generator.seed : 0;
        hunt->trial.plan = with_random_rows(&generator, plan);
    }
}

static void keep_plan(Context *cx, Hunt *hunt, size_t matches) {
    if (hunt->kept.count < MOST_KEPT) {
        PUSH(cx, hunt->kept, deep_copy(cx, hunt->trial.plan));
    } else if (matches % 16 == 0) {
        hunt->kept.items[matches / 16 % MOST_KEPT] = deep_copy(cx, hunt->trial.plan);
    }
}

/* Past half of the trials, or of the attempts that a rule which seldom matches gets. */
static bool is_late(const RuleCheck *check, CheckOptions options) {
    return check->matches > options.trials / 2 ||
           check->attempts / ATTEMPTS_PER_TRIAL > options.trials / 2 ||
           (!check->matches && check->attempts > LEAST_ATTEMPTS / 2);
}

static void hunt_for_counterexample(Context *cx, RuleCheck *check, CheckOptions options) {
    Hunt hunt = {.rule = check->rule, .seed = hash_mix(options.seed, name_hash(check->rule->name))};
    hunt.numbers = numbers_in_rule(cx, hunt.rule);
    add_seeds(cx, &hunt, hunt.rule->examples);
    add_seeds(cx, &hunt, hunt.rule->nevers);
    cx->settings = hunt.settings ? hunt.settings : settings_for_trials(cx);
    cx->pool = nullptr;
    Arena *lasting = cx->arena;
    Arena *scratch = arena_child(cx, lasting);
    while (check->matches < options.trials &&
           (check->attempts / ATTEMPTS_PER_TRIAL < options.trials ||
            (!check->matches && check->attempts < LEAST_ATTEMPTS))) {
        check_cancelled(cx);
        arena_reset(scratch);
        cx->arena = scratch;
        hunt.attempt = check->attempts++;
        hunt.tosses_coins = is_late(check, options);
        hunt.trial = (Trial){};
        try_to(cx, make_trial, &hunt);
        Judgement judgement = hunt.trial.plan ? judge(cx, hunt.rule, hunt.trial)
                                              : (Judgement){.ruling = RULING_NO_MATCH};
        cx->arena = lasting;
        check->matches += judgement.ruling >= RULING_AGREES;
        if (is_counterexample(&judgement)) {
            Trial smallest = shrink(cx, hunt.rule,
                                    (Trial){deep_copy(cx, hunt.trial.plan), hunt.trial.uses_tables,
                                            hunt.trial.estimates});
            check->counterexample = judge(cx, hunt.rule, smallest);
            return;
        }
        if (judgement.ruling == RULING_AGREES && deterministic(hunt.trial.plan)) {
            keep_plan(cx, &hunt, check->matches);
        }
    }
}

RuleCheck check_rule(Context *cx, const ScheduledRule *scheduled, CheckOptions options) {
    RuleCheck check = {.rule = scheduled->rule,
                       .example_faults =
                           scheduled->enabled ? rule_example_faults(cx, scheduled->rule) : ""};
    Phase phase = scheduled->batch->phase;
    bool gets_trials = phase == PHASE_OPTIMIZED || (phase == PHASE_ANALYZED && check.rule->match);
    if (gets_trials) {
        const Settings *given = cx->settings;
        hunt_for_counterexample(cx, &check, options);
        cx->settings = given;
        cx->pool = cx->session->pool;
    }
    /* A rule of analysis may match only unresolved trees, which its examples alone can show. */
    bool needs_match = phase == PHASE_OPTIMIZED || (gets_trials && !check.rule->examples.count);
    check.verdict = is_counterexample(&check.counterexample) ? VERDICT_COUNTEREXAMPLE
                    : needs_match && !check.matches          ? VERDICT_NEVER_MATCHED
                    : check.example_faults[0]                ? VERDICT_FAILED_EXAMPLE
                    : check.matches                          ? VERDICT_PASSED
                                                             : VERDICT_SKIPPED;
    return check;
}
