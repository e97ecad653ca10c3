/* A SELECT, from its clauses to its operators. From the input up, those are: the aggregation,
 * HAVING, generators and windows, the select list, DISTINCT and ORDER BY. */
#include "analyze/block.h"
#include "expr/builtins.h"

/* The parsed operators that belong to one block. Any of them may be missing. */
typedef struct Clauses {
    NodeList order, filter, keys, items, windows;
    NodeBuilder hints;
    Node *having, *input;
    bool is_distinct, is_grouped, has_items;
} Clauses;

bool filters_select_list(const Node *plan) {
    const Node *input = plan;
    while (input->kind == NODE_FILTER) {
        input = input->filter.input;
    }
    return input != plan &&
           (input->kind == NODE_PROJECT || input->kind == NODE_UNRESOLVED_AGGREGATE);
}

static Clauses gather_clauses(Context *cx, Node *plan) {
    Clauses clauses = {};
    if (plan->kind == NODE_SORT) {
        clauses.order = plan->sort.order;
        plan = plan->sort.input;
    }
    while (plan->kind == NODE_UNRESOLVED_HINT || plan->kind == NODE_WITH_WINDOWS) {
        if (plan->kind == NODE_UNRESOLVED_HINT) {
            PUSH(cx, clauses.hints, plan);
        } else {
            clauses.windows = nodes_concat(cx, clauses.windows, plan->with_windows.windows);
        }
        plan = node_inputs(cx, plan).items[0];
    }
    if (plan->kind == NODE_DISTINCT) {
        clauses.is_distinct = true;
        plan = plan->distinct.input;
    }
    for (bool is_late = filters_select_list(plan); is_late && plan->kind == NODE_FILTER;) {
        clauses.filter = nodes_concat(cx, plan->filter.conds, clauses.filter);
        plan = plan->filter.input;
    }
    if (plan->kind == NODE_UNRESOLVED_HAVING) {
        clauses.having = plan->unresolved_having.condition;
        plan = plan->unresolved_having.input;
    }
    clauses.is_grouped = plan->kind == NODE_UNRESOLVED_AGGREGATE;
    clauses.has_items = clauses.is_grouped || plan->kind == NODE_PROJECT;
    if (clauses.is_grouped) {
        clauses.keys = plan->unresolved_aggregate.keys;
        clauses.items = plan->unresolved_aggregate.items;
        clauses.input = plan->unresolved_aggregate.input;
    } else if (clauses.has_items) {
        clauses.items = plan->project.exprs;
        clauses.input = plan->project.input;
    } else {
        clauses.items = NODES(cx, make_star(cx, NO_QUALIFIER, NO_NODES));
        clauses.input = plan;
    }
    return clauses;
}

/* ---- HAVING and ORDER BY ---- */

/* Conjuncts run before the select list, but for those that need a column of it. */
typedef struct Having {
    NodeBuilder before, after;
} Having;

static Having resolve_having(Block *block, Node *condition) {
    Context *cx = block->cx;
    Having having = {};
    block->level.clause = CLAUSE_HAVING;
    FOR_EACH(parsed, condition ? nodes_conjuncts(cx, NODES(cx, condition)) : NO_NODES) {
        block->needs_output = false;
        Node *cond = resolve_expression(&block->level, parsed);
        if (cond->type.kind != TYPE_BOOLEAN) { /* unlike WHERE, it takes a number */
            cond = coerced(block->level.resolver, make_cast(cx, cond, type_of(TYPE_BOOLEAN)));
        }
        bool is_late = having.after.count || block->needs_output;
        PUSH(cx, *(is_late ? &having.after : &having.before), cond);
    }
    return having;
}

static NodeList resolve_order(Block *block, NodeList parsed) {
    Context *cx = block->cx;
    NodeBuilder order = {};
    FOR_EACH(by, parsed) {
        Node *key = by->sort_order.child;
        if (parsed.count == 1 && means_all(block, key)) {
            for (size_t i = 0; i < block->items.count; i++) {
                PUSH(cx, order,
                     node_with_children(cx, by, NODES(cx, block->items.items[i]->column)));
            }
            break;
        }
        key = key->kind == NODE_ORDINAL ? item_at(block, key, "ORDER")->column
                                        : resolve_expression(&block->level, key);
        PUSH(cx, order, node_with_children(cx, by, NODES(cx, key)));
    }
    return node_list(order);
}

/* ---- The select list ---- */

