/* `planlab compare`. Configuration A has the common options, and B those and the `--with-` ones. */
#include "cli/cli.h"

#include <string.h>

static const char prefix[] = "with-";

/* The common option that a `--with-` option stands for, or NULL. */
static const Option *option_behind(const Option *option) {
    for (const Option *common = common_options; common->name; common++) {
        if (strncmp(option->name, prefix, strlen(prefix)) == 0 &&
            strcmp(option->name + strlen(prefix), common->name) == 0) {
            return common;
        }
    }
    return nullptr;
}

static int run_comparison(Cli *cli, planlab_session *other) {
    planlab_comparison comparison = {.queries = cli->operands[0],
                                     .other = other,
                                     .only = cli_value(cli, "only"),
                                     .runs = cli_number(cli, "runs", 0),
                                     .plan_only = cli_value(cli, "plan-only"),
                                     .folder = cli_value(cli, "output")};
    size_t differences = 0;
    int status =
        cli_report(cli, planlab_compare(cli->session, &comparison, &cli->output, &differences));
    return differences ? EXIT_FAILED : status;
}

static int compare(Cli *cli) {
    Argument arguments[cli->argument_count + 1];
    Cli second = *cli;
    second.arguments = arguments;
    second.argument_count = 0;
    bool differs = false;
    for (int is_with = 0; is_with < 2; is_with++) { /* a later setting overrides an earlier one */
        for (const Argument *given = cli->arguments; given < cli->arguments + cli->argument_count;
             given++) {
            const Option *common = option_behind(given->option);
            if ((common != nullptr) == is_with) {
                arguments[second.argument_count++] =
                    (Argument){common ? common : given->option, given->value};
                differs |= is_with;
            }
        }
    }
    if (differs == (cli_value(cli, "ablate") != nullptr)) {
        return usage_error(cli, "compare needs either --ablate or some --with- options.");
    }
    if (!differs) {
        return run_comparison(cli, nullptr);
    }
    int status = cli_open_session(&second);
    status = status ? status : cli_apply_options(&second);
    status = status ? status : run_comparison(cli, second.session);
    planlab_close(second.session);
    return status;
}

const Command compare_command = {
    "compare",
    "QUERIES",
    "run a folder of queries under two configurations",
    (const Option[]){
        {"with-rules", "FILE", "B also loads these rules", 0},
        {"with-disable", "GLOB", "B also turns these off", 0},
        {"with-cost-model", "NAME", "B's cost model", 0},
        {"with-estimator", "NAME", "B's estimator", 0},
        {"with-join-order", "NAME", "B's join enumerator", 0},
        {"with-plugin", "FILE", "B also loads this plug-in", 0},
        {"with-set", "KEY=VALUE", "a setting of B", 0},
        {"ablate", nullptr, "instead, turn off each rule that fires, one at a time", 0},
        {"only", "GLOB", "the rules for --ablate", 0},
        {"runs", "N", "timed runs of each query, of which the fastest counts (default: 3)", 0},
        {"plan-only", nullptr, "compare plans and costs, and run nothing", 0},
        {"output", "DIR", "also write queries.csv, rules.csv and chart.svg there", 'o'},
        {},
    },
    "compare --data tpch --with-rules my.rules -o report queries",
    compare,
};
