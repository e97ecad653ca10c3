/* Numbers, dates and booleans as people and spreadsheets write them. */
#include "storage/csv/common.h"
#include "types/parse.h"

#include <ctype.h>
#include <strings.h>

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

/* ---- Numbers ---- */

enum { LONGEST_NUMBER = 400 }; /* the largest double has 309 digits */

enum { TELEPHONE_DIGITS = 7 };

/* A number in the one spelling that types/parse.h reads. */
typedef struct Number {
    char text[LONGEST_NUMBER + 1];
    size_t length, digits;
    bool is_integer, is_grouped, has_gap;
} Number;

/* The size of the mark between thousands at `at`, or 0. */
static size_t group_mark(const char *at, const char *end, char decimal_mark) {
    static const char *const gaps[] = {" ", "'", "\u00A0", "\u202F", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        size_t size = strlen(gaps[i]);
        if ((size_t)(end - at) >= size && memcmp(at, gaps[i], size) == 0) {
            return size;
        }
    }
    return at < end && *at == (decimal_mark == '.' ? ',' : '.');
}

static size_t copy_digits(Number *number, const char **at, const char *end) {
    size_t count = 0;
    for (; *at < end && is_digit(**at); count++) {
        number->text[number->length++] = *(*at)++;
    }
    return count;
}

static bool copy_one_of(Number *number, const char **at, const char *end, char a, char b) {
    bool found = *at < end && (**at == a || **at == b);
    if (found) {
        number->text[number->length++] = *(*at)++;
    }
    return found;
}

static bool normalize_number(Field field, char decimal_mark, Number *number) {
    const char *at = field.text;
    const char *end = at + field.length;
    number->length = 0;
    number->is_grouped = number->has_gap = false;
    if (field.length > LONGEST_NUMBER) {
        return false;
    }
    copy_one_of(number, &at, end, '-', '+');
    bool may_group = at < end && *at != '0';
    number->digits = copy_digits(number, &at, end);
    may_group &= number->digits >= 1 && number->digits <= 3;
    for (size_t size = 0; may_group && (size = group_mark(at, end, decimal_mark));) {
        number->has_gap |= *at != '.' && *at != ',';
        number->is_grouped = true;
        at += size;
        if (copy_digits(number, &at, end) != 3) {
            return false;
        }
        number->digits += 3;
    }
    number->is_integer = at == end;
    if (at < end && *at == decimal_mark) {
        number->text[number->length++] = '.';
        at++;
        number->digits += copy_digits(number, &at, end);
    }
    if (copy_one_of(number, &at, end, 'e', 'E')) {
        copy_one_of(number, &at, end, '-', '+');
        if (copy_digits(number, &at, end) == 0) {
            return false;
        }
    }
    return at == end && number->digits > 0;
}

static bool is_one_of(Field field, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (field.length == strlen(words[i]) &&
            strncasecmp(field.text, words[i], field.length) == 0) {
            return true;
        }
    }
    return false;
}

static Spelling number_spelling(Field field) {
    static const char *const specials[] = {"nan",      "inf",       "-inf",     "+inf",
                                           "infinity", "-infinity", "+infinity"};
    Spelling spelling = {};
    for (int comma = 0; comma < 2; comma++) {
        Number number;
        int64_t integer = 0;
        if (!normalize_number(field, comma ? ',' : '.', &number)) {
            continue;
        }
        unsigned readings = comma ? AS_COMMA_DOUBLE : AS_POINT_DOUBLE;
        unsigned plain =
            number.is_integer && number.digits <= DECIMAL_MAX_PRECISION ? AS_PLAIN_DECIMAL : 0;
        if (number.is_integer && parse_integer(number.text, number.length, &integer)) {
            bool small = integer == (int32_t)integer;
            readings = (comma ? AS_COMMA : AS_POINT) & (small ? AS_NUMBER : ~AS_INT);
            plain |= AS_PLAIN_BIGINT | (small ? AS_PLAIN_INT : 0);
        }
        spelling.readings |= readings | (number.is_grouped ? 0 : plain);
        if (number.has_gap) {
            spelling.traits |= HAS_GAP | (number.digits < TELEPHONE_DIGITS ? HAS_SHORT_GAP : 0);
        }
    }
    if (spelling.readings) {
        spelling.traits |= (memchr(field.text, '.', field.length) ? HAS_POINT : 0) |
                           (memchr(field.text, ',', field.length) ? HAS_COMMA : 0);
    } else if (is_one_of(field, specials, COUNT_OF(specials))) {
        spelling.readings = AS_POINT_DOUBLE | AS_COMMA_DOUBLE;
    }
    return spelling;
}

