/* Dates and timestamps in the proleptic Gregorian calendar, in UTC. */
#ifndef PLANLAB_TYPES_CALENDAR_H
#define PLANLAB_TYPES_CALENDAR_H

#include "types/type.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define MICROS_PER_DAY (24 * MICROS_PER_HOUR)

typedef struct CivilDate {
    int32_t year, month, day; /* months and days count from 1 */
} CivilDate;

/* The divisor is positive. */
static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t floor_remainder(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

static inline bool is_leap_year(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline int days_in_month(int64_t year, int month) {
    return month == 2 ? 28 + is_leap_year(year) : 30 + ((month + month / 8) & 1);
}

/* Both conversions count years from March, which puts the leap day last, in cycles of 400 years. */
enum {
    CALENDAR_CYCLE_DAYS = 146097,
    CALENDAR_EPOCH_DAYS = 719468, /* from 0000-03-01 to 1970-01-01 */
};

/* Any year within a billion of zero. */
static inline int64_t days_from_civil(int64_t year, int month, int day) {
    int64_t cycles_back = 2500001; /* so that nothing is negative */
    uint64_t years = (uint64_t)(year - (month <= 2) + cycles_back * 400);
    uint32_t day_of_year = (153 * (uint32_t)(month + (month <= 2 ? 9 : -3)) + 2) / 5 + day - 1;
    uint64_t days = years * 365 + years / 4 - years / 100 + years / 400 + day_of_year;
    return (int64_t)days - cycles_back * CALENDAR_CYCLE_DAYS - CALENDAR_EPOCH_DAYS;
}

/* From fewer than 2^30 days since 0000-03-01. */
static inline CivilDate civil_from_march_days(uint32_t days) {
    uint32_t quarter_days = 4 * days + 3;
    uint32_t in_century = quarter_days % CALENDAR_CYCLE_DAYS | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    uint32_t month = (2141 * day_of_year + 1305) >> 16; /* 2141 / 65536 is about 5 / 153 */
    return (CivilDate){.year = (int32_t)(quarter_days / CALENDAR_CYCLE_DAYS * 100 +
                                         in_century / 1461 + (day_of_year >= 306)),
                       .month = (int32_t)(month < 10 ? month + 3 : month - 9),
                       .day = (int32_t)(day_of_year - ((979 * month + 15) >> 5) + 1)};
}

static inline CivilDate civil_from_days(int32_t date) {
    int64_t days = (int64_t)date + CALENDAR_EPOCH_DAYS;
    int64_t cycles = (uint64_t)days >> 30 ? floor_divide(days, CALENDAR_CYCLE_DAYS) : 0;
    CivilDate civil = civil_from_march_days((uint32_t)(days - cycles * CALENDAR_CYCLE_DAYS));
    civil.year += (int32_t)cycles * 400;
    return civil;
}

static inline int64_t month_number(CivilDate civil) {
    return (int64_t)civil.year * 12 + civil.month;
}

/* Monday is 0. */
static inline int date_weekday(int64_t date) { return (int)floor_remainder(date + 3, 7); }

static inline int32_t timestamp_date(int64_t timestamp) {
    return (int32_t)floor_divide(timestamp, MICROS_PER_DAY);
}

static inline int64_t timestamp_time(int64_t timestamp) {
    return floor_remainder(timestamp, MICROS_PER_DAY);
}

/* These return false if there is no such day, or it is out of range. Adding months stops at the
 * month's last day. */
bool date_make(int64_t year, int64_t month, int64_t day, int32_t *date);
bool date_add_months(int32_t date, int64_t months, int32_t *result);
bool timestamp_make(int64_t date, int64_t microseconds, int64_t *timestamp);

int date_day_of_year(int32_t date);
int date_week_of_year(int32_t date, int32_t *week_year); /* ISO 8601 */

extern const char *const month_names[12];
extern const char *const weekday_names[7]; /* from Monday */

/* The months or microseconds in one unit of an interval. */
int64_t interval_unit_size(IntervalUnit unit);

#endif
