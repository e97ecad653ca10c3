/* A table of templates, in the syntax of `shows`. An operator that isn't in it shows its line of
 * EXPLAIN, so a new one can be drawn before it is listed here. */
#include "render/caption.h"

#include "tree/properties.h"

/* `@field` is a list of conjuncts, which get a line each. A line that comes to nothing is left out.
 */
typedef struct Look {
    const char *node; /* a kind or a family */
    Category category;
    const char *symbol, *title, *note;
    const char *lines[3];
} Look;

// clang-format off
static const Look looks[] = {
    {"UnresolvedRelation",      CATEGORY_SCAN, nullptr, nullptr, nullptr, {}},
    {"Relation",                CATEGORY_SCAN, "", "Relation", "{table}", {""}},
    {"FileScan",                CATEGORY_SCAN, "", "FileScan {table:format}", "{table}",
        {"{columns}", "@partitions: partition_filters", "@pushed: data_filters"}},
    {"InMemoryTableScan",       CATEGORY_SCAN, "", nullptr, "{table}", {"{columns}", "@pushed: data_filters"}},
    {"IndexScan",               CATEGORY_SCAN, nullptr, nullptr, "{table} by {index}", {"{columns}", "@bounds"}},
    {"MetadataRelation",        CATEGORY_SCAN, nullptr, nullptr, "{table}", {"{columns}", "@partitions: partition_filters"}},
    {"MetadataScan",            CATEGORY_SCAN, nullptr, "FileScan {table:format}", "{table}",
        {"{columns}, from metadata", "@partitions: partition_filters"}},
    {"Empty",                   CATEGORY_SCAN, "∅", "Empty", "", {"{columns}"}},
    {"LocalRelation",           CATEGORY_SCAN, nullptr, nullptr, "", {"{columns}"}},
    {"LocalTableScan",          CATEGORY_SCAN, nullptr, nullptr, "{!rows?empty}", {"{columns}"}},
    {"Range",                   CATEGORY_SCAN, nullptr, nullptr, nullptr, {}},
    {"RangeExec",               CATEGORY_SCAN, nullptr, nullptr, nullptr, {}},
    {"CteReference",            CATEGORY_SCAN, "", "CTE", "{name}", {"{columns}"}},
    {"CteScan",                 CATEGORY_SCAN, "", nullptr, "{name}", {"{columns}"}},
    {"WithCte",                 CATEGORY_OTHER, nullptr, nullptr, "{name}", {""}},
    {"WithCteExec",             CATEGORY_OTHER, nullptr, nullptr, "{name}", {""}},
    {"SubqueryAlias",           CATEGORY_OTHER, "ρ", nullptr, "{name:dots}", {""}},
    {"Filter",                  CATEGORY_FILTER, "σ", nullptr, "", {"@conds"}},
    {"FilterExec",              CATEGORY_FILTER, "σ", nullptr, "", {"@conds"}},
    {"Project",                 CATEGORY_PROJECT, "π", nullptr, "", {"{exprs}"}},
    {"ProjectExec",             CATEGORY_PROJECT, "π", nullptr, "", {"{exprs}"}},
    {"Join",                    CATEGORY_JOIN, "⋈", nullptr, "{kind}", {"@on"}},
    {"DependentJoin",           CATEGORY_JOIN, nullptr, nullptr, "{kind}", {"@on"}},
    {"MarkJoin",                CATEGORY_JOIN, nullptr, nullptr, "{mark}", {"@on", "@test: test"}},
    {"HashJoin",                CATEGORY_JOIN, nullptr, nullptr, "{kind}, {build}", {"@keys", "@residual"}},
    {"SortMergeJoin",           CATEGORY_JOIN, nullptr, nullptr, "{kind}", {"@keys", "@residual"}},
    {"BroadcastNestedLoopJoin", CATEGORY_JOIN, nullptr, nullptr, "{kind}, {build}", {"@residual"}},
    {"BroadcastRangeJoin",      CATEGORY_JOIN, nullptr, nullptr, "{kind}, {build}", {"@bounds", "@residual"}},
    {"IndexJoin",               CATEGORY_JOIN, nullptr, nullptr, "{kind}, {table} by {index}", {"@keys", "@residual"}},
    {"BroadcastMarkJoin",       CATEGORY_JOIN, nullptr, nullptr, "{mark}", {"@keys", "@residual", "@test: aware"}},
    {"Aggregate",               CATEGORY_AGGREGATE, "γ", nullptr, "", {"{keys?by {keys}}", "{aggs}"}},
    {"GroupingSets",            CATEGORY_AGGREGATE, "γ", nullptr, "", {"by {sets}", "{aggs}"}},
    {"AggregateExec",           CATEGORY_AGGREGATE, nullptr, nullptr, "{mode}", {"{keys?by {keys}}", "{aggs:bare}"}},
    {"Distinct",                CATEGORY_AGGREGATE, "δ", nullptr, "", {""}},
    {"Window",                  CATEGORY_AGGREGATE, "ω", nullptr, "",
        {"{funcs}", "{partition?per {partition}}", "{order?ordered by {order}}"}},
    {"WindowExec",              CATEGORY_AGGREGATE, "ω", nullptr, "",
        {"{funcs}", "{partition?per {partition}}", "{order?ordered by {order}}"}},
    {"WindowGroupLimit",        CATEGORY_ORDER, nullptr, nullptr, "{count}", {"{partition?per {partition}}", "by {key}"}},
    {"ExpandExec",              CATEGORY_PROJECT, nullptr, nullptr, "", {"{projections}", "as {columns}"}},
    {"Explode",                 CATEGORY_PROJECT, nullptr, nullptr, "{outer?outer}", {"explode({array})", "as {columns}"}},
    {"GenerateExec",            CATEGORY_PROJECT, nullptr, nullptr, "{outer?outer}", {"explode({array})", "as {columns}"}},
    {"Repartition",             CATEGORY_EXCHANGE, nullptr, nullptr, "{count}", {"{keys?by {keys}}"}},
    {"Union",                   CATEGORY_OTHER, "⊎", nullptr, "", {"{columns}"}},
    {"UnionExec",               CATEGORY_OTHER, "⊎", nullptr, "", {"{columns}"}},
    {"Intersect",               CATEGORY_JOIN, "∩", nullptr, "{keeps_duplicates?All}", {""}},
    {"Except",                  CATEGORY_JOIN, "−", nullptr, "{keeps_duplicates?All}", {""}},
    {"Sort",                    CATEGORY_ORDER, "τ", nullptr, "", {"{order}"}},
    {"SortExec",                CATEGORY_ORDER, "τ", nullptr, "", {"{order}"}},
    {"Limit",                   CATEGORY_ORDER, nullptr, nullptr, "{count}", {""}},
    {"Offset",                  CATEGORY_ORDER, nullptr, nullptr, "{count}", {""}},
    {"CollectLimit",            CATEGORY_ORDER, nullptr, nullptr, "{count}{offset?, offset {offset}}", {""}},
    {"TakeOrderedAndProject",   CATEGORY_ORDER, nullptr, nullptr, "{count}{offset?, offset {offset}}",
        {"by {order}", "{exprs}"}},
    {"HashExchange",            CATEGORY_EXCHANGE, nullptr, nullptr, "hash into {count}", {"by {keys}"}},
    {"RangeExchange",           CATEGORY_EXCHANGE, nullptr, nullptr, "range into {count}", {"by {keys}"}},
    {"SingleExchange",          CATEGORY_EXCHANGE, nullptr, nullptr, "single partition", {""}},
    {"RoundRobinExchange",      CATEGORY_EXCHANGE, nullptr, nullptr, "round robin into {count}", {""}},
    {"BroadcastExchange",       CATEGORY_EXCHANGE, nullptr, nullptr, "", {""}},
    {"ReusedExchange",          CATEGORY_EXCHANGE, nullptr, nullptr, "", {"{columns}"}},
    {"QueryStage",              CATEGORY_EXCHANGE, nullptr, nullptr, "{id}", {""}},
    {"AqeShuffleRead",          CATEGORY_EXCHANGE, nullptr, nullptr, "{how}", {""}},
};
// clang-format on

