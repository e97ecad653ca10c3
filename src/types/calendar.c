/* Calendar arithmetic that can fail, and week numbers. */
#include "types/calendar.h"

const char *const month_names[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const weekday_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                      "Friday", "Saturday", "Sunday"};

bool date_make(int64_t year, int64_t month, int64_t day, int32_t *date) {
    enum { YEAR_LIMIT = 10000000 }; /* beyond any date, and within reach of `days_from_civil` */
    if (year < -YEAR_LIMIT || year > YEAR_LIMIT || month < 1 || month > 12 || day < 1 ||
        (day > 28 && day > days_in_month(year, (int)month))) {
        return false;
    }
    int64_t days = days_from_civil(year, (int)month, (int)day);
    *date = (int32_t)days;
    return *date == days;
}

bool date_add_months(int32_t date, int64_t months, int32_t *result) {
    CivilDate civil = civil_from_days(date);
    if (ckd_add(&months, months, (int64_t)civil.year * 12 + civil.month - 1)) {
        return false;
    }
    int64_t year = floor_divide(months, 12);
    int month = (int)floor_remainder(months, 12) + 1;
    return date_make(year, month, MIN(civil.day, days_in_month(year, month)), result);
}

bool timestamp_make(int64_t date, int64_t microseconds, int64_t *timestamp) {
    __int128 exact = (__int128)date * MICROS_PER_DAY + microseconds;
    *timestamp = (int64_t)exact;
    return *timestamp == exact;
}

int date_day_of_year(int32_t date) {
    return (int)(date - days_from_civil(civil_from_days(date).year, 1, 1)) + 1;
}

/* A week belongs to the year of its Thursday. */
int date_week_of_year(int32_t date, int32_t *week_year) {
    int64_t thursday = (int64_t)date - date_weekday(date) + 3;
    *week_year = civil_from_days((int32_t)MAX(MIN(thursday, INT32_MAX), INT32_MIN)).year;
    return (int)((thursday - days_from_civil(*week_year, 1, 1)) / 7) + 1;
}

int64_t interval_unit_size(IntervalUnit unit) {
    static const int64_t sizes[] = {
        12, 1, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
    return sizes[unit];
}
