/* EXPLAIN FORMATTED: an outline of numbered operators, then the details of each. */
#include "render/explain.h"

#include "base/map.h"
#include "sql/notation.h"
#include "tree/properties.h"

/* A line is left out where its template comes to nothing. */
static const struct Details {
    NodeKind kind;
    const char *outline; /* after the title */
    const char *lines[5];
} details[] = {
    {NODE_FILE_SCAN,
     " {table:format} {table}",
     {"Location: {table:location}", "{partition_filters?PartitionFilters: [{partition_filters}]}",
      "{data_filters?DataFilters: [{data_filters}]}",
      "{data_filters?PushedFilters: [{data_filters:pushed}]}", "ReadSchema: {columns:schema}"}},
    {NODE_IN_MEMORY_TABLE_SCAN, " {table}", {"{data_filters?DataFilters: [{data_filters}]}"}},
    {NODE_FILTER_EXEC, "", {"Condition : {conds:and}"}},
    {NODE_PROJECT_EXEC, "", {"Expressions: [{exprs}]"}},
    {NODE_UNION_EXEC, "", {""}},
    {NODE_LOCAL_TABLE_SCAN, "", {""}},
#define AGGREGATE_LINES "", {"Keys: [{keys}]", "Functions: [{aggs:bare}]"}
    {NODE_HASH_AGGREGATE, AGGREGATE_LINES},
    {NODE_SORT_AGGREGATE, AGGREGATE_LINES},
#define JOIN_LINES "Join type: {kind}", "Join condition: {residual:and}{!residual?None}"
#define KEY_LINES "Left keys: [{keys:left}]", "Right keys: [{keys:right}]"
    {NODE_BROADCAST_HASH_JOIN, " {kind} {build}", {KEY_LINES, JOIN_LINES}},
    {NODE_SHUFFLED_HASH_JOIN, " {kind} {build}", {KEY_LINES, JOIN_LINES}},
    {NODE_SORT_MERGE_JOIN, " {kind}", {KEY_LINES, JOIN_LINES}},
    {NODE_BROADCAST_NESTED_LOOP_JOIN, " {kind} {build}", {JOIN_LINES}},
};

static const struct Details *details_of(const Node *plan) {
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        if (details[i].kind == plan->kind) {
            return &details[i];
        }
    }
    return nullptr;
}

typedef struct Numbering {
    NodeBuilder operators; /* inputs first */
    Map numbers;           /* from an operator to its number */
    CodegenStages stages;
} Numbering;

static void number_operators(Context *cx, Numbering *numbering, Node *plan) {
    check_stack(cx);
    FOR_EACH(input, node_inputs(cx, plan)) { number_operators(cx, numbering, input); }
    PUSH(cx, numbering->operators, plan);
    size_t *number = NEW(cx, size_t);
    *number = numbering->operators.count;
    map_put(cx, &numbering->numbers, (uintptr_t)plan, number);
}

static void add_title(Text *text, Node *plan) {
    text_add(text, operator_title(text->cx, plan));
    if (details_of(plan)) {
        notation_add_template(text, &(Notation){}, plan, details_of(plan)->outline);
    }
}

static void add_outline_line(Text *text, Notation *notation, Node *plan) {
    const Numbering *numbering = notation->argument;
    text_add(text, stage_of(&numbering->stages, plan) ? "* " : "");
    add_title(text, plan);
    text_format(text, " (%zu)", *(size_t *)map_get(&numbering->numbers, (uintptr_t)plan));
}

static void add_columns(Text *text, const char *label, Node *plan) {
    NodeList columns = plan_output(text->cx, plan);
    text_format(text, "%s [%zu]: %s\n", label, columns.count,
                node_text(text->cx, make_row(text->cx, columns)));
}

static void add_details(Text *text, Node *plan) {
    FOR_EACH(input, node_inputs(text->cx, plan)) { add_columns(text, "Input", input); }
    add_columns(text, "Output", plan);
    const struct Details *known = details_of(plan);
    if (!known) {
        const char *rest = node_text(text->cx, plan) + strlen(operator_title(text->cx, plan));
        text_format(text, "Arguments: %s\n", rest + strspn(rest, " "));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(known->lines) && known->lines[i]; i++) {
        size_t start = text->length;
        notation_add_template(text, &(Notation){}, plan, known->lines[i]);
        text_repeat(text, '\n', text->length > start);
    }
}

void explain_formatted(Text *text, const Journey *journey) {
    Numbering numbering = {.stages = stages_shown(text->cx, journey->physical)};
    number_operators(text->cx, &numbering, journey->physical);
    text_add(text, "== Physical Plan ==\n");
    notation_add_tree(text, &(Notation){.argument = &numbering}, journey->physical,
                      add_outline_line);
    for (size_t i = 0; i < numbering.operators.count; i++) {
        text_format(text, "\n(%zu) ", i + 1);
        add_title(text, numbering.operators.items[i]);
        const CodegenStage *stage = stage_of(&numbering.stages, numbering.operators.items[i]);
        if (stage) {
            text_format(text, " [codegen id : %d]", stage->id);
        }
        text_add_char(text, '\n');
        add_details(text, numbering.operators.items[i]);
    }
}
