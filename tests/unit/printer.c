/* Plans as SQL: what is printed reads back to the same rows, names and types. */
#include "support/sql.h"

#include <stdlib.h>

static const char *printed(Context *cx, planlab_session *session, const char *phase,
                           const char *sql) {
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_TABLE);
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = planlab_to_sql(frame, phase, &output);
    planlab_frame_free(frame);
    assert_succeeded(session, succeeded);
    return text_string(&text);
}

static planlab_session *session_with_tables(Context *cx) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE t (a INT, b INT, `order` STRING); "
             "INSERT INTO t VALUES (1, 10, 'x'), (2, 20, 'y'), (2, 30, NULL), (NULL, 40, 'x'); "
             "CREATE DATABASE d; CREATE TABLE d.`c_cte` (a INT, `x``y` INT); "
             "INSERT INTO d.c_cte VALUES (2, 5), (3, NULL); "
             "CREATE TABLE c_cte AS SELECT a, `x``y` AS n FROM d.c_cte");
    return session;
}

static const char *const queries[] = {
    "SELECT 1Y, -2S, 3L, 1.50, 1e3, 2.5F, double('-0.0'), float('nan'), CAST(7 AS DECIMAL(9, 2)), "
    "5BD, NULL, "
    "int(NULL), X'00FF', 'it''s \\\\ ${a}\\n', string(X'FF'), DATE '2020-01-02', TIMESTAMP_NTZ "
    "'2020-01-02', "
    "INTERVAL '1-2' YEAR TO MONTH, array(array(1), NULL), array(), -9223372036854775808",
    "SELECT -(-a), a - (b - 1), (a + 1) * -2, NOT (a > 1 OR b > 1) AND true, (a = 1) = (b = 10), "
    "~a & 3, "
    "array(a, b)[a - 1], trim(LEADING 'x' FROM `order`), `order` LIKE '#%' ESCAPE '#', (a IN (1, "
    "2)) IS NULL, "
    "date_add(HOUR, a, DATE '2020-01-01') - INTERVAL 1 DAY - INTERVAL 1 HOUR FROM t ORDER BY b",
    "SELECT * FROM t PIVOT (sum(b) s, count(*) n FOR a IN (1 one, 2 two)) UNPIVOT ((s, n) FOR k IN "
    "((one_s, one_n), (two_s, two_n))) ORDER BY ALL",
    "SELECT a AS x, a AS y, upper('k'), count(*) FROM t GROUP BY CUBE(x, y, 'k') ORDER BY ALL",
    "SELECT a AS `a b`, b AS `a b`, 1 AS `select` FROM t ORDER BY -b LIMIT 2 OFFSET 1",
    "SELECT a FROM (SELECT DISTINCT a, `order` FROM t ORDER BY `order`, a LIMIT 3) ORDER BY a "
    "NULLS LAST",
    "SELECT count(*) FROM (SELECT max(a) FROM t) JOIN (SELECT 1 FROM t) JOIN (SELECT * FROM t "
    "WHERE false) ON 1 = 0",
    "SELECT 7, a + 1, count(DISTINCT b) FILTER (WHERE b > 10) FROM t GROUP BY 1, 2 HAVING sum(b) > "
    "10 ORDER BY 2",
    "SELECT a, `order`, grouping_id(), sum(b) FROM t GROUP BY CUBE (a, `order`) ORDER BY ALL",
    "SELECT a, count(*) FROM t GROUP BY GROUPING SETS (a, a, (), ()) ORDER BY ALL",
    "SELECT b, rank() OVER (ORDER BY a), lag(a) IGNORE NULLS OVER (ORDER BY b DESC), count(*) OVER "
    "(), "
    "sum(b) OVER (ORDER BY b DESC RANGE BETWEEN 10 PRECEDING AND 0 FOLLOWING), "
    "sum(b) OVER (PARTITION BY a ORDER BY b ROWS 1 PRECEDING) FROM t ORDER BY b",
    "SELECT * FROM t FULL JOIN d.c_cte USING (a) LEFT JOIN (c_cte c JOIN range(4) ON id = c.a) ON "
    "n = `x``y` ORDER BY ALL",
    "SELECT b, a IN (SELECT a FROM c_cte), b IN (SELECT n FROM c_cte), EXISTS (SELECT 1 FROM c_cte "
    "c WHERE c.a > t.a), "
    "(SELECT n FROM c_cte c WHERE c.a = t.a), (SELECT u.b FROM t u WHERE u.b < t.b ORDER BY 1 DESC "
    "LIMIT 1) FROM t ORDER BY b",
    "SELECT b FROM t WHERE a NOT IN (SELECT a FROM c_cte) ORDER BY b",
    "SELECT b, p, e, n FROM t, LATERAL (SELECT count(*) n FROM c_cte c WHERE c.a >= t.a) "
    "LATERAL VIEW OUTER posexplode(array(a, b)) x AS p, e ORDER BY b, p",
    "WITH c AS (SELECT a, sum(b) s FROM t GROUP BY a) SELECT x.s FROM c x, c y, c_cte WHERE x.s < "
    "y.s ORDER BY 1",
    "(SELECT a FROM t ORDER BY b LIMIT 2) UNION SELECT n FROM c_cte EXCEPT ALL (SELECT 1 INTERSECT "
    "SELECT a FROM t) ORDER BY 1",
    "SELECT /*+ REPARTITION(3, a) */ a, b FROM t ORDER BY b",
    "SELECT count(*), max(duration_ms) FROM events",
};

