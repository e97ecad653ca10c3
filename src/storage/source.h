/* What a file format implements. A source reads one file; the scan (scan.h) does the rest for all
 * formats: folders, partition columns, filters, threads and counters. */
#ifndef PLANLAB_STORAGE_SOURCE_H
#define PLANLAB_STORAGE_SOURCE_H

#include "types/table.h"
#include "vector/vector.h"

typedef struct Source Source;

/* From OPTIONS (...). Keys compare without case. */
typedef struct Options {
    const char **keys, **values;
    size_t count;
    const TableColumn *declared; /* the columns that the user says the files have, if any */
    size_t declared_count;
} Options;

const char *option_get(Options options, const char *key); /* NULL if absent */
bool option_flag(Context *cx, Options options, const char *key, bool otherwise);

/* What is known of a column over some rows, in the order of `value_compare`. That order puts NaN
 * last, so where a NaN may hide, `max` is unknown or NaN. */
typedef struct Bounds {
    Value min, max; /* NULL if unknown; no value that isn't NULL lies outside them */
    bool exact;     /* both are values of these rows, and not cut short or rounded outward */
    int64_t rows;
    int64_t nulls;    /* -1 if unknown */
    int64_t distinct; /* an estimate; 0 if unknown */
} Bounds;

static inline Bounds bounds_unknown(int64_t rows) {
    return (Bounds){.min = value_null(), .max = value_null(), .rows = rows, .nulls = -1};
}

/* Tells one state of a file from another. A program can set `modified` back, but not `changed`. */
typedef struct Stamp {
    int64_t size, modified, changed; /* times are in nanoseconds */
    uint64_t inode;
} Stamp;

/* An open file. It is checked to be the very file that the metadata was taken from. */
typedef struct OpenFile {
    const char *path;
    int descriptor;
    int64_t size;
    const Stamp *stamp; /* unless it is NULL, each read checks that it still holds */
} OpenFile;

/* Reads all `size` bytes, or raises: also where they lie outside the file. Files are never mapped,
 * since one that shrinks would then kill the process. */
void file_read_at(Context *cx, const OpenFile *file, int64_t offset, size_t size, void *into);

/* Raises FAILED_READ_FILE with the file's path and this cause. */
[[noreturn]] void raise_bad_file(Context *cx, const char *path, const char *format, ...)
    PRINTF_LIKE(3);

/* A file's metadata. It is kept until the file changes, and threads share it, so only `open`
 * writes to it. */
typedef struct SourceFile {
    const TableColumn *columns; /* only `name` and `type` count */
    size_t column_count;
    /* A part, such as a row group, is what one thread reads at a time. */
    const int64_t *part_rows;
    size_t part_count;
    void *state; /* the source's own */
} SourceFile;

typedef struct PageCounts {
    int64_t read, skipped;
} PageCounts;

/* One thread's reading of one part. All columns are numbered as in the file. */
typedef struct PartScan {
    const OpenFile *input;
    const SourceFile *file;
    size_t part;
    const size_t *columns; /* those that `load` may be asked for, each once */
    const Type *types;     /* for each of them; the file's own unless the source `converts` */
    size_t column_count;
    PageCounts *pages;
    struct ScanCursor *cursor;  /* private to the scan */
    int64_t first_row, end_row; /* all of the part, unless the source is `divisible` */
} PartScan;

/* For skipping within a part; `slot` indexes `scan->columns`. The first says whether any filter
 * could use bounds on that column, and the second whether a row within `bounds` could pass. */
bool part_has_filter(const PartScan *scan, size_t slot);
bool part_may_match(const PartScan *scan, size_t slot, const Bounds *bounds);

/* Whether an entry of a column's dictionary, or a NULL, could pass; `codes` is not looked at. For
 * `begin` and `next` alone. */
bool part_may_match_any(Context *cx, const PartScan *scan, size_t slot, const Vector *dictionary);

/* A `dictionary_id` that no other dictionary of the session has. */
uint64_t fresh_dictionary_id(const PartScan *scan);

/* Row i is `base` plus item i, modulo the size of the column's type.  */
typedef struct PackedIntegers {
    const void *items;
    const uint8_t *nulls; /* may be NULL */
    size_t width;         /* of an item, in bytes */
    int64_t base;
    int64_t min, max; /* no row lies outside them */
} PackedIntegers;

struct Source {
    const char *name;
    const char *const *suffixes; /* of its files' names, such as ".csv"; ends in NULL */
    const char *const *options;  /* the keys that it takes; ends in NULL */
    bool divisible;              /* whether threads can share a large part, by ranges of rows */
    bool reads_whole_rows; /* whether a scan of one column costs about as much as one of many */

    /* Reads the metadata into `cx->arena`, which lasts as long as the result is kept. */
    SourceFile (*open)(Context *cx, const OpenFile *input, Options options);

    /* May be NULL. Strings point into the metadata. */
    Bounds (*bounds)(const SourceFile *file, size_t part, size_t column);

    /* Returns a reader. In this call and the next two, `cx->arena` is freed when the part is done,
     * and `scan` lasts as long. */
    void *(*begin)(Context *cx, const PartScan *scan);

    /* Moves to the next batch, of at most BATCH_ROWS rows, and gives its live rows: all, but for
     * any that `part_may_match` ruled out. False at the end of the part. */
    bool (*next)(Context *cx, void *reader, Selection *rows);

    /* The values of `scan->columns[slot]` at `rows`, each at its own position in the batch. It is
     * called at most once for a column and batch, in any order of columns, with a part of the rows
     * that `next` gave and never with none. The vector lasts until the next batch. */
    Vector (*load)(Context *cx, void *reader, size_t slot, Selection rows);

    /* May be NULL. For a format whose files hold no types: `load` yields any type that it is asked
     * for, and this gives the type of a column that two files of a folder read differently. */
    Type (*converts)(Type a, Type b);

    /* May be NULL. For a source that holds every column of integers, dates or narrow decimals in a
     * form that filters can run on: that column of the batch. Its batches have no gaps. */
    PackedIntegers (*packed)(void *reader, size_t slot);
};

extern const Source csv_source, parquet_source;

#endif
