/* The names of a session: databases, tables and views. All functions work on `cx->catalog`, copy
 * what they keep, and are not for workers. What they return stays valid until `cx->arena` is freed,
 * even if it is dropped or replaced meanwhile.
 *
 * A name is [table], [database, table] or [spark_catalog, database, table]. A bare one means a
 * temporary table or view, else one of the current database, else a sample table. */
#ifndef PLANLAB_STORAGE_CATALOG_H
#define PLANLAB_STORAGE_CATALOG_H

#include "storage/source.h"

typedef struct Catalog Catalog;

/* It has the database "default", and lasts as long as `cx->arena`. */
Catalog *catalog_create(Context *cx);

/* A DataFrame: `build` makes its parsed plan, and a view holds it for as long as it lasts. */
typedef struct FrameDefinition {
    struct Node *(*build)(Context *cx, void *recipe);
    void (*hold)(void *recipe), (*release)(void *recipe);
    void *recipe;
} FrameDefinition;

typedef struct View {
    const char *sql; /* NULL for a view of `frame` */
    FrameDefinition frame;
    StringList columns;   /* the names given to its columns; may be empty */
    const char *database; /* that was current when it was defined */
} View;

/* Files, which are opened only when a statement uses them. */
typedef struct FileDefinition {
    const char *path;   /* a file, a folder, or a pattern with * ? [ ] or { } */
    const char *format; /* NULL: by the files' suffix */
    Options options;
    const TableColumn *columns; /* declared names and types; with none they come from the files */
    size_t column_count;
} FileDefinition;

/* ---- Looking up ---- */

typedef struct CatalogEntry {
    const char *database; /* NULL if temporary */
    const char *name;
    bool is_view, is_cached;
    const Table *table; /* what a query reads: NULL only for a view that is not cached */
    const View *view;   /* NULL unless `is_view` */
} CatalogEntry;

/* False if there is no such name. A file that has changed is read anew. */
bool catalog_find(Context *cx, StringList name, CatalogEntry *found);

/* The same, but it opens no file and leaves `table` NULL. */
bool catalog_peek(Context *cx, StringList name, CatalogEntry *found);

/* Raises TABLE_OR_VIEW_NOT_FOUND at `cx->span`, with a suggestion. */
[[noreturn]] void raise_no_table(Context *cx, StringList name);

/* A table with no name, as in parquet.`path`. `catalog_find` does this for a name whose first part
 * is a format and no database. The metadata of recent ones is kept. */
const Table *catalog_open_files(Context *cx, const FileDefinition *files);

typedef struct CatalogListing {
    CatalogEntry *items; /* as from `catalog_peek` */
    size_t count;
} CatalogListing;

/* Those of `database` (NULL: the current one), then the temporary ones; each sorted by name. */
CatalogListing catalog_list(Context *cx, const char *database);

/* ---- Defining ---- */

typedef enum IfExists { IF_EXISTS_FAIL, IF_EXISTS_KEEP, IF_EXISTS_REPLACE } IfExists;

typedef struct Placement {
    StringList name;
    bool temporary;
    IfExists if_exists;
} Placement;

void catalog_add_view(Context *cx, Placement place, const char *sql, StringList columns);
void catalog_add_frame(Context *cx, Placement place, FrameDefinition frame);
void catalog_add_files(Context *cx, Placement place, const FileDefinition *files);
void catalog_add_table(Context *cx, Placement place, const Table *table); /* from writer.h */

/* Each CSV file, Parquet file or folder in `folder` becomes a temporary table named by its stem. */
void catalog_add_folder(Context *cx, const char *folder);

/* The same, for names that nothing else answers to. The folder is listed on first need. */
void catalog_set_samples(Context *cx, const char *folder);

/* Puts a new version of a table in memory, or of a cached one, in the place of the old. */
void catalog_update(Context *cx, StringList name, const Table *table);

/* False if there is no such name. */
bool catalog_drop(Context *cx, StringList name);

/* From now on the name reads `rows`. For files pass NULL: they are loaded, and as in Spark not
 * looked at again until the next call. For a view pass its result, which is dropped when any table
 * or view is updated, replaced or dropped. A table in memory stays as it is. */
void catalog_cache(Context *cx, StringList name, const Table *rows);
void catalog_uncache(Context *cx, StringList name);
void catalog_uncache_views(Context *cx); /* for when a table that they may read has changed */
void catalog_uncache_all(Context *cx);

/* ---- Databases ---- */

void catalog_add_database(Context *cx, const char *name, IfExists if_exists);
void catalog_drop_database(Context *cx, const char *name, bool if_exists, bool cascade);
void catalog_use(Context *cx, const char *database);
const char *catalog_current_database(Context *cx);
StringList catalog_databases(Context *cx); /* sorted */

#endif
