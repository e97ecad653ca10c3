/* Building, reading and combining arrays. */
#include "expr/functions/library.h"
#include "types/calendar.h"

#include <stdlib.h>

typedef ARRAY(Value) Items;

static Type element_of(const Invocation *call) { return type_element(call->types[0]); }

static Value copy_of(Invocation *call, const Array *parts, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += parts[i].count;
    }
    Value *items = array_space(call, total);
    Value *out = items;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < parts[i].count; j++) {
            *out++ = parts[i].items[j];
        }
    }
    return value_array(items, total);
}

/* ---- Building ---- */

SCALAR(make_array) { return copy_of(call, &(Array){arguments, call->count}, 1); }

REFINE(refine_array) {
    if (!widen_arguments(cx, function, signature)) {
        return false;
    }
    if (signature->result.depth == ARRAY_MAX_DEPTH) {
        return signature_reject(cx, signature, "TOO_DEEPLY_NESTED", "Arrays nest at most %d deep.",
                                ARRAY_MAX_DEPTH);
    }
    signature->result = type_array_of(signature->result);
    return true;
}

static Value chained(Invocation *call, Array arrays) {
    Array *parts = NEW_UNINITIALIZED(call->cx, Array, arrays.count);
    for (size_t i = 0; i < arrays.count; i++) {
        if (arrays.items[i].is_null) {
            return value_null();
        }
        parts[i] = arrays.items[i].array;
    }
    return copy_of(call, parts, arrays.count);
}

Value concat_arrays(Invocation *call, const Value *arguments) {
    return chained(call, (Array){arguments, call->count});
}
SCALAR(flatten) { return chained(call, arguments[0].array); }

REFINE(refine_flatten) {
    signature->result = type_element(signature->wanted[0]);
    return true;
}

/* The variant is the position of the new item among the two parts. */
SCALAR(add_item) {
    Array parts[2];
    parts[!variant_of(call)] = arguments[0].array;
    parts[variant_of(call)] = (Array){&arguments[1], 1};
    return arguments[0].is_null ? value_null() : copy_of(call, parts, 2);
}

SCALAR(array_repeat) {
    if (arguments[1].is_null) {
        return value_null();
    }
    size_t count = MAX(arguments[1].integer, 0);
    Value *items = array_space(call, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = arguments[0];
    }
    return value_array(items, count);
}

/* Months count from the start each time, so that the 31st comes back after a short month. */
static bool sequence_item(const Invocation *call, int64_t start, int64_t step, int64_t position,
                          Int128 *item) {
    bool is_date = call->types[0].kind == TYPE_DATE;
    TypeKind unit = call->count > 2 ? call->types[2].kind : is_date ? TYPE_DAY_TIME : TYPE_BIGINT;
    if (unit != TYPE_YEAR_MONTH) {
        Int128 distance = (Int128)step * position;
        *item = start +
                (is_date ? distance / MICROS_PER_DAY - (distance % MICROS_PER_DAY < 0) : distance);
        return true;
    }
    int32_t date = 0;
    bool valid =
        date_add_months(is_date ? (int32_t)start : timestamp_date(start), step * position, &date);
    *item = is_date ? date : (Int128)date * MICROS_PER_DAY + timestamp_time(start);
    return valid;
}

