/* A rule file as a tree. The parser builds it, and the checker adds what each name means. */
#ifndef RULEC_SYNTAX_H
#define RULEC_SYNTAX_H

#include "base/text.h"

typedef struct Term Term;
typedef struct Declaration Declaration;
typedef struct RuleType RuleType;
typedef ARRAY(Term *) TermList;
typedef ARRAY(Declaration *) DeclarationList;

typedef struct Source {
    const char *path, *text;
    size_t length;
    bool is_users;
    ARRAY(uint32_t) line_starts;
    DeclarationList declarations;
} Source;

/* Patterns, expressions and types are all terms. The comments name the parts. */
typedef enum TermKind {
    TERM_BOOL, /* the first four have the numbers of their TypeForms */
    TERM_INT,
    TERM_FLOAT,
    TERM_STRING,
    TERM_NULL,
    TERM_VARIABLE,
    TERM_CAPITAL,   /* a bare name of a node, type or enum value */
    TERM_CONSTRUCT, /* the fields */
    TERM_LIST,
    TERM_TUPLE,

    TERM_WILDCARD,
    TERM_NAMED,  /* variable @ pattern */
    TERM_EITHER, /* pattern | pattern */
    TERM_REST,   /* a variable or a wildcard */

    TERM_CALL,  /* the arguments */
    TERM_FIELD, /* the node */
    TERM_AND,
    TERM_OR,
    TERM_NOT,
    TERM_COMPARE,    /* `text` is the operator */
    TERM_ARITHMETIC, /* `text` is the operator */
    TERM_IN,
    TERM_IS,            /* value, pattern */
    TERM_IF,            /* test, yes, no */
    TERM_COMPREHENSION, /* clauses, then the item */
    TERM_BLOCK,         /* clauses, then the result */

    TERM_FOR, /* pattern, list */
    TERM_LET, /* pattern, value */
    TERM_WHEN,

    /* Made by the checker. */
    TERM_ENUM,
    TERM_BUILTIN, /* the arguments */
    TERM_CONVERT, /* a value, whose type differs from this term's */
    TERM_CODE,    /* `text` is C */
    TERM_ANY,     /* as a comprehension */
    TERM_ALL,
    TERM_LITERAL,  /* value, SQL type */
    TERM_CONTAINS, /* a tree or a list of them */
} TermKind;

typedef struct Variable {
    const char *name, *c_name;
    Span span;
    const RuleType *type;
    const struct Variable
        *sql_type; /* of a literal's Value: what the same pattern binds its type to */
    bool is_used;
} Variable;

struct Term {
    TermKind kind;
    Span span;
    const char *text; /* a name, an operator or a constant */
    TermList parts;

    const RuleType *type; /* of a value; of what a pattern is tried on */
    Variable *variable;
    bool binds;          /* whether a pattern's variable is new here, and not a repeat */
    Declaration *target; /* the node, enum or function that it names */
    size_t index;        /* of an enum value or a field */
    const struct Builtin *builtin;
};

/* A field of a node, or a parameter of a function. */
typedef struct Field {
    const char *name;
    Span span;
    bool is_label;
    Term *written_type;
    const RuleType *type;
    Variable *variable;
} Field;

typedef ARRAY(Field) FieldList;

/* `output = ...` within a node. */
typedef struct Definition {
    const char *name;
    Span span;
    Term *value;
    Variable *self;
    FieldList fields; /* with this definition's own variables */
} Definition;

typedef enum DeclarationKind {
    DECLARE_NODE,
    DECLARE_FAMILY,
    DECLARE_ENUM,
    DECLARE_OPAQUE,
    DECLARE_PROPERTY,
    DECLARE_FUNCTION,
    DECLARE_BATCH,
    DECLARE_RULE,
} DeclarationKind;

typedef struct Name {
    const char *text; /* NULL where the name is left out */
    Span span;
} Name;

struct Declaration {
    DeclarationKind kind;
    const char *name;
    Span span, name_span;
    Source *source;
    bool is_broken; /* it has a mistake */

    bool is_extern;
    const char *c_name; /* of an extern; the C type of an opaque */
    FieldList fields;
    const RuleType *type; /* that it declares, or that a function or property gives */
    Term *written_type;
    Term *body;

    /* Nodes and families. */
    Name family_name;
    Declaration *family;
    Declaration *layout; /* itself or the family that declares its fields */
    int first, last;     /* the kinds that it covers */
    bool is_commutative, is_unresolved;
    const char *shows;
    ARRAY(Definition) definitions;

    ARRAY(Name) values; /* of an enum */

    /* Rules and batches. */
    bool is_strategy, is_required, is_fixpoint, is_top_down, is_after;
    Name home; /* a rule's batch, or a batch's phase */
    Name anchor, repeats;
    Term *pattern;
    TermList examples, nevers;
};

Term *term_make(Context *cx, TermKind kind, Span span, const char *text, Term *first, Term *second);

static inline Term *last_part(const Term *term) { return term->parts.items[term->parts.count - 1]; }
static inline bool same(const char *a, const char *b) { return a[0] == b[0] && strcmp(a, b) == 0; }

/* The items of an array of pointers, in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH(item, array)                                                                          \
    for (typeof(*(array).items) *item##_at = (array).items, item;                                  \
         item##_at && item##_at < (array).items + (array).count && (item = *item##_at, true);      \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
