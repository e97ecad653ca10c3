/* Values to text: as a cast to string spells them, and as SQL literals. */
#include "types/format.h"

#include "types/calendar.h"
#include "types/characters.h"
#include "types/decimal.h"

#include <math.h>

static char *format_word(char *out, const char *word) { return mempcpy(out, word, strlen(word)); }

static uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static char *format_minus(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

/* Of a number below 100. */
static inline char *format_pair(char *out, unsigned number) {
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
    return mempcpy(out, &pairs[2 * number], 2);
}

char *format_padded(char *out, uint64_t number, int width) {
    /* 1233 / 4096 is just above log10(2), so the estimate is right or one short. */
    int count = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;
    count += (number | 1) >= (uint64_t)decimal_powers[count];
    char *end = out + MAX(count, width);
    char *at = end;
    for (; at - out >= 2; number /= 100) {
        at -= 2;
        format_pair(at, number % 100);
    }
    if (at > out) {
        *out = (char)('0' + number);
    }
    return end;
}

static char *format_decimal(char *out, Decimal number) {
    out = format_minus(out, number.digits < 0);
    UInt128 digits = digits_magnitude(number.digits);
    int width = number.scale + 1;
    if (digits >> 64) {
        uint64_t split = (uint64_t)decimal_powers[19];
        out = format_padded(out, (uint64_t)(digits / split), width - 19);
        digits %= split;
        width = 19;
    }
    out = format_padded(out, (uint64_t)digits, width);
    if (number.scale > 0) {
        for (int i = 0; i < number.scale; i++) {
            out[-i] = out[-i - 1];
        }
        out[-number.scale] = '.';
        out++;
    }
    return out;
}

/* As Java does: plainly from 0.001 up to 10^7, else with an exponent; always with a point. */
static char *format_real(char *out, double real, bool single) {
    if (!isfinite(real)) {
        return format_word(out, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
    }
    out = format_minus(out, signbit(real));
    Decimal number = decimal_shortest(fabs(real), single);
    int exponent = decimal_digit_count(number.digits) - 1 - number.scale;
    bool plain = exponent >= -3 && exponent < 7;
    number.scale += plain ? 0 : exponent;
    if (number.scale < 1) {
        number = (Decimal){number.digits * decimal_powers[1 - number.scale], 1};
    }
    out = format_decimal(out, number);
    if (!plain) {
        *out++ = 'E';
        out = format_padded(format_minus(out, exponent < 0), magnitude(exponent), 1);
    }
    return out;
}

static char *format_field(char *out, char separator, uint64_t number) {
    *out = separator;
    return format_pair(out + 1, (unsigned)number);
}

static char *format_date(char *out, int32_t date) {
    CivilDate civil = civil_from_days(date);
    if (civil.year < 0 || civil.year > 9999) {
        *out++ = civil.year < 0 ? '-' : '+';
        out = format_padded(out, magnitude(civil.year), 4);
    } else {
        out = format_pair(format_pair(out, civil.year / 100), civil.year % 100);
    }
    return format_field(format_field(out, '-', civil.month), '-', civil.day);
}

static char *format_fraction(char *out, uint64_t microseconds) {
    if (microseconds != 0) {
        *out = '.';
        out = format_padded(out + 1, microseconds, 6);
        while (out[-1] == '0') {
            out--;
        }
    }
    return out;
}

static char *format_timestamp(char *out, int64_t timestamp) {
    uint64_t time = timestamp_time(timestamp);
    uint32_t seconds = time / MICROS_PER_SECOND;
    out = format_field(format_date(out, timestamp_date(timestamp)), ' ', seconds / 3600);
    out = format_field(format_field(out, ':', seconds / 60 % 60), ':', seconds % 60);
    return format_fraction(out, time % MICROS_PER_SECOND);
}

/* Microseconds in the units from `first` to `last`, as in "1 02:03:04.5". */
static char *format_time(char *out, uint64_t rest, IntervalUnit first, IntervalUnit last) {
    for (IntervalUnit unit = first; unit <= last; unit++) {
        uint64_t size = interval_unit_size(unit);
        out = unit == first ? format_padded(out, rest / size, unit == UNIT_DAY ? 1 : 2)
                            : format_field(out, unit == UNIT_HOUR ? ' ' : ':', rest / size);
        rest %= size;
    }
    return format_fraction(out, last == UNIT_SECOND ? rest : 0);
}

static char *format_unit(char *out, const char *before, IntervalUnit unit) {
    out = format_word(out, before);
    for (const char *name = interval_unit_name(unit); *name; name++) {
        *out++ = ascii_upper(*name);
    }
    return out;
}

static char *format_interval(char *out, Type type, int64_t amount) {
    IntervalUnit first = type.precision;
    IntervalUnit last = type.scale;
    out = format_minus(format_word(out, "INTERVAL '"), amount < 0);
    if (type.kind == TYPE_DAY_TIME) {
        out = format_time(out, magnitude(amount), first, last);
    } else {
        out = format_padded(out, magnitude(amount) / interval_unit_size(first), 1);
        if (first != last) {
            *out = '-';
            out = format_padded(out + 1, magnitude(amount) % 12, 1);
        }
    }
    out = format_unit(out, "' ", first);
    return first == last ? out : format_unit(out, " TO ", last);
}

static inline char *format_at(char *out, Type type, const Value *value) {
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return format_word(out, value->integer ? "true" : "false");
    case TYPE_DECIMAL:
        return format_decimal(out, (Decimal){value->decimal, type.scale});
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return format_real(out, value->real, type.kind == TYPE_FLOAT);
    case TYPE_DATE:
        return format_date(out, (int32_t)value->integer);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return format_timestamp(out, value->integer);
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME:
        return format_interval(out, type, value->integer);
    default:
        return format_padded(format_minus(out, value->integer < 0), magnitude(value->integer), 1);
    }
}

char *format_scalar(char *out, Type type, Value value) { return format_at(out, type, &value); }

char *format_scalars(char *out, Type type, const Value *values, size_t count, uint8_t *lengths) {
    for (size_t i = 0; i < count; i++) {
        char *start = out;
        out = format_at(out, type, &values[i]);
        lengths[i] = (uint8_t)(out - start);
    }
    return out;
}

static void format_items(Text *text, Type array, Value value, void (*format)(Text *, Type, Value)) {
    for (size_t i = 0; i < value.array.count; i++) {
        text_add(text, i == 0 ? "" : ", ");
        format(text, type_element(array), value.array.items[i]);
    }
}

void value_format(Text *text, Type type, Value value) {
    if (value.is_null) {
        text_add(text, "null");
    } else if (type_is_bytes(type)) {
        text_add_bytes(text, string_data(&value.string), value.string.length);
    } else if (type.kind == TYPE_ARRAY) {
        text_add_char(text, '[');
        format_items(text, type, value, value_format);
        text_add_char(text, ']');
    } else {
        char *start = text_reserve(text, FORMATTED_SIZE);
        text->length += format_scalar(start, type, value) - start;
    }
}

/* ---- SQL literals ---- */

static void format_quoted(Text *text, Chars chars) {
    text_add_char(text, '\'');
    for (; chars.at < chars.end; chars.at++) {
        unsigned char c = (unsigned char)*chars.at;
        if (c < ' ' || c == 127) {
            text_format(text, "\\u%04X", c);
        } else {
            text_add(text, c == '\'' || c == '\\' ? "\\" : "");
            text_add_char(text, (char)c);
        }
    }
    text_add_char(text, '\'');
}

static void format_hexadecimal(Text *text, Chars chars) {
    text_add(text, "X'");
    for (; chars.at < chars.end; chars.at++) {
        text_format(text, "%02X", (unsigned char)*chars.at);
    }
    text_add_char(text, '\'');
}

static void value_format_literal(Text *text, Type type, Value value) {
    static const struct {
        const char *before, *after;
    } marks[TYPE_UNSUPPORTED + 1] = {
        [TYPE_TINYINT] = {"", "Y"},
        [TYPE_SMALLINT] = {"", "S"},
        [TYPE_BIGINT] = {"", "L"},
        [TYPE_DECIMAL] = {"", "BD"},
        [TYPE_FLOAT] = {"", "F"},
        [TYPE_DOUBLE] = {"", "D"},
        [TYPE_DATE] = {"DATE '", "'"},
        [TYPE_TIMESTAMP] = {"TIMESTAMP '", "'"},
        [TYPE_TIMESTAMP_NTZ] = {"TIMESTAMP_NTZ '", "'"},
    };
    if (value.is_null) {
        text_add(text, "NULL");
    } else if (type.kind == TYPE_STRING) {
        format_quoted(text, chars_of(&value.string));
    } else if (type.kind == TYPE_BINARY) {
        format_hexadecimal(text, chars_of(&value.string));
    } else if (type.kind == TYPE_ARRAY) {
        text_add(text, "array(");
        format_items(text, type, value, value_format_sql);
        text_add_char(text, ')');
    } else if (type_is_floating(type) && !isfinite(value.real)) {
        text_add_char(text, '\'');
        value_format(text, type, value);
        text_add_char(text, '\'');
    } else {
        bool marked = marks[type.kind].before != nullptr;
        text_add(text, marked ? marks[type.kind].before : "");
        value_format(text, type, value);
        text_add(text, marked ? marks[type.kind].after : "");
    }
}

static bool literal_shows_type(Type type, Value value) {
    if (value.is_null) {
        return type.kind == TYPE_VOID;
    }
    if (type.kind == TYPE_DECIMAL) {
        return type.precision == MAX(decimal_digit_count(value.decimal), type.scale);
    }
    if (type_is_floating(type)) {
        return isfinite(value.real);
    }
    return type.kind != TYPE_ARRAY || value.array.count > 0;
}

void value_format_sql(Text *text, Type type, Value value) {
    bool cast = !literal_shows_type(type, value);
    text_add(text, cast ? "CAST(" : "");
    value_format_literal(text, type, value);
    if (cast) {
        text_format(text, " AS %s)", type_sql_name(text->cx, type));
    }
}

const char *value_for_message(Context *cx, Type type, Value value) {
    enum { MOST_CHARACTERS = 200 };
    bool cut = false;
    if (type_is_bytes(type) && !value.is_null) {
        Chars chars = chars_of(&value.string);
        const char *end = utf8_skip(chars, MOST_CHARACTERS);
        cut = end < chars.end;
        value = chars_value((Chars){chars.at, end});
    }
    Text text = text_make(cx);
    value_format_literal(&text, type, value);
    text_add(&text, cut ? "..." : "");
    return text_string(&text);
}
