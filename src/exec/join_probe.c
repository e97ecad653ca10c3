/* Probing: from candidates to the pairs that match, and on to the rows that a join yields.
 *
 * Where a probe row has at most one candidate, the batch stays as it is and only its selection
 * narrows. Otherwise pairs are listed a batch at a time. Either way the build side's values don't
 * move: its columns serve as dictionaries. */
#include "exec/join.h"

#include "vector/selection.h"

enum {
    LONG_RUN = 256,  /* from here on, a run is read in place beside one constant probe row */
    FIRST_QUOTA = 2, /* the candidates that a row tries at first, when one match settles it */
    ROWS_IN_STEP = 32,
    MOST_ROUNDS = 256,
};

typedef struct Pairs {
    const Batch *batch;
    const Build *build;
    const RowIndex *probe_rows; /* NULL if pair r has probe row r */
    const RowId *build_rows;
    const uint8_t *padded; /* pairs that have no build row; may be NULL */
    bool in_place;
    size_t count; /* if they are listed */
    Selection selection;
} Pairs;

static void open_join(Context *cx, Operator *self, void *argument) {
    const Join *join = (const Join *)self;
    JoinLocal *local = argument;
    local->keys = evaluator_create(cx, join->probe_side.keys, join->probe_side.columns);
    if (join->residual.count) {
        local->residual = predicate_create(cx, join->residual, join->pair_columns);
    }
    if (join->test) {
        local->test = evaluator_create(cx, NODES(cx, join->test), join->pair_columns);
    }
    local->columns = NEW_ARRAY(cx, Vector, join->pair_columns.count + 1);
    local->buffers = NEW_ARRAY(cx, VectorBuffer, join->pair_columns.count);
    if (join->index) {
        local->values = NEW_ARRAY(cx, Value, join->conditions.count);
        local->hits = NEW_UNINITIALIZED(cx, const uint32_t *, BATCH_ROWS);
    }
}

/* ---- The columns of pairs ---- */

static Vector probe_column(Context *cx, const Pairs *pairs, size_t c, VectorBuffer *buffer) {
    const Vector *column = &pairs->batch->columns[c];
    if (!pairs->probe_rows) {
        return *column;
    }
    return pairs->in_place ? vector_of_row(column, pairs->probe_rows[0])
                           : vector_gather(cx, column, pairs->probe_rows, pairs->count, buffer);
}

static Vector build_column(Context *cx, const Join *join, const Pairs *pairs, size_t c,
                           VectorBuffer *buffer) {
    const Rows *rows = &pairs->build->rows;
    if (join->index) {
        return table_fetch(cx, join->node->index_join.table,
                           (size_t)join->node->index_join.ordinals.items[c],
                           (RowNumbers){pairs->build_rows, pairs->count}, buffer);
    }
    if (pairs->in_place) {
        return vector_from(&rows->columns[c], pairs->build_rows[0]);
    }
    if (rows->count == 1 && !pairs->padded) {
        return vector_of_row(&rows->columns[c], 0);
    }
    return rows_take(cx, rows, c, pairs->build_rows, pairs->padded, pairs->selection, buffer);
}

/* Fills in the `wanted` columns, but for those that are `ready`. */
static void fill_columns(Context *cx, const Join *join, JoinLocal *local, const Pairs *pairs,
                         const bool *wanted, const bool *ready) {
    for (size_t c = 0; c < join->pair_columns.count; c++) {
        if (!wanted[c] || (ready && ready[c])) {
            continue;
        }
        size_t probe = c - join->probe_side.start;
        local->columns[c] =
            probe < join->probe_side.columns.count
                ? probe_column(cx, pairs, probe, &local->buffers[c])
                : build_column(cx, join, pairs, c - join->build_side.start, &local->buffers[c]);
    }
}

static void yield(Context *cx, const Join *join, const JoinLocal *local, Selection selection) {
    push(cx, join->base.consumer, &(Batch){local->columns, join->output_count, selection});
}

