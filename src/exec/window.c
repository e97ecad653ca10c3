/* Window functions over sorted rows.
 *
 * Each task takes a stretch of whole partitions. Within it the frames of the rows only ever move
 * forward, from one partition to the next too, so an aggregate over any frame takes a constant
 * number of steps a row, and a percentile a logarithmic one. */
#include "exec/calls.h"

#include "runtime/moving_percentile.h"

typedef enum RowBoundary { WITHIN_PEERS, STARTS_PEERS, STARTS_PARTITION } RowBoundary;

typedef struct FrameBound {
    BoundKind kind;
    int64_t offset;    /* in rows, negative for PRECEDING */
    const Vector *key; /* under RANGE with an offset: the order key, */
    SortKey limit;     /* and for each row, its value at the bound */
} FrameBound;

typedef struct WindowFunction {
    const Node *call;
    FunctionId id;
    Aggregate aggregate;
    const Vector *arguments;
    bool by_peers;
    FrameBound start, end;
    Vector *result;
} WindowFunction;

typedef struct Window {
    size_t count;
    const Vector *keys; /* of the partition, then of the order */
    size_t partition_count, key_count;
    uint8_t *boundaries; /* a RowBoundary for each row, and one past the last */
    ARRAY(WindowFunction) functions;
} Window;

/* Rows from `start` up to `end`. */
typedef struct Extent {
    RowId start, end;
} Extent;

/* A stretch, and for each of its rows, counted from its start, the rows that it belongs with. */
typedef struct Stretch {
    const Window *window;
    size_t start, count;
    Extent *partitions, *peers, *frames;
    Arena *scratch;
} Stretch;

/* ---- Partitions, peers and frames ---- */

static void mark_changes(const Vector *key, size_t start, size_t end, RowBoundary boundary,
                         uint8_t *boundaries) {
    start = MAX(start, 1);
    if (!layout_has_words(key->layout) || key->nulls) {
        for (size_t row = start; row < end; row++) {
            if (!boundaries[row] && !keys_equal(key, row - 1, key, row, 1)) {
                boundaries[row] = boundary;
            }
        }
        return;
    }
    int64_t space[BATCH_ROWS];
    for (; start < end; start += BATCH_ROWS - 1) {
        Vector part = vector_from(key, start - 1);
        size_t count = MIN(end - start, BATCH_ROWS - 1);
        const int64_t *words = key_words(&part, first_rows(count + 1), space);
        for (size_t i = 0; i < count; i++) {
            uint8_t found = (words[i] != words[i + 1]) * boundary;
            boundaries[start + i] = MAX(boundaries[start + i], found);
        }
    }
}

static void mark_boundaries(Context *, void *argument, size_t start, size_t end) {
    const Window *window = argument;
    for (size_t k = 0; k < window->key_count; k++) {
        mark_changes(&window->keys[k], start, end,
                     k < window->partition_count ? STARTS_PARTITION : STARTS_PEERS,
                     window->boundaries);
    }
}

static Extent *find_extents(Context *cx, const Stretch *stretch, RowBoundary least) {
    Extent *extents = arena_allocate(cx, stretch->scratch, stretch->count * sizeof *extents);
    const uint8_t *boundaries = stretch->window->boundaries + stretch->start;
    RowId edge = 0;
    for (RowId row = 0; row < stretch->count; row++) {
        extents[row].start = edge = boundaries[row] >= least ? row : edge;
    }
    for (RowId row = (RowId)stretch->count; row > 0; row--) {
        extents[row - 1].end = edge = boundaries[row] >= least ? row : edge;
    }
    return extents;
}

