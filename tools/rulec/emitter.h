/* What the parts that write rules and functions in C share.
 *
 * A rule becomes a row of tests. One that fails leaves the innermost loop's turn, where the loops
 * are the choices made so far: the order of commutative operands, a place in a list, a side of `|`.
 * So backtracking needs no machinery when the rule runs. */
#ifndef RULEC_EMITTER_H
#define RULEC_EMITTER_H

#include "checker.h"
#include "output.h"

/* Where in a row of tests the code now stands. */
typedef struct Track {
    const char *on_failure; /* a statement */
    const char *test_kind;  /* among a rule's own tests, which report to `attempt`; else NULL */
    size_t bound;           /* how many of the rule's variables have values */
    bool has_choice;        /* whether a loop could come here again for the same list item */
    struct Loop *loop;      /* the innermost `for` of this comprehension */
} Track;

/* For one function in C. */
typedef struct Emitter {
    Output *out;
    Context *cx;
    const Declaration *declaration;
    int names; /* temporaries and labels so far */
    Track track;
    Text tests; /* the rows of the rule's table of tests */
    size_t test_count;
} Emitter;

/* The SQL type that a constant takes when it becomes a literal. */
typedef struct Place {
    const char *type;  /* in C; NULL for the constant's own */
    bool has_siblings; /* whether the items of a list here share a type */
} Place;

#define NO_PLACE ((Place){nullptr, false})

/* What is left to write of a row of tests. */
typedef struct Goal {
    void (*emit)(Emitter *emitter, const struct Goal *goal);
    const Term *term;
    const char *subject; /* in C */
    size_t index;
    const char *position; /* in C */
    const struct Goal *next;
} Goal;

static inline void proceed(Emitter *emitter, const Goal *goal) {
    check_stack(emitter->cx);
    goal->emit(emitter, goal);
}

Goal *goal_make(Emitter *emitter, Goal goal);

/* ---- emit_expression.c ---- */

/* These write any statements that a value needs, and return it as an expression in C. */
const char *emit_value(Emitter *emitter, const Term *term, Place place);
const char *emit_named(Emitter *emitter, const Term *term, Place place); /* as a variable */
const char *emit_equal(Emitter *emitter, const RuleType *type, const char *a, const char *b);

const char *fresh_name(Emitter *emitter, const char *stem);
const char *keep(Emitter *emitter, const RuleType *type, const char *value); /* in a variable */
const char *c_constant(Context *cx, const Term *constant);

/* ---- emit_place.c ---- */

/* The parts of a list, a call or a constructor, each with the place that its constants have. */
const char **emit_parts(Emitter *emitter, const Term *term, Place place);

/* ---- emit_pattern.c ---- */

const Goal *match_goal(Emitter *emitter, const Term *pattern, const char *subject,
                       const Goal *next);
const char *pattern_test(Emitter *emitter, const Term *pattern, const char *subject); /* if plain */

/* Goes on only if `condition` holds. `node` is what the term was tried on, or NULL. */
void require(Emitter *emitter, const char *condition, const Term *term, const char *node);

/* Writes `goal` in a block that a failure leaves. */
void emit_attempt(Emitter *emitter, const Goal *goal);

/* ---- emit_clauses.c ---- */

const Goal *clause_goals(Emitter *emitter, const Term *term, const Goal *last);
bool needs_search(const Term *condition); /* whether an `is` in it binds or backtracks */
const char *emit_search(Emitter *emitter, const Term *condition);
const char *emit_choice(Emitter *emitter, const Term *term, Place place); /* an `if` */
const char *emit_block(Emitter *emitter, const Term *block, Place place);
const char *emit_comprehension(Emitter *emitter, const Term *term, Place place); /* also any, all */

/* ---- emit_file.c ---- */

void mark_line(Emitter *emitter, Span span);
const char *c_function(Output *out, const Declaration *function); /* declares it, if need be */

#endif
