/* What works on any node: equality, lists as sets, walks, and renaming. */
#include "support/test.h"
#include "tree/node.h"

static Node *column(Context *cx, int64_t id) {
    return make_column(cx, id, "c", type_of(TYPE_BOOLEAN));
}
static Node *real(Context *cx, double value) {
    return make_literal(cx, value_real(value), type_of(TYPE_DOUBLE));
}

static Node *doubled(Context *cx, Node *node, int times) {
    for (int i = 0; i < times; i++) {
        node = make_or(cx, node, node);
    }
    return node;
}

TEST(equality_minds_fields_but_not_labels) {
    Node *renamed = make_column(cx, 1, "other", type_of(TYPE_BOOLEAN));
    assert_true(node_equal(column(cx, 1), renamed));
    assert_int_equal(node_hash(column(cx, 1)), node_hash(renamed));
    assert_false(node_equal(column(cx, 1), column(cx, 2)));
    assert_false(node_equal(make_and(cx, renamed, renamed), make_or(cx, renamed, renamed)));
    assert_false(node_equal(real(cx, 0.0), real(cx, -0.0)));
    assert_true(node_equal(real(cx, __builtin_nan("")), real(cx, __builtin_nan(""))));
}

TEST(conditions_are_flat_and_an_empty_filter_is_its_input) {
    Node *input = make_one_row(cx);
    Node *a = column(cx, 1);
    Node *b = column(cx, 2);
    Node *filter = make_filter(cx, NODES(cx, make_and(cx, make_and(cx, a, b), a)), input);
    assert_true(nodes_equal(filter->filter.conds, NODES(cx, a, b, a)));
    assert_false(node_contains_kind(filter, NODE_AND));
    assert_int_equal(node_replace(cx, filter, b, make_and(cx, a, a))->filter.conds.count, 4);
    assert_ptr_equal(make_filter(cx, NO_NODES, input), input);
}

static void give_too_few(Context *cx, void *node) { node_with_children(cx, node, NO_NODES); }

TEST(children_come_in_the_order_of_the_fields) {
    Node *left = make_one_row(cx);
    Node *right = make_distinct(cx, left);
    Node *join = make_join(cx, JOIN_KIND_INNER, NODES(cx, column(cx, 1)), left, right);
    assert_true(nodes_equal(node_children(cx, join), NODES(cx, column(cx, 1), left, right)));
    assert_ptr_equal(node_with_children(cx, join, node_children(cx, join)), join);
    assert_ptr_equal(node_with_inputs(cx, join, NODES(cx, right, left))->join.left, right);
    assert_ptr_equal(join->join.left, left);
    assert_raises(cx, "INVALID_RULE_RESULT", give_too_few, join);
}

TEST(shared_trees_take_linear_time) {
    Node *a = doubled(cx, column(cx, 1), 200);
    Node *b = doubled(cx, column(cx, 2), 200);
    assert_true(node_equal(a, doubled(cx, column(cx, 1), 200)));
    assert_true(node_equal(node_replace(cx, a, column(cx, 1), column(cx, 2)), b));
    assert_true(node_equal_renamed(cx, a, b));
    assert_int_equal(node_hash_renamed(cx, a), node_hash_renamed(cx, b));
    assert_in_range(nodes_descendants(cx, NODES(cx, a)).count, 200, 1000);
}

TEST(a_renaming_is_one_to_one) {
    Node *two = make_or(cx, column(cx, 1), column(cx, 2));
    assert_true(node_equal_renamed(cx, two, make_or(cx, column(cx, 2), column(cx, 1))));
    assert_false(node_equal_renamed(cx, two, make_or(cx, column(cx, 3), column(cx, 3))));
}

static void nest_too_deeply(Context *cx, void *node) { doubled(cx, node, NODE_MAX_DEPTH); }

TEST(depth_has_a_limit) { assert_raises(cx, "TOO_DEEPLY_NESTED", nest_too_deeply, column(cx, 1)); }

static NodeList random_columns(Context *cx, uint64_t *seed) {
    NodeBuilder columns = {};
    for (uint64_t count = random_below(seed, 60); count > 0; count--) {
        PUSH(cx, columns, column(cx, (int64_t)random_below(seed, 40)));
    }
    return node_list(columns);
}

TEST(set_functions_agree_with_their_definitions) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        NodeList a = random_columns(cx, &seed);
        NodeList b = random_columns(cx, &seed);
        NodeBuilder inside = {};
        NodeBuilder outside = {};
        NodeBuilder firsts = {};
        FOR_EACH(node, a) {
            NodeBuilder *side = nodes_contain(b, node) ? &inside : &outside;
            PUSH(cx, *side, node);
            if (!nodes_contain(node_list(firsts), node)) {
                PUSH(cx, firsts, node);
            }
        }
        assert_true(nodes_equal(nodes_intersect(cx, a, b), node_list(inside)));
        assert_true(nodes_equal(nodes_remove(cx, a, b), node_list(outside)));
        assert_true(nodes_equal(nodes_distinct(cx, a), node_list(firsts)));
        assert_int_equal(nodes_subset(cx, a, b), outside.count == 0);
        assert_true(nodes_subset(cx, node_list(inside), b));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equality_minds_fields_but_not_labels),
        cmocka_unit_test(conditions_are_flat_and_an_empty_filter_is_its_input),
        cmocka_unit_test(children_come_in_the_order_of_the_fields),
        cmocka_unit_test(shared_trees_take_linear_time),
        cmocka_unit_test(a_renaming_is_one_to_one),
        cmocka_unit_test(depth_has_a_limit),
        cmocka_unit_test(set_functions_agree_with_their_definitions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
