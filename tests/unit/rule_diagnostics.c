/* rulec finds each mistake in a user's file itself, and says where it is. */
#include "rewrite/rewriter.h"
#include "support/rules.h"

/* Each declaration stands on its own line of one file, and draws this message at this column. */
static const struct Mistake {
    const char *declaration;
    int column;
    const char *message;
} mistakes[] = {
    {"rule A1 { Fliter(a, b) => b }", 11, "unknown node 'Fliter'; did you mean 'Filter'?"},
    {"rule A2 { Join(Inner, l, r) => l }", 11,
     "Join(kind, on, left, right) takes 4, but this has 3"},
    {"rule A3 { Join(Iner, _, l, _) => l }", 16, "unknown JoinKind 'Iner'; did you mean 'Inner'?"},
    {"rule A4 { Not(first) => frist }", 25, "unknown variable 'frist'; did you mean 'first'?"},
    {"rule A5 { Filter(_, input) => Not(input) }", 35, "expected Expr, but this is Plan"},
    {"rule A6 { Filter(IsNull(x), i) => i }", 18,
     "expected [Expr], but this pattern matches IsNull"},
    {"rule A7 { Not(Limit) => true }", 15, "expected Expr, but this pattern matches Limit"},
    {"rule A8 { Not(p) when p => p }", 23, "expected Bool, but this is Expr"},
    {"rule A9 { Not(p) when determinstic(p) => p }", 23,
     "unknown function 'determinstic'; did you mean 'deterministic'?"},
    {"rule B1 { Not(p) | IsNull(_) => p }", 15, "'p' is bound on only one side of '|'"},
    {"rule B2 { Not(p) when p is Not(q) or true => q }", 46, "unknown variable 'q'"},
    {"rule B3 { Not(p) let p = p => p }", 22, "'p' is already bound"},
    {"rule B4 { Filter([x], x) => x }", 23, "Expr and Plan are never equal"},
    {"rule B5 { Comparison(a, b) => Comparison(b, a) }", 31, "Comparison is a family"},
    {"rule B6 { Add(a, b) => a + b }", 24, "expected a number (a tree is built by a constructor"},
    {"rule B7 { Limit(99999999999999999999, i) => i }", 17, "this number is too large"},
    {"rule B8 { Call(\"uper\", [x]) => x }", 16,
     "unknown SQL function 'uper'; did you mean 'upper'?"},
    {"rule B9 { Not(p) => Cast(p, \"boolen\") }", 29,
     "unknown SQL type 'boolen'; did you mean 'boolean'?"},
    {"rule C1 { Not(p) when conf(\"planlab.validat\") => p }", 28,
     "unknown setting 'planlab.validat'"},
    {"rule C2 in OperatorOptimisation { Not(p) => p }", 12,
     "unknown batch 'OperatorOptimisation'; did you mean"},
    {"rule C3 before Nothing { Not(p) => p }", 16, "unknown rule 'Nothing'"},
    {"rule C4 after C4 { Not(p) => p }", 15,
     "the 'before' and 'after' clauses lead from 'C4' back to itself"},
    {"rule A1 { Not(p) => p }", 6, "'A1' is already declared at my.rules:1"},
    {"rule C5 { Not(p) }", 18, "expected '=>', 'let' or 'when', but found '}'"},
    {"rule C6 { Not(p) when a && b => p }", 25, "unexpected '&&'; write 'and'"},
    {"rule C7 { Not(p) => }", 21, "expected an expression, but found '}'"},
    {"rule C8 { Not(p) => p example 'x' }", 31,
     "unexpected '; a string stands in plain double quotes"},
    {"rule C9 { Literal(v, _) when v == v => true }", 30, "a Value means nothing without its type"},
    {"rule F1 { Literal(v, _) => Literal(v, \"string\") }", 28, "a Value goes only with the type"},
    {"fn f2(a: Int): Int = let b = (a, a, a, a, a, a, a, a) let c = (b, b, b, b, b, b, b, b) "
     "let _d = (c, c, c, c) => a",
     97, "the type of this has too many parts"},
    {"strategy D1 { Not(p) => p }", 15, "expected Plan, but this pattern matches Not"},
    {"batch D2 in optimised once top_down", 13,
     "unknown phase 'optimised'; did you mean 'optimized'?"},
    {"fn d3(x: Exp): Int = 1", 10, "unknown type 'Exp'; did you mean 'Expr'?"},
    {"fn d4(x: Int, x: Int): Int = x", 15, "'x' is declared twice"},
    {"fn d5(xs: [Int]): Int = let [x] = xs => x", 29, "a function's 'let' must always match"},
    {"fn d6(): [Int] = [1, \"a\"]", 22, "expected Int, but this is String"},
    {"fn d7(c: Column): Int = c.di", 25, "unknown field 'di'"},
    {"fn d8(): Int = len(1)", 20, "expected a list, but this is Int"},
    {"extern fn d9(): Int = \"x(); y\"", 11, "\"x(); y\" is not the name of a C function"},
    {"fn e2(x: Exp): Bool = 3", 23, "expected Bool, but this is Int"},
    {"fn e2(x: Int): Bool = x", 23, "expected Bool, but this is Int"},
    {"rule D1 { Limit(n, p) => Limit(p, n) }", 32, "expected Int, but this is Plan"},
    {"rule E3 { Not(p) if true => p }", 18,
     "expected '=>', 'let' or 'when', but found 'if'; a guard starts with 'when'"},
    {"fn e4(X: Int): Int = 1", 7,
     "expected a name or ')', but found 'X'; variables and functions start in lower case"},
    {"node E1(): Expr", 6, "only the built-in files can declare nodes"},
};

