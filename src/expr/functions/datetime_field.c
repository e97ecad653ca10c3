/* Functions that name a field of time: to extract it, truncate to it, or count in it. */
#include "expr/functions/library.h"
#include "types/calendar.h"

/* From the largest to the smallest, then those that are no spans of time. */
typedef enum Field {
    YEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND,
    MICROSECOND,
    DAY_OF_WEEK,
    ISO_DAY_OF_WEEK,
    WEEKDAY,
    DAY_OF_YEAR,
    YEAR_OF_WEEK,
    NO_FIELD,
} Field;

/* Truncation knows other names than extraction does. */
typedef enum Purpose { EXTRACTING, TRUNCATING } Purpose;

static const struct {
    const char *names[2]; /* by purpose, apart by spaces */
    int64_t months, micros;
} fields[NO_FIELD] = {
    [YEAR] = {{"year y years yr yrs", "year yyyy yy"}, 12, 0},
    [QUARTER] = {{"quarter qtr", "quarter"}, 3, 0},
    [MONTH] = {{"month mon mons months", "month mon mm"}, 1, 0},
    [WEEK] = {{"week w weeks", "week"}, 0, 7 * MICROS_PER_DAY},
    [DAY] = {{"day d days", "day dd"}, 0, MICROS_PER_DAY},
    [HOUR] = {{"hour h hours hr hrs", "hour"}, 0, MICROS_PER_HOUR},
    [MINUTE] = {{"minute m min mins minutes", "minute"}, 0, MICROS_PER_MINUTE},
    [SECOND] = {{"second s sec seconds secs", "second"}, 0, MICROS_PER_SECOND},
    [MILLISECOND] = {{"millisecond", "millisecond"}, 0, 1000},
    [MICROSECOND] = {{"microsecond", "microsecond"}, 0, 1},
    [DAY_OF_WEEK] = {{"dayofweek dow", ""}, 0, 0},
    [ISO_DAY_OF_WEEK] = {{"dayofweek_iso dow_iso", ""}, 0, 0},
    [WEEKDAY] = {{"", ""}, 0, 0},
    [DAY_OF_YEAR] = {{"doy dayofyear", ""}, 0, MICROS_PER_DAY},
    [YEAR_OF_WEEK] = {{"yearofweek", ""}, 0, 0},
};

static Field field_for(Purpose purpose, Chars name) {
    for (Field field = YEAR; field < NO_FIELD; field++) {
        for (const char *at = fields[field].names[purpose]; *at; at += *at == ' ') {
            size_t length = strcspn(at, " ");
            if (length == chars_size(name) && strncasecmp(at, name.at, length) == 0) {
                return field;
            }
            at += length;
        }
    }
    return NO_FIELD;
}

static Field field_named(const Value *name) { return field_for(EXTRACTING, chars_in(name)); }
static ScalarFunction truncate_to;

static void *compile_field(Invocation *call, Chars text, const Value *) {
    Field *field = NEW(call->cx, Field);
    *field = field_for(call->function->scalar == truncate_to ? TRUNCATING : EXTRACTING, text);
    return field;
}

static Field field_in(Invocation *call, const Value *name) {
    return *(Field *)compiled_once(call, &name->string, compile_field, nullptr);
}

/* ---- Extracting ---- */

static inline bool is_of_time(Field field) { return field >= HOUR && field <= MICROSECOND; }

/* Of a timestamp if the field is one of time, else of a date. */
ALWAYS_INLINE int32_t field_of(Field field, int64_t value) {
    int32_t date = (int32_t)value;
    int32_t week_year = 0;
    switch (field) {
    case YEAR:
        return civil_from_days(date).year;
    case QUARTER:
        return (civil_from_days(date).month + 2) / 3;
    case MONTH:
        return civil_from_days(date).month;
    case DAY:
        return civil_from_days(date).day;
    case HOUR:
        return (int32_t)(timestamp_time(value) / MICROS_PER_HOUR);
    case MINUTE:
        return (int32_t)(timestamp_time(value) / MICROS_PER_MINUTE % 60);
    case SECOND:
        return (int32_t)(timestamp_time(value) / MICROS_PER_SECOND % 60);
    case DAY_OF_WEEK:
        return date_weekday(value + 1) + 1;
    case ISO_DAY_OF_WEEK:
    case WEEKDAY:
        return date_weekday(date) + (field == ISO_DAY_OF_WEEK);
    case DAY_OF_YEAR:
        return date_day_of_year(date);
    default: {
        int week = date_week_of_year(date, &week_year);
        return field == WEEK ? week : week_year;
    }
    }
}

SCALAR(get_field) { return value_integer(field_of(variant_of(call), arguments[0].integer)); }

