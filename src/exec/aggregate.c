/* Hash and sort aggregates.
 *
 * Each thread aggregates into a table of its own, and the tables are merged at the end. DISTINCT
 * takes a step more: the keys and arguments go to a table with no states, and its merged groups are
 * then aggregated as if they were the input. */
#include "exec/calls.h"
#include "exec/sources.h"
#include "runtime/group_table.h"

enum {
    SIZE_BITS = 12,              /* enough to count a batch's rows */
    FEW_GROUPS = 64 / SIZE_BITS, /* so that their sizes fit one register */
    MORSEL_GROUPS = 8 * BATCH_ROWS
};

typedef struct Call {
    Aggregate aggregate;
    size_t offset;         /* of its state */
    size_t first_argument; /* among those of its feed */
} Call;

/* The calls that see the same rows: those with one FILTER, and if DISTINCT, equal arguments. */
typedef struct Feed {
    NodeList filter;
    NodeBuilder arguments;
    ARRAY(Call) calls;
    bool distinct;
    GroupLayout layout; /* of the distinct rows */
} Feed;

typedef struct Aggregator {
    Operator base;
    AggregateMode mode;
    NodeList keys, inputs;
    ARRAY(Feed) feeds;
    Call *outputs; /* a call that nobody needs has no accumulator */
    size_t output_count, state_size;
    GroupLayout layout;
    const bool *needed;
    bool sorted, serial;
    bool groups_come_later; /* the first feed is DISTINCT and will bring them all */
} Aggregator;

typedef struct FeedLocal {
    Predicate *filter;
    Evaluator *evaluator;
    VectorBuffer *buffers;
    Vector *vectors; /* room for the keys and the arguments */
    GroupTable *distinct;
} FeedLocal;

typedef struct AggregatorLocal {
    Evaluator *keys;
    GroupTable *table;
    FeedLocal *feeds;
    GroupId groups[BATCH_ROWS];
} AggregatorLocal;

/* ---- From the plan to feeds ---- */

Aggregate aggregate_of_call(Context *cx, const Node *call) {
    bool windowed = call->kind == NODE_WINDOW_CALL;
    NodeList args = windowed ? call->window_call.args : call->aggregate_call.args;
    FunctionId id = (windowed ? call->window_call.function : call->aggregate_call.function)->id;

    const Value *option = nullptr;
    Value ignores_nulls = value_integer(true);
    if (windowed && call->window_call.ignore_nulls) {
        option = &ignores_nulls;
    } else if (args.count == 2 && args.items[1]->kind == NODE_LITERAL) {
        option = &args.items[1]->literal.value;
    }
    Aggregate aggregate = aggregate_make(id, expr_types(cx, args), args.count, option, call->type);
    aggregate.span = call->span;
    return aggregate;
}

static Feed *feed_for(Context *cx, Aggregator *self, NodeList filter, bool distinct,
                      NodeList args) {
    for (size_t f = 0; f < self->feeds.count; f++) {
        Feed *feed = &self->feeds.items[f];
        if (feed->distinct == distinct && nodes_equal(feed->filter, filter) &&
            (!distinct || nodes_equal(node_list(feed->arguments), args))) {
            return feed;
        }
    }
    PUSH(cx, self->feeds, (Feed){.filter = filter, .distinct = distinct});
    return &self->feeds.items[self->feeds.count - 1];
}

static bool shares_state(const Feed *feed, const Call *call, const Aggregate *other,
                         NodeList args) {
    const Accumulator *accumulator = other->accumulator;
    bool serves_several = accumulator == &exact_sum_accumulator ||
                          accumulator == &real_sum_accumulator ||
                          accumulator == &moments_accumulator;
    return serves_several && call->aggregate.accumulator == accumulator &&
           node_equal(feed->arguments.items[call->first_argument], args.items[0]);
}