/* ---- Judging pairs ---- */

ALWAYS_INLINE void note_match(Context *cx, const Join *join, JoinLocal *local, size_t probe_row,
                              RowId build_row, uint8_t match) {
    uint8_t before = local->matches[probe_row];
    local->matches[probe_row] |= match;
    if (join->build_matches) {
        atomic_uchar *matches = &join->build_matches[build_row];
        before = atomic_load_explicit(matches, memory_order_relaxed);
        if (join->single || join->test) {
            before = before & match ? before : atomic_fetch_or(matches, match);
        } else if (!before) {
            atomic_store_explicit(matches, match, memory_order_relaxed);
        }
    }
    if (join->single && before) {
        raise_error(cx, "SCALAR_SUBQUERY_TOO_MANY_ROWS",
                    "More than one row returned by a subquery used as an expression.");
    }
}

/* Narrows the pairs to those that match, and notes that for the sides that need to know. */
static void judge(Context *cx, const Join *join, JoinLocal *local, Pairs *pairs) {
    fill_columns(cx, join, local, pairs, join->tested, nullptr);
    if (local->residual && pairs->selection.count) {
        pairs->selection = predicate_filter(cx, local->residual, local->columns, pairs->selection);
    }
    Selection kept = pairs->selection;
    if (!kept.count || (join->probe_side.fate == FATE_NONE && !join->build_matches)) {
        return;
    }
    if (!local->test && !join->build_matches && !join->single) {
        const RowIndex *probe_rows = pairs->probe_rows;
        FOR_SELECTED(pair, kept,
                     local->matches[probe_rows ? probe_rows[pair] : pair] = MATCH_FOUND);
        return;
    }
    const Vector *test =
        local->test ? evaluator_run(cx, local->test, local->columns, kept) : nullptr;
    for (size_t i = 0; i < kept.count; i++) {
        size_t pair = selected_row(kept, i);
        uint8_t match = MATCH_FOUND;
        if (test) {
            match = vector_is_null(test, pair) ? MATCH_UNKNOWN : key_word(test, pair) * MATCH_FOUND;
        }
        note_match(cx, join, local, pairs->probe_rows ? pairs->probe_rows[pair] : pair,
                   pairs->build_rows[pair], match);
    }
}

static void judge_and_yield(Context *cx, const Join *join, JoinLocal *local, Pairs pairs) {
    judge(cx, join, local, &pairs);
    if (join->yields_pairs && pairs.selection.count) {
        fill_columns(cx, join, local, &pairs, join->yielded, join->tested);
        yield(cx, join, local, pairs.selection);
    }
}

/* ---- Listing pairs ---- */

typedef struct PairList {
    RowIndex probe_rows[BATCH_ROWS];
    RowId build_rows[BATCH_ROWS];
    size_t count;
} PairList;

/* Takes the matched rows after `at` out of its chain. Threads may undo each other's cuts, but any
 * link that one of them writes skips only matched rows. */
static inline RowId next_open_row(const Join *join, RowId at) {
    RowId first = atomic_load_explicit(&join->open_chains[at], memory_order_relaxed);
    RowId next = first;
    while (next != NO_ROW &&
           atomic_load_explicit(&join->build_matches[next], memory_order_relaxed) & MATCH_FOUND) {
        next = atomic_load_explicit(&join->open_chains[next], memory_order_relaxed);
    }
    if (next != first) {
        atomic_store_explicit(&join->open_chains[at], next, memory_order_relaxed);
    }
    return next;
}

