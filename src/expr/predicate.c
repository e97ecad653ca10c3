/* Filters a batch by a list of conjuncts, in the order that has proved fastest. */
#include "expr/step.h"

#include "base/system.h"
#include "tree/typing.h"

#include <stdlib.h>

typedef struct Conjunct {
    Step *step;
    ARRAY(size_t) inputs; /* the columns that it uses */
    bool fixed;           /* nothing changes places with it */
    size_t written_at;
    double time, dropped; /* over the measured batches, with the older ones fading */
} Conjunct;

struct Predicate {
    Evaluator *evaluator;
    Conjunct *conjuncts;
    size_t count;
    bool can_reorder;
    uint64_t runs;
    uint64_t *loaded_in; /* for each input, the last run that loaded it */
    RowIndex *rows;
    uint8_t *mask;
};

/* `seen` maps each step to the last conjunct that reached it. */
static void find_inputs(Context *cx, Conjunct *conjunct, Step *step, Map *seen) {
    check_stack(cx);
    if (step->input == NO_INPUT || map_get(seen, (uintptr_t)step) == conjunct) {
        return;
    }
    if (step->input >= 0) {
        PUSH(cx, conjunct->inputs, step->input);
        return;
    }
    map_put(cx, seen, (uintptr_t)step, conjunct);
    for (size_t i = 0; i < step->count; i++) {
        find_inputs(cx, conjunct, step->operands[i], seen);
    }
}

Predicate *predicate_create(Context *cx, NodeList conjuncts, NodeList inputs) {
    Predicate *predicate = NEW(cx, Predicate);
    predicate->evaluator = evaluator_create(cx, conjuncts, inputs);
    predicate->conjuncts = NEW_ARRAY(cx, Conjunct, conjuncts.count);
    predicate->count = conjuncts.count;
    predicate->loaded_in = NEW_ARRAY(cx, uint64_t, inputs.count);
    predicate->rows = NEW_UNINITIALIZED(cx, RowIndex, BATCH_ROWS);
    predicate->mask = NEW_UNINITIALIZED(cx, uint8_t, BATCH_ROWS);
    Map seen = {};
    for (size_t i = 0; i < conjuncts.count; i++) {
        Conjunct *conjunct = &predicate->conjuncts[i];
        conjunct->step = predicate->evaluator->outputs[i];
        conjunct->fixed = can_fail(conjuncts.items[i]) || !deterministic(conjuncts.items[i]);
        conjunct->written_at = i;
        predicate->can_reorder |= i > 0 && !conjunct->fixed && !conjunct[-1].fixed;
        find_inputs(cx, conjunct, conjunct->step, &seen);
    }
    return predicate;
}

/* ---- Order ---- */

/* The time that it takes to drop a row. One that has never run comes last. */
static double rank(const Conjunct *conjunct) {
    return conjunct->time > 0 ? conjunct->time / (conjunct->dropped + 0.01) : 1e30;
}

static int compare_ranks(const void *left, const void *right) {
    const Conjunct *a = left;
    const Conjunct *b = right;
    if (rank(a) != rank(b)) {
        return rank(a) < rank(b) ? -1 : 1;
    }
    return a->written_at < b->written_at ? -1 : 1;
}

static void reorder(Predicate *predicate) {
    for (size_t start = 0, end = 0; end <= predicate->count; end++) {
        if (end == predicate->count || predicate->conjuncts[end].fixed) {
            qsort(predicate->conjuncts + start, end - start, sizeof(Conjunct), compare_ranks);
            start = end + 1;
        }
    }
}

/* The first batch pays for set-up. Then measuring grows ever rarer, down to one batch in 64. */
static bool time_to_measure(const Predicate *predicate) {
    uint64_t runs = predicate->runs;
    return predicate->can_reorder && runs > 1 && ((runs & (runs - 1)) == 0 || runs % 64 == 0);
}

/* ---- A run ---- */

typedef struct Run {
    Predicate *predicate;
    ColumnLoader *load;
    void *source;
    Arena *callers_arena;

    /* The live rows are those of `selection` that pass `mask`, if there is one. Combining masks
     * costs far less than listing rows, so the list waits while harmless conjuncts follow. */
    Selection selection;
    const uint8_t *mask;
} Run;

