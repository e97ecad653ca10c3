/* The list of commands, and the help that is made from it. */
#include "cli/cli.h"

#include <string.h>

extern const Command sql_command, trace_command, sweep_command, shell_command, run_command,
    explain_command, draw_command, step_command, rules_command, why_command, check_command,
    compare_command;

const Command *const commands[] = {
    &shell_command, &run_command,   &explain_command, &draw_command,  &step_command,
    &trace_command, &rules_command, &why_command,     &check_command, &compare_command,
    &sql_command,   &sweep_command, nullptr,
};

const Command *command_named(const char *name) {
    const Command *const *command = commands;
    while (*command && strcmp(name, (*command)->name) != 0) {
        command++;
    }
    return *command;
}

enum { HELP_COLUMN = 28 };

static void print_entry(int width, const char *help) {
    if (width >= HELP_COLUMN - 1) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", help);
}

static void print_options(const char *heading, const Option *options) {
    printf("\n%s:\n", heading);
    for (const Option *option = options; option->name; option++) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        print_entry(width, option->help);
    }
}

static void print_overview(void) {
    puts("planlab is a query optimizer that you can see through.\n\n"
         "Usage: planlab [COMMAND] [OPTION...]\n\nCommands:");
    for (const Command *const *command = commands; *command; command++) {
        print_entry(printf("  %s %s", (*command)->name, (*command)->operands), (*command)->summary);
    }
    puts("\nExamples:");
    for (const Command *const *command = commands; *command; command++) {
        printf("  planlab %s\n", (*command)->example);
    }
}

void print_help(const Command *command) {
    if (!command) {
        print_overview();
    } else {
        printf("Usage: planlab %s [OPTION...] %s\n  %s\n\nExample:\n  planlab %s\n", command->name,
               command->operands, command->summary, command->example);
    }
    if (command && command->options) {
        print_options("Options", command->options);
    }
    print_options("Options of all commands", common_options);
    puts("\nQUERY is SQL text, a .sql file, or - for standard input. With no --data or --table, "
         "the\n"
         "sample tables users, orders, customers, locations and events are there.");
}
