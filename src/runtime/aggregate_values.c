/* The accumulators that keep one value: the least or greatest, or the first or last. */
#include "runtime/aggregate.h"

#include "runtime/states.h"

/* ---- One word: min, max, and the boolean and bitwise folds ---- */

ALWAYS_INLINE void fold_rows(FunctionId id, States states, const GroupId *groups,
                             const int64_t *words, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        fold_into(id, state_of(states, groups, selected_row(selection, i)), words[i]);
    }
}

static void update_word(Context *, const Aggregate *call, States states, const GroupId *groups,
                        const Vector *arguments, Selection selection) {
    int64_t space[BATCH_ROWS];
    const int64_t *words = key_words(arguments, selection, space);
    if (call->id != AGGREGATE_MIN && call->id != AGGREGATE_MAX) {
        fold_rows(call->id, states, groups, words, selection);
    } else if (!groups && selection.count) {
        WordRange range = words_range(words, nullptr, selection.count);
        fold_into(call->id, (Folded *)states.first,
                  call->id == AGGREGATE_MIN ? range.min : range.max);
    } else if (call->id == AGGREGATE_MIN) {
        fold_rows(AGGREGATE_MIN, states, groups, words, selection);
    } else {
        fold_rows(AGGREGATE_MAX, states, groups, words, selection);
    }
}

static void combine_word(Context *, const Aggregate *call, void *into, const void *from) {
    if (((const Folded *)from)->seen) {
        fold_into(call->id, into, ((const Folded *)from)->word);
    }
}

static void finish_word(Context *, const Aggregate *, States states, Selection selection,
                        Vector *result) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        const Folded *state = (const Folded *)(states.first + row * states.stride);
        word_store(result->values, result->layout, row, state->word);
        result->nulls[row] = !state->seen;
    }
}

const Accumulator word_accumulator = {sizeof(Folded), update_word, combine_word, finish_word,
                                      false};

/* ---- The least or greatest wide decimal ---- */

typedef struct __attribute__((packed, aligned(8))) Extreme {
    Int128 digits;
    bool seen;
} Extreme;

static inline void keep_extreme(FunctionId id, Extreme *state, Int128 digits) {
    if (!state->seen || (id == AGGREGATE_MIN ? digits < state->digits : digits > state->digits)) {
        *state = (Extreme){digits, true};
    }
}

static void update_wide(Context *, const Aggregate *call, States states, const GroupId *groups,
                        const Vector *arguments, Selection selection) {
    const Vector values = *arguments;
    FunctionId id = call->id;
    FOR_NTH_ROW(i, row, selection,
                keep_extreme(id, state_of(states, groups, row), key_wide(&values, row)));
}

static void combine_wide(Context *, const Aggregate *call, void *into, const void *from) {
    if (((const Extreme *)from)->seen) {
        keep_extreme(call->id, into, ((const Extreme *)from)->digits);
    }
}

static Value wide_result(Context *, const Aggregate *, const Extreme *state) {
    return state->seen ? value_decimal(state->digits) : value_null();
}

FINISH_EACH(finish_wide, wide_result)

const Accumulator wide_accumulator = {sizeof(Extreme), update_wide, combine_wide, finish_wide,
                                      false};

/* ---- One value of any type ---- */

typedef struct Choice {
    Cell cell;
    char *
        room; /* for the bytes of a string or the items of an array, reused as the choice changes */
    uint32_t room_size;
    bool is_null, seen;
} Choice;

static Value chosen(const Choice *choice) {
    return cell_value(&choice->cell, choice->is_null || !choice->seen);
}

static size_t aligned_size(size_t size) {
    return (size + ARENA_ALIGNMENT - 1) & -(size_t)ARENA_ALIGNMENT;
}

static bool is_long_string(Type type, const Value *value) {
    return !value->is_null && type_is_bytes(type) && value->string.length > STRING_INLINE;
}

/* The room for all that a value points to. */
static size_t room_for(Type type, const Value *value) {
    if (value->is_null || type.kind != TYPE_ARRAY) {
        return is_long_string(type, value) ? aligned_size(value->string.length) : 0;
    }
    size_t size = value->array.count * sizeof(Value);
    for (size_t i = 0; i < value->array.count; i++) {
        size += room_for(type_element(type), &value->array.items[i]);
    }
    return size;
}

