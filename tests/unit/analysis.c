/* Analysis: what holds of every analyzed plan, its steps in the trace, its errors, and large input.
 * tests/answers checks what queries mean. */
#include "analyze/analyze.h"
#include "base/map.h"
#include "rewrite/rewriter.h"
#include "rewrite/trace.h"
#include "sql/notation.h"
#include "storage/catalog.h"
#include "support/test.h"
#include "tree/properties.h"

static void set_up(Context *cx) {
    const char *name = "t";
    cx->rewriter = rewriter_create(cx);
    cx->catalog = catalog_create(cx);
    catalog_add_view(cx, (Placement){.name = {&name, 1}, .temporary = true},
                     "SELECT * FROM VALUES (1, 2.5, 'x') v(age, amount, city)", (StringList){});
}

static Node *analyzed(Context *cx, const char *sql) {
    return analyze(cx, parse_statement(cx, sql)->query);
}
static void analyze_text(Context *cx, void *sql) { analyzed(cx, sql); }

static const char *const queries[] = {
    "SELECT age, age, t.* FROM t JOIN t u USING (age) FULL JOIN t v USING (age) ORDER BY u.city",
    "SELECT age + 1 AS x, x * 2 AS y, sum(x) FROM t GROUP BY x HAVING max(amount) > y ORDER BY "
    "min(city)",
    "SELECT age, age + 1, grouping(age), rank() OVER (ORDER BY count(*)) FROM t GROUP BY CUBE (1, "
    "2)",
    "SELECT (SELECT max(age) FROM t) BETWEEN 1 AND 2, nullif((SELECT t.age), 1.5) FROM t",
    "SELECT CASE (SELECT age) WHEN 1 THEN 2 WHEN 3 THEN 4 END, (SELECT age) AS s, sum(s) OVER () "
    "FROM t",
    "SELECT * FROM t, LATERAL (WITH c AS (SELECT age GROUP BY age) SELECT * FROM c, c d) l",
    "WITH c AS (SELECT * FROM t) SELECT explode(array(age)) FROM c UNION SELECT amount FROM c",
    "SELECT age FROM t GROUP BY age HAVING age IN (SELECT max(t.amount) FROM t u WHERE u.age = "
    "t.age)",
    "SELECT * FROM (t JOIN t u USING (age, age)) v",
    "SELECT * FROM t, LATERAL (VALUES (age), (2.5))",
    "SELECT * FROM t PIVOT (count(*) + (SELECT 1), max(amount + (SELECT 2)) FOR age IN (1, '2'))",
    "SELECT * FROM t TABLESAMPLE (50 PERCENT) UNPIVOT ((v, w) FOR k IN ((age, age), (amount, "
    "age)))",
    "SELECT (SELECT 1), NOT age IN (SELECT 2) FROM t GROUP BY age IN (SELECT 2), (SELECT 1) + age, "
    "(SELECT 1) - age",
};

/* The columns that an operator outputs and none of its inputs does. */
static void check_defined_once(Context *cx, Node *tree, Map *defined) {
    FOR_EACH(child, node_children(cx, tree)) { check_defined_once(cx, child, defined); }
    if (!is_plan(tree)) {
        return;
    }
    NodeList own = plan_output(cx, tree);
    assert_int_equal(nodes_distinct(cx, own).count, own.count);
    FOR_EACH(input, node_inputs(cx, tree)) { own = nodes_remove(cx, own, plan_output(cx, input)); }
    FOR_EACH(column, own) {
        assert_null(map_get(defined, column->column.id));
        map_put(cx, defined, column->column.id, column);
    }
}

TEST(each_column_is_defined_once_and_before_its_use) {
    set_up(cx);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        Node *plan = analyzed(cx, queries[i]);
        check_defined_once(cx, plan, &(Map){});
        assert_int_equal(plan_free_columns(cx, plan).count, 0);
    }
}

TEST(the_steps_lead_from_the_parsed_plan_to_the_analyzed_one) {
    set_up(cx);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        cx->trace = NEW(cx, Trace);
        Node *plan = parse_statement(cx, queries[i])->query;
        Node *result = analyze(cx, plan);
        for (size_t step = 0; step < cx->trace->events.count; step++) {
            const TraceEvent *event = &cx->trace->events.items[step];
            assert_string_equal(plan_text(cx, event->before), plan_text(cx, plan));
            assert_false(node_equal(event->before, event->after));
            plan = event->after;
        }
        assert_true(node_equal(plan, result));
    }
}

TEST(columns_are_named_as_in_spark) {
    static const char *const names[][2] = {
        {"T.AGE", "AGE"},
        {"age + 1.5", "(age + 1.5)"},
        {"SUM(DISTINCT -age)", "sum(DISTINCT (- age))"},
        {"count(*) FILTER (WHERE city LIKE 'x%')", "count(1) FILTER (WHERE city LIKE x%)"},
        {"CAST(age AS STRING)", "age"},
        {"string(age)", "age"},
        {"CAST(1 AS DECIMAL(3, 1))", "CAST(1 AS DECIMAL(3,1))"},
        {"CASE age WHEN 1 THEN DATE '2020-01-02' END",
         "CASE WHEN (age = 1) THEN DATE '2020-01-02' END"},
        {"sqrt(round(age))", "SQRT(round(age, 0))"},
        {"trim(BOTH 'x' FROM substr(city, 2))", "TRIM(BOTH x FROM substr(city, 2, 2147483647))"},
        {"lpad(replace(city, 'a'), 3)", "lpad(replace(city, a, ), 3,  )"},
        {"city || 'a'", "concat(city, a)"},
        {"age NOT IN (1, NULL)", "(NOT (age IN (1, NULL)))"},
        {"max(age) OVER ()",
         "max(age) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"},
    };
    set_up(cx);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Node *plan = analyzed(cx, string_format(cx, "SELECT %s FROM t", names[i][0]));
        assert_string_equal(plan_output(cx, plan).items[0]->column.name, names[i][1]);
    }
}

