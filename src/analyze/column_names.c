/* Expressions as Spark spells them in the names of columns and in messages: `sum((a + 1))`. */
#include "analyze/block.h"
#include "expr/registry.h"
#include "sql/printer.h"

/* `#0` and `#1` stand for that child, `@` for all children, and `$` for all but the first. */
static const char *const templates[NODE_KIND_COUNT] = {
    [NODE_AND] = "(#0 AND #1)",
    [NODE_OR] = "(#0 OR #1)",
    [NODE_NOT] = "(NOT #0)",
    [NODE_EQUAL_TO] = "(#0 = #1)",
    [NODE_EQUAL_NULL_SAFE] = "(#0 <=> #1)",
    [NODE_LESS_THAN] = "(#0 < #1)",
    [NODE_LESS_THAN_OR_EQUAL] = "(#0 <= #1)",
    [NODE_GREATER_THAN] = "(#0 > #1)",
    [NODE_GREATER_THAN_OR_EQUAL] = "(#0 >= #1)",
    [NODE_ADD] = "(#0 + #1)",
    [NODE_SUBTRACT] = "(#0 - #1)",
    [NODE_MULTIPLY] = "(#0 * #1)",
    [NODE_DIVIDE] = "(#0 / #1)",
    [NODE_INTEGRAL_DIVIDE] = "(#0 div #1)",
    [NODE_REMAINDER] = "(#0 % #1)",
    [NODE_UNARY_MINUS] = "(- #0)",
    [NODE_IS_NULL] = "(#0 IS NULL)",
    [NODE_IS_NOT_NULL] = "(#0 IS NOT NULL)",
    [NODE_IF] = "(IF(@))",
    [NODE_WHEN] = "WHEN #0 THEN #1",
    [NODE_COALESCE] = "coalesce(@)",
    [NODE_IN] = "(#0 IN ($))",
    [NODE_BETWEEN] = "between(@)",
    [NODE_TUPLE] = "(@)",
    [NODE_EXISTS] = "exists()",
    [NODE_SCALAR_SUBQUERY] = "scalarsubquery()",
    [NODE_IN_SUBQUERY] = "(@ IN (listquery()))",
    [NODE_STAR] = "*",
    [NODE_NAMED_EXPRESSION] = "#0",
    [NODE_FRAME] = "BETWEEN #0 AND #1",
    [NODE_GROUPING_SET_LIST] = "GROUPING SETS (@)",
};

/* The calls that Spark doesn't spell as they are written, by their number of arguments. */
static const struct {
    const char *function;
    size_t count;
    const char *template;
} function_templates[] = {
    {"any_value", 2, "any_value(#0)"},
    {"array_agg", 1, "collect_list(@)"},
    {"bitwise_and", 2, "(#0 & #1)"},
    {"bitwise_not", 1, "~#0"},
    {"bitwise_or", 2, "(#0 | #1)"},
    {"bitwise_xor", 2, "(#0 ^ #1)"},
    {"bround", 1, "bround(@, 0)"},
    {"date_add", 3, "timestampadd(@)"},
    {"date_diff", 3, "timestampdiff(@)"},
    {"dateadd", 3, "timestampadd(@)"},
    {"datediff", 3, "timestampdiff(@)"},
    {"div", 2, "(#0 div #1)"},
    {"extract", 2, "extract(#0 FROM #1)"},
    {"first", 2, "first(#0)"},
    {"first_value", 2, "first_value(#0)"},
    {"from_unixtime", 1, "from_unixtime(@, yyyy-MM-dd HH:mm:ss)"},
    {"if", 3, "(IF(@))"},
    {"isnotnull", 1, "(#0 IS NOT NULL)"},
    {"isnull", 1, "(#0 IS NULL)"},
    {"last", 2, "last(#0)"},
    {"last_value", 2, "last_value(#0)"},
    {"like", 2, "#0 LIKE #1"},
    {"like", 3, "#0 LIKE #1"},
    {"locate", 2, "locate(@, 1)"},
    {"log", 1, "LOG(E(), @)"},
    {"lpad", 2, "lpad(@,  )"},
    {"ltrim", 2, "TRIM(LEADING #0 FROM #1)"},
    {"months_between", 2, "months_between(@, true)"},
    {"overlay", 3, "overlay(@, -1)"},
    {"percentile", 2, "percentile(@, 1)"},
    {"positive", 1, "(+ #0)"},
    {"regexp_extract", 2, "regexp_extract(@, 1)"},
    {"regexp_replace", 3, "regexp_replace(@, 1)"},
    {"replace", 2, "replace(@, )"},
    {"round", 1, "round(@, 0)"},
    {"rpad", 2, "rpad(@,  )"},
    {"rtrim", 2, "TRIM(TRAILING #0 FROM #1)"},
    {"shiftleft", 2, "(#0 << #1)"},
    {"shiftright", 2, "(#0 >> #1)"},
    {"shiftrightunsigned", 2, "(#0 >>> #1)"},
    {"sort_array", 1, "sort_array(@, true)"},
    {"split", 2, "split(@, -1)"},
    {"subscript", 2, "#0[#1]"},
    {"substr", 2, "substr(@, 2147483647)"},
    {"substring", 2, "substring(@, 2147483647)"},
    {"trim", 2, "TRIM(BOTH #0 FROM #1)"},
    {"unix_timestamp", 1, "unix_timestamp(@, yyyy-MM-dd HH:mm:ss)"},
};

