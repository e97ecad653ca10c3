/* The commands that are one call of the library. */
#include "cli/cli.h"

#include <string.h>

static int run(Cli *cli) {
    if (cli_value(cli, "master") && !runs_on_spark(cli)) {
        return usage_error(cli, "--master needs --on spark.");
    }
    return run_script(cli, cli->operands[0], cli_value(cli, "keep-going"));
}

const Command run_command = {
    "run",
    "QUERY",
    "run each statement and print its result",
    (const Option[]){{"keep-going", nullptr, "go on after a statement fails", 'k'},
                     {"on", "planlab|spark", "the engine that runs queries", 0},
                     {"master", "URL", "Spark's master, such as spark://host:7077", 0},
                     {}},
    "run 'SELECT city, count(*) FROM users GROUP BY city'",
    run,
};

static bool show_explanation(Cli *cli, planlab_frame *frame) {
    return planlab_explain(frame, cli_value(cli, "mode"), &cli->output);
}

static int explain(Cli *cli) {
    return show_last_statement(cli, cli->operands[0], show_explanation);
}

const Command explain_command = {
    "explain",
    "QUERY",
    "print the plan",
    (const Option[]){
        {"mode", "simple|extended|formatted|cost|codegen|analyze", "what to show", 'm'}, {}},
    "explain --mode extended 'SELECT * FROM users JOIN orders USING (user_id)'",
    explain,
};

static int rules(Cli *cli) {
    const char *name = cli->operand_count ? cli->operands[0] : nullptr;
    return cli_report(cli, planlab_rules(cli->session, name, &cli->output));
}

const Command rules_command = {
    "rules",
    "[NAME]",
    "show a rule, or list a batch, a glob's rules or all",
    nullptr,
    "rules CombineFilters",
    rules,
};

static bool show_why(Cli *cli, planlab_frame *frame) {
    return planlab_why(frame, cli->operands[0], &cli->output);
}

static int why(Cli *cli) {
    if (strchr(cli->operands[0], ' ') || names_file(cli->operands[0])) {
        return usage_error(cli, "the name of a rule comes first. Its file goes after --rules.");
    }
    return show_last_statement(cli, cli->operands[1], show_why);
}

const Command why_command = {
    "why",
    "RULE QUERY",
    "tell where a rule fired, or what stopped it",
    nullptr,
    "why CombineFilters 'SELECT name FROM users WHERE age > 30'",
    why,
};

static bool show_sql(Cli *cli, planlab_frame *frame) {
    planlab_output output = verbatim(cli->output);
    return planlab_to_sql(frame, cli_value(cli, "phase"), &output);
}

static int sql(Cli *cli) { return show_last_statement(cli, cli->operands[0], show_sql); }

const Command sql_command = {
    "sql",
    "QUERY",
    "print the plan as Spark SQL",
    (const Option[]){{"phase", "parsed|analyzed|optimized",
                      "which plan (default: optimized, with join hints)", 0},
                     {}},
    "sql --cost-model spark 'SELECT name, amount FROM users JOIN orders USING (user_id)'",
    sql,
};
