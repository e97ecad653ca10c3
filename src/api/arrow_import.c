/* Reading Arrow arrays, of the types that arrow.c writes, into batches. */
#include "api/arrow.h"

#include "types/cast.h"
#include "types/decimal.h"

#include <stdlib.h>

enum { VALIDITY, VALUES, BYTES };

/* ---- Types ---- */

/* "d:7,2", where a third number gives the bits. TYPE_UNKNOWN if SQL has no such decimal. */
static Type decimal_of(const char *format) {
    char *rest = nullptr;
    long precision = strtol(format + strlen("d:"), &rest, 10);
    long scale = *rest == ',' ? strtol(rest + 1, &rest, 10) : -1;
    bool fits = (!*rest || strcmp(rest, ",128") == 0) && precision >= 1 &&
                precision <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= precision;
    return fits ? type_decimal((int)precision, (int)scale) : type_of(TYPE_UNKNOWN);
}

static Type flat_type_of(const char *format) {
    if (strncmp(format, "d:", 2) == 0) {
        return decimal_of(format);
    }
    if (strncmp(format, "tsu:", 4) == 0) { /* in any zone, the count starts in UTC */
        return type_of(format[4] ? TYPE_TIMESTAMP : TYPE_TIMESTAMP_NTZ);
    }
    for (TypeKind kind = TYPE_VOID; kind < TYPE_ARRAY; kind++) {
        if (arrow_formats[kind] && strcmp(format, arrow_formats[kind]) == 0) {
            return kind == TYPE_YEAR_MONTH ? type_interval(UNIT_YEAR, UNIT_MONTH)
                   : kind == TYPE_DAY_TIME ? type_interval(UNIT_DAY, UNIT_SECOND)
                                           : type_of(kind);
        }
    }
    return type_of(TYPE_UNKNOWN);
}

static Type type_of_field(Context *cx, const char *name, const struct ArrowSchema *field) {
    int depth = 0;
    for (; depth < ARRAY_MAX_DEPTH && strcmp(field->format, "+l") == 0; depth++) {
        field = field->children[0];
    }
    Type type = flat_type_of(field->format);
    if (type.kind == TYPE_UNKNOWN || field->dictionary) {
        raise_error(cx, "UNSUPPORTED_ARROWTYPE",
                    "The column `%s` has the Arrow format `%s`%s, which planlab doesn't read.",
                    name, field->format, field->dictionary ? " with a dictionary" : "");
    }
    while (depth-- > 0) {
        type = type_array_of(type);
    }
    return type;
}

/* ---- Values ---- */

static bool bit_at(const uint8_t *bits, size_t at) { return bits[at / 8] >> at % 8 & 1; }

static Value value_at(Context *cx, Type type, const struct ArrowArray *array, size_t row);

static Value list_at(Context *cx, Type type, const struct ArrowArray *array, size_t at) {
    const int32_t *offsets = (const int32_t *)array->buffers[VALUES] + at;
    size_t count = (size_t)(offsets[1] - offsets[0]);
    Value *items = NEW_UNINITIALIZED(cx, Value, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = value_at(cx, type_element(type), array->children[0], (size_t)offsets[0] + i);
    }
    return value_array(items, count);
}

static Value decimal_at(Context *cx, Type type, const char *values, size_t at) {
    Int128 digits = 0;
    memcpy(&digits, values + at * sizeof digits, sizeof digits); /* Arrow aligns to 8 bytes only */
    if (!decimal_fits(digits, type.precision)) {
        raise_error(cx, "NUMERIC_VALUE_OUT_OF_RANGE", "A value has more digits than its type, %s.",
                    type_name(cx, type));
    }
    return value_decimal(digits);
}

static Value value_at(Context *cx, Type type, const struct ArrowArray *array, size_t row) {
    size_t at = (size_t)array->offset + row;
    if (type.kind == TYPE_VOID ||
        (array->buffers[VALIDITY] && !bit_at(array->buffers[VALIDITY], at))) {
        return value_null();
    }
    const void *values = array->buffers[VALUES];
    if (type_is_bytes(type)) {
        const int32_t *offsets = (const int32_t *)values + at;
        return value_string(string_view((const char *)array->buffers[BYTES] + offsets[0],
                                        (size_t)(offsets[1] - offsets[0])));
    }
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return value_integer(bit_at(values, at));
    case TYPE_DECIMAL:
        return decimal_at(cx, type, values, at);
    case TYPE_ARRAY:
        return list_at(cx, type, array, at);
    default:
        return vector_get(&(Vector){.layout = type_layout(type), .values = (void *)values}, at);
    }
}

