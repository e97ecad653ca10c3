/* Between decimal digits and binary floating point, correctly rounded both ways. Most numbers take
 * integer arithmetic; the rest go through the C library, as text without a decimal point so that
 * the locale has no say. */
#include "types/decimal.h"

#include "types/characters.h"
#include "types/format.h"

#include <float.h>
#include <gmp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const double exact_powers[EXACT_POWER_COUNT] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { MOST_FIVES = 27 }; /* that 64 bits hold */

static UInt128 power_of_five(int exponent) { return (UInt128)decimal_powers[exponent] >> exponent; }

static double nearest_real(Decimal number, bool single) {
    if (number.digits == 0) {
        return 0;
    }
    UInt128 size = digits_magnitude(number.digits);
    if (size >> 64 == 0 && number.scale >= 0 && number.scale <= MOST_FIVES) {
        /* A quotient of 62 or 63 bits, whose last bit stands for any remainder, rounds as the exact
         * one does. */
        uint64_t divisor = (uint64_t)power_of_five(number.scale);
        int shift = 62 + __builtin_clzll((uint64_t)size) - __builtin_clzll(divisor);
        shift = MAX(shift, 0);
        uint64_t quotient = (uint64_t)((size << shift) / divisor);
        quotient |= (UInt128)quotient * divisor != size << shift;
        double real =
            ldexp(single ? (double)(float)quotient : (double)quotient, -shift - number.scale);
        return number.digits < 0 ? -real : real;
    }
    char text[2 * FORMATTED_SIZE];
    char *end =
        format_scalar(text, type_decimal(DECIMAL_MAX_PRECISION, 0), value_decimal(number.digits));
    snprintf(end, FORMATTED_SIZE, "e%d", -number.scale);
    return single ? strtof(text, nullptr) : strtod(text, nullptr);
}

double decimal_to_double(Decimal number) {
    int64_t exact = INT64_C(1) << 53;
    if (number.digits <= exact && number.digits >= -exact &&
        abs(number.scale) < EXACT_POWER_COUNT) {
        double digits = (double)(int64_t)number.digits;
        return number.scale >= 0 ? digits / exact_powers[number.scale]
                                 : digits * exact_powers[-number.scale];
    }
    return nearest_real(number, false);
}

/* Rounding twice errs only if the double lies just halfway between two floats. */
float decimal_to_float(Decimal number) {
    const uint64_t halfway = UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    Value near = value_real(decimal_to_double(number));
    bool is_safe = (uint64_t)near.integer % (2 * halfway) != halfway && fabs(near.real) >= FLT_MIN;
    return (float)(is_safe ? near.real : nearest_real(number, true));
}

/* For subnormal numbers, it tries ever more digits. Like Java, it starts from two, so the smallest
 * double is 4.9E-324. */
static Decimal shortest_by_trial(double real, bool single) {
    for (int fraction = 1;; fraction++) {
        char text[FORMATTED_SIZE];
        snprintf(text, sizeof text, "%.*e", fraction, real);
        Decimal number = {0, fraction};
        const char *at = text;
        for (; *at != 'e'; at++) {
            number.digits = ascii_is_digit(*at) ? number.digits * 10 + (*at - '0') : number.digits;
        }
        number.scale -= (int)strtol(at + 1, nullptr, 10);
        if (nearest_real(number, single) == real) {
            return number.digits % 10 ? number : (Decimal){number.digits / 10, number.scale - 1};
        }
    }
}

/* Multiplies by 5^`fives` * 2^`twos`, which leaves a whole part of at most 64 bits. */
typedef struct Scaling {
    int fives, twos;
} Scaling;

enum { SCALING_LIMBS = 16 }; /* room for 5^325 or 2^700, times 64 bits */

/* Returns how many limbs the product has. */
static mp_size_t times_power_of_five(mp_limb_t *limbs, uint64_t number, int exponent) {
    mp_size_t count = 1;
    for (limbs[0] = number; exponent > 0; exponent -= MOST_FIVES) {
        limbs[count] =
            mpn_mul_1(limbs, limbs, count, (mp_limb_t)power_of_five(MIN(exponent, MOST_FIVES)));
        count += limbs[count] != 0;
    }
    return count;
}

