/* Regular expressions, by PCRE2. The pattern is argument 1. */
#include "expr/functions/find.h"
#include "expr/functions/java_regex.h"
#include "expr/functions/library.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct Regex {
    pcre2_code *code;
    pcre2_match_data *match;
    Chars plain; /* the pattern, if it is mere text */
    bool is_machine_code;
    PCRE2_SIZE *offsets; /* of the last match: a start and an end for each group */
    uint32_t groups;
    size_t uses;
} Regex;

static void regex_free(void *argument) {
    Regex *regex = argument;
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
}

[[noreturn]] static void regex_fails(Invocation *call, Value pattern, int error) {
    PCRE2_UCHAR reason[200];
    pcre2_get_error_message(error, reason, sizeof reason);
    bool memory = error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED;
    raise_error_at(call->cx, call->span,
                   memory ? "OUT_OF_MEMORY" : "INVALID_PARAMETER_VALUE.PATTERN",
                   "`%s` can't use the pattern %s: %s.", call->function->name,
                   value_for_message(call->cx, call->types[1], pattern), (const char *)reason);
}

static bool is_mere_text(Chars pattern) {
    for (const char *at = pattern.at; at < pattern.end; at++) {
        if (strchr("\\^$.|?*+()[{", *at)) {
            return false;
        }
    }
    return pattern.at < pattern.end;
}

static void *compile_regex(Invocation *call, Chars text, const Value *arguments) {
    Regex *regex = NEW(call->cx, Regex);
    arena_defer(call->cx, call->cx->arena, regex_free, regex);
    /* As in Java, a carriage return ends a line too. What backtracking holds is no part of the
     * session's memory, so it has a limit of its own, in KiB. */
    Text source = text_make(call->cx);
    text_add(&source, "(*ANYCRLF)(*LIMIT_HEAP=65536)");
    add_java_regex(&source, text);
    int error = 0;
    PCRE2_SIZE offset = 0;
    regex->code = pcre2_compile((PCRE2_SPTR)source.data, source.length,
                                PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                                &error, &offset, nullptr);
    regex->match =
        regex->code ? pcre2_match_data_create_from_pattern(regex->code, nullptr) : nullptr;
    if (!regex->match) {
        regex_fails(call, arguments[1], regex->code ? PCRE2_ERROR_NOMEMORY : error);
    }
    regex->offsets = pcre2_get_ovector_pointer(regex->match);
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->groups);
    regex->plain = is_mere_text(text) ? text : (Chars){nullptr, nullptr};
    return regex;
}

/* The matches of a call's pattern in its text, one after another. */
typedef struct Search {
    Invocation *call;
    const Value *arguments;
    Regex *regex;
    Chars text;
    size_t next; /* where to go on */
} Search;

static Search search_begin(Invocation *call, const Value *arguments) {
    enum { USES_BEFORE_JIT = 20 };
    Regex *regex = compiled_once(call, &arguments[1].string, compile_regex, arguments);
    if (++regex->uses == USES_BEFORE_JIT) {
        regex->is_machine_code =
            !regex->plain.at && pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    }
    return (Search){call, arguments, regex, chars_in(&arguments[0]), 0};
}

/* As pcre2_match reports it. */
static int match_next(const Search *search) {
    Regex *regex = search->regex;
    Chars text = search->text;
    if (regex->plain.at) {
        const char *found = find_chars((Chars){text.at + search->next, text.end}, regex->plain);
        regex->offsets[0] = found ? (size_t)(found - text.at) : 0;
        regex->offsets[1] = regex->offsets[0] + chars_size(regex->plain);
        return found ? 1 : PCRE2_ERROR_NOMATCH;
    }
    PCRE2_SPTR subject = (PCRE2_SPTR)text.at;
    int status = regex->is_machine_code ? pcre2_jit_match(regex->code, subject, chars_size(text),
                                                          search->next, 0, regex->match, nullptr)
                                        : PCRE2_ERROR_JIT_STACKLIMIT;
    return status != PCRE2_ERROR_JIT_STACKLIMIT
               ? status
               : pcre2_match(regex->code, subject, chars_size(text), search->next, PCRE2_NO_JIT,
                             regex->match, nullptr);
}

