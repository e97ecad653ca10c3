/* Text to booleans and numbers, and the choice of a parser by type. */
#include "types/parse.h"

#include "types/characters.h"
#include "types/decimal.h"

#include <math.h>

static bool parse_boolean(const char *text, size_t length, int64_t *result) {
    static const char *const words[] = {"true", "false", "t", "f", "1", "0", "yes", "no", "y", "n"};
    Chars chars = chars_trimmed(text, length);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (chars_are_word(chars, words[i])) {
            *result = i % 2 == 0;
            return true;
        }
    }
    return false;
}

bool parse_integer(const char *text, size_t length, int64_t *result) {
    Chars chars = chars_trimmed(text, length);
    bool negative = chars_take_sign(&chars);
    while (chars_size(chars) > 19 && *chars.at == '0') {
        chars.at++;
    }
    if (chars_size(chars) - 1 >= 19) {
        return false;
    }
    uint64_t size = 0;
    for (; chars.at < chars.end; chars.at++) {
        if (!ascii_is_digit(*chars.at)) {
            return false;
        }
        size = size * 10 + (uint64_t)(*chars.at - '0');
    }
    *result = (int64_t)(negative ? -size : size);
    return size <= (uint64_t)INT64_MAX + negative;
}

/* A number as written: its first 38 significant digits, and what follows them. */
typedef struct Numeral {
    Decimal number; /* without the sign */
    bool negative;
    int first_dropped; /* the 39th digit, or -1 */
    bool more_dropped; /* whether any dropped digit isn't zero */
} Numeral;

/* Digits with at most one point, short enough for 64 bits: nearly every number in a file. */
static inline bool read_short_numeral(Chars chars, Decimal *number) {
    if (chars_size(chars) > 19) {
        return false;
    }
    const char *point = nullptr;
    uint64_t digits = 0;
    for (const char *at = chars.at; at < chars.end; at++) {
        if (ascii_is_digit(*at)) {
            digits = digits * 10 + (uint64_t)(*at - '0');
        } else if (*at == '.' && !point) {
            point = at;
        } else {
            return false;
        }
    }
    *number = (Decimal){digits, point ? (int)(chars.end - point - 1) : 0};
    return chars_size(chars) > (point != nullptr);
}

static bool read_exponent(Chars *chars, int64_t *exponent) {
    bool negative = chars_take_sign(chars);
    const char *start = chars->at;
    for (; chars->at < chars->end && ascii_is_digit(*chars->at); chars->at++) {
        *exponent = MIN(*exponent * 10 + (*chars->at - '0'), INT64_C(1) << 40);
    }
    *exponent = negative ? -*exponent : *exponent;
    return chars->at > start;
}

