/* Widths are in terminal columns, which also serve as a guess for pictures. */
#include "render/wrap.h"

enum { MOST_WASTED = 14 };

size_t fitting_length(const char *string, size_t width) {
    size_t at = 0;
    for (size_t columns = 0; string[at];) {
        size_t size = 1;
        while (is_continuation_byte(string[at + size])) {
            size++;
        }
        columns += string_width(string + at, size);
        if (at && columns > width) {
            break;
        }
        at += size;
    }
    return at;
}

size_t wrapped_length(const char *string, size_t width) {
    size_t fitting = fitting_length(string, width);
    if (!string[fitting]) {
        return fitting;
    }
    /* The end of an item is the best place, unless it wastes much of the line. */
    for (size_t at = fitting; at > fitting / 2 && at + MOST_WASTED > fitting; at--) {
        if (string[at - 1] == ',' && string[at] == ' ') {
            return at;
        }
    }
    for (size_t at = fitting; at > 0; at--) {
        bool follows_sign = strchr(",(", string[at - 1]) && !strchr("()", string[at]);
        if (string[at] == ' ' || (follows_sign && at > fitting / 3)) {
            return at;
        }
    }
    return fitting;
}

const char *printable(Context *cx, const char *string) {
    Text text = text_make(cx);
    text_add_printable(&text, string, strlen(string));
    return text_string(&text);
}
