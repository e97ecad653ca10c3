/* What each firing must preserve. What each kind of node demands is in rules/validity.rules. */
#include "rewrite/validate.h"

#include "base/map.h"
#include "sql/notation.h"
#include "tree/fields.h"
#include "tree/properties.h"
#include "tree/typing.h"

enum { SHOWN_NODES = 2000 };

static const char *shown(Context *cx, Node *node) {
    if (node->size > SHOWN_NODES) {
        return string_format(cx, "%s (%u nodes)", node_name(node), node->size);
    }
    return node_text(cx, node);
}

static const char *columns_text(Context *cx, NodeList columns, bool with_types) {
    Text text = text_make(cx);
    text_add_char(&text, '[');
    for (size_t i = 0; i < columns.count; i++) {
        text_format(&text, "%s%s", i ? ", " : "", shown(cx, columns.items[i]));
        if (with_types) {
            text_format(&text, ": %s", type_name(cx, columns.items[i]->type));
        }
    }
    text_add_char(&text, ']');
    return text_string(&text);
}

/* ---- Well-formed trees ---- */

bool fn_is_structure(Context *cx, Node *node);
const char *fn_node_fault(Context *cx, Node *node);

static const char *field_fault(Context *cx, Node *node, const FieldSchema *field, Node *child) {
    bool is_condition = field->is_conjuncts || strcmp(field->name, "test") == 0;
    if (is_condition && child->type.kind != TYPE_BOOLEAN) {
        return string_format(cx, "The condition %s is of type %s, not boolean.", shown(cx, child),
                             type_name(cx, child->type));
    }
    if (child->kind < field->first || child->kind > field->last) {
        return string_format(cx, "`%s` of %s must hold a %s, but holds %s.", field->name,
                             node_name(node), field->type_name, shown(cx, child));
    }
    bool takes_values =
        field->first != field->last && (is_expr(node) ? node->kind != NODE_ALIAS : is_condition);
    if (takes_values && fn_is_structure(cx, child)) {
        return string_format(cx, "%s can't stand in `%s` of %s.", shown(cx, child), field->name,
                             node_name(node));
    }
    return nullptr;
}

static const char *untyped_fault(Context *cx, Node *node) {
    if (node_schemas[node->kind].is_unresolved) {
        return string_format(cx, "A %s can't remain after analysis.", node_name(node));
    }
    Text types = text_make(cx);
    FOR_EACH(operand, node_expressions(cx, node)) {
        text_format(&types, "%s%s", types.length ? ", " : "", type_name(cx, operand->type));
    }
    return string_format(
        cx, "%s has no type: %s doesn't take operands of %s. A rule adds its own casts.",
        shown(cx, node), node_name(node), text_string(&types));
}

static const char *shape_fault(Context *cx, Node *node) {
    const char *fault = fn_node_fault(cx, node);
    return *fault ? string_format(cx, "The %s is ill formed. %s", node_name(node), fault) : nullptr;
}

static const char *scope_fault(Context *cx, NodeList strays) {
    return strays.count ? string_format(cx, "It uses %s, which no input produces there.",
                                        columns_text(cx, strays, false))
                        : nullptr;
}

/* The columns that one input takes from another. Only a dependent right side may. */
static NodeList borrowed_columns(Context *cx, Node *plan) {
    NodeList inputs = node_inputs(cx, plan);
    bool may_depend = plan->kind == NODE_DEPENDENT_JOIN || plan->kind == NODE_MARK_JOIN;
    NodeBuilder free = {};
    ColumnSet produced = {};
    for (size_t i = 0; i < inputs.count; i++) {
        FOR_EACH(column, i > 0 && may_depend ? NO_NODES : plan_free_columns(cx, inputs.items[i])) {
            PUSH(cx, free, column);
        }
        column_set_add_all(cx, &produced, plan_output_set(cx, inputs.items[i]));
    }
    return columns_within(cx, node_list(free), produced);
}

/* Only an enclosing query can supply the columns that an operator's inputs lack. A physical
 * operator has none around it. */
