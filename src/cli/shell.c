/* `planlab` alone: reading statements from a terminal. */
#include "cli/shell.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { HISTORY_SIZE = 2000 };

static const char *prompt(EditLine *editor) {
    Shell *shell = nullptr;
    el_get(editor, EL_CLIENTDATA, &shell);
    return shell->typed ? "    ...> " : "planlab> ";
}

/* NULL if there is no place for it. Queries may hold secrets, so the folders are private. */
static char *history_path(void) {
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    bool has_state = state && *state == '/';
    char *path = nullptr;
    if ((!has_state && !home) || asprintf(&path, "%s%s/planlab/history", has_state ? state : home,
                                          has_state ? "" : "/.local/state") < 0) {
        return nullptr;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}

static bool is_query(const char *text) {
    static const char *const starts[] = {"select", "with", "values", "from", "table", "("};
    text += strspn(text, " \t\n");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (strncasecmp(text, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* After a failure, the rest of what was typed is passed over. */
static void run_finished_statements(Shell *shell, planlab_script *script) {
    int status = EXIT_SUCCESS;
    for (planlab_statement statement; planlab_script_next(script, &statement);) {
        if (status) {
            continue;
        }
        statement.text += strspn(statement.text, " \n");
        statement.line = statement.column = 1;
        if (is_query(statement.text)) {
            free(shell->last_query);
            shell->last_query = strdup(statement.text);
        }
        double start = seconds_now();
        status = run_statement(shell->cli, nullptr, &statement);
        if (shell->is_timing) {
            fprintf(stderr, "%.1f ms\n", 1000 * (seconds_now() - start));
        }
    }
}

static void add_typed(Shell *shell, const char *line) {
    char *longer = nullptr;
    if (asprintf(&longer, "%s%s", shell->typed ? shell->typed : "", line) >= 0) {
        free(shell->typed);
        shell->typed = longer;
    }
}

static void forget_typed(Shell *shell) {
    free(shell->typed);
    shell->typed = nullptr;
}

/* What newcomers type first; these need no backslash. */
static bool is_bare_command(const char *line) {
    size_t length = strcspn(line, " ;\n");
    return length == strlen("help") && !line[length + strspn(line + length, " ;\n")] &&
           (strncmp(line, "help", length) == 0 || strncmp(line, "quit", length) == 0 ||
            strncmp(line, "exit", length) == 0);
}

/* Returns whether the statement is finished. */
static bool take_line(Shell *shell, planlab_script *script, const char *line) {
    const char *start = line + strspn(line, " \t");
    if (!shell->typed && (*start == '\\' || is_bare_command(start))) {
        add_typed(shell, start);
        start += *start == '\\';
        char *command = strndup(start, strcspn(start, "\n"));
        if (command) {
            shell_run_command(shell, command);
        }
        free(command);
        return true;
    }
    add_typed(shell, line);
    cli_report(shell->cli, planlab_script_add(script, line, strlen(line)));
    run_finished_statements(shell, script);
    return !planlab_script_is_midway(script);
}

/* A statement of several lines is one entry. */
static void remember(History *past, const char *path, char *typed) {
    HistEvent event;
    size_t length = strlen(typed);
    typed[length - (length && typed[length - 1] == '\n')] = '\0';
    if (typed[strspn(typed, " \t\n")]) {
        history(past, &event, H_ENTER, typed);
        if (path) {
            history(past, &event, H_SAVE, path);
        }
    }
}

static void converse(Shell *shell, EditLine *editor, History *past, const char *path) {
    planlab_script *script = planlab_script_open(shell->cli->session);
    while (script && !shell->is_done && !is_interrupted()) {
        int length = 0;
        const char *line = el_gets(editor, &length);
        if (!line) { /* Ctrl-C drops what was typed, and Ctrl-D ends */
            shell->is_done = length >= 0 || errno != EINTR;
            putchar('\n');
            forget_typed(shell);
            planlab_script_close(script);
            script = planlab_script_open(shell->cli->session);
        } else if (take_line(shell, script, line) && shell->typed) {
            remember(past, path, shell->typed);
            forget_typed(shell);
        }
    }
    planlab_script_close(script);
}

static int shell(Cli *cli) {
    if (!isatty(STDIN_FILENO)) {
        return run_script(cli, "-", false);
    }
    setlocale(LC_CTYPE, "");
    Shell state = {.cli = cli};
    EditLine *editor = el_init("planlab", stdin, stdout, stderr);
    History *past = history_init();
    if (!editor || !past) {
        complain("there is not enough memory to start.");
        return EXIT_FAILED;
    }
    char *path = history_path();
    HistEvent event;
    history(past, &event, H_SETSIZE, HISTORY_SIZE);
    history(past, &event, H_SETUNIQUE, 1);
    if (path) {
        history(past, &event, H_LOAD, path);
    }
    el_set(editor, EL_CLIENTDATA, &state);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, past);
    el_set(editor, EL_ADDFN, "complete", "complete a word", shell_complete);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_source(editor, nullptr);
    interrupts_only_cancel();

    puts("planlab " PLANLAB_VERSION
         ". End a statement with a semicolon; \\help lists the commands.");
    converse(&state, editor, past, path);

    el_end(editor);
    history_end(past);
    for (size_t i = 0; i < state.loaded_count; i++) {
        free(state.loaded[i]);
    }
    free(state.loaded);
    free(state.last_query);
    free(state.typed);
    free(path);
    return EXIT_SUCCESS;
}

const Command shell_command = {
    "shell",         "",    "type statements, with history and completion (the default)", nullptr,
    "--data sales/", shell,
};
