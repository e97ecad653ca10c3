/* Parquet's RLE encoding of small numbers: runs that either repeat one number or pack many. It
 * holds levels, dictionary codes and booleans. Each function is false if the runs end too early. */
#ifndef PLANLAB_STORAGE_PARQUET_RUNS_H
#define PLANLAB_STORAGE_PARQUET_RUNS_H

#include "storage/parquet/bytes.h"
#include "vector/vector.h"

/* Set the first two fields, and leave the rest zero. */
typedef struct Runs {
    Bytes input;
    unsigned width; /* in bits, at most 32 */

    size_t left;           /* numbers in the current run */
    const uint8_t *packed; /* NULL if it repeats `repeated` */
    size_t at;             /* the next bit of `packed` */
    uint32_t repeated;
} Runs;

/* Also false if a number is above `largest`. It may write ARENA_SLACK bytes past the numbers. */
bool runs_read(Runs *runs, size_t count, uint32_t largest, uint32_t *into);
bool runs_skip(Runs *runs, size_t count);

/* Moves past `count` numbers, and reads those at the `picked` places, which rise below it. */
bool runs_pick(Runs *shared, size_t count, Selection picked, uint32_t largest, uint32_t *into);

/* For numbers that fit a byte. */
bool runs_read_bytes(Runs *runs, size_t count, uint8_t largest, uint8_t *into);

/* For runs of width 1. The first says whether they start with one run of `count` ones or more. */
bool runs_are_ones(Bytes input, size_t count);
bool runs_to_bitmap(Bytes input, size_t count, uint8_t *bitmap);

#endif
