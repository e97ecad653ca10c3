/* The checker's verdict on a rule, for people or as a line of JSON. */
#include "base/map.h"
#include "lab/check.h"
#include "lab/sites.h"
#include "render/cell.h"
#include "render/grid.h"
#include "sql/notation.h"

static const char *const verdicts[] = {"passed", "skipped", "never-matched", "failed-example",
                                       "counterexample"};

enum { MOST_SHOWN_ROWS = 16 };

typedef struct Names {
    Map by_id;
    ARRAY(const char *) taken;
} Names;

/* Ids are left out; a column whose name is taken gets a number. */
static const char *short_name(Context *cx, void *argument, int64_t id, const char *name) {
    Names *names = argument;
    const char *known = map_get(&names->by_id, (uint64_t)id);
    if (known) {
        return known;
    }
    size_t repeats = 0;
    for (size_t i = 0; i < names->taken.count; i++) {
        repeats += strcmp(names->taken.items[i], name) == 0;
    }
    PUSH(cx, names->taken, name);
    char *shown = repeats ? string_format(cx, "%s#%zu", name, repeats + 1) : string_copy(cx, name);
    map_put(cx, &names->by_id, (uint64_t)id, shown);
    return shown;
}

static const char *tree_text(Context *cx, Names *names, Node *tree) {
    Text text = text_make(cx);
    Notation notation = {.plain = true, .column_text = short_name, .argument = names};
    if (is_plan(tree)) {
        notation_add_tree(&text, &notation, tree, notation_add_node);
    } else {
        notation_add_node(&text, &notation, tree);
        text_add_char(&text, '\n');
    }
    return text_string(&text);
}

static void add_grid(Text *text, Names *names, ReferenceResult table, bool with_types) {
    Context *cx = text->cx;
    if (!table.columns.count) {
        text_format(text, "%zu row%s with no columns\n", table.rows.count,
                    table.rows.count == 1 ? "" : "s");
        return;
    }
    Grid grid = grid_make(cx, table.columns.count);
    FOR_EACH(column, table.columns) {
        const char *name = short_name(cx, names, column->column.id, column->column.name);
        grid_add_cell(&grid, with_types
                                 ? string_format(cx, "%s: %s", name, type_name(cx, column->type))
                                 : name);
    }
    size_t shown = table.rows.count > MOST_SHOWN_ROWS ? MOST_SHOWN_ROWS / 4 : table.rows.count;
    for (size_t row = 0; row < shown; row++) {
        for (size_t i = 0; i < table.columns.count; i++) {
            cell_add_shown(&grid.cells, table.columns.items[i]->type,
                           table.rows.items[row].values[i]);
            grid_end_cell(&grid);
        }
    }
    grid_print(&grid, text, true);
    if (shown < table.rows.count) {
        text_format(text, "and more: %zu rows in all\n", table.rows.count);
    }
}

static void add_json_rows(Text *text, Names *names, ReferenceResult table) {
    Context *cx = text->cx;
    text_add(text, "{\"columns\":[");
    for (size_t i = 0; i < table.columns.count; i++) {
        const Node *column = table.columns.items[i];
        text_add(text, i ? ",{" : "{");
        add_json_string(text, "name",
                        short_name(cx, names, column->column.id, column->column.name));
        add_json_string(text, "type", type_name(cx, column->type));
        text_add_char(text, '}');
    }
    text_add(text, "],\"rows\":[");
    for (size_t row = 0; row < table.rows.count; row++) {
        text_add(text, row ? ",[" : "[");
        for (size_t i = 0; i < table.columns.count; i++) {
            text_repeat(text, ',', i > 0);
            cell_add_json(text, table.columns.items[i]->type, table.rows.items[row].values[i]);
        }
        text_add_char(text, ']');
    }
    text_add(text, "]}");
}

static NodeList tables_of(Context *cx, Node *plan) {
    Sites sites = sites_of(cx, plan);
    NodeBuilder tables = {};
    for (size_t i = 0; i < sites.count; i++) {
        Node *node = sites.items[i]->node;
        if (node->kind == NODE_RELATION || node->kind == NODE_LOCAL_RELATION) {
            PUSH(cx, tables, node);
        }
    }
    return node_list(tables);
}

static const char *reason_of(const Judgement *judgement) {
    static const char *const reasons[] = {[RULING_INVALID] = "the result is not a valid plan",
                                          [RULING_ERROR] = "it adds an error",
                                          [RULING_ROWS] = "the rows differ",
                                          [RULING_ORDER] = "the promised order is lost",
                                          [RULING_CHANCE] =
                                              "it changes the odds of a nondeterministic plan"};
    return reasons[judgement->ruling];
}

