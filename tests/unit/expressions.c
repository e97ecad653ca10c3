/* Random expressions: the batch evaluator against the row evaluator over every encoding, and both
 * against what the optimizer is told of them. */
#include "support/test.h"

#include "base/system.h"
#include "expr/builtins.h"
#include "expr/evaluate.h"
#include "expr/registry.h"
#include "sql/notation.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/decimal.h"

#include <math.h>
#include <stdlib.h>

static const Type types[] = {
    {.kind = TYPE_BOOLEAN},
    {.kind = TYPE_INT},
    {.kind = TYPE_BIGINT},
    {.kind = TYPE_STRING},
    {.kind = TYPE_DOUBLE},
    {.kind = TYPE_DATE},
    {TYPE_DECIMAL, 9, 2, 0, 0},
    {TYPE_DECIMAL, 30, 4, 0, 0},
    {.kind = TYPE_TINYINT},
    {.kind = TYPE_SMALLINT},
    {.kind = TYPE_FLOAT},
    {.kind = TYPE_TIMESTAMP},
    {.kind = TYPE_BINARY},
    {TYPE_DAY_TIME, UNIT_DAY, UNIT_DAY, 0, 0},
    {TYPE_ARRAY, 0, 0, TYPE_INT, 1},
};

enum { TYPE_COUNT = COUNT_OF(types), COLUMN_COUNT = 2 * TYPE_COUNT, ROWS = 100, ENTRIES = 7 };

typedef struct World {
    Context *cx;
    uint64_t seed;
    bool extreme; /* whether values may lie at the ends of their types */
    NodeList columns;
    NodeBuilder made; /* expressions to use again */
    const Function **functions;
    size_t function_count;

    Vector vectors[COLUMN_COUNT], dictionaries[COLUMN_COUNT];
    Selection selection;
    size_t row;
} World;

static uint64_t below(World *world, uint64_t bound) { return random_below(&world->seed, bound); }
static Type random_type(World *world) {
    return types[below(world, below(world, 2) ? 8 : TYPE_COUNT)];
}

static Value random_value(World *world, Type type) {
    static const char *const strings[] = {"",
                                          "a",
                                          "12",
                                          "-3",
                                          "a%",
                                          "%b_",
                                          "Ab c",
                                          "month",
                                          "2020-02-29",
                                          "é世界",
                                          "abcdefghijklm",
                                          "abcdefghijklmn ÉB",
                                          " a,b,c,aaaaaaaaaaaaaaaaaaaaaab ",
                                          "UTC",
                                          "yyyy",
                                          "#,##0.0",
                                          "%s%5d",
                                          "[a[b]&&",
                                          "(a)|\\"};
    static const double reals[] = {
        0.0, -0.0, 1.5, -2.25, 7, 1e30, __builtin_nan(""), __builtin_inf()};
    int64_t small = (int64_t)below(world, 16) - 4;
    bool extreme = world->extreme && below(world, 8) == 0;
    switch (type.kind) {
    case TYPE_VOID:
        return value_null();
    case TYPE_BOOLEAN:
        return value_integer(small & 1);
    case TYPE_STRING:
    case TYPE_BINARY: {
        const char *string = strings[below(world, COUNT_OF(strings))];
        return value_string(string_view(string, strlen(string)));
    }
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return value_real((float)reals[below(world, world->extreme ? COUNT_OF(reals) : 5)]);
    case TYPE_DECIMAL:
        return value_decimal(extreme ? (decimal_powers[1 + below(world, type.precision)] - 1) *
                                           (small & 1 ? 1 : -1)
                                     : small * 25 % decimal_powers[type.precision]);
    case TYPE_ARRAY: {
        Value *items = NEW_ARRAY(world->cx, Value, 3);
        for (int i = 0; i < 3; i++) {
            Value item = type.leaf == TYPE_INT && type.depth == 1
                             ? value_integer((int64_t)below(world, 3))
                             : random_value(world, type_element(type));
            items[i] = below(world, 5) ? item : value_null();
        }
        return value_array(items, below(world, 4));
    }
    case TYPE_DAY_TIME:
        return value_integer((extreme ? 106751991 : small) * MICROS_PER_DAY);
    default:
        return value_integer(!extreme    ? small
                             : small & 1 ? type_largest(type)
                                         : type_smallest(type));
    }
}

/* ---- Expressions ---- */

