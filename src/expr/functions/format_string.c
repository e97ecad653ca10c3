/* format_string, which follows Java's Formatter. */
#include "expr/functions/digits.h"
#include "expr/functions/library.h"

#include <math.h>

/* %[position$][flags][width][.precision]letter */
typedef struct Specifier {
    int64_t position, width, precision; /* -1, 0 and -1 if absent */
    bool left, zeros, commas, plus, space, brackets, radix_mark, repeats;
    char letter;
} Specifier;

static Specifier take_specifier(Chars *rest) {
    enum { MOST_DIGITS = 6 };
    Specifier specifier = {.precision = -1};
    Chars ahead = *rest;
    if (chars_take_number(&ahead, 1, MOST_DIGITS, &specifier.position) && chars_take(&ahead, '$')) {
        *rest = ahead;
    } else {
        specifier.position = -1;
    }
    for (const char *before = nullptr; before != rest->at;) {
        before = rest->at;
        specifier.left |= chars_take(rest, '-');
        specifier.zeros |= chars_take(rest, '0');
        specifier.commas |= chars_take(rest, ',');
        specifier.plus |= chars_take(rest, '+');
        specifier.space |= chars_take(rest, ' ');
        specifier.brackets |= chars_take(rest, '(');
        specifier.radix_mark |= chars_take(rest, '#');
        specifier.repeats |= chars_take(rest, '<');
    }
    chars_take_number(rest, 0, MOST_DIGITS, &specifier.width);
    if (chars_take(rest, '.')) {
        chars_take_number(rest, 0, MOST_DIGITS, &specifier.precision);
    }
    specifier.letter = rest->at < rest->end ? *rest->at++ : '\0';
    return specifier;
}

static void add_scientific(Text *text, Decimal number, int places) {
    int exponent = decimal_digit_count(number.digits) - 1 - number.scale;
    number = to_places((Decimal){number.digits, number.scale + exponent}, places, ROUND_HALF_UP);
    bool carried = decimal_digit_count(number.digits) > number.scale + 1;
    add_fixed(text, (Decimal){number.digits, number.scale + carried}, (DigitLayout){1, places, 0});
    text_format(text, "e%+03d", exponent + carried);
}

static void add_magnitude(Text *text, Specifier specifier, Decimal number) {
    char letter = ascii_lower(specifier.letter);
    int places = letter == 'd' ? 0 : specifier.precision < 0 ? 6 : (int)specifier.precision;
    if (letter == 'g') {
        int digits = MAX(places, 1);
        int exponent = decimal_digit_count(number.digits) - 1 - number.scale;
        number = to_places(number, digits - 1 - exponent, ROUND_HALF_UP);
        exponent = decimal_digit_count(number.digits) - 1 - number.scale;
        letter = exponent < -4 || exponent >= digits ? 'e' : 'f';
        places = digits - 1 - (letter == 'e' ? 0 : exponent);
    }
    if (letter == 'e') {
        add_scientific(text, number, places);
    } else {
        add_fixed(text, to_places(number, places, ROUND_HALF_UP),
                  (DigitLayout){1, places, specifier.commas ? 3 : 0});
    }
}

/* The next three write to an empty text, and return the place for zeros that pad it, or one of
 * these. */
enum { NO_ZEROS = -1, MISMATCH = -2 };

static int add_signed(Text *text, Specifier specifier, Type type, Value value) {
    bool finite = !type_is_floating(type) || isfinite(value.real);
    if (!finite && isnan(value.real)) {
        text_add(text, "NaN");
        return NO_ZEROS;
    }
    bool negative = !finite && value.real < 0;
    Decimal number = finite ? magnitude_of(type, value, &negative) : (Decimal){0, 0};
    const char *minus = specifier.brackets ? "(" : "-";
    text_add(text, negative ? minus : specifier.plus ? "+" : specifier.space ? " " : "");
    int sign_length = (int)text->length;
    if (finite) {
        add_magnitude(text, specifier, number);
    } else {
        text_add(text, "Infinity");
    }
    text_add(text, negative && specifier.brackets ? ")" : "");
    return finite ? sign_length : NO_ZEROS;
}

