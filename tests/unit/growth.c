/* Queries on which a careless rewrite would multiply the plan at each level. */
#include "support/sql.h"

/* `pattern` around `query`, and around that, and so on; `@` stands for what it encloses. */
static const char *nested(Context *cx, const char *pattern, const char *query, int levels) {
    int at = (int)strcspn(pattern, "@");
    for (int level = 0; level < levels; level++) {
        query = string_format(cx, "%.*s%s%s", at, pattern, query, pattern + at + 1);
    }
    return query;
}

/* No rule may run away, which would cause a warning. */
static const char *answer(Context *cx, const char *pattern, const char *query) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "SET planlab.memoryLimit=300MB");
    const char *rows = sql_rows(cx, session, nested(cx, pattern, query, 1));
    assert_string_equal(planlab_warnings(session), "");
    return rows;
}

#define TRIPLED "SELECT (a + a + a) % 2 AS a FROM (@)"

TEST(a_filter_over_stacked_aggregates) {
    const char *stack = nested(cx, TRIPLED " GROUP BY 1", "SELECT id AS a FROM range(4)", 30);
    assert_string_equal(answer(cx, "SELECT * FROM (@) WHERE a > 0", stack), "1\n");
}

TEST(an_inferred_test_over_stacked_projections) {
    const char *stack = nested(cx, TRIPLED, "SELECT nullif(id, 0) AS a FROM range(4)", 30);
    assert_string_equal(answer(cx, "SELECT count(*) FROM (@) JOIN range(2) ON a = id", stack),
                        "3\n");
}

TEST(stacked_projections_in_a_correlated_subquery) {
    const char *stack =
        nested(cx, TRIPLED, "SELECT i.id AS a FROM range(4) i WHERE i.id = o.id", 30);
    assert_string_equal(answer(cx, "SELECT count(*) FROM range(4) o WHERE id IN (@)", stack),
                        "2\n");
    assert_string_equal(
        answer(cx, "SELECT count(a) FROM range(4) o LEFT JOIN LATERAL (@) ON a > 0", stack), "2\n");
}

TEST(full_joins_with_subqueries_in_their_conditions) {
    const char *stack = nested(cx,
                               "SELECT a.id FROM (@) a FULL JOIN range(1) b "
                               "ON a.id + b.id IN (SELECT id FROM range(1))",
                               "SELECT id FROM range(2)", 20);
    assert_string_equal(answer(cx, "SELECT count(*) FROM (@)", stack), "2\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_over_stacked_aggregates),
        cmocka_unit_test(an_inferred_test_over_stacked_projections),
        cmocka_unit_test(stacked_projections_in_a_correlated_subquery),
        cmocka_unit_test(full_joins_with_subqueries_in_their_conditions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
