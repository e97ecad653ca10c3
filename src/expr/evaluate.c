/* Runs the steps of an evaluator on a batch, and applies functions to vectors. */
#include "expr/step.h"

#include "expr/operators.h"

static bool still_good(Stamp stamp) { return stamp.scope && stamp.scope->serial == stamp.serial; }
static Stamp stamp_now(const Evaluator *evaluator) {
    return (Stamp){evaluator->scope, evaluator->scope->serial};
}

Vector step_blank_result(Context *cx, Evaluator *evaluator, Step *step) {
    Layout layout = type_layout(step->node->type);
    return (Vector){.type = step->node->type,
                    .layout = layout,
                    .values = BUFFER(cx, evaluator, step->values, layout_size(layout))};
}

Vector null_constant(Type type) {
    static const Int128 zero = 0;
    static const uint8_t one = 1;
    Layout layout = type_layout(type);
    return (Vector){.type = type,
                    .layout = layout == LAYOUT_INT128 ? LAYOUT_INT64 : layout,
                    .encoding = ENCODING_CONSTANT,
                    .stable = true,
                    .values = (void *)&zero,
                    .nulls = (uint8_t *)&one};
}

const Vector *step_evaluate(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    if (step->run && !still_good(step->computed)) {
        check_stack(cx);
        if (step->count == 0 || step->input < 0 ||
            !run_on_entries(cx, evaluator, step, selection)) {
            step->run(cx, evaluator, step, selection);
        }
        step->computed = stamp_now(evaluator);
    }
    return &step->result;
}

const Vector *step_evaluate_plainly(Context *cx, Evaluator *evaluator, Step *step,
                                    Selection selection) {
    const Vector *result = step_evaluate(cx, evaluator, step, selection);
    if (result->encoding != ENCODING_DICTIONARY) {
        return result;
    }
    if (!still_good(step->decoded_at)) {
        size_t size = layout_size(type_layout(result->type));
        step->decoded = (Vector){.type = result->type,
                                 .layout = result->layout,
                                 .stable = result->stable,
                                 .values = BUFFER(cx, evaluator, step->decoded_values, size),
                                 .nulls = result->nulls};
        vector_copy_values(step->decoded.values, result->layout, result, selection);
        step->decoded_at = stamp_now(evaluator);
    }
    return &step->decoded;
}

void run_column(Context *, Evaluator *evaluator, Step *step, Selection) {
    step->result = evaluator->columns[step->input];
    if (step->result.encoding == ENCODING_CONSTANT && !vector_is_null(&step->result, 0)) {
        step->result.nulls = nullptr;
    }
}

/* ---- Functions ---- */

static void run_once(Step *step) {
    for (size_t i = 0; i < step->count; i++) {
        step->arguments[i] = vector_get(&step->operand_vectors[i], 0);
    }
    Value value = invoke(&step->kernel->call, step->arguments);
    if (value.is_null) {
        step->result = null_constant(step->result.type);
    } else {
        vector_set(&step->result, 0, value);
        step->result.encoding = ENCODING_CONSTANT;
    }
}

static void invoke_all(Invocation *call, ScalarFunction *function, const Value *arguments,
                       Value *results, size_t count) {
    for (size_t nth = 0; nth < count; nth++) {
        Value result = function(call, arguments + nth * call->count);
        /* By words, since a wider load would wait for the function's narrow stores. */
        const volatile String *words = &result.string;
        results[nth].string.head = words->head;
        results[nth].string.tail = words->tail;
        results[nth].is_null = result.is_null;
    }
}

/* A few rows at a time, their operands become Values a column at a time. That keeps each loop
 * tight, and lets the stores settle before they are read. */
static void run_row_by_row(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    enum { GROUP = 64, MOST_VALUES = 4 * GROUP };
    Value few_arguments[MOST_VALUES];
    Value results[GROUP];
    RowIndex numbers[GROUP];
    size_t width = step->count;
    size_t group = width <= 4 ? GROUP : MAX(MOST_VALUES / width, 1);
    Value *arguments = width <= MOST_VALUES ? few_arguments : step->arguments;
    Invocation *call = &step->kernel->call;
    bool any_null = false;
    bool nulls_come = false;
    for (size_t i = 0; i < width; i++) {
        const Vector *operand = &step->operand_vectors[i];
        nulls_come |= operand->nulls != nullptr;
        for (size_t nth = 0; operand->encoding == ENCODING_CONSTANT && nth < group; nth++) {
            arguments[nth * width + i] = vector_get(operand, 0);
        }
    }
    step->result.nulls = BUFFER(cx, evaluator, step->nulls, 1);
    for (size_t first = 0; first < selection.count; first += group) {
        size_t count = MIN(selection.count - first, group);
        const RowIndex *rows = selection.rows ? selection.rows + first : numbers;
        for (size_t nth = 0; nth < count; nth++) {
            numbers[nth] = (RowIndex)(first + nth);
        }
        for (size_t i = 0; i < width; i++) {
            if (step->operand_vectors[i].encoding != ENCODING_CONSTANT) {
                vector_get_rows(&step->operand_vectors[i], rows, count, arguments + i, width);
            }
        }
        invoke_all(call, nulls_come ? invoke : call->function->scalar, arguments, results, count);
        any_null |= vector_set_rows(&step->result, rows, count, results);
    }
    step->result.nulls = any_null ? step->result.nulls : nullptr;
}

