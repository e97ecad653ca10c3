/* Window functions: each row's value is worked out afresh from its sorted partition. */
#include "reference/evaluation.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/cast.h"

typedef struct Partition {
    Node *window;
    const Scope *scope;
    Rows rows; /* in the window's order */
    Rows keys; /* of that order, for each row */
} Partition;

/* One row of a partition, among its peers: the rows that tie with it. */
typedef struct Current {
    size_t row;
    size_t first_peer, end_of_peers;
    size_t peer_group;
} Current;

/* How many rows come before the bound's value, or for the frame's end, not after it. */
static size_t rows_up_to_value(Context *cx, const Partition *partition, Node *offset,
                               Current current, bool is_end) {
    Node *window = partition->window;
    Node *key = window->window.order.items[0];
    Scope row = scope_within(partition->scope, plan_output(cx, window->window.input),
                             partition->rows.items[current.row]);
    Value bound = reference_value(cx, offset, &row);
    size_t count = 0;
    for (size_t i = 0; i < partition->rows.count; i++) {
        Value value = cast_value(cx, key->type, offset->type, partition->keys.items[i].values[0]);
        int order = compare_by_key(key, offset->type, value, bound);
        count += is_end ? order <= 0 : order < 0;
    }
    return count;
}

/* The frame's first row, or the one after its last. */
static size_t frame_edge(Context *cx, const Partition *partition, const Node *frame,
                         Current current, bool is_end) {
    const Node *bound = is_end ? frame->frame.end : frame->frame.start;
    BoundKind kind = bound->bound.kind;
    if (kind == BOUND_KIND_UNBOUNDED_PRECEDING || kind == BOUND_KIND_UNBOUNDED_FOLLOWING) {
        return kind == BOUND_KIND_UNBOUNDED_PRECEDING ? 0 : partition->rows.count;
    }
    Node *offset = kind == BOUND_KIND_CURRENT_ROW ? nullptr : bound->bound.offset.items[0];
    if (frame->frame.unit == FRAME_UNIT_PEERS) {
        return offset   ? rows_up_to_value(cx, partition, offset, current, is_end)
               : is_end ? current.end_of_peers
                        : current.first_peer;
    }
    Int128 distance = offset ? offset->literal.value.integer : 0;
    Int128 edge =
        (Int128)current.row + is_end + (kind == BOUND_KIND_PRECEDING ? -distance : distance);
    return (size_t)MIN(MAX(edge, 0), (Int128)partition->rows.count);
}

/* The value of the `n`th row from `from` on that counts, going by `step`; NULL if there is none. */
static const Value *nth_from(const Node *call, Rows arguments, int64_t from, int step, int64_t n) {
    for (int64_t i = from; i >= 0 && i < (int64_t)arguments.count; i += step) {
        const Value *value = arguments.items[i].values;
        if (!(call->window_call.ignore_nulls && value->is_null) && --n == 0) {
            return value;
        }
    }
    return nullptr;
}

static Value shifted(const Node *call, Rows arguments, size_t row) {
    const Value *own = arguments.items[row].values;
    size_t count = call->window_call.args.count;
    int64_t distance = count > 1 ? own[1].integer : 1;
    int step = (distance < 0) == (call_function(call)->id == WINDOW_LAG) ? 1 : -1;
    const Value *value =
        distance ? nth_from(call, arguments, (int64_t)row + step, step, MAX(distance, -distance))
                 : own;
    return value ? *value : count > 2 ? own[2] : value_null();
}

/* The first buckets hold one row more than the others. */
static int64_t bucket_of(size_t row, size_t rows, size_t buckets) {
    size_t size = rows / buckets;
    size_t in_larger = rows % buckets * (size + 1);
    return (int64_t)(row < in_larger ? row / (size + 1)
                                     : rows % buckets + (row - in_larger) / size) +
           1;
}