static int add_in_radix(Text *text, Specifier specifier, Type type, Value value) {
    bool octal = specifier.letter == 'o';
    const char *mark = !specifier.radix_mark ? "" : octal ? "0" : "0x";
    unsigned long long bits = (uint64_t)value.integer & (2 * (uint64_t)type_largest(type) + 1);
    text_format(text, octal ? "%s%llo" : "%s%llx", mark, bits);
    return (int)strlen(mark);
}

/* As in Spark, a date, a timestamp or an interval is the integer that holds it. */
static int add_converted(Text *text, Specifier specifier, Type type, Value value) {
    if (type_is_datetime(type) || type_is_interval(type)) {
        type = type_of(type_layout(type) == LAYOUT_INT32 ? TYPE_INT : TYPE_BIGINT);
    }
    char letter = ascii_lower(specifier.letter);
    bool integral = type_is_integral(type);
    if (letter == 'b') {
        value = value_integer(!value.is_null && (type.kind != TYPE_BOOLEAN || value.integer));
        type = type_of(TYPE_BOOLEAN);
    }
    if (letter == 'b' || letter == 's' || (value.is_null && letter && strchr("dfegxoc", letter))) {
        value_format(text, type, value);
        if (specifier.precision >= 0 && text->length > 0) {
            text->length =
                utf8_skip((Chars){text->data, text->data + text->length}, specifier.precision) -
                text->data;
        }
        return NO_ZEROS;
    }
    if (integral ? letter == 'd' : type_is_numeric(type) && letter && strchr("feg", letter)) {
        return add_signed(text, specifier, type, value);
    }
    if (integral && (letter == 'x' || letter == 'o')) {
        return add_in_radix(text, specifier, type, value);
    }
    if (integral && letter == 'c' && (uint64_t)value.integer <= 0x10FFFF) {
        bool is_surrogate = value.integer >> 11 == 0xD800 >> 11;
        text_add_code_point(text, is_surrogate ? '?' : (int32_t)value.integer);
        return NO_ZEROS;
    }
    return MISMATCH;
}

static void add_padded(Text *text, Specifier specifier, Chars piece, int zeros_at) {
    size_t missing = MAX(specifier.width - utf8_length(piece), 0);
    bool zeros = specifier.zeros && zeros_at >= 0;
    size_t split = specifier.left ? chars_size(piece) : zeros ? (size_t)zeros_at : 0;
    text_add_bytes(text, piece.at, split);
    text_repeat(text, zeros && !specifier.left ? '0' : ' ', missing);
    text_add_bytes(text, piece.at + split, chars_size(piece) - split);
}

SCALAR(format_string) {
    if (arguments[0].is_null) {
        return value_null();
    }
    Text text = text_make(call->cx);
    Text piece = text_make(call->cx);
    size_t in_turn = 0;
    size_t at = 0;
    for (Chars rest = chars_in(&arguments[0]); rest.at < rest.end; piece.length = 0) {
        if (!chars_take(&rest, '%')) {
            text_add_char(&text, *rest.at++);
            continue;
        }
        Specifier specifier = take_specifier(&rest);
        if (specifier.letter == 'n' || specifier.letter == '%') {
            const char *character = specifier.letter == 'n' ? "\n" : "%";
            add_padded(&text, specifier, (Chars){character, character + 1}, NO_ZEROS);
            continue;
        }
        at = specifier.repeats         ? at
             : specifier.position >= 0 ? (size_t)specifier.position
                                       : ++in_turn;
        int zeros_at = at == 0 || at >= call->count
                           ? MISMATCH
                           : add_converted(&piece, specifier, call->types[at], arguments[at]);
        if (zeros_at == MISMATCH) {
            return invocation_fail(call,
                                   at == 0 ? "INVALID_PARAMETER_VALUE.ZERO_INDEX"
                                           : "INVALID_PARAMETER_VALUE.PATTERN",
                                   "The format %s doesn't suit its value number %zu, or lacks it.",
                                   value_for_message(call->cx, call->types[0], arguments[0]), at);
        }
        Value shown = value_of_text(&piece);
        if (specifier.letter != ascii_lower(specifier.letter)) {
            shown = string_in_case(call, &shown.string, true);
        }
        add_padded(&text, specifier, chars_in(&shown), zeros_at);
        check_result_size(call, text.length, "bytes");
    }
    return value_of_text(&text);
}

const Function format_string_functions[] = {
    FUNCTION("format_string", "string, any* -> string", format_string, TRAIT_ADDS_NO_NULL | FAILS,
             .aliases = "printf"),
    {},
};
