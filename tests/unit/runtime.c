/* The runtime's tables, filters and sort, on random columns, against the order of plain values. */
#include "runtime/chain_lists.h"
#include "runtime/group_table.h"
#include "runtime/join_table.h"
#include "runtime/key_filter.h"
#include "runtime/sort.h"
#include "support/test.h"

#include <math.h>

enum { MOST_KEYS = 3, LARGE = 2 * BLOCK_ROWS + 100 };

/* How to draw the values of a column. */
typedef struct Shape {
    Type type;
    uint64_t distinct;
    int64_t spacing;
    bool nullable, coded, rising;
} Shape;

static Shape random_shape(uint64_t *seed) {
    static const TypeKind kinds[] = {TYPE_INT,    TYPE_BIGINT, TYPE_BIGINT,  TYPE_TINYINT,
                                     TYPE_DOUBLE, TYPE_FLOAT,  TYPE_DECIMAL, TYPE_STRING,
                                     TYPE_STRING, TYPE_ARRAY};
    static const uint64_t counts[] = {1, 3, 40, 1000, 100000};
    static const int64_t spacings[] = {1, 1, 37, 100003, INT64_MAX / 3};
    TypeKind kind = kinds[random_below(seed, COUNT_OF(kinds))];
    Shape shape = {type_of(kind), counts[random_below(seed, COUNT_OF(counts))],
                   spacings[random_below(seed, COUNT_OF(spacings))],
                   .nullable = random_below(seed, 3) == 0, .rising = random_below(seed, 5) == 0};
    shape.type = kind == TYPE_DECIMAL ? type_decimal(38, 2)
                 : kind == TYPE_ARRAY ? type_array_of(type_of(TYPE_INT))
                                      : shape.type;
    shape.coded = kind == TYPE_STRING && shape.distinct <= 1000 && random_below(seed, 2);
    return shape;
}

static Value nth_value(Context *cx, Shape shape, uint64_t n) {
    static const double odd_reals[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY};
    static const char *const prefixes[] = {"", "a", "seven..", "a prefix that many strings share"};
    int64_t number = (int64_t)((n - shape.distinct / 2) * (uint64_t)shape.spacing);
    switch (shape.type.kind) {
    case TYPE_TINYINT:
        return value_integer((int8_t)number);
    case TYPE_INT:
        return value_integer((int32_t)number);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return value_real(n < COUNT_OF(odd_reals) ? odd_reals[n] : (float)number / 8);
    case TYPE_DECIMAL:
        return value_decimal((Int128)number * shape.spacing);
    case TYPE_STRING: {
        char *text = string_format(cx, "%s%.0d", prefixes[n % 4], (int)(n / 8));
        return value_string(string_view(text, strlen(text) + n / 4 % 2)); /* with its zero or not */
    }
    case TYPE_ARRAY: {
        Value *items = NEW_ARRAY(cx, Value, 2);
        items[0] = value_integer((int64_t)(n / 6));
        items[1] = n % 2 ? value_null() : value_integer(1);
        return (Value){.array = {items, n % 3}};
    }
    default:
        return value_integer(number);
    }
}

static Vector random_column(Context *cx, uint64_t *seed, Shape shape, size_t count) {
    Vector column = rows_column(cx, shape.type, shape.coded ? shape.distinct : count, true);
    uint32_t *codes = NEW_ARRAY(cx, uint32_t, count);
    uint8_t *nulls = NEW_ARRAY(cx, uint8_t, count);
    for (size_t row = 0; row < count; row++) {
        codes[row] =
            shape.rising ? row * shape.distinct / count : random_below(seed, shape.distinct);
        nulls[row] = shape.nullable && random_below(seed, 9) == 0;
    }
    for (size_t i = 0; i < (shape.coded ? shape.distinct : count); i++) {
        vector_set(&column, i, nth_value(cx, shape, shape.coded ? i : codes[i]));
    }
    column.nulls = shape.nullable ? nulls : nullptr;
    if (shape.coded) {
        column.encoding = ENCODING_DICTIONARY;
        column.codes = codes;
        column.dictionary_size = (uint32_t)shape.distinct;
        column.dictionary_id = (uintptr_t)column.values;
    }
    return column;
}

