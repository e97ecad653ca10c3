/* Generated stages: how they are shown, that they agree with the vectorized operators, and that no
 * query depends on the compiler. */
#include "base/system.h"
#include "codegen/compiler.h"
#include "support/sql.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static planlab_session *session_with(Context *cx, const char *codegen) {
    planlab_session *session = session_for_test(cx);
    assert_succeeded(session, planlab_set(session, "planlab.codegen", codegen));
    return session;
}

static const char *explained(Context *cx, planlab_session *session, const char *mode,
                             const char *sql) {
    return sql_output(cx, session, PLANLAB_TABLE, string_format(cx, "EXPLAIN %s %s", mode, sql));
}

/* ---- What explain shows ---- */

TEST(stages_are_numbered_from_the_inputs_up) {
    planlab_session *session = session_with(cx, "auto");
    const char *sql = "SELECT city, count(*) FROM users WHERE age > 30 GROUP BY city";
    sql_rows(cx, session, "SET planlab.costModel=spark");
    assert_null(strstr(explained(cx, session, "", sql), "*("));
    assert_contains(explained(cx, session, "ANALYZE", sql), "*(2) HashAggregate");
    assert_contains(explained(cx, session, "CODEGEN", sql), "Found 2 WholeStageCodegen subtrees.");

    sql_rows(cx, session, "SET spark.sql.adaptive.enabled=false");
    const char *plan = explained(cx, session, "", sql);
    assert_contains(plan, "*(2) HashAggregate");
    assert_contains(plan, "+- Exchange");
    assert_contains(plan, "+- *(1) HashAggregate");
    assert_contains(plan, "+- *(1) Filter");
    assert_contains(explained(cx, session, "FORMATTED", sql), "Filter [codegen id : 1]");

    sql_rows(cx, session, "SET spark.sql.codegen.wholeStage=false");
    assert_null(strstr(explained(cx, session, "", sql), "*("));
}

TEST(what_cannot_be_generated_has_no_star) {
    planlab_session *session = session_with(cx, "auto");
    assert_contains(explained(cx, session, "", "SELECT collect_list(id) FROM range(9)"),
                    "==\nHashAggregate");
    assert_contains(explained(cx, session, "", "SELECT rand() FROM range(9)"), "==\nProject");
}

TEST(the_shown_code_compiles_whatever_the_query_quotes) {
    const char *code = explained(
        cx, session_with(cx, "auto"), "CODEGEN",
        "SELECT concat('*/ #error /*', id, '\\\\\n\?\?/') AS `*/ int`, id + 1 AS `M_PI`, id * 2 AS "
        "`é` FROM range(9) WHERE id % 2 = 0");
    assert_contains(code, "/* Filter ");
    const char *source = strstr(code, "#include");
    const char *command[] = {"cc",
                             "-fsyntax-only",
                             "-Wall",
                             "-Werror",
                             "-Wno-trigraphs",
                             "-I",
                             installed_path(cx, "include/planlab"),
                             "-xc",
                             "-",
                             nullptr};
    ProgramResult result = program_run(cx, command, source, strlen(source));
    assert_string_equal(text_string(&result.errors), "");
    assert_int_equal(result.status, 0);
}

/* ---- On against off ---- */

static const char tables[] =
    "CREATE TABLE t AS SELECT id, CAST(nullif(id * 7 % 23, 5) - 9 AS INT) AS i, id * 37 % 1001 AS "
    "n,"
    " CAST(nullif(id % 41, 3) / 8 - 2 AS DECIMAL(9,3)) AS m, CAST(id % 5 AS DECIMAL(24,1)) AS w,"
    " if(id % 97 = 0, double('nan'), nullif(id % 13, 4) / 4 - 1) AS d, CAST(id % 3 AS FLOAT) AS f,"
    " if(id % 11 = 0, NULL, repeat(string(id % 9), int(id % 4 * 5))) AS s, nullif(id % 3, 2) = 1 "
    "AS b,"
    " date_add(DATE '1999-12-01', int(id % 90)) AS day FROM range(2500);"
    "CREATE TABLE u AS SELECT CAST(id * 2 - 8 AS INT) AS k, nullif(id, 2) AS un,"
    " concat('name of number ', id) AS us FROM range(9);"
    "CREATE TABLE v AS SELECT id % 300 AS j, id AS vn FROM range(450)";

