/* The rule language's functions on values and lists of any type. */
#include "rewrite/support.h"

#include <inttypes.h>
#include <stdlib.h>

static char *item_at(const Shape *shape, AnyList list, size_t index) {
    return (char *)list.items + index * shape->size;
}

static AnyList with_room(Context *cx, const Shape *shape, size_t count) {
    return (AnyList){allocate(cx, array_size(count, shape->size)), 0};
}

static void add_items(const Shape *shape, AnyList *list, const void *items, size_t count) {
    if (count) {
        memcpy(item_at(shape, *list, list->count), items, count * shape->size);
        list->count += count;
    }
}

bool rule_equal(const Shape *shape, const void *a, const void *b) {
    if (shape->form == SHAPE_ITEM) {
        return field_items_equal(shape->item, a, b, OWN_TYPE);
    }
    bool equal = true;
    if (shape->form == SHAPE_TUPLE) {
        for (size_t i = 0; equal && shape->parts[i]; i++) {
            equal = rule_equal(shape->parts[i], (const char *)a + shape->offsets[i],
                               (const char *)b + shape->offsets[i]);
        }
        return equal;
    }
    const AnyList *left = a;
    const AnyList *right = b;
    const Shape *item = shape->parts[0];
    equal = left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        equal = rule_equal(item, item_at(item, *left, i), item_at(item, *right, i));
    }
    return equal;
}

AnyList list_copy(Context *cx, size_t item_size, const void *items, size_t count) {
    return (AnyList){memcpy(allocate(cx, count * item_size), items, count * item_size), count};
}

AnyList list_flatten(Context *cx, const Shape *shape, AnyList lists) {
    const AnyList *parts = lists.items;
    size_t count = 0;
    for (size_t i = 0; i < lists.count; i++) {
        count += parts[i].count;
    }
    AnyList result = with_room(cx, shape, count);
    for (size_t i = 0; i < lists.count; i++) {
        add_items(shape, &result, parts[i].items, parts[i].count);
    }
    return result;
}

AnyList list_concat(Context *cx, const Shape *shape, AnyList first, AnyList second) {
    return list_flatten(cx, shape, (AnyList){(AnyList[]){first, second}, 2});
}

int64_t list_find(const Shape *shape, AnyList list, const void *item) {
    for (size_t i = 0; i < list.count; i++) {
        if (rule_equal(shape, item_at(shape, list, i), item)) {
            return (int64_t)i;
        }
    }
    return -1;
}

AnyList list_filter(Context *cx, const Shape *shape, AnyList list, AnyList others,
                    bool keep_members) {
    AnyList result = with_room(cx, shape, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const char *item = item_at(shape, list, i);
        add_items(shape, &result, item, (list_find(shape, others, item) >= 0) == keep_members);
    }
    return result;
}

AnyList list_distinct(Context *cx, const Shape *shape, AnyList list) {
    AnyList result = with_room(cx, shape, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const char *item = item_at(shape, list, i);
        add_items(shape, &result, item, list_find(shape, result, item) < 0);
    }
    return result;
}

AnyList list_reverse(Context *cx, const Shape *shape, AnyList list) {
    AnyList result = with_room(cx, shape, list.count);
    for (size_t i = list.count; i-- > 0;) {
        add_items(shape, &result, item_at(shape, list, i), 1);
    }
    return result;
}

AnyList list_slice(const Shape *shape, AnyList list, int64_t start, int64_t end) {
    start = MAX(start, 0);
    end = MIN(end, (int64_t)list.count);
    return start < end ? (AnyList){item_at(shape, list, start), end - start} : (AnyList){};
}

const void *list_at(Context *cx, const Shape *shape, AnyList list, int64_t index) {
    if ((uint64_t)index >= list.count) {
        raise_error(cx, "INVALID_RULE_RESULT", "A rule asks for item %" PRId64 " of a list of %zu.",
                    index, list.count);
    }
    return item_at(shape, list, index);
}

AnyList list_zip(Context *cx, const Shape *pair, AnyList first, AnyList second) {
    AnyList result = with_room(cx, pair, MIN(first.count, second.count));
    for (; result.count < MIN(first.count, second.count); result.count++) {
        for (int side = 0; side < 2; side++) {
            const Shape *part = pair->parts[side];
            memcpy(item_at(pair, result, result.count) + pair->offsets[side],
                   item_at(part, side ? second : first, result.count), part->size);
        }
    }
    return result;
}

typedef struct Ranked {
    int64_t integer;
    double real;
    size_t index;
} Ranked;

static int by_key(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
    int order = a->integer != b->integer
                    ? (a->integer < b->integer ? -1 : 1)
                    : value_compare(type_of(TYPE_DOUBLE), value_real(a->real), value_real(b->real));
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

AnyList list_sort_by(Context *cx, const Shape *shape, AnyList list, AnyList keys,
                     FieldKind key_kind) {
    if (keys.count != list.count) {
        raise_error(cx, "INVALID_RULE_RESULT", "A rule sorts %zu items by %zu keys.", list.count,
                    keys.count);
    }
    Ranked *ranked = NEW_ARRAY(cx, Ranked, list.count);
    for (size_t i = 0; i < list.count; i++) {
        ranked[i].index = i;
        if (key_kind == FIELD_INT) {
            ranked[i].integer = ((const int64_t *)keys.items)[i];
        } else {
            ranked[i].real = ((const double *)keys.items)[i];
        }
    }
    qsort(ranked, list.count, sizeof *ranked, by_key);
    AnyList result = with_room(cx, shape, list.count);
    for (size_t i = 0; i < list.count; i++) {
        add_items(shape, &result, item_at(shape, list, ranked[i].index), 1);
    }
    return result;
}

IntList list_range(Context *cx, int64_t start, int64_t end) {
    size_t count = start < end ? (uint64_t)end - (uint64_t)start : 0;
    IntList range = {NEW_UNINITIALIZED(cx, int64_t, count), count};
    for (size_t i = 0; i < count; i++) {
        range.items[i] = start + (int64_t)i;
    }
    return range;
}

static bool has_answer(Context *cx, Fold fold, size_t count) {
    if (!count && fold != FOLD_SUM) {
        rewrite_decline(cx);
    }
    return count > 0;
}

int64_t list_fold_ints(Context *cx, Fold fold, IntList numbers) {
    int64_t result = has_answer(cx, fold, numbers.count) ? numbers.items[0] : 0;
    for (size_t i = 1; i < numbers.count; i++) {
        int64_t next = numbers.items[i];
        result = fold == FOLD_SUM   ? rule_add(cx, result, next)
                 : fold == FOLD_MIN ? MIN(result, next)
                                    : MAX(result, next);
    }
    return result;
}

double list_fold_floats(Context *cx, Fold fold, AnyList numbers) {
    const double *items = numbers.items;
    double result = has_answer(cx, fold, numbers.count) ? items[0] : 0;
    for (size_t i = 1; i < numbers.count; i++) {
        result = fold == FOLD_SUM   ? result + items[i]
                 : fold == FOLD_MIN ? MIN(result, items[i])
                                    : MAX(result, items[i]);
    }
    return result;
}
