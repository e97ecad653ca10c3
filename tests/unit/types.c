/* Parsing, formatting, decimals and the calendar, against the C library and GMP. */
#include "support/test.h"

#include "types/arithmetic.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/parse.h"

#include <gmp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *shown(Context *cx, Type type, Value value) {
    Text text = text_make(cx);
    value_format(&text, type, value);
    return text_string(&text);
}

/* Any bits, or a number of an everyday size. */
static double random_double(uint64_t *seed) {
    Value bits = value_integer((int64_t)random_next(seed));
    if (random_below(seed, 4) == 0 && isfinite(bits.real)) {
        return bits.real;
    }
    uint64_t digits = random_next(seed) >> random_below(seed, 64);
    return (double)digits / exact_powers[random_below(seed, EXACT_POWER_COUNT)];
}

static void check_shortest(Context *cx, double real, bool single) {
    const char *text = shown(cx, type_of(single ? TYPE_FLOAT : TYPE_DOUBLE), value_real(real));
    assert_true((single ? strtof(text, nullptr) : strtod(text, nullptr)) == real);
    int count = decimal_digit_count(decimal_shortest(real, single).digits);
    if (count > 2) {
        const char *shorter = string_format(cx, "%.*e", count - 2, real);
        assert_true((single ? strtof(shorter, nullptr) : strtod(shorter, nullptr)) != real);
    }
}

TEST(reals_print_in_the_fewest_digits_that_read_back) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double real = random_double(&seed);
        check_shortest(cx, real, false);
        check_shortest(cx, isfinite((float)real) ? (float)real : 1, true);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        check_shortest(cx, ldexp(1, exponent), false);
    }
}

TEST(reals_parse_to_the_nearest) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        int digits = (int)random_below(&seed, 45);
        const char *text = string_format(cx, i % 2 ? "%.*e" : "%.*f", digits, random_double(&seed));
        Value value;
        assert_int_equal(parse_value(text, strlen(text), type_of(TYPE_DOUBLE), &value), PARSED);
        assert_true(value.real == strtod(text, nullptr));
        assert_int_equal(parse_value(text, strlen(text), type_of(TYPE_FLOAT), &value), PARSED);
        assert_true(value.real == strtof(text, nullptr));
    }
}

TEST(remainders_of_reals_are_those_of_the_c_library) {
    static const double edges[] = {0.0, -0.0, 0.1, 1, 3, 0x1p53, 0x1p-1074, INFINITY, NAN};
    uint64_t seed = 7;
    for (int i = 0; i < 50000; i++) {
        double b = i % 5 ? random_double(&seed) : edges[random_below(&seed, COUNT_OF(edges))];
        double a = i % 7 == 0   ? edges[random_below(&seed, COUNT_OF(edges))]
                   : i % 3 == 0 ? b * (double)random_below(&seed, 1000)
                                : random_double(&seed);
        a = random_below(&seed, 2) ? a : -a;
        assert_true(value_identical(type_of(TYPE_DOUBLE), value_real(real_remainder(a, b)),
                                    value_real(fmod(a, b))));
    }
}

static Decimal random_decimal(uint64_t *seed, Type *type) {
    int precision = 1 + (int)random_below(seed, DECIMAL_MAX_PRECISION);
    *type = type_decimal(precision, (int)random_below(seed, precision + 1));
    UInt128 bits = (UInt128)random_next(seed) << 64 | random_next(seed);
    Int128 digits = (Int128)((bits >> random_below(seed, 2) * random_below(seed, 128)) %
                             decimal_powers[precision]);
    return (Decimal){random_below(seed, 2) ? digits : -digits, type->scale};
}

static void set_fraction(Context *cx, mpq_t fraction, Decimal number) {
    mpz_set_str(mpq_numref(fraction), shown(cx, type_decimal(38, 0), value_decimal(number.digits)),
                10);
    mpz_ui_pow_ui(mpq_denref(fraction), 10, number.scale);
    mpq_canonicalize(fraction);
}

/* `a` becomes the exact result. */
static void compute_exactly(ArithmeticOperator operation, mpq_t a, mpq_t b) {
    if (operation != ARITHMETIC_REMAINDER) {
        void (*operations[])(mpq_ptr, mpq_srcptr, mpq_srcptr) = {mpq_add, mpq_sub, mpq_mul,
                                                                 mpq_div};
        operations[operation](a, a, b);
        return;
    }
    mpq_div(a, a, b);
    mpz_tdiv_r(mpq_numref(a), mpq_numref(a), mpq_denref(a));
    mpq_canonicalize(a);
    mpq_mul(a, a, b);
}

/* Its unscaled digits, rounded half away from zero. */
static const char *rounded_digits(Context *cx, mpq_t fraction, int scale) {
    mpz_t digits;
    mpz_init(digits);
    mpz_ui_pow_ui(digits, 10, scale);
    mpz_mul(digits, digits, mpq_numref(fraction));
    mpz_mul_ui(digits, digits, 2);
    (mpz_sgn(digits) < 0 ? mpz_sub : mpz_add)(digits, digits, mpq_denref(fraction));
    mpz_tdiv_q(digits, digits, mpq_denref(fraction));
    mpz_tdiv_q_ui(digits, digits, 2);
    const char *text = mpz_get_str(allocate(cx, 200), 10, digits);
    mpz_clear(digits);
    return text;
}

