/* The error boundary, and what else a context offers. */
#include "base/context.h"

#include "base/settings.h"
#include "base/text.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Boundary {
    jmp_buf target;
} Boundary;

/* The stack left to whatever runs below the last `check_stack`. */
enum { STACK_RESERVE = 512 * 1024 };

/* Asking is slow on the main thread, and the answer never changes. */
static uintptr_t stack_floor(void) {
    static thread_local uintptr_t floor;
    pthread_attr_t attributes;
    if (!floor && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest = nullptr;
        size_t size = 0;
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
        size_t usable = MIN(size - MIN(size / 4, (size_t)STACK_RESERVE), (size_t)256 << 20);
        floor = (uintptr_t)lowest + size - usable;
    }
    return floor;
}

Context context_make(Memory *memory, Arena *arena) {
    return (Context){.arena = arena,
                     .memory = memory,
                     .settings = &default_settings,
                     .stack_floor = stack_floor()};
}

bool protect(Context *cx, void (*body)(Context *cx, void *argument), void *argument) {
    Boundary boundary;
    Boundary *const outer = cx->boundary;
    Arena *const arena = cx->arena;
    const Span span = cx->span;
    const char *const activity = cx->activity;
    cx->boundary = &boundary;
    if (setjmp(boundary.target)) {
        cx->boundary = outer;
        cx->arena = arena;
        cx->span = span;
        cx->activity = activity;
        return false;
    }
    body(cx, argument);
    cx->boundary = outer;
    return true;
}

bool try_to(Context *cx, void (*body)(Context *cx, void *argument), void *argument) {
    if (protect(cx, body, argument)) {
        return true;
    }
    if (strcmp(cx->error.class_name, "CANCELLED") == 0 ||
        strcmp(cx->error.class_name, "OUT_OF_MEMORY") == 0) {
        raise_again(cx);
    }
    return false;
}

void raise_again(Context *cx) {
    if (!cx->boundary) { /* a mistake in the calling code, whatever the input */
        fprintf(stderr, "planlab: raised outside protect(): [%s] %s\n", cx->error.class_name,
                cx->error.message);
        abort();
    }
    longjmp(cx->boundary->target, 1);
}

/* The arguments may point into the error that this one replaces. */
static void set_error(Context *cx, Span span, const char *class_name, const char *format,
                      va_list arguments) {
    Error error = {.span = span};
    snprintf(error.class_name, sizeof error.class_name, "%s", class_name);
    size_t length = (size_t)vsnprintf(error.message, sizeof error.message, format, arguments);
    if (length >= sizeof error.message) {
        char *cut = error.message + sizeof error.message - sizeof "...";
        while (cut > error.message && is_continuation_byte(*cut)) {
            cut--;
        }
        memcpy(cut, "...", sizeof "...");
    }
    cx->error = error;
}

void raise_error(Context *cx, const char *class_name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(cx, cx->span, class_name, format, arguments);
    va_end(arguments);
    raise_again(cx);
}

void raise_error_at(Context *cx, Span span, const char *class_name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(cx, span, class_name, format, arguments);
    va_end(arguments);
    raise_again(cx);
}

void warn(Context *cx, const char *format, ...) {
    if (cx->warnings) {
        Text line = text_make(cx);
        va_list arguments;
        va_start(arguments, format);
        text_format_list(&line, format, arguments);
        va_end(arguments);
        text_add_lines(cx->warnings, text_string(&line));
        text_add_char(cx->warnings, '\n');
    }
}

void *array_grow(Context *cx, const void *items, size_t *capacity, size_t item_size) {
    size_t grown = MAX(*capacity * 2, (size_t)8);
    void *moved = allocate(cx, array_size(grown, item_size));
    if (*capacity) {
        memcpy(moved, items, *capacity * item_size);
    }
    *capacity = grown;
    return moved;
}
