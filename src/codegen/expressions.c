/* Expressions as C: columns, literals, and those that need only some of their operands. */
#include "codegen/writer.h"

#include "expr/operators.h"
#include "tree/typing.h"

enum { SHORT_LIST = 8 }; /* an IN list up to this long is compared item by item */

static const struct {
    const char *type, *field, *zero;
} holders[] = {
    [HOLDER_BOOL] = {"bool", "integer", "false"},
    [HOLDER_INTEGER] = {"int64_t", "integer", "0"},
    [HOLDER_WIDE] = {"Int128", "decimal", "0"},
    [HOLDER_REAL] = {"double", "real", "0"},
    [HOLDER_STRING] = {"String", "string", "(String){}"},
    [HOLDER_ARRAY] = {"Array", "array", "(Array){}"},
};

static const struct {
    const char *type;
    Holder holder;
} layouts[] = {
    [LAYOUT_INT8] = {"int8_t", HOLDER_INTEGER},   [LAYOUT_INT16] = {"int16_t", HOLDER_INTEGER},
    [LAYOUT_INT32] = {"int32_t", HOLDER_INTEGER}, [LAYOUT_INT64] = {"int64_t", HOLDER_INTEGER},
    [LAYOUT_INT128] = {"Int128", HOLDER_WIDE},    [LAYOUT_FLOAT] = {"float", HOLDER_REAL},
    [LAYOUT_DOUBLE] = {"double", HOLDER_REAL},    [LAYOUT_STRING] = {"String", HOLDER_STRING},
    [LAYOUT_ARRAY] = {"Array", HOLDER_ARRAY},
};

/* For a function that is given up. */
static const Operand anything = {"0", .holder = HOLDER_INTEGER};

Holder holder_of(Type type, Layout layout) {
    return type.kind == TYPE_BOOLEAN ? HOLDER_BOOL : layouts[layout].holder;
}

const char *holder_type(Holder holder) { return holders[holder].type; }
const char *holder_field(Holder holder) { return holders[holder].field; }
const char *layout_type(Layout layout) { return layouts[layout].type; }

Operand define(Writer *writer, Holder holder, const char *null, const char *format, ...) {
    Text value = text_make(writer->cx);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&value, format, arguments);
    va_end(arguments);
    Operand operand = {fresh_name(writer, ""), null, .holder = holder};
    emit(writer, "%s %s = %s;", holder_type(holder), operand.value, text_string(&value));
    return operand;
}

static const char *define_null(Writer *writer, const char *owner, const char *value) {
    const char *name = string_format(writer->cx, "%s_null", owner);
    emit(writer, "bool %s = %s;", name, value);
    return name;
}

const char *is_true(Writer *writer, Operand operand) {
    return operand.null ? string_format(writer->cx, "(!%s & %s)", operand.null, operand.value)
                        : operand.value;
}

const char *either_null(Writer *writer, const char *a, const char *b) {
    if (!a || !b || strcmp(a, b) == 0) {
        return a ? a : b;
    }
    const char *name = fresh_name(writer, "null");
    emit(writer, "bool %s = %s | %s;", name, a, b);
    return name;
}

static const char *null_or_false(Operand operand) { return operand.null ? operand.null : "false"; }

/* ---- Leaves ---- */

/* A literal is a parameter, so one function serves a query whatever its constants. */
static Operand write_literal(Writer *writer, Node *literal) {
    Value value = literal->literal.value;
    Holder holder = holder_of(literal->type, type_layout(literal->type));
    if (holder == HOLDER_WIDE && (value.is_null || value.decimal == (int64_t)value.decimal)) {
        holder = HOLDER_INTEGER;
    }
    if (value.is_null) {
        return (Operand){holders[holder].zero, "true", .holder = holder};
    }
    Operand operand = {fresh_name(writer, "literal"), nullptr, holder, writer->code.literals.count};
    text_format(&writer->declarations, "const %s %s = run->literals[%zu].%s;%s",
                holder_type(holder), operand.value, writer->code.literals.count,
                holder_field(holder), writer->shape->commented ? " " : "\n");
    comment_node(writer, &writer->declarations, literal);
    PUSH(writer->cx, writer->code.literals, value);
    return operand;
}

static void declare_column(Writer *writer, Origin *origin) {
    const char *vector = origin->join == NO_JOIN
                             ? string_format(writer->cx, "run->inputs[%zu]", origin->position)
                             : string_format(writer->cx, "run->joins[%zu].columns[%zu]",
                                             origin->join, origin->position);
    const char *array = origin->array = fresh_name(writer, origin->name);
    declare(writer, "const %s *%s = %s.values;", layout_type(origin->form->layout), array, vector);
    if (origin->form->coded) {
        declare(writer, "const uint32_t *%s_codes = %s.codes;", array, vector);
    }
    if (origin->form->nullable) {
        declare(writer, "const uint8_t *%s_nulls = %s.nulls;", array, vector);
    }
    if (origin->join == NO_JOIN) {
        writer->code.reads[origin->position] = true;
    }
}

