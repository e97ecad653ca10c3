/* The lifetime of a table's version, and what all formats answer alike. */
#include "storage/storage.h"

#include <stdlib.h>

static void release(void *shared) { shared_release(shared); }

Shared *shared_create(Context *cx) {
    Arena arena = {};
    Shared *shared = arena_allocate(cx, &arena, sizeof *shared);
    *shared = (Shared){.arena = arena};
    shared_hold(cx, shared, cx->arena);
    return shared;
}

void shared_hold(Context *cx, Shared *shared, Arena *holder) {
    shared->holders++;
    arena_defer(cx, holder, release, shared);
}

void shared_release(Shared *shared) {
    if (shared && --shared->holders == 0) {
        Arena arena = shared->arena; /* `shared` lies in it */
        arena_free(&arena);
    }
}

Storage *storage_create(Context *cx, const char *database, const char *name) {
    Shared *shared = shared_create(cx);
    Arena *outer = use_arena(cx, &shared->arena);
    Storage *storage = NEW(cx, Storage);
    storage->shared = shared;
    storage->table.storage = storage;
    storage->table.name = string_copy(cx, name);
    storage->table.database = database ? string_copy(cx, database) : nullptr;
    cx->arena = outer;
    return storage;
}

int file_column(const Storage *storage, const DataFile *file, size_t ordinal) {
    if (ordinal >= storage->data_column_count) {
        return NO_COLUMN;
    }
    return file->column_of ? file->column_of[ordinal] : (int)ordinal;
}

Bounds part_bounds(const Storage *storage, const DataFile *file, size_t part, size_t ordinal) {
    int64_t rows = file->metadata.part_rows[part];
    int column = file_column(storage, file, ordinal);
    if (column == NO_COLUMN) {
        size_t first = storage->data_column_count;
        Value value = ordinal >= first ? file->partition[ordinal - first] : value_null();
        return (Bounds){value, value, .exact = true, .rows = rows, .nulls = value.is_null * rows};
    }
    if (!storage->source->bounds ||
        !type_equal(file->metadata.columns[column].type, storage->table.columns[ordinal].type)) {
        return bounds_unknown(rows);
    }
    return storage->source->bounds(&file->metadata, part, (size_t)column);
}

size_t table_ordinal(Context *cx, const Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (names_equal(table->columns[i].name, name)) {
            return i;
        }
    }
    StringList names = {NEW_ARRAY(cx, const char *, table->column_count), table->column_count};
    for (size_t i = 0; i < names.count; i++) {
        names.items[i] = table->columns[i].name;
    }
    const char *near = near_miss(cx, name, names);
    raise_error(cx,
                near ? "UNRESOLVED_COLUMN.WITH_SUGGESTION" : "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                "The table `%s` has no column `%s`.%s", table->name, name,
                near ? string_format(cx, " Did you mean `%s`?", near) : "");
}

static int compare_values(const void *a, const void *b, void *type) {
    return value_compare(*(Type *)type, *(const Value *)a, *(const Value *)b);
}

void sort_values(Type type, Value *values, size_t count) {
    qsort_r(values, count, sizeof *values, compare_values, &type);
}

TableColumn *columns_copy(Context *cx, const TableColumn *columns, size_t count) {
    TableColumn *copy = NEW_ARRAY(cx, TableColumn, count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = (TableColumn){.name = string_copy(cx, columns[i].name),
                                .type = columns[i].type,
                                .nullable = true,
                                .required = columns[i].required};
    }
    return copy;
}
