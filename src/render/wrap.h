/* Breaking a line of a plan where it reads best. */
#ifndef PLANLAB_RENDER_WRAP_H
#define PLANLAB_RENDER_WRAP_H

#include "base/text.h"

/* The bytes that fit in `width` columns; at least one character. */
size_t fitting_length(const char *string, size_t width);

/* The bytes of the next line: up to a space, or past a comma or parenthesis, if there is one. */
size_t wrapped_length(const char *string, size_t width);

/* A copy whose control characters are escapes. */
const char *printable(Context *cx, const char *string);

static inline size_t width_of(const char *string) { return string_width(string, strlen(string)); }

#endif
