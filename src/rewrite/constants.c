/* The rule language's numbers and constants, and the literals that they stand for. */
#include "expr/registry.h"
#include "rewrite/support.h"
#include "types/decimal.h"

#include <math.h>

static int64_t declined(Context *cx, int64_t stand_in) {
    rewrite_decline(cx);
    return stand_in;
}

/* Outside a rule nothing can be declined, and an overflow saturates. */
int64_t rule_add(Context *cx, int64_t a, int64_t b) {
    int64_t sum = 0;
    return ckd_add(&sum, a, b) ? declined(cx, a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

int64_t rule_subtract(Context *cx, int64_t a, int64_t b) {
    int64_t difference = 0;
    return ckd_sub(&difference, a, b) ? declined(cx, a < 0 ? INT64_MIN : INT64_MAX) : difference;
}

int64_t rule_multiply(Context *cx, int64_t a, int64_t b) {
    int64_t product = 0;
    return ckd_mul(&product, a, b) ? declined(cx, (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX)
                                   : product;
}

int64_t rule_divide(Context *cx, int64_t a, int64_t b) {
    return b == 0 ? declined(cx, 0) : b == -1 ? rule_subtract(cx, 0, a) : a / b;
}

int64_t rule_remainder(Context *cx, int64_t a, int64_t b) {
    return b == 0 ? declined(cx, 0) : b == -1 ? 0 : a % b;
}

static bool decimal_as(Decimal number, Type type, Value *value) {
    *value = value_decimal(0);
    return number.scale <= type.scale && decimal_rescale(number, type, &value->decimal);
}

/* Whether the type holds the number exactly; if so, `value` gets it. */
static bool int_as(int64_t number, Type type, Value *value) {
    if (type_is_integral(type)) {
        *value = value_integer(number);
        return type_holds(type, number);
    }
    if (type.kind == TYPE_DECIMAL) {
        return decimal_as((Decimal){number, 0}, type, value);
    }
    *value = value_real(type.kind == TYPE_FLOAT ? (float)number : (double)number);
    return type_is_floating(type) && (Int128)value->real == number;
}

/* A fraction such as 0.1 counts as exact in a decimal or a float if it is what one reads as. */
static bool float_as(double number, Type type, Value *value) {
    if (type_is_floating(type)) {
        *value = value_real(type.kind == TYPE_FLOAT ? (float)number : number);
        return isfinite(value->real) == isfinite(number) && (value->real == 0) == (number == 0);
    }
    if (number == trunc(number) && fabs(number) < 0x1p63) {
        return int_as((int64_t)number, type, value);
    }
    return type.kind == TYPE_DECIMAL && fabs(number) < 0x1p63 &&
           decimal_as(decimal_shortest(number, false), type, value);
}

static Type unless_open(Type type, TypeKind own) {
    return type.kind == TYPE_UNKNOWN || type.kind == TYPE_VOID ? type_of(own) : type;
}

static Node *literal_if(Context *cx, bool fits, const Value *value, Type type) {
    if (!fits) {
        rewrite_decline(cx);
    }
    return make_literal(cx, fits ? *value : value_null(), type);
}

Node *rule_null(Context *cx, Type type) {
    return make_literal(cx, value_null(), unless_open(type, TYPE_VOID));
}

Node *rule_bool(Context *cx, bool value, Type type) {
    Value truth = value_integer(value);
    type = unless_open(type, TYPE_BOOLEAN);
    return literal_if(cx, type.kind == TYPE_BOOLEAN, &truth, type);
}

Node *rule_int(Context *cx, int64_t value, Type type) {
    Value number;
    type = unless_open(type, value == (int32_t)value ? TYPE_INT : TYPE_BIGINT);
    return literal_if(cx, int_as(value, type, &number), &number, type);
}

Node *rule_float(Context *cx, double value, Type type) {
    Value number;
    type = unless_open(type, TYPE_DOUBLE);
    return literal_if(cx, float_as(value, type, &number), &number, type);
}

Node *rule_string(Context *cx, const char *value, Type type) {
    Value string = value_string(string_view(string_copy(cx, value), strlen(value)));
    type = unless_open(type, TYPE_STRING);
    return literal_if(cx, type.kind == TYPE_STRING, &string, type);
}

static bool has_value(const Node *node) {
    return node->kind == NODE_LITERAL && !node->literal.value.is_null;
}

bool rule_is_int(const Node *node, int64_t value) {
    Value wanted;
    return has_value(node) && int_as(value, node->type, &wanted) &&
           value_identical(node->type, node->literal.value, wanted);
}

bool rule_is_float(const Node *node, double value) {
    Value wanted;
    return has_value(node) && float_as(value, node->type, &wanted) &&
           value_identical(node->type, node->literal.value, wanted);
}

bool rule_is_string(const Node *node, const char *value) {
    return has_value(node) && node->type.kind == TYPE_STRING &&
           value_identical(node->type, node->literal.value,
                           value_string(string_view(value, strlen(value))));
}

/* The lists that these two return hold a bool and a double. */
AnyList rule_bool_value(Context *cx, Node *node) {
    bool is_boolean = has_value(node) && node->type.kind == TYPE_BOOLEAN;
    return list_copy(cx, sizeof(bool), &(bool){rule_is_bool(node, true)}, is_boolean);
}

AnyList rule_float_value(Context *cx, Node *node) {
    if (!has_value(node) || !type_is_numeric(node->type)) {
        return (AnyList){};
    }
    Value value = node->literal.value;
    double number = type_is_floating(node->type)
                        ? value.real
                        : decimal_to_double(decimal_of_value(node->type, value));
    return list_copy(cx, sizeof number, &number, 1);
}

const Function *rule_function(Context *cx, const char *name) { return function_named(cx, name); }

bool rule_function_is(const Function *function, const char *name) {
    return function->name[0] == name[0] && strcmp(function->name, name) == 0;
}
