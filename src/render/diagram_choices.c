/* Pictures of what the planner weighed: candidates with their costs, and join graphs. */
#include "render/diagram.h"

#include "planner/planner.h"
#include "render/caption.h"
#include "render/output.h"

#include <math.h>

enum { BAR_WIDTH = 80, LINE_WIDTH = 36, MOST_DECISIONS = 12, CROWDED = 7 };

/* An empty cell holds the rest of the width, or Graphviz would stretch the bar. */
static void add_bar(Text *dot, double share, const char *color) {
    int width = 2 + (int)(BAR_WIDTH * fmin(share, 1));
    text_format(dot,
                "<TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"0\"><TR>"
                "<TD FIXEDSIZE=\"TRUE\" WIDTH=\"%d\" HEIGHT=\"12\" BGCOLOR=\"%s\"></TD>"
                "<TD WIDTH=\"%d\" ALIGN=\"LEFT\">%s</TD></TR></TABLE>",
                width, color, BAR_WIDTH + 14 - width, share > 1 ? "»" : "");
}

static void add_candidate(Text *dot, const Theme *theme, const Decision *decision,
                          const Candidate *candidate) {
    Context *cx = dot->cx;
    bool is_chosen = candidate->outcome == OUTCOME_CHOSEN;
    text_format(dot, "<TR><TD ALIGN=\"LEFT\">%s", is_chosen ? "<B>" : "");
    dot_add_text(dot, candidate_name(cx, decision, candidate));
    text_format(dot, "%s</TD><TD ALIGN=\"RIGHT\"> %s </TD><TD>",
                is_chosen ? "</B>&#160;&#160;&#160;" : "", candidate_cost(cx, candidate));
    if (candidate_share(decision, candidate) > 0) {
        add_bar(dot, candidate_share(decision, candidate), is_chosen ? theme->added : theme->faint);
    }
    text_format(dot, "</TD><TD ALIGN=\"LEFT\"><FONT POINT-SIZE=\"13\" COLOR=\"%s\">", theme->faint);
    dot_add_wrapped(dot, candidate->reason ? candidate->reason : "", LINE_WIDTH, 3,
                    "<BR ALIGN=\"LEFT\"/>");
    text_add(dot, "</FONT></TD></TR>\n");
}

/* Of each strategy's plans, only the cheapest is shown in a crowded picture. */
static void add_decision(Text *dot, const Diagrams *diagrams, const Decision *decision,
                         bool is_crowded) {
    Context *cx = dot->cx;
    const Theme *theme = theme_of(&diagrams->style);
    Notation notation = diagram_notation(diagrams);
    Caption caption = caption_of(cx, &diagrams->style, &notation, decision->logical);
    text_format(dot, "<TR><TD COLSPAN=\"4\" ALIGN=\"LEFT\" BGCOLOR=\"%s\"><B>",
                theme->categories[caption.category].fill);
    dot_add_wrapped(dot,
                    string_format(cx, "%s %s  %s", caption.title, caption.note,
                                  caption.lines.count ? caption.lines.items[0] : ""),
                    2 * (size_t)LINE_WIDTH, 1, "");
    text_add(dot, "</B></TD></TR>\n");
    Map shown = {};
    for (size_t i = 0; i < decision->candidate_count; i++) {
        const Candidate *candidate = &decision->candidates[i];
        uint64_t strategy = name_hash(candidate->strategy);
        if (diagrams->style.detail == DETAIL_FULL ||
            (candidate->plan && !(is_crowded && map_get(&shown, strategy)))) {
            map_put(cx, &shown, strategy, dot);
            add_candidate(dot, theme, decision, candidate);
        }
    }
}

