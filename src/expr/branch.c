/* AND, OR, CASE, IF and COALESCE on a batch. Each operand runs only on the rows that need it, so it
 * raises no error for the others. */
#include "expr/step.h"

#include "tree/typing.h"

/* Evaluates an operand on some of the `total` rows of its owner. What that computes holds for no
 * other row, so it is forgotten unless these are all. The result lasts until the next branch. */
static const Vector *evaluate_branch(Context *cx, Evaluator *evaluator, Step *owner, size_t operand,
                                     Selection rows, size_t total) {
    if (rows.count == total) {
        return step_evaluate_plainly(cx, evaluator, owner->operands[operand], rows);
    }
    owner->scope.outer = evaluator->scope;
    evaluator->scope = &owner->scope;
    const Vector *result = step_evaluate_plainly(cx, evaluator, owner->operands[operand], rows);
    owner->scope.serial++;
    evaluator->scope = owner->scope.outer;
    return result;
}

/* Bytes are so narrow that a pass over dead rows nearly always wins. */
static Selection byte_rows(Selection selection) { return selection_hull(selection, 32); }

VECTORIZED const uint8_t *true_mask(const Vector *vector, Selection selection, uint8_t *spare) {
    const uint8_t *nulls = vector->nulls;
    if (!nulls) {
        return vector->values;
    }
    Selection rows = byte_rows(selection);
    FOR_VALUES(uint8_t, vector, rows, spare[row] = a & ~nulls[row]);
    return spare;
}

/* ---- AND and OR ---- */

/* Marks the rows that an operand decides, and those on which it is NULL. Garbage from dead rows
 * does no harm: they are decided already, or not selected at all. */
VECTORIZED static void add_operand(const Vector *operand, uint8_t flip, Selection selection,
                                   uint8_t *decided, uint8_t *unknown) {
    const uint8_t *nulls = operand->nulls;
    Selection rows = byte_rows(selection);
    if (nulls) {
        FOR_VALUES(uint8_t, operand, rows, decided[row] |= (a ^ flip) & ~nulls[row];
                   unknown[row] |= nulls[row]);
    } else {
        FOR_VALUES(uint8_t, operand, rows, decided[row] |= a ^ flip);
    }
}

VECTORIZED static void finish_connective(uint8_t *decided, uint8_t *unknown, uint8_t flip,
                                         size_t end) {
    for (size_t row = 0; unknown && row < end; row++) {
        unknown[row] &= ~decided[row] & 1;
    }
    for (size_t row = 0; row < end; row++) {
        decided[row] = (decided[row] ^ flip) & 1;
    }
}

bool step_is_harmless(const Evaluator *evaluator, const Step *step) {
    if (step->input >= 0 && entries_are_ready(evaluator, step)) {
        return true;
    }
    return step->cost <= CHEAP_COST && !can_fail(step->node) && deterministic(step->node);
}

/* True decides an OR, and false an AND. */
void run_connective(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    bool decisive = step->node->kind != NODE_AND;
    size_t end = selection_end(selection);
    step->result = step_blank_result(cx, evaluator, step);
    uint8_t *decided = memset(step->values, 0, end);
    uint8_t *unknown = nullptr;
    Selection open = selection;
    for (size_t i = 0; i < step->count; i++) {
        if (i > 0 && !step_is_harmless(evaluator, step->operands[i])) {
            open = selection_where(open, decided, false,
                                   BUFFER(cx, evaluator, step->rows, sizeof(RowIndex)));
        }
        if (open.count == 0) {
            break;
        }
        const Vector *operand = evaluate_branch(cx, evaluator, step, i, open, selection.count);
        if (operand->nulls && !unknown) {
            unknown = memset(BUFFER(cx, evaluator, step->nulls, 1), 0, end);
        }
        if (operand->encoding != ENCODING_CONSTANT) {
            add_operand(operand, !decisive, open, decided, unknown);
        } else if (!constant_is(operand, !decisive)) {
            memset(operand->nulls ? unknown : decided, 1, end);
        }
    }
    finish_connective(decided, unknown, !decisive, end);
    step->result.nulls = unknown;
}

