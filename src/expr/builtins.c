/* The C side of rules/functions.rules. */
#include "expr/builtins.h"

#include "expr/evaluate.h"
#include "expr/functions/library.h"
#include "expr/functions/like.h"
#include "expr/registry.h"
#include "tree/typing.h"
#include "types/cast.h"
#include "types/decimal.h"

#include <stdlib.h>

/* Each function gets a context, whether it needs one or not. */
#define CONTEXT [[maybe_unused]] Context *cx // NOLINT(bugprone-macro-parentheses)

static TypeList known_types(Context *cx, const Type *types, size_t count) {
    TypeList list = {NEW_UNINITIALIZED(cx, Type, count), types[0].kind == TYPE_UNKNOWN ? 0 : count};
    memcpy(list.items, types, count * sizeof *types);
    return list;
}

/* ---- Types ---- */

Type expr_type(CONTEXT, Node *expression) { return expression->type; }
const char *expr_type_family(CONTEXT, Type type) { return type_kind_name(type.kind); }
bool expr_is_void(CONTEXT, Type type) { return type.kind == TYPE_VOID; }
bool expr_is_boolean(CONTEXT, Type type) { return type.kind == TYPE_BOOLEAN; }
bool expr_is_integral(CONTEXT, Type type) { return type_is_integral(type); }
bool expr_is_decimal(CONTEXT, Type type) { return type.kind == TYPE_DECIMAL; }
bool expr_is_floating(CONTEXT, Type type) { return type_is_floating(type); }
bool expr_is_string(CONTEXT, Type type) { return type.kind == TYPE_STRING; }
bool expr_is_date(CONTEXT, Type type) { return type.kind == TYPE_DATE; }
bool expr_is_timestamp(CONTEXT, Type type) { return type_is_timestamp(type); }
bool expr_is_interval(CONTEXT, Type type) { return type_is_interval(type); }
bool expr_is_array(CONTEXT, Type type) { return type.kind == TYPE_ARRAY; }
int64_t expr_precision(CONTEXT, Type type) { return type.precision; }
int64_t expr_scale(CONTEXT, Type type) { return type.scale; }
Type expr_element_type(CONTEXT, Type type) {
    return type.kind == TYPE_ARRAY ? type_element(type) : type_of(TYPE_VOID);
}

bool expr_equality_is_identity(CONTEXT, Type type) {
    return !type_is_floating(type_of(type.kind == TYPE_ARRAY ? type.leaf : type.kind));
}

Type expr_named_type(Context *cx, const char *name) {
    for (TypeKind kind = TYPE_VOID; kind <= TYPE_TIMESTAMP_NTZ; kind++) {
        const char *known = type_kind_name(kind);
        if (*name == *known && kind != TYPE_DECIMAL && strcmp(name, known) == 0) {
            return type_of(kind);
        }
    }
    raise_error(cx, "UNSUPPORTED_DATATYPE",
                "A rule asks for the type \"%s\", which is none without parameters.", name);
}

Type expr_decimal_type(CONTEXT, int64_t precision, int64_t scale) {
    precision = MAX(MIN(precision, DECIMAL_MAX_PRECISION), 1);
    return type_decimal((int)precision, (int)MAX(MIN(scale, precision), 0));
}

/* ---- Coercion and casts ---- */

TypeList expr_wider_type(Context *cx, Type a, Type b) {
    return known_types(cx, (Type[]){type_wider(a, b)}, 1);
}
TypeList expr_widest_type(Context *cx, TypeList types) {
    return known_types(cx, (Type[]){type_widest(types.items, types.count)}, 1);
}
Type expr_as_decimal_type(CONTEXT, Node *expression) {
    return type_as_decimal(expression->type, literal_value(expression));
}
bool expr_can_cast(CONTEXT, Type from, Type to) { return cast_allowed(from, to); }
bool expr_can_cast_implicitly(CONTEXT, Type from, Type to) {
    return cast_allowed_implicitly(from, to);
}
bool expr_can_store(CONTEXT, Type from, Type to) { return cast_allowed_on_store(from, to); }
bool expr_lossless(CONTEXT, Type from, Type to) { return cast_is_lossless(from, to); }

TypeList expr_operand_types(Context *cx, Node *node) {
    Node *left = node->arithmetic.left;
    Node *right = node->arithmetic.right;
    Type types[2] = {left->type, right->type};
    const Value *constants[2] = {literal_value(left), literal_value(right)};
    return arithmetic_coerce(arithmetic_operator(node), types, constants)
               ? known_types(cx, types, 2)
               : (TypeList){nullptr, 0};
}