static Value window_value(Context *cx, const Partition *partition, Node *call, Rows arguments,
                          Current current) {
    size_t count = partition->rows.count;
    FunctionId id = call_function(call)->id;
    switch (id) {
    case WINDOW_ROW_NUMBER:
        return value_integer((int64_t)current.row + 1);
    case WINDOW_RANK:
        return value_integer((int64_t)current.first_peer + 1);
    case WINDOW_DENSE_RANK:
        return value_integer((int64_t)current.peer_group + 1);
    case WINDOW_PERCENT_RANK:
        return value_real(count > 1 ? (double)current.first_peer / (double)(count - 1) : 0);
    case WINDOW_CUME_DIST:
        return value_real((double)current.end_of_peers / (double)count);
    case WINDOW_NTILE:
        return value_integer(bucket_of(
            current.row, count,
            call->window_call.args.count ? (size_t)arguments.items[0].values[0].integer : 1));
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return shifted(call, arguments, current.row);
    default:
        break;
    }
    size_t start = frame_edge(cx, partition, call->window_call.frame, current, false);
    size_t end = frame_edge(cx, partition, call->window_call.frame, current, true);
    Rows frame = {.items = arguments.items + start, .count = end > start ? end - start : 0};
    if (id != WINDOW_NTH_VALUE) {
        return reference_fold(cx, call, frame);
    }
    const Value *value = nth_from(call, frame, 0, 1, arguments.items[0].values[1].integer);
    return value ? *value : value_null();
}

static bool tells_peers_apart(const Node *call) {
    FunctionId id = call_function(call)->id;
    if (id >= WINDOW_ROW_NUMBER) {
        return id == WINDOW_ROW_NUMBER || id >= WINDOW_NTILE;
    }
    const Node *frame = call->window_call.frame;
    bool is_whole = frame->frame.start->bound.kind == BOUND_KIND_UNBOUNDED_PRECEDING &&
                    frame->frame.end->bound.kind == BOUND_KIND_UNBOUNDED_FOLLOWING;
    return depends_on_order(call) || (frame->frame.unit == FRAME_UNIT_ROWS && !is_whole);
}

static void add_partition(Context *cx, Rows *result, Node *window, Rows members,
                          const Scope *scope) {
    Node *input = window->window.input;
    NodeList columns = plan_output(cx, input);
    NodeList funcs = window->window.funcs;
    Rows keys = reference_project(cx, window->window.order, input, members, scope);
    Groups peers = group_rows(cx, window->window.order, keys);
    Group sorted = {.items = peers.items[0].items, .count = members.count};
    Partition partition = {window, scope, rows_of_group(cx, members, sorted),
                           rows_of_group(cx, keys, sorted)};

    size_t first = result->count;
    for (size_t i = 0; i < members.count; i++) {
        PUSH(cx, *result,
             rows_side_by_side(cx, partition.rows.items[i], columns.count,
                               row_of_nulls(cx, funcs.count), funcs.count));
    }
    for (size_t i = 0; i < funcs.count; i++) {
        Node *call = funcs.items[i]->alias.child;
        Rows arguments =
            reference_project(cx, call->window_call.args, input, partition.rows, scope);
        for (Current current = {}; current.peer_group < peers.count; current.peer_group++) {
            size_t count = peers.items[current.peer_group].count;
            current.first_peer = current.end_of_peers;
            current.end_of_peers += count;
            if (tells_peers_apart(call) &&
                !all_rows_alike(columns, partition.rows.items + current.first_peer, count)) {
                scope->evaluation->is_arbitrary = true;
            }
            for (; current.row < current.end_of_peers; current.row++) {
                check_cancelled(cx);
                result->items[first + current.row].values[columns.count + i] =
                    window_value(cx, &partition, call, arguments, current);
            }
        }
    }
}

Rows reference_window(Context *cx, Node *window, const Scope *scope) {
    NodeList partition = window->window.partition;
    Rows input = reference_rows(cx, window->window.input, scope);
    Groups groups = group_rows(
        cx, partition, reference_project(cx, partition, window->window.input, input, scope));
    Rows rows = {};
    for (size_t i = 0; i < groups.count; i++) {
        add_partition(cx, &rows, window, rows_of_group(cx, input, groups.items[i]), scope);
    }
    return rows;
}
