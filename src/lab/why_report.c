/* What `why` has found, for people or as a line of JSON each. */
#include "lab/why.h"
#include "render/wrap.h"
#include "sql/notation.h"

enum { MOST_LINES = 5, MOST_BYTES = 240, MOST_NODES = 5000 };

typedef struct Report {
    Text text;
    const Output *output;
    const Rule *rule;
    const RuleBatch *batch;
} Report;

static const char *tree_text(Context *cx, Node *node) {
    if (is_plan(node)) {
        return node->size > MOST_NODES ? node_text(cx, node) : plan_text(cx, node);
    }
    return node->size > MOST_NODES ? string_format(cx, "%s (%u nodes)", node_name(node), node->size)
                                   : node_text(cx, node);
}

/* An expression's type is often what a guard is about. */
static const char *value_of(Context *cx, const Binding *binding) {
    NodeList nodes = binding->shape->form == SHAPE_ITEM ? binding_nodes(cx, binding) : NO_NODES;
    if (nodes.count && is_expr(nodes.items[0]) && node_resolved(nodes.items[0])) {
        return string_format(cx, "%s : %s", tree_text(cx, nodes.items[0]),
                             type_name(cx, nodes.items[0]->type));
    }
    return binding_text(cx, binding);
}

static const char *failure_of(Context *cx, const Attempt *attempt) {
    if (attempt->was_declined) {
        return "this has no value: a number overflows, or a constant doesn't fit its SQL type";
    }
    switch (attempt->failed->kind) {
    case TEST_RESULT:
        return "the result equals what it matched";
    case TEST_GUARD:
        return attempt->subject ? "this pattern in a guard doesn't match" : "this guard is false";
    default:
        return attempt->subject
                   ? string_format(cx, "this pattern doesn't match the %s that it meets",
                                   node_name(attempt->subject))
                   : "this pattern doesn't match";
    }
}

static const char *kinds_of(Context *cx, const Rule *rule) {
    Text text = text_make(cx);
    for (size_t i = 0; i < rule->root_count; i++) {
        text_add(&text, i == 0 ? "" : i + 1 < rule->root_count ? ", " : " or ");
        text_add(&text, node_schemas[rule->roots[i]].name);
    }
    return text_string(&text);
}

static const char *sentence_of(Context *cx, const Report *report, const Finding *finding) {
    const TraceEvent *cause = finding->cause;
    const char *batch = report->batch->name;
    switch (finding->kind) {
    case FINDING_FIRED:
        return report->rule->is_strategy ? "It proposed a plan for" : "It rewrote";
    case FINDING_DISABLED:
        return "It is disabled, by --disable or spark.sql.optimizer.excludedRules.";
    case FINDING_REMOVED:
        return string_format(cx, "It would have fired, but %s (batch %s) changed this first:",
                             cause->rule->name, cause->batch->name);
    case FINDING_LATE:
        if (cause->batch == report->batch) {
            return string_format(
                cx, "It would fire on what %s makes, but the batch %s tries each node once:",
                cause->rule->name, batch);
        }
        return string_format(cx,
                             "Its shape appears only after the batch %s, when %s (batch %s) makes",
                             batch, cause->rule->name, cause->batch->name);
    case FINDING_UNTRIED:
        return "It was not run here, where it would fire:";
    case FINDING_MISSED:
        return "It came close on";
    case FINDING_FAILED:
        return "The query fails:";
    default:
        return report->rule->pass
                   ? "It is written in C, and left the plan as it was."
                   : string_format(cx, "Its pattern starts from %s, and the plan never holds one.",
                                   kinds_of(cx, report->rule));
    }
}

/* Indented, with `label` before the first line, and cut short. */
static void add_block(Text *text, const char *label, const char *lines, int most_lines) {
    for (int count = 0; *lines; count++) {
        size_t length = strcspn(lines, "\n");
        size_t shown = MIN(length, (size_t)MOST_BYTES);
        while (shown < length && is_continuation_byte(lines[shown])) {
            shown++;
        }
        text_format(text, "  %*s", (int)strlen(label), count ? "" : label);
        if (count == most_lines) {
            text_add(text, "...\n");
            return;
        }
        text_add_printable(text, lines, shown);
        text_add(text, shown < length ? "...\n" : "\n");
        lines += length + (lines[length] == '\n');
    }
}

