/* Datetime patterns: a run of one letter is a field, and its length chooses the spelling. */
#include "types/date_pattern.h"

#include "types/calendar.h"
#include "types/characters.h"
#include "types/decimal.h"
#include "types/format.h"
#include "types/parse.h"

typedef struct Item {
    char letter; /* or '[' and ']' around an optional part, or 0 for `literal` */
    char literal;
    int count;
    bool is_number;
    int digits_after; /* the fewest that the numbers right after it take */
} Item;

struct DatePattern {
    const Item *items;
    size_t count;
    bool has_era; /* then years before Christ count upward */
};

static const char *const quarter_names[] = {"1st quarter", "2nd quarter", "3rd quarter",
                                            "4th quarter"};
static const char *const half_day_names[] = {"AM", "PM"};
static const char *const era_names[] = {"BC", "AD", "Before Christ", "Anno Domini"};

/* The longest run of a letter, or 0 if it is none of Spark's. */
static int longest_run(char letter) {
    static const char letters[] = "GyDMLdQqEFahKkHmsSVzOXxZ";
    static const char lengths[] = "463442444112222229244555";
    const char *at = strchr(letters, letter);
    return at ? lengths[at - letters] - '0' : 0;
}

static bool is_number(Item item) {
    return item.letter &&
           (strchr("yDdFhKkHmsS", item.letter) || (strchr("MLQq", item.letter) && item.count < 3));
}

[[noreturn]] static void reject(Context *cx, const char *error_class, Chars pattern,
                                const char *reason) {
    raise_error(cx, error_class, "The datetime pattern %s %s.",
                value_for_message(cx, type_of(TYPE_STRING), chars_value(pattern)), reason);
}

static const char *class_of_bad_letter(char letter) {
    if (strchr("ec", letter)) {
        return "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN";
    }
    if (strchr("ABnNp", letter)) {
        return "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER";
    }
    bool was_valid =
        (longest_run(letter) > 0 && !strchr("VO", letter)) || strchr("YWwu#{}", letter);
    return was_valid ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
                     : "INVALID_DATETIME_PATTERN.WITH_SUGGESTION";
}

static bool is_reserved(char character) {
    return ascii_is_letter(character) || (character && strchr("#{}", character));
}

static Item read_field(Context *cx, Chars *rest, Chars pattern, bool for_parsing) {
    Item item = {.letter = *rest->at};
    while (chars_take(rest, item.letter)) {
        item.count++;
    }
    if (item.count > longest_run(item.letter) || (item.letter == 'V' && item.count == 1) ||
        (item.letter == 'O' && item.count % 3 != 1) ||
        (for_parsing && strchr("EFqQ", item.letter))) {
        reject(cx, class_of_bad_letter(item.letter), pattern,
               string_format(cx, "can't have %d of the letter %c here", item.count, item.letter));
    }
    return item;
}

const DatePattern *date_pattern_compile(Context *cx, const char *text, size_t length,
                                        bool for_parsing) {
    const Chars whole = {text, text + length};
    ARRAY(Item) items = {};
    bool quoted = false;
    bool has_era = false;
    int open = 0;
    for (Chars rest = whole; rest.at < rest.end && open >= 0;) {
        Item item = {.literal = *rest.at};
        if (chars_take(&rest, '\'')) {
            if (!chars_take(&rest, '\'')) {
                quoted = !quoted;
                continue;
            }
        } else if (!quoted && is_reserved(*rest.at)) {
            item = read_field(cx, &rest, whole, for_parsing);
        } else if (!quoted && (chars_take(&rest, '[') || chars_take(&rest, ']'))) {
            item.letter = item.literal;
            open += item.letter == '[' ? 1 : -1;
        } else {
            rest.at++;
        }
        item.is_number = is_number(item);
        has_era |= item.letter == 'G';
        PUSH(cx, items, item);
    }
    if (quoted || open < 0) {
        reject(cx, "INVALID_DATETIME_PATTERN.WITH_SUGGESTION", whole,
               "has an unmatched quote or bracket");
    }
    for (size_t i = items.count; i-- > 1;) {
        const Item *next = &items.items[i];
        items.items[i - 1].digits_after =
            next->is_number ? MIN(next->count + next->digits_after, 99) : 0;
    }
    DatePattern *pattern = NEW(cx, DatePattern);
    *pattern = (DatePattern){items.items, items.count, has_era};
    return pattern;
}

