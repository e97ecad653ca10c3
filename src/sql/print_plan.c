/* Logical operators as the clauses of SELECTs. */
#include "sql/print_query.h"
#include "tree/properties.h"
#include "types/table.h"

static Query *print(Printer *printer, Node *plan);

static Query *print_up_to(Printer *printer, Node *plan, Stage stage) {
    return query_up_to(printer, print(printer, plan), stage);
}

static const char *print_whole(Printer *printer, Node *plan, StringList names) {
    return query_text(printer, print(printer, plan), names);
}

const char *print_subquery(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    return parenthesized(printer,
                         print_whole(printer, plan, distinct_names(cx, plan_output(cx, plan))));
}

static void add_conjuncts(Printer *printer, Text *text, NodeList conds) {
    FOR_EACH(cond, conds) { add_part(text, BREAK "  AND ", print_conjunct(printer, cond)); }
}

/* ---- Leaves ---- */

static const char *table_name(const Printer *printer, const Table *table) {
    Context *cx = printer->cx;
    const char *given = map_get(&printer->request->table_names, (uintptr_t)table);
    if (given) {
        return given;
    }
    bool is_path =
        table->location && strcmp(table->name, table->location) == 0 && strpbrk(table->name, "./");
    const char *prefix = is_path ? table->format : table->database;
    const char *name = sql_name(cx, table->name);
    return prefix && !names_equal(prefix, "default")
               ? string_format(cx, "%s.%s", sql_name(cx, prefix), name)
               : name;
}

static Query *print_relation(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    const Table *table = plan->relation.table;
    StringList names = {NEW_ARRAY(cx, const char *, table->column_count), table->column_count};
    for (size_t i = 0; i < names.count; i++) {
        names.items[i] = sql_name(cx, table->columns[i].name);
    }
    return query_reading(printer, table_name(printer, table),
                         fresh_relation_alias(printer, table->name), plan->relation.columns, names);
}

static Query *print_local_relation(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    NodeList columns = plan->local_relation.columns;
    StringList names = distinct_names(cx, columns);
    const char *rows =
        string_format(cx, "(VALUES %s)", print_list(printer, plan->local_relation.rows));
    Query *query = query_reading(printer, rows, fresh_relation_alias(printer, "v"), columns, names);
    text_format(&query->from, "(%s)", name_list(cx, names));
    return query;
}

static Query *print_one_row(Printer *printer, Node *plan) {
    Query *query = query_make(printer, plan_output(printer->cx, plan));
    query->stage = STAGE_WHERE; /* nothing can be joined to a FROM that isn't there */
    return query;
}

static Query *print_range(Printer *printer, Node *plan) {
    const char *id = "id";
    const char *call =
        string_format(printer->cx, "range(%lld, %lld, %lld)", (long long)plan->range.start,
                      (long long)plan->range.end, (long long)plan->range.step);
    return query_reading(printer, call, fresh_relation_alias(printer, "r"),
                         plan_output(printer->cx, plan), (StringList){&id, 1});
}

/* ---- CTEs ---- */

typedef struct PrintedCte {
    const char *name;
    StringList columns;
} PrintedCte;

/* The name must hide no table. */
static const char *cte_name(Printer *printer, const char *wanted) {
    for (;;) {
        const char *name =
            fresh_relation_alias(printer, string_format(printer->cx, "%s_cte", wanted));
        if (!map_get(&printer->table_names, name_hash(name))) {
            return name;
        }
    }
}

static Query *print_with_cte(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    Node *definition = plan->with_cte.definition;
    if (plan_free_columns(cx, definition).count) {
        raise_error(cx, "UNSUPPORTED_FEATURE.PRINT_SQL", "A correlated CTE can't be printed.");
    }
    PrintedCte *cte = NEW(cx, PrintedCte);
    *cte = (PrintedCte){cte_name(printer, plan->with_cte.name),
                        distinct_names(cx, plan_output(cx, definition))};
    const char *text = parenthesized(printer, print_whole(printer, definition, cte->columns));
    add_part(&printer->with_clause, ", ", string_format(cx, "%s AS %s", cte->name, text));
    map_put(cx, &printer->ctes, plan->with_cte.id, cte);
    return print(printer, plan->with_cte.body);
}

