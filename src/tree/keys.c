/* How many rows a plan can have, and which columns tell its rows apart. */
#include "tree/property_cache.h"
#include "tree/typing.h"
#include "types/function.h"
#include "types/table.h"

/* ---- Row counts ---- */

static int64_t plus(int64_t a, int64_t b) {
    int64_t sum = 0;
    return ckd_add(&sum, a, b) ? ROWS_UNBOUNDED : sum;
}

static int64_t times(int64_t a, int64_t b) {
    int64_t product = 0;
    return ckd_mul(&product, a, b) ? ROWS_UNBOUNDED : product;
}

static RowBounds bounds(Context *cx, Node *plan);

static RowBounds join_bounds(Context *cx, Node *plan) {
    RowBounds left = bounds(cx, plan->join.left);
    RowBounds right = bounds(cx, plan->join.right);
    switch (plan->join.kind) {
    case JOIN_KIND_INNER:
        return (RowBounds){plan->join.on.count ? 0 : times(left.min, right.min),
                           times(left.max, right.max)};
    case JOIN_KIND_LEFT_OUTER:
        return (RowBounds){left.min, times(left.max, MAX(right.max, 1))};
    case JOIN_KIND_RIGHT_OUTER:
        return (RowBounds){right.min, times(MAX(left.max, 1), right.max)};
    case JOIN_KIND_FULL_OUTER:
        return (RowBounds){MAX(left.min, right.min),
                           MAX(times(left.max, right.max), plus(left.max, right.max))};
    case JOIN_KIND_LEFT_SINGLE:
        return left;
    case JOIN_KIND_LEFT_SEMI:
        return (RowBounds){0, right.max == 0 ? 0 : left.max};
    default:
        return (RowBounds){0, left.max};
    }
}

static RowBounds range_bounds(const Node *plan) {
    Int128 step = plan->range.step;
    Int128 span = (Int128)plan->range.end - plan->range.start;
    Int128 rows = step == 0 ? 0 : (span + step - (step > 0 ? 1 : -1)) / step;
    int64_t count = (int64_t)MIN(MAX(rows, 0), ROWS_UNBOUNDED);
    return (RowBounds){count, count};
}

/* Grouping by something leaves at least one row of any. */
static RowBounds grouped(RowBounds input) { return (RowBounds){MIN(input.min, 1), input.max}; }

static RowBounds derive_bounds(Context *cx, Node *plan) {
    RowBounds rows = {0, ROWS_UNBOUNDED};
    if (plan_row_source(plan)) {
        rows = bounds(cx, plan_row_source(plan));
    }
    switch (plan->kind) {
    case NODE_EMPTY:
        return (RowBounds){0, 0};
    case NODE_ONE_ROW:
        return (RowBounds){1, 1};
    case NODE_LOCAL_RELATION:
        rows.min = rows.max = (int64_t)plan->local_relation.rows.count;
        return rows;
    case NODE_RANGE:
        return range_bounds(plan);
    case NODE_PROJECT:
        return bounds(cx, plan->project.input);
    case NODE_FILTER:
    case NODE_INTERSECT:
    case NODE_EXCEPT:
        return (RowBounds){0, rows.max};
    case NODE_DISTINCT:
        return grouped(rows);
    case NODE_AGGREGATE:
        return plan->aggregate.keys.count ? grouped(bounds(cx, plan->aggregate.input))
                                          : (RowBounds){1, 1};
    case NODE_LIMIT:
        return (RowBounds){MIN(rows.min, plan->limit.count), MIN(rows.max, plan->limit.count)};
    case NODE_OFFSET:
        rows.min = MAX(rows.min - plan->offset.count, 0);
        rows.max = rows.max == ROWS_UNBOUNDED ? rows.max : MAX(rows.max - plan->offset.count, 0);
        return rows;
    case NODE_EXPLODE:
        return (RowBounds){plan->explode.outer ? rows.min : 0, times(rows.max, ROWS_UNBOUNDED)};
    case NODE_UNION:
        rows.max = 0;
        FOR_EACH(input, plan->union_.inputs) {
            RowBounds more = bounds(cx, input);
            rows = (RowBounds){plus(rows.min, more.min), plus(rows.max, more.max)};
        }
        return rows;
    case NODE_JOIN:
    case NODE_DEPENDENT_JOIN:
        return join_bounds(cx, plan);
    default:
        return rows;
    }
}

