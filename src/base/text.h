/* Building and comparing text. Strings are UTF-8, end in a zero byte and live in an arena. */
#ifndef PLANLAB_BASE_TEXT_H
#define PLANLAB_BASE_TEXT_H

#include "base/context.h"

#include <stdarg.h>

typedef struct StringList {
    const char **items;
    size_t count;
} StringList;

/* A growing string: `Text text = text_make(cx);`. It stays in the arena that was current then. */
typedef struct Text {
    Context *cx;
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

static inline Text text_make(Context *cx) { return (Text){.cx = cx, .arena = cx->arena}; }

void text_grow(Text *text, size_t size);

/* Room for `size` more bytes; the caller writes there and adds to `length`. */
static inline char *text_reserve(Text *text, size_t size) {
    if (size >= text->capacity - text->length) {
        text_grow(text, size);
    }
    return text->data + text->length;
}

static inline void text_add_char(Text *text, char character) {
    *text_reserve(text, 1) = character;
    text->length++;
}

static inline void text_add_bytes(Text *text, const char *bytes, size_t size) {
    if (size) {
        memcpy(text_reserve(text, size), bytes, size);
        text->length += size;
    }
}

static inline void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_int(Text *text, int64_t number);
void text_repeat(Text *text, char character, size_t count);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *format, va_list arguments);
const char *text_string(Text *text); /* valid until the text next changes */

/* A user's text, made safe for its place. */
void text_add_printable(Text *text, const char *bytes, size_t size); /* controls become escapes */
void text_add_json(Text *text, const char *bytes, size_t size);      /* with the quotes */
void text_add_quoted(Text *text, const char *bytes, size_t size, char quote); /* doubles it */
void text_add_html(Text *text, const char *bytes, size_t size);
void text_add_lines(Text *text, const char *string); /* printable, but for line breaks and tabs */

static inline bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

/* Reads one character and returns its size. A stray byte has a negative code and a size of 1. */
size_t decode_character(const char *bytes, size_t size, int32_t *code);

char *string_copy(Context *cx, const char *string);
char *string_copy_bytes(Context *cx, const char *bytes, size_t size);
char *string_format(Context *cx, const char *format, ...) PRINTF_LIKE(2);
size_t string_width(const char *bytes, size_t size); /* in terminal columns */

/* For `qsort` on an array of strings. */
int string_order(const void *a, const void *b);

/* SQL names compare without case. */
bool names_equal(const char *a, const char *b);
uint64_t name_hash(const char *name);

/* Edits (insert, delete, replace, swap neighbours) between two names, without case. */
size_t edit_distance(const char *a, const char *b);
/* The `most` candidates nearest to `name`, nearest first. */
StringList nearest_names(Context *cx, const char *name, StringList candidates, size_t most);
/* The candidate that `name` is probably a misspelling of, or NULL. */
const char *near_miss(Context *cx, const char *name, StringList candidates);

/* Lines and columns count from 1; a column counts characters. */
typedef struct Position {
    size_t line, column;
} Position;

Position span_position(const char *source, Span span);
/* The line of `source` that `span` starts on, and carets under the span. */
void text_add_caret(Text *text, const char *source, Span span);

#endif
