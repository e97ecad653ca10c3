/* What `why` says of each way in which a rule can miss. */
#include "support/rules.h"

static const char rules[] =
    "batch First in optimized fixpoint top_down before OperatorOptimization\n"
    "batch Last in optimized once bottom_up\n"
    "rule Double {\n"
    "    Add(x, x)\n"
    "    when deterministic(x) and is_integral(type(x))\n"
    "    => Multiply(x, 2)\n"
    "}\n"
    "rule Cancel in First { UnaryMinus(UnaryMinus(x)) => x }\n"
    "rule Negate { UnaryMinus(x) => Subtract(0, x) }\n"
    "rule Expand in Last { Multiply(x, 3) => Add(x, Add(x, x)) }\n"
    "rule Huge { Remainder(x, _) => Remainder(x, 99999999999) }\n"
    "strategy Mine { Limit(0, input) => LocalTableScan(output(input), []) }\n";

static const char *why(Context *cx, planlab_session *session, planlab_format format,
                       const char *rule, const char *sql) {
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, format);
    planlab_frame *frame = planlab_sql(session, sql);
    assert_succeeded(session, planlab_why(frame, rule, &output));
    planlab_frame_free(frame);
    return text_string(&text);
}

TEST(each_outcome_has_its_explanation) {
    static const char *const cases[][3] = {
        {"Double", "age + age", "Double (my.rules:3) fired once.\n\nIt rewrote\n     (age#"},
        {"Double", "1.5D + 1.5D",
         "my.rules:5:31: this guard is false\n"
         "    when deterministic(x) and is_integral(type(x))\n"
         "                              ^^^^^^^^^^^^^^^^^^^^\n"
         "  x = 1.5 : double\n"},
        {"Double", "age + 1",
         "my.rules:4:12: this pattern doesn't match the Literal that it meets"},
        {"Double", "age", "Its pattern starts from Add, and the plan never holds one."},
        {"Double", "age * 3",
         "only after the batch OperatorOptimization, when Expand (batch Last) makes"},
        {"Negate", "- -age", "It would have fired, but Cancel (batch First) changed this first"},
        {"Huge", "age % 2", "a constant doesn't fit its SQL type"},
        {"Mine", "(SELECT 1 LIMIT 3)", "my.rules:12:23: this pattern doesn't match"},
        {"Mine", "(SELECT 1 LIMIT 0)", "It proposed a plan for"},
    };
    planlab_session *session = session_with_rules(cx, rules);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sql = string_format(cx, "SELECT %s FROM users", cases[i][1]);
        assert_contains(why(cx, session, PLANLAB_TABLE, cases[i][0], sql), cases[i][2]);
    }
}

TEST(a_disabled_rule_still_tells_where_it_would_fire) {
    planlab_session *session = session_with_rules(cx, rules);
    assert_succeeded(session, planlab_disable(session, "Double"));
    const char *report = why(cx, session, PLANLAB_TABLE, "Double", "SELECT age + age FROM users");
    assert_contains(report, "It is disabled");
    assert_contains(report, "where it would fire");
}

TEST(json_has_the_test_and_the_bindings) {
    const char *report =
        why(cx, session_with_rules(cx, rules), PLANLAB_JSON, "Double", "SELECT 1D + 1D");
    assert_contains(report, "\"finding\":\"missed\"");
    assert_contains(report, "\"line\":5,\"column\":31,\"test\":\"is_integral(type(x))\"");
    assert_contains(report, "\"bindings\":{\"x\":\"1.0\"}}\n");
}

TEST(an_unknown_rule_gets_a_suggestion) {
    planlab_session *session = session_with_rules(cx, rules);
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_TABLE);
    planlab_frame *frame = planlab_sql(session, "SELECT 1");
    assert_false(planlab_why(frame, "Duoble", &output));
    assert_contains(planlab_last_error(session)->message, "Did you mean `Double`?");
    planlab_frame_free(frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_outcome_has_its_explanation),
        cmocka_unit_test(a_disabled_rule_still_tells_where_it_would_fire),
        cmocka_unit_test(json_has_the_test_and_the_bindings),
        cmocka_unit_test(an_unknown_rule_gets_a_suggestion),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
