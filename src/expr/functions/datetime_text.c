/* Dates and timestamps from and to text, by a pattern. */
#include "expr/functions/library.h"
#include "types/calendar.h"
#include "types/cast.h"
#include "types/date_pattern.h"
#include "types/time_zone.h"

enum { WRITES, READS };

static void *compile_pattern(Invocation *call, Chars text, const Value *) {
    return (void *)date_pattern_compile(call->cx, text.at, chars_size(text),
                                        variant_of(call) == READS);
}

static Value pattern_text(const Invocation *call, const Value *arguments) {
    static const char usual[] = "yyyy-MM-dd HH:mm:ss";
    return call->count > 1 ? arguments[1] : value_string(string_view(usual, sizeof usual - 1));
}

static const DatePattern *pattern_in(Invocation *call, const Value *arguments) {
    Value text = pattern_text(call, arguments);
    return compiled_once(call, &text.string, compile_pattern, arguments);
}

/* Of a timestamp, or of seconds since 1970. */
SCALAR(format_point) {
    int64_t factor = call->types[0].kind == TYPE_BIGINT ? MICROS_PER_SECOND : 1;
    Text text = text_make(call->cx);
    date_pattern_format(pattern_in(call, arguments),
                        (int64_t)((uint64_t)arguments[0].integer * factor), &text);
    return value_of_text(&text);
}

static bool parse_by_pattern(Invocation *call, const Value *arguments, int64_t *timestamp) {
    Chars zone;
    return date_pattern_parse_local(pattern_in(call, arguments), chars_in(&arguments[0]), timestamp,
                                    &zone) &&
           (zone.at == zone.end || time_zone_apply(call, zone, timestamp));
}

/* To a date, a timestamp or seconds since 1970. With no pattern, the first two are casts. */
SCALAR(parse_point) {
    bool seconds = call->result.kind == TYPE_BIGINT;
    TypeKind source = call->count > 0 ? call->types[0].kind : TYPE_TIMESTAMP;
    if (!seconds && (call->count == 1 || source != TYPE_STRING)) {
        return scalar_cast(call, arguments);
    }
    int64_t timestamp = integer_or(call, arguments, 0, call->cx->started_at);
    if (source != TYPE_STRING || parse_by_pattern(call, arguments, &timestamp)) {
        return value_integer(seconds                          ? timestamp / MICROS_PER_SECOND
                             : call->result.kind == TYPE_DATE ? timestamp_date(timestamp)
                                                              : timestamp);
    }
    if (call->trying) {
        return value_null();
    }
    return invocation_fail(
        call, "CANNOT_PARSE_TIMESTAMP",
        "%s is no point in time by the pattern %s. Use `try_to_timestamp` to get NULL instead.",
        value_for_message(call->cx, call->types[0], arguments[0]),
        value_for_message(call->cx, call->types[0], pattern_text(call, arguments)));
}

SCALAR(short_name) {
    int32_t date = (int32_t)arguments[0].integer;
    const char *name = variant_of(call) == UNIT_DAY ? weekday_names[date_weekday(date)]
                                                    : month_names[civil_from_days(date).month - 1];
    return value_string(string_view(name, 3));
}

#define PARSER(name, forms, traits, ...)                                                           \
    FUNCTION(name, forms, parse_point, traits, .variant = READS, __VA_ARGS__)
#define DATE_FORMS                                                                                 \
    "=date -> date; =string, string? -> date; =datetime, string? -> date; "                        \
    "=date, string -> date; string, string? -> date"
#define TIMESTAMP_FORMS                                                                            \
    "=numeric -> timestamp; =string, string? -> timestamp; timestamp, string? -> timestamp; "      \
    "string, string -> timestamp"

// clang-format off
const Function datetime_text_functions[] = {
    FUNCTION("date_format", "timestamp, string -> string", format_point, STRICT | FAILS, .can_fail = fails_on_pattern),
    FUNCTION("from_unixtime", "bigint, string? -> string", format_point, STRICT | FAILS, .can_fail = fails_on_pattern),
    PARSER("to_date", DATE_FORMS, STRICT | FAILS),
    PARSER("try_to_date", DATE_FORMS, TRYING | FAILS),
    PARSER("to_timestamp", TIMESTAMP_FORMS, STRICT | FAILS, .aliases = "to_timestamp_ltz"),
    PARSER("try_to_timestamp", TIMESTAMP_FORMS, TRYING | FAILS),
    PARSER("to_timestamp_ntz", "=string, string? -> timestamp_ntz; timestamp_ntz, string? -> timestamp_ntz",
           STRICT | FAILS),
    PARSER("unix_timestamp", "=string, string? -> bigint; timestamp?, string? -> bigint", STRICT | FAILS,
           .aliases = "to_unix_timestamp"),
    FUNCTION("dayname", "date -> string", short_name, STRICT, .variant = UNIT_DAY),
    FUNCTION("monthname", "date -> string", short_name, STRICT, .variant = UNIT_MONTH),
    {},
};
// clang-format on