/* Adds at most `room` candidates of a row, and moves its `first` past them or to NO_ROW. */
static inline size_t list_candidates(const Join *join, const Build *build, JoinLocal *local,
                                     size_t row, size_t room, PairList *list) {
    RowIndex *probe_rows = list->probe_rows + list->count;
    RowId *build_rows = list->build_rows + list->count;
    RowId at = local->first[row];
    size_t count = 0;
    if (build->runs) {
        count = MIN(room, local->end[row] - at);
        const RowId *listed = local->hits ? local->hits[row] : build->list;
        for (size_t i = 0; i < count; i++) {
            probe_rows[i] = (RowIndex)row;
            build_rows[i] = listed ? listed[at + i] : at + (RowId)i;
        }
        at = at + count == local->end[row] ? NO_ROW : at + (RowId)count;
    } else {
        for (; count < room && at != NO_ROW; count++) {
            probe_rows[count] = (RowIndex)row;
            build_rows[count] = at;
            at = join->open_chains ? next_open_row(join, at) : build->chains[at];
        }
        bool scattered = build_rows[count - 1] - build_rows[0] >= 2 * count;
        local->far_links += scattered ? count - 1 : 0;
    }
    local->first[row] = at;
    list->count += count;
    return count;
}

static void flush_pairs(Context *cx, const Join *join, JoinLocal *local, Pairs pairs,
                        PairList *list) {
    pairs.probe_rows = list->probe_rows;
    pairs.build_rows = list->build_rows;
    pairs.count = list->count;
    pairs.selection = first_rows(list->count);
    if (list->count) {
        judge_and_yield(cx, join, local, pairs);
    }
    list->count = 0;
}

/* Tries at most `quota` candidates of each selected row. False if the query wants no more. */
static bool try_candidates(Context *cx, const Join *join, JoinLocal *local, Pairs pairs,
                           size_t quota) {
    PairList list;
    list.count = 0;
    const Build *build = pairs.build;
    for (size_t i = 0; i < pairs.selection.count; i++) {
        size_t row = selected_row(pairs.selection, i);
        for (size_t left = quota; left > 0 && local->first[row] != NO_ROW;) {
            bool in_place = build->runs && !build->list && !join->index &&
                            MIN(left, local->end[row] - local->first[row]) >= LONG_RUN;
            if (in_place) {
                flush_pairs(cx, join, local, pairs, &list);
            }
            left -=
                list_candidates(join, build, local, row, MIN(left, BATCH_ROWS - list.count), &list);
            if (in_place || list.count == BATCH_ROWS) {
                Pairs next = pairs;
                next.in_place = in_place;
                flush_pairs(cx, join, local, next, &list);
                if (should_stop(cx, &join->base)) {
                    return false;
                }
            }
        }
    }
    flush_pairs(cx, join, local, pairs, &list);
    return true;
}

/* Where one match settles a row, rows take turns with ever more candidates until it comes. */
static void try_until_matched(Context *cx, const Join *join, JoinLocal *local, Pairs pairs) {
    for (size_t quota = FIRST_QUOTA;
         pairs.selection.count && try_candidates(cx, join, local, pairs, quota); quota *= 4) {
        size_t open = 0;
        for (size_t i = 0; i < pairs.selection.count; i++) {
            size_t row = selected_row(pairs.selection, i);
            local->found[open] = (RowIndex)row;
            open += (local->first[row] != NO_ROW) & !(local->matches[row] & MATCH_FOUND);
        }
        pairs.selection = (Selection){local->found, open};
    }
}

/* No pair is yielded, so their order is free: while many rows have candidates left, each takes one
 * a round, and their cache misses overlap. But within a round no row spares another a candidate
 * that it has matched, so long chains are finished row by row. */
static void try_in_step(Context *cx, const Join *join, JoinLocal *local, Pairs pairs) {
    RowIndex open[BATCH_ROWS];
    for (int round = 0; round < MOST_ROUNDS && pairs.selection.count >= ROWS_IN_STEP; round++) {
        judge_and_yield(cx, join, local, pairs);
        size_t count = 0;
        FOR_SELECTED(row, pairs.selection, {
            RowId next = local->first[row] = next_open_row(join, local->first[row]);
            __builtin_prefetch(&join->open_chains[next == NO_ROW ? 0 : next]);
            open[count] = (RowIndex)row;
            count += next != NO_ROW;
        });
        pairs.selection = (Selection){open, count};
    }
    try_candidates(cx, join, local, pairs, SIZE_MAX);
}

