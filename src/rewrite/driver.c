/* The driver: runs the batches of a phase over a tree.
 *
 * A fixpoint batch makes one walk. At each node it fires rules and rewrites the children until
 * neither changes anything, and then marks the node as normal. A marked subtree is never entered
 * again, so after a firing only the new nodes are looked at. Nor is a subtree entered if it holds
 * no kind that the rules start from. */
#include "base/cpu.h"
#include "rewrite/run.h"
#include "rewrite/validate.h"

/* A mark is an epoch in its high half, and a bit for each batch of that epoch in its low half. */
enum { BATCHES_PER_EPOCH = 32 };

static uint64_t make_mark(uint32_t epoch, size_t batch) {
    return (uint64_t)epoch << 32 | (uint64_t)1 << batch;
}

static inline bool is_normal(const Run *run, const Node *node) {
    return !((node->normal_in ^ run->mark) >> 32) && (uint32_t)(node->normal_in & run->mark);
}

static inline void set_normal(const Run *run, Node *node) {
    node->normal_in = (node->normal_in ^ run->mark) >> 32 ? run->mark : node->normal_in | run->mark;
}

static inline bool may_change(const Run *run, const Node *node) {
    return node_contains_any(node, &run->step->roots) && !is_normal(run, node);
}

/* ---- One firing ---- */

/* A leaf that takes the place of a hinted one, or of operators over one, keeps the hint. */
static Node *with_hint_of(Context *cx, Node *matched, Node *result) {
    if (matched->hint.kind == HINT_NONE && node_inputs(cx, result).count) {
        return result;
    }
    for (NodeList inputs; (inputs = node_inputs(cx, matched)).count == 1;) {
        matched = inputs.items[0];
    }
    return matched->hint.kind == HINT_NONE ? result
                                           : node_with_hinted_leaves(cx, result, matched->hint);
}

static bool is_validated(const Run *run, const Rule *rule) {
    return rule->is_users || run->validates_all;
}

static void count_firing(Context *cx, ActiveRule *active, Node *matched, Node *result) {
    active->fired_before = active->fired_at;
    active->fired_at = ++cx->rewriter->firings;
    active->matched = matched;
    active->result = result;
}

static Node *accept(Context *cx, Run *run, ActiveRule *active, Node *matched, Node *result,
                    const Attempt *attempt) {
    const Rule *rule = active->rule;
    check_cancelled(cx);
    if (is_plan(matched) && is_plan(result)) {
        result = with_hint_of(cx, matched, result);
    }
    count_firing(cx, active, matched, result);
    watch_growth(cx, run, rule, matched, result);
    if (is_validated(run, rule) && !run->runaway) {
        validate_firing(cx, rule, run->batch->batch->phase, matched, result, run->holder);
        run->unvalidated = is_expr(matched) ? rule : run->unvalidated;
        run->cte_changer = node_contains_kind(result, NODE_CTE_REFERENCE) ? rule : run->cte_changer;
    }
    if (attempt && !run->runaway) {
        trace_firing(cx, run, rule, matched, result, attempt->bindings);
    }
    return result;
}

/* NULL if the rule doesn't fire. A trace may ask why not, so it sees each try. */
static inline Node *try_rule(Context *cx, Run *run, const RuleEntry *entry, Node *node) {
    ActiveRule *active = entry->active;
    if (UNLIKELY(cx->trace)) {
        Attempt attempt = {};
        Node *result = trace_try(cx, active->rule, node, &attempt);
        return result ? accept(cx, run, active, node, result, &attempt) : nullptr;
    }
    if (!node_contains_all(node, &entry->needs)) {
        return nullptr;
    }
    Node *result = entry->match ? entry->match(cx, node, nullptr)
                                : match_users_rule(cx, active->rule, node, nullptr);
    return result ? accept(cx, run, active, node, result, nullptr) : nullptr;
}

