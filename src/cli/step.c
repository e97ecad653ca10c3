/* `planlab step`: interactive on a terminal, and a listing anywhere else. */
#include "cli/cli.h"
#include "cli/terminal.h"

static bool step_through(Cli *cli, planlab_frame *frame) {
    bool is_interactive = terminal_is_usable() && cli->output.format == PLANLAB_TABLE &&
                          !cli_value(cli, "list") && !cli_value(cli, "watch");
    return is_interactive ? planlab_walk_steps(frame, stepper_walk, cli)
                          : planlab_steps(frame, &cli->output);
}

static int step(Cli *cli) { return show_last_statement(cli, cli->operands[0], step_through); }

const Command step_command = {
    "step",
    "QUERY",
    "show one rule firing at a time",
    (const Option[]){
        {"list", nullptr, "print all steps, as in a pipe", 0},
        {},
    },
    "step 'SELECT name FROM users WHERE true AND age > 30'",
    step,
};
