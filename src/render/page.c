/* The steps as JSON, within the files of page/. The browser lays the figures out, so that a step
 * costs a few hundred bytes and no run of Graphviz. Steps share most of their lines and labels:
 * each such value is written once, in "shared", and elsewhere as its place there. */
#include "render/page.h"

#include "base/system.h"
#include "exec/exec.h"
#include "render/explain.h"
#include "render/label.h"
#include "render/plan_lines.h"
#include "render/wrap.h"

#include <xxhash.h>

enum {
    LINE_WIDTH = 32,
    MOST_IN_WHOLE_PLAN = 400,
    MOST_BYTES = 100 << 20,
};

typedef struct Shared {
    const char *value;
    size_t place;
    struct Shared *next; /* with the same hash */
} Shared;

typedef struct Page {
    Context *cx;
    Diagrams diagrams;
    Text json, shared;
    Map places;
    size_t shared_count;
    Arena *lasting, *scratch; /* the second is for the text of one step's plans */
} Page;

static void add_separator(Text *text) {
    text_repeat(text, ',', text->length && !strchr("[{:", text->data[text->length - 1]));
}

static void add_string(Text *text, const char *string) {
    add_separator(text);
    text_add_json(text, string, strlen(string));
}

static void add_number(Text *text, const char *key, double number) {
    if (number != 0) {
        add_json_key(text, key);
        text_format(text, "%.9g", number);
    }
}

static void add_optional(Text *text, const char *key, const char *string) {
    if (string && *string) {
        add_json_string(text, key, string);
    }
}

static void open_field(Text *text, const char *key, char bracket) {
    add_json_key(text, key);
    text_add_char(text, bracket);
}

static void open_item(Text *text, char bracket) {
    add_separator(text);
    text_add_char(text, bracket);
}

/* Adds the place of `value` to `text`. It is a plain string, or else JSON. */
static void add_place(Page *page, Text *text, const char *value, bool is_string) {
    Context *cx = page->cx;
    uint64_t hash = XXH3_64bits(value, strlen(value)) << 1 | is_string;
    Shared *first = map_get(&page->places, hash);
    Shared *shared = first;
    while (shared && strcmp(shared->value, value) != 0) {
        shared = shared->next;
    }
    if (!shared) {
        Arena *own = use_arena(cx, page->lasting);
        shared = NEW(cx, Shared);
        *shared = (Shared){string_copy(cx, value), page->shared_count++, first};
        map_put(cx, &page->places, hash, shared);
        cx->arena = own;
        text_repeat(&page->shared, ',', shared->place > 0);
        if (is_string) {
            text_add_json(&page->shared, value, strlen(value));
        } else {
            text_add(&page->shared, value);
        }
    }
    add_separator(text);
    text_add_int(text, (int64_t)shared->place);
}

static void add_shared(Page *page, Text *text, Text *json) {
    add_place(page, text, text_string(json), false);
}

static void add_shared_string(Page *page, Text *text, const char *string) {
    add_place(page, text, string, true);
}

/* ---- Figures and lines ---- */

static void add_label(Page *page, const Box *box) {
    Label label = label_of(page->cx, &page->diagrams.style, box, LINE_WIDTH);
    Text value = text_make(page->cx);
    text_add_char(&value, '{');
    add_json_string(&value, "title", label.title);
    add_number(&value, "isSymbol", label.is_symbol);
    add_number(&value, "category", box->caption.category);
    add_optional(&value, "form", (const char *[]){nullptr, "folded", "expression"}[box->form]);
    open_field(&value, "lines", '[');
    for (size_t i = 0; i <= label.lines.count; i++) {
        LabelLine line = i ? label.lines.items[i - 1] : label.beside;
        open_item(&value, '[');
        add_string(&value, line.text);
        text_add(&value, line.is_stressed ? ",1]" : "]");
    }
    text_add(&value, "]}");
    add_json_key(&page->json, "label");
    add_shared(page, &page->json, &value);
}

static void add_figure(Page *page, const Diagrams *diagrams, const Panel *panel) {
    Text *json = &page->json;
    Arena *own = use_arena(
        page->cx, page->lasting); /* nodes keep the properties and estimates that it asks for */
    Boxes boxes = figure_of(page->cx, diagrams, panel);
    page->cx->arena = own;
    open_field(json, "boxes", '[');
    for (size_t i = 0; i < boxes.count; i++) {
        const Box *box = boxes.items[i];
        open_item(json, '{');
        add_label(page, box);
        add_number(json, "parent", box->parent ? (double)box->parent->number : 0);
        add_number(json, "source", box->source ? (double)box->source->number : 0);
        add_optional(json, "mark", (const char *[]){nullptr, "matched", "added"}[box->mark]);
        add_optional(json, "region", box->region ? box->region->title : nullptr);
        add_number(json, "isSubquery", box->is_subquery);
        add_optional(json, "edge", box->edge_text);
        add_optional(json, "actual", box->actual_rows);
        add_number(json, "weight", box->edge_width == 1 ? 0 : (int)(box->edge_width * 4) / 4.0);
        text_add_char(json, '}');
    }
    text_add_char(json, ']');
}

