/* Grouping, and each aggregate function as a function of all the rows of its group. */
#include "reference/evaluation.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/decimal.h"

#include <math.h>

/* The rows that a function is folded over. */
typedef struct Input {
    Node *call;
    FunctionId id;
    NodeList arguments;
    Rows rows;
} Input;

static Value argument(const Input *input, size_t row, size_t index) {
    return input->rows.items[row].values[index];
}

static Rows without_nulls(Context *cx, Rows rows, size_t first, size_t end) {
    Rows kept = {};
    for (size_t i = 0; i < rows.count; i++) {
        bool has_null = false;
        for (size_t column = first; column < end; column++) {
            has_null |= rows.items[i].values[column].is_null;
        }
        if (!has_null) {
            PUSH(cx, kept, rows.items[i]);
        }
    }
    return kept;
}

static Rows without_repeats(Context *cx, NodeList columns, Rows rows) {
    Groups groups = group_rows(cx, columns, rows);
    Rows kept = {};
    for (size_t i = 0; i < groups.count; i++) {
        PUSH(cx, kept, rows.items[groups.items[i].items[0]]);
    }
    return kept;
}

/* ---- Sums ---- */

static double sum_of_reals(const Input *input, size_t index) {
    double sum = 0;
    for (size_t i = 0; i < input->rows.count; i++) {
        Value value = argument(input, i, index);
        sum += type_is_floating(input->arguments.items[index]->type) ? value.real
                                                                     : (double)value.integer;
    }
    return sum;
}

static Value overflow(Context *cx, const Input *input) {
    TypeKind kind = input->call->type.kind;
    if (input->id != AGGREGATE_TRY_SUM && input->id != AGGREGATE_TRY_AVG) {
        raise_error_at(cx, input->call->span,
                       kind == TYPE_YEAR_MONTH || kind == TYPE_DAY_TIME
                           ? "INTERVAL_ARITHMETIC_OVERFLOW"
                           : "ARITHMETIC_OVERFLOW",
                       "The sum doesn't fit its type.");
    }
    return value_null();
}

/* Only the whole sum must fit, so that the order of the rows doesn't matter. */
static Value sum_or_average(Context *cx, const Input *input) {
    bool is_average = input->id == AGGREGATE_AVG || input->id == AGGREGATE_TRY_AVG;
    Type given = input->arguments.items[0]->type;
    Type type = input->call->type;
    Decimal count = {is_average ? (Int128)input->rows.count : 1, 0};
    if (type_is_floating(type)) {
        return value_real(sum_of_reals(input, 0) / (double)count.digits);
    }
    Decimal sum = {0, given.kind == TYPE_DECIMAL ? given.scale : 0};
    int64_t wraps = 0;
    for (size_t i = 0; i < input->rows.count; i++) {
        Value value = argument(input, i, 0);
        Int128 term = given.kind == TYPE_DECIMAL ? value.decimal : value.integer;
        wraps += ckd_add(&sum.digits, sum.digits, term) ? (term > 0 ? 1 : -1) : 0;
    }
    Int128 result = 0;
    Type exact = type.kind == TYPE_DECIMAL ? type : type_decimal(DECIMAL_MAX_PRECISION, 0);
    if (wraps || !decimal_divide(sum, count, exact, ROUND_HALF_UP, &result)) {
        return overflow(cx, input);
    }
    if (type.kind == TYPE_DECIMAL) {
        return value_decimal(result);
    }
    bool fits =
        sum.digits == (type.kind == TYPE_YEAR_MONTH ? (int32_t)sum.digits : (int64_t)sum.digits);
    return fits ? value_integer((int64_t)result) : overflow(cx, input);
}

/* ---- Statistics ---- */

/* The sum of the products of two arguments' distances from their means. */
static double co_moment(const Input *input, size_t first, size_t second) {
    double count = (double)input->rows.count;
    double first_mean = sum_of_reals(input, first) / count;
    double second_mean = sum_of_reals(input, second) / count;
    double sum = 0;
    for (size_t i = 0; i < input->rows.count; i++) {
        sum += (argument(input, i, first).real - first_mean) *
               (argument(input, i, second).real - second_mean);
    }
    return sum;
}

