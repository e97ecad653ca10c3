/* Arenas, errors, text, settings, the pool and other programs. */
#include "support/test.h"

#include "base/cgroup.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/settings.h"
#include "base/system.h"

TEST(allocations_keep_their_bytes_and_all_come_back) {
    Arena *arena = arena_child(cx, cx->arena);
    size_t before = memory_in_use(cx->memory);
    uint64_t seed = 1;
    struct {
        unsigned char *bytes;
        size_t size;
    } made[300];
    for (size_t i = 0; i < COUNT_OF(made); i++) {
        made[i].size = 1 + random_below(&seed, i % 3 ? 200 : 3 * ARENA_LARGE);
        made[i].bytes = memset(arena_allocate(cx, arena, made[i].size), (int)i, made[i].size);
        assert_int_equal((uintptr_t)made[i].bytes % ARENA_ALIGNMENT, 0);
    }
    for (size_t i = 0; i < COUNT_OF(made); i++) {
        assert_int_equal(made[i].bytes[0], i % 256);
        assert_int_equal(made[i].bytes[made[i].size - 1], i % 256);
        arena_release(arena, made[i].bytes, i % 2 ? made[i].size : 0);
    }
    arena_free(arena);
    assert_int_equal(memory_in_use(cx->memory), before);
}

static void allocate_too_much(Context *cx, void *size) { allocate(cx, *(size_t *)size); }

TEST(the_limit_is_an_error) {
    memory_set_limit(cx->memory, 1 << 20);
    assert_raises(cx, "OUT_OF_MEMORY", allocate_too_much, &(size_t){2 << 20});
    assert_raises(cx, "OUT_OF_MEMORY", allocate_too_much, &(size_t){SIZE_MAX});
    assert_non_null(allocate(cx, 1000));
}

static void set_memory_limit(Context *cx, void *value) {
    Settings settings = default_settings;
    setting_change(cx, &settings, setting_named(cx, "planlab.memoryLimit"), value);
}

TEST(a_limit_must_leave_room_for_the_next_statement) {
    allocate(cx, 5 << 20);
    assert_raises(cx, "INVALID_CONF_VALUE", set_memory_limit, "4m");
    assert_raises(cx, "INVALID_CONF_VALUE", set_memory_limit, "-1");
    set_memory_limit(cx, "10m");
    set_memory_limit(cx, "0");
}

static size_t limit_for(Context *cx, const char *root, const char *memberships) {
    return cgroup_memory_limit(scratch_file(cx, root, "memberships", memberships), root);
}

TEST(the_least_limit_of_a_cgroup_and_its_ancestors_counts) {
    const char *root = scratch_folder(cx);
    scratch_file(cx, root, "jobs/memory.max", "5000\n");
    scratch_file(cx, root, "jobs/wide/memory.max", "max\n");
    scratch_file(cx, root, "jobs/narrow/memory.max", "3000\n");
    scratch_file(cx, root, "memory/memory.limit_in_bytes", "9000\n");
    scratch_file(cx, root, "memory/job/memory.limit_in_bytes", "7000\n");
    assert_int_equal(limit_for(cx, root, "0::/\n"), SIZE_MAX);
    assert_int_equal(limit_for(cx, root, "0::/jobs/wide\n"), 5000);
    assert_int_equal(limit_for(cx, root, "0::/jobs/narrow\n"), 3000);
    assert_int_equal(limit_for(cx, root, "5:cpu:/jobs\n4:memory:/job\n0::/\n"), 7000);
    assert_int_equal(limit_for(cx, root, "4:memory:/outside/the/container\n"), 9000);
}

static void recurse(Context *cx, void *argument) {
    volatile char frame[256] = {};
    check_stack(cx);
    if (!frame[0]) {
        recurse(cx, argument);
    }
    frame[1] = 1;
}

TEST(deep_recursion_is_an_error) { assert_raises(cx, "TOO_DEEPLY_NESTED", recurse, nullptr); }

static void square(Context *worker, void *results, size_t task) {
    size_t *result = NEW(worker, size_t);
    *result = task * task;
    ((size_t **)results)[task] = result;
}

static void fail_from_five(Context *worker, void *, size_t task) {
    if (task >= 5) {
        raise_error(worker, "TASK", "%zu", task);
    }
}

static void run_failing(Context *cx, void *argument) {
    pool_run(cx, 100, fail_from_five, argument);
}

TEST(the_pool_runs_each_task_and_reports_the_first_error) {
    for (int round = 0; round < 20; round++) {
        size_t *results[200];
        pool_run(cx, COUNT_OF(results), square, results);
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            assert_int_equal(*results[i], i * i);
        }
        assert_raises(cx, "TASK", run_failing, nullptr);
        assert_string_equal(cx->error.message, "5");
    }
}

