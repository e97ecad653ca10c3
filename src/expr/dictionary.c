/* Evaluates an expression of one dictionary column once for each entry, and keeps the results for
 * as long as the dictionary stays the same. NULL counts as one more entry, after the others. */
#include "expr/step.h"

#include "expr/operators.h"
#include "tree/typing.h"

typedef struct EntryCache {
    Evaluator *evaluator; /* of the same expression, over the column alone */
    Vector batch;         /* of entries to evaluate */
    uint32_t *codes;      /* with NULL as an entry */

    Arena *arena; /* for what belongs to one dictionary: */
    uint64_t id;
    size_t size;    /* with NULL */
    size_t missing; /* entries yet to be evaluated */
    uint8_t *known;
    Vector results;
    bool any_null;
} EntryCache;

static Node *input_column(const Evaluator *evaluator, const Step *step) {
    return evaluator->inputs.items[step->input];
}

static EntryCache *cache_create(Context *cx, Evaluator *evaluator, Step *step) {
    Arena *scratch = cx->arena;
    cx->arena = evaluator->arena;
    Node *column = input_column(evaluator, step);
    EntryCache *cache = NEW(cx, EntryCache);
    cache->evaluator = evaluator_create(cx, NODES(cx, step->node), NODES(cx, column));
    cache->batch = vector_create(cx, column->type);
    cache->arena = arena_child(cx, cx->arena);
    cx->arena = scratch;
    return cache;
}

static void *zeroed(Context *cx, Arena *arena, size_t size) {
    return memset(arena_allocate(cx, arena, size), 0, size);
}

/* A wide decimal stays in 64 bits until an entry's result has more. */
static void cache_reset(Context *cx, EntryCache *cache, Type type, const Vector *column) {
    arena_reset(cache->arena);
    Layout layout = type_layout(type);
    cache->id = 0;
    cache->size = cache->missing = (size_t)column->dictionary_size + 1;
    cache->known = zeroed(cx, cache->arena, cache->size);
    cache->results =
        (Vector){.type = type,
                 .layout = layout == LAYOUT_INT128 ? LAYOUT_INT64 : layout,
                 .values = arena_allocate(cx, cache->arena, cache->size * layout_size(layout)),
                 .nulls = zeroed(cx, cache->arena, cache->size)};
    cache->any_null = false;
    cache->id = column->dictionary_id;
}

static void keep_results(Context *cx, EntryCache *cache, const Vector *results,
                         const uint32_t *entries, size_t count) {
    if (results->layout == LAYOUT_INT128 && cache->results.layout == LAYOUT_INT64) {
        vector_widen_in_place(&cache->results, cache->size);
    }
    bool borrows = results->layout >= LAYOUT_STRING;
    for (size_t i = 0; i < count; i++) {
        Value value = vector_get(results, i);
        vector_set(&cache->results, entries[i],
                   borrows ? value_copy(cx, cache->arena, results->type, value) : value);
        cache->any_null |= value.is_null && entries[i] + 1 < cache->size;
    }
    cache->missing -= count;
}

/* At most a batch of them. NULL, if it is among them, is last. */
static void evaluate_entries(Context *cx, EntryCache *cache, const Vector *column,
                             const uint32_t *entries, size_t count) {
    uint8_t nulls[BATCH_ROWS];
    Vector batch = cache->batch;
    bool with_null = entries[count - 1] + 1 == cache->size;
    size_t size = layout_size(column->layout);
    batch.layout = column->layout;
    values_decode(batch.values, column->values, entries, size,
                  (Selection){nullptr, count - with_null});
    if (with_null) {
        batch.nulls = memset(nulls, 0, count);
        vector_set(&batch, count - 1, value_null());
    }
    uint64_t id = cache->id;
    cache->id = 0; /* an error leaves entries marked as known */
    keep_results(cx, cache,
                 evaluator_run(cx, cache->evaluator, &batch, (Selection){nullptr, count}), entries,
                 count);
    cache->id = id;
}

static void evaluate_all(Context *cx, EntryCache *cache, const Vector *column) {
    uint32_t entries[BATCH_ROWS];
    for (size_t first = 0; first < cache->size; first += BATCH_ROWS) {
        size_t count = MIN(cache->size - first, BATCH_ROWS);
        for (size_t i = 0; i < count; i++) {
            entries[i] = (uint32_t)(first + i);
        }
        evaluate_entries(cx, cache, column, entries, count);
    }
}

