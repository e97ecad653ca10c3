/* The parts of the Parquet reader on their own: bits, schemas, values and statistics. */
#include "base/system.h"
#include "storage/catalog.h"
#include "storage/parquet/bits.h"
#include "storage/parquet/plain.h"
#include "support/parquet_writer.h"
#include "support/test.h"

#include <math.h>

/* A string literal's bytes, with the slack that the reader counts on. */
#define BYTES(literal) padded(cx, literal, sizeof(literal) - 1)

static Bytes padded(Context *cx, const void *bytes, size_t size) {
    return (Bytes){memcpy(allocate(cx, size), bytes, size), size};
}

/* ---- Bits ---- */

static bool bit_at(const uint8_t *bits, size_t at) { return bits[at / 8] >> at % 8 & 1; }

static uint8_t *random_bytes(Context *cx, uint64_t *seed, size_t size) {
    uint8_t *bytes = allocate(cx, size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)random_next(seed);
    }
    return bytes;
}

TEST(numbers_unpack_at_any_width_and_offset) {
    enum { COUNT = 21 };
    uint64_t seed = 1;
    const uint8_t *bits = random_bytes(cx, &seed, 8 * COUNT + 1);
    for (unsigned width = 0; width <= 64; width++) {
        for (size_t at = 0; at < 8; at++) {
            uint32_t numbers[COUNT + ARENA_SLACK];
            bits_unpack(bits, at, MIN(width, 32), COUNT, numbers);
            for (size_t i = 0; i < COUNT; i++) {
                uint64_t expected = 0;
                for (unsigned bit = 0; bit < width; bit++) {
                    expected |= (uint64_t)bit_at(bits, at + i * width + bit) << bit;
                }
                assert_int_equal(bits_get(bits, at + i * width, width), expected);
                assert_true(width > 32 || numbers[i] == expected);
            }
        }
    }
}

/* ---- Schemas ---- */

static SchemaElement integer_field(const char *name, int repetition) {
    SchemaElement element = schema_group(name, repetition, AS_NOTHING, 0);
    element.physical = PHYSICAL_INT32;
    return element;
}

/* The type of the one column of a file with no rows. */
static const char *column_type(Context *cx, const SchemaElement *elements, size_t count) {
    Text footer = text_make(cx);
    put_list(&footer, 2, PUT_STRUCT, count + 1);
    put_schema_element(&footer, schema_group("root", -1, AS_NOTHING, 1));
    for (size_t i = 0; i < count; i++) {
        put_schema_element(&footer, elements[i]);
    }
    put_i64(&footer, 3, 0);
    put_list(&footer, 4, PUT_STRUCT, 0);
    put_end(&footer);
    Text file = text_make(cx);
    text_add(&file, "PAR1");
    parquet_write_tail(&file, text_bytes(&footer));
    const char *path = string_format(cx, "%s/schema.parquet", scratch_folder(cx));
    file_replace(cx, path, file.data, file.length);
    cx->catalog = catalog_create(cx);
    Type type = catalog_open_files(cx, &(FileDefinition){.path = path})->columns[0].type;
    return type.kind == TYPE_UNSUPPORTED ? "refused" : type_name(cx, type);
}

#define assert_column(expected, ...)                                                               \
    assert_string_equal(column_type(cx, (SchemaElement[]){__VA_ARGS__},                            \
                                    COUNT_OF(((SchemaElement[]){__VA_ARGS__}))),                   \
                        expected)

TEST(lists_are_read_in_all_their_forms) {
    SchemaElement list = schema_group("a", REPETITION_OPTIONAL, AS_LIST, 1);
    SchemaElement wrapper = schema_group("bag", REPETITION_REPEATED, AS_NOTHING, 1);
    SchemaElement item = integer_field("item", REPETITION_OPTIONAL);
    SchemaElement items = integer_field("items", REPETITION_REPEATED);
    assert_column("array<int>", list, wrapper, item);
    assert_column("array<int>", list, items);
    assert_column("array<int>", items);
    assert_column("array<array<int>>", list, wrapper, list, items);
    assert_column("array<array<int>>", list, schema_group("array", REPETITION_REPEATED, AS_LIST, 1),
                  items);

    /* Each of these is a struct or a list of them. */
    assert_column("refused", schema_group("a", REPETITION_OPTIONAL, AS_NOTHING, 1), item);
    assert_column("refused", wrapper, item);
    assert_column("refused", list, wrapper, items);
    assert_column("refused", list, schema_group("array", REPETITION_REPEATED, AS_NOTHING, 1), item);
    assert_column("refused", list, schema_group("a_tuple", REPETITION_REPEATED, AS_NOTHING, 1),
                  item);
    assert_column("refused", list, schema_group("pair", REPETITION_REPEATED, AS_NOTHING, 2), item,
                  item);
}

