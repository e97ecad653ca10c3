/* Which pictures there are, and their files. */
#include "render/draw.h"

#include "base/pool.h"
#include "base/system.h"
#include "render/diagram.h"

#include <libgen.h>

static void add_picture(Context *cx, Pictures *album, const char *name, const char *dot) {
    if (dot) {
        PUSH(cx, *album, (Picture){name, dot});
    }
}

static void add_phases(Context *cx, Pictures *album, const Diagrams *diagrams, Timeline timeline) {
    static const char *const titles[] = {"Parsed", "Analyzed", "Optimized", "Physical"};
    ARRAY(Panel) side_by_side = {};
    for (size_t i = 0; i < timeline.count; i++) {
        const Step *step = &timeline.items[i];
        if (step->before) {
            continue;
        }
        Panel panels[2];
        panels_of_step(cx, step, panels);
        const char *name = "6-executed";
        if (step->kind == STEP_PLAN) {
            name = string_format(cx, "%d-%s", (int)step->phase + 1, phase_name(step->phase));
        }
        if (step->kind == STEP_PLAN && !step->stages) {
            PUSH(cx, side_by_side, (Panel){.plan = step->after, .title = titles[step->phase]});
        }
        const char *title =
            step->stages && step->stages->all.count ? "Each frame is a WholeStageCodegen" : nullptr;
        add_picture(cx, album, name, diagram_of_plan(cx, diagrams, title, panels));
    }
    add_picture(cx, album, "phases",
                diagram_of_overview(cx, diagrams, side_by_side.items, side_by_side.count));
}

static void add_steps(Context *cx, Pictures *album, const Diagrams *diagrams, Timeline timeline) {
    for (size_t i = 0; i < timeline.count; i++) {
        const Step *step = &timeline.items[i];
        check_cancelled(cx);
        if (step->before) {
            Panel panels[2];
            panels_of_step(cx, step, panels);
            add_picture(cx, album, string_format(cx, "steps/%03zu-%s", step->number, step->title),
                        diagram_of_panels(cx, diagrams, step->title, panels, 2));
        }
    }
}

Pictures pictures_of_journey(Context *cx, const Journey *journey, Timeline timeline,
                             const Drawing *drawing) {
    Pictures album = {};
    Diagrams diagrams = diagrams_of(cx, journey, &drawing->style);
    add_phases(cx, &album, &diagrams, timeline);
    add_picture(cx, &album, "choices", diagram_of_choices(cx, &diagrams));
    add_picture(cx, &album, "join-graph", diagram_of_join_graphs(cx, &diagrams));
    if (drawing->steps) {
        add_steps(cx, &album, &diagrams, timeline);
    }
    return album;
}

/* ---- Files ---- */

typedef struct Rendering {
    Pictures pictures;
    const char *folder, *image;
} Rendering;

static char *path_of(Context *cx, const char *folder, const Picture *picture, const char *suffix) {
    return string_format(cx, "%s/%s.%s", folder, picture->name, suffix);
}

static void render(Context *cx, void *argument, size_t index) {
    const Rendering *rendering = argument;
    const Picture *picture = &rendering->pictures.items[index];
    Arena *own = use_arena(cx, arena_child(cx, cx->arena));
    Text image = dot_render(cx, picture->dot, rendering->image);
    file_replace(cx, path_of(cx, rendering->folder, picture, rendering->image), image.data,
                 image.length);
    arena_free(use_arena(cx, own));
}

static void list_file(Context *cx, const char *path, const Output *listing) {
    Text text = text_make(cx);
    if (listing->format == FORMAT_JSON) {
        text_add_char(&text, '{');
        add_json_string(&text, "path", path);
        text_add_char(&text, '}');
    } else {
        text_add_printable(&text, path, strlen(path));
    }
    text_add_char(&text, '\n');
    output_flush(listing, &text);
}

/* The dot files come first, since they are of use also where Graphviz is missing. */
void pictures_write(Context *cx, Pictures pictures, const char *folder, const char *image,
                    const Output *listing) {
    folder = *folder ? folder : ".";
    for (size_t i = 0; i < pictures.count; i++) {
        const Picture *picture = &pictures.items[i];
        folder_create(cx, dirname(path_of(cx, folder, picture, "dot")), 0777);
        file_replace(cx, path_of(cx, folder, picture, "dot"), picture->dot, strlen(picture->dot));
    }
    if (image) {
        pool_run(cx, pictures.count, render, &(Rendering){pictures, folder, image});
    }
    for (size_t i = 0; listing && i < pictures.count; i++) {
        list_file(cx, path_of(cx, folder, &pictures.items[i], image ? image : "dot"), listing);
    }
}
