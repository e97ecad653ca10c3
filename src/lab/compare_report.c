/* A comparison as two tables, of queries and of rules, and as a chart. */
#include "base/system.h"
#include "lab/chart.h"
#include "lab/compare.h"
#include "render/results.h"
#include "types/decimal.h"

#include <math.h>
#include <stdlib.h>

/* ---- Tables, which go through the writers of results ---- */

typedef struct Sheet {
    Context *cx;
    NodeBuilder columns;
    ARRAY(Value) cells;
    bool has_header; /* the first row names the columns */
} Sheet;

static void add_cell(Sheet *sheet, const char *name, Type type, Value value) {
    if (!sheet->has_header) {
        PUSH(sheet->cx, sheet->columns,
             make_column(sheet->cx, (int64_t)sheet->columns.count, name, type));
    }
    PUSH(sheet->cx, sheet->cells, value);
}

static void add_word(Sheet *sheet, const char *name, const char *word) {
    add_cell(sheet, name, type_of(TYPE_STRING), value_string(string_view(word, strlen(word))));
}

static void add_count(Sheet *sheet, const char *name, int64_t count) {
    add_cell(sheet, name, type_of(TYPE_BIGINT), value_integer(count));
}

static void add_number(Sheet *sheet, const char *name, double number, int digits) {
    bool fits = fabs(number) < 1e30;
    add_cell(sheet, name, type_decimal(DECIMAL_MAX_PRECISION, digits),
             fits ? value_decimal((Int128)round(number * pow(10, digits))) : value_null());
}

static void write_sheet(const Sheet *sheet, const Output *output) {
    sink_send_values(sheet->cx, result_writer_create(sheet->cx, output), node_list(sheet->columns),
                     sheet->cells.items, sheet->cells.count);
}

/* ---- One pairing ---- */

static bool plan_changed(const Pairing *pairing) {
    return pairing->sides[0].plan != pairing->sides[1].plan;
}

static double cost_of(const Measurement *side) { return side->plan ? side->cost : NAN; }
static double planning_of(const Measurement *side) {
    return side->plan ? (double)side->planning / 1e6 : NAN;
}

/* A run that was stopped counts with its limit. */
static double running_of(const Measurement *side) {
    return side->ending == ENDING_RAN || side->ending == ENDING_TIMED_OUT
               ? (double)side->running / 1e6
               : NAN;
}

static double ratio_of(const Pairing *pairing, double (*measure)(const Measurement *)) {
    double a = measure(&pairing->sides[0]);
    double b = measure(&pairing->sides[1]);
    return a == b ? 1 : b / a;
}

static const char *answers_of(const Pairing *pairing) {
    Ending a = pairing->sides[0].ending;
    Ending b = pairing->sides[1].ending;
    if (a == ENDING_FAILED || b == ENDING_FAILED) {
        return a == b ? "both fail" : a == ENDING_FAILED ? "A fails" : "B fails";
    }
    return b == ENDING_TIMED_OUT     ? "B stopped"
           : b == ENDING_PLANNED     ? "not run"
           : answers_differ(pairing) ? "DIFFER"
                                     : "agree";
}

static Sheet sheet_of_queries(Context *cx, const Comparison *comparison) {
    Sheet sheet = {.cx = cx};
    for (size_t i = 0; i < comparison->pairings.count; i++) {
        const Pairing *pairing = &comparison->pairings.items[i];
        add_word(&sheet, "query", pairing->query);
        if (comparison->is_ablation) {
            add_word(&sheet, "without", pairing->without);
        }
        add_word(&sheet, "plan", plan_changed(pairing) ? "changed" : "same");
        add_number(&sheet, "cost_a", cost_of(&pairing->sides[0]), 2);
        add_number(&sheet, "cost_b", cost_of(&pairing->sides[1]), 2);
        add_number(&sheet, "plan_ms_a", planning_of(&pairing->sides[0]), 3);
        add_number(&sheet, "plan_ms_b", planning_of(&pairing->sides[1]), 3);
        if (comparison->has_run) {
            add_number(&sheet, "run_ms_a", running_of(&pairing->sides[0]), 2);
            add_number(&sheet, "run_ms_b", running_of(&pairing->sides[1]), 2);
            add_number(&sheet, "b_over_a", ratio_of(pairing, running_of), 2);
        }
        add_word(&sheet, "answers", answers_of(pairing));
        sheet.has_header = true;
    }
    return sheet;
}

