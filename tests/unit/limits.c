/* The large queries that docs/limits.md promises to answer, each within 2 GB, and those that it
 * refuses. With PLANLAB_SHOW_TIMES set, it also prints how long each took. */
#include "support/sql.h"

#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>

/* `pattern` for each number from 1 to `count`, with that number for `#` and the one before for `@`.
 */
static const char *repeated(Context *cx, const char *pattern, const char *separator, int count) {
    Text text = text_make(cx);
    for (int number = 1; number <= count; number++) {
        text_add(&text, number > 1 ? separator : "");
        for (const char *at = pattern; *at; at++) {
            *at == '#' || *at == '@' ? text_add_int(&text, number - (*at == '@'))
                                     : text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}

static const char *answer(Context *cx, const char *query) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "SET planlab.validate=false; SET planlab.memoryLimit=2GB");
    int64_t start = clock_nanoseconds();
    const char *rows = sql_rows(cx, session, query);
    if (getenv("PLANLAB_SHOW_TIMES")) {
        printf("%.2f s\n", (double)(clock_nanoseconds() - start) / 1e9);
    }
    return rows;
}

#define ANSWER(cx, ...) answer(cx, string_format(cx, __VA_ARGS__))

TEST(a_hundred_thousand_values_in_a_list) {
    assert_string_equal(ANSWER(cx, "SELECT count(*) FROM orders WHERE order_id * 10 IN (%s)",
                               repeated(cx, "#00", ", ", 100000)),
                        "50\n");
}

TEST(five_thousand_ors) {
    assert_string_equal(ANSWER(cx, "SELECT count(*) FROM orders WHERE %s",
                               repeated(cx, "order_id = #0", " OR ", 5000)),
                        "50\n");
    assert_string_equal(ANSWER(cx, "SELECT count(*) FROM orders WHERE %s",
                               repeated(cx, "order_id = #0 AND amount > -#", " OR ", 5000)),
                        "50\n");
}

TEST(five_thousand_columns) {
    const char *row =
        ANSWER(cx, "SELECT * FROM (SELECT %s FROM users WHERE user_id = 1) ORDER BY c5000",
               repeated(cx, "user_id + @ AS c#", ", ", 5000));
    assert_string_equal(row, string_format(cx, "%s\n", repeated(cx, "#", ",", 5000)));
    const char *path =
        scratch_file(cx, scratch_folder(cx), "wide.csv",
                     string_format(cx, "%s\n%s%s", repeated(cx, "c#", ",", 5000), row, row));
    assert_string_equal(ANSWER(cx, "SELECT DISTINCT * FROM csv.`%s`", path), row);
}

TEST(thousands_of_subqueries_in_one_operator) {
    assert_string_equal(
        ANSWER(cx, "SELECT count(*) FROM range(-9, 9) WHERE %s",
               repeated(cx, "id = (SELECT min(user_id) + # FROM users)", " OR ", 2000)),
        "7\n");
    assert_string_equal(
        ANSWER(cx, "SELECT count(b.id) FROM range(2) a LEFT JOIN range(5) b ON %s",
               repeated(cx, "b.id IN (SELECT id FROM range(9) WHERE id = #)", " OR ", 1000)),
        "8\n");
    assert_string_equal(
        ANSWER(cx, "SELECT %s FROM range(1) o",
               repeated(cx, "(SELECT max(i.id + #) FROM range(3) i WHERE i.id = o.id)", ", ", 500)),
        string_format(cx, "%s\n", repeated(cx, "#", ",", 500)));

    /* Under ASan each allocation is a block of its own, which takes more room. */
#ifdef __SANITIZE_ADDRESS__
    int count = 1000;
#else
    int count = 5000;
#endif
    const char *correlated = "(SELECT max(age * 0 + #) FROM users WHERE user_id = o.id)";
    assert_string_equal(
        ANSWER(cx, "SELECT %s FROM range(1, 2) o", repeated(cx, correlated, ", ", count)),
        string_format(cx, "%s\n", repeated(cx, "#", ",", count)));
}

TEST(a_natural_join_on_five_thousand_columns) {
    assert_string_equal(
        ANSWER(cx, "WITH w AS (SELECT %s FROM users) SELECT count(*) FROM w NATURAL JOIN w b",
               repeated(cx, "user_id + # AS c#", ", ", 5000)),
        "50\n");
}

TEST(a_long_list_over_many_inputs) {
    const char *list = repeated(cx, "#0", ", ", 100000);
    assert_string_equal(
        ANSWER(cx, "SELECT count(*) FROM (%s) WHERE n IN (%s)",
               repeated(cx, "SELECT id + # AS n FROM range(1)", " UNION ALL ", 2000), list),
        "200\n");
    assert_string_equal(ANSWER(cx, "SELECT count(*) FROM users %s WHERE user_id IN (%s)",
                               repeated(cx, "JOIN users t# USING (user_id)", " ", 99), list),
                        "5\n");
}

TEST(a_thousand_ctes_that_each_compute_and_filter) {
    assert_string_equal(
        ANSWER(cx, "WITH c0 AS (SELECT id AS x FROM range(9)), %s SELECT min(x) FROM c1000",
               repeated(cx, "c# AS (SELECT x + 1 AS x FROM c@ WHERE x > #)", ", ", 1000)),
        "1002\n");
}

