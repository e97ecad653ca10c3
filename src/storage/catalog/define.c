/* Adding, replacing, dropping and caching tables and views. */
#include "storage/catalog/entry.h"

#include "storage/writer.h"

/* The namespace for a new entry, or NULL if the one that is there stays. */
static const Entry *space_for(Context *cx, Placement place) {
    StringList name = without_catalog(place.name);
    if (place.temporary && name.count != 1) {
        raise_error(cx, "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
                    "A temporary view belongs to no database, so it can't be named %s.",
                    name_spelled(cx, place.name));
    }
    if (name.count > 2) {
        raise_error(cx, "REQUIRES_SINGLE_PART_NAMESPACE", "The name %s has too many parts.",
                    name_spelled(cx, place.name));
    }
    const Entry *space = &cx->catalog->temporary;
    if (!place.temporary) {
        space =
            name.count == 2 ? database_require(cx, name.items[0]) : cx->catalog->current_database;
    }
    if (!*entry_link(cx->catalog, space, last_part(name)) || place.if_exists == IF_EXISTS_REPLACE) {
        return space;
    }
    if (place.if_exists == IF_EXISTS_FAIL) {
        raise_error(cx,
                    place.temporary ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"
                                    : "TABLE_OR_VIEW_ALREADY_EXISTS",
                    "There is a table or view %s already.", name_spelled(cx, place.name));
    }
    return nullptr;
}

static void add_view(Context *cx, Placement place, View given) {
    const Entry *space = space_for(cx, place);
    if (!space) {
        return;
    }
    Entry *entry = entry_create(cx, space, last_part(place.name));
    const char *database = catalog_current_database(cx);
    Arena *outer = use_arena(cx, &entry->shared->arena);
    View *view = NEW(cx, View);
    *view =
        (View){.sql = given.sql ? string_copy(cx, given.sql) : nullptr,
               .frame = given.frame,
               .columns = {NEW_ARRAY(cx, const char *, given.columns.count), given.columns.count},
               .database = string_copy(cx, database)};
    for (size_t i = 0; i < given.columns.count; i++) {
        view->columns.items[i] = string_copy(cx, given.columns.items[i]);
    }
    if (!given.sql) {
        given.frame.hold(given.frame.recipe);
        arena_defer(cx, cx->arena, given.frame.release, given.frame.recipe);
    }
    entry->view = view;
    cx->arena = outer;
    entry_insert(cx->catalog, entry);
}

void catalog_add_view(Context *cx, Placement place, const char *sql, StringList columns) {
    add_view(cx, place, (View){.sql = sql, .columns = columns});
}

void catalog_add_frame(Context *cx, Placement place, FrameDefinition frame) {
    add_view(cx, place, (View){.frame = frame});
}

void catalog_add_files(Context *cx, Placement place, const FileDefinition *files) {
    const Entry *space = space_for(cx, place);
    if (space) {
        entry_insert(cx->catalog, files_entry(cx, space, last_part(place.name), files));
    }
}

void catalog_add_table(Context *cx, Placement place, const Table *table) {
    const Entry *space = space_for(cx, place);
    if (space) {
        Entry *entry = entry_create(cx, space, last_part(place.name));
        storage_replace(&entry->storage, table->storage);
        entry_insert(cx->catalog, entry);
    }
}

void catalog_update(Context *cx, StringList name, const Table *table) {
    Entry *entry = entry_require(cx, name);
    if (entry->files || entry->view) {
        storage_replace(&entry->cached, table->storage);
    } else {
        storage_replace(&entry->storage, table->storage);
        catalog_uncache_views(cx);
    }
}

bool catalog_drop(Context *cx, StringList name) {
    Entry *entry = entry_find(cx, name);
    if (entry) {
        entry_remove(entry_link(cx->catalog, entry->space, entry->name));
        catalog_uncache_views(cx);
    }
    return entry != nullptr;
}

void catalog_cache(Context *cx, StringList name, const Table *rows) {
    Entry *entry = entry_require(cx, name);
    if (entry->view) {
        storage_replace(&entry->cached, rows->storage);
        cx->catalog->has_cached_view = true;
    } else if (entry->files) {
        if (entry_read_files(cx, entry)) {
            storage_replace(&entry->cached, nullptr);
        }
        if (!entry->cached) {
            storage_replace(&entry->cached, table_load(cx, &entry->storage->table)->storage);
        }
    }
}

void catalog_uncache(Context *cx, StringList name) {
    storage_replace(&entry_require(cx, name)->cached, nullptr);
}
