/* The driver: the schedule, the walks, the trace, and what protects a rule's author. */
#include "rewrite/rewriter.h"
#include "rewrite/trace.h"
#include "support/rules.h"
#include "tree/properties.h"

static const char *rewritten(Context *cx, const char *batch, const char *sql) {
    return text_without_ids(cx, rewrite_batch(cx, batch, analyzed_plan(cx, sql)));
}

static const char *rules_of(Context *cx, const char *batch) {
    Schedule schedule = rewriter_schedule(cx);
    Text names = text_make(cx);
    for (const ScheduledRule *item = schedule.items; item < schedule.items + schedule.count;
         item++) {
        if (strcmp(item->batch->name, batch) == 0) {
            text_format(&names, "%s%s ", item->enabled ? "" : "-", item->rule->name);
        }
    }
    return text_string(&names);
}

SESSION_TEST(rules_go_where_they_are_placed) {
    rewriter_load_text(cx, "a.rules",
                       "batch Mine in optimized once top_down before OperatorOptimization\n"
                       "rule Late after First { Not(Not(p)) => p }\n"
                       "rule First in Mine { Add(x, 0) => x }\n"
                       "rule Last in Mine { Add(x, 1) => x }\n"
                       "rule Plain { Add(x, 2) => x }\n",
                       nullptr);
    rewriter_load_text(cx, "b.rules",
                       "rule Early before First { Add(x, 3) => x }\nrule Last { Add(x, 4) => x }",
                       nullptr);
    assert_string_equal(rules_of(cx, "Mine"), "Early First Late Last ");
    assert_string_equal(rewriter_rule_named(cx, "Last")->rule->file, "b.rules");
    assert_memory_equal(rules_of(cx, "OperatorOptimization"), "Plain ", 6);

    assert_succeeded(session, planlab_disable(session, "*") && planlab_disable(session, "Late"));
    assert_string_equal(rules_of(cx, "Mine"), "Early First -Late Last ");
    assert_memory_equal(rules_of(cx, "OperatorOptimization"), "Plain -", 7);

    rewriter_load_text(cx, "b.rules", "", nullptr);
    assert_string_equal(rules_of(cx, "Mine"), "First -Late Last ");
}

TEST(only_what_exists_and_is_optional_can_be_disabled) {
    planlab_session *session = session_with_rules(cx, "required rule Needed { Not(Not(p)) => p }");
    assert_false(planlab_disable(session, "Needed"));
    assert_string_equal(planlab_last_error(session)->class_name, "REQUIRED_RULE");
    assert_false(planlab_disable(session, "OperatorOptimisation"));
    assert_contains(planlab_last_error(session)->message, "Did you mean `OperatorOptimization`?");
}

static const char walks[] =
    "batch Up in optimized once bottom_up\n"
    "batch Down in optimized once top_down\n"
    "batch Fix in optimized fixpoint top_down\n"
    "batch Again in optimized fixpoint bottom_up repeats Fix\n"
    "rule U1 in Up { Subtract(a, b) => Add(a, UnaryMinus(b)) }\n"
    "rule U2 in Up { UnaryMinus(a) => Multiply(a, -1) }\n"
    "rule U3 in Up { Add(a, b @ UnaryMinus) => Add(b, a) }\n"
    "rule D1 in Down { Subtract(a, b) => Add(a, UnaryMinus(b)) }\n"
    "rule D2 in Down { UnaryMinus(a) => Multiply(a, -1) }\n"
    "rule Cancel in Fix { Not(Not(p)) => p }\n"
    "rule Known in Fix { IsNull(x) when not nullable(x) => false }\n"
    "rule Inner in Fix { Join(LeftOuter, on, l, r) => Join(Inner, on, l, r) }\n";

SESSION_TEST(a_once_batch_tries_each_rule_once_at_each_node) {
    rewriter_load_text(cx, "walks.rules", walks, nullptr);
    assert_contains(rewritten(cx, "Up", "SELECT id - id AS r FROM range(1)"), "[(-id + id) AS r]");
    assert_contains(rewritten(cx, "Down", "SELECT id - id AS r FROM range(1)"),
                    "[(id + (id * -1)) AS r]");
}

SESSION_TEST(a_fixpoint_reaches_subqueries_and_follows_the_inputs) {
    rewriter_load_text(cx, "walks.rules", walks, nullptr);
    for (int i = 0; i < 2; i++) {
        const char *batch = i ? "Again" : "Fix";
        assert_contains(
            rewritten(cx, batch, "SELECT (SELECT NOT NOT NOT NOT id > 0 AS r FROM range(1))"),
            "[(id > ");
        assert_contains(
            rewritten(cx, batch,
                      "SELECT b.id IS NULL AS r FROM range(1) a LEFT JOIN range(1) b ON true"),
            "[false AS r]");
    }
}