static RowBounds bounds(Context *cx, Node *plan) {
    RETURN_CACHED(cx, plan, PROPERTY_ROWS, rows, derive_bounds(cx, plan));
}

int64_t plan_max_rows(Context *cx, Node *plan) { return bounds(cx, plan).max; }
int64_t plan_min_rows(Context *cx, Node *plan) { return bounds(cx, plan).min; }

/* ---- Keys ----
 * A plan can have very many keys, so they aren't listed. Instead the question goes down the tree:
 * given two rows that agree on the `known` columns, must they be one row? */

/* Each join asks its inputs twice, so a search ends with "not known" after this many steps. */
enum { KEY_SEARCH_STEPS = 2000 };

typedef struct KeySearch {
    Context *cx;
    int steps_left;
} KeySearch;

/* Adds each column that `conds` equate with a constant or a known column. With `side`, it also adds
 * those of its columns that they equate with something that doesn't come from it. */
static ColumnSet with_equated(Context *cx, ColumnSet known, NodeList conds, Node *side) {
    ColumnSet wider = known;
    FOR_EACH(cond, conds) {
        if (!is_equality(cond)) {
            continue;
        }
        Node *operands[] = {cond->comparison.left, cond->comparison.right};
        for (int i = 0; i < 2; i++) {
            Node *column = operands[i];
            Node *other = operands[1 - i];
            if (column->kind != NODE_COLUMN || column_set_has(wider, column->column.id)) {
                continue;
            }
            bool fixed = other->kind == NODE_LITERAL ||
                         (other->kind == NODE_COLUMN && column_set_has(wider, other->column.id)) ||
                         (side && !expr_refs_overlap(cx, other, plan_output_set(cx, side)) &&
                          deterministic(other));
            if (fixed) {
                wider = wider.words == known.words ? column_set_copy(cx, known) : wider;
                column_set_add(cx, &wider, column->column.id);
            }
        }
    }
    return wider;
}

/* The input's columns that the known ones among `named` pass on, under any name. */
static ColumnSet passed_on(Context *cx, ColumnSet known, NodeList named) {
    ColumnSet sources = {};
    FOR_EACH(item, named) {
        Node *source = definition_of(item);
        if (source->kind == NODE_COLUMN && column_set_has(known, column_id(item))) {
            column_set_add(cx, &sources, source->column.id);
        }
    }
    return sources;
}

static bool unique(KeySearch *search, ColumnSet known, Node *plan);

/* The known columns fix the row of `first`, and with it the row of `second`. */
static bool unique_in_turn(KeySearch *search, ColumnSet known, NodeList on, Node *first,
                           Node *second) {
    return unique(search, known, first) &&
           unique(search, with_equated(search->cx, known, on, second), second);
}

static bool join_unique(KeySearch *search, ColumnSet known, Node *plan) {
    NodeList on = plan->join.on;
    Node *left = plan->join.left;
    Node *right = plan->join.right;
    switch (plan->join.kind) {
    case JOIN_KIND_INNER:
        known = with_equated(search->cx, known, on, nullptr);
        return unique_in_turn(search, known, on, left, right) ||
               (plan->kind == NODE_JOIN && unique_in_turn(search, known, on, right, left));
    case JOIN_KIND_LEFT_OUTER:
        return unique_in_turn(search, known, on, left, right);
    case JOIN_KIND_RIGHT_OUTER:
        return unique_in_turn(search, known, on, right, left);
    case JOIN_KIND_FULL_OUTER:
        return false;
    default:
        return unique(search, known, left);
    }
}

static bool has_unique_column(Context *cx, ColumnSet known, Node *relation) {
    if (!column_set_overlaps(known, plan_output_set(cx, relation))) {
        return false;
    }
    for (size_t i = 0; i < relation->relation.columns.count; i++) {
        if (relation->relation.table->columns[i].unique &&
            column_set_has(known, relation->relation.columns.items[i]->column.id)) {
            return true;
        }
    }
    return false;
}