/* A few trials are large enough for threads, and have keys that are quick to check. */
typedef struct Trial {
    uint64_t seed;
    Shape shapes[MOST_KEYS];
    Rows rows;
} Trial;

static Rows random_rows(Context *cx, Trial *trial, size_t count) {
    Rows rows = {NEW_ARRAY(cx, Vector, MOST_KEYS), trial->rows.column_count, .count = count};
    for (size_t k = 0; k < rows.column_count; k++) {
        rows.columns[k] = random_column(cx, &trial->seed, trial->shapes[k], count);
    }
    return rows;
}

static void run_trials(Context *cx, size_t small_rows, void (*check)(Context *, Trial *)) {
    static const Shape large[] = {{{.kind = TYPE_BIGINT}, 100000, 1, .rising = false},
                                  {{.kind = TYPE_INT}, 30000, 37, .rising = true},
                                  {{.kind = TYPE_BIGINT}, 50000, INT64_MAX / 3, .nullable = true}};
    Arena *outer = cx->arena;
    cx->arena = arena_child(cx, outer);
    for (uint64_t number = 0; number < 100; number++) {
        Trial trial = {.seed = number};
        bool is_large = number < COUNT_OF(large);
        trial.rows.column_count = is_large ? 1 : 1 + random_below(&trial.seed, MOST_KEYS);
        for (size_t k = 0; k < MOST_KEYS; k++) {
            trial.shapes[k] = is_large ? large[number] : random_shape(&trial.seed);
        }
        size_t count = random_below(&trial.seed, number % 4 ? small_rows : 5);
        trial.rows = random_rows(cx, &trial, is_large ? LARGE : count);
        check(cx, &trial);
        arena_free(cx->arena);
    }
    cx->arena = outer;
}

static int compare_values(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
    return value_compare(a->type, vector_get(a, a_row), vector_get(b, b_row));
}

static int compare_rows(const Rows *a, size_t a_row, const Rows *b, size_t b_row) {
    int order = 0;
    for (size_t k = 0; k < a->column_count && order == 0; k++) {
        order = compare_values(&a->columns[k], a_row, &b->columns[k], b_row);
    }
    return order;
}

static RowId *ascending_order(Context *cx, const Rows *rows) {
    SortKey keys[MOST_KEYS];
    for (size_t k = 0; k < rows->column_count; k++) {
        keys[k] = (SortKey){&rows->columns[k], .nulls_first = true};
    }
    return sort_rows(cx, keys, rows->column_count, rows->count, rows->count);
}

/* ---- Sorting ---- */

static void check_sort(Context *cx, Trial *trial) {
    const Rows *rows = &trial->rows;
    SortKey keys[MOST_KEYS];
    for (size_t k = 0; k < rows->column_count; k++) {
        keys[k] = (SortKey){&rows->columns[k], random_below(&trial->seed, 2),
                            random_below(&trial->seed, 2)};
    }
    RowId *order = sort_rows(cx, keys, rows->column_count, rows->count, rows->count);
    for (size_t i = 1; i < rows->count; i++) {
        int found = 0;
        for (const SortKey *key = keys; key < keys + rows->column_count && found == 0; key++) {
            found = compare_values(key->column, order[i - 1], key->column, order[i]);
            bool by_null =
                vector_is_null(key->column, order[i - 1]) || vector_is_null(key->column, order[i]);
            found = (by_null ? !key->nulls_first : key->descending) ? -found : found;
        }
        assert_true(order[i] < rows->count);
        assert_true(found < 0 || (found == 0 && order[i - 1] < order[i]));
    }
    size_t limit = rows->count / 7;
    RowId *first = sort_rows(cx, keys, rows->column_count, rows->count, limit);
    assert_int_equal(memcmp(first, order, limit * sizeof *order), 0);
}

TEST(sorting_is_stable_and_follows_each_key) { run_trials(cx, 3000, check_sort); }

/* ---- Joining and filtering ---- */