static const char *capture_fault(Context *cx, Node *plan) {
    if (is_physical(plan)) {
        return scope_fault(cx, plan_free_columns(cx, plan));
    }
    NodeList strays = columns_within(cx, plan_free_columns(cx, plan), plan_output_set(cx, plan));
    return scope_fault(cx, strays.count ? strays : borrowed_columns(cx, plan));
}

/* Columns are told apart by their ids. */
static const char *repetition_fault(Context *cx, Node *plan) {
    ColumnSet seen = {};
    FOR_EACH(column, plan_output(cx, plan)) {
        if (column_set_has(seen, column->column.id)) {
            return string_format(cx, "The %s yields %s twice; `fresh` gives a column a new id.",
                                 node_name(plan), shown(cx, column));
        }
        column_set_add(cx, &seen, column->column.id);
    }
    return nullptr;
}

/* Each node is checked once, so a firing costs as much as the nodes that it made. */
const char *tree_fault(Context *cx, Node *node) {
    if (node->is_valid) {
        return nullptr;
    }
    check_stack(cx);
    const char *fault = nullptr;
    bool is_checked = node->kind != NODE_PARTIAL_CALL && node->kind != NODE_NEED;
    FOR_EACH_CHILD_FIELD(field, node) {
        FOR_EACH(child, node_field_nodes(node, field)) {
            fault = fault ? fault : tree_fault(cx, child);
            fault = fault || !is_checked ? fault : field_fault(cx, node, field, child);
        }
    }
    if (!fault) {
        fault = node_resolved(node) ? shape_fault(cx, node) : untyped_fault(cx, node);
    }
    if (!fault && is_plan(node)) {
        fault = repetition_fault(cx, node);
        fault = fault ? fault : capture_fault(cx, node);
    }
    node->is_valid = !fault;
    return fault;
}

/* ---- What a firing preserves ---- */

static const char *expression_fault(Context *cx, Node *matched, Node *result, Node *holder) {
    if (!type_equal(matched->type, result->type)) {
        return string_format(cx, "The type changed from %s to %s.", type_name(cx, matched->type),
                             type_name(cx, result->type));
    }
    if (matched->kind != result->kind &&
        (fn_is_structure(cx, matched) || fn_is_structure(cx, result))) {
        return string_format(cx, "A %s can't take the place of a %s.", node_name(result),
                             node_name(matched));
    }
    NodeList strays =
        nodes_remove(cx, expr_refs(cx, NODES(cx, result)), expr_refs(cx, NODES(cx, matched)));
    FOR_EACH(input, holder && strays.count ? node_inputs(cx, holder) : NO_NODES) {
        strays = nodes_remove(cx, strays, plan_output(cx, input));
    }
    return scope_fault(cx, strays);
}

typedef struct DefinedCte {
    int64_t id;
    const struct DefinedCte *outer;
} DefinedCte;

/* The plan that one of the last two stands for is a label, and so no child. */
static bool may_read_cte(const Node *node) {
    return node_contains_kind(node, NODE_CTE_REFERENCE) ||
           node_contains_kind(node, NODE_CTE_SCAN) || node_contains_kind(node, NODE_PLAN_LATER) ||
           node_contains_kind(node, NODE_RUNNING_PLAN);
}

/* Adds the readers of CTEs that the tree doesn't define for them. The nodes of each pair here
 * have fields of the same types. */
static void add_free_readers(Context *cx, NodeBuilder *readers, Node *node,
                             const DefinedCte *defined) {
    check_stack(cx);
    if (node->kind == NODE_CTE_REFERENCE || node->kind == NODE_CTE_SCAN) {
        while (defined && defined->id != node->cte_reference.id) {
            defined = defined->outer;
        }
        if (!defined) {
            PUSH(cx, *readers, node);
        }
    } else if (node->kind == NODE_WITH_CTE || node->kind == NODE_WITH_CTE_EXEC) {
        add_free_readers(cx, readers, node->with_cte.definition, defined);
        add_free_readers(cx, readers, node->with_cte.body,
                         &(DefinedCte){node->with_cte.id, defined});
    } else if (node->kind == NODE_PLAN_LATER || node->kind == NODE_RUNNING_PLAN) {
        add_free_readers(cx, readers, node->plan_later.logical, defined);
    } else if (may_read_cte(node)) {
        FOR_EACH(child, node_children(cx, node)) { add_free_readers(cx, readers, child, defined); }
    }
}

