/* A resolved logical plan as Spark SQL, which gives the same rows with the same types. */
#ifndef PLANLAB_SQL_PRINTER_H
#define PLANLAB_SQL_PRINTER_H

#include "base/map.h"
#include "tree/node.h"

/* The hint that makes Spark run a join as our planner would, and the input that it names. */
typedef struct JoinHint {
    HintKind kind;
    bool names_left;
} JoinHint;

typedef struct SqlRequest {
    Node *plan;
    NodeList columns; /* whose names the result's take, by position */
    Map join_hints;   /* a JoinHint by the address of a Join; may be empty */
    Map table_names;  /* SQL text by the address of a Table, for those that go by another name */
} SqlRequest;

/* Raises UNSUPPORTED_FEATURE for what SQL can't say. */
const char *print_sql(Context *cx, const SqlRequest *request);

typedef ARRAY(const struct Table *) TableList;

/* Those that the plan reads, each once. */
TableList tables_of(Context *cx, Node *plan);

/* It reads back with exactly this type. */
void add_sql_literal(Text *text, Type type, Value value);

/* In backticks, unless the name is safe without. */
const char *sql_name(Context *cx, const char *name);

#endif
