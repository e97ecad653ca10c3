/* The unknown answers of IN, by hashing.
 *
 * A probe row that equals no build row is unknown if one agrees with it wherever neither has a
 * NULL. So the build rows are split by which keys they lack, and each such part gets a table on the
 * keys that both it and the probe row have. Real data has few patterns of NULLs. */
#include "exec/join.h"

typedef struct NullPattern {
    uint64_t missing; /* a bit for each key of the IN */
    Rows rows;
    const Vector *keys;
} NullPattern;

typedef struct NullPatterns {
    ARRAY(NullPattern) all;
} NullPatterns;

/* Each thread builds the tables that its rows call for: by pattern, then by the keys left out. */
typedef struct NullTables {
    Map *builds;
    Vector *keys;
} NullTables;

static uint64_t missing_keys(const Join *join, const Vector *keys, size_t row) {
    const Vector *aware = keys + join->conditions.count - join->aware_count;
    uint64_t missing = 0;
    for (size_t k = 0; k < join->aware_count; k++) {
        missing |= (uint64_t)vector_is_null(&aware[k], row) << k;
    }
    return missing;
}

void join_prepare_nulls(Context *cx, Join *join) {
    typedef ARRAY(RowId) RowIds;
    const Build *build = &join->build;
    NullPatterns *patterns = NEW(cx, NullPatterns);
    Map members = {};
    /* All rows may stand for those that lack no key, since a table leaves out those that do. */
    PUSH(cx, patterns->all, (NullPattern){0, build->rows, build->keys});
    for (size_t row = 0; row < build->rows.count; row++) {
        uint64_t missing = missing_keys(join, build->keys, row);
        if (!missing) {
            continue;
        }
        RowIds *ids = map_get(&members, missing);
        if (!ids) {
            map_put(cx, &members, missing, ids = NEW(cx, RowIds));
            PUSH(cx, patterns->all, (NullPattern){.missing = missing});
        }
        PUSH(cx, *ids, (RowId)row);
    }
    Rows keys = {(Vector *)build->keys, join->conditions.count, .count = build->rows.count};
    for (size_t p = 1; p < patterns->all.count; p++) {
        NullPattern *pattern = &patterns->all.items[p];
        const RowIds *ids = map_get(&members, pattern->missing);
        pattern->rows = rows_reorder(cx, &build->rows, ids->items, ids->count, nullptr);
        pattern->keys = rows_reorder(cx, &keys, ids->items, ids->count, nullptr).columns;
    }
    join->null_patterns = patterns;
}

/* The keys before those of the IN keep their places, and so their `null_safe`. */
static size_t keys_without(const Join *join, const Vector *keys, uint64_t left_out, Vector *out) {
    size_t first_aware = join->conditions.count - join->aware_count;
    size_t count = 0;
    for (size_t k = 0; k < join->conditions.count; k++) {
        if (k < first_aware || !(left_out >> (k - first_aware) & 1)) {
            out[count++] = keys[k];
        }
    }
    return count;
}

static const Build *build_for(Context *cx, const Join *join, Map *builds,
                              const NullPattern *pattern, uint64_t left_out) {
    Build *build = map_get(builds, left_out);
    if (!build) {
        Vector *keys = NEW_ARRAY(cx, Vector, join->conditions.count);
        size_t count = keys_without(join, pattern->keys, left_out, keys);
        struct Pool *pool = cx->pool;
        cx->pool = nullptr;
        JoinTable *table =
            join_table_create(cx, (JoinKeys){keys, join->null_safe, count, pattern->rows.count},
                              !join->residual.count);
        cx->pool = pool;
        build = NEW(cx, Build);
        *build = (Build){pattern->rows, keys, table, .chains = join_table_chains(table)};
        map_put(cx, builds, left_out, build);
    }
    return build;
}

/* For probe rows that all lack the same keys. */
static void match_lot(Context *cx, const Join *join, JoinLocal *local, Batch batch,
                      const Vector *keys, uint64_t missing, RowIndex *rows) {
    NullTables *tables = local->null_tables;
    for (size_t p = !missing; p < join->null_patterns->all.count && batch.selection.count; p++) {
        const NullPattern *pattern = &join->null_patterns->all.items[p];
        uint64_t left_out = missing | pattern->missing;
        keys_without(join, keys, left_out, tables->keys);
        join_match(cx, join, local, build_for(cx, join, &tables->builds[p], pattern, left_out),
                   &batch, tables->keys);
        size_t open = 0;
        for (size_t i = 0; i < batch.selection.count; i++) {
            RowIndex row = rows[i];
            rows[open] = row;
            open += !local->matches[row];
            local->matches[row] = local->matches[row] ? MATCH_UNKNOWN : 0;
        }
        batch.selection.count = open;
    }
}

void join_match_nulls(Context *cx, const Join *join, JoinLocal *local, const Batch *batch,
                      const Vector *keys) {
    size_t pattern_count = join->null_patterns->all.count;
    if (!local->null_tables) {
        local->null_tables = NEW(cx, NullTables);
        local->null_tables->builds = NEW_ARRAY(cx, Map, pattern_count);
        local->null_tables->keys = NEW_ARRAY(cx, Vector, join->conditions.count);
    }
    bool any_null = pattern_count > 1;
    for (size_t k = 0; k < join->conditions.count; k++) {
        any_null |= keys[k].nulls != nullptr;
    }
    RowIndex open[BATCH_ROWS];
    RowIndex lot[BATCH_ROWS];
    size_t open_count = 0;
    for (size_t i = 0; any_null && i < batch->selection.count; i++) {
        open[open_count] = (RowIndex)selected_row(batch->selection, i);
        open_count += !local->matches[open[open_count]];
    }
    while (open_count) {
        uint64_t missing = missing_keys(join, keys, open[0]);
        size_t lot_count = 0;
        size_t rest = 0;
        for (size_t i = 0; i < open_count; i++) {
            RowIndex row = open[i];
            *(missing_keys(join, keys, row) == missing ? &lot[lot_count++] : &open[rest++]) = row;
        }
        open_count = rest;
        check_cancelled(cx);
        match_lot(cx, join, local, (Batch){batch->columns, batch->column_count, {lot, lot_count}},
                  keys, missing, lot);
    }
}
