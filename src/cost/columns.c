/* Follows a column down to its table, and its statistics back up through each operator. */
#include "cost/columns.h"

#include "tree/properties.h"
#include "tree/typing.h"

#include <math.h>

/* The share of rows that an inequality keeps when nothing is known. */
static const double UNKNOWN_RANGE = 1.0 / 3;

bool value_position(Type type, Value value, double *position) {
    Layout layout = type_layout(type);
    if (value.is_null || layout == LAYOUT_STRING || layout == LAYOUT_ARRAY) {
        return false;
    }
    *position = type_is_floating(type)      ? value.real
                : type.kind == TYPE_DECIMAL ? (double)value.decimal
                                            : (double)value.integer;
    return isfinite(*position);
}

size_t relation_ordinal(const Node *relation, const Node *column) {
    NodeList all = relation->relation.columns;
    size_t guess = (size_t)(column->column.id - all.items[0]->column.id);
    if (guess < all.count && all.items[guess]->column.id == column->column.id) {
        return guess;
    }
    return (size_t)column_position(all, column->column.id);
}

/* ---- Conditions on one column ---- */

Node *tested_column(Node *cond) {
    Node *column = nullptr;
    if (cond->kind == NODE_IS_NULL || cond->kind == NODE_IS_NOT_NULL) {
        column = cond->kind == NODE_IS_NULL ? cond->is_null.child : cond->is_not_null.child;
    } else if (is_comparison(cond) && cond->comparison.right->kind == NODE_LITERAL) {
        column = cond->comparison.left;
    } else if (is_comparison(cond) && cond->comparison.left->kind == NODE_LITERAL) {
        column = cond->comparison.right;
    } else if (cond->kind == NODE_IN_SET) {
        column = cond->in_set.child;
    } else if (cond->kind == NODE_IN) {
        column = cond->in.child;
        FOR_EACH(item, cond->in.exprs) { column = item->kind == NODE_LITERAL ? column : nullptr; }
    }
    return column && column->kind == NODE_COLUMN ? column : nullptr;
}

/* The share of the values that lie below `position`: by the histogram, or else spread evenly. */
static double share_below(const ColumnProfile *column, Type type, double position) {
    const ColumnStatistics *statistics = column->statistics;
    if (!statistics || statistics->bucket_count == 0) {
        return position;
    }
    double low = 0;
    double high = 0;
    value_position(type, statistics->limits[0], &high);
    for (size_t i = 0; i < statistics->bucket_count; i++) {
        low = high;
        value_position(type, statistics->limits[i + 1], &high);
        if (position <= high) {
            double part = high > low ? fmax(0, position - low) / (high - low) : 0;
            return ((double)i + part) / (double)statistics->bucket_count;
        }
    }
    return 1;
}

static double narrow_range(ColumnProfile *column, const Node *literal, bool upper, bool inclusive) {
    Type type = literal->type;
    double limit = 0;
    double share = UNKNOWN_RANGE;
    if (column->ranged && value_position(type, literal->literal.value, &limit)) {
        /* A whole number stands for the unit that starts at it. */
        double unit = type_is_floating(type) ? 0 : 1;
        double before =
            share_below(column, type, column->high + unit) - share_below(column, type, column->low);
        if (upper) {
            column->high = fmin(column->high, inclusive ? limit : limit - unit);
        } else {
            column->low = fmax(column->low, inclusive ? limit : limit + unit);
        }
        double after =
            share_below(column, type, column->high + unit) - share_below(column, type, column->low);
        share = before > 0 ? fmax(0, after) / before : column->low <= column->high;
    }
    column->domain = fmax(1, column->domain * share);
    column->distinct = fmax(1, column->distinct * share);
    return share;
}

/* The share of the values, not counting NULL, that equal the literal. */
static double equal_share(const ColumnProfile *column, const Node *literal) {
    const ColumnStatistics *statistics = column->statistics;
    double position = 0;
    if (column->ranged && value_position(literal->type, literal->literal.value, &position) &&
        (position < column->low || position > column->high)) {
        return 0;
    }
    if (!statistics || statistics->common_count == 0 || column->domain < statistics->distinct) {
        return 1 / column->domain;
    }
    double present = fmax(1 - statistics->null_share, 1e-9);
    double rest = present;
    for (size_t i = 0; i < statistics->common_count; i++) {
        if (!value_compare(literal->type, statistics->common[i].value, literal->literal.value)) {
            return statistics->common[i].share / present;
        }
        rest -= statistics->common[i].share;
    }
    return fmax(0, rest) / present / fmax(1, column->domain - (double)statistics->common_count);
}

