/* Which operators can be generated, and the stages that they form. */
#include "codegen/stage.h"

#include "base/settings.h"
#include "codegen/generate.h"
#include "tree/properties.h"
#include "tree/typing.h"

enum { MOST_OPERATIONS = 500 }; /* in one operator: a compiler takes too long over more */

bool stages_enabled(Context *cx) {
    return cx->settings->whole_stage && strcmp(cx->settings->codegen, "off") != 0;
}

static bool fits_budget(Context *cx, NodeList exprs, int *budget) {
    check_stack(cx);
    FOR_EACH(expr, exprs) {
        if (expr->kind == NODE_COLUMN || expr->kind == NODE_LITERAL) {
            continue;
        }
        *budget -= expr->kind != NODE_ALIAS;
        if (*budget < 0 || !fits_budget(cx, node_children(cx, expr), budget)) {
            return false;
        }
    }
    return true;
}

/* A batch that is declined is evaluated twice, and a column wherever it is used. So an expression
 * has to give the same value each time. */
static bool has_writable_expressions(Context *cx, Node *plan) {
    NodeList exprs = node_expressions(cx, plan);
    FOR_EACH(expr, exprs) {
        if (!deterministic(expr)) {
            return false;
        }
    }
    int budget = MOST_OPERATIONS;
    return fits_budget(cx, exprs, &budget);
}

Node *build_input(const Node *join) {
    return join->hash_join.build == BUILD_SIDE_BUILD_LEFT ? join->hash_join.left
                                                          : join->hash_join.right;
}

/* The joins that settle each probe row by one look-up, and yield no build row on its own. */
static Node *probe_input(const Node *join) {
    JoinKind kind = join->hash_join.kind;
    bool builds_left = join->hash_join.build == BUILD_SIDE_BUILD_LEFT;
    bool keeps_probe_rows = builds_left
                                ? kind == JOIN_KIND_RIGHT_OUTER
                                : kind == JOIN_KIND_LEFT_OUTER || kind == JOIN_KIND_LEFT_SINGLE ||
                                      kind == JOIN_KIND_LEFT_SEMI || kind == JOIN_KIND_LEFT_ANTI;
    if (!join->hash_join.keys.count ||
        (kind != JOIN_KIND_INNER && (!keeps_probe_rows || join->hash_join.residual.count))) {
        return nullptr;
    }
    return builds_left ? join->hash_join.right : join->hash_join.left;
}

static Node *aggregated_input(const Node *aggregate) {
    FOR_EACH(agg, aggregate->aggregate_exec.aggs) {
        if (!generated_state_size(aggregate_call_of(agg))) {
            return nullptr;
        }
    }
    return aggregate->aggregate_exec.input;
}

Node *fused_input(Context *cx, Node *plan) {
    Node *input = plan->kind == NODE_FILTER_EXEC      ? plan->filter_exec.input
                  : plan->kind == NODE_PROJECT_EXEC   ? plan->project_exec.input
                  : plan->kind == NODE_HASH_AGGREGATE ? aggregated_input(plan)
                  : is_hash_join(plan)                ? probe_input(plan)
                                                      : nullptr;
    return input && has_writable_expressions(cx, plan) ? input : nullptr;
}

/* ---- Numbering ---- */

static bool is_scan(const Node *plan) {
    return is_table_scan(plan) || plan->kind == NODE_INDEX_SCAN || plan->kind == NODE_RANGE_EXEC;
}

/* Adds `plan` to the operators of the stage above it, if there is one that it can join. */
static void collapse(Context *cx, CodegenStages *stages, Node *plan, NodeBuilder *above) {
    check_stack(cx);
    Node *streamed = fused_input(cx, plan);
    NodeBuilder own = {};
    NodeBuilder *operators = above && !is_aggregate_exec(plan) ? above : &own;
    FOR_EACH(input, node_inputs(cx, plan)) {
        collapse(cx, stages, input, input == streamed ? operators : nullptr);
    }
    if (streamed || (above && is_scan(plan))) {
        PUSH(cx, *operators, plan);
    }
    if (own.count) {
        CodegenStage *stage = NEW(cx, CodegenStage);
        *stage = (CodegenStage){(int)stages->all.count + 1, node_list(own)};
        PUSH(cx, stages->all, stage);
        FOR_EACH(member, stage->operators) {
            map_put(cx, &stages->by_operator, (uintptr_t)member, stage);
        }
    }
}

CodegenStages stages_find(Context *cx, Node *plan) {
    CodegenStages stages = {};
    if (stages_enabled(cx)) {
        collapse(cx, &stages, plan, nullptr);
    }
    return stages;
}

const CodegenStage *stage_of(const CodegenStages *stages, const Node *plan) {
    return map_get(&stages->by_operator, (uintptr_t)plan);
}

/* ---- The source, before any row is seen ---- */

static const ColumnForm *plain_forms(Context *cx, Node *plan) {
    NodeList columns = plan_output(cx, plan);
    ColumnForm *forms = NEW_ARRAY(cx, ColumnForm, columns.count);
    for (size_t c = 0; c < columns.count; c++) {
        Node *column = columns.items[c];
        forms[c] = (ColumnForm){column->type, type_layout(column->type),
                                .nullable = plan->kind != NODE_RANGE_EXEC &&
                                            expr_nullable_over(cx, column, plan)};
    }
    return forms;
}

static const size_t *offsets_in_turn(Context *cx, NodeList aggs) {
    size_t *offsets = NEW_ARRAY(cx, size_t, aggs.count);
    for (size_t a = 1; a < aggs.count; a++) {
        offsets[a] = offsets[a - 1] + generated_state_size(aggregate_call_of(aggs.items[a - 1]));
    }
    return offsets;
}

const char *stage_source(Context *cx, const CodegenStage *stage) {
    NodeList plans = stage->operators;
    plans = is_scan(plans.items[0]) ? nodes_slice(plans, 1, plans.count) : plans;
    FusedOperator *operators = NEW_ARRAY(cx, FusedOperator, plans.count);
    for (size_t i = 0; i < plans.count; i++) {
        Node *plan = operators[i].plan = plans.items[i];
        if (is_hash_join(plan)) {
            operators[i].build = plain_forms(cx, build_input(plan));
        } else if (is_aggregate_exec(plan)) {
            operators[i].state_offsets = offsets_in_turn(cx, plan->aggregate_exec.aggs);
        }
    }
    Node *input = fused_input(cx, plans.items[0]);
    StageShape shape = {input, plain_forms(cx, input), operators, plans.count, .commented = true};
    const char *source = stage_generate(cx, &shape).source;
    return source ? source : "/* This stage is too long to compile, and runs vectorized. */\n";
}
