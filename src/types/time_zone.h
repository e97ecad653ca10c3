/* Time zones that a query names. The session's own is always UTC. */
#ifndef PLANLAB_TYPES_TIME_ZONE_H
#define PLANLAB_TYPES_TIME_ZONE_H

#include "types/function.h"

typedef struct TimeZone TimeZone;

/* An offset as `parse_zone` reads it, or a region of the system's database, such as Europe/Berlin.
 * NULL if there is no such zone. */
const TimeZone *time_zone_for_call(Invocation *call, String name);

/* The microseconds that the zone is ahead of UTC at a moment. */
int64_t time_zone_offset(const TimeZone *zone, int64_t timestamp);

/* The same when its clocks show `local`. Where they skip or repeat it, the offset before counts. */
int64_t time_zone_local_offset(const TimeZone *zone, int64_t local);

/* Turns a time by the clocks of the named zone into the call's type, which ignores the zone if it
 * is TIMESTAMP_NTZ. False if there is no such zone, or on overflow. */
bool time_zone_apply(Invocation *call, Chars name, int64_t *timestamp);

#endif
