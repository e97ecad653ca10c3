/* Estimates a filter over a table by running it on the table's sample. That sees correlations and
 * patterns, which statistics miss; statistics see what is too rare for the sample. */
#include "cost/selectivity.h"

#include "expr/evaluate.h"
#include "tree/properties.h"
#include "tree/typing.h"

#include <math.h>

/* A first look takes every eighth row, and settles the matter if it finds enough. */
enum { STRIDE = 8, ENOUGH_HITS = 16 };

typedef struct Trial {
    Node *relation;
    NodeList conds;
    double expected; /* by statistics */
    bool trusted;    /* whether they cover each conjunct */
    size_t rows;     /* that were tried */
    Selection hits;
} Trial;

static void run_trial(Context *cx, void *argument) {
    Trial *trial = argument;
    const Table *table = trial->relation->relation.table;
    NodeList columns = expr_refs(cx, trial->conds);
    Vector *vectors = NEW_UNINITIALIZED(cx, Vector, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        vectors[i] = *column_sample(cx, table, relation_ordinal(trial->relation, columns.items[i]));
    }
    Predicate *predicate = predicate_create(cx, trial->conds, columns);
    size_t all = table_sample_rows(cx, table);
    if (all > BATCH_ROWS / 2) {
        trial->rows = all / STRIDE;
        RowIndex *rows = NEW_UNINITIALIZED(cx, RowIndex, trial->rows);
        for (size_t i = 0; i < trial->rows; i++) {
            /* The offset varies, or a column with a period of its own would show one value. */
            rows[i] = (RowIndex)(i * STRIDE + hash_mix(0, i) % STRIDE);
        }
        trial->hits = predicate_filter(cx, predicate, vectors, (Selection){rows, trial->rows});
        bool too_rare = trial->trusted && !trial->hits.count && trial->expected * (double)all < 1;
        if (trial->hits.count >= ENOUGH_HITS || too_rare) {
            return;
        }
    }
    trial->rows = all;
    trial->hits = predicate_filter(cx, predicate, vectors, (Selection){nullptr, all});
}

/* The rows of the files that the conditions on folders leave, or -1 if there are none such.
 * Statistics and the sample would open the other files. */
static double pruned_rows(Context *cx, Node *filter) {
    Node *relation = filter->filter.input;
    const Table *table = relation->relation.table;
    ColumnSet partition = {};
    for (size_t i = table->column_count; i > 0 && table->columns[i - 1].is_partition; i--) {
        column_set_add(cx, &partition, relation->relation.columns.items[i - 1]->column.id);
    }
    if (column_set_is_empty(partition)) {
        return -1;
    }
    NodeBuilder folders = {};
    double share = 1;
    FOR_EACH(cond, filter->filter.conds) {
        if (deterministic(cond) && !can_fail(cond) && expr_refs_within(cx, cond, partition)) {
            PUSH(cx, folders, cond);
        } else if (cond->kind != NODE_IS_NOT_NULL) {
            share *= cond->kind == NODE_EQUAL_TO ? 0.1 : 1.0 / 3;
        }
    }
    TableSlice slice = {table, relation->relation.columns, nullptr, node_list(folders)};
    return folders.count ? share * (double)slice_rows(cx, &slice) : -1;
}

double sampled_rows(Context *cx, Node *filter) {
    double pruned = pruned_rows(cx, filter);
    if (pruned >= 0) {
        return pruned;
    }
    Node *relation = filter->filter.input;
    NodeList input = {&relation, 1};
    double rows = table_rows(cx, relation->relation.table);

    /* That a join key isn't NULL is worth no trial. */
    NodeBuilder tried = {};
    NodeBuilder others = {};
    Trial trial = {.relation = relation, .trusted = true};
    FOR_EACH(cond, filter->filter.conds) {
        if (cond->kind != NODE_IS_NOT_NULL && deterministic(cond) &&
            !node_contains_subquery(cond) && expr_bound_by(cx, (NodeList){&cond, 1}, relation)) {
            PUSH(cx, tried, cond);
            trial.trusted &= tested_column(cond) != nullptr;
        }
    }
    trial.conds = node_list(tried);
    ColumnSet tested = expr_refs_set(cx, trial.conds);
    size_t next = 0;
    FOR_EACH(cond, filter->filter.conds) {
        if (next < tried.count && cond == tried.items[next]) {
            next++;
        } else if (cond->kind != NODE_IS_NOT_NULL || !expr_refs_within(cx, cond, tested)) {
            PUSH(cx, others, cond);
        }
    }
    double rest = conds_selectivity(cx, input, node_list(others));
    trial.expected = fmax(conds_selectivity(cx, input, trial.conds), 1 / fmax(rows, 1));
    if (tried.count == 0 || rows == 0 || !try_to(cx, run_trial, &trial)) {
        return rows * rest * trial.expected;
    }
    PlanProfile *profile = plan_profile(cx, filter);
    profile->sampled = true;
    profile->survivors = trial.hits;
    double hits = (double)trial.hits.count;
    if ((double)trial.rows >= rows) {
        return hits * rest;
    }
    double agreed = (double)trial.rows * trial.expected;
    if (fabs(hits - agreed) > 2 * sqrt(agreed) + 1) {
        return rows * rest * fmax(hits, 0.5) / (double)trial.rows;
    }
    /* Statistics that the sample bears out weigh as much as a sample that has found this many rows.
     */
    double weight = trial.trusted ? 8 : 0.5;
    return rows * rest * (hits + weight) / ((double)trial.rows + weight / trial.expected);
}