/* Only what live rows use, so that no other entry can raise an error. */
static void evaluate_used(Context *cx, EntryCache *cache, const Vector *column,
                          const uint32_t *codes, Selection selection) {
    uint32_t entries[BATCH_ROWS];
    size_t count = 0;
    uint8_t *known = cache->known;
    uint32_t null_entry = column->dictionary_size;
    bool null_was_known = known[null_entry];
    for (size_t i = 0; i < selection.count; i++) {
        uint32_t code = codes[selected_row(selection, i)];
        if (!known[code]) {
            known[code] = true;
            entries[count] = code;
            count += code != null_entry;
        }
    }
    if (known[null_entry] && !null_was_known) {
        entries[count++] = null_entry;
    }
    if (count > 0) {
        evaluate_entries(cx, cache, column, entries, count);
    }
}

VECTORIZED static void encode_nulls(uint32_t *out, const Vector *column, Selection selection) {
    const uint32_t *codes = column->codes;
    const uint8_t *nulls = column->nulls;
    uint32_t null_entry = column->dictionary_size;
    Selection rows = selection_hull(selection, 4);
    FOR_SELECTED(row, rows, uint32_t code = codes[row]; out[row] = nulls[row] ? null_entry : code);
}

/* A small dictionary is evaluated whole. A large one may have no more rows than entries, so it pays
 * only for costly work. Neither does before as many rows have come as it has entries. One with no
 * id can't be told from the next. */
enum { SMALL_DICTIONARY = 2 * BATCH_ROWS };

static bool pays(Step *step, const Vector *column, Selection selection) {
    if (is_null_test(step->node) || column->dictionary_id == 0) {
        return false;
    }
    step->rows_seen =
        (step->dictionary_id == column->dictionary_id ? step->rows_seen : 0) + selection.count;
    step->dictionary_id = column->dictionary_id;
    return (step->cost > CHEAP_COST || column->dictionary_size <= SMALL_DICTIONARY) &&
           step->rows_seen >= column->dictionary_size;
}

static bool cache_matches(const EntryCache *cache, const Vector *column) {
    return cache && cache->id != 0 && cache->id == column->dictionary_id &&
           cache->size == (size_t)column->dictionary_size + 1;
}

bool entries_are_ready(const Evaluator *evaluator, const Step *step) {
    const Vector *column = &evaluator->columns[step->input];
    return step->entries && column->encoding == ENCODING_DICTIONARY &&
           cache_matches(step->entries, column) && step->entries->missing == 0;
}

static void look_up(Context *cx, Evaluator *evaluator, Step *step, const Vector *column,
                    const uint32_t *codes, Selection selection) {
    EntryCache *cache = step->entries;
    const Vector *results = &cache->results;
    if (results->layout == LAYOUT_STRING && cache->missing == 0) {
        uint64_t id = hash_mix(cache->id, node_hash(step->node)) | UINT64_C(1) << 63;
        step->result = (Vector){.type = results->type,
                                .layout = results->layout,
                                .encoding = ENCODING_DICTIONARY,
                                .values = results->values,
                                .codes = codes,
                                .dictionary_size = (uint32_t)cache->size,
                                .dictionary_id = id};
    } else {
        step->result = step_blank_result(cx, evaluator, step);
        step->result.layout = results->layout;
        values_decode(step->values, results->values, codes, layout_size(results->layout),
                      selection);
    }
    bool null_gives_null = results->nulls[cache->size - 1];
    if (cache->any_null) {
        step->result.nulls = BUFFER(cx, evaluator, step->nulls, 1);
        values_decode(step->nulls, results->nulls, codes, 1, selection);
    } else {
        step->result.nulls = null_gives_null ? column->nulls : nullptr;
    }
}

bool run_on_entries(Context *cx, Evaluator *evaluator, Step *step, Selection selection) {
    const Vector *column = &evaluator->columns[step->input];
    if (column->encoding != ENCODING_DICTIONARY || !pays(step, column, selection)) {
        return false;
    }
    EntryCache *cache = step->entries =
        step->entries ? step->entries : cache_create(cx, evaluator, step);
    if (!cache_matches(cache, column)) {
        cache_reset(cx, cache, step->node->type, column);
        if (column->dictionary_size <= SMALL_DICTIONARY && !can_fail(step->node)) {
            evaluate_all(cx, cache, column);
        }
    }
    const uint32_t *codes = column->codes;
    if (column->nulls) {
        encode_nulls(BUFFER(cx, evaluator, cache->codes, sizeof *codes), column, selection);
        codes = cache->codes;
    }
    if (cache->missing > 0) {
        evaluate_used(cx, cache, column, codes, selection);
    }
    look_up(cx, evaluator, step, column, codes, selection);
    return true;
}