/* Fires the first rule that applies to this node and comes after `*last`; NULL if there is none. */
static Node *fire_from(Context *cx, Run *run, Node *node, const ActiveRule **last) {
    const Step *step = run->step;
    const RuleEntry *end = step->rules + step->starts[node->kind + 1];
    const RuleEntry *next = step->rules + step->starts[node->kind];
    while (*last && next < end && next->active <= *last) {
        next++;
    }
    cx->span = node->span;
    rule_state(cx)->holder = is_plan(node) ? node : run->holder;
    for (; next < end; next++) {
        Node *result = try_rule(cx, run, next, node);
        if (result) {
            *last = next->active;
            return result;
        }
    }
    return nullptr;
}

static inline Node *fire_next(Context *cx, Run *run, Node *node, const ActiveRule **last) {
    return kinds_contain(&run->step->roots, node->kind) ? fire_from(cx, run, node, last) : nullptr;
}

static Node *fire_first(Context *cx, Run *run, Node *node) {
    return fire_next(cx, run, node, &(const ActiveRule *){nullptr});
}

static Node *fire_each(Context *cx, Run *run, Node *node) {
    const ActiveRule *last = nullptr;
    for (Node *result; !run->runaway && (result = fire_next(cx, run, node, &last));) {
        node = result;
    }
    return node;
}

/* ---- The walk ---- */

static Node *rewrite_node(Context *cx, Run *run, Node *node);

static Node *rewrite_fields(Context *cx, Run *run, Node *node, ChildGroup group) {
    Path path = {.up = run->path, .parent = node};
    run->path = &path;
    FOR_EACH_FIELD_IN(field, node, using_fields(node, group)) {
        NodeList children = node_field_nodes(node, field);
        for (size_t i = 0; i < children.count; i++) {
            if (!may_change(run, children.items[i]) || run->runaway) {
                continue;
            }
            path.field = field;
            path.index = i;
            Node *child = rewrite_node(cx, run, children.items[i]);
            if (child != children.items[i]) {
                path.parent = node_set_child(cx, node, path.parent, field, i, child);
            }
        }
    }
    run->path = path.up;
    return path.parent == node || run->runaway ? node : node_finish(cx, path.parent);
}

static Node *rewrite_expressions_of(Context *cx, Run *run, Node *plan) {
    if (!using_fields(plan, CHILD_EXPRESSIONS) ||
        !node_contains_any(plan, &run->step->in_expressions)) {
        return plan;
    }
    Node *outer_holder = run->holder;
    Map outer_rewritten = run->rewritten;
    const Rule *outer_unvalidated = run->unvalidated;
    run->holder = plan;
    run->rewritten = (Map){};
    run->unvalidated = nullptr;
    Node *result = rewrite_fields(cx, run, plan, CHILD_EXPRESSIONS);
    if (run->unvalidated && !run->runaway) {
        validate_firing(cx, run->unvalidated, run->batch->batch->phase, plan, result, nullptr);
    }
    run->holder = outer_holder;
    run->rewritten = outer_rewritten;
    run->unvalidated = outer_unvalidated;
    return result;
}

static Node *rewrite_children(Context *cx, Run *run, Node *node) {
    if (node->depth == 1) {
        return node;
    }
    if (is_expr(node)) {
        return rewrite_fields(cx, run, node, CHILD_ANY);
    }
    if (run->batch->batch->top_down) {
        return rewrite_fields(cx, run, rewrite_expressions_of(cx, run, node), CHILD_INPUTS);
    }
    return rewrite_expressions_of(cx, run, rewrite_fields(cx, run, node, CHILD_INPUTS));
}

static Node *rewrite_once(Context *cx, Run *run, Node *node) {
    if (run->batch->batch->top_down) {
        return rewrite_children(cx, run, fire_each(cx, run, node));
    }
    return fire_each(cx, run, rewrite_children(cx, run, node));
}