TEST(an_error_has_a_place_and_a_cause) {
    static const struct {
        char *sql;
        const char *class_name, *place, *message;
    } cases[] = {
        {"SELECT 1 + ctiy FROM t", "UNRESOLVED_COLUMN", "ctiy", "following? [`city`, "},
        {"SELECT x.age FROM t", "UNRESOLVED_COLUMN", "x.age", "following? [`t`.`age`, "},
        {"SELECT age FROM t, t u", "AMBIGUOUS_REFERENCE", "age", "[`t`.`age`, `u`.`age`]"},
        {"SELECT * FROM t JOIN nowhere n", "TABLE_OR_VIEW_NOT_FOUND", "nowhere", "nowhere"},
        {"SELECT abs(age + true) FROM t", "DATATYPE_MISMATCH", "age + true",
         "\"INT\", \"BOOLEAN\""},
        {"SELECT 1, uper(city) FROM t", "UNRESOLVED_ROUTINE", "uper(city)", "upper"},
        {"SELECT nvl(age) FROM t", "WRONG_NUM_ARGS", "nvl(age)", "nvl"},
        {"SELECT age, city FROM t GROUP BY age", "MISSING_AGGREGATION", "city", "`city`"},
        {"SELECT 1 FROM t WHERE max(age) > 1", "INVALID_WHERE_CONDITION", "max(age)", "max(age)"},
        {"SELECT age FROM t ORDER BY 2 DESC", "ORDER_BY_POS_OUT_OF_RANGE", "2", "[1, 1]"},
        {"WITH RECURSIVE r AS (TABLE r) SELECT 1", "UNSUPPORTED_FEATURE", "r", "Recursive"},
    };
    set_up(cx);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_raises(cx, cases[i].class_name, analyze_text, cases[i].sql);
        Span span = cx->error.span;
        assert_string_equal(string_copy_bytes(cx, cases[i].sql + span.start, span.end - span.start),
                            cases[i].place);
        assert_contains(cx->error.message, cases[i].message);
    }
}

TEST(a_filter_above_a_select_list_may_use_what_it_left_out) {
    set_up(cx);
    Node *select = parse_statement(cx, "SELECT city AS place FROM t")->query;
    Node *test = parse_expression(cx, "age > 0 AND place = 'x'")->unresolved_alias.child;
    Node *plan = analyze(cx, make_filter(cx, NODES(cx, test), select));
    assert_int_equal(plan_output(cx, plan).count, 1);
    assert_int_equal(plan->project.input->filter.conds.count, 2);
    assert_int_equal(plan_free_columns(cx, plan).count, 0);
}

TEST(a_users_rule_can_define_a_function) {
    set_up(cx);
    rewriter_load_text(
        cx, "twice.rules",
        "rule Twice in ResolveExpressions { UnresolvedFunction(\"twice\", [e]) => Add(e, e) }",
        nullptr);
    Node *plan = analyzed(cx, "SELECT twice(amount) + 1 FROM t");
    assert_string_equal(type_name(cx, plan_output(cx, plan).items[0]->type), "decimal(4,1)");
}

TEST(a_chain_of_ctes_keeps_its_size) {
    set_up(cx);
    Text sql = text_make(cx);
    text_add(&sql, "WITH c0 AS (SELECT age FROM t)");
    for (int i = 1; i <= 30; i++) {
        text_format(&sql, ", c%d AS (SELECT a.age FROM c%d a, c%d b)", i, i - 1, i - 1);
    }
    text_add(&sql, " SELECT * FROM c30");
    assert_true(analyzed(cx, text_string(&sql))->size < 1000);
}

TEST(a_long_chain_of_casts_needs_one_pass) {
    set_up(cx);
    Text sql = text_make(cx);
    text_add(&sql, "SELECT 1D");
    for (int i = 0; i < 1000; i++) {
        text_add(&sql, " + nvl(age, 1L)");
    }
    text_add(&sql, " FROM t");
    assert_int_equal(plan_output(cx, analyzed(cx, text_string(&sql))).items[0]->type.kind,
                     TYPE_DOUBLE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_column_is_defined_once_and_before_its_use),
        cmocka_unit_test(the_steps_lead_from_the_parsed_plan_to_the_analyzed_one),
        cmocka_unit_test(columns_are_named_as_in_spark),
        cmocka_unit_test(an_error_has_a_place_and_a_cause),
        cmocka_unit_test(a_filter_above_a_select_list_may_use_what_it_left_out),
        cmocka_unit_test(a_users_rule_can_define_a_function),
        cmocka_unit_test(a_chain_of_ctes_keeps_its_size),
        cmocka_unit_test(a_long_chain_of_casts_needs_one_pass),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