SESSION_TEST(one_expression_can_mean_two_things_under_two_operators) {
    rewriter_load_text(cx, "walks.rules", walks, nullptr);
    Node *left = analyzed_plan(cx, "SELECT id FROM range(1)");
    Node *right = analyzed_plan(cx, "SELECT id FROM range(1)");
    Node *test = make_not(cx, make_is_null(cx, plan_output(cx, left).items[0]));
    Node *join = make_join(cx, JOIN_KIND_FULL_OUTER, NO_NODES,
                           make_filter(cx, NODES(cx, test), left), right);
    for (int i = 0; i < 2; i++) {
        Node *result =
            rewrite_batch(cx, i ? "Again" : "Fix", make_filter(cx, NODES(cx, test), join));
        assert_ptr_equal(result->filter.conds.items[0], test);
        assert_string_equal(
            text_without_ids(cx, result->filter.input->join.left->filter.conds.items[0]),
            "NOT false");
    }
}

SESSION_TEST(a_shared_expression_is_rewritten_once) {
    rewriter_load_text(cx, "walks.rules", walks, nullptr);
    Node *input = analyzed_plan(cx, "SELECT id FROM range(1)");
    Node *shared = make_is_null(cx, plan_output(cx, input).items[0]);
    for (int i = 0; i < 14; i++) {
        shared = make_or(cx, shared, shared);
    }
    Node *result = rewrite_batch(cx, "Fix", make_filter(cx, NODES(cx, shared), input));
    assert_false(node_contains_kind(result, NODE_IS_NULL));
    assert_ptr_equal(result->filter.conds.items[0]->connective.left,
                     result->filter.conds.items[0]->connective.right);
}

SESSION_TEST(the_trace_has_whole_plans_and_bindings) {
    rewriter_load_text(cx, "walks.rules", walks, nullptr);
    Node *plan = analyzed_plan(
        cx, "SELECT NOT NOT id > 1L, NOT NOT id > 2L FROM range(1) WHERE NOT NOT id > 3L");
    Trace *trace = cx->trace = NEW(cx, Trace);
    Node *result = rewrite_batch(cx, "Fix", plan);
    assert_int_equal(trace->events.count, 3);
    for (size_t i = 0; i < 3; i++) {
        const TraceEvent *event = &trace->events.items[i];
        assert_true(node_equal(event->before, i ? event[-1].after : plan));
        assert_true(node_equal(
            event->after, node_replace(cx, event->before, event->matched, event->replacement)));
        assert_int_equal(event->holder->kind, i < 2 ? NODE_PROJECT : NODE_FILTER);
        assert_string_equal(event->bindings.items[0].name, "p");
        assert_ptr_equal(binding_nodes(cx, &event->bindings.items[0]).items[0], event->replacement);
    }
    assert_true(node_equal(trace->events.items[2].after, result));
    assert_int_equal(trace->batches.items[0].event_count, 3);
}

SESSION_TEST(a_rewritten_leaf_keeps_its_hint) {
    rewriter_load_text(cx, "my.rules",
                       "batch B in optimized once top_down\nrule R in B { Limit(0, r @ Range) => "
                       "Empty(output(r)) }",
                       nullptr);
    Node *range = make_range(cx, make_column(cx, 1, "id", type_of(TYPE_BIGINT)), 0, 1, 1);
    Node *result =
        rewrite_batch(cx, "B", make_limit(cx, 0, node_with_hint(cx, range, (Hint){HINT_MERGE, 1})));
    assert_int_equal(result->kind, NODE_EMPTY);
    assert_int_equal(result->hint.kind, HINT_MERGE);
}

static const char query[] =
    "SELECT id + id AS a, id IS NULL AS b FROM range(1, 2) WHERE NOT NOT id > 0 LIMIT 5";

