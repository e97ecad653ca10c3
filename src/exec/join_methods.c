/* The ways of finding a probe row's candidates: hashing, merging, searching, an index, or none. */
#include "exec/join.h"

/* ---- Hashing ---- */

static void prepare_hash(Context *cx, Join *join) {
    Build *build = &join->build;
    bool existence_only = !join->yields_pairs && !join->residual.count && !join->test &&
                          join->build_side.fate == FATE_NONE;
    JoinKeys keys = {build->keys, join->null_safe, join->conditions.count, build->rows.count};
    Arena *outer = use_arena(cx, join->table_arena);
    build->table = join_table_create(cx, keys, existence_only);
    cx->arena = outer;
    build->chains = join_table_chains(build->table);
}

static Selection find_hashed(const Join *, JoinLocal *local, const Build *build, const Vector *keys,
                             Selection selection) {
    return join_table_find(build->table, keys, selection, local->first, local->found);
}

const Method hash_method = {prepare_hash, find_hashed};

/* ---- Nested loops ---- */

static void prepare_loop(Context *, Join *join) { join->build.runs = join->build.rows.count > 1; }

static Selection find_all(const Join *, JoinLocal *local, const Build *build, const Vector *,
                          Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        local->first[row] = 0;
        local->end[row] = (RowId)build->rows.count;
    }
    return build->rows.count ? selection : first_rows(0);
}

const Method loop_method = {prepare_loop, find_all};

/* ---- Sorted build rows ---- */

/* The keys of one probe row, beside those of the build rows. */
typedef struct Search {
    const Vector *build, *probe;
    size_t key_count, row;
} Search;

static inline int compare_at(Search search, size_t at) {
    int order = 0;
    for (size_t k = 0; k < search.key_count && order == 0; k++) {
        order = key_compare(&search.build[k], at, &search.probe[k], search.row);
    }
    return order;
}

/* The first row from `low` up to `high` that is at least the probe row, or greater if `past`. */
static size_t bisect(Search search, size_t low, size_t high, bool past) {
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_at(search, middle) < (int)past) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The same in growing steps, for a row that is probably near. */
static size_t advance(Search search, size_t low, size_t high, bool past) {
    size_t step = 1;
    while (low + step <= high && compare_at(search, low + step - 1) < (int)past) {
        low += step;
        step *= 2;
    }
    return bisect(search, low, MIN(low + step - 1, high), past);
}

static Selection without_null_keys(const Join *join, JoinLocal *local, const Vector *keys,
                                   Selection selection) {
    for (size_t k = 0; k < join->conditions.count; k++) {
        if (!join->null_safe[k]) {
            selection = key_drop_nulls(&keys[k], selection, local->found);
        }
    }
    return selection;
}

static size_t add_run(JoinLocal *local, size_t found, size_t row, size_t first, size_t end) {
    local->first[row] = (RowId)first;
    local->end[row] = (RowId)end;
    local->found[found] = (RowIndex)row;
    return found + (first < end);
}

static void prepare_merge(Context *, Join *join) { join->build.runs = true; }

/* Both sides are sorted, so each thread's cursor only moves on, but to find its first morsel. */
static Selection find_by_merging(const Join *join, JoinLocal *local, const Build *build,
                                 const Vector *keys, Selection selection) {
    selection = without_null_keys(join, local, keys, selection);
    size_t found = 0;
    for (size_t i = 0; i < selection.count; i++) {
        Search search = {build->keys, keys, join->conditions.count, selected_row(selection, i)};
        if (i == 0 && local->cursor > 0 && compare_at(search, local->cursor - 1) >= 0) {
            local->cursor = 0;
        }
        local->cursor = advance(search, local->cursor, build->rows.count, false);
        found = add_run(local, found, search.row, local->cursor,
                        advance(search, local->cursor, build->rows.count, true));
    }
    return (Selection){local->found, found};
}

const Method merge_method = {prepare_merge, find_by_merging};

static bool is_lower_bound(const Node *bound) {
    return bound->kind == NODE_GREATER_THAN || bound->kind == NODE_GREATER_THAN_OR_EQUAL;
}

/* Intervals that are sorted by their ends aren't quite sorted by their starts. But the least start
 * from each row on never falls, and once it is past an upper bound no later row can meet that. For
 * a lower bound it is the greatest value up to each row. */
static Vector envelope(Context *cx, Vector *column, size_t count, bool of_greatest) {
    RowId *extremes = NEW_UNINITIALIZED(cx, RowId, count);
    size_t extreme = of_greatest ? 0 : count - 1;
    for (size_t i = 0; i < count; i++) {
        size_t row = of_greatest ? i : count - 1 - i;
        int order = key_compare(column, row, column, extreme);
        if (vector_is_null(column, extreme) ||
            (!vector_is_null(column, row) && (of_greatest ? order > 0 : order < 0))) {
            extreme = row;
        }
        extremes[row] = (RowId)extreme;
    }
    return *rows_reorder(cx, &(Rows){column, 1, .count = count}, extremes, count, nullptr).columns;
}

static void prepare_range(Context *cx, Join *join) {
    Build *build = &join->build;
    size_t count = build->rows.count;
    SortKey key = {.column = build->keys, .nulls_first = true};
    RowId *order = sort_rows(cx, &key, 1, count, count);
    Rows keys = {(Vector *)build->keys, join->conditions.count, .count = count};
    keys = rows_reorder(cx, &keys, order, count, nullptr);
    if (bounds_differ(join->conditions)) {
        keys.columns[1] =
            envelope(cx, &keys.columns[1], count, is_lower_bound(join->conditions.items[1]));
    }
    build->keys = keys.columns;
    build->rows = rows_reorder(cx, &build->rows, order, count, nullptr);
    build->runs = true;
    while (join->first_not_null < count && vector_is_null(build->keys, join->first_not_null)) {
        join->first_not_null++;
    }
}

static Selection find_in_range(const Join *join, JoinLocal *local, const Build *build,
                               const Vector *keys, Selection selection) {
    selection = without_null_keys(join, local, keys, selection);
    size_t found = 0;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        size_t first = join->first_not_null;
        size_t end = build->rows.count;
        for (size_t b = 0; b < join->conditions.count; b++) {
            const Node *bound = join->conditions.items[b];
            bool past = bound->kind == NODE_GREATER_THAN || bound->kind == NODE_LESS_THAN_OR_EQUAL;
            size_t at = bisect((Search){&build->keys[b], &keys[b], 1, row}, first, end, past);
            *(is_lower_bound(bound) ? &first : &end) = at;
        }
        found = add_run(local, found, row, first, end);
    }
    return (Selection){local->found, found};
}

const Method range_method = {prepare_range, find_in_range};

/* ---- An index, where a run counts within the probe row's hits ---- */

static void prepare_index(Context *cx, Join *join) {
    join->index = index_named(cx, join->node->index_join.table, join->node->index_join.index);
    join->build.runs = true;
}

static Selection find_in_index(const Join *join, JoinLocal *local, const Build *,
                               const Vector *keys, Selection selection) {
    IndexLimit point = {local->values, join->conditions.count, true};
    size_t found = 0;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        for (size_t k = 0; k < point.count; k++) {
            local->values[k] = vector_get(&keys[k], row);
        }
        RowNumbers hits = index_find(join->index, point, point);
        local->hits[row] = hits.rows;
        found = add_run(local, found, row, 0, hits.count);
    }
    return (Selection){local->found, found};
}

const Method index_method = {prepare_index, find_in_index};