static bool read_long_numeral(Chars chars, Numeral *numeral) {
    enum { SCALE_LIMIT = 100000 }; /* past it every type overflows or rounds to zero */
    Int128 digits = 0;
    int64_t scale = 0;
    bool after_point = false;
    bool any_digit = false;
    for (; chars.at < chars.end; chars.at++) {
        if (*chars.at == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (!ascii_is_digit(*chars.at)) {
            break;
        }
        int digit = *chars.at - '0';
        any_digit = true;
        if (digits < decimal_powers[DECIMAL_MAX_PRECISION - 1]) {
            digits = digits * 10 + digit;
            scale += after_point;
        } else {
            numeral->first_dropped = numeral->first_dropped < 0 ? digit : numeral->first_dropped;
            numeral->more_dropped |= digit != 0;
            scale -= !after_point;
        }
    }
    int64_t exponent = 0;
    if (chars_take_word(&chars, "e") && !read_exponent(&chars, &exponent)) {
        return false;
    }
    numeral->number = (Decimal){digits, (int)MAX(MIN(scale - exponent, SCALE_LIMIT), -SCALE_LIMIT)};
    return any_digit && chars.at == chars.end;
}

static inline bool read_numeral(Chars chars, Numeral *numeral) {
    *numeral = (Numeral){.negative = chars_take_sign(&chars), .first_dropped = -1};
    return read_short_numeral(chars, &numeral->number) || read_long_numeral(chars, numeral);
}

static bool read_special_real(Chars chars, double *result) {
    const char *start = chars.at;
    bool negative = chars_take_sign(&chars);
    if (chars_are_word(chars, "nan")) {
        *result = NAN;
        return chars.at == start || memcmp(chars.at, "NaN", 3) == 0;
    }
    *result = negative ? -INFINITY : INFINITY;
    return chars_are_word(chars, "inf") || chars_are_word(chars, "infinity");
}

static inline bool parse_real(const char *text, size_t length, bool single, double *result) {
    Chars chars = chars_trimmed(text, length);
    Numeral numeral;
    if (!read_numeral(chars, &numeral)) {
        if (read_special_real(chars, result)) {
            return true;
        }
        int suffix = chars.at < chars.end ? ascii_lower(*--chars.end) : 0;
        if ((suffix != 'd' && suffix != 'f') || !read_numeral(chars, &numeral)) {
            return false;
        }
    }
    numeral.number.digits += numeral.more_dropped && numeral.number.digits % 10 == 0;
    double size = single ? decimal_to_float(numeral.number) : decimal_to_double(numeral.number);
    *result = numeral.negative ? -size : size;
    return true;
}

static inline Parsed numeral_to_decimal(Numeral numeral, Type type, Int128 *result) {
    Int128 digits = numeral.number.digits;
    if (numeral.number.scale == type.scale) {
        digits += numeral.first_dropped >= 5;
    } else if (!decimal_rescale(numeral.number, type, &digits)) {
        return PARSED_OUT_OF_RANGE;
    }
    *result = numeral.negative ? -digits : digits;
    return digits < decimal_powers[type.precision] ? PARSED : PARSED_OUT_OF_RANGE;
}

Parsed parse_decimal(const char *text, size_t length, Type type, Int128 *result) {
    Numeral numeral;
    if (!read_numeral(chars_trimmed(text, length), &numeral)) {
        return PARSED_MALFORMED;
    }
    return numeral_to_decimal(numeral, type, result);
}

Parsed parse_decimal_exactly(const char *text, size_t length, Type *type, Int128 *result) {
    Numeral numeral;
    if (!read_numeral(chars_trimmed(text, length), &numeral)) {
        return PARSED_MALFORMED;
    }
    int scale = MAX(numeral.number.scale, 0);
    int precision = decimal_digit_count(numeral.number.digits) + scale - numeral.number.scale;
    precision = MAX(precision, scale);
    if (precision > DECIMAL_MAX_PRECISION || numeral.first_dropped >= 0) {
        return PARSED_OUT_OF_RANGE;
    }
    *type = type_decimal(precision, scale);
    return numeral_to_decimal(numeral, *type, result);
}

Parsed parse_value(const char *text, size_t length, Type type, Value *result) {
    *result = value_decimal(0);
    bool parsed = false;
    switch (type.kind) {
    case TYPE_BOOLEAN:
        parsed = parse_boolean(text, length, &result->integer);
        break;
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        parsed = parse_integer(text, length, &result->integer);
        if (parsed && !type_holds(type, result->integer)) {
            return PARSED_OUT_OF_RANGE;
        }
        break;
    case TYPE_DECIMAL:
        return parse_decimal(text, length, type, &result->decimal);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        parsed = parse_real(text, length, type.kind == TYPE_FLOAT, &result->real);
        break;
    case TYPE_STRING:
    case TYPE_BINARY:
        result->string = string_view(text, length);
        return PARSED;
    case TYPE_DATE: {
        int32_t date = 0;
        parsed = parse_date(text, length, &date);
        result->integer = date;
        break;
    }
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        parsed = parse_timestamp(text, length, type.kind, &result->integer);
        break;
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME:
        parsed = parse_interval(text, length, type, &result->integer);
        break;
    default:
        break;
    }
    return parsed ? PARSED : PARSED_MALFORMED;
}
