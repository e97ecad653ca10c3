/* The grammar's actions that take more than a line: how each piece of syntax becomes nodes. */
#include "expr/registry.h"
#include "sql/syntax.h"
#include "types/cast.h"

enum { MOST_REPEATED_NODES = 2000000 };

const char *syntax_text(Parser *parser, Span span) {
    return string_copy_bytes(parser->cx, parser->text + span.start, span.end - span.start);
}

const char *syntax_lower(Parser *parser, const char *name) {
    char *lower = string_copy(parser->cx, name);
    for (char *at = lower; *at; at++) {
        *at = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
    }
    return lower;
}

StringList syntax_one_name(Parser *parser, const char *name) {
    const char **items = NEW(parser->cx, const char *);
    *items = name;
    return (StringList){items, 1};
}

static NodeList optional(Context *cx, Node *node) { return node ? NODES(cx, node) : NO_NODES; }

/* ---- Expressions ---- */

Node *syntax_operator(Parser *parser, const char *function, NodeList operands) {
    return make_call(parser->cx, function_named(parser->cx, function), operands);
}

Node *syntax_negate_if(Parser *parser, bool negated, Node *predicate) {
    return negated ? make_not(parser->cx, predicate) : predicate;
}

/* The tree is balanced, so that thousands of ORs don't make it deep. */
Node *syntax_chain(Parser *parser, NodeKind connective, NodeList operands) {
    if (operands.count == 1) {
        return operands.items[0];
    }
    size_t half = (operands.count + 1) / 2;
    Node *left = syntax_chain(parser, connective, nodes_slice(operands, 0, half));
    Node *right = syntax_chain(parser, connective, nodes_slice(operands, half, operands.count));
    parser->cx->span = (Span){left->span.start, right->span.end};
    return (connective == NODE_AND ? make_and : make_or)(parser->cx, left, right);
}

Node *repeatable(Context *cx, Node *operand, int64_t times) {
    if (operand && operand->size * times > MOST_REPEATED_NODES) {
        raise_error(
            cx, "TOO_DEEPLY_NESTED",
            "This operand is too large to be repeated for each test. Compute it in a subquery.");
    }
    return operand;
}

Node *syntax_like_many(Parser *parser, const char *function, bool negated, NodeKind connective,
                       Node *subject, NodeList patterns) {
    subject = repeatable(parser->cx, subject, (int64_t)patterns.count);
    NodeBuilder tests = {};
    FOR_EACH(pattern, patterns) {
        Node *like = syntax_operator(parser, function, NODES(parser->cx, subject, pattern));
        PUSH(parser->cx, tests, syntax_negate_if(parser, negated, like));
    }
    return syntax_chain(parser, connective, node_list(tests));
}

Node *syntax_case(Parser *parser, Node *operand, NodeList branches, Node *otherwise) {
    Context *cx = parser->cx;
    operand = repeatable(cx, operand, (int64_t)branches.count);
    for (size_t i = 0; operand && i < branches.count; i++) {
        Node *branch = branches.items[i];
        branches.items[i] =
            make_when(cx, make_equal_to(cx, operand, branch->when.test), branch->when.value);
    }
    return make_case_when(cx, branches, otherwise ? otherwise : syntax_null(parser));
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0) {
        names++;
    }
    return *names != nullptr;
}

/* The DAY of `extract(DAY FROM d)` or `date_add(DAY, 1, d)` is no column. */
static NodeList with_unit_as_string(Parser *parser, NodeList args) {
    const Node *unit = args.items[0];
    if (unit->kind == NODE_UNRESOLVED_ATTRIBUTE && unit->unresolved_attribute.parts.count == 1) {
        Text name = text_make(parser->cx);
        text_add(&name, unit->unresolved_attribute.parts.items[0]);
        args.items[0] = syntax_string(parser, name);
    }
    return args;
}

