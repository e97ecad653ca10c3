/* Copying batches into Arrow arrays. */
#include "api/arrow.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- Schemas ---- */

enum { NULLABLE = 2 };

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        struct ArrowSchema *child = schema->children[i];
        if (child->release) {
            child->release(child);
        }
    }
    free(schema->private_data);
    schema->release = nullptr;
}

/* One allocation holds the children, the pointers to them, and the two strings. */
static bool start_schema(struct ArrowSchema *schema, const char *format, const char *name,
                         size_t count) {
    size_t size = count * (sizeof *schema + sizeof(void *)) + strlen(format) + strlen(name) + 2;
    struct ArrowSchema *children = calloc(1, size);
    if (!children) {
        return false;
    }
    struct ArrowSchema **pointers = (struct ArrowSchema **)(children + count);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &children[i];
    }
    char *own_format = (char *)(pointers + count);
    char *own_name = stpcpy(own_format, format) + 1;
    stpcpy(own_name, name);
    *schema = (struct ArrowSchema){own_format, own_name, nullptr,        NULLABLE, (int64_t)count,
                                   pointers,   nullptr,  release_schema, children};
    return true;
}

const char *const arrow_formats[TYPE_UNSUPPORTED + 1] = {
    [TYPE_VOID] = "n",
    [TYPE_BOOLEAN] = "b",
    [TYPE_TINYINT] = "c",
    [TYPE_SMALLINT] = "s",
    [TYPE_INT] = "i",
    [TYPE_BIGINT] = "l",
    [TYPE_FLOAT] = "f",
    [TYPE_DOUBLE] = "g",
    [TYPE_STRING] = "u",
    [TYPE_BINARY] = "z",
    [TYPE_DATE] = "tdD",
    [TYPE_TIMESTAMP] = "tsu:UTC",
    [TYPE_TIMESTAMP_NTZ] = "tsu:",
    [TYPE_YEAR_MONTH] = "tiM",
    [TYPE_DAY_TIME] = "tDu",
    [TYPE_ARRAY] = "+l",
    [TYPE_UNSUPPORTED] = "n",
};

static bool field_schema(struct ArrowSchema *schema, const char *name, Type type) {
    char decimal[16];
    snprintf(decimal, sizeof decimal, "d:%d,%d", type.precision, type.scale);
    bool is_array = type.kind == TYPE_ARRAY;
    return start_schema(schema, type.kind == TYPE_DECIMAL ? decimal : arrow_formats[type.kind],
                        name, is_array) &&
           (!is_array || field_schema(schema->children[0], "element", type_element(type)));
}

bool arrow_schema(struct ArrowSchema *schema, const ArrowField *fields, size_t count) {
    if (!start_schema(schema, "+s", "", count)) {
        return false;
    }
    schema->flags = 0;
    for (size_t i = 0; i < count; i++) {
        if (!field_schema(schema->children[i], fields[i].name, fields[i].type)) {
            release_schema(schema);
            return false;
        }
    }
    return true;
}

/* ---- Arrays ---- */

enum { VALIDITY, VALUES, BYTES, BUFFER_COUNT };

/* What an array owns. The pointers to its children follow the children. */
typedef struct Holdings {
    Type type;
    void *buffers[BUFFER_COUNT];
    size_t capacities[BUFFER_COUNT];
    struct ArrowArray children[];
} Holdings;

static void release_array(struct ArrowArray *array) {
    Holdings *holdings = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++) {
        if (holdings->children[i].release) {
            holdings->children[i].release(&holdings->children[i]);
        }
    }
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        free(holdings->buffers[i]);
    }
    free(holdings);
    array->release = nullptr;
}

static void *checked(Context *cx, void *allocation) {
    if (!allocation) {
        raise_error(cx, "OUT_OF_MEMORY", "There is no room for the rows of the result.");
    }
    return allocation;
}

