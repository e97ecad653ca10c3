/* What fails around a query: the output, and the programs that it calls.
 * Each gives an error, leaks nothing, and leaves a session that works. */
#include "support/program.h"
#include "support/sql.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_output(void *calls, const char *, size_t) {
    ++*(int *)calls;
    return false;
}

TEST(a_closed_output_stops_the_query) {
    planlab_session *session = session_for_test(cx);
    planlab_frame *frame = planlab_sql(session, "SELECT * FROM range(1000000000000)");
    int calls = 0;
    assert_false(planlab_run(frame, &(planlab_output){.write = refuse_output, .state = &calls}));
    assert_string_equal(planlab_last_error(session)->class_name, "FAILED_WRITE_OUTPUT");
    assert_int_equal(calls, 1);
    planlab_frame_free(frame);
}

static bool draw_into(Context *cx, planlab_session *session, const char *folder) {
    Text listing = text_make(cx);
    planlab_output output = output_for_test(&listing, PLANLAB_TABLE);
    planlab_frame *frame = planlab_sql(session, "SELECT * FROM users JOIN orders USING (user_id)");
    bool succeeded = planlab_draw(frame, folder, &(planlab_drawing){}, &output);
    planlab_frame_free(frame);
    return succeeded;
}

TEST(a_full_disk_leaves_the_old_file_whole) {
    planlab_session *session = session_for_test(cx);
    const char *folder = scratch_folder(cx);
    const char *old = scratch_file(cx, folder, "1-parsed.dot", "the old picture");
    size_t entries = files_in(cx, folder).count;
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    bool succeeded = draw_into(cx, session, folder);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(succeeded);
    assert_contains(planlab_last_error(session)->message, old);
    assert_string_equal(file_read(cx, old).data, "the old picture");
    assert_int_equal(files_in(cx, folder).count, entries);
}

/* The failure of `call` while `programs` is all of PATH. */
static const char *failure_with(Context *cx, const char *programs,
                                bool (*call)(Context *, planlab_session *, const char *)) {
    planlab_session *session = session_for_test(cx);
    const char *path = string_copy(cx, getenv("PATH"));
    setenv("XDG_CACHE_HOME", scratch_folder(cx), true);
    setenv("PATH", programs, true);
    bool succeeded = call(cx, session, scratch_folder(cx));
    setenv("PATH", path, true);
    assert_false(succeeded);
    const char *class_name = string_copy(cx, planlab_last_error(session)->class_name);
    assert_string_equal(sql_rows(cx, session, "SELECT 1"), "1\n");
    return class_name;
}

static bool define_rule(Context *, planlab_session *session, const char *) {
    return planlab_define_rules(session, "mine", "rule Mine { Not(Not(p)) => p }");
}

TEST(dot_and_cc_may_be_missing_or_fail) {
    const char *programs = scratch_folder(cx);
    assert_string_equal(failure_with(cx, programs, draw_into), "GRAPHVIZ_NOT_FOUND");
    assert_string_equal(failure_with(cx, programs, define_rule), "COMPILER_NOT_FOUND");
    chmod(scratch_file(cx, programs, "dot", "#!/bin/sh\nexit 3\n"), 0700);
    chmod(scratch_file(cx, programs, "cc", "#!/bin/sh\nexit 3\n"), 0700);
    assert_string_equal(failure_with(cx, programs, draw_into), "GRAPHVIZ_FAILED");
    assert_string_equal(failure_with(cx, programs, define_rule), "COMPILATION_FAILED");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_output_stops_the_query),
        cmocka_unit_test(a_full_disk_leaves_the_old_file_whole),
        cmocka_unit_test(dot_and_cc_may_be_missing_or_fail),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
