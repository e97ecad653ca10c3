/* The program as a user calls it: formats, scripts, messages and exit statuses. */
#include "support/program.h"

#include <sys/stat.h>

static const char awkward_values[] =
    "SELECT 1.50 AS a, 'x,\"y\"\\n' AS `b c`, '' AS e, CAST(NULL AS INT) AS n, X'0A' AS x, "
    "array(1, NULL) AS l, double('NaN') AS d, TIMESTAMP '2020-01-02 03:04:05.5' AS t";

TEST(json_spells_each_type) {
    const char *line = assert_status(PLANLAB(cx, "", "run", "--format", "json", awkward_values), 0);
    assert_contains(line, "{\"columns\":[{\"name\":\"a\",\"type\":\"decimal(3,2)\"},");
    assert_contains(line, "\"rows\":[[1.50,\"x,\\\"y\\\"\\n\",\"\",null,\"0A\",[1,null],\"NaN\","
                          "\"2020-01-02 03:04:05.5\"]]}\n");
}

TEST(csv_tells_null_from_the_empty_string) {
    assert_string_equal(assert_status(PLANLAB(cx, "", "run", "--format=csv", awkward_values), 0),
                        "a,b c,e,n,x,l,d,t\n"
                        "1.50,\"x,\"\"y\"\"\n\",\"\",,0A,\"[1,null]\",NaN,2020-01-02 03:04:05.5\n");
}

TEST(a_table_minds_width_and_control_characters) {
    const char *query = "SELECT * FROM VALUES ('日本', 7), ('\\u001b', 100) AS t(name, n)";
    assert_string_equal(assert_status(PLANLAB(cx, "", "run", query), 0), "+------+-----+\n"
                                                                         "| name |   n |\n"
                                                                         "+------+-----+\n"
                                                                         "| 日本 |   7 |\n"
                                                                         "| \\x1B | 100 |\n"
                                                                         "+------+-----+\n");
}

TEST(a_script_stops_at_a_failure_unless_told_to_go_on) {
    const char *script =
        "SELECT 1 AS a; -- a comment; with a semicolon\nSELECT 1 / 0;\nSELECT ';' AS b";
    ProgramResult stopped = PLANLAB(cx, script, "run", "--format", "csv", "-");
    assert_string_equal(assert_status(stopped, 1), "a\n1\n");
    assert_contains(stopped.errors.data, "[DIVIDE_BY_ZERO]");
    assert_contains(stopped.errors.data, "line 2, column 8");
    ProgramResult whole = PLANLAB(cx, script, "run", "--format", "json", "--keep-going", "-");
    assert_contains(assert_status(whole, 1), "]]}\n{\"error\":{\"class\":\"DIVIDE_BY_ZERO\"");
    assert_contains(whole.output.data, "\"rows\":[[\";\"]]}\n");
}

TEST(a_late_failure_still_ends_its_line_of_json) {
    const char *query = "SELECT id, 1 div (id - 400000) FROM range(500000)";
    const char *line = assert_status(PLANLAB(cx, "", "run", "--format", "json", query), 1);
    assert_contains(line, "]],\"error\":{\"class\":\"DIVIDE_BY_ZERO\"");
    assert_ptr_equal(strchr(line, '\n'), line + strlen(line) - 1);
}

TEST(a_file_saved_on_windows_reads_the_same) {
    const char *path =
        scratch_file(cx, scratch_folder(cx), "my query.sql",
                     "\xEF\xBB\xBFSET planlab.threads=1;\r\nSELECT 2 AS a -- two\r\n;\r\n");
    assert_string_equal(assert_status(PLANLAB(cx, "", "run", "--format", "csv", path), 0),
                        "a\n2\n");
}

