/* Decides which parts and rows a scan keeps. Bounds settle a filter for a whole part where they
 * can. Of the rest, ranges run first, on the source's own form of the values; then the others, in
 * the order that has dropped rows most cheaply; and last, as written, those that can fail. */
#include "expr/evaluate.h"
#include "storage/keys.h"
#include "storage/packed.h"
#include "storage/scan_state.h"
#include "tree/typing.h"

enum {
    BATCHES_BETWEEN_REVIEWS = 8,
    ROWS_TO_JUDGE_KEYS = 4096, /* a key filter that keeps nine in ten of these rests... */
    REVIEWS_OF_REST = 32,      /* ...this long, in case the rows change their nature */
};

/* One thread's state for one filter. */
typedef struct Step {
    const ScanFilter *filter;
    Predicate *predicate; /* made on first use */
    KeyMemo memo;
    Vector *inputs;
    bool is_open; /* in this part */
    int resting;
    double cost, rows_in, rows_out;
} Step;

typedef struct Sieve {
    Arena *arena;
    Step *steps;
    size_t step_count, movable_count;
    IntegerRange *ranges; /* that are open in this part, one a column */
    size_t range_count;
    size_t batches;
    RowIndex rows[BATCH_ROWS];
} Sieve;

static ScanFilter conjunct_filter(Context *cx, const Scan *scan, const Map *places,
                                  Node *conjunct) {
    NodeList columns = scan->request.columns;
    NodeBuilder used = {};
    FOR_EACH(node, nodes_descendants(cx, NODES(cx, conjunct))) {
        if (node->kind == NODE_COLUMN) {
            if (!map_get(places, (uint64_t)node->column.id)) {
                raise_error(cx, "INTERNAL_ERROR",
                            "A scan's filter uses `%s`, which it doesn't read.", node->column.name);
            }
            PUSH(cx, used, node);
        }
    }
    ScanFilter filter = {.conjunct = conjunct, .inputs = nodes_distinct(cx, node_list(used))};
    filter.columns = NEW_ARRAY(cx, size_t, filter.inputs.count);
    for (size_t i = 0; i < filter.inputs.count; i++) {
        filter.columns[i] = column_place(columns, places, filter.inputs.items[i]);
    }
    if (scan->pushes_down) {
        filter.condition = condition_create(cx, conjunct, columns, places);
    }
    filter.is_range =
        scan->storage->source->packed && condition_as_range(filter.condition, &filter.range);
    return filter;
}

static ScanFilter key_filter(Context *cx, const Scan *scan, ScanKeyFilter keys) {
    ScanFilter filter = {.keys = keys.filter,
                         .inputs = {&scan->request.columns.items[keys.column], 1},
                         .columns = NEW(cx, size_t)};
    filter.columns[0] = keys.column;
    filter.range = (IntegerRange){keys.column, keys.filter->min, keys.filter->max};
    filter.is_range = scan->storage->source->packed && keys.filter->bounded &&
                      !keys.filter->bitmap && !keys.filter->bloom &&
                      holds_integers(filter.inputs.items[0]->type);
    return filter;
}

static bool is_movable(const ScanFilter *filter) {
    return filter->keys || !can_fail(filter->conjunct);
}

void scan_prepare_filters(Context *cx, Scan *scan) {
    const ScanRequest *request = &scan->request;
    Map places = {};
    for (size_t i = 0; request->data_filters.count && i < request->columns.count; i++) {
        Node **column = &request->columns.items[i];
        map_put(cx, &places, (uint64_t)(*column)->column.id, (void *)column);
    }
    ARRAY(ScanFilter) filters = {};
    FOR_EACH(conjunct, request->data_filters) {
        PUSH(cx, filters, conjunct_filter(cx, scan, &places, conjunct));
    }
    for (size_t i = 0; i < request->key_filter_count; i++) {
        PUSH(cx, filters, key_filter(cx, scan, request->key_filters[i]));
    }
    scan->filters = filters.items;
    scan->filter_count = filters.count;
    scan->is_bounded = NEW_ARRAY(cx, bool, request->columns.count);
    for (size_t i = 0; scan->pushes_down && i < filters.count; i++) {
        for (size_t c = 0; c < filters.items[i].inputs.count; c++) {
            scan->is_bounded[filters.items[i].columns[c]] |=
                filters.items[i].condition || filters.items[i].keys;
        }
    }
}

