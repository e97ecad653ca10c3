/* Text to dates, timestamps, zone offsets and intervals. */
#include "types/parse.h"

#include "types/calendar.h"
#include "types/characters.h"

/* yyyy-mm-dd, checked a word at a time. */
static inline bool read_iso_date(const char *text, int32_t *date) {
    uint64_t head = load_few_bytes(text, 8) ^ 0x2D30302D30303030ULL; /* "0000-00-" */
    uint64_t tail = load_few_bytes(text + 8, 2) ^ 0x3030;
    uint64_t too_large = (head + 0x7F76767F76767676ULL) | head | (tail + 0x7676) | tail;
    if (too_large & 0x8080808080808080ULL) {
        return false;
    }
    uint64_t pairs = head * 10 + (head >> 8);
    int year = (int)(pairs & 0xFF) * 100 + (int)(pairs >> 16 & 0xFF);
    int month = (int)(pairs >> 40 & 0xFF);
    int day = (int)((tail & 0xFF) * 10 + (tail >> 8));
    if (month < 1 || month > 12 || day < 1 || (day > 28 && day > days_in_month(year, month))) {
        return false;
    }
    *date = (int32_t)days_from_civil(year, month, day);
    return true;
}

/* A date, up to the end of the text; or a whole one, up to and with a space or T. */
static bool read_date(Chars *chars, int32_t *date) {
    if (chars_size(*chars) >= 10 && read_iso_date(chars->at, date)) {
        chars->at += 10;
    } else {
        bool negative = chars_take_sign(chars);
        int64_t fields[3] = {0, 1, 1};
        bool valid = chars_take_number(chars, 4, 7, &fields[0]);
        for (int i = 1; i < 3 && valid && chars->at < chars->end; i++) {
            valid = chars_take(chars, '-') && chars_take_number(chars, 1, 2, &fields[i]);
        }
        if (!valid || !date_make(negative ? -fields[0] : fields[0], fields[1], fields[2], date)) {
            return false;
        }
    }
    return chars->at == chars->end || *chars->at == ' ' || *chars->at == 'T';
}

bool parse_date(const char *text, size_t length, int32_t *result) {
    if (length == 10 && read_iso_date(text, result)) {
        return true;
    }
    Chars chars = chars_trimmed(text, length);
    return read_date(&chars, result);
}

/* The digits after a point, as microseconds. Finer ones are dropped. */
static int64_t read_fraction(Chars *chars) {
    int64_t micros = 0;
    for (int64_t unit = MICROS_PER_SECOND; chars->at < chars->end && ascii_is_digit(*chars->at);) {
        unit /= 10;
        micros += unit * (*chars->at++ - '0');
    }
    return micros;
}

bool parse_zone(const char *text, size_t length, int64_t *offset) {
    Chars chars = chars_trimmed(text, length);
    *offset = 0;
    bool named = chars_take_word(&chars, "UTC") || chars_take_word(&chars, "GMT") ||
                 chars_take_word(&chars, "UT");
    if (chars.at == chars.end || (!named && chars_are_word(chars, "Z"))) {
        return named || chars.at < chars.end;
    }
    bool negative = *chars.at == '-';
    if (!chars_take(&chars, '+') && !chars_take(&chars, '-')) {
        return false;
    }
    for (IntervalUnit unit = UNIT_HOUR; unit <= UNIT_SECOND; unit++) {
        int64_t number = 0;
        int least = unit == UNIT_HOUR || chars_take(&chars, ':') ? 1 : 2;
        if (!chars_take_number(&chars, least, 2, &number) || number > 59) {
            return false;
        }
        *offset += (negative ? -number : number) * interval_unit_size(unit);
        if (chars.at == chars.end) {
            return *offset >= -18 * MICROS_PER_HOUR && *offset <= 18 * MICROS_PER_HOUR;
        }
    }
    return false;
}

static bool read_time(Chars chars, int64_t *time, int64_t *offset) {
    for (IntervalUnit unit = UNIT_HOUR; unit <= UNIT_SECOND; unit++) {
        int64_t number = 0;
        if ((unit != UNIT_HOUR && !chars_take(&chars, ':')) ||
            !chars_take_number(&chars, 1, 2, &number) || number > (unit == UNIT_HOUR ? 23 : 59)) {
            return false;
        }
        *time += number * interval_unit_size(unit);
        if (chars.at == chars.end) {
            return true;
        }
    }
    *time += chars_take(&chars, '.') ? read_fraction(&chars) : 0;
    return chars.at == chars.end || parse_zone(chars.at, chars_size(chars), offset);
}

bool parse_timestamp(const char *text, size_t length, TypeKind kind, int64_t *result) {
    Chars chars = chars_trimmed(text, length);
    int32_t date = 0;
    int64_t time = 0;
    int64_t offset = 0;
    if (!read_date(&chars, &date) ||
        (chars.at < chars.end && !read_time((Chars){chars.at + 1, chars.end}, &time, &offset))) {
        return false;
    }
    return timestamp_make(date, kind == TYPE_TIMESTAMP ? time - offset : time, result);
}

static bool read_interval_fields(Chars chars, Type type, bool negative, int64_t *result) {
    static const char separators[] = {
        [UNIT_MONTH] = '-', [UNIT_HOUR] = ' ', [UNIT_MINUTE] = ':', [UNIT_SECOND] = ':'};
    negative ^= chars_take_sign(&chars);
    Int128 total = 0;
    for (IntervalUnit unit = type.precision; unit <= type.scale; unit++) {
        bool leading = unit == type.precision;
        int64_t number = 0;
        if ((!leading && !chars_take(&chars, separators[unit])) ||
            !chars_take_number(&chars, 1, 18, &number)) {
            return false;
        }
        Int128 amount = (Int128)number * interval_unit_size(unit);
        if (!leading && amount >= interval_unit_size(unit - 1)) {
            return false;
        }
        total += amount;
    }
    total += type.scale == UNIT_SECOND && chars_take(&chars, '.') ? read_fraction(&chars) : 0;
    total = negative ? -total : total;
    *result = (int64_t)total;
    return chars.at == chars.end && type_holds(type, total);
}

/* Takes `word` after any blanks. */
static bool take_keyword(Chars *chars, const char *word) {
    *chars = chars_trimmed(chars->at, chars_size(*chars));
    return chars_take_word(chars, word);
}

bool parse_interval(const char *text, size_t length, Type type, int64_t *result) {
    Chars chars = chars_trimmed(text, length);
    if (!take_keyword(&chars, "interval")) {
        return read_interval_fields(chars, type, false, result);
    }
    bool negative = !take_keyword(&chars, "+") && take_keyword(&chars, "-");
    const char *close =
        take_keyword(&chars, "'") ? memchr(chars.at, '\'', chars_size(chars)) : nullptr;
    if (!close || !read_interval_fields((Chars){chars.at, close}, type, negative, result)) {
        return false;
    }
    chars.at = close + 1;
    return take_keyword(&chars, interval_unit_name(type.precision)) &&
           (type.precision == type.scale ||
            (take_keyword(&chars, "to") && take_keyword(&chars, interval_unit_name(type.scale)))) &&
           chars.at == chars.end;
}
