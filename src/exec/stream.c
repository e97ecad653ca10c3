/* The operators that work a batch at a time: filter, project, expand, generate and union. */
#include "exec/operator.h"

/* ---- Filters ---- */

typedef struct Filter {
    Operator base;
    NodeList conds, inputs;
} Filter;

static void open_filter(Context *cx, Operator *self, void *local) {
    const Filter *filter = (const Filter *)self;
    *(Predicate **)local = predicate_create(cx, filter->conds, filter->inputs);
}

static void push_filtered(Context *cx, Operator *self, void *local, const Batch *batch) {
    Batch kept = *batch;
    kept.selection = predicate_filter(cx, *(Predicate **)local, batch->columns, batch->selection);
    push(cx, self->consumer, &kept);
}

void produce_filter(Context *cx, Execution *execution, Node *node, const Demand *demand,
                    Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(Predicate *), .open = open_filter, .push = push_filtered};
    Node *input = node->filter_exec.input;
    NodeList conds = node->filter_exec.conds;
    if (is_table_scan(input)) {
        conds = nodes_remove(cx, conds, input->table_scan.data_filters);
    }
    if (!conds.count) {
        produce(cx, execution, input, demand, consumer);
        return;
    }
    Filter *filter = operator_create(cx, execution, &type, sizeof *filter, consumer);
    filter->conds = conds;
    filter->inputs = plan_output(cx, input);
    Demand below = demand_part(cx, demand, 0, filter->inputs.count);
    demand_refs(cx, &below, filter->inputs, conds);
    below.threshold = demand->threshold;

    produce(cx, execution, input, &below, &filter->base);
    operator_close(&filter->base);
}

typedef struct KeyFilters {
    Operator base;
    const PushedFilter *filters;
    size_t count;
} KeyFilters;

static void push_key_filtered(Context *cx, Operator *self, void *, const Batch *batch) {
    const KeyFilters *all = (const KeyFilters *)self;
    RowIndex rows[BATCH_ROWS];
    Batch kept = *batch;
    for (const PushedFilter *pushed = all->filters; pushed < all->filters + all->count; pushed++) {
        kept.selection = key_filter_apply(pushed->keys->filter, &batch->columns[pushed->column],
                                          kept.selection, rows);
    }
    push(cx, self->consumer, &kept);
}

Operator *key_filters_create(Context *cx, Execution *execution, const Demand *demand,
                             Operator *consumer) {
    static const OperatorType type = {.push = push_key_filtered};
    if (!demand->filters.count) {
        return consumer;
    }
    KeyFilters *all = operator_create(cx, execution, &type, sizeof *all, consumer);
    all->filters = demand->filters.items;
    all->count = demand->filters.count;
    for (size_t f = 0; f < all->count; f++) {
        build_keys_filter(cx, all->filters[f].keys);
    }
    return &all->base;
}

/* ---- Projections: one for Project, several for Expand ---- */

typedef struct Projector {
    Operator base;
    NodeList inputs;
    NodeList *projections; /* of the needed columns alone */
    size_t projection_count, column_count;
    const bool *needed;
} Projector;

typedef struct ProjectorLocal {
    Evaluator **evaluators;
    Vector *columns;
} ProjectorLocal;

static void open_projector(Context *cx, Operator *self, void *argument) {
    const Projector *projector = (const Projector *)self;
    ProjectorLocal *local = argument;
    local->columns = NEW_ARRAY(cx, Vector, projector->column_count);
    local->evaluators = NEW_ARRAY(cx, Evaluator *, projector->projection_count);
    for (size_t p = 0; p < projector->projection_count; p++) {
        local->evaluators[p] = evaluator_create(cx, projector->projections[p], projector->inputs);
    }
}

static void push_projected(Context *cx, Operator *self, void *argument, const Batch *batch) {
    const Projector *projector = (const Projector *)self;
    const ProjectorLocal *local = argument;
    for (size_t p = 0; p < projector->projection_count && !should_stop(cx, self); p++) {
        const Vector *next =
            evaluator_run(cx, local->evaluators[p], batch->columns, batch->selection);
        for (size_t c = 0; c < projector->column_count; c++) {
            if (projector->needed[c]) {
                local->columns[c] = *next++;
            }
        }
        push(cx, self->consumer,
             &(Batch){local->columns, projector->column_count, batch->selection});
    }
}

/* What each projection puts in column `c`, NULLs aside; or NULL if they differ. */
static Node *common_expr(const NodeList *projections, size_t count, size_t c) {
    Node *common = nullptr;
    for (size_t p = 0; p < count; p++) {
        Node *expr = bare_expr(projections[p].items[c]);
        if (expr->kind == NODE_LITERAL && expr->literal.value.is_null) {
            continue;
        }
        if (common && !node_equal(common, expr)) {
            return nullptr;
        }
        common = expr;
    }
    return common;
}

