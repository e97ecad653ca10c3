/* Works out what became of a rule. The trace has its tries; to learn whether it would have fired at
 * another time, it is tried again on the plan as it stood after each step. */
#include "lab/why.h"

#include "planner/planner.h"
#include "render/outline.h"
#include "session/phases.h"

enum { MOST_FIRINGS = 10, MOST_MISSES = 3 };

typedef ARRAY(TraceMiss) Misses;

typedef struct Inquiry {
    const Rule *rule;
    const RuleBatch *batch;
    Journey *journey;
    const Trace *trace;
    Findings findings;
    KindSet roots;
    Map searched; /* from a plan to its first match, or to `nothing` */
    Finding nothing;
    Misses misses; /* of those searches */
} Inquiry;

static void advance(Context *cx, void *argument) {
    const Inquiry *inquiry = argument;
    journey_advance(cx, inquiry->journey, MAX(inquiry->batch->phase, PHASE_OPTIMIZED));
}

/* ---- Firings ---- */

static const char *fate_of_candidate(Context *cx, const Inquiry *inquiry, const Node *logical) {
    if (!inquiry->journey->physical) {
        return nullptr;
    }
    const PlanningRecord *record = planning_record(cx);
    for (size_t i = 0; i < record->decisions.count; i++) {
        const Decision *decision = &record->decisions.items[i];
        for (size_t j = 0; j < decision->candidate_count && node_equal(decision->logical, logical);
             j++) {
            const Candidate *candidate = &decision->candidates[j];
            if (candidate->plan && strcmp(candidate->strategy, inquiry->rule->name) == 0) {
                return string_format(cx, "%s%s%s%s", j ? "lost to " : "chosen",
                                     j ? decision->candidates[0].strategy : "",
                                     candidate->reason ? ": " : "",
                                     candidate->reason ? candidate->reason : "");
            }
        }
    }
    return "not used: the final plan has no such operator";
}

static void add_firings(Context *cx, Inquiry *inquiry, const TraceEvent *events, size_t count) {
    Findings *findings = &inquiry->findings;
    for (const TraceEvent *event = events; event < events + count; event++) {
        if (event->rule == inquiry->rule && findings->firings++ < MOST_FIRINGS) {
            Finding finding = {FINDING_FIRED, event->matched, event->holder, event->replacement,
                               .attempt.bindings = event->bindings};
            finding.note =
                event->rule->is_strategy ? fate_of_candidate(cx, inquiry, event->matched) : nullptr;
            PUSH(cx, findings->list, finding);
        }
    }
}

/* ---- Trying the rule at other times ---- */

typedef struct Probe {
    const Rule *rule;
    Finding finding;
} Probe;

static void try_rule(Context *cx, void *argument) {
    Probe *probe = argument;
    Finding *finding = &probe->finding;
    finding->result =
        rule_apply(cx, probe->rule, finding->node, finding->holder, &finding->attempt);
}

/* A rule may raise an error on a tree that it isn't meant to see; that counts as no match. */
static const Finding *probe_node(Context *cx, Inquiry *inquiry, Node *node, Node *holder) {
    Probe probe = {inquiry->rule, {.node = node, .holder = holder}};
    if (!kinds_contain(&inquiry->roots, node->kind) || !try_to(cx, try_rule, &probe)) {
        return nullptr;
    }
    if (!probe.finding.result) {
        PUSH(cx, inquiry->misses, (TraceMiss){node, holder, probe.finding.attempt});
        return nullptr;
    }
    Finding *finding = NEW(cx, Finding);
    *finding = probe.finding;
    return finding;
}

static const Finding *first_match_among(Context *cx, Inquiry *inquiry, NodeList expressions,
                                        Node *holder) {
    const Finding *found = nullptr;
    FOR_EACH(expression, nodes_descendants(cx, expressions)) {
        found = found ? found : probe_node(cx, inquiry, expression, holder);
    }
    return found;
}