/* Roughly the work for one row, with a comparison of two integers as 1. */
static double filter_cost(const ScanFilter *filter, const Vector *inputs) {
    double cost = filter->keys ? 1 + 2 * (filter->keys->bloom != nullptr)
                               : MIN(filter->conjunct->size, 30) / 3.0;
    for (size_t i = 0; i < filter->inputs.count; i++) {
        if (inputs[i].encoding != ENCODING_FLAT && filter->inputs.count == 1) {
            return 1;
        }
        cost += inputs[i].layout >= LAYOUT_STRING ? 10 : 0.5;
    }
    return cost;
}

Sieve *sieve_create(Context *cx, const Scan *scan) {
    Sieve *sieve = NEW_UNINITIALIZED(cx, Sieve, 1);
    sieve->arena = cx->arena;
    sieve->steps = NEW_ARRAY(cx, Step, scan->filter_count);
    sieve->ranges = NEW_ARRAY(cx, IntegerRange, scan->filter_count);
    sieve->step_count = sieve->movable_count = sieve->batches = 0;
    for (int movable = 1; movable >= 0; movable--) {
        for (size_t i = 0; i < scan->filter_count; i++) {
            const ScanFilter *filter = &scan->filters[i];
            if (is_movable(filter) == movable) {
                sieve->steps[sieve->step_count++] =
                    (Step){.filter = filter, .inputs = NEW_ARRAY(cx, Vector, filter->inputs.count)};
                sieve->movable_count += (size_t)movable;
            }
        }
    }
    return sieve;
}

static Verdict verdict_of(const ScanFilter *filter, const Bounds *bounds) {
    if (!filter->keys) {
        return condition_verdict(filter->condition, bounds);
    }
    const Bounds *column = &bounds[filter->columns[0]];
    if (column->nulls == column->rows || filter->keys->count == 0) {
        return PASSES_NONE;
    }
    if (column->min.is_null || column->max.is_null) {
        return PASSES_SOME;
    }
    if (!key_filter_overlaps(filter->keys, column->min, column->max)) {
        return PASSES_NONE;
    }
    return column->nulls == 0 && key_filter_covers(filter->keys, column->min, column->max)
               ? PASSES_ALL
               : PASSES_SOME;
}

static void add_range(Sieve *sieve, IntegerRange range) {
    for (size_t i = 0; i < sieve->range_count; i++) {
        IntegerRange *known = &sieve->ranges[i];
        if (known->column == range.column) {
            known->low = MAX(known->low, range.low);
            known->high = MIN(known->high, range.high);
            return;
        }
    }
    sieve->ranges[sieve->range_count++] = range;
}

bool sieve_begin_part(ScanCursor *cursor, const Morsel *morsel) {
    const Scan *scan = cursor->scan;
    for (size_t i = 0; i < scan->request.columns.count; i++) {
        if (scan->is_bounded[i]) {
            cursor->bounds[i] = part_bounds(scan->storage, morsel->file, morsel->part,
                                            (size_t)scan->request.ordinals[i]);
        }
    }
    Sieve *sieve = cursor->sieve;
    sieve->range_count = 0;
    for (size_t i = 0; i < sieve->step_count; i++) {
        Step *step = &sieve->steps[i];
        Verdict verdict =
            cursor->scan->pushes_down ? verdict_of(step->filter, cursor->bounds) : PASSES_SOME;
        if (verdict == PASSES_NONE) {
            return false;
        }
        step->is_open = verdict == PASSES_SOME && !step->filter->is_range;
        if (verdict == PASSES_SOME && step->filter->is_range) {
            add_range(sieve, step->filter->range);
        }
    }
    return true;
}

