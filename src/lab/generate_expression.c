/* Random well-typed expressions. */
#include "expr/registry.h"
#include "lab/generate.h"
#include "rewrite/support.h"
#include "tree/properties.h"
#include "tree/typing.h"

#include <stdlib.h>

static Want within(Want want, Type type) {
    return (Want){
        .type = type, .scope = want.scope, .depth = want.depth - 1, .aliased = NODE_COLUMN};
}

static Node *column_of_type(Generator *generator, NodeList scope, Type type) {
    size_t start = scope.count ? below(generator, scope.count) : 0;
    for (size_t i = 0; i < scope.count; i++) {
        Node *column = scope.items[(start + i) % scope.count];
        if (type_equal(column->type, type)) {
            return column;
        }
    }
    return nullptr;
}

static Node *random_leaf(Generator *generator, Want want) {
    Node *column =
        percent(generator, 70) ? column_of_type(generator, want.scope, want.type) : nullptr;
    return column ? column : random_literal(generator, want.type);
}

static Node *constant_of(Context *cx, const RulePattern *pattern, Type type) {
    const char *text = pattern->text;
    if (pattern->form == PATTERN_STRING) {
        return rule_string(cx, text, OWN_TYPE);
    }
    if (strchr("tfn", text[0])) {
        return text[0] == 'n' ? rule_null(cx, type) : rule_bool(cx, text[0] == 't', OWN_TYPE);
    }
    Node *number = strpbrk(text, ".eE") ? rule_float(cx, strtod(text, nullptr), type)
                                        : rule_int(cx, strtoll(text, nullptr, 10), type);
    return rule_is_null(number) ? constant_of(cx, pattern, OWN_TYPE) : number;
}

/* ---- Calls ---- */

static const Function *random_function(Generator *generator, NodeKind kind,
                                       const RulePattern *pattern) {
    static const char *const scalars[] = {"abs",  "upper",    "length", "concat",
                                          "like", "greatest", "year"};
    static const char *const aggregates[] = {"count", "count", "sum", "sum", "min", "max", "avg"};
    static const char *const windows[] = {"row_number", "rank", "dense_rank",
                                          "count",      "sum",  "max"};
    const RulePattern *name =
        pattern && pattern->part_count ? narrow_pattern(generator, pattern->parts) : nullptr;
    return function_named(generator->cx, name                ? name->text
                                         : kind == NODE_CALL ? ONE_OF(generator, scalars)
                                         : kind == NODE_AGGREGATE_CALL
                                             ? ONE_OF(generator, aggregates)
                                             : ONE_OF(generator, windows));
}

/* The types of the function's first form, as far as it names any. */
static TypeList argument_types(Generator *generator, const Function *function, Type otherwise) {
    static const struct {
        const char *word;
        TypeKind kind;
    } words[] = {
        {"string", TYPE_STRING}, {"int", TYPE_INT}, {"date", TYPE_DATE}, {"boolean", TYPE_BOOLEAN}};
    ARRAY(Type) types = {};
    const char *end = strstr(function->forms, "->");
    for (const char *at = function->forms; end && (at += strspn(at, ", ")) < end;
         at += strcspn(at, ", ")) {
        Type type = otherwise;
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            type = strncmp(at, words[i].word, strcspn(at, ", ?.*+")) == 0 ? type_of(words[i].kind)
                                                                          : type;
        }
        if (at[strcspn(at, ", ?")] != '?' || percent(generator, 30)) {
            PUSH(generator->cx, types, type);
        }
    }
    return (TypeList){types.items, types.count};
}

static Node *random_bound(Generator *generator, FrameUnit unit, bool is_end) {
    Context *cx = generator->cx;
    if (unit == FRAME_UNIT_ROWS && percent(generator, 40)) {
        Node *one = make_literal(cx, value_integer(1), type_of(TYPE_BIGINT));
        return make_bound(cx, is_end ? BOUND_KIND_FOLLOWING : BOUND_KIND_PRECEDING, NODES(cx, one));
    }
    BoundKind unbounded = is_end ? BOUND_KIND_UNBOUNDED_FOLLOWING : BOUND_KIND_UNBOUNDED_PRECEDING;
    return make_bound(cx, percent(generator, 65) ? unbounded : BOUND_KIND_CURRENT_ROW, NO_NODES);
}