/* Successive plans share most of their operators, each of which is searched once. */
static const Finding *first_match(Context *cx, Inquiry *inquiry, Node *plan) {
    if (!node_contains_any(plan, &inquiry->roots)) {
        return nullptr;
    }
    const Finding *found = map_get(&inquiry->searched, (uintptr_t)plan);
    if (found) {
        return found == &inquiry->nothing ? nullptr : found;
    }
    check_stack(cx);
    found = probe_node(cx, inquiry, plan, plan);
    found = found ? found : first_match_among(cx, inquiry, node_expressions(cx, plan), plan);
    FOR_EACH(below, plans_below(cx, plan)) {
        found = found ? found : first_match(cx, inquiry, below);
    }
    map_put(cx, &inquiry->searched, (uintptr_t)plan, (void *)(found ? found : &inquiry->nothing));
    return found;
}

/* `side` is the event's `before` or `after`. */
static const Finding *first_match_at(Context *cx, Inquiry *inquiry, const TraceEvent *event,
                                     Node *side) {
    return is_plan(side) ? first_match(cx, inquiry, side)
                         : first_match_among(cx, inquiry, NODES(cx, side), event->holder);
}

static void add_match(Context *cx, Inquiry *inquiry, const Finding *match, FindingKind kind,
                      const TraceEvent *cause) {
    Finding finding = *match;
    finding.kind = kind;
    finding.cause = cause;
    PUSH(cx, inquiry->findings.list, finding);
}

/* The number of the first event after the last run of the rule's batch. */
static size_t end_of_batch(const Inquiry *inquiry) {
    const Trace *trace = inquiry->trace;
    size_t end = trace->events.count;
    for (size_t i = 0; i < trace->batches.count; i++) {
        const TraceBatch *run = &trace->batches.items[i];
        const char *name = run->batch->repeats ? run->batch->repeats : run->batch->name;
        if (strcmp(name, inquiry->batch->name) == 0) {
            end = run->first_event + run->event_count;
        }
    }
    return end;
}

/* Rules of the optimizer and strategies see the optimizer's plans, and others those of their phase.
 */
static void search_history(Context *cx, Inquiry *inquiry) {
    Phase phase = inquiry->rule->is_strategy ? PHASE_OPTIMIZED : inquiry->batch->phase;
    const Journey *journey = inquiry->journey;
    const Trace *trace = inquiry->trace;
    size_t end = end_of_batch(inquiry);
    Node *start = phase == PHASE_ANALYZED    ? journey->parsed
                  : phase == PHASE_OPTIMIZED ? journey->analyzed
                                             : nullptr;

    const Finding *match = start ? first_match(cx, inquiry, start) : nullptr;
    const TraceEvent *maker = nullptr;
    const Finding *removed = nullptr;
    const TraceEvent *remover = nullptr;
    for (size_t i = 0; i < trace->events.count && !(match && i >= end); i++) {
        const TraceEvent *event = &trace->events.items[i];
        if (event->phase != phase &&
            !(phase == PHASE_ANALYZED && event->phase == PHASE_OPTIMIZED)) {
            continue;
        }
        check_cancelled(cx);
        const Finding *before = first_match_at(cx, inquiry, event, event->before);
        const Finding *after = first_match_at(cx, inquiry, event, event->after);
        match = event->is_partial && !before && !after ? match : after;
        if (before && !after) {
            removed = before;
            remover = event;
        }
        maker = after && !before ? event : maker;
    }
    if (removed) {
        add_match(cx, inquiry, removed, FINDING_REMOVED, remover);
    }
    if (match) {
        bool is_late = maker && (maker >= trace->events.items + end ||
                                 (maker->batch == inquiry->batch && !maker->batch->fixpoint));
        add_match(cx, inquiry, match, is_late ? FINDING_LATE : FINDING_UNTRIED,
                  is_late ? maker : nullptr);
    }
}

