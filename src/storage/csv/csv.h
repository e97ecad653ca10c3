/* The CSV source. Opening a file reads all of it once, to learn its dialect, its types and where
 * its chunks start; a scan then reads chunks side by side and converts only what it needs.
 *
 *   content.c   the file's text, out of gzip or another encoding
 *   gzip.c      reading from the middle of a gzip file
 *   split.c     text to rows of fields
 *   spelling.c  what a field could mean
 *   dialect.c   the options, and what the first lines show
 *   survey.c    the pass over the whole file
 *   infer.c     from what that pass saw to columns, or to a message
 *   reader.c    fields to vectors
 *   plain.c     whether another program could read the file as it is */
#ifndef PLANLAB_STORAGE_CSV_CSV_H
#define PLANLAB_STORAGE_CSV_CSV_H

#include "base/cpu.h"
#include "storage/storage.h"
#include "types/date_pattern.h"

/* ---- content.c ---- */

/* Offsets into a file count in this text. */
typedef struct Content {
    int64_t size;
    const struct GzipIndex *gzip; /* NULL for a plain file */
    const char *converted;        /* all of it, if it was in another encoding */
} Content;

Content content_open(Context *cx, const OpenFile *input, const char *encoding);

/* In `cx->arena`, with room to spare for SPLIT_PADDING. */
char *content_read(Context *cx, const Content *content, const OpenFile *input, int64_t offset,
                   size_t size);

/* Raises an error about the line that holds `offset`. */
[[noreturn]] void raise_at_offset(Context *cx, const Content *content, const OpenFile *input,
                                  int64_t offset, const char *cause);

extern const char not_utf8[]; /* a cause for that */

/* ---- gzip.c ---- */

/* Inflates all of the file once, and keeps places from which inflating can start again. */
const struct GzipIndex *gzip_index(Context *cx, const OpenFile *input, int64_t *size);
void gzip_read(Context *cx, const struct GzipIndex *index, const OpenFile *input, int64_t offset,
               size_t size, char *into);

/* ---- split.c ---- */

typedef enum Ragged { RAGGED_FAILS, RAGGED_FILLED, RAGGED_DROPPED } Ragged;

/* A character of 0 stands for none. */
typedef struct Dialect {
    char separator, quote, escape, comment;
    size_t width;       /* fields in a row; with 0, rows of any width pass, the empty ones too */
    size_t least_width; /* a row may end here, since the fields after it have no name */
    Ragged ragged;
    bool keeps_empty_rows; /* those of separators alone */
} Dialect;

typedef enum Flaw {
    FLAW_NONE,
    FLAW_WIDTH,
    FLAW_AFTER_QUOTE,
    FLAW_OPEN_QUOTE,
    FLAW_ENCODING,
} Flaw;

typedef struct Row {
    uint32_t first, count; /* of its fields */
} Row;

enum { SPLIT_PADDING = 80 };

typedef struct Splitter {
    const Dialect *dialect;
    const char *text;
    size_t size;
    size_t position; /* where the next row starts */
    size_t limit;    /* no row that starts here or later is taken */

    /* Field i lies between the marks `ends[i - 1]` and `ends[i]`; the first field is number 1. */
    uint32_t *ends;
    Row *rows;
    size_t row_count;
    bool has_quotes, has_escapes; /* whether these rows may have any */

    Flaw flaw; /* it stops at the first */
    size_t flaw_position, flaw_width;
} Splitter;

/* `text` is from `content_read`. Unless it `is_whole`, a last row with no end is left. */
Splitter splitter_make(Context *cx, const Dialect *dialect, char *text, size_t size, bool is_whole);

/* Finds up to BATCH_ROWS more rows. False if there is none. */
bool split_rows(Splitter *splitter);

typedef struct Field {
    const char *text;
    size_t length;
} Field;

ALWAYS_INLINE Field raw_field(const Splitter *splitter, size_t row, size_t place) {
    Row found = splitter->rows[row];
    if (UNLIKELY(place >= found.count)) {
        return (Field){splitter->text, 0};
    }
    uint32_t start = splitter->ends[found.first + place - 1] + 1;
    return (Field){splitter->text + start, splitter->ends[found.first + place] - start};
}

static inline bool is_blank(char character) { return character == ' ' || character == '\t'; }

Field field_trimmed(Field field);

/* Takes off any quotes, and says whether it had them. Escapes stay. */
bool field_unquote(const Dialect *dialect, Field *field);

/* Of a field that had quotes. If it has escapes, the result is a copy in `cx->arena`. */
Field field_unescaped(Context *cx, const Dialect *dialect, Field field);

/* Without quotes or the blanks around it. */
Field field_bare(const Dialect *dialect, Field field);

/* ---- spelling.c ---- */

