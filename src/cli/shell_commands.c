/* The shell's backslash commands: a few of its own, and each command of the program. */
#include "cli/shell.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WORDS = 64 };

static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t");
    char *end = word + strcspn(word, " \t");
    *rest = *end ? end + 1 + strspn(end + 1, " \t") : end;
    *end = '\0';
    return word;
}

static void load(Shell *shell, const char *path) {
    Cli *cli = shell->cli;
    cli_report(cli, planlab_load_rules(cli->session, path));
}

/* A file with mistakes in it is kept for \reload too. */
static void load_new(Shell *shell, const char *path) {
    if (!*path) {
        complain("\\load needs a rule file.");
        return;
    }
    load(shell, path);
    bool is_new = access(path, R_OK) == 0;
    for (size_t i = 0; i < shell->loaded_count; i++) {
        is_new &= strcmp(shell->loaded[i], path) != 0;
    }
    if (!is_new) {
        return;
    }
    char **longer = realloc(shell->loaded, (shell->loaded_count + 1) * sizeof *longer);
    shell->loaded = longer ? longer : shell->loaded;
    char *copy = longer ? strdup(path) : nullptr;
    if (copy) {
        longer[shell->loaded_count++] = copy;
    }
}

static void reload(Shell *shell, const char *) {
    const Cli *cli = shell->cli;
    for (int i = 0; i < cli->argument_count; i++) {
        if (strcmp(cli->arguments[i].option->name, "rules") == 0) {
            load(shell, cli->arguments[i].value);
        }
    }
    for (size_t i = 0; i < shell->loaded_count; i++) {
        load(shell, shell->loaded[i]);
    }
}

static void choose_format(Shell *shell, const char *name) {
    if (strcmp(name, "table") == 0 || strcmp(name, "csv") == 0 || strcmp(name, "json") == 0) {
        shell->cli->output = output_to(stdout, name);
    } else {
        fputs("The format is table, csv or json.\n", stderr);
    }
}

static void toggle_timing(Shell *shell, const char *) {
    shell->is_timing = !shell->is_timing;
    printf("Timing is %s.\n", shell->is_timing ? "on" : "off");
}

static void quit(Shell *shell, const char *) { shell->is_done = true; }

static void help(Shell *shell, const char *rest);

static const struct Own {
    const char *name, *operand, *summary;
    void (*run)(Shell *shell, const char *rest);
} own_commands[] = {
    {"load", "FILE.rules", "load rules and strategies", load_new},
    {"reload", "", "load all rule files again", reload},
    {"format", "table|csv|json", "choose how results are printed", choose_format},
    {"timing", "", "show how long each statement takes, or stop that", toggle_timing},
    {"help", "", "show this list", help},
    {"quit", "", "leave, as Ctrl-D does", quit},
    {},
};

static bool is_offered(const Command *command) { return command && command != commands[0]; }

static void help(Shell *, const char *) {
    for (const Command *const *command = commands; *command; command++) {
        if (is_offered(*command)) {
            printf("  \\%-8s %-15s %s\n", (*command)->name, (*command)->operands,
                   (*command)->summary);
        }
    }
    for (const struct Own *own = own_commands; own->name; own++) {
        printf("  \\%-8s %-15s %s\n", own->name, own->operand, own->summary);
    }
    puts("With no QUERY, a command takes the last one. Its options come first, as in \\draw -o "
         "slides.");
}

void shell_write_command_names(const char *start, FILE *stream) {
    for (const Command *const *command = commands; *command; command++) {
        if (is_offered(*command) && strncmp((*command)->name, start, strlen(start)) == 0) {
            fprintf(stream, "%s\n", (*command)->name);
        }
    }
    for (const struct Own *own = own_commands; own->name; own++) {
        if (strncmp(own->name, start, strlen(start)) == 0) {
            fprintf(stream, "%s\n", own->name);
        }
    }
}

static bool takes_next_word(const Command *command, const char *word) {
    const Option *option = option_spelled(command->options, word);
    option = option ? option : option_spelled(common_options, word);
    return option && option->value && (word[1] == '-' ? !strchr(word, '=') : !word[2]);
}

/* Options and operands are words, but a QUERY is the rest of the line. */
static int split_line(Shell *shell, const Command *command, char *rest, char **words) {
    int count = 0;
    words[count++] = (char *)command->name;
    for (bool is_value = false; *rest && (is_value || *rest == '-') && count < MOST_WORDS / 2;) {
        words[count] = take_word(&rest);
        is_value = !is_value && takes_next_word(command, words[count]);
        count++;
    }
    for (const char *operand = command->operands; *operand; operand += strspn(operand, " ")) {
        if (strncmp(operand, "QUERY", 5) == 0 && (*rest || shell->last_query)) {
            words[count++] = *rest ? rest : shell->last_query;
        } else if (*rest) {
            words[count++] = take_word(&rest);
        }
        operand += strcspn(operand, " ");
    }
    return count;
}

/* One that would set a session up, which the shell has done already; NULL if none is given. */
static const Option *session_option(const Cli *cli) {
    for (const Option *option = common_options; option->name; option++) {
        if (cli_value(cli, option->name) && strcmp(option->name, "format") != 0) {
            return option;
        }
    }
    return nullptr;
}

/* After the shell's own options, from which \compare sets up its second session. */
static void run_with_shell_options(const Shell *shell, const Cli *typed) {
    int count = shell->cli->argument_count;
    Argument arguments[count + MOST_WORDS];
    memcpy(arguments, shell->cli->arguments, (size_t)count * sizeof *arguments);
    memcpy(arguments + count, typed->arguments, (size_t)typed->argument_count * sizeof *arguments);
    Cli cli = *typed;
    cli.arguments = arguments;
    cli.argument_count += count;
    if (cli_value(typed, "format")) {
        cli.output = output_to(stdout, cli_value(typed, "format"));
    }
    cli.command->run(&cli);
}

static void run_program_command(Shell *shell, const Command *command, char *rest) {
    char *words[MOST_WORDS];
    char *operands[MOST_WORDS];
    Argument arguments[MOST_WORDS];
    Cli cli = {.command = command,
               .arguments = arguments,
               .operands = operands,
               .session = shell->cli->session,
               .output = shell->cli->output,
               .messages = shell->cli->messages};
    optind = 0;
    if (!cli_parse(&cli, split_line(shell, command, rest, words), words)) {
        return;
    }
    if (cli_value(&cli, "help")) {
        print_help(command);
    } else if (session_option(&cli)) {
        complain("--%s counts only when the shell starts. Here, use SET or \\load.",
                 session_option(&cli)->name);
    } else if (!check_operands(&cli)) {
        run_with_shell_options(shell, &cli);
    }
}

void shell_run_command(Shell *shell, char *line) {
    for (char *end = strchr(line, '\0'); end > line && strchr(" \t;", end[-1]);) {
        *--end = '\0';
    }
    const char *name = take_word(&line);
    bool leaves = strcmp(name, "q") == 0 || strcmp(name, "exit") == 0;
    name = leaves ? "quit" : strcmp(name, "?") == 0 ? "help" : name;
    for (const struct Own *own = own_commands; own->name; own++) {
        if (strcmp(own->name, name) == 0) {
            own->run(shell, line);
            return;
        }
    }
    if (is_offered(command_named(name))) {
        run_program_command(shell, command_named(name), line);
    } else {
        fputs("There is no such command. \\help lists them.\n", stderr);
    }
}
