/* CAST of one value. */
#include "types/cast.h"

#include "types/calendar.h"
#include "types/decimal.h"
#include "types/format.h"
#include "types/parse.h"
#include "types/time_zone.h"

#include <math.h>

static Value cast_fails(Invocation *call, const char *error_class, const char *reason,
                        Value value) {
    if (call->trying) {
        return value_null();
    }
    Context *cx = call->cx;
    return invocation_fail(call, error_class,
                           "The value %s of the type \"%s\" cannot be cast to \"%s\": %s. Use "
                           "`try_cast` to get NULL instead.",
                           value_for_message(cx, call->types[0], value),
                           type_sql_name(cx, call->types[0]), type_sql_name(cx, call->result),
                           reason);
}

static Value overflows(Invocation *call, Value value) {
    bool decimal = call->result.kind == TYPE_DECIMAL;
    return cast_fails(call,
                      decimal ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "CAST_OVERFLOW",
                      "it is out of range", value);
}

/* What `parse_timestamp` can't read on its own: a time of today, or one in a region. */
static bool parse_timestamp_in_context(Invocation *call, const String *string, int64_t *result) {
    Chars chars = chars_trimmed(string_data(string), string->length);
    const char *colon = memchr(chars.at, ':', chars_size(chars));
    Chars region = {colon ? colon : chars.end, chars.end};
    while (region.at < region.end && !ascii_is_letter(*region.at)) {
        region.at++;
    }
    bool zoned = call->result.kind == TYPE_TIMESTAMP;
    Text text = text_make(call->cx);
    if (zoned && (chars_take(&chars, 'T') || (colon && colon - chars.at <= 2))) {
        value_format(&text, type_of(TYPE_DATE),
                     value_integer(timestamp_date(call->cx->started_at)));
        text_add_char(&text, ' ');
    }
    text_add_bytes(&text, chars.at, (size_t)(region.at - chars.at));
    text_add(&text, region.at < region.end ? "Z" : "");
    return parse_timestamp(text_string(&text), text.length, call->result.kind, result) &&
           (region.at == region.end || time_zone_apply(call, region, result));
}

static Value cast_string(Invocation *call, const Value *value) {
    Value result;
    Parsed parsed =
        parse_value(string_data(&value->string), value->string.length, call->result, &result);
    if (parsed == PARSED || (type_is_timestamp(call->result) &&
                             parse_timestamp_in_context(call, &value->string, &result.integer))) {
        return result;
    }
    if (parsed == PARSED_OUT_OF_RANGE && call->result.kind == TYPE_DECIMAL) {
        Type widest = type_decimal(DECIMAL_MAX_PRECISION, 0);
        return parse_value(string_data(&value->string), value->string.length, widest, &result) ==
                       PARSED
                   ? overflows(call, *value)
                   : cast_fails(call, "NUMERIC_OUT_OF_SUPPORTED_RANGE",
                                "it has more than 38 digits", *value);
    }
    return cast_fails(
        call,
        type_is_interval(call->result) ? "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING"
                                       : "CAST_INVALID_INPUT",
        parsed == PARSED_MALFORMED ? "it is malformed" : "it is out of range", *value);
}

static Value cast_to_string(Context *cx, Type from, Value value) {
    if (from.kind == TYPE_ARRAY) {
        Text text = text_make(cx);
        value_format(&text, from, value);
        return value_of_text(&text);
    }
    char buffer[FORMATTED_SIZE];
    size_t length = (size_t)(format_scalar(buffer, from, value) - buffer);
    return value_string(string_view(
        length <= STRING_INLINE ? buffer : memcpy(allocate(cx, length), buffer, length), length));
}

static Value cast_array(Invocation *call, Array array) {
    Type from = type_element(call->types[0]);
    Invocation inner = *call;
    inner.types = &from;
    inner.result = type_element(call->result);
    Value *items = NEW_UNINITIALIZED(call->cx, Value, array.count);
    for (size_t i = 0; i < array.count; i++) {
        items[i] = array.items[i].is_null ? value_null() : scalar_cast(&inner, &array.items[i]);
    }
    call->zones = inner.zones;
    return value_array(items, array.count);
}

static Value cast_real(Invocation *call, Value value) {
    Type to = call->result;
    double real = value.real;
    if (type_is_floating(to)) {
        return value_real(to.kind == TYPE_FLOAT ? (float)real : real);
    }
    if (to.kind == TYPE_BOOLEAN) {
        return value_integer(real != 0);
    }
    if (to.kind == TYPE_DECIMAL) {
        Int128 digits = 0;
        if (!isfinite(real)) {
            return value_null();
        }
        return decimal_from_double(real, to, &digits) ? value_decimal(digits)
                                                      : overflows(call, value);
    }
    if (to.kind == TYPE_TIMESTAMP) {
        if (!isfinite(real)) {
            return cast_fails(call, "CAST_INVALID_INPUT", "it is not finite", value);
        }
        real *= MICROS_PER_SECOND;
    }
    real = trunc(real);
    if (!(real >= (double)type_smallest(to) && real <= (double)type_largest(to))) {
        return overflows(call, value);
    }
    return value_integer(real == 0x1p63 ? INT64_MAX : (int64_t)real);
}