/* ---- Dates ---- */

/* In a shape, y is a year of four digits and Y one of two; m and d are a month and day of one or
 * two digits, M and D of two; N is a month's name; and a space stands for any run of " ,.-/". */
static const struct {
    const char *shape;
    unsigned readings;
} date_shapes[] = {
    {"y-m-d", AS_MOMENT},      {"y/m/d", AS_MOMENT},      {"y.M.D", AS_MOMENT},
    {"d.m.y", AS_MOMENT},      {"d N y", AS_MOMENT},      {"N d y", AS_MOMENT},
    {"y N d", AS_MOMENT},      {"d/m/y", AS_DAY_FIRST},   {"d-m-y", AS_DAY_FIRST},
    {"m/d/y", AS_MONTH_FIRST}, {"m-d-y", AS_MONTH_FIRST}, {"d/m/Y", AS_SHORT_YEAR},
    {"m/d/Y", AS_SHORT_YEAR},  {"d N Y", AS_SHORT_YEAR},
};

static bool take_number(Field *rest, size_t least, size_t most, int *number) {
    size_t count = 0;
    for (*number = 0; count < MIN(rest->length, most) && is_digit(rest->text[count]); count++) {
        *number = *number * 10 + rest->text[count] - '0';
    }
    *rest = (Field){rest->text + count, rest->length - count};
    return count >= least;
}

static bool take_any_of(Field *rest, const char *characters) {
    bool found = rest->length && rest->text[0] && strchr(characters, rest->text[0]);
    *rest = (Field){rest->text + found, rest->length - found};
    return found;
}

static bool take_month_name(Field *rest, int *month) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    size_t count = 0;
    while (count < rest->length && isalpha((unsigned char)rest->text[count])) {
        count++;
    }
    for (*month = 1; count >= 3 && *month <= 12; ++*month) {
        if (strncasecmp(rest->text, names[*month - 1], count) == 0) {
            *rest = (Field){rest->text + count, rest->length - count};
            return true;
        }
    }
    return false;
}

static bool take_date(Field *rest, const char *shape, int64_t *days) {
    int year = 0;
    int month = 0;
    int day = 0;
    bool matches = true;
    for (; matches && *shape; shape++) {
        size_t least = isupper((unsigned char)*shape) ? 2 : 1;
        switch (tolower((unsigned char)*shape)) {
        case 'y':
            matches = take_number(rest, 6 - 2 * least, 6 - 2 * least, &year);
            break;
        case 'm':
            matches = take_number(rest, least, 2, &month);
            break;
        case 'd':
            matches = take_number(rest, least, 2, &day);
            break;
        case 'n':
            matches = take_month_name(rest, &month);
            break;
        case ' ':
            for (matches = false; take_any_of(rest, " ,.-/");) {
                matches = true;
            }
            break;
        default:
            matches = take_any_of(rest, (char[]){*shape, 0});
        }
    }
    int32_t date = 0;
    matches = matches && date_make(year, month, day, &date);
    *days = date;
    return matches;
}