TEST(a_runaway_is_named_and_the_query_goes_on) {
    static const char *const runaways[][2] = {
        {"rule A { Add(x, x) => Multiply(x, 2) }\nrule B { Multiply(x, 2) => Add(x, x) }",
         "undo each other"},
        {"rule A { IsNull(x) => IsNull(Coalesce([x, x])) }", "A makes the plan grow without end"},
        {"rule A { IsNull(x) => IsNull(Coalesce([x])) }", "A makes the plan grow without end"},
        {"rule A { Filter(c, i) => Filter(c + c, i) }", "A makes the plan grow without end"},
        {"rule A { r @ Range => Limit(9, r) }", "A makes the plan grow without end"},
        {"batch Up in optimized once bottom_up before Preparation rule A in Up { IsNull(x) => "
         "IsNull(Coalesce([x for _ in range(200000)])) }",
         "A makes the plan far too large"},
        {"rule A { Limit(n, i) => Limit(n + 1, i) }", "A never stops firing"},
        {"rule A { Project(e, Filter(c, i)) => Project(e, Project(output(i) + fresh(1), Filter(c, "
         "i))) }\n"
         "rule B { Project(e, Project(_, i)) => Project(e, i) }",
         "undo each other"},
    };
    for (size_t i = 0; i < COUNT_OF(runaways); i++) {
        planlab_session *session = session_with_rules(
            cx, string_format(cx, "%s\nrule Innocent { Not(Not(p)) => p }", runaways[i][0]));
        Text rows = text_make(cx);
        planlab_output output = output_for_test(&rows, PLANLAB_CSV);
        planlab_frame *frame = planlab_sql(session, query);
        assert_succeeded(session, planlab_run(frame, &output));
        assert_string_equal(text_string(&rows), "a,b\n2,false\n");
        assert_contains(planlab_warnings(session), runaways[i][1]);
        assert_contains(planlab_warnings(session), "A (my.rules:1)");
        assert_null(strstr(planlab_warnings(session), "Innocent"));
        planlab_frame_free(frame);
    }
}

TEST(an_invalid_result_names_its_rule) {
    static const char *const breaches[][2] = {
        {"Add(x, x) => Cast(x, \"int\")", "The type changed from bigint to int."},
        {"Add(x, x) => Add(x, Cast(x, \"int\"))", "Add doesn't take operands of bigint, int"},
        {"Add(x, x) => column(fresh(x))", "which no input produces there"},
        {"Alias(e, _, _) => e", "can't take the place of"},
        {"Alias(e @ Add, name, _) => Alias(e, name, 999)", "The output changed"},
        {"Limit(_, Project(_, input)) => input", "The output changed"},
        {"Limit(5, input) => Limit(-1, input)", "can't be negative"},
        {"Project(exprs, Filter(_, input)) => Filter([IsNull(e) for e in columns_of(exprs)], "
         "Project(exprs, Filter([IsNull(e) for e in columns_of(exprs)], input)))",
         "which no input produces there"},
        {"Filter(_, r @ Range) => Filter(output(r), Distinct(r))",
         "is of type bigint, not boolean"},
        {"Filter(_, r @ Range) => Join(LeftSemi, [], r, r)", "Both sides of a join produce"},
        {"Filter(_, r @ Range) => Union(output(r), [r, OneRow()])", "It has the columns"},
        {"Range(column, start, end, 1) => Range(column, start, end, 0)", "can't be 0"},
        {"Add(x, x) => Call(\"max\", [x])", "`max` is no scalar function"},
        {"Filter(conds, input) => FilterExec(conds, input)", "FilterExec is no logical operator"},
    };
    Text source = text_make(cx);
    for (size_t i = 0; i < COUNT_OF(breaches); i++) {
        text_format(&source, "rule Bad%zu { %s }\n", i, breaches[i][0]);
    }
    planlab_session *session = session_with_rules(cx, text_string(&source));
    assert_succeeded(session, planlab_set(session, "planlab.validate", "false"));
    for (size_t i = 0; i < COUNT_OF(breaches); i++) {
        Text others = text_make(cx);
        for (size_t j = 0; j < COUNT_OF(breaches); j++) {
            text_add(&others, i == j ? "*," : string_format(cx, "Bad%zu,", j));
        }
        assert_succeeded(session, planlab_set(session, "spark.sql.optimizer.excludedRules",
                                              text_string(&others)));
        const char *message = sql_error(cx, session, "PLAN_VALIDATION_FAILED", query)->message;
        assert_contains(message, string_format(cx, "Bad%zu (my.rules:%zu)", i, i + 1));
        assert_contains(message, breaches[i][1]);
    }
}

