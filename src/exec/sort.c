/* Sorts, and sorts under a limit. Any sort orders all rows, which also orders each partition. */
#include "exec/operator.h"

/* There is room for one more key. */
SortKey *sort_keys(Context *cx, NodeList order, const Vector *columns) {
    SortKey *keys = NEW_ARRAY(cx, SortKey, order.count + 1);
    for (size_t k = 0; k < order.count; k++) {
        const Node *key = order.items[k];
        keys[k] = (SortKey){&columns[k], !key->sort_order.ascending, key->sort_order.nulls_first};
    }
    return keys;
}

Rows collect_sort(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    NodeList order = node->sort_exec.order;
    NodeList inputs = plan_output(cx, node->sort_exec.input);
    Demand below = demand_part(cx, demand, 0, inputs.count);
    demand_refs(cx, &below, inputs, order);
    Rows rows = collect(cx, execution, node->sort_exec.input, &below);
    SortKey *keys = sort_keys(cx, order, evaluate_over(cx, &rows, inputs, order));
    RowId *sorted = sort_rows(cx, keys, order.count, rows.count, rows.count);
    Rows result = rows_reorder(cx, &rows, sorted, rows.count, demand->needed);
    current_measure(execution)->bytes += (int64_t)rows_bytes(&result);
    arena_release(cx->arena, sorted, (rows.count + 1) * sizeof *sorted);
    rows_release(cx, &rows);
    return result;
}

/* ---- The first rows of an order ----
 *
 * Each thread gathers candidates, and now and then cuts them down to the limit. The last of those
 * is then a threshold that most later rows fail. A candidate holds the input's columns, the keys,
 * and the number of its morsel, which settles ties as one thread would. */

typedef struct Top {
    Operator base;
    NodeList order, inputs;
    size_t limit, width;
    bool *needed; /* of a candidate's columns */
} Top;

typedef struct Candidates {
    Arena *arena;
    ARRAY(Rows) pieces;
    size_t count;
} Candidates;

typedef struct TopLocal {
    Evaluator *evaluator;
    Vector *columns;
    Candidates candidates;
    Arena *spare;
    const SortKey *threshold; /* NULL until there is one */
    size_t threshold_row;
} TopLocal;

static void open_top(Context *cx, Operator *self, void *argument) {
    const Top *top = (const Top *)self;
    TopLocal *local = argument;
    local->evaluator = evaluator_create(cx, top->order, top->inputs);
    local->columns = NEW_ARRAY(cx, Vector, top->width);
    local->candidates.arena = arena_child(cx, &this_thread(cx, self)->heap);
    local->spare = arena_child(cx, &this_thread(cx, self)->heap);
}

static void add_candidates(Context *cx, const Top *top, Candidates *candidates, const Batch *rows) {
    Arena *outer = use_arena(cx, candidates->arena);
    PUSH(cx, candidates->pieces, rows_copy(cx, cx->arena, cx->arena, false, rows, top->needed));
    candidates->count += rows->selection.count;
    cx->arena = outer;
}

static SortKey *candidate_keys(Context *cx, const Top *top, const Rows *rows) {
    SortKey *keys = sort_keys(cx, top->order, rows->columns + top->inputs.count);
    keys[top->order.count].column = &rows->columns[top->width - 1];
    return keys;
}

/* The best candidates from `offset` on, in order. */
static Rows best_of(Context *cx, const Top *top, const Rows *pieces, size_t count, size_t offset) {
    Rows all = rows_concatenate(cx, pieces, count);
    SortKey *keys = candidate_keys(cx, top, &all);
    size_t kept = MIN(all.count, top->limit);
    RowId *sorted = sort_rows(cx, keys, top->order.count + 1, all.count, kept);
    offset = MIN(offset, kept);
    return rows_reorder(cx, &all, sorted + offset, kept - offset, nullptr);
}

static void cut_candidates(Context *cx, const Top *top, TopLocal *local) {
    Arena *outer = cx->arena;
    Candidates old = local->candidates;
    cx->arena = old.arena;
    Rows best = best_of(cx, top, old.pieces.items, old.pieces.count, 0);
    local->candidates = (Candidates){.arena = local->spare};
    Batch view = {.columns = local->columns, .column_count = top->width};
    for (size_t start = 0; start < best.count; start += BATCH_ROWS) {
        rows_view(&best, start, best.count, &view);
        add_candidates(cx, top, &local->candidates, &view);
    }
    const Rows *last = &local->candidates.pieces.items[local->candidates.pieces.count - 1];
    cx->arena = local->candidates.arena;
    local->threshold = candidate_keys(cx, top, last);
    local->threshold_row = last->count - 1;
    arena_reset(old.arena);
    local->spare = old.arena;
    cx->arena = outer;
}

