/* Upper and lower case, by Unicode's full mappings, with a short path for ASCII. */
#include "base/cpu.h"
#include "expr/functions/library.h"

#include <utf8proc.h>

enum {
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2,
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT = 0x307
};

typedef enum LetterCase { LOWER, UPPER, TITLE } LetterCase;

static bool has_case(int32_t point) { return utf8proc_tolower(point) != utf8proc_toupper(point); }

/* Where one letter becomes several, as ß becomes SS, folding the case gives them. */
static void add_capital(Text *text, int32_t point, LetterCase wanted) {
    int32_t parts[4];
    utf8proc_ssize_t count = 1;
    utf8proc_category_t category = utf8proc_category(point);
    if (category == UTF8PROC_CATEGORY_LL || (category == UTF8PROC_CATEGORY_LT && wanted == UPPER)) {
        count = utf8proc_decompose_char(point, parts, COUNT_OF(parts), UTF8PROC_CASEFOLD, nullptr);
    }
    if (count < 2) {
        text_add_code_point(text,
                            wanted == TITLE ? utf8proc_totitle(point) : utf8proc_toupper(point));
    }
    for (utf8proc_ssize_t i = 0; count >= 2 && i < count; i++) {
        text_add_code_point(text, wanted == TITLE && i > 0 ? parts[i] : utf8proc_toupper(parts[i]));
    }
}

static void add_small(Text *text, int32_t point, int32_t before, Chars after) {
    if (point == CAPITAL_SIGMA && has_case(before) &&
        (after.at == after.end || !has_case(take_code_point(&after)))) {
        text_add_code_point(text, FINAL_SIGMA);
        return;
    }
    text_add_code_point(text, utf8proc_tolower(point));
    if (point == CAPITAL_I_WITH_DOT) {
        text_add_code_point(text, COMBINING_DOT);
    }
}

static Value recase(Invocation *call, Chars chars, LetterCase wanted) {
    Text text = text_make(call->cx);
    for (int32_t before = ' '; chars.at < chars.end;) {
        int32_t point = take_code_point(&chars);
        if (wanted == UPPER || (wanted == TITLE && before == ' ')) {
            add_capital(&text, point, wanted);
        } else {
            add_small(&text, point, before, chars);
        }
        before = point;
    }
    return value_of_text(&text);
}

/* Eight ASCII characters at once: bit 7 of a sum tells on which side of a letter a byte lies. */
static inline uint64_t recase_word(uint64_t word, bool upper) {
    uint64_t from_first = word + EACH_BYTE(0x80 - (upper ? 'a' : 'A'));
    uint64_t past_last = word + EACH_BYTE(0x7F - (upper ? 'z' : 'Z'));
    return word ^ ((from_first & ~past_last & EACH_BYTE(0x80)) >> 2);
}

static inline String recase_string(Invocation *call, const String *string, bool upper) {
    if (!string_is_ascii(string)) {
        return recase(call, chars_of(string), upper).string;
    }
    String result = {.head = string->length | recase_word(string->head >> 32, upper) << 32};
    if (string->length <= STRING_INLINE) {
        result.tail = recase_word(string->tail, upper);
        return result;
    }
    char *out = allocate(call->cx, string->length);
    size_t last = string->length - sizeof(uint64_t);
    for (size_t i = 0; i < string->length; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, string->pointer + MIN(i, last), sizeof word);
        word = recase_word(word, upper);
        memcpy(out + MIN(i, last), &word, sizeof word);
    }
    result.pointer = out;
    return result;
}

Value string_in_case(Invocation *call, const String *string, bool upper) {
    return value_string(recase_string(call, string, upper));
}

SCALAR(change_case) { return string_in_case(call, &arguments[0].string, variant_of(call)); }

static bool case_kernel(KernelCall *kernel) {
    const String *strings = kernel->operands->values;
    String *out = kernel->result.values;
    bool upper = variant_of(&kernel->call);
    for (size_t i = 0; i < kernel->selection.count; i++) {
        size_t row = selected_row(kernel->selection, i);
        out[row] = recase_string(&kernel->call, &strings[row], upper);
    }
    return true;
}

/* Eight ASCII characters, with a capital wherever the byte of `before` is a space. */
static inline uint64_t capitalize_word(uint64_t word, uint64_t before) {
    uint64_t after_space = ~((before ^ EACH_BYTE(' ')) + EACH_BYTE(0x7F)) & EACH_BYTE(0x80);
    uint64_t small = recase_word(word, false);
    return small ^ ((small ^ recase_word(word, true)) & after_space >> 2);
}

SCALAR(initcap) {
    Chars chars = chars_in(&arguments[0]);
    if (!string_is_ascii(&arguments[0].string)) {
        return recase(call, chars, TITLE);
    }
    size_t size = chars_size(chars);
    char *out = allocate(call->cx, size + sizeof(uint64_t));
    for (uint64_t done = 0, last = ' '; done < size; done += sizeof(uint64_t)) {
        uint64_t word = load_few_bytes(chars.at + done, MIN(size - done, sizeof word));
        uint64_t capitalized = capitalize_word(word, word << 8 | last);
        memcpy(out + done, &capitalized, sizeof capitalized);
        last = word >> 56;
    }
    return chars_value((Chars){out, out + size});
}

// clang-format off
const Function case_functions[] = {
    FUNCTION("upper", "string -> string", change_case, STRICT, .aliases = "ucase", .variant = UPPER, .kernel = case_kernel),
    FUNCTION("lower", "string -> string", change_case, STRICT, .aliases = "lcase", .variant = LOWER, .kernel = case_kernel),
    FUNCTION("initcap", "string -> string", initcap, STRICT),
    {},
};
// clang-format on
