/* What the scanner, the grammar and its actions share. Private to this folder. */
#ifndef PLANLAB_SQL_SYNTAX_H
#define PLANLAB_SQL_SYNTAX_H

#include "sql/parser.h"

typedef enum Goal { GOAL_STATEMENT, GOAL_EXPRESSION, GOAL_TYPE, GOAL_SCHEMA } Goal;

typedef struct Parser {
    Context *cx;
    Goal goal;
    const char *text;
    size_t length;
    bool is_beyond_ascii;
    Span imposed_span; /* unless it is empty, every node takes this span */

    /* What the scanner remembers, to tell a keyword from a name. */
    void *scanner;
    const char *buffer; /* the text, with only plain spaces */
    int previous;       /* token */
    bool after_operand; /* the previous token can end an expression or a table's name */
    bool in_query, in_hint;
    int case_depth, type_depth, comment_depth, state_before_comment;

    Statement *statement; /* also holds the `columns` of a schema */
    Node *expression;
    Type type;
} Parser;

/* Scans and parses all of the text (scanner.l). */
void parser_run(Parser *parser);

/* ---- Errors (parser.c) ---- */

[[noreturn]] void syntax_error(Parser *parser, Span at);
void syntax_expect(Parser *parser, const char *found, const char *wanted, Span at);

/* For valid SQL that planlab lacks. With a NULL `feature`, the text at that place names it. */
[[noreturn]] void syntax_refuse(Parser *parser, Span at, const char *feature);

/* ---- What the grammar collects on the way to a node ---- */

typedef ARRAY(const char *) Names;

static inline StringList names_list(Names names) { return (StringList){names.items, names.count}; }

typedef struct TableAlias {
    const char *name; /* NULL if there is none */
    StringList columns;
} TableAlias;

typedef struct JoinStep {
    JoinKind kind;
    bool natural, lateral;
    Node *right, *condition;
    StringList using_names;
} JoinStep;

/* The inputs of a chain of UNIONs so far, or one query. */
typedef struct Branches {
    NodeBuilder inputs;
    bool distinct;
} Branches;

typedef struct Limits {
    Node *limit, *offset; /* either may be NULL */
} Limits;

typedef struct Select {
    NodeBuilder hints;
    NodeList items;
    bool distinct;
    Node *from;
} Select;

/* ---- Literals and types (literals.c) ---- */

void syntax_unquote(Parser *parser, Text *text, Span span); /* adds it, with escapes undone */
const char *syntax_quoted_name(Parser *parser, Span span);

Node *syntax_number(Parser *parser, Span span);
Node *syntax_string(Parser *parser, Text string);
Node *syntax_boolean(Parser *parser, Value truth);
Node *syntax_null(Parser *parser);
Node *syntax_typed_literal(Parser *parser, const char *type_word, Text string);

/* `parameters` are the numbers in parentheses. */
Type syntax_type(Parser *parser, const char *name, NodeList parameters);
Type syntax_array_type(Parser *parser, Type element);

/* ---- Intervals (intervals.c); the text is what follows the word INTERVAL ---- */

Node *syntax_interval(Parser *parser, const char *text, size_t length);
Type syntax_interval_type(Parser *parser, const char *text, size_t length);

/* ---- Expressions and queries (actions.c) ---- */

const char *syntax_text(Parser *parser, Span span);
const char *syntax_lower(Parser *parser, const char *name);
StringList syntax_one_name(Parser *parser, const char *name);

Node *syntax_operator(Parser *parser, const char *function, NodeList operands);
Node *syntax_negate_if(Parser *parser, bool negated, Node *predicate);
Node *syntax_chain(Parser *parser, NodeKind connective, NodeList operands);
Node *syntax_like_many(Parser *parser, const char *function, bool negated, NodeKind connective,
                       Node *subject, NodeList patterns);
Node *syntax_case(Parser *parser, Node *operand, NodeList branches, Node *otherwise);
Node *syntax_call(Parser *parser, const char *name, NodeList args, bool distinct, Node *filter,
                  bool ignore_nulls);
Node *syntax_call_with_from(Parser *parser, const char *name, NodeList args, Span from);
Node *syntax_within_group(Parser *parser, const char *name, NodeList args, NodeList order,
                          Node *filter);
NodeList syntax_flat_keys(Parser *parser, NodeList keys); /* of an order or a partitioning */
Node *syntax_item(Parser *parser, Node *expression);
Node *syntax_named(Parser *parser, Node *expression, const char *name);
Node *syntax_in_query(Parser *parser, Node *value, Node *query);
Node *syntax_is(Parser *parser, Node *value, bool negated, Value truth);

const char *syntax_bare_alias(Parser *parser, const char *name, Span at);
Node *syntax_aliased(Parser *parser, Node *relation, TableAlias alias);
Node *syntax_subquery(Parser *parser, Node *query, TableAlias alias);
Node *syntax_values(Parser *parser, NodeList rows, TableAlias alias);
Node *syntax_lateral_view(Parser *parser, Node *input, Node *generator, bool outer,
                          TableAlias alias);
Node *syntax_applied(Parser *parser, Node *operation, Node *input, TableAlias alias);
Node *syntax_sample(Parser *parser, Node *part, Node *whole); /* with no `whole`, a percentage */
Node *syntax_pivot(Parser *parser, NodeList aggregates, StringList columns, NodeList values);
Node *syntax_unpivot_source(Parser *parser, NodeList columns, const char *name); /* or NULL */
Node *syntax_join(Parser *parser, Node *left, const JoinStep *step);
Node *syntax_select(Parser *parser, const Select *select, Node *where, NodeList keys, Node *having,
                    NodeList windows);
Node *syntax_order_by(Parser *parser, Node *query, NodeList order, NodeList windows);
Node *syntax_limited(Parser *parser, Node *query, Limits limits);
Branches syntax_branch(Parser *parser, Node *query);
Branches syntax_union(Parser *parser, Branches left, Branches right, bool all);
Branches syntax_set_operation(Parser *parser, NodeKind kind, Branches left, Branches right,
                              bool all);
Node *syntax_query(Parser *parser, Branches branches);

/* ---- Commands (commands.c) ---- */

void syntax_explain(Parser *parser, const char *mode, Span at);
void syntax_setting(Parser *parser, Span text);
void syntax_create(Parser *parser, StatementKind kind, Span last); /* of a table or a view */
void syntax_partition_columns(Parser *parser, ColumnDefinitions columns);
void syntax_columns_in(Parser *parser, const char *database);

#endif
