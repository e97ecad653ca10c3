/* The leaves of a plan: tables, indexes, ranges and literal rows. */
#include "exec/sources.h"

/* ---- Tables ---- */

typedef struct TableSource {
    Operator base;
    Scan *scan;
    const Demand *demand;
    bool backwards;
} TableSource;

static void open_scan(Context *cx, Operator *self, void *local) {
    *(ScanCursor **)local = scan_cursor_create(cx, ((TableSource *)self)->scan);
}

/* Under a threshold, the other columns are read only for the rows that pass it. */
static void push_screened(Context *cx, TableSource *source, ScanCursor *cursor, Batch batch) {
    const Threshold *threshold = &source->demand->threshold;
    RowIndex rows[BATCH_ROWS];
    batch.selection =
        threshold_apply(cx, threshold, &batch.columns[threshold->column], batch.selection, rows);
    for (size_t c = 0; batch.selection.count && c < batch.column_count; c++) {
        if (source->demand->needed[c] && c != threshold->column) {
            scan_load(cx, cursor, c, batch.selection);
        }
    }
    push(cx, source->base.consumer, &batch);
}

static void scan_morsel(Context *cx, Operator *self, void *local, size_t morsel) {
    TableSource *source = (TableSource *)self;
    ScanCursor *cursor = *(ScanCursor **)local;
    size_t place = source->backwards ? scan_morsel_count(source->scan) - 1 - morsel : morsel;
    this_thread(cx, self)->order += place - morsel;
    scan_seek(cx, cursor, place);
    for (const Batch *batch = nullptr; !should_stop(cx, self) && (batch = scan_next(cx, cursor));) {
        if (source->demand->threshold.top) {
            push_screened(cx, source, cursor, *batch);
        } else {
            push(cx, self->consumer, batch);
        }
    }
}

void produce_scan(Context *cx, Execution *execution, Node *node, const Demand *demand,
                  Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(ScanCursor *), .open = open_scan, .run_morsel = scan_morsel};
    NodeList columns = node->table_scan.columns;
    bool *deferred = NEW_ARRAY(cx, bool, columns.count);
    for (size_t c = 0; c < columns.count; c++) {
        deferred[c] = demand->threshold.top ? c != demand->threshold.column : !demand->needed[c];
    }
    ScanKeyFilter *filters = NEW_ARRAY(cx, ScanKeyFilter, demand->filters.count);
    for (size_t f = 0; f < demand->filters.count; f++) {
        PushedFilter pushed = demand->filters.items[f];
        filters[f] = (ScanKeyFilter){pushed.column, build_keys_filter(cx, pushed.keys)};
    }
    ScanRequest request = {.table = node->table_scan.table,
                           .columns = columns,
                           .ordinals = node->table_scan.ordinals.items,
                           .deferred = deferred,
                           .partition_filters = node->table_scan.partition_filters,
                           .data_filters = node->table_scan.data_filters,
                           .key_filters = filters,
                           .key_filter_count = demand->filters.count};
    TableSource *source = operator_create(cx, execution, &type, sizeof *source, consumer);
    source->scan = scan_begin(cx, &request);
    source->demand = demand;
    /* Tables tend to grow at the end, so that is where the greatest values are. */
    source->backwards =
        demand->threshold.top && demand->threshold.descending && request.table->in_memory;
    run_morsels(cx, &source->base, scan_morsel_count(source->scan), demand->serial);
    current_measure(execution)->is_scan = true;
    current_measure(execution)->scan = scan_counts(source->scan);
}

/* ---- Indexes ---- */

const Index *index_named(Context *cx, const Table *table, const char *name) {
    for (size_t which = 0; which < table->index_count; which++) {
        if (names_equal(table->indexes[which].name, name)) {
            return index_open(cx, table, which);
        }
    }
    raise_error(cx, "INDEX_NOT_FOUND", "The table %s has no index %s.", table->name, name);
}

/* The equalities, and then the bound that is of one of these two kinds. */
static IndexLimit index_limit(Context *cx, NodeList bounds, NodeKind strict, NodeKind inclusive) {
    Value *values = NEW_ARRAY(cx, Value, bounds.count);
    IndexLimit limit = {.values = values, .inclusive = true};
    FOR_EACH(bound, bounds) {
        if (bound->kind == NODE_EQUAL_TO || bound->kind == strict || bound->kind == inclusive) {
            values[limit.count++] = bound->comparison.right->literal.value;
            limit.inclusive = bound->kind != strict;
        }
    }
    return limit;
}

static RowNumbers in_table_order(Context *cx, RowNumbers found) {
    Vector numbers = rows_column(cx, type_of(TYPE_BIGINT), found.count, false);
    for (size_t i = 0; i < found.count; i++) {
        ((int64_t *)numbers.values)[i] = found.rows[i];
    }
    RowId *order = sort_rows(cx, &(SortKey){.column = &numbers}, 1, found.count, found.count);
    for (size_t i = 0; i < found.count; i++) {
        order[i] = found.rows[order[i]];
    }
    return (RowNumbers){order, found.count};
}

typedef struct IndexSource {
    Operator base;
    Node *node;
    const bool *needed;
    RowNumbers found;
} IndexSource;

