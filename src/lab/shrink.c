/* Makes a counterexample small: tries each simpler plan that differs in one place, and goes on from
 * the first that is still a counterexample. */
#include "lab/judge.h"
#include "lab/sites.h"
#include "tree/fields.h"
#include "tree/properties.h"
#include "types/cast.h"

static size_t weight_of_value(Type type, Value value) {
    if (value.is_null) {
        return 3;
    }
    if (type.kind == TYPE_STRING || type.kind == TYPE_BINARY || type.kind == TYPE_ARRAY) {
        return type.kind == TYPE_ARRAY ? value.array.count : value.string.length;
    }
    double number = type_is_floating(type)      ? value.real
                    : type.kind == TYPE_DECIMAL ? (double)value.decimal
                                                : (double)value.integer;
    return number == 1 ? 0 : number == 2 ? 1 : number == 0 && !__builtin_signbit(number) ? 2 : 5;
}

/* A column weighs less than a literal, as a table shows a case better than a constant does. */
static size_t weight_of(Context *cx, Node *node) {
    size_t weight = node->kind == NODE_LITERAL
                        ? 21 + weight_of_value(node->type, node->literal.value)
                    : node->kind == NODE_LIMIT ? 20 + MIN((size_t)node->limit.count, (size_t)9)
                                               : 20;
    FOR_EACH(child, node_children(cx, node)) { weight += weight_of(cx, child); }
    return weight;
}

static void add_simple_literals(Context *cx, NodeBuilder *simpler, Type type) {
    for (int64_t number = 0; number < 3 && cast_allowed(type_of(TYPE_INT), type); number++) {
        PUSH(cx, *simpler,
             make_literal(cx, try_cast_value(cx, type_of(TYPE_INT), type, value_integer(number)),
                          type));
    }
    PUSH(cx, *simpler, make_literal(cx, value_null(), type));
}

static void add_simpler_tables(Context *cx, NodeBuilder *simpler, Node *table) {
    NodeList columns = table->local_relation.columns;
    NodeList rows = table->local_relation.rows;
    const FieldSchema *cells = node_field_named(NODE_ROW, "values");
    for (size_t column = 0; column < columns.count && columns.count > 1; column++) {
        Node *draft =
            draft_without(cx, table, node_field_named(NODE_LOCAL_RELATION, "columns"), column);
        draft->local_relation.rows = nodes_copy(cx, rows.items, rows.count);
        for (size_t row = 0; row < rows.count; row++) {
            draft->local_relation.rows.items[row] =
                node_finish(cx, draft_without(cx, rows.items[row], cells, column));
        }
        PUSH(cx, *simpler, node_finish(cx, draft));
    }
    for (size_t cell = 0; cell < rows.count * columns.count; cell++) {
        NodeBuilder values = {};
        add_simple_literals(cx, &values, columns.items[cell % columns.count]->type);
        FOR_EACH(value, node_list(values)) {
            Node *row = rows.items[cell / columns.count];
            NodeList changed = nodes_copy(cx, rows.items, rows.count);
            changed.items[cell / columns.count] =
                node_finish(cx, node_set_child(cx, row, row, cells, cell % columns.count, value));
            PUSH(cx, *simpler, make_local_relation(cx, columns, changed));
        }
    }
}

static bool can_be_empty(const Node *node, const FieldSchema *field) {
    return field->is_conjuncts ||
           (is_plan(node) && node->kind != NODE_SORT && node->kind != NODE_PROJECT);
}

static void add_shorter_lists(Context *cx, NodeBuilder *simpler, Node *node) {
    FOR_EACH_FIELD(field, node) {
        NodeList items = field_holds_children(field) && field->is_list
                             ? node_field_nodes(node, field)
                             : NO_NODES;
        bool defines_columns =
            field->first == NODE_COLUMN && field->last == NODE_COLUMN && node->kind != NODE_EMPTY;
        for (size_t i = 0;
             i < items.count && !defines_columns && (items.count > 1 || can_be_empty(node, field));
             i++) {
            PUSH(cx, *simpler, node_finish(cx, draft_without(cx, node, field, i)));
        }
    }
}

