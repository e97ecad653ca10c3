/* What lies behind a Table: a list of files that one source reads. A table in memory fits the same
 * shape, with a segment in the place of each file. Private to src/storage. */
#ifndef PLANLAB_STORAGE_STORAGE_H
#define PLANLAB_STORAGE_STORAGE_H

#include "storage/catalog.h"

/* An arena that is freed when the last arena that holds it is. Not for workers. */
typedef struct Shared {
    Arena arena;
    size_t holders;
} Shared;

Shared *shared_create(Context *cx); /* `cx->arena` holds it */
void shared_hold(Context *cx, Shared *shared, Arena *holder);
void shared_release(Shared *shared); /* for whoever added to `holders` by hand */

enum { NO_COLUMN = -1 };

typedef struct DataFile {
    const char *path; /* NULL in memory */
    Stamp stamp;
    const Value *partition; /* a value for each partition column */

    bool is_open; /* whether the rest is filled in */
    SourceFile metadata;
    int64_t rows;
    const int *column_of; /* the file's number for each column of the table; NULL if the same */
} DataFile;

typedef struct Storage {
    Table table;
    Shared *shared; /* holds all of this, and what is gathered later */
    const Source *source;
    Options options;
    DataFile *files;
    size_t file_count;
    bool binary_as_string;    /* the setting under which the files are read */
    size_t data_column_count; /* the partition columns follow these */

    /* Filled on first use. */
    struct Gathered **gathered; /* statistics, for each column */
    Shared *statistics;         /* holds those, for all versions that have the same rows */
    struct Sample *sample;
    struct Index **indexes;
    struct RowDirectory *directory;
} Storage;

/* With nothing but its names. `cx->arena` holds it. */
Storage *storage_create(Context *cx, const char *database, const char *name);

/* NO_COLUMN for a partition column, or one that the open file lacks. */
int file_column(const Storage *storage, const DataFile *file, size_t ordinal);

/* Of any column of the table, in a part of an open file. */
Bounds part_bounds(const Storage *storage, const DataFile *file, size_t part, size_t ordinal);

/* Raises UNRESOLVED_COLUMN if there is none. */
size_t table_ordinal(Context *cx, const Table *table, const char *name);

void sort_values(Type type, Value *values, size_t count);

TableColumn *columns_copy(Context *cx, const TableColumn *columns, size_t count);

/* ---- file.c ---- */

struct stat;
Stamp stamp_of(const struct stat *status);

/* It closes with `cx->arena`. Raises if the file is no longer as it was listed. */
OpenFile file_open(Context *cx, const DataFile *file);
[[noreturn]] void raise_unreadable(Context *cx, const char *path); /* for the cause in `errno` */
[[noreturn]] void raise_file_changed(Context *cx, const char *path);

/* ---- listing.c ---- */

typedef struct ListedFile {
    const char *path;
    size_t root_length; /* key=value folders count from here on */
    Stamp stamp;
} ListedFile;

typedef struct Listing {
    const Source *source;
    ListedFile *items; /* sorted by path */
    size_t count;
} Listing;

Listing list_files(Context *cx, const FileDefinition *definition);

/* The names in a folder that aren't hidden, sorted. */
StringList list_folder(Context *cx, const char *path);

const Source *source_named(const char *name);                        /* NULL if there is none */
const Source *source_of_path(const char *path, size_t *stem_length); /* by its suffix, or NULL */

/* ---- partition.c ---- */

typedef struct Partitioning {
    TableColumn *columns;
    size_t count;
    Value *values; /* `count` for each file in turn */
} Partitioning;

Partitioning find_partitions(Context *cx, const Listing *listing, const FileDefinition *definition);

/* ---- file_table.c ---- */

Storage *file_table_create(Context *cx, const char *database, const char *name,
                           const FileDefinition *definition, const Listing *listing);
bool file_table_is_current(const Context *cx, const Storage *storage, const Listing *listing);
Options options_copy(Context *cx, Options options);

/* Reads the metadata of those that aren't open yet, on all cores. */
void open_files(Context *cx, Storage *storage, DataFile *const *files, size_t count);

/* ---- slice.c ---- */

typedef struct FileList {
    DataFile **items;
    size_t count;
} FileList;

struct TableSlice;
FileList open_slice(Context *cx, const struct TableSlice *slice); /* its files, all open */

/* Over all parts of open files; `distinct` is the most that any one part has. */
Bounds files_bounds(const Storage *storage, FileList files, size_t ordinal);

/* Makes `min` and `max`, which are NULL at first, cover `low` and `high`. */
void widen_range(Type type, Value *min, Value *max, Value low, Value high);

#endif
