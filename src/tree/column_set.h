/* Sets of column ids, as bitsets. A set holds only the words between its least and greatest id, so
 * its size follows the operator that it describes and not the whole query. */
#ifndef PLANLAB_TREE_COLUMN_SET_H
#define PLANLAB_TREE_COLUMN_SET_H

#include "base/context.h"

/* A zeroed set is empty. Copies share their words: add only to a set that you started yourself. */
typedef struct ColumnSet {
    uint64_t *words;
    uint32_t first, count; /* words[0] holds the ids from 64 * first on */
} ColumnSet;

static inline uint64_t column_set_word(ColumnSet set, uint32_t word) {
    return word - set.first < set.count ? set.words[word - set.first] : 0;
}

static inline bool column_set_has(ColumnSet set, int64_t id) {
    return (column_set_word(set, (uint32_t)(id >> 6)) >> (id & 63)) & 1;
}

/* Makes room for the words from `first` up to but not including `end`. */
void column_set_widen(Context *cx, ColumnSet *set, uint32_t first, uint32_t end);

static inline void column_set_add(Context *cx, ColumnSet *set, int64_t id) {
    uint32_t word = (uint32_t)(id >> 6);
    if (word - set->first >= set->count) {
        column_set_widen(cx, set, word, word + 1);
    }
    set->words[word - set->first] |= (uint64_t)1 << (id & 63);
}

void column_set_add_all(Context *cx, ColumnSet *set, ColumnSet more);

/* The result has words of its own. */
ColumnSet column_set_copy(Context *cx, ColumnSet set);
ColumnSet column_set_union(Context *cx, ColumnSet a, ColumnSet b);
ColumnSet column_set_intersection(Context *cx, ColumnSet a, ColumnSet b);
ColumnSet column_set_minus(Context *cx, ColumnSet a, ColumnSet b);

bool column_set_is_empty(ColumnSet set);
bool column_set_within(ColumnSet part, ColumnSet whole);
bool column_set_overlaps(ColumnSet a, ColumnSet b);
size_t column_set_size(ColumnSet set);

#endif