static Operand read_column(Writer *writer, Origin *origin) {
    Context *cx = writer->cx;
    const ColumnForm *form = origin->form;
    if (!origin->array) {
        declare_column(writer, origin);
    }
    const char *row = origin->matches ? string_format(cx, "%s[row]", origin->matches) : "row";
    const char *entry = form->coded ? string_format(cx, "%s_codes[%s]", origin->array, row) : row;
    Operand operand = define(writer, holder_of(form->type, form->layout), nullptr, "%s[%s]",
                             origin->array, entry);
    const char *null =
        form->nullable ? string_format(cx, "%s_nulls[%s]", origin->array, row) : nullptr;
    if (origin->padded) {
        null =
            string_format(cx, "%s[row]%s%s", origin->padded, null ? " | " : "", null ? null : "");
    }
    operand.null = null ? define_null(writer, operand.value, null) : nullptr;
    return operand;
}

static const Known *find_known(const Writer *writer, const void *place, Node *expr) {
    for (const Known *known = writer->known.items;
         writer->known.count && known < writer->known.items + writer->known.count; known++) {
        if (known->place == place && (!expr || node_equal(known->expr, expr))) {
            return known;
        }
    }
    return nullptr;
}

Operand write_origin(Writer *writer, Origin *origin) {
    const Known *known = find_known(writer, origin, nullptr);
    if (known) {
        return known->operand;
    }
    Operand operand;
    if (origin->expr) {
        Map *columns = writer->columns;
        writer->columns = origin->columns;
        apply_test(writer);
        comment_node(writer, &writer->body, origin->expr);
        operand = write_expression(writer, origin->expr);
        writer->columns = columns;
        origin->is_owed &= writer->depth > 0;
    } else {
        operand = read_column(writer, origin);
    }
    PUSH(writer->cx, writer->known, (Known){origin, nullptr, operand});
    return operand;
}

/* ---- Choices ---- */

typedef struct Arm {
    Branch branch;
    Operand operand;
} Arm;

/* Writes some expression that `items` make up. */
typedef Operand ArmWriter(Writer *writer, NodeList items);

static Operand write_first(Writer *writer, NodeList items) {
    return write_expression(writer, items.items[0]);
}

/* A cheap arm runs for all rows, which spares a jump. If it overflows on a row that doesn't need
 * it, the function declines the batch, and that is never wrong. */
static Arm write_arm(Writer *writer, ArmWriter *write, NodeList items) {
    Arm arm = {.branch = begin_branch(writer)};
    arm.operand = write(writer, items);
    end_branch(writer, &arm.branch);
    if (arm.branch.is_cheap) {
        apply_test(writer);
        text_add(&writer->body, text_string(&arm.branch.code));
        arm.branch.code.length = 0;
    } else {
        writer->known.count = arm.branch.known_before;
    }
    return arm;
}

static Arm ready_arm(Writer *writer, Operand operand) {
    return (Arm){{.code = text_make(writer->cx), .is_cheap = true}, operand};
}

static void assign_in_branch(Writer *writer, Operand result, Arm *arm) {
    add_indented(&writer->body, &arm->branch.code);
    emit(writer, "    %s = %s;", result.value, arm->operand.value);
    if (result.null && arm->operand.null) {
        emit(writer, "    %s = %s;", result.null, arm->operand.null);
    }
}

static Operand choose(Writer *writer, const char *test, Arm yes, Arm no) {
    Holder holder = MAX(yes.operand.holder, no.operand.holder);
    bool nullable = yes.operand.null || no.operand.null;
    if (yes.branch.is_cheap && no.branch.is_cheap) {
        Operand result = define(writer, holder, nullptr, "%s ? %s : %s", test, yes.operand.value,
                                no.operand.value);
        const char *null = string_format(writer->cx, "%s ? %s : %s", test,
                                         null_or_false(yes.operand), null_or_false(no.operand));
        result.null = nullable ? define_null(writer, result.value, null) : nullptr;
        return result;
    }
    Operand result = define(writer, holder, nullptr, "%s", holders[holder].zero);
    result.null = nullable ? define_null(writer, result.value, "false") : nullptr;
    emit(writer, "if (%s) {", test);
    assign_in_branch(writer, result, &yes);
    emit(writer, "} else {");
    assign_in_branch(writer, result, &no);
    emit(writer, "}");
    return result;
}

