/* Dictionaries for columns with few distinct strings. Each thread codes its chunks with its own,
 * and at the end they merge into one for the segment. */
#include "runtime/rows.h"
#include "storage/memory/segment.h"

#include <stdlib.h>

/* Past this, the entries and the tables that operators keep for them leave the nearest caches. */
enum { MOST_ENTRIES = 8192 };

static uint16_t *find_slot(const DictionaryBuilder *builder, const String *string) {
    size_t mask = builder->slot_count - 1;
    size_t at = hash_mix(0, string_digest(string)) & mask;
    while (builder->slots[at] &&
           !string_equal(&builder->entries.items[builder->slots[at] - 1], string)) {
        at = (at + 1) & mask;
    }
    return &builder->slots[at];
}

static void grow(Context *cx, DictionaryBuilder *builder) {
    builder->slot_count = MAX(builder->slot_count * 4, 64);
    builder->slots = NEW_ARRAY(cx, uint16_t, builder->slot_count);
    for (size_t i = 0; i < builder->entries.count; i++) {
        *find_slot(builder, &builder->entries.items[i]) = (uint16_t)(i + 1);
    }
}

bool dictionary_encode(Context *cx, DictionaryBuilder *builder, const String *strings, size_t count,
                       uint16_t *codes) {
    for (size_t i = 0; i < count && !builder->is_full; i++) {
        if (builder->entries.count * 4 >= builder->slot_count) {
            grow(cx, builder);
        }
        uint16_t *slot = find_slot(builder, &strings[i]);
        if (!*slot) {
            PUSH(cx, builder->entries, strings[i]);
            *slot = (uint16_t)builder->entries.count;
            builder->is_full = builder->entries.count > MOST_ENTRIES;
        }
        codes[i] = *slot - 1;
    }
    if (!builder->is_full) {
        strings_move(cx, &(Slab){.arena = cx->arena}, builder->entries.items + builder->used,
                     builder->entries.count - builder->used);
        builder->used = builder->entries.count;
    }
    return !builder->is_full;
}

typedef struct Candidate {
    String string;
    uint32_t *final;
} Candidate;

static int compare_candidates(const void *a, const void *b) {
    return string_compare(&((const Candidate *)a)->string, &((const Candidate *)b)->string);
}

const Dictionary *dictionary_merge(Context *cx, Arena *kept, DictionaryBuilder *const *builders,
                                   size_t count) {
    ARRAY(Candidate) all = {};
    for (size_t b = 0; b < count; b++) {
        builders[b]->final = NEW_UNINITIALIZED(cx, uint32_t, builders[b]->used);
        for (size_t i = 0; i < builders[b]->used; i++) {
            PUSH(cx, all, (Candidate){builders[b]->entries.items[i], &builders[b]->final[i]});
        }
    }
    if (all.count == 0) {
        return nullptr;
    }
    qsort(all.items, all.count, sizeof *all.items, compare_candidates);
    Dictionary *merged = arena_allocate(cx, kept, sizeof *merged);
    *merged = (Dictionary){arena_allocate(cx, kept, all.count * sizeof(String)), 0};
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || !string_equal(&all.items[i - 1].string, &all.items[i].string)) {
            merged->entries[merged->size++] = all.items[i].string;
        }
        *all.items[i].final = merged->size - 1;
    }
    strings_move(cx, &(Slab){.arena = kept}, merged->entries, merged->size);
    return merged;
}

void strings_move(Context *cx, Slab *slab, String *strings, size_t count) {
    size_t size = strings_size(strings, count);
    if (size) {
        strings_move_to(slab_allocate(cx, slab, size), strings, count);
    }
}
