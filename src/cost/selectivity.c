/* Selectivities from statistics. Conjuncts count as independent, but for those on the same column
 * and for the keys between the same two tables. */
#include "cost/selectivity.h"

#include "tree/properties.h"

#include <math.h>

/* What a condition keeps when statistics have nothing to say. */
static const double UNKNOWN_CONDITION = 0.25, UNKNOWN_COMPARISON = 1.0 / 3, UNKNOWN_NULL = 0.1;

/* No more conjuncts than this are related to each other, so that long lists take linear time. */
enum { RELATED = 12 };

/* The share of a filter's surviving sample rows whose key lies in the other's range, or `expected`
 * if they could be so by chance. With no survivors, a filter is taken to look for rows that join.
 */
static double share_in_range(Context *cx, const ColumnProfile *key, const ColumnProfile *other,
                             double expected) {
    Selection survivors = key->filter->survivors;
    const Vector *sample = column_sample(cx, key->origin->relation.table, key->ordinal);
    double inside = 0;
    for (size_t i = 0; i < survivors.count; i++) {
        double position = 0;
        inside += value_position(sample->type, vector_get(sample, selected_row(survivors, i)),
                                 &position) &&
                  position >= other->low && position <= other->high;
    }
    double count = (double)survivors.count;
    double by_chance = expected * count;
    if (inside < count && fabs(inside - by_chance) <= 2 * sqrt(by_chance) + 1) {
        return expected;
    }
    return (inside + 0.5) / (count + 0.5);
}

/* A calendar may span centuries while the sales span five years. A filter on the year then keeps a
 * far greater share of the days that join than of all days, and a filter on the month does not. */
double key_domain(Context *cx, const ColumnProfile *key, const ColumnProfile *other) {
    if (!key->filter || !key->ranged || !other->ranged || key->high <= key->low) {
        return key->domain;
    }
    double overlap =
        (fmin(key->high, other->high) - fmax(key->low, other->low)) / (key->high - key->low);
    if (overlap <= 0 || overlap > 0.5) {
        return key->domain;
    }
    return fmax(key->distinct, key->domain * overlap / share_in_range(cx, key, other, overlap));
}

double composite_correction(const ColumnProfile *a, const ColumnProfile *b, double product,
                            double least) {
    /* Statistics don't tell which table the keys identify; the geometric mean errs least. */
    double together = 1 / sqrt(a->origin_rows * b->origin_rows);
    return fmin(least, fmax(product, together)) / product;
}

/* The equalities between the columns of two origins. */
typedef struct KeyGroup {
    ColumnProfile a, b;
    double product, least;
} KeyGroup;

typedef struct Conjunction {
    NodeList inputs;
    struct {
        int64_t id;
        ColumnProfile profile;
    } columns[RELATED];
    KeyGroup keys[RELATED];
    size_t column_count, key_count;
} Conjunction;

static double column_test(Context *cx, Conjunction *all, Node *column, Node *cond) {
    size_t i = 0;
    while (i < all->column_count && all->columns[i].id != column->column.id) {
        i++;
    }
    if (i == all->column_count) {
        i = MIN(i, RELATED - 1);
        all->column_count = i + 1;
        all->columns[i].id = column->column.id;
        all->columns[i].profile = column_profile(cx, all->inputs, column);
    }
    return narrow_column(&all->columns[i].profile, cond);
}

static double equality(Context *cx, Conjunction *all, Node *cond) {
    ColumnProfile a = column_profile(cx, all->inputs, cond->comparison.left);
    ColumnProfile b = column_profile(cx, all->inputs, cond->comparison.right);
    double share = 1 / fmax(key_domain(cx, &a, &b), key_domain(cx, &b, &a));
    if (cond->kind == NODE_EQUAL_TO) {
        share *= fmax((1 - a.null_share) * (1 - b.null_share), 1e-6);
    }
    if (!a.origin || !b.origin || a.origin == b.origin) {
        return share;
    }
    for (size_t i = 0; i < all->key_count; i++) {
        KeyGroup *group = &all->keys[i];
        if ((group->a.origin == a.origin && group->b.origin == b.origin) ||
            (group->a.origin == b.origin && group->b.origin == a.origin)) {
            group->product = fmax(group->product * share, 1 / MOST_ROWS);
            group->least = fmin(group->least, share);
            return 1;
        }
    }
    if (all->key_count == RELATED) {
        return share;
    }
    all->keys[all->key_count++] = (KeyGroup){a, b, share, share};
    return 1;
}

