/* Each join operator, of each kind and with either side built, against the reference evaluator. */
#include "exec/exec.h"
#include "reference/reference.h"
#include "support/test.h"

#include <math.h>

enum { WIDTH = 3 };

/* An input, as a logical and as a physical plan. */
typedef struct Side {
    Node *columns[WIDTH];
    Node *logical, *physical;
} Side;

static Value random_value(Context *cx, uint64_t *seed, Type type, uint64_t distinct) {
    static const double reals[] = {0.0, -0.0, NAN, 1.5};
    uint64_t n = random_below(seed, distinct);
    if (type.kind == TYPE_STRING) {
        const char *text = string_format(cx, "%s%d", n % 2 ? "longer than inline " : "", (int)n);
        return value_string(string_view(text, strlen(text)));
    }
    return type.kind == TYPE_DOUBLE ? value_real(reals[n % 4]) : value_integer((int64_t)n);
}

static Side random_side(Context *cx, uint64_t *seed, const Type *types, size_t count,
                        uint64_t distinct) {
    Side side;
    for (size_t c = 0; c < WIDTH; c++) {
        side.columns[c] = make_column(cx, fresh_id(cx), "c", types[c]);
    }
    uint64_t null_odds = random_below(seed, 2) ? 5 : UINT64_MAX;
    NodeBuilder rows = {};
    while (rows.count < count) {
        Node *values[WIDTH];
        for (size_t c = 0; c < WIDTH; c++) {
            Value value = random_value(cx, seed, types[c], c == WIDTH - 1 ? 9 : distinct);
            values[c] =
                make_literal(cx, random_below(seed, null_odds) ? value : value_null(), types[c]);
        }
        PUSH(cx, rows, make_row(cx, nodes_copy(cx, values, WIDTH)));
    }
    NodeList columns = nodes_copy(cx, side.columns, WIDTH);
    side.logical = make_local_relation(cx, columns, node_list(rows));
    side.physical = make_local_table_scan(cx, columns, node_list(rows));
    return side;
}

/* ---- A result as a sum of hashes, which ignores the order of its rows ---- */

typedef struct Outcome {
    Node *plan;
    uint64_t rows, sum;
} Outcome;

static uint64_t add_value(uint64_t hash, Type type, Value value) {
    return (hash ^ hash >> 29) * 0x9E3779B97F4A7C15ULL + value_hash(type, value) + 1;
}

static bool add_batch(Context *, void *argument, const Batch *batch) {
    Outcome *outcome = argument;
    for (size_t i = 0; i < batch->selection.count; i++, outcome->rows++) {
        uint64_t hash = 0;
        for (const Vector *column = batch->columns; column < batch->columns + batch->column_count;
             column++) {
            hash = add_value(hash, column->type,
                             vector_get(column, selected_row(batch->selection, i)));
        }
        outcome->sum += hash;
    }
    return true;
}

static void run_physical(Context *cx, void *argument) {
    execute_plan(cx, execution_create(cx, false), ((Outcome *)argument)->plan, add_batch, argument);
}

static void run_logical(Context *cx, void *argument) {
    Outcome *outcome = argument;
    ReferenceResult result = reference_run(cx, outcome->plan);
    for (; outcome->rows < result.rows.count; outcome->rows++) {
        uint64_t hash = 0;
        for (size_t c = 0; c < result.columns.count; c++) {
            hash = add_value(hash, result.columns.items[c]->type,
                             result.rows.items[outcome->rows].values[c]);
        }
        outcome->sum += hash;
    }
}

static void assert_same(Context *cx, Node *logical, NodeList operators) {
    Outcome expected = {.plan = logical};
    bool succeeds = protect(cx, run_logical, &expected);
    FOR_EACH(physical, operators) {
        Outcome found = {.plan = physical};
        if (succeeds) {
            run_physical(cx, &found);
            assert_int_equal(found.rows, expected.rows);
            assert_int_equal(found.sum, expected.sum);
        } else {
            assert_raises(cx, "SCALAR_SUBQUERY_TOO_MANY_ROWS", run_physical, &found);
        }
    }
}

/* ---- Trials ---- */

typedef struct Trial {
    uint64_t seed;
    Side left, right;
    NodeList keys, residual;
} Trial;

static Trial make_trial(Context *cx, uint64_t number) {
    static const TypeKind kinds[] = {TYPE_INT, TYPE_BIGINT, TYPE_STRING, TYPE_DOUBLE};
    static const size_t sizes[] = {0, 1, 2, 7, 7, 25};
    Trial trial = {.seed = number};
    uint64_t *seed = &trial.seed;
    Type types[WIDTH] = {type_of(kinds[random_below(seed, 4)]),
                         type_of(kinds[random_below(seed, 4)]), type_of(TYPE_INT)};
    bool has_long_runs = number % 25 == 0;
    uint64_t distinct = has_long_runs ? 1 : random_below(seed, 2) ? 3 : 60;
    trial.left = random_side(cx, seed, types, sizes[random_below(seed, COUNT_OF(sizes))], distinct);
    trial.right =
        random_side(cx, seed, types,
                    has_long_runs ? 400 : sizes[random_below(seed, COUNT_OF(sizes))], distinct);
    for (size_t k = 0, count = 1 + random_below(seed, 2); k < count; k++) {
        trial.keys = nodes_append(cx, trial.keys,
                                  (random_below(seed, 4) ? make_equal_to : make_equal_null_safe)(
                                      cx, trial.left.columns[k], trial.right.columns[k]));
    }
    if (random_below(seed, 2)) {
        trial.residual =
            NODES(cx, make_less_than(cx, trial.left.columns[2], trial.right.columns[2]));
    }
    return trial;
}

