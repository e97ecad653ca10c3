/* Comparing two configurations on a folder of queries. */
#include "base/system.h"
#include "support/rules.h"

static const char *workload(Context *cx) {
    const char *folder = scratch_folder(cx);
    scratch_file(cx, folder, "q1.sql", "SELECT id + id, id / 3 FROM range(9)");
    scratch_file(cx, folder, "q2<b>.sql",
                 "SET planlab.threads=1; SELECT count(*) FROM range(9) WHERE id - 1L > 2");
    scratch_file(cx, folder, "q10.sql", "SELECT max(age) FROM users");
    return folder;
}

static const char *compared(Context *cx, planlab_session *session, planlab_comparison comparison,
                            size_t differences) {
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_CSV);
    size_t found = 0;
    comparison.runs = 1;
    assert_succeeded(session, planlab_compare(session, &comparison, &output, &found));
    assert_int_equal(found, differences);
    return text_string(&text);
}

static const char rules[] = "rule Double { Add(x, x) => Multiply(x, 2) }\n"
                            "rule Wrong { Subtract(x, 1) => x }\n";

TEST(changed_plans_and_answers_are_found) {
    const char *folder = workload(cx);
    planlab_comparison comparison = {
        .queries = folder, .other = session_with_rules(cx, rules), .folder = folder};
    const char *table = compared(cx, session_with_rules(cx, ""), comparison, 1);
    assert_contains(table, "answers\nq1,changed,");
    assert_contains(table, ",agree\nq2<b>,changed,");
    assert_contains(table, ",DIFFER\nq10,same,");
    Text firings = file_read(cx, string_format(cx, "%s/rules.csv", folder));
    assert_contains(text_string(&firings), "\nDouble,0,1,");
    Text chart = file_read(cx, string_format(cx, "%s/chart.svg", folder));
    assert_contains(text_string(&chart), ">q2&#60;b&#62;<");
}

TEST(ablation_turns_off_each_rule_that_fires) {
    const char *table = compared(cx, session_with_rules(cx, rules),
                                 (planlab_comparison){.queries = workload(cx)}, 1);
    assert_contains(table, "\nDouble,1,");
    assert_contains(table, "\nWrong,1,");
}

TEST(an_error_names_its_place_in_the_file) {
    const char *folder = scratch_folder(cx);
    planlab_session *session = session_for_test(cx);
    scratch_file(cx, folder, "a.sql", "SELECT 1;\nSELECT age + age, agee\nFROM users");
    scratch_file(cx, folder, "b.sql", "SELECT age + (1 + 1) FROM users");
    compared(cx, session, (planlab_comparison){.queries = folder}, 0);
    assert_contains(planlab_warnings(session), "(line 2, column 19)");

    scratch_file(cx, folder, "a.sql", "SELECT 1;\nSELECT 2;\n  SELECT ) 3;\nSELECT 4");
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_CSV);
    assert_false(
        planlab_compare(session, &(planlab_comparison){.queries = folder}, &output, &(size_t){}));
    assert_contains(planlab_last_error(session)->message, "(line 3, column 10)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_plans_and_answers_are_found),
        cmocka_unit_test(ablation_turns_off_each_rule_that_fires),
        cmocka_unit_test(an_error_names_its_place_in_the_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