/* What follows a date: nothing, or a time with an optional AM, PM or zone. */
static bool read_time(Field rest, int64_t *microseconds) {
    static const char *const halves[] = {"am", "pm"};
    char iso[80] = "1970-01-01 ";
    size_t prefix = strlen(iso);
    *microseconds = 0;
    if (rest.length == 0) {
        return true;
    }
    take_any_of(&rest, ",");
    if (!take_any_of(&rest, " T") || rest.length < 4 || rest.length > sizeof iso - prefix ||
        !is_digit(rest.text[0]) || !memchr(rest.text, ':', 3)) {
        return false;
    }
    Field half = {rest.text + rest.length - 2, 2};
    bool has_half = is_one_of(half, halves, 2);
    rest.length -= has_half ? 2 : 0;
    memcpy(iso + prefix, rest.text, rest.length);
    if (!parse_timestamp(iso, prefix + rest.length, TYPE_TIMESTAMP, microseconds)) {
        return false;
    }
    int64_t noon = 12 * MICROS_PER_HOUR;
    if (has_half) {
        bool valid = *microseconds >= MICROS_PER_HOUR && *microseconds < noon + MICROS_PER_HOUR;
        *microseconds = *microseconds % noon + (is_one_of(half, &halves[1], 1) ? noon : 0);
        return valid;
    }
    return true;
}

/* Returns the readings of the first shape, among the `wanted`, that the field has. */
static unsigned read_moment(Field field, const Notation *notation, unsigned wanted,
                            int64_t *timestamp) {
    const unsigned dates = AS_DAY_FIRST_DATE | AS_MONTH_FIRST_DATE;
    if (notation->date && date_pattern_parse(notation->date, field.text, field.length, timestamp)) {
        return AS_MOMENT;
    }
    if (notation->timestamp &&
        date_pattern_parse(notation->timestamp, field.text, field.length, timestamp)) {
        return AS_MOMENT & ~dates;
    }
    for (size_t i = 0; i < COUNT_OF(date_shapes); i++) {
        Field rest = field;
        int64_t days = 0;
        int64_t time = 0;
        if ((date_shapes[i].readings & wanted) && take_date(&rest, date_shapes[i].shape, &days) &&
            !(rest.length ? notation->timestamp : notation->date) && read_time(rest, &time)) {
            *timestamp = days * MICROS_PER_DAY + time;
            return date_shapes[i].readings & (rest.length ? ~dates : ~0U);
        }
    }
    return 0;
}

static Spelling moment_spelling(Field field, const Notation *notation) {
    int64_t day_first = 0;
    int64_t month_first = 0;
    Spelling spelling = {read_moment(field, notation, AS_DAY_FIRST, &day_first), 0};
    if (!(spelling.readings & AS_MONTH_FIRST)) {
        unsigned other = read_moment(field, notation, AS_MONTH_FIRST | AS_SHORT_YEAR, &month_first);
        spelling.readings |= other;
        spelling.traits = spelling.readings & AS_MOMENT ? HAS_DAY_ORDER : 0;
        spelling.traits = (other & AS_MONTH_FIRST) && day_first == month_first &&
                                  (spelling.readings & AS_DAY_FIRST)
                              ? 0
                              : spelling.traits;
    }
    return spelling;
}

/* ---- Any value ---- */

Spelling spelling_of(Field field, const Notation *notation, unsigned wanted) {
    static const char *const booleans[] = {"true", "false"};
    if ((wanted & AS_BOOLEAN) && is_one_of(field, booleans, COUNT_OF(booleans))) {
        return (Spelling){AS_BOOLEAN, 0};
    }
    Spelling spelling = wanted & AS_NUMBER ? number_spelling(field) : (Spelling){};
    bool has_pattern = notation->date || notation->timestamp;
    if ((wanted & (AS_MOMENT | AS_SHORT_YEAR)) && (!spelling.readings || has_pattern)) {
        Spelling moment = moment_spelling(field, notation);
        spelling = (Spelling){spelling.readings | moment.readings, spelling.traits | moment.traits};
    }
    return spelling;
}

bool read_value(Field field, const Notation *notation, Type type, Value *value) {
    Number number;
    int64_t timestamp = 0;
    if (type_is_numeric(type) &&
        normalize_number(field, notation->decimal_comma ? ',' : '.', &number)) {
        field = (Field){number.text, number.length};
    } else if (type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP ||
               type.kind == TYPE_TIMESTAMP_NTZ) {
        unsigned order = notation->month_first ? AS_MONTH_FIRST : AS_DAY_FIRST;
        bool found = read_moment(field, notation, order, &timestamp);
        *value = value_integer(type.kind == TYPE_DATE ? timestamp_date(timestamp) : timestamp);
        return found;
    }
    return parse_value(field.text, field.length, type, value) == PARSED;
}
