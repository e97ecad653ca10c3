/* Join ordering: every enumerator keeps the answer, and tries the pairs that theory says it should.
 */
#include "support/sql.h"

static const char *const enumerators[] = {"bounded", "dphyp", "left-deep", "greedy", "as-written"};
static const char *const models[] = {"local", "spark", "cout"};

enum { TABLES = 6 };

static planlab_session *session_with_tables(Context *cx, uint64_t *seed) {
    planlab_session *session = session_for_test(cx);
    for (int t = 0; t < TABLES; t++) {
        Text sql = text_make(cx);
        text_format(&sql, "CREATE TABLE t%d (a INT, b INT); INSERT INTO t%d VALUES (0, 1), (1, 1)",
                    t, t);
        for (uint64_t rows = random_below(seed, 7); rows > 0; rows--) {
            static const char *const values[] = {"0", "1", "2", "3", "NULL"};
            text_format(&sql, ", (%s, %s)", values[random_below(seed, 5)],
                        values[random_below(seed, 5)]);
        }
        sql_rows(cx, session, text_string(&sql));
    }
    return session;
}

/* A join tree as SQL, and the tables whose columns it yields. */
typedef struct Source {
    const char *sql;
    int visible[TABLES];
    int count;
} Source;

static const char *some_column(Context *cx, uint64_t *seed, const Source *source) {
    int table = source->visible[random_below(seed, (uint64_t)source->count)];
    return string_format(cx, "t%d.%c", table, "ab"[random_below(seed, 2)]);
}

static const char *some_condition(Context *cx, uint64_t *seed, const Source *left,
                                  const Source *right) {
    const char *a = some_column(cx, seed, left);
    const char *b = some_column(cx, seed, right);
    const char *c = some_column(cx, seed, left);
    switch (random_below(seed, 12)) {
    case 0:
        return "true";
    case 1:
        return string_format(cx, "%s <= %s", a, b);
    case 2:
        return string_format(cx, "%s <=> %s", a, b);
    case 3:
        return string_format(cx, "coalesce(%s, %s, 1) = %s", a, c, b);
    case 4:
        return string_format(cx, "%s <> %s AND 6 div (%s - %s) > 0", a, b, a, b);
    case 5:
        return string_format(cx, "%s = %s AND %s = %s", a, b, c, some_column(cx, seed, right));
    case 6:
        return string_format(cx, "(%s IS NULL OR %s = %s)", c, a, b);
    default:
        return string_format(cx, "%s = %s", a, b);
    }
}

static Source some_source(Context *cx, uint64_t *seed, int first, int end) {
    static const char *const kinds[] = {"INNER", "INNER", "INNER", "INNER", "LEFT",
                                        "LEFT",  "RIGHT", "FULL",  "SEMI",  "ANTI"};
    if (end - first == 1) {
        return (Source){string_format(cx, "t%d", first), {first}, 1};
    }
    int middle =
        random_below(seed, 2) ? end - 1 : first + 1 + (int)random_below(seed, end - first - 1);
    Source left = some_source(cx, seed, first, middle);
    Source right = some_source(cx, seed, middle, end);
    size_t kind = random_below(seed, COUNT_OF(kinds));
    left.sql = string_format(cx, "(%s %s JOIN %s ON %s)", left.sql, kinds[kind], right.sql,
                             some_condition(cx, seed, &left, &right));
    for (int i = 0; kind < 8 && i < right.count; i++) {
        left.visible[left.count++] = right.visible[i];
    }
    return left;
}

