/* The SQL parser: commands, the places of errors, the ends of statements, and large input. */
#include "sql/parser.h"
#include "sql/notation.h"
#include "support/test.h"

static void parse_text(Context *cx, void *text) { parse_statement(cx, text); }

static const char *dotted(Context *cx, StringList names) {
    Text text = text_make(cx);
    for (size_t i = 0; i < names.count; i++) {
        text_format(&text, "%s%s", i ? "." : "", names.items[i]);
    }
    return text_string(&text);
}

TEST(commands_have_their_kinds_and_names) {
    static const struct {
        const char *sql;
        StatementKind kind;
        const char *name;
    } cases[] = {
        {" /* nothing */ ;; -- at all", STATEMENT_EMPTY, ""},
        {"(SELECT 1);", STATEMENT_QUERY, ""},
        {"CREATE OR REPLACE GLOBAL TEMP VIEW view AS TABLE t", STATEMENT_CREATE_VIEW, "view"},
        {"create external table d.index (comment string)", STATEMENT_CREATE_TABLE, "d.index"},
        {"WITH x AS (SELECT 1) INSERT INTO `a b` FROM x SELECT *", STATEMENT_INSERT, "a b"},
        {"INSERT OVERWRITE TABLE t (SELECT 1)", STATEMENT_INSERT, "t"},
        {"DROP TABLE IF EXISTS t", STATEMENT_DROP_TABLE, "t"},
        {"DROP TABLE t PURGE", STATEMENT_DROP_TABLE, "t"},
        {"SHOW COLUMNS IN t IN d", STATEMENT_SHOW_COLUMNS, "d.t"},
        {"DROP VIEW v", STATEMENT_DROP_VIEW, "v"},
        {"TRUNCATE TABLE t", STATEMENT_TRUNCATE, "t"},
        {"CREATE SCHEMA IF NOT EXISTS d COMMENT 'x'", STATEMENT_CREATE_DATABASE, "d"},
        {"DROP DATABASE d CASCADE", STATEMENT_DROP_DATABASE, "d"},
        {"USE DATABASE d", STATEMENT_USE, "d"},
        {"USE users", STATEMENT_USE, "users"},
        {"CACHE LAZY TABLE t SELECT 1", STATEMENT_CACHE, "t"},
        {"UNCACHE TABLE IF EXISTS t", STATEMENT_UNCACHE, "t"},
        {"CLEAR CACHE", STATEMENT_UNCACHE, ""},
        {"REFRESH TABLE t", STATEMENT_REFRESH, "t"},
        {"SHOW TABLES IN d LIKE 'a*'", STATEMENT_SHOW_TABLES, "d"},
        {"SHOW VIEWS", STATEMENT_SHOW_VIEWS, ""},
        {"SHOW SCHEMAS LIKE 'a'", STATEMENT_SHOW_DATABASES, ""},
        {"SHOW FUNCTIONS 'a*'", STATEMENT_SHOW_FUNCTIONS, ""},
        {"SHOW COLUMNS FROM d.t", STATEMENT_SHOW_COLUMNS, "d.t"},
        {"DESC TABLE EXTENDED t", STATEMENT_DESCRIBE_TABLE, "t"},
        {"DESCRIBE tables", STATEMENT_DESCRIBE_TABLE, "tables"},
        {"DESCRIBE QUERY SELECT 1", STATEMENT_DESCRIBE_QUERY, ""},
        {"ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS", STATEMENT_ANALYZE, "t"},
        {"CREATE INDEX i ON t (a, b)", STATEMENT_CREATE_INDEX, "t"},
        {"DROP INDEX i ON TABLE t", STATEMENT_DROP_INDEX, "t"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Statement *statement = parse_statement(cx, cases[i].sql);
        assert_int_equal(statement->kind, cases[i].kind);
        assert_string_equal(dotted(cx, statement->name), cases[i].name);
    }
}

TEST(a_table_keeps_its_columns_and_options) {
    const Statement *table = parse_statement(
        cx, "CREATE TABLE t (a INT NOT NULL COMMENT 'c', b ARRAY<ARRAY<DECIMAL(7, 2)>>) USING CSV "
            "OPTIONS (header true, 'sep' = '\\t', comment '#') PARTITIONED BY (day DATE) "
            "LOCATION 'x.csv'");
    assert_int_equal(table->columns.count, 3);
    assert_true(table->columns.items[0].not_null);
    assert_string_equal(type_name(cx, table->columns.items[1].type), "array<array<decimal(7,2)>>");
    assert_string_equal(dotted(cx, table->partitioned_by), "day");
    assert_string_equal(table->format, "csv");
    assert_int_equal(table->options.count, 4);
    assert_string_equal(table->options.items[1].value, "\t");
    assert_string_equal(table->options.items[2].key, "comment");
    assert_string_equal(table->options.items[3].key, "path");
}

TEST(a_view_keeps_its_text) {
    const Statement *view =
        parse_statement(cx, "CREATE VIEW v(a COMMENT 'c', b) AS SELECT 1,  2 -- two\n;");
    assert_string_equal(view->query_text, "SELECT 1,  2");
    assert_string_equal(dotted(cx, view->column_names), "a.b");
}

TEST(explain_takes_a_mode) {
    assert_string_equal(parse_statement(cx, "EXPLAIN SELECT 1")->mode, "simple");
    assert_string_equal(parse_statement(cx, "EXPLAIN Analyze SELECT 1")->mode, "analyze");
    const Statement *explain = parse_statement(cx, "EXPLAIN MODE cost CREATE TABLE t AS SELECT 1");
    assert_string_equal(explain->mode, "cost");
    assert_int_equal(explain->explained->kind, STATEMENT_CREATE_TABLE);
    assert_raises(cx, "PARSE_SYNTAX_ERROR", parse_text, "EXPLAIN LOUDLY SELECT 1");
}

TEST(a_setting_takes_any_text) {
    static const char *const cases[][3] = {
        {"SET a.b = -1;", "a.b", "-1"},
        {"set `a b`=x=*,y -- why", "a b", "x=*,y"},
        {"SET a = 'one -- two'", "a", "one -- two"},
        {"SET a /* which */ = 1 /* why */ ;", "a", "1"},
        {"SET a=", "a", ""},
        {"SET TIME ZONE 'UTC'", "spark.sql.session.timeZone", "UTC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Statement *set = parse_statement(cx, cases[i][0]);
        assert_string_equal(set->key, cases[i][1]);
        assert_string_equal(set->value, cases[i][2]);
    }
    assert_null(parse_statement(cx, "SET a")->value);
    assert_null(parse_statement(cx, "SET")->key);
    assert_null(parse_statement(cx, "RESET;")->key);
}

TEST(parts_parse_alone) {
    assert_string_equal(node_text(cx, parse_expression(cx, "a + 1 AS select")),
                        "('a + 1) AS select");
    assert_string_equal(type_name(cx, parse_type(cx, "Interval Day To Hour")),
                        "interval day to hour");
    ColumnDefinitions schema = parse_schema(cx, "id LONG, `full name` VARCHAR(9), end: DATE");
    assert_int_equal(schema.count, 3);
    assert_string_equal(schema.items[1].name, "full name");
}

TEST(an_error_points_at_its_token) {
    static const struct {
        char *sql;
        const char *message;
        uint32_t start, end;
    } cases[] = {
        {"SELECT cst(a AS STRING)", "Syntax error at or near 'AS'.", 13, 15},
        {"SELECT a FROM t WHERE  \n", "Syntax error at or near end of input.", 20, 21},
        {"SELECT 'open", "this quote is never closed", 7, 8},
        {"SELECT “a”", "'“'", 7, 10},
        {"SELECT 1; SELECT 2", "'SELECT'", 10, 16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_raises(cx, "PARSE_SYNTAX_ERROR", parse_text, cases[i].sql);
        assert_contains(cx->error.message, cases[i].message);
        assert_int_equal(cx->error.span.start, cases[i].start);
        assert_int_equal(cx->error.span.end, cases[i].end);
    }
    assert_raises(cx, "UNCLOSED_BRACKETED_COMMENT", parse_text, "SELECT /* a /* b */ 1");
    assert_raises(cx, "INVALID_UTF8_STRING", parse_text, "SELECT /* caf\xE9 */ 'caf\xE9'");
    assert_int_equal(cx->error.span.start, 22);
    assert_raises(cx, "INVALID_UTF8_STRING", parse_text, "SELECT `caf\xE9`");
}

TEST(what_only_spark_has_is_refused_by_name) {
    static char *const cases[][2] = {
        {"SELECT * FROM t TABLESAMPLE (2 PERCENT) REPEATABLE (1)", "REPEATABLE is"},
        {"SELECT s COLLATE utf8_lcase FROM t", "COLLATE is"},
        {"SELECT mode() WITHIN GROUP (ORDER BY a) FROM t", "WITHIN GROUP is"},
        {"SELECT transform(a, x -> x) FROM t", "lambda"},
        {"FROM t |> WHERE a", "Pipe syntax"},
        {"SELECT :a, ?", "parameter"},
        {"CREATE TABLE t (a INT DEFAULT 1)", "DEFAULT is"},
        {"CREATE TABLE t (a INT, primary key (a))", "PRIMARY KEY is"},
        {"CREATE TABLE t LIKE u", "LIKE is"},
        {"CREATE TEMPORARY FUNCTION f() RETURN 1", "FUNCTION is"},
        {"delete FROM t", "DELETE is"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_raises(cx, "UNSUPPORTED_FEATURE", parse_text, cases[i][0]);
        assert_contains(cx->error.message, cases[i][1]);
    }
    const char *names = "SELECT pivot(collate), t.collate c, delete default FROM tablesample(1) t";
    assert_int_equal(parse_statement(cx, names)->query->project.exprs.count, 3);
}

TEST(any_space_and_any_line_end_separate_words) {
    const char *plain = "SELECT - 1, INTERVAL 1 DAY, 'a\u00A0' FROM t LEFT JOIN u ORDER BY a";
    const char *pasted = "\uFEFFSELECT\u00A0-\u00A01,\u2003INTERVAL\u00A01\u00A0DAY\u00A0, "
                         "'a\u00A0' FROM t -- one\rLEFT\u3000JOIN\u202Fu ORDER -- two\rBY\u00A0a";
    assert_true(node_equal(parse_statement(cx, plain)->query, parse_statement(cx, pasted)->query));
    assert_true(script_find_end(&(ScriptScanner){}, "-- a\rb;", 7, true));
}

TEST(a_statement_ends_alike_however_its_text_arrives) {
    static const char script[] =
        "SELECT ';', \"\\\";\", `;`, r'\\', 4/2-1 /* ; /* ; */ ; */ -- ;\n, 2*3; SELECT 2";
    size_t end = strstr(script, " SELECT 2") - script;
    for (size_t piece = 1; piece < sizeof script; piece++) {
        ScriptScanner scanner = {};
        size_t length = piece;
        while (!script_find_end(&scanner, script, length, false)) {
            assert_true(length < end);
            length = MIN(length + piece, sizeof script - 1);
        }
        assert_int_equal(scanner.offset, end);
    }
    ScriptScanner blank = {};
    assert_false(script_find_end(&blank, " -- a\n/* b */", 13, true));
    assert_false(blank.has_words);
}

static char *repeated(Context *cx, const char *start, const char *part, size_t count) {
    Text text = text_make(cx);
    text_add(&text, start);
    for (size_t i = 0; i < count; i++) {
        text_add(&text, part);
    }
    return string_copy(cx, text_string(&text));
}

TEST(long_chains_make_shallow_trees) {
    assert_true(parse_statement(cx, repeated(cx, "SELECT a", " OR a", 5000))->query->depth < 20);
    const Node *all =
        parse_statement(cx, repeated(cx, "TABLE t", " UNION ALL TABLE t", 1999))->query;
    assert_int_equal(all->unresolved_union.inputs.count, 2000);
}

TEST(extreme_nesting_is_refused) {
    assert_raises(cx, "TOO_DEEPLY_NESTED", parse_text, repeated(cx, "SELECT ", "(", 1000000));
    assert_raises(cx, "TOO_DEEPLY_NESTED", parse_text, repeated(cx, "", "SELECT * FROM (", 100000));
    assert_raises(cx, "TOO_DEEPLY_NESTED", parse_text, repeated(cx, "SELECT a", " + a", 100000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_have_their_kinds_and_names),
        cmocka_unit_test(a_table_keeps_its_columns_and_options),
        cmocka_unit_test(a_view_keeps_its_text),
        cmocka_unit_test(explain_takes_a_mode),
        cmocka_unit_test(a_setting_takes_any_text),
        cmocka_unit_test(parts_parse_alone),
        cmocka_unit_test(an_error_points_at_its_token),
        cmocka_unit_test(a_statement_ends_alike_however_its_text_arrives),
        cmocka_unit_test(what_only_spark_has_is_refused_by_name),
        cmocka_unit_test(any_space_and_any_line_end_separate_words),
        cmocka_unit_test(long_chains_make_shallow_trees),
        cmocka_unit_test(extreme_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
