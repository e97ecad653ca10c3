/* Putting the output of all threads back in order, and limits.
 *
 * The thread whose morsel has the turn hands its batches on as they come. The others park copies,
 * which whoever passes the turn on delivers, and they wait once too much is parked. */
#include "exec/operator.h"

#include <pthread.h>

enum { WINDOW_MORSELS = 64, MOST_PARKED_ROWS = 1 << 17, MOST_PARKED_BYTES = 32 << 20 };

typedef struct Parked {
    Arena arena;
    ARRAY(Rows) pieces;
    size_t rows;
    bool finished;
} Parked;

typedef struct Ordered {
    Operator base;
    const bool *needed;
    BatchReceiver *receive;
    void *argument;
    size_t most_parked_rows, most_parked_bytes; /* by one morsel */

    /* These belong to whoever has the turn. */
    int64_t to_skip, to_take, taken;

    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    atomic_size_t turn;
    Parked *parked; /* a ring, by morsel */
    size_t window;
} Ordered;

static void wake_waiters(Operator *self) {
    Ordered *ordered = (Ordered *)self;
    pthread_mutex_lock(&ordered->lock);
    pthread_cond_broadcast(&ordered->turn_passed);
    pthread_mutex_unlock(&ordered->lock);
}

/* Until the turn is less than `distance` before the morsel. False if the morsel isn't wanted. */
static bool wait_for_turn(Ordered *ordered, size_t morsel, size_t distance) {
    if (morsel - ordered->turn >= distance) {
        pthread_mutex_lock(&ordered->lock);
        while (morsel - ordered->turn >= distance && morsel < ordered->base.stop_from) {
            pthread_cond_wait(&ordered->turn_passed, &ordered->lock);
        }
        pthread_mutex_unlock(&ordered->lock);
    }
    return morsel < ordered->base.stop_from;
}

static void deliver(Context *cx, Ordered *ordered, Batch batch) {
    if (ordered->base.stop_from == 0) {
        return;
    }
    RowIndex rows[BATCH_ROWS];
    size_t skipped = (size_t)MIN(ordered->to_skip, (int64_t)batch.selection.count);
    size_t count = (size_t)MIN(ordered->to_take, (int64_t)(batch.selection.count - skipped));
    for (size_t i = 0; skipped && i < count; i++) {
        rows[i] = (RowIndex)selected_row(batch.selection, skipped + i);
    }
    batch.selection = (Selection){skipped ? rows : batch.selection.rows, count};
    bool goes_on = !count || ordered->receive(cx, ordered->argument, &batch);
    ordered->to_skip -= (int64_t)skipped;
    ordered->to_take -= (int64_t)count;
    ordered->taken += (int64_t)count;
    if (!goes_on || !ordered->to_take) {
        ordered->base.stop_from = 0;
        wake_waiters(&ordered->base);
    }
}

static void deliver_parked(Context *cx, Ordered *ordered, Parked *parked) {
    for (size_t p = 0; p < parked->pieces.count; p++) {
        const Rows *piece = &parked->pieces.items[p];
        deliver(cx, ordered,
                (Batch){piece->columns, piece->column_count, first_rows(piece->count)});
    }
    arena_free(&parked->arena);
    memset(&parked->pieces, 0, sizeof parked->pieces);
    parked->rows = 0;
}

static void push_ordered(Context *cx, Operator *self, void *, const Batch *batch) {
    Ordered *ordered = (Ordered *)self;
    size_t morsel = this_thread(cx, self)->morsel;
    Parked *parked = &ordered->parked[morsel % ordered->window];
    if (!wait_for_turn(ordered, morsel, ordered->window)) {
        return;
    }
    if (morsel != ordered->turn && parked->arena.size < ordered->most_parked_bytes &&
        parked->rows + batch->selection.count < ordered->most_parked_rows) {
        cx->arena = &parked->arena;
        PUSH(cx, parked->pieces,
             rows_copy(cx, cx->arena, cx->arena, false, batch, ordered->needed));
        parked->rows += batch->selection.count;
    } else if (wait_for_turn(ordered, morsel, 1)) {
        deliver_parked(cx, ordered, parked);
        deliver(cx, ordered, *batch);
    }
}

