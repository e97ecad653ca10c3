/* Measuring, cutting and joining strings. On binary values a character is a byte. */
#include "expr/functions/library.h"

static bool is_bytewise(const Invocation *call, const String *string) {
    return call->types[0].kind == TYPE_BINARY || string_is_ascii(string);
}

static int64_t length_of(const Invocation *call, const String *string) {
    return is_bytewise(call, string) ? string->length : utf8_length(chars_of(string));
}

SCALAR(length) { return value_integer(length_of(call, &arguments[0].string)); }

static bool length_kernel(KernelCall *kernel) {
    int32_t *out = kernel->result.values;
    const String *strings = kernel->operands->values;
    FOR_SELECTED(row, kernel->selection,
                 out[row] = (int32_t)length_of(&kernel->call, &strings[row]));
    return true;
}

/* The variant counts the units in a byte. */
SCALAR(size_in_units) {
    return value_integer((int32_t)(arguments[0].string.length * variant_of(call)));
}

/* ---- Substrings ---- */

/* The characters from `start` up to `end`, counted from 0 and clipped. */
static inline Chars characters_between(const Invocation *call, const String *string, int64_t start,
                                       int64_t end) {
    Chars chars = chars_of(string);
    start = MIN(MAX(start, 0), string->length);
    end = MIN(MAX(end, start), string->length);
    bool bytewise = call->types[0].kind == TYPE_BINARY ||
                    (string->length <= STRING_INLINE ? string_is_ascii(string)
                                                     : bytes_are_ascii(chars.at, end));
    if (bytewise) {
        return (Chars){chars.at + start, chars.at + end};
    }
    chars.at = utf8_skip(chars, start);
    chars.end = utf8_skip(chars, end - start);
    return chars;
}

/* A position counts from 1, or from the end if it is negative. */
static inline Chars substring_of(const Invocation *call, const String *string, int64_t position,
                                 int64_t count) {
    int64_t start = position > 0   ? position - 1
                    : position < 0 ? length_of(call, string) + position
                                   : 0;
    return characters_between(call, string, start, start + count);
}

enum { CUT_AT, CUT_LEFT, CUT_RIGHT };

static inline Chars cut_string(const Invocation *call, const String *string, int64_t number,
                               int64_t count) {
    switch (variant_of(call)) {
    case CUT_AT:
        return substring_of(call, string, number, count);
    case CUT_LEFT:
        return substring_of(call, string, 1, number);
    default:
        return substring_of(call, string, -number, number);
    }
}

SCALAR(cut) {
    return chars_value(cut_string(call, &arguments[0].string, arguments[1].integer,
                                  integer_or(call, arguments, 2, INT32_MAX)));
}

static bool cut_kernel(KernelCall *kernel) {
    const Vector *operands = kernel->operands;
    const Invocation call = kernel->call;
    if (operands[1].encoding != ENCODING_CONSTANT ||
        operands[call.count - 1].encoding != ENCODING_CONSTANT) {
        return false;
    }
    int64_t number = integer_at(&operands[1], 0);
    int64_t count = call.count > 2 ? integer_at(&operands[2], 0) : INT32_MAX;
    const String *strings = operands->values;
    String *out = kernel->result.values;
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        Chars part = cut_string(&call, &strings[row], number, count);
        out[row] = string_view(part.at, chars_size(part));
    }
    kernel->result.stable = operands->stable;
    return true;
}

/* ---- Trimming: the variant tells the ends ---- */

enum { TRIM_LEFT = 1, TRIM_RIGHT = 2 };

static bool has_character(Chars set, const char *character, size_t size) {
    return memmem(set.at, chars_size(set), character, size) != nullptr;
}

static inline Chars without_spaces(Chars chars, int ends) {
    while (ends & TRIM_LEFT && chars.at < chars.end && *chars.at == ' ') {
        chars.at++;
    }
    while (ends & TRIM_RIGHT && chars.at < chars.end && chars.end[-1] == ' ') {
        chars.end--;
    }
    return chars;
}

SCALAR(trim) {
    Chars chars = chars_in(&arguments[0]);
    if (call->count == 1) {
        return chars_value(without_spaces(chars, variant_of(call)));
    }
    Chars set = chars_in(&arguments[1]);
    while (variant_of(call) & TRIM_LEFT && chars.at < chars.end &&
           has_character(set, chars.at, utf8_first_size(chars))) {
        chars.at += utf8_first_size(chars);
    }
    while (variant_of(call) & TRIM_RIGHT && chars.at < chars.end &&
           has_character(set, utf8_last(chars), (size_t)(chars.end - utf8_last(chars)))) {
        chars.end = utf8_last(chars);
    }
    return chars_value(chars);
}

