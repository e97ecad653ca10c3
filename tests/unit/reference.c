/* What the reference evaluator says is promised. Its answers are checked with tests/answers. */
#include "reference/reference.h"
#include "support/rules.h"

static ReferenceResult run(Context *cx, const char *select, const char *rest) {
    return reference_run(
        cx,
        analyzed_plan(
            cx, string_format(
                    cx, "SELECT %s FROM VALUES (2, 'x'), (1, 'y'), (2, 'z'), (3, 'z') t(k, v) %s",
                    select, rest)));
}

SESSION_TEST(ranks_follow_the_promised_order) {
    static const size_t ranks[] = {0, 1, 1, 2};
    ReferenceRows sorted = run(cx, "v", "ORDER BY k").rows;
    ReferenceRows unsorted = run(cx, "v", "").rows;
    assert_int_equal(sorted.count, COUNT_OF(ranks));
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        assert_int_equal(sorted.items[i].rank, ranks[i]);
        assert_int_equal(unsorted.items[i].rank, 0);
    }
}

SESSION_TEST(a_choice_among_right_answers_is_reported) {
    assert_true(run(cx, "v", "ORDER BY k LIMIT 2").is_arbitrary);
    assert_false(run(cx, "v", "ORDER BY k LIMIT 3").is_arbitrary);
    assert_false(run(cx, "k", "ORDER BY k LIMIT 2").is_arbitrary);
    assert_true(run(cx, "first(v)", "GROUP BY k").is_arbitrary);
    assert_false(run(cx, "max(v)", "GROUP BY k").is_arbitrary);
    assert_true(run(cx, "v, row_number() OVER (ORDER BY k)", "").is_arbitrary);
    assert_false(
        run(cx, "v, rank() OVER (ORDER BY k), row_number() OVER (ORDER BY k, v)", "").is_arbitrary);
    assert_true(run(cx, "rand()", "").is_arbitrary);
}

static void run_plan(Context *cx, void *plan) { reference_run(cx, plan); }

SESSION_TEST(a_correlated_subplan_is_refused_on_its_own) {
    Node *plan = analyzed_plan(
        cx, "SELECT EXISTS (SELECT 1 FROM range(2) b WHERE a.id = b.id) FROM range(2) a");
    assert_raises(cx, "PLAN_NOT_SELF_CONTAINED", run_plan,
                  plan->project.exprs.items[0]->alias.child->exists.query);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_follow_the_promised_order),
        cmocka_unit_test(a_choice_among_right_answers_is_reported),
        cmocka_unit_test(a_correlated_subplan_is_refused_on_its_own),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
