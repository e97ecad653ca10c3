/* A random sample of a table's rows. It is the same in each run. */
#ifndef PLANLAB_STORAGE_SAMPLE_H
#define PLANLAB_STORAGE_SAMPLE_H

#include "storage/scan_state.h"
#include "storage/statistics.h"

/* Which rows are in it. */
typedef struct Sample {
    Morsel *parts;
    size_t part_count;
    int64_t rows_in_parts;
    int64_t *rows;  /* each counted within its part */
    size_t *starts; /* where each part's rows start, and last their count */
    size_t count;
} Sample;

/* The files that statistics may look at. Of a partitioned table those are the ones that are open
 * already, so that a file which each query prunes is never opened. */
FileList files_at_hand(Context *cx, Storage *storage);

/* About `rows` rows, from parts that hold about `rows_to_read`. It is in `cx->arena`. */
Sample *sample_choose(Context *cx, FileList files, size_t rows, int64_t rows_to_read);

/* The values of those rows, column after column, in `cx->arena`. */
Value *sample_read(Context *cx, const Table *table, const Sample *sample, IntList ordinals);

/* How many columns are best read together. */
size_t columns_a_scan(Context *cx, const Table *table);

/* What statistics.c keeps of a column, which ANALYZE improves on. */
typedef struct Gathered {
    ColumnStatistics statistics;
    Vector sample;
} Gathered;

enum { SAMPLE_ROWS = 16 * BATCH_ROWS }; /* for distinct counts; one batch of them is kept */

Gathered *column_gathered(Context *cx, const Table *table, size_t ordinal);

#endif