/* The text is a shared list of margins and operators in turn. */
static void add_lines(Page *page, PlanLines lines) {
    Text *json = &page->json;
    Text value = text_make(page->cx);
    text_add_char(&value, '[');
    open_field(json, "changed", '[');
    for (size_t i = 0; i < lines.count; i++) {
        add_shared_string(page, &value, lines.items[i].margin);
        add_shared_string(page, &value, lines.items[i].text);
        if (lines.items[i].is_changed) {
            add_separator(json);
            text_add_int(json, (int64_t)i);
        }
    }
    text_add_char(json, ']');
    text_add_char(&value, ']');
    add_json_key(json, "text");
    add_shared(page, json, &value);
}

static void add_side(Page *page, const Panel *panel, PlanLines lines) {
    Diagrams diagrams = page->diagrams;
    if (!panel->focus.top && !diagrams.style.most_operators) {
        diagrams.style.most_operators = MOST_IN_WHOLE_PLAN;
    }
    open_item(&page->json, '{');
    add_optional(&page->json, "title", panel->title);
    add_lines(page, lines);
    add_figure(page, &diagrams, panel);
    text_add_char(&page->json, '}');
}

/* ---- Steps ---- */

static void add_rule(Page *page, const Rule *rule) {
    Text value = text_make(page->cx);
    text_add_char(&value, '{');
    add_json_string(&value, "doc", rule->doc);
    add_json_string(&value, "source", rule->source);
    add_json_string(&value, "place", string_format(page->cx, "%s:%d", rule->file, rule->line));
    text_add_char(&value, '}');
    add_json_key(&page->json, "rule");
    add_shared(page, &page->json, &value);
}

static void add_bindings(Page *page, BindingList bindings) {
    Text *json = &page->json;
    open_field(json, "bindings", '[');
    for (size_t i = 0; i < bindings.count; i++) {
        open_item(json, '[');
        add_string(json, bindings.items[i].name);
        add_shared_string(page, json, binding_text(page->cx, &bindings.items[i]));
        text_add_char(json, ']');
    }
    text_add_char(json, ']');
}

static void add_candidates(Page *page, const Step *step) {
    Context *cx = page->cx;
    Text *json = &page->json;
    const Decision *decision = step->decision;
    open_field(json, "candidates", '[');
    for (size_t i = 0; i < decision->candidate_count; i++) {
        const Candidate *candidate = &decision->candidates[i];
        open_item(json, '{');
        add_json_string(json, "name", candidate_name(cx, decision, candidate));
        add_json_string(json, "cost", candidate_cost(cx, candidate));
        add_number(json, "share", candidate_share(decision, candidate));
        add_optional(json, "reason", candidate->reason);
        if (candidate->plan && candidate->outcome == OUTCOME_LOST) {
            Panel panel = {candidate->plan, "lost", .focus = candidate_focus(cx, step, candidate)};
            add_json_key(json, "side");
            add_side(page, &panel, plan_lines(cx, candidate->plan, &panel.focus));
        }
        text_add_char(json, '}');
    }
    text_add_char(json, ']');
}

static void add_measures(Page *page, PlanLines lines) {
    Context *cx = page->cx;
    Text *json = &page->json;
    const Journey *journey = page->diagrams.journey;
    open_field(json, "changes", '[');
    for (size_t i = 0; i < journey->changes.count; i++) {
        add_string(json, journey->changes.items[i]);
    }
    text_add_char(json, ']');
    open_field(json, "measures", '[');
    for (size_t i = 0; i < lines.count; i++) {
        Node *plan = lines.items[i].plan;
        const OperatorMeasure *measure = execution_measure(cx, journey->execution, plan);
        if (measure && !is_query_stage(plan)) {
            Notation notation = diagram_notation(&page->diagrams);
            Caption caption = caption_of(cx, &(DiagramStyle){}, &notation, plan);
            double estimated = plan_estimate(cx, plan).rows;
            open_item(json, '{');
            add_json_string(
                json, "name",
                caption.category == CATEGORY_SCAN
                    ? printable(cx, string_format(cx, "%s %s", caption.title, caption.note))
                    : caption.title);
            add_json_string(json, "operator", lines.items[i].text);
            add_json_string(json, "estimated", count_text(cx, estimated));
            add_json_string(json, "actual", count_text(cx, (double)measure->rows));
            add_number(json, "error",
                       measure->filtered ? 0 : q_error(estimated, (double)measure->rows));
            add_json_string(json, "time", duration_text(cx, measure->nanoseconds));
            text_add_char(json, '}');
        }
    }
    text_add_char(json, ']');
}

static void add_generated_code(Page *page, const CodegenStages *stages) {
    open_field(&page->json, "code", '[');
    for (size_t i = 0; i < stages->all.count; i++) {
        add_string(&page->json, stage_source(page->cx, stages->all.items[i]));
    }
    text_add_char(&page->json, ']');
}

