/* Rewrites what Java's patterns spell differently: \uFFFF, \p{Name}, and classes in classes. */
#include "expr/functions/java_regex.h"

#include "expr/functions/find.h"

#include <stdlib.h>

static bool take_text(Chars *rest, const char *wanted) {
    return take_chars(rest, (Chars){wanted, wanted + strlen(wanted)});
}

/* \uFFFF; negative if that doesn't come next. */
static long take_code_unit(Chars *rest) {
    char digits[5] = {};
    Chars ahead = *rest;
    if (!take_text(&ahead, "\\u") || chars_size(ahead) < 4 ||
        strspn(memcpy(digits, ahead.at, 4), "0123456789abcdefABCDEF") < 4) {
        return -1;
    }
    rest->at = ahead.at + 4;
    return strtol(digits, nullptr, 16);
}

/* After \p{ or \P{. POSIX's names hold only ASCII, and "Is" may come before any of Unicode's. */
static void add_property(Text *text, Chars *rest, bool negated, bool in_class) {
    static const char *const posix_names[] = {"Alnum", "Alpha", "ASCII", "Blank", "Cntrl",
                                              "Digit", "Graph", "Lower", "Print", "Punct",
                                              "Space", "Upper", "XDigit"};
    for (size_t i = 0; i < COUNT_OF(posix_names); i++) {
        Chars ahead = *rest;
        if (take_text(&ahead, posix_names[i]) && chars_take(&ahead, '}')) {
            text_format(text, "%s[:%s", in_class ? "" : "[", negated ? "^" : "");
            for (const char *at = posix_names[i]; *at; at++) {
                text_add_char(text, ascii_lower(*at));
            }
            text_add(text, in_class ? ":]" : ":]]");
            *rest = ahead;
            return;
        }
    }
    take_text(rest, "Is");
    text_add(text, negated ? "\\P{" : "\\p{");
    while (rest->at < rest->end && text->data[text->length - 1] != '}') {
        text_add_char(text, *rest->at++);
    }
}

/* From a backslash on. Tells whether the escape stands for many characters, as \w does. */
static bool add_escape(Text *text, Chars *rest, bool in_class) {
    long code = take_code_unit(rest);
    if (code >= 0) {
        long low = code >= 0xD800 && code < 0xDC00 ? take_code_unit(rest) : -1;
        code = low < 0 ? code : 0x10000 + (code - 0xD800) * 0x400 + (low - 0xDC00);
        text_format(text, "\\x{%lx}", code);
        return false;
    }
    if (take_text(rest, "\\p{") || take_text(rest, "\\P{")) {
        add_property(text, rest, rest->at[-2] == 'P', in_class);
        return true;
    }
    const char *start = rest->at;
    if (take_text(rest, "\\Q")) {
        const char *close = memmem(rest->at, chars_size(*rest), "\\E", 2);
        rest->at = close ? close + 2 : rest->end;
    } else {
        rest->at += MIN(chars_size(*rest), 2);
    }
    text_add_bytes(text, start, (size_t)(rest->at - start));
    return rest->at - start == 2 && start[1] && strchr("dhsvw", ascii_lower(start[1]));
}

static bool comes_next(Chars rest, const char *text) { return take_text(&rest, text); }

/* The characters and ranges of a class, up to its end, a class within it or `&&`. */
static void add_members(Text *text, Chars *rest, bool at_start) {
    for (bool after_many = false; rest->at < rest->end; at_start = false) {
        char next = *rest->at;
        if (next == '[' || (next == ']' && !at_start) || comes_next(*rest, "&&")) {
            return;
        }
        if (next == '\\') {
            after_many = add_escape(text, rest, true);
            continue;
        }
        text_add(text, (next && strchr("^:.=", next)) || (next == '-' && after_many) ? "\\" : "");
        text_add_char(text, *rest->at++);
        after_many = false;
    }
}

/* After a `[`. PCRE2's classes are flat, so a union becomes `a|b`, and an intersection `(?=a)b`. */
static void add_class(Text *text, Chars *rest) {
    check_stack(text->cx);
    bool negated = chars_take(rest, '^');
    Chars whole = *rest;
    size_t length = text->length;
    text_add(text, negated ? "[^" : "[");
    add_members(text, rest, true);
    if (rest->at == rest->end || *rest->at == ']') {
        text_add(text, chars_take(rest, ']') ? "]" : "");
        return;
    }
    text->length = length;
    text_add(text, negated ? "(?:(?!(?=" : "(?:(?=(?=");
    const char *separator = "";
    for (*rest = whole; rest->at < rest->end && (rest->at == whole.at || *rest->at != ']');) {
        if (take_text(rest, "&&")) {
            text_add(text, ")(?=");
            separator = "";
            continue;
        }
        text_add(text, separator);
        separator = "|";
        if (chars_take(rest, '[')) {
            add_class(text, rest);
        } else {
            text_add_char(text, '[');
            add_members(text, rest, rest->at == whole.at);
            text_add_char(text, ']');
        }
    }
    text_add(text, chars_take(rest, ']') ? "))(?s:.))" : "");
}

void add_java_regex(Text *text, Chars pattern) {
    while (pattern.at < pattern.end) {
        if (*pattern.at == '\\') {
            add_escape(text, &pattern, false);
        } else if (chars_take(&pattern, '[')) {
            add_class(text, &pattern);
        } else {
            text_add_char(text, *pattern.at++);
        }
    }
}