/* One round at a node: NULL if `*node`, whose children it may have replaced, is normal. */
static inline Node *next_round(Context *cx, Run *run, Node **node) {
    bool top_down = run->batch->batch->top_down;
    RuleState *state = rule_state(cx);
    bool had_used_holder = state->has_used_holder;
    Node *result = top_down ? fire_first(cx, run, *node) : nullptr;
    if (result) {
        return result;
    }
    Node *before = *node;
    bool is_operator = is_plan(before);
    state->has_used_holder &= !is_operator;
    *node = rewrite_children(cx, run, before);
    bool holder_is_stale = is_operator && state->has_used_holder && *node != before;
    if (!run->runaway && (!top_down || *node != before)) {
        result = fire_first(cx, run, *node);
    }
    state->has_used_holder |= had_used_holder;
    return result ? result : holder_is_stale ? *node : nullptr;
}

/* An expression whose rules asked for its operator may be another matter under another one. */
static Node *rewrite_to_fixpoint(Context *cx, Run *run, Node *node) {
    RuleState *state = rule_state(cx);
    bool had_used_holder = state->has_used_holder;
    state->has_used_holder = false;
    LoopWatch watch = {.most_rounds =
                           (size_t)cx->settings->max_iterations + 4 * (size_t)node->size};
    for (Node *next; (next = next_round(cx, run, &node));) {
        node = next;
        watch_round(cx, run, &watch, node);
        if (run->runaway || !may_change(run, node)) {
            break;
        }
    }
    bool depends_on_holder = is_expr(node) && state->has_used_holder;
    if (!depends_on_holder && !run->runaway) {
        set_normal(run, node);
    }
    state->has_used_holder = had_used_holder || depends_on_holder;
    return node;
}

static Node *rewrite_node(Context *cx, Run *run, Node *node) {
    bool is_shared = node->size >= NODE_SHARED_SIZE && is_expr(node);
    Node *result = is_shared ? map_get(&run->rewritten, (uintptr_t)node) : nullptr;
    if (result) {
        rule_state(cx)->has_used_holder |= !is_normal(run, result);
        return result;
    }
    check_stack(cx);
    if (UNLIKELY(++run->depth >= run->most_depth / 2)) {
        watch_depth(cx, run);
    }
    Growth growth = run->growth;
    result = (run->batch->batch->fixpoint ? rewrite_to_fixpoint : rewrite_once)(cx, run, node);
    run->growth = growth;
    run->depth--;
    if (is_shared) {
        map_put(cx, &run->rewritten, (uintptr_t)node, result);
    }
    return run->runaway ? node : result;
}

/* ---- Batches ---- */

static Node *run_pass(Context *cx, Run *run, ActiveRule *active, Node *root) {
    size_t events = cx->trace ? cx->trace->events.count : 0;
    const Rule *rule = active->rule;
    Node *result = cx->trace ? trace_try(cx, rule, root, nullptr) : rule->pass(cx, root);
    if (node_equal(root, result)) {
        return result;
    }
    count_firing(cx, active, root, result);
    if (is_validated(run, rule)) {
        validate_firing(cx, rule, run->batch->batch->phase, root, result, nullptr);
    }
    if (cx->trace && cx->trace->events.count == events) { /* else it has told its own steps */
        trace_pass(cx, run, rule, root, result);
    }
    return result;
}

static Node *run_steps(Context *cx, Run *run, Node *root) {
    const ActiveBatch *batch = run->batch;
    Node *input = root;
    size_t count = batch->steps.count;
    LoopWatch watch = {.most_rounds = (size_t)cx->settings->max_iterations * count};
    for (size_t at = 0, quiet = 0; quiet < count && !run->runaway;
         at = at + 1 < count ? at + 1 : 0) {
        Node *before = root;
        run->step = &batch->steps.items[at];
        if (run->step->pass) {
            root = run_pass(cx, run, run->step->pass, root);
        } else if (may_change(run, root)) {
            set_growth_limits(run, root);
            root = rewrite_node(cx, run, root);
        }
        bool is_lone_walk = count == 1 && !run->step->pass;
        if (!batch->batch->fixpoint || is_lone_walk || node_equal(before, root)) {
            quiet++;
        } else { /* a walk ends at its own fixpoint, which a pass may not */
            quiet = !run->step->pass;
            watch_round(cx, run, &watch, root);
        }
    }
    if (run->cte_changer && !run->runaway) { /* a reference must still fit its definition */
        validate_firing(cx, run->cte_changer, batch->batch->phase, input, root, nullptr);
    }
    return root;
}

