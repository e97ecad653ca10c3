/* Estimators, the choice of operators, plug-ins and adaptive execution. */
#include "support/sql.h"

#include <stdlib.h>

static const char *explain(Context *cx, planlab_session *session, const char *mode,
                           const char *query) {
    return sql_rows(cx, session, string_format(cx, "EXPLAIN %s %s", mode, query));
}

static double estimated_rows(Context *cx, planlab_session *session, const char *query) {
    const char *at = strstr(explain(cx, session, "COST", query), "rowCount=");
    assert_non_null(at);
    double rows = 0;
    for (at += strlen("rowCount="); (*at >= '0' && *at <= '9') || *at == ','; at++) {
        rows = *at == ',' ? rows : rows * 10 + (*at - '0');
    }
    return rows;
}

static void assert_estimate_within(Context *cx, planlab_session *session, double factor,
                                   const char *query) {
    const char *count = string_format(cx, "SELECT count(*) FROM (%s)", query);
    double actual = strtod(sql_rows(cx, session, count), nullptr);
    double estimate = estimated_rows(cx, session, query);
    if (estimate > actual * factor || estimate < actual / factor) {
        fail_msg("%s has %.0f rows, but is estimated at %.0f", query, actual, estimate);
    }
}

/* The calendar spans a hundred years, and the sales four of them. */
static planlab_session *session_with_sales(Context *cx) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE days AS SELECT id AS day, id div 360 AS year, id div 30 % 12 AS month,"
             "  id div 90 % 4 AS quarter FROM range(36000);"
             "CREATE TABLE items AS SELECT id AS item, 'item ' || id AS name FROM range(500);"
             "CREATE TABLE sales AS SELECT 18000 + id * 7 % 1440 AS day, id * 13 % 251 AS item,"
             "  if(id % 2 = 0, 0, id) AS coupon FROM range(30000)");
    return session;
}

TEST(default_estimates_are_close) {
    static const char *const queries[] = {
        "SELECT * FROM days WHERE day BETWEEN 100 AND 120",
        "SELECT * FROM days WHERE month = 4 AND quarter = 1",
        "SELECT * FROM items WHERE name LIKE '%7%'",
        "SELECT * FROM sales WHERE coupon = 0",
        "SELECT * FROM sales WHERE item IN (day, item)",
        "SELECT * FROM sales JOIN days USING (day) WHERE year = 51",
        "SELECT * FROM sales JOIN days USING (day) WHERE month = 3",
        "SELECT * FROM sales JOIN days USING (day) JOIN items USING (item) WHERE year = 51",
        ("SELECT * FROM sales s JOIN days USING (day) WHERE (month = 1 AND item < 20 AND coupon = "
         "0) OR (month = 2 AND item > 230 AND coupon = 0)"),
        "SELECT * FROM items SEMI JOIN sales USING (item)",
        "SELECT * FROM items ANTI JOIN sales USING (item)",
        "SELECT * FROM items LEFT JOIN sales USING (item)",
        "SELECT item, name, count(*) FROM items JOIN sales USING (item) GROUP BY item, name",
    };
    planlab_session *session = session_with_sales(cx);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        assert_estimate_within(cx, session, 2.1, queries[i]);
    }
    sql_rows(cx, session, "ANALYZE TABLE sales COMPUTE STATISTICS FOR ALL COLUMNS");
    assert_estimate_within(cx, session, 1.2, "SELECT * FROM sales WHERE coupon < 10");
}

TEST(textbook_multiplies_and_true_counts) {
    planlab_session *session = session_with_sales(cx);
    const char *query = "SELECT * FROM days WHERE month = 4 AND quarter = 1";
    sql_rows(cx, session, "SET planlab.estimator=textbook");
    assert_int_equal(estimated_rows(cx, session, query), 36000 / 12 / 4);
    sql_rows(cx, session, "SET planlab.estimator=true");
    assert_estimate_within(cx, session, 1, query);
    assert_estimate_within(cx, session, 1,
                           "SELECT * FROM sales JOIN days USING (day) JOIN items USING (item) "
                           "WHERE month = 3 AND name LIKE '%1%'");
    sql_error(cx, session, "INVALID_CONF_VALUE", "SET planlab.estimator=guess");
}