/* A table with the rows that the plan yields. */
static void add_result_table(Context *cx, void *argument) {
    NodeBuilder *simpler = argument;
    ReferenceResult result = reference_run_with(cx, simpler->items[0], &(Coins){});
    NodeBuilder rows = {};
    for (size_t row = 0; row < result.rows.count; row++) {
        NodeBuilder values = {};
        for (size_t i = 0; i < result.columns.count; i++) {
            PUSH(cx, values,
                 make_literal(cx, result.rows.items[row].values[i], result.columns.items[i]->type));
        }
        PUSH(cx, rows, make_row(cx, node_list(values)));
    }
    PUSH(cx, *simpler, make_local_relation(cx, result.columns, node_list(rows)));
}

/* The list starts with the node itself. */
static NodeList simpler_nodes(Context *cx, const Site *site) {
    Node *node = site->node;
    NodeBuilder simpler = {};
    PUSH(cx, simpler, node);
    FOR_EACH(part, is_plan(node) ? node_inputs(cx, node)
                                 : nodes_descendants(cx, node_expressions(cx, node))) {
        PUSH(cx, simpler, part);
    }
    if (is_plan(node) && node->kind != NODE_LOCAL_RELATION) {
        try_to(cx, add_result_table, &simpler);
    }
    add_shorter_lists(cx, &simpler, node);
    if (node->kind == NODE_LOCAL_RELATION) {
        add_simpler_tables(cx, &simpler, node);
    } else if (node->kind == NODE_LIMIT && node->limit.count > 0) {
        PUSH(cx, simpler, make_limit(cx, MIN(node->limit.count - 1, 3), node->limit.input));
    } else if (is_expr(node) && node->type.kind != TYPE_VOID) {
        FOR_EACH(column, site_scope(cx, site)) { PUSH(cx, simpler, column); }
        add_simple_literals(cx, &simpler, node->type);
    }
    return node_list(simpler);
}

typedef struct Shrinking {
    const Rule *rule;
    Trial best;
    size_t weight;
} Shrinking;

static bool try_plan(Context *cx, Shrinking *shrinking, Node *plan) {
    size_t weight = plan ? weight_of(cx, plan) : SIZE_MAX;
    if (weight >= shrinking->weight || !is_runnable(cx, plan)) {
        return false;
    }
    Trial trial = shrinking->best;
    trial.plan = plan;
    Arena *arena = use_arena(cx, arena_child(cx, cx->arena));
    Judgement judgement = judge(cx, shrinking->rule,
                                (Trial){deep_copy(cx, plan), trial.uses_tables, trial.estimates});
    arena_free(use_arena(cx, arena));
    if (is_counterexample(&judgement)) {
        *shrinking = (Shrinking){shrinking->rule, trial, weight};
    }
    return is_counterexample(&judgement);
}

static bool shrink_once(Context *cx, Shrinking *shrinking) {
    Sites sites = sites_of(cx, shrinking->best.plan);
    for (size_t i = 0; i < sites.count; i++) {
        const Site *site = sites.items[i];
        if (is_plan(site->node) && try_plan(cx, shrinking, site->node)) {
            return true;
        }
        FOR_EACH(node, site->is_fixed ? NO_NODES : simpler_nodes(cx, site)) {
            if (node != site->node &&
                try_plan(cx, shrinking, site_replace(cx, site, node, nullptr))) {
                return true;
            }
        }
    }
    return false;
}

Trial shrink(Context *cx, const Rule *rule, Trial counterexample) {
    Trial plainer[] = {{counterexample.plan, false, 0},
                       {counterexample.plan, counterexample.uses_tables, 0}};
    for (size_t i = COUNT_OF(plainer); i-- > 0;) {
        Judgement judgement = judge(cx, rule, plainer[i]);
        counterexample = is_counterexample(&judgement) ? plainer[i] : counterexample;
    }
    Shrinking shrinking = {rule, counterexample, weight_of(cx, counterexample.plan)};
    while (shrink_once(cx, &shrinking)) {
        check_cancelled(cx);
    }
    return shrinking.best;
}
