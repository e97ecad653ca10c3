/* Reporting the resolver's work to the trace, as firings on the whole plan.
 *
 * The resolver builds its result from the leaves up, so no whole plan exists midway. When there is
 * a trace, one is put together from the stack of foci: each takes its place in the one outside it.
 */
#include "analyze/resolver.h"
#include "rewrite/rewriter.h"
#include "rewrite/trace.h"

/* By address, since a query may hold equal parts in different scopes. */
static Node *with_focus(Context *cx, Node *tree, void *argument) {
    const Focus *focus = argument;
    if (tree == focus->parsed) {
        return focus->current;
    }
    return tree->depth > focus->parsed->depth ? node_map(cx, tree, with_focus, argument) : tree;
}

/* The trace follows a focus of up to this many nodes as a whole. */
static uint32_t reach_around(const Focus *focus) {
    while (focus->outer) {
        focus = focus->outer;
    }
    return trace_reach(focus->parsed);
}

static bool is_within_reach(const Focus *focus) {
    return focus->parsed->size <= reach_around(focus);
}

/* The outermost focus that is within reach, with the inner ones in their places. */
static Focus widest_focus(Context *cx, Focus focus) {
    uint32_t reach = reach_around(&focus);
    while (focus.outer && focus.outer->parsed->size <= reach) {
        Node *around = with_focus(cx, focus.outer->current, &focus);
        focus = *focus.outer;
        focus.current = around;
    }
    return focus;
}

/* The nearest operator of `tree` that is or holds `wanted`, or NULL. */
static Node *holder_of(Context *cx, Node *tree, const Node *wanted, Node *above) {
    check_stack(cx);
    Node *holder = is_plan(tree) ? tree : above;
    if (tree == wanted || tree->depth <= wanted->depth) {
        return tree == wanted ? holder : nullptr;
    }
    FOR_EACH(child, node_children(cx, tree)) {
        Node *found = holder_of(cx, child, wanted, holder);
        if (found) {
            return found;
        }
    }
    return nullptr;
}

/* Records an event whose `after` is the focus's new state, with whole plans instead. A part that
 * the parsed plan holds twice, such as the operand of CASE, shows only the first time it is
 * resolved. */
static void record(Resolver *resolver, TraceEvent event) {
    Context *cx = resolver->cx;
    if (event.is_partial || !is_within_reach(resolver->focus)) {
        event.is_partial = true;
        PUSH(cx, cx->trace->events, event);
        return;
    }
    Focus widest = widest_focus(cx, *resolver->focus);
    event.is_partial = widest.outer != nullptr;
    event.before = widest.current;
    resolver->focus->current = event.after;
    event.after = widest_focus(cx, *resolver->focus).current;
    Node *holder = holder_of(cx, event.before, event.matched, nullptr);
    event.holder = holder || event.is_partial ? holder : event.before;
    if (!node_equal(event.before, event.after)) {
        PUSH(cx, cx->trace->events, event);
    }
}

void focus_enter(Resolver *resolver, Focus *focus, Node *parsed) {
    check_stack(resolver->cx);
    *focus = (Focus){resolver->focus, parsed, parsed};
    resolver->focus = focus;
    resolver->cx->span = parsed->span;
}

Node *focus_leave(Resolver *resolver, Node *result) {
    Context *cx = resolver->cx;
    Focus *focus = resolver->focus;
    resolver->focus = focus->outer;
    if (focus->outer) {
        if (cx->trace && is_within_reach(focus->outer)) {
            focus->current = result;
            focus->outer->current = with_focus(cx, focus->outer->current, focus);
        }
        cx->span = focus->outer->parsed->span;
    }
    return result;
}

Node *focus_step(Resolver *resolver, const char *rule, Node *result) {
    Context *cx = resolver->cx;
    Node *matched = resolver->focus->current;
    if (cx->trace && !node_equal(matched, result)) {
        const ScheduledRule *scheduled = rewriter_rule_named(cx, rule);
        TraceEvent event = {.rule = scheduled->rule,
                            .batch = scheduled->batch,
                            .phase = PHASE_ANALYZED,
                            .matched = matched,
                            .replacement = result,
                            .before = matched,
                            .after = result};
        record(resolver, event);
    }
    return resolver->focus->current = result;
}

static Node *run_rules(Resolver *resolver, Node *bound, bool is_focus) {
    Context *cx = resolver->cx;
    Trace *trace = cx->trace;
    size_t first_event = trace ? trace->events.count : 0;
    size_t batches = trace ? trace->batches.count : 0;
    Node *result = rewrite_batch(cx, "ResolveExpressions", bound);
    if (trace) {
        trace->batches.count = batches;
        size_t end = is_focus ? trace->events.count : first_event;
        trace->events.count = first_event;
        for (size_t i = first_event; i < end; i++) {
            record(resolver, trace->events.items[i]);
        }
    }
    if (!node_resolved(result)) {
        raise_mismatch(cx, result);
    }
    return result;
}

Node *focus_coerce(Resolver *resolver, Node *bound) {
    return node_resolved(bound) ? bound : run_rules(resolver, bound, true);
}

Node *coerced(Resolver *resolver, Node *expression) {
    return node_resolved(expression) ? expression : run_rules(resolver, expression, false);
}