Node *syntax_call(Parser *parser, const char *name, NodeList args, bool distinct, Node *filter,
                  bool ignore_nulls) {
    static const char *const with_unit[] = {"date_add",  "dateadd",  "timestampadd",
                                            "date_diff", "datediff", "timestampdiff",
                                            "timediff",  nullptr};
    Context *cx = parser->cx;
    name = syntax_lower(parser, name);
    if (args.count == 3 && is_among(name, with_unit)) {
        args = with_unit_as_string(parser, args);
    }
    const Node *only = args.count == 1 ? args.items[0] : nullptr;
    if (only && only->kind == NODE_STAR && !only->star.qualifier.count &&
        !only->star.omitted.count && !distinct && strcmp(name, "count") == 0) {
        args = NODES(cx, make_literal(cx, value_integer(1), type_of(TYPE_INT)));
    }
    if (distinct || filter || ignore_nulls) {
        return make_unresolved_aggregate_call(cx, name, args, distinct, optional(cx, filter),
                                              ignore_nulls);
    }
    return make_unresolved_function(cx, name, args);
}

Node *syntax_call_with_from(Parser *parser, const char *name, NodeList args, Span from) {
    name = syntax_lower(parser, name);
    bool is_substring = strcmp(name, "substring") == 0 || strcmp(name, "substr") == 0;
    if (strcmp(name, "extract") == 0 && args.count == 2) {
        args = with_unit_as_string(parser, args);
    } else if (is_substring ? args.count < 2 : strcmp(name, "trim") != 0 || args.count > 2) {
        syntax_error(parser, from);
    }
    return make_unresolved_function(parser->cx, name, args);
}

/* `percentile_cont(p) WITHIN GROUP (ORDER BY x)` is `percentile(x, p)`. */
Node *syntax_within_group(Parser *parser, const char *name, NodeList args, NodeList order,
                          Node *filter) {
    Context *cx = parser->cx;
    if (!names_equal(name, "percentile_cont")) {
        syntax_refuse(parser, cx->span, "Except after percentile_cont, WITHIN GROUP");
    }
    if (args.count != 1 || order.count != 1) {
        raise_error(
            cx, "INVALID_WITHIN_GROUP_EXPRESSION",
            "`percentile_cont` takes one fraction and one key of ORDER BY, and no DISTINCT.");
    }
    const Node *by = order.items[0];
    Node *one = make_literal(cx, value_decimal(1), type_decimal(1, 0));
    Node *fraction =
        by->sort_order.ascending ? args.items[0] : make_subtract(cx, one, args.items[0]);
    return syntax_call(parser, "percentile", NODES(cx, by->sort_order.child, fraction), false,
                       filter, false);
}

Node *syntax_item(Parser *parser, Node *expression) {
    return expression->kind == NODE_UNRESOLVED_ATTRIBUTE ||
                   expression->kind == NODE_NAMED_EXPRESSION
               ? expression
               : make_unresolved_alias(parser->cx, expression);
}

Node *syntax_named(Parser *parser, Node *expression, const char *name) {
    return make_named_expression(parser->cx, expression, syntax_one_name(parser, name));
}

Node *syntax_in_query(Parser *parser, Node *value, Node *query) {
    return make_in_subquery(parser->cx, tuple_parts(parser->cx, value), query);
}

Node *syntax_is(Parser *parser, Node *value, bool negated, Value truth) {
    Node *same = make_equal_null_safe(parser->cx, value, syntax_boolean(parser, truth));
    return syntax_negate_if(parser, negated, same);
}

/* A key of GROUP BY or ORDER BY that is just an integer is a position in the select list. */
static Node *with_ordinals(Context *cx, Node *key, void *unused) {
    if (key->kind == NODE_LITERAL && key->type.kind == TYPE_INT) {
        return node_with_span(cx, make_ordinal(cx, key->literal.value.integer), key->span);
    }
    bool holds_keys = (key->kind == NODE_SORT_ORDER && key->sort_order.child->kind != NODE_TUPLE) ||
                      key->kind == NODE_TUPLE || key->kind == NODE_GROUPING_SET_LIST ||
                      (key->kind == NODE_UNRESOLVED_FUNCTION &&
                       (strcmp(key->unresolved_function.name, "rollup") == 0 ||
                        strcmp(key->unresolved_function.name, "cube") == 0));
    return holds_keys ? node_map(cx, key, with_ordinals, unused) : key;
}

static NodeList keys_with_ordinals(Context *cx, NodeList keys) {
    for (size_t i = 0; i < keys.count; i++) {
        keys.items[i] = with_ordinals(cx, keys.items[i], nullptr);
    }
    return keys;
}