/* ---- Writing ---- */

static int64_t field_value(char letter, CivilDate civil, int32_t date, int64_t time) {
    int64_t hour = time / MICROS_PER_HOUR;
    switch (letter) {
    case 'y':
        return civil.year;
    case 'M':
    case 'L':
        return civil.month;
    case 'd':
        return civil.day;
    case 'D':
        return date_day_of_year(date);
    case 'F':
        return (civil.day - 1) % 7 + 1;
    case 'H':
        return hour;
    case 'k':
        return hour == 0 ? 24 : hour;
    case 'K':
        return hour % 12;
    case 'h':
        return (hour + 11) % 12 + 1;
    case 'm':
        return time / MICROS_PER_MINUTE % 60;
    case 's':
        return time / MICROS_PER_SECOND % 60;
    case 'S':
        return time % MICROS_PER_SECOND * 1000;
    default:
        return (civil.month + 2) / 3;
    }
}

static void add_number(Text *text, Item item, int64_t number) {
    char *start = text_reserve(text, FORMATTED_SIZE);
    char *out = start;
    if (item.count == 2 && item.letter != 'D' && item.letter != 'S') {
        unsigned pair = MAX(number, -number) % 100; /* only a year has more */
        out[0] = (char)('0' + pair / 10);
        out[1] = (char)('0' + pair % 10);
        text->length += 2;
        return;
    }
    if (item.letter == 'y' &&
        (number < 0 || (item.count >= 4 && number >= decimal_powers[item.count]))) {
        *out++ = number < 0 ? '-' : '+';
    }
    out = format_padded(out, MAX(number, -number), item.letter == 'S' ? 9 : item.count);
    text->length += item.letter == 'S' ? item.count : out - start;
}

static const char *field_name(Item item, CivilDate civil, int32_t date, int64_t time) {
    static const char *const short_quarters[] = {"Q1", "Q2", "Q3", "Q4"};
    static const char *const offsets[] = {"+00", "+0000", "+00:00", "+0000", "+00:00"};
    switch (item.letter) {
    case 'M':
    case 'L':
        return month_names[civil.month - 1];
    case 'E':
        return weekday_names[date_weekday(date)];
    case 'Q':
    case 'q':
        return (item.count == 3 ? short_quarters : quarter_names)[(civil.month - 1) / 3];
    case 'a':
        return half_day_names[time >= 12 * MICROS_PER_HOUR];
    case 'G':
        return era_names[(civil.year > 0) + 2 * (item.count == 4)];
    case 'x':
        return offsets[item.count - 1];
    case 'X':
        return "Z";
    case 'Z':
        return item.count < 4 ? "+0000" : item.count == 4 ? "GMT" : "Z";
    case 'O':
        return "GMT";
    case 'z':
    case 'V':
        return item.count == 4 ? "Coordinated Universal Time" : "UTC";
    default:
        return "";
    }
}

static size_t name_length(Item item, const char *name) {
    return strchr("MLE", item.letter) && item.count < 4 ? 3 : strlen(name);
}

void date_pattern_format(const DatePattern *pattern, int64_t timestamp, Text *text) {
    int32_t date = timestamp_date(timestamp);
    int64_t time = timestamp_time(timestamp);
    CivilDate civil = civil_from_days(date);
    for (const Item *item = pattern->items; item < pattern->items + pattern->count; item++) {
        if (!item->letter) {
            text_add_char(text, item->literal);
        } else if (item->is_number) {
            int64_t number = field_value(item->letter, civil, date, time);
            add_number(text, *item,
                       item->letter == 'y' && pattern->has_era && number < 1 ? 1 - number : number);
        } else {
            const char *name = field_name(*item, civil, date, time);
            text_add_bytes(text, name, name_length(*item, name));
        }
    }
}