TEST(decimal_arithmetic_is_exact_and_fails_only_where_it_says) {
    static const ArithmeticOperator operations[] = {ARITHMETIC_ADD, ARITHMETIC_SUBTRACT,
                                                    ARITHMETIC_MULTIPLY, ARITHMETIC_DIVIDE,
                                                    ARITHMETIC_REMAINDER};
    uint64_t seed = 3;
    mpq_t exact;
    mpq_t other;
    mpq_inits(exact, other, nullptr);
    for (int i = 0; i < 30000; i++) {
        ArithmeticOperator operation = operations[i % COUNT_OF(operations)];
        Type left;
        Type right;
        Decimal a = random_decimal(&seed, &left);
        Decimal b = random_decimal(&seed, &right);
        b.digits += b.digits == 0;
        Type type = arithmetic_type(operation, left, right);
        set_fraction(cx, exact, a);
        set_fraction(cx, other, b);
        int order = mpq_cmp(exact, other);
        assert_int_equal(decimal_compare(a, b), (order > 0) - (order < 0));
        compute_exactly(operation, exact, other);
        const char *wanted = rounded_digits(cx, exact, type.scale);
        Int128 digits = 0;
        if (decimal_arithmetic(operation, a, b, type, &digits)) {
            assert_string_equal(shown(cx, type_decimal(38, 0), value_decimal(digits)), wanted);
        } else {
            assert_true(strlen(wanted) - (*wanted == '-') > type.precision);
            assert_true(arithmetic_can_fail(operation, left, right, &(Value){.decimal = b.digits}));
        }
    }
    mpq_clears(exact, other, nullptr);
}

TEST(decimal_casts_keep_what_they_promise) {
    uint64_t seed = 4;
    for (int i = 0; i < 30000; i++) {
        Type from;
        Type to;
        Value value = value_decimal(random_decimal(&seed, &from).digits);
        random_decimal(&seed, &to);
        to = i % 2 ? to : type_of(i % 4 ? TYPE_DOUBLE : TYPE_TINYINT + random_below(&seed, 4));
        Value cast = try_cast_value(cx, from, to, value);
        assert_true(!cast.is_null || cast_can_fail(from, to));
        if (cast_is_lossless(from, to)) {
            assert_true(value_identical(from, cast_value(cx, to, from, cast), value));
        }
        Type string = type_of(TYPE_STRING);
        if (!type_is_integral(to)) {
            assert_true(value_identical(
                to, try_cast_value(cx, string, to, cast_value(cx, from, string, value)), cast));
        }
    }
}

TEST(the_calendar_agrees_with_the_c_library) {
    uint64_t seed = 5;
    for (int i = 0; i < 40000; i++) {
        int32_t date = i % 2 ? (int32_t)random_next(&seed) : i / 2 * 7 - 40000;
        struct tm fields;
        gmtime_r(&(time_t){(time_t)date * 86400}, &fields);
        CivilDate civil = civil_from_days(date);
        assert_int_equal(civil.year, fields.tm_year + 1900);
        assert_int_equal(civil.month, fields.tm_mon + 1);
        assert_int_equal(civil.day, fields.tm_mday);
        assert_int_equal(date_weekday(date), (fields.tm_wday + 6) % 7);
        char week[8];
        int32_t week_year = 0;
        strftime(week, sizeof week, "%V", &fields);
        assert_int_equal(date_week_of_year(date, &week_year), strtol(week, nullptr, 10));

        const char *text = shown(cx, type_of(TYPE_DATE), value_integer(date));
        int32_t parsed = 0;
        assert_true(parse_date(text, strlen(text), &parsed) && parsed == date);
    }
}

TEST(a_date_with_any_wrong_byte_is_refused) {
    for (size_t at = 1; at < 9; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char text[] = "2020-01-01";
            /* A digit for the first dash makes a year of seven digits. */
            bool same_class =
                (text[at] == '-' && byte == '-') || (at != 7 && ascii_is_digit((char)byte));
            text[at] = (char)byte;
            int32_t date = 0;
            assert_true(same_class || !parse_date(text, 10, &date));
        }
    }
}

TEST(literals_show_their_type) {
    const struct {
        Type type;
        Value value;
        const char *sql;
    } cases[] = {
        {type_of(TYPE_BIGINT), value_integer(-1), "-1L"},
        {type_of(TYPE_INT), value_null(), "CAST(NULL AS INT)"},
        {type_decimal(3, 2), value_decimal(150), "1.50BD"},
        {type_decimal(7, 2), value_decimal(150), "CAST(1.50BD AS DECIMAL(7,2))"},
        {type_of(TYPE_FLOAT), value_real(NAN), "CAST('NaN' AS FLOAT)"},
        {type_of(TYPE_STRING), value_string(string_view("a'\\\n", 4)), "'a\\'\\\\\\u000A'"},
        {type_of(TYPE_DATE), value_integer(0), "DATE '1970-01-01'"},
        {type_array_of(type_of(TYPE_INT)), value_array(nullptr, 0), "CAST(array() AS ARRAY<INT>)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = text_make(cx);
        value_format_sql(&text, cases[i].type, cases[i].value);
        assert_string_equal(text_string(&text), cases[i].sql);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_print_in_the_fewest_digits_that_read_back),
        cmocka_unit_test(reals_parse_to_the_nearest),
        cmocka_unit_test(remainders_of_reals_are_those_of_the_c_library),
        cmocka_unit_test(decimal_arithmetic_is_exact_and_fails_only_where_it_says),
        cmocka_unit_test(decimal_casts_keep_what_they_promise),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
        cmocka_unit_test(a_date_with_any_wrong_byte_is_refused),
        cmocka_unit_test(literals_show_their_type),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
