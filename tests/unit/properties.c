/* Derived properties: column sets and implication against brute force, the rest on small plans. */
#include "support/test.h"

#include "optimize/optimize.h"

enum { MOST_IDS = 700 };

static ColumnSet random_set(Context *cx, uint64_t *seed, bool *members) {
    ColumnSet set = {};
    uint64_t start = random_below(seed, MOST_IDS);
    for (uint64_t count = random_below(seed, 8); count > 0; count--) {
        int64_t id = (int64_t)((start + random_below(seed, 200)) % MOST_IDS);
        column_set_add(cx, &set, id);
        members[id] = true;
    }
    return set;
}

TEST(column_sets_agree_with_arrays) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        bool in_a[MOST_IDS] = {};
        bool in_b[MOST_IDS] = {};
        ColumnSet a = random_set(cx, &seed, in_a);
        ColumnSet b = random_set(cx, &seed, in_b);
        ColumnSet either = column_set_union(cx, a, b);
        ColumnSet both = column_set_intersection(cx, a, b);
        ColumnSet only_a = column_set_minus(cx, a, b);
        ColumnSet grown = column_set_copy(cx, a);
        column_set_add_all(cx, &grown, b);
        assert_true(column_set_within(grown, either) && column_set_within(either, grown));
        size_t common = 0;
        size_t own = 0;
        for (int64_t id = 0; id < MOST_IDS; id++) {
            assert_int_equal(column_set_has(either, id), in_a[id] || in_b[id]);
            assert_int_equal(column_set_has(both, id), in_a[id] && in_b[id]);
            assert_int_equal(column_set_has(only_a, id), in_a[id] && !in_b[id]);
            common += in_a[id] && in_b[id];
            own += in_a[id] && !in_b[id];
        }
        assert_int_equal(column_set_size(both), common);
        assert_int_equal(column_set_overlaps(a, b), common > 0);
        assert_int_equal(column_set_within(a, b), own == 0);
        assert_int_equal(column_set_is_empty(only_a), own == 0);
    }
}

TEST(a_column_set_takes_no_room_for_the_ids_between_its_members) {
    ColumnSet set = {};
    column_set_add(cx, &set, 1000000);
    column_set_add(cx, &set, 1);
    assert_int_equal(column_set_size(set), 2);
    assert_int_equal(set.capacity, 2);
}

static Node *number(Context *cx, int64_t value) {
    return make_literal(cx, value_integer(value), type_of(TYPE_BIGINT));
}

static Node *new_column(Context *cx) {
    return make_column(cx, fresh_id(cx), "x", type_of(TYPE_BIGINT));
}

/* A test of `x` against even numbers below 8. `truth` gets a bit for each value from -1 to 7. */
static Node *random_test(Context *cx, uint64_t *seed, Node *x, unsigned *truth) {
    int64_t k = 2 * (int64_t)random_below(seed, 4);
    int64_t other = 2 * (int64_t)random_below(seed, 4);
    unsigned at = 2U << k;
    Node *tests[] = {
        make_equal_to(cx, x, number(cx, k)),
        make_less_than(cx, x, number(cx, k)),
        make_less_than_or_equal(cx, x, number(cx, k)),
        make_greater_than(cx, x, number(cx, k)),
        make_greater_than_or_equal(cx, x, number(cx, k)),
        make_not(cx, make_equal_to(cx, x, number(cx, k))),
        make_in(cx, x, NODES(cx, number(cx, k), number(cx, other))),
    };
    unsigned truths[] = {at, at - 1, 2 * at - 1, ~(2 * at - 1), ~(at - 1), ~at, at | 2U << other};
    size_t choice = random_below(seed, COUNT_OF(tests));
    *truth = truths[choice] & 0x1FF;
    return tests[choice];
}

TEST(implication_agrees_with_truth_tables) {
    uint64_t seed = 2;
    Node *x = new_column(cx);
    for (int trial = 0; trial < 3000; trial++) {
        unsigned a_true = 0;
        unsigned b_true = 0;
        Node *a = random_test(cx, &seed, x, &a_true);
        Node *b = random_test(cx, &seed, x, &b_true);
        assert_int_equal(cond_implies(cx, a, b), (a_true & ~b_true) == 0);
        assert_int_equal(cond_excludes(cx, a, b), (a_true & b_true) == 0);
    }
}

static Node *new_range(Context *cx, int64_t end) {
    return make_range(cx, new_column(cx), 0, end, 1);
}

TEST(padding_makes_columns_nullable_and_ends_their_keys) {
    Node *left = new_range(cx, 5);
    Node *right = new_range(cx, 3);
    NodeList ours = plan_output(cx, left);
    NodeList theirs = plan_output(cx, right);
    NodeList on = NODES(cx, make_equal_to(cx, ours.items[0], theirs.items[0]));
    Node *inner = make_join(cx, JOIN_KIND_INNER, on, left, right);
    Node *outer = make_join(cx, JOIN_KIND_LEFT_OUTER, on, left, right);
    assert_false(expr_nullable_over(cx, theirs.items[0], inner));
    assert_true(expr_nullable_over(cx, theirs.items[0], outer));
    assert_false(expr_nullable_in(cx, theirs.items[0], outer));
    assert_true(plan_unique(cx, theirs, inner));
    assert_false(plan_unique(cx, theirs, outer));
    assert_true(plan_unique(cx, ours, outer));
    assert_int_equal(plan_constraints(cx, inner).count, 1);
    assert_int_equal(plan_constraints(cx, outer).count, 0);
    assert_int_equal(plan_min_rows(cx, outer), 5);
    assert_int_equal(plan_max_rows(cx, outer), 15);
}

TEST(a_copy_renames_its_own_columns_but_not_outer_ones) {
    Node *outer = new_column(cx);
    Node *range = new_range(cx, 5);
    Node *plan = make_filter(cx, NODES(cx, make_less_than(cx, range->range.column, outer)), range);
    Node *copy = plan_copy(cx, plan);
    assert_false(column_set_overlaps(plan_output_set(cx, plan), plan_output_set(cx, copy)));
    assert_true(nodes_equal(plan_free_columns(cx, copy), NODES(cx, outer)));
    assert_true(plans_equivalent(cx, plan, copy));
    assert_int_equal(node_hash_renamed(cx, plan), node_hash_renamed(cx, copy));
    Node *other = tree_substitute(cx, copy, NODES(cx, outer), NODES(cx, new_column(cx)));
    assert_false(plans_equivalent(cx, plan, other));
}

TEST(references_to_different_ctes_are_not_equivalent) {
    Node *a = make_cte_reference(cx, fresh_id(cx), "t", NODES(cx, new_column(cx)));
    Node *b = make_cte_reference(cx, fresh_id(cx), "t", NODES(cx, new_column(cx)));
    assert_true(plans_equivalent(cx, a, plan_copy(cx, a)));
    assert_false(plans_equivalent(cx, a, b));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(column_sets_agree_with_arrays),
        cmocka_unit_test(a_column_set_takes_no_room_for_the_ids_between_its_members),
        cmocka_unit_test(implication_agrees_with_truth_tables),
        cmocka_unit_test(padding_makes_columns_nullable_and_ends_their_keys),
        cmocka_unit_test(a_copy_renames_its_own_columns_but_not_outer_ones),
        cmocka_unit_test(references_to_different_ctes_are_not_equivalent),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
