/* Interval literals and types: `3 DAYS 2 HOURS`, `'1-2' YEAR TO MONTH`, `DAY TO SECOND`. */
#include "sql/syntax.h"
#include "types/parse.h"

#include <ctype.h>

typedef struct Unit {
    const char *name;
    IntervalUnit field; /* of the type */
    int64_t size;       /* in months or microseconds */
} Unit;

static const Unit units[] = {
    {"year", UNIT_YEAR, 12},          {"month", UNIT_MONTH, 1},
    {"week", UNIT_DAY, 604800000000}, {"day", UNIT_DAY, 86400000000},
    {"hour", UNIT_HOUR, 3600000000},  {"minute", UNIT_MINUTE, 60000000},
    {"second", UNIT_SECOND, 1000000}, {"millisecond", UNIT_SECOND, 1000},
    {"microsecond", UNIT_SECOND, 1},
};

typedef struct Reader {
    Context *cx;
    const char *at, *end;
} Reader;

typedef struct Amount {
    const char *text;
    size_t length;
    bool negated;
} Amount;

[[noreturn]] static void reject(const Reader *reader, const char *reason) {
    raise_error(reader->cx, "INVALID_INTERVAL_FORMAT", "The interval is invalid: %s.", reason);
}

/* The length of the blank or the comment that comes next; 0 if there is none. */
static size_t gap_length(const Reader *reader) {
    const char *at = reader->at;
    size_t left = reader->end - at;
    if (left >= 2 && memcmp(at, "--", 2) == 0) {
        return MIN(strcspn(at, "\r\n"), left);
    }
    const char *close =
        left >= 2 && memcmp(at, "/*", 2) == 0 ? memmem(at + 2, left - 2, "*/", 2) : nullptr;
    return close ? (size_t)(close + 2 - at) : left && isspace((uint8_t)*at);
}

/* Skips space and comments, and says whether anything follows. */
static bool has_more(Reader *reader) {
    while (gap_length(reader)) {
        reader->at += gap_length(reader);
    }
    return reader->at < reader->end;
}

/* Takes the word or its plural, if that comes next. */
static bool take_word(Reader *reader, const char *word) {
    size_t length = strlen(word);
    if (!has_more(reader) || (size_t)(reader->end - reader->at) < length ||
        strncasecmp(reader->at, word, length) != 0) {
        return false;
    }
    reader->at += length;
    reader->at += reader->at < reader->end && tolower((uint8_t)*reader->at) == 's';
    return true;
}

static const Unit *read_unit(Reader *reader) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (take_word(reader, units[i].name)) {
            return &units[i];
        }
    }
    reject(reader, "a unit such as DAY must follow each number");
}

static Amount read_amount(Reader *reader) {
    Amount amount = {.negated = has_more(reader) && *reader->at == '-'};
    reader->at += has_more(reader) && (*reader->at == '-' || *reader->at == '+');
    char quote =
        has_more(reader) && (*reader->at == '\'' || *reader->at == '"') ? *reader->at++ : 0;
    amount.text = reader->at;
    while (reader->at < reader->end && (quote ? *reader->at != quote : !gap_length(reader))) {
        reader->at++;
    }
    amount.length = reader->at - amount.text;
    reader->at += quote && reader->at < reader->end;
    return amount;
}

static Type type_from_to(const Reader *reader, IntervalUnit first, IntervalUnit last) {
    if (first > last || (first <= UNIT_MONTH) != (last <= UNIT_MONTH)) {
        reject(reader, "its units must be years and months, or go from days down to seconds");
    }
    return type_interval(first, last);
}

/* Only seconds may have a fraction. */
static Int128 value_in(const Reader *reader, Amount amount, const Unit *unit) {
    Int128 value = 0;
    int64_t count = 0;
    if (parse_integer(amount.text, amount.length, &count)) {
        value = (Int128)count * unit->size;
    } else if (unit->size == 1000000 &&
               parse_decimal(amount.text, amount.length, type_decimal(28, 9), &value) == PARSED) {
        value /= 1000;
    } else {
        reject(reader, "an amount is not a whole number, or is too large");
    }
    return amount.negated ? -value : value;
}

static Node *interval_literal(const Reader *reader, Int128 value, Type type) {
    if (value > type_largest(type) || value < type_smallest(type)) {
        reject(reader, "it is too long");
    }
    return make_literal(reader->cx, value_integer((int64_t)value), type);
}

Node *syntax_interval(Parser *parser, const char *text, size_t length) {
    Reader reader = {parser->cx, text, text + length};
    take_word(&reader, "interval");
    Amount amount = read_amount(&reader);
    const Unit *unit = read_unit(&reader);
    if (take_word(&reader, "to")) {
        Type type = type_from_to(&reader, unit->field, read_unit(&reader)->field);
        int64_t value = 0;
        if (!parse_interval(amount.text, amount.length, type, &value)) {
            reject(&reader, "its text doesn't have the form that its units call for");
        }
        return interval_literal(&reader, amount.negated ? -(Int128)value : value, type);
    }
    IntervalUnit first = unit->field;
    IntervalUnit last = unit->field;
    Node *literal = nullptr;
    for (Int128 sum = 0;; amount = read_amount(&reader), unit = read_unit(&reader)) {
        first = MIN(first, unit->field);
        last = MAX(last, unit->field);
        sum += value_in(&reader, amount, unit);
        literal = interval_literal(&reader, sum, type_from_to(&reader, first, last));
        if (!has_more(&reader)) {
            return literal;
        }
    }
}

Type syntax_interval_type(Parser *parser, const char *text, size_t length) {
    Reader reader = {parser->cx, text, text + length};
    IntervalUnit first = read_unit(&reader)->field;
    return type_from_to(&reader, first,
                        take_word(&reader, "to") ? read_unit(&reader)->field : first);
}