/* Generators run before all windows or after them all, never between two. */
static void check_no_window_uses(const Block *block, const Node *explode) {
    Context *cx = block->cx;
    ColumnSet made = column_set_of(cx, explode->explode.columns);
    for (size_t i = 0; i < block->windows.count; i++) {
        const Computed *window = block->windows.items[i];
        NodeList parts =
            nodes_append(cx, nodes_concat(cx, window->partition, window->order), window->expr);
        if (column_set_overlaps(expr_refs_set(cx, parts), made)) {
            raise_error_at(cx, window->expr->span, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                           "A window function can't use a generator that uses a window function or "
                           "another generator. Put the generator in a subquery.");
        }
    }
}

static Node *with_generators(Block *block, Node *plan, bool after_windows) {
    Context *cx = block->cx;
    for (size_t i = 0; i < block->generators.count; i++) {
        const Computed *generator = block->generators.items[i];
        const Node *explode = generator->expr;
        if (generator->follows_windows == after_windows) {
            if (after_windows) {
                check_no_window_uses(block, explode);
            }
            plan = make_explode(cx, over_groups(block, CLAUSE_SELECT, explode->explode.array),
                                explode->explode.outer, explode->explode.columns, plan);
        }
    }
    return plan;
}

static void group_items(Block *block) {
    Context *cx = block->cx;
    for (size_t i = 0; i < block->items.count; i++) {
        Item *item = block->items.items[i];
        bool passes_column = node_equal(item->expr, item->column);
        cx->span = item->parsed->span;
        item->expr = item->key ? item->key->column : over_groups(block, CLAUSE_SELECT, item->expr);
        if (passes_column && !node_equal(item->expr, item->column)) { /* a key of grouping sets */
            item->column =
                make_column(cx, item->expr->column.id, item->column->column.name, item->expr->type);
            block->output.entries.items[i].column = item->column;
            map_put(cx, &block->item_by_id, item->column->column.id, item);
        }
    }
}

static Node *item_definition(Context *cx, const Item *item) {
    const Node *column = item->column;
    return node_equal(item->expr, column)
               ? item->column
               : make_alias(cx, item->expr, column->column.name, column->column.id);
}

/* Items that later ones use are computed in Projects of their own. Returns the last one's list. */
static NodeList layered_items(Block *block, Node **plan) {
    Context *cx = block->cx;
    size_t top = 0;
    for (size_t i = 0; i < block->items.count; i++) {
        top = MAX(top, block->items.items[i]->layer);
    }
    NodeBuilder *layers = NEW_ARRAY(cx, NodeBuilder, top + 1);
    for (size_t i = 0; i < block->items.count; i++) {
        const Item *item = block->items.items[i];
        Node *named = item_definition(cx, item);
        if (item->layer < top && named->kind == NODE_ALIAS) {
            PUSH(cx, layers[item->layer], named);
            named = item->column;
        }
        PUSH(cx, layers[top], named);
    }
    for (size_t layer = 0; layer < top; layer++) {
        *plan = make_project(cx, nodes_concat(cx, plan_output(cx, *plan), node_list(layers[layer])),
                             *plan);
    }
    return node_list(layers[top]);
}

static bool is_output_of(Context *cx, NodeList exprs, Node *plan) {
    NodeList output = plan_output(cx, plan);
    bool same = nodes_equal(exprs, output);
    for (size_t i = 0; same && i < exprs.count; i++) {
        same = strcmp(exprs.items[i]->column.name, output.items[i]->column.name) == 0;
    }
    return same;
}

/* ---- What stands above the select list ---- */

static Node *replace_items(Context *, Node *node, void *argument) {
    if (is_plan(node) || foldable(node)) {
        return node;
    }
    const Item *item = map_get(argument, node_hash(node));
    return item && node_equal(item->expr, node) && deterministic(node) ? item->column : nullptr;
}

static bool is_item_column(const Block *block, const Node *expr) {
    const Node *column = expr->kind == NODE_SORT_ORDER ? expr->sort_order.child : expr;
    return column->kind == NODE_COLUMN && map_get(&block->item_by_id, column->column.id);
}

/* Rewrites expressions to read the items where they can. Adds to `carried` the other columns of
 * `below` that they use, which the select list must pass on. */