/* The key `(a, b)` is the keys `a` and `b`. Within a tuple NULL is the least value, whatever the
 * order says of a tuple that is NULL itself. */
NodeList syntax_flat_keys(Parser *parser, NodeList keys) {
    Context *cx = parser->cx;
    NodeBuilder flat = {};
    FOR_EACH(key, keys) {
        bool is_order = key->kind == NODE_SORT_ORDER;
        const Node *tuple = is_order ? key->sort_order.child : key;
        if (tuple->kind != NODE_TUPLE || !tuple->tuple.values.count) {
            PUSH(cx, flat, key);
            continue;
        }
        bool ascending = is_order && key->sort_order.ascending;
        FOR_EACH(part, tuple->tuple.values) {
            PUSH(cx, flat, is_order ? make_sort_order(cx, part, ascending, ascending) : part);
        }
    }
    return node_list(flat);
}

/* ---- Relations ---- */

/* Else a slip such as `t FULL ANTI JOIN u` would be another join, of a table called FULL. */
const char *syntax_bare_alias(Parser *parser, const char *name, Span at) {
    static const char *const join_words[] = {"anti", "cross", "full", "inner",
                                             "left", "right", "semi", nullptr};
    if (parser->text[at.start] != '`' && is_among(name, join_words)) {
        syntax_error(parser, at);
    }
    return name;
}

Node *syntax_aliased(Parser *parser, Node *relation, TableAlias alias) {
    if (alias.columns.count) {
        relation = make_column_aliases(parser->cx, alias.columns, relation);
    }
    return alias.name
               ? make_subquery_alias(parser->cx, syntax_one_name(parser, alias.name), relation)
               : relation;
}

Node *syntax_subquery(Parser *parser, Node *query, TableAlias alias) {
    alias.name = alias.name ? alias.name : "__auto_generated_subquery_name";
    return syntax_aliased(parser, query, alias);
}

Node *syntax_values(Parser *parser, NodeList rows, TableAlias alias) {
    Context *cx = parser->cx;
    Span whole = cx->span;
    for (size_t i = 0; i < rows.count; i++) {
        Node *row = rows.items[i];
        cx->span = row->span;
        rows.items[i] = make_row(cx, tuple_parts(cx, row));
        if (!rows.items[i]->row.values.count) {
            syntax_error(parser, row->span);
        }
    }
    cx->span = whole;
    Node *table = make_unresolved_inline_table(cx, alias.columns, rows);
    return syntax_aliased(parser, table, (TableAlias){.name = alias.name});
}

Node *syntax_lateral_view(Parser *parser, Node *input, Node *generator, bool outer,
                          TableAlias alias) {
    StringList qualifier = alias.name ? syntax_one_name(parser, alias.name) : (StringList){};
    return make_lateral_view(parser->cx, generator, outer, qualifier, alias.columns, input);
}

Node *syntax_applied(Parser *parser, Node *operation, Node *input, TableAlias alias) {
    Context *cx = parser->cx;
    return syntax_aliased(parser, node_with_inputs(cx, operation, NODES(cx, input)), alias);
}

static double as_double(Context *cx, const Node *number) {
    return cast_value(cx, number->type, type_of(TYPE_DOUBLE), number->literal.value).real;
}

/* Each row is kept by a draw of its own. */
Node *syntax_sample(Parser *parser, Node *part, Node *whole) {
    Context *cx = parser->cx;
    double share = as_double(cx, part) / (whole ? as_double(cx, whole) : 100);
    if (!(share >= 0 && share <= 1)) {
        raise_error(cx, "INVALID_PARAMETER_VALUE", "A sample takes from 0 to 100 percent.");
    }
    Node *is_kept = make_less_than(cx, make_unresolved_function(cx, "rand", NO_NODES),
                                   make_literal(cx, value_real(share), type_of(TYPE_DOUBLE)));
    return make_filter(cx, NODES(cx, is_kept), make_one_row(cx));
}

Node *syntax_pivot(Parser *parser, NodeList aggregates, StringList columns, NodeList values) {
    Context *cx = parser->cx;
    NodeBuilder attributes = {};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(cx, attributes, make_unresolved_attribute(cx, (StringList){&columns.items[i], 1}));
    }
    return make_pivot(cx, aggregates, node_list(attributes), values, make_one_row(cx));
}

