/* What the rule language's patterns and expressions mean, by compiling rules and applying them. */
#include "reference/reference.h"
#include "rewrite/rewriter.h"
#include "rewrite/trace.h"
#include "sql/notation.h"
#include "support/rules.h"

#include <stdio.h>

static const char functions[] =
    "fn factorial(n: Int): Int = if n <= 1 then 1 else n * factorial(n - 1)\n"
    "fn leaves(e: Expr): [Expr] = if e is Add(a, b) then leaves(a) + leaves(b) else [e]\n"
    "fn swapped(pair: (Int, String)): (String, Int) = let (n, s) = pair => (s, n)\n"
    "fn len(node: String): Int = -1 + 0 * index_of([node], \"\")\n"
    "fn count(before: [Int]): Int = sum(1 for once in before if once > 0)\n";

typedef struct Case {
    const char *body;     /* of a rule */
    const char *subject;  /* an SQL expression */
    const char *expected; /* NULL if the rule must not fire */
} Case;

/* A rule whose result carries the text of a value. */
#define SHOWS(value) " => Alias(0, show(" value "), 0)"
#define VALUE(expression, expected) {"Column" SHOWS(expression), "i", expected}

static const Case values[] = {
    VALUE("(1 + 2 * 3 - 4, 7 / 2, -7 % 3, 7 / 2.0, abs(-2), -(1.5))", "(3, 3, -1, 3.5, 2, -1.5)"),
    VALUE("(min(1, 2), max(1, 2.5), min([3, 1]), max([1.5, 2]), sum([1, 2]))",
          "(1, 2.5, 1, 2.0, 3)"),
    VALUE("(factorial(20), len(\"replaced\"), count([1, 0, 2]))", "(2432902008176640000, -1, 2)"),
    VALUE("factorial(21)", nullptr),
    VALUE("9223372036854775807 + 1", nullptr),
    VALUE("-9223372036854775808 / -1", nullptr),
    VALUE("1 / 0", nullptr),
    VALUE("max(drop([1], 1))", nullptr),
    VALUE("false and 1 / 0 == 1 or 2 > 1", "true"),
    VALUE("([1, 2, 1, 3] - [1], [1] + [] + [2.5], distinct([1, 2, 1]))",
          "([2, 3], [1.0, 2.5], [1, 2])"),
    VALUE("(take([1, 2], 1), drop([1, 2], 5), take([1], -1), reverse([1, 2]))",
          "([1], [], [], [2, 1])"),
    VALUE("(zip(range(3), [\"a\", \"b\"]), at(range(5, 9), 2))", "([(0, a), (1, b)], 7)"),
    VALUE("(concat([[1], [], [2, 3]]), intersect([1, 2], [2]))", "([1, 2, 3], [2])"),
    VALUE("sort_by([\"a\", \"b\", \"c\"], [2, 1, 2])", "[b, a, c]"),
    VALUE("(subset([1], [2, 1]), (1, \"a\") in [(1, \"a\")], 3 not in range(3))",
          "(true, true, true)"),
    VALUE("([[1], [2]] == [[1], [2]], (1, [2]) != (1, [3]), \"a\" < \"b\")", "(true, true, true)"),
    VALUE("[(a, b) for a in [1, 2] for b in [1, 2] let c = a + b if c != 3]", "[(1, 1), (2, 2)]"),
    VALUE("[n for (n, \"a\") in [(1, \"a\"), (2, \"b\")]]", "[1]"),
    VALUE("[x for x in [x + 1 for x in [1]] for x in [x, x]]", "[2, 2]"),
    VALUE("(any(n > 1 for n in [1, 2]), all(n > 1 for n in [1, 2]), all([true]))",
          "(true, false, true)"),
    VALUE("[(h, t) for [...h, 2, ...t] in [[1, 2, 3, 2], [4]]]", "[([1], [3, 2])]"),
    VALUE("[(a, b) for [..., a, ..., b, ...] in [[1, 2, 4, 8]] if a + b == 10]", "[(2, 8)]"),
    VALUE("([1, 2, 3] is [1, ..., 3], [1] is [_, ..., _], [5, 6] is [..., n] and n == 6)",
          "(true, false, true)"),
    VALUE("swapped((1, \"a\"))", "(a, 1)"),
    VALUE("\"n=\" + 1 + \" \" + LeftOuter + [true] + \"\\\"?\?/\\\\ é\"",
          "n=1 LeftOuter[true]\"?\?/\\ é"),
    VALUE("(conf(\"spark.sql.shuffle.partitions\"), conf_is_set(\"planlab.validate\"))",
          "(200, true)"),
};