/* A row number tells apart the rows of a partition. */
static bool has_row_number(Context *cx, ColumnSet known, const Node *window) {
    NodeList partition = window->window.partition;
    FOR_EACH(alias, columns_within(cx, window->window.funcs, known)) {
        if (alias->alias.child->window_call.function->id == WINDOW_ROW_NUMBER) {
            return columns_within(cx, partition, known).count == partition.count;
        }
    }
    return false;
}

static bool unique(KeySearch *search, ColumnSet known, Node *plan) {
    Context *cx = search->cx;
    if (plan_max_rows(cx, plan) <= 1) {
        return true;
    }
    if (search->steps_left-- <= 0 || !node_resolved(plan)) {
        return false;
    }
    check_stack(cx);
    bool distinct = plan->kind == NODE_DISTINCT || plan->kind == NODE_RANGE ||
                    (is_set_operation(plan) && !plan->set_operation.keeps_duplicates);
    if (distinct && column_set_within(plan_output_set(cx, plan), known)) {
        return true;
    }
    switch (plan->kind) {
    case NODE_RELATION:
        return has_unique_column(cx, known, plan);
    case NODE_FILTER:
        return unique(search, with_equated(cx, known, plan->filter.conds, nullptr),
                      plan->filter.input);
    case NODE_PROJECT:
        return unique(search, passed_on(cx, known, plan->project.exprs), plan->project.input);
    case NODE_AGGREGATE: {
        NodeList keys = plan->aggregate.keys;
        return columns_within(cx, keys, known).count == keys.count ||
               unique(search, passed_on(cx, known, keys), plan->aggregate.input);
    }
    case NODE_WINDOW:
        return has_row_number(cx, known, plan) || unique(search, known, plan->window.input);
    case NODE_JOIN:
    case NODE_DEPENDENT_JOIN:
        return join_unique(search, known, plan);
    case NODE_EXPLODE:
        return false;
    default:
        return plan_row_source(plan) && unique(search, known, plan_row_source(plan));
    }
}

bool plan_unique_set(Context *cx, ColumnSet columns, Node *plan) {
    return unique(&(KeySearch){cx, KEY_SEARCH_STEPS}, columns, plan);
}

bool plan_unique(Context *cx, NodeList columns, Node *plan) {
    return plan_unique_set(cx, column_set_of(cx, columns), plan);
}

bool join_matches_once(Context *cx, NodeList on, Node *side) {
    return plan_unique_set(cx, with_equated(cx, (ColumnSet){}, on, side), side);
}

/* Columns that fix the row of an input fix all that input's columns, however a join repeats it. */
static NodeList fixed_columns(KeySearch *search, ColumnSet known, Node *plan) {
    Context *cx = search->cx;
    check_stack(cx);
    if (plan->kind == NODE_JOIN) {
        JoinKind kind = plan->join.kind;
        known = kind == JOIN_KIND_INNER ? with_equated(cx, known, plan->join.on, nullptr) : known;
        NodeList left =
            join_pads_left(kind) ? NO_NODES : fixed_columns(search, known, plan->join.left);
        return join_holds_right(kind)
                   ? nodes_concat(cx, left, fixed_columns(search, known, plan->join.right))
                   : left;
    }
    if (unique(search, known, plan)) {
        return plan_output(cx, plan);
    }
    if (plan->kind == NODE_PROJECT) {
        return fixed_columns(search, passed_on(cx, known, plan->project.exprs),
                             plan->project.input);
    }
    return plan_row_source(plan) ? fixed_columns(search, known, plan_row_source(plan)) : NO_NODES;
}

NodeList plan_determined_by(Context *cx, NodeList columns, Node *plan) {
    KeySearch search = {cx, KEY_SEARCH_STEPS};
    NodeList fixed = fixed_columns(&search, column_set_of(cx, columns), plan);
    NodeList found = nodes_concat(cx, fixed, nodes_remove(cx, columns_of(cx, columns), fixed));
    return columns_within(cx, found, plan_output_set(cx, plan));
}
