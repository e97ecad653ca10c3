/* Columns whose values come from the names of key=value folders. */
#include "storage/storage.h"
#include "types/parse.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Assignment {
    const char *key, *value; /* the value is NULL for NULL */
} Assignment;

typedef ARRAY(Assignment) Assignments;

/* Writers spell the characters that a path can't hold as %2F. */
static const char *unescape(Context *cx, const char *text, const char *end) {
    Text plain = text_make(cx);
    for (; text < end; text++) {
        if (*text == '%' && end - text > 2 && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            text_add_char(&plain, (char)strtol((char[]){text[1], text[2], 0}, nullptr, 16));
            text += 2;
        } else {
            text_add_char(&plain, *text);
        }
    }
    return text_string(&plain);
}

static Assignments assignments_of(Context *cx, const ListedFile *file) {
    Assignments found = {};
    const char *start = file->path + file->root_length;
    for (const char *end = nullptr; (end = strchr(start, '/')); start = end + 1) {
        const char *equals = memchr(start, '=', (size_t)(end - start));
        if (equals && equals > start) {
            const char *value = unescape(cx, equals + 1, end);
            bool is_null = !*value || strcmp(value, "__HIVE_DEFAULT_PARTITION__") == 0;
            PUSH(cx, found, (Assignment){unescape(cx, start, equals), is_null ? nullptr : value});
        }
    }
    return found;
}

static bool same_keys(Assignments a, Assignments b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) {
        same = names_equal(a.items[i].key, b.items[i].key);
    }
    return same;
}

/* CAST is more lenient than inference should be: it takes 1f for a number and 2022 for a date. */
static bool is_spelled_as(const char *text, Type type) {
    size_t length = strlen(text);
    Value value;
    if (parse_value(text, length, type, &value) != PARSED) {
        return false;
    }
    switch (type.kind) {
    case TYPE_DECIMAL:
        return strspn(text, "+-0123456789") == length;
    case TYPE_DOUBLE:
        return strspn(text, "+-0123456789.eE") == length;
    case TYPE_DATE:
        return length == strlen("2022-01-31");
    case TYPE_TIMESTAMP:
        return length >= strlen("2022-01-31");
    default:
        return true;
    }
}

static Type infer_type(const Assignments *files, size_t file_count, size_t level) {
    const Type candidates[] = {
        type_of(TYPE_INT),    type_of(TYPE_BIGINT), type_decimal(DECIMAL_MAX_PRECISION, 0),
        type_of(TYPE_DOUBLE), type_of(TYPE_DATE),   type_of(TYPE_TIMESTAMP)};
    for (size_t c = 0; c < COUNT_OF(candidates); c++) {
        bool fits = true;
        bool has_value = false;
        for (size_t i = 0; fits && i < file_count; i++) {
            const char *text = files[i].items[level].value;
            has_value |= text != nullptr;
            fits = !text || is_spelled_as(text, candidates[c]);
        }
        if (fits && has_value) {
            return candidates[c];
        }
    }
    return type_of(TYPE_STRING);
}

static const TableColumn *declared_column(const FileDefinition *definition, const char *name) {
    for (size_t i = 0; i < definition->column_count; i++) {
        if (names_equal(definition->columns[i].name, name)) {
            return &definition->columns[i];
        }
    }
    return nullptr;
}

Partitioning find_partitions(Context *cx, const Listing *listing,
                             const FileDefinition *definition) {
    Assignments *files = NEW_ARRAY(cx, Assignments, listing->count + 1);
    for (size_t i = 0; i < listing->count; i++) {
        files[i] = assignments_of(cx, &listing->items[i]);
        if (!same_keys(files[0], files[i])) {
            raise_error(cx, "CONFLICTING_PARTITION_COLUMN_NAMES",
                        "The files %s and %s lie under different key=value folders.",
                        listing->items[0].path, listing->items[i].path);
        }
    }
    size_t count = files[0].count;
    Partitioning found = {NEW_ARRAY(cx, TableColumn, count), count,
                          NEW_ARRAY(cx, Value, count * listing->count)};
    for (size_t level = 0; level < count; level++) {
        const char *name = files[0].items[level].key;
        for (size_t above = 0; above < level; above++) {
            if (names_equal(found.columns[above].name, name)) {
                raise_error(cx, "CONFLICTING_PARTITION_COLUMN_NAMES",
                            "The file %s lies under two folders with the key `%s`.",
                            listing->items[0].path, name);
            }
        }
        const TableColumn *declared = declared_column(definition, name);
        Type type = declared ? declared->type : infer_type(files, listing->count, level);
        found.columns[level] =
            (TableColumn){.name = name, .type = type, .nullable = true, .is_partition = true};
        for (size_t i = 0; i < listing->count; i++) {
            const char *text = files[i].items[level].value;
            Value *value = &found.values[i * count + level];
            *value = value_null();
            if (text && parse_value(text, strlen(text), type, value) != PARSED) {
                raise_bad_file(cx, listing->items[i].path, "its folder's %s, '%s', is no %s", name,
                               text, type_name(cx, type));
            }
        }
    }
    return found;
}