typedef struct Fetched {
    Vector *columns;
    VectorBuffer *buffers;
} Fetched;

static void open_index_scan(Context *cx, Operator *self, void *local) {
    size_t count = ((IndexSource *)self)->node->index_scan.columns.count;
    *(Fetched *)local = (Fetched){NEW_ARRAY(cx, Vector, count), NEW_ARRAY(cx, VectorBuffer, count)};
}

static void fetch_morsel(Context *cx, Operator *self, void *local, size_t morsel) {
    const IndexSource *source = (const IndexSource *)self;
    const Fetched *fetched = local;
    IntList ordinals = source->node->index_scan.ordinals;
    size_t start = morsel * BATCH_ROWS;
    RowNumbers rows = {source->found.rows + start, MIN(source->found.count - start, BATCH_ROWS)};
    for (size_t c = 0; c < ordinals.count; c++) {
        if (source->needed[c]) {
            fetched->columns[c] =
                table_fetch(cx, source->node->index_scan.table, (size_t)ordinals.items[c], rows,
                            &fetched->buffers[c]);
        }
    }
    push(cx, self->consumer, &(Batch){fetched->columns, ordinals.count, first_rows(rows.count)});
}

void produce_index_scan(Context *cx, Execution *execution, Node *node, const Demand *demand,
                        Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(Fetched), .open = open_index_scan, .run_morsel = fetch_morsel};
    NodeList bounds = node->index_scan.bounds;
    RowNumbers found =
        index_find(index_named(cx, node->index_scan.table, node->index_scan.index),
                   index_limit(cx, bounds, NODE_GREATER_THAN, NODE_GREATER_THAN_OR_EQUAL),
                   index_limit(cx, bounds, NODE_LESS_THAN, NODE_LESS_THAN_OR_EQUAL));
    IndexSource *source = operator_create(cx, execution, &type, sizeof *source, consumer);
    source->node = node;
    source->needed = demand->needed;
    source->found = found.count > 1 ? in_table_order(cx, found) : found;
    run_morsels(cx, &source->base, (found.count + BATCH_ROWS - 1) / BATCH_ROWS, demand->serial);
}

/* ---- Ranges ---- */

typedef struct RangeSource {
    Operator base;
    uint64_t start, step, count;
} RangeSource;

VECTORIZED static void range_morsel(Context *cx, Operator *self, void *local, size_t morsel) {
    const RangeSource *range = (const RangeSource *)self;
    uint64_t *values = local;
    Vector column = {.type = type_of(TYPE_BIGINT), .layout = LAYOUT_INT64, .values = values};
    uint64_t first = morsel * BLOCK_ROWS;
    uint64_t total = MIN(range->count - first, BLOCK_ROWS);
    for (uint64_t done = 0; done < total && !should_stop(cx, self); done += BATCH_ROWS) {
        size_t count = MIN(total - done, BATCH_ROWS);
        uint64_t step = range->step;
        uint64_t value = range->start + (first + done) * step;
        for (size_t i = 0; i < count; i++, value += step) {
            values[i] = value;
        }
        push(cx, self->consumer, &(Batch){&column, 1, first_rows(count)});
    }
}

void produce_range(Context *cx, Execution *execution, Node *node, const Demand *demand,
                   Operator *consumer) {
    static const OperatorType type = {
        .local_size = BATCH_ROWS * sizeof(int64_t), .zeroed_size = 1, .run_morsel = range_morsel};
    Int128 step = node->range_exec.step;
    Int128 distance = (Int128)node->range_exec.end - node->range_exec.start;
    Int128 count = (distance + step - (step > 0 ? 1 : -1)) / step;
    count = MAX(count, 0);
    RangeSource *range = operator_create(cx, execution, &type, sizeof *range, consumer);
    range->start = (uint64_t)node->range_exec.start;
    range->step = (uint64_t)step;
    range->count = (uint64_t)count;
    run_morsels(cx, &range->base, (size_t)((count + BLOCK_ROWS - 1) / BLOCK_ROWS), demand->serial);
}

/* ---- Literals ---- */

Rows rows_of_literals(Context *cx, NodeList columns, NodeList rows) {
    Rows result = {NEW_ARRAY(cx, Vector, columns.count), columns.count, .count = rows.count};
    for (size_t c = 0; c < columns.count; c++) {
        Vector *column = &result.columns[c];
        *column = rows_column(cx, columns.items[c]->type, rows.count, true);
        for (size_t r = 0; r < rows.count; r++) {
            Node *item = rows.items[r]->row.values.items[c];
            vector_set(column, r,
                       item->kind == NODE_LITERAL ? item->literal.value
                                                  : evaluate_constant(cx, item));
        }
        column->nulls = memchr(column->nulls, 1, rows.count) ? column->nulls : nullptr;
    }
    return result;
}

Rows collect_literals(Context *cx, Execution *, Node *node, const Demand *) {
    return rows_of_literals(cx, plan_output(cx, node),
                            node->kind == NODE_METADATA_SCAN ? node->metadata_scan.rows
                                                             : node->local_table_scan.rows);
}
