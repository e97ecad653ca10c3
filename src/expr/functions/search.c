/* Functions that look for one string in another. */
#include "expr/functions/find.h"
#include "expr/functions/library.h"

#include "base/map.h"

enum { AT_START, AT_END, ANYWHERE };

/* The first four bytes are in place, so most strings are told apart without following a pointer. */
static inline bool starts_with(const String *string, const String *prefix) {
    uint32_t mask = prefix->length < 4 ? (1U << 8 * prefix->length) - 1 : UINT32_MAX;
    bool likely =
        (((string->head ^ prefix->head) >> 32 & mask) == 0) & (string->length >= prefix->length);
    if (prefix->length <= 4 || !likely) {
        return likely;
    }
    return bytes_equal(string_data(string), string_data(prefix), prefix->length);
}

ALWAYS_INLINE bool occurs(int where, const String *string, const String *part) {
    if (where == AT_START) {
        return starts_with(string, part);
    }
    if (where == AT_END) {
        return string->length >= part->length &&
               bytes_equal(chars_of(string).end - part->length, string_data(part), part->length);
    }
    return find_chars(chars_of(string), chars_of(part)) != nullptr;
}

SCALAR(has_part) {
    return value_integer(occurs(variant_of(call), &arguments[0].string, &arguments[1].string));
}

ALWAYS_INLINE void test_rows(KernelCall *kernel, int where) {
    const String *strings = kernel->operands->values;
    const String part = *string_at(&kernel->operands[1], 0);
    uint8_t *out = kernel->result.values;
    FOR_SELECTED(row, kernel->selection, out[row] = occurs(where, &strings[row], &part));
}

VECTORIZED static bool has_part_kernel(KernelCall *kernel) {
    if (kernel->operands[1].encoding != ENCODING_CONSTANT) {
        return false;
    }
    switch (variant_of(&kernel->call)) {
    case AT_START:
        test_rows(kernel, AT_START);
        break;
    case AT_END:
        test_rows(kernel, AT_END);
        break;
    default:
        test_rows(kernel, ANYWHERE);
    }
    return true;
}

/* The variant is the position of the argument to search in. */
SCALAR(locate) {
    if (arguments[0].is_null || arguments[1].is_null) {
        return call->count > 2 && arguments[2].is_null ? value_integer(0) : value_null();
    }
    Chars text = chars_in(&arguments[variant_of(call)]);
    Chars wanted = chars_in(&arguments[!variant_of(call)]);
    int64_t start = call->count < 3 ? 1 : arguments[2].is_null ? 0 : arguments[2].integer;
    if (start < 1 || wanted.at == wanted.end) {
        return value_integer(start >= 1);
    }
    const char *found = find_chars((Chars){utf8_skip(text, start - 1), text.end}, wanted);
    return value_integer(found ? utf8_length((Chars){text.at, found}) + 1 : 0);
}

/* Takes the text up to the next delimiter, which isn't empty. After the last part `at` is NULL. */
static inline Chars take_part(Chars *rest, Chars delimiter) {
    const char *found = find_chars(*rest, delimiter);
    Chars part = {rest->at, found ? found : rest->end};
    rest->at = found ? found + chars_size(delimiter) : nullptr;
    return part;
}

static int64_t count_parts(Chars text, Chars delimiter) {
    int64_t count = 0;
    for (; text.at; count++) {
        take_part(&text, delimiter);
    }
    return count;
}

SCALAR(replace) {
    Chars rest = chars_in(&arguments[0]);
    Chars old = chars_in(&arguments[1]);
    Chars new = call->count > 2 ? chars_in(&arguments[2]) : (Chars){old.at, old.at};
    if (old.at == old.end || !find_chars(rest, old)) {
        return arguments[0];
    }
    uint64_t size = chars_size(rest);
    if (chars_size(new) > chars_size(old)) {
        size += (count_parts(rest, old) - 1) * (chars_size(new) - chars_size(old));
    }
    char *start = string_space(call, size);
    char *out = start;
    while (rest.at) {
        Chars part = take_part(&rest, old);
        out = mempcpy(out, part.at, chars_size(part));
        out = rest.at ? mempcpy(out, new.at, chars_size(new)) : out;
    }
    return chars_value((Chars){start, out});
}

SCALAR(split_part) {
    Chars rest = chars_in(&arguments[0]);
    Chars delimiter = chars_in(&arguments[1]);
    int64_t number = arguments[2].integer;
    Value nothing = value_string(string_view("", 0));
    if (number == 0) {
        return invocation_fail(call, "INVALID_INDEX_OF_ZERO",
                               "Parts count from 1, or from -1 at the end.");
    }
    if (delimiter.at == delimiter.end) {
        return number == 1 || number == -1 ? arguments[0] : nothing;
    }
    number += number < 0 ? count_parts(rest, delimiter) + 1 : 0;
    for (; number > 1 && rest.at; number--) {
        take_part(&rest, delimiter);
    }
    return number == 1 && rest.at ? chars_value(take_part(&rest, delimiter)) : nothing;
}

CAN_FAIL(part_can_be_zero) {
    const Value *number = signature_constant(signature, 2);
    return !number || number->integer == 0;
}