static NodeList over_items(Block *block, NodeList exprs, Node *below, NodeBuilder *carried) {
    Context *cx = block->cx;
    Map by_hash = {};
    NodeBuilder results = {};
    FOR_EACH(original, exprs) {
        cx->span = original->span;
        Node *expr = over_groups(block, CLAUSE_ORDER_BY, original);
        if (!is_item_column(block, expr)) {
            for (size_t i = by_hash.count ? 0 : block->items.count; i-- > 0;) {
                map_put(cx, &by_hash, node_hash(block->items.items[i]->expr),
                        block->items.items[i]);
            }
            expr = node_transform(cx, expr, replace_items, &by_hash);
            FOR_EACH(column, columns_within(cx, expr_refs(cx, NODES(cx, expr)),
                                            plan_output_set(cx, below))) {
                if (!is_item_column(block, column)) {
                    PUSH(cx, *carried, column);
                }
            }
        }
        PUSH(cx, results, expr);
    }
    return node_list(results);
}

/* The resolved clauses that may use both the items and the columns below them. */
typedef struct LateClauses {
    Having having;
    NodeList partitionings, order;
} LateClauses;

static Node *build(Block *block, const Clauses *clauses, LateClauses resolved, Node *plan) {
    Having having = resolved.having;
    Context *cx = block->cx;
    Span span = cx->span;
    if (block->is_grouped) {
        plan = block_aggregate(block, plan);
        group_items(block);
        cx->span = clauses->having ? clauses->having->span : span;
        plan =
            make_filter(cx, all_over_groups(block, CLAUSE_HAVING, node_list(having.before)), plan);
    } else {
        plan = make_filter(cx, node_list(having.before), plan);
    }
    plan = with_generators(block, block_windows(block, with_generators(block, plan, false)), true);

    NodeBuilder carried = {};
    NodeList late = over_items(block, node_list(having.after), plan, &carried);
    size_t carried_for_having = carried.count;
    NodeBuilder partitionings = {};
    FOR_EACH(repartition, resolved.partitionings) {
        NodeList keys = over_items(block, repartition->repartition.keys, plan, &carried);
        PUSH(cx, partitionings, node_with_expressions(cx, repartition, keys));
    }
    NodeList order = over_items(block, resolved.order, plan, &carried);
    if (clauses->is_distinct && carried.count > carried_for_having) {
        raise_unresolved(cx, &block->output,
                         (StringList){&carried.items[carried_for_having]->column.name, 1});
    }
    cx->span = span;
    NodeList exprs = layered_items(block, &plan);
    exprs = nodes_concat(cx, exprs, nodes_distinct(cx, node_list(carried)));
    if ((clauses->has_items && !block->is_grouped) || !is_output_of(cx, exprs, plan)) {
        plan = make_project(cx, exprs, plan);
    }
    plan = make_filter(cx, late, plan);
    if (clauses->is_distinct) {
        plan = make_distinct(
            cx, carried.count ? make_project(cx, scope_columns(cx, &block->output), plan) : plan);
        carried.count = 0;
    }
    FOR_EACH(repartition, node_list(partitionings)) {
        plan = node_with_inputs(cx, repartition, NODES(cx, plan));
    }
    plan = order.count ? make_sort(cx, order, plan) : plan;
    return carried.count ? make_project(cx, scope_columns(cx, &block->output), plan) : plan;
}

Resolved resolve_select(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    Clauses clauses = gather_clauses(cx, parsed);
    Resolved input = resolve_relation(resolver, clauses.input);
    input.plan = with_join_hints(resolver, node_list(clauses.hints), input.plan);

    Block *block = block_make(resolver, input.scope);
    block->window_definitions = clauses.windows;
    FOR_EACH(key, clauses.keys) { block->has_subquery_key |= node_contains_subquery(key); }
    block_add_items(block, clauses.items);
    if (clauses.is_grouped) {
        block_add_keys(block, clauses.keys);
    }
    if (!clauses.is_grouped && !clauses.is_distinct) {
        block->output.below = input.scope;
        clauses.filter = recover_columns(cx, &input, &block->output, clauses.filter);
        clauses.order = recover_columns(cx, &input, &block->output, clauses.order);
    }
    Having having = resolve_having(block, clauses.having);
    block->level.clause = CLAUSE_ORDER_BY;
    FOR_EACH(cond, resolve_conditions(&block->level, clauses.filter)) {
        PUSH(cx, having.after, cond);
    }
    LateClauses late = {.having = having};
    late.partitionings = resolve_partitioning_hints(&block->level, node_list(clauses.hints));
    late.order = resolve_order(block, clauses.order);
    cx->span = parsed->span;
    return (Resolved){build(block, &clauses, late, input.plan), &block->output};
}