/* A small letter after `$` asks for an expression of that type: integer, decimal, double, string
 * or boolean. The first `leaves` forms ask for none. */
static const struct Grammar {
    char type;
    size_t leaves;
    const char *forms[24];
} grammars[] = {
    {'i',
     6,
     {"i", "n", "3", "un", "int(NULL)", "month(day)", "($i + $i)", "($i - $i)", "($i * $i % 99)",
      "(-$i)", "($i div nullif($i, 0))", "pmod($i, 7)", "length($s)", "coalesce($i, $i)",
      "if($b, $i, $i)", "CASE WHEN i <> 0 THEN n % i WHEN $b THEN $i END", "int($i)",
      "try_divide($i, 2) :: bigint"}},
    {'m',
     3,
     {"m", "w", "1.25", "($m + $m)", "(2 - $m)", "($m * m)", "($m / 3)", "(-$m)",
      "CAST($i AS DECIMAL(16,2))", "if($b, $m, $m)", "round($m, 1)"}},
    {'d',
     3,
     {"d", "f", "0.5D", "($d + $d)", "($d * $d)", "($d / 4)", "(-$d)", "double($i)", "double($m)",
      "coalesce($d, $d)"}},
    {'s',
     3,
     {"s", "us", "'55555'", "concat($s, $s)", "substr($s, 2)", "if($b, $s, $s)", "string($i)"}},
    {'b',
     2,
     {"b", "(i > 0)", "($b AND $b)", "($b OR $b)", "(NOT $b)", "($i < $i)", "($i = $i)",
      "($m >= $m)", "($d <= $d)", "($d = $d)", "($s > $s)", "($s = $s)", "($i <=> $i)",
      "($i IS NULL)", "($i IN (1, $i, NULL))", "($i IN (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89))",
      "($s LIKE '%5%')", "(i <> 0 AND n / i > 9)"}},
};

static void add_form(Text *text, uint64_t *seed, const char *form, int depth) {
    for (; *form; form++) {
        if (*form != '$') {
            text_add_char(text, *form);
            continue;
        }
        const struct Grammar *grammar = grammars;
        for (form++; grammar->type != *form; grammar++) {
        }
        size_t count = grammar->leaves;
        while (depth > 0 && grammar->forms[count]) {
            count++;
        }
        add_form(text, seed, grammar->forms[random_below(seed, count)], depth - 1);
    }
}

/* The rows or the whole error. Sums of doubles are the same on one thread. */
static const char *outcome(Context *cx, planlab_session *session, const char *codegen,
                           const char *sql) {
    Text text = text_make(cx);
    planlab_output output = output_for_test(&text, PLANLAB_CSV);
    assert_succeeded(session, planlab_set(session, "planlab.codegen", codegen));
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = planlab_run(frame, &output);
    planlab_frame_free(frame);
    return succeeded ? text_string(&text)
                     : string_format(cx, "error %s", planlab_last_error(session)->message);
}

/* Returns what both give. */
static const char *assert_agree(Context *cx, planlab_session *session, const char *sql) {
    const char *off = outcome(cx, session, "off", sql);
    const char *on = outcome(cx, session, "on", sql);
    if (strcmp(on, off) != 0) {
        fail_msg("%s\non:\n%.600s\noff:\n%.600s", sql, on, off);
    }
    return on;
}

static void assert_was_compiled(Context *cx, planlab_session *session, const char *sql) {
    const char *report = explained(cx, session, "ANALYZE", sql);
    if (!strstr(report, ": took ") || strstr(report, "not compiled")) {
        fail_msg("%s", report);
    }
}

static planlab_session *session_with_tables(Context *cx) {
    use_new_cache(cx);
    planlab_session *session = session_with(cx, "off");
    sql_rows(cx, session, "SET planlab.threads=1");
    sql_rows(cx, session, tables);
    return session;
}

