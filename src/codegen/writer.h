/* What the files that write a stage's function share.
 *
 * Operators are visited in the order that a row meets them, and add statements to the body of the
 * current loop. A loop ends only where a hash table needs a batch of keys. Values don't pass from
 * one loop to the next: a column is read, or computed, where it is used. */
#ifndef PLANLAB_CODEGEN_WRITER_H
#define PLANLAB_CODEGEN_WRITER_H

#include "base/map.h"
#include "codegen/generate.h"

/* The C type of a value. Decimals stay in 64 bits for as long as they fit. */
typedef enum Holder {
    HOLDER_BOOL,
    HOLDER_INTEGER,
    HOLDER_WIDE,
    HOLDER_REAL,
    HOLDER_STRING,
    HOLDER_ARRAY,
} Holder;

/* One row's value of an expression, as the names of C variables. */
typedef struct Operand {
    const char *value; /* something harmless if it is NULL */
    const char *null;  /* NULL if it never is */
    Holder holder;
    size_t parameter; /* of a literal: its place among them */
} Operand;

/* Where a column comes from. */
typedef struct Origin {
    const char *name;

    /* Computed by a projection, over these columns. */
    Node *expr;
    Map *columns;
    bool is_owed; /* it can fail, and some row has yet to try it */

    /* Or else read from the input, or from the build side of a join. */
    const ColumnForm *form;
    size_t position;
    size_t join;                  /* NO_JOIN for the input */
    const char *matches, *padded; /* the join's arrays; the second may be NULL */
    const char *array;            /* once it is declared */
} Origin;

#define NO_JOIN SIZE_MAX

/* A value that the current block can use again. */
typedef struct Known {
    const void *place; /* the columns that `expr` is over, or with no `expr`, an Origin */
    Node *expr;
    Operand operand;
} Known;

typedef struct Writer {
    Context *cx;
    const StageShape *shape;
    StageCode code;
    size_t names, lines, visits, joins; /* how many so far */

    Text declarations, statements; /* of the function */
    Text body;                     /* of the current loop, or of a branch within it */
    size_t lines_before_loop;
    size_t depth, deepest; /* of branches */
    size_t costly;         /* counts the statements that should run only on rows that need them */
    bool drops_rows;       /* the loop has a `continue` */
    bool has_kept;         /* the selection's variables are declared */
    const char *test;      /* what a row has yet to pass, or NULL */

    Map *columns; /* of the current operator's input: Origins by id */
    ARRAY(Origin *) owed;
    ARRAY(Known) known;
} Writer;

/* A compiler would take seconds over it. Visits are of expressions, and of columns handed on. */
static inline bool is_too_long(const Writer *writer) {
    enum { MOST_VISITS = 3000, MOST_DEPTH = 64 };
    return writer->visits > MOST_VISITS || writer->deepest > MOST_DEPTH;
}

/* ---- writer.c ---- */

const char *fresh_name(Writer *writer, const char *stem);
void declare(Writer *writer, const char *format, ...) PRINTF_LIKE(2);

/* A line of the loop's body, and one between loops. */
void emit(Writer *writer, const char *format, ...) PRINTF_LIKE(2);
void emit_outside(Writer *writer, const char *format, ...) PRINTF_LIKE(2);

/* These do nothing unless the shape asks for comments. */
void comment(Writer *writer, Text *text, const char *remark);
void comment_node(Writer *writer, Text *text, Node *node);

void add_indented(Text *text, const Text *lines);

/* Rows that fail `test` go no further. It is applied before the next statement at the latest. */
void keep_rows_if(Writer *writer, const char *test);
void apply_test(Writer *writer);

/* Closes the current loop, if anything is in it. `rows` are then those that passed its tests. */
void end_loop(Writer *writer, bool rows_are_used);

/* Statements that may run for some rows alone, apart from the body. */
typedef struct Branch {
    Text code;
    bool is_cheap; /* it may as well run for all rows */
    size_t known_before, costly_before, lines_before;
} Branch;

Branch begin_branch(Writer *writer);
void end_branch(Writer *writer, Branch *branch);

/* ---- expressions.c ---- */

Operand write_expression(Writer *writer, Node *expr);
Operand write_origin(Writer *writer, Origin *origin);

/* A new variable with this value. */
Operand define(Writer *writer, Holder holder, const char *null, const char *format, ...)
    PRINTF_LIKE(4);

Holder holder_of(Type type, Layout layout);
const char *holder_type(Holder holder);
const char *holder_field(Holder holder); /* of a Value */
const char *layout_type(Layout layout);

const char *is_true(Writer *writer, Operand operand);
const char *either_null(Writer *writer, const char *a, const char *b); /* each may be NULL */

/* ---- operations.c ---- */

/* An operator or a Call on its operands: written out if it is common, else by its function. */
Operand write_operation(Writer *writer, Node *expr, NodeList arguments, const Operand *operands);

/* ---- generate.c ---- */

Origin *origin_of(Writer *writer, const Node *column);

/* Computes the projected columns that can fail, as the vectorized Project does for all its rows. */
void pay_owed(Writer *writer);

/* Ends the loop, and declares an array with a vector for each key. Returns its name. */
const char *write_keys(Writer *writer, NodeList keys, Node *plan);

/* ---- aggregates.c ---- */

void write_aggregate(Writer *writer, const FusedOperator *aggregate);

#endif
