/* EXPLAIN COST and EXPLAIN ANALYZE: plans with their estimates, choices and measurements. */
#include "render/explain.h"

#include "exec/compiled.h"
#include "planner/planner.h"
#include "render/output.h"
#include "sql/notation.h"

#include <math.h>

double q_error(double estimated, double actual) {
    estimated = fmax(estimated, 1);
    actual = fmax(actual, 1);
    return fmax(estimated / actual, actual / estimated);
}

static void add_estimate(Text *line, void *, Node *plan) {
    Context *cx = line->cx;
    Estimate estimate = plan_estimate(cx, plan);
    text_format(line, ", Statistics(sizeInBytes=%s, rowCount=%s", size_text(cx, estimate.bytes),
                count_text(cx, estimate.rows));
    if (is_physical(plan)) {
        text_format(line, ", cost=%.4g", estimate.cost);
    }
    text_add_char(line, ')');
}

static void add_decision(Text *text, const Decision *decision) {
    static const char *const outcomes[] = {
        [OUTCOME_CHOSEN] = "chosen", [OUTCOME_LOST] = "lost", [OUTCOME_NOT_APPLICABLE] = "n/a"};
    int width = 0;
    for (size_t i = 0; i < decision->candidate_count; i++) {
        width = MAX(width, (int)strlen(decision->candidates[i].strategy));
    }
    text_format(text, "\n%s\n", node_text(text->cx, decision->logical));
    for (size_t i = 0; i < decision->candidate_count; i++) {
        const Candidate *candidate = &decision->candidates[i];
        bool has_cost = candidate->plan && isfinite(candidate->cost);
        text_format(text, "  %-6s  %-*s  %10s  ", outcomes[candidate->outcome], width,
                    candidate->strategy,
                    has_cost ? string_format(text->cx, "%.4g", candidate->cost) : "-");
        const char *reason = candidate->reason ? candidate->reason : "";
        text_add_printable(text, reason, strlen(reason));
        text_add_char(text, '\n');
    }
}

static void add_join_order(Text *text, const JoinGraphRecord *graph) {
    text_add(text, "Join order of ");
    for (size_t i = 0; i < graph->names.count; i++) {
        text_add(text, i ? ", " : "");
        text_add_printable(text, graph->names.items[i], strlen(graph->names.items[i]));
    }
    text_format(text, ": by %s, which tried %s pairs.\n", graph->enumerator,
                count_text(text->cx, (double)graph->pairs));
}

void explain_cost(Text *text, const Journey *journey) {
    text_add(text, "== Optimized Logical Plan ==\n");
    notation_add_tree(text, &(Notation){.annotate = add_estimate}, journey->optimized,
                      notation_add_node);
    text_add(text, "\n== Physical Plan ==\n");
    CodegenStages stages = stages_shown(text->cx, journey->physical);
    add_physical_tree(text, (Notation){.annotate = add_estimate}, journey->physical, &stages);

    const PlanningRecord *record = planning_record(text->cx);
    text_format(text, "\n== Choices ==\nCost model %s (in %s), estimator %s.\n", record->cost_model,
                record->cost_unit, record->estimator);
    for (size_t i = 0; i < record->join_graphs.count; i++) {
        add_join_order(text, &record->join_graphs.items[i]);
    }
    for (size_t i = 0; i < record->decisions.count; i++) {
        if (record->decisions.items[i].candidate_count > 1) {
            add_decision(text, &record->decisions.items[i]);
        }
    }
}

static void add_skipped(Text *line, const char *what, int64_t skipped, int64_t total) {
    if (total) {
        text_format(line, ", %s skipped=%lld/%lld", what, (long long)skipped, (long long)total);
    }
}

static void add_measure(Text *line, void *execution, Node *plan) {
    Context *cx = line->cx;
    const OperatorMeasure *measure = execution_measure(cx, execution, plan);
    if (!measure) {
        return;
    }
    double estimated = plan_estimate(cx, plan).rows;
    text_format(line, "  (rows=%s, estimated=%s", count_text(cx, (double)measure->rows),
                count_text(cx, estimated));
    if (measure->filtered) { /* the estimate knows nothing of the filter */
        text_add(line, " before runtime filters");
    } else {
        text_format(line, ", q-error=%.2f", q_error(estimated, (double)measure->rows));
    }
    text_format(line, ", time=%s, memory=%s", duration_text(cx, measure->nanoseconds),
                size_text(cx, (double)measure->bytes));
    if (measure->is_scan) {
        add_skipped(line, "files", measure->scan.files_skipped, measure->scan.files);
        add_skipped(line, "row groups", measure->scan.row_groups_skipped, measure->scan.row_groups);
        add_skipped(line, "pages", measure->scan.pages_skipped, measure->scan.pages);
    }
    text_add_char(line, ')');
}

/* The plan below an AdaptiveSparkPlan, as a branch of it. */
static void add_branch(Text *text, const char *heading, Node *adaptive, Notation notation,
                       const CodegenStages *stages) {
    Text tree = text_make(text->cx);
    add_physical_tree(&tree, notation, adaptive->adaptive_spark_plan.input, stages);
    text_format(text, "+- == %s ==\n", heading);
    for (const char *line = text_string(&tree); *line;) {
        size_t length = strcspn(line, "\n") + 1;
        text_add(text, "   ");
        text_add_bytes(text, line, length);
        line += length;
    }
}

static void add_compiled_rows(Text *text, const Execution *execution, const CodegenStages *stages) {
    Context *cx = text->cx;
    const char *heading = "\n== Generated Code ==\n";
    for (size_t i = 0; i < stages->all.count; i++) {
        FOR_EACH(plan, stages->all.items[i]->operators) {
            CompiledRows rows = execution_compiled_rows(execution, plan);
            if (!rows.taken && !rows.declined && !rows.failure) {
                continue;
            }
            text_format(text, "%s*(%zu) from %s: ", heading, i + 1, operator_title(cx, plan));
            heading = "";
            if (rows.failure) {
                text_add(text, "not compiled. ");
                text_add_printable(text, rows.failure, strlen(rows.failure));
            } else {
                text_format(text, "took %s rows, declined %s", count_text(cx, (double)rows.taken),
                            count_text(cx, (double)rows.declined));
            }
            text_add_char(text, '\n');
        }
    }
}

void explain_analyze(Text *text, const Journey *journey) {
    Context *cx = text->cx;
    Notation measured = {.annotate = add_measure, .argument = journey->execution};
    CodegenStages stages = stages_find(cx, journey->executed);
    text_add(text, "== Physical Plan ==\n");
    if (journey->executed->kind == NODE_ADAPTIVE_SPARK_PLAN) {
        text_format(text, "%s\n", node_text(cx, journey->executed));
        add_branch(text, "Final Plan", journey->executed, measured, &stages);
        add_branch(text, "Initial Plan", journey->physical, (Notation){}, &(CodegenStages){});
    } else {
        add_physical_tree(text, measured, journey->executed, &stages);
    }
    add_compiled_rows(text, journey->execution, &stages);
    text_add(text, journey->changes.count ? "\n== Adaptive Changes ==\n" : "");
    for (size_t i = 0; i < journey->changes.count; i++) {
        text_add_printable(text, journey->changes.items[i], strlen(journey->changes.items[i]));
        text_add_char(text, '\n');
    }
    text_format(text, "\nPlanning took %s, and running %s.\n",
                duration_text(cx, journey->planning_nanoseconds),
                duration_text(cx, journey->running_nanoseconds));
}