static Call add_call(Context *cx, Aggregator *self, Node *expr) {
    Node *node = expr->kind == NODE_PARTIAL_CALL ? expr->partial_call.call
                 : expr->kind == NODE_MERGE_CALL ? expr->merge_call.call
                                                 : expr;
    Call call = {.aggregate = aggregate_of_call(cx, node)};
    const Function *function = node->aggregate_call.function;
    NodeList args = nodes_slice(node->aggregate_call.args, 0, call.aggregate.argument_count);
    self->serial |=
        function_has(function, TRAIT_ORDER_MATTERS) && function->id != AGGREGATE_ANY_VALUE;
    Feed *feed = nullptr;
    if (expr->kind == NODE_MERGE_CALL) {
        args = NODES(cx, expr->merge_call.state);
        feed = feed_for(cx, self, NO_NODES, false, args);
    } else {
        feed = feed_for(cx, self, node->aggregate_call.filter, node->aggregate_call.distinct, args);
        for (size_t c = 0; c < feed->calls.count; c++) {
            if (shares_state(feed, &feed->calls.items[c], &call.aggregate, args)) {
                call.offset = feed->calls.items[c].offset;
                return call;
            }
        }
    }
    if (!feed->distinct || !feed->calls.count) {
        call.first_argument = feed->arguments.count;
        FOR_EACH(arg, args) { PUSH(cx, feed->arguments, arg); }
    }
    call.offset = self->state_size;
    self->state_size += call.aggregate.accumulator->size;
    PUSH(cx, feed->calls, call);
    return call;
}

static GroupLayout layout_for(Context *cx, NodeList keys, size_t state_size) {
    return group_layout(cx, expr_types(cx, keys), keys.count, state_size);
}

/* Returns what the aggregate asks of its input. */
static Demand plan_feeds(Context *cx, Aggregator *self, Node *node, const Demand *demand) {
    NodeList aggs = node->aggregate_exec.aggs;
    self->outputs = NEW_ARRAY(cx, Call, aggs.count);
    self->output_count = aggs.count;
    for (size_t a = 0; a < aggs.count; a++) {
        if (demand->needed[self->keys.count + a]) {
            self->outputs[a] = add_call(cx, self, bare_expr(aggs.items[a]));
        }
    }
    self->layout = layout_for(cx, self->keys, self->state_size);
    self->sorted = node->kind == NODE_SORT_AGGREGATE && self->keys.count;
    self->serial |= self->sorted;
    self->groups_come_later = self->feeds.count && !self->feeds.items[0].filter.count;

    Demand below = demand_none(cx, self->inputs.count);
    demand_refs(cx, &below, self->inputs, self->keys);
    for (size_t f = 0; f < self->feeds.count; f++) {
        Feed *feed = &self->feeds.items[f];
        NodeList arguments = node_list(feed->arguments);
        demand_refs(cx, &below, self->inputs, nodes_concat(cx, feed->filter, arguments));
        if (feed->distinct) {
            feed->layout = layout_for(cx, nodes_concat(cx, self->keys, arguments), 0);
        }
        self->sorted &= !feed->distinct;
        self->groups_come_later &= feed->distinct;
    }
    for (size_t f = 0; f < demand->filters.count; f++) {
        PushedFilter filter = demand->filters.items[f];
        if (filter.column < self->keys.count) {
            demand_filter(cx, &below, self->inputs, self->keys.items[filter.column], filter.keys);
        }
    }
    below.serial = self->serial;
    return below;
}

/* ---- Taking rows in ---- */

static void open_aggregator(Context *cx, Operator *base, void *argument) {
    const Aggregator *self = (const Aggregator *)base;
    AggregatorLocal *local = argument;
    local->keys = evaluator_create(cx, self->keys, self->inputs);
    local->table = group_table_create(cx, cx->arena, &self->layout, self->sorted);
    local->feeds = NEW_ARRAY(cx, FeedLocal, self->feeds.count);
    for (size_t f = 0; f < self->feeds.count; f++) {
        const Feed *feed = &self->feeds.items[f];
        local->feeds[f] = (FeedLocal){
            .filter =
                feed->filter.count ? predicate_create(cx, feed->filter, self->inputs) : nullptr,
            .evaluator = evaluator_create(cx, node_list(feed->arguments), self->inputs),
            .buffers = NEW_ARRAY(cx, VectorBuffer, feed->arguments.count),
            .vectors = NEW_ARRAY(cx, Vector, self->keys.count + feed->arguments.count),
            .distinct =
                feed->distinct ? group_table_create(cx, cx->arena, &feed->layout, false) : nullptr};
    }
    if (!self->keys.count) {
        group_table_find(cx, local->table, nullptr, first_rows(1), local->groups);
    }
}

