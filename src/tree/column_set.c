/* Operations on sets of column ids. */
#include "tree/column_set.h"

/* Ids mostly arrive in rising order, so a set that grows upwards takes spare words there. */
void column_set_widen(Context *cx, ColumnSet *set, uint32_t first, uint32_t end) {
    if (set->count > 0) {
        uint32_t old_end = set->first + set->count;
        end = end > old_end ? end + set->count / 2 : old_end;
        first = first < set->first ? first - MIN(first, set->count / 2) : set->first;
    } else if (end == first + 1) {
        first &= ~1U; /* the arena hands out two words at a time anyway */
        end = first + 2;
    }
    uint64_t *words = NEW_UNINITIALIZED(cx, uint64_t, end - first);
    for (uint32_t word = first; word < end; word++) {
        words[word - first] = column_set_word(*set, word);
    }
    *set = (ColumnSet){words, first, end - first};
}

void column_set_add_all(Context *cx, ColumnSet *set, ColumnSet more) {
    if (more.count == 0) {
        return;
    }
    if (more.first < set->first || more.first + more.count > set->first + set->count) {
        column_set_widen(cx, set, more.first, more.first + more.count);
    }
    for (uint32_t i = 0; i < more.count; i++) {
        set->words[more.first - set->first + i] |= more.words[i];
    }
}

ColumnSet column_set_copy(Context *cx, ColumnSet set) {
    uint64_t *words = NEW_UNINITIALIZED(cx, uint64_t, set.count);
    for (uint32_t i = 0; i < set.count; i++) {
        words[i] = set.words[i];
    }
    return (ColumnSet){words, set.first, set.count};
}

ColumnSet column_set_union(Context *cx, ColumnSet a, ColumnSet b) {
    if (a.count == 0) {
        a.first = b.first;
    } else if (b.count == 0) {
        b.first = a.first;
    }
    uint32_t first = MIN(a.first, b.first);
    uint32_t count = MAX(a.first + a.count, b.first + b.count) - first;
    uint64_t *words = NEW_UNINITIALIZED(cx, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = column_set_word(a, first + i) | column_set_word(b, first + i);
    }
    return (ColumnSet){words, first, count};
}

static ColumnSet masked(Context *cx, ColumnSet set, ColumnSet mask, uint64_t flip) {
    uint64_t *words = NEW_UNINITIALIZED(cx, uint64_t, set.count);
    for (uint32_t i = 0; i < set.count; i++) {
        words[i] = set.words[i] & (column_set_word(mask, set.first + i) ^ flip);
    }
    return (ColumnSet){words, set.first, set.count};
}

ColumnSet column_set_intersection(Context *cx, ColumnSet a, ColumnSet b) {
    return a.count <= b.count ? masked(cx, a, b, 0) : masked(cx, b, a, 0);
}

ColumnSet column_set_minus(Context *cx, ColumnSet a, ColumnSet b) {
    return masked(cx, a, b, UINT64_MAX);
}

bool column_set_is_empty(ColumnSet set) { return column_set_within(set, (ColumnSet){0}); }

bool column_set_within(ColumnSet part, ColumnSet whole) {
    for (uint32_t i = 0; i < part.count; i++) {
        if (part.words[i] & ~column_set_word(whole, part.first + i)) {
            return false;
        }
    }
    return true;
}

bool column_set_overlaps(ColumnSet a, ColumnSet b) {
    for (uint32_t i = 0; i < a.count; i++) {
        if (a.words[i] & column_set_word(b, a.first + i)) {
            return true;
        }
    }
    return false;
}

size_t column_set_size(ColumnSet set) {
    size_t size = 0;
    for (uint32_t i = 0; i < set.count; i++) {
        size += (size_t)__builtin_popcountll(set.words[i]);
    }
    return size;
}