/* ---- Values ---- */

static const Footer ordered = {.column_orders = {(int64_t[]){COLUMN_ORDER_BY_TYPE}, 1}};
static const Footer unordered = {};

static Leaf make_leaf(Context *cx, const Footer *footer, Physical physical, size_t length,
                      LogicalType logical) {
    SchemaElement element = {.physical = physical,
                             .length = (int64_t)length,
                             .logical = logical,
                             .converted = AS_NOTHING};
    Leaf leaf = {.max_definition = 1};
    parquet_choose_type(cx, &element, &leaf);
    parquet_judge_statistics(footer, &element, &leaf);
    return leaf;
}

static const char *spelled(Context *cx, Type type, Value value) {
    Text text = text_make(cx);
    value_format(&text, type, value);
    return text_string(&text);
}

static const char *read_one(Context *cx, Leaf leaf, Bytes bytes) {
    Int128 slot = 0;
    Vector vector = {.type = leaf.type, .layout = type_layout(leaf.type), .values = &slot};
    if (!plain_read(cx, cx->arena, &leaf, &bytes, 1, &slot)) {
        return "out of range";
    }
    return string_format(cx, "%s %s", type_name(cx, leaf.type),
                         spelled(cx, leaf.type, vector_get(&vector, 0)));
}

#define assert_reads(expected, physical, literal, ...)                                             \
    assert_string_equal(read_one(cx,                                                               \
                                 make_leaf(cx, &ordered, PHYSICAL_##physical, sizeof(literal) - 1, \
                                           (LogicalType){.kind = __VA_ARGS__}),                    \
                                 BYTES(literal)),                                                  \
                        expected)

TEST(rarer_types_have_their_values) {
    assert_reads("smallint 200", INT32, "\xC8\0\0\0", LOGICAL_INTEGER, .integer = {8, false});
    assert_reads("timestamp_ntz 1969-12-31 23:59:59.999999", INT64,
                 "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", LOGICAL_TIMESTAMP,
                 .timestamp = {false, RESOLUTION_NANOS});
    assert_reads("out of range", INT64, "\0\0\0\0\0\0\0\x70", LOGICAL_TIMESTAMP,
                 .timestamp = {true, RESOLUTION_MILLIS});
    assert_reads("interval hour to second INTERVAL '00:01:05.536' HOUR TO SECOND", INT32,
                 "\0\0\1\0", LOGICAL_TIME, .time = {true, RESOLUTION_MILLIS});
    assert_reads("float -2.5", FIXED_BYTES, "\x00\xC1", LOGICAL_FLOAT16);
    assert_reads("float Infinity", FIXED_BYTES, "\x00\x7C", LOGICAL_FLOAT16);
    assert_reads("string 30313233-3435-3637-3839-6162636465ff", FIXED_BYTES, "0123456789abcde\xFF",
                 LOGICAL_UUID);
    assert_reads("string 1 months 2 days 0.003 seconds", FIXED_BYTES, "\1\0\0\0\2\0\0\0\3\0\0\0",
                 LOGICAL_INTERVAL);
    assert_reads("decimal(5,1) 0.7", FIXED_BYTES, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\7",
                 LOGICAL_DECIMAL, .decimal = {1, 5});
    assert_reads("out of range", FIXED_BYTES, "\1\0\0\0\0\0\0\0\0", LOGICAL_DECIMAL,
                 .decimal = {1, 5});
}

TEST(julian_days_keep_their_names) {
    Leaf leaf = make_leaf(cx, &ordered, PHYSICAL_INT32, 0, (LogicalType){.kind = LOGICAL_DATE});
    leaf.is_julian = true;
    const int32_t days[] = {-719164, -141428, -141427};
    const char *names[] = {"date 0001-01-01", "date 1582-10-04", "date 1582-10-15"};
    for (size_t i = 0; i < COUNT_OF(days); i++) {
        assert_string_equal(read_one(cx, leaf, padded(cx, &days[i], 4)), names[i]);
    }
}

/* ---- Statistics ---- */

static const char *bounds_of(Context *cx, Leaf leaf, StoredStatistics statistics) {
    Bounds bounds = parquet_bounds(&leaf, &statistics, 10);
    return string_format(cx, "%s..%s%s", spelled(cx, leaf.type, bounds.min),
                         spelled(cx, leaf.type, bounds.max), bounds.exact ? " exact" : "");
}