TEST(random_queries_agree) {
    static const char *const queries[] = {
        "SELECT id, $i, $m, $d, $s, $b, $b FROM t LEFT JOIN u ON i = k ORDER BY id",
        "SELECT count(*), count($s), sum($i), avg($m), sum($d), min($d), max($i), count_if($b),"
        " bool_or($b), var_pop($d), sum($i) FILTER (WHERE $b) FROM t JOIN u ON i = k AND ($b OR n "
        "> un)",
        "SELECT $b AS g, s, us, sum($m), avg($i), max($m), bit_xor($i), count(*) FROM t"
        " LEFT JOIN u ON i + 1 = k WHERE $b OR un > i GROUP BY ALL ORDER BY g, s, us",
        "SELECT id, vn, $i, $b, $s FROM t JOIN u ON i = k JOIN v ON n = j WHERE NOT EXISTS"
        " (SELECT 1 FROM u AS o WHERE o.un = t.id % 20) ORDER BY id, vn",
    };
    planlab_session *session = session_with_tables(cx);
    const char *asked = getenv("PLANLAB_TRIALS");
    uint64_t rounds = asked ? strtoull(asked, nullptr, 10) : 8;
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t seed = round + 1;
        Text sql = text_make(cx);
        add_form(&sql, &seed, queries[round % COUNT_OF(queries)], 3);
        const char *rows = assert_agree(cx, session, text_string(&sql));
        if (strncmp(rows, "error", strlen("error")) != 0) {
            assert_was_compiled(cx, session, text_string(&sql));
        } else if (!asked) {
            fail_msg("%s\n%s", text_string(&sql), rows);
        }
    }
}

TEST(declined_rows_are_counted_once) {
    planlab_session *session = session_with_tables(cx);
    const char *sql = "SELECT id % 2 AS g, count(*), sum(CAST(id AS DECIMAL(18,0)) * "
                      "9000000000000000) FROM range(3000) GROUP BY g ORDER BY g";
    assert_contains(assert_agree(cx, session, sql), "1,1500,20250000000000000000000");
    assert_contains(explained(cx, session, "ANALYZE", sql), "took 1,025 rows, declined 1,975");
}

TEST(errors_are_those_of_the_vectorized_operators) {
    planlab_session *session = session_with_tables(cx);
    assert_contains(assert_agree(cx, session, "SELECT int(s), 9 div (id - 20) FROM t"),
                    "cannot be cast");
    assert_contains(assert_agree(cx, session, "SELECT b, sum(9 div (id - 2400)) FROM t GROUP BY b"),
                    "by zero");
}

TEST(partial_states_are_merged) {
    planlab_session *session = session_with_tables(cx);
    const char *sql =
        "SELECT i, avg(m), min(day), stddev(n), count(s) FROM t GROUP BY i ORDER BY i";
    sql_rows(cx, session, "SET planlab.costModel=spark");
    assert_agree(cx, session, sql);
    assert_contains(explained(cx, session, "ANALYZE", sql),
                    "*(2) from HashAggregate: took 23 rows");
}

/* The list holds `item` so many times, or with no item, different numbers. */
static void assert_too_long(Context *cx, const char *start, const char *item, int count,
                            const char *end, const char *rows) {
    planlab_session *session = session_with(cx, "on");
    Text sql = text_make(cx);
    text_add(&sql, start);
    for (int i = 0; i < count; i++) {
        text_format(&sql, "%s, ", item ? item : string_format(cx, "%d", i + 5));
    }
    text_format(&sql, "%s FROM (SELECT id, nullif(id, 0) AS n FROM range(2))", end);
    assert_string_equal(sql_rows(cx, session, text_string(&sql)), rows);
    assert_contains(explained(cx, session, "CODEGEN", text_string(&sql)), "too long to compile");
}

TEST(a_stage_that_is_too_long_runs_vectorized) {
    assert_too_long(cx, "SELECT greatest(", "id", 4000, "id) * 1.5 + 2", "2.0\n3.5\n");
    assert_too_long(cx, "SELECT coalesce(", "n", 1400, "7)", "7\n1\n");
    assert_too_long(cx, "SELECT id IN (", nullptr, 25000, "id * id) AS found", "true\ntrue\n");
}

/* ---- The compiler ---- */

static const char sum[] = "SELECT sum(id * 3) FROM range(100)";

TEST(one_entry_serves_all_literals_and_is_rebuilt_when_damaged) {
    const char *cache = use_new_cache(cx);
    assert_string_equal(sql_rows(cx, session_with(cx, "on"), sum), "14850\n");
    assert_string_equal(sql_rows(cx, session_with(cx, "on"), "SELECT sum(id * 5) FROM range(10)"),
                        "225\n");
    assert_int_equal(files_in(cx, cache).count, 1);

    file_replace(cx, files_in(cx, cache).items[0], "\177ELF", 4);
    assert_was_compiled(cx, session_with(cx, "on"), sum);
}

