/* From a plan to boxes: what is shown, folded, marked, framed and linked. */
#include "render/figure.h"

#include "exec/exec.h"
#include "render/outline.h"
#include "render/output.h"
#include "types/table.h"

#include <math.h>

enum {
    MOST_OPERATORS = 48,
    MOST_AROUND_FOCUS = 12,
    FEWEST_FOLDED = 3,
    MOST_FOLDED_BRANCHES = 4,
    MOST_OPERANDS = 12,
    MOST_EXPRESSION_NODES = 40, /* of one operator */
};

typedef struct Sketch {
    Context *cx;
    const Diagrams *diagrams;
    const DiagramStyle *style;
    const Panel *panel;
    Outline outline;
    Map marked;
    const char *stressed;
    Notation notation;
    Boxes boxes;
} Sketch;

Diagrams diagrams_of(Context *cx, const Journey *journey, const DiagramStyle *style) {
    Node *named = journey->analyzed ? journey->analyzed : journey->parsed;
    return (Diagrams){*style, journey, column_names_create(cx, named)};
}

Notation diagram_notation(const Diagrams *diagrams) {
    bool shows_ids = diagrams->style.detail == DETAIL_FULL;
    return (Notation){.plain = true,
                      .column_text = shows_ids ? nullptr : column_names_text,
                      .argument = diagrams->names};
}

size_t panels_of_step(Context *cx, const Step *step, Panel panels[2]) {
    if (!step->before) {
        panels[0] = (Panel){.plan = step->after,
                            .estimated = step->kind != STEP_ERROR && step->phase >= PHASE_OPTIMIZED,
                            .measured = step->kind == STEP_RUN,
                            .stages = step->stages};
        return 1;
    }
    Focus sides[2];
    step_focus(cx, step, sides);
    bool is_choice = step->kind == STEP_CHOICE;
    panels[0] = (Panel){step->before, is_choice ? "logical" : "before", .focus = sides[0]};
    panels[1] = (Panel){step->after, is_choice ? "chosen" : "after", .focus = sides[1]};
    return 2;
}

/* ---- Boxes ---- */

static Box *add_box(Sketch *sketch, Box *parent, BoxForm form, Caption caption) {
    Box *box = NEW(sketch->cx, Box);
    *box =
        (Box){sketch->boxes.count + 1, form, .caption = caption, .parent = parent, .edge_width = 1};
    PUSH(sketch->cx, sketch->boxes, box);
    if (parent) {
        PUSH(sketch->cx, parent->below, box);
    }
    return box;
}

static BoxMark mark_of_change(const Sketch *sketch) {
    return sketch->panel->focus.is_after ? MARK_ADDED : MARK_MATCHED;
}

static BoxMark mark_of(const Sketch *sketch, const Node *plan) {
    return map_get(&sketch->marked, (uintptr_t)plan) ? mark_of_change(sketch) : MARK_NONE;
}

static const char *table_read_by(const Node *plan) {
    const FieldSchema *field = node_field_named(plan->kind, "table");
    return field && field->kind == FIELD_OPAQUE ? (*(const Table **)node_field(plan, field))->name
                                                : nullptr;
}

static Box *add_folded(Sketch *sketch, Box *parent, NodeList operators) {
    Context *cx = sketch->cx;
    Box *box = add_box(sketch, parent, BOX_FOLDED,
                       (Caption){string_format(cx, "%zu operators", operators.count), .note = ""});
    Text tables = text_make(cx);
    Map seen = {};
    FOR_EACH(plan, operators) {
        box->mark = MAX(box->mark, mark_of(sketch, plan));
        const char *table = table_read_by(plan);
        if (table && !map_get(&seen, name_hash(table))) {
            map_put(cx, &seen, name_hash(table), plan);
            text_format(&tables, "%s%s", tables.length ? ", " : "over ", table);
        }
    }
    if (tables.length) {
        PUSH(cx, box->caption.lines, text_string(&tables));
    }
    return box;
}

static void weigh_edge(const Sketch *sketch, Box *box) {
    Context *cx = sketch->cx;
    const OperatorMeasure *measure =
        sketch->panel->measured
            ? execution_measure(cx, sketch->diagrams->journey->execution, box->plan)
            : nullptr;
    double estimated = plan_estimate(cx, box->plan).rows;
    double rows = measure ? (double)measure->rows : estimated;
    box->edge_width = fmin(0.6 + 0.75 * log10(1 + rows), 8);
    if (sketch->style->detail != DETAIL_BRIEF || measure) {
        box->actual_rows = measure ? count_text(cx, rows) : nullptr;
        box->edge_text = string_format(cx, measure ? "(~%s)" : "~%s", count_text(cx, estimated));
    }
}