static bool search_next(Search *search) {
    if (search->next > chars_size(search->text)) {
        return false;
    }
    int status = match_next(search);
    if (status == PCRE2_ERROR_NOMATCH) {
        return false;
    }
    if (status < 0) {
        regex_fails(search->call, search->arguments[1], status);
    }
    const PCRE2_SIZE *offsets = search->regex->offsets;
    search->next = offsets[1];
    if (offsets[0] == offsets[1]) {
        Chars rest = {search->text.at + offsets[1], search->text.end};
        search->next += rest.at < rest.end ? utf8_first_size(rest) : 1;
    }
    return true;
}

/* Empty if it took no part in the match. */
static Chars group(const Search *search, size_t number) {
    const PCRE2_SIZE *offsets = &search->regex->offsets[2 * number];
    const char *text = search->text.at;
    return offsets[0] == PCRE2_UNSET ? (Chars){text, text}
                                     : (Chars){text + offsets[0], text + offsets[1]};
}

static Chars group_in_argument(const Search *search) {
    int64_t number = integer_or(search->call, search->arguments, 2, 1);
    if (number < 0 || number > search->regex->groups) {
        invocation_fail(search->call, "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
                        "The group of `%s` must be from 0 to %u, not %lld.",
                        search->call->function->name, search->regex->groups, (long long)number);
    }
    return group(search, number);
}

SCALAR(rlike) {
    Search search = search_begin(call, arguments);
    return value_integer(search_next(&search));
}

SCALAR(count_matches) {
    int64_t count = 0;
    for (Search search = search_begin(call, arguments); search_next(&search);) {
        count++;
    }
    return value_integer(count);
}

SCALAR(first_match) {
    Search search = search_begin(call, arguments);
    bool found = search_next(&search) && chars_size(group(&search, 0)) > 0;
    return found ? chars_value(group(&search, 0)) : value_null();
}

SCALAR(match_position) {
    Search search = search_begin(call, arguments);
    return value_integer(
        search_next(&search) ? utf8_length((Chars){search.text.at, group(&search, 0).at}) + 1 : 0);
}

SCALAR(extract) {
    Search search = search_begin(call, arguments);
    return search_next(&search) ? chars_value(group_in_argument(&search))
                                : value_string(string_view("", 0));
}

typedef ARRAY(Value) Pieces;

/* In place, which is several times faster than pushing a finished Value. */
static inline void add_piece(Context *cx, Pieces *pieces, Chars piece) {
    if (pieces->count == pieces->capacity) {
        pieces->items = array_grow(cx, pieces->items, &pieces->capacity, sizeof(Value));
    }
    pieces->items[pieces->count].string = string_view(piece.at, chars_size(piece));
    pieces->items[pieces->count++].is_null = false;
}

SCALAR(extract_all) {
    Pieces items = {};
    for (Search search = search_begin(call, arguments); search_next(&search);) {
        add_piece(call->cx, &items, group_in_argument(&search));
    }
    return value_array(items.items, items.count);
}

/* After a `$`: as many digits as name a group, or a name in braces. Negative if there is none. */
static int64_t take_group_reference(const Search *search, Chars *rest) {
    int64_t number = 0;
    if (chars_take(rest, '{')) {
        const char *start = rest->at;
        const char *close = memchr(start, '}', chars_size(*rest));
        rest->at = close ? close + 1 : rest->end;
        const char *name =
            string_copy_bytes(search->call->cx, start, close ? (size_t)(close - start) : 0);
        return pcre2_substring_number_from_name(search->regex->code, (PCRE2_SPTR)name);
    }
    if (!chars_take_number(rest, 1, 1, &number) || number > search->regex->groups) {
        return -1;
    }
    while (rest->at < rest->end && ascii_is_digit(*rest->at) &&
           number * 10 + (*rest->at - '0') <= search->regex->groups) {
        number = number * 10 + (*rest->at++ - '0');
    }
    return number;
}