/* What keys and states point to outlives the tables, in the thread's heap. */
static void find_groups(Context *cx, const Aggregator *self, GroupTable *table, const Vector *keys,
                        Selection selection, GroupId *groups) {
    if (table->layout->key_count && selection.count) {
        Arena *outer = use_arena(cx, &this_thread(cx, &self->base)->heap);
        group_table_find(cx, table, keys, selection, groups);
        cx->arena = outer;
    }
}

static void merge_states(Context *cx, const Aggregate *call, States states, const GroupId *groups,
                         const Vector *partial, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        if (!vector_is_null(partial, row)) {
            aggregate_merge(cx, call, state_of(states, groups, row), key_string(partial, row));
        }
    }
}

static void update_calls(Context *cx, const Aggregator *self, const Feed *feed, FeedLocal *local,
                         States states, const GroupId *groups, const Vector *arguments,
                         Selection selection) {
    Arena *outer = cx->arena;
    RowIndex rows[BATCH_ROWS];
    for (const Call *call = feed->calls.items; call < feed->calls.items + feed->calls.count;
         call++) {
        const Aggregate *aggregate = &call->aggregate;
        States own = {states.first + call->offset, states.stride};
        Selection counted = selection;
        if (self->mode != AGGREGATE_MODE_FINAL) {
            memcpy(local->vectors, &arguments[call->first_argument],
                   aggregate->argument_count * sizeof(Vector));
            counted = aggregate_prepare(cx, aggregate, local->vectors, selection,
                                        &local->buffers[call->first_argument], rows);
        }
        cx->arena = &this_thread(cx, &self->base)->heap;
        if (self->mode == AGGREGATE_MODE_FINAL) {
            merge_states(cx, aggregate, own, groups, &arguments[call->first_argument], counted);
        } else {
            aggregate->accumulator->update(cx, aggregate, own, groups, local->vectors, counted);
        }
        cx->arena = outer;
    }
}

/* With few groups, it pays to sort the rows by group once and add each lot up in registers. */
VECTORIZED static void update_feed(Context *cx, const Aggregator *self, AggregatorLocal *local,
                                   size_t f, const Vector *arguments, Selection selection) {
    const Feed *feed = &self->feeds.items[f];
    const GroupTable *table = local->table;
    States states = {group_states(table, 0), self->layout.stride};
    if (table->count == 1 || table->count > FEW_GROUPS || feed->calls.count < 3 ||
        selection.count < BATCH_ROWS / 8) {
        update_calls(cx, self, feed, &local->feeds[f], states,
                     table->count == 1 ? nullptr : local->groups, arguments, selection);
        return;
    }
    RowIndex lots[FEW_GROUPS][BATCH_ROWS + 32];
    const uint64_t size_mask = (1 << SIZE_BITS) - 1;
    uint64_t sizes = 0;
    FOR_NTH_ROW(i, row, selection, {
        GroupId group = local->groups[row];
        lots[group][sizes >> (SIZE_BITS * group) & size_mask] = (RowIndex)row;
        sizes += 1ULL << (SIZE_BITS * group);
    });
    for (size_t group = 0; group < table->count; group++) {
        states.first = group_states(table, group);
        update_calls(cx, self, feed, &local->feeds[f], states, nullptr, arguments,
                     (Selection){lots[group], sizes >> (SIZE_BITS * group) & size_mask});
    }
}

static void push_aggregated(Context *cx, Operator *base, void *argument, const Batch *batch) {
    const Aggregator *self = (const Aggregator *)base;
    AggregatorLocal *local = argument;
    const Vector *keys = evaluator_run(cx, local->keys, batch->columns, batch->selection);
    if (!self->groups_come_later) {
        find_groups(cx, self, local->table, keys, batch->selection, local->groups);
    }
    for (size_t f = 0; f < self->feeds.count; f++) {
        FeedLocal *feed = &local->feeds[f];
        Selection rows = batch->selection;
        if (feed->filter) {
            rows = predicate_filter(cx, feed->filter, batch->columns, rows);
        }
        if (!rows.count) {
            continue;
        }
        const Vector *arguments = evaluator_run(cx, feed->evaluator, batch->columns, rows);
        if (!feed->distinct) {
            update_feed(cx, self, local, f, arguments, rows);
            continue;
        }
        GroupId unused[BATCH_ROWS];
        for (size_t k = 0; k < feed->distinct->layout->key_count; k++) {
            feed->vectors[k] = k < self->keys.count ? keys[k] : arguments[k - self->keys.count];
        }
        find_groups(cx, self, feed->distinct, feed->vectors, rows, unused);
    }
}