static Node *random_frame(Generator *generator) {
    FrameUnit unit = percent(generator, 30) ? FRAME_UNIT_ROWS : FRAME_UNIT_PEERS;
    Node *start = random_bound(generator, unit, false);
    return make_frame(generator->cx, unit, start, random_bound(generator, unit, true));
}

static Node *random_call(Generator *generator, NodeKind kind, const RulePattern *pattern,
                         Want want) {
    Context *cx = generator->cx;
    const Function *function = random_function(generator, kind, pattern);
    TypeList types = argument_types(generator, function, random_type(generator, want.scope));
    Node *draft = node_blank(cx, kind);
    Slots slots = open_draft(generator, draft, pattern, types.count);
    *(const Function **)node_field(draft, node_field_named(kind, "function")) = function;
    if (kind == NODE_WINDOW_CALL) {
        draft->window_call.ignore_nulls = false;
    }
    NodeList *arguments = node_field(draft, node_field_named(kind, "args"));
    for (const Slot *slot = slots.items; slot < slots.items + slots.count; slot++) {
        if (slot->field->is_conjuncts) {
            *slot->node = random_condition(generator, slot->pattern, want.scope);
        } else if (slot->field->first == NODE_FRAME && slot->field->last == NODE_FRAME) {
            *slot->node = random_frame(generator);
        } else {
            size_t index = (size_t)(slot->node - arguments->items);
            Type type = types.count ? types.items[MIN(index, types.count - 1)] : want.type;
            *slot->node = random_expression(generator, slot->pattern, within(want, type));
        }
    }
    Signature signature = signature_of(cx, *arguments);
    if (function_resolve(cx, function, &signature)) {
        for (size_t i = 0; i < arguments->count; i++) {
            if (!type_equal(signature.wanted[i], arguments->items[i]->type)) {
                arguments->items[i] = make_cast(cx, arguments->items[i], signature.wanted[i]);
            }
        }
    }
    return node_finish(cx, draft);
}

/* ---- Other nodes ---- */

static Node *random_subquery(Generator *generator, NodeKind kind, const RulePattern *pattern,
                             Want want) {
    Context *cx = generator->cx;
    const RulePattern *part =
        pattern && pattern->part_count ? &pattern->parts[pattern->part_count - 1] : nullptr;
    Node *query = random_plan(generator, part, (Want){.scope = want.scope, .depth = 2});
    NodeList columns = plan_output(cx, query);
    if (kind == NODE_EXISTS || !columns.count) {
        return make_exists(cx, query);
    }
    query = columns.count == 1 ? query : make_project(cx, nodes_slice(columns, 0, 1), query);
    if (kind == NODE_SCALAR_SUBQUERY) {
        return make_scalar_subquery(cx, query);
    }
    return make_in_subquery(
        cx, NODES(cx, random_leaf(generator, within(want, columns.items[0]->type))), query);
}

/* The type that the operands share, unless a pattern gives the first of them another. */
static Type operand_type(Generator *generator, const Node *draft, Want want) {
    NodeKind kind = draft->kind;
    if (is_connective(draft) || kind == NODE_NOT) {
        return type_of(TYPE_BOOLEAN);
    }
    if (kind == NODE_DIVIDE || kind == NODE_INTEGRAL_DIVIDE) {
        return want.type.kind == TYPE_DECIMAL
                   ? want.type
                   : type_of(kind == NODE_DIVIDE ? TYPE_DOUBLE : TYPE_BIGINT);
    }
    if (is_arithmetic(draft) || kind == NODE_UNARY_MINUS) {
        return type_is_numeric(want.type) ? want.type : type_of(TYPE_INT);
    }
    bool has_its_type = kind == NODE_IF || kind == NODE_CASE_WHEN || kind == NODE_WHEN ||
                        kind == NODE_COALESCE || kind == NODE_ALIAS || kind == NODE_SORT_ORDER;
    return has_its_type ? want.type : random_type(generator, want.scope);
}