/* The buffer, with room for `size` bytes. */
static void *room(Context *cx, struct ArrowArray *array, int which, size_t size) {
    Holdings *holdings = array->private_data;
    if (size > holdings->capacities[which]) {
        size_t capacity = MAX(size, 2 * holdings->capacities[which]);
        holdings->buffers[which] = checked(cx, realloc(holdings->buffers[which], capacity));
        holdings->capacities[which] = capacity;
    }
    return holdings->buffers[which];
}

static Holdings *start_array(Context *cx, struct ArrowArray *array, int buffers, size_t count) {
    Holdings *holdings =
        checked(cx, calloc(1, sizeof *holdings + count * (sizeof *array + sizeof(void *))));
    struct ArrowArray **pointers = (struct ArrowArray **)(holdings->children + count);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &holdings->children[i];
    }
    *array = (struct ArrowArray){.n_buffers = buffers,
                                 .n_children = (int64_t)count,
                                 .buffers = (const void **)holdings->buffers,
                                 .children = pointers,
                                 .release = release_array,
                                 .private_data = holdings};
    return holdings;
}

static bool is_all_null(Type type) {
    return type.kind == TYPE_VOID || type.kind == TYPE_UNSUPPORTED;
}

static void start_column(Context *cx, struct ArrowArray *array, Type type) {
    int buffers = is_all_null(type) ? 0 : type_is_bytes(type) ? 3 : 2;
    start_array(cx, array, buffers, type.kind == TYPE_ARRAY)->type = type;
    for (int i = VALUES; i < buffers; i++) {
        *(int32_t *)room(cx, array, i, sizeof(Int128)) = 0; /* the first offset */
    }
    if (type.kind == TYPE_ARRAY) {
        start_column(cx, array->children[0], type_element(type));
    }
}

void arrow_begin(Context *cx, struct ArrowArray *rows, const ArrowField *fields, size_t count) {
    start_array(cx, rows, 1, count);
    for (size_t i = 0; i < count; i++) {
        start_column(cx, rows->children[i], fields[i].type);
    }
}

static void set_bit(uint8_t *bits, size_t at, bool value) {
    unsigned earlier = at % 8 ? bits[at / 8] & ((1U << at % 8) - 1) : 0;
    bits[at / 8] = (uint8_t)(earlier | (unsigned)value << at % 8);
}

/* An array has no bitmap until it meets a vector that may hold a NULL. */
static void append_validity(Context *cx, struct ArrowArray *array, const Vector *vector,
                            Selection selection) {
    size_t at = array->length;
    bool is_first = !array->buffers[VALIDITY];
    if (is_first && !vector->nulls) {
        return;
    }
    uint8_t *bits = room(cx, array, VALIDITY, (at + selection.count) / 8 + 1);
    if (is_first) {
        memset(bits, 0xFF, at / 8 + 1);
    }
    for (size_t i = 0; i < selection.count; i++) {
        bool is_null = vector_is_null(vector, selected_row(selection, i));
        set_bit(bits, at + i, !is_null);
        array->null_count += is_null;
    }
}

static int32_t offset_of(Context *cx, size_t end) {
    if (end > INT32_MAX) {
        raise_error(cx, "RESULT_TOO_LARGE",
                    "One batch of a column has over 2 GB, which Arrow can't hold.");
    }
    return (int32_t)end;
}

static void append_strings(Context *cx, struct ArrowArray *array, const Vector *vector,
                           Selection selection) {
    size_t size = (array->length + selection.count + 1) * sizeof(int32_t);
    int32_t *offsets = (int32_t *)room(cx, array, VALUES, size) + array->length;
    const String *strings = vector->values;
    size_t end = offsets[0];
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        end += vector_is_null(vector, row) ? 0 : strings[vector_position(vector, row)].length;
        offsets[i + 1] = offset_of(cx, end);
    }
    char *bytes = room(cx, array, BYTES, end + STRING_INLINE);
    for (size_t i = 0; i < selection.count; i++) {
        size_t length = offsets[i + 1] - offsets[i];
        const String *string =
            &strings[length ? vector_position(vector, selected_row(selection, i)) : 0];
        if (length > STRING_INLINE) {
            memcpy(bytes + offsets[i], string->pointer, length);
        } else if (length) {
            memcpy(bytes + offsets[i], string->bytes, STRING_INLINE);
        }
    }
}

