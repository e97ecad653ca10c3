/* Spark's datetime patterns, such as "dd/MM/yyyy HH:mm", for writing and for reading. */
#ifndef PLANLAB_TYPES_DATE_PATTERN_H
#define PLANLAB_TYPES_DATE_PATTERN_H

#include "types/characters.h"

typedef struct DatePattern DatePattern; /* immutable, so threads may share one */

/* Raises an error for a bad pattern, and if `for_parsing` for a letter that can only be written. */
const DatePattern *date_pattern_compile(Context *cx, const char *text, size_t length,
                                        bool for_parsing);

void date_pattern_format(const DatePattern *pattern, int64_t timestamp, Text *text);

/* False unless the whole text matches. Missing fields are those of 1970-01-01 00:00:00. The time is
 * by the clocks of `zone`, which is the part of the text that names one, or empty. */
bool date_pattern_parse_local(const DatePattern *pattern, Chars text, int64_t *timestamp,
                              Chars *zone);

/* The same in UTC. Any zone has to be an offset. */
bool date_pattern_parse(const DatePattern *pattern, const char *text, size_t length,
                        int64_t *timestamp);

#endif