static StoredStatistics current(Bytes min, Bytes max) {
    return (StoredStatistics){.min = min,
                              .max = max,
                              .min_is_exact = THRIFT_ABSENT,
                              .max_is_exact = THRIFT_ABSENT,
                              .nans = THRIFT_ABSENT};
}

static StoredStatistics older(Bytes min, Bytes max) {
    StoredStatistics statistics = current((Bytes){}, (Bytes){});
    statistics.signed_min = min;
    statistics.signed_max = max;
    return statistics;
}

TEST(bounds_in_a_doubtful_order_are_dropped) {
    Bytes one = BYTES("\1\0\0\0");
    Bytes two = BYTES("\2\0\0\0");
    Leaf plain = make_leaf(cx, &unordered, PHYSICAL_INT32, 0, (LogicalType){});
    assert_string_equal(bounds_of(cx, plain, older(one, two)), "1..2 exact");
    assert_string_equal(bounds_of(cx, plain, current(two, one)), "null..null");
    assert_string_equal(bounds_of(cx, plain, current(one, BYTES("\2"))), "null..null");

    LogicalType natural = {LOGICAL_INTEGER, .integer = {32, false}};
    Leaf with_order = make_leaf(cx, &ordered, PHYSICAL_INT32, 0, natural);
    Leaf without = make_leaf(cx, &unordered, PHYSICAL_INT32, 0, natural);
    assert_string_equal(bounds_of(cx, with_order, current(one, two)), "1..2 exact");
    assert_string_equal(bounds_of(cx, with_order, older(one, two)), "null..null");
    assert_string_equal(bounds_of(cx, without, current(one, two)), "null..null");

    LogicalType digits = {LOGICAL_DECIMAL, .decimal = {0, 9}};
    Footer early_arrow = ordered;
    early_arrow.created_by = string_bytes("parquet-cpp version 1.5.1-SNAPSHOT");
    with_order = make_leaf(cx, &ordered, PHYSICAL_FIXED_BYTES, 1, digits);
    without = make_leaf(cx, &early_arrow, PHYSICAL_FIXED_BYTES, 1, digits);
    assert_string_equal(bounds_of(cx, with_order, current(BYTES("\xFF"), BYTES("\1"))),
                        "-1..1 exact");
    assert_string_equal(bounds_of(cx, without, current(BYTES("\xFF"), BYTES("\1"))), "null..null");
}

TEST(bounds_of_strings_are_exact_only_if_the_file_says_so) {
    Leaf leaf =
        make_leaf(cx, &ordered, PHYSICAL_BYTE_ARRAY, 0, (LogicalType){.kind = LOGICAL_STRING});
    StoredStatistics statistics = current(BYTES("a"), BYTES("é"));
    assert_string_equal(bounds_of(cx, leaf, statistics), "a..é");
    statistics.min_is_exact = statistics.max_is_exact = true;
    assert_string_equal(bounds_of(cx, leaf, statistics), "a..é exact");
    assert_string_equal(bounds_of(cx, leaf, older(BYTES("a"), BYTES("b"))), "null..null");
}

TEST(nan_may_hide_above_the_maximum) {
    const double reals[] = {1, 2, NAN};
    Leaf leaf = make_leaf(cx, &ordered, PHYSICAL_DOUBLE, 0, (LogicalType){});
    StoredStatistics statistics = current(padded(cx, &reals[0], 8), padded(cx, &reals[1], 8));
    assert_string_equal(bounds_of(cx, leaf, statistics), "1.0..null");
    statistics.nans = 0;
    assert_string_equal(bounds_of(cx, leaf, statistics), "1.0..2.0");

    Footer polars = ordered;
    polars.created_by = string_bytes("Polars");
    Leaf doubted = make_leaf(cx, &polars, PHYSICAL_DOUBLE, 0, (LogicalType){});
    assert_string_equal(bounds_of(cx, doubted, statistics), "null..null");

    statistics.max = padded(cx, &reals[2], 8);
    assert_string_equal(bounds_of(cx, leaf, statistics), "null..null");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_unpack_at_any_width_and_offset),
        cmocka_unit_test(lists_are_read_in_all_their_forms),
        cmocka_unit_test(rarer_types_have_their_values),
        cmocka_unit_test(julian_days_keep_their_names),
        cmocka_unit_test(bounds_in_a_doubtful_order_are_dropped),
        cmocka_unit_test(bounds_of_strings_are_exact_only_if_the_file_says_so),
        cmocka_unit_test(nan_may_hide_above_the_maximum),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