/* With 32-bit arithmetic, which has vector instructions. False if a date is out of its reach. */
ALWAYS_INLINE bool near_date_fields(KernelCall *kernel, Selection rows, Field field) {
    int32_t *out = kernel->result.values;
    uint32_t far = 0;
    FOR_VALUES(int32_t, kernel->operands, rows, uint32_t days = (uint32_t)a + CALENDAR_EPOCH_DAYS;
               CivilDate civil = civil_from_march_days(days); far |= days;
               out[row] = field == YEAR    ? civil.year
                          : field == MONTH ? civil.month
                                           : civil.day);
    return far >> 29 == 0;
}

VECTORIZED static bool common_fields(KernelCall *kernel, Selection rows) {
    switch (variant_of(&kernel->call)) {
    case YEAR:
        return near_date_fields(kernel, rows, YEAR);
    case MONTH:
        return near_date_fields(kernel, rows, MONTH);
    case DAY:
        return near_date_fields(kernel, rows, DAY);
    default:
        return false;
    }
}

static bool field_kernel(KernelCall *kernel) {
    Field field = variant_of(&kernel->call);
    int32_t *out = kernel->result.values;
    Vector operand = kernel->operands[0];
    if (!kernel_try(kernel, common_fields)) {
        for (size_t i = 0; i < kernel->selection.count; i++) {
            size_t row = selected_row(kernel->selection, i);
            out[row] = field_of(field, integer_at(&operand, row));
        }
    }
    return true;
}

static IntervalUnit unit_of(Field field) {
    return field == YEAR ? UNIT_YEAR : field == MONTH ? UNIT_MONTH : UNIT_DAY + (field - DAY);
}

static bool has_field(Type type, Field field) {
    if (!type_is_interval(type)) {
        return field != NO_FIELD && field != MILLISECOND && field != MICROSECOND;
    }
    return field <= SECOND && field != QUARTER && field != WEEK &&
           unit_of(field) >= type.precision && unit_of(field) <= type.scale;
}

REFINE(refine_date_part) {
    const Value *name = signature_constant(signature, 0);
    Type *source = &signature->wanted[1];
    if (!name) {
        signature->result = type_of(TYPE_DOUBLE);
        return true;
    }
    Field field = field_named(name);
    if (!has_field(*source, field)) {
        return signature_reject(
            cx, signature, "INVALID_EXTRACT_FIELD", "A value of the type \"%s\" has no field %s.",
            type_sql_name(cx, *source), value_for_message(cx, type_of(TYPE_STRING), *name));
    }
    bool small = type_is_interval(*source) && field != YEAR && field != DAY;
    signature->result =
        field == SECOND ? type_decimal(8, 6) : type_of(small ? TYPE_TINYINT : TYPE_INT);
    if (!type_is_interval(*source) && !(is_of_time(field) && type_is_timestamp(*source))) {
        *source = type_of(is_of_time(field) ? TYPE_TIMESTAMP : TYPE_DATE);
    }
    return true;
}

SCALAR(date_part) {
    Field field = field_in(call, &arguments[0]);
    int64_t value = arguments[1].integer;
    if (!type_is_interval(call->types[1])) {
        return value_decimal(field == SECOND ? floor_remainder(value, MICROS_PER_MINUTE)
                                             : field_of(field, value));
    }
    IntervalUnit unit = unit_of(field);
    value = field == YEAR || field == DAY ? value : value % interval_unit_size(unit - 1);
    return value_decimal(field == SECOND ? value : value / interval_unit_size(unit));
}

const char *date_part_function(const Value *name) {
    static const char *const names[NO_FIELD + 1] = {[YEAR] = "year",
                                                    [QUARTER] = "quarter",
                                                    [MONTH] = "month",
                                                    [WEEK] = "weekofyear",
                                                    [DAY] = "day",
                                                    [HOUR] = "hour",
                                                    [MINUTE] = "minute",
                                                    [DAY_OF_WEEK] = "dayofweek",
                                                    [DAY_OF_YEAR] = "dayofyear"};
    return names[field_named(name)];
}

/* ---- Truncating and counting ---- */

static int64_t start_of(Field field, int32_t date) {
    if (field == WEEK) {
        return (int64_t)date - date_weekday(date);
    }
    CivilDate civil = civil_from_days(date);
    return days_from_civil(civil.year, civil.month - (civil.month - 1) % (int)fields[field].months,
                           1);
}