/* Of the CTEs that are defined further up, a result may read only those that were read before. */
static const char *cte_fault(Context *cx, Node *matched, Node *result) {
    NodeBuilder before = {};
    NodeBuilder after = {};
    add_free_readers(cx, &before, matched, nullptr);
    add_free_readers(cx, &after, result, nullptr);
    Map known = {};
    FOR_EACH(reader, node_list(before)) { map_put(cx, &known, reader->cte_reference.id, reader); }
    FOR_EACH(reader, node_list(after)) {
        if (!map_get(&known, reader->cte_reference.id)) {
            return string_format(cx, "%s reads a CTE that is not defined there.",
                                 shown(cx, reader));
        }
    }
    return nullptr;
}

static const char *plan_fault(Context *cx, Phase phase, Node *matched, Node *result) {
    NodeList before = plan_output(cx, matched);
    NodeList after = plan_output(cx, result);
    if (!nodes_equal(before, after)) {
        bool by_type = strcmp(columns_text(cx, before, false), columns_text(cx, after, false)) == 0;
        return string_format(cx, "The output changed from %s to %s.",
                             columns_text(cx, before, by_type), columns_text(cx, after, by_type));
    }
    if (is_logical(result) != (phase != PHASE_PHYSICAL)) {
        return string_format(cx, "%s is no %s operator.", node_name(result),
                             phase == PHASE_PHYSICAL ? "physical" : "logical");
    }
    if (phase == PHASE_PHYSICAL) {
        return nullptr;
    }
    return scope_fault(
        cx, nodes_remove(cx, plan_free_columns(cx, result), plan_free_columns(cx, matched)));
}

const char *firing_fault(Context *cx, Phase phase, Node *matched, Node *result, Node *holder) {
    if (is_plan(matched) != is_plan(result)) {
        return "A plan and an expression can't take each other's place.";
    }
    if (phase == PHASE_ANALYZED) {
        return nullptr;
    }
    const char *fault = tree_fault(cx, result);
    fault = fault ? fault : cte_fault(cx, matched, result);
    if (fault) {
        return fault;
    }
    return is_plan(matched) ? plan_fault(cx, phase, matched, result)
                            : expression_fault(cx, matched, result, holder);
}

static void add_tree(Text *text, const char *title, Node *node) {
    bool is_tree = is_plan(node) && node->size <= SHOWN_NODES;
    const char *lines = is_tree ? plan_text(text->cx, node) : shown(text->cx, node);
    text_format(text, "\n%s", title);
    for (int count = 0; *lines; count++) {
        size_t length = strcspn(lines, "\n");
        if (count == 8) {
            text_add(text, "\n    ...");
            return;
        }
        text_format(text, "\n    %.*s", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void validate_firing(Context *cx, const Rule *rule, Phase phase, Node *matched, Node *result,
                     Node *holder) {
    const char *fault = firing_fault(cx, phase, matched, result, holder);
    if (!fault) {
        return;
    }
    Text text = text_make(cx);
    text_format(&text, "The %s %s (", rule->is_strategy ? "strategy" : "rule", rule->name);
    text_add_printable(&text, rule->file, strlen(rule->file));
    text_format(&text, ":%d) made an invalid plan. %s", rule->line, fault);
    add_tree(&text, "It matched", matched);
    add_tree(&text, "and gave", result);
    raise_error_at(cx, (Span){}, "PLAN_VALIDATION_FAILED_RULE_IN_BATCH", "%s", text_string(&text));
}
