/* Expressions as SQL text. Each operand already has the type that its operator takes, so Spark adds
 * no cast of its own. */
#include "expr/evaluate.h"
#include "sql/notation.h"
#include "sql/printing.h"
#include "tree/typing.h"

/* How tightly a form binds. An operand gets parentheses if it binds less tightly than it must. */
typedef enum Binding {
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_TEST,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_WHOLE,
} Binding;

/* In a template, a digit stands for that child, `@` for all children, and `$` for all but the
 * first. `first` and `rest` are how tightly the children that digits name must bind. */
typedef struct Form {
    const char *template;
    Binding binds, first, rest;
} Form;

#define TEST_FORM(template) {template, BINDS_TEST, BINDS_SUM, BINDS_SUM}
#define SUM_FORM(template) {template, BINDS_SUM, BINDS_SUM, BINDS_PRODUCT}
#define PRODUCT_FORM(template) {template, BINDS_PRODUCT, BINDS_PRODUCT, BINDS_WHOLE}
#define CALL_FORM(template) {template, BINDS_WHOLE, BINDS_OR, BINDS_OR}
#define ENCLOSED_FORM(template) {template, BINDS_WHOLE, BINDS_WHOLE, BINDS_WHOLE}

static const Form forms[NODE_KIND_COUNT] = {
    [NODE_OR] = {"0 OR 1", BINDS_OR, BINDS_OR, BINDS_OR},
    [NODE_AND] = {"0 AND 1", BINDS_AND, BINDS_AND, BINDS_AND},
    [NODE_NOT] = {"NOT 0", BINDS_NOT, BINDS_WHOLE, BINDS_WHOLE},
    [NODE_EQUAL_TO] = TEST_FORM("0 = 1"),
    [NODE_EQUAL_NULL_SAFE] = TEST_FORM("0 <=> 1"),
    [NODE_LESS_THAN] = TEST_FORM("0 < 1"),
    [NODE_LESS_THAN_OR_EQUAL] = TEST_FORM("0 <= 1"),
    [NODE_GREATER_THAN] = TEST_FORM("0 > 1"),
    [NODE_GREATER_THAN_OR_EQUAL] = TEST_FORM("0 >= 1"),
    [NODE_IS_NULL] = TEST_FORM("0 IS NULL"),
    [NODE_IS_NOT_NULL] = TEST_FORM("0 IS NOT NULL"),
    [NODE_IN] = TEST_FORM("0 IN ($)"),
    [NODE_IN_SET] = TEST_FORM("0 IN ($)"),
    [NODE_ADD] = SUM_FORM("0 + 1"),
    [NODE_SUBTRACT] = SUM_FORM("0 - 1"),
    [NODE_MULTIPLY] = PRODUCT_FORM("0 * 1"),
    [NODE_DIVIDE] = PRODUCT_FORM("0 / 1"),
    [NODE_INTEGRAL_DIVIDE] = PRODUCT_FORM("0 DIV 1"),
    [NODE_REMAINDER] = PRODUCT_FORM("0 % 1"),
    [NODE_UNARY_MINUS] = CALL_FORM("negative(0)"),
    [NODE_IF] = CALL_FORM("if(@)"),
    [NODE_WHEN] = CALL_FORM("WHEN 0 THEN 1"),
    [NODE_COALESCE] = CALL_FORM("coalesce(@)"),
    [NODE_ROW] = CALL_FORM("(@)"),
};