/* Where the frame of a row starts or ends, given where that of the row before did. */
ALWAYS_INLINE RowId find_bound(const Stretch *stretch, const WindowFunction *function, bool is_end,
                               RowId row, RowId before) {
    const FrameBound *bound = is_end ? &function->end : &function->start;
    Extent partition = stretch->partitions[row];
    if (bound->kind == BOUND_KIND_UNBOUNDED_PRECEDING) {
        return partition.start;
    }
    if (bound->kind == BOUND_KIND_UNBOUNDED_FOLLOWING) {
        return partition.end;
    }
    if (!function->by_peers) {
        int64_t at = row + bound->offset + is_end;
        return (RowId)MIN(MAX(at, partition.start), partition.end);
    }
    if (!bound->key) {
        return is_end ? stretch->peers[row].end : stretch->peers[row].start;
    }
    RowId at = MAX(before, partition.start);
    while (at < partition.end && sort_key_compare(&bound->limit, bound->key, stretch->start + at,
                                                  stretch->start + row) < (int)is_end) {
        at++;
    }
    return at;
}

static void find_frames(const Stretch *restrict stretch, const WindowFunction *restrict function) {
    Extent frame = {0, 0};
    for (RowId row = 0; row < stretch->count; row++) {
        frame.start = find_bound(stretch, function, false, row, frame.start);
        frame.end = find_bound(stretch, function, true, row, frame.end);
        stretch->frames[row] = frame;
    }
}

/* ---- Ranks ---- */

static int64_t tile_of(int64_t position, int64_t size, int64_t tiles) {
    int64_t small = size / tiles;
    int64_t in_large = size % tiles * (small + 1);
    return 1 + (position < in_large ? position / (small + 1)
                                    : size % tiles + (position - in_large) / small);
}

static int64_t literal_argument(const WindowFunction *function, size_t a, int64_t otherwise) {
    NodeList args = function->call->window_call.args;
    return a < args.count ? args.items[a]->literal.value.integer : otherwise;
}

static void compute_ranks(const Stretch *stretch, const WindowFunction *function) {
    Vector result = vector_from(function->result, stretch->start);
    int32_t *integers = result.values;
    double *reals = result.values;
    int32_t dense = 0;
    for (RowId row = 0; row < stretch->count; row++) {
        Extent partition = stretch->partitions[row];
        Extent peers = stretch->peers[row];
        RowId size = partition.end - partition.start;
        switch (function->id) {
        case WINDOW_ROW_NUMBER:
            integers[row] = (int32_t)(row - partition.start + 1);
            break;
        case WINDOW_RANK:
            integers[row] = (int32_t)(peers.start - partition.start + 1);
            break;
        case WINDOW_DENSE_RANK:
            integers[row] = dense = row == partition.start ? 1 : dense + (row == peers.start);
            break;
        case WINDOW_PERCENT_RANK:
            reals[row] = size > 1 ? (double)(peers.start - partition.start) / (size - 1) : 0;
            break;
        case WINDOW_CUME_DIST:
            reals[row] = (double)(peers.end - partition.start) / size;
            break;
        default:
            integers[row] =
                (int32_t)tile_of(row - partition.start, size, literal_argument(function, 0, 1));
        }
    }
}

/* ---- The values of other rows ---- */

/* With no `from`, sets a NULL. */
ALWAYS_INLINE void copy_value(const Vector *into, size_t row, const Vector *from, size_t from_row) {
    into->nulls[row] = !from || vector_is_null(from, from_row);
    if (layout_has_words(into->layout)) {
        word_store(into->values, into->layout, row, from ? key_word(from, from_row) : 0);
    } else if (into->layout == LAYOUT_INT128) {
        ((Int128 *)into->values)[row] = from ? key_wide(from, from_row) : 0;
    } else {
        ((String *)into->values)[row] =
            into->nulls[row] ? (String){.head = 0, .tail = 0} : *key_string(from, from_row);
    }
}

