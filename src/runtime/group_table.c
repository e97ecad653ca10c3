/* Finding and adding groups. */
#include "runtime/group_table.h"

#include "base/map.h"

enum {
    WORD = sizeof(uint64_t),
    CELL = sizeof(String),
    PREFETCH_DISTANCE = 12,
    LARGE_SLOTS = 1 << 20, /* up to here they grow fourfold, then twofold */
};

/* A float is held as its word. */
static size_t field_size(Type type) {
    return type.kind == TYPE_FLOAT ? WORD : layout_size(type_layout(type));
}

static size_t place_fields(GroupLayout *layout, Layout low, Layout high, size_t offset) {
    for (size_t k = 0; k < layout->key_count; k++) {
        Layout form = type_layout(layout->types[k]);
        if (form >= low && form <= high) {
            layout->offsets[k] = offset;
            offset += field_size(layout->types[k]);
        }
    }
    return offset;
}

GroupLayout group_layout(Context *cx, const Type *types, size_t key_count, size_t state_size) {
    GroupLayout layout = {types, key_count, .offsets = NEW_ARRAY(cx, size_t, key_count)};
    layout.strings_end = place_fields(&layout, LAYOUT_STRING, LAYOUT_STRING, 0);
    layout.arrays_end = place_fields(&layout, LAYOUT_ARRAY, LAYOUT_ARRAY, layout.strings_end);
    layout.nulls_start = place_fields(&layout, LAYOUT_INT8, LAYOUT_DOUBLE, layout.arrays_end);
    layout.key_size = MAX(WORD, (layout.nulls_start + key_count + WORD - 1) / WORD * WORD);
    layout.stride = layout.key_size + state_size;
    return layout;
}

GroupTable *group_table_create(Context *cx, Arena *arena, const GroupLayout *layout, bool sorted) {
    GroupTable *table = arena_allocate(cx, arena, sizeof *table);
    *table = (GroupTable){.layout = layout, .arena = arena, .sorted = sorted};
    return table;
}

/* ---- Keys as rows hold them: all zeros under a NULL ---- */

static inline uint64_t word_at(const char *key, size_t offset) {
    return *(const uint64_t *)(key + offset);
}

static bool is_array_field(const GroupLayout *layout, size_t k) {
    return layout->types[k].kind == TYPE_ARRAY;
}

static Value array_at(const GroupLayout *layout, const char *key, size_t k) {
    return (Value){.array = *(const Array *)(key + layout->offsets[k])};
}

ALWAYS_INLINE uint64_t hash_key(const GroupLayout *layout, const char *key) {
    uint64_t hash = 0;
    for (size_t at = 0; at < layout->strings_end; at += CELL) {
        const String *string = (const String *)(key + at);
        hash = hash_mix(hash, string_digest(string));
    }
    for (size_t k = 0; layout->strings_end < layout->arrays_end && k < layout->key_count; k++) {
        if (is_array_field(layout, k)) {
            hash = hash_mix(hash, value_hash(layout->types[k], array_at(layout, key, k)));
        }
    }
    for (size_t at = layout->arrays_end; at < layout->key_size; at += WORD) {
        hash = hash_mix(hash, word_at(key, at));
    }
    return hash & ~SLOT_GROUP_BITS;
}

ALWAYS_INLINE bool keys_match(const GroupLayout *layout, const char *a, const char *b) {
    for (size_t at = layout->arrays_end; at < layout->key_size; at += WORD) {
        if (word_at(a, at) != word_at(b, at)) {
            return false;
        }
    }
    for (size_t at = 0; at < layout->strings_end; at += CELL) {
        if (!key_strings_equal((const String *)(a + at), (const String *)(b + at))) {
            return false;
        }
    }
    for (size_t k = 0; layout->strings_end < layout->arrays_end && k < layout->key_count; k++) {
        if (is_array_field(layout, k) &&
            value_compare(layout->types[k], array_at(layout, a, k), array_at(layout, b, k)) != 0) {
            return false;
        }
    }
    return true;
}

bool group_keys_equal(const GroupLayout *layout, const char *a, const char *b) {
    return keys_match(layout, a, b);
}

ALWAYS_INLINE void copy_sized(char *out, size_t out_stride, const char *in, size_t in_stride,
                              size_t size, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * out_stride, in + i * in_stride, size);
    }
}