static Query *print_cte_reference(Printer *printer, Node *plan) {
    const PrintedCte *cte = map_get(&printer->ctes, plan->cte_reference.id);
    return query_reading(printer, cte->name,
                         fresh_relation_alias(printer, plan->cte_reference.name),
                         plan->cte_reference.columns, cte->columns);
}

/* ---- Joins and set operations ---- */

static Query *join_input(Printer *printer, Node *plan, bool is_hinted) {
    return print_up_to(printer, plan,
                       is_hinted ? STAGE_TABLE : STAGE_JOIN); /* a hint needs one name */
}

static void add_join(Printer *printer, Query *left, const char *words, Query *right, NodeList on) {
    Text conds = text_make(printer->cx);
    add_conjuncts(printer, &conds, on);
    const char *relation = text_string(&right->from);
    text_format(&left->from, BREAK "%s %s ON %s", words,
                right->stage == STAGE_JOIN ? parenthesized(printer, relation) : relation,
                on.count ? text_string(&conds) : "true");
    if (right->hints.length) {
        add_part(&left->hints, ", ", text_string(&right->hints));
    }
    left->stage = STAGE_JOIN;
}

static Query *print_join(Printer *printer, Node *plan) {
    static const char *const joins[] = {
        [JOIN_KIND_INNER] = "JOIN",
        [JOIN_KIND_LEFT_OUTER] = "LEFT JOIN",
        [JOIN_KIND_RIGHT_OUTER] = "RIGHT JOIN",
        [JOIN_KIND_FULL_OUTER] = "FULL JOIN",
        [JOIN_KIND_LEFT_SEMI] = "LEFT SEMI JOIN",
        [JOIN_KIND_LEFT_ANTI] = "LEFT ANTI JOIN",
    };
    static const char *const hints[] = {
        [HINT_BROADCAST] = "BROADCAST",
        [HINT_MERGE] = "MERGE",
        [HINT_SHUFFLE_HASH] = "SHUFFLE_HASH",
        [HINT_SHUFFLE_REPLICATE_NL] = "SHUFFLE_REPLICATE_NL",
    };
    const JoinHint *hint = map_get(&printer->request->join_hints, (uintptr_t)plan);
    Query *left = join_input(printer, plan->join.left, hint && hint->names_left);
    Query *right = join_input(printer, plan->join.right, hint && !hint->names_left);
    add_join(printer, left, joins[plan->join.kind], right, plan->join.on);
    if (hint) {
        add_part(&left->hints, ", ",
                 string_format(printer->cx, "%s(%s)", hints[hint->kind],
                               (hint->names_left ? left : right)->alias));
    }
    left->output = plan_output(printer->cx, plan);
    return left;
}

static Query *print_dependent_join(Printer *printer, Node *plan) {
    Query *left = join_input(printer, plan->dependent_join.left, false);
    Query *right = query_enclosed(printer, print(printer, plan->dependent_join.right));
    bool is_inner = plan->dependent_join.kind == JOIN_KIND_INNER;
    add_join(printer, left, is_inner ? "JOIN LATERAL" : "LEFT JOIN LATERAL", right,
             plan->dependent_join.on);
    left->output = plan_output(printer->cx, plan);
    return left;
}

