/* The accumulators that keep all values: lists, sets and percentiles. */
#include "runtime/aggregate.h"

#include <math.h>

/* The values of `before`, of `middle`, and then its own. Two lists join without a copy. */
typedef struct Rope {
    const struct Rope *before, *middle;
    uint32_t count, capacity;
    Cell cells[];
} Rope;

typedef struct List {
    Rope *rope;
    size_t count;
} List;

static Rope *rope_create(Context *cx, const Rope *before, const Rope *middle, size_t capacity) {
    Rope *rope = allocate(cx, sizeof *rope + capacity * sizeof(Cell));
    *rope = (Rope){before, middle, 0, (uint32_t)capacity};
    return rope;
}

static inline const Cell *list_add(Context *cx, List *list, const Vector *vector, size_t row) {
    if (!list->rope || list->rope->count == list->rope->capacity) {
        list->rope = rope_create(cx, list->rope, nullptr, MIN(list->count + 1, 256));
    }
    Value value = vector_get(vector, row);
    if (!vector->stable && vector->layout >= LAYOUT_STRING) {
        value = value_copy(cx, cx->arena, vector->type, value);
    }
    Cell *cell = &list->rope->cells[list->rope->count++];
    *cell = cell_of(value);
    list->count++;
    return cell;
}

static void update_list(Context *cx, const Aggregate *, States states, const GroupId *groups,
                        const Vector *arguments, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        list_add(cx, state_of(states, groups, row), arguments, row);
    }
}

static void combine_list(Context *cx, const Aggregate *, void *into, const void *from) {
    List *list = into;
    const List *more = from;
    if (more->count) {
        list->rope = rope_create(cx, list->rope, more->rope, 0);
        list->count += more->count;
    }
}

/* Copies the first `size` bytes of each cell to an array of items that are `stride` apart. */
static void unwind(Context *cx, const List *list, char *items, size_t stride, size_t size) {
    ARRAY(const Rope *) waiting = {};
    size_t next = list->count;
    for (const Rope *rope = list->rope; next > 0;) {
        for (size_t i = rope->count; i-- > 0;) {
            memcpy(items + --next * stride, &rope->cells[i], size);
        }
        if (rope->middle && rope->before) {
            PUSH(cx, waiting, rope->before);
        }
        rope = rope->middle ? rope->middle : rope->before;
        if (!rope && waiting.count) {
            rope = waiting.items[--waiting.count];
        }
    }
}

/* A hash table of cells, at most half full. */
typedef struct CellTable {
    const Cell **slots;
    size_t count, capacity;
} CellTable;

/* The slot that holds this value, or the free one where it belongs. */
static const Cell **find_cell(const CellTable *table, Type type, Value value) {
    for (size_t at = value_hash(type, value);; at++) {
        const Cell **slot = &table->slots[at & (table->capacity - 1)];
        if (!*slot || value_compare(type, cell_value(*slot, false), value) == 0) {
            return slot;
        }
    }
}

static void release_cells(Context *cx, CellTable table) {
    arena_release(cx->arena, (void *)table.slots, table.capacity * sizeof(Cell *));
}

static void reserve_cells(Context *cx, CellTable *table, Type type, size_t count) {
    if (2 * count <= table->capacity) {
        return;
    }
    CellTable old = *table;
    table->capacity = (size_t)2 << (64 - __builtin_clzll(count));
    table->slots = NEW_ARRAY(cx, const Cell *, table->capacity);
    for (size_t at = 0; at < old.capacity; at++) {
        if (old.slots[at]) {
            *find_cell(table, type, cell_value(old.slots[at], false)) = old.slots[at];
        }
    }
    release_cells(cx, old);
}

/* Keeps the first of equal items, in their order. */
static size_t drop_repeats(Context *cx, Type type, Value *items, size_t count) {
    CellTable seen = {};
    reserve_cells(cx, &seen, type, count);
    for (size_t i = 0; i < count; i++) {
        const Cell **slot = find_cell(&seen, type, items[i]);
        if (!*slot) {
            items[seen.count] = items[i];
            *slot = (const Cell *)&items[seen.count++];
        }
    }
    release_cells(cx, seen);
    return seen.count;
}

/* Puts the word of this rank in its place, with none greater before it and none less after. The
 * pivots are scattered by a generator, so that no ordinary order of the input is a bad one. */
static void select_rank(int64_t *words, ptrdiff_t count, ptrdiff_t rank) {
    uint64_t random = (uint64_t)count;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        int64_t pivot = words[low + (ptrdiff_t)((random >> 16) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (words[left] < pivot) {
                left++;
            }
            while (words[right] > pivot) {
                right--;
            }
            if (left <= right) {
                int64_t word = words[left];
                words[left++] = words[right];
                words[right--] = word;
            }
        }
        low = rank > right ? left : low;
        high = rank < left ? right : high;
    }
}

double percentile_between(double below, double above, double position) {
    return above == below
               ? below
               : (ceil(position) - position) * below + (position - floor(position)) * above;
}

static double percentile(Context *cx, const List *list, double fraction) {
    int64_t small[256];
    size_t count = list->count;
    int64_t *words = count <= COUNT_OF(small) ? small : NEW_UNINITIALIZED(cx, int64_t, count);
    unwind(cx, list, (char *)words, sizeof *words, sizeof *words);
    for (size_t i = 0; i < count; i++) {
        words[i] = word_load(words, LAYOUT_DOUBLE, i);
    }
    double position = (double)(count - 1) * fraction;
    size_t rank = (size_t)position;
    select_rank(words, (ptrdiff_t)count, (ptrdiff_t)rank);
    double below = real_of_word(words[rank]);
    double above = below;
    if (position > (double)rank) {
        above = real_of_word(words_range(words + rank + 1, nullptr, count - rank - 1).min);
    }
    if (words != small) {
        arena_release(cx->arena, words, count * sizeof *words);
    }
    return percentile_between(below, above, position);
}

static Value list_result(Context *cx, const Aggregate *call, const List *list) {
    check_cancelled(cx);
    if (call->result.kind != TYPE_ARRAY) {
        return list->count ? value_real(percentile(cx, list, call->fraction)) : value_null();
    }
    Value *items = NEW_ARRAY(cx, Value, list->count);
    unwind(cx, list, (char *)items, sizeof *items, sizeof(Cell));
    size_t count = call->id == AGGREGATE_COLLECT_SET
                       ? drop_repeats(cx, call->types[0], items, list->count)
                       : list->count;
    return (Value){.array = {items, count}};
}

FINISH_EACH(finish_list, list_result)

const Accumulator list_accumulator = {sizeof(List), update_list, combine_list, finish_list, false};

/* ---- All distinct values ---- */

/* A list that, once it is long, turns away most repeats as they come. The rest go at the end. */
typedef struct Set {
    List list;
    CellTable seen;
} Set;

static void update_set(Context *cx, const Aggregate *call, States states, const GroupId *groups,
                       const Vector *arguments, Selection selection) {
    enum { LONG_LIST = 32 };
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        Set *set = state_of(states, groups, row);
        if (set->list.count < LONG_LIST) {
            list_add(cx, &set->list, arguments, row);
            continue;
        }
        reserve_cells(cx, &set->seen, call->types[0], set->seen.count + 1);
        const Cell **slot = find_cell(&set->seen, call->types[0], vector_get(arguments, row));
        if (!*slot) {
            *slot = list_add(cx, &set->list, arguments, row);
            set->seen.count++;
        }
    }
}

const Accumulator set_accumulator = {sizeof(Set), update_set, combine_list, finish_list, false};
