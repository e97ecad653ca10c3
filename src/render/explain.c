/* The modes of EXPLAIN, and those that only print trees and code. */
#include "render/explain.h"

#include "tree/properties.h"

static void add_plan(Text *text, Node *plan) {
    notation_add_tree(text, &(Notation){}, plan, notation_add_node);
}

CodegenStages stages_shown(Context *cx, Node *plan) {
    bool may_change = plan->kind == NODE_ADAPTIVE_SPARK_PLAN && !plan->adaptive_spark_plan.is_final;
    return may_change ? (CodegenStages){} : stages_find(cx, plan);
}

typedef struct Starred {
    Notation notation; /* first, so that a line finds the stages */
    const CodegenStages *stages;
} Starred;

static void add_starred_line(Text *text, Notation *notation, Node *plan) {
    const CodegenStage *stage = stage_of(((Starred *)notation)->stages, plan);
    if (stage) {
        text_format(text, "*(%d) ", stage->id);
    }
    notation_add_node(text, notation, plan);
}

void add_physical_tree(Text *text, Notation notation, Node *plan, const CodegenStages *stages) {
    notation_add_tree(text, &(&(Starred){notation, stages})->notation, plan, add_starred_line);
}

static void explain_simple(Text *text, const Journey *journey) {
    CodegenStages stages = stages_shown(text->cx, journey->physical);
    text_add(text, "== Physical Plan ==\n");
    add_physical_tree(text, (Notation){}, journey->physical, &stages);
}

/* The stages of the initial plan, where adaptive execution may still change it. */
static void explain_codegen(Text *text, const Journey *journey) {
    CodegenStages stages = stages_find(text->cx, journey->physical);
    size_t count = stages.all.count;
    text_format(text, "Found %zu WholeStageCodegen subtrees.\n", count);
    for (size_t i = 0; i < count; i++) {
        const CodegenStage *stage = stages.all.items[i];
        text_format(text, "%s== Subtree %d / %zu ==\n", i ? "\n" : "", stage->id, count);
        Starred starred = {.stages = &stages};
        for (size_t depth = 0; depth < stage->operators.count; depth++) {
            text_repeat(text, ' ', depth ? 3 * (depth - 1) : 0);
            text_add(text, depth ? "+- " : "");
            add_starred_line(text, &starred.notation,
                             stage->operators.items[stage->operators.count - 1 - depth]);
            text_add_char(text, '\n');
        }
        text_add(text, "\nGenerated code:\n");
        text_add(text, stage_source(text->cx, stage));
    }
}

static void explain_extended(Text *text, const Journey *journey) {
    Context *cx = text->cx;
    text_add(text, "== Parsed Logical Plan ==\n");
    add_plan(text, journey->parsed);

    text_add(text, "\n== Analyzed Logical Plan ==\n");
    NodeList columns = plan_output(cx, journey->analyzed);
    for (size_t i = 0; i < columns.count; i++) {
        notation_add_template(text, &(Notation){}, columns.items[i], "{name}: {type}");
        text_add(text, i + 1 < columns.count ? ", " : "\n");
    }
    add_plan(text, journey->analyzed);

    text_add(text, "\n== Optimized Logical Plan ==\n");
    add_plan(text, journey->optimized);
    text_add_char(text, '\n');
    explain_simple(text, journey);
}

static const ExplainMode modes[] = {
    {"simple", explain_simple, false, false},       {"extended", explain_extended, false, false},
    {"formatted", explain_formatted, false, false}, {"cost", explain_cost, true, false},
    {"codegen", explain_codegen, false, false},     {"analyze", explain_analyze, false, true},
};

const ExplainMode *explain_mode_named(Context *cx, const char *name) {
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (names_equal(modes[i].name, name)) {
            return &modes[i];
        }
    }
    Text known = text_make(cx);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        text_format(&known, "%s%s", i ? ", " : "", modes[i].name);
    }
    raise_error(cx, "INVALID_EXPLAIN_MODE", "There is no explain mode `%s`. The modes are %s.",
                name, text_string(&known));
}
