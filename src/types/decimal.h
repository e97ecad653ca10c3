/* Exact decimal arithmetic on unscaled digits. Whatever drops digits rounds half away from zero,
 * and whatever returns a bool returns false if the result doesn't fit its type. */
#ifndef PLANLAB_TYPES_DECIMAL_H
#define PLANLAB_TYPES_DECIMAL_H

#include "types/value.h"

extern const Int128 decimal_powers[DECIMAL_MAX_PRECISION + 1]; /* of ten */

/* Those that a double holds exactly. */
enum { EXACT_POWER_COUNT = 23 };
extern const double exact_powers[EXACT_POWER_COUNT];

/* The type for a result that needs these digits. Past 38, it gives up digits after the point, but
 * keeps six of them. */
Type decimal_adjusted(int precision, int scale);

/* The same, but each is merely capped at 38: the rule of sum and avg. */
static inline Type decimal_bounded(int precision, int scale) {
    return type_decimal(MIN(precision, DECIMAL_MAX_PRECISION), MIN(scale, DECIMAL_MAX_PRECISION));
}

static inline bool decimal_fits(Int128 digits, int precision) {
    return digits < decimal_powers[precision] && digits > -decimal_powers[precision];
}

int decimal_digit_count(Int128 digits); /* 1 for zero */

/* A number with its scale: `digits` / 10^`scale`. */
typedef struct Decimal {
    Int128 digits;
    int scale;
} Decimal;

/* Of a decimal, or of any type that is held as an integer. */
static inline Decimal decimal_of_value(Type type, Value value) {
    return type.kind == TYPE_DECIMAL ? (Decimal){value.decimal, type.scale}
                                     : (Decimal){value.integer, 0};
}

typedef enum Rounding {
    ROUND_HALF_UP,
    ROUND_HALF_EVEN,
    ROUND_DOWN, /* toward zero */
    ROUND_FLOOR,
    ROUND_CEILING,
} Rounding;

static inline UInt128 digits_magnitude(Int128 digits) {
    return digits < 0 ? -(UInt128)digits : (UInt128)digits;
}

/* The common way to round, with no branch on the digits and in 64 bits where that suffices. */
static inline Int128 divide_half_up(Int128 dividend, Int128 divisor) {
    UInt128 b = digits_magnitude(divisor);
    UInt128 a = digits_magnitude(dividend) + b / 2;
    UInt128 quotient = (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b;
    return (Int128)((dividend ^ divisor) < 0 ? -quotient : quotient);
}

/* `digits` / 10^`count`, for any count that isn't negative. */
Int128 decimal_drop_digits(Int128 digits, int64_t count, Rounding rounding);

bool decimal_rescale(Decimal number, Type type, Int128 *result);
bool decimal_add(Decimal a, Decimal b, Type type, Int128 *result);
bool decimal_multiply(Decimal a, Decimal b, Type type, Int128 *result);

/* The divisor isn't zero. A remainder has the sign of `a`. */
bool decimal_divide(Decimal a, Decimal b, Type type, Rounding rounding, Int128 *result);
bool decimal_remainder(Decimal a, Decimal b, Type type, Int128 *result);

int decimal_compare(Decimal a, Decimal b);

/* The nearest, for any scale. */
double decimal_to_double(Decimal number);
float decimal_to_float(Decimal number);

/* The fewest digits that read back as this finite number, as a double or, if `single`, as a float.
 * The scale may be negative or above 38. */
Decimal decimal_shortest(double real, bool single);

/* `real` * 10^`scale` as a whole number, if it lies so far from a tie that every way to round to
 * the nearest agrees, also on the digits that spell it. */
static inline bool round_plainly(double real, int64_t scale, double *nearest) {
    if (scale < 0 || scale >= EXACT_POWER_COUNT) {
        return false;
    }
    double scaled = real * exact_powers[scale];
    *nearest = scaled + 0x1.8p52 - 0x1.8p52;
    return __builtin_fabs(scaled) < 1e12 && __builtin_fabs(scaled - *nearest) < 0.499;
}

/* From the shortest digits that spell `real`, which is finite. */
bool decimal_from_double(double real, Type type, Int128 *result);

#endif