static Query *print_set_operation(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    const char *words = plan->kind == NODE_UNION       ? "UNION"
                        : plan->kind == NODE_INTERSECT ? "INTERSECT"
                                                       : "EXCEPT";
    bool is_all = plan->kind == NODE_UNION || plan->set_operation.keeps_duplicates;
    const char *separator = string_format(cx, BREAK "%s%s" BREAK, words, is_all ? " ALL" : "");
    NodeList output = plan_output(cx, plan);
    StringList names = distinct_names(cx, output);
    Text text = text_make(cx);
    FOR_EACH(input, node_inputs(cx, plan)) {
        add_part(&text, separator,
                 query_text(printer, print_up_to(printer, input, STAGE_DISTINCT), names));
    }
    return query_reading(printer, parenthesized(printer, text_string(&text)),
                         fresh_relation_alias(printer, "t"), output, names);
}

/* ---- Select lists ---- */

static void define(Printer *printer, const Node *named, const char *text) {
    map_put(printer->cx, &printer->columns, column_id(named), (char *)text);
}

/* All are printed before any is defined, since a subquery among them may use the same ids. */
static void define_aliases(Printer *printer, NodeList exprs) {
    const char **texts = NEW_ARRAY(printer->cx, const char *, exprs.count);
    for (size_t i = 0; i < exprs.count; i++) {
        texts[i] = print_expression(printer, definition_of(exprs.items[i]));
    }
    for (size_t i = 0; i < exprs.count; i++) {
        define(printer, exprs.items[i], texts[i]);
    }
}

static Query *computing(Printer *printer, Query *query, Node *plan) {
    query->output = plan_output(printer->cx, plan);
    query->is_computed = true;
    query->stage = STAGE_SELECT;
    return query;
}

/* Picking columns fits any query but for two: DISTINCT and ORDER BY refer to computed items. */
static Query *print_project(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    NodeList exprs = plan->project.exprs;
    Query *query = print(printer, plan->project.input);
    bool computes = false;
    FOR_EACH(expr, exprs) { computes |= expr->kind == NODE_ALIAS; }
    if (computes) {
        query = query_up_to(printer, query, STAGE_WHERE);
        define_aliases(printer, exprs);
        return computing(printer, query, plan);
    }
    bool drops = !nodes_subset(cx, query->output, exprs);
    bool is_global_aggregate = query->is_computed && !query->group_by.length;
    if (drops &&
        (query->is_distinct || is_global_aggregate || (query->is_computed && query->order.count))) {
        query = query_enclosed(printer, query);
    }
    query->output = exprs;
    return query;
}

static Query *print_aggregate(Printer *printer, Node *plan) {
    NodeList keys = plan->aggregate.keys;
    if (!keys.count && !plan->aggregate.aggs.count) {
        return print_one_row(printer, plan);
    }
    Query *query = print_up_to(printer, plan->aggregate.input, STAGE_WHERE);
    FOR_EACH(key, keys) {
        const char *text = print_key(printer, definition_of(key));
        add_part(&query->group_by, ", ", text);
        define(printer, key, text);
    }
    define_aliases(printer, plan->aggregate.aggs);
    return computing(printer, query, plan);
}

/* A column is a key itself if it is that key in the sets that have it, and NULL in the others. */
static const char *grouped_column(Printer *printer, const Node *plan, NodeList keys,
                                  size_t position) {
    Text choice = text_make(printer->cx);
    Node *key = nullptr;
    FOR_EACH(set, plan->grouping_sets.sets) {
        Node *value = set->grouping_set.values.items[position];
        key = value->kind == NODE_COLUMN ? value : key;
        text_format(&choice, " WHEN %lldL THEN %s", (long long)grouping_id_of(keys, set),
                    print_expression(printer, value));
    }
    FOR_EACH(set, plan->grouping_sets.sets) {
        Node *value = set->grouping_set.values.items[position];
        bool is_null = value->kind == NODE_LITERAL && value->literal.value.is_null;
        bool agrees = key && (nodes_contain(set->grouping_set.values, key) ? node_equal(value, key)
                                                                           : is_null);
        key = agrees ? key : nullptr;
    }
    return key ? print_expression(printer, key)
               : string_format(printer->cx, "CASE grouping_id()%s END", text_string(&choice));
}

