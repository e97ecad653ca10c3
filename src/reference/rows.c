/* Comparing, ordering and grouping rows. */
#include "reference/evaluation.h"

#include <stdlib.h>

Row row_of_nulls(Context *cx, size_t width) {
    Row row = {NEW_UNINITIALIZED(cx, Value, width), 0};
    for (size_t i = 0; i < width; i++) {
        row.values[i] = value_null();
    }
    return row;
}

Row rows_side_by_side(Context *cx, Row left, size_t left_width, Row right, size_t right_width) {
    Row row = {NEW_UNINITIALIZED(cx, Value, left_width + right_width), 0};
    for (size_t i = 0; i < left_width + right_width; i++) {
        row.values[i] = i < left_width ? left.values[i] : right.values[i - left_width];
    }
    return row;
}

int compare_by_key(const Node *key, Type type, Value a, Value b) {
    bool is_order = key->kind == NODE_SORT_ORDER;
    if (a.is_null || b.is_null) {
        int order = b.is_null - a.is_null;
        return is_order && !key->sort_order.nulls_first ? -order : order;
    }
    return is_order && !key->sort_order.ascending ? value_compare(type, b, a)
                                                  : value_compare(type, a, b);
}

int compare_rows(NodeList keys, Row a, Row b) {
    int order = 0;
    for (size_t i = 0; order == 0 && i < keys.count; i++) {
        order = compare_by_key(keys.items[i], keys.items[i]->type, a.values[i], b.values[i]);
    }
    return order;
}

bool all_rows_alike(NodeList columns, const Row *rows, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (compare_rows(columns, rows[0], rows[i]) != 0) {
            return false;
        }
    }
    return true;
}

typedef struct Ordering {
    NodeList keys;
    Rows values;
} Ordering;

static int by_keys(const void *left, const void *right, void *argument) {
    const Ordering *ordering = argument;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    int order = compare_rows(ordering->keys, ordering->values.items[a], ordering->values.items[b]);
    return order ? order : (a > b) - (a < b);
}

Groups group_rows(Context *cx, NodeList keys, Rows values) {
    size_t *positions = NEW_UNINITIALIZED(cx, size_t, values.count);
    for (size_t i = 0; i < values.count; i++) {
        positions[i] = i;
    }
    qsort_r(positions, values.count, sizeof *positions, by_keys, &(Ordering){keys, values});
    Groups groups = {};
    for (size_t i = 0; i < values.count; i++) {
        if (i == 0 ||
            compare_rows(keys, values.items[positions[i - 1]], values.items[positions[i]]) != 0) {
            PUSH(cx, groups, (Group){.items = positions + i});
        }
        groups.items[groups.count - 1].count++;
    }
    return groups;
}

Rows rows_of_group(Context *cx, Rows rows, Group group) {
    Rows members = {NEW_UNINITIALIZED(cx, Row, group.count), group.count, group.count};
    for (size_t i = 0; i < group.count; i++) {
        members.items[i] = rows.items[group.items[i]];
    }
    return members;
}
