/* Scans, tables in memory, folders, the catalog, statistics and indexes. */
#include "expr/evaluate.h"
#include "storage/index.h"
#include "storage/keys.h"
#include "storage/statistics.h"
#include "storage/writer.h"
#include "support/tables.h"
#include "support/test.h"

#include <math.h>

#define NAME(...)                                                                                  \
    ((StringList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

static const TableColumn columns[] = {
    {.name = "id", .type = {.kind = TYPE_BIGINT}},
    {.name = "tiny", .type = {.kind = TYPE_TINYINT}},
    {.name = "wide", .type = {.kind = TYPE_BIGINT}},
    {.name = "price", .type = {.kind = TYPE_DECIMAL, .precision = 30, .scale = 2}},
    {.name = "real", .type = {.kind = TYPE_DOUBLE}},
    {.name = "label", .type = {.kind = TYPE_STRING}},
    {.name = "text", .type = {.kind = TYPE_STRING}},
    {.name = "day", .type = {.kind = TYPE_DATE}},
};

enum { ID, TINY, WIDE, PRICE, REAL, LABEL, TEXT, DAY, WIDTH, ROWS = 36000 };

static Value text_value(const char *text) { return value_string(string_view(text, strlen(text))); }

/* Columns change their nature along the table, so that chunks differ in form and in bounds. */
static Value cell(Context *cx, size_t column, size_t row) {
    static const double reals[] = {-0.0, 0.0, 1.5, -INFINITY, NAN, 7};
    static const int64_t extremes[] = {INT64_MIN, INT64_MAX, 0, -1};
    uint64_t seed = row * WIDTH + column;
    uint64_t random = random_next(&seed) >> 8;
    bool late = row >= 16384;
    if (column != ID && ((late && random % 7 == 0) || (column == DAY && row >= 32768))) {
        return value_null();
    }
    switch (column) {
    case ID:
        return value_integer((int64_t)row * 2);
    case TINY:
        return value_integer((int8_t)(late ? random : random % 3));
    case WIDE:
        return value_integer(late ? extremes[random % 4] : (int64_t)(random % 100000) - 70000);
    case PRICE:
        return value_decimal((Int128)(random % 1000) << (late ? 70 : 0));
    case REAL:
        return value_real(reals[random % (late ? 6 : 3)]);
    case LABEL:
        return text_value(string_format(cx, random % 2 ? "%d" : "a label past twelve %d",
                                        (int)(random % 20) + late));
    case TEXT:
        return text_value(
            string_format(cx, "some longer text %d", (int)(random % (late ? 1000000 : 5))));
    default:
        return value_integer((int64_t)row / 40);
    }
}

static const Table *appended(Context *cx, const Table *table, size_t first, size_t end) {
    Vector vectors[WIDTH];
    for (size_t c = 0; c < WIDTH; c++) {
        vectors[c] = vector_create(cx, columns[c].type);
        vectors[c].nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
    }
    TableWriter *writer = writer_begin(cx, table);
    for (; first < end; first += BATCH_ROWS) {
        Batch batch = {vectors, WIDTH, {nullptr, MIN(end - first, (size_t)BATCH_ROWS)}};
        for (size_t i = 0; i < batch.selection.count * WIDTH; i++) {
            vector_set(&vectors[i % WIDTH], i / WIDTH, cell(cx, i % WIDTH, first + i / WIDTH));
        }
        writer_add(cx, writer, 0, &batch);
    }
    return writer_finish(cx, writer);
}

static const Table *table_of(Context *cx, size_t rows) {
    return appended(cx, table_create(cx, nullptr, "t", columns, WIDTH), 0, rows);
}

static Value *all_cells(Context *cx, size_t rows) {
    Value *cells = NEW_ARRAY(cx, Value, rows * WIDTH);
    for (size_t i = 0; i < rows * WIDTH; i++) {
        cells[i] = cell(cx, i % WIDTH, i / WIDTH);
    }
    return cells;
}

typedef struct Row {
    NodeList columns;
    const Value *cells;
} Row;

static Value read_cell(Context *, void *argument, Node *column) {
    const Row *row = argument;
    return row->cells[column->column.id - row->columns.items[0]->column.id];
}

static bool passes(Context *cx, const ScanRequest *request, const Value *cells) {
    FOR_EACH(filter, request->data_filters) {
        Value result = evaluate_row(cx, filter, read_cell, &(Row){request->columns, cells});
        if (result.is_null || !result.integer) {
            return false;
        }
    }
    return true;
}

/* The scan must yield just the rows on which the filters are true, in order. */
static void check_scan(Context *cx, const ScanRequest *request, const Value *cells, size_t rows) {
    Scan *scan = scan_begin(cx, request);
    size_t next = 0;
    for (size_t morsel = 0; morsel < scan_morsel_count(scan); morsel++) {
        ScanCursor *cursor = scan_seek_own(cx, scan, morsel);
        for (const Batch *batch = nullptr; (batch = scan_next(cx, cursor));) {
            for (size_t i = 0; i < batch->selection.count; i++, next++) {
                while (next < rows && !passes(cx, request, cells + next * WIDTH)) {
                    next++;
                }
                assert_true(next < rows);
                size_t c = (next + i) % WIDTH;
                size_t at = selected_row(batch->selection, i);
                assert_int_equal(vector_get(&batch->columns[ID], at).integer, next * 2);
                assert_true(value_identical(columns[c].type, vector_get(&batch->columns[c], at),
                                            cells[next * WIDTH + c]));
            }
        }
    }
    for (; next < rows; next++) {
        assert_false(passes(cx, request, cells + next * WIDTH));
    }
}

static Node *random_filter(Context *cx, uint64_t *seed, NodeList nodes) {
    size_t c = random_below(seed, WIDTH);
    Node *column = nodes.items[c];
    Node *value = make_literal(cx, cell(cx, c, random_below(seed, ROWS)), column->type);
    switch (random_below(seed, 12)) {
    case 0:
        return make_not(cx, random_filter(cx, seed, nodes));
    case 1:
        return make_or(cx, random_filter(cx, seed, nodes), make_is_null(cx, column));
    case 2:
        return make_not(cx,
                        make_and(cx, random_filter(cx, seed, nodes), make_is_not_null(cx, column)));
    case 3:
        return make_in(cx, column,
                       NODES(cx, value, make_literal(cx, cell(cx, c, 5), column->type)));
    case 4:
        return make_equal_to(cx, column, value);
    case 5:
        return make_not(cx, make_equal_null_safe(cx, column, value));
    case 6:
        return make_less_than(cx, value, column);
    case 7:
        return make_less_than(cx, column, value);
    case 8:
        return make_greater_than(cx, column, value);
    case 9:
        return make_greater_than_or_equal(cx, value, column);
    default:
        return make_greater_than_or_equal(cx, column, value);
    }
}

TEST(filters_keep_the_rows_that_evaluation_keeps) {
    const Value *cells = all_cells(cx, ROWS);
    ScanRequest request = request_for(cx, table_of(cx, ROWS));
    check_scan(cx, &request, cells, ROWS);
    uint64_t seed = 4;
    for (int trial = 0; trial < 60; trial++) {
        NodeBuilder filters = {};
        for (int i = 0; i <= trial % 3; i++) {
            PUSH(cx, filters, random_filter(cx, &seed, request.columns));
        }
        request.data_filters = node_list(filters);
        check_scan(cx, &request, cells, ROWS);
    }
}

TEST(bounds_and_keys_skip_chunks) {
    ScanRequest request = request_for(cx, table_of(cx, ROWS));
    Vector keys = {.type = columns[ID].type,
                   .layout = LAYOUT_INT64,
                   .values = (int64_t[]){40000, 40003, 40010}};
    request.key_filters = &(ScanKeyFilter){ID, key_filter_create(cx, &keys, 3)};
    request.key_filter_count = 1;
    request.columns.count = 1;
    Scan *scan = scan_begin(cx, &request);
    assert_string_equal(scan_text(cx, scan), "40000\n40010\n");
    assert_int_equal(scan_counts(scan).row_groups, 3);
    assert_int_equal(scan_counts(scan).row_groups_skipped, 2);
}

TEST(key_filters_keep_the_rows_with_those_keys) {
    const Value *cells = all_cells(cx, ROWS);
    const Table *table = table_of(cx, ROWS);
    static const size_t keyed[] = {ID, TINY, WIDE, DAY};
    uint64_t seed = 7;
    for (size_t trial = 0; trial < 12; trial++) {
        size_t c = keyed[trial % COUNT_OF(keyed)];
        ScanRequest request = request_for(cx, table);
        Vector keys = vector_create(cx, columns[c].type);
        keys.nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
        NodeBuilder literals = {};
        while (literals.count < 2 + trial / 4) {
            Value key = cells[random_below(&seed, c == WIDE ? 16384 : ROWS) * WIDTH + c];
            if (!key.is_null) {
                vector_set(&keys, literals.count, key);
                PUSH(cx, literals, make_literal(cx, key, keys.type));
            }
        }
        request.key_filters = &(ScanKeyFilter){c, key_filter_create(cx, &keys, literals.count)};
        request.key_filter_count = 1;
        assert_null(request.key_filters->filter->bloom);
        const char *by_keys = scan_text(cx, scan_begin(cx, &request));
        request.key_filter_count = 0;
        request.data_filters =
            NODES(cx, make_in(cx, request.columns.items[c], node_list(literals)));
        assert_string_equal(by_keys, scan_text(cx, scan_begin(cx, &request)));
    }
}

TEST(keys_are_found_in_any_vector_as_by_the_plain_filter) {
    uint64_t seed = 8;
    KeyMemo memo = {};
    for (uint64_t trial = 1; trial <= 300; trial++) {
        Vector vector = vector_create(cx, type_of(trial % 2 ? TYPE_INT : TYPE_BIGINT));
        uint32_t codes[BATCH_ROWS];
        RowIndex rows[BATCH_ROWS];
        Selection selection = {trial % 5 ? rows : nullptr, 0};
        vector.nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
        for (size_t row = 0, end = BATCH_ROWS - random_below(&seed, 100); row < end; row++) {
            int64_t far = row > 100 && row % 3 == 0 && trial % 2 == 0 ? INT64_C(1) << 32 : 0;
            vector_set(&vector, row, value_integer((int64_t)random_below(&seed, 500) - 250 + far));
            codes[row] = (uint32_t)random_below(&seed, 1000);
            rows[selection.count] = (RowIndex)row;
            selection.count += !selection.rows || random_below(&seed, trial % 5) == 0;
        }
        const KeyFilter *keys = key_filter_create(cx, &vector, 1 + random_below(&seed, 120));
        vector.nulls[random_below(&seed, 1000)] = 1;
        if (trial % 3 == 0) {
            vector.encoding = ENCODING_DICTIONARY;
            vector.codes = codes;
            vector.dictionary_size = 1000;
            vector.dictionary_id = trial;
        }
        RowIndex plain[BATCH_ROWS];
        Selection expected = key_filter_apply(keys, &vector, selection, plain);
        Selection kept = keep_keys(cx, keys, &memo, &vector, selection, rows);
        assert_int_equal(kept.count, expected.count);
        for (size_t i = 0; i < kept.count; i++) {
            assert_int_equal(selected_row(kept, i), selected_row(expected, i));
        }
    }
}

TEST(small_inserts_keep_order_facts_and_old_versions) {
    const Table *first = table_of(cx, 3);
    const Table *table = first;
    size_t rows = 3;
    for (uint64_t seed = 5; rows < 3000;) {
        size_t more = 1 + random_below(&seed, 30);
        table = appended(cx, table, rows, rows + more);
        rows += more;
    }
    const Value *cells = all_cells(cx, rows);
    ScanRequest request = request_for(cx, table);
    check_scan(cx, &request, cells, rows);
    assert_true(scan_morsel_count(scan_begin(cx, &request)) < 8);
    request = request_for(cx, first);
    check_scan(cx, &request, cells, 3);

    const TableColumn *id = &table->columns[ID];
    assert_true(id->unique && id->ascending && !id->nullable && id->has_range);
    assert_int_equal(id->max, 2 * (rows - 1));
    assert_true(table->columns[DAY].ascending && !table->columns[DAY].unique);
    table = appended(cx, table, 20000, 20100);
    assert_true(table->columns[ID].unique && table->columns[TINY].nullable);
    table = appended(cx, table, 7, 8);
    assert_false(table->columns[ID].unique || table->columns[ID].ascending);
}

static bool within(const Value *cells, const size_t key[2], IndexLimit limit, int side) {
    int order = 0;
    for (size_t i = 0; i < limit.count; i++) {
        if (cells[key[i]].is_null || limit.values[i].is_null) {
            return false;
        }
        order = order ? order : value_compare(columns[key[i]].type, cells[key[i]], limit.values[i]);
    }
    return limit.count == 0 || side * order >= !limit.inclusive;
}

TEST(an_index_finds_the_rows_that_a_search_finds) {
    enum { INDEXED_ROWS = 18000 };
    const Value *cells = all_cells(cx, INDEXED_ROWS);
    const Table *plain = table_of(cx, INDEXED_ROWS);
    uint64_t seed = 6;
    VectorBuffer buffer = {};
    for (size_t c = 0; c < WIDTH; c++) {
        size_t key[2] = {c, c == TINY ? LABEL : TINY};
        const Table *table =
            table_with_index(cx, plain, "i", NAME(columns[c].name, columns[key[1]].name));
        for (size_t trial = 0; trial < 12; trial++) {
            const Value *a = cells + (INDEXED_ROWS - 1 - random_below(&seed, 3000)) * WIDTH;
            const Value *b = cells + random_below(&seed, INDEXED_ROWS) * WIDTH;
            static const size_t counts[][2] = {{1, 1}, {0, 1}, {1, 0}, {2, 2}, {1, 2}, {2, 1}};
            const size_t *count = counts[trial % 6];
            bool shares_first = count[0] + count[1] > 2;
            IndexLimit low = {(Value[]){a[c], a[key[1]]}, count[0],
                              trial < 6 || count[0] < count[1]};
            IndexLimit high = {(Value[]){(shares_first ? a : b)[c], b[key[1]]}, count[1],
                               trial < 6 || count[1] < count[0]};
            size_t expected = 0;
            for (size_t row = 0; row < INDEXED_ROWS; row++) {
                expected += within(cells + row * WIDTH, key, low, 1) &&
                            within(cells + row * WIDTH, key, high, -1);
            }
            RowNumbers found = index_find(index_open(cx, table, 0), low, high);
            assert_int_equal(found.count, expected);
            found.count = MIN(found.count, 50);
            Vector ids = table_fetch(cx, table, ID, found, &buffer);
            for (size_t i = 0; i < found.count; i++) {
                const Value *row = cells + vector_get(&ids, i).integer / 2 * WIDTH;
                assert_true(within(row, key, low, 1) && within(row, key, high, -1));
            }
        }
    }
}

TEST(statistics_come_close) {
    const Table *table = table_of(cx, ROWS);
    assert_true(table_rows(cx, table) == ROWS);
    assert_int_equal(table_sample_rows(cx, table), BATCH_ROWS);
    assert_true(column_statistics(cx, table, ID)->distinct == ROWS);
    assert_true(fabs(column_statistics(cx, table, DAY)->distinct - 820) < 20);
    assert_true(fabs(column_statistics(cx, table, TINY)->null_share - 0.078) < 0.01);
    assert_in_range(vector_get(column_sample(cx, table, ID), BATCH_ROWS / 2).integer, ROWS - 1000,
                    ROWS + 1000);

    table_analyze(cx, table, NAME("text", "id"));
    const ColumnStatistics *text = column_statistics(cx, table, TEXT);
    assert_true(text->analyzed && fabs(text->distinct - 16680) < 500);
    assert_int_equal(text->common_count, 5);
    assert_true(fabs(text->common[0].share - 0.091) < 0.01);
    table = table_with_index(cx, table, "i", NAME("id"));
    const ColumnStatistics *id = column_statistics(cx, table, ID);
    assert_true(id->analyzed);
    assert_in_range(id->limits[id->bucket_count / 2].integer, ROWS - 1000, ROWS + 1000);

    Extremes days = slice_extremes(cx, &(TableSlice){.table = table}, DAY);
    assert_true(days.exact && days.rows == ROWS && days.min.integer == 0 &&
                days.max.integer == 819);
}

TEST(each_column_of_a_wide_file_has_its_own_statistics) {
    enum { WIDTH = 300, LENGTH = 10 };
    Text text = text_make(cx);
    for (int cell = 0; cell < WIDTH * LENGTH; cell++) {
        int column = cell % WIDTH;
        text_format(&text, "%d%c", column + cell / WIDTH % (1 + column % LENGTH),
                    column + 1 < WIDTH ? ',' : '\n');
    }
    const char *path = scratch_file(cx, scratch_folder(cx), "wide.csv", text_string(&text));
    const Table *table = table_at(cx, path, "header=false");
    for (int analyzed = 0; analyzed < 2; analyzed++) {
        for (size_t column = WIDTH; column-- > 0;) {
            const ColumnStatistics *statistics = column_statistics(cx, table, column);
            assert_int_equal(statistics->analyzed, analyzed);
            assert_int_equal(statistics->distinct, 1 + column % LENGTH);
            assert_int_equal(statistics->max.integer, column + column % LENGTH);
            assert_int_equal(vector_get(column_sample(cx, table, column), 0).integer, column);
        }
        table_analyze(cx, table, (StringList){});
    }
}

TEST(folders_give_columns_and_are_pruned) {
    const char *folder = scratch_folder(cx);
    scratch_file(cx, folder, "day=2022-01-02/tag=a%2Fb/1.csv", "x,y\n1,\n");
    scratch_file(cx, folder, "day=2022-01-03/tag=__HIVE_DEFAULT_PARTITION__/1.csv", "y,x\n7,2.5\n");
    scratch_file(cx, folder, "day=2022-01-03/tag=c/empty.csv", "");
    scratch_file(cx, folder, "_SUCCESS", "");
    scratch_file(cx, folder, "README.md", "not data");
    const Table *table = table_at(cx, folder, nullptr);
    assert_string_equal(columns_text(cx, table), "x:double y:int day:date tag:string");
    assert_string_equal(rows_text(cx, table), "1.0|null|2022-01-02|a/b\n2.5|7|2022-01-03|null\n");
    assert_string_equal(rows_text(cx, table_load(cx, table)), rows_text(cx, table));
    assert_ptr_equal(table_at(cx, folder, nullptr), table);
    assert_string_equal(
        rows_text(cx, table_at(cx, string_format(cx, "%s/day=*2", folder), nullptr)),
        "1|null|2022-01-02|a/b\n");
    const char *overlapping = string_format(cx, "%s/{day=*2,*-02}", folder);
    assert_string_equal(rows_text(cx, table_at(cx, overlapping, nullptr)),
                        "1|null|2022-01-02|a/b\n");

    ScanRequest request = request_for(cx, table);
    request.partition_filters = NODES(cx, make_is_null(cx, request.columns.items[3]));
    Scan *scan = scan_begin(cx, &request);
    assert_string_equal(scan_text(cx, scan), "2.5|7|2022-01-03|null\n");
    assert_int_equal(scan_counts(scan).files_skipped, 2);

    scratch_file(cx, folder, "day=2022-01-04/tag=d/1.csv", "z\ntrue\n");
    assert_contains(rows_text(cx, table_at(cx, folder, "mergeSchema=true")),
                    "null|null|true|2022-01-04|d\n");
}

static const Table *found(Context *cx, StringList name) {
    CatalogEntry entry = {};
    return catalog_find(cx, name, &entry) ? entry.table : nullptr;
}

static void drop_database(Context *cx, void *name) {
    catalog_drop_database(cx, name, false, false);
}

TEST(names_resolve_in_order_and_tables_outlive_their_names) {
    const char *folder = scratch_folder(cx);
    scratch_file(cx, folder, "T.csv", "n\n1\n");
    cx->catalog = catalog_create(cx);
    catalog_set_samples(cx, folder);
    catalog_cache(cx, NAME("t"), nullptr);
    assert_true(found(cx, NAME("t"))->in_memory);
    scratch_file(cx, folder, "T.csv", "n\n1\n22\n");
    assert_string_equal(rows_text(cx, found(cx, NAME("t"))), "1\n");
    catalog_cache(cx, NAME("t"), nullptr);
    assert_true(found(cx, NAME("t"))->in_memory);
    assert_string_equal(rows_text(cx, found(cx, NAME("t"))), "1\n22\n");

    catalog_add_database(cx, "shop", IF_EXISTS_FAIL);
    Arena *outer = cx->arena;
    cx->arena = arena_child(cx, outer);
    catalog_add_table(cx, (Placement){.name = NAME("shop", "t")}, table_of(cx, 2));
    arena_free(cx->arena);
    cx->arena = outer;
    assert_int_equal(found(cx, NAME("t"))->column_count, 1);
    catalog_use(cx, "SHOP");
    const Table *held = found(cx, NAME("t"));
    assert_ptr_equal(found(cx, NAME("spark_catalog", "shop", "T")), held);
    assert_raises(cx, "SCHEMA_NOT_EMPTY", drop_database, "shop");
    catalog_drop_database(cx, "shop", false, true);
    assert_null(found(cx, NAME("shop", "t")));
    ScanRequest request = request_for(cx, held);
    check_scan(cx, &request, all_cells(cx, 2), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_keep_the_rows_that_evaluation_keeps),
        cmocka_unit_test(bounds_and_keys_skip_chunks),
        cmocka_unit_test(key_filters_keep_the_rows_with_those_keys),
        cmocka_unit_test(keys_are_found_in_any_vector_as_by_the_plain_filter),
        cmocka_unit_test(small_inserts_keep_order_facts_and_old_versions),
        cmocka_unit_test(an_index_finds_the_rows_that_a_search_finds),
        cmocka_unit_test(statistics_come_close),
        cmocka_unit_test(each_column_of_a_wide_file_has_its_own_statistics),
        cmocka_unit_test(folders_give_columns_and_are_pruned),
        cmocka_unit_test(names_resolve_in_order_and_tables_outlive_their_names),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