static const Case patterns[] = {
    {"Add(x, x) => x", "i + i", "i"},
    {"Add(x, x) => x", "i + j", nullptr},
    {"Add(x, 1) => x", "1 + i", "i"},
    {"Subtract(x, 1) => x", "1 - i", nullptr},
    {"Arithmetic(x, 1) => x", "1 + i", nullptr},
    {"Add(a, _) when a is Column(_, \"j\", _) => a", "i + j", "j"},
    {"And(p, Or(p, _)) => p", "(j > 0 OR b) AND b", "b"},
    {"Add(a, b) => Add(a, b)", "i + j", "(j + i)"},
    {"Subtract(a, b) => Subtract(a, b)", "i - j", nullptr},
    {"Add(x, 0) | Subtract(x, 0) | UnaryMinus(UnaryMinus(x)) => x", "- -i", "i"},
    {"Subtract(x, _) | Subtract(_, x) when x is Literal => x", "i - 4", "4"},
    {"Multiply(x, 2) => x", "f * 2D", "f"},
    {"Multiply(x, 1.5) => x", "d * 1.50", "d"},
    {"Multiply(x, 1.5) => x", "d * 1.51", nullptr},
    {"Call(\"upper\", [\"a\"]) => Call(\"lower\", [\"B\"])", "upper('a')", "lower(B)"},
    {"Call(f, _) when f in [\"lower\", \"trim\"] => null", "upper(s)", nullptr},
    {"Cast(x, \"bigint\") when type(x) == \"int\" => x", "cast(i AS bigint)", "i"},
    {"Coalesce([...head, x, ..., x, ...]) => Coalesce(head + x)", "coalesce(j, i, 3, i)",
     "coalesce(j, i)"},
    {"In(_, items) when any(n > 1 for item in items for n in int_value(item)) => true",
     "i IN (1, 2)", "true"},
    {"c @ Column" SHOWS("(c.name, c.type)"), "d", "(d, decimal(3,2))"},
    {"e @ Add" SHOWS("(sum(1 for _ in leaves(e)), contains(e, Literal), contains(e, Comparison))"),
     "i + j + 1", "(3, true, false)"},
    {"e @ And" SHOWS("[c.name for EqualTo(c @ Column, _) in conjuncts(e)]"), "i = j AND 1 = j",
     "[i, j]"},
    {"e @ And" SHOWS(
         "[n for EqualTo(c @ Column, _) in conjuncts(e) for n in [c.name] if n == \"j\"]"),
     "i = j AND b", "[j]"},
    {"e @ And" SHOWS("all(l is Literal for EqualTo(l, _) in conjuncts(e))"),
     "i = 1 AND 2 = j AND b", "true"},
    {"e @ And" SHOWS("all(l is Literal for EqualTo(l, _) in conjuncts(e))"), "i = 1 AND i = j",
     "false"},
    {"Coalesce([..., x, ...]) let [n] = int_value(x) when n * 4611686018427387904 > 0 => x",
     "coalesce(2, 1)", "1"},
};

#define TYPED(result) " => Alias(0, show([type(n) for n @ Literal in descendants(" result ")]), 0)"

static const Case constants[] = {
    {"Column => 1", "d", "1.00"},
    {"Column => 10", "d", nullptr},
    {"Column => 127", "t", "127"},
    {"Column => 128", "t", nullptr},
    {"Column => 0.5", "i", nullptr},
    {"Column => 1", "s", nullptr},
    {"Column => true", "i", nullptr},
    {"Column => 9007199254740993", "f", nullptr},
    {"x @ Column => if x == 0 then x else If(true, 1, 2)", "f", "if (true) 1.0 else 2.0"},
    {"x @ Column" TYPED("Multiply(2, x)"), "t", "[tinyint]"},
    {"x @ Column" TYPED("If(null, null, x)"), "f", "[boolean, double]"},
    {"x @ Column" TYPED("In(x, [1, null])"), "t", "[tinyint, tinyint]"},
    {"x @ Column" TYPED("Coalesce([x] + [0])"), "d", "[decimal(3,2)]"},
    {"x @ Column" TYPED("CaseWhen([When(true, 1)], x)"), "f", "[boolean, double]"},
    {"x @ Column" TYPED("Call(\"round\", [x, 1])"), "d", "[int]"},
    {"x @ Column" TYPED("Row([x, 1, 3000000000, 1.5, null, literal(1, \"decimal(9,1)\")])"), "t",
     "[int, bigint, double, void, decimal(9,1)]"},
};