/* With no name of its own, `(a, b)` is called a_b. */
Node *syntax_unpivot_source(Parser *parser, NodeList columns, const char *name) {
    Context *cx = parser->cx;
    Text joined = text_make(cx);
    FOR_EACH(column, columns) {
        text_add(&joined, joined.length ? "_" : "");
        text_add(&joined, last_part(column->unresolved_attribute.parts));
    }
    return syntax_named(parser, columns.count == 1 ? columns.items[0] : make_tuple(cx, columns),
                        name ? name : text_string(&joined));
}

Node *syntax_join(Parser *parser, Node *left, const JoinStep *step) {
    Context *cx = parser->cx;
    if (step->lateral && step->using_names.count) {
        raise_error(cx, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING",
                    "JOIN USING with LATERAL correlation is not supported.");
    }
    if (step->lateral &&
        (step->kind == JOIN_KIND_RIGHT_OUTER || step->kind == JOIN_KIND_FULL_OUTER)) {
        raise_error(cx, "INVALID_LATERAL_JOIN_TYPE",
                    "A RIGHT or FULL JOIN with LATERAL correlation is not allowed, because its "
                    "right side has no rows of its own.");
    }
    if (step->natural || step->using_names.count) {
        return make_using_join(cx, step->kind, step->using_names, left, step->right);
    }
    NodeList on = optional(cx, step->condition);
    return (step->lateral ? make_dependent_join : make_join)(cx, step->kind, on, left, step->right);
}

/* ---- Queries ---- */

Node *syntax_select(Parser *parser, const Select *select, Node *where, NodeList keys, Node *having,
                    NodeList windows) {
    Context *cx = parser->cx;
    Node *plan =
        make_filter(cx, optional(cx, where), select->from ? select->from : make_one_row(cx));
    plan = keys.count || having
               ? make_unresolved_aggregate(cx, keys_with_ordinals(cx, keys), select->items, plan)
               : make_project(cx, select->items, plan);
    if (having) {
        plan = make_unresolved_having(cx, having, plan);
    }
    if (select->distinct) {
        plan = make_distinct(cx, plan);
    }
    if (windows.count) {
        plan = make_with_windows(cx, windows, plan);
    }
    for (size_t i = select->hints.count; i-- > 0;) {
        const Node *hint = select->hints.items[i];
        cx->span = hint->span;
        plan = make_unresolved_hint(cx, hint->unresolved_function.name,
                                    hint->unresolved_function.args, plan);
    }
    return plan;
}

Node *syntax_order_by(Parser *parser, Node *query, NodeList order, NodeList windows) {
    Context *cx = parser->cx;
    Node *input = windows.count ? make_with_windows(cx, windows, query) : query;
    return make_sort(cx, syntax_flat_keys(parser, keys_with_ordinals(cx, order)), input);
}

Node *syntax_limited(Parser *parser, Node *query, Limits limits) {
    if (limits.offset) {
        query = make_unresolved_offset(parser->cx, limits.offset, query);
    }
    return limits.limit ? make_unresolved_limit(parser->cx, limits.limit, query) : query;
}

Branches syntax_branch(Parser *parser, Node *query) {
    Branches branches = {};
    PUSH(parser->cx, branches.inputs, query);
    return branches;
}

/* A chain is one Union of all its inputs, since a final DISTINCT makes earlier ones needless. */
Branches syntax_union(Parser *parser, Branches left, Branches right, bool all) {
    if (left.distinct && all) {
        left = syntax_branch(parser, syntax_query(parser, left));
    }
    PUSH(parser->cx, left.inputs, syntax_query(parser, right));
    left.distinct = !all;
    return left;
}

Branches syntax_set_operation(Parser *parser, NodeKind kind, Branches left, Branches right,
                              bool all) {
    Node *operation = (kind == NODE_INTERSECT ? make_intersect : make_except)(
        parser->cx, all, syntax_query(parser, left), syntax_query(parser, right));
    return syntax_branch(parser, operation);
}

Node *syntax_query(Parser *parser, Branches branches) {
    if (branches.inputs.count == 1) {
        return branches.inputs.items[0];
    }
    Node *all = make_unresolved_union(parser->cx, node_list(branches.inputs));
    return branches.distinct ? make_distinct(parser->cx, all) : all;
}