/* Drops rows that their first key alone puts past the threshold. */
VECTORIZED static Selection screen(const TopLocal *local, const Vector *key, Selection selection,
                                   RowIndex *out) {
    const Vector *column = local->threshold->column;
    Vector last = vector_of_row(column, local->threshold_row);
    if (last.nulls) {
        return selection;
    }
    int64_t space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    int64_t flip = local->threshold->descending ? -1 : 0;
    int64_t bound = *key_rough_words(&last, first_rows(1), space) ^ flip;
    const int64_t *words = key_rough_words(key, selection, space);
    const uint8_t *nulls =
        local->threshold->nulls_first ? key_nulls(key, selection, null_space) : nullptr;

    int64_t any = nulls != nullptr;
    for (size_t i = 0; i < selection.count; i++) {
        any |= (words[i] ^ flip) <= bound;
    }
    size_t kept = 0;
    for (size_t i = 0; any && i < selection.count; i++) {
        if ((words[i] ^ flip) <= bound || (nulls && nulls[i])) {
            out[kept++] = (RowIndex)selected_row(selection, i);
        }
    }
    return (Selection){out, kept};
}

Selection threshold_apply(Context *cx, const Threshold *threshold, const Vector *key,
                          Selection selection, RowIndex *out) {
    const TopLocal *local = threshold->top->threads[cx->worker].local;
    return local && local->threshold ? screen(local, key, selection, out) : selection;
}

static Selection beat_threshold(const Top *top, const TopLocal *local, const Vector *keys,
                                Selection selection, RowIndex *out) {
    selection = screen(local, keys, selection, out);
    size_t kept = 0;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        int order = 0;
        for (size_t k = 0; k <= top->order.count && order == 0; k++) {
            order = sort_key_compare(&local->threshold[k], &keys[k], row, local->threshold_row);
        }
        out[kept] = (RowIndex)row;
        kept += order < 0;
    }
    return (Selection){out, kept};
}

static void push_top(Context *cx, Operator *self, void *argument, const Batch *batch) {
    const Top *top = (const Top *)self;
    TopLocal *local = argument;
    RowIndex rows[BATCH_ROWS];
    const Vector *keys = evaluator_run(cx, local->evaluator, batch->columns, batch->selection);
    for (size_t c = 0; c < top->width - 1; c++) {
        local->columns[c] = c < top->inputs.count ? batch->columns[c] : keys[c - top->inputs.count];
    }
    local->columns[top->width - 1] = (Vector){.type = type_of(TYPE_BIGINT),
                                              .layout = LAYOUT_INT64,
                                              .encoding = ENCODING_CONSTANT,
                                              .values = &this_thread(cx, self)->order};
    Batch candidates = {local->columns, top->width, batch->selection};
    if (local->threshold) {
        candidates.selection =
            beat_threshold(top, local, local->columns + top->inputs.count, batch->selection, rows);
    }
    if (!candidates.selection.count) {
        return;
    }
    add_candidates(cx, top, &local->candidates, &candidates);
    if (local->candidates.count / 2 > MAX(top->limit, BATCH_ROWS / 4)) {
        cut_candidates(cx, top, local);
    }
}

Rows collect_top(Context *cx, Execution *execution, Node *node, const Demand *) {
    static const OperatorType type = {
        .local_size = sizeof(TopLocal), .open = open_top, .push = push_top};
    Node *input = node->take_ordered_and_project.input;
    NodeList exprs = node->take_ordered_and_project.exprs;
    size_t offset = (size_t)node->take_ordered_and_project.offset;
    Top *top = operator_create(cx, execution, &type, sizeof *top, nullptr);
    top->order = node->take_ordered_and_project.order;
    top->inputs = plan_output(cx, input);
    top->limit = offset + (size_t)node->take_ordered_and_project.count;
    top->width = top->inputs.count + top->order.count + 1;
    top->base.stop_from = top->limit > offset ? SIZE_MAX : 0;

    Demand below = demand_none(cx, top->inputs.count);
    demand_refs(cx, &below, top->inputs, exprs);
    top->needed = memcpy(demand_all(cx, top->width).needed, below.needed, top->inputs.count);
    demand_refs(cx, &below, top->inputs, top->order);
    FOR_EACH(key, nodes_slice(top->order, 0, MIN(top->order.count, 1))) {
        demand_threshold(&below, top->inputs, key,
                         (Threshold){&top->base, .descending = !key->sort_order.ascending});
    }
    produce(cx, execution, input, &below, &top->base);

    ARRAY(Rows) pieces = {};
    for (size_t t = 0; t < execution->thread_count; t++) {
        const TopLocal *local = top->base.threads[t].local;
        for (size_t p = 0; local && p < local->candidates.pieces.count; p++) {
            PUSH(cx, pieces, local->candidates.pieces.items[p]);
        }
        current_measure(execution)->bytes += local ? (int64_t)local->candidates.arena->size : 0;
    }
    operator_close(&top->base);
    if (!pieces.count) {
        return join_pieces(cx, nullptr, 0, exprs);
    }
    Rows best = best_of(cx, top, pieces.items, pieces.count, offset);
    best.column_count = top->inputs.count;
    for (size_t c = 0; c < best.column_count; c++) {
        best.columns[c].stable = true; /* the last candidates stay with their threads' heaps */
    }
    return (Rows){evaluate_over(cx, &best, top->inputs, exprs), exprs.count, .count = best.count};
}