static bool is_judged_by(const Step *step, size_t column) {
    const ScanFilter *filter = step->filter;
    bool uses = false;
    for (size_t i = 0; step->is_open && i < filter->inputs.count; i++) {
        uses |= filter->columns[i] == column;
    }
    return uses && (filter->keys || filter->condition);
}

static bool can_skip_by(const PartScan *part, size_t slot) {
    const Scan *scan = part->cursor->scan;
    const Node *column = scan->request.columns.items[part->cursor->column_at[slot]];
    return scan->pushes_down && type_equal(part->types[slot], column->type);
}

bool part_has_filter(const PartScan *scan, size_t slot) {
    const ScanCursor *cursor = scan->cursor;
    size_t column = cursor->column_at[slot];
    if (!can_skip_by(scan, slot)) {
        return false;
    }
    for (size_t i = 0; i < cursor->sieve->step_count; i++) {
        if (is_judged_by(&cursor->sieve->steps[i], column)) {
            return true;
        }
    }
    return false;
}

bool part_may_match(const PartScan *scan, size_t slot, const Bounds *bounds) {
    if (!part_has_filter(scan, slot)) {
        return true;
    }
    ScanCursor *cursor = scan->cursor;
    size_t column = cursor->column_at[slot];
    Bounds whole = cursor->bounds[column];
    cursor->bounds[column] = *bounds;
    bool may = true;
    for (size_t i = 0; may && i < cursor->sieve->step_count; i++) {
        const Step *step = &cursor->sieve->steps[i];
        may =
            !is_judged_by(step, column) || verdict_of(step->filter, cursor->bounds) != PASSES_NONE;
    }
    cursor->bounds[column] = whole;
    return may;
}

static Selection run_step(Context *cx, Sieve *sieve, Step *step, Selection rows) {
    const ScanFilter *filter = step->filter;
    Arena *outer = use_arena(cx, sieve->arena);
    if (filter->keys) {
        rows = keep_keys(cx, filter->keys, &step->memo, step->inputs, rows, sieve->rows);
    } else {
        if (!step->predicate) {
            step->predicate = predicate_create(cx, NODES(cx, filter->conjunct), filter->inputs);
        }
        rows = predicate_filter(cx, step->predicate, step->inputs, rows);
    }
    cx->arena = outer;
    return rows;
}

static bool passes_an_entry(Context *cx, Sieve *sieve, Step *step, const Vector *dictionary) {
    uint32_t codes[BATCH_ROWS];
    uint8_t nulls[BATCH_ROWS] = {1};
    step->inputs[0] = *dictionary;
    step->inputs[0].codes = codes;
    step->inputs[0].nulls = nulls;
    codes[0] = 0;
    bool passes = run_step(cx, sieve, step, (Selection){nullptr, 1}).count;
    step->inputs[0].nulls = nullptr;
    for (uint32_t first = 0; !passes && first < dictionary->dictionary_size; first += BATCH_ROWS) {
        uint32_t count = MIN(dictionary->dictionary_size - first, (uint32_t)BATCH_ROWS);
        for (uint32_t i = 0; i < count; i++) {
            codes[i] = first + i;
        }
        passes = run_step(cx, sieve, step, (Selection){nullptr, count}).count;
    }
    return passes;
}

bool part_may_match_any(Context *cx, const PartScan *scan, size_t slot, const Vector *dictionary) {
    if (!can_skip_by(scan, slot) || dictionary->dictionary_size == 0) {
        return true;
    }
    Sieve *sieve = scan->cursor->sieve;
    for (size_t i = 0; i < sieve->movable_count; i++) {
        Step *step = &sieve->steps[i];
        if (step->is_open && step->filter->inputs.count == 1 &&
            step->filter->columns[0] == scan->cursor->column_at[slot] &&
            !passes_an_entry(cx, sieve, step, dictionary)) {
            return false;
        }
    }
    return true;
}