/* ---- Over several pairings ---- */

typedef struct Summary {
    const RuleTotal *rule;
    int64_t queries, changed, differing, stopped;
    double cost, time; /* geometric means of B over A */
} Summary;

static bool is_about(const Pairing *pairing, const RuleTotal *rule) {
    return !rule || (pairing->without && strcmp(pairing->without, rule->name) == 0);
}

static double mean_ratio(const Comparison *comparison, const RuleTotal *rule,
                         double (*measure)(const Measurement *)) {
    double logarithms = 0;
    double count = 0;
    for (size_t i = 0; i < comparison->pairings.count; i++) {
        double logarithm = log(ratio_of(&comparison->pairings.items[i], measure));
        if (is_about(&comparison->pairings.items[i], rule) && isfinite(logarithm)) {
            logarithms += logarithm;
            count++;
        }
    }
    return count > 0 ? exp(logarithms / count) : NAN;
}

/* Of the pairings in which the rule is off, or of all for NULL. */
static Summary summary_of(const Comparison *comparison, const RuleTotal *rule) {
    Summary summary = {.rule = rule,
                       .cost = mean_ratio(comparison, rule, cost_of),
                       .time = mean_ratio(comparison, rule, running_of)};
    for (size_t i = 0; i < comparison->pairings.count; i++) {
        const Pairing *pairing = &comparison->pairings.items[i];
        if (is_about(pairing, rule)) {
            summary.queries++;
            summary.changed += plan_changed(pairing);
            summary.differing += answers_differ(pairing);
            summary.stopped += pairing->sides[1].ending == ENDING_TIMED_OUT;
        }
    }
    return summary;
}

static double weight_of(const Summary *summary) {
    const RuleTotal *rule = summary->rule;
    double ratio = isfinite(summary->time)   ? summary->time
                   : isfinite(summary->cost) ? summary->cost
                                             : 0;
    return summary->queries ? ratio
                            : (double)llabs(rule->firings[0] - rule->firings[1]) * 1e6 +
                                  (double)rule->firings[0];
}

static int by_weight(const void *left, const void *right) {
    const Summary *a = left;
    const Summary *b = right;
    return weight_of(a) != weight_of(b) ? (weight_of(a) > weight_of(b) ? -1 : 1)
                                        : strcmp(a->rule->name, b->rule->name);
}

typedef ARRAY(Summary) Summaries;

/* The rules that fired: those that matter most, or whose firings changed most, first. */
static Summaries summaries_of(Context *cx, const Comparison *comparison) {
    Summaries summaries = {.items = NEW_ARRAY(cx, Summary, comparison->rules.count)};
    for (size_t i = 0; i < comparison->rules.count; i++) {
        Summary summary = summary_of(comparison, &comparison->rules.items[i]);
        if (comparison->is_ablation ? summary.queries
                                    : summary.rule->firings[0] + summary.rule->firings[1]) {
            summaries.items[summaries.count++] = summary;
        }
    }
    qsort(summaries.items, summaries.count, sizeof(Summary), by_weight);
    return summaries;
}

static Sheet sheet_of_rules(Context *cx, const Comparison *comparison, Summaries summaries) {
    Sheet sheet = {.cx = cx};
    for (const Summary *summary = summaries.items; summary < summaries.items + summaries.count;
         summary++) {
        const RuleTotal *rule = summary->rule;
        add_word(&sheet, "rule", rule->name);
        if (comparison->is_ablation) {
            add_count(&sheet, "firings", rule->firings[0]);
            add_number(&sheet, "rule_ms", (double)rule->nanoseconds[0] / 1e6, 3);
            add_count(&sheet, "queries", summary->queries);
            add_count(&sheet, "changed", summary->changed);
            add_number(&sheet, "cost_ratio", summary->cost, 2);
            add_number(&sheet, "time_ratio", summary->time, 2);
            add_count(&sheet, "stopped", summary->stopped);
            add_count(&sheet, "differ", summary->differing);
        } else {
            add_count(&sheet, "firings_a", rule->firings[0]);
            add_count(&sheet, "firings_b", rule->firings[1]);
            add_number(&sheet, "rule_ms_a", (double)rule->nanoseconds[0] / 1e6, 3);
            add_number(&sheet, "rule_ms_b", (double)rule->nanoseconds[1] / 1e6, 3);
        }
        sheet.has_header = true;
    }
    return sheet;
}