typedef struct Load {
    const char *source;
    Text diagnostics;
} Load;

static void load(Context *cx, void *argument) {
    Load *request = argument;
    rewriter_load_text(cx, "my.rules", request->source, &request->diagnostics);
}

static const char *refusal_of(Context *cx, const char *source) {
    Load request = {source, text_make(cx)};
    assert_raises(cx, "INVALID_RULE_FILE", load, &request);
    return text_string(&request.diagnostics);
}

SESSION_TEST(one_run_reports_all_mistakes) {
    Text source = text_make(cx);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        text_format(&source, "%s\n", mistakes[i].declaration);
    }
    const char *diagnostics = refusal_of(cx, text_string(&source));
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_contains(diagnostics, string_format(cx, "my.rules:%zu:%d: error: %s", i + 1,
                                                   mistakes[i].column, mistakes[i].message));
    }
}

SESSION_TEST(a_message_shows_the_line_and_a_caret) {
    assert_string_equal(
        refusal_of(cx, "\xEF\xBB\xBF# Saved on Windows.\r\nrule R {\r\n  Not(p) => qq\r\n}\r\n"),
        "my.rules:3:13: error: unknown variable 'qq'\n"
        "  Not(p) => qq\n"
        "            ^^\n");
}

SESSION_TEST(a_lone_carriage_return_ends_a_comment) {
    assert_contains(refusal_of(cx, "# A comment.\rrule R {\r  Not(p) => qq\r}\r"),
                    "my.rules:3:13: error: unknown variable 'qq'");
}

SESSION_TEST(a_syntax_error_causes_no_further_messages) {
    const char *diagnostics =
        refusal_of(cx, "fn f(e: Expr): Bool = (e\nrule R { Not(p) when f(p) => p }\n");
    assert_contains(diagnostics, "my.rules:2:1: error: expected");
    assert_null(strstr(diagnostics, "unknown"));
}

SESSION_TEST(what_is_no_rule_file_is_refused) {
    assert_contains(refusal_of(cx, "# caf\xE9\n"),
                    "my.rules:1:6: error: this file is not UTF-8 text");
    assert_contains(refusal_of(cx, "rule R { Not(p) => \"p }"), "no closing quote");
    Text deep = text_make(cx);
    text_add(&deep, "fn f(): Int = ");
    text_repeat(&deep, '(', 100000);
    assert_contains(refusal_of(cx, text_string(&deep)), "nested too deeply");
}

TEST(warnings_leave_the_file_usable) {
    planlab_session *session =
        session_with_rules(cx, "rule Wide { Not(Comparison(a, b)) => EqualTo(a, a) }\n"
                               "rule Narrow { Not(LessThan(_a, 1)) => true }\n"
                               "rule Other { Not(Not(p)) => p }\n");
    const char *warnings = planlab_warnings(session);
    assert_contains(warnings, "my.rules:1:31: warning: 'b' is never used");
    assert_contains(warnings, "my.rules:2:6: warning: 'Narrow' never fires: 'Wide'");
    assert_null(strstr(warnings, "'_a'"));
    assert_null(strstr(warnings, "Other"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_run_reports_all_mistakes),
        cmocka_unit_test(a_message_shows_the_line_and_a_caret),
        cmocka_unit_test(a_lone_carriage_return_ends_a_comment),
        cmocka_unit_test(a_syntax_error_causes_no_further_messages),
        cmocka_unit_test(what_is_no_rule_file_is_refused),
        cmocka_unit_test(warnings_leave_the_file_usable),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
