/* The rule checker passes sound rules, the built-in ones among them, and refutes unsound ones. */
#include "support/rules.h"

typedef struct Outcome {
    const char *report;
    size_t failures;
} Outcome;

static Outcome run_check(Context *cx, planlab_session *session, planlab_checking checking,
                         planlab_format format) {
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, format);
    size_t failures = 0;
    assert_succeeded(session, planlab_check(session, &checking, &output, &failures));
    return (Outcome){text_string(&text), failures};
}

static void assert_all(const char *report, const char *verdict, int least) {
    int count = 0;
    for (const char *line = report; *line; line = strchr(line, '\n') + 1, count++) {
        if (strncmp(strstr(line, "\"verdict\":\"") + strlen("\"verdict\":\""), verdict,
                    strlen(verdict)) != 0) {
            fail_msg("%.*s", (int)strcspn(line, "\n"), line);
        }
    }
    assert_true(count >= least);
}

static void check_file(Context *cx, const char *path, size_t trials, const char *verdict,
                       int rules) {
    planlab_session *session = session_for_test(cx);
    assert_succeeded(session, planlab_load_rules(session, path));
    assert_all(
        run_check(cx, session, (planlab_checking){.file = path, .trials = trials}, PLANLAB_JSON)
            .report,
        verdict, rules);
}

TEST(sound_rules_pass) { check_file(cx, "tests/rules/sound.rules", 150, "passed", 40); }
TEST(unsound_rules_are_refuted) {
    check_file(cx, "tests/rules/unsound.rules", 0, "counterexample", 15);
}
TEST(subtly_unsound_rules_are_refuted) {
    check_file(cx, "tests/rules/subtle.rules", 0, "counterexample", 67);
}

TEST(the_built_in_rules_pass) {
    assert_all(
        run_check(cx, session_for_test(cx), (planlab_checking){.trials = 40}, PLANLAB_JSON).report,
        "passed", 100);
}

TEST(each_verdict_is_told_and_repeats) {
    planlab_session *session = session_with_rules(
        cx, "rule Wrong { EqualTo(x @ Column, x) => true }\n"
            "rule Never { Not(p) when p != p => p }\n"
            "rule Untested { Not(Not(p)) => p example \"SELECT 1\" }\n"
            "rule Mistyped { IsNull(x @ Column) when is_integral(type(x)) => x }\n"
            "strategy Mine { Limit(0, input) => LocalTableScan(output(input), []) }\n");
    planlab_checking checking = {.file = "my.rules", .trials = 200};
    Outcome outcome = run_check(cx, session, checking, PLANLAB_TABLE);
    assert_int_equal(outcome.failures, 4);
    assert_contains(outcome.report, "Wrong: counterexample; the rows differ.");
    assert_contains(outcome.report, "NULL");
    assert_contains(outcome.report, "Never: never matched");
    assert_contains(outcome.report, "Untested does not fire on its example");
    assert_contains(outcome.report, "Mistyped: counterexample; the result is not a valid plan.");
    assert_contains(outcome.report, "Mine: it has no example");
    assert_string_equal(outcome.report, run_check(cx, session, checking, PLANLAB_TABLE).report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_rules_pass),
        cmocka_unit_test(unsound_rules_are_refuted),
        cmocka_unit_test(subtly_unsound_rules_are_refuted),
        cmocka_unit_test(the_built_in_rules_pass),
        cmocka_unit_test(each_verdict_is_told_and_repeats),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