/* Lag, lead and nth_value count among all rows, or under IGNORE NULLS, among those with a value. */
static void compute_neighbours(Context *cx, const Stretch *stretch,
                               const WindowFunction *function) {
    Vector result = vector_from(function->result, stretch->start);
    Vector values = vector_from(function->arguments, stretch->start);
    bool skips = function->call->window_call.ignore_nulls;
    size_t bytes = (stretch->count + 1) * sizeof(RowId);
    RowId *counted = arena_allocate(cx, stretch->scratch, bytes);
    RowId *before = arena_allocate(cx, stretch->scratch, bytes); /* how many of those precede */
    before[0] = 0;
    for (RowId row = 0; row < stretch->count; row++) {
        counted[before[row]] = row;
        before[row + 1] = before[row] + !(skips && vector_is_null(&values, row));
    }
    int64_t step = literal_argument(function, 1, 1) * (function->id == WINDOW_LAG ? -1 : 1);
    const Vector *defaults =
        function->call->window_call.args.count > 2 ? &function->arguments[2] : nullptr;
    for (RowId row = 0; row < stretch->count; row++) {
        Extent within = stretch->partitions[row];
        int64_t at = step > 0 ? before[row + 1] + step - 1 : before[row] + step;
        if (function->id == WINDOW_NTH_VALUE) {
            within = stretch->frames[row];
            at = before[within.start] + step - 1;
        }
        if (step == 0) {
            copy_value(&result, row, &values, row);
        } else if (at >= before[within.start] && at < before[within.end]) {
            copy_value(&result, row, &values, counted[at]);
        } else {
            copy_value(&result, row, defaults, stretch->start + row);
        }
    }
}

/* ---- Aggregates ---- */

/* A queue of states made of two stacks. Each state before `middle` holds its row and those after it
 * up to there; `back` holds the rows from there up to `end`; later states hold their own row. */
typedef struct Queue {
    const Aggregate *call;
    size_t size;
    char *states, *back;
    RowId middle, end;
} Queue;

static void *zeroed_scratch(Context *cx, const Stretch *stretch, size_t bytes) {
    return memset(arena_allocate(cx, stretch->scratch, bytes), 0, bytes);
}

static Queue queue_rows(Context *cx, const Stretch *stretch, const WindowFunction *function) {
    const Aggregate *call = &function->aggregate;
    size_t size = call->accumulator->size;
    Queue queue = {call, size, .states = zeroed_scratch(cx, stretch, (stretch->count + 1) * size)};
    queue.back = queue.states + stretch->count * size;
    Vector *arguments = zeroed_scratch(cx, stretch, call->argument_count * sizeof(Vector));
    VectorBuffer *buffers = zeroed_scratch(cx, stretch, call->argument_count * sizeof *buffers);
    GroupId own[BATCH_ROWS];
    RowIndex rows[BATCH_ROWS];
    for (size_t row = 0; row < MIN(stretch->count, BATCH_ROWS); row++) {
        own[row] = (GroupId)row;
    }
    Arena *heap = cx->arena;
    for (size_t start = 0; start < stretch->count; start += BATCH_ROWS) {
        check_cancelled(cx);
        for (size_t a = 0; a < call->argument_count; a++) {
            arguments[a] = vector_from(&function->arguments[a], stretch->start + start);
        }
        cx->arena = stretch->scratch;
        Selection counted =
            aggregate_prepare(cx, call, arguments,
                              first_rows(MIN(stretch->count - start, BATCH_ROWS)), buffers, rows);
        call->accumulator->update(cx, call, (States){queue.states + start * size, size}, own,
                                  arguments, counted);
        cx->arena = heap;
    }
    return queue;
}

static inline void copy_state(char *into, const char *from, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        *(uint64_t *)(into + at) = from ? *(const uint64_t *)(from + at) : 0;
    }
}

static void frame_state(Context *cx, Queue *queue, Extent frame, char *state) {
    const Aggregate *call = queue->call;
    size_t size = queue->size;
    if (frame.start >= frame.end) {
        copy_state(state, nullptr, size);
        return;
    }
    if (frame.start > queue->middle) {
        for (RowId row = queue->end; row > frame.start + 1; row--) {
            call->accumulator->combine(cx, call, queue->states + (row - 2) * size,
                                       queue->states + (row - 1) * size);
        }
        queue->middle = queue->end = MAX(queue->end, frame.start);
        copy_state(queue->back, nullptr, size);
    }
    for (; queue->end < frame.end; queue->end++) {
        call->accumulator->combine(cx, call, queue->back, queue->states + queue->end * size);
    }
    if (frame.start < queue->middle) {
        copy_state(state, queue->states + frame.start * size, size);
        call->accumulator->combine(cx, call, state, queue->back);
    } else {
        copy_state(state, queue->back, size);
    }
}

