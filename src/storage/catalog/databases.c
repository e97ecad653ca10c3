/* Databases, which are names that hold tables and views. */
#include "storage/catalog/entry.h"

Entry *database_find(Context *cx, const char *name) {
    return *entry_link(cx->catalog, &cx->catalog->databases, name);
}

Entry *database_require(Context *cx, const char *name) {
    Entry *database = database_find(cx, name);
    if (!database) {
        raise_error(cx, "SCHEMA_NOT_FOUND", "There is no database `%s`.", name);
    }
    return database;
}

void catalog_add_database(Context *cx, const char *name, IfExists if_exists) {
    if (!database_find(cx, name)) {
        entry_insert(cx->catalog, entry_create(cx, &cx->catalog->databases, name));
    } else if (if_exists == IF_EXISTS_FAIL) {
        raise_error(cx, "SCHEMA_ALREADY_EXISTS", "There is a database `%s` already.", name);
    }
}

void catalog_drop_database(Context *cx, const char *name, bool if_exists, bool cascade) {
    Catalog *catalog = cx->catalog;
    if (if_exists && !database_find(cx, name)) {
        return;
    }
    const Entry *database = database_require(cx, name);
    if (names_equal(name, "default")) {
        raise_error(cx, "UNSUPPORTED_FEATURE.DROP_DATABASE",
                    "The database `default` always stays.");
    }
    Entries entries = entries_of(cx, database);
    if (entries.count && !cascade) {
        raise_error(cx, "SCHEMA_NOT_EMPTY",
                    "The database `%s` is not empty. With CASCADE its tables go too.", name);
    }
    for (size_t i = 0; i < entries.count; i++) {
        entry_remove(entry_link(catalog, database, entries.items[i]->name));
    }
    if (catalog->current_database == database) {
        catalog_use(cx, "default");
    }
    entry_remove(entry_link(catalog, &catalog->databases, name));
    catalog_uncache_views(cx);
}

void catalog_use(Context *cx, const char *database) {
    cx->catalog->current_database = database_require(cx, database);
}

const char *catalog_current_database(Context *cx) {
    return string_copy(cx, cx->catalog->current_database->name);
}

StringList catalog_databases(Context *cx) {
    Entries entries = entries_of(cx, &cx->catalog->databases);
    StringList names = {NEW_ARRAY(cx, const char *, entries.count), entries.count};
    for (size_t i = 0; i < entries.count; i++) {
        names.items[i] = entries.items[i]->name;
    }
    return names;
}
