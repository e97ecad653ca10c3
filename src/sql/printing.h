/* What the parts of the SQL printer share. Private to this folder. */
#ifndef PLANLAB_SQL_PRINTING_H
#define PLANLAB_SQL_PRINTING_H

#include "sql/printer.h"

/* No UTF-8 has these bytes. BREAK stands for a line break until the end, since a name may hold a
 * real one. NESTED and a number stand for a text in parentheses, which so is copied only once. */
#define BREAK "\xFF"
#define NESTED "\xFE"

typedef struct Printer {
    Context *cx;
    const SqlRequest *request;

    /* How each column is written now, by id: `alias.name`. No two relations of a statement have the
     * same alias, so the text means the same within any subquery. */
    Map columns;
    Map aliases, table_names; /* sets, by the hash of a name */
    Map ctes;                 /* by id */
    Text with_clause;
    ARRAY(const char *) nested;
} Printer;

/* ---- print_plan.c ---- */

const char *print_subquery(Printer *printer, Node *plan); /* in parentheses */

/* ---- print_expression.c ---- */

const char *print_expression(Printer *printer, Node *expr);
const char *print_list(Printer *printer, NodeList exprs);

const char *print_window_call(Printer *printer, const Node *window, const Node *call);

/* An operand of AND. */
const char *print_conjunct(Printer *printer, Node *cond);

/* A key of GROUP BY or ORDER BY, where a bare integer would be a position. */
const char *print_key(Printer *printer, Node *key);
const char *print_direction(const Node *sort_order);

/* ---- print_lowering.c ---- */

/* An equivalent of an operator that Spark SQL has no syntax for; NULL if it has. */
Node *lowered_for_sql(Context *cx, Node *plan);

/* The columns that some set groups by, each once. */
NodeList grouping_keys(Context *cx, const Node *grouping_sets);

/* What grouping_id() gives in this set, under `GROUP BY keys GROUPING SETS`. */
uint64_t grouping_id_of(NodeList keys, const Node *set);

#endif