static uint64_t own_mark(Context *cx) { return make_mark(++cx->rewriter->epoch, 0); }

/* After a runaway the batch starts again without the rules to blame, and `*running` is what is left
 * of it. */
static Node *run_batch(Context *cx, const ActiveBatch **running, uint64_t mark, Node *root) {
    const ActiveBatch *batch = *running;
    RuleState outer = *rule_state(cx);
    Span span = cx->span;
    Trace *trace = cx->trace;
    size_t first_event = trace ? trace->events.count : 0;
    size_t entry = trace ? trace->batches.count : 0;
    if (trace) {
        PUSH(cx, trace->batches, (TraceBatch){batch->batch, root, root, first_event, 0});
    }
    Node *result = nullptr;
    while (!result) {
        *rule_state(cx) = (RuleState){};
        Run run = {.batch = batch,
                   .mark = batch->batch->fixpoint ? mark : 0,
                   .validates_all = cx->settings->validate};
        result = run_steps(cx, &run, root);
        if (run.runaway) {
            batch = *running = without_culprits(cx, &run);
            mark = own_mark(cx);
            result = nullptr;
        }
        if (trace && run.runaway) {
            trace->events.count = first_event;
            trace->batches.count = entry + 1;
        }
    }
    if (trace) {
        trace->batches.items[entry].after = result;
        trace->batches.items[entry].event_count = trace->events.count - first_event;
    }
    *rule_state(cx) = outer;
    cx->span = span;
    return result;
}

/* Rules that have run away stay off when their batch repeats. */
Node *rewrite_phase(Context *cx, Phase phase, Node *root) {
    const Program *program = current_program(cx);
    uint32_t epoch = ++cx->rewriter->epoch;
    Map reduced = {}; /* what is left of such batches, by their number */
    for (size_t i = 0; i < program->batches.count; i++) {
        const ActiveBatch *batch = &program->batches.items[i];
        if (batch->batch->phase != phase) {
            continue;
        }
        size_t number = batch->number;
        ActiveBatch *rest = map_get(&reduced, number);
        if (rest) {
            rest->batch = batch->batch;
        }
        const ActiveBatch *running = rest ? rest : batch;
        bool shares_mark = number < BATCHES_PER_EPOCH && !rest;
        root = run_batch(cx, &running, shares_mark ? make_mark(epoch, number) : own_mark(cx), root);
        if (running != batch) {
            map_put(cx, &reduced, number, (void *)running);
        }
    }
    return root;
}

Node *rewrite_batch(Context *cx, const char *batch, Node *root) {
    Program *program = current_program(cx);
    for (size_t i = 0; !program->last_asked || strcmp(program->last_asked->batch->name, batch) != 0;
         i++) {
        if (i == program->batches.count) {
            raise_error(cx, "INTERNAL_ERROR", "There is no batch %s.", batch);
        }
        program->last_asked = &program->batches.items[i];
    }
    const ActiveBatch *asked = program->last_asked;
    return run_batch(cx, &asked, own_mark(cx), root);
}

Node *rule_apply(Context *cx, const Rule *rule, Node *node, Node *holder, Attempt *attempt) {
    RuleState outer = *rule_state(cx);
    Span span = cx->span;
    *rule_state(cx) = (RuleState){.holder = is_plan(node) ? node : holder};
    cx->span = node->span;
    Node *result = nullptr;
    if (cx->trace || attempt) {
        result = trace_try(cx, rule, node, attempt ? attempt : &(Attempt){});
    } else {
        result = rule->pass ? rule->pass(cx, node) : match_rule(cx, rule, node, nullptr);
    }
    *rule_state(cx) = outer;
    cx->span = span;
    if (result && rule->is_strategy && (rule->is_users || cx->settings->validate)) {
        validate_firing(cx, rule, PHASE_PHYSICAL, node, result, nullptr);
    }
    return rule->pass && node_equal(node, result) ? nullptr : result;
}