static Node *random_expression(World *world, Type type, int depth);

static Node *random_literal(World *world, Type type) {
    return make_literal(world->cx, below(world, 12) ? random_value(world, type) : value_null(),
                        type);
}

static NodeList random_list(World *world, Type type, size_t count, int depth) {
    NodeBuilder list = {};
    while (list.count < count) {
        PUSH(world->cx, list,
             depth < 0 ? random_literal(world, type) : random_expression(world, type, depth));
    }
    return node_list(list);
}

static Node *random_call(World *world, int depth) {
    Context *cx = world->cx;
    const Function *function = world->functions[below(world, world->function_count)];
    for (int attempt = 0; attempt < 30; attempt++) {
        NodeBuilder arguments = {};
        for (size_t count = 1 + below(world, 3); arguments.count < count;) {
            PUSH(cx, arguments, random_literal(world, random_type(world)));
        }
        Signature signature = signature_of(cx, node_list(arguments));
        if (!function_resolve(cx, function, &signature)) {
            continue;
        }
        for (size_t i = 0; i < arguments.count; i++) {
            if (!signature_needs_constant(&signature, i) && (i == 0 || below(world, 2))) {
                arguments.items[i] = random_expression(world, signature.given[i], depth);
            }
            arguments.items[i] = expr_cast_to(cx, arguments.items[i], signature.wanted[i]);
        }
        return make_call(cx, function, node_list(arguments));
    }
    return nullptr;
}

static Node *binary(Context *cx, NodeKind kind, Node *left, Node *right) {
    Node *draft = node_draft(cx, make_equal_to(cx, left, right));
    draft->kind = kind;
    return node_finish(cx, draft);
}

/* Of any type, and perhaps unresolved. */
static Node *random_operation(World *world, Type type, int depth) {
    static const NodeKind comparisons[] = {NODE_EQUAL_TO,     NODE_EQUAL_NULL_SAFE,
                                           NODE_LESS_THAN,    NODE_LESS_THAN_OR_EQUAL,
                                           NODE_GREATER_THAN, NODE_GREATER_THAN_OR_EQUAL};
    static const NodeKind operators[] = {NODE_ADD,    NODE_SUBTRACT,        NODE_MULTIPLY,
                                         NODE_DIVIDE, NODE_INTEGRAL_DIVIDE, NODE_REMAINDER};
    Context *cx = world->cx;
    Type other = random_type(world);
    Type boolean = type_of(TYPE_BOOLEAN);
    uint64_t choice = below(world, type.kind == TYPE_BOOLEAN ? 20 : 10);
    Node *a = random_expression(world, choice < 10 ? type : choice < 14 ? boolean : other, depth);
    Node *b = random_expression(
        world, a->type.kind == TYPE_DECIMAL && choice < 3 ? types[6 + below(world, 2)] : a->type,
        depth);
    switch (choice) {
    case 0:
    case 1:
    case 2:
        return binary(cx, operators[below(world, COUNT_OF(operators))], a, b);
    case 3:
        return below(world, 3) ? random_expression(world, other, depth) : make_unary_minus(cx, a);
    case 4:
        return make_if(cx, random_expression(world, boolean, depth), a, b);
    case 5: {
        NodeList tests = random_list(world, boolean, 2, depth);
        return make_case_when(
            cx, NODES(cx, make_when(cx, tests.items[0], a), make_when(cx, tests.items[1], b)),
            random_expression(world, type, depth));
    }
    case 6:
        return make_coalesce(cx, NODES(cx, a, b, random_expression(world, type, depth)));
    case 7:
    case 8:
    case 9:
        return random_call(world, depth);
    case 10:
    case 11:
    case 12:
        return binary(cx, below(world, 2) ? NODE_AND : NODE_OR, a, b);
    case 13:
        return make_not(cx, a);
    case 14:
        return below(world, 2) ? make_is_null(cx, a) : make_is_not_null(cx, a);
    case 15:
        return make_in(cx, a, random_list(world, other, 3, below(world, 3) ? -1 : depth));
    default:
        return binary(cx, comparisons[below(world, COUNT_OF(comparisons))], a, b);
    }
}

