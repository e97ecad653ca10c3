/* Makes one table of a list of files, and matches each file's columns to the table's by name. */
#include "base/map.h"
#include "base/pool.h"
#include "base/settings.h"
#include "storage/storage.h"
#include "types/coercion.h"

typedef ARRAY(TableColumn) Columns;

static void check_options(Context *cx, const Source *source, Options options) {
    ARRAY(const char *) known = {};
    PUSH(cx, known, "mergeSchema");
    PUSH(cx, known, "path");
    for (const char *const *key = source->options; *key; key++) {
        PUSH(cx, known, *key);
    }
    for (size_t i = 0; i < options.count; i++) {
        const char *nearest =
            nearest_names(cx, options.keys[i], (StringList){known.items, known.count}, 1).items[0];
        if (!names_equal(nearest, options.keys[i])) {
            raise_error(cx, "INVALID_OPTIONS", "The %s format has no option %s. The nearest is %s.",
                        source->name, options.keys[i], nearest);
        }
    }
}

/* A map from names to the columns that bear them; the first wins. */
static Map name_columns(Context *cx, const TableColumn *columns, size_t count) {
    Map names = {};
    for (size_t i = count; i-- > 0;) {
        map_put(cx, &names, name_hash(columns[i].name), (void *)&columns[i]);
    }
    return names;
}

static const TableColumn *column_named(const Map *names, const char *name) {
    const TableColumn *column = map_get(names, name_hash(name));
    return column && names_equal(column->name, name) ? column : nullptr;
}

static void match_columns(Context *cx, const Storage *storage, DataFile *file) {
    const SourceFile *metadata = &file->metadata;
    const TableColumn *wanted = storage->table.columns;
    size_t same = 0;
    while (same < MIN(storage->data_column_count, metadata->column_count) &&
           names_equal(wanted[same].name, metadata->columns[same].name)) {
        same++;
    }
    if (same == storage->data_column_count) {
        return;
    }
    Map names = name_columns(cx, metadata->columns, metadata->column_count);
    int *column_of = NEW_ARRAY(cx, int, storage->data_column_count);
    for (size_t i = 0; i < storage->data_column_count; i++) {
        const TableColumn *column = column_named(&names, wanted[i].name);
        column_of[i] = column ? (int)(column - metadata->columns) : NO_COLUMN;
    }
    file->column_of = column_of;
}

typedef struct Opening {
    const Storage *storage;
    DataFile *copies;
} Opening;

static void open_one(Context *cx, void *argument, size_t task) {
    const Opening *opening = argument;
    DataFile *file = &opening->copies[task];
    Arena *while_open = arena_child(cx, cx->arena);
    const char *activity = cx->activity;
    Arena *kept = use_arena(cx, while_open);
    cx->activity = string_format(cx, "opening %s", file->path);
    OpenFile input = file_open(cx, file);
    cx->arena = kept;
    file->metadata = opening->storage->source->open(cx, &input, opening->storage->options);
    cx->activity = activity;
    arena_free(while_open);
    for (size_t part = 0; part < file->metadata.part_count; part++) {
        file->rows += file->metadata.part_rows[part];
    }
    match_columns(cx, opening->storage, file);
    file->is_open = true;
}

/* It works on copies in an arena of its own, so that a failure leaves the table as it was. */
void open_files(Context *cx, Storage *storage, DataFile *const *files, size_t count) {
    ARRAY(DataFile) closed = {};
    for (size_t i = 0; i < count; i++) {
        if (!files[i]->is_open) {
            PUSH(cx, closed, *files[i]);
        }
    }
    if (closed.count == 0) {
        return;
    }
    Opening opening = {storage, closed.items};
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    if (closed.count < 2 * (size_t)pool_threads(cx)) {
        for (size_t i = 0; i < closed.count; i++) {
            open_one(cx, &opening, i); /* the source may use the cores itself */
        }
    } else {
        pool_run(cx, closed.count, open_one, &opening);
    }
    arena_adopt(&storage->shared->arena, use_arena(cx, outer));
    for (size_t i = 0, next = 0; i < count; i++) {
        if (!files[i]->is_open) {
            *files[i] = closed.items[next++];
        }
    }
}

static Type merged_type(Context *cx, const Storage *storage, const DataFile *file,
                        const TableColumn *column, Type other) {
    if (storage->source->converts) {
        return storage->source->converts(column->type, other);
    }
    if (type_equal(column->type, other) || cast_is_lossless(other, column->type)) {
        return column->type;
    }
    if (!cast_is_lossless(column->type, other)) {
        raise_bad_file(cx, file->path, "its column `%s` is %s, but %s in an earlier file",
                       column->name, type_name(cx, other), type_name(cx, column->type));
    }
    return other;
}