static void apply_mask(Run *run) {
    if (run->mask) {
        run->selection = selection_where(run->selection, run->mask, true, run->predicate->rows);
        run->mask = nullptr;
    }
}

VECTORIZED static void both(uint8_t *out, const uint8_t *a, const uint8_t *b, Selection selection) {
    Selection rows = selection_hull(selection, 32);
    FOR_SELECTED(row, rows, out[row] = a[row] & b[row]);
}

static void load_inputs(Context *cx, Run *run, const Conjunct *conjunct) {
    Predicate *predicate = run->predicate;
    for (size_t i = 0; run->load && i < conjunct->inputs.count; i++) {
        size_t input = conjunct->inputs.items[i];
        if (predicate->loaded_in[input] == predicate->runs) {
            continue;
        }
        apply_mask(run);
        if (run->selection.count == 0) {
            return;
        }
        predicate->loaded_in[input] = predicate->runs;
        cx->arena = run->callers_arena;
        run->load(cx, run->source, input, run->selection);
        cx->arena = predicate->evaluator->scratch;
    }
}

/* A lookup in a dictionary takes a cycle or so for each row, a kernel on numbers a fraction. */
static bool mask_can_wait(const Run *run, const Step *next) {
    if (run->selection.rows || !step_is_harmless(run->predicate->evaluator, next)) {
        return false;
    }
    size_t alive = mask_count(run->mask, run->selection.count);
    return alive * (next->entries ? 2 : 16) >= run->selection.count;
}

static void apply_conjunct(Context *cx, Run *run, const Conjunct *conjunct) {
    Predicate *predicate = run->predicate;
    load_inputs(cx, run, conjunct);
    if (run->mask && !mask_can_wait(run, conjunct->step)) {
        apply_mask(run);
    }
    if (run->selection.count == 0) {
        return;
    }
    const Vector *result =
        step_evaluate_plainly(cx, predicate->evaluator, conjunct->step, run->selection);
    if (result->encoding == ENCODING_CONSTANT) {
        run->selection.count = constant_is(result, true) ? run->selection.count : 0;
    } else if (run->mask) {
        uint8_t spare[BATCH_ROWS];
        both(predicate->mask, run->mask, true_mask(result, run->selection, spare), run->selection);
        run->mask = predicate->mask;
    } else {
        run->mask = true_mask(result, run->selection, predicate->mask);
    }
}

static void measure_conjunct(Context *cx, Run *run, Conjunct *conjunct) {
    size_t before = run->selection.count;
    int64_t start = clock_nanoseconds();
    apply_conjunct(cx, run, conjunct);
    apply_mask(run);
    conjunct->time = conjunct->time / 2 + (double)(clock_nanoseconds() - start + 1);
    conjunct->dropped = conjunct->dropped / 2 + (double)(before - run->selection.count);
}

Selection predicate_filter_loading(Context *cx, Predicate *predicate, const Vector *columns,
                                   Selection selection, ColumnLoader *load, void *source) {
    if (predicate->count == 0) {
        return selection;
    }
    Evaluator *evaluator = predicate->evaluator;
    predicate->runs++;
    Run run = {predicate, load,   source, evaluator_begin(cx, evaluator, columns),
               selection, nullptr};
    bool measuring = time_to_measure(predicate);
    for (size_t i = 0; i < predicate->count && run.selection.count > 0; i++) {
        if (measuring) {
            measure_conjunct(cx, &run, &predicate->conjuncts[i]);
        } else {
            apply_conjunct(cx, &run, &predicate->conjuncts[i]);
        }
    }
    apply_mask(&run);
    if (measuring) {
        reorder(predicate);
    }
    cx->arena = run.callers_arena;
    return run.selection;
}

Selection predicate_filter(Context *cx, Predicate *predicate, const Vector *columns,
                           Selection selection) {
    return predicate_filter_loading(cx, predicate, columns, selection, nullptr, nullptr);
}