static void project(Context *cx, Execution *execution, Node *input, const NodeList *projections,
                    size_t count, const Demand *demand, Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(ProjectorLocal), .open = open_projector, .push = push_projected};
    Projector *projector = operator_create(cx, execution, &type, sizeof *projector, consumer);
    projector->inputs = plan_output(cx, input);
    projector->projections = NEW_ARRAY(cx, NodeList, count);
    projector->projection_count = count;
    projector->column_count = count ? projections[0].count : 0;
    projector->needed = demand->needed;
    Demand below = demand_none(cx, projector->inputs.count);
    below.serial = demand->serial;
    for (size_t p = 0; p < count; p++) {
        NodeBuilder needed = {};
        for (size_t c = 0; c < projector->column_count; c++) {
            if (demand->needed[c]) {
                PUSH(cx, needed, projections[p].items[c]);
            }
        }
        projector->projections[p] = node_list(needed);
        demand_refs(cx, &below, projector->inputs, node_list(needed));
    }
    for (size_t f = 0; f < demand->filters.count; f++) {
        Node *expr = common_expr(projections, count, demand->filters.items[f].column);
        if (expr) {
            demand_filter(cx, &below, projector->inputs, expr, demand->filters.items[f].keys);
        }
    }
    if (count == 1 && demand->threshold.top) {
        demand_threshold(&below, projector->inputs, projections->items[demand->threshold.column],
                         demand->threshold);
    }
    produce(cx, execution, input, &below, &projector->base);
    operator_close(&projector->base);
}

void produce_project(Context *cx, Execution *execution, Node *node, const Demand *demand,
                     Operator *consumer) {
    project(cx, execution, node->project_exec.input, &node->project_exec.exprs, 1, demand,
            consumer);
}

/* The projections go last to first, so that the totals of a rollup come before their details. */
void produce_expand(Context *cx, Execution *execution, Node *node, const Demand *demand,
                    Operator *consumer) {
    NodeList rows = node->expand_exec.projections;
    NodeList *projections = NEW_ARRAY(cx, NodeList, rows.count);
    for (size_t p = 0; p < rows.count; p++) {
        projections[rows.count - 1 - p] =
            nodes_concat(cx, rows.items[p]->row.values, node->expand_exec.kept);
    }
    project(cx, execution, node->expand_exec.input, projections, rows.count, demand, consumer);
}

/* ---- Generate ---- */

typedef struct Generator {
    Operator base;
    Node *node;
    NodeList inputs;
    const bool *needed;
} Generator;

typedef struct GeneratorLocal {
    Evaluator *evaluator;
    Vector *columns;
    VectorBuffer *buffers;
    Vector positions, items;
    size_t count;
    RowIndex rows[BATCH_ROWS];
} GeneratorLocal;

static void open_generator(Context *cx, Operator *self, void *argument) {
    const Generator *generator = (const Generator *)self;
    GeneratorLocal *local = argument;
    Node *array = generator->node->generate_exec.array;
    size_t count = generator->inputs.count;
    local->evaluator = evaluator_create(cx, NODES(cx, array), generator->inputs);
    local->columns = NEW_ARRAY(cx, Vector, count + 2);
    local->buffers = NEW_ARRAY(cx, VectorBuffer, count);
    local->positions = rows_column(cx, type_of(TYPE_INT), BATCH_ROWS, true);
    local->items = rows_column(cx, type_element(array->type), BATCH_ROWS, true);
}

static void push_generated(Context *cx, const Generator *generator, GeneratorLocal *local,
                           const Batch *batch) {
    size_t c = 0;
    for (; c < batch->column_count; c++) {
        if (generator->needed[c]) {
            local->columns[c] = vector_gather(cx, &batch->columns[c], local->rows, local->count,
                                              &local->buffers[c]);
        }
    }
    if (generator->node->generate_exec.columns.count == 2) {
        local->columns[c++] = local->positions;
    }
    local->columns[c++] = local->items;
    push(cx, generator->base.consumer, &(Batch){local->columns, c, first_rows(local->count)});
    local->count = 0;
}

static void generate(Context *cx, Operator *self, void *argument, const Batch *batch) {
    const Generator *generator = (const Generator *)self;
    GeneratorLocal *local = argument;
    const Vector *arrays = evaluator_run(cx, local->evaluator, batch->columns, batch->selection);
    local->items.stable = arrays->stable;
    for (size_t i = 0; i < batch->selection.count; i++) {
        size_t row = selected_row(batch->selection, i);
        Array array = vector_is_null(arrays, row) ? (Array){} : vector_get(arrays, row).array;
        size_t count = MAX(array.count, (size_t)generator->node->generate_exec.outer);
        for (size_t item = 0; item < count; item++) {
            vector_set(&local->positions, local->count,
                       array.count ? value_integer((int64_t)item) : value_null());
            vector_set(&local->items, local->count, array.count ? array.items[item] : value_null());
            local->rows[local->count++] = (RowIndex)row;
            if (local->count == BATCH_ROWS) {
                push_generated(cx, generator, local, batch);
                if (should_stop(cx, self)) {
                    return;
                }
            }
        }
    }
    push_generated(cx, generator, local, batch);
}

void produce_generate(Context *cx, Execution *execution, Node *node, const Demand *demand,
                      Operator *consumer) {
    static const OperatorType type = {
        .local_size = sizeof(GeneratorLocal), .open = open_generator, .push = generate};
    Generator *generator = operator_create(cx, execution, &type, sizeof *generator, consumer);
    generator->node = node;
    generator->inputs = plan_output(cx, node->generate_exec.input);
    generator->needed = demand->needed;
    Demand below = demand_part(cx, demand, 0, generator->inputs.count);
    demand_refs(cx, &below, generator->inputs, NODES(cx, node->generate_exec.array));
    produce(cx, execution, node->generate_exec.input, &below, &generator->base);
    operator_close(&generator->base);
}

/* ---- Union ---- */

void produce_union(Context *cx, Execution *execution, Node *node, const Demand *demand,
                   Operator *consumer) {
    FOR_EACH(input, node->union_exec.inputs) { produce(cx, execution, input, demand, consumer); }
}
