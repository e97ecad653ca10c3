/* Operators and functions as C. The common ones are written out, from the inline operations of
 * src/types; for any other, generated code calls the scalar function. */
#include "codegen/writer.h"

#include "expr/operators.h"
#include "tree/typing.h"
#include "types/arithmetic.h"

/* An operation that is NULL whenever an operand is. */
typedef struct Operation {
    Writer *writer;
    const Function *function;
    Type type, types[2]; /* of the result and of the operands */
    Operand a, b;
    Value *literals[2]; /* the parameter of an operand that is a literal, else NULL */
    const char *null;
    bool can_fail;
} Operation;

/* What a shortcut returns when it doesn't cover these types. */
static const Operand no_shortcut = {};

/* The value under a NULL may be anything, so it is no reason to decline. */
static void decline_if(const Operation *operation, const char *trouble) {
    if (operation->null) {
        emit(operation->writer,
             strstr(trouble, "||") ? "if ((%s) && !%s) return false;"
                                   : "if (%s && !%s) return false;",
             trouble, operation->null);
    } else {
        emit(operation->writer, "if (%s) return false;", trouble);
    }
}

/* ---- Comparisons ---- */

static Operand write_comparison(const Operation *operation) {
    Writer *writer = operation->writer;
    int form = operation->function->variant;
    bool less = form & COMPARE_LESS;
    bool negated = form & COMPARE_NEGATED;
    const char *a = (form & COMPARE_SWAPPED ? operation->b : operation->a).value;
    const char *b = (form & COMPARE_SWAPPED ? operation->a : operation->b).value;
    const char *sign = !less ? "==" : negated ? ">=" : "<";
    switch (operation->a.holder) {
    case HOLDER_ARRAY:
        return no_shortcut;
    case HOLDER_REAL:
        return define(writer, HOLDER_BOOL, operation->null, "%sreal_%s(%s, %s)", negated ? "!" : "",
                      less ? "less" : "equal", a, b);
    case HOLDER_STRING:
        writer->costly += less;
        return define(writer, HOLDER_BOOL, operation->null,
                      less ? "string_compare(&%s, &%s) %s 0" : "string_equal(&%s, &%s)", a, b,
                      sign);
    default:
        if (form & COMPARE_SWAPPED) {
            return define(writer, HOLDER_BOOL, operation->null, "%s %s %s", b, negated ? "<=" : ">",
                          a);
        }
        return define(writer, HOLDER_BOOL, operation->null, "%s %s %s", a, sign, b);
    }
}

/* ---- Arithmetic ---- */

static const char *const operator_names[] = {
    [ARITHMETIC_ADD] = "ADD",
    [ARITHMETIC_SUBTRACT] = "SUBTRACT",
    [ARITHMETIC_MULTIPLY] = "MULTIPLY",
    [ARITHMETIC_DIVIDE] = "DIVIDE",
    [ARITHMETIC_INTEGRAL_DIVIDE] = "INTEGRAL_DIVIDE",
    [ARITHMETIC_REMAINDER] = "REMAINDER",
    [ARITHMETIC_PMOD] = "PMOD",
};

/* The result has to fit `layout`. */
static Operand integer_operation(const Operation *operation, ArithmeticOperator which,
                                 const char *a, const char *b, Layout layout) {
    Writer *writer = operation->writer;
    Operand result = define(writer, HOLDER_INTEGER, operation->null, "0");
    Text trouble = text_make(writer->cx);
    if (which >= ARITHMETIC_DIVIDE) {
        text_format(&trouble, "%s == 0 || ", b);
        writer->costly++;
    }
    text_format(&trouble, "!integer_arithmetic(ARITHMETIC_%s, %s, %s, &%s)", operator_names[which],
                a, b, result.value);
    if (layout < LAYOUT_INT64) {
        text_format(&trouble, " || %s != (%s)%s", result.value, layout_type(layout), result.value);
    }
    decline_if(operation, text_string(&trouble));
    return result;
}