static Node *random_leaf(World *world, Type type) {
    Node *earlier =
        world->made.count ? world->made.items[below(world, world->made.count)] : nullptr;
    if (earlier && type_equal(earlier->type, type) && earlier->size < 30) {
        return earlier;
    }
    size_t first = below(world, COLUMN_COUNT + 10);
    for (size_t i = 0; first < COLUMN_COUNT && i < COLUMN_COUNT; i++) {
        Node *column = world->columns.items[(first + i) % COLUMN_COUNT];
        if (type_equal(column->type, type)) {
            return column;
        }
    }
    return random_literal(world, type);
}

static Node *random_expression(World *world, Type type, int depth) {
    Node *node = depth > 0 && below(world, 5) ? random_operation(world, type, depth - 1) : nullptr;
    if (!node || !node_resolved(node) || !cast_allowed(node->type, type)) {
        return random_leaf(world, type);
    }
    if (!type_equal(node->type, type)) {
        node = below(world, 3) ? make_try_cast(world->cx, node, type)
                               : make_cast(world->cx, node, type);
    }
    PUSH(world->cx, world->made, node);
    return node;
}

/* ---- Batches ---- */

static Vector random_values(World *world, Type type, size_t count) {
    Layout layout = type_layout(type);
    Vector vector = {
        .type = type, .layout = layout, .values = allocate(world->cx, count * layout_size(layout))};
    vector.layout =
        layout == LAYOUT_INT128 && !world->extreme && below(world, 2) ? LAYOUT_INT64 : layout;
    for (size_t i = 0; i < count; i++) {
        vector_set(&vector, i, random_value(world, type));
    }
    return vector;
}

/* Dead rows hold garbage, which nothing may follow or be misled by. */
static Vector random_vector(World *world, size_t column) {
    Context *cx = world->cx;
    Type type = world->columns.items[column]->type;
    uint64_t choice = below(world, 8);
    Vector all = random_values(world, type, ROWS);
    size_t size = layout_size(all.layout);
    Vector vector = all;
    if (choice == 0) {
        return vector_constant(cx, type, random_literal(world, type)->literal.value);
    }
    if (choice < 4) {
        vector = world->dictionaries[column];
        uint32_t *codes = memset(NEW_UNINITIALIZED(cx, uint32_t, ROWS), 0x7F, ROWS * sizeof *codes);
        FOR_SELECTED(row, world->selection, codes[row] = (uint32_t)below(world, ENTRIES));
        vector.codes = codes;
    } else {
        vector.values = memset(allocate(cx, ROWS * size), 0x7F, ROWS * size);
        values_copy(vector.values, all.values, size, world->selection);
    }
    vector.nulls = below(world, 2) ? memset(allocate(cx, ROWS), 0x7F, ROWS) : nullptr;
    for (size_t i = 0; vector.nulls && i < world->selection.count; i++) {
        vector.nulls[selected_row(world->selection, i)] = below(world, 4) == 0;
    }
    return vector;
}

static void next_batch(World *world, NodeList expressions) {
    RowIndex *rows = NEW_ARRAY(world->cx, RowIndex, ROWS);
    uint64_t sparseness = 1 << below(world, 7);
    world->selection = (Selection){sparseness == 1 ? nullptr : rows, 0};
    for (size_t row = 0; row < ROWS; row++) {
        rows[world->selection.count] = (RowIndex)row;
        world->selection.count += below(world, sparseness) == 0;
    }
    NodeList used = nodes_descendants(world->cx, expressions);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!nodes_contain(used, world->columns.items[i])) {
            continue;
        }
        Vector *dictionary = &world->dictionaries[i];
        if (!dictionary->values || below(world, 4) == 0) {
            *dictionary = random_values(world, world->columns.items[i]->type, ENTRIES);
            dictionary->encoding = ENCODING_DICTIONARY;
            dictionary->dictionary_size = ENTRIES;
            dictionary->dictionary_id = below(world, 8) ? random_next(&world->seed) : 0;
        }
        world->vectors[i] = random_vector(world, i);
    }
}

/* ---- Comparing ---- */

typedef struct Trial {
    World *world;
    NodeList expressions;
    Evaluator *evaluator;
    Predicate *predicate; /* if the expressions are conjuncts */
    Value wanted[ROWS][3];
    Vector loaded[COLUMN_COUNT];
} Trial;

static Value read_column(Context *, void *source, Node *column) {
    World *world = source;
    return vector_get(&world->vectors[column->column.id - 1], world->row);
}

