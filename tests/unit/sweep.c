/* `planlab sweep`. */
#include "support/program.h"

static const char indexed[] =
    "CREATE TABLE t AS SELECT id * 7919 % 100003 AS k, id AS v FROM range(100000);"
    "CREATE INDEX by_k ON t (k);"
    "SELECT v, ':n' AS kept FROM t WHERE k < :n -- :n";

TEST(an_index_wins_only_for_few_rows) {
    const char *folder = scratch_folder(cx);
    const char *text = assert_status(
        PLANLAB(cx, "", "sweep", "-o", folder, "--vary", "n=1..100000:6:log", indexed), 0);
    assert_ptr_equal(strstr(text, "A wins at n = 1 to "), text);
    assert_contains(text, "points:\nIndexScan t by by_k\n\nPlan B");
    assert_contains(text, "100000\n\nPlan A");
    assert_contains(file_read(cx, string_format(cx, "%s/sweep.svg", folder)).data,
                    "InMemoryTableScan t");
    assert_contains(file_read(cx, string_format(cx, "%s/plan-B.svg", folder)).data, ":n");
}

TEST(a_setting_and_a_date_make_a_grid) {
    const char *query =
        "SELECT name FROM users JOIN orders USING (user_id) WHERE order_date < :day";
    const char *csv =
        assert_status(PLANLAB(cx, "", "sweep", "--cost-model", "spark", "--format", "csv", "--vary",
                              "spark.sql.autoBroadcastJoinThreshold=-1,10m", "--vary",
                              "day=2022-01-01..2022-01-05:3", query),
                      0);
    assert_contains(
        csv, "spark.sql.autoBroadcastJoinThreshold,day,plan,cost,rows\n-1,DATE '2022-01-01',A,");
    assert_contains(csv, "\n10m,DATE '2022-01-03',B,");
}

TEST(mistakes_are_named) {
    const char *const cases[][2] = {
        {"m=1..5", "no parameter :m"}, {"n=1..x", "neither a number nor a date"},
        {"n=0..5:log", "above 0"},     {"n=1..5:1", "2 to 200 steps"},
        {"n=1,,2", "missing"},         {"n=1,nope", "SELECT nope\n       ^^^^"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProgramResult result = PLANLAB(cx, "", "sweep", "--vary", cases[i][0], "SELECT :n");
        assert_status(result, 1);
        assert_contains(result.errors.data, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_wins_only_for_few_rows),
        cmocka_unit_test(a_setting_and_a_date_make_a_grid),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
