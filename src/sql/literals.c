/* The values of literals, and the types that type names stand for. */
#include "sql/syntax.h"
#include "types/cast.h"
#include "types/parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

/* ---- Strings ---- */

/* The value of `count` digits in base 8 or 16, or -1 if there aren't that many. */
static int64_t read_digits(const char *at, const char *end, int count, int base) {
    int64_t number = 0;
    for (int i = 0; i < count; i++) {
        if (at + i >= end || !isxdigit((uint8_t)at[i])) {
            return -1;
        }
        int digit = isdigit((uint8_t)at[i]) ? at[i] - '0' : tolower((uint8_t)at[i]) - 'a' + 10;
        if (digit >= base) {
            return -1;
        }
        number = number * base + digit;
    }
    return number;
}

static void add_character(Text *text, int64_t code) {
    bool valid = code <= INT32_MAX && utf8proc_codepoint_valid((int32_t)code);
    uint8_t *room = (uint8_t *)text_reserve(text, 4);
    text->length += utf8proc_encode_char(valid ? (int32_t)code : '?', room);
}

/* Adds what the escape after a backslash stands for, and returns its end. */
static const char *add_escape(Text *text, const char *at, const char *end) {
    static const char letters[] = "0bnrtZ";
    static const char meanings[] = "\0\b\n\r\t\x1A";
    int digits = *at == 'u' ? 4 : 8;
    int64_t code = *at == 'u' || *at == 'U' ? read_digits(at + 1, end, digits, 16) : -1;
    if (code >= 0) {
        at += digits + 1;
        int64_t low = at[0] == '\\' && at[1] == 'u' ? read_digits(at + 2, end, 4, 16) : -1;
        if (code >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
            at += 6;
        }
        add_character(text, code);
        return at;
    }
    code = read_digits(at, end, 3, 8);
    if (code >= 0 && code < 0x80) {
        text_add_char(text, (char)code);
        return at + 3;
    }
    if (*at == '%' || *at == '_') { /* LIKE needs the backslash */
        text_add_char(text, '\\');
    }
    const char *letter = strchr(letters, *at);
    text_add_char(text, letter ? meanings[letter - letters] : *at);
    return at + 1;
}

/* A literal in another encoding would silently equal no value. */
static void check_encoding(Parser *parser, Span span) {
    for (uint32_t at = span.start; parser->is_beyond_ascii && at < span.end;) {
        int32_t code = 0;
        size_t size = decode_character(parser->text + at, span.end - at, &code);
        if (code < 0) {
            raise_error_at(parser->cx, (Span){at, at + 1}, "INVALID_UTF8_STRING",
                           "The byte 0x%02X is not UTF-8. Save the file as UTF-8.",
                           (uint8_t)parser->text[at]);
        }
        at += size;
    }
}

void syntax_unquote(Parser *parser, Text *text, Span span) {
    check_encoding(parser, span);
    const char *at = parser->text + span.start;
    const char *end = parser->text + span.end - 1;
    if (tolower((uint8_t)*at) == 'r') {
        text_add_bytes(text, at + 2, end - at - 2);
        return;
    }
    const char stops[] = {*at++, '\\', 0};
    for (;;) {
        size_t plain = strcspn(at, stops);
        text_add_bytes(text, at, plain);
        at += plain;
        if (at >= end) {
            return;
        }
        if (*at == '\\') {
            at = add_escape(text, at + 1, end);
        } else {
            text_add_char(text, *at);
            at += 2;
        }
    }
}

const char *syntax_quoted_name(Parser *parser, Span span) {
    check_encoding(parser, span);
    Text name = text_make(parser->cx);
    for (size_t i = span.start + 1; i + 1 < span.end; i += parser->text[i] == '`' ? 2 : 1) {
        text_add_char(&name, parser->text[i]);
    }
    return text_string(&name);
}

Node *syntax_string(Parser *parser, Text string) {
    String value = string_view(text_string(&string), string.length);
    return make_literal(parser->cx, value_string(value), type_of(TYPE_STRING));
}