static Value spread(Context *cx, const Input *input) {
    FunctionId id = input->id;
    bool of_sample =
        id == AGGREGATE_VAR_SAMP || id == AGGREGATE_STDDEV_SAMP || id == AGGREGATE_COVAR_SAMP;
    double divisor = id == AGGREGATE_CORR ? sqrt(co_moment(input, 0, 0) * co_moment(input, 1, 1))
                                          : (double)(input->rows.count - of_sample);
    if (divisor == 0 && id == AGGREGATE_CORR && input->rows.count > 1) {
        raise_error_at(cx, input->call->span, "DIVIDE_BY_ZERO",
                       "An argument of corr doesn't vary.");
    }
    if (divisor == 0) {
        return value_null();
    }
    double result = co_moment(input, 0, input->arguments.count - 1) / divisor;
    return value_real(id == AGGREGATE_STDDEV_POP || id == AGGREGATE_STDDEV_SAMP ? sqrt(result)
                                                                                : result);
}

static Value percentile(Context *cx, const Input *input) {
    Groups groups = group_rows(cx, nodes_slice(input->arguments, 0, 1), input->rows);
    const size_t *sorted = groups.items[0].items;
    double fraction = input->id == AGGREGATE_MEDIAN ? 0.5 : argument(input, 0, 1).real;
    double position = fraction * (double)(input->rows.count - 1);
    double low = argument(input, sorted[(size_t)floor(position)], 0).real;
    double high = argument(input, sorted[(size_t)ceil(position)], 0).real;
    if (low == high || floor(position) == position) {
        return value_real(low);
    }
    return value_real((ceil(position) - position) * low + (position - floor(position)) * high);
}

/* ---- The others ---- */

static Value count(Context *, const Input *input) {
    int64_t total = 0;
    for (size_t i = 0; i < input->rows.count; i++) {
        total += input->id == AGGREGATE_COUNT || argument(input, i, 0).integer;
    }
    return value_integer(total);
}

/* The first argument of the row whose last argument is least or greatest. */
static Value extreme(Context *, const Input *input) {
    bool wants_least = input->id == AGGREGATE_MIN || input->id == AGGREGATE_MIN_BY ||
                       input->id == AGGREGATE_BOOL_AND;
    size_t key = input->arguments.count - 1;
    size_t best = 0;
    for (size_t i = 1; i < input->rows.count; i++) {
        int order = value_compare(input->arguments.items[key]->type, argument(input, i, key),
                                  argument(input, best, key));
        best = (wants_least ? order < 0 : order > 0) ? i : best;
    }
    return argument(input, best, 0);
}

static Value first_or_last(Context *, const Input *input) {
    return argument(input, input->id == AGGREGATE_LAST ? input->rows.count - 1 : 0, 0);
}

static Value bitwise(Context *, const Input *input) {
    int64_t bits = argument(input, 0, 0).integer;
    for (size_t i = 1; i < input->rows.count; i++) {
        int64_t next = argument(input, i, 0).integer;
        bits = input->id == AGGREGATE_BIT_AND  ? bits & next
               : input->id == AGGREGATE_BIT_OR ? bits | next
                                               : bits ^ next;
    }
    return value_integer(bits);
}

static Value collect(Context *cx, const Input *input) {
    Rows rows = input->id == AGGREGATE_COLLECT_SET
                    ? without_repeats(cx, input->arguments, input->rows)
                    : input->rows;
    Value *items = NEW_UNINITIALIZED(cx, Value, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        items[i] = rows.items[i].values[0];
    }
    return (Value){.array = {items, rows.count}};
}

static Value (*const folds[FUNCTION_ID_COUNT])(Context *, const Input *) = {
    [AGGREGATE_COUNT] = count,
    [AGGREGATE_COUNT_IF] = count,
    [AGGREGATE_SUM] = sum_or_average,
    [AGGREGATE_AVG] = sum_or_average,
    [AGGREGATE_TRY_SUM] = sum_or_average,
    [AGGREGATE_TRY_AVG] = sum_or_average,
    [AGGREGATE_MIN] = extreme,
    [AGGREGATE_MAX] = extreme,
    [AGGREGATE_MIN_BY] = extreme,
    [AGGREGATE_MAX_BY] = extreme,
    [AGGREGATE_BOOL_AND] = extreme,
    [AGGREGATE_BOOL_OR] = extreme,
    [AGGREGATE_FIRST] = first_or_last,
    [AGGREGATE_LAST] = first_or_last,
    [AGGREGATE_ANY_VALUE] = first_or_last,
    [AGGREGATE_BIT_AND] = bitwise,
    [AGGREGATE_BIT_OR] = bitwise,
    [AGGREGATE_BIT_XOR] = bitwise,
    [AGGREGATE_VAR_POP] = spread,
    [AGGREGATE_VAR_SAMP] = spread,
    [AGGREGATE_STDDEV_POP] = spread,
    [AGGREGATE_STDDEV_SAMP] = spread,
    [AGGREGATE_COVAR_POP] = spread,
    [AGGREGATE_COVAR_SAMP] = spread,
    [AGGREGATE_CORR] = spread,
    [AGGREGATE_COLLECT_LIST] = collect,
    [AGGREGATE_COLLECT_SET] = collect,
    [AGGREGATE_MEDIAN] = percentile,
    [AGGREGATE_PERCENTILE] = percentile,
};

