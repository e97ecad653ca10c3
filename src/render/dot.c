/* Themes, escaping, and the call of Graphviz. */
#include "render/dot.h"

#include "base/system.h"
#include "render/wrap.h"

/* The fills differ in lightness too, and shapes and borders differ, for grey print. */
static const Theme light = {
    .background = "#ffffff",
    .ink = "#1b1f24",
    .faint = "#59626d",
    .matched = "#c62828",
    .added = "#1b7a33",
    .categories = {[CATEGORY_OTHER] = {"#f4f5f7", "#7d8590"},
                   [CATEGORY_SCAN] = {"#c5e6c8", "#2f7d3b"},
                   [CATEGORY_FILTER] = {"#fff2c2", "#a67c00"},
                   [CATEGORY_PROJECT] = {"#eef4fc", "#5a85bd"},
                   [CATEGORY_JOIN] = {"#ffc9a8", "#b4500f"},
                   [CATEGORY_AGGREGATE] = {"#dccdf5", "#6b46b5"},
                   [CATEGORY_ORDER] = {"#d0f0f2", "#1f7f88"},
                   [CATEGORY_EXCHANGE] = {"#ffffff", "#59626d"}},
};

static const Theme dark = {
    .background = "#14171c",
    .ink = "#f0f3f6",
    .faint = "#b1bac4",
    .matched = "#ff7b72",
    .added = "#56d364",
    .categories = {[CATEGORY_OTHER] = {"#282d35", "#8b949e"},
                   [CATEGORY_SCAN] = {"#1c4426", "#57ab5a"},
                   [CATEGORY_FILTER] = {"#4a3c0c", "#d4a72c"},
                   [CATEGORY_PROJECT] = {"#1b2f4b", "#6ca4e8"},
                   [CATEGORY_JOIN] = {"#5e2f10", "#f0883e"},
                   [CATEGORY_AGGREGATE] = {"#3b2a63", "#b083f0"},
                   [CATEGORY_ORDER] = {"#123f44", "#4bc0ca"},
                   [CATEGORY_EXCHANGE] = {"#14171c", "#b1bac4"}},
};

const Theme *theme_of(const DiagramStyle *style) { return style->dark ? &dark : &light; }

void dot_begin(Text *dot, const DiagramStyle *style, const char *title) {
    static const char *const rank_directions[] = {"TB", "BT", "LR", "RL"};
    const Theme *theme = theme_of(style);
    text_format(dot,
                "digraph plan {\n"
                "  graph [rankdir=%s, ordering=out, ranksep=0.2, nodesep=0.25, pad=0.15, margin=0, "
                "labelloc=t, bgcolor=\"%s\",\n"
                "         fontname=Arial, fontsize=16, fontcolor=\"%s\"];\n"
                "  node [shape=box, width=0.3, height=0.3, margin=\"0.12,0.045\", fontname=Arial, "
                "fontsize=14, fontcolor=\"%s\"];\n"
                "  edge [dir=back, arrowsize=0.6, color=\"%s\", fontname=Arial, fontsize=12, "
                "fontcolor=\"%s\"];\n",
                rank_directions[style->direction], theme->background, theme->ink, theme->ink,
                theme->faint, theme->faint);
    if (title) {
        text_add(dot, "  label=<<B>");
        dot_add_text(dot, title);
        text_add(dot, "</B>>;\n");
    }
}

void dot_add_grid(Text *dot, size_t columns) {
    text_format(dot, "  pack=12; packmode=\"array_it%s%zu\";\n", columns > 1 ? "" : "l", columns);
}

/* Graphviz expands \N and its kin in labels, and some versions stumble over a bare bracket. */
static void add_bytes(Text *dot, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        size_t plain = MIN(strcspn(bytes, "\\]"), (size_t)(end - bytes));
        text_add_html(dot, bytes, plain);
        bytes += plain;
        if (bytes < end) {
            char special = *bytes++;
            text_add(dot, special == '\\' ? "\\\\" : "&#93;");
        }
    }
}

void dot_add_text(Text *dot, const char *string) {
    string = *string ? printable(dot->cx, string) : " "; /* Graphviz refuses an empty element */
    add_bytes(dot, string, strlen(string));
}

void dot_add_wrapped(Text *dot, const char *string, size_t width, size_t most,
                     const char *line_end) {
    string = *string ? printable(dot->cx, string) : " ";
    for (size_t line = 1; *string && line <= most; line++) {
        size_t length = wrapped_length(string, width);
        add_bytes(dot, string, length);
        string += length + strspn(string + length, " ");
        text_add(dot, *string && line == most ? " …" : "");
        text_add(dot, line_end);
    }
}

Text dot_render(Context *cx, const char *source, const char *format) {
    const char *resolution = strcmp(format, "png") == 0 ? "-Gdpi=192" : nullptr;
    const char *arguments[] = {"dot", string_format(cx, "-T%s", format), resolution, nullptr};
    ProgramResult result = program_run(cx, arguments, source, strlen(source));
    if (!result.found) {
        raise_error(cx, "GRAPHVIZ_NOT_FOUND",
                    "Pictures need Graphviz's `dot`, which is not on PATH. Install the package "
                    "graphviz.");
    }
    if (result.status != 0 || !result.output.length) {
        raise_error(cx, "GRAPHVIZ_FAILED", "`dot` ended with status %d. %s", result.status,
                    text_string(&result.errors));
    }
    return result.output;
}
