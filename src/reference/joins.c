/* Joins, as loops over all pairs of rows. */
#include "reference/evaluation.h"
#include "tree/properties.h"

/* The positions of the right rows that meet the conjuncts with this left row. */
static Group matches_of(Context *cx, NodeList on, const Scope *left_row, NodeList columns,
                        Rows right) {
    Group matches = {};
    check_cancelled(cx);
    for (size_t i = 0; i < right.count; i++) {
        Scope pair = scope_within(left_row, columns, right.items[i]);
        if (reference_holds(cx, on, &pair)) {
            PUSH(cx, matches, i);
        }
    }
    return matches;
}

/* The rows of a join so far. */
typedef struct Pairs {
    Rows rows;
    size_t left_width, right_width;
} Pairs;

static void add_pair(Context *cx, Pairs *pairs, Row left, Row right) {
    PUSH(cx, pairs->rows,
         rows_side_by_side(cx, left, pairs->left_width, right, pairs->right_width));
}

/* What one left row gives, from the right rows that it matches. */
static void add_left_row(Context *cx, Pairs *pairs, Node *join, Row left, Rows matches) {
    JoinKind kind = join->join.kind;
    if (kind == JOIN_KIND_LEFT_SEMI || kind == JOIN_KIND_LEFT_ANTI) {
        if ((matches.count > 0) == (kind == JOIN_KIND_LEFT_SEMI)) {
            PUSH(cx, pairs->rows, (Row){left.values, 0});
        }
        return;
    }
    if (kind == JOIN_KIND_LEFT_SINGLE && matches.count > 1) {
        raise_too_many_rows(cx, join);
    }
    for (size_t i = 0; i < matches.count; i++) {
        add_pair(cx, pairs, left, matches.items[i]);
    }
    if (matches.count == 0 && kind != JOIN_KIND_INNER && kind != JOIN_KIND_RIGHT_OUTER) {
        add_pair(cx, pairs, left, row_of_nulls(cx, pairs->right_width));
    }
}

/* A DependentJoin has the fields of a Join. Its right side has other rows for each left row, so
 * none of them is preserved. */
Rows reference_join(Context *cx, Node *plan, const Scope *scope) {
    bool keeps_right =
        plan->join.kind == JOIN_KIND_RIGHT_OUTER || plan->join.kind == JOIN_KIND_FULL_OUTER;
    bool is_dependent = plan->kind == NODE_DEPENDENT_JOIN && !keeps_right;
    NodeList left_columns = plan_output(cx, plan->join.left);
    NodeList right_columns = plan_output(cx, plan->join.right);
    Rows left = reference_rows(cx, plan->join.left, scope);
    Rows right = is_dependent ? (Rows){} : reference_rows(cx, plan->join.right, scope);
    bool *is_matched = NEW_ARRAY(cx, bool, right.count);

    Pairs pairs = {.left_width = left_columns.count, .right_width = right_columns.count};
    for (size_t i = 0; i < left.count; i++) {
        Scope left_row = scope_within(scope, left_columns, left.items[i]);
        Rows candidates =
            is_dependent ? reference_subquery_rows(cx, plan->join.right, &left_row) : right;
        Group matches = matches_of(cx, plan->join.on, &left_row, right_columns, candidates);
        add_left_row(cx, &pairs, plan, left.items[i], rows_of_group(cx, candidates, matches));
        for (size_t j = 0; keeps_right && j < matches.count; j++) {
            is_matched[matches.items[j]] = true;
        }
    }
    for (size_t j = 0; keeps_right && j < right.count; j++) {
        if (!is_matched[j]) {
            add_pair(cx, &pairs, row_of_nulls(cx, left_columns.count), right.items[j]);
        }
    }
    return pairs.rows;
}

/* Until unnesting is done, the right side may use the left side's columns. */
Rows reference_mark_join(Context *cx, Node *join, const Scope *scope) {
    NodeList left_columns = plan_output(cx, join->mark_join.left);
    NodeList right_columns = plan_output(cx, join->mark_join.right);
    Rows left = reference_rows(cx, join->mark_join.left, scope);
    Rows rows = {};
    for (size_t i = 0; i < left.count; i++) {
        Scope left_row = scope_within(scope, left_columns, left.items[i]);
        Rows right = reference_subquery_rows(cx, join->mark_join.right, &left_row);
        Group matches = matches_of(cx, join->mark_join.on, &left_row, right_columns, right);
        Truth any = TRUTH_FALSE;
        for (size_t j = 0; j < matches.count; j++) {
            Scope pair = scope_within(&left_row, right_columns, right.items[matches.items[j]]);
            Truth all = TRUTH_TRUE;
            FOR_EACH(test, join->mark_join.test) {
                Truth truth = all == TRUTH_FALSE ? all : truth_of(reference_value(cx, test, &pair));
                all = MIN(all, truth);
            }
            any = MAX(any, all);
        }
        Value mark = value_of_truth(any);
        PUSH(cx, rows,
             rows_side_by_side(cx, left.items[i], left_columns.count, (Row){&mark, 0}, 1));
    }
    return rows;
}