/* The rows that count: most functions leave out those with a NULL. */
static Rows counted_rows(Context *cx, const Input *input) {
    if (folds[input->id] == first_or_last) {
        bool skips_nulls =
            (input->call->kind == NODE_WINDOW_CALL && input->call->window_call.ignore_nulls) ||
            (input->arguments.count > 1 && input->arguments.items[1]->literal.value.integer);
        return without_nulls(cx, input->rows, 0, skips_nulls);
    }
    bool has_key = input->id == AGGREGATE_MIN_BY || input->id == AGGREGATE_MAX_BY;
    return without_nulls(cx, input->rows, has_key, input->arguments.count);
}

Value reference_fold(Context *cx, Node *call, Rows arguments) {
    Input input = {call, call_function(call)->id, call_arguments(call), arguments};
    input.rows = counted_rows(cx, &input);
    if (!input.rows.count && folds[input.id] != count && folds[input.id] != collect) {
        return value_null();
    }
    return folds[input.id](cx, &input);
}

bool depends_on_order(const Node *call) {
    const Function *function = call_function(call);
    return function_has(function, TRAIT_ORDER_MATTERS) || function->id == AGGREGATE_MIN_BY ||
           function->id == AGGREGATE_MAX_BY;
}

/* ---- Grouping ---- */

static Value aggregate_of_group(Context *cx, Node *call, NodeList columns, Rows group,
                                const Scope *scope) {
    NodeList args = call->aggregate_call.args;
    Rows arguments = {};
    for (size_t i = 0; i < group.count; i++) {
        Scope row = scope_within(scope, columns, group.items[i]);
        if (reference_holds(cx, call->aggregate_call.filter, &row)) {
            PUSH(cx, arguments, reference_values(cx, args, &row));
        }
    }
    if (call->aggregate_call.distinct) {
        arguments = without_repeats(cx, args, arguments);
    }
    if (depends_on_order(call)) {
        scope->evaluation->is_arbitrary |= !all_rows_alike(args, arguments.items, arguments.count);
    }
    return reference_fold(cx, call, arguments);
}

typedef struct Grouping {
    NodeList keys, aggs;
    bool is_total; /* it has its one group even with no rows */
    Node *input;
} Grouping;

static void add_groups(Context *cx, Rows *result, Grouping grouping, Rows input,
                       const Scope *scope) {
    Rows keys = reference_project(cx, grouping.keys, grouping.input, input, scope);
    Groups groups = group_rows(cx, grouping.keys, keys);
    if (grouping.is_total && !groups.count) {
        PUSH(cx, groups, (Group){});
    }
    for (size_t i = 0; i < groups.count; i++) {
        Group group = groups.items[i];
        Row key =
            group.count ? keys.items[group.items[0]] : reference_values(cx, grouping.keys, scope);
        Row values = row_of_nulls(cx, grouping.aggs.count);
        Rows members = rows_of_group(cx, input, group);
        for (size_t j = 0; j < grouping.aggs.count; j++) {
            Node *call = grouping.aggs.items[j]->alias.child;
            values.values[j] =
                aggregate_of_group(cx, call, plan_output(cx, grouping.input), members, scope);
        }
        PUSH(cx, *result,
             rows_side_by_side(cx, key, grouping.keys.count, values, grouping.aggs.count));
    }
}

Rows reference_aggregate(Context *cx, Node *aggregate, const Scope *scope) {
    NodeList keys = aggregate->aggregate.keys;
    Grouping grouping = {keys, aggregate->aggregate.aggs, keys.count == 0,
                         aggregate->aggregate.input};
    Rows rows = {};
    add_groups(cx, &rows, grouping, reference_rows(cx, grouping.input, scope), scope);
    return rows;
}

Rows reference_grouping_sets(Context *cx, Node *plan, const Scope *scope) {
    Rows input = reference_rows(cx, plan->grouping_sets.input, scope);
    Rows rows = {};
    FOR_EACH(set, plan->grouping_sets.sets) {
        Grouping grouping = {set->grouping_set.values, plan->grouping_sets.aggs,
                             set->grouping_set.total, plan->grouping_sets.input};
        add_groups(cx, &rows, grouping, input, scope);
    }
    return rows;
}