static void add_heading(Text *text, const Output *output, const char *heading) {
    text_add_char(text, '\n');
    add_colored(text, output, COLOR_BOLD, heading);
    text_add_char(text, '\n');
}

static void add_counterexample(Context *cx, Text *text, const Output *output,
                               const Judgement *judgement) {
    Names names = {};
    NodeList tables = tables_of(cx, judgement->before);
    if (tables.count) {
        add_heading(text, output, tables.count == 1 ? "Table" : "Tables");
    }
    FOR_EACH(table, tables) { add_grid(text, &names, reference_run(cx, table), true); }
    if (judgement->had_wrong_estimates) {
        text_add(text,
                 "\nThe rule was given wrong estimates of rows, as it may be on any query.\n");
    }
    add_heading(text, output, "Before");
    text_add(text, tree_text(cx, &names, judgement->before));
    if (judgement->ruling != RULING_INVALID && judgement->ruling != RULING_CHANCE) {
        add_grid(text, &names, judgement->expected, false);
    }
    add_heading(text, output, "After");
    text_add(text, judgement->after ? tree_text(cx, &names, judgement->after) : "");
    if (judgement->fault) {
        text_format(text, "%s\n", judgement->fault);
    } else {
        add_grid(text, &names, judgement->found, false);
    }
    if (judgement->ruling == RULING_CHANCE) {
        add_grid(text, &names, judgement->expected, false);
    }
    text_add_char(text, '\n');
}

static void add_for_people(Context *cx, Text *text, const Output *output, const RuleCheck *check) {
    add_colored(text, output, check->verdict <= VERDICT_SKIPPED ? COLOR_GREEN : COLOR_RED,
                check->rule->name);
    switch (check->verdict) {
    case VERDICT_COUNTEREXAMPLE:
        text_format(text, ": counterexample; %s.\n", reason_of(&check->counterexample));
        add_counterexample(cx, text, output, &check->counterexample);
        break;
    case VERDICT_NEVER_MATCHED:
        text_format(text, ": never matched in %s plans. Give it an `example` on which it fires.\n",
                    count_text(cx, (double)check->attempts));
        break;
    case VERDICT_SKIPPED:
        text_format(text, ": %s; only rewrites of resolved logical plans get trials.\n",
                    check->rule->examples.count + check->rule->nevers.count ? "its examples hold"
                                                                            : "it has no example");
        break;
    default:
        text_format(text, ": no counterexample in %s trial%s%s\n",
                    count_text(cx, (double)check->matches), check->matches == 1 ? "" : "s",
                    check->example_faults[0] ? ", but:" : ".");
    }
    for (const char *line = check->example_faults; *line;) {
        size_t length = strcspn(line, "\n");
        text_add(text, "  ");
        text_add_printable(text, line, length);
        text_add_char(text, '\n');
        line += length + (line[length] == '\n');
    }
}

static void add_json_counterexample(Context *cx, Text *text, const Judgement *judgement) {
    Names names = {};
    add_json_string(text, "reason", reason_of(judgement));
    text_add(text, ",\"tables\":[");
    FOR_EACH(table, tables_of(cx, judgement->before)) {
        text_repeat(text, ',', text->data[text->length - 1] != '[');
        add_json_rows(text, &names, reference_run(cx, table));
    }
    text_add_char(text, ']');
    add_json_string(text, "before", tree_text(cx, &names, judgement->before));
    add_json_string(text, "after", judgement->after ? tree_text(cx, &names, judgement->after) : "");
    if (judgement->ruling == RULING_CHANCE) {
        add_json_key(text, "result");
        add_json_rows(text, &names, judgement->expected);
    }
    if (judgement->fault) {
        add_json_string(text, "fault", judgement->fault);
        return;
    }
    add_json_key(text, "expected");
    add_json_rows(text, &names, judgement->expected);
    add_json_key(text, "found");
    add_json_rows(text, &names, judgement->found);
}

void check_write(Context *cx, const RuleCheck *check, const Output *output) {
    Text text = text_make(cx);
    if (output->format != FORMAT_JSON) {
        add_for_people(cx, &text, output, check);
        output_flush(output, &text);
        return;
    }
    text_add_char(&text, '{');
    add_json_string(&text, "rule", check->rule->name);
    add_json_string(&text, "verdict", verdicts[check->verdict]);
    text_format(&text, ",\"matches\":%zu,\"attempts\":%zu", check->matches, check->attempts);
    if (check->example_faults[0]) {
        add_json_string(&text, "examples", check->example_faults);
    }
    if (check->verdict == VERDICT_COUNTEREXAMPLE) {
        add_json_counterexample(cx, &text, &check->counterexample);
    }
    text_add(&text, "}\n");
    output_flush(output, &text);
}