/* A literal is scaled once, where it is passed in. */
static const char *with_more_digits(const Operation *operation, size_t which, int more) {
    const char *digits = which ? operation->b.value : operation->a.value;
    Value *literal = operation->literals[which];
    int64_t factor = (int64_t)decimal_powers[more];
    int64_t scaled = 0;
    if (literal && integer_arithmetic(ARITHMETIC_MULTIPLY, literal->integer, factor, &scaled)) {
        *literal = value_decimal(scaled);
        return digits;
    }
    const char *text = string_format(operation->writer->cx, "%lld", (long long)factor);
    return more
               ? integer_operation(operation, ARITHMETIC_MULTIPLY, digits, text, LAYOUT_INT64).value
               : digits;
}

/* In 64 bits, where nothing is rounded. A result that fits them also fits its type. */
static Operand decimal_operation(const Operation *operation, ArithmeticOperator which) {
    int left = operation->types[0].scale;
    int right = operation->types[1].scale;
    int scale = operation->type.scale;
    const char *a = operation->a.value;
    const char *b = operation->b.value;
    if (which <= ARITHMETIC_SUBTRACT && scale == MAX(left, right) &&
        scale - MIN(left, right) <= DECIMAL_NARROW_PRECISION) {
        a = with_more_digits(operation, 0, scale - left);
        b = with_more_digits(operation, 1, scale - right);
    } else if (which != ARITHMETIC_MULTIPLY || scale != left + right) {
        return no_shortcut;
    }
    return integer_operation(operation, which, a, b, LAYOUT_INT64);
}

static Operand write_arithmetic(const Operation *operation) {
    Writer *writer = operation->writer;
    ArithmeticOperator which = operation->function->variant;
    if (type_is_floating(operation->type)) {
        if (which >= ARITHMETIC_DIVIDE) {
            decline_if(operation, string_format(writer->cx, "%s == 0", operation->b.value));
            writer->costly++;
        }
        return define(writer, HOLDER_REAL, operation->null,
                      "%sreal_arithmetic(ARITHMETIC_%s, %s, %s)",
                      operation->type.kind == TYPE_FLOAT ? "(float)" : "", operator_names[which],
                      operation->a.value, operation->b.value);
    }
    if (operation->a.holder != HOLDER_INTEGER || operation->b.holder != HOLDER_INTEGER) {
        return no_shortcut;
    }
    if (operation->types[0].kind == TYPE_DECIMAL) {
        return decimal_operation(operation, which);
    }
    return integer_operation(operation, which, operation->a.value, operation->b.value,
                             type_layout(operation->type));
}

static Operand write_negation(const Operation *operation) {
    if (operation->a.holder == HOLDER_REAL) {
        return define(operation->writer, HOLDER_REAL, operation->null, "-%s", operation->a.value);
    }
    if (operation->a.holder != HOLDER_INTEGER) {
        return no_shortcut;
    }
    return integer_operation(operation, ARITHMETIC_SUBTRACT, "0", operation->a.value,
                             type_layout(operation->type));
}

/* ---- Casts ---- */

static Operand cast_to_decimal(const Operation *operation) {
    Type to = operation->type;
    int more = to.scale - operation->types[0].scale;
    if (more < 0 || more > DECIMAL_NARROW_PRECISION) {
        return no_shortcut;
    }
    const char *digits = with_more_digits(operation, 0, more);
    if (to.precision <= DECIMAL_NARROW_PRECISION && operation->can_fail) {
        long long bound = (long long)decimal_powers[to.precision];
        decline_if(operation, string_format(operation->writer->cx, "%s >= %lld || %s <= -%lld",
                                            digits, bound, digits, bound));
    }
    return (Operand){digits, operation->null, .holder = HOLDER_INTEGER};
}

static Operand write_cast(const Operation *operation) {
    Writer *writer = operation->writer;
    Type from = operation->types[0];
    Type to = operation->type;
    const char *a = operation->a.value;
    if (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE) {
        return operation->a;
    }
    if (!type_is_numeric(from) || operation->a.holder != HOLDER_INTEGER) {
        return no_shortcut;
    }
    if (to.kind == TYPE_DOUBLE && from.scale == 0) {
        return define(writer, HOLDER_REAL, operation->null, "(double)%s", a);
    }
    if (to.kind == TYPE_DOUBLE) {
        return define(writer, HOLDER_REAL, operation->null, "decimal_to_double((Decimal){%s, %d})",
                      a, from.scale);
    }
    if (to.kind == TYPE_DECIMAL) {
        return cast_to_decimal(operation);
    }
    if (!type_is_integral(to) || from.scale > 0) {
        return no_shortcut;
    }
    if (type_layout(to) < MIN(type_layout(from), LAYOUT_INT64)) {
        decline_if(operation,
                   string_format(writer->cx, "%s != (%s)%s", a, layout_type(type_layout(to)), a));
    }
    return operation->a;
}