static void evaluate_rows(Context *cx, void *argument) {
    Trial *trial = argument;
    World *world = trial->world;
    for (size_t nth = 0; nth < world->selection.count; nth++) {
        world->row = selected_row(world->selection, nth);
        bool alive = true;
        for (size_t i = 0; i < trial->expressions.count; i++) {
            Value value = alive ? evaluate_row(cx, trial->expressions.items[i], read_column, world)
                                : value_null();
            alive = !trial->predicate || (!value.is_null && value.integer);
            trial->wanted[world->row][i] = value;
        }
    }
}

static void load_column(Context *, void *source, size_t column, Selection selection) {
    Trial *trial = source;
    assert_true(selection.count > 0 && !trial->loaded[column].values);
    trial->loaded[column] = trial->world->vectors[column];
}

static void check_predicate(Context *cx, Trial *trial) {
    World *world = trial->world;
    memset(trial->loaded, 0, sizeof trial->loaded);
    Selection kept = below(world, 2)
                         ? predicate_filter(cx, trial->predicate, world->vectors, world->selection)
                         : predicate_filter_loading(cx, trial->predicate, trial->loaded,
                                                    world->selection, load_column, trial);
    size_t count = 0;
    for (size_t nth = 0; nth < world->selection.count; nth++) {
        size_t row = selected_row(world->selection, nth);
        Value last = trial->wanted[row][trial->expressions.count - 1];
        if (!last.is_null && last.integer) {
            assert_true(count < kept.count && selected_row(kept, count) == row);
            count++;
        }
    }
    assert_int_equal(count, kept.count);
}

static void check_values(Context *cx, Trial *trial) {
    World *world = trial->world;
    const Vector *results = evaluator_run(cx, trial->evaluator, world->vectors, world->selection);
    for (size_t i = 0; i < trial->expressions.count; i++) {
        Node *node = trial->expressions.items[i];
        Vector flat = vector_flatten(cx, &results[i], world->selection, &(VectorBuffer){});
        for (size_t nth = 0; nth < world->selection.count; nth++) {
            size_t row = selected_row(world->selection, nth);
            if (!value_identical(node->type, vector_get(&flat, row), trial->wanted[row][i])) {
                fail_msg("%s gives %s, not %s", node_text(cx, node),
                         value_text(cx, node->type, vector_get(&flat, row)),
                         value_text(cx, node->type, trial->wanted[row][i]));
            }
        }
    }
}

/* Where no row fails, the batch gives the same values. Where one does, `can_fail` foretold it. */
static bool check_batch(Context *cx, Trial *trial) {
    next_batch(trial->world, trial->expressions);
    if (protect(cx, evaluate_rows, trial)) {
        (trial->predicate ? check_predicate : check_values)(cx, trial);
        return true;
    }
    bool foretold = false;
    FOR_EACH(node, trial->expressions) { foretold |= can_fail(node); }
    assert_true(foretold);
    return false;
}

/* A number from the ends of its type would ask these for gigabytes. */
static bool suits_random_arguments(const Function *function) {
    static const char *const growing[] = {"repeat", "space",        "lpad",
                                          "rpad",   "array_repeat", "sequence"};
    for (size_t i = 0; i < COUNT_OF(growing); i++) {
        if (strcmp(function->name, growing[i]) == 0) {
            return false;
        }
    }
    return function->scalar && !function_has(function, TRAIT_NONDETERMINISTIC);
}

static World world_make(Context *cx) {
    World world = {.cx = cx, .seed = 1};
    StringList names = function_names(cx);
    world.functions = NEW_ARRAY(cx, const Function *, names.count);
    for (size_t i = 0; i < names.count; i++) {
        world.functions[world.function_count] = function_find(names.items[i]);
        world.function_count += suits_random_arguments(world.functions[world.function_count]);
    }
    NodeBuilder columns = {};
    for (int64_t i = 0; i < COLUMN_COUNT; i++) {
        PUSH(cx, columns,
             make_column(cx, i + 1, type_name(cx, types[i % TYPE_COUNT]), types[i % TYPE_COUNT]));
    }
    world.columns = node_list(columns);
    return world;
}

static long trial_count(void) {
    const char *asked = getenv("PLANLAB_TRIALS");
    return asked ? strtol(asked, nullptr, 10) : 2500;
}

