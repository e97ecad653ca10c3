/* Sorting kept rows. */
#ifndef PLANLAB_RUNTIME_SORT_H
#define PLANLAB_RUNTIME_SORT_H

#include "runtime/rows.h"

typedef struct SortKey {
    const Vector *column; /* a long column */
    bool descending, nulls_first;
} SortKey;

/* The ids of `count` rows in order; ties keep theirs. Only the first `limit` are set. */
RowId *sort_rows(Context *cx, const SortKey *keys, size_t key_count, size_t count, size_t limit);

/* How a row of `vector` stands to a row of the key's column, in the key's order. */
int sort_key_compare(const SortKey *key, const Vector *vector, size_t row, size_t key_row);

#endif
