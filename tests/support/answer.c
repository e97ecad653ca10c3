/* JSON is cut up by hand here, since a library would round decimals of 38 digits. */
#include "support/answer.h"

#include <math.h>
#include <stdlib.h>

/* The items of the JSON array that starts at `at`, as text. */
static StringList items_of(Context *cx, const char *at) {
    ARRAY(const char *) items = {};
    const char *start = ++at;
    for (int depth = 0; depth >= 0 && *at; at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at++) {
                at += *at == '\\';
            }
        }
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if ((depth == 0 && *at == ',') || (depth < 0 && at > start)) {
            start += strspn(start, " ");
            PUSH(cx, items, string_copy_bytes(cx, start, (size_t)(at - start)));
            start = at + 1;
        }
    }
    return (StringList){items.items, items.count};
}

/* Values that agree get the same text: floats are cut to the digits that summing can't change. */
static void add_canonical(Text *text, const char *value, const char *type) {
    if (*value == '[') {
        StringList items = items_of(text->cx, value);
        text_add_char(text, '[');
        for (size_t i = 0; i < items.count; i++) {
            add_canonical(text, items.items[i], type);
        }
        text_add_char(text, ']');
    } else if (strchr("-0123456789", *value) && (strstr(type, "double") || strstr(type, "float"))) {
        double number = strtod(value, nullptr);
        text_format(text, "%.*g", strstr(type, "float") ? 6 : 9, fabs(number) < 1e-12 ? 0 : number);
    } else {
        text_add(text, value);
    }
    text_add_char(text, ' ');
}

static StringList canonical_rows(Context *cx, StringList rows, StringList types, bool ordered) {
    StringList result = {NEW_ARRAY(cx, const char *, rows.count), rows.count};
    for (size_t i = 0; i < rows.count; i++) {
        StringList values = items_of(cx, rows.items[i]);
        Text text = text_make(cx);
        for (size_t j = 0; j < values.count; j++) {
            add_canonical(&text, values.items[j], j < types.count ? types.items[j] : "");
        }
        result.items[i] = text_string(&text);
    }
    if (!ordered) {
        qsort(result.items, result.count, sizeof *result.items, string_order);
    }
    return result;
}

const char *answer_difference(Context *cx, StringList expected, bool ordered, const char *reply) {
    StringList types = items_of(cx, expected.items[0]);
    StringList columns = items_of(cx, strchr(reply, '['));
    if (types.count != columns.count) {
        return string_format(cx, "expected %zu columns, got %zu", types.count, columns.count);
    }
    for (size_t i = 0; i < types.count; i++) {
        if (!strstr(columns.items[i], string_format(cx, "\"type\":%s", types.items[i]))) {
            return string_format(cx, "expected the type %s, got %s", types.items[i],
                                 columns.items[i]);
        }
    }
    const char *rows = strstr(reply, "],\"rows\":[") + strlen("],\"rows\":");
    StringList wanted = {expected.items + 1, expected.count - 1};
    wanted = canonical_rows(cx, wanted, types, ordered);
    StringList found = canonical_rows(cx, items_of(cx, rows), types, ordered);
    if (wanted.count != found.count) {
        return string_format(cx, "expected %zu rows, got %zu", wanted.count, found.count);
    }
    for (size_t i = 0; i < wanted.count; i++) {
        if (strcmp(wanted.items[i], found.items[i]) != 0) {
            return string_format(cx, "expected %s, got %s", wanted.items[i], found.items[i]);
        }
    }
    return nullptr;
}