static Node *random_operand(Generator *generator, const Slot *slot, Want want) {
    const FieldSchema *field = slot->field;
    if (strcmp(field->name, "test") == 0) {
        return random_expression(
            generator, slot->pattern,
            within((Want){.scope = want.scope, .depth = want.depth + 1}, type_of(TYPE_BOOLEAN)));
    }
    NodeKind kind = field->first == field->last ? field->first : want.aliased;
    if (kind != NODE_COLUMN && !narrow_pattern(generator, slot->pattern)) {
        return remember(generator, slot->pattern, random_of_kind(generator, kind, nullptr, want));
    }
    return random_expression(generator, slot->pattern, want);
}

static Node *random_operator(Generator *generator, NodeKind kind, const RulePattern *pattern,
                             Want want) {
    Node *draft = node_blank(generator->cx, kind);
    Slots slots = open_draft(generator, draft, pattern, 0);
    Want operand = within(want, operand_type(generator, draft, want));
    operand.aliased = kind == NODE_ALIAS ? want.aliased : NODE_COLUMN;
    for (const Slot *slot = slots.items; slot < slots.items + slots.count; slot++) {
        *slot->node = random_operand(generator, slot, operand);
        if (strcmp(slot->field->name, "test") != 0 && node_resolved(*slot->node)) {
            operand.type = (*slot->node)->type;
        }
    }
    const FieldSchema *target = node_field_named(kind, "type");
    if (target) {
        *(Type *)node_field(draft, target) =
            cast_allowed(operand.type, want.type) ? want.type : type_of(TYPE_STRING);
    }
    return close_draft(generator, draft, pattern);
}

static bool is_built_from_operands(NodeKind kind) {
    const NodeSchema *schema = &node_schemas[kind];
    bool is_plain = !schema->is_unresolved;
    for (size_t i = 0; i < schema->field_count; i++) {
        is_plain &= schema->fields[i].kind < FIELD_VALUE && schema->fields[i].kind != FIELD_PLAN;
    }
    return is_plain;
}

Node *random_of_kind(Generator *generator, NodeKind kind, const RulePattern *pattern, Want want) {
    check_stack(generator->cx);
    if (kind == NODE_LITERAL) {
        return random_literal(generator, want.type);
    }
    if (kind == NODE_COLUMN) {
        Node *column = column_of_type(generator, want.scope, want.type);
        return column             ? column
               : want.scope.count ? want.scope.items[0]
                                  : random_leaf(generator, want);
    }
    if (kind == NODE_CALL || kind == NODE_AGGREGATE_CALL || kind == NODE_WINDOW_CALL) {
        return random_call(generator, kind, pattern, want);
    }
    if (is_subquery(&(Node){.kind = kind})) {
        return random_subquery(generator, kind, pattern, want);
    }
    return is_built_from_operands(kind) ? random_operator(generator, kind, pattern, want)
                                        : random_leaf(generator, want);
}

/* ---- Where no pattern leads ---- */

static Node *made_before(Generator *generator, Want want) {
    Context *cx = generator->cx;
    Node *old = generator->made.count
                    ? generator->made.items[below(generator, generator->made.count)]
                    : nullptr;
    return old && type_equal(old->type, want.type) &&
                   nodes_subset(cx, expr_refs(cx, NODES(cx, old)), want.scope)
               ? old
               : nullptr;
}

static NodeKind random_kind(Generator *generator, Type type) {
    static const NodeKind any[] = {NODE_IF,        NODE_COALESCE, NODE_COALESCE,
                                   NODE_CASE_WHEN, NODE_CAST,     NODE_CALL};
    static const NodeKind numeric[] = {NODE_ADD,    NODE_ADD,       NODE_SUBTRACT,   NODE_MULTIPLY,
                                       NODE_DIVIDE, NODE_REMAINDER, NODE_UNARY_MINUS};
    static const NodeKind boolean[] = {NODE_EQUAL_TO,     NODE_EQUAL_TO,
                                       NODE_EQUAL_TO,     NODE_EQUAL_NULL_SAFE,
                                       NODE_LESS_THAN,    NODE_LESS_THAN_OR_EQUAL,
                                       NODE_GREATER_THAN, NODE_GREATER_THAN_OR_EQUAL,
                                       NODE_IS_NULL,      NODE_IS_NULL,
                                       NODE_IS_NOT_NULL,  NODE_NOT,
                                       NODE_AND,          NODE_OR,
                                       NODE_OR,           NODE_IN};
    if (type.kind == TYPE_BOOLEAN && percent(generator, 90)) {
        return ONE_OF(generator, boolean);
    }
    return type_is_numeric(type) && percent(generator, 60) ? ONE_OF(generator, numeric)
                                                           : ONE_OF(generator, any);
}