static const char *const in_capitals[] = {
    "ACOS",         "ACOSH",  "ASIN",  "ASINH",   "ATAN", "ATAN2",   "ATANH",       "CBRT",
    "CEIL",         "COS",    "COSH",  "COT",     "CSC",  "DEGREES", "DENSE_RANK",  "E",
    "EXP",          "EXPM1",  "FLOOR", "HYPOT",   "LOG",  "LOG10",   "LOG1P",       "LOG2",
    "PERCENT_RANK", "PI",     "POWER", "RADIANS", "RANK", "REGEXP",  "REGEXP_LIKE", "RLIKE",
    "SEC",          "SIGNUM", "SIN",   "SINH",    "SQRT", "TAN",     "TANH",
};

static void add_name(Text *text, Node *expr);

static void add_list(Text *text, NodeList exprs, const char *separator) {
    for (size_t i = 0; i < exprs.count; i++) {
        text_add(text, i ? separator : "");
        add_name(text, exprs.items[i]);
    }
}

static void add_template(Text *text, const char *template, NodeList children) {
    for (const char *at = template; *at; at++) {
        if (*at == '#') {
            add_name(text, children.items[*++at - '0']);
        } else if (*at == '@' || *at == '$') {
            add_list(text, nodes_slice(children, *at == '$', children.count), ", ");
        } else {
            text_add_char(text, *at);
        }
    }
}

static const char *spelling_of(const char *function) {
    for (size_t i = 0; i < COUNT_OF(in_capitals); i++) {
        if (function[0] - 'a' == in_capitals[i][0] - 'A' &&
            strcasecmp(function, in_capitals[i]) == 0) {
            return in_capitals[i];
        }
    }
    return function;
}

static void add_call(Text *text, ParsedCall call) {
    for (size_t i = 0; i < COUNT_OF(function_templates); i++) {
        if (call.args.count == function_templates[i].count && !call.filter.count &&
            !call.distinct && call.name[0] == function_templates[i].function[0] &&
            strcmp(call.name, function_templates[i].function) == 0) {
            add_template(text, function_templates[i].template, call.args);
            return;
        }
    }
    if (is_cast_function(text->cx, call.name)) {
        add_list(text, call.args, ", ");
        return;
    }
    text_add(text, spelling_of(call.name));
    add_template(text, call.distinct ? "(DISTINCT @)" : "(@)", call.args);
    if (call.filter.count) {
        text_add(text, " FILTER (WHERE ");
        add_list(text, call.filter, " AND ");
        text_add_char(text, ')');
    }
}

static void add_literal(Text *text, const Node *literal) {
    Type type = literal->type;
    Value value = literal->literal.value;
    if (value.is_null) {
        text_add(text, "NULL");
    } else if (type.kind == TYPE_BINARY || type_is_datetime(type)) {
        add_sql_literal(text, type, value);
    } else {
        value_format(text, type, value);
    }
}

static void add_case(Text *text, const Node *expr) {
    Node *otherwise = expr->case_when.otherwise;
    text_add(text, "CASE ");
    add_list(text, expr->case_when.branches, " ");
    bool is_written = otherwise->kind != NODE_LITERAL || otherwise->span.end != expr->span.end;
    if (is_written) {
        text_add(text, " ELSE ");
        add_name(text, otherwise);
    }
    text_add(text, " END");
}