TEST(batches_agree_with_rows) {
    World world = world_make(cx);
    long trials = trial_count();
    long compared = 0;
    Arena *arena = cx->arena = arena_child(cx, cx->arena);
    for (long i = 0; i < trials; i++, arena_reset(arena)) {
        world.made = (NodeBuilder){};
        world.extreme = i % 3 == 0;
        memset(world.dictionaries, 0, sizeof world.dictionaries);
        bool filters = i % 4 == 0;
        NodeList expressions = random_list(&world, filters ? types[0] : random_type(&world),
                                           1 + below(&world, 3), 1 + (int)below(&world, 3));
        Trial trial = {.world = &world, .expressions = expressions};
        trial.evaluator = evaluator_create(cx, expressions, world.columns);
        trial.predicate = filters ? predicate_create(cx, expressions, world.columns) : nullptr;
        for (int batch = 0; batch < 5; batch++) {
            compared += check_batch(cx, &trial);
        }
    }
    assert_true(compared > 3 * trials);
}

/* ---- Traits ---- */

typedef struct Folding {
    Node *expression;
    Value value;
} Folding;

static void fold(Context *cx, void *argument) {
    Folding *folding = argument;
    folding->value = evaluate_constant(cx, folding->expression);
}

static bool fits_type(Type type, Value value) {
    if (value.is_null || type_layout(type) > LAYOUT_INT128) {
        return true;
    }
    return type.kind == TYPE_DECIMAL   ? decimal_fits(value.decimal, type.precision)
           : type.kind == TYPE_BOOLEAN ? value.integer == 0 || value.integer == 1
                                       : type_holds(type, value.integer);
}

/* Of an operation on literals: it fails or is NULL only where the optimizer expects that. */
static void check_traits(Context *cx, Node *operation) {
    Folding folding = {operation, value_null()};
    if (!protect(cx, fold, &folding)) {
        if (!can_fail(operation)) {
            fail_msg("%s fails: %s", node_text(cx, operation), cx->error.message);
        }
    } else if (!fits_type(operation->type, folding.value) ||
               (folding.value.is_null && !expr_nullable_over(cx, operation, make_one_row(cx)))) {
        fail_msg("%s gives %s", node_text(cx, operation),
                 value_text(cx, operation->type, folding.value));
    }
}

static Type any_type(World *world) {
    static const Type others[] = {{.kind = TYPE_TIMESTAMP_NTZ},
                                  {TYPE_YEAR_MONTH, UNIT_YEAR, UNIT_MONTH, 0, 0},
                                  {TYPE_DAY_TIME, UNIT_HOUR, UNIT_SECOND, 0, 0},
                                  {.kind = TYPE_INT},
                                  {.kind = TYPE_STRING}};
    int precision = 1 + (int)below(world, DECIMAL_MAX_PRECISION);
    return below(world, 3) == 0   ? others[below(world, COUNT_OF(others))]
           : below(world, 4) == 0 ? type_decimal(precision, (int)below(world, precision + 1))
                                  : random_type(world);
}

/* NULL if the function doesn't take the arguments that came up. */
static Node *call_on_literals(World *world, const Function *function) {
    NodeBuilder arguments = {};
    for (size_t count = below(world, below(world, 4) ? 4 : 8); arguments.count < count;) {
        PUSH(world->cx, arguments, random_literal(world, any_type(world)));
    }
    Signature signature = signature_of(world->cx, node_list(arguments));
    if (!function_resolve(world->cx, function, &signature)) {
        return nullptr;
    }
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = random_literal(world, signature.wanted[i]);
    }
    Node *call = make_call(world->cx, function, node_list(arguments));
    return node_resolved(call) ? call : nullptr;
}

TEST(functions_have_the_traits_of_their_rows) {
    World world = world_make(cx);
    world.extreme = true;
    long checked = 0;
    Arena *arena = cx->arena = arena_child(cx, cx->arena);
    for (long i = 0; i < 60 * trial_count(); i++, arena_reset(arena)) {
        Node *call = call_on_literals(&world, world.functions[i % world.function_count]);
        if (call) {
            check_traits(cx, call);
            checked++;
        }
    }
    assert_true(checked > 4 * trial_count());
}

