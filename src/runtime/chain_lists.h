/* The chains of a join table, laid out as lists. A walk along a chain waits for each link in turn,
 * which in a large table is a cache miss; a list is read in one go. */
#ifndef PLANLAB_RUNTIME_CHAIN_LISTS_H
#define PLANLAB_RUNTIME_CHAIN_LISTS_H

#include "runtime/rows.h"

typedef struct ChainPlace {
    RowId start, length;
} ChainPlace;

typedef struct ChainLists {
    RowId *rows;        /* one chain after another */
    ChainPlace *places; /* of each row: the part of `rows` that holds its chain from there on */
} ChainLists;

/* Each link must lead to a later row. */
const ChainLists *chain_lists_create(Context *cx, const RowId *chains, size_t count);

#endif