/* An unknown unit gives NULL. The variant is the position of the unit. */
static inline Value truncated(Invocation *call, Field field, int64_t value) {
    if (call->result.kind == TYPE_DATE) {
        return field <= WEEK ? value_integer((int32_t)start_of(field, (int32_t)value))
                             : value_null();
    }
    if (field > MICROSECOND) {
        return value_null();
    }
    Int128 start = field <= WEEK ? (Int128)start_of(field, timestamp_date(value)) * MICROS_PER_DAY
                                 : (Int128)value - floor_remainder(value, fields[field].micros);
    return start >= INT64_MIN ? value_integer((int64_t)start) : value_null();
}

SCALAR(truncate_to) {
    return truncated(call, field_in(call, &arguments[variant_of(call)]),
                     arguments[!variant_of(call)].integer);
}

static bool truncate_kernel(KernelCall *kernel) {
    const Vector *unit = &kernel->operands[variant_of(&kernel->call)];
    Vector values = kernel->operands[!variant_of(&kernel->call)];
    Vector result = {.layout = kernel->result.layout, .values = kernel->result.values};
    if (unit->encoding != ENCODING_CONSTANT) {
        return false;
    }
    Value name = vector_get(unit, 0);
    Field field = field_in(&kernel->call, &name);
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Value value = truncated(&kernel->call, field, integer_at(&values, row));
        if (value.is_null) {
            return false;
        }
        vector_set(&result, row, value);
    }
    return true;
}

REFINE(refine_unit) {
    const Value *name = signature_constant(signature, 0);
    Field field = name ? field_named(name) : DAY;
    if (signature->result.kind == TYPE_VOID) {
        signature->result = signature->wanted[2];
    }
    return field <= MICROSECOND || field == DAY_OF_YEAR ||
           signature_reject(cx, signature, "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
                            "`%s` has no unit %s.", function->name,
                            value_for_message(cx, type_of(TYPE_STRING), *name));
}

SCALAR(timestamp_add) {
    Field field = field_in(call, &arguments[0]);
    Int128 count = arguments[1].integer;
    Int128 months = count * fields[field].months;
    int32_t date = timestamp_date(arguments[2].integer);
    bool valid =
        months == 0 || (months == (int64_t)months && date_add_months(date, (int64_t)months, &date));
    return valid ? checked_time(call, (Int128)date * MICROS_PER_DAY +
                                          timestamp_time(arguments[2].integer) +
                                          count * fields[field].micros)
                 : time_overflows(call);
}

/* Whole units only. */
SCALAR(timestamp_difference) {
    Field field = field_in(call, &arguments[0]);
    int64_t start = arguments[1].integer;
    int64_t end = arguments[2].integer;
    if (fields[field].micros > 0) {
        return checked_time(call, ((Int128)end - start) / fields[field].micros);
    }
    CivilDate from = civil_from_days(timestamp_date(start));
    CivilDate to = civil_from_days(timestamp_date(end));
    int64_t months = month_number(to) - month_number(from);
    int64_t rest =
        (to.day - from.day) * MICROS_PER_DAY + timestamp_time(end) - timestamp_time(start);
    return value_integer((months - (months > 0 && rest < 0) + (months < 0 && rest > 0)) /
                         fields[field].months);
}

#define FIELD(name, source, field, ...)                                                            \
    FUNCTION(name, source " -> int", get_field, STRICT, .variant = (field),                        \
             .kernel = field_kernel, __VA_ARGS__)

// clang-format off
const Function datetime_field_functions[] = {
    FIELD("year", "date", YEAR),
    FIELD("quarter", "date", QUARTER),
    FIELD("month", "date", MONTH),
    FIELD("weekofyear", "date", WEEK),
    FIELD("day", "date", DAY, .aliases = "dayofmonth"),
    FIELD("dayofweek", "date", DAY_OF_WEEK),
    FIELD("weekday", "date", WEEKDAY),
    FIELD("dayofyear", "date", DAY_OF_YEAR),
    FIELD("hour", "datetime", HOUR),
    FIELD("minute", "datetime", MINUTE),
    FIELD("second", "datetime", SECOND),
    FUNCTION("date_part", "string!, =interval -> _; string!, =date -> _; string!, datetime -> _", date_part, STRICT,
             .aliases = "datepart", .refine = refine_date_part),

    FUNCTION("trunc", "date, string -> date", truncate_to, PARTIAL, .variant = 1, .kernel = truncate_kernel),
    FUNCTION("date_trunc", "string, timestamp -> timestamp", truncate_to, PARTIAL, .kernel = truncate_kernel),
    FUNCTION("timestampadd", "string!, bigint, datetime -> _", timestamp_add, STRICT | FAILS, .refine = refine_unit),
    FUNCTION("timestampdiff", "string!, timestamp, timestamp -> bigint", timestamp_difference, STRICT | FAILS,
             .refine = refine_unit),
    {},
};
// clang-format on