TEST(with_no_working_compiler_everything_runs_vectorized) {
    const char *cache = use_new_cache(cx);
    static const char *const compilers[] = {"no-such-compiler", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        setenv("PLANLAB_CC", compilers[i], 1);
        planlab_session *session = session_with(cx, "on");
        assert_string_equal(sql_rows(cx, session, sum), "14850\n");
        assert_contains(explained(cx, session, "ANALYZE", sum), "not compiled");
    }
    assert_int_equal(files_in(cx, cache).count, 0);
}

/* Runs the query until a file that matches `pattern` is there. */
static void run_until(Context *cx, planlab_session *session, const char *pattern) {
    const char *sql =
        "SELECT id % 2 AS g, sum(id * 3), max(id) FROM range(400000) GROUP BY g ORDER BY g";
    glob_t found = {};
    for (int runs = 0; glob(pattern, 0, nullptr, &found) != 0; runs++) {
        assert_true(runs < 5000);
        assert_string_equal(sql_rows(cx, session, sql),
                            "0,119999400000,399998\n1,120000000000,399999\n");
    }
    globfree(&found);
    assert_string_equal(sql_rows(cx, session, sql),
                        "0,119999400000,399998\n1,120000000000,399999\n");
}

TEST(auto_compiles_only_what_runs_long) {
    const char *cache = use_new_cache(cx);
    planlab_session *session = session_with(cx, "auto");
    sql_rows(cx, session, sum);
    assert_int_equal(files_in(cx, cache).count, 0);
    run_until(cx, session, string_format(cx, "%s/*.so", cache));
}

static const char *use_hanging_compiler(Context *cx) {
    const char *compiler =
        scratch_file(cx, scratch_folder(cx), "cc",
                     "#!/bin/sh\n: >\"$TMPDIR/part\"\n: >\"$0.started\"\nexec sleep 1000\n");
    assert_int_equal(chmod(compiler, 0700), 0);
    setenv("PLANLAB_CC", compiler, 1);
    return compiler;
}

TEST(nobody_waits_for_a_compiler_that_hangs) {
    use_new_cache(cx);
    use_hanging_compiler(cx);
    StageCompiler *compiler = stage_compiler_create(cx, cx->arena);
    CompiledStage *first = compiled_stage_for(compiler, "int first;");
    stage_compiler_set_patience(compiler, 1000000);
    compiled_stage_await(cx, first);
    assert_contains(compiled_stage_failure(first), "too long");

    CompiledStage *second = compiled_stage_for(compiler, "int second;");
    stage_compiler_set_patience(compiler, INT64_MAX / 2);
    compiled_stage_await(cx, second);
    assert_null(compiled_stage_function(second));
}

TEST(closing_a_session_ends_its_compiler) {
    const char *cache = use_new_cache(cx);
    const char *compiler = use_hanging_compiler(cx);
    Arena *outer = cx->arena;
    cx->arena = arena_child(cx, outer);
    run_until(cx, session_with(cx, "auto"), string_format(cx, "%s.started", compiler));
    arena_free(cx->arena);
    cx->arena = outer;
    assert_int_equal(waitpid(-1, nullptr, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
    assert_int_equal(files_in(cx, cache).count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_are_numbered_from_the_inputs_up),
        cmocka_unit_test(what_cannot_be_generated_has_no_star),
        cmocka_unit_test(the_shown_code_compiles_whatever_the_query_quotes),
        cmocka_unit_test(random_queries_agree),
        cmocka_unit_test(declined_rows_are_counted_once),
        cmocka_unit_test(errors_are_those_of_the_vectorized_operators),
        cmocka_unit_test(partial_states_are_merged),
        cmocka_unit_test(a_stage_that_is_too_long_runs_vectorized),
        cmocka_unit_test(one_entry_serves_all_literals_and_is_rebuilt_when_damaged),
        cmocka_unit_test(with_no_working_compiler_everything_runs_vectorized),
        cmocka_unit_test(auto_compiles_only_what_runs_long),
        cmocka_unit_test(nobody_waits_for_a_compiler_that_hangs),
        cmocka_unit_test(closing_a_session_ends_its_compiler),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
