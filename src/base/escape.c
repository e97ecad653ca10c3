/* Escaping users' text for the places that it goes to. */
#include "base/text.h"

/* Also what breaks a line or turns its direction around, and the two characters that XML forbids.
 */
static bool is_control(int32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x061C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

static const char *short_escape(int32_t code) {
    return code == '\n' ? "\\n" : code == '\t' ? "\\t" : code == '\r' ? "\\r" : nullptr;
}

/* Each of these writes a character in its escaped form, or returns false to have it copied. The
 * code is negative for a byte that is not UTF-8. */
typedef bool Escape(Text *text, int32_t code, uint8_t byte);

static bool escape_for_terminal(Text *text, int32_t code, uint8_t byte) {
    if (short_escape(code)) {
        text_add(text, short_escape(code));
    } else if (is_control(code)) {
        text_format(text, code < 0x80 ? "\\x%02X" : "\\u%04X", code < 0 ? byte : (unsigned)code);
    }
    return is_control(code);
}

static bool escape_within_lines(Text *text, int32_t code, uint8_t byte) {
    return code != '\n' && code != '\t' && escape_for_terminal(text, code, byte);
}

static bool escape_for_json(Text *text, int32_t code, uint8_t byte) {
    if (code == '"' || code == '\\') {
        text_add_bytes(text, (char[]){'\\', (char)byte}, 2);
    } else if (short_escape(code)) {
        text_add(text, short_escape(code));
    } else if (is_control(code)) {
        text_format(text, "\\u%04x", code < 0 ? 0xFFFD : (unsigned)code);
    } else {
        return false;
    }
    return true;
}

static bool escape_for_html(Text *text, int32_t code, uint8_t byte) {
    if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\'') {
        text_format(text, "&#%d;", code);
        return true;
    }
    return escape_within_lines(text, code, byte);
}

/* For a byte or a vector of them: whether some place escapes it, or it is not ASCII. */
#define NEEDS_A_LOOK(bytes)                                                                        \
    (((bytes) < ' ') | ((bytes) > '~') | ((bytes) == '\\') | ((bytes) == '"') | ((bytes) == '&') | \
     ((bytes) == '\'') | ((bytes) == '<') | ((bytes) == '>'))

typedef int8_t Sixteen __attribute__((vector_size(16)));

/* How many of the first bytes need no look. The last sixteen may overlap those before. */
static size_t plain_prefix(const char *bytes, size_t size) {
    size_t at = 0;
    while (size >= sizeof(Sixteen) && at < size) {
        Sixteen some;
        uint64_t found[2];
        at = MIN(at, size - sizeof some);
        memcpy(&some, bytes + at, sizeof some);
        some = NEEDS_A_LOOK(some);
        memcpy(found, &some, sizeof found);
        if (found[0] | found[1]) {
            return at + (found[0] ? __builtin_ctzll(found[0]) : 64 + __builtin_ctzll(found[1])) / 8;
        }
        at += sizeof some;
    }
    while (at < size && !NEEDS_A_LOOK((uint8_t)bytes[at])) {
        at++;
    }
    return at;
}

static void add_escaped(Text *text, const char *bytes, size_t size, Escape *escape) {
    for (size_t at = 0; at < size;) {
        size_t plain = plain_prefix(bytes + at, size - at);
        text_add_bytes(text, bytes + at, plain);
        at += plain;
        if (at < size) {
            int32_t code = 0;
            size_t length = decode_character(bytes + at, size - at, &code);
            if (!escape(text, code, (uint8_t)bytes[at])) {
                text_add_bytes(text, bytes + at, length);
            }
            at += length;
        }
    }
}

void text_add_printable(Text *text, const char *bytes, size_t size) {
    add_escaped(text, bytes, size, escape_for_terminal);
}

void text_add_quoted(Text *text, const char *bytes, size_t size, char quote) {
    const char *end = bytes + size;
    text_add_char(text, quote);
    for (const char *at; (at = memchr(bytes, quote, (size_t)(end - bytes))); bytes = at + 1) {
        text_add_bytes(text, bytes, (size_t)(at - bytes));
        text_repeat(text, quote, 2);
    }
    text_add_bytes(text, bytes, (size_t)(end - bytes));
    text_add_char(text, quote);
}

void text_add_json(Text *text, const char *bytes, size_t size) {
    text_add_char(text, '"');
    add_escaped(text, bytes, size, escape_for_json);
    text_add_char(text, '"');
}

void text_add_html(Text *text, const char *bytes, size_t size) {
    add_escaped(text, bytes, size, escape_for_html);
}

void text_add_lines(Text *text, const char *string) {
    add_escaped(text, string, strlen(string), escape_within_lines);
}
