/* The man page, from the same tables as the help. */
#include "cli/cli.h"

static void print_roff(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : nullptr;
        fputs(escape ? escape : (char[]){*text, '\0'}, stdout);
    }
}

static void print_term(const char *lead, const char *name, const char *operands,
                       const char *meaning) {
    printf(".TP\n\\fB%s", lead);
    print_roff(name);
    fputs("\\fR \\fI", stdout);
    print_roff(operands ? operands : "");
    fputs("\\fR\n", stdout);
    print_roff(meaning);
    putchar('\n');
}

static void print_options(const Option *options) {
    for (const Option *option = options; option && option->name; option++) {
        char lead[16];
        snprintf(lead, sizeof lead, option->letter ? "\\-%c, \\-\\-" : "\\-\\-", option->letter);
        print_term(lead, option->name, option->value, option->help);
    }
}

void print_manual(void) {
    puts(
        ".TH PLANLAB 1 \"\" \"planlab " PLANLAB_VERSION "\"\n"
        ".SH NAME\nplanlab \\- a query optimizer that you can see through\n"
        ".SH SYNOPSIS\n\\fBplanlab\\fR [\\fICOMMAND\\fR] [\\fIOPTION\\fR...] [\\fIOPERAND\\fR...]\n"
        ".SH DESCRIPTION\n"
        "planlab takes Spark SQL through parsing, analysis, optimization and planning, shows each\n"
        "step, and runs the result. A \\fIQUERY\\fR is SQL text, a .sql file, or \\- for standard "
        "input.\n"
        ".SH COMMANDS");
    for (const Command *const *command = commands; *command; command++) {
        print_term("planlab ", (*command)->name, (*command)->operands, (*command)->summary);
        puts(".RS");
        print_options((*command)->options);
        puts(".RE");
    }
    puts(".SH OPTIONS");
    print_options(common_options);
    puts(".SH EXAMPLES\n.nf");
    for (const Command *const *command = commands; *command; command++) {
        fputs("planlab ", stdout);
        print_roff((*command)->example);
        putchar('\n');
    }
    puts(".fi\n.SH EXIT STATUS\n"
         "0; 1 for a failed statement, a bad rule file or a counterexample; 2 for wrong usage.\n"
         ".SH ENVIRONMENT");
    print_term("", "PLANLAB_CC", nullptr,
               "the C compiler for rule files, plug-ins and generated code (default: cc)");
    print_term("", "XDG_CACHE_HOME", nullptr,
               "compiled code is kept in planlab/ under it (default: ~/.cache)");
    print_term("", "XDG_STATE_HOME", nullptr,
               "the shell's history is planlab/history under it (default: ~/.local/state)");
    print_term("", "NO_COLOR", nullptr, "turns colours off");
    puts(".SH SEE ALSO\nThe manual in share/doc/planlab under the installation's prefix.");
}