VECTORIZED static void either(uint8_t *out, const uint8_t *a, const uint8_t *b,
                              Selection selection) {
    Selection rows = selection_hull(selection, 32);
    FOR_SELECTED(row, rows, out[row] = a[row] | b[row]);
}

/* Where any operand is NULL. None is a constant NULL. */
static uint8_t *operand_nulls(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    uint8_t *nulls = nullptr;
    for (size_t i = 0; i < step->count; i++) {
        uint8_t *more = step->operand_vectors[i].nulls;
        if (more && nulls && more != nulls) {
            either(BUFFER(cx, evaluator, step->nulls, 1), nulls, more, selection);
            nulls = step->nulls;
        } else if (more) {
            nulls = more;
        }
    }
    return nulls;
}

static bool call_kernel(Step *step, Selection selection) {
    KernelCall *kernel = step->kernel;
    kernel->selection = selection;
    kernel->result = step->result;
    bool done = selection.count == 0 || kernel->call.function->kernel(kernel);
    step->result = done ? kernel->result : step->result;
    return done;
}

/* What lies under a NULL may be what makes a kernel decline, as a zero divisor does. Once that has
 * happened, the kernel gets only the other rows. */
static bool run_strict_kernel(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    uint8_t *nulls = operand_nulls(cx, evaluator, step, selection);
    step->result.nulls = nulls;
    if ((!nulls || !step->rows) && call_kernel(step, selection)) {
        return true;
    }
    if (!nulls) {
        return false;
    }
    RowIndex *rows = BUFFER(cx, evaluator, step->rows, sizeof *rows);
    memset(step->values, 0, selection_end(selection) * layout_size(step->result.layout));
    return call_kernel(step, selection_where(selection, nulls, false, rows));
}

void run_function(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    const Function *function = step->kernel->call.function;
    bool strict = function_has(function, TRAIT_PROPAGATES_NULL);
    bool reads_values = !is_null_test(step->node);
    bool constant = !function_has(function, TRAIT_NONDETERMINISTIC);
    for (size_t i = 0; i < step->count; i++) {
        const Vector *operand = (reads_values ? step_evaluate_plainly : step_evaluate)(
            cx, evaluator, step->operands[i], selection);
        if (strict && operand->encoding == ENCODING_CONSTANT && operand->nulls) {
            step->result = null_constant(step->node->type);
            return;
        }
        constant &= operand->encoding == ENCODING_CONSTANT;
        step->operand_vectors[i] = *operand;
    }
    step->kernel->call.cx = cx;
    step->kernel->call.lasting = evaluator->arena;
    step->result = step_blank_result(cx, evaluator, step);
    if (constant) {
        run_once(step);
    } else if (!function->kernel || !(strict ? run_strict_kernel(cx, evaluator, step, selection)
                                             : call_kernel(step, selection))) {
        run_row_by_row(cx, evaluator, step, selection);
    }
}

/* ---- Runs ---- */

Arena *evaluator_begin(Context *cx, Evaluator *evaluator, const Vector *columns) {
    for (; evaluator->scope; evaluator->scope = evaluator->scope->outer) {
        evaluator->scope->serial++; /* the last run's, and any that an error left open */
    }
    evaluator->scope = &evaluator->whole_run;
    evaluator->columns = columns;
    if (evaluator->scratch->size > 0) {
        arena_reset(evaluator->scratch);
    }
    Arena *outer = cx->arena;
    cx->arena = evaluator->scratch;
    return outer;
}

Vector *evaluator_run(Context *cx, Evaluator *evaluator, const Vector *columns,
                      Selection selection) {
    Arena *outer = evaluator_begin(cx, evaluator, columns);
    for (size_t i = 0; i < evaluator->count; i++) {
        Step *step = evaluator->outputs[i];
        evaluator->results[i] = selection.count > 0 ? *step_evaluate(cx, evaluator, step, selection)
                                                    : null_constant(step->node->type);
    }
    cx->arena = outer;
    return evaluator->results;
}