static Selection apply_step(Context *cx, ScanCursor *cursor, Step *step, Selection rows) {
    const ScanFilter *filter = step->filter;
    for (size_t i = 0; i < filter->inputs.count; i++) {
        scan_load(cx, cursor, filter->columns[i], rows);
        step->inputs[i] = cursor->batch.columns[filter->columns[i]];
    }
    if (step->cost == 0) {
        step->cost = filter_cost(filter, step->inputs);
    }
    return run_step(cx, cursor->sieve, step, rows);
}

/* The work that it takes to drop one row. */
static double rank(const Step *step) {
    return (step->cost + 0.01) * (step->rows_in + 2) / (step->rows_in - step->rows_out + 1);
}

static void review_steps(Sieve *sieve) {
    for (size_t i = 0; i < sieve->movable_count; i++) {
        Step step = sieve->steps[i];
        step.resting -= step.resting > 0;
        if (step.rows_in >= ROWS_TO_JUDGE_KEYS) {
            if (step.filter->keys && step.rows_out > 0.9 * step.rows_in) {
                step.resting = REVIEWS_OF_REST;
            }
            double fading = ROWS_TO_JUDGE_KEYS / (2 * step.rows_in);
            step.rows_in *= fading;
            step.rows_out *= fading;
        }
        size_t place = i;
        for (; place > 0 && rank(&sieve->steps[place - 1]) > rank(&step); place--) {
            sieve->steps[place] = sieve->steps[place - 1];
        }
        sieve->steps[place] = step;
    }
}

static bool is_active(const Step *step) { return step->is_open && !step->resting; }

static void count_rows(ScanCursor *cursor, Step *step, size_t before, size_t after) {
    step->rows_in += (double)before;
    step->rows_out += (double)after;
    cursor->counts.rows_dropped_by_keys += step->filter->keys ? (int64_t)(before - after) : 0;
}

/* Runs the ranges and, while a good part of the rows is left, the key filters that come first.
 * `*next` becomes the first step that is still to run. */
static Selection apply_packed(ScanCursor *cursor, size_t rows, size_t *next) {
    Sieve *sieve = cursor->sieve;
    const Source *source = cursor->scan->storage->source;
    RowMask mask;
    row_mask_fill(&mask, rows);
    size_t left = rows;
    for (size_t i = 0; i < sieve->range_count && left; i++) {
        IntegerRange range = sieve->ranges[i];
        PackedIntegers column =
            source->packed(cursor->reader, (size_t)cursor->slot_of[range.column]);
        mask_by_range(&mask, &column, range.low, range.high);
        left = row_mask_count(&mask);
    }
    for (; *next < sieve->movable_count && left * 4 > rows; ++*next) {
        Step *step = &sieve->steps[*next];
        const ScanFilter *filter = step->filter;
        if (!is_active(step)) {
            continue;
        }
        if (!filter->keys || !holds_integers(filter->inputs.items[0]->type)) {
            break;
        }
        PackedIntegers column =
            source->packed(cursor->reader, (size_t)cursor->slot_of[filter->columns[0]]);
        if (!can_mask_by_keys(&column, filter->keys)) {
            break;
        }
        mask_by_keys(&mask, &column, filter->keys);
        size_t before = left;
        left = row_mask_count(&mask);
        step->cost = 1;
        count_rows(cursor, step, before, left);
    }
    return row_mask_selection(&mask, sieve->rows);
}

Selection sieve_apply(Context *cx, ScanCursor *cursor, Selection rows) {
    Sieve *sieve = cursor->sieve;
    if (sieve->batches++ % BATCHES_BETWEEN_REVIEWS == 1) {
        review_steps(sieve);
    }
    size_t next = 0;
    if (sieve->step_count && cursor->scan->storage->source->packed) {
        rows = apply_packed(cursor, rows.count, &next);
    }
    for (; next < sieve->step_count && rows.count; next++) {
        Step *step = &sieve->steps[next];
        if (is_active(step)) {
            Selection kept = apply_step(cx, cursor, step, rows);
            count_rows(cursor, step, rows.count, kept.count);
            rows = kept.count == rows.count && !rows.rows ? rows : kept;
        }
    }
    return rows;
}
