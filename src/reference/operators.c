/* The operators that need no file of their own, and the table of all. */
#include "reference/evaluation.h"
#include "storage/scan.h"
#include "tree/properties.h"

static Rows *kept(Context *cx, Rows rows) {
    Rows *copy = NEW(cx, Rows);
    *copy = rows;
    return copy;
}

static Rows input_rows(Context *cx, Node *plan, const Scope *scope) {
    return reference_rows(cx, node_inputs(cx, plan).items[0], scope);
}

static void add_unordered(Context *cx, Rows *result, Rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        PUSH(cx, *result, (Row){rows.items[i].values, 0});
    }
}

/* ---- Leaves ---- */

static void add_batch(Context *cx, Rows *rows, const ScanRequest *request, const Batch *batch) {
    for (size_t i = 0; i < batch->selection.count; i++) {
        Row row = row_of_nulls(cx, request->table->column_count);
        for (size_t column = 0; column < request->columns.count; column++) {
            Value value = vector_get(&batch->columns[column], selected_row(batch->selection, i));
            row.values[request->ordinals[column]] =
                value_copy(cx, cx->arena, request->columns.items[column]->type, value);
        }
        PUSH(cx, *rows, row);
    }
}

/* A column of a type that no query may use reads as NULL. */
static Rows read_table(Context *cx, Node *relation) {
    NodeBuilder columns = {};
    ARRAY(int64_t) ordinals = {};
    for (size_t i = 0; i < relation->relation.columns.count; i++) {
        if (relation->relation.columns.items[i]->type.kind != TYPE_UNSUPPORTED) {
            PUSH(cx, columns, relation->relation.columns.items[i]);
            PUSH(cx, ordinals, (int64_t)i);
        }
    }
    ScanRequest request = {.table = relation->relation.table,
                           .columns = node_list(columns),
                           .ordinals = ordinals.items};
    Scan *scan = scan_begin(cx, &request);
    ScanCursor *cursor = scan_cursor_create(cx, scan);
    Rows rows = {};
    for (size_t morsel = 0; morsel < scan_morsel_count(scan); morsel++) {
        scan_seek(cx, cursor, morsel);
        for (const Batch *batch; (batch = scan_next(cx, cursor));) {
            add_batch(cx, &rows, &request, batch);
        }
    }
    return rows;
}

static Rows relation(Context *cx, Node *plan, const Scope *scope) {
    Map *tables = &scope->evaluation->tables;
    uintptr_t table = (uintptr_t)plan->relation.table;
    if (!map_get(tables, table)) {
        map_put(cx, tables, table, kept(cx, read_table(cx, plan)));
    }
    return *(Rows *)map_get(tables, table);
}

static Rows local_relation(Context *cx, Node *plan, const Scope *scope) {
    Rows rows = {};
    FOR_EACH(row, plan->kind == NODE_LOCAL_RELATION ? plan->local_relation.rows
                                                    : plan->metadata_relation.rows) {
        PUSH(cx, rows, reference_values(cx, row->row.values, scope));
    }
    return rows;
}

static Rows one_row_or_none(Context *cx, Node *plan, const Scope *) {
    return (Rows){.items = NEW(cx, Row), .count = plan->kind == NODE_ONE_ROW};
}

static Rows range(Context *cx, Node *plan, const Scope *) {
    Rows rows = {};
    int64_t step = plan->range.step;
    for (Int128 at = plan->range.start; step > 0 ? at < plan->range.end : at > plan->range.end;
         at += step) {
        check_cancelled(cx);
        Row row = row_of_nulls(cx, 1);
        row.values[0] = value_integer((int64_t)at);
        PUSH(cx, rows, row);
    }
    return rows;
}

static Rows cte_reference(Context *cx, Node *plan, const Scope *scope) {
    const Rows *definition = map_get(&scope->evaluation->ctes, (uint64_t)plan->cte_reference.id);
    if (!definition) {
        raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                    "The plan reads %s, which an enclosing WITH defines.",
                    plan->cte_reference.name);
    }
    Rows rows = {};
    add_unordered(cx, &rows, *definition);
    return rows;
}

/* ---- Row by row ---- */

