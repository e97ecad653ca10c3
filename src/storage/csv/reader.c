/* Reads a chunk of a CSV file for a scan: splits it into fields, and converts those that are asked
 * for. */
#include "storage/csv/common.h"
#include "types/coercion.h"

typedef struct Reader {
    const PartScan *scan;
    const CsvFile *file;
    const CsvChunk *chunk;
    Splitter splitter;
    int64_t rows_left;
    Vector *vectors; /* for each slot, made on first use */
} Reader;

static Bounds csv_bounds(const SourceFile *source, size_t part, size_t column) {
    const CsvFile *file = source->state;
    const Finding *finding = &file->chunks[part].findings[file->columns[column].place];
    Bounds bounds = bounds_unknown(file->chunks[part].rows);
    if (source->columns[column].type.kind != TYPE_STRING) {
        bounds.nulls = finding->empty + finding->blank;
    }
    if (file->columns[column].has_bounds && finding->min <= finding->max) {
        bounds.min = value_integer(finding->min);
        bounds.max = value_integer(finding->max);
        bounds.exact = true;
    }
    return bounds;
}

static void *csv_begin(Context *cx, const PartScan *scan) {
    Reader *reader = NEW(cx, Reader);
    reader->scan = scan;
    reader->file = scan->file->state;
    reader->chunk = &reader->file->chunks[scan->part];
    reader->rows_left = reader->chunk->rows;
    reader->vectors = NEW_ARRAY(cx, Vector, scan->column_count);
    if (scan->column_count > 0) {
        size_t size = (size_t)(reader->chunk->end - reader->chunk->start);
        char *text =
            content_read(cx, &reader->file->content, scan->input, reader->chunk->start, size);
        reader->splitter = splitter_make(cx, &reader->file->format.dialect, text, size, true);
    }
    return reader;
}

static bool csv_next(Context *cx, void *argument, Selection *rows) {
    Reader *reader = argument;
    *rows = (Selection){nullptr, (size_t)MIN(reader->rows_left, BATCH_ROWS)};
    reader->rows_left -= (int64_t)rows->count;
    if (reader->scan->column_count > 0) {
        split_rows(&reader->splitter);
        if (reader->splitter.row_count != rows->count || reader->splitter.flaw) {
            raise_file_changed(cx, reader->scan->input->path);
        }
    }
    return rows->count > 0;
}

/* Reads a field of any spelling. */
static Value typed_value(Context *cx, const Reader *reader, size_t number, Field field, Type type) {
    const Format *format = &reader->file->format;
    Field bare = field_bare(&format->dialect, field);
    Value value = value_null();
    if (bare.length == 0 || is_null_text(format, bare) ||
        read_value(bare, &reader->file->columns[number].notation, type, &value)) {
        return value;
    }
    if (format->dialect.ragged == RAGGED_FILLED) {
        return value_null();
    }
    raise_at_offset(
        cx, &reader->file->content, reader->scan->input,
        reader->chunk->start + (field.text - reader->splitter.text),
        string_format(
            cx, "in the column `%s`, %s is no %s. With the option mode 'PERMISSIVE' it is NULL",
            reader->scan->file->columns[number].name, field_shown(cx, bare), type_name(cx, type)));
}

/* As in Spark, "" is NULL too, unless the option nullValue gives NULL another spelling. */
static Value string_value(Context *cx, const Format *format, const CsvColumn *column, Field field) {
    bool quoted = field_unquote(&format->dialect, &field);
    if (quoted) {
        field = field_unescaped(cx, &format->dialect, field);
    } else {
        Field inner = field_trimmed(field);
        const char *start = column->trims_before ? inner.text : field.text;
        const char *end =
            column->trims_after ? inner.text + inner.length : field.text + field.length;
        field =
            (Field){start, inner.length == 0 && column->trims_after ? 0 : (size_t)(end - start)};
    }
    bool is_null = field.length ? is_null_text(format, field) : !(quoted && format->has_null_text);
    return is_null ? value_null() : value_string(string_at(field.text, field.length));
}

/* A string that needs no trimming and has no escape. */
ALWAYS_INLINE bool convert_string(const Splitter *splitter, Field raw, Field field, char quote,
                                  String *string) {
    *string = string_at(field.text, field.length);
    if (field.length != raw.length) {
        return field.length && !splitter->has_escapes;
    }
    return field.length && field.text[0] != quote && !is_blank(field.text[0]) &&
           !is_blank(field.text[field.length - 1]);
}

/* Stores a field of the usual spelling; false for any other. */
ALWAYS_INLINE bool convert_common(Field field, TypeKind kind, char mark, void *values, size_t row) {
    PlainNumber number;
    int64_t days = 0;
    if (kind == TYPE_DATE) {
        bool found = read_iso_date(field, &days);
        ((int32_t *)values)[row] = (int32_t)days;
        return found;
    }
    if (kind == TYPE_TIMESTAMP) {
        return read_iso_timestamp(field, (int64_t *)values + row);
    }
    if (kind == TYPE_BOOLEAN) {
        return read_boolean(field, (int8_t *)values + row);
    }
    if (!read_plain_number(field, mark, &number)) {
        return false;
    }
    if (kind == TYPE_DOUBLE) {
        return plain_double(number, (double *)values + row);
    }
    int64_t integer = plain_integer(number);
    if (kind == TYPE_INT) {
        ((int32_t *)values)[row] = (int32_t)integer;
    } else {
        ((int64_t *)values)[row] = integer;
    }
    return !number.has_point && (kind == TYPE_BIGINT || integer == (int32_t)integer);
}