size_t aggregator_state_offset(const Operator *aggregator, size_t position) {
    const Call *call = &((const Aggregator *)aggregator)->outputs[position];
    return call->aggregate.accumulator ? call->offset : SIZE_MAX;
}

States aggregator_find_groups(Context *cx, Operator *aggregator, const Vector *keys,
                              Selection selection, const GroupId **groups) {
    const Aggregator *self = (const Aggregator *)aggregator;
    AggregatorLocal *local = operator_local(cx, aggregator);
    find_groups(cx, self, local->table, keys, selection, local->groups);
    *groups = local->groups;
    return (States){group_states(local->table, 0), self->layout.stride};
}

static void add_seeds(Context *cx, Aggregator *self, NodeList seeds) {
    if (!seeds.count && (self->keys.count || self->mode == AGGREGATE_MODE_PARTIAL)) {
        return;
    }
    AggregatorLocal *local = operator_local(cx, &self->base);
    Rows keys = rows_of_literals(cx, self->keys, seeds);
    Batch batch = {.columns = NEW_ARRAY(cx, Vector, keys.column_count)};
    for (size_t start = 0; start < keys.count; start += BATCH_ROWS) {
        rows_view(&keys, start, keys.count, &batch);
        find_groups(cx, self, local->table, batch.columns, batch.selection, local->groups);
    }
}

/* ---- Reading tables out ---- */

typedef struct TablePart {
    const GroupTable *table;
    size_t start;
} TablePart;

/* A source of the groups of all threads: those of the result, or of one DISTINCT feed. */
typedef struct GroupReader {
    Operator base;
    Aggregator *aggregator;
    size_t feed; /* SIZE_MAX for the result */
    size_t width;
    ARRAY(TablePart) morsels;
} GroupReader;

typedef struct ReaderLocal {
    Vector *columns;
    VectorBuffer *buffers;
} ReaderLocal;

static void open_reader(Context *cx, Operator *base, void *local) {
    size_t width = ((GroupReader *)base)->width;
    *(ReaderLocal *)local =
        (ReaderLocal){NEW_ARRAY(cx, Vector, width), NEW_ARRAY(cx, VectorBuffer, width)};
}

static Vector states_as_binary(Context *cx, const Call *call, States states, Selection selection,
                               VectorBuffer *buffer) {
    Vector vector = vector_in_buffer(cx, type_of(TYPE_BINARY), buffer);
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        ((String *)vector.values)[row] =
            string_view(states.first + row * states.stride, call->aggregate.accumulator->size);
    }
    vector.nulls = nullptr;
    vector.stable = false;
    return vector;
}

static void read_results(Context *cx, const Aggregator *self, ReaderLocal *local, TablePart part,
                         Selection live) {
    for (size_t c = self->keys.count; c < self->keys.count + self->output_count; c++) {
        const Call *call = &self->outputs[c - self->keys.count];
        States states = {group_states(part.table, part.start) + call->offset, self->layout.stride};
        if (!self->needed[c]) {
            continue;
        }
        if (self->mode == AGGREGATE_MODE_PARTIAL) {
            local->columns[c] = states_as_binary(cx, call, states, live, &local->buffers[c]);
            continue;
        }
        vector_in_buffer(cx, call->aggregate.result, &local->buffers[c]);
        Arena *outer = use_arena(cx, &this_thread(cx, &self->base)->heap);
        local->columns[c] =
            aggregate_results(cx, &call->aggregate, states, live, &local->buffers[c]);
        cx->arena = outer;
    }
}

static void aggregate_distinct_rows(Context *cx, Aggregator *self, size_t f, const Batch *batch) {
    AggregatorLocal *local = operator_local(cx, &self->base);
    Arena *outer = use_arena(cx, local->table->arena);
    find_groups(cx, self, local->table, batch->columns, batch->selection, local->groups);
    update_feed(cx, self, local, f, batch->columns + self->keys.count, batch->selection);
    cx->arena = outer;
}

