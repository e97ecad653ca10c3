/* A firing's lines are marked by a diff, and a choice's by its operators. */
#include "render/plan_lines.h"

#include "render/diff.h"
#include "sql/notation.h"

static void note_operator(Text *text, void *lines, Node *plan) {
    PUSH(text->cx, *(PlanLines *)lines, (PlanLine){.plan = plan});
}

static const char *print_lines(Context *cx, Node *plan, PlanLines *lines) {
    Text text = text_make(cx);
    notation_add_tree(&text, &(Notation){.annotate = note_operator, .argument = lines}, plan,
                      notation_add_node);
    char *rest = string_copy(cx, text_string(&text));
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = strsep(&rest, "\n");
        size_t margin = strspn(line, " :+-");
        lines->items[i].margin = string_copy_bytes(cx, line, margin);
        lines->items[i].text = line + margin;
    }
    return text_string(&text);
}

PlanLines plan_lines(Context *cx, Node *plan, const Focus *focus) {
    PlanLines lines = {};
    print_lines(cx, plan, &lines);
    Map marked = {};
    FOR_EACH(changed, focus ? focus->operators : NO_NODES) {
        map_put(cx, &marked, (uintptr_t)changed, changed);
    }
    for (size_t i = 0; i < lines.count; i++) {
        lines.items[i].is_changed = map_get(&marked, (uintptr_t)lines.items[i].plan);
    }
    return lines;
}

void step_lines(Context *cx, const Step *step, PlanLines sides[2]) {
    sides[0] = sides[1] = (PlanLines){};
    if (!step->before) {
        sides[1] = plan_lines(cx, step->after, nullptr);
    } else if (step->kind == STEP_CHOICE) {
        Focus focus[2];
        step_focus(cx, step, focus);
        sides[0] = plan_lines(cx, step->before, &focus[0]);
        sides[1] = plan_lines(cx, step->after, &focus[1]);
    } else {
        const char *before = print_lines(cx, step->before, &sides[0]);
        Diff diff = diff_plans(cx, before, print_lines(cx, step->after, &sides[1]));
        for (size_t i = 0, before_at = 0, after_at = 0; i < diff.count; i++) {
            char mark = diff.items[i].mark;
            if (mark != '+') {
                sides[0].items[before_at++].is_changed = mark == '-';
            }
            if (mark != '-') {
                sides[1].items[after_at++].is_changed = mark == '+';
            }
        }
    }
}
