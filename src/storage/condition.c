/* Decides from minimums, maximums and counts of NULLs whether a filter passes no row or all. */
#include "storage/condition.h"

#include "storage/storage.h"
#include "types/function.h"

typedef enum ConditionKind { ALL_OF, ANY_OF, IS_NULL, WITHIN, AMONG } ConditionKind;

typedef struct Limit {
    Value value; /* NULL for none */
    bool inclusive;
} Limit;

/* NOT is moved down to the leaves, so that "true" is all that a verdict has to track. */
struct Condition {
    ConditionKind kind;
    bool negated;
    const Condition *left, *right; /* either may be NULL, for "can't tell" */
    size_t column;
    Type type;
    Limit low, high;
    const Value *values; /* sorted */
    size_t value_count;
};

typedef struct Builder {
    NodeList columns;
    const Map *places;
} Builder;

Node *without_widening(Node *expr) {
    bool widens = expr->kind == NODE_CAST && type_is_integral(expr->type) &&
                  type_is_integral(expr->cast.child->type) &&
                  expr->cast.child->type.kind <= expr->type.kind;
    return widens ? expr->cast.child : expr;
}

static Node *column_under(Node *node) {
    node = without_widening(node);
    return node->kind == NODE_COLUMN && node->type.kind != TYPE_ARRAY ? node : nullptr;
}

static Condition *leaf(Context *cx, const Builder *builder, ConditionKind kind, Node *operand,
                       bool negated) {
    Node *column = column_under(operand);
    if (!column) {
        return nullptr;
    }
    Condition *condition = NEW(cx, Condition);
    *condition = (Condition){.kind = kind,
                             .negated = negated,
                             .column = column_place(builder->columns, builder->places, column),
                             .type = operand->type,
                             .low = {value_null(), false},
                             .high = {value_null(), false}};
    return condition;
}

static bool is_value_of(const Node *node, Type type) {
    return node->kind == NODE_LITERAL && !node->literal.value.is_null &&
           type_equal(node->type, type);
}

static const Condition *of_comparison(Context *cx, const Builder *builder, Node *node,
                                      bool negated) {
    bool mirrored = node->comparison.left->kind == NODE_LITERAL;
    Node *operand = mirrored ? node->comparison.right : node->comparison.left;
    Node *literal = mirrored ? node->comparison.left : node->comparison.right;
    if (!is_value_of(literal, operand->type) || (negated && node->kind == NODE_EQUAL_NULL_SAFE)) {
        return nullptr;
    }
    Condition *condition = leaf(cx, builder, WITHIN, operand, negated);
    if (condition) {
        bool less = node->kind == NODE_LESS_THAN || node->kind == NODE_LESS_THAN_OR_EQUAL;
        bool greater = node->kind == NODE_GREATER_THAN || node->kind == NODE_GREATER_THAN_OR_EQUAL;
        Limit limit = {literal->literal.value,
                       node->kind != NODE_LESS_THAN && node->kind != NODE_GREATER_THAN};
        if (!(mirrored ? greater : less)) {
            condition->low = limit;
        }
        if (!(mirrored ? less : greater)) {
            condition->high = limit;
        }
    }
    return condition;
}

static const Condition *of_list(Context *cx, const Builder *builder, Node *operand, NodeList items,
                                bool negated) {
    Condition *condition = leaf(cx, builder, AMONG, operand, negated);
    if (!condition || items.count == 0) {
        return nullptr;
    }
    Value *values = NEW_UNINITIALIZED(cx, Value, items.count);
    FOR_EACH(item, items) {
        if (!is_value_of(item, operand->type)) {
            return nullptr;
        }
        values[condition->value_count++] = item->literal.value;
    }
    sort_values(condition->type, values, items.count);
    condition->values = values;
    return condition;
}

/* The strings that start with "ab" are those from "ab" up to, and without, "ac". */
static const Condition *of_prefix(Context *cx, const Builder *builder, NodeList arguments,
                                  bool negated) {
    Node *operand = arguments.items[0];
    Condition *condition = leaf(cx, builder, WITHIN, operand, negated);
    if (!condition || !is_value_of(arguments.items[1], operand->type)) {
        return nullptr;
    }
    const String *prefix = &arguments.items[1]->literal.value.string;
    char *next = string_copy_bytes(cx, string_data(prefix), prefix->length);
    if (prefix->length == 0 || next[prefix->length - 1] == '\xff') {
        return nullptr;
    }
    ((uint8_t *)next)[prefix->length - 1]++;
    condition->low = (Limit){value_string(*prefix), true};
    condition->high = (Limit){value_string(string_view(next, prefix->length)), false};
    return condition;
}

