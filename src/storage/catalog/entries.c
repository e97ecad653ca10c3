/* The entries of a catalog, in one hash table, and their lifetimes. */
#include "storage/catalog/entry.h"

#include <stdlib.h>

Entry **entry_link(Catalog *catalog, const Entry *space, const char *name) {
    Entry **link = &catalog->buckets[name_hash(name) % BUCKETS];
    while (*link && !((*link)->space == space && names_equal((*link)->name, name))) {
        link = &(*link)->next;
    }
    return link;
}

void storage_replace(Storage **place, Storage *storage) {
    if (storage) {
        storage->shared->holders++;
    }
    if (*place) {
        shared_release((*place)->shared);
    }
    *place = storage;
}

Entry *entry_create(Context *cx, const Entry *space, const char *name) {
    Shared *shared = shared_create(cx);
    Arena *outer = use_arena(cx, &shared->arena);
    Entry *entry = NEW(cx, Entry);
    *entry = (Entry){.shared = shared,
                     .space = space,
                     .database = space->name ? string_copy(cx, space->name) : nullptr,
                     .name = string_copy(cx, name)};
    cx->arena = outer;
    return entry;
}

void entry_release(Entry *entry) {
    if (entry) {
        storage_replace(&entry->storage, nullptr);
        storage_replace(&entry->cached, nullptr);
        shared_release(entry->shared);
    }
}

void entry_remove(Entry **link) {
    Entry *entry = *link;
    *link = entry->next;
    entry_release(entry);
}

#define FOR_EACH_ENTRY(entry, catalog)                                                             \
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)                                            \
        for (Entry * (entry) = (catalog)->buckets[bucket]; entry; (entry) = (entry)->next)

/* A view's result may depend on any name. */
static void drop_cached_views(Catalog *catalog) {
    if (catalog->has_cached_view) {
        FOR_EACH_ENTRY(entry, catalog) {
            if (entry->view) {
                storage_replace(&entry->cached, nullptr);
            }
        }
    }
    catalog->has_cached_view = false;
}

void entry_insert(Catalog *catalog, Entry *entry) {
    Entry **link = entry_link(catalog, entry->space, entry->name);
    if (*link) {
        entry_remove(link);
        drop_cached_views(catalog);
    }
    entry->shared->holders++;
    entry->next = *link;
    *link = entry;
}

static void catalog_destroy(void *argument) {
    Catalog *catalog = argument;
    for (size_t i = 0; i < BUCKETS; i++) {
        while (catalog->buckets[i]) {
            entry_remove(&catalog->buckets[i]);
        }
    }
    for (size_t i = 0; i < RECENT_PATHS; i++) {
        entry_release(catalog->recent[i]);
    }
}

Catalog *catalog_create(Context *cx) {
    Catalog *catalog = NEW(cx, Catalog);
    catalog->arena = cx->arena;
    arena_defer(cx, cx->arena, catalog_destroy, catalog);
    catalog->current_database = entry_create(cx, &catalog->databases, "default");
    entry_insert(catalog, catalog->current_database);
    return catalog;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp((*(Entry *const *)a)->name, (*(Entry *const *)b)->name);
}

Entries entries_of(Context *cx, const Entry *space) {
    Entries entries = {};
    FOR_EACH_ENTRY(entry, cx->catalog) {
        if (entry->space == space) {
            shared_hold(cx, entry->shared, cx->arena);
            PUSH(cx, entries, entry);
        }
    }
    if (entries.count > 1) {
        qsort((void *)entries.items, entries.count, sizeof(Entry *), compare_entries);
    }
    return entries;
}

void catalog_uncache_views(Context *cx) { drop_cached_views(cx->catalog); }

void catalog_uncache_all(Context *cx) {
    FOR_EACH_ENTRY(entry, cx->catalog) { storage_replace(&entry->cached, nullptr); }
}