TEST(each_order_gives_the_answer_of_the_written_one) {
    uint64_t seed = 5;
    planlab_session *session = session_with_tables(cx, &seed);
    for (int round = 0; round < 60; round++) {
        Source source = some_source(cx, &seed, 0, 3 + round % (TABLES - 2));
        const char *query = string_format(cx, "SELECT * FROM %s ORDER BY ALL", source.sql);
        sql_rows(cx, session, "SET spark.sql.optimizer.excludedRules=ReorderJoins");
        const char *expected = sql_rows(cx, session, query);
        for (size_t i = 0; i < COUNT_OF(enumerators); i++) {
            const char *script = string_format(
                cx,
                "RESET spark.sql.optimizer.excludedRules; SET planlab.joinOrder=%s; "
                "SET planlab.costModel=%s; %s",
                enumerators[i], models[(i + (size_t)round) % COUNT_OF(models)], query);
            if (strcmp(sql_rows(cx, session, script), expected) != 0) {
                fail_msg("other rows from: %s", script);
            }
        }
    }
}

static const char *choices(Context *cx, planlab_session *session, const char *from) {
    return sql_rows(cx, session, string_format(cx, "EXPLAIN COST SELECT * FROM %s", from));
}

TEST(dphyp_tries_each_connected_pair_once) {
    uint64_t seed = 1;
    planlab_session *session = session_with_tables(cx, &seed);
    sql_rows(cx, session, "SET planlab.joinOrder=dphyp");
    /* A chain has (n^3 - n) / 6 pairs, a star (n - 1) 2^(n - 2), a clique (3^n - 2^(n + 1) + 1)
     * / 2. */
    assert_contains(choices(cx, session,
                            "t3, t0, t4, t1, t2 WHERE t0.b = t1.a AND t1.b = t2.a AND t2.b = t3.a "
                            "AND t3.b = t4.a"),
                    "tried 20 pairs");
    assert_contains(choices(cx, session,
                            "t1, t2, t0, t3, t4 WHERE t0.a < t1.a AND t0.a < t2.a AND t0.b < t3.a "
                            "AND t0.b < t4.a"),
                    "tried 32 pairs");
    const char *clique =
        "t0 JOIN t1 USING (a) JOIN t2 USING (a) JOIN t3 USING (a) JOIN t4 USING (a)";
    assert_contains(choices(cx, session, clique), "tried 90 pairs");
    sql_rows(cx, session, "SET planlab.joinOrder.budget=50");
    assert_contains(choices(cx, session, clique), "by greedy");
}

TEST(a_scrambled_chain_gets_no_cross_product) {
    enum { LENGTH = 70 };
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "SET planlab.validate=false; CREATE TABLE t AS SELECT id AS a, id AS b FROM range(3)");
    Text query = text_make(cx);
    text_add(&query, "EXPLAIN SELECT count(*) FROM t t0");
    for (int i = 1; i < LENGTH; i++) {
        text_format(&query, ", t t%d", i * 27 % LENGTH);
    }
    for (int i = 1; i < LENGTH; i++) {
        text_format(&query, " %s t%d.b = t%d.a", i == 1 ? "WHERE" : "AND", i - 1, i);
    }
    for (size_t i = 0; i < COUNT_OF(enumerators); i++) {
        sql_rows(cx, session, string_format(cx, "SET planlab.joinOrder=%s", enumerators[i]));
        assert_null(strstr(sql_rows(cx, session, text_string(&query)), "NestedLoop"));
    }
}

TEST(a_conjunct_that_can_fail_waits_for_the_join_that_guards_it) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE a AS SELECT id AS k FROM range(5);"
             "CREATE TABLE guard AS SELECT 1 + id % 4 AS k FROM range(4000);"
             "CREATE TABLE c AS SELECT id + 12 AS k FROM range(1)");
    for (size_t i = 0; i < COUNT_OF(enumerators); i++) {
        sql_rows(cx, session, string_format(cx, "SET planlab.joinOrder=%s", enumerators[i]));
        assert_string_equal(sql_rows(cx, session,
                                     "SELECT count(*) FROM a JOIN guard ON a.k = guard.k "
                                     "JOIN c ON 12 div a.k = c.k"),
                            "1000\n");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_order_gives_the_answer_of_the_written_one),
        cmocka_unit_test(dphyp_tries_each_connected_pair_once),
        cmocka_unit_test(a_scrambled_chain_gets_no_cross_product),
        cmocka_unit_test(a_conjunct_that_can_fail_waits_for_the_join_that_guards_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