/* ---- Joining ---- */

static Value joined(Invocation *call, const Chars *parts, size_t count) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += chars_size(parts[i]);
    }
    char *start = string_space(call, size);
    char *out = start;
    for (size_t i = 0; i < count; i++) {
        out = mempcpy(out, parts[i].at, chars_size(parts[i]));
    }
    return chars_value((Chars){start, out});
}

SCALAR(concat) {
    if (call->result.kind == TYPE_ARRAY) {
        return concat_arrays(call, arguments);
    }
    Chars *parts = NEW_UNINITIALIZED(call->cx, Chars, call->count);
    for (size_t i = 0; i < call->count; i++) {
        parts[i] = chars_in(&arguments[i]);
    }
    return joined(call, parts, call->count);
}

/* A short part is copied with all its padding, which the next part overwrites. */
static bool concat_kernel(KernelCall *kernel) {
    if (kernel->result.type.kind == TYPE_ARRAY) {
        return false;
    }
    const Vector *operands = kernel->operands;
    size_t count = kernel->call.count;
    uint64_t size = STRING_INLINE;
    for (size_t i = 0; i < count; i++) {
        FOR_SELECTED(row, kernel->selection, size += string_at(&operands[i], row)->length);
    }
    if (size > LONGEST_RESULT) {
        return false;
    }
    char *space = allocate(kernel->call.cx, size);
    String *out = kernel->result.values;
    for (size_t nth = 0; nth < kernel->selection.count; nth++) {
        size_t row = selected_row(kernel->selection, nth);
        char *start = space;
        for (size_t i = 0; i < count; i++) {
            const String *part = string_at(&operands[i], row);
            if (part->length <= STRING_INLINE) {
                memcpy(space, part->bytes, STRING_INLINE);
            } else {
                memcpy(space, part->pointer, part->length);
            }
            space += part->length;
        }
        out[row] = (String){.head = (uint64_t)(space - start), .pointer = start};
    }
    /* Reading the bytes back in a later pass spares waiting for the stores. */
    FOR_SELECTED(row, kernel->selection, out[row] = string_view(out[row].pointer, out[row].length));
    return true;
}

REFINE(refine_concat) {
    return signature->result.kind != TYPE_VOID || widen_arguments(cx, function, signature);
}

REFINE(refine_concat_ws) {
    for (size_t i = 1; i < signature->count; i++) {
        Type string = type_of(TYPE_STRING);
        signature->wanted[i] =
            signature->given[i].kind == TYPE_ARRAY ? type_array_of(string) : string;
    }
    return true;
}

SCALAR(concat_ws) {
    if (arguments[0].is_null) {
        return value_null();
    }
    ARRAY(Chars) parts = {};
    for (size_t i = 1; i < call->count; i++) {
        bool many = call->types[i].kind == TYPE_ARRAY && !arguments[i].is_null;
        Array items = many ? arguments[i].array : (Array){&arguments[i], 1};
        for (size_t j = 0; j < items.count; j++) {
            if (!items.items[j].is_null) {
                PUSH(call->cx, parts, chars_in(&items.items[j]));
                PUSH(call->cx, parts, chars_in(&arguments[0]));
            }
        }
    }
    return joined(call, parts.items, parts.count - (parts.count > 0));
}

static Chars repeated(Invocation *call, Chars chars, int64_t times) {
    size_t size = chars_size(chars) * (uint64_t)MAX(times, 0);
    char *start = string_space(call, size);
    for (size_t done = 0; done < size; done += done ? done : chars_size(chars)) {
        memcpy(start + done, done ? start : chars.at,
               done ? MIN(done, size - done) : chars_size(chars));
    }
    return (Chars){start, start + size};
}

static Chars one_byte(const char *byte) { return (Chars){byte, byte + 1}; }

SCALAR(repeat) {
    return chars_value(repeated(call, chars_in(&arguments[0]), arguments[1].integer));
}
SCALAR(space) { return chars_value(repeated(call, one_byte(" "), arguments[0].integer)); }

/* The variant is where the string goes: 0 before the padding, 1 after it. */
SCALAR(pad) {
    const String *string = &arguments[0].string;
    Value filler = call->count > 2
                       ? arguments[2]
                       : chars_value(one_byte(call->result.kind == TYPE_BINARY ? "" : " "));
    int64_t missing = arguments[1].integer - length_of(call, string);
    if (missing <= 0 || filler.string.length == 0) {
        return chars_value(characters_between(call, string, 0, arguments[1].integer));
    }
    int64_t each = length_of(call, &filler.string);
    Chars parts[3];
    parts[variant_of(call) ? 2 : 0] = chars_of(string);
    parts[!variant_of(call)] = repeated(call, chars_in(&filler), missing / each);
    parts[!variant_of(call) + 1] = characters_between(call, &filler.string, 0, missing % each);
    return joined(call, parts, 3);
}

