/* format_number, which follows Java's DecimalFormat. */
#include "expr/functions/digits.h"
#include "expr/functions/library.h"

#include <math.h>

enum { MOST_PLACES = 340 };

/* Such as $#,##0.0#. The layout has the fewest places. */
typedef struct NumberPattern {
    Chars prefix, suffix;
    DigitLayout layout;
    int most_places;
    bool is_percentage;
} NumberPattern;

static Chars take_affix(Chars *rest) {
    const char *start = rest->at;
    while (rest->at < rest->end && !strchr("#0,.;'", *rest->at)) {
        rest->at++;
    }
    return (Chars){start, rest->at};
}

static int take_run(Chars *rest, char wanted) {
    int count = 0;
    while (count < MOST_PLACES && chars_take(rest, wanted)) {
        count++;
    }
    return count;
}

static bool read_number_pattern(Chars rest, NumberPattern *pattern) {
    *pattern = (NumberPattern){.is_percentage = memchr(rest.at, '%', chars_size(rest)) != nullptr};
    pattern->prefix = take_affix(&rest);
    DigitLayout *layout = &pattern->layout;
    const char *start = rest.at;
    bool grouped = false;
    for (bool more = true; more && rest.at - start < MOST_PLACES; grouped |= more) {
        int optional = take_run(&rest, '#');
        int required = take_run(&rest, '0');
        layout->whole_digits += required;
        layout->group = grouped ? optional + required : 0;
        more = chars_take(&rest, ',');
    }
    bool has_whole_part = rest.at > start;
    bool has_point = chars_take(&rest, '.');
    layout->places = take_run(&rest, '0');
    pattern->most_places = layout->places + take_run(&rest, '#');
    if (has_point && layout->whole_digits + layout->places == 0) {
        *(has_whole_part ? &layout->whole_digits : &layout->places) = 1;
    }
    pattern->suffix = take_affix(&rest);
    return rest.at == rest.end && (has_point ? pattern->most_places > 0 : has_whole_part);
}

/* To at most so many places, with no zero at the end of them. */
static Decimal rounded_to_even(Decimal number, Type type, Value value, int places) {
    if (type_is_floating(type) && number.scale > places) {
        /* A double that is spelt as a tie mostly lies to one side of it. */
        long double error = fabsl(value.real) * powl(10, number.scale) - (long double)number.digits;
        number = (Decimal){number.digits * 10 + (error > 0) - (error < 0), number.scale + 1};
    }
    number = to_places(number, places, ROUND_HALF_EVEN);
    while (number.scale > 0 && number.digits % 10 == 0) {
        number = (Decimal){number.digits / 10, number.scale - 1};
    }
    return number;
}

static void add_number(Text *text, NumberPattern pattern, Type type, Value value) {
    if (pattern.is_percentage && type_is_floating(type)) {
        value.real *= 100;
    }
    bool infinite = type_is_floating(type) && isinf(value.real);
    bool negative = infinite && value.real < 0;
    Decimal number = infinite ? (Decimal){0, 0} : magnitude_of(type, value, &negative);
    text_add(text, negative ? "-" : "");
    text_add_bytes(text, pattern.prefix.at, chars_size(pattern.prefix));
    if (infinite) {
        text_add(text, "∞");
    } else {
        number.scale -= pattern.is_percentage && !type_is_floating(type) ? 2 : 0;
        number = rounded_to_even(number, type, value, pattern.most_places);
        DigitLayout layout = pattern.layout;
        layout.places = MAX(layout.places, number.scale);
        layout.whole_digits = MAX(layout.whole_digits, layout.places == 0);
        add_fixed(text, number, layout);
    }
    text_add_bytes(text, pattern.suffix.at, chars_size(pattern.suffix));
}

/* By a number of places or a pattern; an empty one means no places. */
SCALAR(format_number) {
    bool by_pattern = call->types[1].kind == TYPE_STRING;
    int places = by_pattern ? 0 : (int)MIN(arguments[1].integer, MOST_PLACES);
    NumberPattern pattern = {.layout = {1, places, 3}, .most_places = places};
    if (places < 0) {
        return value_null();
    }
    if (by_pattern && arguments[1].string.length > 0 &&
        !read_number_pattern(chars_in(&arguments[1]), &pattern)) {
        return invocation_fail(call, "INVALID_PARAMETER_VALUE.PATTERN",
                               "`format_number` takes a pattern such as '$#,##0.00', with no "
                               "exponent, quote or second part, not %s.",
                               value_for_message(call->cx, call->types[1], arguments[1]));
    }
    Text text = text_make(call->cx);
    if (type_is_floating(call->types[0]) && isnan(arguments[0].real)) {
        text_add(&text, "NaN");
    } else {
        add_number(&text, pattern, call->types[0], arguments[0]);
    }
    return value_of_text(&text);
}

CAN_FAIL(has_bad_pattern) {
    return signature->given[1].kind == TYPE_STRING && fails_on_pattern(cx, function, signature);
}

const Function format_number_functions[] = {
    FUNCTION("format_number", "numeric, =string -> string; numeric, int -> string", format_number,
             PARTIAL | FAILS, .can_fail = has_bad_pattern),
    {},
};
