/* What one test of an expression against literals says about another test of the same expression.
 */
#include "optimize/optimize.h"

/* Two lists are compared item by item, so longer ones count as unknown. */
enum { LONGEST_LIST = 64 };

typedef struct Edge {
    const Node *at; /* NULL if that side has no end */
    bool included;
} Edge;

/* The values of `subject` for which a condition is true. */
typedef struct Values {
    enum { VALUES_UNKNOWN, VALUES_LISTED, VALUES_UNLISTED, VALUES_BETWEEN } form;
    Node *subject;
    NodeList list;
    Edge low, high;
} Values;

static Values values_of(Node *cond) {
    Values values = {.form = VALUES_LISTED};
    if (cond->kind == NODE_NOT && cond->not.child->kind != NODE_NOT) {
        values = values_of(cond->not.child);
        values.form = values.form == VALUES_LISTED ? VALUES_UNLISTED : VALUES_UNKNOWN;
        return values;
    }
    if (cond->kind == NODE_IN) {
        values.subject = cond->in.child;
        values.list = cond->in.exprs;
    } else if (cond->kind == NODE_IN_SET) {
        values.subject = cond->in_set.child;
        values.list = cond->in_set.values;
    } else if (is_comparison(cond) && cond->kind != NODE_EQUAL_NULL_SAFE) {
        values.subject = cond->comparison.left;
        values.list = (NodeList){&cond->comparison.right, 1};
    }
    if (!values.subject || values.list.count > LONGEST_LIST) {
        return (Values){.form = VALUES_UNKNOWN};
    }
    FOR_EACH(item, values.list) {
        if (item->kind != NODE_LITERAL || item->literal.value.is_null) {
            return (Values){.form = VALUES_UNKNOWN};
        }
    }
    if (cond->kind == NODE_LESS_THAN || cond->kind == NODE_LESS_THAN_OR_EQUAL) {
        values.form = VALUES_BETWEEN;
        values.high = (Edge){cond->comparison.right, cond->kind == NODE_LESS_THAN_OR_EQUAL};
    } else if (cond->kind == NODE_GREATER_THAN || cond->kind == NODE_GREATER_THAN_OR_EQUAL) {
        values.form = VALUES_BETWEEN;
        values.low = (Edge){cond->comparison.right, cond->kind == NODE_GREATER_THAN_OR_EQUAL};
    }
    return values;
}

static int compare(const Node *a, const Node *b) {
    return value_compare(a->type, a->literal.value, b->literal.value);
}

/* Whether no value is both at or above `low` and at or below `high`. */
static bool crossed(Edge low, Edge high) {
    if (!low.at || !high.at) {
        return false;
    }
    int order = compare(low.at, high.at);
    return order > 0 || (order == 0 && !(low.included && high.included));
}

static bool admits(const Values *values, const Node *literal) {
    if (values->form == VALUES_BETWEEN) {
        Edge point = {literal, true};
        return !crossed(values->low, point) && !crossed(point, values->high);
    }
    bool listed = false;
    FOR_EACH(item, values->list) { listed = listed || compare(item, literal) == 0; }
    return listed == (values->form == VALUES_LISTED);
}

static bool admits_each(const Values *values, NodeList literals, bool verdict) {
    FOR_EACH(literal, literals) {
        if (admits(values, literal) != verdict) {
            return false;
        }
    }
    return true;
}

static bool disjoint(const Values *a, const Values *b) {
    if (a->form == VALUES_LISTED) {
        return admits_each(b, a->list, false);
    }
    if (b->form == VALUES_LISTED) {
        return admits_each(a, b->list, false);
    }
    return crossed(a->low, b->high) || crossed(b->low, a->high);
}

static Values complement(Values values) {
    if (values.form == VALUES_BETWEEN) {
        Edge low = values.low;
        values.low = (Edge){values.high.at, !values.high.included};
        values.high = (Edge){low.at, !low.included};
    } else {
        values.form = values.form == VALUES_LISTED ? VALUES_UNLISTED : VALUES_LISTED;
    }
    return values;
}

/* The expression that a condition tests, if it has a form that `values_of` may know. */
static Node *subject_of(Node *cond) {
    cond = cond->kind == NODE_NOT ? cond->not.child : cond;
    if (is_comparison(cond)) {
        return cond->comparison.left;
    }
    return cond->kind == NODE_IN       ? cond->in.child
           : cond->kind == NODE_IN_SET ? cond->in_set.child
                                       : nullptr;
}

/* Whether no value for which `a` is true makes `b` come out as `outcome`. */
static bool never_both(Node *a, Node *b, bool outcome) {
    Node *subject = subject_of(a);
    Node *other = subject ? subject_of(b) : nullptr;
    if (!other || !node_equal(subject, other) || !deterministic(subject)) {
        return false;
    }
    Values ours = values_of(a);
    Values theirs = values_of(b);
    if (ours.form == VALUES_UNKNOWN || theirs.form == VALUES_UNKNOWN) {
        return false;
    }
    theirs = outcome ? theirs : complement(theirs);
    return disjoint(&ours, &theirs);
}

bool cond_implies(Context *, Node *a, Node *b) {
    return (node_equal(a, b) && deterministic(a)) || never_both(a, b, false);
}

static bool is_null_that_is_needed(Context *cx, Node *test, Node *cond) {
    return test->kind == NODE_IS_NULL && test->is_null.child->kind == NODE_COLUMN &&
           expr_rejects_null(cx, cond, (NodeList){&test->is_null.child, 1});
}

bool cond_excludes(Context *cx, Node *a, Node *b) {
    return never_both(a, b, true) || is_null_that_is_needed(cx, a, b) ||
           is_null_that_is_needed(cx, b, a);
}