/* ---- Any operation ---- */

static bool is_date_field(const Function *function) {
    const char *name = function->name;
    return name && (!strcmp(name, "year") || !strcmp(name, "month") || !strcmp(name, "day"));
}

static Operand write_strict(const Operation *operation, const Node *expr) {
    Writer *writer = operation->writer;
    if (is_comparison(expr)) {
        return write_comparison(operation);
    }
    if (operation->function->scalar == scalar_arithmetic) {
        return write_arithmetic(operation);
    }
    if (is_date_field(operation->function) && operation->types[0].kind == TYPE_DATE) {
        return define(writer, HOLDER_INTEGER, operation->null, "civil_from_days(%s).%s",
                      operation->a.value, operation->function->name);
    }
    switch (expr->kind) {
    case NODE_NOT:
        return define(writer, HOLDER_BOOL, operation->null, "!%s", operation->a.value);
    case NODE_UNARY_MINUS:
        return write_negation(operation);
    case NODE_CAST:
        return write_cast(operation);
    default:
        return no_shortcut;
    }
}

static Operand write_call(Writer *writer, Node *expr, const Operand *operands, size_t count) {
    Context *cx = writer->cx;
    Text arguments = text_make(cx);
    for (size_t i = 0; i < count; i++) {
        Operand operand = operands[i];
        const char *field =
            operand.holder <= HOLDER_WIDE ? "decimal" : holder_field(operand.holder);
        text_format(&arguments, "%s{.%s = %s%s%s}", i ? ", " : "(Value[]){", field, operand.value,
                    operand.null ? ", .is_null = " : "", operand.null ? operand.null : "");
    }
    text_add(&arguments, count ? "}" : "nullptr");
    const char *result =
        fresh_name(writer, expr->kind == NODE_CALL ? expr->call.function->name : node_name(expr));
    emit(writer, "Value %s = run->call(run, %zu, %s);", result, writer->code.calls.count,
         text_string(&arguments));
    PUSH(cx, writer->code.calls, expr);
    writer->costly++;
    Holder holder = holder_of(expr->type, type_layout(expr->type));
    return define(writer, holder, string_format(cx, "%s.is_null", result), "%s.%s", result,
                  holder_field(holder));
}

Operand write_operation(Writer *writer, Node *expr, NodeList arguments, const Operand *operands) {
    if (is_null_test(expr)) {
        return define(writer, HOLDER_BOOL, nullptr, "%s%s", expr->kind == NODE_IS_NULL ? "" : "!",
                      operands[0].null ? operands[0].null : "false");
    }
    const Function *function =
        expr->kind == NODE_CALL ? expr->call.function : operator_function(expr->kind);
    size_t last = arguments.count - 1;
    Operand result = no_shortcut;
    if (function && last < 2 && function_has(function, TRAIT_PROPAGATES_NULL) &&
        !function_has(function, TRAIT_TRYING)) {
        Operation operation = {.writer = writer,
                               .function = function,
                               .type = expr->type,
                               .types = {arguments.items[0]->type, arguments.items[last]->type},
                               .a = operands[0],
                               .b = operands[last],
                               .null = either_null(writer, operands[0].null, operands[last].null),
                               .can_fail = can_fail(expr)};
        for (size_t i = 0; i <= last; i++) {
            if (arguments.items[i]->kind == NODE_LITERAL && !operands[i].null) {
                operation.literals[i] = &writer->code.literals.items[operands[i].parameter];
            }
        }
        result = write_strict(&operation, expr);
    }
    return result.value ? result : write_call(writer, expr, operands, arguments.count);
}
