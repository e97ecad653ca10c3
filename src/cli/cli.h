/* The `planlab` program. It is a client of the public header alone. */
#ifndef PLANLAB_CLI_CLI_H
#define PLANLAB_CLI_CLI_H

#include "planlab.h"

#include <stdio.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct Cli Cli;

typedef struct Option {
    const char *name;
    const char *value; /* what the help calls it, "a|b" for a choice; NULL for a flag */
    const char *help;
    char letter;
} Option;

typedef struct Command {
    const char *name;
    const char *operands; /* as in the help; optional ones stand in brackets */
    const char *summary;
    const Option *options; /* its own, ending in one with no name; may be NULL */
    const char *example;
    int (*run)(Cli *cli); /* returns the exit status */
} Command;

typedef struct Argument {
    const Option *option;
    const char *value;
} Argument;

struct Cli {
    const Command *command;
    Argument *arguments;
    int argument_count;
    char **operands;
    int operand_count;

    planlab_session *session;
    planlab_output output, messages; /* standard output and standard error */
};

/* ---- options.c ---- */

extern const Option common_options[];

/* Fills in the arguments and operands. Returns false after printing what is wrong. */
bool cli_parse(Cli *cli, int argc, char **argv);

/* Prints what is wrong with the number of operands, if anything. Returns an exit status. */
int check_operands(const Cli *cli);

/* The last value given for the option, "" for a flag; NULL if it was not given. */
const char *cli_value(const Cli *cli, const char *name);

/* The same for an option whose value is called N. */
size_t cli_number(const Cli *cli, const char *name, size_t otherwise);

/* Prints a line on standard error, with any control characters in it as escapes. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the mistake and where help is, and returns EXIT_USAGE. */
int usage_error(const Cli *cli, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* NULL unless the word, such as "-o" or "--mode", is one of these options. */
const Option *option_spelled(const Option *options, const char *word);

/* ---- help.c ---- */

extern const Command *const commands[];         /* it ends in NULL */
const Command *command_named(const char *name); /* NULL if there is none */
void print_help(const Command *command);        /* NULL for the overview */

/* ---- draw.c ---- */

/* From those of the options for pictures that the command has. */
planlab_drawing cli_drawing(const Cli *cli);

/* ---- interrupts.c ---- */

/* Between these two, a signal that would end the program cancels the session's call instead, and
 * takes its course in the second. */
void interrupts_begin(planlab_session *session);
void interrupts_end(void);
bool is_interrupted(void);

void interrupts_only_cancel(void); /* from now on, Ctrl-C doesn't end the program */

/* ---- manual.c ---- */

void print_manual(void); /* as a man page */

/* ---- setup.c ---- */

/* The `write` of an output whose state is a FILE. It flushes. */
bool write_to_stream(void *stream, const char *bytes, size_t size);

/* The format is "table" (also for NULL), "csv" or "json". */
planlab_output output_to(FILE *stream, const char *format);

/* For text that holds users' own unchanged: on a terminal, its control characters become escapes.
 */
planlab_output verbatim(planlab_output output);

/* Open `cli->session`, and set it up as the common options say. Both return an exit status. */
int cli_open_session(Cli *cli);
int cli_apply_options(Cli *cli);

/* Prints the latest call's warnings and, unless it `succeeded`, its error. Returns an exit status.
 */
int cli_report(Cli *cli, bool succeeded);

/* The same for a statement of a script; in JSON the error takes the place of its result. */
int cli_report_statement(Cli *cli, bool succeeded, const char *file,
                         const planlab_statement *statement);

/* ---- script.c ---- */

/* Whether a QUERY operand names a file, and isn't SQL text. */
bool names_file(const char *query);

bool runs_on_spark(const Cli *cli);

/* Runs each statement of QUERY as it arrives, and prints its result. */
int run_script(Cli *cli, const char *query, bool keep_going);

/* One statement, with its progress shown if standard error is a terminal. `file` may be NULL. */
int run_statement(Cli *cli, const char *file, const planlab_statement *statement);

/* Runs all statements but the last for their effects, and gives that one to `show`. */
typedef bool Show(Cli *cli, planlab_frame *frame);
int show_last_statement(Cli *cli, const char *query, Show *show);

/* ---- progress.c ---- */

/* As `planlab_run`, with a line of progress on standard error while it takes long. */
bool run_with_progress(Cli *cli, planlab_frame *frame);

/* ---- stepper.c ---- */

/* `planlab step` on a terminal: a planlab_walker, whose state is the Cli. */
void stepper_walk(planlab_walk *walk, const planlab_step *steps, size_t count, void *cli);

/* ---- watch.c ---- */

/* Calls `run`, which opens its own session, now and after each change to a rule file, a plug-in or
 * a file among the operands. It returns only if there is no such file, or the output is closed. */
int cli_watch(Cli *cli, int (*run)(Cli *cli));

#endif
