/* Long lines wrap, and what two versions of a line have in common shrinks to its ends. */
#include "render/step_views.h"

#include "render/plan_lines.h"
#include "render/wrap.h"

enum { NARROWEST = 20, KEPT_AROUND = 24, MOST_BINDING_LINES = 3 };

typedef struct Sheet {
    Context *cx;
    Text text;
    const Output *output;
    size_t width;
} Sheet;

static const Color plain = 0;

static void add_line(Sheet *sheet, Color color, const char *line) {
    if (color) {
        add_colored(&sheet->text, sheet->output, color, line);
    } else {
        text_add(&sheet->text, line);
    }
    text_add_char(&sheet->text, '\n');
}

/* `lead` starts the first line, and as many spaces the others. The text must be printable. */
static void add_wrapped(Sheet *sheet, Color color, const char *lead, const char *rest,
                        size_t most) {
    size_t indent = width_of(lead);
    size_t room = MAX(sheet->width, indent + 2) - indent;
    size_t line = 0;
    do {
        bool is_cut = ++line == most && rest[fitting_length(rest, room)];
        size_t length = is_cut ? fitting_length(rest, room - 1) : wrapped_length(rest, room);
        add_line(sheet, color,
                 string_format(sheet->cx, "%s%*s%.*s%s", line == 1 ? lead : "",
                               line == 1 ? 0 : (int)indent, "", (int)length, rest,
                               is_cut ? "…" : ""));
        rest += length + strspn(rest + length, " ");
    } while (*rest && line < most);
}

/* Each line keeps its indentation when it wraps. */
static void add_paragraphs(Sheet *sheet, Color color, const char *string) {
    for (char *rest = string_copy(sheet->cx, string); rest && *rest;) {
        char *line = strsep(&rest, "\n");
        for (char *at = line; (at = strpbrk(at, "\t\r"));) {
            *at = ' ';
        }
        size_t indent = MIN(strspn(line, " "), sheet->width / 2);
        add_wrapped(sheet, color, string_copy_bytes(sheet->cx, line, indent),
                    printable(sheet->cx, line + indent), SIZE_MAX);
    }
}

/* ---- Plans ---- */

/* The margin loses the `shared` columns that all shown lines have, and more if it crowds out the
 * text. */
static void add_plan_line(Sheet *sheet, char mark, const PlanLine *line, size_t shared,
                          size_t most) {
    const char *margin = line->margin + shared;
    size_t excess = MAX(strlen(margin), sheet->width / 2) - sheet->width / 2;
    Color color = mark == '+' ? COLOR_GREEN : mark == '-' ? COLOR_RED : plain;
    add_wrapped(sheet, color, string_format(sheet->cx, "%c %s", mark, margin + excess), line->text,
                most);
}

static void add_plan(Sheet *sheet, PlanLines lines, char mark, size_t most) {
    for (size_t i = 0; i < lines.count; i++) {
        add_plan_line(sheet, lines.items[i].is_changed ? mark : (char)' ', &lines.items[i], 0,
                      most);
    }
}

/* ---- The diff ---- */

typedef struct DiffRow {
    char mark;
    PlanLine line;
} DiffRow;

typedef ARRAY(DiffRow) DiffRows;

/* A choice's other lines are logical on one side and physical on the other, so none is kept. */
static DiffRows merge_sides(Context *cx, const PlanLines sides[2], bool keeps) {
    DiffRows rows = {};
    size_t at[2] = {0, 0};
    while (at[0] < sides[0].count || at[1] < sides[1].count) {
        for (int side = 0; side < 2; side++) {
            for (; at[side] < sides[side].count; at[side]++) {
                const PlanLine *line = &sides[side].items[at[side]];
                if (line->is_changed) {
                    PUSH(cx, rows, (DiffRow){"-+"[side], *line});
                } else if (keeps) {
                    break;
                }
            }
        }
        if (at[1] < sides[1].count) {
            PUSH(cx, rows, (DiffRow){' ', sides[1].items[at[1]]});
        }
        at[0]++, at[1]++;
    }
    return rows;
}

/* Keeps the operator's name, and some words on either side of the bytes from `head` up to `tail`
 * before the end. */
static const char *abridged(Context *cx, const char *text, size_t head, size_t tail) {
    size_t length = strlen(text);
    size_t name = strcspn(text, " ");
    size_t start = head > name + 2 * (size_t)KEPT_AROUND ? head - KEPT_AROUND : 0;
    size_t end = tail > 2 * (size_t)KEPT_AROUND ? length - tail + KEPT_AROUND : length;
    while (start && start < head &&
           (is_continuation_byte(text[start]) || !strchr(" ,", text[start - 1]))) {
        start++;
    }
    while (end < length && end > length - tail && !strchr(" ,", text[end])) {
        end--;
    }
    while (is_continuation_byte(text[start])) {
        start--;
    }
    while (is_continuation_byte(text[end])) {
        end++;
    }
    return string_format(cx, "%.*s%s%.*s%s", start ? (int)name : 0, text, start ? " … " : "",
                         (int)(end - start), text + start, end < length ? " …" : "");
}

static void abridge_pair(Sheet *sheet, PlanLine *old, PlanLine *new) {
    size_t old_length = strlen(old->text);
    size_t new_length = strlen(new->text);
    size_t shorter = MIN(old_length, new_length);
    size_t head = 0;
    while (head < shorter && old->text[head] == new->text[head]) {
        head++;
    }
    size_t tail = 0;
    while (head + tail < shorter &&
           old->text[old_length - 1 - tail] == new->text[new_length - 1 - tail]) {
        tail++;
    }
    if (shorter > sheet->width) {
        old->text = abridged(sheet->cx, old->text, head, tail);
        new->text = abridged(sheet->cx, new->text, head, tail);
    }
}