SCALAR(sequence) {
    int64_t start = arguments[0].integer;
    int64_t stop = arguments[1].integer;
    int64_t unit = type_is_datetime(call->types[0]) ? MICROS_PER_DAY : 1;
    int64_t step = integer_or(call, arguments, 2, start <= stop ? unit : -unit);
    bool by_months = call->count > 2 && call->types[2].kind == TYPE_YEAR_MONTH;
    bool is_date = call->types[0].kind == TYPE_DATE;
    if (start == stop) {
        return copy_of(call, &(Array){arguments, 1}, 1);
    }
    if (step == 0 || (step > 0) != (start < stop) ||
        (is_date && !by_months && step / MICROS_PER_DAY == 0)) {
        return invocation_fail(call, "INVALID_PARAMETER_VALUE.SEQUENCE_STEP",
                               "The step of `sequence` must lead from the start to the stop, and "
                               "be a day or more for dates.");
    }
    Int128 shortest_step = by_months ? (Int128)step * 28 * MICROS_PER_DAY : step;
    Int128 steps = ((Int128)stop - start) * (is_date ? MICROS_PER_DAY : 1) / shortest_step;
    Value *items = array_space(call, (uint64_t)MIN(steps + 1, UINT64_MAX));
    size_t count = 0;
    for (Int128 item = 0; count <= (size_t)steps &&
                          sequence_item(call, start, step, (int64_t)count, &item) &&
                          (step > 0 ? item <= stop : item >= stop);) {
        items[count++] = value_integer((int64_t)item);
    }
    return value_array(items, count);
}

REFINE(refine_sequence) {
    Type *types = signature->wanted;
    bool has_interval = signature->count > 2 && type_is_interval(types[2]);
    Type type = type_widest(types, has_interval ? 2 : signature->count);
    types[0] = types[1] = types[has_interval ? 1 : signature->count - 1] = type;
    signature->result = type_array_of(type);
    bool fits = type_is_datetime(type) ? has_interval || signature->count == 2
                                       : type_is_integral(type) && !has_interval;
    return fits ||
           signature_reject(
               cx, signature, "DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES",
               "`sequence` takes integers, or dates or timestamps and an interval, not (%s).",
               signature_types(cx, signature));
}

/* ---- Reading ---- */

SCALAR(size) { return value_integer((int64_t)arguments[0].array.count); }

/* Counting from 1, or from -1 at the end. The variant allows an index that is out of range. */
SCALAR(element_at) {
    Array array = arguments[0].array;
    int64_t index = arguments[1].integer;
    if (index == 0) {
        return invocation_fail(call, "INVALID_INDEX_OF_ZERO",
                               "Items count from 1, or from -1 at the end.");
    }
    uint64_t at = index > 0 ? (uint64_t)index - 1 : array.count + index;
    if (at < array.count || variant_of(call)) {
        return at < array.count ? array.items[at] : value_null();
    }
    return invocation_fail(
        call, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
        "The index %lld is outside an array of %zu. Use `try_element_at` to get NULL instead.",
        (long long)index, array.count);
}

SCALAR(subscript) {
    Array array = arguments[0].array;
    if ((uint64_t)arguments[1].integer < array.count) {
        return array.items[arguments[1].integer];
    }
    return invocation_fail(
        call, "INVALID_ARRAY_INDEX",
        "The index %lld is outside an array of %zu. Use `get` to get NULL instead.",
        (long long)arguments[1].integer, array.count);
}

SCALAR(slice) {
    Array array = arguments[0].array;
    int64_t start = arguments[1].integer;
    if (start == 0 || arguments[2].integer < 0) {
        return invocation_fail(
            call, start == 0 ? "INVALID_PARAMETER_VALUE.START" : "INVALID_PARAMETER_VALUE.LENGTH",
            "`slice` takes a start that isn't 0 and a length that isn't negative.");
    }
    uint64_t at = start > 0 ? (uint64_t)start - 1 : array.count + start;
    return at < array.count
               ? value_array(array.items + at, MIN((size_t)arguments[2].integer, array.count - at))
               : value_array(nullptr, 0);
}

/* From 1; 0 if it is absent. */
static int64_t position_of(Type element, Array array, Value wanted) {
    for (size_t i = 0; i < array.count; i++) {
        if (value_compare(element, array.items[i], wanted) == 0) {
            return (int64_t)i + 1;
        }
    }
    return 0;
}

static bool has_null(Type element, Array array) {
    return position_of(element, array, value_null()) > 0;
}

SCALAR(array_position) {
    return value_integer(position_of(element_of(call), arguments[0].array, arguments[1]));
}