static Text chart_of(Context *cx, const Comparison *comparison, Summaries summaries) {
    ARRAY(Bar) bars = {};
    for (size_t i = 0; i < (comparison->is_ablation ? summaries.count : comparison->pairings.count);
         i++) {
        if (comparison->is_ablation) {
            const Summary *summary = &summaries.items[i];
            PUSH(cx, bars,
                 (Bar){summary->rule->name, comparison->has_run ? summary->time : summary->cost,
                       !summary->changed,
                       summary->differing ? "answers DIFFER"
                       : summary->stopped ? "or more"
                                          : nullptr});
        } else {
            const Pairing *pairing = &comparison->pairings.items[i];
            bool is_notable =
                answers_differ(pairing) || pairing->sides[1].ending >= ENDING_TIMED_OUT;
            PUSH(cx, bars,
                 (Bar){pairing->query,
                       ratio_of(pairing, comparison->has_run ? running_of : cost_of),
                       !plan_changed(pairing), is_notable ? answers_of(pairing) : nullptr});
        }
    }
    const char *title = string_format(
        cx, "%s %s", comparison->has_run ? "Running time" : "Estimated cost",
        comparison->is_ablation ? "without each rule, over that with it" : "of B over that of A");
    return ratio_chart(cx, title,
                       comparison->is_ablation
                           ? "Geometric mean over the queries on which the rule fires."
                           : "A grey bar is a query whose plan is the same in both.",
                       bars.items, bars.count);
}

static void save(Context *cx, const char *folder, const char *name, Text content) {
    file_replace(cx, string_format(cx, "%s/%s", folder, name), text_string(&content),
                 content.length);
}

static Text as_csv(const Sheet *sheet) {
    Text text = text_make(sheet->cx);
    Output output = output_to_text(&text);
    output.format = FORMAT_CSV;
    write_sheet(sheet, &output);
    return text;
}

static void write_conclusion(Context *cx, const Comparison *comparison, const Output *output) {
    Summary all = summary_of(comparison, nullptr);
    Text text = text_make(cx);
    text_format(&text, "%lld of %lld plans changed.", (long long)all.changed,
                (long long)all.queries);
    if (isfinite(all.time)) {
        text_format(&text, " B takes %.2f times as long as A (geometric mean).", all.time);
    }
    if (all.differing) {
        text_format(&text, " %lld answer%s.", (long long)all.differing,
                    all.differing == 1 ? " differs" : "s differ");
    }
    text_add_char(&text, '\n');
    output_flush(output, &text);
}

void comparison_write(Context *cx, const Comparison *comparison, const char *folder,
                      const Output *output) {
    Summaries summaries = summaries_of(cx, comparison);
    Sheet queries = sheet_of_queries(cx, comparison);
    Sheet rules = sheet_of_rules(cx, comparison, summaries);
    if (!queries.cells.count) {
        raise_error(cx, "UNKNOWN_RULE", "No rule that could be turned off fires on these queries.");
    }
    if (folder) {
        folder_create(cx, folder, 0777);
        save(cx, folder, "queries.csv", as_csv(&queries));
        save(cx, folder, "rules.csv", as_csv(&rules));
        save(cx, folder, "chart.svg", chart_of(cx, comparison, summaries));
    }
    if (output->format == FORMAT_JSON ||
        (output->format == FORMAT_TABLE && !comparison->is_ablation)) {
        write_sheet(&rules, output);
    }
    write_sheet(comparison->is_ablation && output->format != FORMAT_JSON ? &rules : &queries,
                output);
    if (output->format == FORMAT_TABLE && !comparison->is_ablation) {
        write_conclusion(cx, comparison, output);
    }
}
