/* Records tries and firings in the trace. */
#include "base/system.h"
#include "rewrite/run.h"

static RuleTime *time_of(Context *cx, const Rule *rule) {
    Trace *trace = cx->trace;
    uintptr_t number = (uintptr_t)map_get(&trace->time_numbers, (uintptr_t)rule);
    if (!number) {
        PUSH(cx, trace->times, (RuleTime){.rule = rule});
        number = trace->times.count;
        map_put(cx, &trace->time_numbers, (uintptr_t)rule, (void *)number);
    }
    return &trace->times.items[number - 1];
}

static Node *call(Context *cx, const Rule *rule, Node *node, Attempt *attempt) {
    if (rule->pass) {
        return rule->pass(cx, node);
    }
    if (attempt) {
        attempt->rule = rule;
        rule_state(cx)->was_declined = false;
    }
    return match_rule(cx, rule, node, attempt);
}

/* A timed rule runs as it does with no trace, so its firings have no bindings. */
Node *trace_try(Context *cx, const Rule *rule, Node *node, Attempt *attempt) {
    Trace *trace = cx->trace;
    if (trace && trace->timed && rule != trace->watched && !rule->is_strategy) {
        attempt = nullptr;
    }
    int64_t start = trace && trace->timed ? clock_nanoseconds() : 0;
    Node *holder = rule_state(cx)->holder;
    Node *result = call(cx, rule, node, attempt);
    if (trace && trace->timed) {
        int64_t nanoseconds = clock_nanoseconds() - start;
        RuleTime *time = time_of(cx, rule);
        time->nanoseconds += nanoseconds;
        time->tries++;
        time->firings += result && !node_equal(node, result);
    }
    if (trace && rule == trace->watched && rule->match) {
        if (!result) {
            PUSH(cx, trace->misses, (TraceMiss){node, holder, *attempt});
        } else if (rule->is_strategy) {
            PUSH(cx, trace->proposals,
                 (TraceEvent){.rule = rule,
                              .phase = PHASE_PHYSICAL,
                              .matched = node,
                              .replacement = result,
                              .holder = node,
                              .bindings = attempt->bindings});
        }
    }
    return result;
}

/* The tree from the end of the path up to `top`, with `node` at that end. `holder` gets the nearest
 * operator. */
static Node *tree_around(Context *cx, const Path *path, const Path *top, Node *node,
                         Node **holder) {
    *holder = is_plan(node) ? node : nullptr;
    for (; path != top; path = path->up) {
        Node *parent = path->parent;
        node = node_finish(cx, node_set_child(cx, parent, parent, path->field, path->index, node));
        *holder = *holder || is_expr(node) ? *holder : node;
    }
    return node;
}

/* The first step of the path that lies beyond the trace's reach, or NULL. */
static const Path *beyond_reach(const Path *path) {
    const Path *root = path;
    while (root && root->up) {
        root = root->up;
    }
    while (path && path->parent->size <= trace_reach(root->parent)) {
        path = path->up;
    }
    return path;
}

void trace_firing(Context *cx, const Run *run, const Rule *rule, Node *matched, Node *result,
                  BindingList bindings) {
    const RuleBatch *batch = run->batch->batch;
    TraceEvent event = {rule, batch, batch->phase, matched, result, .bindings = bindings};
    const Path *top = beyond_reach(run->path);
    event.is_partial = top != nullptr;
    event.after = tree_around(cx, run->path, top, result, &event.holder);
    event.before = tree_around(cx, run->path, top, matched, &event.holder);
    event.holder = event.holder ? event.holder : run->holder;
    PUSH(cx, cx->trace->events, event);
}

/* The one input in which two operators differ, if they are otherwise the same; else -1. */
static ptrdiff_t only_changed_input(Context *cx, Node *before, Node *after) {
    if (before->kind != after->kind) {
        return -1;
    }
    FOR_EACH_FIELD(field, before) {
        if (field->kind != FIELD_PLAN && !field->is_label && !fields_equal(before, after, field)) {
            return -1;
        }
    }
    NodeList old = node_inputs(cx, before);
    NodeList new = node_inputs(cx, after);
    ptrdiff_t changed = -1;
    for (size_t i = 0; old.count == new.count && i < old.count; i++) {
        if (!node_equal(old.items[i], new.items[i])) {
            if (changed >= 0) {
                return -1;
            }
            changed = (ptrdiff_t)i;
        }
    }
    return changed;
}

void trace_pass(Context *cx, const Run *run, const Rule *rule, Node *before, Node *after) {
    const RuleBatch *batch = run->batch->batch;
    TraceEvent event = {rule, batch, batch->phase, before, after, .before = before, .after = after};
    for (ptrdiff_t input;
         (input = only_changed_input(cx, event.matched, event.replacement)) >= 0;) {
        event.matched = node_inputs(cx, event.matched).items[input];
        event.replacement = node_inputs(cx, event.replacement).items[input];
    }
    event.holder = event.matched;
    PUSH(cx, cx->trace->events, event);
}