Node *syntax_boolean(Parser *parser, Value truth) {
    return make_literal(parser->cx, truth, type_of(TYPE_BOOLEAN));
}

Node *syntax_null(Parser *parser) {
    return make_literal(parser->cx, value_null(), type_of(TYPE_VOID));
}

/* ---- Numbers ---- */

static Node *decimal_literal(Context *cx, const char *text, size_t length) {
    Type type;
    Int128 digits = 0;
    if (parse_decimal_exactly(text, length, &type, &digits) != PARSED) {
        raise_error(cx, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                    "The literal %.*s has more than %d digits.", (int)length, text,
                    DECIMAL_MAX_PRECISION);
    }
    return make_literal(cx, value_decimal(digits), type);
}

static Node *literal_in_range(Context *cx, const char *text, size_t length, TypeKind kind) {
    Type type = type_of(kind);
    Value value = value_null();
    if (parse_value(text, length, type, &value) != PARSED ||
        (type_is_floating(type) && isinf(value.real))) {
        raise_error(cx, "INVALID_NUMERIC_LITERAL_RANGE",
                    "Numeric literal %.*s is outside the valid range for %s.", (int)length, text,
                    type_name(cx, type));
    }
    return make_literal(cx, value, type);
}

Node *syntax_number(Parser *parser, Span span) {
    static const char suffixes[] = "yslfd";
    static const TypeKind kinds[] = {TYPE_TINYINT, TYPE_SMALLINT, TYPE_BIGINT, TYPE_FLOAT,
                                     TYPE_DOUBLE};
    Context *cx = parser->cx;
    const char *text = parser->buffer + span.start;
    size_t length = span.end - span.start;
    if (*text == '-' && isspace((uint8_t)text[1])) {
        size_t gap = 1 + strspn(text + 1, " \t\r\n\f\v");
        text = string_format(cx, "-%.*s", (int)(length - gap), text + gap);
        length -= gap - 1;
    }
    if (length > 2 && strncasecmp(text + length - 2, "bd", 2) == 0) {
        return decimal_literal(cx, text, length - 2);
    }
    const char *suffix = strchr(suffixes, tolower((uint8_t)text[length - 1]));
    if (suffix) {
        return literal_in_range(cx, text, length - 1, kinds[suffix - suffixes]);
    }
    int64_t integer = 0;
    if (parse_integer(text, length, &integer)) {
        TypeKind kind = integer == (int32_t)integer ? TYPE_INT : TYPE_BIGINT;
        return make_literal(cx, value_integer(integer), type_of(kind));
    }
    if (memchr(text, 'e', length) || memchr(text, 'E', length)) {
        return literal_in_range(cx, text, length, TYPE_DOUBLE);
    }
    return decimal_literal(cx, text, length);
}

/* ---- Types ---- */

static const struct {
    const char *name;
    TypeKind kind;
    uint8_t most_parameters;
} type_names[] = {
    {"int", TYPE_INT, 0},
    {"integer", TYPE_INT, 0},
    {"date", TYPE_DATE, 0},
    {"decimal", TYPE_DECIMAL, 2},
    {"dec", TYPE_DECIMAL, 2},
    {"numeric", TYPE_DECIMAL, 2},
    {"string", TYPE_STRING, 0},
    {"char", TYPE_STRING, 1},
    {"character", TYPE_STRING, 1},
    {"varchar", TYPE_STRING, 1},
    {"bigint", TYPE_BIGINT, 0},
    {"long", TYPE_BIGINT, 0},
    {"double", TYPE_DOUBLE, 0},
    {"float", TYPE_FLOAT, 0},
    {"real", TYPE_FLOAT, 0},
    {"smallint", TYPE_SMALLINT, 0},
    {"short", TYPE_SMALLINT, 0},
    {"tinyint", TYPE_TINYINT, 0},
    {"byte", TYPE_TINYINT, 0},
    {"boolean", TYPE_BOOLEAN, 0},
    {"binary", TYPE_BINARY, 0},
    {"timestamp", TYPE_TIMESTAMP, 0},
    {"timestamp_ltz", TYPE_TIMESTAMP, 0},
    {"timestamp_ntz", TYPE_TIMESTAMP_NTZ, 0},
    {"void", TYPE_VOID, 0},
};

