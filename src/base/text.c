/* Growing strings, and reading their characters. */
#include "base/text.h"

#include <stdio.h>
#include <utf8proc.h>

void text_grow(Text *text, size_t size) {
    size_t capacity = MAX(text->capacity * 2, text->length + MIN(size, SIZE_MAX / 2) + 64);
    char *data = arena_allocate(text->cx, text->arena, capacity);
    if (text->length) {
        memcpy(data, text->data, text->length);
    }
    text->data = data;
    text->capacity = capacity;
}

void text_add_int(Text *text, int64_t number) {
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    size_t length = (number < 0) + 1;
    /* No magnitude reaches the last power that fits. */
    for (uint64_t power = 10; power <= rest; power *= 10) {
        length++;
    }
    char *at = text_reserve(text, length);
    text->length += length;
    *at = '-';
    at += length;
    do {
        *--at = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
}

void text_repeat(Text *text, char character, size_t count) {
    if (count) {
        memset(text_reserve(text, count), character, count);
        text->length += count;
    }
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t size = (size_t)MAX(written, 0);
    if (size >= room) {
        vsnprintf(text_reserve(text, size), size + 1, format, again);
    }
    va_end(again);
    text->length += size;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

const char *text_string(Text *text) {
    *text_reserve(text, 0) = '\0';
    return text->data;
}

char *string_copy_bytes(Context *cx, const char *bytes, size_t size) {
    char *copy = allocate(cx, size + 1);
    if (size) {
        memcpy(copy, bytes, size);
    }
    copy[size] = '\0';
    return copy;
}

char *string_copy(Context *cx, const char *string) {
    return string_copy_bytes(cx, string, strlen(string));
}

char *string_format(Context *cx, const char *format, ...) {
    Text text = text_make(cx);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

size_t decode_character(const char *bytes, size_t size, int32_t *code) {
    if (size > 0 && (uint8_t)*bytes < 0x80) {
        *code = (uint8_t)*bytes;
        return 1;
    }
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)bytes, (utf8proc_ssize_t)size, code);
    return length > 0 ? (size_t)length : 1;
}

size_t string_width(const char *bytes, size_t size) {
    size_t width = 0;
    for (size_t at = 0; at < size;) {
        int32_t code = 0;
        at += decode_character(bytes + at, size - at, &code);
        width += code < 0x80 ? 1 : (size_t)utf8proc_charwidth(code);
    }
    return width;
}
