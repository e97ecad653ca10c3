/* From the common options to a session, and from its errors to messages. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool write_to_stream(void *stream, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0;
}

/* CSV and SQL hold text as it is, and a terminal would obey the control characters in it. */
static bool write_to_terminal(void *stream, const char *bytes, size_t size) {
    return planlab_write_text(bytes, size, &(planlab_output){write_to_stream, .state = stream});
}

planlab_output verbatim(planlab_output output) {
    if (output.write == write_to_stream && isatty(fileno(output.state))) {
        output.write = write_to_terminal;
    }
    return output;
}

planlab_output output_to(FILE *stream, const char *format) {
    planlab_output output = {write_to_stream, stream, PLANLAB_TABLE, false};
    if (format && strcmp(format, "csv") == 0) {
        output.format = PLANLAB_CSV;
        return verbatim(output);
    }
    if (format && strcmp(format, "json") == 0) {
        output.format = PLANLAB_JSON;
        return output;
    }
    const char *no_color = getenv("NO_COLOR");
    output.color = isatty(fileno(stream)) && !(no_color && *no_color);
    return output;
}

int cli_report_statement(Cli *cli, bool succeeded, const char *file,
                         const planlab_statement *statement) {
    fputs(planlab_warnings(cli->session), stderr);
    if (!succeeded && !is_interrupted()) {
        bool is_result = statement && cli->output.format == PLANLAB_JSON;
        if (!is_result || !planlab_write_error(cli->session, file, statement, &cli->output)) {
            planlab_write_error(cli->session, file, statement, &cli->messages);
        }
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILED;
}

int cli_report(Cli *cli, bool succeeded) {
    return cli_report_statement(cli, succeeded, nullptr, nullptr);
}

typedef bool TakesPair(planlab_session *session, const char *key, const char *value);

/* In the order in which they apply: a plug-in defines what rules call, and both define names that
 * the later ones use. */
static const struct Effect {
    const char *option;
    int failure; /* the exit status */
    bool (*takes_value)(planlab_session *session, const char *value);
    TakesPair *takes_pair;
    const char *setting;
} effects[] = {
    {"plugin", EXIT_FAILED, .takes_value = planlab_load_plugin},
    {"rules", EXIT_FAILED, .takes_value = planlab_load_rules},
    {"data", EXIT_FAILED, .takes_value = planlab_add_folder},
    {"table", EXIT_FAILED, .takes_pair = planlab_add_table},
    {"set", EXIT_USAGE, .takes_pair = planlab_set},
    {"disable", EXIT_USAGE, .takes_value = planlab_disable},
    {"cost-model", EXIT_USAGE, .setting = "planlab.costModel"},
    {"estimator", EXIT_USAGE, .setting = "planlab.estimator"},
    {"join-order", EXIT_USAGE, .setting = "planlab.joinOrder"},
    {"codegen", EXIT_USAGE, .setting = "planlab.codegen"},
    {"threads", EXIT_USAGE, .setting = "planlab.threads"},
    {"memory-limit", EXIT_USAGE, .setting = "planlab.memoryLimit"},
};

static bool apply(planlab_session *session, const struct Effect *effect, const char *value) {
    if (effect->setting) {
        return planlab_set(session, effect->setting, value);
    }
    if (effect->takes_value) {
        return effect->takes_value(session, value);
    }
    size_t length = strcspn(value, "=");
    char key[length + 1];
    memcpy(key, value, length);
    key[length] = '\0';
    return effect->takes_pair(session, key, value + length + 1);
}

int cli_open_session(Cli *cli) {
    cli->output = output_to(stdout, cli_value(cli, "format"));
    cli->messages = output_to(stderr, nullptr);
    cli->session = planlab_open();
    if (!cli->session) {
        complain("there is not enough memory to start.");
        return EXIT_FAILED;
    }
    return EXIT_SUCCESS;
}

int cli_apply_options(Cli *cli) {
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++) {
        for (const Argument *given = cli->arguments; given < cli->arguments + cli->argument_count;
             given++) {
            if (strcmp(given->option->name, effects[i].option) == 0 &&
                cli_report(cli, apply(cli->session, &effects[i], given->value))) {
                return effects[i].failure;
            }
        }
    }
    return EXIT_SUCCESS;
}