TEST(errors_point_at_their_place) {
    ProgramResult syntax =
        PLANLAB(cx, "", "explain", "SELECT cst(locationid AS STRING)\nFROM locations");
    assert_string_equal(assert_status(syntax, 1), "");
    assert_contains(syntax.errors.data, "ParseException: [PARSE_SYNTAX_ERROR]");
    assert_contains(syntax.errors.data, "SELECT cst(locationid AS STRING)\n"
                                        "                      ^^\n");
    ProgramResult name = PLANLAB(cx, "", "explain", "SELECT boroough FROM locations");
    assert_contains(name.errors.data, "AnalysisException: [UNRESOLVED_COLUMN");
    assert_contains(name.errors.data, "`borough`");
}

TEST(wrong_usage_exits_with_two) {
    assert_status(PLANLAB(cx, "", "fly"), 2);
    assert_status(PLANLAB(cx, "", "run"), 2);
    assert_status(PLANLAB(cx, "", "run", "SELECT", "1"), 2);
    assert_status(PLANLAB(cx, "", "run", "--format", "xml", "SELECT 1"), 2);
    assert_status(PLANLAB(cx, "", "run", "--threads", "many", "SELECT 1"), 2);
    assert_status(PLANLAB(cx, "", "run", "--disable", "NoSuchRule", "SELECT 1"), 2);
    ProgramResult key =
        PLANLAB(cx, "", "run", "--set", "spark.sql.shufle.partitions=2", "SELECT 1");
    assert_status(key, 2);
    assert_contains(key.errors.data, "`spark.sql.shuffle.partitions`");
    assert_contains(assert_status(PLANLAB(cx, "", "draw", "--help"), 0), "--textbook");
}

TEST(sql_may_start_with_a_comment) {
    ProgramResult result = PLANLAB(cx, "", "run", "--format=csv", "-- one = 1\nSELECT 1 AS one");
    assert_string_equal(assert_status(result, 0), "one\n1\n");
}

TEST(a_plan_is_shown_after_the_earlier_statements_ran) {
    const char *script = "CREATE TABLE t (a INT); SELECT 7; SELECT a FROM t WHERE true AND a > 1;";
    const char *text = assert_status(PLANLAB(cx, "", "explain", "--mode", "extended", script), 0);
    assert_ptr_equal(strstr(text, "== Parsed Logical Plan ==\n'Project ['a]"), text);
    assert_contains(text, "== Analyzed Logical Plan ==\na: int\n");
    assert_contains(assert_status(PLANLAB(cx, "", "step", "--format", "json", script), 0),
                    "\"phase\":\"optimized\"");
    assert_contains(assert_status(PLANLAB(cx, "", "explain", "-m", "formatted", script), 0),
                    "\n(1) ");
}

TEST(rules_are_listed_by_batch_or_glob) {
    const char *batch = assert_status(PLANLAB(cx, "", "rules", "OperatorOptimization"), 0);
    assert_ptr_equal(strstr(batch, "OperatorOptimization: "), batch);
    const char *some = assert_status(PLANLAB(cx, "", "rules", "PushFilter*"), 0);
    assert_contains(some, "  PushFilterIntoJoinLeft\n");
    assert_null(strstr(some, "FoldConstants"));
}