static void end_ordered_morsel(Context *cx, Operator *self, size_t morsel) {
    Ordered *ordered = (Ordered *)self;
    if (!wait_for_turn(ordered, morsel, ordered->window)) {
        return;
    }
    pthread_mutex_lock(&ordered->lock);
    Parked *parked = &ordered->parked[morsel % ordered->window];
    parked->finished = true;
    bool has_turn = morsel == ordered->turn;
    while (has_turn && parked->finished) {
        pthread_mutex_unlock(&ordered->lock);
        deliver_parked(cx, ordered, parked);
        pthread_mutex_lock(&ordered->lock);
        parked->finished = false;
        parked = &ordered->parked[++ordered->turn % ordered->window];
        pthread_cond_broadcast(&ordered->turn_passed);
    }
    pthread_mutex_unlock(&ordered->lock);
}

static void begin_ordered_run(Operator *self) { ((Ordered *)self)->turn = 0; }

static void destroy_ordered(void *argument) {
    Ordered *ordered = argument;
    for (size_t p = 0; p < ordered->window; p++) {
        arena_free(&ordered->parked[p].arena);
    }
    pthread_cond_destroy(&ordered->turn_passed);
    pthread_mutex_destroy(&ordered->lock);
}

int64_t receive_in_order(Context *cx, Execution *execution, Node *node, const Demand *demand,
                         int64_t offset, int64_t count, BatchReceiver *receive, void *argument) {
    static const OperatorType type = {.push = push_ordered,
                                      .begin_run = begin_ordered_run,
                                      .end_morsel = end_ordered_morsel,
                                      .wake = wake_waiters};
    Ordered *ordered = operator_create(cx, execution, &type, sizeof *ordered, nullptr);
    ordered->needed = demand->needed;
    ordered->receive = receive;
    ordered->argument = argument;
    ordered->to_skip = offset;
    ordered->to_take = count < 0 ? INT64_MAX : count;
    ordered->most_parked_rows = MIN(MOST_PARKED_ROWS, (size_t)offset + (size_t)ordered->to_take);
    ordered->base.stop_from = count ? SIZE_MAX : 0;
    ordered->window = MIN(WINDOW_MORSELS, 4 * execution->thread_count);
    ordered->most_parked_bytes =
        MIN(MOST_PARKED_BYTES, memory_limit(cx->memory) / 8 / ordered->window);
    ordered->parked = NEW_ARRAY(cx, Parked, ordered->window);
    pthread_mutex_init(&ordered->lock, nullptr);
    pthread_cond_init(&ordered->turn_passed, nullptr);
    arena_defer(cx, cx->arena, destroy_ordered, ordered);
    produce(cx, execution, node, demand, &ordered->base);
    return ordered->taken;
}

/* ---- A limit within a plan ---- */

typedef struct Limited {
    const bool *needed;
    Arena *arena, *heap;
    ARRAY(Rows) pieces;
} Limited;

static bool keep_limited(Context *cx, void *argument, const Batch *batch) {
    Limited *limited = argument;
    Arena *outer = use_arena(cx, limited->arena);
    PUSH(cx, limited->pieces,
         rows_copy(cx, cx->arena, limited->heap, true, batch, limited->needed));
    cx->arena = outer;
    return true;
}

Rows collect_limit(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    Limited limited = {demand->needed, arena_child(cx, cx->arena),
                       .heap = arena_child(cx, cx->arena)};
    receive_in_order(cx, execution, node->collect_limit.input, &(Demand){.needed = demand->needed},
                     node->collect_limit.offset, node->collect_limit.count, keep_limited, &limited);
    Rows rows = join_pieces(cx, limited.pieces.items, limited.pieces.count, plan_output(cx, node));
    current_measure(execution)->bytes += (int64_t)rows_bytes(&rows);
    arena_free(limited.arena);
    return rows;
}
