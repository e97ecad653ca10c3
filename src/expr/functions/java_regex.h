/* Spark's regular expressions are Java's, and planlab runs them with PCRE2. */
#ifndef PLANLAB_EXPR_FUNCTIONS_JAVA_REGEX_H
#define PLANLAB_EXPR_FUNCTIONS_JAVA_REGEX_H

#include "types/characters.h"

/* Adds the pattern as PCRE2 spells it. A mistake in it stays one, for PCRE2 to report. */
void add_java_regex(Text *text, Chars pattern);

#endif