/* ---- Expressions as trees ---- */

static void add_expression(Sketch *sketch, Box *parent, Node *expr, size_t *budget) {
    Context *cx = sketch->cx;
    bool fits = *budget > 0;
    *budget -= fits;
    const char *title = fits ? expression_title(cx, &sketch->notation, expr)
                             : expression_caption(cx, &sketch->notation, expr);
    Box *box = add_box(sketch, parent, BOX_EXPRESSION, (Caption){"", .note = title});
    const Box *holder = parent;
    while (holder && holder->form == BOX_EXPRESSION) {
        holder = holder->parent;
    }
    if (expr == sketch->panel->focus.expression && (!holder || holder->mark)) {
        box->mark = mark_of_change(sketch);
    }
    NodeList operands = fits ? node_expressions(cx, expr) : NO_NODES;
    size_t shown = operands.count > MOST_OPERANDS ? MOST_OPERANDS - 1 : operands.count;
    FOR_EACH(operand, nodes_slice(operands, 0, shown)) {
        add_expression(sketch, box, operand, budget);
    }
    if (shown < operands.count) {
        const char *rest = string_format(cx, "… %zu more", operands.count - shown);
        add_box(sketch, box, BOX_EXPRESSION, (Caption){"", .note = rest});
    }
}

/* Those worth a tree: a list of bare columns reads better in the box, as do a filter's NULL tests.
 */
static NodeList expressions_to_draw(const Sketch *sketch, const Box *box) {
    Context *cx = sketch->cx;
    if (!sketch->style->expressions || box->caption.category == CATEGORY_SCAN) {
        return NO_NODES;
    }
    NodeBuilder exprs = {};
    bool computes = false;
    FOR_EACH(expr, node_expressions(cx, box->plan)) {
        if (!box->caption.has_null_tests || !is_null_test(expr)) {
            PUSH(cx, exprs, expr);
            computes |= expr->depth > (expr->kind == NODE_SORT_ORDER ? 2 : 1) &&
                        node_expressions(cx, expr).count;
        }
    }
    return computes && exprs.count <= MOST_EXPRESSION_NODES ? node_list(exprs) : NO_NODES;
}

static void add_expressions(Sketch *sketch, Box *box, NodeList exprs) {
    Caption *caption = &box->caption;
    if (caption->has_null_tests) {
        caption->lines.items[0] = caption->lines.items[caption->lines.count - 1];
    }
    caption->lines.count = caption->has_null_tests;
    size_t budget = MOST_EXPRESSION_NODES;
    FOR_EACH(expr, exprs) { add_expression(sketch, box, expr, &budget); }
}

/* ---- Operators ---- */

static bool is_left_out(const Sketch *sketch, Node *plan) {
    Detail detail = sketch->style->detail;
    if (mark_of(sketch, plan) || detail == DETAIL_FULL) {
        return false;
    }
    if (is_query_stage(plan) || detail == DETAIL_NORMAL) {
        return is_query_stage(plan);
    }
    if (plan->kind == NODE_PROJECT || plan->kind == NODE_PROJECT_EXEC) {
        bool only_narrows = plan != sketch->outline.top;
        FOR_EACH(expr, node_expressions(sketch->cx, plan)) {
            only_narrows &= expr->kind == NODE_COLUMN;
        }
        return only_narrows;
    }
    if (plan->kind == NODE_FILTER || plan->kind == NODE_FILTER_EXEC) {
        bool only_drops_nulls = true;
        FOR_EACH(cond, node_expressions(sketch->cx, plan)) {
            only_drops_nulls &= is_null_test(cond);
        }
        return only_drops_nulls && plan != sketch->outline.top;
    }
    return plan->kind == NODE_SUBQUERY_ALIAS || plan->kind == NODE_BROADCAST_EXCHANGE ||
           plan->kind == NODE_ADAPTIVE_SPARK_PLAN;
}

static const char *query_stage_title(Context *cx, const Node *stage) {
    return string_format(cx, "stage %lld", (long long)stage->query_stage.id);
}

static void add_branches(Sketch *sketch, Box *parent, NodeList plans, size_t number);

