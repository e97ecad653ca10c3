/* The spelling of values in results. */
#include "render/cell.h"

#include <math.h>

static void add_hex(Text *text, const String *string, bool spaced) {
    const unsigned char *bytes = (const unsigned char *)string_data(string);
    for (size_t i = 0; i < string->length; i++) {
        const char *digits = "0123456789ABCDEF";
        text_repeat(text, ' ', spaced && i > 0);
        text_add_bytes(text, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
    }
}

static void add_items(Text *text, Type type, Array array, const char *separator, CellWriter *add) {
    text_add_char(text, '[');
    for (size_t i = 0; i < array.count; i++) {
        text_add(text, i ? separator : "");
        add(text, type_element(type), array.items[i]);
    }
    text_add_char(text, ']');
}

void cell_add_json(Text *text, Type type, Value value) {
    if (value.is_null) {
        text_add(text, "null");
    } else if (type_is_integral(type)) {
        text_add_int(text, value.integer);
    } else if (type.kind == TYPE_STRING) {
        text_add_json(text, string_data(&value.string), value.string.length);
    } else if (type.kind == TYPE_ARRAY) {
        add_items(text, type, value.array, ",", cell_add_json);
    } else if (type.kind == TYPE_BOOLEAN || type.kind == TYPE_DECIMAL ||
               (type_is_floating(type) && isfinite(value.real))) {
        value_format(text, type, value);
    } else {
        text_add_char(text, '"');
        if (type.kind == TYPE_BINARY) {
            add_hex(text, &value.string, false);
        } else {
            value_format(text, type, value);
        }
        text_add_char(text, '"');
    }
}

static void add_csv_string(Text *text, const char *bytes, size_t length) {
    uint8_t needs_quotes = length == 0 || bytes[0] == ' ' || bytes[length - 1] == ' ';
    for (size_t i = 0; i < length; i++) {
        needs_quotes |= (bytes[i] == ',') | (bytes[i] == '"') | ((unsigned char)bytes[i] < ' ');
    }
    if (needs_quotes) {
        text_add_quoted(text, bytes, length, '"');
    } else {
        text_add_bytes(text, bytes, length);
    }
}

void cell_add_csv(Text *text, Type type, Value value) {
    if (value.is_null) {
        return;
    }
    if (type.kind == TYPE_STRING) {
        add_csv_string(text, string_data(&value.string), value.string.length);
    } else if (type.kind == TYPE_BINARY) {
        add_hex(text, &value.string, false);
        text_add(text, value.string.length ? "" : "\"\"");
    } else if (type.kind == TYPE_ARRAY) {
        size_t start = text->length;
        cell_add_json(text, type, value);
        size_t length = text->length - start;
        text_reserve(text, 2 * length + 2); /* so that the JSON stays where it is */
        add_csv_string(text, text->data + start, length);
        text->length -= length;
        memmove(text->data + start, text->data + start + length, text->length - start);
    } else {
        value_format(text, type, value);
    }
}

void cell_add_shown(Text *text, Type type, Value value) {
    if (value.is_null) {
        text_add(text, "NULL");
    } else if (type.kind == TYPE_STRING) {
        text_add_printable(text, string_data(&value.string), value.string.length);
    } else if (type.kind == TYPE_BINARY) {
        text_add_char(text, '[');
        add_hex(text, &value.string, true);
        text_add_char(text, ']');
    } else if (type.kind == TYPE_ARRAY) {
        add_items(text, type, value.array, ", ", cell_add_shown);
    } else {
        value_format(text, type, value);
    }
}