static const Look unlisted = {};

static const Look *look_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        if (strcmp(looks[i].node, name) == 0) {
            return &looks[i];
        }
    }
    return nullptr;
}

static const Look *look_of(const Node *plan) {
    const Look *look = look_named(node_name(plan));
    look = look ? look : look_named(node_schemas[plan->kind].family);
    return look ? look : &unlisted;
}

Category category_of(const Node *plan) {
    if (look_of(plan) != &unlisted) {
        return look_of(plan)->category;
    }
    /* An unresolved operator looks like the one that it will become. */
    const char *shows = node_schemas[plan->kind].shows;
    for (size_t i = 0; shows && i < COUNT_OF(looks); i++) {
        size_t length = strlen(looks[i].node);
        if (strncmp(shows, looks[i].node, length) == 0 && strchr(" {", shows[length])) {
            return looks[i].category;
        }
    }
    return CATEGORY_OTHER;
}

static const char *filled(Context *cx, Notation *notation, Node *plan, const char *template) {
    Text text = text_make(cx);
    notation_add_template(&text, notation, plan, template);
    return text_string(&text);
}

const char *expression_caption(Context *cx, Notation *notation, Node *expr) {
    Text text = text_make(cx);
    notation_add_node(&text, notation, expr);
    return text_string(&text);
}