/* The functions that Spark has under another name or syntax, with this many arguments. */
static const struct {
    const char *function;
    size_t count;
    Form form;
} function_forms[] = {
    {"like", 2, TEST_FORM("0 LIKE 1")},
    {"like", 3, TEST_FORM("0 LIKE 1 ESCAPE 2")},
    {"ilike", 3, TEST_FORM("0 ILIKE 1 ESCAPE 2")},
    {"subscript", 2, {"0[1]", BINDS_WHOLE, BINDS_WHOLE, BINDS_SUM}},
    {"bitwise_and", 2, ENCLOSED_FORM("(0 & 1)")},
    {"bitwise_or", 2, ENCLOSED_FORM("(0 | 1)")},
    {"bitwise_xor", 2, ENCLOSED_FORM("(0 ^ 1)")},
    {"bitwise_not", 1, ENCLOSED_FORM("(~0)")},
    {"temporal_add", 2, SUM_FORM("0 + 1")},
    {"temporal_subtract", 2, SUM_FORM("0 - 1")},
    {"temporal_multiply", 2, PRODUCT_FORM("0 * 1")},
    {"temporal_divide", 2, PRODUCT_FORM("0 / 1")},
    {"temporal_div", 2, PRODUCT_FORM("0 DIV 1")},
    {"temporal_negate", 1, CALL_FORM("negative(0)")},
    {"between", 3, TEST_FORM("0 BETWEEN 1 AND 2")},
    {"null_if", 2, CALL_FORM("nullif(@)")},
    {"trim", 2, {"trim(BOTH 1 FROM 0)", BINDS_WHOLE, BINDS_SUM, BINDS_SUM}},
    {"ltrim", 2, {"trim(LEADING 1 FROM 0)", BINDS_WHOLE, BINDS_SUM, BINDS_SUM}},
    {"rtrim", 2, {"trim(TRAILING 1 FROM 0)", BINDS_WHOLE, BINDS_SUM, BINDS_SUM}},
};

typedef struct Writing {
    Printer *printer;
    Text text;
} Writing;

static void add(Writing *out, Node *expr, Binding least);

static void add_list(Writing *out, NodeList exprs, const char *separator, Binding least) {
    for (size_t i = 0; i < exprs.count; i++) {
        text_add(&out->text, i ? separator : "");
        add(out, exprs.items[i], least);
    }
}

static void add_form(Writing *out, Form form, NodeList children, Binding least) {
    text_add(&out->text, form.binds < least ? "(" : "");
    for (const char *at = form.template; *at; at++) {
        if (*at >= '0' && *at <= '2') {
            add(out, children.items[*at - '0'], *at == '0' ? form.first : form.rest);
        } else if (*at == '@' || *at == '$') {
            add_list(out, nodes_slice(children, *at == '$', children.count), ", ", BINDS_OR);
        } else {
            text_add_char(&out->text, *at);
        }
    }
    text_add(&out->text, form.binds < least ? ")" : "");
}

/* ---- Calls ---- */

static void add_call(Writing *out, const Function *function, NodeList args, bool distinct,
                     Binding least) {
    for (size_t i = 0; i < COUNT_OF(function_forms); i++) {
        if (function_forms[i].count == args.count &&
            strcmp(function->name, function_forms[i].function) == 0) {
            add_form(out, function_forms[i].form, args, least);
            return;
        }
    }
    text_format(&out->text, "%s(%s", function->name, distinct ? "DISTINCT " : "");
    if (strcmp(function->name, "timestampadd") == 0 ||
        strcmp(function->name, "timestampdiff") == 0) {
        const Node *unit = args.items[0]; /* a bare word */
        Context *cx = out->printer->cx;
        text_add(&out->text, sql_name(cx, value_text(cx, unit->type, unit->literal.value)));
        text_add(&out->text, ", ");
        args = nodes_slice(args, 1, args.count);
    }
    add_list(out, args, ", ", BINDS_OR);
    text_add_char(&out->text, ')');
}

static void add_aggregate(Writing *out, const Node *call) {
    add_call(out, call->aggregate_call.function, call->aggregate_call.args,
             call->aggregate_call.distinct, BINDS_OR);
    if (call->aggregate_call.filter.count) {
        text_add(&out->text, " FILTER (WHERE ");
        add_list(out, call->aggregate_call.filter, " AND ", BINDS_AND);
        text_add_char(&out->text, ')');
    }
}

/* ---- Windows ---- */

static Node *without_casts(Node *expr) {
    while (expr->kind == NODE_CAST) {
        expr = expr->cast.child;
    }
    return expr;
}

