/* Flushing, colours, and figures as people read them. */
#include "render/output.h"

#include "base/system.h"

#include <errno.h>

void output_flush(const Output *output, Text *text) {
    size_t length = text->length;
    text->length = 0;
    errno = 0;
    if (length && !output->write(output->state, text->data, length)) {
        raise_error_at(text->cx, (Span){}, class_of_errno("FAILED_WRITE_OUTPUT"),
                       "Can't write the output%s%s.", errno ? ": " : "",
                       errno ? strerror(errno) : "");
    }
}

typedef struct Addition {
    Text *text;
    const char *bytes;
    size_t size;
} Addition;

static void add(Context *cx, void *argument) {
    Addition *addition = argument;
    Text text = *addition->text;
    text.cx = cx;
    text_add_bytes(&text, addition->bytes, addition->size);
    text.cx = addition->text->cx;
    *addition->text = text;
}

/* The caller may be a worker, so an error must not unwind through the text's own context. */
static bool write_to_text(void *state, const char *bytes, size_t size) {
    Text *text = state;
    Context cx = context_make(text->cx->memory, text->arena);
    bool is_added = protect(&cx, add, &(Addition){text, bytes, size});
    errno = is_added ? 0 : ENOMEM;
    return is_added;
}

Output output_to_text(Text *text) {
    text->arena = arena_child(text->cx, text->arena);
    return (Output){.write = write_to_text, .state = text};
}

void add_colored(Text *text, const Output *output, Color color, const char *string) {
    if (output->color) {
        text_format(text, "\033[%dm%s\033[0m", color, string);
    } else {
        text_add(text, string);
    }
}

void add_json_key(Text *text, const char *key) {
    text_repeat(text, ',', text->length && text->data[text->length - 1] != '{');
    text_add_json(text, key, strlen(key));
    text_add_char(text, ':');
}

void add_json_string(Text *text, const char *key, const char *value) {
    add_json_key(text, key);
    text_add_json(text, value, strlen(value));
}

const char *count_text(Context *cx, double count) {
    if (!(count < 1e15)) {
        return string_format(cx, "%.2g", count);
    }
    const char *digits = string_format(cx, "%.0f", count);
    Text text = text_make(cx);
    for (size_t left = strlen(digits); left > 0; left--) {
        text_add_char(&text, *digits++);
        text_repeat(&text, ',', left > 1 && left % 3 == 1);
    }
    return text_string(&text);
}

const char *size_text(Context *cx, double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 2048 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1024;
    }
    return string_format(cx, bytes < 2048 ? "%.1f %s" : "%.2g %s", bytes, units[unit]);
}

const char *duration_text(Context *cx, int64_t nanoseconds) {
    double milliseconds = (double)nanoseconds / 1e6;
    return string_format(cx, "%.*f ms",
                         milliseconds < 1     ? 3
                         : milliseconds < 100 ? 1
                                              : 0,
                         milliseconds);
}