/* ---- Reading ---- */

typedef struct Fields {
    int64_t year, month, day, day_of_year; /* all but the first are 0 if absent */
    int64_t hour, minute, second, nanos;
    Chars zone;
    bool full_day_clock, has_half_day, afternoon, before_christ;
} Fields;

/* The position of the name that comes next, or -1. */
static int take_name(Chars *rest, Item item, const char *const *names, int count) {
    for (int i = 0; i < count; i++) {
        char name[32] = {};
        memcpy(name, names[i], name_length(item, names[i]));
        if (chars_take_word(rest, name)) {
            return i;
        }
    }
    return -1;
}

/* Of at most `most`, those that the number may take and leave enough for the next ones. */
static int digits_to_take(Chars rest, Item item, int most) {
    if (item.digits_after == 0 || item.count > 1) {
        return item.digits_after == 0 ? most : item.count;
    }
    int count = 0;
    while (count < most + item.digits_after && rest.at < rest.end && ascii_is_digit(*rest.at)) {
        rest.at++;
        count++;
    }
    return count - item.digits_after;
}

static bool read_number(Chars *rest, Item item, Fields *fields) {
    bool year = item.letter == 'y' && item.count != 2;
    bool has_sign = year && rest->at < rest->end && (*rest->at == '-' || *rest->at == '+');
    bool negative = has_sign && chars_take_sign(rest);
    int most = year && (has_sign || item.count < 4) ? 9
               : item.letter == 'D'                 ? 3
               : item.letter == 'S'                 ? item.count
                                                    : MAX(item.count, 2);
    const char *start = rest->at;
    int64_t number = 0;
    if (!chars_take_number(rest, item.letter == 'S' ? 1 : item.count,
                           digits_to_take(*rest, item, most), &number)) {
        return false;
    }
    switch (item.letter) {
    case 'y':
        fields->year = !year ? 2000 + number : negative ? -number : number;
        return true;
    case 'M':
    case 'L':
        fields->month = number;
        return number > 0;
    case 'd':
        fields->day = number;
        return number > 0;
    case 'D':
        fields->day_of_year = number;
        return number > 0;
    case 'm':
        fields->minute = number;
        return number < 60;
    case 's':
        fields->second = number;
        return number < 60;
    case 'S':
        fields->nanos = number * (int64_t)decimal_powers[9 - (rest->at - start)];
        return true;
    default: {
        fields->full_day_clock = item.letter == 'H' || item.letter == 'k';
        int64_t hours = fields->full_day_clock ? 24 : 12;
        int64_t first = item.letter == 'h' || item.letter == 'k';
        fields->hour = number % hours;
        return number >= first && number < first + hours;
    }
    }
}

static size_t longest_offset(Item item) {
    static const char *const forms[] = {"+hhmm", "+hhmm", "+hh:mm", "+hhmmss", "+hh:mm:ss"};
    if (ascii_upper(item.letter) == 'X') {
        return strlen(forms[item.count - 1]);
    }
    return strlen(item.letter == 'Z' && item.count < 4 ? forms[0] : "UTC+hh:mm:ss");
}

/* The longest text that is an offset or, if the letter allows, looks like a region. */
static bool read_zone(Chars *rest, Item item, Fields *fields) {
    size_t length = MIN(chars_size(*rest), longest_offset(item));
    int64_t offset = 0;
    while (length > 0 && (rest->at[length - 1] == ' ' || !parse_zone(rest->at, length, &offset))) {
        length--;
    }
    size_t name = 0;
    while (strchr("zV", item.letter) && name < chars_size(*rest) &&
           (ascii_is_letter(rest->at[name]) || rest->at[name] == '/' || rest->at[name] == '_')) {
        name++;
    }
    fields->zone = (Chars){rest->at, rest->at + MAX(length, name)};
    rest->at = fields->zone.end;
    return chars_size(fields->zone) > 0;
}