SCALAR(array_contains) {
    bool found = position_of(element_of(call), arguments[0].array, arguments[1]) > 0;
    return found || !has_null(element_of(call), arguments[0].array) ? value_integer(found)
                                                                    : value_null();
}

REFINE(refine_typed_item) {
    return signature->given[1].kind != TYPE_VOID ||
           signature_reject(cx, signature, "DATATYPE_MISMATCH.NULL_TYPE",
                            "`%s` can't look for an untyped NULL.", function->name);
}

SCALAR(array_extreme) {
    Invocation over_items = *call;
    over_items.count = arguments[0].array.count;
    return over_items.count > 0 ? extreme_value(&over_items, arguments[0].array.items)
                                : value_null();
}

SCALAR(array_join) {
    Text text = text_make(call->cx);
    bool first = true;
    for (size_t i = 0; i < arguments[0].array.count; i++) {
        Value item = arguments[0].array.items[i];
        item = item.is_null && call->count > 2 ? arguments[2] : item;
        if (!item.is_null) {
            text_add_bytes(&text, string_data(&arguments[1].string),
                           first ? 0 : arguments[1].string.length);
            value_format(&text, call->result, item);
            first = false;
        }
        check_result_size(call, text.length, "bytes");
    }
    return value_of_text(&text);
}

/* ---- Order ---- */

Value reverse_array(Invocation *call, const Value *arguments) {
    Array array = arguments[0].array;
    Value *items = array_space(call, array.count);
    for (size_t i = 0; i < array.count; i++) {
        items[i] = array.items[array.count - 1 - i];
    }
    return value_array(items, array.count);
}

typedef struct Order {
    Type element;
    int direction, null_direction;
} Order;

static int compare_items(const void *left, const void *right, void *argument) {
    const Order *order = argument;
    const Value *a = left;
    const Value *b = right;
    return value_compare(order->element, *a, *b) *
           (a->is_null || b->is_null ? order->null_direction : order->direction);
}

/* NULL is the smallest, unless the variant is -1. */
SCALAR(sort_array) {
    Value sorted = copy_of(call, &arguments[0].array, 1);
    int direction = integer_or(call, arguments, 1, true) ? 1 : -1;
    qsort_r((Value *)sorted.array.items, sorted.array.count, sizeof(Value), compare_items,
            &(Order){element_of(call), direction, direction * variant_of(call)});
    return sorted;
}

/* ---- Arrays as sets ---- */

typedef struct ItemSet {
    Type element;
    const Value **slots;
    size_t mask;
} ItemSet;

static ItemSet set_with_room(Invocation *call, size_t count) {
    size_t size = 8;
    while (size < 2 * count) {
        size *= 2;
    }
    return (ItemSet){element_of(call), NEW_ARRAY(call->cx, const Value *, size), size - 1};
}

static const Value **slot_of(ItemSet set, const Value *item) {
    size_t at = value_hash(set.element, *item) & set.mask;
    while (set.slots[at] && value_compare(set.element, *set.slots[at], *item) != 0) {
        at = (at + 1) & set.mask;
    }
    return &set.slots[at];
}

enum { KEEP_ALL, KEEP_COMMON, KEEP_OWN };

/* The first occurrences in `array`, of all items or by whether `other` has them. */
static Array distinct_items(Invocation *call, Array array, Array other, int kept) {
    ItemSet others = set_with_room(call, other.count);
    for (size_t i = 0; i < other.count; i++) {
        *slot_of(others, &other.items[i]) = &other.items[i];
    }
    ItemSet seen = set_with_room(call, array.count);
    Items items = {};
    for (size_t i = 0; i < array.count; i++) {
        const Value **slot = slot_of(seen, &array.items[i]);
        if (!*slot && (*slot_of(others, &array.items[i]) != nullptr) == (kept == KEEP_COMMON)) {
            PUSH(call->cx, items, array.items[i]);
        }
        *slot = &array.items[i];
    }
    return (Array){items.items, items.count};
}