static const Condition *build(Context *cx, const Builder *builder, Node *node, bool negated) {
    check_stack(cx);
    if (is_comparison(node)) {
        return of_comparison(cx, builder, node, negated);
    }
    switch (node->kind) {
    case NODE_AND:
    case NODE_OR: {
        Condition *both = NEW(cx, Condition);
        both->kind = (node->kind == NODE_AND) != negated ? ALL_OF : ANY_OF;
        both->left = build(cx, builder, node->connective.left, negated);
        both->right = build(cx, builder, node->connective.right, negated);
        return both->left || both->right ? both : nullptr;
    }
    case NODE_NOT:
        return build(cx, builder, node->not.child, !negated);
    case NODE_IS_NULL:
        return leaf(cx, builder, IS_NULL, node->is_null.child, negated);
    case NODE_IS_NOT_NULL:
        return leaf(cx, builder, IS_NULL, node->is_not_null.child, !negated);
    case NODE_IN:
        return of_list(cx, builder, node->in.child, node->in.exprs, negated);
    case NODE_IN_SET:
        return of_list(cx, builder, node->in_set.child, node->in_set.values, negated);
    case NODE_COLUMN: {
        Condition *is_true = leaf(cx, builder, WITHIN, node, negated);
        is_true->low = (Limit){value_integer(1), true};
        return is_true;
    }
    case NODE_CALL:
        return strcmp(node->call.function->name, "startswith") == 0
                   ? of_prefix(cx, builder, node->call.args, negated)
                   : nullptr;
    default:
        return nullptr;
    }
}

const Condition *condition_create(Context *cx, Node *filter, NodeList columns, const Map *places) {
    enum { LARGEST_FILTER = 100000 }; /* shared subtrees can make one far larger than its text */
    return filter->size > LARGEST_FILTER && is_connective(filter)
               ? nullptr
               : build(cx, &(Builder){columns, places}, filter, false);
}

/* Whether `value` meets a low limit (`side` is 1) or a high one (-1). */
static bool meets(Type type, Value value, Limit limit, int side) {
    return limit.value.is_null ||
           side * value_compare(type, value, limit.value) >= !limit.inclusive;
}

static Verdict within_verdict(const Condition *condition, Value min, Value max) {
    Type type = condition->type;
    if ((!max.is_null && !meets(type, max, condition->low, 1)) ||
        (!min.is_null && !meets(type, min, condition->high, -1))) {
        return PASSES_NONE;
    }
    bool above = min.is_null ? condition->low.value.is_null : meets(type, min, condition->low, 1);
    bool below =
        max.is_null ? condition->high.value.is_null : meets(type, max, condition->high, -1);
    return above && below ? PASSES_ALL : PASSES_SOME;
}

static Verdict among_verdict(const Condition *condition, Value min, Value max) {
    Type type = condition->type;
    size_t first = 0; /* that is not below `min`, which as NULL is below all */
    for (size_t end = condition->value_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (value_compare(type, condition->values[middle], min) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    if (first == condition->value_count ||
        (!max.is_null && value_compare(type, condition->values[first], max) > 0)) {
        return PASSES_NONE;
    }
    return !min.is_null && value_compare(type, min, max) == 0 ? PASSES_ALL : PASSES_SOME;
}

static Verdict opposite_if(bool negated, Verdict verdict) {
    return negated ? PASSES_ALL - verdict : verdict;
}

/* It recurs no deeper than `build`, which checks the stack. */
Verdict condition_verdict(const Condition *condition, const Bounds *bounds) {
    if (!condition) {
        return PASSES_SOME;
    }
    if (condition->kind == ALL_OF || condition->kind == ANY_OF) {
        Verdict left = condition_verdict(condition->left, bounds);
        Verdict right = condition_verdict(condition->right, bounds);
        return condition->kind == ALL_OF ? MIN(left, right) : MAX(left, right);
    }
    const Bounds *column = &bounds[condition->column];
    bool all_null = column->nulls == column->rows;
    if (condition->kind == IS_NULL) {
        Verdict some = column->nulls == 0 ? PASSES_NONE : PASSES_SOME;
        return opposite_if(condition->negated, all_null ? PASSES_ALL : some);
    }
    if (all_null) {
        return PASSES_NONE;
    }
    Verdict of_values = condition->kind == WITHIN
                            ? within_verdict(condition, column->min, column->max)
                            : among_verdict(condition, column->min, column->max);
    return MIN(opposite_if(condition->negated, of_values),
               column->nulls == 0 ? PASSES_ALL : PASSES_SOME);
}

bool condition_as_range(const Condition *condition, IntegerRange *range) {
    if (!condition || condition->kind != WITHIN || condition->negated ||
        !holds_integers(condition->type)) {
        return false;
    }
    Limit low = condition->low;
    Limit high = condition->high;
    *range = (IntegerRange){condition->column, INT64_MIN, INT64_MAX};
    return (low.value.is_null ||
            !ckd_add(&range->low, integer_of(condition->type, low.value), (int)!low.inclusive)) &&
           (high.value.is_null ||
            !ckd_sub(&range->high, integer_of(condition->type, high.value), (int)!high.inclusive));
}