TEST(casts_do_what_coercion_says) {
    World world = world_make(cx);
    world.extreme = true;
    Arena *arena = cx->arena = arena_child(cx, cx->arena);
    for (long i = 0; i < 20 * trial_count(); i++, arena_reset(arena)) {
        Type from = any_type(&world);
        Type to = any_type(&world);
        Value a = random_value(&world, from);
        Value b = random_value(&world, from);
        if (cast_allowed(from, to)) {
            check_traits(cx, make_cast(cx, make_literal(cx, a, from), to));
        }
        if (cast_allowed(from, to) && cast_is_lossless(from, to)) {
            assert_int_equal(
                value_compare(to, cast_value(cx, from, to, a), cast_value(cx, from, to, b)),
                value_compare(from, a, b));
        }
    }
}

TEST(a_seed_gives_the_normal_numbers_of_spark) {
    static const double wanted[] = {1.6845611254444919, 1.2276070094376463, 0.7360632906893385};
    Node *seed = make_literal(cx, value_integer(1), type_of(TYPE_INT));
    Node *call = make_call(cx, function_find("randn"), NODES(cx, seed));
    Evaluator *evaluator = evaluator_create(cx, NODES(cx, call), NO_NODES);
    const Vector *numbers =
        evaluator_run(cx, evaluator, nullptr, (Selection){nullptr, COUNT_OF(wanted)});
    for (size_t row = 0; row < COUNT_OF(wanted); row++) {
        assert_true(fabs(vector_get(numbers, row).real - wanted[row]) < 1e-14);
    }
}

/* ---- LIKE ---- */

static bool like_by_definition(const char *text, const char *pattern) {
    if (*pattern == '%') {
        return like_by_definition(text, pattern + 1) ||
               (*text && like_by_definition(text + 1, pattern));
    }
    return !*pattern ? !*text
                     : *text && (*pattern == '_' || *pattern == *text) &&
                           like_by_definition(text + 1, pattern + 1);
}

static char *random_text(Context *cx, uint64_t *seed, const char *letters, size_t longest) {
    size_t length = random_below(seed, longest + 1);
    char *text = allocate_zeroed(cx, length + 1);
    for (size_t i = 0; i < length; i++) {
        text[i] = letters[random_below(seed, strlen(letters))];
    }
    return text;
}

static Node *string_literal(Context *cx, const char *text) {
    return make_literal(cx, value_string(string_view(text, strlen(text))), type_of(TYPE_STRING));
}

TEST(like_matches_its_definition) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        const char *text = random_text(cx, &seed, "aaab", i % 2 ? 6 : 50);
        const char *pattern = random_text(cx, &seed, "aab%%_", 7);
        Node *call = make_call(cx, function_find("like"),
                               NODES(cx, string_literal(cx, text), string_literal(cx, pattern)));
        assert_int_equal(evaluate_constant(cx, call).integer, like_by_definition(text, pattern));
    }
}

/* ---- What rules and the manual rely on ---- */

TEST(a_narrower_bound_lies_on_the_right_side) {
    for (int64_t digits = -13000; digits <= 13000; digits += 25) {
        Node *literal = make_literal(cx, value_decimal(digits), type_decimal(9, 2));
        for (TypeKind kind = TYPE_BOOLEAN; kind <= TYPE_TINYINT; kind++) {
            FOR_EACH(floor, expr_floor_as(cx, literal, type_of(kind))) {
                assert_in_range(digits - floor->literal.value.integer * 100, 0, 99);
            }
            FOR_EACH(ceiling, expr_ceiling_as(cx, literal, type_of(kind))) {
                assert_in_range(ceiling->literal.value.integer * 100 - digits, 0, 99);
            }
        }
        assert_true(labs(digits) > 12700 ||
                    expr_floor_as(cx, literal, type_of(TYPE_TINYINT)).count == 1);
    }
}

TEST(the_manual_names_each_function) {
    Text manual = file_read(cx, "docs/functions.md");
    StringList names = function_names(cx);
    for (size_t i = 0; i < names.count; i++) {
        assert_contains(text_string(&manual), string_format(cx, "`%s`", names.items[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_agree_with_rows),
        cmocka_unit_test(functions_have_the_traits_of_their_rows),
        cmocka_unit_test(casts_do_what_coercion_says),
        cmocka_unit_test(a_seed_gives_the_normal_numbers_of_spark),
        cmocka_unit_test(like_matches_its_definition),
        cmocka_unit_test(a_narrower_bound_lies_on_the_right_side),
        cmocka_unit_test(the_manual_names_each_function),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
