/* What a plan knows about a table. A Table is one version of its rows and never changes: an INSERT
 * or a rewritten file makes another. So each fact here holds for as long as the plan does. */
#ifndef PLANLAB_TYPES_TABLE_H
#define PLANLAB_TYPES_TABLE_H

#include "types/value.h"

typedef struct TableColumn {
    const char *name;
    Type type;
    bool nullable;     /* false only if no row is NULL; columns of files always say true */
    bool required;     /* declared NOT NULL */
    bool is_partition; /* its values come from key=value folders; these columns stand last */

    /* Measured on tables in memory. False means "not known". */
    bool unique;      /* no two rows have the same value, and none is NULL */
    bool ascending;   /* no row is NULL or less than the one before it */
    bool has_range;   /* the column holds integers (or dates, or the digits of decimals)... */
    int64_t min, max; /* ...and none lies outside these */
} TableColumn;

typedef struct TableIndex {
    const char *name;
    const size_t *columns; /* ordinals */
    size_t column_count;
} TableIndex;

typedef struct Table {
    const char *name;
    const char *database; /* NULL for a temporary table */
    const char *format;   /* "csv", "parquet" or "memory" */
    const char *location; /* the file or folder as the user wrote it; NULL in memory */
    bool in_memory;

    const TableColumn *columns;
    size_t column_count;
    const TableIndex *indexes;
    size_t index_count;

    int64_t size_in_bytes; /* of its files, or in memory */
    size_t file_count;

    struct Storage *storage; /* private to src/storage */
} Table;

/* The `c` of the name `a.b.c`. */
static inline const char *last_part(StringList name) { return name.items[name.count - 1]; }

/* False for a place that the table lacks. */
static inline bool table_is_partition(const Table *table, int64_t ordinal) {
    return (uint64_t)ordinal < table->column_count && table->columns[ordinal].is_partition;
}

#endif