static Rows with_cte(Context *cx, Node *plan, const Scope *scope) {
    Rows *definition = kept(cx, reference_rows(cx, plan->with_cte.definition, scope));
    map_put(cx, &scope->evaluation->ctes, (uint64_t)plan->with_cte.id, definition);
    return reference_rows(cx, plan->with_cte.body, scope);
}

static Rows filter(Context *cx, Node *plan, const Scope *scope) {
    Rows input = input_rows(cx, plan, scope);
    Rows rows = {};
    for (size_t i = 0; i < input.count; i++) {
        Scope row = scope_within(scope, plan_output(cx, plan->filter.input), input.items[i]);
        if (reference_holds(cx, plan->filter.conds, &row)) {
            PUSH(cx, rows, input.items[i]);
        }
    }
    return rows;
}

static Rows project(Context *cx, Node *plan, const Scope *scope) {
    return reference_project(cx, plan->project.exprs, plan->project.input,
                             input_rows(cx, plan, scope), scope);
}

static Rows explode(Context *cx, Node *plan, const Scope *scope) {
    NodeList columns = plan_output(cx, plan->explode.input);
    size_t added = plan->explode.columns.count;
    Rows input = input_rows(cx, plan, scope);
    Rows rows = {};
    for (size_t i = 0; i < input.count; i++) {
        Scope row = scope_within(scope, columns, input.items[i]);
        Value array = reference_value(cx, plan->explode.array, &row);
        size_t count = array.is_null ? 0 : array.array.count;
        for (size_t at = 0; at < count; at++) {
            Value pair[] = {value_integer((int64_t)at), array.array.items[at]};
            PUSH(cx, rows,
                 rows_side_by_side(cx, input.items[i], columns.count, (Row){pair + 2 - added, 0},
                                   added));
        }
        if (count == 0 && plan->explode.outer) {
            PUSH(cx, rows,
                 rows_side_by_side(cx, input.items[i], columns.count, row_of_nulls(cx, added),
                                   added));
        }
    }
    return rows;
}

/* ---- Bags ---- */

static Rows all_inputs(Context *cx, Node *plan, const Scope *scope) {
    Rows rows = {};
    FOR_EACH(input, node_inputs(cx, plan)) {
        add_unordered(cx, &rows, reference_rows(cx, input, scope));
    }
    return rows;
}

/* How often a row comes out, if it is that often in each input. */
static size_t multiplicity(const Node *plan, size_t left, size_t right) {
    if (plan->kind == NODE_DISTINCT) {
        return 1;
    }
    if (!plan->set_operation.keeps_duplicates) {
        left = MIN(left, 1);
    }
    return plan->kind == NODE_INTERSECT ? MIN(left, right) : left - MIN(left, right);
}

static Rows by_multiplicity(Context *cx, Node *plan, const Scope *scope) {
    Rows both = {};
    add_unordered(cx, &both, input_rows(cx, plan, scope));
    size_t left_count = both.count;
    if (is_set_operation(plan)) {
        add_unordered(cx, &both, reference_rows(cx, plan->set_operation.right, scope));
    }
    Groups groups = group_rows(cx, plan_output(cx, plan), both);
    Rows rows = {};
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        size_t left = 0;
        while (left < group->count && group->items[left] < left_count) {
            left++;
        }
        for (size_t i = 0; i < multiplicity(plan, left, group->count - left); i++) {
            PUSH(cx, rows, both.items[group->items[i]]);
        }
    }
    return rows;
}

/* ---- Order ---- */

static Rows sort(Context *cx, Node *plan, const Scope *scope) {
    Rows input = input_rows(cx, plan, scope);
    Rows keys = reference_project(cx, plan->sort.order, plan->sort.input, input, scope);
    Groups ties = group_rows(cx, plan->sort.order, keys);
    Rows rows = {};
    for (size_t rank = 0; rank < ties.count; rank++) {
        for (size_t i = 0; i < ties.items[rank].count; i++) {
            PUSH(cx, rows, (Row){input.items[ties.items[rank].items[i]].values, rank});
        }
    }
    return rows;
}