/* The items are those of `case_operands`. */
static Operand write_cases(Writer *writer, NodeList items) {
    Operand first = write_first(writer, items);
    if (items.count == 1 || is_too_long(writer)) {
        return first;
    }
    Arm yes = write_arm(writer, write_first, nodes_slice(items, 1, 2));
    Arm no = write_arm(writer, write_cases, nodes_slice(items, 2, items.count));
    return choose(writer, is_true(writer, first), yes, no);
}

static Operand write_coalesce(Writer *writer, NodeList items) {
    Operand first = write_first(writer, items);
    if (items.count == 1 || !first.null) {
        return first;
    }
    Arm rest = write_arm(writer, write_coalesce, nodes_slice(items, 1, items.count));
    return choose(writer, first.null, rest,
                  ready_arm(writer, (Operand){first.value, nullptr, .holder = first.holder}));
}

static const char *is_not_false(Writer *writer, Operand operand) {
    return operand.null ? string_format(writer->cx, "(%s | %s)", operand.null, operand.value)
                        : operand.value;
}

static Operand write_connective(Writer *writer, Node *expr) {
    bool is_and = expr->kind == NODE_AND;
    const char *(*read)(Writer *, Operand) = is_and ? is_not_false : is_true;
    Operand left = write_expression(writer, expr->connective.left);
    Arm arm = write_arm(writer, write_first, NODES(writer->cx, expr->connective.right));
    Operand right = arm.operand;
    if (!arm.branch.is_cheap) {
        const char *is_open =
            string_format(writer->cx, "%s%s", is_and ? "" : "!", read(writer, left));
        right = choose(writer, is_open, arm,
                       ready_arm(writer, (Operand){"false", nullptr, .holder = HOLDER_BOOL}));
    }
    const char *null = either_null(writer, left.null, right.null);
    Operand result = define(writer, HOLDER_BOOL, nullptr, "%s %c %s", read(writer, left),
                            is_and ? '&' : '|', read(writer, right));
    if (null) {
        result.null = define_null(
            writer, result.value,
            string_format(writer->cx, "%s%s & %s", is_and ? "" : "!", result.value, null));
    }
    return result;
}

static Operand write_in(Writer *writer, Node *expr, Node *child, NodeList list) {
    Context *cx = writer->cx;
    Operand operand = write_expression(writer, child);
    bool is_set = list.count > SHORT_LIST;
    FOR_EACH(item, list) { is_set &= item->kind == NODE_LITERAL; }
    if (is_set) {
        return write_operation(writer, expr, NODES(cx, child), &operand);
    }
    writer->visits += list.count;
    if (is_too_long(writer)) {
        return anything;
    }
    Node *any = nullptr;
    FOR_EACH(item, list) {
        Node *test = make_equal_to(cx, child, item);
        any = any ? make_or(cx, any, test) : test;
    }
    return any ? write_expression(writer, any) : (Operand){"false", nullptr, .holder = HOLDER_BOOL};
}

static Operand write_new(Writer *writer, Node *expr) {
    Context *cx = writer->cx;
    switch (expr->kind) {
    case NODE_AND:
    case NODE_OR:
        return write_connective(writer, expr);
    case NODE_IF:
    case NODE_CASE_WHEN:
        return write_cases(writer, case_operands(cx, expr));
    case NODE_COALESCE:
        return write_coalesce(writer, expr->coalesce.exprs);
    case NODE_IN:
        return write_in(writer, expr, expr->in.child, expr->in.exprs);
    case NODE_IN_SET:
        return write_in(writer, expr, expr->in_set.child, expr->in_set.values);
    default: {
        NodeList arguments = node_children(cx, expr);
        Operand *operands = NEW_ARRAY(cx, Operand, arguments.count);
        for (size_t i = 0; i < arguments.count; i++) {
            operands[i] = write_expression(writer, arguments.items[i]);
        }
        return is_too_long(writer) ? anything : write_operation(writer, expr, arguments, operands);
    }
    }
}

Operand write_expression(Writer *writer, Node *expr) {
    check_stack(writer->cx);
    if (is_too_long(writer)) {
        return anything;
    }
    writer->visits++;
    if (expr->kind == NODE_ALIAS) {
        return write_expression(writer, expr->alias.child);
    }
    if (expr->kind == NODE_LITERAL) {
        return write_literal(writer, expr);
    }
    if (expr->kind == NODE_COLUMN) {
        return write_origin(writer, origin_of(writer, expr));
    }
    const Known *known = find_known(writer, writer->columns, expr);
    if (known) {
        return known->operand;
    }
    Operand operand = write_new(writer, expr);
    PUSH(writer->cx, writer->known, (Known){writer->columns, expr, operand});
    return operand;
}