/* Where in `order` the build rows that equal a probe row start. */
static size_t first_equal(const Rows *build, const RowId *order, const Rows *probe, size_t row) {
    size_t low = 0;
    for (size_t high = build->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_rows(build, order[middle], probe, row) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool *as_flags(Context *cx, Selection selection) {
    bool *flags = NEW_ARRAY(cx, bool, BATCH_ROWS);
    for (size_t i = 0; i < selection.count; i++) {
        flags[selected_row(selection, i)] = true;
    }
    return flags;
}

static void check_join(Context *cx, Trial *trial) {
    const Rows *build = &trial->rows;
    Rows probe = random_rows(cx, trial, 150);
    bool null_safe[MOST_KEYS] = {random_below(&trial->seed, 2), false, true};
    JoinKeys keys = {build->columns, null_safe, build->column_count, build->count};
    RowId first[BATCH_ROWS];
    RowIndex out[BATCH_ROWS];
    Selection all = first_rows(probe.count);
    bool *exists = as_flags(
        cx, join_table_find(join_table_create(cx, keys, true), probe.columns, all, first, out));
    bool *passes =
        as_flags(cx, key_filter_apply(key_filter_create(cx, build->columns, build->count),
                                      probe.columns, all, out));
    JoinTable *table = join_table_create(cx, keys, false);
    bool *found = as_flags(cx, join_table_find(table, probe.columns, all, first, out));
    const RowId *chains = join_table_chains(table);
    const ChainLists *lists = chains ? chain_lists_create(cx, chains, build->count) : nullptr;
    RowId *order = ascending_order(cx, build);
    for (size_t row = 0; row < probe.count; row++) {
        bool can_match = true;
        for (size_t k = 0; k < build->column_count; k++) {
            can_match &= null_safe[k] || !vector_is_null(&probe.columns[k], row);
        }
        RowId match = found[row] ? first[row] : NO_ROW;
        for (size_t at = first_equal(build, order, &probe, row);
             can_match && at < build->count && compare_rows(build, order[at], &probe, row) == 0;
             at++) {
            assert_int_equal(match, order[at]);
            if (lists) {
                ChainPlace place = lists->places[first[row]];
                assert_int_equal(
                    lists->rows[place.start + place.length - lists->places[match].length], match);
                assert_int_equal(lists->places[match].length == 1, chains[match] == NO_ROW);
            }
            match = chains ? chains[match] : NO_ROW;
        }
        assert_int_equal(match, NO_ROW);
        assert_int_equal(exists[row], found[row]);
        assert_true(vector_is_null(probe.columns, row) ? !passes[row] : passes[row] >= found[row]);
    }
}

TEST(a_join_table_chains_exactly_the_equal_rows_in_order) { run_trials(cx, 1500, check_join); }

TEST(a_filter_on_dense_keys_is_exact_about_ranges) {
    Vector keys = rows_column(cx, type_of(TYPE_INT), 3, false);
    memcpy(keys.values, (int32_t[]){-5, 200, 70}, 3 * sizeof(int32_t));
    const KeyFilter *filter = key_filter_create(cx, &keys, 3);
    assert_true(key_filter_overlaps(filter, value_integer(70), value_integer(70)));
    assert_true(key_filter_overlaps(filter, value_integer(INT32_MIN), value_integer(-5)));
    assert_false(key_filter_overlaps(filter, value_integer(71), value_integer(199)));
    assert_false(key_filter_overlaps(filter, value_integer(201), value_integer(INT32_MAX)));
    assert_false(key_filter_covers(filter, value_integer(0), value_integer(100)));

    memcpy(keys.values, (int32_t[]){8, 7, 9}, 3 * sizeof(int32_t));
    filter = key_filter_create(cx, &keys, 3);
    assert_true(key_filter_covers(filter, value_integer(7), value_integer(9)));
    assert_false(key_filter_covers(filter, value_integer(7), value_integer(10)));
}

/* ---- Grouping ---- */

typedef struct Tally {
    int64_t rows, sample;
} Tally;

static void add_tallies(Context *, const void *, char *into, const char *from) {
    ((Tally *)into)->rows += ((const Tally *)from)->rows;
}

static void fill_tables(Context *cx, Trial *trial, GroupTable **tables, size_t table_count) {
    Batch batch = {.columns = NEW_ARRAY(cx, Vector, MOST_KEYS)};
    GroupId groups[BATCH_ROWS];
    for (size_t start = 0; start < trial->rows.count; start += batch.selection.count) {
        size_t end = start + 1 + random_below(&trial->seed, 700);
        rows_view(&trial->rows, start, MIN(end, trial->rows.count), &batch);
        GroupTable *table = tables[random_below(&trial->seed, table_count)];
        group_table_find(cx, table, batch.columns, batch.selection, groups);
        for (size_t row = 0; row < batch.selection.count; row++) {
            Tally *tally = (Tally *)group_states(table, groups[row]);
            *tally = (Tally){tally->rows + 1, (int64_t)(start + row)};
        }
    }
}

static void check_groups(Context *cx, Trial *trial) {
    const Rows *rows = &trial->rows;
    Type types[MOST_KEYS] = {trial->shapes[0].type, trial->shapes[1].type, trial->shapes[2].type};
    GroupLayout layout = group_layout(cx, types, rows->column_count, sizeof(Tally));
    GroupTable *tables[3];
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        tables[t] = group_table_create(cx, arena_child(cx, cx->arena), &layout, false);
    }
    fill_tables(cx, trial, tables, COUNT_OF(tables));
    group_tables_merge(cx, tables, COUNT_OF(tables), add_tallies, nullptr);

    int64_t *sizes = NEW_ARRAY(cx, int64_t, rows->count); /* of each row's group */
    RowId *order = ascending_order(cx, rows);
    size_t expected = 0;
    for (size_t start = 0, end = 0; start < rows->count; expected++) {
        while (end < rows->count && compare_rows(rows, order[start], rows, order[end]) == 0) {
            end++;
        }
        for (int64_t size = (int64_t)(end - start); start < end; start++) {
            sizes[order[start]] = size;
        }
    }
    VectorBuffer buffers[MOST_KEYS] = {};
    Rows keys = {.columns = NEW_ARRAY(cx, Vector, MOST_KEYS), .column_count = rows->column_count};
    RowIndex out[BATCH_ROWS];
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (size_t start = 0; start < tables[t]->count; start += BATCH_ROWS) {
            Selection live = group_table_live(tables[t], start, out);
            for (size_t k = 0; k < keys.column_count; k++) {
                keys.columns[k] = group_table_keys(cx, tables[t], k, start, &buffers[k]);
            }
            for (size_t i = 0; i < live.count; i++, expected--) {
                size_t row = selected_row(live, i);
                const Tally *tally = (const Tally *)group_states(tables[t], start + row);
                assert_int_equal(tally->rows, sizes[tally->sample]);
                assert_int_equal(compare_rows(&keys, row, rows, (size_t)tally->sample), 0);
            }
        }
    }
    assert_int_equal(expected, 0);
}