/* ---- Near misses ---- */

static bool is_listed(const Findings *findings, const TraceMiss *miss) {
    for (size_t i = 0; i < findings->list.count; i++) {
        const Finding *listed = &findings->list.items[i];
        if (listed->attempt.failed == miss->attempt.failed &&
            (node_equal(listed->node, miss->node) ||
             (listed->node->span.end && listed->node->kind == miss->node->kind &&
              memcmp(&listed->node->span, &miss->node->span, sizeof(Span)) == 0))) {
            return true;
        }
    }
    return false;
}

/* Those that came furthest. Of the same place in the query, only one is listed for a test. */
static void add_nearest(Context *cx, Inquiry *inquiry) {
    Misses misses = {};
    for (size_t i = 0; i < inquiry->trace->misses.count; i++) {
        PUSH(cx, misses, inquiry->trace->misses.items[i]);
    }
    size_t tried = misses.count;
    for (size_t i = 0; i < inquiry->misses.count; i++) {
        PUSH(cx, misses, inquiry->misses.items[i]);
    }
    for (int added = 0; added < MOST_MISSES; added++) {
        const TraceMiss *nearest = nullptr;
        for (const TraceMiss *miss = misses.items; miss < misses.items + misses.count; miss++) {
            const RuleTest *test = miss->attempt.failed;
            if (test && (!nearest || test->span.start > nearest->attempt.failed->span.start) &&
                !is_listed(&inquiry->findings, miss)) {
                nearest = miss;
            }
        }
        if (!nearest) {
            return;
        }
        PUSH(cx, inquiry->findings.list,
             (Finding){FINDING_MISSED, nearest->node, nearest->holder, .attempt = nearest->attempt,
                       .note = nearest < misses.items + tried
                                   ? nullptr
                                   : "the rule never met this form of it"});
    }
}

static void explain_silence(Context *cx, Inquiry *inquiry) {
    Findings *findings = &inquiry->findings;
    bool is_enabled = findings->scheduled->enabled;
    if (!is_enabled) {
        PUSH(cx, findings->list, (Finding){.kind = FINDING_DISABLED});
    }
    for (size_t i = 0; i < inquiry->rule->root_count; i++) {
        kinds_add(&inquiry->roots, inquiry->rule->roots[i]);
    }
    search_history(cx, inquiry);
    if (findings->list.count == !is_enabled) {
        add_nearest(cx, inquiry);
    }
    if (!findings->list.count) {
        PUSH(cx, findings->list, (Finding){.kind = FINDING_ABSENT});
    }
}

Findings why_find(Context *cx, Journey *journey, const char *rule_name) {
    const ScheduledRule *scheduled = rewriter_rule_named(cx, rule_name);
    Trace *trace = cx->trace = NEW(cx, Trace);
    trace->watched = scheduled->rule;
    Inquiry inquiry = {scheduled->rule, scheduled->batch, journey, trace,
                       .findings.scheduled = scheduled};

    /* A rule of analysis is asked about just when the query fails without it. */
    const char *failure = nullptr;
    if (!try_to(cx, advance, &inquiry)) {
        bool is_relevant = journey->analyzed || scheduled->batch->phase == PHASE_ANALYZED;
        if (!is_relevant) {
            raise_again(cx);
        }
        failure = string_format(cx, "[%s] %s", cx->error.class_name, cx->error.message);
    }
    add_firings(cx, &inquiry, trace->events.items, trace->events.count);
    add_firings(cx, &inquiry, trace->proposals.items, trace->proposals.count);
    if (!inquiry.findings.firings) {
        cx->trace = nullptr;
        explain_silence(cx, &inquiry);
        cx->trace = trace;
    }
    if (failure) {
        PUSH(cx, inquiry.findings.list, (Finding){FINDING_FAILED, .note = failure});
    }
    return inquiry.findings;
}
