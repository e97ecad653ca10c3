/* Random logical plans, and random changes to one. */
#include "lab/generate.h"
#include "lab/sites.h"
#include "tree/fields.h"
#include "tree/properties.h"

enum { MOST_TABLE_ROWS = 5, MOST_RANGE_ROWS = 1001 };

static NodeList random_columns(Generator *generator, NodeList lined_up) {
    NodeBuilder columns = {};
    size_t count = lined_up.count;
    if (!count) {
        count = stretched(generator, 1U + percent(generator, 65) + percent(generator, 15));
    }
    for (size_t i = 0; i < count; i++) {
        Type type = lined_up.count ? lined_up.items[i]->type : random_type(generator, NO_NODES);
        PUSH(generator->cx, columns, random_column(generator, type));
    }
    return node_list(columns);
}

static Node *random_table(Generator *generator, Want want) {
    return make_local_relation(generator->cx, random_columns(generator, want.lined_up), NO_NODES);
}

/* An equality of a column of each side, if two have the same type. */
static Node *random_join_key(Generator *generator, NodeList inputs) {
    Context *cx = generator->cx;
    NodeList left = plan_output(cx, inputs.items[0]);
    NodeList right = plan_output(cx, inputs.items[1]);
    for (int tries = 0; tries < 3 && left.count && right.count; tries++) {
        Node *a = left.items[below(generator, left.count)];
        Node *b = right.items[below(generator, right.count)];
        if (type_equal(a->type, b->type)) {
            return percent(generator, 85) ? make_equal_to(cx, a, b)
                                          : make_equal_null_safe(cx, a, b);
        }
    }
    return nullptr;
}

static bool is_field(const Slot *slot, const char *name) {
    return strcmp(slot->field->name, name) == 0;
}

static Node *random_field_item(Generator *generator, const Slot *slot, NodeList inputs,
                               NodeList scope) {
    bool is_free = !narrow_pattern(generator, slot->pattern);
    if (slot->field->is_conjuncts) {
        Node *key = is_free && inputs.count == 2 && percent(generator, 55)
                        ? random_join_key(generator, inputs)
                        : nullptr;
        return key ? key : random_condition(generator, slot->pattern, scope);
    }
    Want want = {.type = random_type(generator, scope), .scope = scope, .depth = 2};
    want.aliased = is_field(slot, "aggs")    ? NODE_AGGREGATE_CALL
                   : is_field(slot, "funcs") ? NODE_WINDOW_CALL
                                             : NODE_COLUMN;
    if (!is_free) {
        return random_expression(generator, slot->pattern, want);
    }
    if (slot->field->first == slot->field->last) {
        want.depth = 1 + percent(generator, 20);
        return random_of_kind(generator, slot->field->first, nullptr, want);
    }
    bool is_column = want.aliased == NODE_COLUMN && scope.count &&
                     (is_field(slot, "partition") || percent(generator, 60));
    return random_of_kind(generator, is_column ? NODE_COLUMN : NODE_ALIAS, nullptr, want);
}

/* An operator lists a column that it passes on only once. */
static void drop_repeats(Context *cx, Node *draft) {
    if (draft->kind == NODE_PROJECT) {
        draft->project.exprs = nodes_distinct(cx, draft->project.exprs);
    } else if (draft->kind == NODE_AGGREGATE) {
        draft->aggregate.keys = nodes_distinct(cx, draft->aggregate.keys);
    }
}

/* By all columns, so that a limit above it has one right answer. */
static Node *totally_sorted(Generator *generator, Node *input) {
    Context *cx = generator->cx;
    NodeBuilder order = {};
    FOR_EACH(column, plan_output(cx, input)) {
        bool ascending = percent(generator, 70);
        PUSH(cx, order, make_sort_order(cx, column, ascending, percent(generator, 50)));
    }
    return order.count ? make_sort(cx, node_list(order), input) : input;
}

/* What a Limit or an Offset cuts, where the pattern leaves that open. No table outgrows a large
 * count, but a Range does. */
static Node *input_to_cut(Generator *generator, int64_t count, Node *input, Want want) {
    if (count >= MOST_TABLE_ROWS && count <= MOST_RANGE_ROWS && !want.lined_up.count &&
        percent(generator, count < 100 ? 30 : 3)) {
        input = make_range(generator->cx, random_column(generator, type_of(TYPE_BIGINT)), 0,
                           count + 2, 1);
    }
    return percent(generator, 60) ? totally_sorted(generator, input) : input;
}

