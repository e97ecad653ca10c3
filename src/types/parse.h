/* Text to values, as CAST reads it; literals and CSV files go through the same functions. Each
 * ignores blanks and control characters around the value, reads no byte past `length`, and returns
 * false for anything else. The usual spellings take a short path. */
#ifndef PLANLAB_TYPES_PARSE_H
#define PLANLAB_TYPES_PARSE_H

#include "types/value.h"

bool parse_integer(const char *text, size_t length, int64_t *result);

typedef enum Parsed { PARSED, PARSED_MALFORMED, PARSED_OUT_OF_RANGE } Parsed;

/* Digits with an optional point and exponent, rounded to the type's scale. */
Parsed parse_decimal(const char *text, size_t length, Type type, Int128 *result);

/* The same with the smallest type that keeps each digit written: 0.050 is a decimal(3,3). */
Parsed parse_decimal_exactly(const char *text, size_t length, Type *type, Int128 *result);

/* yyyy, yyyy-[m]m or yyyy-[m]m-[d]d; after the last form and a space or T, anything may follow. */
bool parse_date(const char *text, size_t length, int32_t *result);

/* A date, then optionally [h]h[:[m]m[:[s]s[.ffffff][zone]]]. The zone is Z, UTC or an offset;
 * TYPE_TIMESTAMP_NTZ ignores it. */
bool parse_timestamp(const char *text, size_t length, TypeKind kind, int64_t *result);

/* Z, UTC, GMT, +h, +hh:mm, +hhmm, UTC+1 and the like, as microseconds ahead of UTC. */
bool parse_zone(const char *text, size_t length, int64_t *offset);

/* The quoted part of INTERVAL '1-2' YEAR TO MONTH or INTERVAL '1 02:03:04.5' DAY TO SECOND, in the
 * units of `type`; or that whole literal. */
bool parse_interval(const char *text, size_t length, Type type, int64_t *result);

/* Any type but an array, with its range checked. A string points into `text`. A boolean is true, t,
 * yes, y, 1 or an opposite. A double may be NaN, Inf or Infinity, or end in Java's f or d. */
Parsed parse_value(const char *text, size_t length, Type type, Value *result);

#endif
