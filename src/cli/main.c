/* Finds the command, checks its operands, and runs it. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static bool is_word(const char *word, const char *name) { return word && strcmp(word, name) == 0; }

static int run_in_session(Cli *cli) {
    int status = cli_open_session(cli);
    interrupts_begin(cli->session);
    status = status ? status : cli_apply_options(cli);
    status = status ? status : cli->command->run(cli);
    interrupts_end();
    planlab_close(cli->session);
    return status;
}

static int run_command_line(Cli *cli, int argc, char **argv) {
    if (!cli_parse(cli, argc, argv)) {
        return EXIT_USAGE;
    }
    if (cli_value(cli, "help")) {
        print_help(cli->command);
        return EXIT_SUCCESS;
    }
    int status = check_operands(cli);
    if (status) {
        return status;
    }
    return cli_value(cli, "watch") ? cli_watch(cli, run_in_session) : run_in_session(cli);
}

static int dispatch(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : nullptr;
    if (is_word(word, "--version")) {
        puts("planlab " PLANLAB_VERSION);
        return EXIT_SUCCESS;
    }
    if (is_word(word, "--manual")) {
        print_manual();
        return EXIT_SUCCESS;
    }
    if (is_word(word, "help") || is_word(word, "--help") || is_word(word, "-h")) {
        print_help(argc > 2 ? command_named(argv[2]) : nullptr);
        return EXIT_SUCCESS;
    }
    Argument arguments[argc];
    char *operands[argc];
    bool names_command = word && *word != '-';
    Cli cli = {.command = command_named(names_command ? word : "shell"),
               .arguments = arguments,
               .operands = operands};
    if (!cli.command && (strchr(word, ' ') || names_file(word))) {
        return usage_error(&cli, "a command comes first, as in `planlab run QUERY`.");
    }
    if (!cli.command) {
        return usage_error(&cli, "there is no command '%s'.", word);
    }
    return run_command_line(&cli, argc - names_command, argv + names_command);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the limit fails, as on a full disk */
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        complain("can't write the output: %s.", strerror(errno));
        return EXIT_FAILED;
    }
    return status;
}
