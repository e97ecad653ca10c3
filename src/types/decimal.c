/* Decimal arithmetic: in 128 bits while nothing overflows, else exactly in GMP's limbs. */
#include "types/decimal.h"

#include <gmp.h>

#define TEN_TO_18 ((Int128)1000000000000000000)
#define NINE_POWERS(from)                                                                          \
    (from), (from) * 10, (from) * 100, (from) * 1000, (from) * 10000, (from) * 100000,             \
        (from) * 1000000, (from) * 10000000, (from) * 100000000

// clang-format off
const Int128 decimal_powers[DECIMAL_MAX_PRECISION + 1] = {
    NINE_POWERS((Int128)1), NINE_POWERS((Int128)1000000000),
    NINE_POWERS(TEN_TO_18), NINE_POWERS(TEN_TO_18 * 1000000000),
    TEN_TO_18 * TEN_TO_18, TEN_TO_18 * TEN_TO_18 * 10, TEN_TO_18 * TEN_TO_18 * 100,
};
// clang-format on

Type decimal_adjusted(int precision, int scale) {
    if (precision <= DECIMAL_MAX_PRECISION) {
        return type_decimal(precision, scale);
    }
    int left_over = DECIMAL_MAX_PRECISION - (precision - scale);
    return type_decimal(DECIMAL_MAX_PRECISION, MAX(left_over, MIN(scale, 6)));
}

int decimal_digit_count(Int128 digits) {
    UInt128 size = digits_magnitude(digits) | 1;
    int bits = size >> 64 ? 128 - __builtin_clzll((uint64_t)(size >> 64))
                          : 64 - __builtin_clzll((uint64_t)size);
    int count = bits * 1233 >> 12; /* 1233 / 4096 is about log10(2) */
    return count + (size >= (UInt128)decimal_powers[count]);
}

/* Whether a quotient with a remainder grows in magnitude. `half` compares the remainder with half
 * of the divisor. */
static bool rounds_away(Rounding rounding, bool negative, bool odd, int half) {
    switch (rounding) {
    case ROUND_HALF_UP:
        return half >= 0;
    case ROUND_HALF_EVEN:
        return half > 0 || (half == 0 && odd);
    case ROUND_DOWN:
        return false;
    default:
        return negative == (rounding == ROUND_FLOOR);
    }
}