static void add_failed_test(Context *cx, Report *report, const Attempt *attempt) {
    Text *text = &report->text;
    const RuleTest *test = attempt->failed;
    add_colored(text, report->output, COLOR_BOLD,
                string_format(cx, "%s:%d:%d: ", printable(cx, report->rule->file), test->line,
                              test->column));
    text_format(text, "%s\n", failure_of(cx, attempt));
    text_add_caret(text, report->rule->source, test->span);
}

static void add_for_people(Context *cx, Report *report, const Finding *finding) {
    Text *text = &report->text;
    text_format(text, "\n%s\n", sentence_of(cx, report, finding));
    if (finding->node) {
        add_block(text, "   ", tree_text(cx, finding->node), MOST_LINES);
    }
    if (finding->holder && is_expr(finding->node)) {
        add_block(text, "in ", node_text(cx, finding->holder), 1);
    }
    if (finding->kind == FINDING_FIRED) {
        add_block(text, "=> ", tree_text(cx, finding->result), MOST_LINES);
    }
    if (finding->note) {
        add_block(text, "",
                  finding->kind == FINDING_FAILED ? finding->note
                                                  : string_format(cx, "(%s)", finding->note),
                  4 * MOST_LINES);
    }
    if (finding->kind == FINDING_REMOVED) {
        text_format(text, "%s rewrote\n", finding->cause->rule->name);
        add_block(text, "   ", tree_text(cx, finding->cause->matched), MOST_LINES);
        add_block(text, "=> ", tree_text(cx, finding->cause->replacement), MOST_LINES);
    }
    if (finding->kind != FINDING_MISSED) {
        return;
    }
    add_failed_test(cx, report, &finding->attempt);
    for (size_t i = 0; i < finding->attempt.bindings.count; i++) {
        const Binding *binding = &finding->attempt.bindings.items[i];
        const char *value = value_of(cx, binding);
        add_block(text, string_format(cx, "%s = ", binding->name), *value ? value : "\"\"", 1);
    }
}

static void add_json(Context *cx, Report *report, const Finding *finding) {
    static const char *const kinds[] = {"fired",   "disabled", "removed", "late",
                                        "untried", "missed",   "absent",  "failed"};
    Text *text = &report->text;
    text_add_char(text, '{');
    add_json_string(text, "rule", report->rule->name);
    add_json_string(text, "finding", kinds[finding->kind]);
    if (finding->node) {
        add_json_string(text, "node", tree_text(cx, finding->node));
    }
    if (finding->result) {
        add_json_string(text, "result", tree_text(cx, finding->result));
    }
    if (finding->cause) {
        add_json_string(text, "by_rule", finding->cause->rule->name);
        add_json_string(text, "by_batch", finding->cause->batch->name);
    }
    if (finding->note) {
        add_json_string(text, "note", finding->note);
    }
    const RuleTest *test = finding->attempt.failed;
    if (test) {
        add_json_string(text, "file", report->rule->file);
        text_format(text, ",\"line\":%d,\"column\":%d", test->line, test->column);
        add_json_string(text, "test",
                        string_copy_bytes(cx, report->rule->source + test->span.start,
                                          test->span.end - test->span.start));
        add_json_string(text, "reason", failure_of(cx, &finding->attempt));
    }
    text_add(text, ",\"bindings\":{");
    for (size_t i = 0; i < finding->attempt.bindings.count; i++) {
        const Binding *binding = &finding->attempt.bindings.items[i];
        add_json_string(text, binding->name, binding_text(cx, binding));
    }
    text_add(text, "}}\n");
}

static void add_verdict(Context *cx, Report *report, size_t firings, size_t listed) {
    const Rule *rule = report->rule;
    add_colored(&report->text, report->output, COLOR_BOLD, rule->name);
    text_format(&report->text, " (%s:%d) ", printable(cx, rule->file), rule->line);
    if (firings == 0) {
        text_add(&report->text, "did not fire.\n");
    } else if (firings == 1) {
        text_add(&report->text, "fired once.\n");
    } else {
        text_format(&report->text, "fired %zu times%s.\n", firings,
                    listed < firings ? "; these are the first" : "");
    }
}

void why_write(Context *cx, const Findings *findings, const Output *output) {
    Report report = {text_make(cx), output, findings->scheduled->rule, findings->scheduled->batch};
    bool is_json = output->format == FORMAT_JSON;
    if (!is_json) {
        add_verdict(cx, &report, findings->firings, findings->list.count);
    }
    for (size_t i = 0; i < findings->list.count; i++) {
        (is_json ? add_json : add_for_people)(cx, &report, &findings->list.items[i]);
    }
    output_flush(output, &report.text);
}
