/* Seeded Parquet files, read through a scan: whole, with filters, and damaged. */
#include "base/settings.h"
#include "base/system.h"
#include "storage/catalog.h"
#include "storage/scan.h"
#include "support/parquet_writer.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

// clang-format off
#define DECIMAL(precision, scale) {TYPE_DECIMAL, precision, scale, 0, 0}
#define COLUMN(name_, physical_, width_, converted_, ...) \
    {.name = name_, .physical = PHYSICAL_##physical_, .width = width_, .converted = converted_, .type = __VA_ARGS__}

static const WrittenColumn kinds[] = {
    COLUMN("id",       INT64,        8, AS_NOTHING, {TYPE_BIGINT}, .required = true),
    COLUMN("flag",     BOOLEAN,      1, AS_NOTHING, {TYPE_BOOLEAN}),
    COLUMN("tiny",     INT32,        4, AS_INT8,    {TYPE_TINYINT}),
    COLUMN("small",    INT32,        4, AS_INT16,   {TYPE_SMALLINT}),
    COLUMN("whole",    INT32,        4, AS_NOTHING, {TYPE_INT}),
    COLUMN("big",      INT64,        8, AS_NOTHING, {TYPE_BIGINT}),
    COLUMN("unsigned", INT32,        4, AS_UINT32,  {TYPE_BIGINT}),
    COLUMN("huge",     INT64,        8, AS_UINT64,  DECIMAL(20, 0)),
    COLUMN("day",      INT32,        4, AS_DATE,    {TYPE_DATE}, .required = true),
    COLUMN("millis",   INT64,        8, AS_TIMESTAMP_MILLIS, {TYPE_TIMESTAMP}),
    COLUMN("impala",   INT96,       12, AS_NOTHING, {TYPE_TIMESTAMP}),
    COLUMN("single",   FLOAT,        4, AS_NOTHING, {TYPE_FLOAT}),
    COLUMN("real",     DOUBLE,       8, AS_NOTHING, {TYPE_DOUBLE}),
    COLUMN("cents",    INT32,        4, AS_DECIMAL, DECIMAL(9, 2)),
    COLUMN("money",    FIXED_BYTES,  7, AS_DECIMAL, DECIMAL(15, 2)),
    COLUMN("wide",     FIXED_BYTES, 16, AS_DECIMAL, DECIMAL(38, 4)),
    COLUMN("varying",  BYTE_ARRAY,   0, AS_DECIMAL, DECIMAL(30, 0)),
    COLUMN("text",     BYTE_ARRAY,   0, AS_STRING,  {TYPE_STRING}),
    COLUMN("fixed",    FIXED_BYTES, 14, AS_NOTHING, {TYPE_BINARY}),
    COLUMN("numbers",  INT32,        4, AS_NOTHING, {TYPE_INT}, .depth = 1),
    COLUMN("texts",    BYTE_ARRAY,   0, AS_STRING,  {TYPE_STRING}, .depth = 2),
};
// clang-format on

/* ---- Data ---- */

/* The values of a kind mostly rise with `key`, which is from -100 to 100. */
static Value value_for(Context *cx, const WrittenColumn *kind, int64_t key) {
    switch (kind->type.kind) {
    case TYPE_BOOLEAN:
        return value_integer(key > 0);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return value_real(key % 23 == 1 ? NAN : key == -1 ? -0.0 : (double)key / 4);
    case TYPE_STRING: {
        const char *text =
            string_format(cx, "%s%03d, and then some more", key > 50 ? "é" : "a", (int)key + 100);
        return value_string(string_view(text, (size_t)(key + 100) % 24));
    }
    case TYPE_BINARY:
        return value_string(string_view(string_format(cx, "%c%013d", (int)key + 120, 7), 14));
    case TYPE_TIMESTAMP:
        return value_integer(key * 98765432100000);
    case TYPE_DECIMAL:
        if (kind->converted == AS_UINT64) {
            return value_decimal((Int128)(key + 100) << 56);
        }
        return value_decimal(key * ((Int128)1 << (kind->type.precision - 3) * 3));
    case TYPE_BIGINT:
        return value_integer(kind->width == 4 ? (key + 100) << 24 : key * (INT64_MAX / 100));
    default:
        return value_integer(key * (type_largest(kind->type) / 100));
    }
}

static int64_t random_key(uint64_t *seed) { return (int64_t)random_below(seed, 201) - 100; }

static Value random_list(Context *cx, uint64_t *seed, const WrittenColumn *kind, unsigned depth) {
    if (random_below(seed, 6) == 0) {
        return value_null();
    }
    if (depth == 0) {
        return value_for(cx, kind, random_key(seed));
    }
    size_t count = random_below(seed, 3000) == 0 && depth == 1 ? 2500 : random_below(seed, 4);
    Value *items = NEW_ARRAY(cx, Value, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = random_list(cx, seed, kind, depth - 1);
    }
    return value_array(items, count);
}

/* Keys drift, and NULLs come in spells, so that statistics and dictionaries tell pages apart. */
static const Value *random_values(Context *cx, uint64_t *seed, const WrittenColumn *kind,
                                  size_t rows) {
    static const uint64_t null_percents[] = {0, 0, 0, 5, 50, 100};
    Value *values = NEW_ARRAY(cx, Value, rows);
    uint64_t null_percent = 0;
    int64_t centre = 0;
    for (size_t row = 0; row < rows; row++) {
        if (row == 0 || random_below(seed, 300) == 0) {
            centre = random_key(seed) * 9 / 10;
            null_percent = null_percents[random_below(seed, COUNT_OF(null_percents))];
        }
        if (kind == &kinds[0]) {
            values[row] = value_integer((int64_t)row);
        } else if (kind->depth > 0) {
            values[row] = random_list(cx, seed, kind, kind->depth);
        } else if (!kind->required && random_below(seed, 100) < null_percent) {
            values[row] = value_null();
        } else {
            values[row] = value_for(cx, kind, centre + random_key(seed) / 20);
        }
    }
    return values;
}

/* ---- Files ---- */

enum { COLUMNS = 4 };

typedef struct Trial {
    WrittenColumn columns[COLUMNS]; /* the first numbers the rows */
    WrittenFile file;
    Text bytes;
    const char *path;
    const Table *table;
    NodeList nodes;
} Trial;

static void open_table(Context *cx, Trial *trial) {
    cx->catalog = catalog_create(cx);
    trial->table =
        catalog_open_files(cx, &(FileDefinition){.path = trial->path, .format = "parquet"});
    trial->nodes =
        (NodeList){NEW_ARRAY(cx, Node *, COLUMNS), MIN(trial->table->column_count, COLUMNS)};
    for (size_t i = 0; i < trial->nodes.count; i++) {
        const TableColumn *column = &trial->table->columns[i];
        trial->nodes.items[i] = make_column(cx, fresh_id(cx), column->name, column->type);
    }
}

/* Trials that follow each other go through all kinds of column. */
static Trial *make_trial(Context *cx, uint64_t *seed, size_t number, WrittenFile shape) {
    Trial *trial = NEW(cx, Trial);
    for (size_t i = 0; i < COLUMNS; i++) {
        size_t kind = i == 0 ? 0 : 1 + (number * (COLUMNS - 1) + i) % (COUNT_OF(kinds) - 1);
        trial->columns[i] = kinds[kind];
        trial->columns[i].values = random_values(cx, seed, &kinds[kind], shape.rows);
    }
    trial->file = shape;
    trial->file.columns = trial->columns;
    trial->file.column_count = COLUMNS;
    trial->bytes = parquet_write(cx, seed, &trial->file);
    trial->path = string_format(cx, "%s/trial.parquet", scratch_folder(cx));
    file_replace(cx, trial->path, trial->bytes.data, trial->bytes.length);
    open_table(cx, trial);
    return trial;
}

/* ---- Filters ---- */

typedef struct Condition {
    size_t column;
    enum { BELOW, EQUAL, ABOVE, MISSING, PRESENT, ANY } test;
    Value value;
} Condition;

static const Condition no_condition = {.test = ANY};

static Condition random_condition(uint64_t *seed, const Trial *trial) {
    Condition condition = {.column = random_below(seed, COLUMNS), .test = random_below(seed, ANY)};
    const WrittenColumn *column = &trial->columns[condition.column];
    condition.value = column->values[random_below(seed, trial->file.rows)];
    if (condition.value.is_null || column->depth > 0) {
        condition.test = random_below(seed, 2) ? MISSING : PRESENT;
    }
    return condition;
}

static NodeList condition_nodes(Context *cx, const Trial *trial, Condition condition) {
    static Node *(*const comparisons[])(Context *, Node *, Node *) = {make_less_than, make_equal_to,
                                                                      make_greater_than};
    if (condition.test == ANY) {
        return (NodeList){};
    }
    Node *column = trial->nodes.items[condition.column];
    if (condition.test >= MISSING) {
        return NODES(cx, (condition.test == MISSING ? make_is_null : make_is_not_null)(cx, column));
    }
    return NODES(cx, comparisons[condition.test](cx, column,
                                                 make_literal(cx, condition.value, column->type)));
}

static bool holds(const Trial *trial, Condition condition, size_t row) {
    const WrittenColumn *column = &trial->columns[condition.column];
    Value value = column->values[row];
    if (condition.test >= MISSING) {
        return condition.test == ANY || value.is_null == (condition.test == MISSING);
    }
    int order = value_compare(column->type, value, condition.value);
    return !value.is_null && (order < 0 ? BELOW : order == 0 ? EQUAL : ABOVE) == condition.test;
}

/* ---- Scans ---- */

static Scan *begin_scan(Context *cx, const Trial *trial, NodeList filters) {
    static const int64_t ordinals[COLUMNS] = {0, 1, 2, 3};
    return scan_begin(cx, &(ScanRequest){.table = trial->table,
                                         .columns = trial->nodes,
                                         .ordinals = ordinals,
                                         .data_filters = filters});
}

static size_t next_match(const Trial *trial, Condition first, Condition second, size_t row) {
    while (row < trial->file.rows && !(holds(trial, first, row) && holds(trial, second, row))) {
        row++;
    }
    return row;
}

/* The scan yields just the written rows that pass both conditions, in order. */
static ScanCounts check_scan(Context *cx, const Trial *trial, Condition first, Condition second) {
    Scan *scan = begin_scan(
        cx, trial,
        nodes_concat(cx, condition_nodes(cx, trial, first), condition_nodes(cx, trial, second)));
    ScanCursor *cursor = scan_cursor_create(cx, scan);
    size_t row = next_match(trial, first, second, 0);
    for (size_t morsel = 0; morsel < scan_morsel_count(scan); morsel++) {
        scan_seek(cx, cursor, morsel);
        for (const Batch *batch; (batch = scan_next(cx, cursor));) {
            for (size_t i = 0; i < batch->selection.count; i++) {
                assert_true(row < trial->file.rows);
                for (size_t c = 0; c < COLUMNS; c++) {
                    Value read = vector_get(&batch->columns[c], selected_row(batch->selection, i));
                    if (!value_identical(trial->nodes.items[c]->type, read,
                                         trial->columns[c].values[row])) {
                        fail_msg("row %zu of %s differs", row, trial->columns[c].name);
                    }
                }
                row = next_match(trial, first, second, row + 1);
            }
        }
    }
    assert_int_equal(row, trial->file.rows);
    return scan_counts(scan);
}

/* Runs `body` with memory and a catalog of its own. */
static void in_own_arena(Context *cx, void (*body)(Context *, uint64_t *, size_t), uint64_t *seed,
                         size_t number) {
    Arena *outer = cx->arena;
    cx->arena = arena_child(cx, outer);
    body(cx, seed, number);
    arena_free(cx->arena);
    cx->arena = outer;
}

static void check_pushdown(Context *cx, uint64_t *seed, size_t number) {
    static const size_t page_sizes[] = {8, 150, 700, 6000};
    size_t page_entries = page_sizes[number % COUNT_OF(page_sizes)];
    size_t rows = 1 + random_below(seed, MIN(page_entries * 40, 5000));
    Trial *trial = make_trial(cx, seed, number,
                              (WrittenFile){.rows = rows,
                                            .group_rows = 1 + rows / (1 + random_below(seed, 3)),
                                            .page_entries = page_entries,
                                            .checksums = number % 3 == 0});
    ScanCounts whole = check_scan(cx, trial, no_condition, no_condition);
    assert_int_equal(whole.pages_skipped, 0);

    const Settings *usual = cx->settings;
    Settings without = *usual;
    without.parquet_pushdown = false;
    for (int round = 0; round < 8; round++) {
        Condition first = random_condition(seed, trial);
        Condition second = round % 2 ? random_condition(seed, trial) : no_condition;
        ScanCounts on = check_scan(cx, trial, first, second);
        cx->settings = &without;
        ScanCounts off = check_scan(cx, trial, first, second);
        cx->settings = usual;
        assert_int_equal(off.rows_read, rows);
        assert_int_equal(off.pages, whole.pages);
        assert_true(on.pages - on.pages_skipped <= whole.pages);
    }
}

TEST(pushdown_changes_no_row) {
    uint64_t seed = 1;
    for (size_t number = 0; number < 60; number++) {
        in_own_arena(cx, check_pushdown, &seed, number);
    }
}

TEST(a_point_query_loads_few_pages) {
    uint64_t seed = 2;
    bool skipped_by_statistics = false;
    for (size_t number = 0; number < 5; number++) {
        Trial *trial =
            make_trial(cx, &seed, number,
                       (WrittenFile){.rows = 3000, .group_rows = 3000, .page_entries = 100});
        ScanCounts counts =
            check_scan(cx, trial, (Condition){0, EQUAL, value_integer(1500)}, no_condition);
        assert_true(counts.pages_skipped > counts.pages / 2);
        if (counts.rows_read <= 100) {
            assert_int_equal(counts.pages - counts.pages_skipped, COLUMNS);
            skipped_by_statistics = true;
        }
    }
    assert_true(skipped_by_statistics);
}

TEST(one_large_row_group_is_shared_out) {
    uint64_t seed = 3;
    Trial *trial =
        make_trial(cx, &seed, 5 /* with text and a list */,
                   (WrittenFile){.rows = 50000, .group_rows = 50000, .page_entries = 9000});
    assert_true(scan_morsel_count(begin_scan(cx, trial, (NodeList){})) > 1);
    assert_int_equal(check_scan(cx, trial, no_condition, no_condition).pages_skipped, 0);
}

/* ---- Damage ---- */

/* Reads each value, and checks that a scan which ends without an error has all its rows. */
static void read_all(Context *cx, const Trial *trial, NodeList filters) {
    Scan *scan = begin_scan(cx, trial, filters);
    ScanCursor *cursor = scan_cursor_create(cx, scan);
    size_t rows = 0;
    for (size_t morsel = 0; morsel < scan_morsel_count(scan); morsel++) {
        scan_seek(cx, cursor, morsel);
        for (const Batch *batch; (batch = scan_next(cx, cursor)); rows += batch->selection.count) {
            for (size_t i = 0; i < batch->selection.count * trial->nodes.count; i++) {
                const Vector *column = &batch->columns[i % trial->nodes.count];
                size_t row = selected_row(batch->selection, i / trial->nodes.count);
                value_hash(column->type, vector_get(column, row));
            }
        }
    }
    assert_true(filters.count > 0 || rows == trial->file.rows);
}

static void read_as_opened(Context *cx, void *trial) { read_all(cx, trial, (NodeList){}); }

static void open_and_read(Context *cx, void *argument) {
    Trial *trial = argument;
    open_table(cx, trial);
    read_as_opened(cx, trial);
    for (size_t i = 0; i < trial->nodes.count; i++) {
        read_all(cx, trial, NODES(cx, make_is_null(cx, trial->nodes.items[i])));
    }
}

static void overwrite(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void check_damage(Context *cx, uint64_t *seed, size_t number) {
    Trial *trial = make_trial(cx, seed, number,
                              (WrittenFile){.rows = 60, .group_rows = 40, .page_entries = 40});
    size_t size = trial->bytes.length;
    for (int round = 0; round < 60; round++) {
        char *damaged = string_copy_bytes(cx, trial->bytes.data, size);
        for (int i = 0; i <= round % 3; i++) {
            size_t at = random_below(seed, size);
            damaged[at] = (char)(round % 2 ? random_next(seed)
                                           : (uint8_t)damaged[at] ^ 1U << random_below(seed, 8));
        }
        overwrite(trial->path, damaged, size);
        if (!protect(cx, open_and_read, trial)) {
            assert_string_not_equal(cx->error.class_name, "OUT_OF_MEMORY");
            assert_contains(cx->error.message, "trial.parquet");
        }
    }
}

TEST(damage_is_an_error_that_names_the_file) {
    memory_set_limit(cx->memory, 200 << 20);
    uint64_t seed = 4;
    for (size_t number = 0; number < 40; number++) {
        in_own_arena(cx, check_damage, &seed, number);
    }
}

TEST(a_checksum_shows_any_change_to_a_page) {
    uint64_t seed = 5;
    Trial *trial = make_trial(
        cx, &seed, 0,
        (WrittenFile){.rows = 3000, .group_rows = 3000, .page_entries = 100000, .checksums = true});
    trial->bytes.data[200] ^= 1;
    overwrite(trial->path, trial->bytes.data, trial->bytes.length);
    assert_raises(cx, "FAILED_READ_FILE", open_and_read, trial);
    assert_contains(cx->error.message,
                    "in column `id` of row group 0, a page doesn't match its checksum");
}

TEST(a_file_cut_short_is_an_error) {
    uint64_t seed = 6;
    Trial *trial =
        make_trial(cx, &seed, 0, (WrittenFile){.rows = 50, .group_rows = 20, .page_entries = 20});
    for (size_t size = trial->bytes.length - 1; size > 0; size = size * 3 / 4) {
        assert_int_equal(truncate(trial->path, (off_t)size), 0);
        assert_raises(cx, "FAILED_READ_FILE", open_and_read, trial);
        assert_contains(cx->error.message, size < 12 ? "too short" : "cut short");
    }
}

static void shrink_while_reading(Context *cx, void *argument) {
    const Trial *trial = argument;
    ScanCursor *cursor = scan_cursor_create(cx, begin_scan(cx, trial, (NodeList){}));
    scan_seek(cx, cursor, 0);
    assert_non_null(scan_next(cx, cursor));
    assert_int_equal(truncate(trial->path, 100), 0);
    while (scan_next(cx, cursor)) {
    }
}

TEST(a_file_that_shrinks_during_a_scan_is_an_error) {
    uint64_t seed = 7;
    Trial *trial = make_trial(cx, &seed, 1,
                              (WrittenFile){.rows = 9000, .group_rows = 9000, .page_entries = 500});
    assert_raises(cx, "FAILED_READ_FILE", shrink_while_reading, trial);
    assert_contains(cx->error.message, "trial.parquet");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushdown_changes_no_row),
        cmocka_unit_test(a_point_query_loads_few_pages),
        cmocka_unit_test(one_large_row_group_is_shared_out),
        cmocka_unit_test(damage_is_an_error_that_names_the_file),
        cmocka_unit_test(a_checksum_shows_any_change_to_a_page),
        cmocka_unit_test(a_file_cut_short_is_an_error),
        cmocka_unit_test(a_file_that_shrinks_during_a_scan_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
