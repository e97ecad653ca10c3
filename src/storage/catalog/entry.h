/* What the files of the catalog share. */
#ifndef PLANLAB_STORAGE_CATALOG_ENTRY_H
#define PLANLAB_STORAGE_CATALOG_ENTRY_H

#include "storage/storage.h"

enum { BUCKETS = 1024, RECENT_PATHS = 32 };

/* A table, a view or a database, which has nothing but a name. */
typedef struct Entry {
    struct Entry *next;
    Shared *shared;            /* holds the entry and its definition */
    const struct Entry *space; /* its database, or one of the catalog's own spaces */
    const char *database;      /* NULL in those */
    const char *name;
    const View *view;
    const FileDefinition *files;
    Storage *storage; /* the table in memory, or the files as they were last read */
    Storage *cached;
} Entry;

struct Catalog {
    Entry *buckets[BUCKETS];
    Entry temporary, samples, databases; /* spaces that no name leads to */
    Entry *recent[RECENT_PATHS];         /* tables with no name, the latest first */
    Entry *current_database;
    const char *samples_folder;
    bool samples_listed, has_cached_view;
    Arena *arena;
};

/* ---- entries.c ---- */

/* It is in no catalog yet, and `cx->arena` holds it. */
Entry *entry_create(Context *cx, const Entry *space, const char *name);
void entry_release(Entry *entry);

/* Where the entry is linked, or would be. */
Entry **entry_link(Catalog *catalog, const Entry *space, const char *name);
void entry_insert(Catalog *catalog, Entry *entry); /* in the place of any with its name */
void entry_remove(Entry **link);

typedef ARRAY(Entry *) Entries;
Entries entries_of(Context *cx, const Entry *space); /* sorted by name */

/* Holds `storage`, which may be NULL, and lets go of what was there. */
void storage_replace(Storage **place, Storage *storage);

/* ---- databases.c ---- */

Entry *database_find(Context *cx, const char *name); /* NULL if there is none */
Entry *database_require(Context *cx, const char *name);

/* ---- files.c ---- */

Entry *files_entry(Context *cx, const Entry *space, const char *name, const FileDefinition *files);
Entry *recent_entry(Context *cx, const FileDefinition *files);
void list_samples(Context *cx);

/* Lists the files, and returns whether they had changed. */
bool entry_read_files(Context *cx, Entry *entry);

/* What a query reads under the entry's name. */
const Table *entry_table(Context *cx, Entry *entry);

/* ---- lookup.c ---- */

Entry *entry_find(Context *cx, StringList name); /* NULL if there is none */
Entry *entry_require(Context *cx, StringList name);
StringList without_catalog(StringList name);
const char *name_spelled(Context *cx, StringList name);

#endif