/* Rows that have the same frame as the one before share its result. */
static void compute_aggregate(Context *cx, const Stretch *stretch, const WindowFunction *function) {
    Queue queue = queue_rows(cx, stretch, function);
    Vector result = vector_from(function->result, stretch->start);
    const Extent *frames = stretch->frames;
    char *states =
        arena_allocate(cx, stretch->scratch, MIN(stretch->count, BATCH_ROWS) * queue.size);
    RowId ends[BATCH_ROWS];
    VectorBuffer buffer = {};
    Arena *heap = cx->arena;
    for (RowId row = 0; row < stretch->count;) {
        check_cancelled(cx);
        cx->arena = stretch->scratch;
        size_t count = 0;
        for (RowId next = row; next < stretch->count && count < BATCH_ROWS; ends[count++] = next) {
            Extent frame = frames[next];
            frame_state(cx, &queue, frame, states + count * queue.size);
            while (next < stretch->count && frames[next].start == frame.start &&
                   frames[next].end == frame.end) {
                next++;
            }
        }
        vector_in_buffer(cx, result.type, &buffer);
        cx->arena = heap;
        Vector values = aggregate_results(cx, queue.call, (States){states, queue.size},
                                          first_rows(count), &buffer);
        for (size_t i = 0; i < count; i++) {
            for (; row < ends[i]; row++) {
                copy_value(&result, row, &values, i);
            }
        }
    }
}

/* One over whole partitions is quicker as an aggregate, which needs no sort. */
static bool is_moving_percentile(const WindowFunction *function) {
    return (function->id == AGGREGATE_MEDIAN || function->id == AGGREGATE_PERCENTILE) &&
           (function->start.kind != BOUND_KIND_UNBOUNDED_PRECEDING ||
            function->end.kind != BOUND_KIND_UNBOUNDED_FOLLOWING);
}

static void compute_percentile(Context *cx, const Stretch *stretch,
                               const WindowFunction *function) {
    Vector result = vector_from(function->result, stretch->start);
    Arena *heap = use_arena(cx, stretch->scratch);
    MovingPercentile *moving = moving_percentile_create(
        cx, vector_from(function->arguments, stretch->start), stretch->count);
    use_arena(cx, heap);
    for (RowId row = 0; row < stretch->count; row++) {
        check_cancelled(cx);
        Extent frame = stretch->frames[row];
        vector_set(
            &result, row,
            moving_percentile_of(moving, frame.start, frame.end, function->aggregate.fraction));
    }
}

/* ---- The operator ---- */

static bool is_rank(FunctionId id) { return id >= WINDOW_ROW_NUMBER && id <= WINDOW_NTILE; }

/* Takes the partitions that start within the block. */
static void compute_block(Context *cx, void *argument, size_t start, size_t end) {
    const Window *window = argument;
    while (start < end && window->boundaries[start] != STARTS_PARTITION) {
        start++;
    }
    if (start == end) {
        return;
    }
    while (window->boundaries[end] != STARTS_PARTITION) {
        end++;
    }
    Arena *lasting = arena_child(cx, cx->arena);
    Stretch stretch = {window, start, end - start, .scratch = lasting};
    stretch.partitions = find_extents(cx, &stretch, STARTS_PARTITION);
    stretch.peers = find_extents(cx, &stretch, STARTS_PEERS);
    stretch.frames = arena_allocate(cx, lasting, stretch.count * sizeof(Extent));
    stretch.scratch = arena_child(cx, lasting);
    for (size_t f = 0; f < window->functions.count; f++) {
        const WindowFunction *function = &window->functions.items[f];
        check_cancelled(cx);
        if (function->aggregate.accumulator || function->id == WINDOW_NTH_VALUE) {
            find_frames(&stretch, function);
        }
        if (is_moving_percentile(function)) {
            compute_percentile(cx, &stretch, function);
        } else if (function->aggregate.accumulator) {
            compute_aggregate(cx, &stretch, function);
        } else if (is_rank(function->id)) {
            compute_ranks(&stretch, function);
        } else {
            compute_neighbours(cx, &stretch, function);
        }
        arena_reset(stretch.scratch);
    }
    arena_free(lasting);
}

