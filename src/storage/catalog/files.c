/* Entries that stand for files, which are listed again each time that a statement uses them. */
#include "storage/catalog/entry.h"

#include "base/map.h"

#include <sys/stat.h>

Entry *files_entry(Context *cx, const Entry *space, const char *name, const FileDefinition *files) {
    Entry *entry = entry_create(cx, space, name);
    Arena *outer = use_arena(cx, &entry->shared->arena);
    FileDefinition *copy = NEW(cx, FileDefinition);
    *copy = (FileDefinition){
        string_copy(cx, files->path), files->format ? string_copy(cx, files->format) : nullptr,
        options_copy(cx, files->options), columns_copy(cx, files->columns, files->column_count),
        files->column_count};
    entry->files = copy;
    cx->arena = outer;
    return entry;
}

/* Of files that share a stem, such as a.csv and a.parquet, later ones go by their whole name. */
static void add_folder(Context *cx, const Entry *space, const char *folder) {
    StringList names = list_folder(cx, folder);
    Map stems = {};
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        FileDefinition files = {.path = string_format(cx, "%s%s%s", folder, slash, name)};
        size_t length = strlen(name);
        struct stat status;
        if (source_of_path(name, &length) ||
            (stat(files.path, &status) == 0 && S_ISDIR(status.st_mode))) {
            char *stem = string_copy_bytes(cx, name, length);
            bool taken = map_get(&stems, name_hash(stem));
            map_put(cx, &stems, name_hash(stem), stem);
            entry_insert(cx->catalog, files_entry(cx, space, taken ? name : stem, &files));
        }
    }
}

void catalog_add_folder(Context *cx, const char *folder) {
    add_folder(cx, &cx->catalog->temporary, folder);
}

void catalog_set_samples(Context *cx, const char *folder) {
    Arena *outer = use_arena(cx, cx->catalog->arena);
    cx->catalog->samples_folder = folder ? string_copy(cx, folder) : nullptr;
    cx->arena = outer;
}

void list_samples(Context *cx) {
    Catalog *catalog = cx->catalog;
    if (catalog->samples_folder && !catalog->samples_listed) {
        add_folder(cx, &cx->catalog->samples, catalog->samples_folder);
        catalog->samples_listed = true;
    }
}

bool entry_read_files(Context *cx, Entry *entry) {
    Listing listing = list_files(cx, entry->files);
    bool changed = !entry->storage || !file_table_is_current(cx, entry->storage, &listing);
    if (changed) {
        storage_replace(&entry->storage, file_table_create(cx, entry->database, entry->name,
                                                           entry->files, &listing));
    }
    return changed;
}

const Table *entry_table(Context *cx, Entry *entry) {
    if (entry->files && !entry->cached) {
        entry_read_files(cx, entry);
    }
    Storage *storage = entry->cached ? entry->cached : entry->storage;
    if (!storage) {
        return nullptr;
    }
    shared_hold(cx, storage->shared, cx->arena);
    return &storage->table;
}

static bool same_definition(const FileDefinition *a, const FileDefinition *b) {
    bool same = strcmp(a->path, b->path) == 0 &&
                names_equal(a->format ? a->format : "", b->format ? b->format : "") &&
                a->options.count == b->options.count && a->column_count == b->column_count;
    for (size_t i = 0; same && i < a->options.count; i++) {
        same = names_equal(a->options.keys[i], b->options.keys[i]) &&
               strcmp(a->options.values[i], b->options.values[i]) == 0;
    }
    for (size_t i = 0; same && i < a->column_count; i++) {
        same = strcmp(a->columns[i].name, b->columns[i].name) == 0 &&
               type_equal(a->columns[i].type, b->columns[i].type);
    }
    return same;
}

Entry *recent_entry(Context *cx, const FileDefinition *files) {
    Entry **recent = cx->catalog->recent;
    size_t at = 0;
    while (at < RECENT_PATHS && !(recent[at] && same_definition(recent[at]->files, files))) {
        at++;
    }
    if (at == RECENT_PATHS) {
        Entry *entry = files_entry(cx, &cx->catalog->temporary, files->path, files);
        entry->shared->holders++;
        entry_release(recent[--at]);
        recent[at] = entry;
    }
    Entry *entry = recent[at];
    memmove((void *)(recent + 1), (void *)recent, at * sizeof(Entry *));
    recent[0] = entry;
    return entry;
}

const Table *catalog_open_files(Context *cx, const FileDefinition *files) {
    return entry_table(cx, recent_entry(cx, files));
}