TEST(a_file_overrides_estimates) {
    planlab_session *session = session_for_test(cx);
    const char *folder = scratch_folder(cx);
    const char *good =
        scratch_file(cx, folder, "good", "# rows\r\nUsers@2 7\r\n\r\norders users 12345\n");
    sql_rows(cx, session, string_format(cx, "SET planlab.cardinalities=%s", good));
    assert_int_equal(estimated_rows(cx, session, "SELECT * FROM users JOIN orders USING (user_id)"),
                     12345);
    assert_int_equal(
        estimated_rows(cx, session, "SELECT * FROM users UNION ALL SELECT * FROM users"), 57);
    const char *bad = scratch_file(cx, folder, "bad", "users 1\nusers many\n");
    const char *script = string_format(cx, "SET planlab.cardinalities=%s", bad);
    assert_contains(sql_error(cx, session, "INVALID_CARDINALITIES", script)->message, "bad:2:");
    scratch_file(cx, folder, "bad", "users 1\rusers orders 1,000\r");
    assert_contains(sql_error(cx, session, "INVALID_CARDINALITIES", script)->message,
                    "bad:2: expected one number");
}

TEST(an_index_serves_few_rows_only) {
    planlab_session *session = session_with_sales(cx);
    sql_rows(cx, session, "SET planlab.costModel=local; CREATE INDEX by_day ON days (day)");
    assert_contains(explain(cx, session, "", "SELECT * FROM days WHERE day = 77"), "IndexScan");
    assert_null(strstr(explain(cx, session, "", "SELECT * FROM days WHERE day > 77"), "IndexScan"));
    const char *few = "SELECT sum(year) FROM days JOIN range(350, 370) ON day = id";
    assert_contains(explain(cx, session, "", few), "IndexJoin");
    assert_string_equal(sql_rows(cx, session, few), "10\n");
    assert_null(
        strstr(explain(cx, session, "", "SELECT * FROM sales JOIN days USING (day)"), "IndexJoin"));
}

TEST(an_operator_may_rely_on_the_order_of_a_merge_join) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "CREATE TABLE t AS SELECT id % 3000 AS a, id AS b FROM range(9000)");
    const char *from = "FROM t x JOIN t y ON x.a = y.a AND x.b + y.b >= 0";
    const char *window = string_format(cx,
                                       "SELECT count(*), min(n), max(n) FROM (SELECT /*+ MERGE(x) "
                                       "*/ count(*) OVER (PARTITION BY x.a) AS n %s)",
                                       from);
    const char *groups = string_format(
        cx,
        "SELECT count(s) FROM (SELECT /*+ MERGE(x) */ max(string(x.b + y.b)) AS s %s GROUP BY x.a)",
        from);
    for (int spark = 0; spark < 2; spark++) {
        sql_rows(cx, session,
                 spark ? "SET planlab.costModel=spark" : "SET planlab.costModel=local");
        assert_string_equal(sql_rows(cx, session, window), "27000,9,9\n");
        assert_string_equal(sql_rows(cx, session, groups), "3000\n");
    }
}

TEST(plugins_add_each_kind_of_part) {
    planlab_session *session = session_for_test(cx);
    static const char *const files[] = {"cost_model", "estimator", "join_order"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = string_format(cx, "tutorials/plugins/%s.c", files[i]);
        assert_succeeded(session, planlab_load_plugin(session, path));
    }
    const char *query = "SELECT * FROM orders a JOIN orders b USING (order_id) "
                        "JOIN users u ON a.user_id = u.user_id ORDER BY order_id";
    const char *expected = sql_rows(cx, session, query);
    sql_rows(cx, session, "SET planlab.costModel=frugal; SET planlab.joinOrder=smallest-first");
    assert_contains(explain(cx, session, "", query), "SortMergeJoin");
    assert_contains(explain(cx, session, "COST", query), "by smallest-first");
    sql_rows(cx, session, "SET planlab.estimator=halves");
    assert_int_equal(estimated_rows(cx, session, "SELECT * FROM orders WHERE amount > 1"), 250);
    assert_string_equal(sql_rows(cx, session, query), expected);
}