static FrameBound prepare_bound(Context *cx, Node *node, const Rows *rows, bool by_peers,
                                const Node *bound) {
    FrameBound result = {.kind = bound->bound.kind};
    if (!bound->bound.offset.count) {
        return result;
    }
    Node *offset = bound->bound.offset.items[0];
    if (!by_peers) {
        int64_t count = MIN(MAX(offset->literal.value.integer, -(int64_t)NO_ROW), (int64_t)NO_ROW);
        result.offset = result.kind == BOUND_KIND_PRECEDING ? -count : count;
        return result;
    }
    Node *key = bare_expr(node->window_exec.order.items[0]);
    key = type_equal(key->type, offset->type) ? key : make_cast(cx, key, offset->type);
    Vector *columns =
        evaluate_over(cx, rows, plan_output(cx, node->window_exec.input), NODES(cx, offset, key));
    result.limit = *sort_keys(cx, nodes_slice(node->window_exec.order, 0, 1), columns);
    result.key = &columns[1];
    return result;
}

static WindowFunction prepare_function(Context *cx, Node *node, const Rows *rows, const Node *call,
                                       Vector *result) {
    const Node *frame = call->window_call.frame;
    WindowFunction function = {
        .call = call, .id = call->window_call.function->id, .result = result};
    if (function_class(call->window_call.function) == FUNCTION_AGGREGATE) {
        function.aggregate = aggregate_of_call(cx, call);
    }
    function.arguments =
        evaluate_over(cx, rows, plan_output(cx, node->window_exec.input), call->window_call.args);
    function.by_peers = frame->frame.unit == FRAME_UNIT_PEERS;
    function.start = prepare_bound(cx, node, rows, function.by_peers, frame->frame.start);
    function.end = prepare_bound(cx, node, rows, function.by_peers, frame->frame.end);
    *result = rows_column(cx, call->type, rows->count, !is_rank(function.id));
    return function;
}

Rows collect_window(Context *cx, Execution *execution, Node *node, const Demand *demand) {
    NodeList inputs = plan_output(cx, node->window_exec.input);
    NodeList funcs = node->window_exec.funcs;
    NodeList partition = node->window_exec.partition;
    NodeList keys = nodes_concat(cx, partition, node->window_exec.order);
    Demand below = demand_none(cx, inputs.count);
    memcpy(below.needed, demand->needed, inputs.count);
    demand_refs(cx, &below, inputs, nodes_concat(cx, keys, funcs));
    for (size_t f = 0; f < demand->filters.count; f++) {
        PushedFilter filter = demand->filters.items[f];
        if (filter.column < inputs.count && nodes_contain(partition, inputs.items[filter.column])) {
            PUSH(cx, below.filters, filter);
        }
    }

    Rows rows = collect(cx, execution, node->window_exec.input, &below);
    size_t width = inputs.count + funcs.count;
    Rows result = {NEW_ARRAY(cx, Vector, width), width, .count = rows.count};
    memcpy(result.columns, rows.columns, inputs.count * sizeof(Vector));

    Window window = {rows.count, evaluate_over(cx, &rows, inputs, keys), partition.count,
                     keys.count, .boundaries = NEW_ARRAY(cx, uint8_t, rows.count + 1)};
    for (size_t c = inputs.count; c < width; c++) {
        if (demand->needed[c]) {
            Node *call = bare_expr(funcs.items[c - inputs.count]);
            PUSH(cx, window.functions, prepare_function(cx, node, &rows, call, &result.columns[c]));
        }
    }
    window.boundaries[0] = window.boundaries[rows.count] = STARTS_PARTITION;
    run_in_blocks(cx, rows.count, mark_boundaries, &window);
    run_in_blocks(cx, rows.count, compute_block, &window);
    for (Vector *column = result.columns + inputs.count; column < result.columns + width;
         column++) {
        column->nulls =
            column->nulls && memchr(column->nulls, 1, rows.count) ? column->nulls : nullptr;
    }
    current_measure(execution)->bytes += (int64_t)(rows_bytes(&result) - rows_bytes(&rows));
    return result;
}