/* Delimiters may overlap here. */
SCALAR(substring_index) {
    Chars text = chars_in(&arguments[0]);
    Chars delimiter = chars_in(&arguments[1]);
    size_t size = chars_size(delimiter);
    int64_t count = arguments[2].integer;
    if (count == 0 || size == 0) {
        return chars_value((Chars){text.at, text.at});
    }
    for (const char *at = text.at; count > 0 && (at = find_chars((Chars){at, text.end}, delimiter));
         at++) {
        if (--count == 0) {
            return chars_value((Chars){text.at, at});
        }
    }
    for (const char *end = text.end; count < 0 && (size_t)(end - text.at) >= size; end--) {
        if (bytes_equal(end - size, delimiter.at, size) && ++count == 0) {
            return chars_value((Chars){end, text.end});
        }
    }
    return arguments[0];
}

SCALAR(find_in_set) {
    const char *comma = ",";
    Chars rest = chars_in(&arguments[1]);
    for (int64_t position = 1; rest.at; position++) {
        Value item = chars_value(take_part(&rest, (Chars){comma, comma + 1}));
        if (string_equal(&item.string, &arguments[0].string)) {
            return value_integer(position);
        }
    }
    return value_integer(0);
}

/* ---- translate ---- */

/* For each character, the text that replaces it; ASCII ones are indexed directly. */
typedef struct Translation {
    Chars *ascii[128];
    Map others;
} Translation;

static Chars take_character(Chars *chars) {
    const char *start = chars->at;
    chars->at += start < chars->end ? utf8_first_size(*chars) : 0;
    return (Chars){start, chars->at};
}

static Chars *replacement(const Translation *translation, Chars character) {
    uint64_t key = load_few_bytes(character.at, chars_size(character));
    return key < 128 ? translation->ascii[key] : map_get(&translation->others, key);
}

/* `text` holds the characters to find and then those to put in. */
static void *compile_translation(Invocation *call, Chars text, const Value *arguments) {
    Translation *translation = NEW(call->cx, Translation);
    Chars from = {text.at + sizeof(uint32_t),
                  text.at + sizeof(uint32_t) + arguments[1].string.length};
    Chars to = {from.end, text.end};
    while (from.at < from.end) {
        Chars character = take_character(&from);
        Chars *other = NEW(call->cx, Chars);
        *other = take_character(&to);
        uint64_t key = load_few_bytes(character.at, chars_size(character));
        if (replacement(translation, character)) {
            continue;
        }
        if (key < 128) {
            translation->ascii[key] = other;
        } else {
            map_put(call->cx, &translation->others, key, other);
        }
    }
    return translation;
}

SCALAR(translate) {
    Text key = text_make(call->cx);
    text_add_bytes(&key, (const char *)&arguments[1].string.length, sizeof(uint32_t));
    value_format(&key, call->types[1], arguments[1]);
    value_format(&key, call->types[2], arguments[2]);
    Value both = value_of_text(&key);
    const Translation *translation =
        compiled_once(call, &both.string, compile_translation, arguments);

    Chars rest = chars_in(&arguments[0]);
    char *start =
        string_space(call, chars_size(rest) * (string_is_ascii(&arguments[2].string) ? 1 : 4));
    char *out = start;
    while (rest.at < rest.end) {
        Chars character = take_character(&rest);
        const Chars *other = replacement(translation, character);
        for (character = other ? *other : character; character.at < character.end;) {
            *out++ = *character.at++;
        }
    }
    return chars_value((Chars){start, out});
}

/* ---- Edit distance ---- */

SCALAR(levenshtein) {
    Chars right = chars_in(&arguments[1]);
    int32_t *points = NEW_UNINITIALIZED(call->cx, int32_t, chars_size(right));
    int64_t *costs = NEW_UNINITIALIZED(call->cx, int64_t, chars_size(right) + 1);
    size_t count = 0;
    for (costs[0] = 0; right.at < right.end; count++) {
        points[count] = take_code_point(&right);
        costs[count + 1] = (int64_t)count + 1;
    }
    for (Chars left = chars_in(&arguments[0]); left.at < left.end;) {
        check_cancelled(call->cx);
        int32_t point = take_code_point(&left);
        int64_t diagonal = costs[0]++;
        for (size_t i = 0; i < count; i++) {
            int64_t cost = MIN(MIN(costs[i], costs[i + 1]) + 1, diagonal + (point != points[i]));
            diagonal = costs[i + 1];
            costs[i + 1] = cost;
        }
    }
    return value_integer(costs[count] > integer_or(call, arguments, 2, INT64_MAX) ? -1
                                                                                  : costs[count]);
}

#define HAS_PART(name, where)                                                                      \
    FUNCTION(name, "=binary, =binary -> boolean; string, string -> boolean", has_part, STRICT,     \
             .variant = (where), .kernel = has_part_kernel)

// clang-format off
const Function search_functions[] = {
    HAS_PART("startswith", AT_START),
    HAS_PART("endswith", AT_END),
    HAS_PART("contains", ANYWHERE),
    FUNCTION("instr", "string, string -> int", locate, STRICT, .variant = 0),
    FUNCTION("locate", "string, string, int? -> int", locate, TRAIT_ADDS_NO_NULL, .aliases = "position", .variant = 1),
    FUNCTION("replace", "string, string, string? -> string", replace, STRICT),
    FUNCTION("split_part", "string, string, int -> string", split_part, STRICT | FAILS, .can_fail = part_can_be_zero),
    FUNCTION("substring_index", "string, string, int -> string", substring_index, STRICT),
    FUNCTION("find_in_set", "string, string -> int", find_in_set, STRICT),
    FUNCTION("translate", "string, string, string -> string", translate, STRICT),
    FUNCTION("levenshtein", "string, string, int? -> int", levenshtein, STRICT),
    {},
};
// clang-format on
