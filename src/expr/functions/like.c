/* LIKE and ILIKE. Each piece between two `%`s takes its first match, so nothing backtracks. */
#include "expr/functions/like.h"

#include "expr/functions/find.h"
#include "expr/functions/library.h"

LikePattern *like_compile(Context *cx, Chars pattern, Chars escape) {
    char *bytes = allocate(cx, chars_size(pattern));
    bool *any = NEW_ARRAY(cx, bool, chars_size(pattern));
    ARRAY(LikePiece) pieces = {};
    LikePiece piece = {{bytes, bytes}, nullptr};
    char *out = bytes;
    while (pattern.at < pattern.end) {
        if (take_chars(&pattern, escape)) {
            if (take_chars(&pattern, escape)) {
                out = mempcpy(out, escape.at, chars_size(escape));
            } else if (chars_take(&pattern, '%') || chars_take(&pattern, '_')) {
                *out++ = pattern.at[-1];
            } else {
                return nullptr;
            }
        } else if (chars_take(&pattern, '%')) {
            PUSH(cx, pieces, piece);
            piece = (LikePiece){{out, out}, nullptr};
        } else {
            any[out - bytes] = *pattern.at == '_';
            piece.any = *pattern.at == '_' ? any + (piece.text.at - bytes) : piece.any;
            *out++ = *pattern.at++;
        }
        piece.text.end = out;
    }
    PUSH(cx, pieces, piece);
    LikePattern *result = NEW(cx, LikePattern);
    *result = (LikePattern){pieces.items, pieces.count};
    return result;
}

/* Each of these takes what it matches off the text. */

static inline bool match_start(Chars *text, const LikePiece *piece) {
    if (!piece->any) {
        return take_chars(text, piece->text);
    }
    for (size_t i = 0; i < chars_size(piece->text); i++) {
        if (text->at == text->end || (!piece->any[i] && *text->at != piece->text.at[i])) {
            return false;
        }
        text->at += piece->any[i] ? utf8_first_size(*text) : 1;
    }
    return true;
}

static inline bool match_end(Chars *text, const LikePiece *piece) {
    for (size_t i = chars_size(piece->text); i-- > 0;) {
        bool any = piece->any && piece->any[i];
        if (text->at == text->end || (!any && text->end[-1] != piece->text.at[i])) {
            return false;
        }
        text->end = any ? utf8_last(*text) : text->end - 1;
    }
    return true;
}

static bool match_within_by_trial(Chars *text, const LikePiece *piece) {
    Chars lead = {piece->text.at, piece->text.at};
    while (!piece->any[chars_size(lead)]) {
        lead.end++;
    }
    for (Chars rest = *text; rest.at < rest.end && (rest.at = find_chars(rest, lead));
         rest.at += utf8_first_size(rest)) {
        *text = rest;
        if (match_start(text, piece)) {
            return true;
        }
    }
    return false;
}

ALWAYS_INLINE bool match_within(Chars *text, const LikePiece *piece) {
    if (piece->any) {
        return match_within_by_trial(text, piece);
    }
    const char *found = find_chars(*text, piece->text);
    text->at = found ? found + chars_size(piece->text) : text->at;
    return found != nullptr;
}

ALWAYS_INLINE bool matches(LikePattern pattern, Chars text) {
    if (!match_start(&text, &pattern.pieces[0])) {
        return false;
    }
    if (pattern.count == 1) {
        return text.at == text.end;
    }
    if (!match_end(&text, &pattern.pieces[pattern.count - 1])) {
        return false;
    }
    for (size_t i = 1; i + 1 < pattern.count; i++) {
        if (!match_within(&text, &pattern.pieces[i])) {
            return false;
        }
    }
    return true;
}

/* The variant tells whether to ignore case. */
static void *compile_pattern(Invocation *call, Chars text, const Value *arguments) {
    Value escape = call->count > 2 ? arguments[2] : value_string(string_view("\\", 1));
    Value original = chars_value(text);
    Value source = variant_of(call) ? string_in_case(call, &original.string, false) : original;
    LikePattern *pattern = like_compile(call->cx, chars_in(&source), chars_in(&escape));
    if (!pattern) {
        Chars shorter = chars_in(&source);
        shorter.end = utf8_last(shorter);
        bool at_end = like_compile(call->cx, shorter, chars_in(&escape)) != nullptr;
        invocation_fail(
            call, at_end ? "INVALID_FORMAT.ESC_AT_THE_END" : "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
            "In the pattern %s, the escape character must come before itself, %% or _.",
            value_for_message(call->cx, call->types[1], original));
    }
    return pattern;
}

SCALAR(like) {
    const LikePattern *pattern =
        compiled_once(call, &arguments[1].string, compile_pattern, arguments);
    Value text =
        variant_of(call) ? string_in_case(call, &arguments[0].string, false) : arguments[0];
    return value_integer(matches(*pattern, chars_in(&text)));
}

VECTORIZED static bool like_kernel(KernelCall *kernel) {
    Value arguments[3];
    /* A bad pattern is an error only once it meets a row that isn't NULL. */
    bool starts_with_null = vector_is_null(kernel->operands, selected_row(kernel->selection, 0));
    if (kernel->operands[1].encoding != ENCODING_CONSTANT || variant_of(&kernel->call) ||
        starts_with_null) {
        return false;
    }
    for (size_t i = 1; i < kernel->call.count; i++) {
        arguments[i] = vector_get(&kernel->operands[i], 0);
    }
    LikePattern pattern = *(LikePattern *)compiled_once(&kernel->call, &arguments[1].string,
                                                        compile_pattern, arguments);
    const String *strings = kernel->operands->values;
    uint8_t *out = kernel->result.values;
    Selection selection = kernel->selection;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        out[row] = matches(pattern, chars_of(&strings[row]));
    }
    return true;
}

REFINE(refine_escape) {
    const Value *escape = signature_constant(signature, 2);
    return !escape || utf8_length(chars_in(escape)) == 1 ||
           signature_reject(cx, signature, "INVALID_ESCAPE_CHAR",
                            "The escape of `%s` must be one character.", function->name);
}

#define LIKE(name, symbol, ignores_case)                                                           \
    FUNCTION(name, "string, string, string!? -> boolean", like, STRICT | FAILS,                    \
             .operator = (symbol), .variant = (ignores_case), .refine = refine_escape,             \
             .can_fail = fails_on_pattern, .kernel = like_kernel)

const Function like_functions[] = {LIKE("like", "LIKE", false), LIKE("ilike", "ILIKE", true), {}};