TEST(merged_tables_hold_each_key_once_with_all_its_rows) { run_trials(cx, 4000, check_groups); }

/* ---- Kept rows ---- */

static void check_pieces(Context *cx, Trial *trial) {
    ARRAY(Rows) pieces = {};
    RowIndex even[BATCH_ROWS / 2];
    for (size_t i = 0; i < COUNT_OF(even); i++) {
        even[i] = (RowIndex)(2 * i);
    }
    Batch batch = {NEW_ARRAY(cx, Vector, MOST_KEYS), .column_count = trial->rows.column_count};
    for (size_t start = 0; start < trial->rows.count; start += BATCH_ROWS) {
        rows_view(&trial->rows, start, trial->rows.count, &batch);
        batch.selection = (Selection){even, (batch.selection.count + 1) / 2};
        batch.columns[0].stable = false;
        PUSH(cx, pieces, rows_copy(cx, cx->arena, cx->arena, true, &batch, nullptr));
    }
    Rows joined = pieces.count ? rows_concatenate(cx, pieces.items, pieces.count) : trial->rows;
    assert_int_equal(joined.count, (trial->rows.count + 1) / 2);
    for (size_t row = 0; row < joined.count; row++) {
        assert_int_equal(compare_rows(&joined, row, &trial->rows, 2 * row), 0);
    }
}

TEST(pieces_join_into_the_selected_rows) { run_trials(cx, 5000, check_pieces); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_and_follows_each_key),
        cmocka_unit_test(a_join_table_chains_exactly_the_equal_rows_in_order),
        cmocka_unit_test(a_filter_on_dense_keys_is_exact_about_ranges),
        cmocka_unit_test(merged_tables_hold_each_key_once_with_all_its_rows),
        cmocka_unit_test(pieces_join_into_the_selected_rows),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