static Box *add_operator(Sketch *sketch, Box *parent, Node *plan) {
    Context *cx = sketch->cx;
    check_stack(cx);
    const Node *stage = nullptr;
    for (; is_left_out(sketch, plan); plan = node_inputs(cx, plan).items[0]) {
        stage = is_query_stage(plan) ? plan : nullptr;
    }
    bool is_folded = !map_get(&sketch->outline.unfolded, (uintptr_t)plan) &&
                     all_operators(cx, plan).count >= FEWEST_FOLDED;
    NodeBuilder *subqueries = &sketch->notation.subqueries;
    size_t first_subquery = subqueries->count;
    Box *box = is_folded ? add_folded(sketch, parent, all_operators(cx, plan))
                         : add_box(sketch, parent, BOX_OPERATOR,
                                   caption_of(cx, sketch->style, &sketch->notation, plan));
    box->plan = plan;
    box->query_stage = stage                                                    ? stage
                       : parent && parent->plan && is_query_stage(parent->plan) ? parent->plan
                                                                                : nullptr;
    if (parent && sketch->panel->estimated) {
        weigh_edge(sketch, box);
    }
    if (is_folded) {
        return box;
    }
    box->mark = mark_of(sketch, plan);
    box->stressed = box->mark ? sketch->stressed : nullptr;

    NodeList trees = expressions_to_draw(sketch, box);
    if (trees.count) {
        subqueries->count = first_subquery;
        add_expressions(sketch, box, trees);
    }
    if (stage && plan->kind == NODE_BROADCAST_EXCHANGE) {
        box->caption.note = query_stage_title(cx, stage);
    }
    NodeList used = nodes_slice(node_list(*subqueries), first_subquery, subqueries->count);
    add_branches(sketch, box, node_inputs(cx, plan), 0);
    add_branches(sketch, box, used, first_subquery + 1);
    return box;
}

/* Subqueries count up from `number`, which is 0 for inputs. If many branches are folded, they share
 * one box. */
static void add_branches(Sketch *sketch, Box *parent, NodeList plans, size_t number) {
    Context *cx = sketch->cx;
    size_t folded = 0;
    FOR_EACH(plan, plans) { folded += !map_get(&sketch->outline.unfolded, (uintptr_t)plan); }
    NodeBuilder rest = {};
    for (size_t i = 0; i < plans.count; i++) {
        Node *plan = plans.items[i];
        if (folded > MOST_FOLDED_BRANCHES && !map_get(&sketch->outline.unfolded, (uintptr_t)plan)) {
            FOR_EACH(each, all_operators(cx, plan)) { PUSH(cx, rest, each); }
            continue;
        }
        Box *box = add_operator(sketch, parent, plan);
        if (number) {
            box->is_subquery = true;
            box->caption.title = string_format(cx, "#%zu: %s", number + i, box->caption.title);
        }
    }
    if (rest.count) {
        Box *box = add_folded(sketch, parent, node_list(rest));
        box->is_subquery = number > 0;
        box->caption.title = string_format(cx, "%zu more branches", folded);
    }
}

/* ---- Shared plans ---- */

/* What a CTE or an exchange shares with its readers; 0 for any other operator. */
static uint64_t sharing_key(const Box *box) {
    const Node *plan = box->form == BOX_OPERATOR ? box->plan : nullptr;
    const FieldSchema *field = plan ? node_field_named(plan->kind, "id") : nullptr;
    if (!field || is_query_stage(plan)) {
        return 0;
    }
    int64_t id = *(int64_t *)node_field(plan, field);
    return (uint64_t)(is_exchange(plan) || plan->kind == NODE_REUSED_EXCHANGE ? -id : id);
}

/* An exchange has no name, so it gets a number that its readers repeat. */
static void link_shared_plans(Context *cx, Boxes boxes) {
    Map sources = {};
    for (size_t i = 0; i < boxes.count; i++) {
        Box *box = boxes.items[i];
        if (sharing_key(box) && box->below.count) {
            map_put(cx, &sources, sharing_key(box),
                    is_exchange(box->plan) ? box : box->below.items[0]);
        }
    }
    Map numbers = {};
    for (size_t i = 0; i < boxes.count; i++) {
        Box *box = boxes.items[i];
        uint64_t key = box->below.count ? 0 : sharing_key(box);
        box->source = key ? map_get(&sources, key) : nullptr;
        if (box->source && box->plan->kind == NODE_REUSED_EXCHANGE) {
            if (!map_get(&numbers, key)) {
                map_put(cx, &numbers, key, string_format(cx, "shared %zu", numbers.count + 1));
                PUSH(cx, box->source->caption.lines, map_get(&numbers, key));
            }
            box->caption.note = map_get(&numbers, key);
        }
    }
}

/* ---- Stages ---- */

