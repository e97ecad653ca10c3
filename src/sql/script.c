/* Finding the semicolon that ends a statement, in text that may still be arriving. */
#include "sql/parser.h"

#include <ctype.h>

/* Besides the three quotes, `inside` takes these values. */
enum { LINE_COMMENT = '-', BLOCK_COMMENT = '*', RAW_SINGLE = 's', RAW_DOUBLE = 'd' };

static bool has_raw_prefix(const char *text, size_t quote) {
    return quote > 0 && tolower((uint8_t)text[quote - 1]) == 'r' &&
           (quote == 1 || !(isalnum((uint8_t)text[quote - 2]) || text[quote - 2] == '_'));
}

/* Each of these returns the number of bytes that it takes. */

static size_t read_outside(ScriptScanner *scanner, const char *text, char byte, char next) {
    if (byte == '-' && next == '-') {
        scanner->inside = LINE_COMMENT;
        return 2;
    }
    if (byte == '/' && next == '*') {
        scanner->inside = BLOCK_COMMENT;
        scanner->depth = 1;
        return 2;
    }
    if ((byte == '\'' || byte == '"') && has_raw_prefix(text, scanner->offset)) {
        scanner->inside = byte == '"' ? RAW_DOUBLE : RAW_SINGLE;
    } else if (byte == '\'' || byte == '"' || byte == '`') {
        scanner->inside = byte;
    }
    scanner->has_words |= !isspace((uint8_t)byte);
    return 1;
}

static size_t read_comment(ScriptScanner *scanner, char byte, char next) {
    if (byte == '/' && next == '*') {
        scanner->depth++;
        return 2;
    }
    if (byte == '*' && next == '/') {
        scanner->inside = --scanner->depth ? BLOCK_COMMENT : 0;
        return 2;
    }
    return 1;
}

static size_t read_until_closed(ScriptScanner *scanner, char byte) {
    char inside = scanner->inside;
    char closer = inside == LINE_COMMENT ? '\n'
                  : inside == RAW_SINGLE ? '\''
                  : inside == RAW_DOUBLE ? '"'
                                         : inside;
    if (byte == closer || (byte == '\r' && inside == LINE_COMMENT)) {
        scanner->inside = 0;
    }
    return byte == '\\' && (inside == '\'' || inside == '"') ? 2 : 1;
}

/* Most bytes of a statement open, close and end nothing. */
static size_t next_mark(const char *text, size_t at, size_t length) {
    static const bool is_mark[256] = {[';'] = true,  ['-'] = true, ['/'] = true, ['*'] = true,
                                      ['\''] = true, ['"'] = true, ['`'] = true, ['\\'] = true,
                                      ['\n'] = true, ['\r'] = true};
    while (at < length && !is_mark[(uint8_t)text[at]]) {
        at++;
    }
    return at;
}

bool script_find_end(ScriptScanner *scanner, const char *text, size_t length, bool is_whole) {
    while (scanner->offset < length) {
        if (scanner->has_words || scanner->inside) {
            scanner->offset = next_mark(text, scanner->offset, length - 1);
        }
        char byte = text[scanner->offset];
        bool is_last = scanner->offset + 1 == length;
        if (is_last && !is_whole && byte && strchr("-/*\\", byte)) {
            return false; /* its meaning depends on the next byte */
        }
        if (byte == ';' && !scanner->inside) {
            scanner->offset++;
            return true;
        }
        char next = is_last ? 0 : text[scanner->offset + 1];
        size_t taken = !scanner->inside                   ? read_outside(scanner, text, byte, next)
                       : scanner->inside == BLOCK_COMMENT ? read_comment(scanner, byte, next)
                                                          : read_until_closed(scanner, byte);
        scanner->offset = MIN(scanner->offset + taken, length);
    }
    /* An unclosed comment is a mistake to report, not blank text. */
    scanner->has_words |= is_whole && scanner->inside == BLOCK_COMMENT;
    return false;
}
