/* A SELECT that is being put together. Private to the SQL printer.
 *
 * Operators are added from the leaves up. Each fills its clause if SQL evaluates that after all
 * that the query has so far; otherwise the query first becomes a subquery in the FROM of a new one.
 */
#ifndef PLANLAB_SQL_PRINT_QUERY_H
#define PLANLAB_SQL_PRINT_QUERY_H

#include "sql/printing.h"

/* The last clause that is filled, in the order of evaluation. */
typedef enum Stage {
    STAGE_TABLE, /* FROM holds one relation, which `alias` names */
    STAGE_JOIN,
    STAGE_WHERE,
    STAGE_SELECT, /* some item is computed, or there is a GROUP BY */
    STAGE_DISTINCT,
    STAGE_ORDER_BY,
    STAGE_OFFSET,
    STAGE_LIMIT,
} Stage;

typedef struct Query {
    Stage stage;
    NodeList output; /* `printer->columns` has the text of each, maybe a whole expression */
    const char *alias;
    Text hints, from, where, group_by;
    bool is_distinct, is_computed;
    NodeList order;
    int64_t limit, offset; /* the limit is negative if there is none */
} Query;

Query *query_make(Printer *printer, NodeList output);

/* A name that no other relation or CTE of the statement has. */
const char *fresh_relation_alias(Printer *printer, const char *wanted);

/* Plain names for these columns, no two alike. */
StringList distinct_names(Context *cx, NodeList columns);
const char *name_list(Context *cx, StringList names);

/* From now on the columns are written as `alias.name`. */
void bind_columns(Printer *printer, NodeList columns, const char *alias, StringList names);

/* The query that reads `relation AS alias`, whose columns have these names. */
Query *query_reading(Printer *printer, const char *relation, const char *alias, NodeList columns,
                     StringList names);

/* The query itself if it has come no further than `stage`; else one that reads it. */
Query *query_up_to(Printer *printer, Query *query, Stage stage);
Query *query_enclosed(Printer *printer, const Query *query);

const char *query_text(Printer *printer, const Query *query, StringList names);
const char *parenthesized(Printer *printer, const char *text);

/* With line breaks and indented subqueries in the place of BREAK and NESTED. */
const char *laid_out(Printer *printer, const char *text);

/* Adds `part`, with `separator` before it unless it is the first. */
void add_part(Text *text, const char *separator, const char *part);

#endif
