/* Rules, strategies and batches, as rulec describes them. */
#ifndef PLANLAB_REWRITE_RULE_H
#define PLANLAB_REWRITE_RULE_H

#include "tree/node.h"

typedef enum Phase {
    PHASE_PARSED,
    PHASE_ANALYZED,
    PHASE_OPTIMIZED,
    PHASE_PHYSICAL,
    PHASE_CODEGEN,
} Phase;

const char *phase_name(Phase phase); /* "optimized" */

/* A `before` or `after` clause. */
typedef struct RulePlacement {
    const char *anchor; /* NULL if there is none */
    bool after;
} RulePlacement;

typedef struct RuleBatch {
    const char *name, *doc;
    Phase phase;
    bool fixpoint, top_down, is_users;
    const char *repeats; /* the batch whose rules it runs again, or NULL */
    RulePlacement placement;
} RuleBatch;

/* The type of a rule's variable: enough to show its value. */
typedef struct Shape {
    enum { SHAPE_ITEM, SHAPE_LIST, SHAPE_TUPLE } form;
    size_t size;                      /* of a value */
    FieldKind item;                   /* SHAPE_ITEM */
    const char *type_name;            /* SHAPE_ITEM */
    const char *const *values;        /* of an enum */
    const struct Shape *const *parts; /* a list's one, or a tuple's; it ends in NULL */
    const size_t *offsets;            /* of a tuple's parts */
} Shape;

typedef struct Binding {
    const char *name;
    const Shape *shape;
    const void *value;
} Binding;

typedef struct BindingList {
    Binding *items;
    size_t count;
} BindingList;

/* The value on one line: expressions in full, a plan by its top operator. */
const char *binding_text(Context *cx, const Binding *binding);
NodeList binding_nodes(Context *cx, const Binding *binding); /* all that it holds */

/* A part of a rule that can stop it from firing. Tests run in the order they are written. */
typedef struct RuleTest {
    enum { TEST_PATTERN, TEST_LET, TEST_GUARD, TEST_RESULT } kind;
    Span span; /* within the rule's `source` */
    int line, column;
    size_t bound; /* how many variables have values by then */
} RuleTest;

/* How far one try of a rule on a node came. Start it zeroed. */
typedef struct Attempt {
    const RuleTest *failed; /* the furthest test that failed; NULL if the rule fired */
    Node *subject;          /* what a failed pattern met, if that is a node */
    bool was_declined;      /* it failed by an overflow, or a constant that doesn't fit */
    BindingList bindings;   /* at that test, or at the result */

    const struct Rule *rule;
    ARRAY(Binding) bound; /* the matcher's work in progress */
} Attempt;

typedef Node *Matcher(Context *cx, Node *node, Attempt *attempt);

typedef struct Rule {
    const char *name;
    const char *doc;    /* its ## comment, or "" */
    const char *source; /* its whole text, from the start of its first line */
    const char *file;   /* built in: as in the repository, "rules/optimizer/filters.rules" */
    int line;
    bool is_strategy, is_required, is_users;
    const char *batch; /* "Strategies" for a strategy */
    RulePlacement placement;
    StringList examples, nevers;

    /* A rule in the rule language has `match`, which returns NULL unless it fires. One in C has
     * `pass`, which takes the whole plan. Call either through `rule_apply`. */
    Matcher *match;
    Node *(*pass)(Context *cx, Node *root);

    const NodeKind *roots; /* the kinds that its pattern can match */
    size_t root_count;
    const RuleTest *tests;
    size_t test_count;
    const struct RulePattern *pattern; /* NULL in C */
} Rule;

/* The outline of a rule's pattern, from which the checker builds trees that match it. */
typedef struct RulePattern {
    enum {
        PATTERN_ANY,
        PATTERN_NODE,     /* of a kind in [first, last]; `parts` are its fields, or none for any */
        PATTERN_EITHER,   /* one of `parts` */
        PATTERN_LIST,     /* `parts` in order */
        PATTERN_REST,     /* any number of items in a list */
        PATTERN_CONSTANT, /* `text` is a number, true, false or null */
        PATTERN_STRING,   /* `text` is the string */
        PATTERN_ENUM,     /* the value numbered `first` */
    } form;
    const char *name; /* the variable that it binds or repeats, or NULL */
    const char *text;
    int first, last;
    const struct RulePattern *parts;
    size_t part_count;
} RulePattern;

/* A C function that a user's file declares `extern`, and where its address goes. */
typedef struct RuleImport {
    const char *name;
    void *slot;
    int line, column;
} RuleImport;

/* What one rule file declares. */
typedef struct RuleFile {
    const char *path;
    const Rule *const *rules;
    size_t rule_count;
    const RuleBatch *batches;
    size_t batch_count;
    const RuleImport *imports;
    size_t import_count;
} RuleFile;

#endif