/* The columns of the first file, or of all if the format has no types or the user asks for it. */
static Columns columns_of_files(Context *cx, Storage *storage) {
    bool merges = option_flag(cx, storage->options, "mergeSchema", false);
    size_t count =
        merges || storage->source->converts ? storage->file_count : MIN(storage->file_count, 1);
    DataFile **files = NEW_ARRAY(cx, DataFile *, count);
    for (size_t i = 0; i < count; i++) {
        files[i] = &storage->files[i];
    }
    open_files(cx, storage, files, count);

    Columns columns = {};
    Map names = {};
    for (size_t i = 0; i < count; i++) {
        const SourceFile *file = &files[i]->metadata;
        size_t before = columns.count;
        for (size_t c = 0; c < file->column_count; c++) {
            TableColumn *known = (TableColumn *)column_named(&names, file->columns[c].name);
            if (known) {
                known->type = merged_type(cx, storage, files[i], known, file->columns[c].type);
            } else {
                PUSH(cx, columns, file->columns[c]);
            }
        }
        if (!merges && before && file->column_count &&
            (columns.count != before || file->column_count != before)) {
            raise_bad_file(cx, files[i]->path,
                           "its columns are not those of the files before it. With the option "
                           "mergeSchema 'true', a column that a file lacks is NULL");
        }
        if (columns.count != before) {
            names = name_columns(cx, columns.items, columns.count);
        }
    }
    for (size_t i = 0; storage->source->converts && i < columns.count; i++) {
        if (columns.items[i].type.kind == TYPE_VOID) {
            columns.items[i].type = type_of(TYPE_STRING);
        }
    }
    return columns;
}

/* Copies `columns`, but for those that folders give, and puts the folders' columns last. */
static void set_columns(Context *cx, Storage *storage, const TableColumn *columns, size_t count,
                        Partitioning partitioning) {
    Map partitions = name_columns(cx, partitioning.columns, partitioning.count);
    const TableColumn *copies = columns_copy(cx, columns, count);
    Columns all = {};
    for (size_t i = 0; i < count; i++) {
        if (!column_named(&partitions, copies[i].name)) {
            PUSH(cx, all, copies[i]);
        }
    }
    storage->data_column_count = all.count;
    for (size_t i = 0; i < partitioning.count; i++) {
        PUSH(cx, all, partitioning.columns[i]);
    }
    storage->table.columns = all.items;
    storage->table.column_count = all.count;
}

Options options_copy(Context *cx, Options options) {
    Options copy = {.keys = NEW_ARRAY(cx, const char *, options.count),
                    .values = NEW_ARRAY(cx, const char *, options.count),
                    .count = options.count};
    for (size_t i = 0; i < options.count; i++) {
        copy.keys[i] = string_copy(cx, options.keys[i]);
        copy.values[i] = string_copy(cx, options.values[i]);
    }
    return copy;
}

Storage *file_table_create(Context *cx, const char *database, const char *name,
                           const FileDefinition *definition, const Listing *listing) {
    if (definition->options.count) {
        check_options(cx, listing->source, definition->options);
    }
    Storage *storage = storage_create(cx, database, name);
    Arena *outer = use_arena(cx, &storage->shared->arena);
    Partitioning partitioning = find_partitions(cx, listing, definition);
    storage->source = listing->source;
    storage->binary_as_string = cx->settings->parquet_binary_as_string;
    storage->options = options_copy(cx, definition->options);
    storage->files = NEW_ARRAY(cx, DataFile, listing->count);
    storage->file_count = storage->table.file_count = listing->count;
    storage->table.format = listing->source->name;
    storage->table.location = string_copy(cx, definition->path);
    for (size_t i = 0; i < listing->count; i++) {
        storage->files[i] = (DataFile){.path = string_copy(cx, listing->items[i].path),
                                       .stamp = listing->items[i].stamp,
                                       .partition = partitioning.values + i * partitioning.count};
        storage->table.size_in_bytes += listing->items[i].stamp.size;
    }

    if (definition->column_count) {
        set_columns(cx, storage, definition->columns, definition->column_count, partitioning);
        storage->options.declared = storage->table.columns;
        storage->options.declared_count = storage->data_column_count;
    } else {
        Columns columns = columns_of_files(cx, storage);
        if (columns.count == 0) {
            raise_error(cx, "UNABLE_TO_INFER_SCHEMA",
                        "Can't read %s: it is empty, so it has no columns.", definition->path);
        }
        set_columns(cx, storage, columns.items, columns.count, partitioning);
        for (size_t i = 0; i < storage->file_count && storage->files[i].is_open; i++) {
            match_columns(cx, storage, &storage->files[i]);
        }
    }
    cx->arena = outer;
    return storage;
}

bool file_table_is_current(const Context *cx, const Storage *storage, const Listing *listing) {
    bool same = storage->file_count == listing->count &&
                storage->binary_as_string == cx->settings->parquet_binary_as_string;
    for (size_t i = 0; same && i < listing->count; i++) {
        same = strcmp(storage->files[i].path, listing->items[i].path) == 0 &&
               memcmp(&storage->files[i].stamp, &listing->items[i].stamp, sizeof(Stamp)) == 0;
    }
    return same;
}
