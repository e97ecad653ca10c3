/* What can be derived from a tree: its columns, NULLs, keys and constraints; and the renamings.
 *
 * A plan's properties are cached on its node at first use, in `cx->arena`. So call these only on
 * the statement's own thread, with the arena that holds the tree. They accept any plan, unresolved
 * and physical ones too, and claim nothing about an operator that they don't know. */
#ifndef PLANLAB_TREE_PROPERTIES_H
#define PLANLAB_TREE_PROPERTIES_H

#include "tree/column_set.h"
#include "tree/node.h"

/* ---- Columns (columns.c) ---- */

NodeList plan_output(Context *cx, Node *plan);
ColumnSet plan_output_set(Context *cx, Node *plan);

static inline bool is_named(const Node *node) {
    return node->kind == NODE_COLUMN || node->kind == NODE_ALIAS;
}

/* The id of a Column or an Alias. */
static inline int64_t column_id(const Node *named) {
    return named->kind == NODE_ALIAS ? named->alias.id : named->column.id;
}

/* What an Alias names; any other node is returned as it is. */
static inline Node *definition_of(Node *named) {
    return named->kind == NODE_ALIAS ? named->alias.child : named;
}

static inline bool is_equality(const Node *cond) {
    return cond->kind == NODE_EQUAL_TO || cond->kind == NODE_EQUAL_NULL_SAFE;
}

bool all_columns(NodeList exprs);
bool all_deterministic(NodeList exprs);

/* The Column that an Alias defines; any other node is returned as it is. */
Node *column_of(Context *cx, Node *named);
NodeList columns_of(Context *cx, NodeList exprs);

/* The ids of the Columns and Aliases in a list, and those of its items that have an id in a set. */
ColumnSet column_set_of(Context *cx, NodeList named);
NodeList columns_within(Context *cx, NodeList named, ColumnSet set);

/* Where the Column or Alias with this id stands in a list, or -1. It scans the list. */
int64_t column_position(NodeList named, int64_t id);

/* An Alias of `expr` with a new id; and a Column like `named`, with a new id. */
Node *fresh_alias(Context *cx, Node *expr);
Node *fresh_column(Context *cx, Node *named);
int64_t fresh_column_id(Context *cx); /* `fresh_id`, for rules */

/* The columns that expressions use. Those of a subquery are the ones that it takes from outside. */
NodeList expr_refs(Context *cx, NodeList exprs); /* each once, in order of first use */
ColumnSet expr_refs_set(Context *cx, NodeList exprs);
void expr_refs_add(Context *cx, ColumnSet *set, Node *expr);
bool expr_refs_within(Context *cx, Node *expr, ColumnSet set);
bool expr_refs_overlap(Context *cx, Node *expr, ColumnSet set);

/* Whether the plan produces all, or any, of the columns that the expressions use. */
bool expr_bound_by(Context *cx, NodeList exprs, Node *plan);
bool expr_uses(Context *cx, NodeList exprs, Node *plan);

/* The columns that a plan uses but doesn't define: those of an enclosing query. */
NodeList plan_free_columns(Context *cx, Node *plan);

/* ---- NULLs (nulls.c) ---- */

/* The output columns that are never NULL. */
ColumnSet plan_not_null(Context *cx, Node *plan);

/* Whether `expr` can be NULL on a row of `plan`; and where it stands in the operator `holder`, that
 * is, on the rows of that operator's inputs. */
bool expr_nullable_over(Context *cx, Node *expr, Node *plan);
bool expr_nullable_in(Context *cx, Node *expr, Node *holder);

/* Whether `cond` is never true, and whether `expr` is always NULL, when all of `columns` are NULL.
 */
bool expr_rejects_null(Context *cx, Node *cond, NodeList columns);
bool expr_rejects_null_set(Context *cx, Node *cond, ColumnSet columns);
bool expr_null_with(Context *cx, Node *expr, NodeList columns);

/* The columns that can't be NULL where all of `conds` are true. */
NodeList conds_not_null(Context *cx, NodeList conds);

/* ---- Keys and row counts (keys.c) ---- */

/* Whether no two rows agree on `columns`, where NULL agrees with NULL. Other expressions than
 * Columns and Aliases in the list are ignored. */
bool plan_unique(Context *cx, NodeList columns, Node *plan);
bool plan_unique_set(Context *cx, ColumnSet columns, Node *plan);

/* The output columns on which any two rows agree that agree on `columns`. */
NodeList plan_determined_by(Context *cx, NodeList columns, Node *plan);

/* Whether a row from elsewhere meets the conjuncts `on` with at most one row of `side`. */
bool join_matches_once(Context *cx, NodeList on, Node *side);

/* Whether a range join's two bounds test different expressions, such as an interval's ends. */
static inline bool bounds_differ(NodeList bounds) {
    return bounds.count == 2 &&
           !node_equal(bounds.items[0]->comparison.left, bounds.items[1]->comparison.left);
}

/* Bounds that hold whatever the tables contain. With no upper bound that is ROWS_UNBOUNDED. */
#define ROWS_UNBOUNDED INT64_MAX
int64_t plan_max_rows(Context *cx, Node *plan);
int64_t plan_min_rows(Context *cx, Node *plan);

/* ---- Constraints (constraints.c) ---- */

/* Conjuncts over the output that are true of each row. All are deterministic and can't fail. That a
 * column isn't NULL is left to `plan_not_null`. */
NodeList plan_constraints(Context *cx, Node *plan);

/* ---- Renaming (rename.c) ---- */

/* `tree` with each column that an Alias of `exprs` defines replaced by its definition. */
Node *tree_inline(Context *cx, Node *tree, NodeList exprs);
NodeList trees_inline(Context *cx, NodeList trees, NodeList exprs);

/* `tree`, an expression or a plan, with each use of a column of `from` replaced by the expression
 * at the same position of `to`. In a plan, `from` are columns that it doesn't define itself. */
Node *tree_substitute(Context *cx, Node *tree, NodeList from, NodeList to);
NodeList trees_substitute(Context *cx, NodeList trees, NodeList from, NodeList to);

/* A logical plan with new ids for all columns and CTEs that it defines. Its output matches the
 * original's by position. */
Node *plan_copy(Context *cx, Node *plan);

/* Whether two plans, logical or physical, differ only in the ids and names of the columns that they
 * define. Their outputs then match by position. Such plans have the same `node_hash_renamed`. */
bool plans_equivalent(Context *cx, Node *a, Node *b);

#endif
