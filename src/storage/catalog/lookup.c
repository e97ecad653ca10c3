/* From a name to what it stands for. */
#include "storage/catalog/entry.h"

const char *name_spelled(Context *cx, StringList name) {
    Text text = text_make(cx);
    for (size_t i = 0; i < name.count; i++) {
        text_format(&text, "%s`%s`", i ? "." : "", name.items[i]);
    }
    return text_string(&text);
}

StringList without_catalog(StringList name) {
    bool named = name.count == 3 && names_equal(name.items[0], "spark_catalog");
    return (StringList){name.items + named, name.count - named};
}

Entry *entry_find(Context *cx, StringList name) {
    Catalog *catalog = cx->catalog;
    name = without_catalog(name);
    if (name.count == 2) {
        const Entry *database = database_find(cx, name.items[0]);
        return database ? *entry_link(catalog, database, name.items[1]) : nullptr;
    }
    if (name.count != 1) {
        return nullptr;
    }
    Entry *entry = *entry_link(catalog, &catalog->temporary, name.items[0]);
    if (!entry) {
        entry = *entry_link(catalog, catalog->current_database, name.items[0]);
    }
    if (!entry) {
        list_samples(cx);
        entry = *entry_link(catalog, &catalog->samples, name.items[0]);
    }
    return entry;
}

Entry *entry_require(Context *cx, StringList name) {
    Entry *entry = entry_find(cx, name);
    if (!entry) {
        raise_no_table(cx, name);
    }
    return entry;
}

static CatalogEntry describe(Context *cx, const Entry *entry) {
    shared_hold(cx, entry->shared, cx->arena);
    return (CatalogEntry){.database = entry->database,
                          .name = entry->name,
                          .is_view = entry->view != nullptr,
                          .is_cached = entry->cached != nullptr,
                          .view = entry->view};
}

bool catalog_peek(Context *cx, StringList name, CatalogEntry *found) {
    const Entry *entry = entry_find(cx, name);
    if (entry) {
        *found = describe(cx, entry);
    }
    return entry != nullptr;
}

bool catalog_find(Context *cx, StringList name, CatalogEntry *found) {
    Entry *entry = entry_find(cx, name);
    if (!entry && name.count == 2 && source_named(name.items[0]) &&
        !database_find(cx, name.items[0])) {
        entry = recent_entry(cx, &(FileDefinition){.path = name.items[1], .format = name.items[0]});
    }
    if (entry) {
        *found = describe(cx, entry);
        found->table = entry_table(cx, entry);
    }
    return entry != nullptr;
}

CatalogListing catalog_list(Context *cx, const char *database) {
    list_samples(cx);
    Catalog *catalog = cx->catalog;
    const Entry *spaces[] = {database ? database_require(cx, database) : catalog->current_database,
                             &catalog->temporary, &catalog->samples};
    ARRAY(CatalogEntry) all = {};
    for (size_t s = 0; s < COUNT_OF(spaces); s++) {
        Entries entries = entries_of(cx, spaces[s]);
        for (size_t i = 0; i < entries.count; i++) {
            Entry *entry = entries.items[i];
            if (spaces[s] != &catalog->samples ||
                entry_find(cx, (StringList){&entry->name, 1}) == entry) {
                PUSH(cx, all, describe(cx, entry));
            }
        }
    }
    return (CatalogListing){all.items, all.count};
}

void raise_no_table(Context *cx, StringList name) {
    CatalogListing listing = catalog_list(cx, nullptr);
    StringList names = {NEW_ARRAY(cx, const char *, listing.count), listing.count};
    for (size_t i = 0; i < listing.count; i++) {
        names.items[i] = listing.items[i].name;
    }
    const char *near = near_miss(cx, last_part(name), names);
    raise_error(cx, "TABLE_OR_VIEW_NOT_FOUND", "The table or view %s cannot be found. %s",
                name_spelled(cx, name),
                near ? string_format(cx, "Did you mean `%s`?", near)
                     : "SHOW TABLES lists those there are.");
}