static Rows limit_or_offset(Context *cx, Node *plan, const Scope *scope) {
    Rows input = input_rows(cx, plan, scope);
    bool is_limit = plan->kind == NODE_LIMIT;
    size_t cut = MIN((uint64_t)(is_limit ? plan->limit.count : plan->offset.count), input.count);
    if (cut > 0 && cut < input.count && input.items[cut - 1].rank == input.items[cut].rank) {
        size_t first = cut;
        size_t end = cut;
        while (first > 0 && input.items[first - 1].rank == input.items[cut].rank) {
            first--;
        }
        while (end < input.count && input.items[end].rank == input.items[cut].rank) {
            end++;
        }
        scope->evaluation->is_arbitrary |=
            !all_rows_alike(plan_output(cx, plan), input.items + first, end - first);
    }
    Rows rows = {};
    for (size_t i = is_limit ? 0 : cut; i < (is_limit ? cut : input.count); i++) {
        PUSH(cx, rows, input.items[i]);
    }
    return rows;
}

/* ---- All operators ---- */

static Rows (*const operators[NODE_KIND_COUNT])(Context *, Node *, const Scope *) = {
    [NODE_RELATION] = relation,
    [NODE_LOCAL_RELATION] = local_relation,
    [NODE_METADATA_RELATION] = local_relation,
    [NODE_EMPTY] = one_row_or_none,
    [NODE_ONE_ROW] = one_row_or_none,
    [NODE_RANGE] = range,
    [NODE_CTE_REFERENCE] = cte_reference,
    [NODE_WITH_CTE] = with_cte,
    [NODE_SUBQUERY_ALIAS] = input_rows,
    [NODE_FILTER] = filter,
    [NODE_PROJECT] = project,
    [NODE_EXPLODE] = explode,
    [NODE_JOIN] = reference_join,
    [NODE_DEPENDENT_JOIN] = reference_join,
    [NODE_MARK_JOIN] = reference_mark_join,
    [NODE_AGGREGATE] = reference_aggregate,
    [NODE_GROUPING_SETS] = reference_grouping_sets,
    [NODE_WINDOW] = reference_window,
    [NODE_UNION] = all_inputs,
    [NODE_REPARTITION] = all_inputs,
    [NODE_DISTINCT] = by_multiplicity,
    [NODE_INTERSECT] = by_multiplicity,
    [NODE_EXCEPT] = by_multiplicity,
    [NODE_SORT] = sort,
    [NODE_LIMIT] = limit_or_offset,
    [NODE_OFFSET] = limit_or_offset,
};

/* A filter or a projection with a subquery runs as a join, and so promises no order. */
static bool becomes_join(Context *cx, Node *plan) {
    if (plan->kind == NODE_FILTER || plan->kind == NODE_PROJECT) {
        FOR_EACH(expression, node_expressions(cx, plan)) {
            if (node_contains_subquery(expression)) {
                return true;
            }
        }
    }
    return false;
}

Rows reference_rows(Context *cx, Node *plan, const Scope *scope) {
    check_stack(cx);
    if (!operators[plan->kind] || !node_resolved(plan)) {
        raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                    "Only a resolved logical plan can be evaluated, which this %s isn't.",
                    node_name(plan));
    }
    Rows rows = operators[plan->kind](cx, plan, scope);
    if (!becomes_join(cx, plan)) {
        return rows;
    }
    Rows unordered = {};
    add_unordered(cx, &unordered, rows);
    return unordered;
}

Rows reference_subquery_rows(Context *cx, Node *plan, const Scope *scope) {
    if (plan_free_columns(cx, plan).count || node_contains_kind(plan, NODE_CTE_REFERENCE)) {
        return reference_rows(cx, plan, scope);
    }
    Map *closed = &scope->evaluation->closed;
    if (!map_get(closed, (uintptr_t)plan)) {
        map_put(cx, closed, (uintptr_t)plan, kept(cx, reference_rows(cx, plan, scope)));
    }
    return *(Rows *)map_get(closed, (uintptr_t)plan);
}

ReferenceResult reference_run(Context *cx, Node *plan) {
    return reference_run_with(cx, plan, nullptr);
}

ReferenceResult reference_run_with(Context *cx, Node *plan, Coins *coins) {
    Evaluation evaluation = {.coins = coins};
    Rows rows = reference_rows(cx, plan, &(Scope){.evaluation = &evaluation});
    return (ReferenceResult){plan_output(cx, plan), rows, evaluation.is_arbitrary};
}