/* ---- Columns ---- */

typedef struct Import {
    Type given;
    ColumnDefinition column;
} Import;

static Import import_of(Context *cx, const ArrowRows *rows, size_t index) {
    const struct ArrowSchema *field = rows->types->children[index];
    const char *name = field->name ? field->name : "";
    Type given = type_of_field(cx, name, field);
    if (!rows->wanted.count) {
        return (Import){given, {.name = name, .type = given}};
    }
    ColumnDefinition wanted = rows->wanted.items[index];
    if (!cast_allowed(given, wanted.type)) {
        raise_error(cx, "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
                    "The column `%s` is %s, but its values are %s.", wanted.name,
                    type_sql_name(cx, wanted.type), type_sql_name(cx, given));
    }
    return (Import){given, wanted};
}

static Vector read_column(Context *cx, const Import *import, const struct ArrowArray *array,
                          size_t start, size_t count) {
    Type type = import->column.type;
    bool is_cast = !type_equal(import->given, type);
    Vector vector = vector_create(cx, type);
    vector.nulls = NEW_UNINITIALIZED(cx, uint8_t, BATCH_ROWS);
    bool has_nulls = false;
    for (size_t i = 0; i < count; i++) {
        Value value = value_at(cx, import->given, array, start + i);
        vector_set(&vector, i, is_cast ? cast_value(cx, import->given, type, value) : value);
        has_nulls |= vector.nulls[i];
    }
    if (has_nulls && import->column.not_null) {
        raise_error(cx, "NOT_NULL_ASSERT_VIOLATION", "The column `%s` can't be NULL.",
                    import->column.name);
    }
    vector.nulls = has_nulls ? vector.nulls : nullptr;
    return vector;
}

static void send_array(Context *cx, const Import *imports, const struct ArrowArray *array,
                       RowSink *sink) {
    Arena *lasting = cx->arena;
    Arena *scratch = arena_child(cx, lasting);
    size_t width = (size_t)array->n_children;
    for (size_t start = 0; start < (size_t)array->length; start += BATCH_ROWS) {
        check_cancelled(cx);
        cx->arena = scratch;
        size_t count = MIN((size_t)array->length - start, (size_t)BATCH_ROWS);
        Batch batch = {NEW_ARRAY(cx, Vector, width), width, {nullptr, count}};
        for (size_t i = 0; i < width; i++) {
            batch.columns[i] = read_column(cx, &imports[i], array->children[i],
                                           (size_t)array->offset + start, count);
        }
        cx->arena = lasting;
        sink->add(cx, sink, &batch);
        arena_reset(scratch);
    }
    arena_free(scratch);
}

void arrow_send(Context *cx, const ArrowRows *rows, RowSink *sink) {
    size_t width = (size_t)rows->types->n_children;
    if (strcmp(rows->types->format, "+s") != 0) {
        raise_error(cx, "UNSUPPORTED_ARROWTYPE", "Rows are Arrow structs, not of the format `%s`.",
                    rows->types->format);
    }
    if (rows->wanted.count && rows->wanted.count != width) {
        raise_error(cx, "NUM_COLUMNS_MISMATCH", "The schema has %zu columns, and the rows %zu.",
                    rows->wanted.count, width);
    }
    Import *imports = NEW_ARRAY(cx, Import, width);
    NodeBuilder columns = {};
    for (size_t i = 0; i < width; i++) {
        imports[i] = import_of(cx, rows, i);
        PUSH(cx, columns,
             make_column(cx, fresh_id(cx), imports[i].column.name, imports[i].column.type));
    }
    sink->begin(cx, sink, node_list(columns));
    for (size_t i = 0; i < rows->count; i++) {
        send_array(cx, imports, &rows->batches[i], sink);
    }
    sink->end(cx, sink);
}