TEST(wrong_usage_names_its_cause) {
    const char *const cases[][4] = {
        {"run", "--mode=cost", "SELECT 1", "an option of `planlab explain`"},
        {"run", "--keep-going=yes", "SELECT 1", "takes no value"},
        {"draw", "SELECT 1", "-o", "--output needs a value"},
        {"--threads=1", "run", "SELECT 1", "comes before its options"},
        {"explain", "q.sql", "my.rules", "go after --rules"},
        {"why", "SELECT 1", "FoldConstants", "rule comes first"},
        {"run", "--\033[2J", "SELECT 1", "no option --\\x1B[2J"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProgramResult result = PLANLAB(cx, "", cases[i][0], cases[i][1], cases[i][2]);
        assert_status(result, 2);
        assert_contains(result.errors.data, cases[i][3]);
    }
    assert_contains(PLANLAB(cx, "", "run", "no/such.txt").errors.data, "can't read no/such.txt");
}

/* The script has the program as $0, and `folder` as $1. */
static ProgramResult in_shell(Context *cx, const char *script, const char *folder) {
    const char *program = installed_path(cx, "bin/planlab");
    return program_run(cx, (const char *[]){"sh", "-c", script, program, folder, nullptr}, "", 0);
}

TEST(a_full_disk_is_named_and_leaves_the_old_page) {
    const char *folder = scratch_folder(cx);
    ProgramResult rows = in_shell(cx, "\"$0\" run 'SELECT 1' > /dev/full", folder);
    assert_status(rows, 1);
    assert_contains(rows.errors.data, "No space left on device");
    const char *old = scratch_file(cx, folder, "page.html", "the old page");
    ProgramResult page =
        in_shell(cx, "ulimit -f 8; \"$0\" trace -o \"$1/page.html\" 'SELECT 1'", folder);
    assert_status(page, 1);
    assert_contains(page.errors.data, "File too large");
    assert_string_equal(file_read(cx, old).data, "the old page");
    assert_int_equal(files_in(cx, folder).count, 1);
}

TEST(a_closed_pipe_ends_an_endless_query) {
    const char *script =
        "\"$0\" run --format csv 'SELECT * FROM range(1000000000000000)' | head -n 3";
    assert_string_equal(assert_status(in_shell(cx, script, ""), 0), "id\n0\n1\n");
}

TEST(a_signal_leaves_no_scratch_folder_behind) {
    const char *folder = scratch_folder(cx);
    const char *submit = "#!/bin/sh\nkill $PPID\n";
    chmod(scratch_file(cx, folder, "bin/spark-submit", submit), 0700);
    const char *script = "SPARK_HOME=$1 TMPDIR=$1 \"$0\" run --on spark 'SELECT 1'; echo $?";
    assert_string_equal(assert_status(in_shell(cx, script, folder), 0), "143\n");
    assert_int_equal(files_in(cx, folder).count, 1);
}

TEST(own_data_replaces_the_samples) {
    const char *folder = scratch_folder(cx);
    const char *path = scratch_file(cx, folder, "pets.csv", "name\nRex\n");
    assert_string_equal(
        assert_status(PLANLAB(cx, "", "run", "--format=csv", "--table",
                              string_format(cx, "dogs=%s", path), "SELECT * FROM dogs"),
                      0),
        "name\nRex\n");
    ProgramResult samples = PLANLAB(cx, "", "run", "--data", folder, "SELECT * FROM users");
    assert_contains(samples.errors.data, "TABLE_OR_VIEW_NOT_FOUND");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_spells_each_type),
        cmocka_unit_test(csv_tells_null_from_the_empty_string),
        cmocka_unit_test(a_table_minds_width_and_control_characters),
        cmocka_unit_test(a_script_stops_at_a_failure_unless_told_to_go_on),
        cmocka_unit_test(a_late_failure_still_ends_its_line_of_json),
        cmocka_unit_test(a_file_saved_on_windows_reads_the_same),
        cmocka_unit_test(errors_point_at_their_place),
        cmocka_unit_test(wrong_usage_exits_with_two),
        cmocka_unit_test(sql_may_start_with_a_comment),
        cmocka_unit_test(a_plan_is_shown_after_the_earlier_statements_ran),
        cmocka_unit_test(rules_are_listed_by_batch_or_glob),
        cmocka_unit_test(wrong_usage_names_its_cause),
        cmocka_unit_test(a_full_disk_is_named_and_leaves_the_old_page),
        cmocka_unit_test(a_closed_pipe_ends_an_endless_query),
        cmocka_unit_test(a_signal_leaves_no_scratch_folder_behind),
        cmocka_unit_test(own_data_replaces_the_samples),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
