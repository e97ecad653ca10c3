/* What a running query promises beside its answer: order, limits on memory, and whom to blame. */
#include "support/sql.h"

static planlab_session *session_with(Context *cx, const char *settings) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, settings);
    return session;
}

TEST(rows_and_ties_keep_the_order_of_the_table_on_any_number_of_threads) {
    static const char *const queries[] = {
        "SELECT id FROM t WHERE k = 3 AND id % 7 = 0",
        "SELECT id FROM t ORDER BY k DESC LIMIT 40",
        "SELECT id FROM t ORDER BY CAST(k AS STRING) LIMIT 5 OFFSET 3000",
        "SELECT a.id, b.id FROM t a JOIN (SELECT * FROM t WHERE id < 150) b USING (k) LIMIT 90",
        "SELECT id FROM t WHERE k = 1 AND id > 99000 UNION ALL SELECT id FROM t WHERE id < 9",
    };
    planlab_session *session =
        session_with(cx, "CREATE TABLE t AS SELECT id, id * 37 % 50 AS k FROM range(100000)");
    for (size_t q = 0; q < COUNT_OF(queries); q++) {
        assert_string_equal(
            sql_rows(cx, session, string_format(cx, "SET planlab.threads=1; %s", queries[q])),
            sql_rows(cx, session, string_format(cx, "SET planlab.threads=5; %s", queries[q])));
    }
    assert_string_equal(sql_rows(cx, session, "SELECT id FROM t ORDER BY k DESC LIMIT 3"),
                        "27\n77\n127\n");
}

TEST(whatever_runs_out_of_memory_is_named) {
    static const char *const cases[][2] = {
        {"SELECT id FROM endless ORDER BY id % 1000", "Sort ran out"},
        {"SELECT id % 99999989, max(id) FROM endless GROUP BY 1", "HashAggregate ran out"},
        {"SELECT DISTINCT text FROM endless", "HashAggregate ran out"},
        {"SELECT collect_list(text) FROM endless", "HashAggregate ran out"},
        {"SELECT sum(id) OVER () FROM endless", " ran out"},
        {"SELECT * FROM endless a JOIN endless b USING (text)", "Exchange ran out"},
        {"SELECT /*+ REPARTITION(3) */ * FROM endless", "Exchange ran out"},
        {"WITH t AS (SELECT rand() r FROM endless) SELECT * FROM t UNION ALL SELECT * FROM t",
         "CteScan ran out"},
        {"SELECT repeat(text, 1000000) FROM endless", "Project ran out"},
        {"CACHE TABLE endless", "while filling the table `endless`"},
        {"INSERT INTO kept SELECT text FROM endless", "while filling the table `kept`"},
    };
    planlab_session *session = session_with(
        cx,
        "CREATE TABLE kept AS SELECT 'one' text;"
        "CREATE TEMP VIEW endless AS SELECT id, repeat('x', 200) || id text FROM range(1000000000);"
        "SET planlab.threads=3; SET planlab.memoryLimit=12m");
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const char *message = sql_error(cx, session, "OUT_OF_MEMORY", cases[c][0])->message;
        assert_contains(message, cases[c][1]);
        assert_contains(message, "--on spark");
    }
    assert_string_equal(sql_rows(cx, session, "SELECT * FROM kept"), "one\n");
}

static bool count_bytes(void *total, const char *, size_t size) {
    *(size_t *)total += size;
    return true;
}

TEST(wide_rows_stream_on_several_threads) {
    planlab_session *session =
        session_with(cx, "SET planlab.threads=2; SET planlab.memoryLimit=24m");
    size_t total = 0;
    planlab_output output = {.write = count_bytes, .state = &total, .format = PLANLAB_JSON};
    planlab_frame *frame =
        planlab_sql(session, "SELECT repeat('x', 800 + id % 2) FROM range(65536)");
    assert_succeeded(session, planlab_run(frame, &output));
    planlab_frame_free(frame);
    assert_true(total > (size_t)800 * 65536);
}

TEST(an_aggregate_keeps_only_what_its_result_needs) {
    planlab_session *session =
        session_with(cx, "SET planlab.threads=2; SET planlab.memoryLimit=6m");
    assert_string_equal(
        sql_rows(cx, session,
                 "SELECT size(collect_set(id % 50)), size(collect_set(CAST(id % 999 AS STRING))),"
                 "  last(array(repeat('a', 15) || id))[0], max(array(array(id), NULL))[0][0]"
                 "FROM range(400000)"),
        "50,999,aaaaaaaaaaaaaaa399999,399999\n");
}

TEST(a_dropped_index_gives_its_memory_back) {
    planlab_session *session =
        session_with(cx, "SET planlab.threads=1; SET planlab.memoryLimit=8m;"
                         "CREATE TABLE t AS SELECT id * 7 % 50000 AS k FROM range(50000); ANALYZE "
                         "TABLE t COMPUTE STATISTICS FOR ALL COLUMNS");
    for (int round = 0; round < 15; round++) {
        sql_rows(cx, session, "CREATE INDEX i ON t (k); DROP INDEX i ON t");
    }
    assert_string_equal(sql_rows(cx, session, "SELECT count(*) FROM t WHERE k = 7"), "1\n");
}

TEST(the_first_rows_of_an_order_need_little_memory) {
    planlab_session *session =
        session_with(cx, "SET planlab.threads=2; SET planlab.memoryLimit=8m");
    assert_string_equal(
        sql_rows(cx, session, "SELECT id FROM range(500000) ORDER BY id div 300000, -id LIMIT 1"),
        "299999\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_ties_keep_the_order_of_the_table_on_any_number_of_threads),
        cmocka_unit_test(whatever_runs_out_of_memory_is_named),
        cmocka_unit_test(wide_rows_stream_on_several_threads),
        cmocka_unit_test(an_aggregate_keeps_only_what_its_result_needs),
        cmocka_unit_test(a_dropped_index_gives_its_memory_back),
        cmocka_unit_test(the_first_rows_of_an_order_need_little_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