static double alone(Context *cx, NodeList inputs, Node *cond) {
    return conds_selectivity(cx, inputs, nodes_conjuncts(cx, (NodeList){&cond, 1}));
}

/* The branches of an OR, if each is an AND; else 0. */
static size_t conjunctive_branches(Context *cx, const Node *cond) {
    check_stack(cx);
    if (cond->kind != NODE_OR) {
        return cond->kind == NODE_AND;
    }
    size_t right = conjunctive_branches(cx, cond->connective.right);
    size_t left = right ? conjunctive_branches(cx, cond->connective.left) : 0;
    return left ? left + right : 0;
}

static double other_condition(Context *cx, NodeList inputs, Node *cond) {
    switch (cond->kind) {
    case NODE_LITERAL:
        return !cond->literal.value.is_null && cond->literal.value.integer;
    case NODE_NOT:
        return fmax(1 - alone(cx, inputs, cond->not.child), 0.01);
    case NODE_OR: {
        /* From such branches the optimizer has derived a filter for each side of a join. What is
         * left to chance is that both sides meet the same branch. */
        size_t branches = inputs.count > 1 ? conjunctive_branches(cx, cond) : 0;
        if (branches) {
            return 1 / (double)branches;
        }
        double left = alone(cx, inputs, cond->connective.left);
        double right = alone(cx, inputs, cond->connective.right);
        return left + right - left * right;
    }
    case NODE_IN:
        return fmin(1, (double)cond->in.exprs.count /
                           column_profile(cx, inputs, cond->in.child).domain);
    case NODE_IN_SET:
        return fmin(1, (double)cond->in_set.values.count /
                           column_profile(cx, inputs, cond->in_set.child).domain);
    case NODE_IS_NULL:
        return UNKNOWN_NULL;
    case NODE_IS_NOT_NULL:
        return 1 - UNKNOWN_NULL;
    case NODE_COLUMN:
        return 0.5;
    default:
        return is_comparison(cond) ? UNKNOWN_COMPARISON : UNKNOWN_CONDITION;
    }
}

double conds_selectivity(Context *cx, NodeList inputs, NodeList conds) {
    check_stack(cx);
    Conjunction all;
    all.inputs = inputs;
    all.column_count = all.key_count = 0;
    double share = 1;
    FOR_EACH(cond, conds) {
        Node *column = tested_column(cond);
        share *= column              ? column_test(cx, &all, column, cond)
                 : is_equality(cond) ? equality(cx, &all, cond)
                                     : other_condition(cx, inputs, cond);
    }
    for (size_t i = 0; i < all.key_count; i++) {
        const KeyGroup *keys = &all.keys[i];
        share *=
            keys->product * composite_correction(&keys->a, &keys->b, keys->product, keys->least);
    }
    return share;
}

double matched_share(Context *cx, NodeList left, Node *right, NodeList on) {
    NodeList inputs = nodes_append(cx, left, right);
    double matches = estimate_rows(cx, right) * conds_selectivity(cx, inputs, on);
    /* The matches fall on the left rows at random, but only on those whose keys occur on the right;
     * the rows of a unique key never fall together. */
    double present = 1;
    bool unique = false;
    FOR_EACH(cond, on) {
        if (!is_equality(cond)) {
            continue;
        }
        bool mirrored = expr_bound_by(cx, (NodeList){&cond->comparison.left, 1}, right);
        Node *operands[] = {cond->comparison.left, cond->comparison.right};
        ColumnProfile ours = column_profile(cx, inputs, operands[mirrored]);
        ColumnProfile theirs = column_profile(cx, inputs, operands[!mirrored]);
        double domain = fmax(key_domain(cx, &ours, &theirs), key_domain(cx, &theirs, &ours));
        present *= fmin(1, theirs.distinct / domain);
        unique |= theirs.domain >= 0.9 * theirs.origin_rows;
    }
    return unique ? fmin(present, matches) : present * -expm1(-matches / fmax(present, 1e-12));
}

static uint64_t conds_hash(NodeList conds) {
    uint64_t hash = 0;
    FOR_EACH(cond, conds) { hash += node_hash(cond); }
    return hash;
}

void remember_selectivity(Context *cx, NodeList on, double selectivity) {
    if (on.count) {
        double *kept = NEW(cx, double);
        *kept = selectivity;
        map_put(cx, &cx->estimation->selectivities, conds_hash(on), kept);
    }
}

double join_selectivity(Context *cx, Node *join) {
    const double *kept = map_get(&cx->estimation->selectivities, conds_hash(join->join.on));
    return kept
               ? *kept
               : conds_selectivity(cx, NODES(cx, join->join.left, join->join.right), join->join.on);
}
