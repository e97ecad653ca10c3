/* Each step is a short diff for people, or a line of JSON. */
#include "render/steps.h"

#include "render/diff.h"
#include "render/wrap.h"
#include "sql/notation.h"

typedef struct Listing {
    Text text;
    const Output *output;
} Listing;

/* The changed lines, each with the line above and the line below. */
static void add_diff(Listing *listing, Diff diff) {
    Text *text = &listing->text;
    bool skipped = false;
    for (size_t i = 0; i < diff.count; i++) {
        char mark = diff.items[i].mark;
        if (mark == ' ' && (i == 0 || diff.items[i - 1].mark == ' ') &&
            (i + 1 == diff.count || diff.items[i + 1].mark == ' ')) {
            text_add(text, skipped ? "" : "     ...\n");
            skipped = true;
            continue;
        }
        skipped = false;
        add_colored(text, listing->output,
                    mark == ' '   ? COLOR_DIM
                    : mark == '+' ? COLOR_GREEN
                                  : COLOR_RED,
                    string_format(text->cx, "   %c %s", mark, diff.items[i].text));
        text_add_char(text, '\n');
    }
}

static void add_for_people(Listing *listing, const Step *step) {
    Text *text = &listing->text;
    Context *cx = text->cx;
    text_format(text, "\n%zu. ", step->number);
    add_colored(text, listing->output, COLOR_BOLD, step->title);
    text_format(text, " (%s)\n", step->batch);
    if (*step->reason) {
        text_format(text, "   %s\n", printable(cx, step->reason));
    }
    add_diff(listing,
             step->kind == STEP_FIRING
                 ? diff_plans(cx, plan_text(cx, step->before), plan_text(cx, step->after))
                 : diff_plans(cx, node_text(cx, step->matched), node_text(cx, step->replacement)));
}

static void add_json(Listing *listing, const Step *step) {
    Text *text = &listing->text;
    Context *cx = text->cx;
    text_format(text, "{\"step\":%zu", step->number);
    add_json_string(text, "phase", phase_name(step->phase));
    add_json_string(text, "batch", step->batch);
    add_json_string(text, "rule", step->title);
    add_json_string(text, "reason", step->reason);
    add_json_string(text, "matched", node_text(cx, step->matched));
    add_json_string(text, "replacement", node_text(cx, step->replacement));
    text_add(text, ",\"bindings\":{");
    for (size_t i = 0; i < step->bindings.count; i++) {
        const Binding *binding = &step->bindings.items[i];
        add_json_string(text, binding->name, binding_text(cx, binding));
    }
    text_add_char(text, '}');
    if (step->kind == STEP_FIRING) {
        add_json_string(text, "before", plan_text(cx, step->before));
        add_json_string(text, "after", plan_text(cx, step->after));
        text_add(text, step->is_partial ? ",\"partial\":true" : "");
    }
    text_add(text, "}\n");
}

static void add_heading(Listing *listing, const char *heading, Node *plan) {
    Text *text = &listing->text;
    if (listing->output->format != FORMAT_JSON) {
        add_colored(text, listing->output, COLOR_BOLD,
                    string_format(text->cx, "== %s ==", heading));
        text_format(text, "\n%s", plan ? plan_text(text->cx, plan) : "");
    }
}

/* The end of a phase is where the next one's heading goes. */
static void add_phase_end(Listing *listing, const Step *step) {
    static const char *const headings[] = {"Analysis", "Optimization", "Planning", "Physical Plan"};
    if (step->phase == PHASE_PARSED) {
        add_heading(listing, "Parsed Logical Plan", step->after);
    }
    text_repeat(&listing->text, '\n', listing->output->format != FORMAT_JSON);
    add_heading(listing, headings[step->phase],
                step->phase == PHASE_PHYSICAL ? step->after : nullptr);
}

void steps_write(Context *cx, Timeline timeline, const Output *output) {
    Listing listing = {.text = text_make(cx), .output = output};
    Arena *lasting = use_arena(cx, arena_child(cx, cx->arena));
    for (size_t i = 0; i < timeline.count; i++) {
        const Step *step = &timeline.items[i];
        check_cancelled(cx);
        if (step->before) {
            (output->format == FORMAT_JSON ? add_json : add_for_people)(&listing, step);
        } else if (step->kind == STEP_PLAN && !step->stages) {
            add_phase_end(&listing, step);
        }
        output_flush(output, &listing.text);
        arena_reset(cx->arena);
    }
    cx->arena = lasting;
}
