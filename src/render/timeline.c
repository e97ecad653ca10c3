/* The steps in the order they happen, and the operators that each one touches. */
#include "render/timeline.h"

#include "render/outline.h"
#include "render/output.h"
#include "render/rule_pages.h"

#include <math.h>

typedef struct Builder {
    Timeline steps;
    size_t number;
} Builder;

static void add_plan(Context *cx, Builder *builder, Phase phase, Node *plan) {
    static const char *const words[][2] = {
        [PHASE_PARSED] = {"Parsed plan", "The query as a tree. An operator that starts with ' "
                                         "holds a name that is not resolved yet."},
        [PHASE_ANALYZED] = {"Analyzed plan", "Each name is resolved, and each value has a type."},
        [PHASE_OPTIMIZED] = {"Optimized plan", "All batches of the optimizer have run."},
        [PHASE_PHYSICAL] = {"Physical plan", "Each operator says how it will run."},
        [PHASE_CODEGEN] = {"Generated code",
                           "The operators of each WholeStageCodegen can run as one C function."},
    };
    if (plan) {
        PUSH(cx, builder->steps,
             (Step){STEP_PLAN, phase, words[phase][0], words[phase][1], .after = plan});
    }
}

static void add_firings(Context *cx, Builder *builder, Phase phase) {
    for (size_t i = 0; i < cx->trace->events.count; i++) {
        const TraceEvent *event = &cx->trace->events.items[i];
        if (event->phase == phase) {
            PUSH(cx, builder->steps,
                 (Step){STEP_FIRING, phase, event->rule->name, rule_summary(cx, event->rule),
                        event->before, event->after, event->is_partial, .number = ++builder->number,
                        .batch = event->batch->name, .rule = event->rule, .matched = event->matched,
                        .replacement = event->replacement, .holder = event->holder,
                        .bindings = event->bindings});
        }
    }
}

static const Rule *strategy_named(Schedule schedule, const char *name) {
    for (size_t i = 0; i < schedule.count; i++) {
        if (strcmp(schedule.items[i].rule->name, name) == 0) {
            return schedule.items[i].rule;
        }
    }
    return nullptr;
}

static void add_choices(Context *cx, Builder *builder) {
    const PlanningRecord *record = planning_record(cx);
    Schedule schedule = rewriter_schedule(cx);
    Map *decided = NEW(cx, Map);
    for (size_t i = 0; i < record->decisions.count; i++) {
        const Decision *decision = &record->decisions.items[i];
        const Candidate *chosen = &decision->candidates[0];
        map_put(cx, decided, (uintptr_t)decision->logical, decision->logical);
        map_put(cx, decided, (uintptr_t)decision->chosen, decision->chosen);
        PUSH(cx, builder->steps,
             (Step){STEP_CHOICE, PHASE_PHYSICAL, chosen->strategy,
                    chosen->reason ? chosen->reason : "", decision->logical, decision->chosen,
                    .number = ++builder->number, .batch = "Strategies",
                    .rule = strategy_named(schedule, chosen->strategy),
                    .matched = decision->logical, .replacement = decision->chosen,
                    .decision = decision, .decided = decided});
    }
}

Timeline timeline_of(Context *cx, const Journey *journey) {
    Builder builder = {};
    add_plan(cx, &builder, PHASE_PARSED, journey->parsed);
    add_firings(cx, &builder, PHASE_ANALYZED);
    add_plan(cx, &builder, PHASE_ANALYZED, journey->analyzed);
    add_firings(cx, &builder, PHASE_OPTIMIZED);
    add_plan(cx, &builder, PHASE_OPTIMIZED, journey->optimized);
    if (journey->optimized) {
        add_choices(cx, &builder);
    }
    add_firings(cx, &builder, PHASE_PHYSICAL);
    add_plan(cx, &builder, PHASE_PHYSICAL, journey->physical);
    if (journey->physical) {
        CodegenStages *stages = NEW(cx, CodegenStages);
        *stages = stages_find(cx, journey->physical);
        add_plan(cx, &builder, PHASE_CODEGEN, journey->physical);
        builder.steps.items[builder.steps.count - 1].stages = stages;
    }
    return builder.steps;
}

void timeline_add_run(Context *cx, Timeline *timeline, const Journey *journey) {
    PUSH(cx, *timeline,
         (Step){STEP_RUN, PHASE_PHYSICAL, "Executed plan",
                string_format(cx,
                              "Running took %s. Actual rows are bold, and estimates are in "
                              "parentheses.",
                              duration_text(cx, journey->running_nanoseconds)),
                .after = journey->executed});
}

void timeline_add_error(Context *cx, Timeline *timeline, const Error *error) {
    Step last = timeline->items[timeline->count - 1];
    const Step *whole = &timeline->items[timeline->count - 1];
    while (whole->is_partial) {
        whole--;
    }
    bool starts_phase = last.kind == STEP_PLAN && last.phase < PHASE_PHYSICAL;
    PUSH(cx, *timeline,
         (Step){STEP_ERROR, (Phase)(last.phase + starts_phase), "Error",
                string_format(cx, "[%s] %s", error->class_name, error->message),
                .after = whole->after});
}