/* The one thread whose links pass the mark makes the lists, while the others go on with chains. */
static void report_links(Context *cx, const Join *join, size_t links) {
    size_t rows = join->build.rows.count;
    size_t before = atomic_fetch_add(&join->listing->far_links, links);
    if (before <= rows / 2 && before + links > rows / 2) {
        Arena *outer = use_arena(cx, join->table_arena);
        join->listing->lists = chain_lists_create(cx, join->build.chains, rows);
        use_arena(cx, outer);
    }
}

/* For rows that may have several candidates. */
static void try_each_row(Context *cx, const Join *join, JoinLocal *local, Pairs pairs) {
    Build build = *pairs.build;
    if (join->listing && pairs.build == &join->build) {
        if (local->far_links) {
            report_links(cx, join, local->far_links);
            local->far_links = 0;
        }
        const ChainLists *lists = join->listing->lists;
        if (lists) {
            FOR_SELECTED(row, pairs.selection, {
                ChainPlace place = lists->places[local->first[row]];
                local->first[row] = place.start;
                local->end[row] = place.start + place.length;
            });
            build.runs = true;
            build.list = lists->rows;
        } else {
            FOR_SELECTED(row, pairs.selection,
                         __builtin_prefetch(&build.chains[local->first[row]]));
        }
    }
    pairs.build = &build;
    if (join->open_chains) {
        try_in_step(cx, join, local, pairs);
    } else if (join->yields_pairs || join->build_matches) {
        try_candidates(cx, join, local, pairs, SIZE_MAX);
    } else {
        try_until_matched(cx, join, local, pairs);
    }
}

/* ---- Rows on their own ---- */

static bool has_conditions(const Join *join) { return join->residual.count || join->test; }

/* Where all candidates match and no pair is wanted, the first stands for its chain. */
static bool first_stands_for_all(const Join *join, const Build *build) {
    return !join->yields_pairs && !has_conditions(join) && !(build->runs && join->build_matches);
}

static bool pads_in_place(const Join *join) {
    return join->yields_pairs && join->probe_side.fate == FATE_UNMATCHED && !join->build.runs &&
           !join->build.chains && join->build.rows.count;
}

/* Yields those rows of one side, whose columns are in place, that its fate asks for. */
static void yield_by_fate(Context *cx, const Join *join, JoinLocal *local, const JoinSide *side,
                          const uint8_t *matches, Selection selection) {
    RowIndex rows[BATCH_ROWS];
    int8_t marks[BATCH_ROWS];
    uint8_t unknown[BATCH_ROWS];
    if (side->fate == FATE_MARKED) {
        for (size_t i = 0; i < selection.count; i++) {
            size_t row = selected_row(selection, i);
            marks[row] = (int8_t)(matches[row] & MATCH_FOUND);
            unknown[row] = matches[row] == MATCH_UNKNOWN;
        }
        local->columns[side->columns.count] =
            (Vector){.type = type_of(TYPE_BOOLEAN), .values = marks, .nulls = unknown};
        yield(cx, join, local, selection);
        return;
    }

    const JoinSide *other = side == &join->probe_side ? &join->build_side : &join->probe_side;
    memcpy(local->columns + other->start, join->padding + other->start,
           other->columns.count * sizeof(Vector));
    yield(cx, join, local, selection_where(selection, matches, side->fate == FATE_MATCHED, rows));
}

