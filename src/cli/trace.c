/* `planlab trace`. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

static bool trace_frame(Cli *cli, planlab_frame *frame) {
    planlab_drawing drawing = cli_drawing(cli);
    return planlab_trace(frame, &drawing, &cli->output);
}

/* A query that fails after it is parsed still has a page, and any other leaves an old file alone.
 */
static int trace(Cli *cli) {
    const char *path = cli_value(cli, "output") ? cli_value(cli, "output") : "trace.html";
    if (strcmp(path, "-") == 0) {
        return show_last_statement(cli, cli->operands[0], trace_frame);
    }
    char *page = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&page, &size);
    if (!stream) {
        complain("there is not enough memory for the page.");
        return EXIT_FAILED;
    }
    Cli collecting = *cli;
    collecting.output = output_to(stream, nullptr);
    int status = show_last_statement(&collecting, cli->operands[0], trace_frame);
    bool is_whole = !ferror(stream);
    if (fclose(stream) == 0 && is_whole && size > 0 && !is_interrupted()) {
        if (cli_report(cli, planlab_save(cli->session, path, page, size))) {
            status = EXIT_FAILED;
        } else {
            complain("wrote %s%s.", path, status ? ", which ends in this error" : "");
        }
    }
    free(page);
    return status;
}

const Command trace_command = {
    "trace",
    "QUERY",
    "write one web page that steps through the query",
    (const Option[]){
        {"output", "FILE", "the page, or - for standard output (default: trace.html)", 'o'},
        {"run", nullptr, "also run the query, and show what it measured", 0},
        {"textbook", nullptr, "write σ π ⋈ γ for the names of operators", 0},
        {"expressions", nullptr, "draw expressions as trees", 0},
        {"dark", nullptr, "light on dark, whatever the reader's system prefers", 0},
        {"detail", "brief|normal|full", "how much each picture says", 0},
        {"fold", "N", "show at most N operators around a change (default: 12)", 0},
        {},
    },
    "trace -o join.html --run 'SELECT * FROM users JOIN orders USING (user_id)'",
    trace,
};
