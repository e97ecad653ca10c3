/* Carrying out a statement of any kind. */
#ifndef PLANLAB_SESSION_STATEMENTS_H
#define PLANLAB_SESSION_STATEMENTS_H

#include "session/phases.h"
#include "storage/catalog.h"

void statement_run(Context *cx, const Statement *statement, RowSink *sink);

/* Runs all statements of a script but the last, for their effects, and returns that one. Spans
 * count from `*start`, the offset of the statement that failed or is returned. */
const Statement *statements_run_to_last(Context *cx, const char *script, size_t *start);

/* The start of the journey of the query that a statement holds; raises if it holds none. */
Journey statement_journey(Context *cx, const Statement *statement);

/* A file may hold NULL in any column, whatever is declared. */
TableColumn *columns_of_files(Context *cx, ColumnDefinitions declared);

/* ---- Private to this folder ---- */

CatalogEntry entry_named(Context *cx, const Statement *statement); /* raises if there is none */
Journey view_journey(Context *cx, StringList name);                /* SELECT * FROM name */

/* definitions.c: these yield no rows. */
typedef void Command(Context *cx, const Statement *statement);
Command create_view, create_table, drop_relation, create_database, drop_database, use_database;
Command create_index, drop_index;

/* view_text.c: the text to keep for the view that a statement defines. Raises RECURSIVE_VIEW. */
const char *view_text(Context *cx, const Statement *statement, bool is_temporary);

/* The database that a statement such as USE names; NULL if it names none. */
const char *database_named(Context *cx, const Statement *statement);
const char *database_of(Context *cx, StringList table_name);

/* contents.c */
Command insert_rows, truncate_table, cache_table, uncache_table, refresh_table, analyze_table;
Node *analyze_rows_for(Context *cx, const Statement *insert);
const Table *table_of_columns(Context *cx, StringList name, ColumnDefinitions columns);
const Table *table_with_rows(Context *cx, const Table *table, Journey *rows);
ColumnDefinitions columns_of_query(Context *cx, Journey *query);
ColumnDefinitions columns_of_table(Context *cx, const Table *table);

/* listings.c */
typedef void Listing(Context *cx, const Statement *statement, RowSink *sink);
Listing show_settings, show_relations, show_databases, show_functions, show_columns, describe;

#endif