const char *expression_title(Context *cx, Notation *notation, Node *expr) {
    const char *shows = node_schemas[expr->kind].shows;
    Text text = text_make(cx);
    if (!node_expressions(cx, expr).count) {
        notation_add_node(&text, notation, expr);
    } else if (shows && strncmp(shows, "({left} ", 8) == 0) {
        text_add_bytes(&text, shows + 8, strcspn(shows + 8, " "));
    } else {
        const char *template = node_field_named(expr->kind, "function") ? "{function}"
                               : expr->kind == NODE_ALIAS               ? "AS {name}"
                               : expr->kind == NODE_CAST                ? "cast as {type}"
                               : expr->kind == NODE_NOT                 ? "NOT"
                               : expr->kind == NODE_SORT_ORDER ? "{ascending?ASC}{!ascending?DESC}"
                                                               : node_name(expr);
        notation_add_template(&text, notation, expr, template);
    }
    return text_string(&text);
}

/* `spec` is the field's name, after a label if it has one. NULL tests share a line. */
static void add_conjuncts(Context *cx, Caption *caption, Notation *notation, Node *plan,
                          const char *spec, Detail detail) {
    const char *name = strchr(spec, ' ') ? strchr(spec, ' ') + 1 : spec;
    const char *label = string_copy_bytes(cx, spec, (size_t)(name - spec));
    Text not_null = text_make(cx);
    FOR_EACH(cond, node_field_nodes(plan, node_field_named(plan->kind, name))) {
        if (is_null_test(cond)) {
            text_add(&not_null, not_null.length ? ", " : "");
            notation_add_node(&not_null, notation, cond->is_not_null.child);
        } else {
            PUSH(cx, caption->lines,
                 string_format(cx, "%s%s", label, expression_caption(cx, notation, cond)));
            label = "";
        }
    }
    bool says_enough = detail >= DETAIL_COMPACT &&
                       (caption->category == CATEGORY_SCAN ||
                        (caption->category == CATEGORY_FILTER && caption->lines.count));
    if (not_null.length && !says_enough) {
        caption->has_null_tests = caption->category == CATEGORY_FILTER;
        PUSH(cx, caption->lines,
             string_format(cx, "%sisnotnull(%s)", label, text_string(&not_null)));
    }
}