static Node *random_operator(Generator *generator, NodeKind kind, const RulePattern *pattern,
                             Want want) {
    Context *cx = generator->cx;
    Node *draft = node_blank(cx, kind);
    Slots slots = open_draft(generator, draft, pattern, 0);
    bool lines_up = kind == NODE_UNION || is_set_operation(draft);
    NodeList inputs = NO_NODES;
    NodeList scope = NO_NODES;
    for (const Slot *slot = slots.items; slot < slots.items + slots.count; slot++) {
        if (slot->field->kind == FIELD_PLAN) {
            Want input = {.scope = kind == NODE_DEPENDENT_JOIN ? nodes_concat(cx, scope, want.scope)
                                                               : want.scope,
                          .depth = want.depth - 1,
                          .lined_up = lines_up && inputs.count ? plan_output(cx, inputs.items[0])
                                                               : want.lined_up};
            *slot->node = random_plan(generator, slot->pattern, input);
            bool cuts = (kind == NODE_LIMIT || kind == NODE_OFFSET) &&
                        !narrow_pattern(generator, slot->pattern);
            if (cuts) {
                int64_t count = kind == NODE_LIMIT ? draft->limit.count : draft->offset.count;
                *slot->node = input_to_cut(generator, count, *slot->node, input);
            }
            inputs = nodes_append(cx, inputs, *slot->node);
            scope = nodes_concat(cx, scope, plan_output(cx, *slot->node));
        } else if (is_field(slot, "mark")) {
            *slot->node = random_column(generator, type_of(TYPE_BOOLEAN));
        } else if (!is_field(slot, "columns")) {
            bool is_correlated = slot->field->is_conjuncts || percent(generator, 20);
            *slot->node =
                random_field_item(generator, slot, inputs,
                                  is_correlated ? nodes_concat(cx, scope, want.scope) : scope);
        }
    }
    const FieldSchema *columns = node_field_named(kind, "columns");
    if (columns) {
        *(NodeList *)node_field(draft, columns) = random_columns(
            generator, inputs.count ? plan_output(cx, inputs.items[0]) : want.lined_up);
    }
    drop_repeats(cx, draft);
    return close_draft(generator, draft, pattern);
}

/* The first five keep their input's columns, and so can stand anywhere. */
static const NodeKind operators[] = {
    NODE_FILTER,      NODE_DISTINCT,       NODE_SORT,      NODE_LIMIT,          NODE_EMPTY,
    NODE_FILTER,      NODE_PROJECT,        NODE_JOIN,      NODE_JOIN,           NODE_PROJECT,
    NODE_AGGREGATE,   NODE_AGGREGATE,      NODE_UNION,     NODE_WINDOW,         NODE_OFFSET,
    NODE_INTERSECT,   NODE_EXCEPT,         NODE_MARK_JOIN, NODE_DEPENDENT_JOIN, NODE_ONE_ROW,
    NODE_REPARTITION, NODE_SUBQUERY_ALIAS,
};
enum { COLUMN_KEEPERS = 5, CORE_OPERATORS = 15 };

static Node *free_plan(Generator *generator, Want want) {
    if (want.scope.count && percent(generator, 50)) {
        return random_operator(generator, NODE_FILTER, nullptr,
                               (Want){.scope = want.scope, .lined_up = want.lined_up});
    }
    if (want.depth > 0 && percent(generator, 20 + 20 * (size_t)want.depth)) {
        NodeKind kind =
            operators[below(generator, want.lined_up.count ? COLUMN_KEEPERS : CORE_OPERATORS)];
        return random_operator(generator, kind, nullptr, want);
    }
    Node *table = random_table(generator, want);
    return percent(generator, 12) ? totally_sorted(generator, table) : table;
}

static Node *new_plan(Generator *generator, const RulePattern *pattern, Want want) {
    check_stack(generator->cx);
    const RulePattern *shape = narrow_pattern(generator, pattern);
    if (!shape) {
        return free_plan(generator, want);
    }
    size_t start = below(generator, COUNT_OF(operators));
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        NodeKind kind = operators[(start + i) % COUNT_OF(operators)];
        if (shape->first <= (int)kind && (int)kind <= shape->last) {
            want.depth = 1 + percent(generator, 50);
            return random_operator(generator, kind, shape, want);
        }
    }
    return random_table(generator, want);
}

Node *random_plan(Generator *generator, const RulePattern *pattern, Want want) {
    Node *known = recall(generator, pattern);
    return known ? known : remember(generator, pattern, new_plan(generator, pattern, want));
}

/* The operator that an expression of this kind stands in. */
static Node *holding(Generator *generator, Node *expression, Node *input) {
    Context *cx = generator->cx;
    if (expression->kind == NODE_SORT_ORDER) {
        return make_sort(cx, NODES(cx, expression), input);
    }
    if (expression->kind == NODE_WHEN) {
        expression =
            make_case_when(cx, NODES(cx, expression), random_literal(generator, expression->type));
    }
    Node *alias =
        expression->kind == NODE_ALIAS ? expression : make_alias(cx, expression, "v", fresh_id(cx));
    NodeList key =
        nodes_slice(plan_output(cx, input), 0,
                    percent(generator, 50) ? MIN(plan_output(cx, input).count, (size_t)1) : 0);
    switch (alias->alias.child->kind) {
    case NODE_AGGREGATE_CALL:
        return make_aggregate(cx, key, NODES(cx, alias), input);
    case NODE_WINDOW_CALL:
        return make_window(cx, NODES(cx, alias), key, NO_NODES, input);
    default:
        return make_project(cx, NODES(cx, alias), input);
    }
}

