/* More ways to answer a query, for the hunt. It reads a statement a line, and writes a line of
 * JSON for each, as `planlab run` does.
 *
 *     detours reference    runs the analyzed plan on the reference evaluator
 *     detours shown        first explains, steps through and draws the query
 *     detours PHASE        prints the plan of that phase as SQL, and runs that */
#include "support/reference.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool write_to_file(void *file, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

/* What is written to it stands in `text` once `output.state` is closed. */
static planlab_output output_into(char **text, size_t *size, planlab_format format) {
    return (planlab_output){write_to_file, open_memstream(text, size), format, false};
}

static bool run(planlab_session *session, const char *sql, const planlab_output *output) {
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = planlab_run(frame, output);
    planlab_frame_free(frame);
    return succeeded;
}

static bool run_printed(planlab_session *session, const char *sql, const char *phase,
                        const planlab_output *output) {
    char *printed = nullptr;
    size_t size = 0;
    planlab_output text = output_into(&printed, &size, PLANLAB_TABLE);
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = planlab_to_sql(frame, phase, &text);
    planlab_frame_free(frame);
    fclose(text.state);
    succeeded = succeeded && run(session, printed, output);
    free(printed);
    return succeeded;
}

static bool discard(void *, const char *, size_t) { return true; }

static bool show(planlab_session *session, const char *sql) {
    const planlab_output nowhere = {.write = discard};
    const planlab_drawing drawing = {.image = "none", .expressions = true, .detail = "full"};
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = planlab_steps(frame, &nowhere);
    planlab_list modes = PLANLAB_LIST("extended", "formatted", "cost", "codegen", "analyze");
    planlab_list phases = PLANLAB_LIST("parsed", "analyzed", "optimized", "physical", "executed");
    for (size_t i = 0; succeeded && modes[i]; i++) {
        succeeded = planlab_explain(frame, modes[i], &nowhere) &&
                    planlab_picture(frame, phases[i], &drawing, &nowhere);
    }
    planlab_frame_free(frame);
    return succeeded;
}

static bool answer(planlab_session *session, const char *sql, const char *way,
                   const planlab_output *output) {
    if (strcmp(way, "reference") == 0) {
        return run_on_reference(session, sql, PHASE_ANALYZED, output);
    }
    if (strchr("ACI", sql[0])) { /* ANALYZE, CREATE, INSERT */
        return run(session, sql, output);
    }
    if (strcmp(way, "shown") == 0) {
        return show(session, sql) && run(session, sql, output);
    }
    return run_printed(session, sql, way, output);
}

static void print_error(const planlab_error *error) {
    json_t *reply =
        json_pack("{s{ssss}}", "error", "class", error->class_name, "message", error->message);
    json_dumpf(reply, stdout, 0);
    json_decref(reply);
    putchar('\n');
}

int main(int argc, char **argv) {
    planlab_session *session = planlab_open();
    if (argc != 2 || !planlab_set(session, "planlab.codegen", "off")) {
        return 2;
    }
    char *line = nullptr;
    for (size_t room = 0; getline(&line, &room, stdin) > 0; fflush(stdout)) {
        char *reply = nullptr;
        size_t size = 0;
        planlab_output output = output_into(&reply, &size, PLANLAB_JSON);
        bool succeeded = answer(session, line, argv[1], &output);
        fclose(output.state);
        if (succeeded) {
            fputs(reply, stdout);
        } else {
            print_error(planlab_last_error(session));
        }
        free(reply);
    }
    free(line);
    planlab_close(session);
    return 0;
}