static void copy_strided(void *out, size_t out_stride, const void *in, size_t in_stride,
                         size_t size, size_t count) {
    switch (size) {
    case 1:
        copy_sized(out, out_stride, in, in_stride, 1, count);
        break;
    case 2:
        copy_sized(out, out_stride, in, in_stride, 2, count);
        break;
    case 4:
        copy_sized(out, out_stride, in, in_stride, 4, count);
        break;
    case WORD:
        copy_sized(out, out_stride, in, in_stride, WORD, count);
        break;
    default:
        copy_sized(out, out_stride, in, in_stride, CELL, count);
    }
}

static void encode_key(const GroupLayout *layout, size_t k, const Vector *key, Selection selection,
                       char *encoded) {
    int64_t space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    size_t size = field_size(layout->types[k]);
    size_t stride = layout->key_size;
    char *field = encoded + layout->offsets[k];
    if (size <= WORD) {
        copy_strided(field, stride, key_words(key, selection, space), WORD, size, selection.count);
    } else if (key->type.kind == TYPE_DECIMAL) {
        for (size_t i = 0; i < selection.count; i++) {
            Int128 wide = key_wide(key, selected_row(selection, i));
            memcpy(field + i * stride, &wide, CELL);
        }
    } else {
        for (size_t i = 0; i < selection.count; i++) {
            memcpy(field + i * stride, key_string(key, selected_row(selection, i)), CELL);
        }
    }
    const uint8_t *nulls = key_nulls(key, selection, null_space);
    for (size_t i = 0; nulls && i < selection.count; i++) {
        if (nulls[i]) {
            memset(field + i * stride, 0, size);
            encoded[i * stride + layout->nulls_start + k] = 1;
        }
    }
}

static void encode_keys(Context *cx, GroupTable *table, const Vector *keys, Selection selection) {
    const GroupLayout *layout = table->layout;
    if (selection.count > table->encoded_rows) {
        table->encoded_rows = MIN(BATCH_ROWS, 4 * selection.count);
        table->encoded = arena_allocate(cx, table->arena, table->encoded_rows * layout->key_size);
    }
    memset(table->encoded, 0, selection.count * layout->key_size);
    for (size_t k = 0; k < layout->key_count; k++) {
        encode_key(layout, k, &keys[k], selection, table->encoded);
    }
}

/* Gives the groups from `start` on their own copies of the bytes and items that won't last. */
static void own_keys(Context *cx, GroupTable *table, const Vector *keys, size_t start) {
    const GroupLayout *layout = table->layout;
    for (size_t k = 0; k < layout->key_count; k++) {
        bool borrowed = !keys[k].stable && layout->offsets[k] < layout->arrays_end;
        for (size_t group = start; borrowed && group < table->count; group++) {
            char *row = table->rows + group * layout->stride;
            String *string = (String *)(row + layout->offsets[k]);
            if (is_array_field(layout, k)) {
                *(Array *)string =
                    value_copy(cx, cx->arena, layout->types[k], array_at(layout, row, k)).array;
            } else if (string->length > STRING_INLINE) {
                string->pointer =
                    memcpy(allocate(cx, string->length), string->pointer, string->length);
            }
        }
    }
}

/* ---- Growth ---- */

static void reserve_rows(Context *cx, GroupTable *table, size_t more) {
    if (table->count + more <= table->capacity) {
        return;
    }
    if (table->count + more > MOST_GROUPS) {
        raise_error(cx, "OUT_OF_MEMORY", "A thread can hold at most %d groups.", MOST_GROUPS);
    }
    size_t stride = table->layout->stride;
    size_t capacity = MAX(table->count + more, table->capacity * 3);
    char *rows = arena_allocate(cx, table->arena, array_size(capacity, stride));
    if (table->rows) {
        memcpy(rows, table->rows, table->count * stride);
        arena_release(table->arena, table->rows, table->capacity * stride);
    }
    table->rows = rows;
    table->capacity = capacity;
}

ALWAYS_INLINE GroupId append_group(GroupTable *table, const GroupLayout *layout, const char *key) {
    char *row = table->rows + table->count * layout->stride;
    for (size_t at = 0; at < layout->key_size; at += WORD) {
        *(uint64_t *)(row + at) = word_at(key, at);
    }
    for (size_t at = layout->key_size; at < layout->stride; at += WORD) {
        *(volatile uint64_t *)(row + at) = 0; /* a call to memset would cost more */
    }
    return (GroupId)table->count++;
}

static inline void place_slot(uint64_t *slots, int bits, uint64_t slot) {
    size_t at = slot >> (64 - bits);
    while (slots[at]) {
        at = (at + 1) & (((size_t)1 << bits) - 1);
    }
    slots[at] = slot;
}