SCALAR(set_operation) {
    bool all = variant_of(call) == KEEP_ALL;
    Array array = all ? concat_arrays(call, arguments).array : arguments[0].array;
    return (Value){.array =
                       distinct_items(call, array, all ? (Array){nullptr, 0} : arguments[1].array,
                                      variant_of(call))};
}

SCALAR(arrays_overlap) {
    Type element = element_of(call);
    Array a = arguments[0].array;
    Array b = arguments[1].array;
    Array common = distinct_items(call, a, b, KEEP_COMMON);
    bool found = common.count > has_null(element, common);
    bool unknown = a.count > 0 && b.count > 0 && (has_null(element, a) || has_null(element, b));
    return found || !unknown ? value_integer(found) : value_null();
}

/* With no second argument, the NULLs go. */
SCALAR(array_remove) {
    Items items = {};
    for (size_t i = 0; i < arguments[0].array.count; i++) {
        Value item = arguments[0].array.items[i];
        if (value_compare(element_of(call), item, call->count > 1 ? arguments[1] : value_null()) !=
            0) {
            PUSH(call->cx, items, item);
        }
    }
    return value_array(items.items, items.count);
}

// clang-format off
const Function array_functions[] = {
    FUNCTION("array", "any* -> _", make_array, TRAIT_NEVER_NULL, .refine = refine_array),
    FUNCTION("flatten", "=[array] -> _", flatten, PARTIAL, .refine = refine_flatten),
    FUNCTION("array_append", "[T], T -> [T]", add_item, TRAIT_ADDS_NO_NULL, .variant = 1),
    FUNCTION("array_prepend", "[T], T -> [T]", add_item, TRAIT_ADDS_NO_NULL, .variant = 0),
    FUNCTION("array_repeat", "T, int -> [T]", array_repeat, TRAIT_ADDS_NO_NULL | FAILS, .can_fail = size_is_open),
    FUNCTION("sequence", "any, any, any? -> _", sequence, STRICT | FAILS, .refine = refine_sequence),
    FUNCTION("size", "array -> int", size, STRICT, .aliases = "cardinality array_size"),
    FUNCTION("element_at", "[T], int -> T", element_at, PARTIAL | FAILS),
    FUNCTION("try_element_at", "[T], int -> T", element_at, PARTIAL | FAILS, .variant = true),
    FUNCTION("subscript", "[T], integral -> T", subscript, PARTIAL | FAILS),
    FUNCTION("get", "[T], int -> T", subscript, TRYING),
    FUNCTION("slice", "array, int, int -> same", slice, STRICT | FAILS),
    FUNCTION("array_position", "[T], T -> bigint", array_position, STRICT, .refine = refine_typed_item),
    FUNCTION("array_contains", "[T], T -> boolean", array_contains, PARTIAL, .refine = refine_typed_item),
    FUNCTION("array_min", "[T] -> T", array_extreme, PARTIAL, .variant = -1),
    FUNCTION("array_max", "[T] -> T", array_extreme, PARTIAL, .variant = 1),
    FUNCTION("array_join", "[string], string, string? -> string", array_join, STRICT),
    FUNCTION("sort_array", "array, =boolean? -> same", sort_array, STRICT, .variant = 1),
    FUNCTION("array_sort", "array -> same", sort_array, STRICT, .variant = -1),
    FUNCTION("array_distinct", "array -> same", set_operation, STRICT, .variant = KEEP_ALL),
    FUNCTION("array_union", "[T], [T] -> [T]", set_operation, STRICT, .variant = KEEP_ALL),
    FUNCTION("array_intersect", "[T], [T] -> [T]", set_operation, STRICT, .variant = KEEP_COMMON),
    FUNCTION("array_except", "[T], [T] -> [T]", set_operation, STRICT, .variant = KEEP_OWN),
    FUNCTION("arrays_overlap", "[T], [T] -> boolean", arrays_overlap, PARTIAL),
    FUNCTION("array_remove", "[T], T -> [T]", array_remove, STRICT),
    FUNCTION("array_compact", "array -> same", array_remove, STRICT),
    {},
};
// clang-format on
