/* Reads the system's zone files (RFC 8536): a list of changes, then a yearly rule for later times.
 * The C library can't serve here, since its zone is one setting for the whole process. */
#include "types/time_zone.h"

#include "base/map.h"
#include "base/system.h"
#include "types/calendar.h"
#include "types/parse.h"

#include <sys/stat.h>

/* Such as the last Sunday of March at 2:00, by the clocks before the change. */
typedef struct YearlyChange {
    int64_t month, week, weekday, time;
} YearlyChange;

struct TimeZone {
    String name;
    size_t count;
    int64_t *changes; /* in seconds since 1970 */
    int64_t *offsets; /* before each change, and after the last */

    bool has_rule;
    int64_t standard, summer;
    YearlyChange start, end;
};

/* ---- The rule, as in "CET-1CEST,M3.5.0,M10.5.0/3" ---- */

static void skip_name(Chars *rest) {
    bool quoted = chars_take(rest, '<');
    while (rest->at < rest->end && (quoted ? *rest->at != '>' : ascii_is_letter(*rest->at))) {
        rest->at++;
    }
    chars_take(rest, '>');
}

static int64_t take_time(Chars *rest) {
    bool negative = chars_take_sign(rest);
    int64_t time = 0;
    for (IntervalUnit unit = UNIT_HOUR;
         unit <= UNIT_SECOND && (unit == UNIT_HOUR || chars_take(rest, ':')); unit++) {
        int64_t number = 0;
        chars_take_number(rest, 0, 3, &number);
        time += number * interval_unit_size(unit);
    }
    return negative ? -time : time;
}

static bool take_change(Chars *rest, YearlyChange *change) {
    bool valid = chars_take_word(rest, ",M") && chars_take_number(rest, 1, 2, &change->month) &&
                 chars_take(rest, '.') && chars_take_number(rest, 1, 1, &change->week) &&
                 chars_take(rest, '.') && chars_take_number(rest, 1, 1, &change->weekday);
    change->time = chars_take(rest, '/') ? take_time(rest) : 2 * MICROS_PER_HOUR;
    return valid && change->month >= 1 && change->month <= 12;
}

static void read_rule(Chars rest, TimeZone *zone) {
    chars_take(&rest, '\n');
    skip_name(&rest);
    zone->standard = -take_time(&rest);
    skip_name(&rest);
    zone->summer = rest.at < rest.end && *rest.at != ',' ? -take_time(&rest)
                                                         : zone->standard + MICROS_PER_HOUR;
    zone->has_rule = take_change(&rest, &zone->start) && take_change(&rest, &zone->end);
}

/* Week 5 is the last, and weekdays count from Sunday. */
static Int128 moment_of(YearlyChange change, int32_t year, int64_t offset) {
    int64_t first = days_from_civil(year, (int)change.month, 1);
    int64_t days = (change.weekday - date_weekday(first + 1) + 7) % 7 + 7 * (change.week - 1);
    days -= days >= days_in_month(year, (int)change.month) ? 7 : 0;
    return (Int128)(first + days) * MICROS_PER_DAY + change.time - offset;
}

/* ---- The file ---- */

static int64_t big_endian(const char *bytes, size_t size) {
    return (int64_t)__builtin_bswap64(load_few_bytes(bytes, size)) >> (64 - 8 * size);
}

typedef struct Block {
    const char *times, *kind_numbers, *kinds;
    size_t time_count, kind_count;
} Block;

enum { HEADER_SIZE = 44, KIND_SIZE = 6 };

/* A header and its data. The first block has times of 4 bytes, and the second of 8. */
static bool take_block(Chars *rest, size_t time_size, Block *block) {
    if (chars_size(*rest) < HEADER_SIZE || memcmp(rest->at, "TZif", 4) != 0) {
        return false;
    }
    size_t item_sizes[] = {1, 1, time_size + 4, time_size + 1, KIND_SIZE, 1};
    size_t counts[COUNT_OF(item_sizes)];
    size_t size = HEADER_SIZE;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        counts[i] = (uint32_t)big_endian(rest->at + 20 + 4 * i, 4);
        size += counts[i] * item_sizes[i];
    }
    if (size > chars_size(*rest) || counts[4] == 0) {
        return false;
    }
    const char *times = rest->at + HEADER_SIZE;
    *block = (Block){times, times + counts[3] * time_size, times + counts[3] * (time_size + 1),
                     counts[3], counts[4]};
    rest->at += size;
    return true;
}

static bool read_zone_file(Context *cx, Arena *arena, Chars rest, TimeZone *zone) {
    Block block;
    if (!take_block(&rest, 4, &block) || !take_block(&rest, 8, &block)) {
        return false;
    }
    zone->count = block.time_count;
    zone->changes = arena_allocate(cx, arena, zone->count * sizeof(int64_t));
    zone->offsets = arena_allocate(cx, arena, (zone->count + 1) * sizeof(int64_t));
    for (size_t i = 0; i <= zone->count; i++) {
        size_t kind = i == 0 ? 0 : (unsigned char)block.kind_numbers[i - 1];
        if (kind >= block.kind_count) {
            return false;
        }
        zone->offsets[i] = big_endian(block.kinds + kind * KIND_SIZE, 4) * MICROS_PER_SECOND;
        if (i < zone->count) {
            zone->changes[i] = big_endian(block.times + 8 * i, 8);
        }
    }
    read_rule(rest, zone);
    return true;
}