static bool read_item(Chars *rest, Item item, Fields *fields) {
    if (!item.letter) {
        if (rest->at >= rest->end) {
            return false;
        }
        return ascii_lower(*rest->at++) == ascii_lower(item.literal);
    }
    if (item.is_number) {
        return read_number(rest, item, fields);
    }
    int position = 0;
    switch (item.letter) {
    case 'M':
    case 'L':
        position = take_name(rest, item, month_names, 12);
        fields->month = position + 1;
        break;
    case 'a':
        position = take_name(rest, item, half_day_names, 2);
        fields->has_half_day = true;
        fields->afternoon = position == 1;
        break;
    case 'G':
        position = take_name(rest, item, era_names + 2 * (item.count == 4), 2);
        fields->before_christ = position == 0;
        break;
    default:
        return item.letter == ']' || read_zone(rest, item, fields);
    }
    return position >= 0;
}

static bool read_items(const DatePattern *pattern, Chars rest, Fields *fields) {
    enum { DEEPEST = 8 };
    struct { /* what to go back to if an optional part doesn't match */
        Chars rest;
        Fields fields;
    } saved[DEEPEST];
    int depth = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        Item item = pattern->items[i];
        if (item.letter == '[' && depth < DEEPEST) {
            saved[depth].rest = rest;
            saved[depth++].fields = *fields;
        } else if (item.letter != '[' && read_item(&rest, item, fields)) {
            depth -= item.letter == ']';
        } else if (depth == 0 || item.letter == '[') {
            return false;
        } else {
            rest = saved[--depth].rest;
            *fields = saved[depth].fields;
            for (int open = 1; open > 0 && ++i < pattern->count;) {
                open += (pattern->items[i].letter == '[') - (pattern->items[i].letter == ']');
            }
        }
    }
    return rest.at == rest.end;
}

/* A month or a day that comes with the day of the year must agree with it. */
static bool date_of(int64_t year, const Fields *fields, int32_t *date) {
    if (fields->day_of_year == 0) {
        return date_make(year, MAX(fields->month, 1), MAX(fields->day, 1), date);
    }
    CivilDate civil =
        civil_from_days((int32_t)(days_from_civil(year, 1, 1) + fields->day_of_year - 1));
    return civil.year == year && (!fields->month || fields->month == civil.month) &&
           (!fields->day || fields->day == civil.day) &&
           date_make(year, civil.month, civil.day, date);
}

bool date_pattern_parse_local(const DatePattern *pattern, Chars text, int64_t *timestamp,
                              Chars *zone) {
    Fields fields = {.year = 1970};
    if (!read_items(pattern, text, &fields) ||
        (fields.full_day_clock && fields.has_half_day && fields.afternoon != (fields.hour >= 12))) {
        return false;
    }
    int64_t year = fields.before_christ ? 1 - fields.year : fields.year;
    int64_t hour = fields.hour + (fields.afternoon && !fields.full_day_clock ? 12 : 0);
    int64_t time = ((hour * 60 + fields.minute) * 60 + fields.second) * MICROS_PER_SECOND +
                   fields.nanos / 1000;
    int32_t date = 0;
    *zone = fields.zone;
    return date_of(year, &fields, &date) && timestamp_make(date, time, timestamp);
}

bool date_pattern_parse(const DatePattern *pattern, const char *text, size_t length,
                        int64_t *timestamp) {
    Chars zone;
    int64_t offset = 0;
    return date_pattern_parse_local(pattern, (Chars){text, text + length}, timestamp, &zone) &&
           (zone.at == zone.end || parse_zone(zone.at, chars_size(zone), &offset)) &&
           !ckd_sub(timestamp, *timestamp, offset);
}