TEST(the_sql_of_each_phase_gives_the_same_result) {
    static const char *const phases[] = {"parsed", "analyzed", "optimized"};
    planlab_session *session = session_with_tables(cx);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *wanted = sql_output(cx, session, PLANLAB_JSON, queries[i]);
        for (size_t phase = 0; phase < COUNT_OF(phases); phase++) {
            const char *sql = printed(cx, session, phases[phase], queries[i]);
            assert_string_equal(sql_output(cx, session, PLANLAB_JSON, sql), wanted);
        }
    }
}

TEST(a_second_match_still_fails) {
    planlab_session *session = session_with_tables(cx);
    sql_error(
        cx, session, "SCALAR_SUBQUERY_TOO_MANY_ROWS",
        printed(cx, session, "optimized", "SELECT (SELECT b FROM t WHERE t.a = c.a) FROM c_cte c"));
}

TEST(a_random_key_is_drawn_once) {
    const char *sql = printed(cx, session_for_test(cx), "analyzed",
                              "SELECT rand() < 0.5 AS k, count(*) FROM users GROUP BY k");
    assert_null(strstr(strstr(sql, "rand(") + 1, "rand("));
}

TEST(no_aggregate_holds_a_random_call) {
    const char *queries[] = {
        "SELECT sum(rand() * age) s FROM users GROUP BY rand() < 0.5",
        "SELECT max(age) FILTER (WHERE rand() < 1) m FROM users GROUP BY CUBE(city)"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *sql = printed(cx, session_for_test(cx), "analyzed", queries[i]);
        assert_true(strstr(sql, "rand(") > strstr(sql, "FROM ("));
    }
}

TEST(nested_subqueries_do_not_double_the_text) {
    planlab_session *session = session_with_tables(cx);
    const char *query = "SELECT a FROM t";
    for (int i = 0; i < 31; i++) {
        query = string_format(cx, "SELECT a FROM t WHERE b = 10 OR (a IN (%s)) IS NULL", query);
    }
    const char *sql = printed(cx, session, "optimized", query);
    assert_true(strlen(sql) < 500000);
    assert_string_equal(sql_rows(cx, session, string_format(cx, "%s ORDER BY 1", sql)), "\n1\n");
}

TEST(hints_name_the_joins_that_the_planner_chose) {
    const char *join = "SELECT name, amount FROM users JOIN orders USING (user_id)";
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "SET planlab.costModel = spark");
    assert_contains(printed(cx, session, "optimized", join), "/*+ BROADCAST(");
    sql_rows(cx, session, "SET spark.sql.autoBroadcastJoinThreshold = -1");
    const char *merging = printed(cx, session, "optimized", join);
    sql_rows(cx, session, "RESET spark.sql.autoBroadcastJoinThreshold");
    assert_contains(sql_rows(cx, session, string_format(cx, "EXPLAIN %s", merging)),
                    "SortMergeJoin");
}

TEST(a_missing_spark_is_named) {
    planlab_session *session = session_for_test(cx);
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_CSV);
    planlab_frame *frame = planlab_sql(session, "SELECT * FROM users");
    setenv("SPARK_HOME", scratch_folder(cx), true);
    bool succeeded = planlab_run_on_spark(frame, nullptr, &output);
    planlab_frame_free(frame);
    assert_false(succeeded);
    assert_contains(planlab_last_error(session)->message, "pip install pyspark");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sql_of_each_phase_gives_the_same_result),
        cmocka_unit_test(a_second_match_still_fails),
        cmocka_unit_test(a_random_key_is_drawn_once),
        cmocka_unit_test(no_aggregate_holds_a_random_call),
        cmocka_unit_test(nested_subqueries_do_not_double_the_text),
        cmocka_unit_test(hints_name_the_joins_that_the_planner_chose),
        cmocka_unit_test(a_missing_spark_is_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
