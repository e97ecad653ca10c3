/* Operations on sets of column ids. */
#include "tree/column_set.h"

#include <string.h>

static ColumnSet with_room(Context *cx, uint32_t capacity) {
    return (ColumnSet){NEW_UNINITIALIZED(cx, ColumnWord, capacity), 0, capacity};
}

static ColumnSet copy_with_room(Context *cx, ColumnSet set, uint32_t capacity) {
    ColumnSet copy = with_room(cx, capacity);
    for (; copy.count < set.count; copy.count++) {
        copy.words[copy.count] = set.words[copy.count];
    }
    return copy;
}

static inline void add_word(Context *cx, ColumnSet *set, ColumnWord word) {
    uint32_t at = 0;
    if (set->count > 0) {
        ColumnWord *nearest = column_set_nearest(*set, word.index);
        if (nearest->index == word.index) {
            nearest->bits |= word.bits;
            return;
        }
        at = (uint32_t)(nearest - set->words) + (nearest->index < word.index);
    }
    if (set->count == set->capacity) {
        *set = copy_with_room(cx, *set, MAX(2 * set->count, 2U));
    }
    if (at < set->count) {
        memmove(set->words + at + 1, set->words + at, (set->count - at) * sizeof word);
    }
    set->words[at] = word;
    set->count++;
}

void column_set_add(Context *cx, ColumnSet *set, int64_t id) {
    add_word(cx, set, column_word_of(id));
}

void column_set_add_all(Context *cx, ColumnSet *set, ColumnSet more) {
    if (set->count == 0) {
        *set = column_set_copy(cx, more);
        return;
    }
    for (uint32_t i = 0; i < more.count; i++) {
        add_word(cx, set, more.words[i]);
    }
}

ColumnSet column_set_copy(Context *cx, ColumnSet set) { return copy_with_room(cx, set, set.count); }

ColumnSet column_set_union(Context *cx, ColumnSet a, ColumnSet b) {
    ColumnSet set = with_room(cx, a.count + b.count);
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.words[i].index <= b.words[j].index);
        ColumnWord word = from_a ? a.words[i++] : b.words[j++];
        if (j < b.count && b.words[j].index == word.index) {
            word.bits |= b.words[j++].bits;
        }
        set.words[set.count++] = word;
    }
    return set;
}

/* The members of `set` that are, or are not, in `other`. */
static ColumnSet filtered(Context *cx, ColumnSet set, ColumnSet other, bool in_other) {
    ColumnSet kept = with_room(cx, set.count);
    for (uint32_t i = 0; i < set.count; i++) {
        ColumnWord word = set.words[i];
        uint64_t common = column_set_common(other, word);
        word.bits = in_other ? common : word.bits & ~common;
        if (word.bits) {
            kept.words[kept.count++] = word;
        }
    }
    return kept;
}

ColumnSet column_set_intersection(Context *cx, ColumnSet a, ColumnSet b) {
    return a.count <= b.count ? filtered(cx, a, b, true) : filtered(cx, b, a, true);
}

ColumnSet column_set_minus(Context *cx, ColumnSet a, ColumnSet b) {
    return filtered(cx, a, b, false);
}

bool column_set_within(ColumnSet part, ColumnSet whole) {
    for (uint32_t i = 0; i < part.count; i++) {
        if (column_set_common(whole, part.words[i]) != part.words[i].bits) {
            return false;
        }
    }
    return true;
}

bool column_set_overlaps(ColumnSet a, ColumnSet b) {
    for (uint32_t i = 0; i < a.count; i++) {
        if (column_set_common(b, a.words[i])) {
            return true;
        }
    }
    return false;
}

size_t column_set_size(ColumnSet set) {
    size_t size = 0;
    for (uint32_t i = 0; i < set.count; i++) {
        size += (size_t)__builtin_popcountll(set.words[i].bits);
    }
    return size;
}
