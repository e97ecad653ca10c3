/* Planning a query at each point of a grid, and telling its plans apart. */
#include "lab/sweep.h"

#include "planner/planner.h"
#include "render/diagram.h"
#include "session/session.h"
#include "session/statements.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* With `value` for each `:name` outside strings and comments; `sql` itself if there is none. */
static const char *with_parameter(Context *cx, const char *sql, const char *name,
                                  const char *value) {
    Text text = text_make(cx);
    ScriptScanner scanner = {};
    const char *copied = sql;
    size_t length = strlen(name);
    for (const char *at = sql; (at = strchr(at, ':')); at++) {
        script_find_end(&scanner, sql, (size_t)(at - sql) + 1, false);
        if (!scanner.inside && strncasecmp(at + 1, name, length) == 0 &&
            !is_name_character(at[1 + length]) && (at == sql || at[-1] != ':')) {
            text_format(&text, "%.*s%s%s", (int)(at - copied), copied, *value == '-' ? " " : "",
                        value);
            copied = at + 1 + length;
        }
    }
    text_add(&text, copied);
    return copied == sql ? sql : text_string(&text);
}

static const char *take_value(Context *cx, const char *sql, const Axis *axis, size_t index) {
    if (!axis->name) {
        return sql;
    }
    const char *value = axis->values.items[index];
    if (strchr(axis->name, '.')) {
        session_set(cx, axis->name, value);
        return sql;
    }
    const char *filled = with_parameter(cx, sql, axis->name, value);
    if (filled == sql) {
        raise_error(cx, "INVALID_SWEEP", "The query has no parameter :%s to vary.", axis->name);
    }
    return filled;
}

/* ---- Shapes ---- */

/* What follows from the choice of algorithms, and so tells no two plans apart. */
static bool is_incidental(const Node *plan) {
    return is_exchange(plan) || plan->kind == NODE_FILTER_EXEC || plan->kind == NODE_PROJECT_EXEC ||
           plan->kind == NODE_SORT_EXEC || plan->kind == NODE_ADAPTIVE_SPARK_PLAN;
}

static const char *algorithm_of(Context *cx, Node *plan) {
    static const char *const telling[][2] = {{"table", " {table}"},
                                             {"index", " by {index}"},
                                             {"build", " {build}"},
                                             {"mode", " {mode}"}};
    Text text = text_make(cx);
    text_add(&text, operator_title(cx, plan));
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        if (node_field_named(plan->kind, telling[i][0])) {
            notation_add_template(&text, &(Notation){}, plan, telling[i][1]);
        }
    }
    return text_string(&text);
}

/* In prefix notation, so that a subplan's is a part of it; with `depth` not negative, a line each.
 */
static void add_algorithms(Text *text, Node *plan, int depth) {
    check_stack(text->cx);
    bool counts = !is_incidental(plan);
    if (counts) {
        text_format(text, "%*s%s\n", 2 * MAX(depth, 0), "", algorithm_of(text->cx, plan));
    }
    FOR_EACH(input, node_inputs(text->cx, plan)) {
        add_algorithms(text, input, depth < 0 ? depth : depth + counts);
    }
}

static const char *algorithms_of(Context *cx, Node *plan, int depth) {
    Text text = text_make(cx);
    add_algorithms(&text, plan, depth);
    return text_string(&text);
}

/* ---- One point ---- */

/* It outlives the point's own arena. */
static void keep_cost(Context *cx, Arena *lasting, Point *point, const char *algorithms,
                      double cost) {
    Arena *own = use_arena(cx, lasting);
    uint64_t shape = name_hash(algorithms);
    if (isfinite(cost) && !map_get(&point->costs, shape)) {
        map_put(cx, &point->costs, shape, memcpy(allocate(cx, sizeof cost), &cost, sizeof cost));
    }
    cx->arena = own;
}

