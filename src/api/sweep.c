/* The public function for plan diagrams. */
#include "api/handles.h"

#include "lab/sweep.h"

typedef struct Request {
    const char *sql;
    const planlab_sweeping *sweeping;
    Output output;
} Request;

static Pictures pictures_of_sweep(Context *cx, const Sweep *sweep) {
    Pictures pictures = {};
    PUSH(cx, pictures, (Picture){"sweep", sweep_picture(cx, sweep)});
    for (size_t i = 0; i < sweep->winners.count; i++) {
        const Winner *winner = &sweep->winners.items[i];
        PUSH(cx, pictures, (Picture){string_format(cx, "plan-%s", winner->label), winner->dot});
    }
    return pictures;
}

static void sweep(Context *cx, void *argument) {
    const Request *request = argument;
    const planlab_sweeping *sweeping = request->sweeping;
    if (!*request->sql) {
        raise_error(cx, "INVALID_SWEEP", "Only a frame of SQL text can be swept.");
    }
    Drawing drawing = drawing_of(cx, &sweeping->drawing);
    Sweep sweep = {.sql = request->sql,
                   .x = axis_parse(cx, sweeping->x),
                   .y = sweeping->y ? axis_parse(cx, sweeping->y)
                                    : (Axis){.values = {(const char *[]){""}, 1}},
                   .runs = drawing.runs,
                   .style = drawing.style};
    if (sweep.y.name && names_equal(sweep.x.name, sweep.y.name)) {
        raise_error(cx, "INVALID_SWEEP", "Both axes vary `%s`.", sweep.x.name);
    }
    sweep_explore(cx, &sweep);
    cx->session->activity = ACTIVITY_OTHER;
    if (sweeping->folder) {
        pictures_write(cx, pictures_of_sweep(cx, &sweep), sweeping->folder, drawing.image, nullptr);
    }
    sweep_report(cx, &sweep, &request->output);
}

bool planlab_sweep(planlab_frame *frame, const planlab_sweeping *sweeping,
                   const planlab_output *output) {
    return api_call(frame->session, nullptr, sweep,
                    &(Request){frame->sql, sweeping, output_of(output)});
}
