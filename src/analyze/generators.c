/* Relations that the query itself makes: VALUES, range and explode. */
#include "analyze/resolver.h"
#include "expr/builtins.h"
#include "expr/evaluate.h"

/* ---- VALUES ---- */

static NodeList inline_columns(Context *cx, StringList names, const NodeList *rows, size_t count) {
    size_t width = names.count ? names.count : rows[0].count;
    for (size_t row = 0; row < count; row++) {
        if (rows[row].count != width) {
            raise_error(cx, "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                        "The inline table has %zu columns, but row %zu has %zu.", width, row + 1,
                        rows[row].count);
        }
    }
    NodeBuilder columns = {};
    for (size_t i = 0; i < width; i++) {
        const char *name = names.count ? names.items[i] : string_format(cx, "col%zu", i + 1);
        Type type = type_of(TYPE_VOID);
        for (size_t row = 0; row < count; row++) {
            const Node *value = rows[row].items[i];
            type = type_wider_strictly(type, value->type);
            if (type.kind == TYPE_UNKNOWN) {
                raise_error_at(cx, value->span,
                               "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                               "The column `%s` of the inline table has incompatible types.", name);
            }
        }
        PUSH(cx, columns, make_column(cx, fresh_id(cx), name, type));
    }
    return node_list(columns);
}

static Node *constant_row(Context *cx, NodeList values, NodeList columns) {
    for (size_t i = 0; i < values.count; i++) {
        Type type = columns.items[i]->type;
        Node *value = expr_cast_to(cx, values.items[i], type);
        values.items[i] = value->kind == NODE_LITERAL
                              ? value
                              : make_literal(cx, evaluate_constant(cx, value), type);
    }
    return make_row(cx, values);
}

static Node *computed_row(Context *cx, NodeList values, NodeList columns) {
    for (size_t i = 0; i < values.count; i++) {
        Node *value = expr_cast_to(cx, values.items[i], columns.items[i]->type);
        values.items[i] = make_alias(cx, value, columns.items[i]->column.name, fresh_id(cx));
    }
    return make_project(cx, values, make_one_row(cx));
}

/* Rows that use an outer column, a subquery or rand() make it a Union of one-row queries. */
Resolved resolve_inline_table(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    NodeList written = parsed->unresolved_inline_table.rows;
    Level level = level_make(resolver, CLAUSE_FROM, NEW(cx, Scope));
    NodeList *values = NEW_ARRAY(cx, NodeList, written.count);
    bool is_constant = true;
    for (size_t i = 0; i < written.count; i++) {
        values[i] = resolve_expressions(&level, written.items[i]->row.values);
        FOR_EACH(value, values[i]) { is_constant &= foldable(value); }
    }
    NodeList columns =
        inline_columns(cx, parsed->unresolved_inline_table.names, values, written.count);
    NodeBuilder rows = {};
    for (size_t i = 0; i < written.count; i++) {
        PUSH(cx, rows, (is_constant ? constant_row : computed_row)(cx, values[i], columns));
    }
    Node *plan = is_constant       ? make_local_relation(cx, columns, node_list(rows))
                 : rows.count == 1 ? rows.items[0]
                                   : make_union(cx, columns, node_list(rows));
    return (Resolved){plan, scope_of(cx, plan_output(cx, plan), NO_QUALIFIER)};
}

/* ---- explode ---- */

typedef struct Generator {
    const char *name;
    bool has_position, outer;
} Generator;

static const Generator *generator_named(const char *name) {
    static const Generator generators[] = {
        {"explode", false, false},
        {"explode_outer", false, true},
        {"posexplode", true, false},
        {"posexplode_outer", true, true},
    };
    for (size_t i = 0; i < COUNT_OF(generators); i++) {
        if (strcmp(name, generators[i].name) == 0) {
            return &generators[i];
        }
    }
    return nullptr;
}

bool is_generator(const char *name) { return generator_named(name) != nullptr; }

static Node *array_argument(Level *level, const char *name, NodeList args) {
    Context *cx = level->resolver->cx;
    if (args.count == 1 && args.items[0]->kind == NODE_NAMED_EXPRESSION) {
        const Node *named = args.items[0];
        if (!names_equal(named->named_expression.names.items[0], "collection")) {
            raise_error_at(cx, named->span, "UNRECOGNIZED_PARAMETER_NAME",
                           "The one parameter of `%s` is called `collection`.", name);
        }
        args = NODES(cx, named->named_expression.child);
    }
    args = args.count == 1 ? resolve_expressions(level, args) : args;
    if (args.count != 1) {
        raise_error(cx, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` takes 1 argument, but got %zu.",
                    name, args.count);
    }
    Node *array = args.items[0];
    if (array->type.kind != TYPE_ARRAY) {
        raise_error(cx, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                    "`%s` takes an array, but \"%s\" has the type \"%s\".", name,
                    expression_name(cx, array), type_sql_name(cx, array->type));
    }
    return array;
}

Node *resolve_generator(Level *level, const char *name, NodeList args, bool outer,
                        StringList names) {
    Context *cx = level->resolver->cx;
    const Generator *generator = generator_named(name);
    if (!generator) {
        raise_error(
            cx, "UNRESOLVABLE_TABLE_VALUED_FUNCTION",
            "`%s` is not a function that makes rows. Those are `range` (in FROM), `explode`, "
            "`explode_outer`, `posexplode` and `posexplode_outer`.",
            name);
    }
    Node *array = array_argument(level, name, args);
    size_t width = generator->has_position ? 2 : 1;
    if (names.count && names.count != width) {
        raise_error(cx, "UDTF_ALIAS_NUMBER_MISMATCH", "`%s` has %zu columns, but got %zu names.",
                    name, width, names.count);
    }
    NodeBuilder columns = {};
    if (generator->has_position) {
        PUSH(
            cx, columns,
            make_column(cx, fresh_id(cx), names.count ? names.items[0] : "pos", type_of(TYPE_INT)));
    }
    PUSH(cx, columns,
         make_column(cx, fresh_id(cx), names.count ? names.items[width - 1] : "col",
                     type_element(array->type)));
    return make_explode(cx, array, outer || generator->outer, node_list(columns), make_one_row(cx));
}

Resolved resolve_lateral_view(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    Resolved input = resolve_relation(resolver, parsed->lateral_view.input);
    Level level = level_make(resolver, CLAUSE_FROM, input.scope);
    const Node *call = parsed->lateral_view.generator;
    Node *explode =
        resolve_generator(&level, call->unresolved_function.name, call->unresolved_function.args,
                          parsed->lateral_view.outer, parsed->lateral_view.names);
    scope_append(cx, input.scope,
                 scope_of(cx, explode->explode.columns, parsed->lateral_view.qualifier));
    return (Resolved){node_with_inputs(cx, explode, NODES(cx, input.plan)), input.scope};
}

/* ---- range ---- */

static int64_t range_argument(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    Type bigint = type_of(TYPE_BIGINT);
    Node *argument = resolve_constant(resolver, parsed);
    if (!foldable(argument)) {
        raise_error_at(cx, parsed->span, "NON_FOLDABLE_ARGUMENT", "`range` takes only constants.");
    }
    Value value = cast_allowed_implicitly(argument->type, bigint)
                      ? evaluate_constant(cx, expr_cast_to(cx, argument, bigint))
                      : value_null();
    if (value.is_null) {
        raise_error_at(cx, parsed->span, "UNEXPECTED_INPUT_TYPE",
                       "`range` takes numbers that aren't NULL, but got \"%s\".",
                       expression_name(cx, parsed));
    }
    return value.integer;
}

/* A fourth argument, Spark's number of partitions, changes nothing here. */
static Node *resolve_range(Resolver *resolver, NodeList args) {
    Context *cx = resolver->cx;
    if (args.count < 1 || args.count > 4) {
        raise_error(cx, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                    "`range` takes 1 to 4 arguments, but got %zu.", args.count);
    }
    int64_t numbers[4] = {0, 0, 1, 0};
    for (size_t i = 0; i < args.count; i++) {
        numbers[args.count == 1 ? 1 : i] = range_argument(resolver, args.items[i]);
    }
    if (numbers[2] == 0) {
        raise_error(cx, "FAILED_FUNCTION_CALL", "The step of `range` can't be 0.");
    }
    Node *column = make_column(cx, fresh_id(cx), "id", type_of(TYPE_BIGINT));
    return make_range(cx, column, numbers[0], numbers[1], numbers[2]);
}

Resolved resolve_table_function(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    const char *name = parsed->unresolved_table_function.name;
    NodeList args = parsed->unresolved_table_function.args;
    Level level = level_make(resolver, CLAUSE_FROM, NEW(cx, Scope));
    Node *plan = strcmp(name, "range") == 0
                     ? resolve_range(resolver, args)
                     : resolve_generator(&level, name, args, false, NO_QUALIFIER);
    return (Resolved){plan, scope_of(cx, plan_output(cx, plan), NO_QUALIFIER)};
}