const char *diagram_of_choices(Context *cx, const Diagrams *diagrams) {
    const PlanningRecord *record = planning_record(cx);
    ARRAY(const Decision *) contested = {};
    for (size_t i = 0; i < record->decisions.count; i++) {
        const Decision *decision = &record->decisions.items[i];
        if (decision->candidate_count > 1 && decision->candidates[1].plan) {
            PUSH(cx, contested, decision);
        }
    }
    if (!contested.count) {
        return nullptr;
    }
    size_t count = diagrams->style.detail == DETAIL_FULL
                       ? contested.count
                       : MIN(contested.count, (size_t)MOST_DECISIONS);
    Text dot = text_make(cx);
    dot_begin(&dot, &diagrams->style,
              string_format(cx, "Candidates under the cost model %s, in %s%s", record->cost_model,
                            record->cost_unit,
                            count < contested.count ? string_format(cx, " (%zu of %zu decisions)",
                                                                    count, contested.count)
                                                    : ""));
    /* Three decisions, one above the other, have about the shape of a slide. */
    size_t columns = count <= 3 ? 1 : (size_t)fmax(2, round(sqrt((double)count / 3)));
    size_t each = (count + columns - 1) / columns;
    dot_add_grid(&dot, columns);
    for (size_t i = 0; i < count; i++) {
        if (i % each == 0) {
            text_format(&dot,
                        "  c%zu [shape=plain, label=<<TABLE BORDER=\"0\" CELLSPACING=\"1\" "
                        "CELLPADDING=\"2\">\n",
                        i);
        }
        add_decision(&dot, diagrams, contested.items[i], count >= CROWDED);
        text_add(&dot, (i + 1) % each == 0 || i + 1 == count ? "</TABLE>>];\n" : "");
    }
    text_add(&dot, "}\n");
    return text_string(&dot);
}

static void add_join_edge(Text *dot, const Diagrams *diagrams, size_t graph, size_t index,
                          const JoinGraphEdge *edge) {
    Context *cx = dot->cx;
    Notation notation = diagram_notation(diagrams);
    text_format(dot, "  e%zu_%zu [shape=plain, fontsize=12, label=<", graph, index);
    if (edge->kind != JOIN_KIND_INNER) {
        text_format(dot, "<B>%s</B><BR/>", node_field_named(NODE_JOIN, "kind")->values[edge->kind]);
    }
    FOR_EACH(cond, nodes_slice(edge->conds, 0, MIN(edge->conds.count, (size_t)3))) {
        dot_add_wrapped(dot, expression_caption(cx, &notation, cond), LINE_WIDTH, 2, "<BR/>");
    }
    text_format(dot, "<I>keeps %s</I>>];\n",
                edge->selectivity >= 0.1 || edge->selectivity <= 0
                    ? string_format(cx, "%.0f%%", 100 * edge->selectivity)
                    : string_format(cx, "1 in %s", count_text(cx, 1 / edge->selectivity)));
    for (int bit = 0; bit < 64; bit++) {
        if (edge->left >> bit & 1) {
            text_format(dot, "  r%zu_%d -> e%zu_%zu [dir=none];\n", graph, bit, graph, index);
        }
        if (edge->right >> bit & 1) {
            text_format(dot, "  e%zu_%zu -> r%zu_%d [dir=none];\n", graph, index, graph, bit);
        }
    }
}

/* A condition is a node of its own, so that one over three relations needs no other form. */
const char *diagram_of_join_graphs(Context *cx, const Diagrams *diagrams) {
    const PlanningRecord *record = planning_record(cx);
    const Theme *theme = theme_of(&diagrams->style);
    Text dot = text_make(cx);
    dot_begin(&dot, &diagrams->style, nullptr);
    text_add(&dot, "  ordering=\"\";\n");
    for (size_t g = 0; g < record->join_graphs.count; g++) {
        const JoinGraphRecord *graph = &record->join_graphs.items[g];
        for (size_t i = 0; i < graph->relations.count; i++) {
            text_format(
                &dot, "  r%zu_%zu [style=filled, fillcolor=\"%s\", color=\"%s\", label=<<B>", g, i,
                theme->categories[CATEGORY_SCAN].fill, theme->categories[CATEGORY_SCAN].border);
            dot_add_text(&dot, graph->names.items[i]);
            const char *rows = count_text(cx, plan_estimate(cx, graph->relations.items[i]).rows);
            text_format(&dot, "</B><BR/>~%s %s>];\n", rows,
                        strcmp(rows, "1") == 0 ? "row" : "rows");
        }
        for (size_t i = 0; i < graph->edge_count; i++) {
            add_join_edge(&dot, diagrams, g, i, &graph->edges[i]);
        }
    }
    text_add(&dot, "}\n");
    return record->join_graphs.count ? text_string(&dot) : nullptr;
}