ALWAYS_INLINE size_t convert_rows(const Splitter *shared, size_t place, TypeKind kind, char mark,
                                  Selection rows, void *values, RowIndex *others) {
    const Splitter splitter = *shared; /* so that no store can seem to change it */
    char quote = splitter.dialect->quote;
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = selected_row(rows, i);
        Field raw = raw_field(&splitter, row, place);
        Field field = splitter.has_quotes ? without_tight_quotes(raw, quote) : raw;
        bool done = kind == TYPE_STRING
                        ? convert_string(&splitter, raw, field, quote, (String *)values + row)
                        : convert_common(field, kind, mark, values, row);
        if (UNLIKELY(!done)) {
            others[count++] = (RowIndex)row;
        }
    }
    return count;
}

/* Converts the fields of the usual spelling, and returns the other rows. */
VECTORIZED static Selection convert_column(const Reader *reader, const CsvColumn *column,
                                           Vector *vector, Selection rows, RowIndex *others) {
    const Splitter *splitter = &reader->splitter;
    const Format *format = &reader->file->format;
    size_t place = column->place;
    void *out = vector->values;
    char mark = column->notation.decimal_comma ? ',' : '.';
    bool null_is_plain = format->has_null_text && strchr("-0123456789", format->null_text.text[0]);
    TypeKind kind = null_is_plain ? TYPE_UNKNOWN : vector->type.kind;
    size_t count = 0;
    if (kind == TYPE_INT) {
        count = convert_rows(splitter, place, TYPE_INT, mark, rows, out, others);
    } else if (kind == TYPE_BIGINT) {
        count = convert_rows(splitter, place, TYPE_BIGINT, mark, rows, out, others);
    } else if (kind == TYPE_DOUBLE) {
        count = convert_rows(splitter, place, TYPE_DOUBLE, mark, rows, out, others);
    } else if (kind == TYPE_DATE && !format->notation.date) {
        count = convert_rows(splitter, place, TYPE_DATE, mark, rows, out, others);
    } else if (kind == TYPE_TIMESTAMP && !format->notation.timestamp && !format->notation.date) {
        count = convert_rows(splitter, place, TYPE_TIMESTAMP, mark, rows, out, others);
    } else if (kind == TYPE_BOOLEAN && !format->has_null_text) {
        count = convert_rows(splitter, place, TYPE_BOOLEAN, mark, rows, out, others);
    } else if (kind == TYPE_STRING && !format->has_null_text) {
        count = convert_rows(splitter, place, TYPE_STRING, mark, rows, out, others);
    } else {
        return rows;
    }
    return (Selection){others, count};
}

static Vector csv_load(Context *cx, void *argument, size_t slot, Selection rows) {
    Reader *reader = argument;
    size_t number = reader->scan->columns[slot];
    const CsvColumn *column = &reader->file->columns[number];
    if (!reader->vectors[slot].values) {
        Type type = reader->scan->types[slot];
        size_t capacity = (size_t)MIN(reader->chunk->rows, BATCH_ROWS);
        reader->vectors[slot] =
            (Vector){.type = type,
                     .layout = type_layout(type),
                     .values = allocate(cx, capacity * layout_size(type_layout(type))),
                     .nulls = allocate(cx, capacity)};
    }
    Vector vector = reader->vectors[slot];
    RowIndex others[BATCH_ROWS];
    Selection rest = convert_column(reader, column, &vector, rows, others);
    if (rest.count) {
        memset(vector.nulls, 0, reader->splitter.row_count);
    }
    bool has_null = false;
    for (size_t i = 0; i < rest.count; i++) {
        size_t row = selected_row(rest, i);
        Field field = raw_field(&reader->splitter, row, column->place);
        Value value = vector.layout == LAYOUT_STRING
                          ? string_value(cx, &reader->file->format, column, field)
                          : typed_value(cx, reader, number, field, vector.type);
        vector_set(&vector, row, value);
        has_null |= value.is_null;
    }
    vector.nulls = has_null ? vector.nulls : nullptr;
    return vector;
}

static Type csv_converts(Type a, Type b) {
    if (a.kind == TYPE_VOID || b.kind == TYPE_VOID) {
        return a.kind == TYPE_VOID ? b : a;
    }
    Type wider = type_wider_strictly(a, b);
    return wider.kind == TYPE_UNKNOWN ? type_of(TYPE_STRING) : wider;
}

static const char *const suffixes[] = {".csv", ".tsv", ".csv.gz", ".tsv.gz", nullptr};

/* The last ones are Spark's, and ask for what is done anyway. */
// clang-format off
static const char *const options[] = {
    "header", "inferSchema", "sep", "delimiter", "quote", "escape", "comment", "nullValue",
    "mode", "dateFormat", "timestampFormat", "timestampNTZFormat", "encoding", "charset",
    "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "decimalSeparator", "skipRows",
    "headerRows", "skipFooterRows", "skipEmptyRows", "multiLine", "compression", "samplingRatio",
    "maxColumns", "maxCharsPerColumn", nullptr};
// clang-format on

const Source csv_source = {.name = "csv",
                           .suffixes = suffixes,
                           .options = options,
                           .reads_whole_rows = true,
                           .open = csv_open,
                           .bounds = csv_bounds,
                           .begin = csv_begin,
                           .next = csv_next,
                           .load = csv_load,
                           .converts = csv_converts};
