/* The spellings that nearly all fields have, read eight bytes at a time. Each function may look at
 * 8 bytes past the field, or 16 from its start, and returns false for whatever it doesn't cover. */
#ifndef PLANLAB_STORAGE_CSV_COMMON_H
#define PLANLAB_STORAGE_CSV_COMMON_H

#include "storage/bits.h"
#include "storage/csv/csv.h"
#include "types/calendar.h"

#include <float.h>

/* The top bit of each byte that is over 9. */
ALWAYS_INLINE uint64_t over_nine(uint64_t digits) {
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Eight digits, the first in the lowest byte, joined in pairs, fours and then all. */
ALWAYS_INLINE uint64_t join_digits(uint64_t digits) {
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
}

typedef struct PlainNumber {
    uint64_t digits;
    unsigned scale;
    bool negative, has_point;
} PlainNumber;

/* Appends one to eight characters, of which one may be the decimal mark. */
ALWAYS_INLINE bool add_digits(PlainNumber *number, const char *text, size_t length, char mark) {
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t word = (word_at(text) ^ EACH_BYTE('0')) << (64 - 8 * length);
    uint64_t others = over_nine(word);
    number->scale += number->has_point ? length : 0;
    if (others) {
        unsigned at = (unsigned)__builtin_ctzll(others) - 7;
        if (number->has_point || (others & (others - 1)) || (char)(word >> at) != (mark ^ '0')) {
            return false;
        }
        uint64_t before = (UINT64_C(1) << at) - 1;
        word = (word & ~before << 8) | (word & before) << 8;
        number->has_point = true;
        number->scale = 7 - at / 8;
        length--;
    }
    number->digits = number->digits * powers[length] + join_digits(word);
    return true;
}

/* An optional minus, and up to 18 digits or 19 with a decimal mark. */
ALWAYS_INLINE bool read_plain_number(Field field, char mark, PlainNumber *number) {
    *number = (PlainNumber){.negative = field.text[0] == '-'};
    const char *text = field.text + number->negative;
    size_t length = field.length - number->negative;
    if (LIKELY(length - 1 < 8)) {
        return add_digits(number, text, length, mark) && length > number->has_point;
    }
    size_t first = (length - 1) % 8 + 1;
    return length - 1 < 20 && add_digits(number, text, first, mark) &&
           add_digits(number, text + first, 8, mark) &&
           (length <= 16 || add_digits(number, text + first + 8, 8, mark)) &&
           (length <= 18 || number->has_point);
}

ALWAYS_INLINE int64_t plain_integer(PlainNumber number) {
    return number.negative ? -(int64_t)number.digits : (int64_t)number.digits;
}

/* A quotient of exact operands is rounded correctly. Digits past 53 bits are exact in x86's long
 * double, whose quotient rounds on to the nearest double unless it lies halfway between two. */
ALWAYS_INLINE bool plain_double(PlainNumber number, double *result) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    double size = (double)(int64_t)number.digits / powers[number.scale];
    if (UNLIKELY(number.digits >> DBL_MANT_DIG)) {
        long double quotient = (long double)number.digits / powers[number.scale];
        if (LDBL_MANT_DIG != 64 || (word_at((const char *)&quotient) & 0x7FF) == 0x400) {
            return false;
        }
        size = (double)quotient;
    }
    *result = number.negative ? -size : size;
    return true;
}

/* The first ten bytes as 2022-01-31. */
ALWAYS_INLINE bool read_iso_day(const char *text, int64_t *days) {
    uint64_t head = word_at(text) ^ word_at("0000-00-");
    uint64_t tail = (word_at(text + 8) ^ EACH_BYTE('0')) & 0xFFFF;
    if (over_nine(head) | over_nine(tail) | (head & 0xFF0000FF00000000)) {
        return false;
    }
    uint64_t pairs = head * 10 + (head >> 8);
    int year = (int)((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF));
    int month = (int)(pairs >> 40 & 0xFF);
    int day = (int)((tail & 0xFF) * 10 + (tail >> 8));
    if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) {
        return false;
    }
    *days = days_from_civil(year, month, day);
    return true;
}

ALWAYS_INLINE bool read_iso_date(Field field, int64_t *days) {
    return field.length == 10 && read_iso_day(field.text, days);
}

/* 2022-01-31 15:04:05, or with a T, and with up to six more digits and a Z. */
ALWAYS_INLINE bool read_iso_timestamp(Field field, int64_t *timestamp) {
    static const int32_t micros_per_digit[] = {0, 100000, 10000, 1000, 100, 10, 1};
    int64_t days = 0;
    if (field.length < 19 || (field.text[10] != ' ' && field.text[10] != 'T') ||
        !read_iso_day(field.text, &days)) {
        return false;
    }
    uint64_t clock = word_at(field.text + 11) ^ word_at("00:00:00");
    uint64_t pairs = clock * 10 + (clock >> 8);
    int64_t hour = (uint8_t)pairs;
    int64_t minute = (uint8_t)(pairs >> 24);
    int64_t second = (uint8_t)(pairs >> 48);
    size_t rest = field.length - 19 - (field.text[field.length - 1] == 'Z');
    PlainNumber fraction = {};
    if (over_nine(clock) || (clock & 0xFF0000FF0000) || hour > 23 || minute > 59 || second > 59 ||
        (rest && (rest > 7 || field.text[19] != '.' ||
                  !add_digits(&fraction, field.text + 19, rest, '.')))) {
        return false;
    }
    *timestamp = (((days * 24 + hour) * 60 + minute) * 60 + second) * MICROS_PER_SECOND +
                 (int64_t)fraction.digits * micros_per_digit[fraction.scale];
    return true;
}

ALWAYS_INLINE bool read_boolean(Field field, int8_t *value) {
    const uint64_t lower_case = EACH_BYTE(0x20);
    *value = (int8_t)(field.length == 4);
    uint64_t word = *value ? word_at("true\0\0\0") : word_at("false\0\0");
    return field.length - 4 < 2 &&
           ((word_at(field.text) | lower_case) ^ word) << (64 - 8 * field.length) == 0;
}

/* Takes off quotes that have no blank outside them. */
ALWAYS_INLINE Field without_tight_quotes(Field field, char quote) {
    bool quoted =
        field.length >= 2 && field.text[0] == quote && field.text[field.length - 1] == quote;
    return (Field){field.text + quoted, field.length - 2 * (size_t)quoted};
}

#endif