/* A timestamp counts seconds, and an interval its last unit. */
static Decimal as_number(Type from, Type to, Value value) {
    if (from.kind == TYPE_DECIMAL) {
        return (Decimal){value.decimal, from.scale};
    }
    if (from.kind == TYPE_TIMESTAMP && type_is_integral(to)) {
        return (Decimal){floor_divide(value.integer, MICROS_PER_SECOND), 0};
    }
    if (from.kind == TYPE_TIMESTAMP || (type_is_interval(from) && from.scale == UNIT_SECOND)) {
        return (Decimal){value.integer, 6};
    }
    return (Decimal){value.integer / (type_is_interval(from) ? interval_unit_size(from.scale) : 1),
                     0};
}

static Value cast_exact(Invocation *call, Value value) {
    Type to = call->result;
    Decimal number = as_number(call->types[0], to, value);
    Int128 digits = 0;
    switch (to.kind) {
    case TYPE_BOOLEAN:
        return value_integer(number.digits != 0);
    case TYPE_FLOAT:
        return value_real(decimal_to_float(number));
    case TYPE_DOUBLE:
        return value_real(decimal_to_double(number));
    case TYPE_DECIMAL:
        return decimal_rescale(number, to, &digits) ? value_decimal(digits)
                                                    : overflows(call, value);
    case TYPE_TIMESTAMP:
        if (!decimal_divide(number, (Decimal){1, 0}, type_decimal(DECIMAL_MAX_PRECISION, 6),
                            ROUND_DOWN, &digits)) {
            return overflows(call, value);
        }
        if (call->types[0].kind == TYPE_BIGINT) {
            digits = MAX(MIN(digits, INT64_MAX), INT64_MIN);
        }
        break;
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME:
        if (!decimal_multiply(number, (Decimal){interval_unit_size(to.scale), 0},
                              type_decimal(DECIMAL_MAX_PRECISION, 0), &digits)) {
            return overflows(call, value);
        }
        break;
    default:
        digits = decimal_drop_digits(number.digits, number.scale, ROUND_DOWN);
    }
    return type_holds(to, digits) ? value_integer((int64_t)digits) : overflows(call, value);
}

static Value cast_datetime(Invocation *call, Value value) {
    int64_t timestamp = value.integer;
    if (call->types[0].kind == TYPE_DATE && !timestamp_make(value.integer, 0, &timestamp)) {
        return overflows(call, value);
    }
    return value_integer(call->result.kind == TYPE_DATE ? timestamp_date(timestamp) : timestamp);
}

Value scalar_cast(Invocation *call, const Value *arguments) {
    Type from = call->types[0];
    Type to = call->result;
    Value value = arguments[0];
    if (type_equal(from, to) || (type_is_bytes(from) && type_is_bytes(to))) {
        return value;
    }
    if (from.kind == TYPE_STRING) {
        return cast_string(call, arguments);
    }
    if (to.kind == TYPE_STRING) {
        return cast_to_string(call->cx, from, value);
    }
    if (from.kind == TYPE_ARRAY) {
        return cast_array(call, value.array);
    }
    if (type_is_datetime(from) && type_is_datetime(to)) {
        return cast_datetime(call, value);
    }
    if (type_is_interval(from) && type_is_interval(to)) {
        bool whole = to.scale == UNIT_SECOND;
        return whole ? value
                     : value_integer(value.integer - value.integer % interval_unit_size(to.scale));
    }
    return type_is_floating(from) ? cast_real(call, value) : cast_exact(call, value);
}

Value named_moment(Context *cx, Chars text, Type type) {
    int64_t midnight = cx->started_at - timestamp_time(cx->started_at);
    const struct {
        const char *name;
        int64_t timestamp;
    } moments[] = {{"epoch", 0},
                   {"now", cx->started_at},
                   {"today", midnight},
                   {"yesterday", midnight - MICROS_PER_DAY},
                   {"tomorrow", midnight + MICROS_PER_DAY}};
    for (size_t i = 0; i < COUNT_OF(moments) && type_is_datetime(type); i++) {
        if (chars_are_word(chars_trimmed(text.at, chars_size(text)), moments[i].name)) {
            int64_t timestamp = moments[i].timestamp;
            return value_integer(type.kind == TYPE_DATE ? timestamp_date(timestamp) : timestamp);
        }
    }
    return value_null();
}

static Value cast_alone(Context *cx, Type from, Type to, Value value, bool trying) {
    Invocation call = {.lasting = cx->arena,
                       .cx = cx,
                       .count = 1,
                       .types = &from,
                       .result = to,
                       .span = cx->span,
                       .trying = trying};
    return value.is_null ? value_null() : scalar_cast(&call, &value);
}

Value cast_value(Context *cx, Type from, Type to, Value value) {
    return cast_alone(cx, from, to, value, false);
}

Value try_cast_value(Context *cx, Type from, Type to, Value value) {
    return cast_alone(cx, from, to, value, true);
}