void group_table_index(Context *cx, GroupTable *table, size_t room) {
    uint64_t *old = table->slots;
    size_t old_size = (size_t)1 << table->slot_bits;
    if (old && (table->count + room) * 2 <= old_size) {
        return;
    }
    size_t wanted = (table->count + room) * (old && old_size < LARGE_SLOTS ? 6 : 3);
    int bits = MIN(32, 64 - __builtin_clzll(wanted | 15));
    uint64_t *slots =
        memset(arena_allocate(cx, table->arena, (size_t)WORD << bits), 0, (size_t)WORD << bits);
    if (old) {
        size_t used = 0;
        for (size_t at = 0; at < old_size; at++) {
            old[used] = old[at];
            used += old[at] != 0;
        }
        for (size_t at = 0; at < used; at++) {
            place_slot(slots, bits, old[at]);
        }
        arena_release(table->arena, old, old_size * WORD);
    }
    for (size_t group = 0; !old && group < table->count; group++) {
        const char *key = table->rows + group * table->layout->stride;
        place_slot(slots, bits, hash_key(table->layout, key) | (group + 1));
    }
    table->slots = slots;
    table->slot_bits = bits;
}

/* ---- Three ways to find groups ---- */

/* The row in the first slot for a hash if it has that hash, and else the first row. */
ALWAYS_INLINE const char *likely_row(const GroupTable *table, size_t stride, uint64_t hash) {
    uint64_t slot = table->slots[hash >> (64 - table->slot_bits)];
    uint64_t matches = -(uint64_t)((slot ^ hash) - 1 < SLOT_GROUP_BITS);
    return table->rows + (((slot ^ hash) - 1) & matches) * stride;
}

/* A slot leads to a row, and that to the bytes of its strings; each is fetched some turns ahead. */
ALWAYS_INLINE void prefetch_groups(const GroupTable *table, const GroupLayout *layout,
                                   const uint64_t *hashes, size_t last) {
    __builtin_prefetch(
        &table->slots[hashes[MIN(3 * PREFETCH_DISTANCE, last)] >> (64 - table->slot_bits)]);
    __builtin_prefetch(likely_row(table, layout->stride, hashes[MIN(2 * PREFETCH_DISTANCE, last)]));
    for (size_t at = 0; table->count && at < layout->strings_end; at += CELL) {
        const char *row = likely_row(table, layout->stride, hashes[MIN(PREFETCH_DISTANCE, last)]);
        __builtin_prefetch(string_data((const String *)(row + at)));
    }
}

ALWAYS_INLINE void find_encoded(GroupTable *table, const GroupLayout layout, Selection selection,
                                GroupId *groups) {
    size_t count = selection.count;
    uint64_t hashes[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < layout.strings_end; at += CELL) {
            const char *ahead = table->encoded + MIN(i + 8, count - 1) * layout.key_size;
            __builtin_prefetch(string_data((const String *)(ahead + at)));
        }
        hashes[i] = hash_key(&layout, table->encoded + i * layout.key_size);
    }
    GroupTable local = *table;
    uint64_t *slots = table->slots;
    int shift = 64 - table->slot_bits;
    size_t mask = ((size_t)1 << table->slot_bits) - 1;
    for (size_t i = 0; i < count; i++) {
        if (mask >= UINT16_MAX) {
            prefetch_groups(&local, &layout, hashes + i, count - 1 - i);
        }
        const char *key = local.encoded + i * layout.key_size;
        GroupId group = 0;
        for (size_t at = hashes[i] >> shift;; at = (at + 1) & mask) {
            if (!slots[at]) {
                group = append_group(&local, &layout, key);
                slots[at] = hashes[i] | (group + 1);
                break;
            }
            group = (GroupId)slots[at] - 1;
            if ((slots[at] & ~SLOT_GROUP_BITS) == hashes[i] &&
                keys_match(&layout, key, local.rows + group * layout.stride)) {
                break;
            }
        }
        groups[selected_row(selection, i)] = group;
    }
    table->count = local.count;
}

/* Keys of one or two plain words get loops of their own. */
static void find_by_hash(Context *cx, GroupTable *table, const Vector *keys, Selection selection,
                         GroupId *groups) {
    const GroupLayout *layout = table->layout;
    group_table_index(cx, table, selection.count);
    encode_keys(cx, table, keys, selection);
    if (layout->arrays_end || layout->key_size > CELL) {
        find_encoded(table, *layout, selection, groups);
    } else if (layout->key_size == WORD) {
        find_encoded(table, (GroupLayout){.key_size = WORD, .stride = layout->stride}, selection,
                     groups);
    } else {
        find_encoded(table, (GroupLayout){.key_size = CELL, .stride = layout->stride}, selection,
                     groups);
    }
}