TEST(a_map_finds_what_was_put) {
    Map map = {};
    char values[1000];
    for (size_t i = 0; i < 2 * sizeof values; i++) {
        map_put(cx, &map, i % sizeof values * 4096, &values[i % sizeof values]);
    }
    assert_int_equal(map.count, sizeof values);
    assert_ptr_equal(map_get(&map, 0), values);
    assert_ptr_equal(map_get(&map, 999 * 4096), values + 999);
    assert_null(map_get(&map, 1));
}

TEST(text_stays_text) {
    const char hostile[] = "<é\"\x1b\n\xff";
    Text text = text_make(cx);
    text_add_printable(&text, hostile, sizeof hostile - 1);
    text_add_json(&text, hostile, sizeof hostile - 1);
    text_add_html(&text, hostile, sizeof hostile - 1);
    text_add_int(&text, INT64_MIN);
    assert_string_equal(text_string(&text), "<é\"\\x1B\\n\\xFF"
                                            "\"<é\\\"\\u001b\\n\\ufffd\""
                                            "&#60;é&#34;\\x1B\n\\xFF"
                                            "-9223372036854775808");
}

TEST(a_character_is_escaped_at_any_place_in_a_long_text) {
    static const char *const forms[][2] = {
        {"\"", "\\\""}, {"\x7f", "\\u007f"}, {"é", "é"}, {"\u2028", "\\u2028"}, {"<", "<"}};
    for (size_t f = 0; f < COUNT_OF(forms); f++) {
        for (int before = 0; before < 40; before++) {
            for (int after = 0; after < 20; after++) {
                const char *raw = string_format(cx, "%*s%s%*s", before, "", forms[f][0], after, "");
                Text text = text_make(cx);
                text_add_json(&text, raw, strlen(raw));
                assert_string_equal(text_string(&text), string_format(cx, "\"%*s%s%*s\"", before,
                                                                      "", forms[f][1], after, ""));
            }
        }
    }
}

TEST(carets_stand_under_wide_characters) {
    Text text = text_make(cx);
    text_add_caret(&text, "first\n日本 oops end\nlast", (Span){13, 17});
    assert_string_equal(text_string(&text), "日本 oops end\n     ^^^^\n");
}

TEST(names_ignore_case_and_suggest) {
    assert_true(names_equal("Größe", "GRÖßE"));
    assert_false(names_equal("a", "ab"));
    assert_int_equal(name_hash("Ärger"), name_hash("äRGER"));
    const char *names[] = {"Project", "Filter", "Join"};
    assert_string_equal(near_miss(cx, "Fliter", (StringList){names, 3}), "Filter");
    assert_null(near_miss(cx, "Window", (StringList){names, 3}));
}

static void set_partitions(Context *cx, void *value) {
    Settings settings = default_settings;
    setting_change(cx, &settings, setting_named(cx, "spark.sql.shuffle.partitions"), value);
}

TEST(settings_parse_their_kind) {
    Settings settings = default_settings;
    const Setting *threshold = setting_named(cx, "spark.sql.autoBroadcastJoinThreshold");
    setting_change(cx, &settings, threshold, "2MB");
    assert_int_equal(settings.broadcast_threshold, 2 << 20);
    assert_true(settings.is_set.broadcast_threshold);
    setting_change(cx, &settings, threshold, nullptr);
    assert_int_equal(settings.broadcast_threshold, 10 << 20);
    assert_false(settings.is_set.broadcast_threshold);
    assert_raises(cx, "INVALID_CONF_VALUE", set_partitions, "0");
    assert_raises(cx, "INVALID_CONF_VALUE", set_partitions, "4k");
}

TEST(programs_get_their_input_and_may_be_missing) {
    const char *path = scratch_file(cx, scratch_folder(cx), "a b/$c", "from a file, ");
    ProgramResult result = program_run(cx, (const char *[]){"cat", path, "-", nullptr}, "typed", 5);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.output.data, "from a file, typed");
    assert_false(
        program_run(cx, (const char *[]){"planlab-no-such-program", nullptr}, "", 0).found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_keep_their_bytes_and_all_come_back),
        cmocka_unit_test(the_limit_is_an_error),
        cmocka_unit_test(a_limit_must_leave_room_for_the_next_statement),
        cmocka_unit_test(the_least_limit_of_a_cgroup_and_its_ancestors_counts),
        cmocka_unit_test(a_character_is_escaped_at_any_place_in_a_long_text),
        cmocka_unit_test(deep_recursion_is_an_error),
        cmocka_unit_test(the_pool_runs_each_task_and_reports_the_first_error),
        cmocka_unit_test(a_map_finds_what_was_put),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(carets_stand_under_wide_characters),
        cmocka_unit_test(names_ignore_case_and_suggest),
        cmocka_unit_test(settings_parse_their_kind),
        cmocka_unit_test(programs_get_their_input_and_may_be_missing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