static Query *print_grouping_sets(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    Query *query = print_up_to(printer, plan->grouping_sets.input, STAGE_WHERE);
    NodeList keys = grouping_keys(cx, plan);
    Text sets = text_make(cx);
    FOR_EACH(set, plan->grouping_sets.sets) {
        add_part(&sets, ", ",
                 string_format(
                     cx, "(%s)",
                     print_list(printer, nodes_intersect(cx, keys, set->grouping_set.values))));
    }
    text_format(&query->group_by, "%s GROUPING SETS (%s)", print_list(printer, keys),
                text_string(&sets));
    define_aliases(printer, plan->grouping_sets.aggs);
    for (size_t i = 0; i < plan->grouping_sets.columns.count; i++) {
        define(printer, plan->grouping_sets.columns.items[i],
               grouped_column(printer, plan, keys, i));
    }
    return computing(printer, query, plan);
}

static Query *print_window(Printer *printer, Node *plan) {
    Query *query = print_up_to(printer, plan->window.input, STAGE_WHERE);
    FOR_EACH(named, plan->window.funcs) {
        define(printer, named, print_window_call(printer, plan, named->alias.child));
    }
    return computing(printer, query, plan);
}

/* ---- Other clauses ---- */

static Query *print_filter(Printer *printer, Node *plan) {
    Query *query = print_up_to(printer, plan->filter.input, STAGE_WHERE);
    add_conjuncts(printer, &query->where, plan->filter.conds);
    query->stage = STAGE_WHERE;
    return query;
}

static Query *print_explode(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    Query *query = print_up_to(printer, plan->explode.input, STAGE_JOIN);
    NodeList columns = plan->explode.columns;
    StringList names = distinct_names(cx, columns);
    const char *alias = fresh_relation_alias(printer, "e");
    text_format(&query->from, BREAK "LATERAL VIEW %s%sexplode(%s) %s AS %s",
                plan->explode.outer ? "OUTER " : "", columns.count == 2 ? "pos" : "",
                print_expression(printer, plan->explode.array), alias, name_list(cx, names));
    bind_columns(printer, columns, alias, names);
    query->output = plan_output(cx, plan);
    query->stage = STAGE_WHERE; /* no join may follow */
    return query;
}

static Query *print_distinct(Printer *printer, Node *plan) {
    Query *query = print_up_to(printer, plan->distinct.input, STAGE_SELECT);
    query->is_distinct = true;
    query->stage = STAGE_DISTINCT;
    return query;
}

static Query *print_sort(Printer *printer, Node *plan) {
    bool is_by_columns = true;
    FOR_EACH(by, plan->sort.order) {
        Node *key = by->sort_order.child;
        is_by_columns &=
            key->kind == NODE_COLUMN && expr_bound_by(printer->cx, (NodeList){&key, 1}, plan);
    }
    Query *query =
        print_up_to(printer, plan->sort.input, is_by_columns ? STAGE_DISTINCT : STAGE_WHERE);
    query->order = plan->sort.order;
    query->stage = STAGE_ORDER_BY;
    return query;
}

static int64_t as_int(Context *cx, int64_t count) {
    if (count > INT32_MAX) {
        raise_error(cx, "UNSUPPORTED_FEATURE.PRINT_SQL",
                    "Spark takes no LIMIT or OFFSET past 2147483647.");
    }
    return count;
}

static Query *print_offset(Printer *printer, Node *plan) {
    Query *query = print_up_to(printer, plan->offset.input, STAGE_ORDER_BY);
    query->offset = as_int(printer->cx, plan->offset.count);
    query->stage = STAGE_OFFSET;
    return query;
}

static Query *print_limit(Printer *printer, Node *plan) {
    Query *query = print_up_to(printer, plan->limit.input, STAGE_OFFSET);
    query->limit = as_int(printer->cx, plan->limit.count);
    query->stage = STAGE_LIMIT;
    return query;
}

