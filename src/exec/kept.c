/* Between batches and kept rows: keeping a pipeline's output, and starting a pipeline from it. */
#include "exec/operator.h"

#include <stdlib.h>

/* ---- Keeping ---- */

typedef struct Piece {
    size_t order, serial; /* of its morsel, and among its thread's pieces */
    Rows rows;
} Piece;

typedef ARRAY(Piece) Pieces;

typedef struct Keeper {
    Operator base;
    const bool *needed;
} Keeper;

static void keep_batch(Context *cx, Operator *self, void *local, const Batch *batch) {
    Pieces *pieces = local;
    Thread *thread = this_thread(cx, self);
    Rows rows = rows_copy(cx, cx->arena, &thread->heap, true, batch, ((Keeper *)self)->needed);
    PUSH(cx, *pieces, (Piece){thread->order, pieces->count, rows});
}

Operator *keeper_create(Context *cx, Execution *execution, const bool *needed) {
    static const OperatorType type = {.local_size = sizeof(Pieces), .push = keep_batch};
    Keeper *keeper = operator_create(cx, execution, &type, sizeof *keeper, nullptr);
    keeper->needed = needed;
    return &keeper->base;
}

Rows join_pieces(Context *cx, const Rows *pieces, size_t count, NodeList columns) {
    if (count) {
        return rows_concatenate(cx, pieces, count);
    }
    Rows none = {.columns = NEW_ARRAY(cx, Vector, columns.count), .column_count = columns.count};
    for (size_t c = 0; c < columns.count; c++) {
        none.columns[c] = rows_column(cx, columns.items[c]->type, 0, false);
    }
    return none;
}

static int compare_pieces(const void *left, const void *right) {
    const Piece *a = left;
    const Piece *b = right;
    if (a->order != b->order) {
        return a->order < b->order ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

Rows keeper_finish(Context *cx, Operator *keeper, NodeList columns) {
    Execution *execution = keeper->execution;
    Arena *scratch = &keeper->threads[0].arena;
    size_t count = 0;
    for (size_t t = 0; t < execution->thread_count; t++) {
        const Pieces *pieces = keeper->threads[t].local;
        count += pieces ? pieces->count : 0;
    }
    Piece *all = arena_allocate(cx, scratch, count * sizeof *all);
    for (size_t t = 0, next = 0; t < execution->thread_count; t++) {
        const Pieces *pieces = keeper->threads[t].local;
        for (size_t p = 0; pieces && p < pieces->count; p++) {
            all[next++] = pieces->items[p];
        }
    }
    qsort(all, count, sizeof *all, compare_pieces);
    Rows *in_order = arena_allocate(cx, scratch, count * sizeof *in_order);
    for (size_t p = 0; p < count; p++) {
        in_order[p] = all[p].rows;
    }
    Rows rows = join_pieces(cx, in_order, count, columns);
    current_measure(execution)->bytes += (int64_t)rows_bytes(&rows);
    operator_close(keeper);
    return rows;
}

/* ---- Feeding ---- */

typedef struct Feeder {
    Operator base;
    const Rows *rows;
    size_t morsel_rows;
} Feeder;

static void open_feeder(Context *cx, Operator *self, void *local) {
    size_t count = ((Feeder *)self)->rows->column_count;
    *(Batch *)local = (Batch){.columns = NEW_ARRAY(cx, Vector, count), .column_count = count};
}

static void feed_morsel(Context *cx, Operator *self, void *local, size_t morsel) {
    const Feeder *feeder = (const Feeder *)self;
    size_t start = morsel * feeder->morsel_rows;
    size_t end = MIN(start + feeder->morsel_rows, feeder->rows->count);
    for (; start < end && !should_stop(cx, self); start += BATCH_ROWS) {
        rows_view(feeder->rows, start, end, local);
        push(cx, self->consumer, local);
    }
}

void feed_morsels(Context *cx, Execution *execution, const Rows *rows, size_t morsel_rows,
                  const Demand *demand, Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(Batch), .open = open_feeder, .run_morsel = feed_morsel};
    Feeder *feeder = operator_create(cx, execution, &type, sizeof *feeder, consumer);
    feeder->rows = rows;
    feeder->morsel_rows = morsel_rows;
    run_morsels(cx, &feeder->base, (rows->count + morsel_rows - 1) / morsel_rows, demand->serial);
}

void feed_rows(Context *cx, Execution *execution, const Rows *rows, const Demand *demand,
               Operator *consumer) {
    size_t batches = rows->count / BATCH_ROWS / (8 * execution->thread_count) + 1;
    feed_morsels(cx, execution, rows, MIN(batches * BATCH_ROWS, BLOCK_ROWS), demand, consumer);
}

/* ---- Expressions over kept rows ---- */

typedef struct Evaluation {
    const Rows *rows;
    NodeList inputs, exprs;
    Rows *pieces;  /* one for each batch */
    Arena *arenas; /* one for each block, for its pieces */
    size_t blocks;
} Evaluation;

static void evaluate_block(Context *cx, void *argument, size_t start, size_t end) {
    const Evaluation *work = argument;
    Arena *heap = cx->arena;
    Arena *scratch = cx->arena = arena_child(cx, heap);
    Evaluator *evaluator = evaluator_create(cx, work->exprs, work->inputs);
    Batch input = {.columns = NEW_ARRAY(cx, Vector, work->inputs.count)};
    for (size_t at = start; at < end; at += BATCH_ROWS) {
        check_cancelled(cx);
        rows_view(work->rows, at, end, &input);
        Batch output = {evaluator_run(cx, evaluator, input.columns, input.selection),
                        work->exprs.count, input.selection};
        work->pieces[at / BATCH_ROWS] =
            rows_copy(cx, &work->arenas[start / BLOCK_ROWS], heap, true, &output, nullptr);
    }
    arena_free(scratch);
    cx->arena = heap;
}

static void free_pieces(void *argument) {
    const Evaluation *work = argument;
    for (size_t block = 0; block < work->blocks; block++) {
        arena_free(&work->arenas[block]);
    }
}

static Rows evaluate_all(Context *cx, const Rows *rows, NodeList inputs, NodeList exprs) {
    size_t batches = (rows->count + BATCH_ROWS - 1) / BATCH_ROWS;
    size_t blocks = (rows->count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    Evaluation *work = NEW(cx, Evaluation);
    *work = (Evaluation){
        rows, inputs, exprs, NEW_ARRAY(cx, Rows, batches), NEW_ARRAY(cx, Arena, blocks), blocks};
    arena_defer(cx, cx->arena, free_pieces, work);
    run_in_blocks(cx, rows->count, evaluate_block, work);
    Rows values = join_pieces(cx, work->pieces, batches, exprs);
    free_pieces(work);
    return values;
}

Vector *evaluate_over(Context *cx, const Rows *rows, NodeList inputs, NodeList exprs) {
    Vector *columns = NEW_ARRAY(cx, Vector, exprs.count);
    NodeBuilder computed = {};
    for (size_t e = 0; e < exprs.count; e++) {
        Node *expr = bare_expr(exprs.items[e]);
        if (expr->kind == NODE_COLUMN) {
            columns[e] = rows->columns[column_position(inputs, expr->column.id)];
        } else {
            PUSH(cx, computed, expr);
        }
    }
    if (computed.count) {
        const Vector *next = evaluate_all(cx, rows, inputs, node_list(computed)).columns;
        for (size_t e = 0; e < exprs.count; e++) {
            if (bare_expr(exprs.items[e])->kind != NODE_COLUMN) {
                columns[e] = *next++;
            }
        }
    }
    return columns;
}