/* Fails unless the run reports `change`, and gives the rows that it gives without adapting. */
static void assert_adapts(Context *cx, const char *setup, const char *query, const char *change) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, setup);
    assert_contains(explain(cx, session, "ANALYZE", query), change);
    const char *adapted = sql_rows(cx, session, query);
    sql_rows(cx, session, "SET spark.sql.adaptive.enabled=false");
    assert_string_equal(adapted, sql_rows(cx, session, query));
}

TEST(a_small_stage_is_broadcast) {
    const char *setup = "SET planlab.costModel=spark; SET spark.sql.autoBroadcastJoinThreshold=500";
    const char *query =
        "SELECT name, amount FROM users JOIN orders USING (user_id) WHERE age > 65 ORDER BY ALL";
    assert_adapts(cx, setup, query, "SortMergeJoin became BroadcastHashJoin BuildLeft");
    assert_adapts(cx, setup, query, "AQEShuffleRead coalesced");
}

TEST(a_skewed_partition_is_split) {
    assert_adapts(cx,
                  "SET planlab.costModel=spark; SET spark.sql.autoBroadcastJoinThreshold=-1;"
                  "SET spark.sql.shuffle.partitions=8;"
                  "SET spark.sql.adaptive.advisoryPartitionSizeInBytes=4k;"
                  "SET spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=4k",
                  "SELECT count(*), sum(a.id), sum(b.id) FROM range(5000) a LEFT JOIN range(300) b "
                  "ON if(a.id < 4500, 7, a.id % 500) = b.id",
                  "had to be split");
}

TEST(a_large_misestimate_swaps_the_build_side) {
    assert_adapts(
        cx, "SET planlab.costModel=local",
        "SELECT count(*), sum(a.id) FROM range(9000) a JOIN range(100000) b ON a.id = b.id % 9973 "
        "WHERE b.id % 2 + b.id % 3 < 9 AND b.id % 5 + b.id % 7 < 19 AND b.id % 11 + b.id % 13 < 29",
        "BuildRight became BroadcastHashJoin BuildLeft");
}

TEST(staging_keeps_a_condition_that_was_not_pushed_down) {
    const char *query = "SELECT sum(n) FROM (SELECT name, count(*) AS n FROM users u JOIN "
                        "(orders o CROSS JOIN range(9) r) ON u.user_id = o.user_id "
                        "AND o.order_id % 9 <> r.id GROUP BY name)";
    planlab_session *session = session_for_test(cx);
    const char *expected =
        sql_rows(cx, session, "SELECT 8 * count(*) FROM users JOIN orders USING (user_id)");
    assert_succeeded(session, planlab_disable(session, "PushJoinCondition*"));
    assert_string_equal(sql_rows(cx, session, query), expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_estimates_are_close),
        cmocka_unit_test(textbook_multiplies_and_true_counts),
        cmocka_unit_test(a_file_overrides_estimates),
        cmocka_unit_test(an_index_serves_few_rows_only),
        cmocka_unit_test(an_operator_may_rely_on_the_order_of_a_merge_join),
        cmocka_unit_test(plugins_add_each_kind_of_part),
        cmocka_unit_test(a_small_stage_is_broadcast),
        cmocka_unit_test(a_skewed_partition_is_split),
        cmocka_unit_test(a_large_misestimate_swaps_the_build_side),
        cmocka_unit_test(staging_keeps_a_condition_that_was_not_pushed_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
