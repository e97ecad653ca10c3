/* Calendar arithmetic, time zones, and dates and timestamps from and to numbers. */
#include "expr/functions/library.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/time_zone.h"

#include <math.h>

/* ---- Days and months ---- */

/* The variant is the sign of the second. Days wrap around, as they do in Spark. */
static inline int32_t add_days(int32_t a, int32_t b, int sign) {
    return (int32_t)((uint32_t)a + (uint32_t)b * sign);
}

SCALAR(date_sum) {
    return value_integer(
        add_days((int32_t)arguments[0].integer, (int32_t)arguments[1].integer, variant_of(call)));
}

VECTORIZED static bool date_sum_kernel(KernelCall *kernel) {
    int32_t *out = kernel->result.values;
    int sign = variant_of(&kernel->call);
    FOR_PAIRS(int32_t, &kernel->operands[0], &kernel->operands[1], kernel_rows(kernel),
              out[row] = add_days(a, b, sign));
    return true;
}

SCALAR(add_months) {
    int32_t date = 0;
    return date_add_months((int32_t)arguments[0].integer, arguments[1].integer, &date)
               ? value_integer(date)
               : invocation_fail(call, "ARITHMETIC_OVERFLOW",
                                 "The result of `add_months` is out of range.");
}

static int days_left_in_month(CivilDate civil) {
    return days_in_month(civil.year, civil.month) - civil.day;
}

SCALAR(last_day) {
    return value_integer((int32_t)(arguments[0].integer + days_left_in_month(civil_from_days(
                                                              (int32_t)arguments[0].integer))));
}

SCALAR(next_day) {
    Chars name = chars_in(&arguments[1]);
    size_t length = chars_size(name);
    for (int day = 0; day < 7; day++) {
        bool fits = length == 2 || length == 3 || length == strlen(weekday_names[day]);
        if (fits && strncasecmp(weekday_names[day], name.at, length) == 0) {
            return checked_time(call, arguments[0].integer +
                                          (day - date_weekday(arguments[0].integer) + 6) % 7 + 1);
        }
    }
    return invocation_fail(call, "ILLEGAL_DAY_OF_WEEK", "%s is no day of the week.",
                           value_for_message(call->cx, call->types[1], arguments[1]));
}

/* Whole if both are the same or the last day of their months; else each month has 31 days. */
SCALAR(months_between) {
    CivilDate end = civil_from_days(timestamp_date(arguments[0].integer));
    CivilDate start = civil_from_days(timestamp_date(arguments[1].integer));
    double months = (double)(month_number(end) - month_number(start));
    if (end.day == start.day || (days_left_in_month(end) == 0 && days_left_in_month(start) == 0)) {
        return value_real(months);
    }
    int64_t seconds = (int64_t)(end.day - start.day) * 86400 +
                      timestamp_time(arguments[0].integer) / MICROS_PER_SECOND -
                      timestamp_time(arguments[1].integer) / MICROS_PER_SECOND;
    months += (double)seconds / (31 * 86400);
    return value_real(integer_or(call, arguments, 2, true) ? floor(months * 1e8 + 0.5) / 1e8
                                                           : months);
}

/* ---- Zones ---- */

/* From the clocks of a zone to UTC, or back. */
static Value change_zone(Invocation *call, Value timestamp, const Value *name, bool to_utc) {
    const TimeZone *zone = time_zone_for_call(call, name->string);
    if (!zone) {
        return invocation_fail(
            call, "INVALID_TIMEZONE",
            "%s is no offset such as +01:00, nor a region in /usr/share/zoneinfo.",
            value_for_message(call->cx, type_of(TYPE_STRING), *name));
    }
    int64_t offset = to_utc ? -time_zone_local_offset(zone, timestamp.integer)
                            : time_zone_offset(zone, timestamp.integer);
    return checked_time(call, (Int128)timestamp.integer + offset);
}

SCALAR(with_zone) { return change_zone(call, arguments[0], &arguments[1], variant_of(call)); }

/* With two arguments, from UTC. */
SCALAR(convert_timezone) {
    Value timestamp = arguments[call->count - 1];
    timestamp = call->count > 2 ? change_zone(call, timestamp, &arguments[0], true) : timestamp;
    return change_zone(call, timestamp, &arguments[call->count - 2], false);
}

/* ---- From and to numbers ---- */