static double narrow_to_values(ColumnProfile *column, NodeList literals) {
    double share = 0;
    double low = INFINITY;
    double high = -INFINITY;
    FOR_EACH(literal, literals) {
        double position = 0;
        share += literal->literal.value.is_null ? 0 : equal_share(column, literal);
        if (value_position(literal->type, literal->literal.value, &position)) {
            low = fmin(low, position);
            high = fmax(high, position);
        }
    }
    column->ranged = low <= high;
    column->low = low;
    column->high = high;
    column->domain = fmax(1, fmin(column->domain, (double)literals.count));
    column->distinct = fmin(column->distinct, column->domain);
    return fmin(1, share);
}

double narrow_column(ColumnProfile *column, Node *cond) {
    double nulls = column->null_share;
    column->null_share = 0;
    switch (cond->kind) {
    case NODE_IS_NULL:
        column->null_share = column->domain = column->distinct = 1;
        return nulls;
    case NODE_IS_NOT_NULL:
        return 1 - nulls;
    case NODE_IN:
        return (1 - nulls) * narrow_to_values(column, cond->in.exprs);
    case NODE_IN_SET:
        return (1 - nulls) * narrow_to_values(column, cond->in_set.values);
    default:
        break;
    }
    bool mirrored = cond->comparison.right->kind != NODE_LITERAL;
    Node *literal = mirrored ? cond->comparison.left : cond->comparison.right;
    if (is_equality(cond)) {
        return (1 - nulls) * narrow_to_values(column, (NodeList){&literal, 1});
    }
    bool less = cond->kind == NODE_LESS_THAN || cond->kind == NODE_LESS_THAN_OR_EQUAL;
    bool strict = cond->kind == NODE_LESS_THAN || cond->kind == NODE_GREATER_THAN;
    return (1 - nulls) * narrow_range(column, literal, less != mirrored, !strict);
}

/* ---- Through operators ---- */

static ColumnProfile profile_in(Context *cx, Node *plan, Node *column);

static ColumnProfile unrelated_values(const Node *origin, double rows) {
    rows = fmax(rows, 1);
    return (ColumnProfile){.domain = rows,
                           .distinct = rows,
                           .origin = origin,
                           .origin_rows = rows,
                           .origin_left = rows};
}

static ColumnProfile table_column(Context *cx, Node *relation, Node *column) {
    const Table *table = relation->relation.table;
    ColumnProfile profile = unrelated_values(relation, table_rows(cx, table));
    profile.ordinal = relation_ordinal(relation, column);
    profile.statistics = column_statistics(cx, table, profile.ordinal);
    profile.domain = profile.distinct = fmax(1, profile.statistics->distinct);
    profile.null_share = profile.statistics->null_share;
    profile.ranged = value_position(column->type, profile.statistics->min, &profile.low) &&
                     value_position(column->type, profile.statistics->max, &profile.high);
    return profile;
}

static ColumnProfile filtered_column(Context *cx, Node *filter, Node *column) {
    ColumnProfile profile = profile_in(cx, filter->filter.input, column);
    FOR_EACH(cond, filter->filter.conds) {
        const Node *tested = tested_column(cond);
        if (tested && tested->column.id == column->column.id) {
            narrow_column(&profile, cond);
        }
    }
    if (filter->filter.input->kind == NODE_RELATION) {
        estimate_rows(cx, filter);
        const PlanProfile *sampled = plan_profile(cx, filter);
        profile.filter = sampled->sampled ? sampled : nullptr;
    }
    return profile;
}

/* A join on a key of the column's table leaves no more of its rows than the other side has values.
 */
static void limit_by_keys(Context *cx, ColumnProfile *profile, NodeList on, Node *ours,
                          Node *theirs) {
    FOR_EACH(cond, on) {
        if (cond->kind != NODE_EQUAL_TO || cond->comparison.left->kind != NODE_COLUMN ||
            cond->comparison.right->kind != NODE_COLUMN) {
            continue;
        }
        Node *columns[] = {cond->comparison.left, cond->comparison.right};
        bool mirrored = !column_set_has(plan_output_set(cx, ours), columns[0]->column.id);
        if (!column_set_has(plan_output_set(cx, (Node *)profile->origin),
                            columns[mirrored]->column.id) ||
            !column_set_has(plan_output_set(cx, ours), columns[mirrored]->column.id) ||
            !column_set_has(plan_output_set(cx, theirs), columns[!mirrored]->column.id)) {
            continue;
        }
        ColumnProfile key = profile_in(cx, ours, columns[mirrored]);
        double values = profile_in(cx, theirs, columns[!mirrored]).distinct;
        profile->origin_left = fmin(profile->origin_left, values * key.origin_rows / key.domain);
        profile->distinct = fmin(profile->distinct, profile->origin_left);
    }
}