/* A condition that fails on a common value, which shows a new error; NULL with no numeric column.
 */
static Node *failing_on_zero(Generator *generator, Want want) {
    Context *cx = generator->cx;
    Type type = random_type(generator, want.scope);
    Node *divisor = type_is_numeric(type) ? column_of_type(generator, want.scope, type) : nullptr;
    if (!divisor) {
        return nullptr;
    }
    Node *remainder = make_remainder(cx, random_leaf(generator, within(want, type)), divisor);
    return make_equal_to(cx, remainder, random_literal(generator, remainder->type));
}

/* One of two values, by the toss of a coin. */
static Node *nondeterministic_choice(Generator *generator, Want want) {
    Context *cx = generator->cx;
    Node *heads = make_less_than(cx, make_call(cx, function_named(cx, "rand"), NO_NODES),
                                 make_literal(cx, value_real(0.5), type_of(TYPE_DOUBLE)));
    if (want.type.kind == TYPE_BOOLEAN && percent(generator, 70)) {
        return heads;
    }
    Node *yes = random_leaf(generator, want);
    return make_if(cx, heads, yes, random_leaf(generator, want));
}

static Node *free_expression(Generator *generator, Want want) {
    Context *cx = generator->cx;
    if (generator->coins && percent(generator, 40)) {
        generator->coins--;
        return nondeterministic_choice(generator, want);
    }
    Node *node = percent(generator, 20) ? made_before(generator, want) : nullptr;
    if (node) {
        return node;
    }
    bool is_boolean = want.type.kind == TYPE_BOOLEAN;
    node = is_boolean && percent(generator, 6) ? failing_on_zero(generator, want) : nullptr;
    if (node) {
        return node;
    }
    if (want.depth <= -is_boolean || percent(generator, is_boolean ? 12 : 60)) {
        return random_leaf(generator, want);
    }
    node = random_of_kind(generator, random_kind(generator, want.type), nullptr, want);
    if (node_resolved(node) && !type_equal(node->type, want.type) && type_is_numeric(node->type) &&
        type_is_numeric(want.type)) {
        node = make_cast(cx, node, want.type);
    }
    if (!node_resolved(node) || !type_equal(node->type, want.type)) {
        return random_leaf(generator, want);
    }
    PUSH(cx, generator->made, node);
    return node;
}

Node *random_expression(Generator *generator, const RulePattern *pattern, Want want) {
    Node *node = recall(generator, pattern);
    if (node) {
        return node;
    }
    const RulePattern *shape = narrow_pattern(generator, pattern);
    if (!shape || (shape->form == PATTERN_NODE && shape->first <= NODE_LITERAL &&
                   NODE_COLUMN <= shape->last)) {
        node = free_expression(generator, want);
    } else if (shape->form == PATTERN_NODE) {
        NodeKind kind =
            (NodeKind)(shape->first +
                       (int)below(generator, (size_t)shape->last - (size_t)shape->first + 1));
        want.depth = MAX(want.depth, 2);
        node = random_of_kind(generator, kind, shape, want);
    } else {
        node = constant_of(generator->cx, shape, want.type);
    }
    return remember(generator, pattern, shape == pattern ? node : remember(generator, shape, node));
}

/* Guards often ask which input a condition uses, so most take a run of columns from one end. */
Node *random_condition(Generator *generator, const RulePattern *pattern, NodeList scope) {
    if (scope.count && percent(generator, 70)) {
        size_t count =
            percent(generator, 12) ? 0 : 1 + below(generator, MIN(scope.count, (size_t)2));
        size_t start = percent(generator, 40)   ? 0
                       : percent(generator, 65) ? scope.count - count
                                                : below(generator, scope.count - count + 1);
        scope = nodes_slice(scope, start, start + count);
    }
    Want want = {.type = type_of(TYPE_BOOLEAN),
                 .scope = scope,
                 .depth = (int)below(generator, 3),
                 .aliased = NODE_COLUMN};
    return random_expression(generator, pattern, want);
}