/* The hint can name only the items of its own select list. */
static Query *print_repartition(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    Query *query = print_up_to(printer, plan->repartition.input, STAGE_DISTINCT);
    StringList names = distinct_names(cx, query->output);
    Text args = text_make(cx);
    if (plan->repartition.count) {
        text_add_int(&args, plan->repartition.count);
    }
    FOR_EACH(key, plan->repartition.keys) {
        ptrdiff_t position = nodes_find(query->output, key);
        if (position >= 0) {
            add_part(&args, ", ", names.items[position]);
        }
    }
    add_part(&query->hints, ", ",
             args.length ? string_format(cx, "REPARTITION(%s)", text_string(&args))
                         : "REPARTITION");
    return query_enclosed(printer, query);
}

/* ---- Any plan ---- */

static Query *(*const printers[NODE_KIND_COUNT])(Printer *printer, Node *plan) = {
    [NODE_RELATION] = print_relation,
    [NODE_LOCAL_RELATION] = print_local_relation,
    [NODE_ONE_ROW] = print_one_row,
    [NODE_RANGE] = print_range,
    [NODE_WITH_CTE] = print_with_cte,
    [NODE_CTE_REFERENCE] = print_cte_reference,
    [NODE_JOIN] = print_join,
    [NODE_DEPENDENT_JOIN] = print_dependent_join,
    [NODE_UNION] = print_set_operation,
    [NODE_INTERSECT] = print_set_operation,
    [NODE_EXCEPT] = print_set_operation,
    [NODE_PROJECT] = print_project,
    [NODE_AGGREGATE] = print_aggregate,
    [NODE_GROUPING_SETS] = print_grouping_sets,
    [NODE_WINDOW] = print_window,
    [NODE_FILTER] = print_filter,
    [NODE_EXPLODE] = print_explode,
    [NODE_DISTINCT] = print_distinct,
    [NODE_SORT] = print_sort,
    [NODE_OFFSET] = print_offset,
    [NODE_LIMIT] = print_limit,
    [NODE_REPARTITION] = print_repartition,
};

static Query *print(Printer *printer, Node *plan) {
    Context *cx = printer->cx;
    check_stack(cx);
    check_cancelled(cx);
    Node *lowered = lowered_for_sql(cx, plan);
    if (lowered) {
        return print(printer, lowered);
    }
    if (!printers[plan->kind]) {
        raise_error(cx, "UNSUPPORTED_FEATURE.PRINT_SQL", "SQL has no form for %s.",
                    node_name(plan));
    }
    return printers[plan->kind](printer, plan);
}

typedef struct FoundTables {
    TableList tables;
    Map seen;
} FoundTables;

static Node *note_table(Context *cx, Node *node, void *argument) {
    FoundTables *found = argument;
    if (node->kind == NODE_RELATION && !map_get(&found->seen, (uintptr_t)node->relation.table)) {
        map_put(cx, &found->seen, (uintptr_t)node->relation.table, node);
        PUSH(cx, found->tables, node->relation.table);
    }
    return node_contains_kind(node, NODE_RELATION) ? nullptr : node;
}

TableList tables_of(Context *cx, Node *plan) {
    FoundTables found = {};
    node_transform(cx, plan, note_table, &found);
    return found.tables;
}

const char *print_sql(Context *cx, const SqlRequest *request) {
    Printer printer = {.cx = cx, .request = request, .with_clause = text_make(cx)};
    TableList tables = tables_of(cx, request->plan);
    for (size_t i = 0; i < tables.count; i++) {
        map_put(cx, &printer.table_names, name_hash(table_name(&printer, tables.items[i])),
                &printer);
    }
    StringList names = {NEW_ARRAY(cx, const char *, request->columns.count), 0};
    FOR_EACH(column, request->columns) {
        names.items[names.count++] = sql_name(cx, column->column.name);
    }

    const char *query = print_whole(&printer, request->plan, names);
    if (printer.with_clause.length) {
        query = string_format(cx, "WITH %s" BREAK "%s", text_string(&printer.with_clause), query);
    }
    return laid_out(&printer, query);
}
