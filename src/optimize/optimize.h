/* The C side of rules/optimizer: the passes that need the whole plan, and the functions that its
 * rules share. Each is described where the rules declare it. */
#ifndef PLANLAB_OPTIMIZE_OPTIMIZE_H
#define PLANLAB_OPTIMIZE_OPTIMIZE_H

#include "tree/properties.h"
#include "tree/typing.h"

/* conditions.c */
NodeList conds_may_run_first(Context *cx, NodeList conds, NodeList candidates);
NodeList conds_bound_by(Context *cx, NodeList conds, Node *plan);
NodeList conds_disjuncts(Context *cx, Node *cond);
NodeList conds_carried_over(Context *cx, NodeList facts, Node *side);

/* implication.c */
bool cond_implies(Context *cx, Node *a, Node *b);
bool cond_excludes(Context *cx, Node *a, Node *b);

/* projections.c */
NodeList projection_define(Context *cx, NodeList names, NodeList values);
NodeList projection_compose(Context *cx, NodeList upper, NodeList lower);
bool projection_inlines_freely(Context *cx, NodeList exprs, NodeList definitions);
NodeList projection_repeats(Context *cx, NodeList exprs);
NodeList projection_repeated_parts(Context *cx, NodeList exprs);
Node *projection_factor(Context *cx, Node *plan, NodeList definitions);

/* subqueries.c */
Node *subqueries_merge_twins(Context *cx, Node *plan);

/* ctes.c */
NodeList cte_uses(Context *cx, int64_t id, Node *plan);
Node *cte_inline(Context *cx, int64_t id, Node *definition, Node *plan);

/* The plan with `function(cx, reference, argument)` in place of each reference to the CTE. */
Node *cte_map_references(Context *cx, int64_t id, Node *plan, NodeFunction *function,
                         void *argument);

/* metadata.c */
NodeList metadata_answers(Context *cx, NodeList aggs, NodeList conds, Node *relation);

/* pruning.c */
Node *drop_unused_definitions(Context *cx, Node *root);
Node *prune_columns(Context *cx, Node *root);

#endif
