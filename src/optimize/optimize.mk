# Users' rules may call the functions that the built-in ones do.
EXPORTED += plan_* plans_* column_* columns_of fresh_* expr_* tree_* trees_* cond_* conds_* \
	join_matches_once projection_* subqueries_* cte_* metadata_answers
