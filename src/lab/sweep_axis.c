/* The values that a parameter takes. */
#include "lab/sweep.h"

#include "types/cast.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_STEPS = 20, MOST_STEPS = 200 };

typedef struct End {
    double number; /* of a date, its day */
    bool is_date, is_whole;
} End;

[[noreturn]] static void refuse(Context *cx, const char *text, const char *cause) {
    raise_error(cx, "INVALID_SWEEP",
                "Can't vary `%s`: %s. Write NAME=A,B,C or NAME=FROM..TO[:STEPS][:log].", text,
                cause);
}

static End parse_end(Context *cx, const char *text, const char *word) {
    char *rest = nullptr;
    double number = strtod(word, &rest);
    if (rest > word && !*rest && isfinite(number)) {
        return (End){number, false,
                     !strchr(word, '.') && fabs(number) < 1e15 && number == floor(number)};
    }
    Value date = try_cast_value(cx, type_of(TYPE_STRING), type_of(TYPE_DATE),
                                value_string(string_view(word, strlen(word))));
    if (date.is_null) {
        refuse(cx, text, string_format(cx, "`%s` is neither a number nor a date", word));
    }
    return (End){(double)date.integer, true, true};
}

static const char *value_between(Context *cx, End from, End to, double share, bool is_logarithmic) {
    double number = is_logarithmic ? from.number * pow(to.number / from.number, share)
                                   : from.number + (to.number - from.number) * share;
    if (from.is_date) {
        Text text = text_make(cx);
        value_format(&text, type_of(TYPE_DATE), value_integer(llround(number)));
        return string_format(cx, "DATE '%s'", text_string(&text));
    }
    return from.is_whole && to.is_whole ? string_format(cx, "%lld", llround(number))
                                        : string_format(cx, "%.6g", number);
}

static void add_range(Context *cx, Axis *axis, const char *text, char *range) {
    char *dots = strstr(range, "..");
    *dots = '\0';
    char *rest = dots + 2;
    End from = parse_end(cx, text, range);
    End to = parse_end(cx, text, strsep(&rest, ":"));
    long steps = DEFAULT_STEPS;
    while (rest) {
        const char *word = strsep(&rest, ":");
        char *end = nullptr;
        if (strcmp(word, "log") == 0) {
            axis->is_logarithmic = true;
            continue;
        }
        steps = strtol(word, &end, 10);
        if (*end || steps < 2 || steps > MOST_STEPS) {
            refuse(cx, text, string_format(cx, "it takes 2 to %d steps", MOST_STEPS));
        }
    }
    if (from.is_date != to.is_date) {
        refuse(cx, text, "only one end is a date");
    }
    if (axis->is_logarithmic && (from.is_date || from.number <= 0 || to.number <= 0)) {
        refuse(cx, text, "a logarithmic range needs numbers above 0");
    }
    StringList *values = &axis->values;
    values->items = NEW_ARRAY(cx, const char *, (size_t)steps);
    for (long i = 0; i < steps; i++) {
        const char *value =
            value_between(cx, from, to, (double)i / (double)(steps - 1), axis->is_logarithmic);
        if (!values->count || strcmp(value, values->items[values->count - 1]) != 0) {
            values->items[values->count++] = value;
        }
    }
}

/* Commas within quotes belong to a value. */
static StringList split_list(Context *cx, const char *text, const char *list) {
    ARRAY(const char *) values = {};
    const char *start = list;
    bool is_quoted = false;
    for (const char *at = list;; at++) {
        is_quoted ^= *at == '\'';
        if (!*at || (*at == ',' && !is_quoted)) {
            if (at == start || values.count == MOST_STEPS) {
                refuse(cx, text, at == start ? "a value is missing" : "it has too many values");
            }
            PUSH(cx, values, string_copy_bytes(cx, start, (size_t)(at - start)));
            start = at + 1;
        }
        if (!*at) {
            return (StringList){values.items, values.count};
        }
    }
}

Axis axis_parse(Context *cx, const char *text) {
    char *values = string_copy(cx, text + (*text == ':'));
    Axis axis = {.name = strsep(&values, "=")};
    if (!values || !*axis.name) {
        refuse(cx, text, "it needs a name and values");
    }
    if (strstr(values, "..") && !strpbrk(values, ",'")) {
        add_range(cx, &axis, text, values);
    } else {
        axis.values = split_list(cx, text, values);
    }
    return axis;
}
