/* Between strings, bytes and numbers: code points, hexadecimal, Base64, radixes and digests. */
#include "expr/functions/library.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <zlib.h>

static const char radix_digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* 36 for a character that is no digit in any radix. */
static int digit_value(char c) {
    return ascii_is_digit(c) ? c - '0' : ascii_is_letter(c) ? ascii_upper(c) - 'A' + 10 : 36;
}

SCALAR(first_code_point) {
    Chars chars = chars_in(&arguments[0]);
    return value_integer(chars.at < chars.end ? take_code_point(&chars) : 0);
}

SCALAR(character) {
    Text text = text_make(call->cx);
    if (arguments[0].integer >= 0) {
        text_add_code_point(&text, (int32_t)(arguments[0].integer & 255));
    }
    return value_of_text(&text);
}

static Value in_radix(Invocation *call, uint64_t number, uint64_t radix, bool negative) {
    enum { MOST_CHARACTERS = 65 };
    char *end = string_space(call, MOST_CHARACTERS) + MOST_CHARACTERS;
    char *out = end;
    do {
        *--out = radix_digits[number % radix];
        number /= radix;
    } while (number > 0);
    if (negative) {
        *--out = '-';
    }
    return chars_value((Chars){out, end});
}

SCALAR(binary_digits) { return in_radix(call, arguments[0].integer, 2, false); }

SCALAR(hex) {
    if (call->types[0].kind == TYPE_BIGINT) {
        return in_radix(call, arguments[0].integer, 16, false);
    }
    Chars chars = chars_in(&arguments[0]);
    char *start = string_space(call, 2 * chars_size(chars));
    char *out = start;
    for (; chars.at < chars.end; chars.at++) {
        *out++ = radix_digits[(unsigned char)*chars.at >> 4];
        *out++ = radix_digits[*chars.at & 15];
    }
    return chars_value((Chars){start, out});
}

SCALAR(unhex) {
    Chars chars = chars_in(&arguments[0]);
    char *start = string_space(call, chars_size(chars) / 2 + 1);
    char *out = start;
    while (chars.at < chars.end) {
        int high = chars_size(chars) % 2 ? 0 : digit_value(*chars.at++);
        int low = digit_value(*chars.at++);
        if (high > 15 || low > 15) {
            return value_null();
        }
        *out++ = (char)(high << 4 | low);
    }
    return chars_value((Chars){start, out});
}

/* The number is unsigned in 64 bits, unless the new radix is negative. */
SCALAR(convert_radix) {
    Chars chars = chars_trimmed(string_data(&arguments[0].string), arguments[0].string.length);
    int64_t from = arguments[1].integer;
    int64_t to = arguments[2].integer;
    if (from < 2 || from > 36 || MAX(to, -to) < 2 || MAX(to, -to) > 36 || chars.at == chars.end) {
        return value_null();
    }
    bool negative = chars_take(&chars, '-');
    uint64_t number = 0;
    for (; chars.at < chars.end && digit_value(*chars.at) < from; chars.at++) {
        if (ckd_mul(&number, number, from) || ckd_add(&number, number, digit_value(*chars.at))) {
            return invocation_fail(call, "ARITHMETIC_OVERFLOW",
                                   "The number for `conv` has more than 64 bits.");
        }
    }
    bool high = number > INT64_MAX;
    if (to > 0) {
        return in_radix(call, !negative ? number : high ? UINT64_MAX : -number, to, false);
    }
    return in_radix(call, high ? -number : number, -to, negative || high);
}

/* In lines of 76 characters, as in mail. */
SCALAR(base64) {
    Chars chars = chars_in(&arguments[0]);
    char *start = string_space(call, (chars_size(chars) / 57 + 1) * 78);
    char *out = start;
    for (size_t done = 0; done < chars_size(chars); done += 3) {
        size_t count = MIN(chars_size(chars) - done, 3);
        uint32_t bits = __builtin_bswap32((uint32_t)load_few_bytes(chars.at + done, count));
        if (done > 0 && done % 57 == 0) {
            *out++ = '\r';
            *out++ = '\n';
        }
        for (size_t i = 0; i < 4; i++, bits <<= 6) {
            *out++ = i <= count ? base64_digits[bits >> 26] : '=';
        }
    }
    return chars_value((Chars){start, out});
}