/* Makes the value point to copies in `room`, and returns their end. */
static char *move_into(char *room, Type type, Value *value) {
    if (is_long_string(type, value)) {
        value->string.pointer = memcpy(room, value->string.pointer, value->string.length);
        return room + aligned_size(value->string.length);
    }
    if (!value->is_null && type.kind == TYPE_ARRAY && value->array.count) {
        size_t size = value->array.count * sizeof(Value);
        Value *items = memcpy(room, value->array.items, size);
        value->array.items = items;
        room += size;
        for (size_t i = 0; i < value->array.count; i++) {
            room = move_into(room, type_element(type), &items[i]);
        }
    }
    return room;
}

static void choose(Context *cx, Choice *choice, const Vector *vector, size_t row) {
    Value value = vector_get(vector, row);
    size_t size = vector->stable ? 0 : room_for(vector->type, &value);
    if (size > choice->room_size) {
        size_t capacity = MAX(size, 2 * (size_t)choice->room_size);
        choice->room = allocate(cx, capacity);
        choice->room_size = (uint32_t)MIN(capacity, UINT32_MAX);
    }
    if (size) {
        move_into(choice->room, vector->type, &value);
    }
    choice->cell = cell_of(value);
    choice->is_null = value.is_null;
    choice->seen = true;
}

static void adopt_choice(Choice *into, const Choice *from) {
    *into = (Choice){.cell = from->cell, .is_null = from->is_null, .seen = true};
}

/* Whether a later value displaces the choice, given how it compares with it. */
static bool displaces(FunctionId id, int order) {
    switch (id) {
    case AGGREGATE_MIN:
        return order < 0;
    case AGGREGATE_MAX:
        return order > 0;
    case AGGREGATE_MIN_BY:
        return order <= 0;
    case AGGREGATE_MAX_BY:
        return order >= 0;
    default:
        return id == AGGREGATE_LAST;
    }
}

static bool is_ranked(FunctionId id) { return id <= AGGREGATE_MAX_BY; }

static bool row_displaces(FunctionId id, const Choice *choice, const Vector *vector, size_t row) {
    if (!choice->seen || !is_ranked(id)) {
        return !choice->seen || displaces(id, 0);
    }
    if (vector->layout == LAYOUT_STRING) {
        return displaces(
            id, key_strings_compare(key_string(vector, row), (const String *)&choice->cell));
    }
    return displaces(id, value_compare(vector->type, vector_get(vector, row), chosen(choice)));
}

static bool choice_displaces(FunctionId id, Type type, const Choice *choice, const Choice *later) {
    if (!choice->seen || !later->seen) {
        return later->seen;
    }
    return displaces(id, is_ranked(id) ? value_compare(type, chosen(later), chosen(choice)) : 0);
}

static void update_choice(Context *cx, const Aggregate *call, States states, const GroupId *groups,
                          const Vector *arguments, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        Choice *choice = fetch_state(states, groups, selection, i);
        if (row_displaces(call->id, choice, arguments, row)) {
            choose(cx, choice, arguments, row);
        }
    }
}

static void combine_choice(Context *, const Aggregate *call, void *into, const void *from) {
    if (choice_displaces(call->id, call->types[0], into, from)) {
        adopt_choice(into, from);
    }
}

static Value choice_result(Context *, const Aggregate *, const Choice *choice) {
    return chosen(choice);
}

FINISH_EACH(finish_choice, choice_result)

const Accumulator choice_accumulator = {sizeof(Choice), update_choice, combine_choice,
                                        finish_choice, false};

/* The state of min_by and max_by is two choices: the value, and then its key. */
static void update_keyed(Context *cx, const Aggregate *call, States states, const GroupId *groups,
                         const Vector *arguments, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        Choice *pair = fetch_state(states, groups, selection, i);
        if (row_displaces(call->id, &pair[1], &arguments[1], row)) {
            choose(cx, &pair[0], &arguments[0], row);
            choose(cx, &pair[1], &arguments[1], row);
        }
    }
}

static void combine_keyed(Context *, const Aggregate *call, void *into, const void *from) {
    Choice *pair = into;
    const Choice *later = from;
    if (choice_displaces(call->id, call->types[1], &pair[1], &later[1])) {
        adopt_choice(&pair[0], &later[0]);
        adopt_choice(&pair[1], &later[1]);
    }
}

const Accumulator keyed_choice_accumulator = {2 * sizeof(Choice), update_keyed, combine_keyed,
                                              finish_choice, false};