/* Matched and unmatched rows of an outer join leave together, in their order. */
static void yield_padded(Context *cx, const Join *join, JoinLocal *local, const Batch *batch) {
    uint8_t padded[BATCH_ROWS];
    uint8_t any = 0;
    FOR_SELECTED(row, batch->selection, {
        any |= padded[row] = !local->matches[row];
        local->first[row] &= (RowId)padded[row] - 1;
    });
    Pairs pairs = {batch, &join->build, .build_rows = local->first,
                   .padded = any ? padded : nullptr, .selection = batch->selection};
    fill_columns(cx, join, local, &pairs, join->yielded, nullptr);
    yield(cx, join, local, batch->selection);
}

void join_match(Context *cx, const Join *join, JoinLocal *local, const Build *build,
                const Batch *batch, const Vector *keys) {
    Pairs pairs = {batch, build, .build_rows = local->first};
    pairs.selection = join->method->find(join, local, build, keys, batch->selection);
    if (!pairs.selection.count) {
        return;
    }
    if (pads_in_place(join)) {
        judge(cx, join, local, &pairs);
    } else if ((!build->runs && !build->chains) || first_stands_for_all(join, build)) {
        judge_and_yield(cx, join, local, pairs);
    } else {
        try_each_row(cx, join, local, pairs);
    }
}

static void push_probe(Context *cx, Operator *self, void *argument, const Batch *batch) {
    const Join *join = (const Join *)self;
    const JoinSide *probe = &join->probe_side;
    JoinLocal *local = argument;
    const Vector *keys = evaluator_run(cx, local->keys, batch->columns, batch->selection);
    if (probe->fate == FATE_MATCHED && !has_conditions(join)) {
        Batch found = *batch;
        found.selection = join->method->find(join, local, &join->build, keys, batch->selection);
        push(cx, self->consumer, &found);
        return;
    }
    if (probe->fate != FATE_NONE || join->build_matches) {
        memset(local->matches, 0, sizeof local->matches);
    }
    join_match(cx, join, local, &join->build, batch, keys);
    if (join->aware_count) {
        join_match_nulls(cx, join, local, batch, keys);
    }
    if (pads_in_place(join)) {
        yield_padded(cx, join, local, batch);
    } else if (probe->fate != FATE_NONE) {
        memcpy(local->columns + probe->start, batch->columns,
               probe->columns.count * sizeof(Vector));
        yield_by_fate(cx, join, local, probe, local->matches, batch->selection);
    }
}

const OperatorType join_type = {.local_size = sizeof(JoinLocal),
                                .zeroed_size = offsetof(JoinLocal, first),
                                .open = open_join,
                                .push = push_probe};

/* ---- The build side's own rows ---- */

typedef struct Leftovers {
    Operator base;
    Join *join;
} Leftovers;

static void yield_build_rows(Context *cx, Operator *self, void *, size_t morsel) {
    Join *join = ((Leftovers *)self)->join;
    JoinLocal *local = operator_local(cx, &join->base);
    Batch view = {.columns = local->columns + join->build_side.start};
    size_t end = MIN((morsel + 1) * BLOCK_ROWS, join->build.rows.count);
    for (size_t start = morsel * BLOCK_ROWS; start < end && !should_stop(cx, self);
         start += BATCH_ROWS) {
        rows_view(&join->build.rows, start, end, &view);
        yield_by_fate(cx, join, local, &join->build_side,
                      (const uint8_t *)join->build_matches + start, view.selection);
    }
}

void join_finish(Context *cx, Join *join, bool serial) {
    static const OperatorType type = {.run_morsel = yield_build_rows};
    const Build *build = &join->build;
    uint8_t *matches = (uint8_t *)join->build_matches;
    if (build->chains && first_stands_for_all(join, build)) {
        for (size_t row = 0; row < build->rows.count; row++) {
            if (matches[row] && build->chains[row] != NO_ROW) {
                matches[build->chains[row]] = matches[row];
            }
        }
    }
    Leftovers *source =
        operator_create(cx, join->base.execution, &type, sizeof *source, join->base.consumer);
    source->join = join;
    run_morsels(cx, &source->base, (build->rows.count + BLOCK_ROWS - 1) / BLOCK_ROWS, serial);
}
