/* Numbers of any type as decimal digits, laid out with zeros and commas. */
#include "expr/functions/digits.h"

#include "types/format.h"

#include <math.h>

Decimal magnitude_of(Type type, Value value, bool *negative) {
    bool real = type_is_floating(type);
    Decimal number = real ? decimal_shortest(value.real, false) : decimal_of_value(type, value);
    *negative = real ? signbit(value.real) : number.digits < 0;
    return (Decimal){MAX(number.digits, -number.digits), number.scale};
}

Decimal to_places(Decimal number, int places, Rounding rounding) {
    return number.scale <= places
               ? number
               : (Decimal){decimal_drop_digits(number.digits, number.scale - places, rounding),
                           places};
}

void add_fixed(Text *text, Decimal number, DigitLayout layout) {
    char digits[FORMATTED_SIZE];
    Type whole = type_decimal(DECIMAL_MAX_PRECISION, 0);
    int count = (int)(format_scalar(digits, whole, value_decimal(number.digits)) - digits);
    int first = MAX(number.digits ? count - number.scale : 0, layout.whole_digits) - 1;
    for (int power = first; power >= -layout.places; power--) {
        int at = count - 1 - number.scale - power;
        text_add(text, power == -1 ? "." : "");
        text_add_char(text, at >= 0 && at < count ? digits[at] : '0');
        text_add(text, layout.group && power > 0 && power % layout.group == 0 ? "," : "");
    }
}
