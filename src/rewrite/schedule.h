/* The inside of a Rewriter: its rule files, and the tables that the driver runs from. */
#ifndef PLANLAB_REWRITE_SCHEDULE_H
#define PLANLAB_REWRITE_SCHEDULE_H

#include "base/compile.h"
#include "rewrite/rewriter.h"
#include "rewrite/support.h"

/* An enabled rule, with its latest firing, from which a loop's rules are told. */
typedef struct ActiveRule {
    const Rule *rule;
    uint64_t fired_at, fired_before; /* by the rewriter's count of firings */
    Node *matched, *result;          /* they last only as long as that statement */
} ActiveRule;

typedef struct ActiveRules {
    ActiveRule **items;
    size_t count;
} ActiveRules;

/* All that the driver reads to try a rule, so that those for one kind lie together in memory. */
typedef struct RuleEntry {
    KindSet needs;  /* that a tree holds if the pattern matches it */
    Matcher *match; /* NULL for a user's rule, which runs behind an error boundary */
    ActiveRule *active;
} RuleEntry;

/* A pass in C, or the pattern rules that share one walk of the tree. */
typedef struct Step {
    ActiveRule *pass;
    KindSet roots;
    KindSet in_expressions; /* the kinds that make it worth entering an operator's expressions */
    RuleEntry *rules;       /* those for a kind are from `starts[kind]` up to the next kind's */
    uint32_t *starts;
} Step;

typedef struct ActiveBatch {
    const RuleBatch *batch;
    ActiveRules rules;
    ARRAY(Step) steps;
    size_t number; /* within its phase; a repeat has the number of what it repeats */
} ActiveBatch;

/* The rules as they stand under one value of the setting that excludes some. */
typedef struct Program {
    Arena *arena;
    const char *excluded; /* NULL if this is unused */
    Schedule schedule;
    ARRAY(ActiveBatch) batches;
    RuleList strategies[NODE_KIND_COUNT];
    const ActiveBatch *last_asked; /* by name */
} Program;

enum { PROGRAMS_KEPT = 4 };

struct Rewriter {
    RuleState state;
    Arena *arena;
    ARRAY(const RuleFile *) files; /* the users', oldest first */
    ARRAY(Library *) plugins;
    Program programs[PROGRAMS_KEPT];
    size_t newest;
    uint32_t epoch; /* of the marks on normal nodes */
    uint64_t firings;
};

extern const RuleFile *const built_in_rule_files[]; /* it ends in NULL */

Program *current_program(Context *cx);
void forget_programs(Rewriter *rewriter);

/* ---- steps.c ---- */

/* One walk for those of the rules that have a pattern. */
Step pattern_step(Context *cx, ActiveRule **rules, size_t count);

/* Divides `batch->rules` into steps. */
void plan_steps(Context *cx, ActiveBatch *batch);

#endif