/* ---- Names ---- */

/* Java's abbreviations, which Spark accepts too. */
static const char *full_name(const char *name) {
    // clang-format off
    static const char *const names[][2] = {
        {"ACT", "Australia/Darwin"},     {"AET", "Australia/Sydney"},    {"AGT", "America/Argentina/Buenos_Aires"},
        {"ART", "Africa/Cairo"},         {"AST", "America/Anchorage"},   {"BET", "America/Sao_Paulo"},
        {"BST", "Asia/Dhaka"},           {"CAT", "Africa/Harare"},       {"CNT", "America/St_Johns"},
        {"CST", "America/Chicago"},      {"CTT", "Asia/Shanghai"},       {"EAT", "Africa/Addis_Ababa"},
        {"ECT", "Europe/Paris"},         {"EST", "Etc/GMT+5"},           {"HST", "Etc/GMT+10"},
        {"IST", "Asia/Kolkata"},         {"JST", "Asia/Tokyo"},          {"IET", "America/Indiana/Indianapolis"},
        {"MIT", "Pacific/Apia"},         {"MST", "Etc/GMT+7"},           {"NET", "Asia/Yerevan"},
        {"NST", "Pacific/Auckland"},     {"PLT", "Asia/Karachi"},        {"PNT", "America/Phoenix"},
        {"PRT", "America/Puerto_Rico"},  {"PST", "America/Los_Angeles"}, {"SST", "Pacific/Guadalcanal"},
        {"VST", "Asia/Ho_Chi_Minh"}};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i][0]) == 0) {
            return names[i][1];
        }
    }
    return name;
}

/* Empty if there is no such region. With no dot in it, a name can't lead out of the folder. Those
 * that start with a small letter, such as "localtime", are the system's own. */
static Text region_file(Context *cx, Chars name) {
    bool valid = name.at < name.end && *name.at >= 'A' && *name.at <= 'Z';
    for (const char *at = name.at; valid && at < name.end; at++) {
        valid = ascii_is_letter(*at) || ascii_is_digit(*at) || (*at && strchr("/_+-", *at));
    }
    if (!valid) {
        return text_make(cx);
    }
    const char *path = string_format(cx, "/usr/share/zoneinfo/%s",
                                     full_name(string_copy_bytes(cx, name.at, chars_size(name))));
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? file_read(cx, path)
                                                               : text_make(cx);
}

static bool time_zone_load(Context *cx, Arena *arena, Chars name, TimeZone *zone) {
    int64_t offset = 0;
    if (parse_zone(name.at, chars_size(name), &offset)) {
        zone->offsets = arena_allocate(cx, arena, sizeof offset);
        zone->offsets[0] = offset;
        return true;
    }
    Text file = region_file(cx, name);
    return file.length > 0 &&
           read_zone_file(cx, arena, (Chars){file.data, file.data + file.length}, zone);
}

const TimeZone *time_zone_for_call(Invocation *call, String name) {
    Context *cx = call->cx;
    uint64_t hash = string_hash(&name);
    TimeZone *zone = call->zones ? map_get(call->zones, hash) : nullptr;
    if (zone && string_equal(&zone->name, &name)) {
        return zone;
    }
    TimeZone loaded = {};
    if (!time_zone_load(cx, call->lasting, chars_of(&name), &loaded)) {
        return nullptr;
    }
    Arena *scratch = use_arena(cx, call->lasting);
    call->zones = call->zones ? call->zones : NEW(cx, Map);
    zone = NEW(cx, TimeZone);
    *zone = loaded;
    zone->name = value_copy(cx, cx->arena, type_of(TYPE_STRING), value_string(name)).string;
    map_put(cx, call->zones, hash, zone);
    cx->arena = scratch;
    return zone;
}

/* ---- Offsets ---- */

int64_t time_zone_offset(const TimeZone *zone, int64_t timestamp) {
    int64_t seconds = floor_divide(timestamp, MICROS_PER_SECOND);
    size_t passed = 0;
    for (size_t end = zone->count; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (zone->changes[middle] <= seconds) {
            passed = middle + 1;
        } else {
            end = middle;
        }
    }
    if (passed < zone->count || !zone->has_rule) {
        return zone->offsets[passed];
    }
    int32_t year = civil_from_days(timestamp_date(timestamp)).year;
    Int128 start = moment_of(zone->start, year, zone->standard);
    Int128 end = moment_of(zone->end, year, zone->summer);
    bool summer =
        start < end ? timestamp >= start && timestamp < end : timestamp >= start || timestamp < end;
    return summer ? zone->summer : zone->standard;
}

int64_t time_zone_local_offset(const TimeZone *zone, int64_t local) {
    local = MAX(MIN(local, INT64_MAX / 2), INT64_MIN / 2);
    int64_t before = time_zone_offset(zone, local - MICROS_PER_DAY);
    int64_t after = time_zone_offset(zone, local + MICROS_PER_DAY);
    bool changed = time_zone_offset(zone, local - before) != before &&
                   time_zone_offset(zone, local - after) == after;
    return changed ? after : before;
}

bool time_zone_apply(Invocation *call, Chars name, int64_t *timestamp) {
    const TimeZone *zone = time_zone_for_call(call, chars_value(name).string);
    return zone && (call->result.kind == TYPE_TIMESTAMP_NTZ ||
                    !ckd_sub(timestamp, *timestamp, time_zone_local_offset(zone, *timestamp)));
}
