/* The statements that aren't queries. */
#include "support/sql.h"

TEST(a_failed_insert_changes_nothing) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE t (a INT NOT NULL, b STRING); INSERT INTO t VALUES (1, 'x')");
    sql_error(cx, session, "NOT_NULL_ASSERT_VIOLATION",
              "INSERT INTO t VALUES (2, 'y'), (NULL, 'z')");
    sql_error(cx, session, "DIVIDE_BY_ZERO", "INSERT OVERWRITE t SELECT 1 div (a - 1), b FROM t");
    assert_string_equal(
        sql_rows(cx, session, "INSERT INTO t SELECT a + 1, b FROM t; SELECT * FROM t"),
        "1,x\n2,x\n");
    assert_string_equal(sql_rows(cx, session, "TRUNCATE TABLE t; SELECT count(*) FROM t"), "0\n");
}

TEST(views_are_checked_when_they_are_defined) {
    planlab_session *session = session_for_test(cx);
    sql_error(cx, session, "UNRESOLVED_COLUMN", "CREATE TEMP VIEW v AS SELECT nme FROM users");
    sql_error(cx, session, "COLUMN_ALREADY_EXISTS", "CREATE TEMP VIEW v AS SELECT 1 AS a, 2 AS A");
    sql_error(cx, session, "CREATE_VIEW_COLUMN_ARITY_MISMATCH", "CREATE VIEW v (a, b) AS SELECT 1");
    sql_error(cx, session, "INVALID_STATEMENT_OR_CLAUSE",
              "CREATE OR REPLACE VIEW IF NOT EXISTS v AS SELECT 1");
    sql_error(cx, session, "PATH_NOT_FOUND",
              "CREATE TEMP VIEW v USING csv OPTIONS (path 'no/such.csv')");
    assert_string_equal(sql_rows(cx, session, "CREATE VIEW v (n) AS SELECT 1; DESCRIBE v"),
                        "n,int,\n");
    sql_error(cx, session, "WRONG_COMMAND_FOR_OBJECT_TYPE", "DROP TABLE v");
    sql_error(cx, session, "TABLE_OR_VIEW_NOT_FOUND",
              "DROP VIEW v; DROP VIEW IF EXISTS v; DROP VIEW v");
}

TEST(a_view_that_would_read_itself_leaves_the_old_one) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "CREATE TEMP VIEW v AS SELECT 1 AS x; CACHE TABLE w AS SELECT * FROM v");
    sql_error(cx, session, "RECURSIVE_VIEW",
              "CREATE OR REPLACE TEMP VIEW v AS SELECT x + 1 FROM v");
    sql_error(cx, session, "RECURSIVE_VIEW", "CREATE OR REPLACE TEMP VIEW v AS SELECT (TABLE w)");
    assert_string_equal(sql_rows(cx, session, "TABLE v"), "1\n");
    assert_string_equal(
        sql_rows(cx, session,
                 "CREATE OR REPLACE TEMP VIEW v AS WITH v AS (SELECT 2 AS x) TABLE v; TABLE w"),
        "2\n");
}

TEST(a_later_temporary_view_hides_no_table_from_a_view) {
    planlab_session *session = session_for_test(cx);
    sql_rows(
        cx, session,
        "CREATE TABLE t AS SELECT 1 AS a; "
        "CREATE VIEW v AS SELECT t.a FROM`t` UNION ALL (WITH t AS (SELECT a + 1 FROM t) TABLE t); "
        "CREATE TEMP VIEW t AS SELECT a * 10 AS a FROM t");
    assert_string_equal(sql_rows(cx, session, "SELECT * FROM v, t ORDER BY 1"), "1,10\n2,10\n");
}