static ColumnProfile joined_column(Context *cx, Node *join, Node *column) {
    JoinKind kind = join->join.kind;
    bool left = column_set_has(plan_output_set(cx, join->join.left), column->column.id);
    ColumnProfile profile = profile_in(cx, left ? join->join.left : join->join.right, column);
    bool padded = kind == JOIN_KIND_FULL_OUTER ||
                  (left ? kind == JOIN_KIND_RIGHT_OUTER
                        : kind == JOIN_KIND_LEFT_OUTER || kind == JOIN_KIND_LEFT_SINGLE);
    if (padded) {
        profile.null_share = fmax(profile.null_share, 0.2);
    }
    if ((kind == JOIN_KIND_INNER || kind == JOIN_KIND_LEFT_SEMI) && profile.statistics) {
        limit_by_keys(cx, &profile, join->join.on, left ? join->join.left : join->join.right,
                      left ? join->join.right : join->join.left);
    }
    return profile;
}

/* Branches are taken to hold the same values, as the parts of one table would. */
static ColumnProfile united_column(Context *cx, Node *plan, size_t position) {
    enum { BRANCHES_READ = 8 };
    NodeList inputs = plan->union_.inputs;
    ColumnProfile all = unrelated_values(plan, estimate_rows(cx, plan));
    size_t count = MIN(inputs.count, BRANCHES_READ);
    for (size_t i = 0; i < count; i++) {
        Node *input = inputs.items[i];
        ColumnProfile one = profile_in(cx, input, plan_output(cx, input).items[position]);
        all.domain = i == 0            ? one.domain
                     : one.domain == 1 ? all.domain + 1
                                       : fmax(all.domain, one.domain);
        all.distinct = fmin(all.domain, (i ? all.distinct : 0) + one.distinct);
        all.null_share += one.null_share / (double)count;
        all.ranged = one.ranged && (i == 0 || all.ranged);
        all.low = i ? fmin(all.low, one.low) : one.low;
        all.high = i ? fmax(all.high, one.high) : one.high;
    }
    return all;
}

static ColumnProfile grouped_column(Context *cx, Node *plan, Node *column) {
    ColumnProfile result = unrelated_values(plan, estimate_rows(cx, plan));
    int64_t position = column_position(plan->aggregate.keys, column->column.id);
    if (position < 0) {
        return result;
    }
    NodeList input = {&plan->aggregate.input, 1};
    ColumnProfile key = column_profile(cx, input, plan->aggregate.keys.items[position]);
    key.origin = plan;
    key.origin_rows = key.origin_left = result.origin_rows;
    key.statistics = nullptr;
    key.filter = nullptr;
    return key;
}

static ColumnProfile shared_column(Context *cx, Node *plan, Node *column) {
    Node *definition = cte_definition(cx, plan->cte_reference.id);
    if (!definition) {
        return unrelated_values(plan, estimate_rows(cx, plan));
    }
    int64_t position = column_position(plan->cte_reference.columns, column->column.id);
    ColumnProfile profile = profile_in(cx, definition, plan_output(cx, definition).items[position]);
    profile.origin = plan;
    profile.origin_rows = profile.origin_left = fmax(1, estimate_rows(cx, plan));
    profile.statistics = nullptr;
    profile.filter = nullptr;
    return profile;
}

static ColumnProfile derive_profile(Context *cx, Node *plan, Node *column) {
    switch (plan->kind) {
    case NODE_RELATION:
        return table_column(cx, plan, column);
    case NODE_FILTER:
        return filtered_column(cx, plan, column);
    case NODE_PROJECT: {
        NodeList exprs = plan->project.exprs;
        return column_profile(cx, (NodeList){&plan->project.input, 1},
                              exprs.items[column_position(exprs, column->column.id)]);
    }
    case NODE_JOIN:
        return joined_column(cx, plan, column);
    case NODE_AGGREGATE:
        return grouped_column(cx, plan, column);
    case NODE_UNION:
        return united_column(cx, plan,
                             (size_t)column_position(plan->union_.columns, column->column.id));
    case NODE_CTE_REFERENCE:
        return shared_column(cx, plan, column);
    case NODE_RANGE: {
        ColumnProfile profile = unrelated_values(plan, estimate_rows(cx, plan));
        profile.ranged = true;
        profile.low = (double)MIN(plan->range.start, plan->range.end);
        profile.high = (double)MAX(plan->range.start, plan->range.end);
        return profile;
    }
    default:
        FOR_EACH(input, node_inputs(cx, plan)) {
            if (column_set_has(plan_output_set(cx, input), column->column.id)) {
                return profile_in(cx, input, column);
            }
        }
        return unrelated_values(plan, estimate_rows(cx, plan));
    }
}