static bool is_shuffle(const Box *box) {
    return box->plan && is_exchange(box->plan) && box->plan->kind != NODE_BROADCAST_EXCHANGE;
}

static bool builds_right(const Box *box) {
    const FieldSchema *field = box->plan ? node_field_named(box->plan->kind, "build") : nullptr;
    return field && *(int *)node_field(box->plan, field) == BUILD_SIDE_BUILD_RIGHT;
}

/* A stage is what runs between two shuffles. It gets its number after those that it waits for:
 * subqueries first, and a join's build side before its other side. After an adaptive run it has
 * the number that the run gave it. */
static void frame_stages(Context *cx, Box *box, Region *region, size_t *count) {
    bool is_between = is_shuffle(box) || !box->plan || box->plan->kind == NODE_ADAPTIVE_SPARK_PLAN;
    bool is_definition = box->parent && box->parent->plan &&
                         box->parent->plan->kind == NODE_WITH_CTE_EXEC &&
                         box == box->parent->below.items[0];
    bool is_top =
        !is_between && box->form == BOX_OPERATOR && (!region || box->is_subquery || is_definition);
    box->region = is_top                                      ? NEW(cx, Region)
                  : is_between && box->form != BOX_EXPRESSION ? nullptr
                                                              : region;
    for (int subqueries = 1; subqueries >= 0; subqueries--) {
        for (size_t i = 0; i < box->below.count; i++) {
            Box *below = box->below.items[builds_right(box) ? box->below.count - 1 - i : i];
            if (below->is_subquery == subqueries) {
                frame_stages(cx, below, box->region, count);
            }
        }
    }
    if (is_top) {
        const Node *ran_as = box->parent ? box->parent->query_stage : nullptr;
        box->region->title = ran_as          ? query_stage_title(cx, ran_as)
                             : is_definition ? "shared"
                             : node_contains_kind(box->plan, NODE_SHUFFLE_QUERY_STAGE)
                                 ? "last stage"
                                 : string_format(cx, "stage %zu", ++*count);
    }
}

static void frame_generated_code(Context *cx, Boxes boxes, const CodegenStages *stages) {
    Region *regions = NEW_ARRAY(cx, Region, stages->all.count + 1);
    for (size_t i = 0; i < boxes.count; i++) {
        Box *box = boxes.items[i];
        const CodegenStage *stage = box->plan ? stage_of(stages, box->plan) : nullptr;
        if (stage) {
            box->region = &regions[stage->id];
            /* As in EXPLAIN, and short enough that the edge above doesn't cross it. */
            box->region->title = string_format(cx, "*(%d)", stage->id);
        } else if (box->form == BOX_EXPRESSION) {
            box->region = box->parent->region;
        }
    }
}

Boxes figure_of(Context *cx, const Diagrams *diagrams, const Panel *panel) {
    const DiagramStyle *style = &diagrams->style;
    size_t most = style->most_operators ? style->most_operators
                  : panel->focus.top    ? MOST_AROUND_FOCUS
                                        : MOST_OPERATORS;
    Sketch sketch = {cx, diagrams, style, panel, .notation = diagram_notation(diagrams)};
    if (is_expr(panel->plan)) {
        add_expression(&sketch, nullptr, panel->plan, &(size_t){MOST_EXPRESSION_NODES});
        return sketch.boxes;
    }
    sketch.outline = outline_of(cx, panel->plan, panel->focus.top, panel->focus.operators, most);
    FOR_EACH(plan, panel->focus.operators) { map_put(cx, &sketch.marked, (uintptr_t)plan, plan); }
    if (panel->focus.expression) {
        Notation aside = diagram_notation(diagrams);
        sketch.stressed = expression_caption(cx, &aside, panel->focus.expression);
    }

    Box *above = nullptr;
    if (sketch.outline.above) {
        Caption rest = {string_format(cx, "%zu more above", sketch.outline.above), .note = ""};
        above = add_box(&sketch, nullptr, BOX_FOLDED, rest);
    }
    add_operator(&sketch, above, sketch.outline.top);
    link_shared_plans(cx, sketch.boxes);

    bool has_shuffles = false;
    for (size_t i = 0; i < sketch.boxes.count; i++) {
        has_shuffles |= is_shuffle(sketch.boxes.items[i]);
    }
    if (panel->stages) {
        frame_generated_code(cx, sketch.boxes, panel->stages);
    } else if (has_shuffles && !panel->focus.top && style->detail != DETAIL_BRIEF) {
        frame_stages(cx, sketch.boxes.items[0], nullptr, &(size_t){});
    }
    return sketch.boxes;
}
