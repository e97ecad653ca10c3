/* What a filter says about rows of which only bounds are known. */
#ifndef PLANLAB_STORAGE_CONDITION_H
#define PLANLAB_STORAGE_CONDITION_H

#include "base/map.h"
#include "storage/source.h"
#include "tree/node.h"

/* On how many of the rows the filter is true. The middle one is always a safe answer. */
typedef enum Verdict { PASSES_NONE, PASSES_SOME, PASSES_ALL } Verdict;

typedef struct Condition Condition;

/* `places` maps the id of each column to its place among those of `columns`. The result is NULL if
 * no bounds could decide anything. */
const Condition *condition_create(Context *cx, Node *filter, NodeList columns, const Map *places);

/* `bounds` has an item for each place that the filter uses. */
Verdict condition_verdict(const Condition *condition, const Bounds *bounds);

/* What lies under a cast to a wider integer, which can't fail and leaves a Value as it is. */
Node *without_widening(Node *expr);

/* Both limits belong to it. */
typedef struct IntegerRange {
    size_t column;
    int64_t low, high;
} IntegerRange;

/* Whether the filter is true exactly where a column of up to 64 bits lies within a range. */
bool condition_as_range(const Condition *condition, IntegerRange *range);

/* `places` holds addresses within `columns`, since a Map can't hold a zero. */
static inline size_t column_place(NodeList columns, const Map *places, const Node *column) {
    return (size_t)((Node **)map_get(places, (uint64_t)column->column.id) - columns.items);
}

/* Whether values of the type are held as integers of up to 64 bits; and one of them as such. */
static inline bool holds_integers(Type type) {
    return type_layout(type) <= LAYOUT_INT64 && type.kind != TYPE_VOID &&
           type.kind != TYPE_UNSUPPORTED;
}

static inline int64_t integer_of(Type type, Value value) {
    return type.kind == TYPE_DECIMAL ? (int64_t)value.decimal : value.integer;
}

static inline Value integer_as_value(Type type, int64_t integer) {
    return type.kind == TYPE_DECIMAL ? value_decimal(integer) : value_integer(integer);
}

#endif