/* ---- Focus ---- */

/* `top`, and what lies between it and the operators of the decisions below. */
static Focus down_to_decided(Context *cx, Node *top, const Map *decided, bool is_after) {
    NodeBuilder operators = {};
    PUSH(cx, operators, top);
    for (size_t i = 0; i < operators.count; i++) {
        FOR_EACH(input, node_inputs(cx, operators.items[i])) {
            if (!map_get(decided, (uintptr_t)input)) {
                PUSH(cx, operators, input);
            }
        }
    }
    return (Focus){top, node_list(operators), .is_after = is_after};
}

/* A loser's inputs may be plans that no decision chose, so all but its first operators are left. */
Focus candidate_focus(Context *cx, const Step *step, const Candidate *candidate) {
    return candidate->outcome == OUTCOME_CHOSEN
               ? down_to_decided(cx, step->after, step->decided, true)
               : (Focus){candidate->plan, NODES(cx, candidate->plan), .is_after = true};
}

/* The operator of `after` that stands where the path leads in the other plan. */
static Node *counterpart(Context *cx, NodeList path, Node *after) {
    for (size_t step = 1; step < path.count; step++) {
        NodeList old = plans_below(cx, path.items[step - 1]);
        NodeList new = plans_below(cx, after);
        size_t at = 0;
        while (old.items[at] != path.items[step]) {
            at++;
        }
        if (old.count != new.count) {
            break;
        }
        after = new.items[at];
    }
    return after;
}

/* The operators that `others` lacks, or else the first one. */
static NodeList not_among(Context *cx, NodeList operators, NodeList others) {
    Map kept = {};
    FOR_EACH(plan, others) { map_put(cx, &kept, (uintptr_t)plan, plan); }
    NodeBuilder lacking = {};
    FOR_EACH(plan, operators) {
        if (!map_get(&kept, (uintptr_t)plan)) {
            PUSH(cx, lacking, plan);
        }
    }
    return lacking.count ? node_list(lacking) : nodes_slice(operators, 0, 1);
}

void step_focus(Context *cx, const Step *step, Focus sides[2]) {
    if (step->kind == STEP_CHOICE) {
        sides[0] = down_to_decided(cx, step->before, step->decided, false);
        sides[1] = down_to_decided(cx, step->after, step->decided, true);
        return;
    }
    if (is_expr(step->before)) {
        sides[0] = (Focus){step->before, NO_NODES, step->matched, false};
        sides[1] = (Focus){step->after, NO_NODES, step->replacement, true};
        return;
    }
    NodeList path = step->holder ? path_to(cx, step->before, step->holder) : NO_NODES;
    Node *old = path.count ? step->holder : step->before;
    Node *new = counterpart(cx, path, step->after);
    NodeList olds = all_operators(cx, old);
    NodeList news = all_operators(cx, new);
    bool is_expression = is_expr(step->matched);
    sides[0] =
        (Focus){old, not_among(cx, olds, news), is_expression ? step->matched : nullptr, false};
    sides[1] =
        (Focus){new, not_among(cx, news, olds), is_expression ? step->replacement : nullptr, true};
}

/* ---- Candidates ---- */

const char *candidate_name(Context *cx, const Decision *decision, const Candidate *candidate) {
    bool is_join = node_inputs(cx, decision->logical).count == 2;
    Node *plan = candidate->plan;
    while (plan && (is_exchange(plan) || plan->kind == NODE_SORT_EXEC)) {
        plan = node_inputs(cx, plan).items[0];
    }
    const FieldSchema *build = plan ? node_field_named(plan->kind, "build") : nullptr;
    return build && is_join ? string_format(cx, "%s, %s", candidate->strategy,
                                            build->values[*(int *)node_field(plan, build)])
                            : candidate->strategy;
}

static bool has_cost(const Candidate *candidate) {
    return candidate->plan && isfinite(candidate->cost);
}

const char *candidate_cost(Context *cx, const Candidate *candidate) {
    return !has_cost(candidate)      ? "–"
           : candidate->cost < 999.5 ? string_format(cx, "%.3g", candidate->cost)
                                     : count_text(cx, candidate->cost);
}

double candidate_share(const Decision *decision, const Candidate *candidate) {
    const double most_times = 4;
    double dearest = 0;
    for (size_t i = 0; i < decision->candidate_count; i++) {
        dearest =
            fmax(dearest, has_cost(&decision->candidates[i]) ? decision->candidates[i].cost : 0);
    }
    double full = fmin(dearest, most_times * decision->candidates[0].cost);
    return has_cost(candidate) && full > 0 ? fmin(candidate->cost / full, 2) : 0;
}