Node *expr_cast_to(Context *cx, Node *expression, Type type) {
    if (type_equal(expression->type, type)) {
        return expression;
    }
    Span outer = cx->span;
    cx->span = expression->span;
    Node *cast = make_cast(cx, expression, type);
    cx->span = outer;
    return cast;
}

static Node *constant_argument(Context *cx, const Function *function, Node *argument,
                               size_t position) {
    if (!foldable(argument)) {
        raise_error_at(cx, argument->span, "DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
                       "Argument %zu of `%s` must be a constant.", position + 1, function->name);
    }
    return argument->kind == NODE_LITERAL
               ? argument
               : make_literal(cx, evaluate_constant(cx, argument), argument->type);
}

/* A constant's value can decide the types of other arguments, so constants are settled first. */
NodeList expr_coerced_arguments(Context *cx, Node *call) {
    const Function *function = call_function(call);
    NodeList arguments = nodes_copy(cx, call_arguments(call).items, call_arguments(call).count);
    Signature signature;
    for (bool folded = true; folded;) {
        signature = signature_of(cx, arguments);
        if (!function_resolve(cx, function, &signature)) {
            raise_error_at(cx, call->span, signature.error_class, "%s", signature.error_message);
        }
        folded = false;
        for (size_t i = 0; i < arguments.count; i++) {
            Node *given = arguments.items[i];
            if (signature_needs_constant(&signature, i)) {
                arguments.items[i] = constant_argument(
                    cx, function, expr_cast_to(cx, given, signature.wanted[i]), i);
                folded |= arguments.items[i] != given;
            }
        }
    }
    for (size_t i = 0; i < arguments.count; i++) {
        Node *given = arguments.items[i];
        Type wanted = signature.wanted[i];
        bool tries = function_has(function, TRAIT_TRIES_CASTS) && given->type.kind == TYPE_STRING &&
                     wanted.kind != TYPE_STRING;
        arguments.items[i] =
            tries ? make_try_cast(cx, given, wanted) : expr_cast_to(cx, given, wanted);
    }
    return arguments;
}

/* ---- Evaluation ---- */

bool expr_can_fail(CONTEXT, Node *expression) { return can_fail(expression); }
bool expr_deterministic(CONTEXT, Node *expression) { return deterministic(expression); }
bool expr_foldable(CONTEXT, Node *expression) { return foldable(expression); }

Node *expr_eval(Context *cx, Node *expression) {
    Value value;
    if (expression->kind == NODE_LITERAL || !foldable(expression) ||
        !try_evaluate_constant(cx, expression, &value)) {
        return expression;
    }
    return make_literal(cx, value, expression->type);
}

/* ---- Literals ---- */

Node *expr_null_of(Context *cx, Type type) { return make_literal(cx, value_null(), type); }

int64_t expr_compare_literals(Context *cx, Node *a, Node *b) {
    if (!type_equal(a->type, b->type)) {
        raise_error(cx, "DATATYPE_MISMATCH", "A rule compares literals of the types %s and %s.",
                    type_name(cx, a->type), type_name(cx, b->type));
    }
    return value_compare(a->type, a->literal.value, b->literal.value);
}

static int compare_literals(const void *a, const void *b) {
    const Node *left = *(Node *const *)a;
    return value_compare(left->type, left->literal.value, (*(Node *const *)b)->literal.value);
}

NodeList expr_distinct_literals(Context *cx, NodeList literals) {
    bool sorted = true;
    for (size_t i = 1; i < literals.count; i++) {
        sorted &= expr_compare_literals(cx, literals.items[i - 1], literals.items[i]) < 0;
    }
    if (sorted) {
        return literals;
    }
    NodeList list = nodes_copy(cx, literals.items, literals.count);
    qsort(list.items, list.count, sizeof *list.items, compare_literals);
    list.count = 1;
    for (size_t i = 1; i < literals.count; i++) {
        if (compare_literals(&list.items[list.count - 1], &list.items[i]) != 0) {
            list.items[list.count++] = list.items[i];
        }
    }
    return list;
}

/* Casts the literal, and sets `error` to the side on which that lies. False if it has no cast. */
static bool approximate(Context *cx, const Node *literal, Type type, Value *near, int *error) {
    if (!cast_allowed(literal->type, type) || !cast_allowed(type, literal->type)) {
        return false;
    }
    *near = try_cast_value(cx, literal->type, type, literal->literal.value);
    Value back = try_cast_value(cx, type, literal->type, *near);
    *error = value_compare(literal->type, back, literal->literal.value);
    return back.is_null == literal->literal.value.is_null;
}

