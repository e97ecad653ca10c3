/* SQL text to unresolved trees. Spans are offsets into the text that was passed in. */
#ifndef PLANLAB_SQL_PARSER_H
#define PLANLAB_SQL_PARSER_H

#include "tree/node.h"
#include "types/table.h"

/* The parts of `(a, b)`, or just `a`. */
static inline NodeList tuple_parts(Context *cx, Node *parsed) {
    return parsed->kind == NODE_TUPLE ? parsed->tuple.values : NODES(cx, parsed);
}

/* An operand of which each branch gets a copy. Nesting multiplies its size, so too many nodes in
 * all raise an error. */
Node *repeatable(Context *cx, Node *operand, int64_t times);

/* Each kind's comment names the fields of Statement that it sets. */
typedef enum StatementKind {
    STATEMENT_EMPTY,        /* nothing but comments and semicolons */
    STATEMENT_QUERY,        /* query */
    STATEMENT_EXPLAIN,      /* mode, explained */
    STATEMENT_SET,          /* key (NULL lists all), value (NULL shows it) */
    STATEMENT_RESET,        /* key (NULL resets all) */
    STATEMENT_CREATE_VIEW,  /* name, replace, temporary, global, if_not_exists; then either query,
                               query_text and column_names, or format, options and columns */
    STATEMENT_CREATE_TABLE, /* name, replace, temporary, if_not_exists, columns, format, options,
                               partitioned_by; or query and column_names for the columns.
                               LOCATION is the option "path". */
    STATEMENT_INSERT,       /* name, overwrite, by_name, column_names, partition, query */
    STATEMENT_DROP_TABLE,   /* name, if_exists */
    STATEMENT_DROP_VIEW,    /* name, if_exists */
    STATEMENT_TRUNCATE,     /* name */
    STATEMENT_CREATE_DATABASE, /* name, if_not_exists */
    STATEMENT_DROP_DATABASE,   /* name, if_exists, cascade */
    STATEMENT_USE,             /* name */
    STATEMENT_CACHE,           /* name; query and query_text for CACHE TABLE name AS ... */
    STATEMENT_UNCACHE,         /* name (empty for CLEAR CACHE), if_exists */
    STATEMENT_REFRESH,         /* name */
    STATEMENT_SHOW_TABLES,     /* name (the database; may be empty), pattern */
    STATEMENT_SHOW_VIEWS,      /* the same */
    STATEMENT_SHOW_DATABASES,  /* pattern */
    STATEMENT_SHOW_FUNCTIONS,  /* pattern */
    STATEMENT_SHOW_COLUMNS,    /* name */
    STATEMENT_DESCRIBE_TABLE,  /* name, extended */
    STATEMENT_DESCRIBE_QUERY,  /* query */
    STATEMENT_ANALYZE,         /* name, column_names (empty for all) */
    STATEMENT_CREATE_INDEX,    /* index, name (the table), column_names, if_not_exists */
    STATEMENT_DROP_INDEX,      /* index, name (the table; may be empty), if_exists */
} StatementKind;

typedef struct ColumnDefinition {
    const char *name;
    Type type; /* CHAR(n) and VARCHAR(n) are strings */
    bool not_null;
} ColumnDefinition;

typedef ARRAY(ColumnDefinition) ColumnDefinitions;

typedef struct StatementOption {
    const char *key, *value;
} StatementOption;

typedef ARRAY(StatementOption) StatementOptions;

/* What a statement doesn't say is NULL, false or empty. */
typedef struct Statement {
    StatementKind kind;
    Node *query;            /* unresolved */
    const char *query_text; /* its source */
    Span query_span;

    StringList name; /* the parts of `database.table` */
    Span name_span;
    const char *index;

    const char *mode; /* in lower case: "simple" unless the statement names another */
    struct Statement *explained;

    const char *key, *value;
    const char *pattern; /* of SHOW ... LIKE, with `*` and `|` */

    ColumnDefinitions columns; /* those that PARTITIONED BY defines come last */
    StringList column_names;
    StringList partitioned_by;
    const char *format; /* after USING, in lower case */
    StatementOptions options;
    NodeList partition; /* PARTITION (k = v): a NamedExpression for each column given a value */

    bool replace, temporary, global, if_not_exists, if_exists;
    bool overwrite, by_name, cascade, extended;
} Statement;

/* These raise PARSE_SYNTAX_ERROR and other classes, with a span. */

/* One statement, with or without semicolons after it. */
Statement *parse_statement(Context *cx, const char *text);

/* The query of a view. Its nodes take the span `at`, since its text is not the statement's. */
Node *parse_view(Context *cx, const char *text, Span at);

/* An item of a select list: `*`, or an expression that may have an alias. */
Node *parse_expression(Context *cx, const char *text);

Type parse_type(Context *cx, const char *text);

/* "id INT NOT NULL, name STRING" */
ColumnDefinitions parse_schema(Context *cx, const char *text);

/* Finds statements in a script that arrives in pieces, reading each byte once. Start it zeroed. */
typedef struct ScriptScanner {
    size_t offset;  /* how much of the text has been read */
    bool has_words; /* whether that holds more than space and comments */
    char inside;    /* the quote or comment that is open there, or 0 */
    size_t depth;   /* of nested comments */
} ScriptScanner;

/* Reads on to `length`. True when a semicolon ends the first statement: `offset` is then just past
 * it, and the next statement needs a zeroed scanner. `is_whole` says that no more text follows. */
bool script_find_end(ScriptScanner *scanner, const char *text, size_t length, bool is_whole);

#endif
