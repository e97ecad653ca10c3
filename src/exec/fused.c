/* Calls a generated function on a batch, and serves its calls back into the engine. */
#include "exec/fused.h"

#include "codegen/generate.h"
#include "codegen/stage.h"
#include "exec/calls.h"
#include "exec/join.h"
#include "expr/operators.h"
#include "vector/selection.h"

typedef struct Probe {
    const Join *join;
    VectorBuffer *buffers; /* for each column of the build side */
} Probe;

struct Fused {
    StageRun run; /* first, so that a call back finds the rest */
    Context *cx;
    Arena *arena;   /* for what is allocated on first use */
    Arena *scratch; /* for the strings and arrays of one batch */
    StageFunction *function;
    bool succeeded;

    Link *first, *last;
    StageCode code;
    ColumnForm *forms;
    size_t input_count, output_count;

    /* These are set up for the first batch that the function takes. */
    Vector *inputs;
    VectorBuffer *buffers;
    Invocation *calls;
    Aggregate *merged; /* the calls of a final aggregate */
    ARRAY(Probe) probes;
    uint32_t *zeros, *positions; /* 0, 0, 0 ... and 0, 1, 2 ... for each row of a batch */
};

static Node *link_plan(const Link *link) { return link->measure->node; }

bool link_can_fuse(const Link *link) {
    if (!is_hash_join(link_plan(link))) {
        return true;
    }
    const Join *join = (const Join *)link->self;
    bool filters_its_output = join->base.consumer != link->output;
    return join->build.rows.count && !(join->yields_pairs && join->build.chains) &&
           !filters_its_output;
}

/* ---- Writing the function ---- */

static ColumnForm form_of(const Vector *vector, Type type) {
    return (ColumnForm){type, vector->layout, vector->encoding == ENCODING_DICTIONARY,
                        vector->nulls != nullptr};
}

static FusedOperator describe(Context *cx, const Link *link) {
    FusedOperator fused = {.plan = link_plan(link), .needed = link->needed};
    if (is_hash_join(fused.plan)) {
        const Join *join = (const Join *)link->self;
        NodeList columns = join->build_side.columns;
        ColumnForm *forms = NEW_ARRAY(cx, ColumnForm, columns.count);
        for (size_t c = 0; c < columns.count; c++) {
            forms[c] = form_of(&join->build.rows.columns[c], columns.items[c]->type);
        }
        fused.build = forms;
    } else if (is_aggregate_exec(fused.plan)) {
        size_t count = fused.plan->aggregate_exec.aggs.count;
        size_t *offsets = NEW_ARRAY(cx, size_t, count);
        for (size_t a = 0; a < count; a++) {
            offsets[a] = aggregator_state_offset(link->self, a);
        }
        fused.state_offsets = offsets;
    }
    return fused;
}

Fused *fused_create(Context *cx, Link *first, const bool *defined, const Batch *batch,
                    const Fused *earlier, bool needs_loop) {
    Fused *fused = NEW(cx, Fused);
    ARRAY(FusedOperator) operators = {};
    for (Link *link = first; link && link_can_fuse(link); link = link->above) {
        PUSH(cx, operators, describe(cx, link));
        if (is_hash_join(link_plan(link))) {
            PUSH(cx, fused->probes, (Probe){.join = (const Join *)link->self});
        }
        fused->last = link;
    }
    NodeList columns = plan_output(cx, first->input);
    fused->first = first;
    fused->input_count = columns.count;
    fused->forms = NEW_ARRAY(cx, ColumnForm, columns.count);
    for (size_t c = 0; c < columns.count; c++) {
        ColumnForm *form = &fused->forms[c];
        *form = form_of(defined[c] ? &batch->columns[c] : &(Vector){}, columns.items[c]->type);
        if (earlier) {
            form->nullable |= earlier->forms[c].nullable;
            form->layout = MAX(form->layout, earlier->forms[c].layout);
        }
    }
    StageShape shape = {first->input, fused->forms, operators.items, operators.count, false};
    fused->code = stage_generate(cx, &shape);
    bool has_work = fused->code.has_loop || (fused->code.has_join && !needs_loop);
    return fused->code.source && has_work ? fused : nullptr;
}

const char *fused_source(const Fused *fused) { return fused->code.source; }

/* ---- What the function calls ---- */