TEST(two_thousand_branches_of_a_union) {
    assert_string_equal(
        ANSWER(cx, "SELECT count(*), max(n) FROM (%s) WHERE user_id = 1",
               repeated(cx, "SELECT user_id, # AS n FROM users", " UNION ALL ", 2000)),
        "2000,2000\n");
}

TEST(a_hundred_joined_tables) {
    assert_string_equal(ANSWER(cx, "SELECT count(*) FROM users t0 %s WHERE t0.user_id <= 7",
                               repeated(cx, "JOIN users t# ON t#.user_id = t@.user_id", " ", 99)),
                        "7\n");
    assert_string_equal(
        ANSWER(cx, "SELECT count(t99.age) FROM users t0 %s WHERE t0.user_id <= 7",
               repeated(cx, "LEFT JOIN users t# ON t#.user_id = t0.user_id", " ", 99)),
        "7\n");
}

TEST(sixty_projections_that_each_use_the_last_three_times) {
    assert_string_equal(
        ANSWER(cx, "SELECT sum(x) FROM %s(SELECT user_id AS x FROM users)%s WHERE x <= 3",
               repeated(cx, "(SELECT x + x - x AS x FROM ", "", 60), repeated(cx, ")", "", 60)),
        "6\n");
}

TEST(thirty_ctes_that_each_use_the_last_twice) {
    assert_string_equal(
        ANSWER(
            cx,
            "WITH c0 AS (SELECT user_id AS x FROM users), %s SELECT sum(x) FROM c30 WHERE x <= 3",
            repeated(cx, "c# AS (SELECT a.x FROM c@ a JOIN c@ b ON a.x = b.x)", ", ", 30)),
        "6\n");
}

TEST(thirty_views_that_each_use_the_last_twice) {
    assert_string_equal(
        ANSWER(
            cx,
            "CREATE VIEW v0 AS SELECT user_id AS x FROM users; %s SELECT sum(x) FROM v30 WHERE x "
            "<= 3",
            repeated(cx, "CREATE VIEW v# AS SELECT a.x FROM v@ a JOIN v@ b ON a.x = b.x;", "", 30)),
        "6\n");
}

TEST(sixty_items_that_each_use_the_last_three_times) {
    assert_string_equal(
        ANSWER(cx, "SELECT sum(x60) FROM (SELECT user_id AS x0, %s FROM users) WHERE x0 <= 3",
               repeated(cx, "x@ + x@ - x@ AS x#", ", ", 60)),
        "6\n");
}

TEST(copies_that_would_double_at_each_level_are_refused) {
    sql_error(cx, session_for_test(cx), "TOO_DEEPLY_NESTED",
              string_format(cx, "SELECT (WITH c0 AS (SELECT age), %s TABLE c30) FROM users",
                            repeated(cx, "c# AS (TABLE c@ UNION TABLE c@)", ", ", 30)));
    sql_error(cx, session_for_test(cx), "TOO_DEEPLY_NESTED",
              string_format(cx, "SELECT %sage > 1%s FROM users", repeated(cx, "(", "", 40),
                            repeated(cx, ", 1) < (true, 2)", "", 40)));
}

TEST(a_deep_plan_is_not_indented_all_the_way) {
    const char *plan =
        ANSWER(cx, "EXPLAIN EXTENDED SELECT 0 %s", repeated(cx, "EXCEPT SELECT #", " ", 400));
    assert_contains(plan, "\n(100 more levels) :  :  ");
}

TEST(a_million_levels_are_refused) {
    const char *const levels[] = {"(", "(SELECT ", "(SELECT * FROM ", "abs("};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const char *query = string_format(cx, "SELECT %s1%s", repeated(cx, levels[i], "", 1000000),
                                          repeated(cx, ")", "", 1000000));
        sql_error(cx, session_for_test(cx), "TOO_DEEPLY_NESTED", query);
    }
    sql_error(cx, session_for_test(cx), "TOO_DEEPLY_NESTED",
              string_format(cx, "SELECT %s", repeated(cx, "1", " + ", 1000000)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_thousand_values_in_a_list),
        cmocka_unit_test(five_thousand_ors),
        cmocka_unit_test(five_thousand_columns),
        cmocka_unit_test(thousands_of_subqueries_in_one_operator),
        cmocka_unit_test(a_natural_join_on_five_thousand_columns),
        cmocka_unit_test(a_long_list_over_many_inputs),
        cmocka_unit_test(a_thousand_ctes_that_each_compute_and_filter),
        cmocka_unit_test(two_thousand_branches_of_a_union),
        cmocka_unit_test(a_hundred_joined_tables),
        cmocka_unit_test(sixty_projections_that_each_use_the_last_three_times),
        cmocka_unit_test(thirty_ctes_that_each_use_the_last_twice),
        cmocka_unit_test(thirty_views_that_each_use_the_last_twice),
        cmocka_unit_test(sixty_items_that_each_use_the_last_three_times),
        cmocka_unit_test(copies_that_would_double_at_each_level_are_refused),
        cmocka_unit_test(a_deep_plan_is_not_indented_all_the_way),
        cmocka_unit_test(a_million_levels_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