SCALAR(make_point) {
    int32_t date = 0;
    int64_t time = 0;
    bool valid = date_make(arguments[0].integer, arguments[1].integer, arguments[2].integer, &date);
    if (call->count > 3) {
        valid &= (uint64_t)arguments[3].integer < 24 && (uint64_t)arguments[4].integer < 60 &&
                 (uint64_t)arguments[5].integer <= MICROS_PER_MINUTE;
        time = valid ? (arguments[3].integer * 60 + arguments[4].integer) * MICROS_PER_MINUTE +
                           arguments[5].integer
                     : 0;
    }
    if (valid) {
        Value point =
            checked_time(call, call->count > 3 ? (Int128)date * MICROS_PER_DAY + time : date);
        return call->count > 6 && !point.is_null ? change_zone(call, point, &arguments[6], true)
                                                 : point;
    }
    Text text = text_make(call->cx);
    for (size_t i = 0; i < call->count; i++) {
        text_add(&text, i ? ", " : "");
        value_format(&text, call->types[i], arguments[i]);
    }
    int64_t seconds = integer_or(call, arguments, 5, 0);
    bool in_leap_second = seconds > MICROS_PER_MINUTE && seconds < 61 * MICROS_PER_SECOND;
    return invocation_fail(call,
                           in_leap_second ? "INVALID_FRACTION_OF_SECOND"
                                          : "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
                           "A field of %s(%s) is out of range.", call->function->name,
                           text_string(&text));
}

/* The variant is the microseconds in a unit. */
SCALAR(to_units) { return value_integer(floor_divide(arguments[0].integer, variant_of(call))); }

SCALAR(from_units) {
    if (type_is_floating(call->types[0])) {
        double micros = arguments[0].real * variant_of(call);
        return isfinite(arguments[0].real) ? value_integer(saturated(micros)) : value_null();
    }
    if (call->types[0].kind != TYPE_DECIMAL) {
        return checked_time(call, (Int128)arguments[0].integer * variant_of(call));
    }
    Decimal seconds = {arguments[0].decimal, call->types[0].scale};
    Decimal micros = {0, 6};
    bool valid = decimal_rescale(seconds, type_decimal(DECIMAL_MAX_PRECISION, 6), &micros.digits);
    return valid && decimal_compare(seconds, micros) == 0 ? checked_time(call, micros.digits)
                                                          : time_overflows(call);
}

SCALAR(now) {
    int64_t timestamp = call->cx->started_at;
    return value_integer(call->result.kind == TYPE_DATE ? timestamp_date(timestamp) : timestamp);
}

#define DATE_SUM(name, forms, sign, ...)                                                           \
    FUNCTION(name, forms, date_sum, STRICT, .variant = (sign), .kernel = date_sum_kernel,          \
             __VA_ARGS__)
#define SIX_FIELDS "int, int, int, int, int, seconds"

// clang-format off
const Function datetime_functions[] = {
    DATE_SUM("date_add", "date, days -> date", 1, .aliases = "dateadd"),
    DATE_SUM("date_sub", "date, days -> date", -1),
    DATE_SUM("datediff", "date, date -> int", -1, .aliases = "date_diff"),
    FUNCTION("add_months", "date, int -> date", add_months, STRICT | FAILS),
    FUNCTION("last_day", "date -> date", last_day, STRICT),
    FUNCTION("next_day", "date, string -> date", next_day, STRICT | FAILS),
    FUNCTION("months_between", "timestamp, timestamp, boolean? -> double", months_between, STRICT),

    FUNCTION("from_utc_timestamp", "timestamp, string -> timestamp", with_zone, STRICT | FAILS),
    FUNCTION("to_utc_timestamp", "timestamp, string -> timestamp", with_zone, STRICT | FAILS, .variant = true),
    FUNCTION("convert_timezone", "string, timestamp_ntz -> timestamp_ntz; string, string, timestamp_ntz -> timestamp_ntz",
             convert_timezone, STRICT | FAILS),

    FUNCTION("make_date", "int, int, int -> date", make_point, STRICT | FAILS),
    FUNCTION("make_timestamp", SIX_FIELDS ", string? -> timestamp", make_point, STRICT | FAILS),
    FUNCTION("make_timestamp_ntz", SIX_FIELDS " -> timestamp_ntz", make_point, STRICT | FAILS),
    FUNCTION("try_make_timestamp", SIX_FIELDS ", string? -> timestamp", make_point, TRYING),
    FUNCTION("unix_date", "date -> int", to_units, STRICT, .variant = 1),
    FUNCTION("date_from_unix_date", "int -> date", to_units, STRICT, .variant = 1),
    FUNCTION("unix_seconds", "timestamp -> bigint", to_units, STRICT, .variant = 1000000),
    FUNCTION("unix_millis", "timestamp -> bigint", to_units, STRICT, .variant = 1000),
    FUNCTION("unix_micros", "timestamp -> bigint", to_units, STRICT, .variant = 1),
    FUNCTION("timestamp_seconds", "numeric -> timestamp", from_units, PARTIAL | FAILS, .variant = 1000000),
    FUNCTION("timestamp_millis", "integral -> timestamp", from_units, STRICT | FAILS, .variant = 1000),
    FUNCTION("timestamp_micros", "integral -> timestamp", from_units, STRICT, .variant = 1),
    FUNCTION("current_date", "-> date", now, TRAIT_NEVER_NULL, .aliases = "curdate"),
    FUNCTION("current_timestamp", "-> timestamp", now, TRAIT_NEVER_NULL, .aliases = "now"),
    FUNCTION("localtimestamp", "-> timestamp_ntz", now, TRAIT_NEVER_NULL),
    {},
};
// clang-format on