Node *random_plan_for(Generator *generator, const Rule *rule) {
    if (!rule->root_count) {
        return free_plan(generator, (Want){.depth = 4});
    }
    const RulePattern *pattern = narrow_pattern(generator, rule->pattern);
    NodeKind kind = !pattern ? rule->roots[below(generator, rule->root_count)]
                    : pattern->form == PATTERN_NODE ? (NodeKind)pattern->first
                                                    : NODE_LITERAL;
    if (is_plan(&(Node){.kind = kind})) {
        return random_plan(generator, pattern, (Want){.depth = 3});
    }
    Node *input = free_plan(generator, (Want){.depth = percent(generator, 20)});
    NodeList scope = plan_output(generator->cx, input);
    Want want = {
        .type = random_type(generator, scope), .scope = scope, .depth = 2, .aliased = NODE_COLUMN};
    return holding(generator, random_expression(generator, pattern, want), input);
}

/* ---- Changes ---- */

static Node *mutated_expression(Generator *generator, const Site *site) {
    Node *node = site->node;
    if (node->kind == NODE_LITERAL) {
        return random_literal(generator, node->type);
    }
    if ((is_comparison(node) || is_connective(node)) && percent(generator, 60)) {
        static const NodeKind kinds[] = {NODE_AND,          NODE_OR,
                                         NODE_EQUAL_TO,     NODE_EQUAL_NULL_SAFE,
                                         NODE_LESS_THAN,    NODE_LESS_THAN_OR_EQUAL,
                                         NODE_GREATER_THAN, NODE_GREATER_THAN_OR_EQUAL};
        Node *draft = node_draft(generator->cx, node);
        draft->kind = is_connective(node) ? kinds[below(generator, 2)]
                                          : kinds[2 + below(generator, COUNT_OF(kinds) - 2)];
        return node_finish(generator->cx, draft);
    }
    Want want = {.type = node->type,
                 .scope = site_scope(generator->cx, site),
                 .depth = 1,
                 .aliased = NODE_COLUMN};
    return node->kind == NODE_AGGREGATE_CALL ? random_of_kind(generator, node->kind, nullptr, want)
                                             : random_expression(generator, nullptr, want);
}

static Node *mutated_field(Generator *generator, const Site *site, const FieldSchema *field) {
    Context *cx = generator->cx;
    Node *draft = node_draft(cx, site->node);
    if (field->kind == FIELD_ENUM || field->kind == FIELD_BOOL ||
        strcmp(field->name, "count") == 0) {
        set_plain_field(generator, draft, field, nullptr);
        return node_finish(cx, draft);
    }
    NodeList items =
        field->kind == FIELD_EXPR && field->is_list ? node_field_nodes(draft, field) : NO_NODES;
    if (field->is_conjuncts && percent(generator, 70)) {
        NodeList added = NODES(cx, random_condition(generator, nullptr, site_scope(cx, site)));
        *(NodeList *)node_field(draft, field) = percent(generator, 50)
                                                    ? nodes_concat(cx, items, added)
                                                    : nodes_concat(cx, added, items);
        return node_finish(cx, draft);
    }
    bool can_shorten = items.count && (field->is_conjuncts || site->node->kind == NODE_AGGREGATE);
    return can_shorten
               ? node_finish(cx, draft_without(cx, draft, field, below(generator, items.count)))
               : nullptr;
}

static Node *under_random_operator(Generator *generator, Node *plan) {
    Context *cx = generator->cx;
    switch (below(generator, 4)) {
    case 0:
        return make_distinct(cx, plan);
    case 1:
        return make_limit(cx, (int64_t)below(generator, 3), totally_sorted(generator, plan));
    default:
        return make_filter(
            cx, NODES(cx, random_condition(generator, nullptr, plan_output(cx, plan))), plan);
    }
}

Node *mutated(Generator *generator, Node *plan) {
    Sites sites = sites_of(generator->cx, plan);
    for (int tries = 0; tries < 8; tries++) {
        const Site *site = sites.items[below(generator, sites.count)];
        const NodeSchema *schema = &node_schemas[site->node->kind];
        Node *node = nullptr;
        if (site->is_fixed || site->node->kind == NODE_GROUPING_SET ||
            site->node->type.kind == TYPE_VOID) {
            continue;
        }
        if (schema->field_count && percent(generator, is_plan(site->node) ? 80 : 20)) {
            node = mutated_field(generator, site,
                                 &schema->fields[below(generator, schema->field_count)]);
        } else {
            node = is_plan(site->node) ? under_random_operator(generator, site->node)
                                       : mutated_expression(generator, site);
        }
        node = node ? site_replace(generator->cx, site, node, nullptr) : nullptr;
        if (node && is_runnable(generator->cx, node)) {
            return node;
        }
    }
    return nullptr;
}
