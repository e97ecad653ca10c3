/* Both passes take the rows in their order and not chain by chain, so no miss waits for another. */
#include "runtime/chain_lists.h"

enum { PREFETCH_DISTANCE = 32 };

static void prefetch_next(const ChainPlace *places, const RowId *chains, size_t row) {
    __builtin_prefetch(&places[chains[row] == NO_ROW ? row : chains[row]]);
}

const ChainLists *chain_lists_create(Context *cx, const RowId *chains, size_t count) {
    RowId *rows = NEW_UNINITIALIZED(cx, RowId, count);
    ChainPlace *places = NEW_UNINITIALIZED(cx, ChainPlace, count);
    for (size_t row = count; row-- > 0;) {
        check_cancelled(cx);
        prefetch_next(places, chains, row - MIN(row, PREFETCH_DISTANCE));
        RowId rest = chains[row] == NO_ROW ? 0 : places[chains[row]].length;
        places[row] = (ChainPlace){NO_ROW, rest + 1};
    }
    RowId taken = 0;
    for (size_t row = 0; row < count; row++) {
        check_cancelled(cx);
        prefetch_next(places, chains, MIN(row + PREFETCH_DISTANCE, count - 1));
        ChainPlace *place = &places[row];
        if (place->start == NO_ROW) { /* no link leads here, so a chain begins */
            place->start = taken;
            taken += place->length;
        }
        rows[place->start] = (RowId)row;
        if (chains[row] != NO_ROW) {
            places[chains[row]].start = place->start + 1;
        }
    }
    ChainLists *lists = NEW(cx, ChainLists);
    *lists = (ChainLists){rows, places};
    return lists;
}
