/* Join hints: which input bears one, and which operator it asks for. */
#include "planner/state.h"

#include "tree/properties.h"

/* Whether some leaf, or each, has this serial; -1 stands for that of any hint. */
static bool leaves_bear(Context *cx, Node *plan, int serial, bool each) {
    check_stack(cx);
    NodeList inputs = node_inputs(cx, plan);
    if (inputs.count == 0) {
        return plan->hint.kind != HINT_NONE && (serial < 0 || plan->hint.serial == serial);
    }
    FOR_EACH(input, inputs) {
        if (leaves_bear(cx, input, serial, each) != each) {
            return !each;
        }
    }
    return each;
}

bool plan_has_hints(Context *cx, Node *plan) { return leaves_bear(cx, plan, -1, false); }

HintKind side_hint(Context *cx, Node *side, Node *other) {
    if (!cx->planner->has_hints) {
        return HINT_NONE;
    }
    Node *leaf = side;
    for (NodeList inputs; (inputs = node_inputs(cx, leaf)).count;) {
        leaf = inputs.items[0];
    }
    bool hinted = leaf->hint.kind != HINT_NONE && leaves_bear(cx, side, leaf->hint.serial, true) &&
                  !leaves_bear(cx, other, leaf->hint.serial, false);
    return hinted ? leaf->hint.kind : HINT_NONE;
}

bool loops_over_equality(const Node *node) {
    bool loops = node->kind == NODE_BROADCAST_NESTED_LOOP_JOIN;
    if (loops || node->kind == NODE_BROADCAST_RANGE_JOIN) {
        FOR_EACH(cond, loops ? node->broadcast_nested_loop_join.residual
                             : node->broadcast_range_join.residual) {
            if (is_equality(cond)) {
                return true;
            }
        }
    }
    return false;
}

Rank hint_rank(const HintKind hints[2], const Operation *operation) {
    /* In Spark's order of precedence. */
    static const struct {
        HintKind hint;
        NodeKind kind;
        bool names_build_side;
    } wishes[] = {
        {HINT_BROADCAST, NODE_BROADCAST_HASH_JOIN, true},
        {HINT_MERGE, NODE_SORT_MERGE_JOIN, false},
        {HINT_SHUFFLE_HASH, NODE_SHUFFLED_HASH_JOIN, true},
        {HINT_SHUFFLE_REPLICATE_NL, NODE_BROADCAST_NESTED_LOOP_JOIN, false},
    };
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        bool asked = hints[operation->build] == wishes[i].hint ||
                     (!wishes[i].names_build_side && hints[1 - operation->build] == wishes[i].hint);
        if (asked && operation->kind == wishes[i].kind) {
            return (Rank){(int)i - (int)COUNT_OF(wishes), "a hint asks for it"};
        }
    }
    /* With no equality, a broadcast hint still names the side to build. */
    bool loops = operation->kind == NODE_BROADCAST_NESTED_LOOP_JOIN ||
                 operation->kind == NODE_BROADCAST_RANGE_JOIN;
    if (loops && hints[operation->build] == HINT_BROADCAST &&
        !loops_over_equality(operation->node)) {
        return (Rank){-1, "a hint asks for it"};
    }
    return (Rank){0, nullptr};
}
