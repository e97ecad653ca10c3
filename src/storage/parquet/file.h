/* A Parquet file's metadata, checked and put in SQL's terms. */
#ifndef PLANLAB_STORAGE_PARQUET_FILE_H
#define PLANLAB_STORAGE_PARQUET_FILE_H

#include "storage/parquet/format.h"
#include "storage/source.h"

/* How a plain value becomes one of a vector. */
typedef enum Conversion {
    CONVERT_NONE,
    CONVERT_SIGNED, /* to an integer of another size */
    CONVERT_UNSIGNED,
    CONVERT_MILLIS,
    CONVERT_NANOS,
    CONVERT_INT96,
    CONVERT_FLOAT16,
    CONVERT_BIG_ENDIAN, /* the digits of a decimal */
    CONVERT_BYTES,
    CONVERT_UUID,     /* to its text */
    CONVERT_INTERVAL, /* months, days and milliseconds, to text */
} Conversion;

/* A column that can be read: one leaf of the schema, within any number of lists. */
typedef struct Leaf {
    const char *name;
    Type type;    /* of one value, without the lists */
    size_t index; /* among the schema's leaves, and so among a row group's chunks */
    Physical physical;
    size_t width; /* bytes of a plain value; 0 if each has its own length; 1 for a boolean */
    Conversion conversion;
    bool is_julian; /* days before 1582-10-15 are those of the Julian calendar */

    /* Each entry has a definition level, which counts the optional and repeated fields on its path
     * that are there, and a repetition level: the list that it continues, or 0 for a new row. */
    unsigned max_definition;
    unsigned depth;              /* the lists around it, and so the highest repetition level */
    const uint8_t *empty_levels; /* for each list from the outermost, the level at which it is [] */

    bool trust_bounds, trust_signed_bounds; /* the two pairs of StoredStatistics */
} Leaf;

typedef struct ParquetFile {
    Footer footer;
    TableColumn *columns;
    Leaf *leaves; /* for each column; not filled in for one of TYPE_UNSUPPORTED */
    size_t column_count;
    size_t leaf_count; /* of the whole schema */
} ParquetFile;

/* Reads the footer. */
ParquetFile *parquet_open(Context *cx, const OpenFile *input);

/* Fills in the columns from `file->footer`. */
void parquet_read_schema(Context *cx, const char *path, ParquetFile *file);

/* Sets the leaf's type, width and conversion. The type is TYPE_UNSUPPORTED if SQL has none. */
void parquet_choose_type(Context *cx, const SchemaElement *element, Leaf *leaf);

/* Decides which of the leaf's statistics hold, by its type and the file's writer. */
void parquet_judge_statistics(const Footer *footer, const SchemaElement *element, Leaf *leaf);

/* What can be relied on in the statistics of `rows` rows. Strings point into the statistics. */
Bounds parquet_bounds(const Leaf *leaf, const StoredStatistics *statistics, int64_t rows);

/* Reads a struct that lies at this place in the file. `what` names it in the error. */
void parquet_read_struct(Context *cx, const OpenFile *input, int64_t offset, int64_t size,
                         const char *what, const ThriftStruct *shape, void *into);

#endif