/* Characters outside the alphabet are ignored. */
SCALAR(unbase64) {
    Chars chars = chars_in(&arguments[0]);
    char *start = string_space(call, chars_size(chars));
    char *out = start;
    uint32_t bits = 0;
    int held = 0;
    for (; chars.at < chars.end && *chars.at != '='; chars.at++) {
        const char *digit = *chars.at ? strchr(base64_digits, *chars.at) : nullptr;
        bits = digit ? bits << 6 | (uint32_t)(digit - base64_digits) : bits;
        held += digit ? 6 : 0;
        if (held >= 8) {
            held -= 8;
            *out++ = (char)(bits >> held);
        }
    }
    if (held == 6) {
        return invocation_fail(call, "CONVERSION_INVALID_INPUT",
                               "The Base64 text %s stops within a byte.",
                               value_for_message(call->cx, call->types[0], arguments[0]));
    }
    return chars_value((Chars){start, out});
}

SCALAR(checksum) {
    return value_integer((int64_t)crc32(0, (const Bytef *)string_data(&arguments[0].string),
                                        arguments[0].string.length));
}

/* SHA-256 from another starting state, and cut short (FIPS 180-4). */
static void sha224(const uint8_t *bytes, size_t size, char *out) {
    static const uint32_t start[] = {0xC1059ED8, 0x367CD507, 0x3070DD17, 0xF70E5939,
                                     0xFFC00B31, 0x68581511, 0x64F98FA7, 0xBEFA4FA4};
    SHA2_CTX hash;
    SHA256Init(&hash);
    memcpy(&hash.state, start, sizeof start);
    SHA256Update(&hash, bytes, size);
    SHA256End(&hash, out)[224 / 4] = '\0';
}

/* The variant is the number of bits, unless an argument gives it. */
SCALAR(digest) {
    const uint8_t *bytes = (const uint8_t *)string_data(&arguments[0].string);
    size_t size = arguments[0].string.length;
    int64_t bits = integer_or(call, arguments, 1, variant_of(call));
    char *out = string_space(call, SHA512_DIGEST_STRING_LENGTH);
    if (call->count == 1) {
        (bits == 128 ? MD5Data : SHA1Data)(bytes, size, out);
    } else if (bits == 0 || bits == 256 || bits == 384 || bits == 512) {
        (bits == 512 ? SHA512Data : bits == 384 ? SHA384Data : SHA256Data)(bytes, size, out);
    } else if (bits == 224) {
        sha224(bytes, size, out);
    } else {
        return value_null();
    }
    return value_string(string_view(out, strlen(out)));
}

// clang-format off
const Function encoding_functions[] = {
    FUNCTION("ascii", "string -> int", first_code_point, STRICT),
    FUNCTION("chr", "bigint -> string", character, STRICT, .aliases = "char"),
    FUNCTION("bin", "bigint -> string", binary_digits, STRICT),
    FUNCTION("hex", "=binary -> string; =string -> string; bigint -> string; string -> string", hex, STRICT),
    FUNCTION("unhex", "string -> binary", unhex, PARTIAL),
    FUNCTION("conv", "string, int, int -> string", convert_radix, PARTIAL | FAILS),
    FUNCTION("base64", "binary -> string", base64, STRICT),
    FUNCTION("unbase64", "string -> binary", unbase64, STRICT | FAILS),
    FUNCTION("md5", "binary -> string", digest, STRICT, .variant = 128),
    FUNCTION("sha1", "binary -> string", digest, STRICT, .aliases = "sha", .variant = 160),
    FUNCTION("sha2", "binary, int -> string", digest, PARTIAL),
    FUNCTION("crc32", "binary -> bigint", checksum, STRICT),
    {},
};
// clang-format on