NodeList expr_exactly_as(Context *cx, Node *literal, Type type) {
    Value near;
    int error = 0;
    return approximate(cx, literal, type, &near, &error) && error == 0
               ? NODES(cx, make_literal(cx, near, type))
               : NO_NODES;
}

/* A cast lands on one of the two neighbours, unless it is to a boolean or an array; `direction`
 * tells which one is wanted. */
static NodeList neighbour_as(Context *cx, Node *literal, Type type, int direction) {
    Value near;
    int error = 0;
    if (!approximate(cx, literal, type, &near, &error) ||
        (error != 0 && (type.kind == TYPE_BOOLEAN || type.kind == TYPE_ARRAY))) {
        return NO_NODES;
    }
    if (error * direction < 0) {
        bool decimal = type.kind == TYPE_DECIMAL;
        near = value_decimal((decimal ? near.decimal : near.integer) + direction);
        bool counts = type_is_integral(type) || type.kind == TYPE_DATE;
        if (decimal ? !decimal_fits(near.decimal, type.precision)
                    : !counts || !type_holds(type, near.decimal)) {
            return NO_NODES;
        }
    }
    return NODES(cx, make_literal(cx, near, type));
}

NodeList expr_floor_as(Context *cx, Node *literal, Type type) {
    return neighbour_as(cx, literal, type, -1);
}
NodeList expr_ceiling_as(Context *cx, Node *literal, Type type) {
    return neighbour_as(cx, literal, type, 1);
}

static const Value *present_value(const Node *node, bool right_type) {
    return right_type && node->kind == NODE_LITERAL && !node->literal.value.is_null
               ? &node->literal.value
               : nullptr;
}

IntList expr_int_value(CONTEXT, Node *expression) {
    const Value *value = present_value(expression, type_is_integral(expression->type));
    return (IntList){value ? (int64_t *)&value->integer : nullptr, value != nullptr};
}

StringList expr_string_value(Context *cx, Node *expression) {
    const Value *value = present_value(expression, expression->type.kind == TYPE_STRING);
    StringList list = {NEW(cx, const char *),
                       value && !memchr(string_data(&value->string), 0, value->string.length)};
    list.items[0] = list.count
                        ? string_copy_bytes(cx, string_data(&value->string), value->string.length)
                        : nullptr;
    return list;
}

NodeList expr_named_moment(Context *cx, Node *expression, Type type) {
    const Value *text = present_value(expression, expression->type.kind == TYPE_STRING);
    Value moment = text ? named_moment(cx, chars_in(text), type) : value_null();
    return moment.is_null ? NO_NODES : NODES(cx, make_literal(cx, moment, type));
}

NodeList expr_like_pieces(Context *cx, Node *pattern) {
    const char *escape = "\\";
    const Value *text = present_value(pattern, pattern->type.kind == TYPE_STRING);
    const LikePattern *like =
        text ? like_compile(cx, chars_in(text), (Chars){escape, escape + 1}) : nullptr;
    NodeBuilder pieces = {};
    for (size_t i = 0; like && i < like->count; i++) {
        if (like->pieces[i].any) {
            return NO_NODES;
        }
        PUSH(cx, pieces, make_literal(cx, chars_value(like->pieces[i].text), pattern->type));
    }
    return node_list(pieces);
}

/* ---- Functions ---- */

const char *expr_function_name(CONTEXT, const Function *function) { return function->name; }
bool expr_is_aggregate_function(CONTEXT, const Function *function) {
    return function_class(function) == FUNCTION_AGGREGATE;
}
bool expr_is_window_function(CONTEXT, const Function *function) {
    return function_class(function) == FUNCTION_WINDOW;
}
bool expr_is_strict(CONTEXT, const Function *function) {
    return function_has(function, TRAIT_PROPAGATES_NULL);
}
bool expr_ignores_duplicates(CONTEXT, const Function *function) {
    return function_has(function, TRAIT_IGNORES_DUPLICATES);
}
bool expr_order_matters(CONTEXT, const Function *function) {
    return function_has(function, TRAIT_ORDER_MATTERS);
}
bool expr_skips_nulls(CONTEXT, const Function *function) {
    return function_has(function, TRAIT_SKIPS_NULLS);
}

NodeList expr_field_call(Context *cx, Node *field, Node *source) {
    const Value *name = present_value(field, field->type.kind == TYPE_STRING);
    const char *function =
        name && type_is_datetime(source->type) ? date_part_function(name) : nullptr;
    return function ? NODES(cx, make_call(cx, function_find(function), NODES(cx, source)))
                    : NO_NODES;
}