/* Had one decision gone another way, the plan would be that loser's in the winner's place. */
static void keep_costs(Context *cx, Arena *lasting, Point *point, const char *whole) {
    keep_cost(cx, lasting, point, whole, point->cost);
    const PlanningRecord *record = planning_record(cx);
    for (size_t i = 0; i < record->decisions.count; i++) {
        const Decision *decision = &record->decisions.items[i];
        const Candidate *chosen = decision->candidates;
        const char *part = algorithms_of(cx, chosen->plan, -1);
        const char *place = strstr(whole, part);
        for (size_t j = 1; place && j < decision->candidate_count && chosen[j].plan; j++) {
            const char *other =
                string_format(cx, "%.*s%s%s", (int)(place - whole), whole,
                              algorithms_of(cx, chosen[j].plan, -1), place + strlen(part));
            keep_cost(cx, lasting, point, other, point->cost - chosen->cost + chosen[j].cost);
        }
    }
}

static size_t winner_for(Context *cx, Arena *lasting, Sweep *sweep, const Journey *journey,
                         uint64_t shape) {
    size_t index = 0;
    while (index < sweep->winners.count && sweep->winners.items[index].shape != shape) {
        index++;
    }
    if (index == sweep->winners.count) {
        Diagrams diagrams = diagrams_of(cx, journey, &sweep->style);
        const char *dot = diagram_of_plan(cx, &diagrams, nullptr,
                                          &(Panel){.plan = journey->physical, .estimated = true});
        const char *outline = algorithms_of(cx, journey->physical, 0);
        Arena *own = use_arena(cx, lasting);
        char letter = (char)('A' + index % 26);
        const char *label = index < 26 ? string_format(cx, "%c", letter)
                                       : string_format(cx, "%c%zu", letter, index / 26);
        PUSH(cx, sweep->winners,
             (Winner){label, shape, string_copy(cx, outline), string_copy(cx, dot), 0});
        sweep->cost_unit = string_copy(cx, planning_record(cx)->cost_unit);
        cx->arena = own;
    }
    sweep->winners.items[index].points++;
    return index;
}

static void visit(Context *cx, Arena *lasting, Sweep *sweep, size_t column, size_t row) {
    Point *point = &sweep->points[row * sweep->x.values.count + column];
    sweep->filled = nullptr;
    const char *sql = take_value(cx, take_value(cx, sweep->sql, &sweep->x, column), &sweep->y, row);
    sweep->filled = sql;
    cx->trace = NEW(cx, Trace);
    Journey journey = statement_journey(cx, phase_parse(cx, sql));
    journey_advance(cx, &journey, PHASE_PHYSICAL);

    const char *algorithms = algorithms_of(cx, journey.physical, -1);
    Estimate estimate = plan_estimate(cx, journey.physical);
    point->cost = estimate.cost;
    point->rows = estimate.rows;
    point->winner = winner_for(cx, lasting, sweep, &journey, name_hash(algorithms));
    keep_costs(cx, lasting, point, algorithms);
    if (sweep->runs) {
        journey_run(cx, &journey, sink_dropping_rows(cx));
        point->nanoseconds = journey.running_nanoseconds;
    }
}

static void visit_all(Context *cx, void *argument) {
    Sweep *sweep = argument;
    Arena *lasting = use_arena(cx, arena_child(cx, cx->arena));
    for (size_t row = 0; row < sweep->y.values.count; row++) {
        for (size_t column = 0; column < sweep->x.values.count; column++) {
            check_cancelled(cx);
            visit(cx, lasting, sweep, column, row);
            arena_reset(cx->arena);
        }
    }
    cx->arena = lasting;
}

void sweep_explore(Context *cx, Sweep *sweep) {
    sweep->points = NEW_ARRAY(cx, Point, sweep->x.values.count * sweep->y.values.count);
    Settings settings = cx->session->settings;
    bool succeeded = protect(cx, visit_all, sweep);
    Error error = cx->error;
    cx->trace = nullptr;
    session_restore(cx, &settings);
    if (succeeded) {
        return;
    }
    Text place = text_make(cx); /* it is in the text with the values filled in */
    if (sweep->filled && error.span.end && error.span.start <= strlen(sweep->filled)) {
        text_add_char(&place, '\n');
        text_add_caret(&place, sweep->filled, error.span);
    }
    raise_error_at(cx, (Span){}, error.class_name, "%s%s", error.message, text_string(&place));
}