TEST(a_table_has_the_columns_that_it_declares) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE t (a INT, b INT, c INT) PARTITIONED BY (b, a); INSERT INTO t VALUES (1, "
             "2, 3); "
             "CREATE TABLE u (x, y) PARTITIONED BY (x) AS SELECT 1, 2");
    assert_string_equal(sql_rows(cx, session, "SELECT a, b, c FROM t"), "3,2,1\n");
    assert_string_equal(sql_rows(cx, session, "SELECT *, x FROM u"), "2,1,1\n");
    sql_error(cx, session, "COLUMN_NOT_DEFINED_IN_TABLE",
              "CREATE TABLE v (a INT) PARTITIONED BY (z)");
    sql_error(cx, session, "INVALID_STATEMENT_OR_CLAUSE", "CREATE TABLE v (a STRING) AS SELECT 1");
    sql_error(cx, session, "INVALID_STATEMENT_OR_CLAUSE", "CREATE VIEW v USING csv AS SELECT 1");
}

TEST(a_cached_view_follows_its_table) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session,
             "CREATE TABLE t AS SELECT 1 AS a; CACHE TABLE total AS SELECT sum(a) AS s FROM t");
    assert_string_equal(sql_rows(cx, session, "SELECT * FROM total"), "1\n");
    assert_string_equal(sql_rows(cx, session, "INSERT INTO t VALUES (4); SELECT * FROM total"),
                        "5\n");
}

TEST(a_cached_view_follows_a_refreshed_file) {
    planlab_session *session = session_for_test(cx);
    const char *folder = scratch_folder(cx);
    sql_rows(cx, session,
             string_format(cx,
                           "CREATE TEMP VIEW f USING csv OPTIONS (path '%s', header true); CACHE "
                           "TABLE v AS TABLE f",
                           scratch_file(cx, folder, "f.csv", "a\n1\n")));
    scratch_file(cx, folder, "f.csv", "a\n22\n");
    assert_string_equal(sql_rows(cx, session, "REFRESH TABLE f; TABLE v"), "22\n");
}

TEST(databases_hold_their_own_tables) {
    planlab_session *session = session_for_test(cx);
    sql_rows(
        cx, session,
        "CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 AS a; CREATE TABLE t AS SELECT 2 AS a");
    assert_string_equal(sql_rows(cx, session, "USE d; SELECT * FROM t, default.t"), "1,2\n");
    assert_string_equal(sql_rows(cx, session, "SHOW TABLES LIKE 'T'"), "d,t,false\n");
    assert_string_equal(sql_rows(cx, session, "SHOW DATABASES"), "d\ndefault\n");
    sql_error(cx, session, "SCHEMA_NOT_FOUND", "USE elsewhere.d");
}

TEST(a_refused_setting_leaves_the_old_value) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, "SET planlab.costModel=spark");
    sql_error(cx, session, "", "SET planlab.costModel=sparc");
    assert_string_equal(sql_rows(cx, session, "SET planlab.costModel"),
                        "planlab.costModel,spark\n");
    assert_contains(sql_rows(cx, session, "SET planlab.threads=7; RESET; SET -v"),
                    "planlab.threads,0,");
}

TEST(files_are_never_written) {
    planlab_session *session = session_for_test(cx);
    sql_error(cx, session, "UNSUPPORTED_INSERT", "INSERT INTO locations VALUES (1, 'a', 'b', 'c')");
    sql_error(cx, session, "UNSUPPORTED_INSERT", "CACHE TABLE locations; TRUNCATE TABLE locations");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_insert_changes_nothing),
        cmocka_unit_test(views_are_checked_when_they_are_defined),
        cmocka_unit_test(a_view_that_would_read_itself_leaves_the_old_one),
        cmocka_unit_test(a_later_temporary_view_hides_no_table_from_a_view),
        cmocka_unit_test(a_table_has_the_columns_that_it_declares),
        cmocka_unit_test(a_cached_view_follows_its_table),
        cmocka_unit_test(a_cached_view_follows_a_refreshed_file),
        cmocka_unit_test(databases_hold_their_own_tables),
        cmocka_unit_test(a_refused_setting_leaves_the_old_value),
        cmocka_unit_test(files_are_never_written),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