/* Each of these would make the engine read what isn't there. */
TEST(an_operator_that_could_not_run_is_refused) {
    static const char *const breaches[][2] = {
        {"rule Bad { Project(e, Relation(t, _)) => Project(e, Relation(t, refs(e))) }",
         "A Relation has all the columns"},
        {"rule Bad { Project(e, CteReference(i, n, _)) => Project(e, CteReference(i, n, refs(e))) "
         "}",
         "The WithCte is ill formed"},
        {"rule Bad { Join(k, on @ [_], l, r) => Join(k, [], Filter(on, l), r) }",
         "which no input produces"},
        {"rule Bad { Join(k, on @ [_], l, r) => Join(k, [], l, Filter(on, r)) }",
         "which no input produces"},
        {"rule Bad { WithCte(_, _, _, body) => body }", "reads a CTE that is not defined"},
        {"rule Bad { Aggregate(k, a, p @ Join) => Aggregate(k, a, Repartition(1, a, p)) }",
         "needs a plain value"},
        {"strategy Bad { WithCte(i, n, d, b) => WithCteExec(i + 1, n, plan(d), plan(b)) }",
         "reads a CTE that is not defined"},
        {"strategy Bad { Aggregate(k, a @ [n], p) => HashAggregate(Complete, k, a, [], "
         "ExpandExec([Row([column(n)])], [column(n)], [], plan(p))) }",
         "which no input produces"},
        {"rule Bad { Aggregate(k, a @ [n], p) => Project([column(n)], Aggregate(k, a + a, p)) }",
         "twice; `fresh`"},
        {"strategy Bad { r @ Relation(t, c @ [a, ...]) => FileScan(t, c, ordinals_in(r, c), "
         "[IsNull(a)], []) }",
         "uses partition columns alone"},
        {"strategy Bad { CteReference(i, n, c) => CteScan(i + 1, n, c) }",
         "reads a CTE that is not defined"},
        {"strategy Bad { Relation(t, c) => FileScan(t, c, [], [], []) }", "`ordinals_in`"},
        {"strategy Bad { Join(k, on, l, r) => SortMergeJoin(k, [IsNull(c) for c in on], [], "
         "plan(l), plan(r)) }",
         "must equate something of the left input"},
        {"strategy Bad { Join(k, _, l, r) => SortMergeJoin(k, [true], [], plan(l), plan(r)) }",
         "SortMergeJoin [true], [true]"},
        {"strategy Bad { Relation(t, c) => FileScan(t, c, [-7 for _ in c], [], []) }",
         "`ordinals_in`"},
        {"strategy Bad { Aggregate(k, a, p) => HashAggregate(Final, k, a, [], plan(p)) }",
         "needs an Alias of a MergeCall"},
        {"strategy Bad { Aggregate(k, a, p) => HashAggregate(Complete, k, a, [], "
         "ProjectExec([], plan(p))) }",
         "which no input produces"},
    };
    for (size_t i = 0; i < COUNT_OF(breaches); i++) {
        planlab_session *session = session_with_rules(cx, breaches[i][0]);
        assert_succeeded(session, planlab_set(session, "planlab.validate", "false"));
        const char *sql =
            "WITH t AS (SELECT age, rand(1) AS r FROM users) SELECT max(a.r) FROM t a "
            "JOIN (SELECT age FROM t) b USING (age)";
        const planlab_error *error = sql_error(cx, session, "PLAN_VALIDATION_FAILED", sql);
        assert_contains(error->message, "Bad (my.rules:1)");
        assert_contains(error->message, breaches[i][1]);

        /* `why` shows what the rule made, however ill formed. */
        Text report = text_make(cx);
        planlab_output output = output_for_test(&report, PLANLAB_TABLE);
        planlab_frame *frame = planlab_sql(session, sql);
        assert_succeeded(session, planlab_why(frame, "Bad", &output));
        planlab_frame_free(frame);
        assert_contains(text_string(&report), breaches[i][1]);
    }
}

TEST(a_rule_that_breaks_down_is_named) {
    static const char *const faults[][2] = {
        {"rule A { Limit(n, p) when f(n) > 0 => p }\nfn f(n: Int): Int = 1 + f(n)",
         "ran out of stack"},
        {"rule A { Limit(n, p) => at([p], n) }", "item 3 of a list of 1"},
        {"rule A { Limit(_, p) => Project(define([false], [false]), p) }", "not a Literal"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        planlab_session *session = session_with_rules(cx, faults[i][0]);
        Text rows = text_make(cx);
        planlab_output output = output_for_test(&rows, PLANLAB_CSV);
        planlab_frame *frame = planlab_sql(session, "SELECT * FROM range(9) LIMIT 3");
        assert_false(planlab_run(frame, &output));
        assert_contains(planlab_last_error(session)->message,
                        "The rule A (my.rules:1) failed on a Limit.");
        assert_contains(planlab_last_error(session)->message, faults[i][1]);
        planlab_frame_free(frame);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_that_breaks_down_is_named),
        cmocka_unit_test(rules_go_where_they_are_placed),
        cmocka_unit_test(only_what_exists_and_is_optional_can_be_disabled),
        cmocka_unit_test(a_once_batch_tries_each_rule_once_at_each_node),
        cmocka_unit_test(a_fixpoint_reaches_subqueries_and_follows_the_inputs),
        cmocka_unit_test(one_expression_can_mean_two_things_under_two_operators),
        cmocka_unit_test(a_shared_expression_is_rewritten_once),
        cmocka_unit_test(the_trace_has_whole_plans_and_bindings),
        cmocka_unit_test(a_rewritten_leaf_keeps_its_hint),
        cmocka_unit_test(a_runaway_is_named_and_the_query_goes_on),
        cmocka_unit_test(an_invalid_result_names_its_rule),
        cmocka_unit_test(an_operator_that_could_not_run_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