static Selection probe(StageRun *run, size_t which, const Vector *keys, Selection rows) {
    const Join *join = ((Fused *)run)->probes.items[which].join;
    const StageJoin *found = &run->joins[which];
    if (!rows.count) {
        return rows;
    }
    if (join->probe_side.fate != FATE_UNMATCHED) {
        return join_table_find(join->build.table, keys, rows, found->matches, run->kept);
    }
    RowIndex room[BATCH_ROWS];
    Selection matched = join_table_find(join->build.table, keys, rows, found->matches, room);
    uint8_t *padded = found->padded;
    memset(padded, 1, selection_end(rows));
    FOR_SELECTED(row, matched, padded[row] = 0);
    if (join->yields_pairs) {
        FOR_SELECTED(row, rows, found->matches[row] &= (RowId)padded[row] - 1);
        return rows;
    }
    return selection_where(rows, padded, true, run->kept);
}

static Vector build_column(StageRun *run, size_t which, size_t column, Selection rows) {
    Fused *fused = (Fused *)run;
    const Probe *probed = &fused->probes.items[which];
    const StageJoin *found = &run->joins[which];
    bool pads = probed->join->probe_side.fate == FATE_UNMATCHED;
    fused->cx->arena = fused->arena;
    Vector vector = rows_take(fused->cx, &probed->join->build.rows, column, found->matches,
                              pads ? found->padded : nullptr, rows, &probed->buffers[column]);
    fused->cx->arena = fused->scratch;
    return vector;
}

static void find_groups(StageRun *run, const Vector *keys, Selection rows) {
    const Fused *fused = (Fused *)run;
    States states = aggregator_find_groups(fused->cx, fused->last->self, keys, rows, &run->groups);
    run->states = states.first;
    run->stride = states.stride;
}

static Value call(StageRun *run, size_t which, const Value *arguments) {
    return invoke(&((Fused *)run)->calls[which], arguments);
}

static void merge(StageRun *run, size_t which, void *state, const String *partial) {
    const Fused *fused = (Fused *)run;
    aggregate_merge(fused->cx, &fused->merged[which], state, partial);
}

/* ---- Setting up ---- */

static Invocation prepare_call(Context *cx, Node *expr) {
    NodeList operands = node_children(cx, expr);
    bool is_set = expr->kind == NODE_IN || expr->kind == NODE_IN_SET;
    size_t count = is_set ? 1 : operands.count;
    const Type *types = expr_types(cx, nodes_slice(operands, 0, count));
    Invocation invocation =
        invocation_of(cx, is_set ? &in_set_function : node_function(cx, expr), expr, types, count);
    if (is_set) {
        invocation.state = value_set_create(cx, types[0], nodes_slice(operands, 1, operands.count));
    }
    return invocation;
}

static StageJoin *prepare_joins(Context *cx, Fused *fused) {
    StageJoin *joins = NEW_ARRAY(cx, StageJoin, fused->probes.count);
    for (size_t j = 0; j < fused->probes.count; j++) {
        const Rows *rows = &fused->probes.items[j].join->build.rows;
        fused->probes.items[j].buffers = NEW_ARRAY(cx, VectorBuffer, rows->column_count);
        joins[j] = (StageJoin){rows->columns, NEW_ARRAY(cx, RowId, BATCH_ROWS),
                               NEW_ARRAY(cx, uint8_t, BATCH_ROWS)};
    }
    return joins;
}

static Vector *prepare_results(Context *cx, const StageCode *code) {
    Vector *results = NEW_ARRAY(cx, Vector, code->results.count);
    for (size_t r = 0; r < code->results.count; r++) {
        ColumnForm form = code->results.items[r];
        results[r] = (Vector){.type = form.type,
                              .layout = form.layout,
                              .values = allocate_zeroed(cx, BATCH_ROWS * layout_size(form.layout)),
                              .nulls = form.nullable ? allocate_zeroed(cx, BATCH_ROWS) : nullptr};
    }
    return results;
}

static void prepare(Context *cx, Fused *fused) {
    Node *last = link_plan(fused->last);
    fused->output_count = plan_output(cx, last).count;
    fused->inputs = NEW_ARRAY(cx, Vector, fused->input_count);
    fused->buffers = NEW_ARRAY(cx, VectorBuffer, fused->input_count);
    fused->calls = NEW_ARRAY(cx, Invocation, fused->code.calls.count);
    for (size_t c = 0; c < fused->code.calls.count; c++) {
        fused->calls[c] = prepare_call(cx, fused->code.calls.items[c]);
    }
    NodeList aggs = is_aggregate_exec(last) ? last->aggregate_exec.aggs : NO_NODES;
    fused->merged = NEW_ARRAY(cx, Aggregate, aggs.count);
    for (size_t a = 0; a < aggs.count; a++) {
        fused->merged[a] = aggregate_of_call(cx, aggregate_call_of(aggs.items[a]));
    }
    fused->zeros = NEW_ARRAY(cx, uint32_t, BATCH_ROWS);
    fused->run = (StageRun){.inputs = fused->inputs,
                            .literals = fused->code.literals.items,
                            .joins = prepare_joins(cx, fused),
                            .kept = NEW_ARRAY(cx, RowIndex, BATCH_ROWS),
                            .results = prepare_results(cx, &fused->code),
                            .outputs = NEW_ARRAY(cx, Vector, fused->output_count),
                            .probe = probe,
                            .build_column = build_column,
                            .find_groups = find_groups,
                            .call = call,
                            .merge = merge};
    for (Link *link = fused->first; link != fused->last; link = link->above) {
        link->measure->fused = true;
    }
    fused->arena = cx->arena;
    fused->scratch = arena_child(cx, cx->arena);
}