/* A bound of RANGE holds `key - 3`, or what the optimizer made of that, and SQL wants the 3. */
static Node *range_distance(Context *cx, Node *bound, Node *key) {
    Type integer = type_of(TYPE_INT);
    if (foldable(key)) { /* all rows are peers, so it matters only whether there is a distance */
        Node *same = make_equal_null_safe(cx, bound, make_cast(cx, key, bound->type));
        return make_literal(cx, value_integer(!evaluate_constant(cx, same).integer), integer);
    }
    key = without_casts(key);
    bound = without_casts(bound);
    if (node_equal(bound, key)) {
        return make_literal(cx, value_integer(0), integer);
    }
    NodeList operands = node_children(cx, bound);
    for (size_t i = 0; operands.count == 2 && i < 2; i++) {
        if (node_equal(without_casts(operands.items[i]), key) && foldable(operands.items[1 - i])) {
            return operands.items[1 - i];
        }
    }
    raise_error(
        cx, "UNSUPPORTED_FEATURE.PRINT_SQL",
        "A RANGE frame's offset can't be told from its key any more. Try the analyzed phase.");
}

static void add_bound(Writing *out, const Node *frame, const Node *bound, NodeList order) {
    static const char *const words[] = {
        [BOUND_KIND_UNBOUNDED_PRECEDING] = "UNBOUNDED PRECEDING",
        [BOUND_KIND_PRECEDING] = " PRECEDING",
        [BOUND_KIND_CURRENT_ROW] = "CURRENT ROW",
        [BOUND_KIND_FOLLOWING] = " FOLLOWING",
        [BOUND_KIND_UNBOUNDED_FOLLOWING] = "UNBOUNDED FOLLOWING",
    };
    FOR_EACH(offset, bound->bound.offset) {
        if (frame->frame.unit == FRAME_UNIT_ROWS) {
            text_add_int(&out->text, offset->literal.value.integer);
        } else {
            add(out, range_distance(out->printer->cx, offset, order.items[0]->sort_order.child),
                BINDS_SUM);
        }
    }
    text_add(&out->text, words[bound->bound.kind]);
}

const char *print_window_call(Printer *printer, const Node *window, const Node *call) {
    Writing out = {printer, text_make(printer->cx)};
    const Function *function = call->window_call.function;
    const Node *frame = call->window_call.frame;
    NodeList order = window->window.order;
    bool is_aggregate = function_class(function) == FUNCTION_AGGREGATE;
    bool is_whole = frame->frame.start->bound.kind == BOUND_KIND_UNBOUNDED_PRECEDING &&
                    frame->frame.end->bound.kind == BOUND_KIND_UNBOUNDED_FOLLOWING;

    add_call(&out, function, call->window_call.args, false, BINDS_OR);
    bool has_flag = is_aggregate && call->window_call.args.count == 2;
    text_add(&out.text,
             call->window_call.ignore_nulls && !has_flag ? " IGNORE NULLS OVER (" : " OVER (");
    if (window->window.partition.count) {
        text_format(&out.text, "PARTITION BY %s ", print_list(printer, window->window.partition));
    }
    /* Spark asks for an order, if only a constant. */
    if (order.count || !is_aggregate || !is_whole) {
        bool is_constant =
            !order.count || (order.count == 1 && foldable(order.items[0]->sort_order.child));
        text_format(&out.text, "ORDER BY %s ", is_constant ? "1" : print_list(printer, order));
    }
    if (is_aggregate || function->id == WINDOW_NTH_VALUE) {
        text_add(&out.text, frame->frame.unit == FRAME_UNIT_ROWS || is_whole ? "ROWS BETWEEN "
                                                                             : "RANGE BETWEEN ");
        add_bound(&out, frame, frame->frame.start, order);
        text_add(&out.text, " AND ");
        add_bound(&out, frame, frame->frame.end, order);
    } else {
        out.text.length--;
    }
    text_add_char(&out.text, ')');
    return text_string(&out.text);
}

/* ---- Any expression ---- */