/* In a run of as many added lines as removed ones, each is a version of its counterpart. */
static void abridge_rows(Sheet *sheet, DiffRows rows) {
    for (size_t i = 0; i < rows.count;) {
        size_t counts[2] = {0, 0};
        size_t first = i;
        for (int side = 0; side < 2; side++) {
            for (; i < rows.count && rows.items[i].mark == "-+"[side]; i++) {
                counts[side]++;
            }
        }
        for (size_t j = first; counts[0] == counts[1] && j < first + counts[0]; j++) {
            abridge_pair(sheet, &rows.items[j].line, &rows.items[j + counts[0]].line);
        }
        i += i == first;
    }
}

static bool is_near_change(DiffRows rows, size_t i) {
    return rows.items[i].mark != ' ' || (i > 0 && rows.items[i - 1].mark != ' ') ||
           (i + 1 < rows.count && rows.items[i + 1].mark != ' ');
}

static void add_diff(Sheet *sheet, DiffRows rows) {
    abridge_rows(sheet, rows);
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < rows.count; i++) {
        shared = is_near_change(rows, i) ? MIN(shared, strlen(rows.items[i].line.margin)) : shared;
    }
    if (shared == SIZE_MAX) {
        add_paragraphs(sheet, COLOR_DIM, "The plan prints as before.");
        return;
    }
    for (size_t i = 0; i < rows.count; i++) {
        const DiffRow *row = &rows.items[i];
        if (is_near_change(rows, i)) {
            add_plan_line(sheet, row->mark, &row->line, shared, row->mark == ' ' ? 1 : SIZE_MAX);
        } else if (i == 0 || is_near_change(rows, i - 1)) {
            add_line(sheet, COLOR_DIM, "  …");
        }
    }
}

/* ---- Views ---- */

static void add_bindings(Sheet *sheet, BindingList bindings) {
    Context *cx = sheet->cx;
    size_t widest = 0;
    for (size_t i = 0; i < bindings.count; i++) {
        widest = MAX(widest, MIN(strlen(bindings.items[i].name), sheet->width / 3));
    }
    for (size_t i = 0; i < bindings.count; i++) {
        text_repeat(&sheet->text, '\n', i == 0);
        add_wrapped(
            sheet, plain,
            string_format(cx, "  %-*.*s = ", (int)widest, (int)widest, bindings.items[i].name),
            printable(cx, binding_text(cx, &bindings.items[i])), MOST_BINDING_LINES);
    }
}

static void add_candidates(Sheet *sheet, const Decision *decision) {
    Context *cx = sheet->cx;
    for (size_t i = 0; i < decision->candidate_count; i++) {
        const Candidate *candidate = &decision->candidates[i];
        const char *cost = candidate_cost(cx, candidate);
        text_repeat(&sheet->text, '\n', i == 0);
        add_wrapped(
            sheet,
            i == 0            ? COLOR_BOLD
            : candidate->plan ? plain
                              : COLOR_DIM,
            string_format(cx, "%*s%s  ", 10 - (int)MIN(width_of(cost), (size_t)10), "", cost),
            printable(cx, string_format(cx, "%s: %s", candidate_name(cx, decision, candidate),
                                        candidate->reason ? candidate->reason : "")),
            SIZE_MAX);
    }
}

static void add_change(Sheet *sheet, const Step *step) {
    PlanLines sides[2];
    step_lines(sheet->cx, step, sides);
    if (*step->reason && !step->decision) {
        add_paragraphs(sheet, step->kind == STEP_ERROR ? COLOR_RED : plain, step->reason);
        text_add_char(&sheet->text, '\n');
    }
    if (!step->before) {
        add_plan(sheet, sides[1], ' ', SIZE_MAX);
        return;
    }
    add_diff(sheet, merge_sides(sheet->cx, sides, !step->decision));
    add_bindings(sheet, step->bindings);
    if (step->decision) {
        add_candidates(sheet, step->decision);
    }
}

static void add_source(Sheet *sheet, const Journey *journey, const Rule *rule) {
    if (!rule) {
        add_paragraphs(sheet, plain, journey->sql ? journey->sql : "");
        return;
    }
    char *doc = string_copy(sheet->cx, rule->doc);
    for (char *at = doc; (at = strchr(at, '\n')); at += strspn(at, "\n")) {
        *at = at[1] == '\n' ? '\n' : ' ';
    }
    add_paragraphs(sheet, COLOR_DIM, string_format(sheet->cx, "%s:%d\n\n", rule->file, rule->line));
    add_paragraphs(sheet, plain,
                   string_format(sheet->cx, "%s%s%s", doc, *doc ? "\n\n" : "", rule->source));
}

static int side_of(const Step *step, StepView view) { return view == VIEW_AFTER || !step->before; }

void step_view_write(Context *cx, const Journey *journey, const Step *step, StepView view,
                     size_t width, const Output *output) {
    Sheet sheet = {cx, text_make(cx), output, MAX(width, (size_t)NARROWEST)};
    if (view == VIEW_CHANGE) {
        add_change(&sheet, step);
    } else if (view == VIEW_SOURCE) {
        add_source(&sheet, journey, step->rule);
        add_bindings(&sheet, step->bindings);
    } else {
        PlanLines sides[2];
        step_lines(cx, step, sides);
        add_plan(&sheet, sides[side_of(step, view)], "-+"[side_of(step, view)], 1);
    }
    output_flush(output, &sheet.text);
}

Node *step_view_operator(Context *cx, const Step *step, StepView view, size_t line, Node **root) {
    *root = side_of(step, view) ? step->after : step->before;
    PlanLines lines = plan_lines(cx, *root, nullptr);
    return line < lines.count ? lines.items[line].plan : nullptr;
}
