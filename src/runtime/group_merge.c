/* Merging the group tables of all threads. No row moves: a group that several tables hold is
 * combined into the first and hidden in the others.
 *
 * Slots are in the order of their hashes, so a range of hashes is a range of slots in each table.
 * Those ranges are the partitions that threads merge side by side. */
#include "runtime/group_table.h"

#include "runtime/rows.h"

enum { PARTITION_GROUPS = 8192 };

typedef struct Merge {
    GroupTable *const *tables;
    size_t count;
    StateCombiner *combine;
    const void *argument;
    int partition_bits;
} Merge;

typedef struct Member {
    uint64_t slot;
    GroupTable *table;
} Member;

static char *member_row(Member member) {
    return member.table->rows +
           ((member.slot & SLOT_GROUP_BITS) - 1) * member.table->layout->stride;
}

static void take_in(Context *cx, const Merge *merge, GroupTable *into, size_t into_group,
                    GroupTable *from, size_t from_group) {
    merge->combine(cx, merge->argument, group_states(into, into_group),
                   group_states(from, from_group));
    from->merged[from_group] = true;
}

/* ---- Tables with slots ---- */

static size_t partition_of(const Merge *merge, uint64_t slot) {
    return slot >> 32 >> (32 - merge->partition_bits);
}

/* Counts the groups of a partition, and lists them if there is room, with one place to spare. A
 * collision can push a slot past the partition's range, but not past a free slot. */
static size_t list_members(const Merge *merge, GroupTable *table, size_t partition, Member *out) {
    size_t size = (size_t)1 << table->slot_bits;
    size_t start = partition * size >> merge->partition_bits;
    size_t end = ((partition + 1) * size >> merge->partition_bits) + 1;
    size_t count = 0;
    for (size_t at = start; at - start < size; at++) {
        uint64_t slot = table->slots[at & (size - 1)];
        if (at >= end && !slot) {
            break;
        }
        if (out) {
            out[count] = (Member){slot, table};
        }
        count += (slot != 0) & (partition_of(merge, slot) == partition);
    }
    return count;
}

/* Pairs of members with equal hashes are found first, so that their rows can be prefetched. */
static void merge_members(Context *cx, const Merge *merge, const Member *members, size_t count,
                          Arena *arena) {
    int bits = 64 - __builtin_clzll(count * 2 | 1);
    size_t mask = ((size_t)1 << bits) - 1;
    size_t bytes = (mask + 1) * sizeof(uint32_t);
    uint32_t *latest = memset(arena_allocate(cx, arena, bytes), 0xFF, bytes);
    uint32_t *earlier = arena_allocate(cx, arena, count * sizeof *earlier);
    uint32_t *suspects = arena_allocate(cx, arena, (count + 1) * sizeof *suspects);
    size_t suspect_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = members[i].slot >> 32;
        size_t at = hash & mask;
        while (latest[at] != NO_ROW && members[latest[at]].slot >> 32 != hash) {
            at = (at + 1) & mask;
        }
        earlier[i] = latest[at];
        latest[at] = (uint32_t)i;
        suspects[suspect_count] = (uint32_t)i;
        suspect_count += earlier[i] != NO_ROW;
    }
    for (size_t s = suspect_count; s-- > 0;) {
        uint32_t ahead = suspects[s - MIN(s, 8)];
        __builtin_prefetch(member_row(members[ahead]));
        __builtin_prefetch(member_row(members[earlier[ahead]]));
        Member from = members[suspects[s]];
        for (uint32_t i = earlier[suspects[s]]; i != NO_ROW; i = earlier[i]) {
            if (group_keys_equal(from.table->layout, member_row(members[i]), member_row(from))) {
                take_in(cx, merge, members[i].table, (GroupId)members[i].slot - 1, from.table,
                        (GroupId)from.slot - 1);
                break;
            }
        }
    }
}

static void merge_partition(Context *cx, void *argument, size_t partition) {
    const Merge *merge = argument;
    size_t count = 0;
    for (size_t t = 0; t < merge->count; t++) {
        count += list_members(merge, merge->tables[t], partition, nullptr);
    }
    Arena *arena = arena_child(cx, cx->arena);
    Member *members = arena_allocate(cx, arena, (count + 1) * sizeof *members);
    for (size_t t = 0, listed = 0; t < merge->count; t++) {
        listed += list_members(merge, merge->tables[t], partition, members + listed);
    }
    merge_members(cx, merge, members, count, arena);
    arena_free(arena);
}

static void index_table(Context *cx, void *argument, size_t t) {
    const Merge *merge = argument;
    if (!merge->tables[t]->slots) {
        group_table_index(cx, merge->tables[t], 0);
    }
}

/* ---- Tables whose keys rise ---- */

/* The first group after `low` whose key is at least `word`. */
static size_t gallop(const GroupTable *table, size_t low, int64_t word) {
    size_t step = 1;
    while (low + step < table->count && group_key_word(table, low + step) < word) {
        low += step;
        step *= 2;
    }
    for (step /= 2; step > 0; step /= 2) {
        if (low + step < table->count && group_key_word(table, low + step) < word) {
            low += step;
        }
    }
    return low + 1;
}

/* Threads took turns at the morsels, so their keys meet only where a morsel ends. */
static void merge_rising(Context *cx, const Merge *merge, GroupTable *into, GroupTable *from) {
    for (size_t i = 0, f = 0; i < into->count && f < from->count;) {
        int64_t into_word = group_key_word(into, i);
        int64_t from_word = group_key_word(from, f);
        if (into_word < from_word) {
            i = gallop(into, i, from_word);
        } else if (from_word < into_word) {
            f = gallop(from, f, into_word);
        } else {
            if (!from->merged[f]) {
                take_in(cx, merge, into, i, from, f);
            }
            f++;
        }
    }
}

void group_tables_merge(Context *cx, GroupTable *const *tables, size_t count,
                        StateCombiner *combine, const void *argument) {
    if (count < 2) {
        return;
    }
    Merge merge = {tables, count, combine, argument, 0};
    size_t groups = 0;
    bool rising = true;
    for (size_t t = 0; t < count; t++) {
        groups += tables[t]->count;
        rising &= !tables[t]->slots;
        if (t > 0) {
            size_t size = tables[t]->count;
            tables[t]->merged = memset(arena_allocate(cx, tables[t]->arena, size), 0, size);
        }
    }
    if (rising) {
        for (size_t into = 0; into < count; into++) {
            for (size_t from = into + 1; from < count; from++) {
                merge_rising(cx, &merge, tables[into], tables[from]);
            }
        }
        return;
    }
    while (groups >> merge.partition_bits > PARTITION_GROUPS) {
        merge.partition_bits++;
    }
    run_tasks(cx, count, groups, index_table, &merge);
    run_tasks(cx, (size_t)1 << merge.partition_bits, groups, merge_partition, &merge);
}
