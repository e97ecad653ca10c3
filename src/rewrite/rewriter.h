/* A session's rules, their schedule, and running them on trees. */
#ifndef PLANLAB_REWRITE_REWRITER_H
#define PLANLAB_REWRITE_REWRITER_H

#include "rewrite/rule.h"

/* It lasts for a session, and serves one thread at a time. All other functions here find it in
 * `cx->rewriter`, and follow `cx->settings->excluded_rules` as it changes. */
typedef struct Rewriter Rewriter;

/* With the built-in rules. It lives in `cx->arena`, as does all that it loads later. */
Rewriter *rewriter_create(Context *cx);

/* Compiles and adds a user's rules; `name` is what messages call the file. Loading a name again
 * replaces that file's rules. Mistakes raise INVALID_RULE_FILE, with all diagnostics as the
 * message, and in full in `diagnostics` unless that is NULL. Warnings go to `warn`. */
void rewriter_load_file(Context *cx, const char *path, Text *diagnostics);
void rewriter_load_text(Context *cx, const char *name, const char *source, Text *diagnostics);

bool rewriter_has_users_rules(const Context *cx);

/* The `extern`s of rule files loaded from now on may be in this library, which must stay loaded. */
struct Library;
void rewriter_add_plugin(Context *cx, struct Library *plugin);

/* Raises if one of these globs, apart by commas, names no rule, strategy or batch, or only required
 * rules. For checking what a user asks to disable. */
void rewriter_check_excluded(Context *cx, const char *globs);

typedef struct ScheduledRule {
    const Rule *rule;
    const RuleBatch *batch; /* strategies have one too, which comes first in the physical phase */
    bool enabled;
} ScheduledRule;

typedef struct Schedule {
    const ScheduledRule *items;
    size_t count;
    const RuleBatch **batches; /* in order, with the repeats and the empty ones */
    size_t batch_count;
} Schedule;

/* All rules and strategies in the order they run. It is valid until rules or exclusions change. */
Schedule rewriter_schedule(Context *cx);
const ScheduledRule *rewriter_rule_named(Context *cx, const char *name); /* raises, with a hint */

/* Runs the batches of a phase in order, or just one, and adds to `cx->trace` if there is one.
 * A rule may call them in turn. */
Node *rewrite_phase(Context *cx, Phase phase, Node *root);
Node *rewrite_batch(Context *cx, const char *batch, Node *root);

typedef struct RuleList {
    const Rule **items;
    size_t count;
} RuleList;

/* The enabled strategies whose pattern starts with this kind, users' first. */
RuleList strategies_for(Context *cx, NodeKind kind);

/* Tries one rule or strategy once, on this node alone; NULL if it doesn't fire. `holder` is the
 * operator that an expression stands in; for a plan it is NULL. `attempt` may be NULL; else it gets
 * the bindings, or the test that failed. A rule in C takes `node` as the whole plan. */
Node *rule_apply(Context *cx, const Rule *rule, Node *node, Node *holder, Attempt *attempt);

/* For functions that rules call: the operator that holds the matched expression, or the matched
 * plan itself. NULL for an expression that stands alone. */
Node *rewrite_holder(Context *cx);

/* For functions that rules call: keeps the running rule from firing, whatever it goes on to build.
 */
void rewrite_decline(Context *cx);

#endif
