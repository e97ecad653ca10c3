/* Reading QUERY, be it text, a file or standard input, a statement at a time. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct Reader {
    Cli *cli;
    planlab_script *script;
    const char *file; /* NULL unless it is a named file */
    int descriptor;   /* negative once all is read */
    int status;
} Reader;

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

/* A word that looks like a path counts as one even if there is no such file, for the message. */
bool names_file(const char *query) {
    bool is_one_word = !strpbrk(query, " \t\n");
    if (access(query, F_OK) == 0) {
        return has_suffix(query, ".sql") || is_one_word;
    }
    return is_one_word && strpbrk(query, "./") && !strpbrk(query, "('`*");
}

static void fail_to_read(Reader *reader) {
    complain("can't read %s: %s.", reader->file ? reader->file : "the query", strerror(errno));
    reader->status = EXIT_FAILED;
}

static void add_text(Reader *reader, const char *bytes, size_t size) {
    if (!planlab_script_add(reader->script, bytes, size)) {
        reader->status = cli_report(reader->cli, false);
    }
}

static Reader reader_open(Cli *cli, const char *query) {
    Reader reader = {cli, planlab_script_open(cli->session), nullptr, -1, EXIT_SUCCESS};
    if (!reader.script) {
        fail_to_read(&reader);
    } else if (strcmp(query, "-") == 0) {
        reader.descriptor = STDIN_FILENO;
    } else if (names_file(query) && has_suffix(query, ".rules")) {
        reader.status = usage_error(cli, "%s is no query. Rule files go after --rules.", query);
    } else if (names_file(query)) {
        reader.file = query;
        reader.descriptor = open(query, O_RDONLY | O_CLOEXEC);
        if (reader.descriptor < 0) {
            fail_to_read(&reader);
        }
    } else {
        add_text(&reader, query, strlen(query));
        add_text(&reader, "", 0);
    }
    return reader;
}

static void stop_reading(Reader *reader) {
    if (reader->descriptor > STDIN_FILENO) {
        close(reader->descriptor);
    }
    reader->descriptor = -1;
}

static int reader_close(Reader *reader, int status) {
    stop_reading(reader);
    planlab_script_close(reader->script);
    return status ? status : reader->status;
}

static bool reader_next(Reader *reader, planlab_statement *statement) {
    while (!reader->status && !is_interrupted() &&
           !planlab_script_next(reader->script, statement)) {
        if (reader->descriptor < 0) {
            return false;
        }
        char piece[64 * 1024];
        ssize_t size = read(reader->descriptor, piece, sizeof piece);
        if (size >= 0) {
            add_text(reader, piece, (size_t)size);
        } else if (errno != EINTR) {
            fail_to_read(reader);
        }
        if (size == 0) {
            stop_reading(reader);
        }
    }
    return !reader->status && !is_interrupted();
}

static bool drop_text(void *, const char *, size_t) { return true; }

static bool drop_rows(Cli *, planlab_frame *frame) {
    return planlab_run(frame, &(planlab_output){.write = drop_text, .format = PLANLAB_CSV});
}

static int handle(Cli *cli, const char *file, const planlab_statement *statement, Show *show) {
    planlab_frame *frame = planlab_sql(cli->session, statement->text);
    bool succeeded = frame && show(cli, frame);
    planlab_frame_free(frame);
    return cli_report_statement(cli, succeeded, file, statement);
}

bool runs_on_spark(const Cli *cli) {
    const char *engine = cli_value(cli, "on");
    return engine && strcmp(engine, "spark") == 0;
}

static bool run_on_spark(Cli *cli, planlab_frame *frame) {
    return planlab_run_on_spark(frame, cli_value(cli, "master"), &cli->output);
}

int run_statement(Cli *cli, const char *file, const planlab_statement *statement) {
    return handle(cli, file, statement, runs_on_spark(cli) ? run_on_spark : run_with_progress);
}

int run_script(Cli *cli, const char *query, bool keep_going) {
    Reader reader = reader_open(cli, query);
    int status = EXIT_SUCCESS;
    planlab_statement statement;
    while ((!status || (keep_going && !ferror(stdout))) && reader_next(&reader, &statement)) {
        status |= run_statement(cli, reader.file, &statement);
    }
    return reader_close(&reader, status);
}

int show_last_statement(Cli *cli, const char *query, Show *show) {
    Reader reader = reader_open(cli, query);
    int status = EXIT_SUCCESS;
    planlab_statement held = {};
    planlab_statement next;
    while (!status && reader_next(&reader, &next)) {
        status = held.text ? handle(cli, reader.file, &held, drop_rows) : EXIT_SUCCESS;
        free((char *)held.text);
        held = (planlab_statement){strdup(next.text), next.line, next.column};
        if (!held.text) {
            fail_to_read(&reader);
        }
    }
    if (!status && !reader.status && !is_interrupted()) {
        status = held.text ? handle(cli, reader.file, &held, show)
                           : usage_error(cli, "the query is empty.");
    }
    free((char *)held.text);
    return reader_close(&reader, status);
}