static void add_step(Page *page, const Step *step) {
    static const char *const kinds[] = {"plan", "firing", "choice", "run", "error"};
    Context *cx = page->cx;
    Text *json = &page->json;
    open_item(json, '{');
    add_json_string(json, "kind", kinds[step->kind]);
    add_json_string(json, "phase", phase_name(step->phase));
    add_json_string(json, "title", step->title);
    add_json_string(json, "reason", step->reason);
    add_optional(json, "batch", step->batch);
    add_number(json, "number", (double)step->number);
    add_number(json, "isPartial", step->is_partial);
    if (step->rule) {
        add_rule(page, step->rule);
    }
    add_bindings(page, step->bindings);

    cx->arena = step->before ? page->scratch : page->lasting;
    Panel panels[2];
    PlanLines lines[2];
    size_t count = panels_of_step(cx, step, panels);
    step_lines(cx, step, lines);
    open_field(json, "sides", '[');
    for (size_t i = 0; i < count; i++) {
        add_side(page, &panels[i], lines[2 - count + i]);
    }
    text_add_char(json, ']');
    if (step->decision) {
        add_candidates(page, step);
    } else if (step->kind == STEP_RUN) {
        add_measures(page, lines[1]);
    } else if (step->stages) {
        add_generated_code(page, step->stages);
    }
    text_add_char(json, '}');
    cx->arena = page->lasting;
    arena_reset(page->scratch);
}

/* ---- The page ---- */

static void add_theme(Text *json, const Theme *theme) {
    open_item(json, '{');
    add_json_string(json, "background", theme->background);
    add_json_string(json, "ink", theme->ink);
    add_json_string(json, "faint", theme->faint);
    add_json_string(json, "matched", theme->matched);
    add_json_string(json, "added", theme->added);
    open_field(json, "categories", '[');
    for (size_t i = 0; i < CATEGORY_COUNT; i++) {
        open_item(json, '{');
        add_json_string(json, "fill", theme->categories[i].fill);
        add_json_string(json, "border", theme->categories[i].border);
        add_optional(json, "kind",
                     i == CATEGORY_SCAN       ? "scan"
                     : i == CATEGORY_JOIN     ? "join"
                     : i == CATEGORY_EXCHANGE ? "exchange"
                                              : nullptr);
        text_add_char(json, '}');
    }
    text_add(json, "]}");
}

static void add_trace(Page *page, Timeline timeline) {
    Context *cx = page->cx;
    Text *json = &page->json;
    const Journey *journey = page->diagrams.journey;
    text_add_char(json, '{');
    add_json_string(json, "sql", journey->sql ? journey->sql : "");
    add_number(json, "isDark", page->diagrams.style.dark);
    if (journey->optimized) {
        add_json_string(json, "costModel", planning_record(cx)->cost_model);
        add_json_string(json, "costUnit", planning_record(cx)->cost_unit);
    }
    open_field(json, "themes", '[');
    add_theme(json, theme_of(&(DiagramStyle){}));
    add_theme(json, theme_of(&(DiagramStyle){.dark = true}));
    text_add_char(json, ']');
    open_field(json, "steps", '[');
    for (size_t i = 0; i < timeline.count; i++) {
        check_cancelled(cx);
        add_step(page, &timeline.items[i]);
        if (json->length + page->shared.length > MOST_BYTES) {
            raise_error(
                cx, "TRACE_TOO_LARGE",
                "The page passes %d MB at step %zu of %zu. `planlab step` has no such limit.",
                MOST_BYTES >> 20, i + 1, timeline.count);
        }
    }
    text_format(json, "],\"shared\":[%s]}", text_string(&page->shared));
}

/* Within a script, only a `<` can start what ends it. In JSON it is always part of a string. */
static void add_script_json(Text *html, const char *json) {
    while (*json) {
        size_t plain = strcspn(json, "<");
        text_add_bytes(html, json, plain);
        text_add(html, json[plain] ? "\\u003c" : "");
        json += plain + (json[plain] != '\0');
    }
}

static const char *page_file(Context *cx, const char *name) {
    Text text = file_read(cx, installed_path(cx, string_format(cx, "share/planlab/page/%s", name)));
    return text_string(&text);
}

/* In page.html, {{trace}} stands for the JSON, and any other {{name}} for that file. */
void page_write(Context *cx, const Journey *journey, Timeline timeline, const DiagramStyle *style,
                const Output *output) {
    const char *rest = page_file(cx, "page.html");
    Page page = {cx,
                 diagrams_of(cx, journey, style),
                 text_make(cx),
                 text_make(cx),
                 .lasting = cx->arena,
                 .scratch = arena_child(cx, cx->arena)};
    add_trace(&page, timeline);
    Text html = text_make(cx);
    for (const char *slot; (slot = strstr(rest, "{{"));) {
        const char *name = string_copy_bytes(cx, slot + 2, strcspn(slot + 2, "}"));
        text_add_bytes(&html, rest, (size_t)(slot - rest));
        if (strcmp(name, "trace") == 0) {
            add_script_json(&html, text_string(&page.json));
        } else {
            text_add(&html, page_file(cx, name));
        }
        rest = slot + strlen(name) + strlen("{{}}");
    }
    text_add(&html, rest);
    output_flush(output, &html);
}