/* Common fonts lack Unicode's signs for outer joins. */
static const char *join_symbol(const Node *join) {
    static const char *const symbols[] = {
        [JOIN_KIND_INNER] = "⋈",        [JOIN_KIND_LEFT_OUTER] = "=⋈",
        [JOIN_KIND_RIGHT_OUTER] = "⋈=", [JOIN_KIND_FULL_OUTER] = "=⋈=",
        [JOIN_KIND_LEFT_SEMI] = "⋉",    [JOIN_KIND_LEFT_ANTI] = "▷",
        [JOIN_KIND_LEFT_SINGLE] = "=⋈¹"};
    return join->join.kind == JOIN_KIND_INNER && !join->join.on.count ? "×"
                                                                      : symbols[join->join.kind];
}

/* A table's note also gives the alias that the query knows it by. */
static const char *with_alias(Context *cx, Notation *notation, Node *plan, const char *note) {
    bool is_table = plan->kind == NODE_RELATION || is_table_scan(plan);
    if (!is_table || !notation->argument || !plan_output(cx, plan).count) {
        return note;
    }
    const char *alias = column_names_alias(notation->argument, plan_output(cx, plan).items[0]);
    return alias && !names_equal(alias, note) ? string_format(cx, "%s %s", note, alias) : note;
}

static const char *rest_of_line(Context *cx, Notation *notation, Node *plan) {
    const char *shows = node_schemas[plan->kind].shows;
    const char *rest = shows ? filled(cx, notation, plan, shows + strcspn(shows, " ({[")) : "";
    return rest + strspn(rest, " ");
}

/* With less detail a scan goes without its columns, and then without its filters too. */
static void add_lines(Context *cx, Caption *caption, Notation *notation, Node *plan,
                      Detail detail) {
    const Look *look = look_of(plan);
    bool is_terse = is_table_scan(plan) && detail >= DETAIL_COMPACT;
    for (size_t i = 0; i < COUNT_OF(look->lines) && look->lines[i]; i++) {
        const char *template = look->lines[i];
        if (is_terse && (detail == DETAIL_BRIEF || *template != '@')) {
            continue;
        }
        if (*template == '@') {
            add_conjuncts(cx, caption, notation, plan, template + 1, detail);
            continue;
        }
        const char *line = filled(cx, notation, plan, template);
        if (*line) {
            PUSH(cx, caption->lines, line);
        }
    }
}

Caption caption_of(Context *cx, const DiagramStyle *style, Notation *notation, Node *plan) {
    const Look *look = look_of(plan);
    Caption caption = {.category = category_of(plan), .note = ""};
    caption.title = string_format(cx, "%s%s", node_resolved(plan) ? "" : "'",
                                  look->title ? filled(cx, notation, plan, look->title)
                                              : operator_title(cx, plan));
    if (look->note) {
        caption.note = with_alias(cx, notation, plan, filled(cx, notation, plan, look->note));
    } else if (*rest_of_line(cx, &(Notation){}, plan)) {
        PUSH(cx, caption.lines, rest_of_line(cx, notation, plan));
    }
    add_lines(cx, &caption, notation, plan, style->detail);
    if (plan->kind == NODE_RELATION && style->detail == DETAIL_FULL) {
        PUSH(cx, caption.lines, filled(cx, notation, plan, "{columns}"));
    }

    if (style->textbook && plan->kind == NODE_JOIN) {
        caption.is_symbol = true;
        caption.title = join_symbol(plan);
        caption.note = "";
    } else if (style->textbook && look->symbol) {
        caption.is_symbol = *look->symbol;
        caption.title = *look->symbol ? look->symbol : caption.note;
        caption.note = *look->symbol ? caption.note : "";
    }
    return caption;
}