/* For a tiny number `twos` is negative, and for a huge one `fives` is. */
static uint64_t scaled_widely(uint64_t number, Scaling by, bool *inexact) {
    mp_limb_t limbs[SCALING_LIMBS] = {};
    int whole_limbs = abs(by.twos) / 64;
    int bits = abs(by.twos) % 64;
    if (by.fives > 0) {
        times_power_of_five(limbs, number, by.fives);
        *inexact = __builtin_ctzll(number) < -by.twos;
        return (uint64_t)(((UInt128)limbs[whole_limbs + 1] << 64 | limbs[whole_limbs]) >> bits);
    }
    mp_limb_t divisor[SCALING_LIMBS];
    mp_limb_t quotient[SCALING_LIMBS];
    mp_size_t count = times_power_of_five(divisor, 1, -by.fives);
    limbs[whole_limbs] = number << bits;
    limbs[whole_limbs + 1] = (mp_limb_t)((UInt128)number << bits >> 64);
    mpn_tdiv_qr(quotient, limbs, 0, limbs, whole_limbs + 2, divisor, count);
    *inexact = !mpn_zero_p(limbs, count);
    return quotient[0];
}

/* The whole part of the product, and whether a fraction is left. */
static inline uint64_t scaled(uint64_t number, Scaling by, bool *inexact) {
    if (by.fives < 0 || by.fives > 31) {
        return scaled_widely(number, by, inexact);
    }
    UInt128 product = number * power_of_five(by.fives);
    *inexact = __builtin_ctzll(number) < -by.twos;
    return (uint64_t)(by.twos < 0 ? product >> -by.twos : product << by.twos);
}

/* Scales the interval of numbers that round to `real` to 18 digits, then drops digits for as long
 * as the interval holds a whole number. */
static Decimal shortest_positive(double real, bool single) {
    int exponent = 0;
    int bits = single ? 24 : 53;
    uint64_t mantissa = (uint64_t)(frexp(real, &exponent) * 0x1p53) >> (53 - bits);
    int scale = 17 - (((exponent - 1) * 78913) >> 18); /* 78913 / 2^18 is about log10(2) */
    Scaling by = {scale, exponent - bits - 2 + scale};
    bool ends_belong = mantissa % 2 == 0;
    int gap_below = mantissa == UINT64_C(1) << (bits - 1) ? 1 : 2;
    bool inexact = false;
    uint64_t low = scaled(4 * mantissa - gap_below, by, &inexact);
    low += inexact || !ends_belong;
    uint64_t high = scaled(4 * mantissa + 2, by, &inexact);
    high -= !inexact && !ends_belong;
    uint64_t twice = scaled(8 * mantissa, by, &inexact);

    uint64_t unit = 1;
    for (; (low + 9999) / 10000 <= high / 10000; scale -= 4, unit *= 10000) {
        low = (low + 9999) / 10000;
        high /= 10000;
    }
    for (; (low + 9) / 10 <= high / 10; scale--, unit *= 10) {
        low = (low + 9) / 10;
        high /= 10;
    }
    uint64_t digits = twice / (2 * unit);
    uint64_t rest = twice % (2 * unit);
    digits += rest > unit || (rest == unit && (inexact || digits % 2));
    return (Decimal){MIN(MAX(digits, low), high), scale};
}

Decimal decimal_shortest(double real, bool single) {
    if (real == 0) {
        return (Decimal){0, 0};
    }
    bool is_subnormal = fabs(real) < (single ? FLT_MIN : DBL_MIN);
    Decimal number = (is_subnormal ? shortest_by_trial : shortest_positive)(fabs(real), single);
    return (Decimal){real < 0 ? -number.digits : number.digits, number.scale};
}

bool decimal_from_double(double real, Type type, Int128 *result) {
    double nearest = 0;
    if (round_plainly(real, type.scale, &nearest)) {
        *result = (int64_t)nearest;
        return decimal_fits(*result, type.precision);
    }
    return decimal_rescale(decimal_shortest(real, false), type, result);
}
