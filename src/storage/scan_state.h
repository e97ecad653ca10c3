/* What the two halves of a scan share: scan.c moves through parts and loads columns, and
 * scan_filters.c decides which rows stay. */
#ifndef PLANLAB_STORAGE_SCAN_STATE_H
#define PLANLAB_STORAGE_SCAN_STATE_H

#include "storage/condition.h"
#include "storage/scan.h"
#include "storage/storage.h"

/* One conjunct or key filter. Columns are numbered as in the request. */
typedef struct ScanFilter {
    Node *conjunct; /* NULL for a key filter */
    const struct KeyFilter *keys;
    const Condition *condition;
    NodeList inputs;
    size_t *columns; /* of each input */
    bool is_range;
    IntegerRange range;
} ScanFilter;

typedef struct Morsel {
    const DataFile *file;
    size_t part;
    int64_t first_row, end_row;
} Morsel;

struct Scan {
    ScanRequest request;
    const Storage *storage;
    bool pushes_down; /* false: nothing is skipped, and all columns load before any filter runs */
    Morsel *morsels;
    size_t morsel_count;
    ScanFilter *filters;
    size_t filter_count;
    bool *is_bounded; /* for each column: whether a filter can use its bounds */

    ScanCursor **cursors; /* for `scan_seek_own` */

    /* Threads add to these atomically. */
    ScanCounts counts;
    uint64_t last_dictionary_id;
};

struct ScanCursor {
    Scan *scan;
    Arena *file_arena, *part_arena, *batch_arena;
    ScanCounts counts; /* not yet added to the scan's */

    const DataFile *file;
    OpenFile input;
    int *slot_of;      /* for each column: its slot in `part`, or NO_COLUMN if it is constant */
    size_t *column_at; /* for each slot */
    PartScan part;
    PageCounts pages;
    Bounds *bounds; /* of the part, for the columns that are `is_bounded` */
    void *reader;   /* NULL once the part is done */

    Batch batch;
    uint64_t batch_number;
    uint64_t *loaded_in; /* for each column: the last batch in which it was loaded */
    struct Sieve *sieve;
};

/* A scan of deferred columns in chosen parts of open files. */
Scan *scan_of_morsels(Context *cx, const Table *table, IntList ordinals, Morsel *morsels,
                      size_t count);

void scan_prepare_filters(Context *cx, Scan *scan);
struct Sieve *sieve_create(Context *cx, const Scan *scan);

/* Picks the filters that the part's bounds leave open. False if one of them passes no row. */
bool sieve_begin_part(ScanCursor *cursor, const Morsel *morsel);
Selection sieve_apply(Context *cx, ScanCursor *cursor, Selection rows);

#endif