static void add_subquery(Writing *out, Node *expr, Binding least) {
    Context *cx = out->printer->cx;
    bool is_enclosed = expr->kind == NODE_IN_SUBQUERY && least > BINDS_TEST;
    text_add(&out->text, is_enclosed ? "(" : expr->kind == NODE_EXISTS ? "EXISTS " : "");
    if (expr->kind == NODE_IN_SUBQUERY) {
        NodeList values = expr->in_subquery.values;
        add_form(out, (Form)ENCLOSED_FORM(values.count == 1 ? "0 IN " : "(@) IN "), values,
                 BINDS_OR);
    }
    text_add(&out->text, print_subquery(out->printer, node_inputs(cx, expr).items[0]));
    text_add(&out->text, is_enclosed ? ")" : "");
}

static void add(Writing *out, Node *expr, Binding least) {
    Context *cx = out->printer->cx;
    check_stack(cx);
    check_cancelled(cx);
    if (expr->kind == NODE_COLUMN) {
        text_add(&out->text, map_get(&out->printer->columns, expr->column.id));
    } else if (expr->kind == NODE_LITERAL) {
        bool may_run_on = type_is_interval(expr->type) && least > BINDS_OR; /* `1 DAY - 1 DAY` */
        text_add(&out->text, may_run_on ? "(" : "");
        add_sql_literal(&out->text, expr->type, expr->literal.value);
        text_add(&out->text, may_run_on ? ")" : "");
    } else if (expr->kind == NODE_CAST || expr->kind == NODE_TRY_CAST) {
        add_form(out, (Form)CALL_FORM(expr->kind == NODE_CAST ? "CAST(0 AS " : "TRY_CAST(0 AS "),
                 node_children(cx, expr), least);
        text_format(&out->text, "%s)", type_sql_name(cx, expr->type));
    } else if (expr->kind == NODE_CASE_WHEN) {
        text_add(&out->text, "CASE ");
        add_list(out, expr->case_when.branches, " ", BINDS_OR);
        add_form(out, (Form)CALL_FORM(" ELSE 0 END"), NODES(cx, expr->case_when.otherwise), least);
    } else if (expr->kind == NODE_CALL) {
        add_call(out, expr->call.function, expr->call.args, false, least);
    } else if (expr->kind == NODE_AGGREGATE_CALL) {
        add_aggregate(out, expr);
    } else if (expr->kind == NODE_SORT_ORDER) {
        add(out, expr->sort_order.child, BINDS_OR);
        text_add(&out->text, print_direction(expr));
    } else if (is_subquery(expr)) {
        add_subquery(out, expr, least);
    } else if (forms[expr->kind].template) {
        add_form(out, forms[expr->kind], node_children(cx, expr), least);
    } else {
        raise_error(cx, "UNSUPPORTED_FEATURE.PRINT_SQL", "SQL has no form for %s.",
                    node_name(expr));
    }
}

static const char *printed(Printer *printer, NodeList exprs, Binding least) {
    Writing out = {printer, text_make(printer->cx)};
    add_list(&out, exprs, ", ", least);
    return text_string(&out.text);
}

const char *print_list(Printer *printer, NodeList exprs) {
    return printed(printer, exprs, BINDS_OR);
}

const char *print_expression(Printer *printer, Node *expr) {
    return printed(printer, (NodeList){&expr, 1}, BINDS_OR);
}

const char *print_conjunct(Printer *printer, Node *cond) {
    return printed(printer, (NodeList){&cond, 1}, BINDS_AND);
}

const char *print_key(Printer *printer, Node *key) {
    bool is_integer = key->kind == NODE_LITERAL && key->type.kind == TYPE_INT;
    return print_expression(printer, is_integer ? make_cast(printer->cx, key, key->type) : key);
}

const char *print_direction(const Node *sort_order) {
    static const char *const words[2][2] = {{" DESC", " DESC NULLS FIRST"}, {" NULLS LAST", ""}};
    return words[sort_order->sort_order.ascending][sort_order->sort_order.nulls_first];
}
