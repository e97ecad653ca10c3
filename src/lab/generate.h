/* Random plans and tiny tables for the rule checker. A table is a LocalRelation.
 *
 * What comes out is usually valid and usually matches the pattern that it was built from. The
 * checker drops the rest, and so a generator may also give up by raising an error. */
#ifndef PLANLAB_LAB_GENERATE_H
#define PLANLAB_LAB_GENERATE_H

#include "rewrite/rule.h"

typedef struct NamedField {
    const char *name;
    const FieldSchema *field;
    const void *value;
} NamedField;

typedef struct Generator {
    Context *cx;
    uint64_t *seed;
    Type main_type; /* most columns have it, so that operands and repeated variables fit together */
    size_t columns_named;
    IntList numbers;           /* that the rule mentions, and so may turn on */
    size_t coins;              /* how many more calls of rand() it may make */
    ARRAY(const char *) names; /* the pattern's variables so far... */
    NodeBuilder values;        /* ...and what they stand for */
    ARRAY(NamedField) fields;  /* those that stand for a list or a plain value */
    NodeBuilder made;          /* expressions to use again */
} Generator;

/* What a place in a tree calls for. */
typedef struct Want {
    Type type;
    NodeList scope;    /* the columns that an expression may use; for a plan, those outside it */
    int depth;         /* how much further it may go where no pattern leads */
    NodeKind aliased;  /* the call that an Alias here must hold; NODE_COLUMN for any value */
    NodeList lined_up; /* for a plan, columns whose types its own should have */
} Want;

/* A node yet to be made for a draft. */
typedef struct Slot {
    const FieldSchema *field;
    Node **node;
    const RulePattern *pattern; /* NULL for anything */
} Slot;

typedef ARRAY(Slot) Slots;

/* ---- generate.c ---- */

Generator generator_make(Context *cx, uint64_t *seed, IntList numbers);

/* The whole numbers over 2 in the rule's text, but for those in strings and comments. */
IntList numbers_in_rule(Context *cx, const Rule *rule);

/* One of `numbers` or a neighbour, with this chance in a hundred; else `otherwise`. */
int64_t near_number(Generator *generator, size_t chance, int64_t otherwise);

/* `length`, or now and then a number that the rule may compare a length with. */
size_t stretched(Generator *generator, size_t length);

size_t below(Generator *generator, size_t bound);
static inline bool percent(Generator *generator, size_t chance) {
    return below(generator, 100) < chance;
}
#define ONE_OF(generator, array) ((array)[below(generator, COUNT_OF(array))])

/* NULL for a pattern that matches anything; one side of an either. */
const RulePattern *narrow_pattern(Generator *generator, const RulePattern *pattern);

/* What the pattern's variable already stands for, or NULL; and setting that. */
Node *recall(Generator *generator, const RulePattern *pattern);
Node *remember(Generator *generator, const RulePattern *pattern, Node *node);

/* Sets the draft's Bools, Ints, enums and names, sizes its lists, and returns the nodes that it
 * lacks: first its inputs, then what the pattern constrains. `arguments` is the length of `args`.
 */
Slots open_draft(Generator *generator, Node *draft, const RulePattern *pattern, size_t arguments);
void set_plain_field(Generator *generator, Node *draft, const FieldSchema *field,
                     const RulePattern *pattern);

/* Finishes a draft, after giving each list or plain value that the pattern names a second time what
 * it had the first time. */
Node *close_draft(Generator *generator, Node *draft, const RulePattern *pattern);

/* ---- generate_data.c ---- */

Type random_type(Generator *generator, NodeList scope);
Node *random_literal(Generator *generator, Type type);
Node *random_column(Generator *generator, Type type); /* with a new name and id */

/* With new rows in each table, and a LocalRelation for each Relation. */
Node *with_random_rows(Generator *generator, Node *plan);

/* ---- generate_expression.c ---- */

Node *random_expression(Generator *generator, const RulePattern *pattern, Want want);
Node *random_of_kind(Generator *generator, NodeKind kind, const RulePattern *pattern, Want want);
Node *random_condition(Generator *generator, const RulePattern *pattern, NodeList scope);

/* ---- generate_plan.c ---- */

Node *random_plan(Generator *generator, const RulePattern *pattern, Want want);

/* A whole plan that holds a match of the rule's pattern; for a rule in C, any plan. */
Node *random_plan_for(Generator *generator, const Rule *rule);

/* The plan with one random change; may be NULL. */
Node *mutated(Generator *generator, Node *plan);

#endif