static bool add_replacement(Text *text, const Search *search, Chars rest) {
    while (rest.at < rest.end) {
        if (chars_take(&rest, '$')) {
            int64_t number = take_group_reference(search, &rest);
            if (number < 0) {
                return false;
            }
            text_add_bytes(text, group(search, number).at, chars_size(group(search, number)));
        } else if (chars_take(&rest, '\\') && rest.at == rest.end) {
            return false;
        } else {
            text_add_char(text, *rest.at++);
        }
    }
    return true;
}

SCALAR(replace_matches) {
    Search search = search_begin(call, arguments);
    const char *done = search.text.at;
    int64_t skipped = integer_or(call, arguments, 3, 1) - 1;
    search.text.at = utf8_skip(search.text, skipped);
    if ((skipped > 0 && search.text.at == search.text.end) || !search_next(&search)) {
        return arguments[0];
    }
    Text text = text_make(call->cx);
    do {
        text_add_bytes(&text, done, (size_t)(group(&search, 0).at - done));
        done = group(&search, 0).end;
        if (!add_replacement(&text, &search, chars_in(&arguments[2])) ||
            text.length > LONGEST_RESULT) {
            return invocation_fail(call, "INVALID_REGEXP_REPLACE",
                                   "The replacement %s names no group after a $, ends in a "
                                   "backslash, or makes the result too long.",
                                   value_for_message(call->cx, call->types[2], arguments[2]));
        }
    } while (search_next(&search));
    text_add_bytes(&text, done, (size_t)(search.text.end - done));
    return value_of_text(&text);
}

REFINE(refine_position) {
    const Value *position = signature_constant(signature, 3);
    return !position || position->integer > 0 ||
           signature_reject(cx, signature, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                            "The position of `%s` must be positive.", function->name);
}

/* An empty match at the start cuts nothing off, nor does the empty pattern at the end. */
SCALAR(split) {
    Search search = search_begin(call, arguments);
    int64_t limit = integer_or(call, arguments, 2, -1);
    Pieces items = {};
    const char *start = search.text.at;
    while ((limit <= 0 || (int64_t)items.count + 1 < limit) && search_next(&search)) {
        Chars match = group(&search, 0);
        if (match.end > search.text.at &&
            (match.at < search.text.end || arguments[1].string.length > 0)) {
            add_piece(call->cx, &items, (Chars){start, match.at});
            start = match.end;
        }
    }
    add_piece(call->cx, &items, (Chars){start, search.text.end});
    return value_array(items.items, items.count);
}

// clang-format off
const Function regex_functions[] = {
    FUNCTION("rlike", "string, string -> boolean", rlike, STRICT | FAILS, .aliases = "regexp regexp_like",
             .can_fail = fails_on_pattern),
    FUNCTION("regexp_count", "string, string -> int", count_matches, STRICT | FAILS, .can_fail = fails_on_pattern),
    FUNCTION("regexp_substr", "string, string -> string", first_match, PARTIAL | FAILS, .can_fail = fails_on_pattern),
    FUNCTION("regexp_instr", "string, string, int? -> int", match_position, STRICT | FAILS, .can_fail = fails_on_pattern),
    FUNCTION("regexp_extract", "string, string, int? -> string", extract, STRICT | FAILS),
    FUNCTION("regexp_extract_all", "string, string, int? -> [string]", extract_all, STRICT | FAILS),
    FUNCTION("regexp_replace", "string, string, string, int!? -> string", replace_matches, STRICT | FAILS,
             .refine = refine_position),
    FUNCTION("split", "string, string, int? -> [string]", split, STRICT | FAILS, .can_fail = fails_on_pattern),
    {},
};
// clang-format on