/* ---- A batch ---- */

bool fused_accepts(const Fused *fused, const Batch *batch) {
    for (size_t c = 0; c < fused->input_count; c++) {
        const Vector *vector = &batch->columns[c];
        const ColumnForm *form = &fused->forms[c];
        if (fused->code.reads[c] &&
            ((vector->layout != form->layout && form->layout != type_layout(form->type)) ||
             (vector->nulls && !form->nullable))) {
            return false;
        }
    }
    return true;
}

/* Mostly the column is in its form already, and nothing is copied. */
static Vector in_form(Context *cx, Fused *fused, size_t c, const Batch *batch) {
    const ColumnForm *form = &fused->forms[c];
    VectorBuffer *buffer = &fused->buffers[c];
    Vector vector = batch->columns[c];
    Encoding wanted = form->coded ? ENCODING_DICTIONARY : ENCODING_FLAT;
    if (vector.encoding != wanted || vector.layout != form->layout) {
        buffer->values = buffer->values ? buffer->values : NEW_ARRAY(cx, Int128, BATCH_ROWS);
        vector_copy_values(buffer->values, form->layout, &vector, batch->selection);
        vector.values = buffer->values;
        if (form->coded && !fused->positions) {
            fused->positions = NEW_ARRAY(cx, uint32_t, BATCH_ROWS);
            FOR_SELECTED(row, first_rows(BATCH_ROWS), fused->positions[row] = (uint32_t)row);
        }
        vector.codes = fused->positions;
    }
    if (vector.nulls && vector.encoding == ENCODING_CONSTANT) {
        buffer->nulls = buffer->nulls ? buffer->nulls : allocate(cx, BATCH_ROWS);
        vector.nulls = memset(buffer->nulls, *vector.nulls, BATCH_ROWS);
    }
    vector.nulls = vector.nulls ? vector.nulls : (uint8_t *)fused->zeros;
    return vector;
}

static void run_function(Context *cx, void *argument) {
    Fused *fused = argument;
    cx->arena = fused->scratch;
    fused->succeeded = fused->function(&fused->run);
    cx->arena = fused->arena;
}

static Selection rows_from(Selection rows, size_t first, RowIndex *room) {
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        room[count] = (RowIndex)selected_row(rows, i);
        count += room[count] >= first;
    }
    return rows_kept(rows, room, count);
}

/* An error of a scalar function is left to the vectorized operators too. They alone decide which of
 * several comes first, and whether a later conjunct spares the row. */
Selection fused_push(Context *cx, Fused *fused, StageFunction *function, const Batch *batch) {
    StageRun *run = &fused->run;
    if (!fused->scratch) {
        prepare(cx, fused);
    }
    for (size_t c = 0; c < fused->input_count; c++) {
        if (fused->code.reads[c]) {
            fused->inputs[c] = in_form(cx, fused, c, batch);
        }
    }
    for (size_t c = 0; c < fused->code.calls.count; c++) {
        fused->calls[c].cx = cx;
    }
    arena_reset(fused->scratch);
    fused->cx = cx;
    fused->function = function;
    fused->succeeded = false;
    run->rows = batch->selection;
    run->batch = batch->columns;
    run->resume = 0;

    Execution *execution = fused->last->self->execution;
    Thread *thread = this_thread(cx, fused->last->self);
    Measure *before = measure_switch(execution, thread, fused->last->measure);
    try_to(cx, run_function, fused);
    if (fused->succeeded && !is_aggregate_exec(link_plan(fused->last))) {
        push(cx, fused->last->output, &(Batch){run->outputs, fused->output_count, run->rows});
    }
    measure_switch(execution, thread, before);
    return fused->succeeded ? first_rows(0) : rows_from(batch->selection, run->resume, run->kept);
}