/* ---- CASE and COALESCE ---- */

/* A wide decimal stays in 64 bits until a branch has more. */
static void begin_merge(Context *cx, Evaluator *evaluator, Step *step) {
    step->result = step_blank_result(cx, evaluator, step);
    step->result.stable = true;
    if (step->result.layout == LAYOUT_INT128) {
        step->result.layout = LAYOUT_INT64;
    }
}

/* Copies a branch's values for `rows` into the result, which ends at row `end`. */
static void merge(Context *cx, Evaluator *evaluator, Step *step, const Vector *branch,
                  Selection rows, size_t end) {
    Vector *result = &step->result;
    if (branch->layout == LAYOUT_INT128 && result->layout == LAYOUT_INT64) {
        vector_widen_in_place(result, end);
    }
    vector_copy_values(result->values, result->layout, branch, rows);
    result->stable &= branch->stable;
    if (!branch->nulls) {
        return;
    }
    if (!result->nulls) {
        result->nulls = memset(BUFFER(cx, evaluator, step->nulls, 1), 0, end);
    }
    (branch->encoding == ENCODING_CONSTANT ? values_fill : values_copy)(result->nulls,
                                                                        branch->nulls, 1, rows);
}

/* Gives `rows` the values of an operand. */
static void take_branch(Context *cx, Evaluator *evaluator, Step *step, size_t operand,
                        Selection rows, Selection all) {
    if (rows.count == all.count) {
        step->result = *step_evaluate(cx, evaluator, step->operands[operand], rows);
    } else if (rows.count > 0) {
        const Vector *branch = evaluate_branch(cx, evaluator, step, operand, rows, all.count);
        merge(cx, evaluator, step, branch, rows, selection_end(all));
    }
}

/* Takes the rows whose bit is `wanted` out of `open`, and returns them. */
static Selection take_rows(Context *cx, Evaluator *evaluator, Step *step, Selection *open,
                           const uint8_t *mask, bool wanted) {
    RowIndex *others = BUFFER(cx, evaluator, step->other_rows, sizeof *others);
    Selection taken =
        selection_where(*open, mask, wanted, BUFFER(cx, evaluator, step->rows, sizeof *others));
    if (taken.count == open->count) {
        open->count = 0;
    } else if (taken.count > 0) {
        *open = selection_where(*open, mask, !wanted, others);
    }
    return taken;
}

void run_case(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    begin_merge(cx, evaluator, step);
    Selection open = selection;
    size_t i = 0;
    for (; i + 1 < step->count && open.count > 0; i += 2) {
        const Vector *test = evaluate_branch(cx, evaluator, step, i, open, selection.count);
        if (test->encoding != ENCODING_CONSTANT) {
            const uint8_t *mask = true_mask(test, open, BUFFER(cx, evaluator, step->mask, 1));
            take_branch(cx, evaluator, step, i + 1,
                        take_rows(cx, evaluator, step, &open, mask, true), selection);
        } else if (constant_is(test, true)) {
            i++;
            break;
        }
    }
    take_branch(cx, evaluator, step, i, open, selection);
}

void run_coalesce(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    begin_merge(cx, evaluator, step);
    Selection open = selection;
    for (size_t i = 0; i + 1 < step->count && open.count > 0; i++) {
        Vector value = *evaluate_branch(cx, evaluator, step, i, open, selection.count);
        Selection present = open;
        if (!value.nulls) {
            open.count = 0;
        } else if (value.encoding != ENCODING_CONSTANT) {
            present = take_rows(cx, evaluator, step, &open, value.nulls, false);
        } else {
            continue;
        }
        value.nulls = nullptr;
        if (present.count == selection.count) {
            step->result = value;
        } else {
            merge(cx, evaluator, step, &value, present, selection_end(selection));
        }
    }
    take_branch(cx, evaluator, step, step->count - 1, open, selection);
}
