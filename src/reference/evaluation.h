/* What the parts of the reference evaluator share. */
#ifndef PLANLAB_REFERENCE_EVALUATION_H
#define PLANLAB_REFERENCE_EVALUATION_H

#include "base/map.h"
#include "reference/reference.h"

typedef ReferenceRow Row;
typedef ReferenceRows Rows;

typedef struct Evaluation {
    Map tables;   /* their rows, by address */
    Map ctes;     /* their rows, by id */
    Map closed;   /* the rows of subqueries that use nothing from outside */
    Coins *coins; /* NULL for true chance */
    bool is_arbitrary;
} Evaluation;

/* A row, within the rows of the queries that enclose it. */
typedef struct Scope {
    Evaluation *evaluation;
    const struct Scope *outer;
    NodeList columns;
    const Value *values;
} Scope;

static inline Scope scope_within(const Scope *outer, NodeList columns, Row row) {
    return (Scope){outer->evaluation, outer, columns, row.values};
}

/* ---- operators.c ---- */

Rows reference_rows(Context *cx, Node *plan, const Scope *scope);
Rows reference_subquery_rows(Context *cx, Node *plan, const Scope *scope); /* once, if it can be */

/* ---- expressions.c ---- */

Value reference_value(Context *cx, Node *expression, const Scope *scope);
Row reference_values(Context *cx, NodeList expressions, const Scope *scope);
bool reference_holds(Context *cx, NodeList conjuncts, const Scope *scope);

/* The expressions' values on each of the rows, which `input` produced. */
Rows reference_project(Context *cx, NodeList expressions, Node *input, Rows rows,
                       const Scope *scope);

/* SQL's three truth values, in an order that makes AND the least and OR the greatest. */
typedef enum Truth { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE } Truth;

static inline Truth truth_of(Value value) {
    return value.is_null ? TRUTH_UNKNOWN : value.integer ? TRUTH_TRUE : TRUTH_FALSE;
}

static inline Value value_of_truth(Truth truth) {
    return truth == TRUTH_UNKNOWN ? value_null() : value_integer(truth == TRUTH_TRUE);
}

[[noreturn]] void raise_too_many_rows(Context *cx, Node *subquery);

/* ---- rows.c ---- */

Row row_of_nulls(Context *cx, size_t width);
Row rows_side_by_side(Context *cx, Row left, size_t left_width, Row right, size_t right_width);

/* A key is a SortOrder, or any other expression for an ascending one with NULLs first. */
int compare_by_key(const Node *key, Type type, Value a, Value b);
int compare_rows(NodeList keys, Row a, Row b);
bool all_rows_alike(NodeList columns, const Row *rows, size_t count);

/* The positions of rows that agree on their keys, in the order they came. */
typedef ARRAY(size_t) Group;
typedef ARRAY(Group) Groups;

/* `values` has a row of keys for each row. The groups come in the order of the keys, and
 * their positions lie one after another in one array. */
Groups group_rows(Context *cx, NodeList keys, Rows values);
Rows rows_of_group(Context *cx, Rows rows, Group group);

/* ---- joins.c, aggregates.c, windows.c ---- */

Rows reference_join(Context *cx, Node *plan, const Scope *scope);
Rows reference_mark_join(Context *cx, Node *join, const Scope *scope);
Rows reference_aggregate(Context *cx, Node *aggregate, const Scope *scope);
Rows reference_grouping_sets(Context *cx, Node *plan, const Scope *scope);
Rows reference_window(Context *cx, Node *window, const Scope *scope);

/* An aggregate function over the values of its arguments, a row of them for each input row. */
Value reference_fold(Context *cx, Node *call, Rows arguments);
bool depends_on_order(const Node *call);

#endif