static void add_window(Text *text, const Node *spec, Node *frame) {
    text_add(text, spec->window_spec.partition.count ? "(PARTITION BY " : "(");
    add_list(text, spec->window_spec.partition, ", ");
    if (spec->window_spec.order.count) {
        text_add(text, spec->window_spec.partition.count ? " ORDER BY " : "ORDER BY ");
        add_list(text, spec->window_spec.order, ", ");
    }
    text_add(text, spec->window_spec.partition.count || spec->window_spec.order.count ? " " : "");
    text_add(text, frame->frame.unit == FRAME_UNIT_ROWS ? "ROWS " : "RANGE ");
    add_name(text, frame);
    text_add_char(text, ')');
}

static void add_window_call(Text *text, const Node *expr) {
    Node *call = expr->unresolved_window_call.call;
    const Node *window = expr->unresolved_window_call.window;
    add_name(text, call);
    text_add(text, " OVER ");
    if (window->kind == NODE_WINDOW_REFERENCE) {
        text_add(text, window->window_reference.name);
    } else if (window->window_spec.frame.count) {
        add_window(text, window, window->window_spec.frame.items[0]);
    } else {
        const Function *function = function_find(parsed_call(call).name);
        add_window(text, window,
                   default_frame(text->cx, function, window->window_spec.order.count > 0));
    }
}

static const char *const bound_templates[] = {
    [BOUND_KIND_UNBOUNDED_PRECEDING] = "UNBOUNDED PRECEDING",
    [BOUND_KIND_PRECEDING] = "#0 PRECEDING",
    [BOUND_KIND_CURRENT_ROW] = "CURRENT ROW",
    [BOUND_KIND_FOLLOWING] = "#0 FOLLOWING",
    [BOUND_KIND_UNBOUNDED_FOLLOWING] = "UNBOUNDED FOLLOWING",
};

static const char *template_of(Context *cx, const Node *expr) {
    switch (expr->kind) {
    case NODE_BOUND:
        return bound_templates[expr->bound.kind];
    case NODE_SORT_ORDER:
        return string_format(cx, "#0 %s NULLS %s", expr->sort_order.ascending ? "ASC" : "DESC",
                             expr->sort_order.nulls_first ? "FIRST" : "LAST");
    default:
        return templates[expr->kind] ? templates[expr->kind] : node_name(expr);
    }
}

static void add_name(Text *text, Node *expr) {
    Context *cx = text->cx;
    check_stack(cx);
    switch (expr->kind) {
    case NODE_LITERAL:
        add_literal(text, expr);
        break;
    case NODE_COLUMN:
        text_add(text, expr->column.name);
        break;
    case NODE_UNRESOLVED_ATTRIBUTE:
        text_add(text, last_part(expr->unresolved_attribute.parts));
        break;
    case NODE_UNRESOLVED_FUNCTION:
    case NODE_UNRESOLVED_AGGREGATE_CALL:
        add_call(text, parsed_call(expr));
        break;
    case NODE_CALL:
    case NODE_AGGREGATE_CALL:
    case NODE_WINDOW_CALL:
        add_call(text,
                 (ParsedCall){.name = call_function(expr)->name, .args = call_arguments(expr)});
        break;
    case NODE_CAST:
    case NODE_TRY_CAST:
        add_template(text, expr->kind == NODE_CAST ? "CAST(#0 AS " : "TRY_CAST(#0 AS ",
                     node_children(cx, expr));
        text_format(text, "%s)", type_sql_name(cx, cast_target(expr)));
        break;
    case NODE_CASE_WHEN:
        add_case(text, expr);
        break;
    case NODE_UNRESOLVED_WINDOW_CALL:
        add_window_call(text, expr);
        break;
    default:
        add_template(text, template_of(cx, expr), node_expressions(cx, expr));
    }
}

const char *expression_name(Context *cx, Node *expression) {
    Text text = text_make(cx);
    add_name(&text, expression);
    return text_string(&text);
}

/* A column keeps its name through a cast. */
const char *item_name(Context *cx, Node *parsed) {
    const Node *inner = parsed->kind == NODE_CAST       ? parsed->cast.child
                        : parsed->kind == NODE_TRY_CAST ? parsed->try_cast.child
                                                        : parsed;
    return inner->kind == NODE_UNRESOLVED_ATTRIBUTE ? last_part(inner->unresolved_attribute.parts)
                                                    : expression_name(cx, parsed);
}