static const char *outcome(Context *cx, const char *rule, const char *subject) {
    Node *plan = analyzed_plan(
        cx,
        string_format(
            cx, "SELECT %s AS r FROM VALUES (1, 2, 3Y, 4D, 1.25, true, 's') t(i, j, t, f, d, b, s)",
            subject));
    Node *expression = plan->project.exprs.items[0]->alias.child;
    Node *result = rule_apply(cx, rewriter_rule_named(cx, rule)->rule, expression, plan, nullptr);
    return !result                      ? "no firing"
           : result->kind == NODE_ALIAS ? result->alias.name
                                        : text_without_ids(cx, result);
}

static void check_cases(Context *cx, const Case *cases, size_t count) {
    Text source = text_make(cx);
    text_add(&source, functions);
    for (size_t i = 0; i < count; i++) {
        text_format(&source, "rule Case%zu { %s }\n", i, cases[i].body);
    }
    rewriter_load_text(cx, "cases.rules", text_string(&source), nullptr);
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        const char *found = outcome(cx, string_format(cx, "Case%zu", i), cases[i].subject);
        if (strcmp(found, cases[i].expected ? cases[i].expected : "no firing") != 0) {
            fprintf(stderr, "%s\n  on %s gives %s\n", cases[i].body, cases[i].subject, found);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

SESSION_TEST(expressions_have_their_values) { check_cases(cx, values, COUNT_OF(values)); }
SESSION_TEST(patterns_match_and_backtrack) { check_cases(cx, patterns, COUNT_OF(patterns)); }
SESSION_TEST(constants_take_the_type_of_their_place) {
    check_cases(cx, constants, COUNT_OF(constants));
}

TEST(a_rule_raises_its_own_errors) {
    planlab_session *session = session_with_rules(
        cx, "rule Refuse { UnaryMinus(x) => error(\"NO_MINUS\", \"100% no \" + type(x), x) }\n"
            "rule Misuse { e @ Not(p) => if Empty([p]) is Plan then p else e }\n"
            "fn forever(n: Int): Int = 1 + forever(n)\n"
            "rule Recurse { IsNull(_) when forever(0) > 0 => true }");
    const planlab_error *error =
        sql_error(cx, session, "NO_MINUS", "SELECT -length(name) FROM users");
    assert_string_equal(error->message, "100% no int");
    assert_int_equal(error->column, 9);
    sql_error(cx, session, "INVALID_RULE_RESULT", "SELECT NOT (age > 1) FROM users");
    sql_error(cx, session, "TOO_DEEPLY_NESTED", "SELECT age IS NULL FROM users");
}

static const char *rows_text(Context *cx, Node *plan) {
    ReferenceResult result = reference_run(cx, plan);
    Text text = text_make(cx);
    for (size_t row = 0; row < result.rows.count; row++) {
        for (size_t i = 0; i < result.columns.count; i++) {
            text_format(
                &text, "%s,",
                value_text(cx, result.columns.items[i]->type, result.rows.items[row].values[i]));
        }
    }
    return text_string(&text);
}

static void check_hard_rule(Context *cx, const char *rule, const char *sql, const char *rows) {
    Node *plan = analyzed_plan(cx, sql);
    cx->trace = NEW(cx, Trace);
    Node *rewritten = rewrite_batch(cx, "Hard", plan);
    assert_int_not_equal(cx->trace->events.count, 0);
    assert_string_equal(cx->trace->events.items[cx->trace->events.count - 1].rule->name, rule);
    assert_string_equal(rows_text(cx, plan), rows);
    assert_string_equal(rows_text(cx, rewritten), rows);
}

SESSION_TEST(the_hard_rules_fit_the_language) {
    rewriter_load_file(cx, "tests/rules/hard.rules", nullptr);
    check_hard_rule(
        cx, "AggregateLeftSideFirst",
        "SELECT g, sum(v), max(v) FROM VALUES (1, 10), (1, 20), (2, 5), (NULL, 7) a(k, v) "
        "JOIN VALUES (1, 'x'), (1, 'x'), (2, 'y') b(j, g) ON k = j GROUP BY g ORDER BY g",
        "x,60,20,y,5,5,");
    check_hard_rule(
        cx, "MarkOverDomain",
        "SELECT k FROM VALUES (1), (2), (3), (NULL) a(k) WHERE k = 3 OR "
        "EXISTS (SELECT 1 FROM VALUES (2), (2) b(j) WHERE j > k OR k IS NULL) ORDER BY k",
        "null,1,3,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(patterns_match_and_backtrack),
        cmocka_unit_test(constants_take_the_type_of_their_place),
        cmocka_unit_test(a_rule_raises_its_own_errors),
        cmocka_unit_test(the_hard_rules_fit_the_language),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
