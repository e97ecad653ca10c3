/* The public functions for pictures. */
#include "api/handles.h"

#include "render/diagram.h"

typedef struct Request {
    const char *what; /* the folder, or the phase */
    const planlab_drawing *drawing;
} Request;

/* The place of `value` among `choices`; NULL means the first. */
static size_t choice_of(Context *cx, const char *what, const char *value, planlab_list choices) {
    Text known = text_make(cx);
    for (size_t i = 0; choices[i]; i++) {
        if (!value || strcmp(value, choices[i]) == 0) {
            return i;
        }
        text_format(&known, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    cx->session->activity = ACTIVITY_OTHER;
    raise_error(cx, "INVALID_OPTION", "The %s is %s, not `%s`.", what, text_string(&known), value);
}

Drawing drawing_of(Context *cx, const planlab_drawing *drawing) {
    static const char *const images[] = {"svg", "png", "pdf", "none", nullptr};
    static const Detail details[] = {DETAIL_NORMAL, DETAIL_BRIEF, DETAIL_FULL};
    planlab_drawing given = drawing ? *drawing : (planlab_drawing){};
    size_t image = choice_of(cx, "kind of image", given.image, images);
    size_t detail = choice_of(cx, "detail", given.detail, PLANLAB_LIST("normal", "brief", "full"));
    size_t direction =
        choice_of(cx, "direction", given.direction, PLANLAB_LIST("down", "up", "right", "left"));
    return (Drawing){.image = images[image + 1] ? images[image] : nullptr,
                     .runs = given.run,
                     .steps = given.steps,
                     .style = {.textbook = given.textbook,
                               .expressions = given.expressions,
                               .dark = given.dark,
                               .direction = (Direction)direction,
                               .detail = details[detail],
                               .keeps_detail = given.detail != nullptr,
                               .most_operators = given.most_operators}};
}

static void draw(Context *cx, Journey *journey, const Output *output, const void *argument) {
    const Request *request = argument;
    Drawing drawing = drawing_of(cx, request->drawing);
    journey_advance(cx, journey, PHASE_PHYSICAL);
    Timeline timeline = timeline_of(cx, journey);
    if (drawing.runs) {
        journey_run(cx, journey, nullptr);
        timeline_add_run(cx, &timeline, journey);
    }
    cx->session->activity = ACTIVITY_OTHER;
    pictures_write(cx, pictures_of_journey(cx, journey, timeline, &drawing), request->what,
                   drawing.image, output);
}

bool planlab_draw(planlab_frame *frame, const char *folder, const planlab_drawing *drawing,
                  const planlab_output *output) {
    return api_journey(frame, true, output, draw, &(Request){folder, drawing});
}

static Panel panel_of_phase(Context *cx, Journey *journey, const char *name) {
    size_t phase = choice_of(
        cx, "phase", name, PLANLAB_LIST("parsed", "analyzed", "optimized", "physical", "executed"));
    if (phase > PHASE_PHYSICAL) {
        journey_run(cx, journey, nullptr);
        return (Panel){.plan = journey->executed, .estimated = true, .measured = true};
    }
    journey_advance(cx, journey, (Phase)phase);
    Node *plans[] = {journey->parsed, journey->analyzed, journey->optimized, journey->physical};
    return (Panel){.plan = plans[phase], .estimated = phase >= PHASE_OPTIMIZED};
}

static void picture(Context *cx, Journey *journey, const Output *output, const void *argument) {
    const Request *request = argument;
    Drawing drawing = drawing_of(cx, request->drawing);
    Panel panel = panel_of_phase(cx, journey, request->what);
    cx->session->activity = ACTIVITY_OTHER;
    Diagrams diagrams = diagrams_of(cx, journey, &drawing.style);
    Text text = text_make(cx);
    text_add(&text, diagram_of_plan(cx, &diagrams, nullptr, &panel));
    if (drawing.image) {
        text = dot_render(cx, text_string(&text), drawing.image);
    }
    output_flush(output, &text);
}

bool planlab_picture(planlab_frame *frame, const char *phase, const planlab_drawing *drawing,
                     const planlab_output *output) {
    return api_journey(frame, true, output, picture, &(Request){phase, drawing});
}