static void read_groups(Context *cx, Operator *base, void *argument, size_t morsel) {
    const GroupReader *reader = (const GroupReader *)base;
    Aggregator *self = reader->aggregator;
    ReaderLocal *local = argument;
    TablePart part = reader->morsels.items[morsel];
    RowIndex rows[BATCH_ROWS];
    for (size_t end = MIN(part.start + MORSEL_GROUPS, part.table->count);
         part.start < end && !should_stop(cx, base); part.start += BATCH_ROWS) {
        Batch batch = {local->columns, reader->width,
                       group_table_live(part.table, part.start, rows)};
        if (!batch.selection.count) {
            continue;
        }
        for (size_t k = 0; k < part.table->layout->key_count; k++) {
            if (reader->feed != SIZE_MAX || self->needed[k]) {
                local->columns[k] =
                    group_table_keys(cx, part.table, k, part.start, &local->buffers[k]);
            }
        }
        if (reader->feed == SIZE_MAX) {
            read_results(cx, self, local, part, batch.selection);
            push(cx, base->consumer, &batch);
        } else {
            aggregate_distinct_rows(cx, self, reader->feed, &batch);
        }
    }
}

static void combine_groups(Context *cx, const void *argument, char *into, const char *from) {
    const Aggregator *self = argument;
    for (size_t f = 0; self && f < self->feeds.count; f++) {
        const Feed *feed = &self->feeds.items[f];
        for (size_t c = 0; c < feed->calls.count; c++) {
            const Call *call = &feed->calls.items[c];
            call->aggregate.accumulator->combine(cx, &call->aggregate, into + call->offset,
                                                 from + call->offset);
        }
    }
}

static void merge_and_read(Context *cx, Aggregator *self, size_t feed, bool serial,
                           Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(ReaderLocal), .open = open_reader, .run_morsel = read_groups};
    Execution *execution = self->base.execution;
    GroupReader *reader = operator_create(cx, execution, &type, sizeof *reader, consumer);
    reader->aggregator = self;
    reader->feed = feed;
    reader->width = feed == SIZE_MAX ? self->keys.count + self->output_count
                                     : self->feeds.items[feed].layout.key_count;
    ARRAY(GroupTable *) tables = {};
    size_t groups = 0;
    for (size_t t = 0; t < execution->thread_count; t++) {
        const AggregatorLocal *local = self->base.threads[t].local;
        GroupTable *table = !local             ? nullptr
                            : feed == SIZE_MAX ? local->table
                                               : local->feeds[feed].distinct;
        if (!table || !table->count) {
            continue;
        }
        PUSH(cx, tables, table);
        groups += table->count;
        for (size_t start = 0; start < table->count; start += MORSEL_GROUPS) {
            PUSH(cx, reader->morsels, (TablePart){table, start});
        }
    }
    if (feed != SIZE_MAX || self->mode != AGGREGATE_MODE_PARTIAL) {
        group_tables_merge(cx, tables.items, tables.count, combine_groups,
                           feed == SIZE_MAX ? self : nullptr);
    }
    run_morsels(cx, &reader->base, reader->morsels.count, serial || groups <= BATCH_ROWS);
}

void produce_aggregate(Context *cx, Execution *execution, Node *node, const Demand *demand,
                       Operator *consumer) {
    static const OperatorType type = {.local_size = sizeof(AggregatorLocal),
                                      .zeroed_size = offsetof(AggregatorLocal, groups),
                                      .open = open_aggregator,
                                      .push = push_aggregated};
    Aggregator *self = operator_create(cx, execution, &type, sizeof *self, nullptr);
    self->mode = node->aggregate_exec.mode;
    self->keys = node->aggregate_exec.keys;
    self->inputs = plan_output(cx, node->aggregate_exec.input);
    self->needed = demand->needed;
    Demand below = plan_feeds(cx, self, node, demand);
    produce(cx, execution, node->aggregate_exec.input, &below, &self->base);
    for (size_t f = 0; f < self->feeds.count; f++) {
        if (self->feeds.items[f].distinct) {
            merge_and_read(cx, self, f, self->serial, nullptr);
        }
    }
    add_seeds(cx, self, node->aggregate_exec.seeds);
    current_measure(execution)->bytes += (int64_t)operator_bytes(&self->base);
    merge_and_read(cx, self, SIZE_MAX, demand->serial, consumer);
    operator_close(&self->base);
}
