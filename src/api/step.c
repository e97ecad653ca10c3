/* The public functions that go through a query's steps: the listing, the page and the walk. */
#include "api/handles.h"

#include "render/page.h"
#include "render/step_views.h"
#include "render/steps.h"
#include "session/phases.h"
#include "session/subplan.h"

static_assert((int)VIEW_AFTER == (int)PLANLAB_AFTER, "the views line up");

/* A query taken as far as it goes. A failure on the way is its last step. */
typedef struct Tour {
    Journey *journey;
    Timeline timeline;
    bool has_failed;
    Error error;
    Activity activity;
} Tour;

static void plan(Context *cx, void *journey) { journey_advance(cx, journey, PHASE_PHYSICAL); }
static void run(Context *cx, void *journey) { journey_run(cx, journey, nullptr); }

static Tour tour_take(Context *cx, Journey *journey, bool runs) {
    Tour tour = {.journey = journey, .has_failed = !try_to(cx, plan, journey)};
    tour.timeline = timeline_of(cx, journey);
    if (runs && !tour.has_failed) { /* a lack of memory is then the query's own failure */
        tour.has_failed = !protect(cx, run, journey);
    }
    if (tour.has_failed) {
        check_cancelled(cx);
        tour.error = cx->error;
        tour.activity = cx->session->activity;
        timeline_add_error(cx, &tour.timeline, &tour.error);
    } else if (runs) {
        timeline_add_run(cx, &tour.timeline, journey);
    }
    cx->session->activity = ACTIVITY_OTHER;
    cx->span = (Span){};
    return tour;
}

static void tour_end(Context *cx, const Tour *tour) {
    if (tour->has_failed) {
        cx->error = tour->error;
        cx->session->activity = tour->activity;
        raise_again(cx);
    }
}

/* ---- The listing and the page ---- */

static void list(Context *cx, Journey *journey, const Output *output, const void *) {
    Tour tour = tour_take(cx, journey, false);
    steps_write(cx, tour.timeline, output);
    tour_end(cx, &tour);
}

bool planlab_steps(planlab_frame *frame, const planlab_output *output) {
    return api_journey(frame, true, output, list, nullptr);
}

static void trace(Context *cx, Journey *journey, const Output *output, const void *argument) {
    Drawing drawing = drawing_of(cx, argument);
    Tour tour = tour_take(cx, journey, drawing.runs);
    page_write(cx, journey, tour.timeline, &drawing.style, output);
    tour_end(cx, &tour);
}

bool planlab_trace(planlab_frame *frame, const planlab_drawing *drawing,
                   const planlab_output *output) {
    return api_journey(frame, true, output, trace, drawing);
}

/* ---- The walk ---- */

struct planlab_walk {
    planlab_session *session;
    planlab_walker *walker;
    void *state;
    Tour tour;
    int64_t last_id;
};

static void walk(Context *cx, Journey *journey, const Output *, const void *argument) {
    planlab_walk own = *(const planlab_walk *)argument;
    own.tour = tour_take(cx, journey, false);
    own.last_id = cx->last_id;
    Timeline timeline = own.tour.timeline;
    planlab_step *steps = NEW_ARRAY(cx, planlab_step, timeline.count);
    for (size_t i = 0; i < timeline.count; i++) {
        const Step *step = &timeline.items[i];
        steps[i] = (planlab_step){phase_name(step->phase), step->batch, step->title, step->number};
    }
    own.walker(&own, steps, timeline.count, own.state);
    tour_end(cx, &own.tour);
}

bool planlab_walk_steps(planlab_frame *frame, planlab_walker *walker, void *state) {
    return api_journey(frame, true, &(planlab_output){}, walk,
                       &(planlab_walk){frame->session, walker, .state = state});
}

/* Each look is a call of its own within the walk's, so that its memory goes when it ends. */
typedef struct Look {
    const planlab_walk *walk;
    size_t step;
    StepView view;
    Output output;
    size_t width, line, most;
} Look;

static const Step *step_of(Context *cx, const Look *look) {
    Timeline timeline = look->walk->tour.timeline;
    if (look->step >= timeline.count) {
        raise_error(cx, "INVALID_OPTION", "There is no step %zu.", look->step);
    }
    return &timeline.items[look->step];
}

static void show(Context *cx, void *argument) {
    const Look *look = argument;
    step_view_write(cx, look->walk->tour.journey, step_of(cx, look), look->view, look->width,
                    &look->output);
}

bool planlab_walk_show(planlab_walk *walk, size_t step, planlab_view view, size_t width,
                       const planlab_output *output) {
    return api_call(walk->session, nullptr, show,
                    &(Look){walk, step, (StepView)view, output_of(output), .width = width});
}

static void show_rows(Context *cx, void *argument) {
    const Look *look = argument;
    if (step_of(cx, look)->is_partial) {
        raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                    "This step shows only a part of a very large plan, so it has no rows.");
    }
    Node *root = nullptr;
    Node *subplan = step_view_operator(cx, step_of(cx, look), look->view, look->line, &root);
    if (!subplan) {
        raise_error(cx, "INVALID_OPTION", "The plan has no line %zu.", look->line);
    }
    /* A choice shows only a part of the plan, whose shared plans may be defined further up. */
    const Journey *journey = look->walk->tour.journey;
    if (step_of(cx, look)->decision) {
        root = is_physical(root) && journey->physical ? journey->physical : journey->optimized;
    }
    cx->last_id = look->walk->last_id;
    subplan_run(cx, root, subplan, look->most, result_writer_create(cx, &look->output));
}

bool planlab_walk_rows(planlab_walk *walk, size_t step, planlab_view view, size_t line, size_t most,
                       const planlab_output *output) {
    return api_call(
        walk->session, nullptr, show_rows,
        &(Look){walk, step, (StepView)view, output_of(output), .line = line, .most = most});
}
