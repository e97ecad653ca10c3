/* Narrowing a selection by a mask: a byte for each row, of which only the lowest bit counts. */
#ifndef PLANLAB_VECTOR_SELECTION_H
#define PLANLAB_VECTOR_SELECTION_H

#include "vector/vector.h"

/* The selected rows whose bit is `wanted`. `out` has room for BATCH_ROWS and may be
 * `selection.rows`. If no row is dropped, the result is `selection` itself. */
Selection selection_where(Selection selection, const uint8_t *mask, bool wanted, RowIndex *out);

size_t mask_count(const uint8_t *mask, size_t count); /* of the set bits */

/* All rows up to the last selected one, if at least one in `sparseness` of them is selected; else
 * the selection. Vector instructions over dead rows often beat picking the live ones. */
static inline Selection selection_hull(Selection selection, size_t sparseness) {
    size_t end = selection_end(selection);
    return selection.count * sparseness >= end ? (Selection){nullptr, end} : selection;
}

#endif