static void find_in_sorted(Context *cx, GroupTable *table, const Vector *keys, Selection selection,
                           GroupId *groups) {
    const GroupLayout *layout = table->layout;
    encode_keys(cx, table, keys, selection);
    for (size_t i = 0; i < selection.count; i++) {
        const char *key = table->encoded + i * layout->key_size;
        if (!table->count ||
            !group_keys_equal(layout, key, table->rows + (table->count - 1) * layout->stride)) {
            append_group(table, layout, key);
        }
        groups[selected_row(selection, i)] = (GroupId)table->count - 1;
    }
}

int64_t group_key_word(const GroupTable *table, size_t group) {
    return word_load(table->rows + group * table->layout->stride,
                     type_layout(table->layout->types[0]), 0);
}

/* For one integer key that hasn't fallen so far, as in a table that is clustered by it. */
static bool find_in_rising(GroupTable *table, const Vector *keys, Selection selection,
                           GroupId *groups) {
    int64_t space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    if (table->layout->key_count != 1 || type_layout(keys->type) > LAYOUT_INT64 ||
        key_nulls(keys, selection, null_space)) {
        return false;
    }
    const int64_t *words = key_words(keys, selection, space);
    int64_t last = table->count ? group_key_word(table, table->count - 1) : words[0];
    bool falls = words[0] < last;
    int64_t fresh[BATCH_ROWS + 1];
    size_t added = !table->count;
    fresh[0] = last;
    for (size_t i = 0, before = table->count; i < selection.count; i++) {
        falls |= words[i] < last;
        fresh[added] = words[i];
        added += words[i] != last;
        last = words[i];
        groups[selected_row(selection, i)] = (GroupId)(before + added - 1);
    }
    if (!falls) {
        size_t stride = table->layout->stride;
        char *rows = memset(table->rows + table->count * stride, 0, added * stride);
        copy_strided(rows, stride, fresh, WORD, field_size(keys->type), added);
        table->count += added;
    }
    return !falls;
}

void group_table_find(Context *cx, GroupTable *table, const Vector *keys, Selection selection,
                      GroupId *groups) {
    size_t before = table->count;
    reserve_rows(cx, table, selection.count);
    if (table->sorted) {
        find_in_sorted(cx, table, keys, selection, groups);
    } else if (table->slots || !find_in_rising(table, keys, selection, groups)) {
        if (!table->cache) {
            table->cache = group_cache_create(cx, table->arena, table->layout->key_count);
        }
        Selection unknown = group_cache_find(cx, table->cache, keys, selection, groups);
        if (unknown.count) {
            find_by_hash(cx, table, keys, unknown, groups);
        }
        group_cache_learn(table->cache, groups);
        if (unknown.count < selection.count &&
            table->count * table->layout->stride > NEAR_CACHE_BYTES) {
            const char *states = group_states(table, 0);
            size_t stride = table->layout->stride;
            FOR_NTH_ROW(i, row, selection, __builtin_prefetch(states + groups[row] * stride));
        }
    }
    own_keys(cx, table, keys, before);
}

/* ---- Reading ---- */

Selection group_table_live(const GroupTable *table, size_t start, RowIndex *out) {
    Vector hidden = {.nulls = table->merged ? table->merged + start : nullptr};
    return key_drop_nulls(&hidden, first_rows(MIN(table->count - start, BATCH_ROWS)), out);
}

Vector group_table_keys(Context *cx, const GroupTable *table, size_t k, size_t start,
                        VectorBuffer *buffer) {
    const GroupLayout *layout = table->layout;
    Type type = layout->types[k];
    Vector vector = vector_in_buffer(cx, type, buffer);
    size_t count = MIN(table->count - start, BATCH_ROWS);
    const char *rows = table->rows + start * layout->stride;
    if (type_is_floating(type)) {
        for (size_t i = 0; i < count; i++) {
            int64_t word = 0;
            memcpy(&word, rows + i * layout->stride + layout->offsets[k], WORD);
            word_store(vector.values, vector.layout, i, word);
        }
    } else {
        size_t size = field_size(type);
        copy_strided(vector.values, size, rows + layout->offsets[k], layout->stride, size, count);
    }
    copy_strided(vector.nulls, 1, rows + layout->nulls_start + k, layout->stride, 1, count);
    vector.nulls = memchr(vector.nulls, 1, count) ? vector.nulls : nullptr;
    return vector;
}