/* The ways to read a field. A column can be read in those that all its fields allow. */
typedef enum Reading {
    AS_PLAIN_INT = 1 << 0,
    AS_PLAIN_BIGINT = 1 << 1,
    AS_PLAIN_DECIMAL = 1 << 2, /* an integer of up to 38 digits */
    AS_POINT_INT = 1 << 3,     /* 1,250 */
    AS_POINT_BIGINT = 1 << 4,
    AS_POINT_DOUBLE = 1 << 5, /* 1,250.5 */
    AS_COMMA_INT = 1 << 6,    /* 1.250 */
    AS_COMMA_BIGINT = 1 << 7,
    AS_COMMA_DOUBLE = 1 << 8, /* 1.250,5 */
    AS_DAY_FIRST_DATE = 1 << 9,
    AS_DAY_FIRST_TIMESTAMP = 1 << 10,
    AS_MONTH_FIRST_DATE = 1 << 11,
    AS_MONTH_FIRST_TIMESTAMP = 1 << 12,
    AS_SHORT_YEAR = 1 << 13, /* a date with a year of two digits, which takes a dateFormat */
    AS_BOOLEAN = 1 << 14,
    AS_ANYTHING = (1 << 15) - 1,

    AS_POINT = AS_POINT_INT | AS_POINT_BIGINT | AS_POINT_DOUBLE,
    AS_COMMA = AS_COMMA_INT | AS_COMMA_BIGINT | AS_COMMA_DOUBLE,
    AS_DAY_FIRST = AS_DAY_FIRST_DATE | AS_DAY_FIRST_TIMESTAMP,
    AS_MONTH_FIRST = AS_MONTH_FIRST_DATE | AS_MONTH_FIRST_TIMESTAMP,
    AS_INT = AS_PLAIN_INT | AS_POINT_INT | AS_COMMA_INT,
    AS_NUMBER = AS_PLAIN_INT | AS_PLAIN_BIGINT | AS_PLAIN_DECIMAL | AS_POINT | AS_COMMA,
    AS_MOMENT = AS_DAY_FIRST | AS_MONTH_FIRST,
} Reading;

/* What a field shows besides. A column has those that any of its fields has. */
typedef enum Trait {
    HAS_POINT = 1 << 0,
    HAS_COMMA = 1 << 1,
    HAS_GAP = 1 << 2,       /* thousands set apart by a space or an apostrophe */
    HAS_DAY_ORDER = 1 << 3, /* it is another day if the month comes first */
    HAS_PADDING = 1 << 4,   /* around a value, which a field of blanks alone is not */
    HAS_BLANK_BEFORE_ONLY = 1 << 5,
    HAS_BLANK_AFTER_ONLY = 1 << 6,
    HAS_SENTENCE_LENGTH = 1 << 7,
    HAS_RARE_SPELLING = 1 << 8, /* so its value is in no bounds */
    HAS_BLANKS_AROUND = 1 << 9,
    HAS_SHORT_GAP = 1 << 10, /* HAS_GAP, in too few digits for a telephone number */
} Trait;

typedef struct Spelling {
    unsigned readings, traits;
} Spelling;

/* How a column writes its values. */
typedef struct Notation {
    bool decimal_comma, month_first;
    const DatePattern *date, *timestamp; /* from the options; may be NULL */
} Notation;

/* These take a bare field that isn't empty. The first tries only the `wanted` readings. */
Spelling spelling_of(Field field, const Notation *notation, unsigned wanted);
bool read_value(Field field, const Notation *notation, Type type, Value *value);

/* ---- dialect.c ---- */

typedef enum Choice { UNSAID, NO, YES } Choice;

typedef struct Format {
    Dialect dialect;
    Notation notation;
    Field null_text; /* besides the empty field */
    bool has_null_text, infers_types, escape_is_given, has_padded_names;
    Choice header, trims_before, trims_after, decimal_comma;

    const char **names; /* the fields of the first row; NULL if there is no row */
    int64_t header_start, data_start, data_end;
} Format;

Format format_discover(Context *cx, const Content *content, const OpenFile *input, Options options);

static inline bool is_null_text(const Format *format, Field field) {
    return format->has_null_text && field.length == format->null_text.length &&
           memcmp(field.text, format->null_text.text, field.length) == 0;
}

/* ---- survey.c ---- */

/* What one chunk shows of one column. */
typedef struct Finding {
    Spelling spelling;
    int64_t min, max; /* of its integers or days */
    int64_t doubt;    /* the offset of the first field that could mean two things, or 0 */
    uint32_t empty;   /* fields that are NULL in any type */
    uint32_t blank;   /* other fields that are NULL unless they are strings */
    uint8_t digits;   /* of the longest integer past 64 bits */
} Finding;

typedef struct CsvChunk {
    int64_t start, end;
    int64_t last_row; /* its offset */
    int64_t rows;
    Finding *findings; /* for each field */
    Flaw flaw;
    int64_t flaw_offset;
    size_t flaw_width;
} CsvChunk;

typedef struct CsvColumn {
    size_t place; /* among a row's fields */
    Notation notation;
    bool trims_before, trims_after;
    bool has_bounds;
} CsvColumn;

typedef struct CsvFile {
    Content content;
    Format format;
    CsvChunk *chunks;
    size_t chunk_count;
    CsvColumn *columns;
} CsvFile;

/* Fills in the chunks, or raises an error at the first flaw. */
void survey_file(Context *cx, CsvFile *file, const OpenFile *input);

/* ---- infer.c ---- */

SourceFile csv_open(Context *cx, const OpenFile *input, Options options);

/* A field as a message quotes it. */
const char *field_shown(Context *cx, Field field);

#endif
