/* The functions that aren't in the registry, because analysis turns them into something else. */
#include "analyze/analyze.h"
#include "analyze/resolver.h"

/* The casts come first. */
static const char *const names[] = {
    "bigint",     "binary",     "boolean",
    "date",       "decimal",    "double",
    "float",      "int",        "smallint",
    "string",     "timestamp",  "tinyint",
    "coalesce",   "decode",     "div",
    "equal_null", "explode",    "explode_outer",
    "extract",    "grouping",   "grouping_id",
    "if",         "ifnull",     "isnotnull",
    "isnull",     "mod",        "negative",
    "nullif",     "nullifzero", "nvl",
    "nvl2",       "posexplode", "posexplode_outer",
    "zeroifnull",
};

enum { CAST_COUNT = 12 };

static bool is_among_first(size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (name[0] == names[i][0] && strcmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool is_cast_function(Context *, const char *name) { return is_among_first(CAST_COUNT, name); }

bool is_syntax_function(Context *, const char *name) {
    return is_among_first(COUNT_OF(names), name);
}

StringList syntax_function_names(void) {
    return (StringList){(const char **)names, COUNT_OF(names)};
}
