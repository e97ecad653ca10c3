/* Divides a batch into steps, and indexes the rules of each by the kind of node that they match. */
#include "rewrite/schedule.h"

/* The kinds that each tree holds which the pattern matches. */
static KindSet kinds_needed(const RulePattern *pattern) {
    KindSet needs = {};
    bool is_node = pattern->form == PATTERN_NODE;
    for (size_t i = 0; i < pattern->part_count; i++) {
        if (is_node && node_schemas[pattern->first].fields[i].is_label) {
            continue;
        }
        KindSet part = kinds_needed(&pattern->parts[i]);
        for (int word = 0; word < KIND_WORDS; word++) {
            needs.words[word] = pattern->form == PATTERN_EITHER && i > 0
                                    ? needs.words[word] & part.words[word]
                                    : needs.words[word] | part.words[word];
        }
    }
    if (is_node && pattern->first == pattern->last) {
        kinds_add(&needs, (NodeKind)pattern->first);
    }
    return needs;
}

/* An expression matters if a rule may match it, or a plan within it. */
static KindSet kinds_in_expressions(const KindSet *roots) {
    KindSet kinds = {};
    for (NodeKind kind = 0; kind < (NodeKind)NODE_KIND_COUNT; kind++) {
        const Node *node = &(Node){.kind = kind};
        if (is_expr(node) && (kinds_contain(roots, kind) || child_fields(node, CHILD_INPUTS))) {
            kinds_add(&kinds, kind);
        }
    }
    return kinds;
}

Step pattern_step(Context *cx, ActiveRule **rules, size_t count) {
    Step step = {.starts = NEW_ARRAY(cx, uint32_t, NODE_KIND_COUNT + 2)};
    uint32_t *ends = step.starts + 1; /* each moves from its kind's start to its end */
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < rules[i]->rule->root_count; j++) {
            ends[rules[i]->rule->roots[j] + 1]++;
            kinds_add(&step.roots, rules[i]->rule->roots[j]);
        }
    }
    for (size_t kind = 0; kind < NODE_KIND_COUNT; kind++) {
        ends[kind + 1] += ends[kind];
    }
    step.rules = NEW_ARRAY(cx, RuleEntry, ends[NODE_KIND_COUNT]);
    for (size_t i = 0; i < count; i++) {
        const Rule *rule = rules[i]->rule;
        if (!rule->root_count) {
            continue;
        }
        RuleEntry entry = {kinds_needed(rule->pattern), rule->is_users ? nullptr : rule->match,
                           rules[i]};
        for (size_t j = 0; j < rule->root_count; j++) {
            step.rules[ends[rule->roots[j]]++] = entry;
        }
    }
    step.in_expressions = kinds_in_expressions(&step.roots);
    return step;
}

/* In a fixpoint batch all pattern rules share one walk, which stands where the first of them does.
 */
void plan_steps(Context *cx, ActiveBatch *batch) {
    ActiveRule **rules = batch->rules.items;
    size_t count = batch->rules.count;
    bool has_walk = false;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        if (rules[start]->rule->pass) {
            PUSH(cx, batch->steps, (Step){.pass = rules[start]});
        } else if (!batch->batch->fixpoint) {
            while (end < count && !rules[end]->rule->pass) {
                end++;
            }
            PUSH(cx, batch->steps, pattern_step(cx, rules + start, end - start));
        } else if (!has_walk) {
            has_walk = true;
            PUSH(cx, batch->steps, pattern_step(cx, rules + start, count - start));
        }
    }
}
