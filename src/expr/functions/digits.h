/* Writing the digits of a number, for format_number and format_string. */
#ifndef PLANLAB_EXPR_FUNCTIONS_DIGITS_H
#define PLANLAB_EXPR_FUNCTIONS_DIGITS_H

#include "types/decimal.h"

/* A finite number, without its sign. */
Decimal magnitude_of(Type type, Value value, bool *negative);

/* With at most so many digits after the point. */
Decimal to_places(Decimal number, int places, Rounding rounding);

typedef struct DigitLayout {
    int whole_digits; /* at least so many */
    int places;
    int group; /* the digits between two commas; 0 for no commas */
} DigitLayout;

/* Of a magnitude with no more places than the layout. */
void add_fixed(Text *text, Decimal number, DigitLayout layout);

#endif