#define GATHER(To, From)                                                                           \
    for (size_t i = 0; i < selection.count; i++) {                                                 \
        ((To *)to)[i] =                                                                            \
            ((const From *)vector->values)[vector_position(vector, selected_row(selection, i))];   \
    }

static void append_numbers(Context *cx, struct ArrowArray *array, const Vector *vector,
                           Selection selection) {
    size_t from_size = layout_size(vector->layout);
    size_t size = vector->type.kind == TYPE_DECIMAL ? sizeof(Int128) : from_size;
    char *to = room(cx, array, VALUES, (array->length + selection.count) * size);
    to += array->length * size;
    if (size != from_size) {
        GATHER(Int128, int64_t)
    } else if (vector->encoding == ENCODING_FLAT && !selection.rows) {
        memcpy(to, vector->values, selection.count * size);
    } else if (size == sizeof(int64_t)) {
        GATHER(int64_t, int64_t)
    } else if (size == sizeof(int32_t)) {
        GATHER(int32_t, int32_t)
    } else {
        for (size_t i = 0; i < selection.count; i++) {
            size_t position = vector_position(vector, selected_row(selection, i));
            memcpy(to + i * size, (const char *)vector->values + position * size, size);
        }
    }
}

static void append_booleans(Context *cx, struct ArrowArray *array, const Vector *vector,
                            Selection selection) {
    uint8_t *bits = room(cx, array, VALUES, (array->length + selection.count) / 8 + 1);
    for (size_t i = 0; i < selection.count; i++) {
        set_bit(bits, array->length + i, vector_get(vector, selected_row(selection, i)).integer);
    }
}

static void append_column(Context *cx, struct ArrowArray *array, const Vector *vector,
                          Selection selection);

static void append_item(Context *cx, struct ArrowArray *array, Value item) {
    Type type = ((Holdings *)array->private_data)->type;
    Int128 storage = 0;
    uint8_t is_null = 0;
    Vector one = {.type = type, .layout = type_layout(type), .values = &storage, .nulls = &is_null};
    vector_set(&one, 0, item);
    append_column(cx, array, &one, (Selection){nullptr, 1});
}

static void append_lists(Context *cx, struct ArrowArray *array, const Vector *vector,
                         Selection selection) {
    size_t size = (array->length + selection.count + 1) * sizeof(int32_t);
    int32_t *offsets = (int32_t *)room(cx, array, VALUES, size) + array->length;
    for (size_t i = 0; i < selection.count; i++) {
        Value list = vector_get(vector, selected_row(selection, i));
        for (size_t j = 0; !list.is_null && j < list.array.count; j++) {
            append_item(cx, array->children[0], list.array.items[j]);
        }
        offsets[i + 1] = offset_of(cx, array->children[0]->length);
    }
}

static void append_column(Context *cx, struct ArrowArray *array, const Vector *vector,
                          Selection selection) {
    Type type = ((Holdings *)array->private_data)->type;
    if (is_all_null(type)) {
        array->null_count += (int64_t)selection.count;
    } else {
        append_validity(cx, array, vector, selection);
        (type_is_bytes(type)         ? append_strings
         : type.kind == TYPE_BOOLEAN ? append_booleans
         : type.kind == TYPE_ARRAY   ? append_lists
                                     : append_numbers)(cx, array, vector, selection);
    }
    array->length += (int64_t)selection.count;
}

static size_t bytes_held(const struct ArrowArray *array) {
    const Holdings *holdings = array->private_data;
    size_t size = holdings->capacities[VALUES] + holdings->capacities[BYTES];
    for (int64_t i = 0; i < array->n_children; i++) {
        size += bytes_held(array->children[i]);
    }
    return size;
}

size_t arrow_append(Context *cx, struct ArrowArray *rows, const Batch *batch) {
    for (int64_t i = 0; i < rows->n_children; i++) {
        append_column(cx, rows->children[i], &batch->columns[i], batch->selection);
    }
    rows->length += (int64_t)batch->selection.count;
    return bytes_held(rows);
}
