/* Compiling C into the running process, and the cache of what has been compiled. */
#include "base/compile.h"
#include "base/system.h"
#include "rewrite/rewriter.h"
#include "support/rules.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int compiled_number(Context *cx, const char *text) {
    Arena *owner = arena_child(cx, cx->arena);
    Compilation compilation = {.name = "n.c",
                               .source = string_format(cx, "int number = %s;", text)};
    int number = *(int *)library_symbol(library_compile(cx, owner, compilation), "number");
    arena_free(owner);
    return number;
}

static void compile_number(Context *cx, void *text) { compiled_number(cx, text); }

TEST(an_entry_is_private_and_found_by_its_content) {
    const char *cache = use_new_cache(cx);
    assert_int_equal(compiled_number(cx, "1"), 1);
    struct stat folder;
    struct stat before;
    struct stat after;
    assert_int_equal(stat(cache, &folder), 0);
    assert_int_equal(folder.st_mode & 0777, 0700);
    const char *entry = files_in(cx, cache).items[0];
    assert_int_equal(stat(entry, &before), 0);
    assert_int_equal(compiled_number(cx, "2"), 2);
    assert_int_equal(compiled_number(cx, "1"), 1);
    assert_int_equal(stat(entry, &after), 0);
    assert_int_equal(before.st_ino, after.st_ino);
}

TEST(a_damaged_entry_is_built_again) {
    const char *cache = use_new_cache(cx);
    compiled_number(cx, "3");
    for (off_t size = 5000; size >= 0; size -= 5000) {
        assert_int_equal(truncate(files_in(cx, cache).items[0], size), 0);
        assert_int_equal(compiled_number(cx, "3"), 3);
    }
}

TEST(a_folder_that_others_can_write_to_is_not_used) {
    const char *cache = use_new_cache(cx);
    assert_int_equal(mkdir(cache, 0700) | chmod(cache, 0777), 0);
    assert_int_equal(compiled_number(cx, "4"), 4);
    assert_int_equal(files_in(cx, cache).count, 0);
}

TEST(processes_can_build_the_same_entry_at_once) {
    const char *cache = use_new_cache(cx);
    pid_t children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = fork();
        if (children[i] == 0) {
            cx->arena = arena_child(cx, cx->arena);
            bool succeeded = protect(cx, compile_number, "5");
            arena_free(cx->arena);
            _exit(!succeeded);
        }
    }
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(files_in(cx, cache).count, 1);
}

TEST(a_failing_or_missing_compiler_is_reported) {
    use_new_cache(cx);
    assert_raises(cx, "COMPILATION_FAILED", compile_number, "undeclared");
    assert_contains(cx->error.message, "undeclared");

    setenv("PLANLAB_CC", "no-such-compiler", 1);
    planlab_session *session = session_for_test(cx);
    assert_false(planlab_define_rules(session, "my.rules", "rule R { Not(Not(p)) => p }"));
    assert_contains(planlab_last_error(session)->message, "my.rules takes a C compiler");
    assert_string_equal(sql_rows(cx, session, "SELECT 1"), "1\n");
}

static const char externs[] = "extern fn answer(): Int\n"
                              "batch B in optimized once top_down\n"
                              "rule R in B { 1 => answer() }\n"
                              "extern rule Wrap in B = \"wrap\"\n";

static void load_externs(Context *cx, void *) {
    rewriter_load_text(cx, "my.rules", externs, nullptr);
}

SESSION_TEST(externs_come_from_plugins) {
    use_new_cache(cx);
    assert_raises(cx, "INVALID_RULE_FILE", load_externs, nullptr);
    assert_contains(cx->error.message, "my.rules:1:11: error: no plug-in defines 'answer'");

    Compilation plugin = {
        .name = "plugin.c",
        .source = "#include \"tree/node.h\"\n"
                  "int64_t answer(Context *cx) { return 42; }\n"
                  "Node *wrap(Context *cx, Node *root) { return make_limit(cx, 7, root); }"};
    rewriter_add_plugin(cx, library_compile(cx, cx->arena, plugin));
    load_externs(cx, nullptr);
    assert_contains(
        text_without_ids(cx, rewrite_batch(cx, "B", analyzed_plan(cx, "SELECT 1 AS n"))),
        "Limit 7\n+- Project [42 AS n]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_private_and_found_by_its_content),
        cmocka_unit_test(a_damaged_entry_is_built_again),
        cmocka_unit_test(a_folder_that_others_can_write_to_is_not_used),
        cmocka_unit_test(processes_can_build_the_same_entry_at_once),
        cmocka_unit_test(a_failing_or_missing_compiler_is_reported),
        cmocka_unit_test(externs_come_from_plugins),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
