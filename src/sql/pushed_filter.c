/* Which conjuncts count as pushed, and how they read. */
#include "sql/pushed_filter.h"

#include "sql/notation.h"
#include "types/function.h"

enum { DEEPEST = 32, MOST_VALUES = 25 };

static const struct {
    const char *function, *filter;
} string_filters[] = {
    {"startswith", "StringStartsWith"},
    {"endswith", "StringEndsWith"},
    {"contains", "StringContains"},
};

static const struct {
    NodeKind kind;
    const char *name;
} mirrored[] = {
    {NODE_LESS_THAN, "GreaterThan"},
    {NODE_LESS_THAN_OR_EQUAL, "GreaterThanOrEqual"},
    {NODE_GREATER_THAN, "LessThan"},
    {NODE_GREATER_THAN_OR_EQUAL, "LessThanOrEqual"},
};

/* A test of one column. It has no name if the condition is not of this form. */
typedef struct ColumnTest {
    const char *name;
    const Node *column;
    NodeList values;
} ColumnTest;

static ColumnTest comparison_test(const Node *cond) {
    Node *const *left = &cond->comparison.left;
    Node *const *right = &cond->comparison.right;
    if ((*left)->kind != NODE_LITERAL) {
        return (ColumnTest){node_name(cond), *left, {(Node **)right, 1}};
    }
    ColumnTest test = {node_name(cond), *right, {(Node **)left, 1}};
    for (size_t i = 0; i < COUNT_OF(mirrored); i++) {
        test.name = mirrored[i].kind == cond->kind ? mirrored[i].name : test.name;
    }
    return test;
}

static ColumnTest test_form(const Node *cond) {
    if (is_comparison(cond)) {
        return comparison_test(cond);
    }
    switch (cond->kind) {
    case NODE_IS_NULL:
        return (ColumnTest){"IsNull", cond->is_null.child, NO_NODES};
    case NODE_IS_NOT_NULL:
        return (ColumnTest){"IsNotNull", cond->is_not_null.child, NO_NODES};
    case NODE_IN:
        return (ColumnTest){"In", cond->in.child, cond->in.exprs};
    case NODE_IN_SET:
        return (ColumnTest){"In", cond->in_set.child, cond->in_set.values};
    case NODE_CALL:
        for (size_t i = 0; i < COUNT_OF(string_filters); i++) {
            if (strcmp(cond->call.function->name, string_filters[i].function) == 0) {
                NodeList args = cond->call.args;
                return (ColumnTest){string_filters[i].filter, args.items[0], {args.items + 1, 1}};
            }
        }
        return (ColumnTest){};
    default:
        return (ColumnTest){};
    }
}

bool is_pushed_filter(const Node *cond) {
    if (cond->depth > DEEPEST) {
        return false;
    }
    if (is_connective(cond)) {
        return is_pushed_filter(cond->connective.left) && is_pushed_filter(cond->connective.right);
    }
    if (cond->kind == NODE_NOT) {
        return is_pushed_filter(cond->not.child);
    }
    ColumnTest test = test_form(cond);
    FOR_EACH(value, test.values) {
        if (value->kind != NODE_LITERAL) {
            return false;
        }
    }
    return test.name && test.column->kind == NODE_COLUMN;
}

void pushed_filter_add(Text *text, Node *cond) {
    ColumnTest test = test_form(cond);
    text_add(text, test.name ? test.name : node_name(cond));
    text_add_char(text, '(');
    if (!test.name) {
        NodeList operands = node_children(text->cx, cond);
        for (size_t i = 0; i < operands.count; i++) {
            text_repeat(text, ',', i > 0);
            pushed_filter_add(text, operands.items[i]);
        }
    } else {
        bool is_list = cond->kind == NODE_IN || cond->kind == NODE_IN_SET;
        text_add_printable(text, test.column->column.name, strlen(test.column->column.name));
        for (size_t i = 0; i < MIN(test.values.count, (size_t)MOST_VALUES); i++) {
            text_add(text, is_list && i == 0 ? ", [" : ",");
            notation_add_node(text, &(Notation){}, test.values.items[i]);
        }
        text_add(text, !is_list ? "" : test.values.count > MOST_VALUES ? ",...]" : "]");
    }
    text_add_char(text, ')');
}