static Type decimal_type_of(Context *cx, NodeList parameters) {
    int64_t numbers[2] = {10, 0};
    for (size_t i = 0; i < parameters.count; i++) {
        const Node *number = parameters.items[i];
        numbers[i] = number->type.kind == TYPE_INT ? number->literal.value.integer : -1;
    }
    if (numbers[0] > DECIMAL_MAX_PRECISION) {
        raise_error(cx, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                    "Decimal precision %d exceeds max precision %d.", (int)numbers[0],
                    DECIMAL_MAX_PRECISION);
    }
    if (numbers[0] < 1 || numbers[1] < 0 || numbers[1] > numbers[0]) {
        raise_error(cx, "UNSUPPORTED_DATATYPE",
                    "A decimal needs a precision from 1 to %d, and a scale from 0 to that.",
                    DECIMAL_MAX_PRECISION);
    }
    return type_decimal((int)numbers[0], (int)numbers[1]);
}

Type syntax_type(Parser *parser, const char *name, NodeList parameters) {
    Context *cx = parser->cx;
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        if (names_equal(name, type_names[i].name) &&
            parameters.count <= type_names[i].most_parameters) {
            TypeKind kind = type_names[i].kind;
            return kind == TYPE_DECIMAL ? decimal_type_of(cx, parameters) : type_of(kind);
        }
    }
    raise_error(cx, "UNSUPPORTED_DATATYPE", "Unsupported data type \"%s\"%s.", name,
                parameters.count ? " with these parameters" : "");
}

Type syntax_array_type(Parser *parser, Type element) {
    if (element.depth >= ARRAY_MAX_DEPTH) {
        raise_error(parser->cx, "TOO_DEEPLY_NESTED", "The array type is nested too deeply.");
    }
    return type_array_of(element);
}

/* ---- Typed literals ---- */

static bool parse_hexadecimal(Context *cx, const char *text, size_t length, Value *result) {
    const char *end = text + length;
    Text bytes = text_make(cx);
    for (int digits = length % 2 ? 1 : 2; text < end; text += digits, digits = 2) {
        int64_t byte = read_digits(text, end, digits, 16);
        if (byte < 0) {
            return false;
        }
        text_add_char(&bytes, (char)byte);
    }
    *result = value_string(string_view(text_string(&bytes), bytes.length));
    return true;
}

Node *syntax_typed_literal(Parser *parser, const char *type_word, Text string) {
    Context *cx = parser->cx;
    const char *text = text_string(&string);
    if (names_equal(type_word, "interval")) {
        return syntax_interval(parser, text, string.length);
    }
    bool is_binary = names_equal(type_word, "x");
    if (!is_binary && !names_equal(type_word, "date") &&
        strncasecmp(type_word, "timestamp", 9) != 0) {
        raise_error(cx, "UNSUPPORTED_TYPED_LITERAL",
                    "Literals of the type \"%s\" are not supported. Supported types are \"DATE\", "
                    "\"TIMESTAMP_NTZ\", \"TIMESTAMP_LTZ\", \"TIMESTAMP\", \"INTERVAL\", \"X\".",
                    type_word);
    }
    Type type = is_binary ? type_of(TYPE_BINARY) : syntax_type(parser, type_word, NO_NODES);
    Value written = value_string(string_view(text, string.length));
    Value value = try_cast_value(cx, type_of(TYPE_STRING), type, written);
    if (!is_binary && value.is_null) {
        value = named_moment(cx, (Chars){text, text + string.length}, type);
    }
    if (is_binary ? !parse_hexadecimal(cx, text, string.length, &value) : value.is_null) {
        raise_error(cx, "INVALID_TYPED_LITERAL",
                    "The value of the typed literal \"%s\" is invalid: '%s'.",
                    type_sql_name(cx, type), text);
    }
    return make_literal(cx, value, type);
}