static Node *sorted(Context *cx, const Side *side) {
    NodeList order = NODES(cx, make_sort_order(cx, side->columns[0], true, true),
                           make_sort_order(cx, side->columns[1], true, true));
    return make_sort_exec(cx, order, true, side->physical);
}

static void check_equi_joins(Context *cx, const Trial *trial, JoinKind kind) {
    Node *left = trial->left.physical;
    Node *right = trial->right.physical;
    NodeList on = nodes_concat(cx, trial->keys, trial->residual);
    NodeBuilder operators = {};
    PUSH(cx, operators,
         make_sort_merge_join(cx, kind, trial->keys, trial->residual, sorted(cx, &trial->left),
                              sorted(cx, &trial->right)));
    for (BuildSide build = BUILD_SIDE_BUILD_LEFT; build <= BUILD_SIDE_BUILD_RIGHT; build++) {
        PUSH(cx, operators,
             make_broadcast_hash_join(cx, kind, build, trial->keys, trial->residual, left, right));
        PUSH(cx, operators, make_broadcast_nested_loop_join(cx, kind, build, on, left, right));
    }
    assert_same(cx, make_join(cx, kind, on, trial->left.logical, trial->right.logical),
                node_list(operators));
}

static void check_range_joins(Context *cx, Trial *trial, JoinKind kind) {
    BuildSide build = random_below(&trial->seed, 2);
    Node *const *built = (build == BUILD_SIDE_BUILD_LEFT ? &trial->left : &trial->right)->columns;
    Node *const *other = (build == BUILD_SIDE_BUILD_LEFT ? &trial->right : &trial->left)->columns;
    Node *lower = (random_below(&trial->seed, 2) ? make_greater_than : make_greater_than_or_equal)(
        cx, built[0], other[0]);
    size_t c = random_below(&trial->seed, WIDTH);
    Node *upper = (random_below(&trial->seed, 2) ? make_less_than : make_less_than_or_equal)(
        cx, built[c], other[c ? c : type_equal(other[0]->type, other[1]->type)]);
    NodeList both =
        random_below(&trial->seed, 2) ? NODES(cx, lower, upper) : NODES(cx, upper, lower);
    NodeList bounds = nodes_slice(both, 0, random_below(&trial->seed, 3) ? 2 : 1);
    assert_same(cx,
                make_join(cx, kind, nodes_concat(cx, bounds, trial->residual), trial->left.logical,
                          trial->right.logical),
                NODES(cx, make_broadcast_range_join(cx, kind, build, bounds, trial->residual,
                                                    trial->left.physical, trial->right.physical)));
}

TEST(joins_of_each_kind_agree_with_the_reference) {
    for (uint64_t number = 0; number < 150; number++) {
        Trial trial = make_trial(cx, number);
        for (JoinKind kind = JOIN_KIND_INNER; kind <= JOIN_KIND_LEFT_SINGLE; kind++) {
            check_equi_joins(cx, &trial, kind);
            check_range_joins(cx, &trial, kind);
        }
    }
}

/* Enough rows for chains to be walked in step, and enough batches for them to become lists. */
TEST(long_probes_of_repeated_keys_agree_with_the_reference) {
    for (uint64_t number = 0; number < 2; number++) {
        Trial trial = {.seed = number};
        Type types[WIDTH] = {type_of(number ? TYPE_STRING : TYPE_INT), type_of(TYPE_INT),
                             type_of(TYPE_INT)};
        Side few = random_side(cx, &trial.seed, types, 24, 5);
        Side many = random_side(cx, &trial.seed, types, 2 * BATCH_ROWS + 100, 6);
        trial.left = number ? few : many;
        trial.right = number ? many : few;
        trial.keys = NODES(cx, make_equal_to(cx, trial.left.columns[0], trial.right.columns[0]));
        trial.residual =
            NODES(cx, make_less_than(cx, trial.left.columns[2], trial.right.columns[2]));
        for (JoinKind kind = JOIN_KIND_INNER; kind <= JOIN_KIND_LEFT_SINGLE; kind++) {
            check_equi_joins(cx, &trial, kind);
        }
    }
}

TEST(marks_are_three_valued) {
    for (uint64_t number = 0; number < 400; number++) {
        Trial trial = make_trial(cx, number);
        Node *left = trial.left.physical;
        Node *right = trial.right.physical;
        Node *mark = make_column(cx, fresh_id(cx), "mark", type_of(TYPE_BOOLEAN));
        NodeList keys = nodes_slice(trial.keys, 0, random_below(&trial.seed, 2));
        NodeList test = NO_NODES;
        for (size_t c = keys.count, end = c + random_below(&trial.seed, 3); c < end; c++) {
            test = nodes_append(cx, test,
                                make_equal_to(cx, trial.left.columns[c], trial.right.columns[c]));
        }
        assert_same(cx,
                    make_mark_join(cx, mark, nodes_concat(cx, keys, trial.residual), test,
                                   trial.left.logical, trial.right.logical),
                    NODES(cx,
                          make_broadcast_mark_join(cx, mark, BUILD_SIDE_BUILD_RIGHT, keys,
                                                   trial.residual, test, NO_NODES, left, right),
                          make_broadcast_mark_join(cx, mark, BUILD_SIDE_BUILD_RIGHT, keys,
                                                   trial.residual, NO_NODES, test, left, right),
                          make_broadcast_mark_join(cx, mark, BUILD_SIDE_BUILD_LEFT, keys,
                                                   trial.residual, NO_NODES, test, left, right)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_of_each_kind_agree_with_the_reference),
        cmocka_unit_test(long_probes_of_repeated_keys_agree_with_the_reference),
        cmocka_unit_test(marks_are_three_valued),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