static Int128 divide_rounding(Int128 dividend, Int128 divisor, Rounding rounding) {
    if (rounding == ROUND_HALF_UP) {
        return divide_half_up(dividend, divisor);
    }
    UInt128 a = digits_magnitude(dividend);
    UInt128 b = digits_magnitude(divisor);
    UInt128 quotient = (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b;
    UInt128 rest = a - quotient * b;
    bool negative = (dividend < 0) != (divisor < 0);
    if (rest != 0) {
        quotient +=
            rounds_away(rounding, negative, quotient & 1, (rest > b - rest) - (rest < b - rest));
    }
    return (Int128)(negative ? -quotient : quotient);
}

Int128 decimal_drop_digits(Int128 digits, int64_t count, Rounding rounding) {
    if (count > DECIMAL_MAX_PRECISION) {
        return divide_rounding((digits > 0) - (digits < 0), 10, rounding);
    }
    return count == 0 ? digits : divide_rounding(digits, decimal_powers[count], rounding);
}

/* `digits` * 10^`count`, if 128 bits hold that. */
static bool add_digits(Int128 digits, int count, Int128 *result) {
    *result = digits;
    if (count == 0 || digits == 0) {
        return true;
    }
    return count <= DECIMAL_MAX_PRECISION && !ckd_mul(result, digits, decimal_powers[count]);
}

bool decimal_rescale(Decimal number, Type type, Int128 *result) {
    if (number.scale > type.scale) {
        *result = decimal_drop_digits(number.digits, number.scale - type.scale, ROUND_HALF_UP);
    } else if (!add_digits(number.digits, type.scale - number.scale, result)) {
        return false;
    }
    return decimal_fits(*result, type.precision);
}

/* ---- Past 128 bits ---- */

/* Room for 38 digits times 10^76, the largest that any operation needs. */
enum { WIDE_LIMBS = 7 };
static_assert(GMP_LIMB_BITS == 64, "a limb is half of an Int128");

typedef struct Wide {
    mp_limb_t limbs[WIDE_LIMBS];
    bool negative;
} Wide;

/* `digits` * 10^`count` */
static Wide wide_scaled(Int128 digits, int count) {
    UInt128 size = digits_magnitude(digits);
    Wide wide = {{(mp_limb_t)size, (mp_limb_t)(size >> 64)}, digits < 0};
    for (; count > 0; count -= 19) {
        mpn_mul_1(wide.limbs, wide.limbs, WIDE_LIMBS, (mp_limb_t)decimal_powers[MIN(count, 19)]);
    }
    return wide;
}

static Wide wide_sum(Wide a, Wide b) {
    if (a.negative == b.negative) {
        mpn_add_n(a.limbs, a.limbs, b.limbs, WIDE_LIMBS);
        return a;
    }
    if (mpn_cmp(a.limbs, b.limbs, WIDE_LIMBS) < 0) {
        return wide_sum(b, a);
    }
    mpn_sub_n(a.limbs, a.limbs, b.limbs, WIDE_LIMBS);
    return a;
}

static Wide wide_divide(Wide dividend, Wide divisor, Rounding rounding, Wide *rest) {
    mp_size_t used = WIDE_LIMBS;
    while (divisor.limbs[used - 1] == 0) {
        used--;
    }
    Wide quotient = {.negative = dividend.negative != divisor.negative};
    *rest = (Wide){.negative = dividend.negative};
    mpn_tdiv_qr(quotient.limbs, rest->limbs, 0, dividend.limbs, WIDE_LIMBS, divisor.limbs, used);
    if (!mpn_zero_p(rest->limbs, WIDE_LIMBS)) {
        int half = mpn_cmp(wide_sum(*rest, *rest).limbs, divisor.limbs, WIDE_LIMBS);
        bool away = rounds_away(rounding, quotient.negative, quotient.limbs[0] & 1, half);
        mpn_add_1(quotient.limbs, quotient.limbs, WIDE_LIMBS, away);
    }
    return quotient;
}

static bool wide_narrow(Wide wide, int precision, Int128 *result) {
    UInt128 size = (UInt128)wide.limbs[1] << 64 | wide.limbs[0];
    *result = (Int128)(wide.negative ? -size : size);
    return mpn_zero_p(wide.limbs + 2, WIDE_LIMBS - 2) && size < (UInt128)decimal_powers[precision];
}

static bool wide_rescale(Wide wide, int scale, Type type, Int128 *result) {
    if (scale > type.scale) {
        Wide rest;
        wide = wide_divide(wide, wide_scaled(1, scale - type.scale), ROUND_HALF_UP, &rest);
        scale = type.scale;
    }
    return wide_narrow(wide, DECIMAL_MAX_PRECISION, result) &&
           decimal_rescale((Decimal){*result, scale}, type, result);
}

/* ---- The operations ---- */

/* Gives both the larger scale, if 128 bits suffice. */
static bool align(Decimal a, Decimal b, Int128 *left, Int128 *right) {
    int scale = MAX(a.scale, b.scale);
    return add_digits(a.digits, scale - a.scale, left) &&
           add_digits(b.digits, scale - b.scale, right);
}

static Wide wide_aligned(Decimal number, Decimal other) {
    return wide_scaled(number.digits, other.scale - number.scale);
}

bool decimal_add(Decimal a, Decimal b, Type type, Int128 *result) {
    int scale = MAX(a.scale, b.scale);
    Int128 left = 0;
    Int128 right = 0;
    if (align(a, b, &left, &right) && !ckd_add(result, left, right)) {
        return decimal_rescale((Decimal){*result, scale}, type, result);
    }
    return wide_rescale(wide_sum(wide_aligned(a, b), wide_aligned(b, a)), scale, type, result);
}

bool decimal_multiply(Decimal a, Decimal b, Type type, Int128 *result) {
    int scale = a.scale + b.scale;
    if (!ckd_mul(result, a.digits, b.digits)) {
        return decimal_rescale((Decimal){*result, scale}, type, result);
    }
    Wide product = {.negative = (a.digits < 0) != (b.digits < 0)};
    mpn_mul_n(product.limbs, wide_scaled(a.digits, 0).limbs, wide_scaled(b.digits, 0).limbs, 2);
    return wide_rescale(product, scale, type, result);
}

bool decimal_divide(Decimal a, Decimal b, Type type, Rounding rounding, Int128 *result) {
    b.scale += type.scale; /* a / b * 10^scale is the quotient of the digits once they align */
    Int128 left = 0;
    Int128 right = 0;
    if (align(a, b, &left, &right)) {
        *result = divide_rounding(left, right, rounding);
        return decimal_fits(*result, type.precision);
    }
    Wide rest;
    Wide quotient = wide_divide(wide_aligned(a, b), wide_aligned(b, a), rounding, &rest);
    return wide_narrow(quotient, type.precision, result);
}

bool decimal_remainder(Decimal a, Decimal b, Type type, Int128 *result) {
    int scale = MAX(a.scale, b.scale);
    Int128 left = 0;
    Int128 right = 0;
    if (align(a, b, &left, &right)) {
        return decimal_rescale((Decimal){left % right, scale}, type, result);
    }
    Wide rest;
    wide_divide(wide_aligned(a, b), wide_aligned(b, a), ROUND_DOWN, &rest);
    return wide_rescale(rest, scale, type, result);
}

int decimal_compare(Decimal a, Decimal b) {
    Int128 left = 0;
    Int128 right = 0;
    if (align(a, b, &left, &right)) {
        return (left > right) - (left < right);
    }
    /* The one that overflowed is the larger in magnitude. */
    return (a.scale < b.scale ? a.digits > 0 : b.digits < 0) ? 1 : -1;
}