SCALAR(overlay) {
    const String *string = &arguments[0].string;
    int64_t position = arguments[2].integer;
    int64_t count = integer_or(call, arguments, 3, -1);
    count = count < 0 ? length_of(call, &arguments[1].string) : count;
    Chars parts[] = {substring_of(call, string, 1, position - 1), chars_in(&arguments[1]),
                     substring_of(call, string, position + count, INT32_MAX)};
    return joined(call, parts, 3);
}

SCALAR(reverse) {
    if (call->result.kind == TYPE_ARRAY) {
        return reverse_array(call, arguments);
    }
    Chars chars = chars_in(&arguments[0]);
    char *start = string_space(call, chars_size(chars));
    Chars result = {start, start + chars_size(chars)};
    for (uint64_t word = 0;
         chars_size(chars) >= sizeof word && bytes_are_ascii(chars.at, sizeof word);
         chars.at += sizeof word) {
        word = __builtin_bswap64(load_few_bytes(chars.at, sizeof word));
        memcpy(start + chars_size(chars) - sizeof word, &word, sizeof word);
    }
    while (chars.at < chars.end) {
        size_t size = utf8_first_size(chars);
        char *out = start + chars_size(chars) - size;
        for (size_t i = 0; i < size; i++) {
            out[i] = *chars.at++;
        }
    }
    return chars_value(result);
}

SCALAR(elt) {
    int64_t index = arguments[0].integer;
    if (arguments[0].is_null || (index >= 1 && (size_t)index < call->count)) {
        return arguments[arguments[0].is_null ? 0 : index];
    }
    return invocation_fail(call, "INVALID_ARRAY_INDEX", "The index %lld is not from 1 to %zu.",
                           (long long)index, call->count - 1);
}

#define CUT_FORMS(numbers) "=binary, " numbers " -> binary; string, " numbers " -> string"
#define PAD_FORMS "=binary, int, =binary? -> binary; string, int, string? -> string"
#define MEASURE_FORMS "=binary -> int; string -> int"
#define TRIM_FORMS "string, string? -> string"

// clang-format off
const Function string_functions[] = {
    FUNCTION("length", MEASURE_FORMS, length, STRICT, .aliases = "char_length character_length len",
             .kernel = length_kernel),
    FUNCTION("octet_length", MEASURE_FORMS, size_in_units, STRICT, .variant = 1),
    FUNCTION("bit_length", MEASURE_FORMS, size_in_units, STRICT, .variant = 8),
    FUNCTION("substring", CUT_FORMS("int, int?"), cut, STRICT, .aliases = "substr", .kernel = cut_kernel),
    FUNCTION("left", CUT_FORMS("int"), cut, STRICT, .variant = CUT_LEFT, .kernel = cut_kernel),
    FUNCTION("right", "string, int -> string", cut, STRICT, .variant = CUT_RIGHT, .kernel = cut_kernel),
    FUNCTION("trim", TRIM_FORMS, trim, STRICT, .aliases = "btrim", .variant = TRIM_LEFT | TRIM_RIGHT),
    FUNCTION("ltrim", TRIM_FORMS, trim, STRICT, .variant = TRIM_LEFT),
    FUNCTION("rtrim", TRIM_FORMS, trim, STRICT, .variant = TRIM_RIGHT),
    FUNCTION("concat", "=binary, =binary* -> binary; string* -> string; array, array* -> _", concat, STRICT,
             .refine = refine_concat, .kernel = concat_kernel),
    FUNCTION("concat_ws", "string, any* -> string", concat_ws, TRAIT_ADDS_NO_NULL, .refine = refine_concat_ws),
    FUNCTION("repeat", "string, int -> string", repeat, STRICT | FAILS, .can_fail = size_is_open),
    FUNCTION("space", "int -> string", space, STRICT | FAILS, .can_fail = size_is_open),
    FUNCTION("lpad", PAD_FORMS, pad, STRICT | FAILS, .can_fail = size_is_open, .variant = 1),
    FUNCTION("rpad", PAD_FORMS, pad, STRICT | FAILS, .can_fail = size_is_open, .variant = 0),
    FUNCTION("overlay", "=binary, =binary, int, int? -> binary; string, string, int, int? -> string", overlay, STRICT),
    FUNCTION("reverse", "=array -> same; string -> string", reverse, STRICT),
    FUNCTION("elt", "int, =binary, =binary* -> binary; int, string, string* -> string", elt,
             TRAIT_ADDS_NO_NULL | FAILS),
    {},
};
// clang-format on