/* A column deep in a chain of operators is asked for by each of them, so answers are kept. */
static ColumnProfile profile_in(Context *cx, Node *plan, Node *column) {
    if (plan->kind == NODE_RELATION) {
        return table_column(cx, plan, column);
    }
    uint64_t key = hash_mix(node_hash(plan), (uint64_t)column->column.id);
    const ColumnProfile *known = map_get(&cx->estimation->columns, key);
    if (known) {
        return *known;
    }
    check_stack(cx);
    ColumnProfile *profile = NEW_UNINITIALIZED(cx, ColumnProfile, 1);
    *profile = derive_profile(cx, plan, column);
    if (plan->kind != NODE_PROJECT) {
        double rows = fmax(1, estimate_rows(cx, plan));
        profile->distinct = fmin(profile->distinct, rows);
        profile->origin_left = fmin(profile->origin_left, rows);
    }
    map_put(cx, &cx->estimation->columns, key, profile);
    return *profile;
}

/* ---- Expressions ---- */

static ColumnProfile with_values(ColumnProfile profile, double most) {
    profile.domain = fmax(1, fmin(profile.domain, most));
    profile.distinct = fmin(profile.distinct, profile.domain);
    return profile;
}

/* The most values that a function can have, whatever its argument. */
static double most_values(const Node *call, const ColumnProfile *argument) {
    static const struct {
        const char *name;
        double values;
    } limits[] = {{"quarter", 4},     {"month", 12}, {"day", 31},    {"dayofweek", 7},
                  {"dayofyear", 366}, {"hour", 24},  {"minute", 60}, {"weekofyear", 53}};
    const char *name = call->call.function->name;
    if (strcmp(name, "year") == 0) {
        bool days = argument->ranged && call->call.args.items[0]->type.kind == TYPE_DATE;
        return days ? ceil((argument->high - argument->low + 1) / 365.25) : 50;
    }
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (strcmp(name, limits[i].name) == 0) {
            return limits[i].values;
        }
    }
    return INFINITY;
}

/* An expression has at most a value for each combination of its operands' values. */
static ColumnProfile computed_values(Context *cx, NodeList inputs, Node *expr) {
    ColumnProfile result = unrelated_values(nullptr, 1);
    bool chooses =
        expr->kind == NODE_IF || expr->kind == NODE_CASE_WHEN || expr->kind == NODE_COALESCE;
    FOR_EACH(child, node_children(cx, expr)) {
        if (expr->kind == NODE_IF && child == expr->if_.test) {
            continue;
        }
        ColumnProfile operand =
            column_profile(cx, inputs, child->kind == NODE_WHEN ? child->when.value : child);
        if (!result.origin && operand.origin) {
            result = operand;
        } else if (chooses) {
            result.domain += operand.domain;
            result.distinct += operand.distinct;
        } else {
            result.domain = fmin(result.domain * operand.domain, MOST_ROWS);
            result.distinct = fmin(result.distinct * operand.distinct, MOST_ROWS);
            result.origin =
                operand.origin && operand.origin != result.origin ? expr : result.origin;
            result.origin_left *= result.origin == expr ? operand.origin_left : 1;
        }
    }
    if (expr->kind == NODE_CALL) {
        result = with_values(result, most_values(expr, &result));
    } else if (expr->kind == NODE_REMAINDER && type_is_integral(expr->type) &&
               expr->arithmetic.right->kind == NODE_LITERAL) {
        result = with_values(result, fabs((double)expr->arithmetic.right->literal.value.integer));
    }
    result.ranged &= expr->kind == NODE_CAST && type_is_integral(expr->type) &&
                     type_is_integral(expr->cast.child->type);
    result.statistics = nullptr;
    result.filter = nullptr;
    return result;
}

ColumnProfile column_profile(Context *cx, NodeList inputs, Node *expr) {
    check_stack(cx);
    expr = definition_of(expr);
    if (expr->kind == NODE_COLUMN) {
        FOR_EACH(input, inputs) {
            if (column_set_has(plan_output_set(cx, input), expr->column.id)) {
                return profile_in(cx, input, expr);
            }
        }
    }
    if (expr->kind == NODE_COLUMN || expr->kind == NODE_LITERAL || is_subquery(expr)) {
        return unrelated_values(nullptr,
                                1); /* one value, at least for each row of an outer query */
    }
    if (expr->type.kind == TYPE_BOOLEAN || !deterministic(expr)) {
        return unrelated_values(expr, expr->type.kind == TYPE_BOOLEAN ? 2 : MOST_ROWS);
    }
    return computed_values(cx, inputs, expr);
}
