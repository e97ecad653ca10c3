/* A caption is cut to what its level of detail allows, but never where a rule changed it. */
#include "render/label.h"

#include "render/wrap.h"

#include <ctype.h>

enum { HEADING_SLACK = 6, MARKED_FACTOR = 2, LEAD_IN = 12 };

static const struct Allowance {
    size_t entries, lines_each;
} allowances[] = {[DETAIL_NORMAL] = {6, 3},
                  [DETAIL_COMPACT] = {4, 2},
                  [DETAIL_BRIEF] = {2, 2},
                  [DETAIL_FULL] = {200, 200}};

static bool is_in_name(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

/* Where `part`, which may be NULL, stands in `text` and splits no name; NULL if nowhere. */
static const char *find_words(const char *text, const char *part) {
    for (const char *at = text; part && *part && (at = strstr(at, part)); at++) {
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(part)])) {
            return at;
        }
    }
    return nullptr;
}

static void add_entry(Context *cx, Label *label, const char *entry, const char *stressed,
                      size_t width, size_t most) {
    const char *rest = printable(cx, entry);
    const char *start = find_words(rest, stressed);
    const char *end = start ? start + strlen(stressed) : nullptr;
    const char *skipped = "";
    if (start && (size_t)(start - rest) > width * most / 2) {
        rest = start - LEAD_IN;
        while (rest < start && rest[-1] != ' ') {
            rest++;
        }
        skipped = "… ";
    }
    for (size_t line = 1; *rest && line <= most; line++) {
        size_t length = wrapped_length(rest, width);
        const char *next = rest + length + strspn(rest + length, " ");
        PUSH(cx, label->lines,
             (LabelLine){string_format(cx, "%s%.*s%s", skipped, (int)length, rest,
                                       *next && line == most ? " …" : ""),
                         start && start < rest + length && rest < end});
        rest = next;
        skipped = "";
    }
}

Label label_of(Context *cx, const DiagramStyle *style, const Box *box, size_t width) {
    const Caption *caption = &box->caption;
    Label label = {.title = printable(cx, caption->title), .beside = {"", false}};
    label.is_symbol = caption->is_symbol;
    struct Allowance allowance = allowances[style->detail];
    size_t factor = box->mark ? MARKED_FACTOR : 1;
    size_t most = allowance.entries * factor;
    size_t lines_each = allowance.lines_each * factor;

    if (*caption->note) {
        add_entry(cx, &label, caption->note, nullptr, width, lines_each);
    }
    size_t note_lines = label.lines.count;
    size_t hidden = 0;
    for (size_t i = 0; i < caption->lines.count; i++) {
        const char *entry = caption->lines.items[i];
        if (i < most || caption->lines.count == most + 1 || find_words(entry, box->stressed)) {
            add_entry(cx, &label, entry, box->stressed, width, lines_each);
        } else {
            hidden++;
        }
    }
    if (hidden) {
        PUSH(cx, label.lines, (LabelLine){string_format(cx, "… %zu more", hidden), false});
    }

    /* A short line beside the title keeps a deep plan low enough for a slide. */
    bool may_rise = note_lines == 1 || label.lines.count == 1 || (!*label.title && note_lines);
    may_rise &= box->form != BOX_FOLDED;
    if (may_rise &&
        width_of(label.title) + width_of(label.lines.items[0].text) <= width + HEADING_SLACK) {
        label.beside = *label.lines.items++;
        label.lines.count--;
    }
    return label;
}
