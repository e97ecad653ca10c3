/* `planlab check`. */
#include "cli/cli.h"

static int check(Cli *cli) {
    planlab_checking checking = {.file = cli->operand_count ? cli->operands[0] : nullptr,
                                 .only = cli_value(cli, "only"),
                                 .trials = cli_number(cli, "trials", 0),
                                 .seed = cli_number(cli, "seed", 0)};
    size_t failures = 0;
    int status =
        checking.file ? cli_report(cli, planlab_load_rules(cli->session, checking.file)) : 0;
    status = status
                 ? status
                 : cli_report(cli, planlab_check(cli->session, &checking, &cli->output, &failures));
    if (!status && failures) {
        fprintf(stderr, "%zu rule%s did not pass.\n", failures, failures == 1 ? "" : "s");
    }
    return failures ? EXIT_FAILED : status;
}

const Command check_command = {
    "check",
    "[FILE.rules]",
    "run rules' examples and hunt for counterexamples",
    (const Option[]){
        {"only", "GLOB", "check just the rules with these names", 0},
        {"trials", "N", "the matching plans to try for each rule (default: 5000)", 0},
        {"seed", "N", "another seed tries other plans", 0},
        {},
    },
    "check my.rules",
    check,
};
