/* Sets of column ids, as sparse bitsets. A set holds only the words that have a member, so its size
 * follows the operator that it describes and not the whole query. */
#ifndef PLANLAB_TREE_COLUMN_SET_H
#define PLANLAB_TREE_COLUMN_SET_H

#include "base/context.h"

typedef struct ColumnWord {
    uint64_t bits; /* never 0 */
    int64_t index; /* it holds the ids from 64 * index on */
} ColumnWord;

/* A zeroed set is empty. Copies share their words: add only to a set that you started yourself. */
typedef struct ColumnSet {
    ColumnWord *words; /* by rising index */
    uint32_t count, capacity;
} ColumnSet;

static inline ColumnWord column_word_of(int64_t id) {
    return (ColumnWord){(uint64_t)1 << (id & 63), id >> 6};
}

/* The last word with at most this index, or else the first. The set must not be empty. */
static inline ColumnWord *column_set_nearest(ColumnSet set, int64_t index) {
    ColumnWord *word = set.words;
    for (uint32_t left = set.count; left > 1; left -= left / 2) {
        word += word[left / 2].index <= index ? left / 2 : 0;
    }
    return word;
}

/* The bits of `word` that the set has too. */
static inline uint64_t column_set_common(ColumnSet set, ColumnWord word) {
    if (set.count == 0) {
        return 0;
    }
    const ColumnWord *own = column_set_nearest(set, word.index);
    return own->index == word.index ? own->bits & word.bits : 0;
}

static inline bool column_set_has(ColumnSet set, int64_t id) {
    return column_set_common(set, column_word_of(id)) != 0;
}

static inline bool column_set_is_empty(ColumnSet set) { return set.count == 0; }

void column_set_add(Context *cx, ColumnSet *set, int64_t id);
void column_set_add_all(Context *cx, ColumnSet *set, ColumnSet more);

/* The result has words of its own. */
ColumnSet column_set_copy(Context *cx, ColumnSet set);
ColumnSet column_set_union(Context *cx, ColumnSet a, ColumnSet b);
ColumnSet column_set_intersection(Context *cx, ColumnSet a, ColumnSet b);
ColumnSet column_set_minus(Context *cx, ColumnSet a, ColumnSet b);

bool column_set_within(ColumnSet part, ColumnSet whole);
bool column_set_overlaps(ColumnSet a, ColumnSet b);
size_t column_set_size(ColumnSet set);

#endif
