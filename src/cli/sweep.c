/* `planlab sweep`. */
#include "cli/cli.h"

#include <string.h>

/* The value of the `--vary` with this number, or NULL. */
static const char *varied(const Cli *cli, int number) {
    for (int i = 0; i < cli->argument_count; i++) {
        if (strcmp(cli->arguments[i].option->name, "vary") == 0 && number-- == 0) {
            return cli->arguments[i].value;
        }
    }
    return nullptr;
}

static bool sweep_frame(Cli *cli, planlab_frame *frame) {
    planlab_sweeping sweeping = {
        .x = varied(cli, 0),
        .y = varied(cli, 1),
        .folder = cli_value(cli, "output"),
        .drawing = cli_drawing(cli),
    };
    return planlab_sweep(frame, &sweeping, &cli->output);
}

static int sweep(Cli *cli) {
    if (!varied(cli, 0) || varied(cli, 2)) {
        return usage_error(cli, "sweep takes --vary once or twice.");
    }
    return show_last_statement(cli, cli->operands[0], sweep_frame);
}

const Command sweep_command = {
    "sweep",
    "QUERY",
    "map which plan wins as parameters vary",
    (const Option[]){
        {"vary", "NAME=VALUES",
         "a :NAME in the query, or a setting: A,B,C or FROM..TO[:STEPS][:log]", 0},
        {"output", "DIR", "draw the map, the cost curves and each plan into DIR", 'o'},
        {"image", "svg|png|pdf|none", "the kind of picture beside each dot file", 0},
        {"dark", nullptr, "light on dark", 0},
        {"run", nullptr, "also time each point, for --format csv or json", 0},
        {},
    },
    "sweep --vary a=0..250 'SELECT * FROM users JOIN orders USING (user_id) WHERE amount < :a'",
    sweep,
};
