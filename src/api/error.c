/* The latest error as text for a terminal or as a line of JSON, and other text for a terminal. */
#include "api/handles.h"

#include <errno.h>

typedef struct Report {
    planlab_session *session;
    const char *file;
    const planlab_statement *statement;
    Output output;
} Report;

/* Within the script, where the statement came from one. */
static Position place_of(const Report *report) {
    const planlab_error *error = &report->session->error;
    const planlab_statement *statement = report->statement;
    if (!statement || !error->line) {
        return (Position){error->line, error->column};
    }
    return (Position){statement->line + error->line - 1,
                      error->column + (error->line == 1 ? statement->column - 1 : 0)};
}

static void add_json(Text *text, const Report *report) {
    const planlab_error *error = &report->session->error;
    text_add(text, report->session->line_is_open ? "],\"error\":{" : "{\"error\":{");
    report->session->line_is_open = false;
    add_json_string(text, "class", error->class_name);
    add_json_string(text, "message", error->message);
    if (error->line) {
        Position place = place_of(report);
        text_format(text, ",\"line\":%zu,\"column\":%zu", place.line, place.column);
    }
    text_add(text, "}}\n");
}

static void add_for_people(Text *text, const Report *report) {
    static const char *const kinds[] = {"error", "ParseException", "AnalysisException", "error"};
    const planlab_error *error = &report->session->error;
    if (strcmp(error->class_name, "INVALID_RULE_FILE") != 0) { /* that one names its own places */
        add_colored(text, &report->output, COLOR_RED, kinds[error->kind]);
        text_format(text, ": [%s] ", error->class_name);
    }
    text_add_lines(text, error->message);
    text_repeat(text, '\n', text->length && text->data[text->length - 1] != '\n');
    if (error->line) {
        Position place = place_of(report);
        text_add(text, "at ");
        if (report->file) {
            text_add_printable(text, report->file, strlen(report->file));
            text_add(text, ", ");
        }
        text_format(text, "line %zu, column %zu:\n%s", place.line, place.column, error->excerpt);
    }
}

static void write_report(Context *cx, void *argument) {
    const Report *report = argument;
    Text text = text_make(cx);
    (report->output.format == FORMAT_JSON ? add_json : add_for_people)(&text, report);
    output_flush(&report->output, &text);
}

/* With a budget of its own, since the error may be that the session's is used up. */
static bool write_apart(CallBody *body, void *argument) {
    Arena arena = {};
    Context cx = context_make(memory_create(), &arena);
    bool written = cx.memory && protect(&cx, body, argument);
    int cause = errno;
    arena_free(&arena);
    memory_destroy(cx.memory);
    errno = cause;
    return written;
}

bool planlab_write_error(planlab_session *session, const char *file,
                         const planlab_statement *statement, const planlab_output *output) {
    return write_apart(write_report, &(Report){session, file, statement, output_of(output)});
}

typedef struct Passage {
    const char *start, *end;
    Output output;
} Passage;

static void write_passage(Context *cx, void *argument) {
    const Passage *passage = argument;
    Text text = text_make(cx);
    for (const char *line = passage->start; line < passage->end;) {
        const char *line_break = memchr(line, '\n', (size_t)(passage->end - line));
        const char *end = line_break ? line_break : passage->end;
        text_add_printable(&text, line, (size_t)(end - line));
        text_add(&text, line_break ? "\n" : "");
        line = line_break ? end + 1 : end;
    }
    output_flush(&passage->output, &text);
}

bool planlab_write_text(const char *bytes, size_t size, const planlab_output *output) {
    return write_apart(write_passage, &(Passage){bytes, bytes + size, output_of(output)});
}
